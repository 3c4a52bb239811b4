//! Converting one entity, or the header, to and from JSON. Merging, the journal and `jarvig edit` use this.

use crate::format::fields::{Record, RecordReader, RecordWriter, Tag, UnknownKeys};
use crate::format::json::{Cursor, Json, Layout, Writer};
use crate::format::problem::{Problem, Problems};
use crate::level::entity::Entity;
use crate::level::scene::LevelHeader;
use crate::limits;

/// How deep an entity is nested in a level file: inside the top-level object and its `entities` array.
pub(super) const ENTITY_DEPTH: u32 = 2;

const _: () = assert!(ENTITY_DEPTH < limits::JSON_DEPTH, "no entity could be read");

/// The entity as a level file holds it, with its unknown keys in place.
///
/// # Panics
/// If the entity holds a NaN or an infinity. No entity from a scene does.
pub fn entity_to_json(entity: &Entity) -> Json {
    to_json(&[], entity, &entity.unknown)
}

/// Reads an entity and validates it on its own. Its parent is not looked up.
pub fn entity_from_json(json: &Json) -> Result<Entity, Problems> {
    let text = json.to_text();
    let (entity, unknown) = read_record(&text, RecordReader::new(Cursor::nested(&text, ENTITY_DEPTH)), &[])?;
    Ok(Entity { unknown, ..entity })
}

/// The header as a level file holds it, with `entities` as an empty array.
pub fn header_to_json(header: &LevelHeader) -> Json {
    to_json(header.tags(), header, &header.unknown)
}

pub fn header_from_json(json: &Json) -> Result<LevelHeader, Problems> {
    read_header(json, false)
}

/// Reads a header that this or an earlier release stored.
pub(crate) fn read_stored_header(json: &Json) -> Result<LevelHeader, Problems> {
    read_header(json, true)
}

fn read_header(json: &Json, is_stored: bool) -> Result<LevelHeader, Problems> {
    let text = json.to_text();
    let mut reader = RecordReader::new(Cursor::new(&text));
    reader.is_stored = is_stored;
    let (header, unknown) = read_record(&text, reader, LevelHeader::TAGS)?;
    let is_prefab = matches!(json.get("schema"), Some(Json::String(schema)) if schema == LevelHeader::PREFAB_SCHEMA);
    Ok(LevelHeader { unknown, is_prefab, ..header })
}

pub(crate) fn write_entity(entity: &Entity, out: &mut Writer) {
    RecordWriter::new(out, &entity.unknown).record(&[], entity);
}

/// Writes an entity for a file of this format version.
pub(super) fn write_entity_at(version: u32, entity: &Entity, out: &mut Writer) {
    RecordWriter::new(out, &entity.unknown).at_version(version).record(&[], entity);
}

/// Reads an entity that this or an earlier release stored.
pub(crate) fn read_entity(text: &str, cross_field_checks: bool) -> Result<Entity, Problems> {
    let mut reader = RecordReader::new(Cursor::nested(text, ENTITY_DEPTH));
    reader.is_stored = true;
    reader.cross_field_checks = cross_field_checks;
    let (entity, unknown) = read_record(text, reader, &[])?;
    Ok(Entity { unknown, ..entity })
}

/// The record as JSON, including the optional keys that a file omits, so that diff and merge treat a default like any
/// other value.
pub(crate) fn json_with_every_key(tags: &[Tag], record: &dyn Record, unknown: &UnknownKeys) -> Json {
    write_to_tree(|out| RecordWriter::new(out, unknown).omitting_nothing().record(tags, record))
}

fn to_json(tags: &[Tag], record: &dyn Record, unknown: &UnknownKeys) -> Json {
    write_to_tree(|out| RecordWriter::new(out, unknown).record(tags, record))
}

fn write_to_tree(write: impl FnOnce(&mut Writer)) -> Json {
    let mut out = Writer::new(Layout::Compact);
    write(&mut out);
    Json::parse(&out.into_string()).expect("the writer writes JSON")
}

fn read_record<T: Record + Default>(
    text: &str,
    mut reader: RecordReader,
    tags: &'static [Tag],
) -> Result<(T, UnknownKeys), Problems> {
    let mut record = T::default();
    let read = reader.document(tags, &mut record, &mut |reader| reader.cursor.skip_value());
    if let Err(error) = read.and_then(|_| reader.cursor.finish()) {
        reader.findings.add(error.at, Problem::error(error.message));
    }
    if reader.findings.error_count() == 0 { Ok((record, reader.unknown)) } else { Err(reader.findings.locate(text)) }
}
