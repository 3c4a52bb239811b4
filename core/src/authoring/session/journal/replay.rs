//! Reading a journal, and rebuilding a level from its steps.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::{HashMap, HashSet};

use super::format::{Head, Mark, checksum_line};
use super::lists;
use crate::format::json::Json;
use crate::format::paint::Paint;
use crate::format::samples::{Sample, Samples};
use crate::level::component::Terrain;
use crate::level::document::{LevelDocument, read_entity, read_stored_header};
use crate::level::entity::Entity;
use crate::level::scene::LevelHeader;
use crate::limits;

/// How many of the versions that saves took are rebuilt, newest first. Each costs as much as the level.
const MAX_SAVED_VERSIONS: usize = 8;

/// The sound blocks of a journal.
pub struct Contents<'a> {
    pub head: Head,
    pub steps: Vec<&'a str>,
    pub damage: Option<Damage>,
}

/// The first block that is torn, or does not match its checksum.
#[derive(Clone, Copy)]
pub struct Damage {
    /// How many steps come before it.
    pub after_steps: usize,
    /// The line that it starts on, from 1.
    pub line: usize,
}

/// What a journal leads to.
pub struct Replayed {
    pub level: LevelDocument,
    /// Earlier versions that a save took, and so may have put in the file.
    pub saved_versions: Vec<LevelDocument>,
}

impl<'a> Contents<'a> {
    /// `None` if the first block is not sound.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut rest = bytes;
        let head = serde_json::from_str(next_block(&mut rest)?.strip_prefix("journal ")?).ok()?;
        let mut contents = Self { head, steps: Vec::new(), damage: None };
        while !rest.is_empty() {
            let read = &bytes[..bytes.len() - rest.len()];
            match next_block(&mut rest) {
                Some(step) => contents.steps.push(step),
                None if contents.damage.is_some() => {}
                None => {
                    let line = memchr::memchr_iter(b'\n', read).count() + 1;
                    contents.damage = Some(Damage { after_steps: contents.steps.len(), line });
                }
            }
        }
        Some(contents)
    }

    /// A damaged step may have held work, so only the user can say that it is not wanted.
    pub fn may_hold_work(&self) -> bool {
        self.damage.is_some() || self.steps.last().is_some_and(|step| !has_mark(step, Mark::Saved))
    }

    /// `None` if the steps do not fit `base`.
    ///
    /// Steps hold states, so those after a damaged one usually still apply. If they do not, they are left out.
    pub fn replay(&self, base: Option<&LevelDocument>) -> Option<Replayed> {
        self.replay_steps(base, &self.steps)
            .or_else(|| self.replay_steps(base, &self.steps[..self.damage?.after_steps]))
    }

    fn replay_steps(&self, base: Option<&LevelDocument>, steps: &[&str]) -> Option<Replayed> {
        let mut replay = Replay {
            header: base.map(|base| base.header().clone()),
            slots: Vec::new(),
            old_paints: HashMap::default(),
        };
        let mut empty_slots = self.head.empty_slots.iter().peekable();
        for entity in base.iter().flat_map(|base| base.entities()) {
            while empty_slots.next_if(|&&slot| slot as usize == replay.slots.len()).is_some() {
                replay.slots.push(None);
            }
            replay.slots.push(Some(entity.to_entity()));
        }
        let after_saves = (0..steps.len()).rev().filter(|&at| has_mark(steps[at], Mark::AfterSave));
        let after_saves: Vec<_> = after_saves.take(MAX_SAVED_VERSIONS).collect();
        let mut saved_versions = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            if after_saves.contains(&at) {
                saved_versions.extend(replay.clone().assemble());
            }
            step.lines().try_for_each(|line| replay.apply(line))?;
        }
        // The lost step may have made or deleted a folder. Its members are worth less than the steps that follow.
        if let Some(header) = replay.header.as_mut().filter(|_| self.damage.is_some()) {
            let folders: HashSet<u32> = header.organization.folders.iter().map(|folder| folder.id).collect();
            header.remap_members(|member| folders.contains(&member.folder).then_some(member));
        }
        Some(Replayed { level: replay.assemble()?, saved_versions })
    }
}

/// Moves past the next block, and returns it without its checksum line if it is sound.
fn next_block<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let whole = std::mem::take(bytes);
    let (block, rest) = whole.split_at(memchr::memmem::find(whole, b"\nend ")? + 1);
    let expected = checksum_line(block);
    let (found, rest) = rest.split_at_checked(expected.len())?;
    *bytes = rest;
    str::from_utf8(block).ok().filter(|_| found == expected.as_bytes())
}

fn has_mark(step: &str, mark: Mark) -> bool {
    step.lines().next_back() == Some(mark.line())
}

/// A level that is being rebuilt from a journal, line by line.
#[derive(Clone)]
struct Replay {
    header: Option<LevelHeader>,
    slots: Vec<Option<Entity>>,
    /// The paints of the entity that was last replaced, by their paths.
    old_paints: HashMap<String, Paint>,
}

impl Replay {
    fn assemble(self) -> Option<LevelDocument> {
        LevelDocument::assemble(self.header?, self.slots.into_iter().flatten()).ok()
    }

    fn apply(&mut self, line: &str) -> Option<()> {
        let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (slot, value) = rest.split_once(' ').unwrap_or((rest, ""));
        match keyword {
            "saved" | "unsaved" => {}
            "header" => self.header = Some(read_stored_header(&Json::parse(rest).ok()?).ok()?),
            "reheaded" => {
                let old = self.header.replace(read_stored_header(&Json::parse(rest).ok()?).ok()?)?.organization;
                let new = &mut self.header.as_mut()?.organization;
                new.locked = old.locked;
                new.members = old.members;
            }
            "locked" => lists::apply(&mut self.header.as_mut()?.organization.locked, rest)?,
            "members" => lists::apply(&mut self.header.as_mut()?.organization.members, rest)?,
            "empty" => *self.slot(slot)? = None,
            "entity" => self.replace(slot, read_entity(value, true).ok()?)?,
            "reshaped" => {
                let current = self.slot(slot)?.as_mut()?;
                let mut entity = read_entity(value, false).ok()?;
                let old = current.get::<Terrain>()?;
                let new = entity.get_mut::<Terrain>()?;
                new.heights = old.heights.clone();
                new.layers = old.layers.clone();
                self.replace(slot, entity)?;
            }
            "paint" => self.repaint(slot, value)?,
            "heights" => apply_run(&mut self.terrain(slot)?.heights, value)?,
            "layers" => apply_run(&mut self.terrain(slot)?.layers, value)?,
            _ => return None,
        }
        Some(())
    }

    fn replace(&mut self, slot_number: &str, entity: Entity) -> Option<()> {
        let old = self.slot(slot_number)?.replace(entity);
        self.old_paints = old.map(Entity::into_paints).unwrap_or_default();
        Some(())
    }

    fn repaint(&mut self, slot_number: &str, text: &str) -> Option<()> {
        let mut words = text.split(' ');
        let path = words.next()?;
        let mut paint = self.old_paints.remove(path)?;
        while let Some(first) = words.next() {
            let first: usize = first.parse().ok()?;
            let run = BASE64_STANDARD.decode(words.next()?).ok()?;
            if first.checked_add(run.len())? > paint.sample_count() {
                return None;
            }
            for (index, byte) in (first..).zip(run) {
                paint.set_index(index, byte as i8);
            }
        }
        self.slot(slot_number)?.as_mut()?.for_each_paint(|found, target| {
            if found == path {
                *target = paint.clone();
            }
        });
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
