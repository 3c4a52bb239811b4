//! A scene as a level's canonical text.

use std::ops::Range;
use std::{panic, thread};

use super::read::LEVEL;
use super::write_entity;
use crate::Entity;
use crate::fields::RecordWriter;
use crate::json::Writer;
use crate::scene::Scene;

/// A little more than an entity with a Transform and a MeshRenderer takes.
const USUAL_ENTITY_BYTES: usize = 1400;
/// Fewer are written sooner than a thread is worth starting.
const SLOTS_PER_THREAD: u32 = 4096;
const MOST_THREADS: u32 = 4;

pub fn write_level(scene: &Scene) -> Vec<u8> {
    let (header, mut out) = (scene.header_as_saved(), Writer::new(LEVEL.layout));
    out.reserve(scene.entity_count() * USUAL_ENTITY_BYTES);
    RecordWriter::new(&mut out, &header.unknown).document(LEVEL.tags, &header, &mut |out| write_entities(scene, out));
    out.into_file()
}

/// This thread writes the first run of slots in place, while others write the later runs to be appended.
fn write_entities(scene: &Scene, out: &mut Writer) {
    let slots = scene.slot_count();
    let threads = match slots / SLOTS_PER_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(MOST_THREADS).min(thread::available_parallelism().map_or(1, |it| it.get() as u32)),
    };
    let run = |index: u32| index * slots.div_ceil(threads)..(index + 1) * slots.div_ceil(threads);
    thread::scope(|scope| {
        let start = |index| {
            let mut part = out.continuation();
            part.reserve(run(index).len() * USUAL_ENTITY_BYTES);
            scope.spawn(move || {
                write_run(scene, run(index), &mut part);
                part
            })
        };
        let later: Vec<_> = (1..threads).map(start).collect();
        write_run(scene, run(0), out);
        for part in later {
            out.append(&part.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
    });
}

fn write_run(scene: &Scene, slots: Range<u32>, out: &mut Writer) {
    let mut copy = Entity::default();
    for entity in slots.filter_map(|slot| scene.at_slot(slot)) {
        entity.copy_into(&mut copy);
        out.item();
        write_entity(&copy, out);
    }
}
