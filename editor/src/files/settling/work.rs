//! The slow work on a conflicted file, which a background thread does: it runs git, merges, and writes.

use std::path::Path;
use std::sync::{Arc, Mutex};

use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::merge::{Conflict, ConflictId, ConflictKind, ConflictedFile, Side};
use jarvig_core::internal::task::lock;
use jarvig_core::{EntityRef, EntityUuid, LevelDocument, Problems, Project, SaveOutcome, WorldBounds};

use crate::files::loading::OpenedLevel;

pub const SIDES: [Side; 2] = [Side::Ours, Side::Theirs];

/// Only the running task locks it. It is shared so that a task that panics does not take it along.
pub type SharedFile = Arc<Mutex<ConflictedFile>>;

/// A conflicted file, and what the panel shows of it.
pub struct Listing {
    pub file: SharedFile,
    pub conflicts: Vec<Conflict>,
    /// Where each of the [`SIDES`] came from.
    pub origins: [&'static str; 2],
    /// The level with our side of each open conflict.
    pub level: LevelDocument,
}

impl Listing {
    /// `None` if the file has no conflict markers.
    pub fn read(path: &Path) -> Result<Option<Self>, Problems> {
        ConflictedFile::open(path)?.map(|file| Self::of(&Arc::new(Mutex::new(file)))).transpose()
    }

    fn of(shared: &SharedFile) -> Result<Self, Problems> {
        let file = lock(shared);
        Ok(Self {
            file: shared.clone(),
            conflicts: file.conflicts().to_vec(),
            origins: SIDES.map(|side| file.origin(side)),
            level: file.preview(None)?,
        })
    }
}

/// A side to take, of one conflict or of all.
#[derive(Clone, Copy)]
pub struct Choice {
    pub conflict: Option<ConflictId>,
    pub side: Side,
}

/// What the file holds now.
pub enum Found {
    Unchanged,
    Conflicts(Box<Listing>),
    /// A level with no markers. It has been opened if that was asked for.
    Level(Option<Box<OpenedLevel>>),
}

pub struct Update {
    /// How writing the choice went, if there was one.
    pub written: Option<Result<SaveOutcome, Problems>>,
    pub found: Result<Found, Problems>,
}

/// Writes the choice, if there is one, and then looks at the file.
pub fn update(file: &SharedFile, path: &Path, choice: Option<Choice>, opens_level: bool) -> Update {
    let written = choice.map(|Choice { conflict, side }| match conflict {
        Some(id) => lock(file).settle(id, side),
        None => lock(file).settle_all(side),
    });
    let was_written = matches!(written, Some(Ok(_)));
    let is_current = lock(file).is_current();
    let has_conflicts = !lock(file).conflicts().is_empty();
    let found = if is_current && has_conflicts && was_written {
        Listing::of(file).map(Box::new).map(Found::Conflicts)
    } else if is_current && has_conflicts {
        Ok(Found::Unchanged)
    } else {
        read(path, opens_level)
    };
    Update { written, found }
}

fn read(path: &Path, opens_level: bool) -> Result<Found, Problems> {
    Ok(match Listing::read(path)? {
        Some(listing) => Found::Conflicts(Box::new(listing)),
        None if opens_level => Found::Level(Some(Box::new(OpenedLevel::open(path)?))),
        None => LevelDocument::open(path).map(|_| Found::Level(None))?,
    })
}

/// The level with each side of one conflict.
pub struct Comparison {
    pub conflict: ConflictId,
    /// For each of the [`SIDES`]. Hand edits can have made one invalid.
    levels: [Result<LevelDocument, Problems>; 2],
    /// What the conflict is about, on either side.
    pub entities: Vec<EntityUuid>,
    /// Around those entities on both sides, so that the camera need not move between them.
    pub bounds: Option<WorldBounds>,
}

impl Comparison {
    pub fn of(file: &SharedFile, conflict: &Conflict, project: Option<&Project>) -> Self {
        let levels = SIDES.map(|side| lock(file).preview(Some((conflict.id, side))));
        let valid = || levels.iter().flatten();
        let subject = |level: &LevelDocument| match conflict.uuid {
            Some(uuid) => EntityUuid::try_from(uuid).ok(),
            None if conflict.kind == ConflictKind::StartupCamera => level.settings().startup_camera,
            None => Some(level.settings().entity),
        };
        let entities: Vec<EntityUuid> = valid().filter_map(subject).collect();
        let roots = valid().flat_map(|level| entities.iter().filter_map(|&uuid| level.entity(uuid)));
        let bounds = bounds_around(roots.flat_map(EntityRef::subtree), project);
        Self { conflict: conflict.id, levels, entities, bounds }
    }

    pub fn level(&self, side: Side) -> &Result<LevelDocument, Problems> {
        side.pick(&self.levels[0], &self.levels[1])
    }

    /// Our side, unless only theirs has something to look at.
    pub fn first_side(&self) -> Side {
        let has_entity = |level: &LevelDocument| self.entities.iter().any(|&uuid| level.entity(uuid).is_some());
        SIDES.into_iter().find(|&side| self.level(side).as_ref().is_ok_and(has_entity)).unwrap_or_default()
    }
}
