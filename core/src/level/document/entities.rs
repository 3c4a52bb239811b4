//! Reading the `entities` array, on several threads if it is long.
//!
//! The text is cut into chunks of equal length. Any thread guesses where a chunk's first entity starts, and reads ahead
//! from there. The calling thread goes through the array in order, and takes an entity that was read ahead only if it
//! starts exactly where the next one does, and gave no problem. It reads all others itself. So a wrong guess, even one
//! inside a string, costs only time: the scene and the problems are those of reading in order.

use std::ops::{ControlFlow, Range};

use super::thread_count;
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::RecordReader;
use crate::format::json::{Cursor, SyntaxError, Token};
use crate::format::problem::Problem;
use crate::level::entity::Entity;
use crate::level::scene::SceneBuilder;
use crate::limits;
use crate::task::InOrder;

/// The entities of a chunk fit in a core's own cache.
const CHUNK_BYTES: usize = 256 << 10;
/// For less text than this, starting a thread costs more than it saves.
const BYTES_PER_THREAD: usize = 1 << 20;

/// How the entities are read. Only tests choose: the outcome is the same.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    /// As suits the text's length and the machine.
    Fastest,
    /// In order, with no fast path.
    Thorough,
    /// In chunks, however short the text.
    InChunks {
        /// The length of each.
        bytes: usize,
        /// How many threads read them.
        threads: usize,
    },
}

/// What has been read of a level's entities.
pub(super) struct Entities {
    pub builder: SceneBuilder,
    /// The byte offset of each.
    pub starts: Vec<u32>,
    /// The UUIDs of those that had errors, with `UNSET` for a UUID that could not be read.
    pub invalid: Vec<EntityUuid>,
}

impl Entities {
    pub fn read(&mut self, reader: &mut RecordReader, reading: Reading) -> Result<(), SyntaxError> {
        if reader.cursor.peek()? != Token::Array {
            reader.findings.add(reader.cursor.position(), Problem::error("`entities` must be an array"));
            self.invalid.push(EntityUuid::UNSET);
            return reader.cursor.skip_value();
        }
        reader.cursor.open()?;
        let has_next = reader.cursor.next_item()?;
        let length = reader.cursor.rest().len();
        let is_thorough = matches!(reading, Reading::Thorough);
        let mut array = Array { reader, entities: self, entity: Entity::default(), has_next, is_thorough };
        match (reading, thread_count(length / BYTES_PER_THREAD)) {
            (Reading::Fastest, threads @ 2..) => array.read_in_chunks(CHUNK_BYTES, threads)?,
            (Reading::InChunks { bytes, threads }, _) => array.read_in_chunks(bytes, threads)?,
            _ => {}
        }
        array.read_up_to(usize::MAX)
    }
}

/// The pass through the array in order.
struct Array<'r, 'a> {
    reader: &'r mut RecordReader<'a>,
    entities: &'r mut Entities,
    /// Empty between entities. It keeps its list's allocation.
    entity: Entity,
    /// Whether the cursor is at an item. If not, it is after the array.
    has_next: bool,
    is_thorough: bool,
}

impl Array<'_, '_> {
    /// Reads the items that start before `end`.
    fn read_up_to(&mut self, end: usize) -> Result<(), SyntaxError> {
        while self.has_next && self.reader.cursor.position() < end {
            self.check_room()?;
            let Self { reader, entities, entity, .. } = self;
            let start = reader.cursor.position();
            let mark = reader.findings.mark();
            let errors_before = reader.findings.error_count();
            let read = if self.is_thorough { read_thoroughly } else { read_entity };
            if read(reader, entity)? {
                if reader.findings.error_count() > errors_before {
                    entities.invalid.push(entity.uuid);
                }
                if entity.uuid != EntityUuid::UNSET {
                    reader.findings.attribute_since(mark, entity.uuid, &entity.name);
                }
                entities.builder.push(entity);
                entities.starts.push(start as u32);
            }
            self.has_next = reader.cursor.next_item()?;
        }
        Ok(())
    }

    fn check_room(&self) -> Result<(), SyntaxError> {
        if self.entities.builder.len() < limits::ENTITIES {
            return Ok(());
        }
        Err(self.reader.cursor.error(format!("the level has more than the limit of {} entities", limits::ENTITIES)))
    }

