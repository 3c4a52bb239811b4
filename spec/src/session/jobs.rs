//! File jobs: one runs at a time, and the rest wait in order.

use super::{Content, Fault, File, Leaving, Luck, Notice, State, Turn, Watch};

/// Work on the level's file or its autosave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// Write the file, unless another program has changed it.
    Save,
    /// Write the file, whatever is there.
    Overwrite,
    /// Write the autosave.
    Autosave,
    /// Read the file, to take in outside changes. It is never queued.
    Check,
    /// Read the file, to replace the level.
    Revert,
}

impl Job {
    /// Whether it writes the level's file.
    pub fn saves(self) -> bool {
        matches!(self, Job::Save | Job::Overwrite)
    }
}

/// What a save or an autosave takes when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Taken {
    /// What it will write.
    pub content: Content,
    /// The history point of that content, unless it has been undone since.
    pub point: Option<usize>,
    /// The base of that content, which a Save expects to find in the file.
    pub base: Content,
}

impl State {
    /// The running job, and then those that wait.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.running.into_iter().chain(self.queue.iter().copied())
    }

    /// Whether a job that the user asked for runs or waits.
    pub fn busy(&self) -> bool {
        self.jobs().any(|job| job.saves() || job == Job::Revert)
    }

    /// What the running Save or Overwrite took.
    pub fn saving(&self) -> Option<Taken> {
        self.taken.filter(|_| self.running.is_some_and(Job::saves))
    }

    /// What the running job would put in the file, if it finished now and the disk let it.
    pub fn about_to_write(&self) -> Option<Content> {
        let taken = self.saving()?;
        let expected = self.file.now.content().is_some_and(|found| found == taken.base || found == taken.content);
        (expected || self.running == Some(Job::Overwrite)).then_some(taken.content)
    }

    pub(super) fn may_meet(&self, luck: Luck) -> bool {
        match luck {
            Luck::Fine => true,
            Luck::Fails | Luck::Panics => self.running.is_some(),
            Luck::Unsynced => self.about_to_write().is_some(),
        }
    }

    pub(super) fn request(&mut self, job: Job) {
        if self.running.is_some() {
            self.queue.push(job);
        } else {
            self.start(job);
        }
    }

    pub(super) fn start(&mut self, job: Job) {
        let writes = job.saves() || job == Job::Autosave;
        if let Some(current) = self.current.as_mut().filter(|_| job.saves()) {
            current.journal.given_to_saves.push(current.journal.steps.len() - 1);
            current.journal.given_to_saves.dedup();
        }
        self.running = Some(job);
        self.taken = writes.then_some(Taken { content: self.level, point: Some(self.point()), base: self.base });
    }

    /// A Revert discards only what the user had done when asking for it. After more work, what it reads is merged.
    pub(super) fn withdraw_reverts(&mut self) {
        self.queue.retain(|&job| job != Job::Revert);
        if self.running == Some(Job::Revert) {
            self.running = Some(Job::Check);
        }
    }

    pub(super) fn finish_job(&mut self, luck: Luck, turn: &mut Turn) {
        let Some(job) = self.running.take() else { return };
        match (job, self.taken.take(), luck) {
            (_, _, Luck::Panics) => self.panic(job, turn),
            (Job::Autosave, Some(taken), _) => self.finish_autosave(taken, luck, turn),
            (_, Some(_), Luck::Fails) => self.fail_save(Notice::SaveFailed, turn),
            (Job::Save, Some(taken), _) => self.finish_save(taken, luck, turn),
            (_, Some(taken), _) => self.write(taken, luck, turn),
            (Job::Check, None, Luck::Fails) => self.forget_last_look(),
            (_, None, Luck::Fails) => self.read(job, File::Damaged, turn),
            (_, None, _) => self.read(job, self.file.now, turn),
        }
        if job.saves() || turn.moved {
            self.settle(turn);
        }
        if self.running.is_none() && !self.queue.is_empty() {
            let next = self.queue.remove(0);
            self.start(next);
        }
    }

    fn panic(&mut self, job: Job, turn: &mut Turn) {
        if job.saves() && !turn.has(Fault::PanickedSaveKeepsLeaving) {
            self.fail_save(Notice::TaskFailed, turn);
        } else {
            turn.tell(Notice::TaskFailed);
        }
    }

    fn fail_save(&mut self, notice: Notice, turn: &mut Turn) {
        turn.tell(notice);
        if !turn.has(Fault::FailedSaveKeepsLeaving) {
            self.leaving = Leaving::Staying;
        }
    }

    fn finish_save(&mut self, taken: Taken, luck: Luck, turn: &mut Turn) {
        // The base may have moved on in a merge, which the content that is being saved knows nothing of.
        let base = if turn.has(Fault::SaveComparesWithLaterBase) { self.base } else { taken.base };
        let may_write = match self.file.now {
            File::Sound(found) => found == base || found == taken.content || turn.has(Fault::NoChangeCheck),
            File::Damaged => turn.has(Fault::SaveReplacesDamagedFile),
            File::Missing => turn.has(Fault::SaveRemakesMissingFile),
        };
        if may_write {
            self.write(taken, luck, turn);
        } else if self.file.now == File::Missing {
            self.fail_save(Notice::FileGone, turn);
            self.read(Job::Check, File::Missing, turn);
        } else {
            self.fail_save(Notice::ChangedOnDisk, turn);
            self.start(Job::Check);
        }
    }

    fn write(&mut self, taken: Taken, luck: Luck, turn: &mut Turn) {
        turn.tell(Notice::Saved);
        self.watch = Watch::InStep;
        if luck == Luck::Unsynced {
            self.write_file_unsynced(taken.content);
        } else {
            self.write_file(File::Sound(taken.content));
        }
        if luck == Luck::Fine || turn.has(Fault::UnsyncedCalledClean) {
            self.saved = if turn.has(Fault::SaveMarksLaterPoint) { Some(self.point()) } else { taken.point };
            self.rebase(taken.content, turn);
        } else {
            self.saved = None;
            self.earlier_bases.push(self.base);
            self.base = taken.content;
        }
    }

    fn finish_autosave(&mut self, taken: Taken, luck: Luck, turn: &mut Turn) {
        if luck == Luck::Fails {
            return turn.tell(Notice::AutosaveFailed);
        }
        turn.tell(Notice::Autosaved);
        match turn.fault {
            Some(Fault::AutosaveOverLevel) => self.write_file(File::Sound(taken.content)),
            Some(Fault::AutosaveDeletesJournals) => self.delete_journals(),
            _ => self.autosave = Some(taken.content),
        }
    }
}
