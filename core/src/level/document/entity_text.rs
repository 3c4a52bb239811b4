//! One entity, or the header, as JSON outside a level: for merging, the journal, the clipboard and `jarvig edit`.

use crate::format::fields::{Record, RecordReader, RecordWriter, Tag, UnknownKeys};
use crate::format::json::{Cursor, Json, Layout, Writer};
use crate::format::problem::{Problem, Problems};
use crate::level::entity::Entity;
use crate::level::scene::LevelHeader;

/// An entity stands inside the level's object and its `entities`.
const ENTITY_DEPTH: u32 = 2;

/// With its unknown keys in place.
pub fn entity_to_json(entity: &Entity) -> Json {
    to_json(&[], entity, &entity.unknown)
}

pub fn entity_from_json(json: &Json) -> Result<Entity, Problems> {
    read_entity(&json.to_text(), true)
}

/// Its `entities` is an empty array.
pub fn header_to_json(header: &LevelHeader) -> Json {
    to_json(LevelHeader::TAGS, header, &header.unknown)
}

pub fn header_from_json(json: &Json) -> Result<LevelHeader, Problems> {
    let text = json.to_text();
    let (header, unknown) = read_alone(&text, RecordReader::new(Cursor::new(&text)), LevelHeader::TAGS)?;
    Ok(LevelHeader { unknown, ..header })
}

pub(crate) fn write_entity(entity: &Entity, out: &mut Writer) {
    RecordWriter::new(out, &entity.unknown).record(&[], entity);
}

pub(crate) fn read_entity(text: &str, checks_between_fields: bool) -> Result<Entity, Problems> {
    let mut reader = RecordReader::new(Cursor::nested(text, ENTITY_DEPTH));
    reader.checks_between_fields = checks_between_fields;
    let (entity, unknown) = read_alone(text, reader, &[])?;
    Ok(Entity { unknown, ..entity })
}

/// Also with the keys that a file leaves out, so that diff and merge see a default as a value like any other.
pub(crate) fn json_with_every_key(tags: &[Tag], record: &dyn Record, unknown: &UnknownKeys) -> Json {
    written(|out| RecordWriter::new(out, unknown).omitting_nothing().record(tags, record))
}

fn to_json(tags: &[Tag], record: &dyn Record, unknown: &UnknownKeys) -> Json {
    written(|out| RecordWriter::new(out, unknown).record(tags, record))
}

fn written(write: impl FnOnce(&mut Writer)) -> Json {
    let mut out = Writer::new(Layout::Compact);
    write(&mut out);
    Json::parse(&out.into_string()).expect("the writer writes JSON")
}

fn read_alone<T: Record + Default>(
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