    /// May leave the last items unread.
    fn read_in_chunks(&mut self, chunk_bytes: usize, threads: usize) -> Result<(), SyntaxError> {
        let first = self.reader.cursor.position();
        let Some(key) = first_key(self.reader.cursor).filter(|_| self.has_next) else { return Ok(()) };
        let template = self.reader.fork(self.reader.cursor);
        let pieces = template.cursor.rest().len().div_ceil(chunk_bytes);
        let read_ahead = |piece: usize, chunk: &mut Chunk| {
            let start = first + piece * chunk_bytes;
            chunk.read(&template, start..start + chunk_bytes, &key);
        };
        let take = |chunk: &mut Chunk| match self.take(chunk) {
            Ok(()) if self.has_next => ControlFlow::Continue(()),
            outcome => ControlFlow::Break(outcome),
        };
        let work = InOrder { activity: "reading the level", pieces, threads };
        work.run(Chunk::default, read_ahead, take).break_value().unwrap_or(Ok(()))
    }

    fn take(&mut self, chunk: &mut Chunk) -> Result<(), SyntaxError> {
        for (span, entity) in chunk.spans.iter().zip(&mut chunk.entities) {
            self.read_up_to(span.start)?;
            if self.has_next && self.reader.cursor.position() == span.start {
                self.check_room()?;
                self.entities.builder.push(entity);
                self.entities.starts.push(span.start as u32);
                self.reader.cursor = self.reader.cursor.at_item(span.end);
                self.has_next = self.reader.cursor.next_item()?;
            }
        }
        Ok(())
    }
}

/// The entities that were read ahead in one chunk without a problem.
#[derive(Default)]
struct Chunk {
    spans: Vec<Range<usize>>,
    /// One for each span, and then spare ones.
    entities: Vec<Entity>,
}

impl Chunk {
    /// Reads the entities that seem to start within `bytes`.
    fn read(&mut self, template: &RecordReader, bytes: Range<usize>, first_key: &str) {
        self.spans.clear();
        // However wrong the guess, it costs at most two chunks of reading.
        let within = template.cursor.cut_off_at(bytes.end + bytes.len());
        let Some(cursor) = guess_start(within, bytes.clone(), first_key) else { return };
        let mut reader = template.fork(cursor);
        while reader.cursor.position() < bytes.end {
            let start = reader.cursor.position();
            if self.entities.len() == self.spans.len() {
                self.entities.push(Entity::default());
            }
            let entity = &mut self.entities[self.spans.len()];
            if read_entity(&mut reader, entity) != Ok(true) || reader.findings.error_count() > 0 {
                return;
            }
            // An unknown key gets a warning only the first time. The pass in order reads that entity again, so it
            // has seen each key that this reader has.
            if std::mem::take(&mut reader.findings).mark() == 0 {
                self.spans.push(start..reader.cursor.offset());
            }
            if reader.cursor.next_item() != Ok(true) {
                return;
            }
        }
    }
}

/// A cursor at the first object within `bytes` that starts with this key, as the first entity does.
fn guess_start<'a>(array: Cursor<'a>, bytes: Range<usize>, key: &str) -> Option<Cursor<'a>> {
    let text = array.text().as_bytes();
    let braces = memchr::memchr_iter(b'{', text.get(bytes.start..bytes.end.min(text.len()))?);
    braces.map(|offset| array.at_item(bytes.start + offset)).find(|&object| first_key(object).as_deref() == Some(key))
}

fn first_key(mut object: Cursor<'_>) -> Option<std::borrow::Cow<'_, str>> {
    object.is_at(Token::Object).then_some(())?;
    object.open().ok()?;
    Some(object.next_key().ok()??.name)
}

/// Replaces `entity` with the next value. Returns false if that is not an object.
pub(super) fn read_entity(reader: &mut RecordReader, entity: &mut Entity) -> Result<bool, SyntaxError> {
    clear(entity);
    if reader.plain_record(entity) { Ok(true) } else { read_thoroughly(reader, entity) }
}

fn read_thoroughly(reader: &mut RecordReader, entity: &mut Entity) -> Result<bool, SyntaxError> {
    clear(entity);
    let is_object = reader.record(entity)?;
    entity.unknown = std::mem::take(&mut reader.unknown);
    Ok(is_object)
}

fn clear(entity: &mut Entity) {
    entity.components.clear();
    *entity = Entity { components: std::mem::take(&mut entity.components), ..Entity::default() };
}
