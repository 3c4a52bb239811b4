//! What can happen in a run, and the drawing of a run from a seed. Any step makes sense after any other, so a run can
//! be shrunk by leaving steps out.

use fastrand::Rng;
use jarvig_core::internal::merge::Side;

use crate::save::volume::Fate;
use crate::session::computer::{FileSystem, Lane, Mishap};
use crate::session::levels::KEYS;

pub const EDITORS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// In the editor of this number, which opens the level first if it is not running.
    In(usize, Act),
    Outside(Change),
    /// Milliseconds pass, in which the editors poll as often as they ask to, and their flushes finish.
    Wait(u64),
    /// Bits of the number say which of the names that were not synced reach the platter.
    PowerCut(u64, Fate),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Set(usize),
    Delete(usize),
    Undo,
    Redo,
    BeginDrag(usize),
    EndDrag,
    CancelDrag,
    /// Starts a game that deletes everything, and stops it.
    Play,
    Save,
    Overwrite,
    SaveAs,
    Revert,
    Choose(Side),
    /// Asks to leave the level, and gives this answer if there is a question.
    Leave(Reply),
    /// Ends the session, whether or not it may be left.
    Close,
    /// Leaves, discarding, but saves in the last moment.
    SaveAndClose,
    /// The job does its work, and the session hears of that at its next poll.
    RunJob(Lane),
    Poll,
    /// Plans a mishap for after this many calls.
    Plan(Mishap, usize),
    Kill,
    /// These three start an editor, and so do nothing in one that runs.
    StartUntitled,
    Restore,
    DiscardJournal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reply {
    Save,
    Discard,
    Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// A pull brings a new value for this key.
    Pull(usize),
    PullDeletion(usize),
    Reformat,
    DamageLevel,
    DeleteLevel,
    MendLevel,
    DeleteSaved,
    DeleteBaseCopies,
    /// `git stash --all` and then `pop`: each journal is replaced by a copy of itself.
    CopyJournals,
    RenameProject,
    /// Kills the editors, and changes the byte at this many thousandths of the newest journal's length.
    DamageJournal(usize),
    FillDisk,
    FreeDisk,
}

type Kind = (u32, fn(&mut Rng) -> Step);

fn in_editor(rng: &mut Rng, act: impl FnOnce(&mut Rng) -> Act) -> Step {
    // One editor does most, so that it gets somewhere.
    Step::In(usize::from(rng.u8(..4) == 0), act(rng))
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// With their weights.
const EVERYDAY: &[Kind] = &[
    (16, |rng| in_editor(rng, |rng| Act::Set(rng.usize(..KEYS)))),
    (6, |rng| in_editor(rng, |_| Act::Save)),
    (10, |rng| in_editor(rng, |_| Act::RunJob(Lane::File))),
    (3, |rng| in_editor(rng, |_| Act::RunJob(Lane::Journal))),
    (4, |rng| in_editor(rng, |_| Act::Poll)),
    (5, |rng| in_editor(rng, |_| Act::Restore)),
    (8, |rng| Step::Wait(pick(rng, &[20, 200, 450, 700, 1000, 1300, 2500, 6000]))),
    (3, |rng| in_editor(rng, |rng| Act::Choose(pick(rng, &[Side::Ours, Side::Theirs])))),
];

/// A run has about half of these. With all of them at once, each trouble would undo what the others were leading to.
const OPTIONAL: &[Kind] = &[
    (3, |rng| in_editor(rng, |rng| Act::Delete(rng.usize(..KEYS)))),
    (8, |rng| in_editor(rng, |rng| pick(rng, &[Act::Undo, Act::Undo, Act::Redo]))),
    (5, |rng| {
        let key = rng.usize(..KEYS);
        in_editor(rng, |rng| pick(rng, &[Act::BeginDrag(key), Act::EndDrag, Act::EndDrag, Act::CancelDrag]))
    }),
    (1, |rng| in_editor(rng, |_| Act::Play)),
    (1, |rng| in_editor(rng, |_| Act::Overwrite)),
    (2, |rng| in_editor(rng, |rng| pick(rng, &[Act::SaveAs, Act::StartUntitled]))),
    (1, |rng| in_editor(rng, |_| Act::Revert)),
    (3, |rng| in_editor(rng, |rng| Act::Leave(pick(rng, &[Reply::Save, Reply::Discard, Reply::Cancel])))),
    (3, |rng| in_editor(rng, |rng| pick(rng, &[Act::Close, Act::SaveAndClose]))),
    (2, |rng| in_editor(rng, |_| Act::DiscardJournal)),
    (3, |rng| in_editor(rng, |_| Act::Kill)),
    (3, |rng| in_editor(rng, |rng| Act::Plan(Mishap::Killed, rng.usize(..40)))),
    (4, |rng| in_editor(rng, |rng| Act::Plan(Mishap::CallFails, rng.usize(..40)))),
    (2, |rng| in_editor(rng, |rng| Act::Plan(Mishap::TornWrite, rng.usize(..3)))),
    (4, |rng| in_editor(rng, |rng| Act::Plan(Mishap::Panic, rng.usize(..30)))),
    (2, |rng| in_editor(rng, |_| Act::Plan(Mishap::LevelsNotSynced, 0))),
    (2, |rng| Step::PowerCut(rng.u64(..) & rng.u64(..), pick(rng, &[Fate::Lands, Fate::Vanishes, Fate::Tears]))),
    (1, |_| Step::Wait(61_000)),
    (5, |rng| {
        let key = rng.usize(..KEYS);
        Step::Outside(pick(rng, &[Change::Pull(key), Change::Pull(key), Change::PullDeletion(key), Change::Reformat]))
    }),
    (3, |rng| Step::Outside(pick(rng, &[Change::DamageLevel, Change::DeleteLevel, Change::MendLevel]))),
    (2, |_| Step::Outside(Change::DeleteSaved)),
    (2, |rng| Step::Outside(pick(rng, &[Change::DeleteBaseCopies, Change::CopyJournals]))),
    (2, |_| Step::Outside(Change::RenameProject)),
    (2, |rng| Step::Outside(Change::DamageJournal(rng.usize(..1000)))),
    (3, |rng| Step::Outside(pick(rng, &[Change::FillDisk, Change::FreeDisk, Change::FreeDisk]))),
];

pub fn draw(seed: u64, length: usize) -> (FileSystem, Vec<Step>) {
    use FileSystem::*;
    let rng = &mut Rng::with_seed(seed);
    let unusual = pick(rng, &[SyncsNoFolder, SyncsNoFolder, RenamesNoOpenFile, HasNoLocks, HasNoLocks, SyncsNothing]);
    let file_system = pick(rng, &[Local, unusual]);
    let kinds = EVERYDAY.iter().chain(OPTIONAL.iter().filter(|_| rng.bool()));
    let urn: Vec<_> = kinds.flat_map(|&(weight, kind)| (0..weight).map(move |_| kind)).collect();
    (file_system, (0..length).map(|_| pick(rng, &urn)(rng)).collect())
}
