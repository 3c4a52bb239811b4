//! Stops a script's duplicates before they use up the memory.
//!
//! Each duplicate can double a level, so a few lines can ask for terabytes. The limit on entities bounds all that a
//! copy allocates, except its strings. Those are counted here: a level whose strings fit no file cannot be saved.

use crate::format::fields::{FieldRef, Record};
use crate::level::document::too_large_for_a_file;
use crate::level::scene::{EntityRef, Scene};
use crate::limits;

#[derive(Default)]
pub struct CopyBudget {
    /// The bytes of the level's strings when they were last counted, plus those copied since.
    spent: Option<u64>,
}

impl CopyBudget {
    /// Fails if there is no room for a copy of `root` and its descendants.
    pub fn spend(&mut self, scene: &Scene, root: EntityRef) -> Result<(), String> {
        let cost: u64 = root.subtree().map(entity_strings).sum();
        let fits = |spent: &u64| spent + cost <= limits::FILE_BYTES;
        // Deletions are not tracked, so the level is counted again before anything is refused.
        let spent = self.spent.filter(fits).unwrap_or_else(|| scene.entities().map(entity_strings).sum());
        if !fits(&spent) {
            return Err(too_large_for_a_file());
        }
        self.spent = Some(spent + cost);
        Ok(())
    }
}

fn entity_strings(entity: EntityRef) -> u64 {
    let components = entity.kinds().filter_map(|kind| entity.fields(kind));
    entity.name().len() as u64 + components.map(record_strings).sum::<u64>()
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
