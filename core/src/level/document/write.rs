//! Writes a scene as a level's canonical text, a piece at a time, and on several threads if it is large.

use std::convert::Infallible;
use std::ops::{ControlFlow, Range};

use super::entity_text::write_entity_at;
use super::prefab_file::{PrefabHeader, keys_in_file};
use super::read::LEVEL;
use super::thread_count;
use crate::format::fields::RecordWriter;
use crate::format::json::Writer;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::task::InOrder;

/// A little more than an entity with a Transform and a MeshRenderer takes.
const USUAL_ENTITY_BYTES: usize = 1400;
/// For fewer slots than this, starting a thread costs more than it saves.
const SLOTS_PER_THREAD: usize = 4096;
/// The usual text of one batch fits in a core's own cache.
const SLOTS_PER_BATCH: u32 = 256;
/// A piece ends with the entity that takes it past this length, even if its batch has more.
const PIECE_BYTES: usize = 2 << 20;

/// The whole text. `length` is the text's, if that is known.
pub fn write_level(scene: &Scene, length: Option<usize>) -> Vec<u8> {
    let mut text = Vec::with_capacity(length.unwrap_or(scene.entity_count() * USUAL_ENTITY_BYTES));
    let Ok(()) = stream_level(scene, &|_, _| Ok::<(), Infallible>(()), &mut |piece| {
        text.extend_from_slice(piece);
        Ok(())
    });
    text
}

/// Sees the text of the entities in some slots, in which each follows a comma. Any thread may call it.
pub(super) type Inspect<'a, Error> = &'a (dyn Fn(Range<u32>, &[u8]) -> Result<(), Error> + Sync);

/// Gives the text to `sink` in order, on this thread, and stops at the first error.
pub(super) fn stream_level<Error: Send>(
    scene: &Scene,
    inspect: Inspect<Error>,
    sink: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut out = Writer::new(LEVEL.layout);
    let mut outcome = Ok(());
    write_header(scene, &mut out, &mut |out| outcome = stream_entities(scene, out, inspect, sink));
    outcome?;
    sink(&out.into_file())
}

/// Writes all but the entities, for which it calls `write_entities`.
pub(super) fn write_header(scene: &Scene, out: &mut Writer, write_entities: &mut dyn FnMut(&mut Writer)) {
    let header = scene.header_as_saved();
    let unknown = if scene.is_prefab() { keys_in_file(header.unknown.clone()) } else { header.unknown.clone() };
    let mut writer = RecordWriter::new(out, &unknown).at_version(header.format_version);
    if scene.is_prefab() {
        writer.document(header.tags(), &PrefabHeader::of(&header), write_entities);
    } else {
        writer.document(header.tags(), &header, write_entities);
    }
}

/// The scene's batches, as work for as many threads as pay.
pub(super) fn batches(scene: &Scene, activity: &'static str) -> InOrder {
    let pieces = scene.slot_count().div_ceil(SLOTS_PER_BATCH) as usize;
    InOrder { activity, pieces, threads: thread_count(scene.slot_count() as usize / SLOTS_PER_THREAD) }
}

pub(super) fn slots_of(batch: usize) -> Range<u32> {
    batch as u32 * SLOTS_PER_BATCH..(batch as u32 + 1) * SLOTS_PER_BATCH
}

pub(super) fn saved_in(scene: &Scene, slots: Range<u32>) -> impl Iterator<Item = EntityRef<'_>> {
    slots.filter_map(|slot| scene.at_slot(Slot::new(slot))).filter(|entity| entity.is_saved())
}

/// Writes the entities in `slots` until `out` is longer than `enough`. Returns the first slot that it has not come to.
pub(super) fn write_slots(scene: &Scene, slots: Range<u32>, enough: u64, out: &mut Writer) -> u32 {
    let version = scene.format_version();
    let mut copy = Entity::default();
    for entity in saved_in(scene, slots.clone()) {
        if out.length() > enough {
            return entity.slot().index() as u32;
        }
        entity.copy_into(&mut copy);
        out.item();
        write_entity_at(version, &copy, out);
        out.forget_if_measuring();
    }
    slots.end
}

/// The text of a batch, or of its start.
struct Piece<Error> {
    text: Writer,
    /// The rest of the batch.
    unwritten: Range<u32>,
    verdict: Result<(), Error>,
}

fn stream_entities<Error: Send>(
    scene: &Scene,
    out: &mut Writer,
    inspect: Inspect<Error>,
    sink: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let fill = |piece: &mut Piece<Error>, slots: Range<u32>| {
        let end = write_slots(scene, slots.clone(), PIECE_BYTES as u64, &mut piece.text);
        piece.unwritten = end..slots.end;
        piece.verdict = inspect(slots.start..end, piece.text.bytes());
    };
    let empty = out.continuation();
    let mut pass_on = |piece: &mut Piece<Error>| loop {
        std::mem::replace(&mut piece.verdict, Ok(()))?;
        out.pass_on(&mut piece.text, &mut *sink)?;
        if piece.unwritten.is_empty() {
            return Ok(());
        }
        fill(piece, piece.unwritten.clone());
    };
    let outcome = batches(scene, "writing the level").run(
        || Piece { text: empty.continuation(), unwritten: 0..0, verdict: Ok(()) },
        |batch, piece| fill(piece, slots_of(batch)),
        |piece| pass_on(piece).map_or_else(ControlFlow::Break, ControlFlow::Continue),
    );
    outcome.break_value().map_or(Ok(()), Err)
}
