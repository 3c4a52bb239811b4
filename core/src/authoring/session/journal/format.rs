//! The journal's text: blocks of lines, each block closed by a checksum.
//!
//! ```text
//! journal {"format_version":1,...}     the first block: which level, and which version of it
//! header {...}                         the level's own fields, if they changed
//! entity 12 {...}                      what slot 12 now holds
//! reshaped 12 {...}                    likewise, but its terrain keeps the samples it had
//! heights 12 4096 AAAA...              a run of that terrain's samples, from this index; also `layers`
//! empty 12                             slot 12 now holds nothing
//! unsaved                              or `saved`, if the level is now as its file has it
//! end 5f1d3c0a9b7e2468                 the checksum of the block's other lines
//! ```
//!
//! Blocks hold states, not edits, so undo and redo need no special record and replay repeats no arithmetic.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::format::json::{Json, Layout, Writer};
use crate::format::samples::{Sample, Samples};
use crate::level::component::Terrain;
use crate::level::document::{LevelDocument, header_from_json, header_to_json, read_entity, write_entity};
use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene};
use crate::level::slot::Slot;
use crate::limits;

pub const VERSION: u32 = 1;

/// The first block: which level the steps apply to, and which version of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub format_version: u32,
    pub name: String,
    /// The level's file, relative to the folder that holds `Saved`. An untitled level has none.
    pub level: Option<String>,
    /// The fingerprint of the version that the steps start from, in hexadecimal.
    pub base: Option<String>,
    /// The slots that were empty in that version. The file's entities fill the others in order.
    pub empty_slots: Vec<u32>,
}

pub fn head_block(head: &Head) -> String {
    with_checksum(format!("journal {}\n", serde_json::json!(head)))
}

/// The block that turns `before` into `after`. With no `before`, it holds the whole level.
pub fn step_block(before: Option<&Scene>, after: &Scene, is_saved: bool) -> String {
    let mut block = String::new();
    if before.is_none_or(|before| before.header() != after.header()) {
        write_line(&mut block, format_args!("header {}", header_to_json(after.header()).to_text()));
    }
    let slots: Vec<Slot> = match before {
        Some(before) => after.edited_slots(before).collect(),
        None => after.entities().map(|entity| entity.slot()).collect(),
    };
    for slot in slots {
        match after.at_slot(slot) {
            Some(entity) => {
                let old_terrain = before.and_then(|before| before.at_slot(slot)?.get::<Terrain>());
                write_entity_lines(&mut block, slot, entity.to_entity(), old_terrain);
            }
            None => write_line(&mut block, format_args!("empty {slot}")),
        }
    }
    block.push_str(if is_saved { "saved\n" } else { "unsaved\n" });
    with_checksum(block)
}

/// A terrain that keeps its number of samples is written without them, followed by the runs of samples that changed.
fn write_entity_lines(block: &mut String, slot: Slot, mut entity: Entity, old_terrain: Option<&Terrain>) {
    let mut runs = String::new();
    let mut keyword = "entity";
    if let (Some(old), Some(new)) = (old_terrain, entity.get_mut::<Terrain>())
        && old.heights.len() == new.heights.len()
    {
        keyword = "reshaped";
        let heights = std::mem::replace(&mut new.heights, Samples::filled(0, 0.0));
        let layers = std::mem::replace(&mut new.layers, Samples::filled(0, 0));
        write_sample_runs(&mut runs, format_args!("heights {slot}"), &old.heights, &heights);
        write_sample_runs(&mut runs, format_args!("layers {slot}"), &old.layers, &layers);
    }
    let mut json = Writer::new(Layout::Compact);
    write_entity(&entity, &mut json);
    write_line(block, format_args!("{keyword} {slot} {}", json.into_string()));
    block.push_str(&runs);
}

fn write_sample_runs<T: Sample>(block: &mut String, prefix: std::fmt::Arguments, old: &Samples<T>, new: &Samples<T>) {
    /// Changed samples at most this far apart share a run. Repeating those between them is shorter than another line.
    const MAX_GAP: usize = 4;
    let mut changed = new.differences(old).peekable();
    while let Some(first) = changed.next() {
        let mut last = first;
        while let Some(next) = changed.next_if(|&next| next <= last + MAX_GAP) {
            last = next;
        }
        let run: Samples<T> = (first..=last).map(|index| new[index]).collect();
        write_line(block, format_args!("{prefix} {first} {}", BASE64_STANDARD.encode(run.to_bytes())));
    }
}

