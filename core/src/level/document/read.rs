//! A level's text into a scene, one entity at a time.

use super::LevelDocument;
use super::structure::{self, Site};
use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::Format;
use crate::format::fields::RecordReader;
use crate::format::json::{Layout, SyntaxError, Token};
use crate::format::problem::{Findings, Problem, Problems};
use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene, SceneBuilder};
use crate::level::startup_camera::{CAMERA_TABLE, CameraRow};
use crate::limits;

pub(super) const LEVEL: Format = Format {
    noun: "level",
    tags: LevelHeader::TAGS,
    newest_version: LevelHeader::NEWEST_VERSION,
    layout: Layout::Lines,
};

/// Where each entity starts in the text, for problems that are found once all are read.
pub struct EntityOffsets<'a> {
    reader: crate::format::json::Cursor<'a>,
    starts: Vec<u32>,
}

impl EntityOffsets<'_> {
    /// The offset of a site's value, or of the nearest thing around it that exists.
    pub fn of(&self, site: Site) -> usize {
        let (mut cursor, path) = match site {
            Site::Header(path) => (self.reader, path),
            Site::Entity(slot, path) => (self.reader.jump_to(self.starts[slot.index()] as usize), path),
        };
        for step in path {
            match cursor.enter(step) {
                Some(inner) => cursor = inner,
                None => break,
            }
        }
        cursor.position()
    }
}

/// Reads a level. `also_check` may add problems of its own, with places; they do not stop a valid level from opening.
pub fn read_level(
    bytes: &[u8],
    also_check: impl FnOnce(&Scene, &EntityOffsets, &mut Findings),
) -> Result<(LevelDocument, Problems), Problems> {
    read(bytes, CAMERA_TABLE, also_check)
}

/// As [`LevelDocument::parse`], by a startup-camera table that a test has changed.
pub fn parse_with_camera_table(bytes: &[u8], table: &'static [CameraRow]) -> Result<LevelDocument, Problems> {
    read(bytes, table, |_, _, _| {}).map(|(document, _)| document)
}

fn read(
    bytes: &[u8],
    camera_table: &'static [CameraRow],
    also_check: impl FnOnce(&Scene, &EntityOffsets, &mut Findings),
) -> Result<(LevelDocument, Problems), Problems> {
    LEVEL.read(bytes, |reader| {
        let mut offsets = EntityOffsets { reader: reader.cursor, starts: Vec::new() };
        let (mut header, mut builder) = (LevelHeader::default(), SceneBuilder::new());
        let (mut entity_errors, mut damaged) = (0, Vec::new());
        reader.document(LEVEL.tags, &mut header, &mut |reader| {
            let (header_keys, errors_before) = (std::mem::take(&mut reader.unknown), reader.findings.error_count());
            damaged = read_entities(reader, &mut builder, &mut offsets.starts)?;
            (reader.unknown, entity_errors) = (header_keys, reader.findings.error_count() - errors_before);
            Ok(())
        })?;
        header.unknown = std::mem::take(&mut reader.unknown);

        let header_is_whole = reader.findings.error_count() == entity_errors;
        let (scene, flaws) = builder.finish(header);
        let mut checker = structure::Checker { scene: &scene, offsets: Some(&offsets), findings: &mut reader.findings };
        checker.report_flaws(flaws);
        if header_is_whole {
            checker.check_version();
            // An entity that was read only in part may seem to lack what the settings need of it.
            let named = [Some(scene.settings().entity), scene.settings().startup_camera, Some(EntityUuid::UNSET)];
            if !damaged.iter().any(|&uuid| named.contains(&Some(uuid))) {
                checker.check_settings(camera_table);
            }
        }
        let valid = reader.findings.error_count() == 0;
        also_check(&scene, &offsets, &mut reader.findings);
        Ok(valid.then_some(LevelDocument { scene }))
    })
}

/// Returns the entities that had errors.
fn read_entities(
    reader: &mut RecordReader,
    builder: &mut SceneBuilder,
    starts: &mut Vec<u32>,
) -> Result<Vec<EntityUuid>, SyntaxError> {
    if reader.cursor.peek()? != Token::Array {
        reader.findings.add(reader.cursor.position(), Problem::error("`entities` must be an array"));
        return reader.cursor.skip_value().map(|()| vec![EntityUuid::UNSET]);
    }
    reader.cursor.open()?;
    let (mut entity, mut damaged) = (Entity::default(), Vec::new());
    while reader.cursor.next_item()? {
        if builder.len() == limits::ENTITIES {
            return Err(reader
                .cursor
                .error(format!("the level has more than the limit of {} entities", limits::ENTITIES)));
        }
        let (start, mark) = (reader.cursor.position(), reader.findings.mark());
        let errors_before = reader.findings.error_count();
        if reader.record(&mut entity)? {
            damaged.extend((reader.findings.error_count() > errors_before).then_some(entity.uuid));
            entity.unknown = std::mem::take(&mut reader.unknown);
            if entity.uuid != EntityUuid::UNSET {
                reader.findings.attribute_since(mark, entity.uuid, &entity.name);
            }
            builder.push(&mut entity);
            starts.push(start as u32);
        }
    }
    Ok(damaged)
}
