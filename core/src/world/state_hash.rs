//! The hash of a runtime world's state, kept up to date at the cost of what changed.
//!
//! It is the sum of the entities' hashes, so it does not depend on their slots, and a restored game has the hash that
//! it was saved with. For the same reason zero has no sign here: files do not keep it.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::RuntimeWorld;
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{FieldRef, Record};
use crate::format::values::ValueRef;
use crate::level::component::ComponentKind;
use crate::level::scene::{ChangeCursor, EntityRef, MoveCursor};

/// It can follow one world after another.
#[derive(Default)]
pub(crate) struct StateHasher {
    changes: ChangeCursor,
    moves: MoveCursor,
    by_slot: Vec<Option<(EntityUuid, u64)>>,
    entity_sum: u64,
    hash: u64,
}

impl StateHasher {
    /// Catches up with the world. Returns each entity whose hash changed, with `None` if it is gone.
    pub fn update(&mut self, world: &RuntimeWorld) -> Vec<(EntityUuid, Option<u64>)> {
        let mut slots = world.changes(&mut self.changes);
        slots.extend(world.pending_moves(&mut self.moves));
        let mut changed = Vec::new();
        for slot in slots {
            if slot.index() >= self.by_slot.len() {
                self.by_slot.resize(slot.index() + 1, None);
            }
            let new = world.at_slot(slot).map(|entity| (entity.uuid(), entity_hash(entity)));
            let old = std::mem::replace(&mut self.by_slot[slot.index()], new);
            if old == new {
                continue;
            }
            if let Some((uuid, hash)) = old {
                self.entity_sum = self.entity_sum.wrapping_sub(hash);
                changed.extend(world.entity(uuid).is_none().then_some((uuid, None)));
            }
            if let Some((uuid, hash)) = new {
                self.entity_sum = self.entity_sum.wrapping_add(hash);
                changed.push((uuid, Some(hash)));
            }
        }
        self.hash = hash_with(|out| {
            (self.entity_sum, world.tick, world.rng.state(), world.uuids, world.name()).hash(out);
            hash_record(world.settings(), out);
            world.players.last_id.hash(out);
            world.players().iter().for_each(|player| player.hash(out));
        });
        changed
    }

    /// The world's hash at the last update.
    pub fn hash(&self) -> u64 {
        self.hash
    }
}

fn hash_with(feed: impl FnOnce(&mut Xxh3Default)) -> u64 {
    let mut out = Xxh3Default::new();
    feed(&mut out);
    out.finish()
}

fn entity_hash(entity: EntityRef) -> u64 {
    // The level's settings are not part of their entity, whose stamp does not change with them.
    let built_in = entity.kinds().map(|kind| {
        hash_with(|out| {
            kind.name().hash(out);
            if let Some(record) = entity.fields(kind).filter(|_| kind != ComponentKind::WorldSettings) {
                hash_record(record, out);
            }
        })
    });
    let games = entity.all_game_data().map(|data| {
        hash_with(|out| {
            data.type_name().hash(out);
            match data.view() {
                Some(value) => hash_value(value, out),
                None => data.json().hash(out),
            }
        })
    });
    let components = built_in.chain(games).fold(0, u64::wrapping_add);
    hash_with(|out| (entity.uuid(), entity.name(), entity.parent().map(EntityRef::uuid), components).hash(out))
}

fn hash_numbers(numbers: impl IntoIterator<Item = impl Into<f64>>, out: &mut impl Hasher) {
    for number in numbers {
        out.write_u64((number.into() + 0.0).to_bits());
    }
}

fn hash_record(record: &dyn Record, out: &mut impl Hasher) {
    for (index, field) in record.info().fields.iter().enumerate() {
        if field.added_later {
            if record.holds_default(index) {
                continue;
            }
            field.key.hash(out);
        }
        hash_field(record.field(index), out);
    }
}

fn hash_field(value: FieldRef, out: &mut impl Hasher) {
    match value {
        FieldRef::Bool(flag) => flag.hash(out),
        FieldRef::Integer(number) => number.hash(out),
        FieldRef::U64(number) => number.hash(out),
        FieldRef::F32(number) => hash_numbers([number], out),
        FieldRef::F64(number) => hash_numbers([number], out),
        FieldRef::F32s(numbers) => hash_numbers(numbers.iter().copied(), out),
        FieldRef::F64s(numbers) => hash_numbers(numbers.iter().copied(), out),
        FieldRef::Text(text) => text.hash(out),
        FieldRef::Uuid(uuid) => uuid.hash(out),
        FieldRef::OptionalEntity(uuid) => uuid.hash(out),
        FieldRef::Choice(choice) => choice.chosen().hash(out),
        FieldRef::Record(record) => hash_record(record, out),
        FieldRef::Variant(variant) => {
            variant.selected().hash(out);
            hash_record(variant.record(), out);
        }
        FieldRef::List(list) => {
            list.count().hash(out);
            (0..list.count()).for_each(|index| hash_field(list.item(index), out));
        }
        FieldRef::FloatSamples(samples) => samples.to_bytes().hash(out),
        FieldRef::ByteSamples(samples) => samples.to_bytes().hash(out),
        FieldRef::Paint(paint) => paint.text().hash(out),
        FieldRef::Json(json) => json.hash(out),
        FieldRef::Foreign(foreign) => foreign.fields().hash(out),
        FieldRef::Stream => {}
    }
}

fn hash_value(value: ValueRef, out: &mut impl Hasher) {
    match value {
        ValueRef::Flag(flag) => flag.hash(out),
        ValueRef::Integer(number) => number.hash(out),
        ValueRef::F32(number) => hash_numbers([number], out),
        ValueRef::F64(number) => hash_numbers([number], out),
        ValueRef::F32s(numbers) => hash_numbers(numbers.iter().copied(), out),
        ValueRef::F64s(numbers) => hash_numbers(numbers.iter().copied(), out),
        ValueRef::Text(text) => text.hash(out),
        ValueRef::Choice(index) => index.hash(out),
        ValueRef::Entity(link) => link.hash(out),
        ValueRef::Option(parts) | ValueRef::List(parts) | ValueRef::Struct(parts) => {
            parts.count().hash(out);
            (0..parts.count()).for_each(|index| hash_value(parts.part(index), out));
        }
    }
}
