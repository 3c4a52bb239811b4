//! Reading a level's text into a scene, one entity at a time.

use super::LevelDocument;
use super::prefab_file::{PREFAB, PrefabHeader, keys_in_memory};
use super::structure::{self, Site};
use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::{MAX_TAGS, Record, RecordReader};
use crate::format::json::{Cursor, Layout, SyntaxError, Token};
use crate::format::problem::{Problem, ProblemCollector, Problems};
use crate::level::entity::Entity;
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
    read(bytes, CAMERA_TABLE, also_check)
}

/// Like [`LevelDocument::parse`], with a startup-camera table that a test has altered.
pub fn parse_with_camera_table(bytes: &[u8], table: &'static [CameraRow]) -> Result<LevelDocument, Problems> {
    read(bytes, table, |_, _, _| {}).map(|(document, _)| document)
}

fn read(
    bytes: &[u8],
    camera_table: &'static [CameraRow],
    also_check: impl FnOnce(&Scene, &EntityOffsets, &mut ProblemCollector),
) -> Result<(LevelDocument, Problems), Problems> {
    let is_prefab = PREFAB.is_named_in(bytes);
    let format = if is_prefab { PREFAB } else { LEVEL };
    format.read(bytes, |reader| {
        let mut offsets = EntityOffsets { document: reader.cursor, starts: Vec::new() };
        let mut header = LevelHeader::default();
        let mut prefab_header = PrefabHeader::default();
        let mut builder = SceneBuilder::new();
        if is_prefab {
            builder.push(&mut PrefabHeader::default().into_level().1);
            offsets.starts.push(reader.cursor.position() as u32);
        }
        let record: &mut dyn Record = if is_prefab { &mut prefab_header } else { &mut header };
        let mut entity_errors = 0;
        let mut invalid_entities = Vec::new();
        reader.document(format.tags, record, &mut |reader| {
            // Each entity takes the reader's unknown keys, so the header's are set aside meanwhile.
            let header_keys = std::mem::take(&mut reader.unknown);
            let errors_before = reader.findings.error_count();
            invalid_entities = read_entities(reader, &mut builder, &mut offsets.starts)?;
            entity_errors = reader.findings.error_count() - errors_before;
            reader.unknown = header_keys;
            Ok(())
        })?;
        if is_prefab {
            header = prefab_header.into_level().0;
            reader.unknown = keys_in_memory(std::mem::take(&mut reader.unknown));
        }
        header.unknown = std::mem::take(&mut reader.unknown);

        let header_is_valid = reader.findings.error_count() == entity_errors;
        let (mut scene, structure_errors) = builder.finish(header);
        let mut checker = structure::Checker { scene: &scene, offsets: Some(&offsets), findings: &mut reader.findings };
        checker.report_structure_errors(structure_errors);
        if invalid_entities.is_empty() {
            checker.check_blocks();
        }
        if header_is_valid {
            if is_prefab {
                checker.check_prefab();
            } else {
                checker.check_version();
            }
            checker.check_organization();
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

/// Reads the `entities` array into `builder`. Returns the UUIDs of the entities that had errors, with `UNSET` for a
/// UUID that could not be read.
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
    let mut entity = Entity::default();
    let mut invalid_entities = Vec::new();
    while reader.cursor.next_item()? {
        if builder.len() == limits::ENTITIES {
            let message = format!("the level has more than the limit of {} entities", limits::ENTITIES);
            return Err(reader.cursor.error(message));
        }
        let start = reader.cursor.position();
        let mark = reader.findings.mark();
        let errors_before = reader.findings.error_count();
        if reader.record(&mut entity)? {
            if reader.findings.error_count() > errors_before {
                invalid_entities.push(entity.uuid);
            }
            entity.unknown = std::mem::take(&mut reader.unknown);
            if entity.uuid != EntityUuid::UNSET {
                reader.findings.attribute_since(mark, entity.uuid, &entity.name);
            }
            builder.push(&mut entity);
            starts.push(start as u32);
        }
    }
    Ok(invalid_entities)
}
