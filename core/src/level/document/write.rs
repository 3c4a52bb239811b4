//! A scene as a level's canonical text.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Condvar, Mutex};
use std::thread;

use super::read::LEVEL;
use super::write_entity;
use crate::format::fields::RecordWriter;
use crate::format::json::Writer;
use crate::level::entity::Entity;
use crate::level::scene::Scene;
use crate::level::slot::Slot;

/// A little more than an entity with a Transform and a MeshRenderer takes.
const USUAL_ENTITY_BYTES: usize = 1400;
/// Fewer are written sooner than a thread is worth starting.
const SLOTS_PER_THREAD: u32 = 4096;
const MAX_THREADS: u32 = 4;
/// Their text fits in a core's own cache.
const SLOTS_PER_RUN: u32 = 256;

pub fn write_level(scene: &Scene) -> Vec<u8> {
    let (header, mut out) = (scene.header_as_saved(), Writer::new(LEVEL.layout));
    out.reserve(scene.entity_count() * USUAL_ENTITY_BYTES);
    RecordWriter::new(&mut out, &header.unknown).document(LEVEL.tags, &header, &mut |out| write_entities(scene, out));
    out.into_file()
}

/// Each thread writes a run of slots into a small buffer of its own, and adds it to `out` when its turn comes.
/// So `out` is the only large allocation, and one thread's copying overlaps the others' writing.
fn write_entities(scene: &Scene, out: &mut Writer) {
    let slots = scene.slot_count();
    let threads = match slots / SLOTS_PER_THREAD {
        0 | 1 => return write_run(scene, 0..slots, out),
        wanted => wanted.min(MAX_THREADS).min(thread::available_parallelism().map_or(1, |it| it.get() as u32)),
    };
    let runs = slots.div_ceil(SLOTS_PER_RUN);
    let (empty, next_run) = (out.continuation(), AtomicU32::new(0));
    let (whole, turn_passed) = (Mutex::new((out, 0)), Condvar::new());
    let work = || {
        let mut part = empty.continuation();
        while let run = next_run.fetch_add(1, Ordering::Relaxed)
            && run < runs
        {
            write_run(scene, run * SLOTS_PER_RUN..(run + 1) * SLOTS_PER_RUN, &mut part);
            let waited = whole.lock().and_then(|whole| turn_passed.wait_while(whole, |(_, turn)| *turn != run));
            let (out, turn) = &mut *waited.expect("no writer panics");
            out.take_from(&mut part);
            *turn += 1;
            turn_passed.notify_all();
        }
    };
    thread::scope(|scope| {
        // Where the system has no thread to give, this one does it all.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}

fn write_run(scene: &Scene, slots: Range<u32>, out: &mut Writer) {
    let mut copy = Entity::default();
    for entity in slots.filter_map(|slot| scene.at_slot(Slot::new(slot))) {
        entity.copy_into(&mut copy);
        out.item();
        write_entity(&copy, out);
    }
}
