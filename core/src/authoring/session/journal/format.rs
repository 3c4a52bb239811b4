//! The journal's text: blocks of lines, each block closed by a checksum.
//!
//! ```text
//! journal {"format_version":1,...}     the first block: which level, and which version of it
//! header {...}                         the level's own fields, if they changed
//! reheaded {...}                       likewise, but it keeps the locks and the folders' members that it had
//! locked -UUID 7:UUID                  what has changed in a long list of locks; also `members`
//! entity 12 {...}                      what slot 12 now holds
//! reshaped 12 {...}                    likewise, but its terrain keeps the samples it had
//! heights 12 4096 AAAA...              a run of that terrain's samples, from this index; also `layers`
//! paint 12 Terrain.a.paint 7 AAAA...   that entity keeps this paint, but for these runs, each from an index
//! empty 12                             slot 12 now holds nothing
//! unsaved                              or another `Mark`
//! end 5f1d3c0a9b7e2468                 the checksum of the block's other lines
//! ```
//!
//! Blocks hold states, not edits, so undo and redo need no special record and replay repeats no arithmetic.

use std::fmt::Write;
use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::lists;
use crate::format::json::{Layout, Writer};
use crate::format::samples::{Sample, Samples};
use crate::level::component::Terrain;
use crate::level::document::{header_to_json, write_entity};
use crate::level::entity::Entity;
use crate::level::scene::{EntityList, EntityRef, Scene};
use crate::level::slot::Slot;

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

/// The last line of a step.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Unsaved,
    /// As `Unsaved`, and a save had taken the level as it was before this step. The file may hold that version.
    AfterSave,
    /// The journal holds nothing that is still wanted.
    Saved,
}

impl Mark {
    /// A reader goes by the first word of a line, so one that knows no `AfterSave` takes it for `Unsaved`.
    pub fn line(self) -> &'static str {
        match self {
            Self::Unsaved => "unsaved",
            Self::AfterSave => "unsaved after-save",
            Self::Saved => "saved",
        }
    }
}

pub fn head_block(head: &Head) -> String {
    with_checksum(format!("journal {}\n", serde_json::json!(head)))
}

/// The block that turns `before` into `after`. With no `before`, it holds the whole level.
pub fn step_block(before: Option<&Scene>, after: &Scene, mark: Mark) -> String {
    let mut block = String::new();
    // A replay starts from the file's header. If the save raised its version, an undo must lower it again.
    let needs_header =
        |before: &Scene| before.header() != after.header() || before.format_version() > after.format_version();
    if before.is_none_or(needs_header) {
        write_header_lines(&mut block, before, after);
    }
    let slots: Vec<Slot> = match before {
        Some(before) => after.edited_slots(before).collect(),
        None => after.entities().map(|entity| entity.slot()).collect(),
    };
    for slot in slots {
        match after.at_slot(slot) {
            Some(entity) => {
                write_entity_lines(&mut block, slot, entity.to_entity(), before.and_then(|it| it.at_slot(slot)));
            }
            None => write_line(&mut block, format_args!("empty {slot}")),
        }
    }
    write_line(&mut block, format_args!("{}", mark.line()));
    with_checksum(block)
}

/// A block that changes nothing.
pub fn empty_block(mark: Mark) -> String {
    with_checksum(format!("{}\n", mark.line()))
}

fn write_header_lines(block: &mut String, before: Option<&Scene>, after: &Scene) {
    /// Shorter lists are written whole, so that the step needs no earlier one.
    const LONG_LIST: usize = 256;
    let new = after.header();
    let is_long = new.organization.entities().nth(LONG_LIST).is_some();
    // Unknown keys in or beside the lists need them whole, to keep their places.
    let has_unknown_keys = new.has_unknown_member_keys() || !new.unknown.at("organization").is_empty();
    let Some(before) = before.filter(|_| is_long && !has_unknown_keys) else {
        return write_line(block, format_args!("header {}", header_to_json(new).to_text()));
    };
    let old = before.header();
    let [old_rest, new_rest] = [old, new].map(|header| {
        let mut rest = header.clone();
        rest.organization.locked = EntityList::default();
        rest.organization.members = EntityList::default();
        rest
    });
    if old_rest != new_rest || before.format_version() > after.format_version() {
        write_line(block, format_args!("reheaded {}", header_to_json(&new_rest).to_text()));
    }
    *block += &lists::line("locked", &old.organization.locked, &new.organization.locked);
    *block += &lists::line("members", &old.organization.members, &new.organization.members);
}

/// A terrain that keeps its number of samples is written without them, followed by the runs of samples that changed.
/// So is any paint that keeps its cells.
fn write_entity_lines(block: &mut String, slot: Slot, mut entity: Entity, old: Option<EntityRef>) {
    let mut runs = String::new();
    if let Some(old) = old {
        take_kept_paints(&mut runs, slot, &mut entity, old);
    }
    let old_terrain = old.and_then(|old| old.get::<Terrain>());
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

/// Empties each paint of `entity` that `old` has with the same cells, and writes the line that restores it.
fn take_kept_paints(block: &mut String, slot: Slot, entity: &mut Entity, old: EntityRef) {
    let old_paints = std::cell::LazyCell::new(|| old.to_entity().into_paints());
    entity.for_each_paint(|path, paint| {
        if paint.is_empty() {
            return;
        }
        let Some(old) = old_paints.get(path).filter(|old| old.cells() == paint.cells()) else { return };
        let new = std::mem::take(paint);
        let mut runs = String::new();
        for run in runs_of(new.differences(old)) {
            let bytes: Vec<u8> = run.clone().map(|index| new.at_index(index) as u8).collect();
            let _infallible = write!(runs, " {} {}", run.start(), BASE64_STANDARD.encode(bytes));
        }
        write_line(block, format_args!("paint {slot} {path}{runs}"));
    });
}

/// Groups ascending indices into runs.
fn runs_of(changed: impl Iterator<Item = usize>) -> impl Iterator<Item = RangeInclusive<usize>> {
    /// Changed samples at most this far apart share a run. Repeating those between them is shorter than another run.
    const MAX_GAP: usize = 4;
    let mut changed = changed.peekable();
    std::iter::from_fn(move || {
        let first = changed.next()?;
        let mut last = first;
        while let Some(next) = changed.next_if(|&next| next <= last + MAX_GAP) {
            last = next;
        }
        Some(first..=last)
    })
}

fn write_sample_runs<T: Sample>(block: &mut String, prefix: std::fmt::Arguments, old: &Samples<T>, new: &Samples<T>) {
    for run in runs_of(new.differences(old)) {
        let first = *run.start();
        let run: Samples<T> = run.map(|index| new[index]).collect();
        write_line(block, format_args!("{prefix} {first} {}", BASE64_STANDARD.encode(run.to_bytes())));
    }
}

fn write_line(block: &mut String, text: std::fmt::Arguments) {
    let _infallible = writeln!(block, "{text}");
}

fn with_checksum(block: String) -> String {
    let checksum_line = checksum_line(block.as_bytes());
    block + &checksum_line
}

pub fn checksum_line(block: &[u8]) -> String {
    format!("end {:016x}\n", xxh3_64(block))
}
