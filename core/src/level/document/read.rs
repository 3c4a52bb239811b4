//! Reading a level's text into a scene.

use super::LevelDocument;
use super::entities::{Entities, Reading};
use super::prefab_file::{PREFAB, PrefabHeader, keys_in_memory};
use super::structure::{self, Site};
use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::{MAX_TAGS, Record, RecordReader};
use crate::format::json::{Cursor, Layout, SyntaxError};
use crate::format::problem::{ProblemCollector, Problems};
use crate::level::scene::{LevelHeader, Scene, SceneBuilder};
use crate::level::startup_camera::{CAMERA_TABLE, CameraRow};
use crate::limits;

pub(super) const LEVEL: Format = Format {
    noun: "level",
    tags: LevelHeader::TAGS,
    versions: Versions::Shared {
        original: LevelHeader::NEWEST_ORIGINAL_VERSION,
        own: Some(LevelHeader::NEWEST_VERSION),
    },
    layout: Layout::Lines,
};

const _: () = assert!(LEVEL.tags.len() <= MAX_TAGS, "the level format has too many tags: raise MAX_TAGS");
const _: () = assert!(limits::FILE_BYTES <= u32::MAX as u64, "`EntityOffsets` stores byte offsets as u32");

/// The byte offset of each entity in the text. It locates the problems that are found after all entities are read.
pub struct EntityOffsets<'a> {
    /// A cursor at the start of the document.
    document: Cursor<'a>,
    starts: Vec<u32>,
}

impl EntityOffsets<'_> {
    /// The offset of the value at `site`. If that value is absent, the offset of the nearest value that would enclose
    /// it.
    pub fn of(&self, site: Site) -> usize {
        let (mut cursor, path) = match site {
            Site::Header(path) => (self.document, path),
            Site::Entity(slot, path) => (self.document.jump_to(self.starts[slot.index()] as usize), path),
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

/// Reads a level. `also_check` can add more problems with their positions. Those never make the level invalid.
pub fn read_level(
    bytes: &[u8],
    also_check: impl FnOnce(&Scene, &EntityOffsets, &mut ProblemCollector),
) -> Result<(LevelDocument, Problems), Problems> {
    read(bytes, Reading::Fastest, CAMERA_TABLE, also_check)
}

/// Like [`LevelDocument::parse`], with a startup-camera table that a test has altered.
pub fn parse_with_camera_table(bytes: &[u8], table: &'static [CameraRow]) -> Result<LevelDocument, Problems> {
    read(bytes, Reading::Fastest, table, |_, _, _| {}).map(|(document, _)| document)
}

/// Like [`LevelDocument::parse_with_warnings`], in the way that a test chooses.
pub fn parse_by(reading: Reading, bytes: &[u8]) -> Result<(LevelDocument, Problems), Problems> {
    read(bytes, reading, CAMERA_TABLE, |_, _, _| {})
}

fn read(
    bytes: &[u8],
    reading: Reading,
    camera_table: &'static [CameraRow],
    also_check: impl FnOnce(&Scene, &EntityOffsets, &mut ProblemCollector),
) -> Result<(LevelDocument, Problems), Problems> {
    let is_prefab = PREFAB.is_named_in(bytes);
    format_of(is_prefab).read(bytes, |reader| {
        let document = reader.cursor;
        let mut entities = Entities { builder: SceneBuilder::new(), starts: Vec::new(), invalid: Vec::new() };
        if is_prefab {
            entities.builder.push(&mut PrefabHeader::default().into_level().1);
            entities.starts.push(reader.cursor.position() as u32);
        }
        let mut entity_errors = 0;
        let header = read_header(reader, is_prefab, &mut |reader| {
            let errors_before = reader.findings.error_count();
            entities.read(reader, reading)?;
            entity_errors = reader.findings.error_count() - errors_before;
            Ok(())
        })?;
        let Entities { builder, starts, invalid: invalid_entities } = entities;
        let offsets = EntityOffsets { document, starts };

        let header_is_valid = reader.findings.error_count() == entity_errors;
        let (mut scene, structure_errors) = builder.finish(header);
        let mut checker = structure::Checker { scene: &scene, offsets: Some(&offsets), findings: &mut reader.findings };
        checker.report_structure_errors(structure_errors);
        if invalid_entities.is_empty() {
            checker.check_blocks();
        }
        if header_is_valid {
            checker.check_header();
            // An invalid entity was only partly read, so it may falsely seem to lack the component that the settings
            // need. An entity whose UUID is `UNSET` could be either of the two that the settings name.
            let settings = scene.settings();
            let may_be_named = |&uuid: &EntityUuid| {
                uuid == settings.entity || Some(uuid) == settings.startup_camera || uuid == EntityUuid::UNSET
            };
            if !invalid_entities.iter().any(may_be_named) {
                checker.check_settings(camera_table);
            }
        }
        let valid = reader.findings.error_count() == 0;
        structure::tidy_organization(&mut scene);
        also_check(&scene, &offsets, &mut reader.findings);
        Ok(valid.then_some(LevelDocument { scene }))
    })
}

/// Reads the document's object, and calls `read_entities` at the value of `entities`.
pub(super) fn read_header<'a>(
    reader: &mut RecordReader<'a>,
    is_prefab: bool,
    read_entities: &mut dyn FnMut(&mut RecordReader<'a>) -> Result<(), SyntaxError>,
) -> Result<LevelHeader, SyntaxError> {
    let mut header = LevelHeader::default();
    let mut prefab_header = PrefabHeader::default();
    let record: &mut dyn Record = if is_prefab { &mut prefab_header } else { &mut header };
    reader.document(format_of(is_prefab).tags, record, &mut |reader| {
        // Each entity takes the reader's unknown keys, so the header's are set aside meanwhile.
        let header_keys = std::mem::take(&mut reader.unknown);
        read_entities(reader)?;
        reader.unknown = header_keys;
        Ok(())
    })?;
    if is_prefab {
        header = prefab_header.into_level().0;
        reader.unknown = keys_in_memory(std::mem::take(&mut reader.unknown));
    }
    header.unknown = std::mem::take(&mut reader.unknown);
    Ok(header)
}

pub(super) fn format_of(is_prefab: bool) -> Format {
    if is_prefab { PREFAB } else { LEVEL }
}
