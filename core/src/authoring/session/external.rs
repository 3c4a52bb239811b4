//! Changes that something else makes to the open level's file: a `git pull`, a second editor.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::job::{Job, SaveJob};
use super::{OnDisk, Session, SessionEvent};
use crate::authoring::merge::{Choices, Conflict, merge_levels};
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;

pub const WATCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Watch {
    next_look: Option<Instant>,
    last_seen: Option<(SystemTime, u64)>,
    pub incoming: Option<Incoming>,
}

/// A version that was read from disk and is not yet part of the session.
pub struct Incoming {
    on_disk: OnDisk,
    revert: bool,
    /// Empty until a merge has been tried and has met some.
    conflicts: Vec<Conflict>,
}

impl Watch {
    /// Time and size only say when to look. Whether the file changed is decided by its content, here and at each save.
    pub fn may_have_changed(&mut self, path: &Path, now: Instant) -> bool {
        if self.next_look.is_some_and(|next| now < next) {
            return false;
        }
        // A little early, so that a host that wakes once an interval does not skip every other look.
        self.next_look = Some(now + WATCH_INTERVAL / 2);
        let seen = std::fs::metadata(path).ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        std::mem::replace(&mut self.last_seen, seen) != seen && seen.is_some()
    }

    pub fn receive(&mut self, on_disk: OnDisk, revert: bool) {
        self.incoming = Some(Incoming { on_disk, revert, conflicts: Vec::new() });
    }
}

impl Session {
    /// The clashes between the unsaved work and the file on disk that wait for the user.
    pub fn conflicts(&self) -> &[Conflict] {
        self.watch.incoming.as_ref().map_or(&[], |incoming| &incoming.conflicts)
    }

    /// Merges the file on disk with the unsaved work. A conflict with no choice keeps our side.
    pub fn resolve_conflicts(&mut self, choices: &Choices) {
        self.merge_incoming(Some(choices));
    }

    /// Waits while a drag is under way, and while the user is choosing.
    pub(super) fn take_in_external_change(&mut self) {
        if self.world.in_transaction() {
            return;
        }
        let Some(Incoming { on_disk, revert, .. }) = self.watch.incoming.take_if(|it| it.conflicts.is_empty()) else {
            return;
        };
        if !revert && self.on_disk.as_ref().is_some_and(|known| known.document == on_disk.document) {
            // Only its spelling changed.
            self.rebase(on_disk, self.saved_point);
        } else if revert || !self.is_dirty() {
            self.adopt(if revert { "Revert" } else { "Reload" }, on_disk.document.clone(), on_disk);
            self.events.push(SessionEvent::Reloaded);
        } else {
            self.watch.receive(on_disk, false);
            self.merge_incoming(None);
        }
    }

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
                self.adopt("Merge Changes on Disk", merged.result, incoming.on_disk);
                self.events.push(SessionEvent::Merged);
            }
            Err(problems) => self.events.push(SessionEvent::DiskUnreadable(problems)),
        }
    }

    fn adopt(&mut self, label: &str, level: LevelDocument, on_disk: OnDisk) {
        let is_saved = level == on_disk.document;
        self.world.apply(label, [Edit::Replace(Box::new(level))]).expect("an authored world can always be replaced");
        self.rebase(on_disk, is_saved.then(|| self.world.history_point()));
        // A save that has been waiting would now pass the check for changes, and write the level without them.
        for job in &mut self.queued {
            if let Job::Save(save @ SaveJob { overwrite: false, .. }) = job {
                (save.document, save.history_point) = (self.world.to_document(), self.world.history_point());
            }
        }
    }
}
