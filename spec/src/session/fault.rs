//! Mistakes that can be planted in the session's rules.

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    // Jobs
    SaveRemakesMissingFile,
    SaveReplacesDamagedFile,
    NoChangeCheck,
    SaveComparesWithLaterBase,
    SaveMarksLaterPoint,
    UnsyncedCalledClean,
    RevertTakesLaterEdit,
    AutosaveOverLevel,
    AutosaveDeletesJournals,
    // The watch
    ReloadWhileDirty,
    ConflictKeepsOurs,
    RevertTrustsUnsyncedFile,
    // The journal
    DeletedJournalUnnoticedByTick,
    DeletedJournalUnnoticedByEdit,
    JournalDeletedWhileSaveRuns,
    JournalStartsFromUnsyncedBase,
    JournalOmitsSavesInDoubt,
    RetiredBeforeFlush,
    OldestRetiredDeleted,
    EveryRetiredKept,
    JournalsKeptWhenClean,
    TickStartsNoFlush,
    FlushClaimsLaterSteps,
    SilentFailure,
    WarnsAtEachFailure,
    SafeAgainBeforeFlush,
    // Leaving
    RefusalCancelsLeaving,
    LeavesWithoutAsking,
    LeavesWhileBusy,
    LeavesDuringDrag,
    LeavesInConflict,
    FailedSaveKeepsLeaving,
    PanickedSaveKeepsLeaving,
    LaterEditKeepsLoading,
    UndoDuringSaveKeepsLoading,
    CloseAlwaysDiscards,
    CloseDoesNotFlush,
    // Recovery
    RecoveryMatchesWholeSteps,
}
