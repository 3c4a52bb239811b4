//! Finds the length of a level's canonical text without making it.
//!
//! Copies of an entity share their terrain and unknown keys, so a level that is small in memory can be of any size as
//! text. The real writer does the counting, so the length is exact.

use std::ops::Range;

use super::entity_text::write_entity_at;
use super::read::LEVEL;
use super::write::{thread_count, write_header};
use crate::format::json::Writer;
use crate::level::entity::Entity;
use crate::level::scene::{Scene, WorldId};
use crate::level::slot::Slot;
use crate::task::Task;

/// The text's length in bytes, or `None` if that is more than `limit`.
pub fn text_length(scene: &Scene, limit: u64) -> Option<u64> {
    let mut out = Writer::measuring(LEVEL.layout);
    write_header(scene, &mut out, &mut |out| {
        measure_entities(scene, thread_count(scene), limit, out);
    });
    Some(out.into_file_length()).filter(|&length| length <= limit)
}

fn measure_entities(scene: &Scene, threads: u32, limit: u64, out: &mut Writer) {
    let share = scene.slot_count().div_ceil(threads);
    let slots_of = |thread: u32| thread * share..(thread + 1) * share;
    let start_helper = |thread| {
        let scene = scene.share(WorldId::NONE);
        let slots = slots_of(thread);
        let part = out.continuation();
        Task::spawn("measuring the level", move || measure_slots(&scene, slots, limit, part))
    };
    let helpers: Vec<_> = (1..threads).map(start_helper).collect();
    out.take_from(&mut measure_slots(scene, slots_of(0), limit, out.continuation()));
    for (helper, thread) in helpers.into_iter().zip(1..) {
        // This thread does the share of a helper that could not be started.
        let mut part =
            helper.wait().unwrap_or_else(|_| measure_slots(scene, slots_of(thread), limit, out.continuation()));
        out.take_from(&mut part);
    }
}

/// Stops early once `out` is longer than `limit`.
fn measure_slots(scene: &Scene, slots: Range<u32>, limit: u64, mut out: Writer) -> Writer {
    let version = scene.format_version();
    let mut copy = Entity::default();
    for entity in slots.filter_map(|slot| scene.at_slot(Slot::new(slot))).filter(|entity| entity.is_saved()) {
        entity.copy_into(&mut copy);
        out.item();
        write_entity_at(version, &copy, &mut out);
        out.forget_if_measuring();
        if out.length() > limit {
            break;
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::component::Terrain;
    use crate::level::document::LevelDocument;

    #[test]
    fn the_length_is_exact_and_the_limit_is_inclusive() {
        let lit = LevelDocument::lit("Yard \"\u{1}\" 庭");
        // These sample counts need each of base64's three kinds of padding.
        let terrains = [[1, 1], [1, 2], [1, 3]].map(|cells| Entity::new("Hill").with(Terrain::flat(cells, 0.5)));
        let enough_for_threads = (0..9000).map(|number| Entity::new(format!("Post {number}")));
        let entities = lit.entities().map(|entity| entity.to_entity()).chain(terrains).chain(enough_for_threads);
        let text = LevelDocument::assemble(lit.header_as_saved(), entities).unwrap().to_bytes();
        let unknown_key = r#""remark": [{"a": [1e3, "\n"]}, {}], "name""#;
        let text = String::from_utf8(text).unwrap().replacen(r#""name""#, unknown_key, 4);

        for level in [lit, LevelDocument::parse(text.as_bytes()).unwrap()] {
            let length = level.to_bytes().len() as u64;
            assert_eq!(text_length(&level, length), Some(length));
            assert_eq!(text_length(&level, length - 1), None);
            assert_eq!(text_length(&level, length / 8), None);
        }
    }
}