fn write_line(block: &mut String, text: std::fmt::Arguments) {
    let _infallible = writeln!(block, "{text}");
}

fn with_checksum(block: String) -> String {
    let checksum = xxh3_64(block.as_bytes());
    block + &format!("end {checksum:016x}\n")
}

/// A journal that was read. Everything from the first torn or damaged block on is left out.
pub struct Contents<'a> {
    pub head: Head,
    pub steps: Vec<&'a str>,
}

impl<'a> Contents<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let mut blocks = std::iter::from_fn(|| {
            let checksum_line_start = memchr::memmem::find(bytes, b"\nend ")? + 1;
            let (block, rest) = bytes.split_at(checksum_line_start);
            bytes = rest.strip_prefix(format!("end {:016x}\n", xxh3_64(block)).as_bytes())?;
            str::from_utf8(block).ok()
        });
        let head = serde_json::from_str(blocks.next()?.strip_prefix("journal ")?).ok()?;
        Some(Self { head, steps: blocks.collect() })
    }

    pub fn holds_unsaved_work(&self) -> bool {
        self.steps.last().is_some_and(|step| step.lines().next_back() != Some("saved"))
    }

    /// The level after every step. `None` if the steps do not fit `base`.
    pub fn replay(&self, base: Option<&LevelDocument>) -> Option<LevelDocument> {
        let mut replay = Replay { header: base.map(|base| base.header().clone()), slots: Vec::new() };
        if let Some(base) = base {
            let mut empty_slots = self.head.empty_slots.iter().peekable();
            for entity in base.entities() {
                while empty_slots.next_if(|&&slot| slot as usize == replay.slots.len()).is_some() {
                    replay.slots.push(None);
                }
                replay.slots.push(Some(entity.to_entity()));
            }
        }
        for line in self.steps.iter().flat_map(|step| step.lines()) {
            replay.apply(line)?;
        }
        LevelDocument::assemble(replay.header?, replay.slots.into_iter().flatten()).ok()
    }
}

/// A level that is being rebuilt from a journal, line by line.
struct Replay {
    header: Option<LevelHeader>,
    slots: Vec<Option<Entity>>,
}

impl Replay {
    fn apply(&mut self, line: &str) -> Option<()> {
        let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (slot, value) = rest.split_once(' ').unwrap_or((rest, ""));
        match keyword {
            "saved" | "unsaved" => {}
            "header" => self.header = Some(header_from_json(&Json::parse(rest).ok()?).ok()?),
            "empty" => *self.slot(slot)? = None,
            "entity" => *self.slot(slot)? = Some(read_entity(value, true).ok()?),
            "reshaped" => {
                let current = self.slot(slot)?.as_mut()?;
                let mut entity = read_entity(value, false).ok()?;
                let old = current.get::<Terrain>()?;
                let new = entity.get_mut::<Terrain>()?;
                new.heights = old.heights.clone();
                new.layers = old.layers.clone();
                *current = entity;
            }
            "heights" => apply_run(&mut self.terrain(slot)?.heights, value)?,
            "layers" => apply_run(&mut self.terrain(slot)?.layers, value)?,
            _ => return None,
        }
        Some(())
    }

    fn terrain(&mut self, slot_number: &str) -> Option<&mut Terrain> {
        self.slot(slot_number)?.as_mut()?.get_mut()
    }

    fn slot(&mut self, number: &str) -> Option<&mut Option<Entity>> {
        // Deleted entities leave empty slots, so slots can outnumber entities. The bound limits what a bad file
        // allocates.
        let slot: usize = number.parse().ok().filter(|&slot| slot < 8 * limits::ENTITIES)?;
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots.get_mut(slot)
    }
}

fn apply_run<T: Sample>(samples: &mut Samples<T>, text: &str) -> Option<()> {
    let (first, encoded) = text.split_once(' ')?;
    let first: usize = first.parse().ok()?;
    let run = Samples::<T>::from_bytes(&BASE64_STANDARD.decode(encoded).ok()?)?;
    if first.checked_add(run.len())? > samples.len() {
        return None;
    }
    for (index, value) in (first..).zip(run.iter()) {
        samples.set(index, value);
    }
    Some(())
}
