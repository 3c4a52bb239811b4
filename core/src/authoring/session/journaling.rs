//! When a session creates its journal, appends to it, replaces it and deletes it.

use super::journal::{Base, Journal};
use super::{OnDisk, Session, SessionEvent, System};
use crate::save::Expected;

impl<S: System> Session<S> {
    /// Stops appending to the current journal, and keeps it as the outdated journal.
    pub(super) fn retire_journal(&mut self) {
        let Some(journal) = self.journal.take() else { return };
        if self.outdated_journal.is_none() {
            self.outdated_journal = Some(journal);
        } else {
            // A successful write deletes the outdated journal. It is still here, so the newer one holds no whole step.
            journal.remove();
        }
    }

    /// Journals the world's state if it has changed and no transaction is open. A failure becomes a warning.
    pub(super) fn update_journal(&mut self) {
        if self.world.in_transaction() || self.journaled_point == Some(self.world.history_point()) {
            return;
        }
        let written = self.write_journal();
        let was_failing = self.journal_failing;
        self.journal_failing = written.is_err();
        if let Err(cause) = written
            && !was_failing
        {
            let message =
                format!("the journal cannot be written ({cause}): until you save, a crash would lose your edits");
            self.events.push(SessionEvent::Warning(message));
        }
    }

    /// Appends the world's state, to a new journal if there is unsaved work and no journal. On success it deletes the
    /// outdated journal.
    pub(super) fn write_journal(&mut self) -> std::io::Result<()> {
        self.journaled_point = Some(self.world.history_point());
        let is_dirty = self.is_dirty();
        if self.journal.is_none()
            && is_dirty
            && let Some(saved) = self.saved_folder()
        {
            let base = self.on_disk.as_ref().and_then(|OnDisk { file, document }| match file.expected() {
                Expected::Content(fingerprint) => {
                    Some(Base { path: file.saved_paths().level(), document, fingerprint })
                }
                _ => None,
            });
            self.journal = Some(Journal::create(self.system.clone(), &saved, self.world.name(), base)?);
        }
        if let Some(journal) = &mut self.journal
            && let Err(error) = journal.append(self.world.to_document(), !is_dirty)
        {
            self.retire_journal();
            return Err(error);
        }
        if let Some(outdated) = self.outdated_journal.take() {
            outdated.remove();
        }
        Ok(())
    }

    pub(super) fn remove_journals(&mut self) {
        if let Some(journal) = self.journal.take() {
            journal.remove();
        }
        if let Some(outdated) = self.outdated_journal.take() {
            outdated.remove();
        }
    }
}
