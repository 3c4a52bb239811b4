//! Finds the length of a level's canonical text without making it.
//!
//! Copies of an entity share their terrain and unknown keys, so a level that is small in memory can be of any size as
//! text. The real writer does the counting, so the length is exact.

use std::ops::ControlFlow;

use super::read::LEVEL;
use super::write::{batches, slots_of, write_header, write_slots};
use crate::format::json::Writer;
use crate::level::scene::Scene;

/// The text's length in bytes, or `None` if that is more than `limit`.
pub fn text_length(scene: &Scene, limit: u64) -> Option<u64> {
    let mut out = Writer::measuring(LEVEL.layout);
    write_header(scene, &mut out, &mut |out| {
        let empty = out.continuation();
        // A part stops once it is longer than the limit, even without its first comma.
        let measure = |batch, part: &mut Writer| {
            write_slots(scene, slots_of(batch), limit + 1, part);
        };
        let add = |part: &mut Writer| {
            out.take_from(part);
            if out.length() > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let _stopped_early = batches(scene, "measuring the level").run(|| empty.continuation(), measure, add);
    });
    Some(out.into_file_length()).filter(|&length| length <= limit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::component::Terrain;
    use crate::level::document::LevelDocument;
    use crate::level::entity::Entity;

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
