//! Components as the network carries them: whole, as changed fields, or as the fields of their motion.

use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::format::binary::{
    FieldSet, Malformed, read, read_all, read_fields, read_record, read_value, same_field, write, write_fields,
    write_record, write_value,
};
use crate::format::fields::{Field, FieldType, Motion, Record, RecordReader, Variant, value_text};
use crate::format::json::Cursor;
use crate::format::values::{Parts, ValueMut, ValueRef};
use crate::game::network::protocol::{ComponentChange, ComponentId, Schema};
use crate::level::component::{Component, ComponentKind, GameData};
use crate::level::game_data::Registration;
use crate::level::scene::{EntityHandle, EntityRef};
use crate::world::RuntimeWorld;

/// The indices of the fields that differ between two components of one type. `None` if fields cannot say how they do.
pub fn changed_fields(id: ComponentId, old: &Component, new: &Component) -> Option<SmallVec<[usize; 8]>> {
    if let (Component::Game(old), Component::Game(new)) = (old, new) {
        let [old, new] = [game_fields(old)?, game_fields(new)?];
        let precisions = Schema::get().game_type(id)?.precisions?;
        let differs = |&index: &usize| {
            let [old, new] = [old, new].map(|fields| fields.part(index));
            old != new && encoded(old, precisions[index]) != encoded(new, precisions[index])
        };
        return Some((0..precisions.len()).filter(differs).collect());
    }
    let [old, new] = [old.record(), new.record()];
    let differs = |&index: &usize| !same_field(old.field(index), new.field(index));
    (is_plain(old) && is_plain(new)).then(|| (0..new.info().fields.len()).filter(differs).collect())
}

/// The descriptions of a built-in component's fields. A game's has none of these.
pub fn descriptions(component: &Component) -> &'static [Field] {
    if let Component::Game(_) = component { &[] } else { component.record().info().fields }
}

/// Whether its fields are all there is to it.
fn is_plain(record: &dyn Record) -> bool {
    matches!(record.carried(), (1, []))
}

fn game_fields(data: &GameData) -> Option<&dyn Parts> {
    if let ValueRef::Struct(fields) = data.view()? { Some(fields) } else { None }
}

fn encoded(value: ValueRef, precision: f64) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_value(value, precision, &mut bytes);
    bytes
}

pub fn write_whole(id: ComponentId, component: &Component) -> ComponentChange {
    let mut bytes = Vec::new();
    match component {
        Component::Game(data) => write_game_fields(id, data, |_| true, &mut bytes),
        _ if is_plain(component.record()) => write_record(component.record(), &mut bytes),
        _ => return ComponentChange::Json(value_text(component.view())),
    }
    ComponentChange::Whole(bytes)
}

pub fn write_changed(id: ComponentId, component: &Component, has_changed: impl Fn(usize) -> bool) -> ComponentChange {
    let mut bytes = Vec::new();
    if let Component::Game(data) = component {
        write_game_fields(id, data, has_changed, &mut bytes);
    } else {
        let record = component.record();
        write_fields(record, FieldSet::of(record, |index, _| has_changed(index)), |_| 0.0, &mut bytes);
    }
    ComponentChange::Fields(bytes)
}

/// A game's component can have any number of fields, so each is written after its index.
fn write_game_fields(id: ComponentId, data: &GameData, is_wanted: impl Fn(usize) -> bool, out: &mut Vec<u8>) {
    let Some((fields, registration)) = game_fields(data).zip(Schema::get().game_type(id)) else { return };
    for (index, &precision) in registration.precisions.into_iter().flatten().enumerate() {
        if is_wanted(index) {
            write(&index, out);
            write_value(fields.part(index), precision, out);
        }
    }
}

/// The component after a change, which has not been validated, and whether its motion fields have been set.
pub fn read_change(
    id: ComponentId,
    old: Option<Component>,
    change: &ComponentChange,
) -> Result<(Component, bool), Malformed> {
    let game_type = Schema::get().game_type(id);
    match (change, game_type) {
        (ComponentChange::None, _) => Ok((old.ok_or(Malformed)?, false)),
        (ComponentChange::Whole(bytes), Some(of)) => Ok((read_game_fields(&(of.new_default)(), of, bytes)?, false)),
        (ComponentChange::Fields(bytes), Some(of)) => match old {
            Some(Component::Game(old)) => Ok((read_game_fields(&old, of, bytes)?, false)),
            _ => Err(Malformed),
        },
        (ComponentChange::Whole(bytes), None) => {
            let mut component = Component::new(id.kind().ok_or(Malformed)?);
            read_all(bytes, |input| read_record(component.record_mut(), input))?;
            Ok((component, true))
        }
        (ComponentChange::Fields(bytes), None) => {
            let mut component = old.filter(|_| id.kind().is_some()).ok_or(Malformed)?;
            let fields = read_all(bytes, |input| read_fields(component.record_mut(), |_| 0.0, input))?;
            let has_motion = fields.indices().any(|index| descriptions(&component)[index].motion.is_some());
            Ok((component, has_motion))
        }
        (ComponentChange::Json(text), _) => {
            let mut component = Component::default();
            let mut reader = RecordReader::new(Cursor::new(text));
            reader.is_stored = true;
            let is_read = reader.value(component.view_mut()).is_ok() && reader.findings.error_count() == 0;
            if is_read && id.kind() == Some(component.kind()) { Ok((component, false)) } else { Err(Malformed) }
        }
    }
}

