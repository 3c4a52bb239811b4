//! The journal's machine. It keeps unsaved work in a journal, or else has the user warned.

use super::{SessionRefusal, SessionTable};
use crate::machine::table;

/// How safe the unsaved work is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JournalState {
    /// There is none, and no journal.
    Absent,
    /// The journal holds it, and a running flush covers all of it.
    Flushing,
    /// The journal holds it, and has had a step since the running flush began.
    Overtaken,
    /// The journal holds it, and awaits a flush.
    Written,
    /// The journal holds it, and would survive a power loss.
    Durable,
    /// No journal is being written. The user has been warned.
    Broken,
    /// A new journal holds it. The warning stands until its flush succeeds.
    Retrying,
}

/// What has become of the level or of the journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JournalEvent {
    /// The level has changed, and has unsaved work.
    Edited,
    /// The base has changed, and the work that was unsaved still is.
    Rebased,
    /// A save has left the base as it was, and the level has unsaved work.
    SaveEnded,
    /// The level has no unsaved work, or the user has discarded it.
    Settled,
    /// The interval between flushes has passed.
    Tick,
    /// The journal's flush has succeeded.
    Flushed,
    /// The journal's file is no longer what was written: another program has deleted, moved or replaced it.
    Lost,
    /// Writing or flushing the journal has failed.
    Failed,
}

/// An action that a row orders. One that ends in `Failed` or `Lost` skips the rest, and that is the next event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JournalEffect {
    /// Writes a new journal that leads from the base to the level.
    Create,
    /// Writes one more step.
    Append,
    /// Looks whether the journal and the copy of its base are still in place.
    Verify,
    /// Starts a flush in the background. The first also writes the copy of the base.
    Flush,
    /// Stops writing the journal, and keeps it.
    Retire,
    /// Deletes the retired journals.
    RemoveRetired,
    /// Tells the user that the work is not safe, and why.
    Warn,
    /// Tells the user that it is safe again.
    Reassure,
}

/// The rules of the journal.
#[rustfmt::skip]
pub const JOURNAL_TABLE: SessionTable<JournalState, JournalEvent, JournalEffect> = {
    use {JournalEffect::*, JournalEvent::*, JournalState::*, SessionRefusal::*};
    table! {
        Absent,    Edited    => Go(Flushing, &[Create, Flush]);
        Absent,    Rebased   => Refuse(NotUnderWay);
        Absent,    SaveEnded => Go(Flushing, &[Create, Flush]);
        Absent,    Settled   => Go(Absent, &[]);
        Absent,    Tick      => Go(Absent, &[]);
        Absent,    Flushed   => Refuse(NotUnderWay);
        Absent,    Lost      => Refuse(NotUnderWay);
        Absent,    Failed    => Refuse(NotUnderWay);

        // A retired journal goes only once its successor would survive a power loss.
        Flushing,  Edited    => Go(Overtaken, &[Append, Verify]);
        Flushing,  Rebased   => Go(Flushing, &[Retire, Create, Flush]);
        Flushing,  SaveEnded => Go(Flushing, &[]);
        Flushing,  Settled   => Go(Absent, &[Retire, RemoveRetired]);
        Flushing,  Tick      => Go(Flushing, &[Verify]);
        Flushing,  Flushed   => Go(Durable, &[RemoveRetired]);
        Flushing,  Lost      => Go(Flushing, &[Retire, Create, Flush]);
        Flushing,  Failed    => Go(Broken, &[Retire, Warn]);

        Overtaken, Edited    => Go(Overtaken, &[Append, Verify]);
        Overtaken, Rebased   => Go(Flushing, &[Retire, Create, Flush]);
        Overtaken, SaveEnded => Go(Overtaken, &[]);
        Overtaken, Settled   => Go(Absent, &[Retire, RemoveRetired]);
        Overtaken, Tick      => Go(Overtaken, &[Verify]);
        Overtaken, Flushed   => Go(Written, &[RemoveRetired]);
        Overtaken, Lost      => Go(Flushing, &[Retire, Create, Flush]);
        Overtaken, Failed    => Go(Broken, &[Retire, Warn]);

        Written,   Edited    => Go(Written, &[Append, Verify]);
        Written,   Rebased   => Go(Flushing, &[Retire, Create, Flush]);
        Written,   SaveEnded => Go(Written, &[]);
        Written,   Settled   => Go(Absent, &[Retire, RemoveRetired]);
        Written,   Tick      => Go(Flushing, &[Verify, Flush]);
        Written,   Flushed   => Refuse(NotUnderWay);
        Written,   Lost      => Go(Flushing, &[Retire, Create, Flush]);
        Written,   Failed    => Go(Broken, &[Retire, Warn]);

        Durable,   Edited    => Go(Written, &[Append, Verify]);
        Durable,   Rebased   => Go(Flushing, &[Retire, Create, Flush]);
        Durable,   SaveEnded => Go(Durable, &[]);
        Durable,   Settled   => Go(Absent, &[Retire, RemoveRetired]);
        Durable,   Tick      => Go(Durable, &[Verify]);
        Durable,   Flushed   => Refuse(NotUnderWay);
        Durable,   Lost      => Go(Flushing, &[Retire, Create, Flush]);
        Durable,   Failed    => Refuse(NotUnderWay);

        Broken,    Edited    => Go(Retrying, &[Create, Flush]);
        Broken,    Rebased   => Go(Retrying, &[Create, Flush]);
        Broken,    SaveEnded => Go(Retrying, &[Create, Flush]);
        Broken,    Settled   => Go(Absent, &[RemoveRetired, Reassure]);
        Broken,    Tick      => Go(Retrying, &[Create, Flush]);
        Broken,    Flushed   => Refuse(NotUnderWay);
        Broken,    Lost      => Refuse(NotUnderWay);
        Broken,    Failed    => Refuse(NotUnderWay);

        Retrying,  Edited    => Go(Retrying, &[Append, Verify]);
        Retrying,  Rebased   => Go(Retrying, &[Retire, Create, Flush]);
        Retrying,  SaveEnded => Go(Retrying, &[]);
        Retrying,  Settled   => Go(Absent, &[Retire, RemoveRetired, Reassure]);
        Retrying,  Tick      => Go(Retrying, &[Verify]);
        Retrying,  Flushed   => Go(Written, &[RemoveRetired, Reassure]);
        Retrying,  Lost      => Go(Retrying, &[Retire, Create, Flush]);
        Retrying,  Failed    => Go(Broken, &[Retire]);
    }
};
