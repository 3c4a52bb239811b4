//! Stops a script's duplicates before they use up the memory.
//!
//! Each duplicate can double a level, so a few lines can ask for terabytes. The limit on entities bounds all that a
//! copy allocates, except its strings and its game components. Those are counted here, against the size of a file.

use crate::format::fields::{FieldRef, Record};
use crate::format::json::Json;
use crate::format::values::for_each_link;
use crate::level::component::{Component, GameData};
use crate::level::scene::{EntityRef, Scene};
use crate::limits;

/// The least that one of a component's values takes in a file: its indentation, a character and a line break.
const TEXT_BYTES_PER_VALUE: u64 = 12;
/// What one takes in memory, with the smallest allocation for its text.
const MEMORY_BYTES_PER_VALUE: u64 = 2 * size_of::<Json>() as u64;

#[derive(Default)]
pub struct CopyBudget {
    /// The level's bytes when they were last counted, plus those copied since.
    spent: Option<u64>,
}

impl CopyBudget {
    /// Fails if there is no room for copies of these entities.
    pub fn spend<'a>(&mut self, scene: &Scene, originals: impl Iterator<Item = EntityRef<'a>>) -> Result<(), String> {
        let cost: u64 = originals.map(entity_bytes).sum();
        let fits = |spent: &u64| spent + cost <= limits::FILE_BYTES;
        // Deletions are not tracked, so the level is counted again before anything is refused.
        let spent = self.spent.filter(fits).unwrap_or_else(|| scene.entities().map(entity_bytes).sum());
        if !fits(&spent) {
            return Err(format!(
                "with this copy, the level would be larger than the limit of {} GiB",
                limits::FILE_BYTES >> 30
            ));
        }
        self.spent = Some(spent + cost);
        Ok(())
    }
}

fn entity_bytes(entity: EntityRef) -> u64 {
    let components = entity.kinds().filter_map(|kind| entity.fields(kind));
    let game_bytes: u64 = entity.all_game_data().map(|data| game_data_bytes(&data)).sum();
    entity.name().len() as u64 + components.map(record_strings).sum::<u64>() + game_bytes
}

/// Copies share their values, unless those have a link to remap. Shared ones are still searched for links, and saved.
fn game_data_bytes(data: &GameData) -> u64 {
    let mut has_link = false;
    for_each_link(data.json(), &mut |_, _| has_link = true);
    let per_value = if has_link { MEMORY_BYTES_PER_VALUE } else { TEXT_BYTES_PER_VALUE };
    (size_of::<Component>() + data.type_name().len()) as u64 + json_bytes(data.json(), per_value)
}

fn json_bytes(value: &Json, per_value: u64) -> u64 {
    let member_bytes = |(key, member): &(String, Json)| key.len() as u64 + json_bytes(member, per_value);
    let inside = match value {
        Json::Null | Json::Bool(_) => 0,
        Json::Number(text) | Json::String(text) => text.len() as u64,
        Json::Array(items) => items.iter().map(|item| json_bytes(item, per_value)).sum(),
        Json::Object(members) => members.iter().map(member_bytes).sum(),
    };
    per_value + inside
}

fn record_strings(record: &dyn Record) -> u64 {
    (0..record.info().fields.len()).map(|index| value_strings(record.field(index))).sum()
}

fn value_strings(value: FieldRef) -> u64 {
    match value {
        FieldRef::Text(text) => text.len() as u64,
        FieldRef::Record(record) => record_strings(record),
        FieldRef::Variant(variant) => record_strings(variant.record()),
        FieldRef::List(list) => (0..list.count()).map(|index| value_strings(list.item(index))).sum(),
        _ => 0,
    }
}
