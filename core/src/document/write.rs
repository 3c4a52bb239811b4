//! A scene as a level's canonical text.

use super::read::LEVEL;
use super::write_entity;
use crate::Entity;
use crate::fields::RecordWriter;
use crate::json::Writer;
use crate::scene::Scene;

pub fn write_level(scene: &Scene) -> Vec<u8> {
    let (header, mut out, mut copy) = (scene.header_as_saved(), Writer::new(LEVEL.layout), Entity::default());
    RecordWriter::new(&mut out, &header.unknown).document(LEVEL.tags, &header, &mut |out| {
        for entity in scene.entities() {
            entity.copy_into(&mut copy);
            out.item();
            write_entity(&copy, out);
        }
    });
    out.into_file()
}
