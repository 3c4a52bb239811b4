//! Detecting and merging changes that another program, such as git or a second editor, makes to the open level's file.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::job::{Job, SaveJob};
use super::{OnDisk, Session, SessionEvent, System};
use crate::authoring::merge::{Choices, Conflict, merge_levels};
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;

/// How often the host should poll an idle session, so that it notices a change to the file.
pub const WATCH_INTERVAL: Duration = Duration::from_secs(1);

/// Polls the file's metadata, and holds a changed version until the session can apply it.
#[derive(Default)]
pub struct FileWatch {
    next_check: Option<Instant>,
    /// The file's modification time and size at the last check.
    last_seen: Option<(SystemTime, u64)>,
    pub incoming: Option<Incoming>,
}

/// A version that was read from disk and is not yet part of the session.
pub struct Incoming {
    on_disk: OnDisk,
    /// Whether it replaces the unsaved work instead of being merged with it.
    revert: bool,
    /// The conflicts that wait for the user. Empty until a merge has been tried.
    conflicts: Vec<Conflict>,
}

impl FileWatch {
    /// Whether the file's modification time or size has changed since the last check. That is only a reason to read the
    /// file: its content decides whether it has changed, as it does at each save.
    pub fn may_have_changed(&mut self, system: &mut impl System, path: &Path, now: Instant) -> bool {
        if self.next_check.is_some_and(|next| now < next) {
            return false;
        }
        // A little early, so that a host that wakes once an interval does not skip every other check.
        self.next_check = Some(now + WATCH_INTERVAL / 2);
        let seen = system.metadata(path).ok().map(|metadata| (metadata.modified, metadata.length));
        let differs = seen != self.last_seen;
        self.last_seen = seen;
        differs && seen.is_some()
    }

    pub fn receive(&mut self, on_disk: OnDisk, revert: bool) {
        self.incoming = Some(Incoming { on_disk, revert, conflicts: Vec::new() });
    }
}

impl<S: System> Session<S> {
    /// The unresolved conflicts between the unsaved work and the file on disk.
    pub fn conflicts(&self) -> &[Conflict] {
        self.watch.incoming.as_ref().map_or(&[], |incoming| &incoming.conflicts)
    }

    /// Merges the file on disk with the unsaved work. A conflict with no choice keeps our side.
    pub fn resolve_conflicts(&mut self, choices: &Choices) {
        self.merge_incoming(Some(choices));
    }

    /// Reloads or merges the version that was read from disk, if there is one. It does nothing while a transaction is
    /// open, or while conflicts wait for the user.
    pub(super) fn apply_external_change(&mut self) {
        if self.world.in_transaction() {
            return;
        }
        let Some(Incoming { on_disk, revert, .. }) = self.watch.incoming.take_if(|it| it.conflicts.is_empty()) else {
            return;
        };
        if !revert && self.on_disk.as_ref().is_some_and(|known| known.document == on_disk.document) {
            // Only the file's formatting changed.
            self.set_base(on_disk, self.saved_point);
        } else if revert || !self.is_dirty() {
            let label = if revert { "Revert" } else { "Reload" };
            self.replace_level(label, on_disk.document.clone(), on_disk);
            self.events.push(SessionEvent::Reloaded);
        } else {
            self.watch.receive(on_disk, false);
            self.merge_incoming(None);
        }
    }

    /// `choices` is `None` for the first attempt, which reports any conflicts instead of applying the merge.
    fn merge_incoming(&mut self, choices: Option<&Choices>) {
        let Some(mut incoming) = self.watch.incoming.take() else { return };
        let base = self.on_disk.as_ref().map(|known| &*known.document);
        match merge_levels(base, &self.world, &incoming.on_disk.document, choices.unwrap_or(&Choices::default())) {
            Ok(merged) if choices.is_none() && !merged.conflicts.is_empty() => {
                self.events.push(SessionEvent::Conflicts(merged.conflicts.clone()));
                incoming.conflicts = merged.conflicts;
                self.watch.incoming = Some(incoming);
            }
            Ok(merged) => {
                self.replace_level("Merge Changes on Disk", merged.result, incoming.on_disk);
                self.events.push(SessionEvent::Merged);
            }
            Err(problems) => self.events.push(SessionEvent::DiskUnreadable(problems)),
        }
    }

    /// Replaces the world's content with `level` as one undo step, and makes `on_disk` the base.
    fn replace_level(&mut self, label: &str, level: LevelDocument, on_disk: OnDisk) {
        let is_saved = level == on_disk.document;
        self.world.apply(label, [Edit::Replace(Box::new(level))]).expect("an authored world can always be replaced");
        self.set_base(on_disk, is_saved.then(|| self.world.history_point()));
        // A queued save would pass its check against the new base, and write a level that lacks the changes from disk.
        for job in &mut self.queued {
            if let Job::Save(save @ SaveJob { overwrite: false, .. }) = job {
                save.document = self.world.to_document();
                save.history_point = self.world.history_point();
            }
        }
    }
}
