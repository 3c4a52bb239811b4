//! What the viewport works out from the level and the selection, redone only when they change.

use foldhash::HashSet;
use glam::DVec3;
use jarvig_core::component::{LevelSettings, Transform};
use jarvig_core::internal::compose::topmost;
use jarvig_core::internal::scene::Stamp;
use jarvig_core::internal::snapshot::{ChangeCursor, WorldId};
use jarvig_core::{EntityRef, EntityUuid, Pose};

use crate::state::EditorState;

#[derive(Default)]
pub struct Derived {
    /// Rises whenever the world on show, its project's files, the outlined entities or the hidden ones have changed.
    pub revision: u64,
    /// The selection, with all below it.
    pub outlined: Cached<(u64, Stamp), Vec<EntityUuid>>,
    pub hidden: Cached<(u64, Stamp), HashSet<EntityUuid>>,
    /// The middle of the selection, turned as its primary entity is.
    pub pivot: Cached<u64, Option<Pose>>,
    /// The authored world, and the one on show.
    worlds: Option<(WorldId, WorldId)>,
    cursor: ChangeCursor,
    settings: Option<LevelSettings>,
    content_stamp: u64,
}

pub struct CaughtUp {
    pub world_was_replaced: bool,
}

impl Derived {
    pub fn catch_up(&mut self, state: &EditorState) -> CaughtUp {
        let scene = state.scene();
        let worlds = (state.authored().world_id(), scene.world_id());
        let world_was_replaced = self.worlds.is_none_or(|(authored, _)| authored != worlds.0);
        if self.worlds.replace(worlds) != Some(worlds) {
            (self.outlined.key, self.hidden.key) = (None, None);
        }

        let changes = [
            !scene.changes(&mut self.cursor).is_empty(),
            self.settings.replace(scene.settings().clone()).as_ref() != Some(scene.settings()),
            std::mem::replace(&mut self.content_stamp, state.content_stamp()) != state.content_stamp(),
            self.hidden.refresh((state.hidden.stamp(), scene.hierarchy_stamp()), || state.hidden_with_descendants()),
            self.outlined.refresh((state.selection.stamp(), scene.hierarchy_stamp()), || {
                tops(state).into_iter().flat_map(EntityRef::subtree).map(EntityRef::uuid).collect()
            }),
        ];
        self.revision += u64::from(changes.contains(&true));
        self.pivot.refresh(self.revision, || pivot(state));
        CaughtUp { world_was_replaced }
    }
}

fn tops(state: &EditorState) -> Vec<EntityRef<'_>> {
    topmost(state.scene(), state.selection.iter())
}

fn pivot(state: &EditorState) -> Option<Pose> {
    let mut movable = tops(state);
    movable.retain(|entity| entity.get::<Transform>().is_some());
    let primary = movable.iter().find(|entity| Some(entity.uuid()) == state.selection.primary()).or(movable.last())?;
    // Offsets from one of them keep their digits, which a sum of far positions would lose.
    let Pose { position, rotation } = primary.pose();
    let offsets: DVec3 = movable.iter().map(|entity| entity.pose().position - position).sum();
    Some(Pose::new(position + offsets / movable.len() as f64, rotation)).filter(|pivot| pivot.position.is_finite())
}

/// A value, with what it was made from.
#[derive(Default)]
pub struct Cached<K, V> {
    key: Option<K>,
    /// Rises each time the value is made.
    pub version: u64,
    pub value: V,
}

impl<K: PartialEq, V> Cached<K, V> {
    /// Says whether it made the value again.
    fn refresh(&mut self, key: K, make: impl FnOnce() -> V) -> bool {
        let is_stale = self.key.as_ref() != Some(&key);
        if is_stale {
            *self = Self { key: Some(key), version: self.version + 1, value: make() };
        }
        is_stale
    }
}
