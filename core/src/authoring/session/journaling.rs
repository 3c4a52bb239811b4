//! Keeping a session's finished steps in its journal, and starting a new journal when the file changes.

use super::journal::{Base, Journal};
use super::{OnDisk, Session, SessionEvent};
use crate::save::Expected;

impl Session {
    pub(super) fn retire_journal(&mut self) {
        match (&self.outdated_journal, self.journal.take()) {
            (None, journal) => self.outdated_journal = journal,
            // While there is an outdated one, the newer has never been written whole.
            (Some(_), journal) => journal.into_iter().for_each(Journal::remove),
        }
    }

    pub(super) fn keep_journal(&mut self) {
        if self.world.in_transaction() || self.journaled_point == Some(self.world.history_point()) {
            return;
        }
        let written = self.write_journal();
        let was_failing = std::mem::replace(&mut self.journal_failing, written.is_err());
        if let (Err(cause), false) = (written, was_failing) {
            let message =
                format!("the journal cannot be written ({cause}): until you save, a crash would lose your edits");
            self.events.push(SessionEvent::Warning(message));
        }
    }

    pub(super) fn write_journal(&mut self) -> std::io::Result<()> {
        self.journaled_point = Some(self.world.history_point());
        let is_dirty = self.is_dirty();
        if self.journal.is_none()
            && is_dirty
            && let Some(saved) = self.saved_folder()
        {
            let base = self.on_disk.as_ref().and_then(|OnDisk { file, document }| match file.expected() {
                Expected::Content(fingerprint) => Some(Base { path: file.path(), document, fingerprint }),
                _ => None,
            });
            self.journal = Some(Journal::create(&saved, self.world.name(), base)?);
        }
        if let Some(Err(error)) =
            self.journal.as_mut().map(|journal| journal.append(self.world.to_document(), !is_dirty))
        {
            self.retire_journal();
            return Err(error);
        }
        self.outdated_journal.take().into_iter().for_each(Journal::remove);
        Ok(())
    }

    pub(super) fn remove_journals(&mut self) {
        [self.journal.take(), self.outdated_journal.take()].into_iter().flatten().for_each(Journal::remove);
    }
}
