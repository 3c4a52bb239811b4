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

/// What the steps apply to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub format_version: u32,
    pub name: String,
    /// The level's file, relative to the folder that holds `Saved`. An untitled level has none.
    pub level: Option<String>,
    /// The fingerprint of the version that the steps start from, in hexadecimal.
    pub base: Option<String>,
    /// The slots that were empty then. The file's entities fill the others in order.
    pub empty_slots: Vec<u32>,
}

pub fn head_block(head: &Head) -> String {
    closed(format!("journal {}\n", serde_json::json!(head)))
}

/// What turns `before`, or nothing, into `after`.
pub fn step_block(before: Option<&Scene>, after: &Scene, is_saved: bool) -> String {
    let mut block = String::new();
    if before.is_none_or(|before| before.header() != after.header()) {
        line(&mut block, format_args!("header {}", header_to_json(after.header()).to_text()));
    }
    let slots: Vec<Slot> = match before {
        Some(before) => after.edited_slots(before).collect(),
        None => after.entities().map(|entity| entity.slot()).collect(),
    };
    for slot in slots {
        match after.at_slot(slot) {
            Some(entity) => {
                entity_lines(&mut block, slot, entity.to_entity(), before.and_then(|it| it.at_slot(slot)?.get()))
            }
            None => line(&mut block, format_args!("empty {slot}")),
        }
    }
    block.push_str(if is_saved { "saved\n" } else { "unsaved\n" });
    closed(block)
}

fn entity_lines(block: &mut String, slot: Slot, mut entity: Entity, old_terrain: Option<&Terrain>) {
    let mut runs = String::new();
    let mut keyword = "entity";
    if let (Some(old), Some(new)) = (old_terrain, entity.get_mut::<Terrain>())
        && old.heights.len() == new.heights.len()
    {
        keyword = "reshaped";
        run_lines(
            &mut runs,
            format_args!("heights {slot}"),
            &old.heights,
            &std::mem::replace(&mut new.heights, Samples::filled(0, 0.0)),
        );
        run_lines(
            &mut runs,
            format_args!("layers {slot}"),
            &old.layers,
            &std::mem::replace(&mut new.layers, Samples::filled(0, 0)),
        );
    }
    let mut json = Writer::new(Layout::Compact);
    write_entity(&entity, &mut json);
    line(block, format_args!("{keyword} {slot} {}", json.into_string()));
    block.push_str(&runs);
}

fn run_lines<T: Sample>(block: &mut String, prefix: std::fmt::Arguments, old: &Samples<T>, new: &Samples<T>) {
    /// Repeating this many unchanged samples is shorter than starting another line.
    const GAP: usize = 4;
    let mut changed = new.differences(old).peekable();
    while let Some(first) = changed.next() {
        let mut last = first;
        while let Some(next) = changed.next_if(|&next| next <= last + GAP) {
            last = next;
        }
        let run: Samples<T> = (first..=last).map(|index| new[index]).collect();
        line(block, format_args!("{prefix} {first} {}", BASE64_STANDARD.encode(run.to_bytes())));
    }
}

fn line(block: &mut String, text: std::fmt::Arguments) {
    let _infallible = writeln!(block, "{text}");
}

fn closed(block: String) -> String {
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
            let (block, rest) = bytes.split_at(memchr::memmem::find(bytes, b"\nend ")? + 1);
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
        let mut empty = self.head.empty_slots.iter().peekable();
        for entity in base.iter().flat_map(|base| base.entities()) {
            while empty.next_if(|&&slot| slot as usize == replay.slots.len()).is_some() {
                replay.slots.push(None);
            }
            replay.slots.push(Some(entity.to_entity()));
        }
        for line in self.steps.iter().flat_map(|step| step.lines()) {
            replay.apply(line)?;
        }
        LevelDocument::assemble(replay.header?, replay.slots.into_iter().flatten()).ok()
    }
}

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
                let (held, mut entity) = (self.slot(slot)?.as_mut()?, read_entity(value, false).ok()?);
                let (old, new) = (held.get::<Terrain>()?, entity.get_mut::<Terrain>()?);
                (new.heights, new.layers) = (old.heights.clone(), old.layers.clone());
                *held = entity;
            }
            "heights" => apply_run(&mut self.slot(slot)?.as_mut()?.get_mut::<Terrain>()?.heights, value)?,
            "layers" => apply_run(&mut self.slot(slot)?.as_mut()?.get_mut::<Terrain>()?.layers, value)?,
            _ => return None,
        }
        Some(())
    }

    fn slot(&mut self, number: &str) -> Option<&mut Option<Entity>> {
        // Slots outnumber entities by those that were deleted, but not without bound.
        let slot: usize = number.parse().ok().filter(|&slot| slot < 8 * limits::ENTITIES)?;
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots.get_mut(slot)
    }
}

fn apply_run<T: Sample>(samples: &mut Samples<T>, text: &str) -> Option<()> {
    let (first, encoded) = text.split_once(' ')?;
    let (first, run): (usize, Samples<T>) =
        (first.parse().ok()?, Samples::from_bytes(&BASE64_STANDARD.decode(encoded).ok()?)?);
    (first.checked_add(run.len())? <= samples.len())
        .then(|| (first..).zip(run.iter()).for_each(|(index, value)| samples.set(index, value)))
}
