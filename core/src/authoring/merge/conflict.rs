//! Merge conflicts, and the user's choices that resolve them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use crate::format::text::{printable, shortened};

/// One of the two versions that a merge combines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Side {
    /// The version being merged into.
    #[default]
    Ours,
    /// The version being brought in.
    Theirs,
}

impl Side {
    /// The opposite side.
    pub fn other(self) -> Self {
        self.pick(Self::Theirs, Self::Ours)
    }

    /// Returns the argument that belongs to this side.
    pub fn pick<T>(self, ours: T, theirs: T) -> T {
        match self {
            Self::Ours => ours,
            Self::Theirs => theirs,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.pick("ours", "theirs"))
    }
}

/// A stable id, hashed from a conflict's UUID, kind and field. It survives merging again with other choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConflictId(u32);

impl fmt::Display for ConflictId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}

impl FromStr for ConflictId {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        u32::from_str_radix(text, 16).ok().filter(|_| text.len() == 8).map(Self).ok_or(())
    }
}

/// Why two changes cannot both be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// One field was changed in two ways.
    Field,
    /// One side deleted what the other edited.
    DeleteEdit,
    /// One side put an entity under a parent that the other deleted.
    DeletedParent,
    /// Two reparents together would make an entity its own ancestor.
    Cycle,
    /// One side's startup camera was deleted by the other side.
    StartupCamera,
    /// Different fields were changed, to values that are not valid together.
    Incompatible,
}

impl ConflictKind {
    /// The name in `--json` output. Conflict ids are hashed from it, so it must not change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::DeleteEdit => "delete_edit",
            Self::DeletedParent => "deleted_parent",
            Self::Cycle => "cycle",
            Self::StartupCamera => "startup_camera",
            Self::Incompatible => "incompatible",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let all =
            [Self::Field, Self::DeleteEdit, Self::DeletedParent, Self::Cycle, Self::StartupCamera, Self::Incompatible];
        all.into_iter().find(|kind| kind.name() == name)
    }

    fn description(self) -> &'static str {
        match self {
            Self::Field => "changed on both sides",
            Self::DeleteEdit => "deleted on one side and edited on the other",
            Self::DeletedParent => "put under a parent that the other side deleted",
            Self::Cycle => "the two sides' parents would form a cycle",
            Self::StartupCamera => "names a camera that the other side deleted",
            Self::Incompatible => "the two sides' changes are not valid together",
        }
    }
}

/// Two changes of which only one can be kept. It displays as one printable line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The key for this conflict in [`Choices::each`].
    pub id: ConflictId,
    /// Why the two changes conflict.
    pub kind: ConflictKind,
    /// The entity or asset. The level's own fields have none.
    pub uuid: Option<Uuid>,
    /// The name of the entity or asset, as the user wrote it. A very long one is cut short.
    pub name: String,
    /// The field's path. It is empty if the conflict is about the whole entity.
    pub field: String,
    /// What our side has or did, short and printable.
    pub ours: String,
    /// What their side has or did.
    pub theirs: String,
    /// The side that the result holds. Another choice can overrule this one: a child that is kept keeps its parent.
    pub side: Side,
    /// Whether the user chose a side. If not, the conflict is still open and the merge is unfinished.
    pub chosen: bool,
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: ", printable(&self.name))?;
        if !self.field.is_empty() {
            write!(out, "{}: ", printable(&self.field))?;
        }
        write!(out, "{} (ours: {}; theirs: {})", self.kind.description(), self.ours, self.theirs)
    }
}

/// Which side to take. The default chooses nothing, and leaves our side of each conflict in the result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// The side for every conflict that is not in `each`.
    pub all: Option<Side>,
    /// The sides chosen for single conflicts.
    pub each: BTreeMap<ConflictId, Side>,
}

impl Choices {
    /// Chooses `side` for every conflict.
    pub fn prefer(side: Side) -> Self {
        Self { all: Some(side), ..Self::default() }
    }

    /// The side chosen for a conflict, if any.
    pub fn get(&self, id: ConflictId) -> Option<Side> {
        self.each.get(&id).copied().or(self.all)
    }
}

/// The outcome of a merge. To change a choice, merge again.
#[derive(Clone, Debug)]
pub struct Merged<T> {
    /// The merged level or catalog. It is valid even if conflicts are open.
    pub result: T,
    /// Every conflict, open or resolved, in the order that the merge found them.
    pub conflicts: Vec<Conflict>,
}

/// The entity, asset or header that a conflict or a difference is about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub uuid: Option<Uuid>,
    pub name: &'a str,
}

/// Resolves each conflict by the user's choices as the merge finds it, and keeps the list.
pub(super) struct ConflictResolver<'a> {
    choices: &'a Choices,
    ids: BTreeSet<ConflictId>,
    pub conflicts: Vec<Conflict>,
    /// Whether a deleted parent always comes back for its child, and a startup camera for the reference to it, whatever
    /// the choices say.
    pub keeps_needed: bool,
}

impl<'a> ConflictResolver<'a> {
    pub fn new(choices: &'a Choices) -> Self {
        Self { choices, ids: BTreeSet::new(), conflicts: Vec::new(), keeps_needed: false }
    }

    pub fn default_side(&self) -> Side {
        self.choices.all.unwrap_or_default()
    }

    /// Records a conflict, and returns the side that wins it. `describe` gives the text for what a side has or did.
    pub fn resolve(
        &mut self,
        kind: ConflictKind,
        subject: Subject,
        field: &str,
        describe: impl Fn(Side) -> String,
    ) -> Side {
        let uuid = subject.uuid.unwrap_or_default();
        // Users type these ids, and `jarvig resolve` stores them, so the hashed text must not change.
        let mut id = ConflictId(xxh3_64(format!("{uuid} {} {field}", kind.name()).as_bytes()) as u32);
        // One reparent can be part of two cycles in turn, and among very many conflicts two hashes can collide.
        while !self.ids.insert(id) {
            id.0 = id.0.wrapping_add(1);
        }
        let choice = self.choices.get(id);
        let side = choice.unwrap_or_default();
        self.conflicts.push(Conflict {
            id,
            kind,
            uuid: subject.uuid,
            name: shortened(subject.name),
            field: field.to_owned(),
            ours: describe(Side::Ours),
            theirs: describe(Side::Theirs),
            side,
            chosen: choice.is_some(),
        });
        side
    }
}
