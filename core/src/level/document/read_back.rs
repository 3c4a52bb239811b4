//! Checks that a scene's text would open again, without holding all of it or building a second scene.
//!
//! The real reader reads each piece as it is written, and then the header. Each entity must come back valid, and with
//! all that the rules between entities look at. Those rules are then checked on the scene itself.

use std::ops::Range;

use super::entities::read_entity;
use super::entity_text::ENTITY_DEPTH;
use super::read::{LEVEL, format_of, read_header};
use super::structure::Checker;
use super::write::{saved_in, stream_level, write_header};
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::fields::{FieldType, RecordReader};
use crate::format::json::{Cursor, Writer};
use crate::level::component::Component;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene, WorldId};
use crate::level::startup_camera::CAMERA_TABLE;
use crate::limits;

/// Whether the text reads back as a valid level. `sink` gets the text meanwhile, and all of it if it does.
pub(super) fn reads_back(scene: &Scene, sink: &mut dyn FnMut(&[u8])) -> bool {
    let inspect = |slots, text: &[u8]| entities_read_back(scene, slots, text).ok_or(());
    let streamed = stream_level(scene, &inspect, &mut |piece| {
        sink(piece);
        Ok(())
    });
    streamed.is_ok() && scene.entity_count() <= limits::ENTITIES && scene.is_forest() && header_reads_back(scene)
}

fn entities_read_back(scene: &Scene, slots: Range<u32>, text: &[u8]) -> Option<()> {
    let version = scene.format_version();
    let mut reader = RecordReader::new(Cursor::nested(str::from_utf8(text).ok()?, ENTITY_DEPTH));
    reader.is_stored = true;
    reader.is_file = true;
    reader.is_original_version = version < FIRST_OWN_VERSION;
    let mut read = Entity::default();
    for written in saved_in(scene, slots) {
        let is_read = reader.cursor.next_item().ok()? && read_entity(&mut reader, &mut read).ok()?;
        let is_too_new = reader.is_original_version && read.components.needs_own_version();
        (is_read && !is_too_new && has_same_outline(written, &read)).then_some(())?;
    }
    reader.cursor.finish().ok().filter(|()| reader.findings.error_count() == 0)
}

fn has_same_outline(written: EntityRef, read: &Entity) -> bool {
    written.uuid() == read.uuid
        && written.parent().map(EntityRef::uuid) == read.parent
        && written.component_kinds().eq(read.components.iter().map(Component::kind))
}

fn header_reads_back(scene: &Scene) -> bool {
    let mut out = Writer::new(LEVEL.layout);
    write_header(scene, &mut out, &mut |_| {});
    let read = format_of(scene.is_prefab()).read(&out.into_file(), |reader| {
        let mut read = scene.share(WorldId::NONE);
        read.header = read_header(reader, scene.is_prefab(), &mut |reader| reader.cursor.skip_value())?.into();
        if reader.findings.error_count() > 0 {
            return Ok(None);
        }
        let mut checker = Checker { scene: &read, offsets: None, findings: &mut reader.findings };
        checker.check_header();
        checker.check_settings(CAMERA_TABLE);
        Ok((reader.findings.error_count() == 0).then_some(()))
    });
    read.is_ok()
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::format::entity_uuid::EntityUuid;
    use crate::format::json::Json;
    use crate::level::component::{MeshRenderer, Transform, WorldSettings};
    use crate::level::document::LevelDocument;
    use crate::level::scene::{LevelHeader, SceneBuilder};

    /// Builds a level with no validation, as a bug in an edit could. The damage is in a later piece.
    fn with_damage(damage: fn(&mut LevelHeader, &mut Entity, EntityUuid)) -> LevelDocument {
        let lit = LevelDocument::lit("Yard");
        let mut header = lit.header_as_saved();
        let posts = (0..600).map(|_| Entity::new("Post"));
        let mut entities: Vec<Entity> = lit.entities().map(|entity| entity.to_entity()).chain(posts).collect();
        let other = entities[10].uuid;
        damage(&mut header, &mut entities[500], other);
        let mut builder = SceneBuilder::new();
        entities.iter_mut().for_each(|entity| builder.push(entity));
        LevelDocument { scene: builder.finish(header).0 }
    }

    #[test]
    fn a_scene_reads_back_exactly_when_its_whole_text_is_valid() {
        let sound = with_damage(|_, _, _| {});
        let mut text = Vec::new();
        assert!(reads_back(&sound, &mut |piece| text.extend_from_slice(piece)));
        assert!(text == sound.to_bytes());

        let damages: [fn(&mut LevelHeader, &mut Entity, EntityUuid); 10] = [
            |_, entity, _| entity.name.clear(),
            |_, entity, _| entity.set(Transform::at(dvec3(f64::NAN, 0.0, 0.0))),
            |_, entity, _| entity.components = vec![MeshRenderer::default().into()],
            |_, entity, _| entity.set(WorldSettings::default()),
            |_, entity, other| entity.uuid = other,
            |_, entity, _| {
                let deep = (0..limits::JSON_DEPTH - 2).fold(Json::Null, |inner, _| Json::Array(vec![inner]));
                let key = crate::format::fields::UnknownKey { position: 0, key: "deep".to_owned(), value: deep };
                entity.unknown.insert(String::new(), vec![key]);
            },
            |header, _, _| header.name.clear(),
            |header, _, _| header.format_version = 50,
            |header, _, other| header.world_settings.entity = other,
            |header, _, other| header.world_settings.startup_camera = Some(other),
        ];
        for (index, damage) in damages.into_iter().enumerate() {
            let level = with_damage(damage);
            assert!(LevelDocument::parse(&level.to_bytes()).is_err(), "damage {index} does no harm");
            assert!(!reads_back(&level, &mut |_| {}), "damage {index} is missed");
        }
    }
}