fn read_game_fields(old: &GameData, of: &Registration, mut input: &[u8]) -> Result<Component, Malformed> {
    let read_into = |value: ValueMut| {
        let ValueMut::Struct(fields) = value else { return Err(Malformed) };
        while !input.is_empty() {
            let index: usize = read(&mut input)?;
            let field = of.spec().root.fields.get(index).ok_or(Malformed)?;
            let precision = of.precisions.map_or(0.0, |precisions| precisions[index]);
            read_value(fields.part_mut(index), field.value_type(), precision, &mut input)?;
        }
        Ok(())
    };
    old.changed(read_into).ok_or(Malformed)?.map(Component::Game)
}

/// Which of an entity's motion fields are meant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Exact,
    /// Those that are streamed, rounded. The Transform's are left out, since a snapshot has its own form for a pose.
    Streamed,
}

impl Detail {
    /// The kinds of component that have such fields.
    fn kinds(self) -> &'static [ComponentKind] {
        static KINDS: LazyLock<[Vec<ComponentKind>; 2]> = LazyLock::new(|| {
            [Detail::Exact, Detail::Streamed].map(|detail| {
                let has_fields =
                    |&kind: &ComponentKind| descriptions(&Component::new(kind)).iter().any(|it| detail.covers(it));
                let is_pose = |&kind: &ComponentKind| (detail, kind) == (Detail::Streamed, ComponentKind::Transform);
                ComponentKind::ALL.iter().copied().filter(|kind| has_fields(kind) && !is_pose(kind)).collect()
            })
        });
        &KINDS[self as usize]
    }

    fn covers(self, field: &Field) -> bool {
        matches!((self, field.motion), (Self::Exact, Some(_)) | (Self::Streamed, Some(Motion::Streamed(_))))
    }

    fn precision(self, field: &Field) -> f64 {
        if let (Self::Streamed, Some(Motion::Streamed(step))) = (self, field.motion) { step } else { 0.0 }
    }
}

/// All of an entity's motion fields, exactly.
pub fn write_motion(entity: EntityRef) -> Vec<u8> {
    write_motion_in(Detail::Exact, entity)
}

/// What a snapshot holds of an entity beside its pose.
pub fn write_streamed(entity: EntityRef) -> Vec<u8> {
    write_motion_in(Detail::Streamed, entity)
}

/// Sets what [`write_motion`] wrote, in the components that the entity has.
pub fn read_motion(world: &mut RuntimeWorld, entity: EntityHandle, bytes: &[u8]) -> Result<(), Malformed> {
    read_motion_in(Detail::Exact, world, entity, bytes)
}

/// Likewise for [`write_streamed`].
pub fn read_streamed(world: &mut RuntimeWorld, entity: EntityHandle, bytes: &[u8]) -> Result<(), Malformed> {
    read_motion_in(Detail::Streamed, world, entity, bytes)
}

fn write_motion_in(detail: Detail, entity: EntityRef) -> Vec<u8> {
    let mut bytes = Vec::new();
    for kind in entity.kinds().filter(|kind| detail.kinds().contains(kind)) {
        let Some(record) = entity.fields(kind) else { continue };
        let fields = FieldSet::of(record, |index, field| detail.covers(field) && !record.holds_default(index));
        write(&ComponentId::of(kind), &mut bytes);
        write_fields(record, fields, |field| detail.precision(field), &mut bytes);
    }
    bytes
}

fn read_motion_in(
    detail: Detail,
    world: &mut RuntimeWorld,
    entity: EntityHandle,
    mut input: &[u8],
) -> Result<(), Malformed> {
    while !input.is_empty() {
        let kind = read::<ComponentId>(&mut input)?.kind().ok_or(Malformed)?;
        // Motion can overtake the batch that adds its component.
        let present = world.entity(entity).and_then(|entity| entity.built_in(kind));
        let is_present = present.is_some();
        let mut component = present.unwrap_or_else(|| Component::new(kind));
        let record = component.record_mut();
        FieldSet::of(record, |_, field| detail.covers(field)).indices().for_each(|index| record.reset(index));
        read_fields(record, |field| detail.precision(field), &mut input)?;
        if is_present && !world.entity(entity).is_some_and(|entity| entity.holds_equal(&component)) {
            world.insert(entity, component).map_err(|_| Malformed)?;
        }
    }
    Ok(())
}
