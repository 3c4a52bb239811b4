//! What a step reports: triggers that were entered and left, and contacts that began and ended.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::EntityKey;
use crate::world::RuntimeWorld;

/// Whether a visitor came or went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriggerKind {
    /// It began to overlap the trigger.
    Enter,
    /// It no longer does, or one of the two was destroyed.
    Leave,
}

/// A pawn or a body entered or left a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TriggerEvent {
    /// Which of the two.
    pub kind: TriggerKind,
    /// The entity whose Collider is a trigger.
    pub trigger: EntityUuid,
    /// The pawn, or the entity that has the RigidBody.
    pub visitor: EntityUuid,
}

/// Whether a contact began or ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContactKind {
    /// The two began to touch.
    Begin,
    /// They parted, or one was destroyed.
    End,
}

/// A dynamic body or a walker began or ceased to touch something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEvent {
    /// Which of the two.
    pub kind: ContactKind,
    /// The two, in the order of their UUIDs. A part of a body is reported as the entity that has the RigidBody.
    pub entities: [EntityUuid; 2],
    /// Where they met, in the world. It is zero at an end.
    pub point: DVec3,
    /// The direction in which the first pushes the second. It is zero at an end.
    pub normal: DVec3,
    /// How hard they met, in newton seconds. It is zero at an end, and where a walker walked into something.
    pub impulse: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Impact {
    pub point: DVec3,
    pub normal: DVec3,
    pub impulse: f64,
}

type Pair = [EntityUuid; 2];

/// The pairs of entities that meet. A pair can meet in several places, and is reported for the first and the last.
#[derive(Default)]
pub struct Meetings {
    counts: BTreeMap<Pair, u32>,
    /// The pairs whose count changed in this step: whether they met before it, and how they came to.
    changed: BTreeMap<Pair, (bool, Impact)>,
}

impl Meetings {
    pub fn add(&mut self, pair: Pair, impact: Impact) {
        let count = self.counts.entry(pair).or_default();
        self.changed.entry(pair).or_insert((*count > 0, impact));
        *count += 1;
    }

    pub fn remove(&mut self, pair: Pair) {
        let Some(count) = self.counts.get_mut(&pair) else { return };
        self.changed.entry(pair).or_insert((true, Impact::default()));
        *count -= 1;
        if *count == 0 {
            self.counts.remove(&pair);
        }
    }

    /// The pairs that have begun (with an impact) or ceased to meet since the last call.
    fn take_changes(&mut self) -> impl Iterator<Item = (Pair, Option<Impact>)> {
        let changes = std::mem::take(&mut self.changed).into_iter();
        let changes = changes.filter(|(pair, (met, _))| self.counts.contains_key(pair) != *met);
        changes.map(|(pair, (met, impact))| (pair, (!met).then_some(impact)))
    }

    /// Of pairs that are a trigger and then its visitor.
    pub fn take_trigger_events(&mut self) -> Vec<TriggerEvent> {
        let kind = |impact: Option<_>| if impact.is_some() { TriggerKind::Enter } else { TriggerKind::Leave };
        self.take_changes().map(|([trigger, visitor], it)| TriggerEvent { kind: kind(it), trigger, visitor }).collect()
    }

    /// The seconds of the pairs that have this first.
    pub fn met_by(&self, first: EntityUuid) -> impl Iterator<Item = EntityUuid> {
        let pairs = self.counts.range([first, EntityUuid(uuid::Uuid::nil())]..).map(|(pair, _)| pair);
        pairs.take_while(move |pair| pair[0] == first).map(|pair| pair[1])
    }
}

/// Meetings in which neither side comes first.
#[derive(Default)]
pub struct Contacts(Meetings);

impl Contacts {
    pub fn begin(&mut self, [first, second]: Pair, impact: Impact) {
        let normal = if first < second { impact.normal } else { -impact.normal };
        self.0.add([first.min(second), first.max(second)], Impact { normal, ..impact });
    }

    pub fn end(&mut self, [first, second]: Pair) {
        self.0.remove([first.min(second), first.max(second)]);
    }

    pub fn take_events(&mut self) -> Vec<ContactEvent> {
        let event = |(entities, impact): (Pair, Option<Impact>)| {
            let kind = if impact.is_some() { ContactKind::Begin } else { ContactKind::End };
            let Impact { point, normal, impulse } = impact.unwrap_or_default();
            ContactEvent { kind, entities, point, normal, impulse }
        };
        self.0.take_changes().map(event).collect()
    }
}

impl RuntimeWorld {
    /// The pawns and bodies that entered or left a trigger in the last step.
    pub fn trigger_events(&self) -> &[TriggerEvent] {
        self.physics.as_ref().map_or(&[], |physics| &physics.trigger_events)
    }

    /// The contacts that began or ended in the last step.
    pub fn contact_events(&self) -> &[ContactEvent] {
        self.physics.as_ref().map_or(&[], |physics| &physics.contact_events)
    }

    /// The pawns and bodies that were in a trigger at the end of the last step.
    pub fn visitors(&self, trigger: impl EntityKey) -> Vec<EntityUuid> {
        let found = self.physics.as_ref().zip(self.entity(trigger));
        found.map_or(Vec::new(), |(physics, trigger)| physics.triggers.visits.met_by(trigger.uuid()).collect())
    }
}
