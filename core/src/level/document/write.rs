//! Writes a scene as a level's canonical text, on several threads if it is large.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::entity_text::write_entity_at;
use super::prefab_file::{PrefabHeader, keys_in_file};
use super::read::LEVEL;
use crate::format::fields::RecordWriter;
use crate::format::json::Writer;
use crate::level::entity::Entity;
use crate::level::scene::{Scene, WorldId};
use crate::level::slot::Slot;
use crate::task::{Task, TaskError, TaskResult, core_count};

/// A little more than an entity with a Transform and a MeshRenderer takes.
const USUAL_ENTITY_BYTES: usize = 1400;
/// For fewer slots than this, starting a thread costs more than it saves.
const SLOTS_PER_THREAD: u32 = 4096;
const MAX_THREADS: u32 = 4;
/// The text of one batch fits in a core's own cache.
const SLOTS_PER_BATCH: u32 = 256;

const _: () = assert!(SLOTS_PER_THREAD >= SLOTS_PER_BATCH, "every thread must have a batch");

/// `length` is the text's, if that is known.
///
/// # Panics
/// If writing panics, on this thread or on a helper.
pub fn write_level(scene: &Scene, length: Option<usize>) -> Vec<u8> {
    let capacity = length.unwrap_or(scene.entity_count() * USUAL_ENTITY_BYTES);
    let written = match write_on(scene, thread_count(scene), capacity) {
        Err(TaskError::NoThread { .. }) => write_on(scene, 1, capacity),
        written => written,
    };
    written.unwrap_or_else(|error| panic!("{error}"))
}

/// How many threads it pays to write this scene on.
pub(super) fn thread_count(scene: &Scene) -> u32 {
    match scene.slot_count() / SLOTS_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(MAX_THREADS).min(core_count() as u32),
    }
}

fn write_on(scene: &Scene, threads: u32, capacity: usize) -> TaskResult<Vec<u8>> {
    let batches = scene.slot_count().div_ceil(SLOTS_PER_BATCH);
    let mut out = Writer::new(LEVEL.layout);
    out.reserve(capacity + Writer::SCRATCH_BYTES);

    let mut outcome = Ok(());
    write_header(scene, &mut out, &mut |out| {
        if threads == 1 {
            for batch in 0..batches {
                write_batch(scene, batch, out);
            }
        } else {
            let scene = scene.share(WorldId::NONE);
            outcome = write_in_parallel(out, batches, threads, move |batch, out| write_batch(&scene, batch, out));
        }
    });
    outcome.map(|()| out.into_file())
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

fn write_batch(scene: &Scene, batch: u32, out: &mut Writer) {
    let slots = (batch * SLOTS_PER_BATCH..(batch + 1) * SLOTS_PER_BATCH).map(Slot::new);
    let version = scene.format_version();
    let mut copy = Entity::default();
    for entity in slots.filter_map(|slot| scene.at_slot(slot)).filter(|entity| entity.is_saved()) {
        entity.copy_into(&mut copy);
        out.item();
        write_entity_at(version, &copy, out);
    }
}

/// Adds the batches to `out` in order. After an error, what `out` holds is of no use.
///
/// The threads form a ring, and pass `out` round it. Each writes a batch into a small buffer of its own, appends that
/// when `out` arrives, and passes `out` on. So `out` is the only large allocation. A thread that fails drops its
/// channels, which ends its neighbours in turn: none is left waiting.
fn write_in_parallel(
    out: &mut Writer,
    batches: u32,
    threads: u32,
    write: impl Fn(u32, &mut Writer) + Send + Sync + 'static,
) -> TaskResult<()> {
    debug_assert!((2..=batches).contains(&threads));
    let write = Arc::new(write);
    let (mut senders, receivers): (Vec<Sender<Writer>>, Vec<Receiver<Writer>>) =
        (0..threads).map(|_| channel()).unzip();
    let placeholder = out.continuation();
    senders[0].send(std::mem::replace(out, placeholder)).expect("its receiver is alive");
    senders.rotate_left(1);

    let mut members = (0..threads).zip(receivers).zip(senders).map(|((first_batch, from_previous), to_next)| {
        let write = write.clone();
        let mut buffer = out.continuation();
        // Returns the whole text if it wrote the last batch.
        move || {
            for batch in (first_batch..batches).step_by(threads as usize) {
                write(batch, &mut buffer);
                let mut whole = from_previous.recv().ok()?;
                whole.take_from(&mut buffer);
                if batch + 1 == batches {
                    return Some(whole);
                }
                to_next.send(whole).ok()?;
            }
            None
        }
    });
    let mut own_share = members.next().expect("there are at least two threads");
    let helpers: Vec<_> = members.map(|member| Task::spawn("writing the level", member)).collect();

    let mut whole = own_share();
    // If the ring broke, the next helper is waiting on this thread's channel.
    drop(own_share);
    for helper in helpers {
        whole = whole.or(helper.wait()?);
    }
    *out = whole.expect("no thread failed, so one wrote the last batch");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::json::Layout;
    use crate::task::catch_panic;

    const BATCHES: u32 = 7;

    /// An array of the batches' numbers. Batch 2 is empty, as a run of deleted entities is.
    fn numbers(threads: u32, panics_at: Option<u32>) -> TaskResult<String> {
        let mut out = Writer::new(Layout::Compact);
        out.open(b'[');
        write_in_parallel(&mut out, BATCHES, threads, move |batch, out| {
            assert_ne!(Some(batch), panics_at, "planted");
            if batch != 2 {
                out.item();
                out.integer(batch.into());
            }
        })?;
        out.close(b']');
        Ok(out.into_string())
    }

    #[test]
    fn batches_come_in_order_on_any_number_of_threads() {
        for threads in 2..=BATCHES {
            assert_eq!(numbers(threads, None).as_deref(), Ok("[0,1,3,4,5,6]"));
        }
    }

    #[test]
    fn a_panic_in_any_batch_reaches_the_caller_and_leaves_no_thread_waiting() {
        for batch in 0..BATCHES {
            let message = match catch_panic(|| numbers(3, Some(batch))) {
                Ok(outcome) => outcome.unwrap_err().to_string(),
                Err(on_this_thread) => on_this_thread,
            };
            assert!(message.contains("planted"), "{message}");
        }
    }
}
