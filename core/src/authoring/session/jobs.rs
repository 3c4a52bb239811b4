//! The driver of [`JOB_TABLE`](super::tables::JOB_TABLE): requests for saves and reads, their queue, and their results.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::job::{self, Found, JobResult, SaveTarget};
use super::tables::{JobEffect, JobEvent, JobState, LeaveEvent, Rules, SessionMachine};
use super::{OnDisk, Session, SessionEvent, System, fire};
use crate::level::document::LevelDocument;
use crate::machine::Machine;
use crate::save::{SaveError, SaveOutcome};
use crate::task::{Task, TaskResult};

#[derive(Clone)]
pub enum Request {
    Save(SaveTarget),
    Autosave,
    Revert,
}

pub struct Jobs {
    machine: SessionMachine<JobState, JobEvent, JobEffect>,
    running: Option<Task<JobResult>>,
    /// What the running job writes to the level's file, if it is a save.
    pub being_saved: Option<LevelDocument>,
    queue: VecDeque<Request>,
}

impl Jobs {
    pub fn new(rules: &Rules) -> Self {
        Self {
            machine: Machine::new(rules.job, JobState::Idle),
            running: None,
            being_saved: None,
            queue: VecDeque::new(),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.running.as_ref().is_some_and(Task::is_finished)
    }
}

/// What an event is about, for the effects that need it.
#[derive(Default)]
struct Subject {
    request: Option<Request>,
    result: Option<TaskResult<JobResult>>,
}

impl<S: System> Session<S> {
    /// Asks for a save. It writes the level as it is when the jobs before it have ended. Returns false, and does
    /// nothing, if the level has no file yet.
    pub fn save(&mut self) -> bool {
        self.request_on_file(Request::Save(SaveTarget::Unchanged))
    }

    /// As [`save`](Self::save), but writes the file even if it has changed or is missing. It is backed up first.
    pub fn overwrite(&mut self) -> bool {
        self.request_on_file(Request::Save(SaveTarget::Overwrite))
    }

    /// Saves to another file, which becomes the level's file. An existing file is backed up and replaced, so ask the
    /// user first.
    pub fn save_as(&mut self, path: impl Into<PathBuf>) {
        self.note_edits();
        self.request(Request::Save(SaveTarget::Elsewhere(path.into())));
    }

    /// Asks for a reload from the file. It replaces the unsaved work, as one undo step, unless an edit comes first.
    pub fn revert(&mut self) {
        self.request_on_file(Request::Revert);
    }

    /// Whether a save or a revert is running or queued.
    pub fn is_busy(&self) -> bool {
        matches!(self.running_job(), JobState::Saving | JobState::Reverting)
            || self.jobs.queue.iter().any(|request| !matches!(request, Request::Autosave))
    }

    /// What is being done with the level's file.
    pub fn running_job(&self) -> JobState {
        self.jobs.machine.state()
    }

    /// Returns false, and does nothing, if the level has no file.
    pub(super) fn request_on_file(&mut self, request: Request) -> bool {
        self.note_edits();
        if self.base.is_some() {
            self.request(request);
        }
        self.base.is_some()
    }

    pub(super) fn tell_jobs(&mut self, event: JobEvent) {
        self.drive_jobs(event, Subject::default());
    }

    /// Blocks until the queue is empty, or its first job must wait for a drag.
    pub(super) fn finish_jobs(&mut self) {
        self.note_edits();
        while self.finish_job() {}
    }

    /// Blocks until the running job has ended, takes in its result, and starts the next. Returns false if there is
    /// none, or if it is a read and a drag is open: a merge would become part of the drag, and be cancelled with it.
    pub(super) fn finish_job(&mut self) -> bool {
        let job = self.running_job();
        let must_wait = self.world.in_transaction() && matches!(job, JobState::Checking | JobState::Reverting);
        let Some(task) = self.jobs.running.take_if(|_| !must_wait) else { return false };
        let result = self.system.wait_for(task);
        self.jobs.being_saved = None;
        self.drive_jobs(event_of(&result), Subject { request: None, result: Some(result) });
        if job == JobState::Saving || self.changes.level {
            self.settle();
        }
        if self.running_job() == JobState::Idle
            && let Some(next) = self.jobs.queue.pop_front()
        {
            self.request(next);
        }
        true
    }

    fn request(&mut self, request: Request) {
        let event = match request {
            Request::Save(_) => JobEvent::Save,
            Request::Autosave => JobEvent::Autosave,
            Request::Revert => JobEvent::Revert,
        };
        self.drive_jobs(event, Subject { request: Some(request), result: None });
    }

    fn drive_jobs(&mut self, event: JobEvent, mut subject: Subject) {
        let was_save = self.running_job() == JobState::Saving;
        for &effect in fire(&mut self.jobs.machine, event, &mut self.events) {
            match effect {
                JobEffect::Start => self.start_job(subject.request.take()),
                JobEffect::Enqueue => self.jobs.queue.extend(subject.request.take()),
                JobEffect::DropReverts => self.jobs.queue.retain(|request| !matches!(request, Request::Revert)),
                JobEffect::Report => subject.result = subject.result.and_then(|it| self.report(it, was_save)),
                JobEffect::Rebase | JobEffect::Doubt => {
                    let Some(Ok(JobResult::Saved { written, point, .. })) = subject.result.take() else { continue };
                    self.note_saved(&written);
                    if effect == JobEffect::Rebase {
                        self.rebase(*written, Some(point));
                    } else {
                        self.doubt(*written);
                    }
                }
                JobEffect::Compare | JobEffect::Replace => match subject.result.take() {
                    Some(Ok(JobResult::Read(found))) if effect == JobEffect::Compare => self.compare(found),
                    Some(Ok(JobResult::Read(found))) => self.replace(found),
                    Some(Ok(JobResult::ReadFailed(problems))) => self.replace(Found::Damaged(problems)),
                    _ => {}
                },
                JobEffect::StopLeaving => self.tell_leaving(LeaveEvent::SaveFailed),
                JobEffect::NoteGone => self.compare(Found::Nothing),
                JobEffect::LookAgain => self.watch.forget_last_look(),
            }
        }
    }

    /// With no request, the job is a read.
    fn start_job(&mut self, request: Option<Request>) {
        let level = self.finished.clone();
        self.jobs.running = match (request, self.base.clone()) {
            (Some(Request::Save(target)), base) => {
                self.jobs.being_saved = Some(level.document.clone());
                self.journals.note_save_start();
                let file = base.map(|base| base.file);
                Some(self.system.spawn("saving the level", move |system| job::save(system, file, target, level)))
            }
            (Some(Request::Autosave), Some(base)) => {
                let autosave = move |system: &mut S| job::autosave(system, &base.file, &level.document);
                Some(self.system.spawn("autosaving the level", autosave))
            }
            (_, base) => {
                base.map(|base| self.system.spawn("reading the level's file", |system| job::read(system, base)))
            }
        };
    }

    /// Returns the result if later effects can use it.
    fn report(&mut self, result: TaskResult<JobResult>, was_save: bool) -> Option<TaskResult<JobResult>> {
        let event = match result {
            Ok(JobResult::Saved { ref written, ref outcome, .. }) => {
                let notes = outcome.warning().into_iter().chain(self.version_note(written)).collect();
                self.events.push(SessionEvent::Saved { path: written.file.path().to_owned(), notes });
                return Some(result);
            }
            Ok(JobResult::Read(_) | JobResult::ReadFailed(_)) => return Some(result),
            Ok(JobResult::SaveFailed(error)) => SessionEvent::SaveFailed(error),
            Ok(JobResult::SaveFoundNoFile) => SessionEvent::SaveFoundNoFile,
            Ok(JobResult::Autosaved(Ok(_))) => SessionEvent::Autosaved,
            Ok(JobResult::Autosaved(Err(error))) => SessionEvent::Warning(format!("autosave failed: {error}")),
            Err(error) => SessionEvent::TaskFailed { error, was_save },
        };
        self.events.push(event);
        None
    }

    fn version_note(&self, written: &OnDisk) -> Option<String> {
        let before = self.base.as_ref()?.document.format_version();
        let after = written.document.format_version();
        (after > before)
            .then(|| format!("the format version went up from {before} to {after}, which its content needs"))
    }

    fn note_saved(&mut self, written: &OnDisk) {
        // Save As may have moved the level into another project.
        if self.path() != Some(written.file.path())
            && let Ok(project) = self.system.project_of(written.file.path())
        {
            self.world.set_project(project);
        }
        self.note_file_written();
    }

    fn doubt(&mut self, written: OnDisk) {
        self.earlier_bases.push(self.base.take().filter(|base| base.file.path() == written.file.path()));
        self.base = Some(written);
        self.saved_point = None;
    }
}

fn event_of(result: &TaskResult<JobResult>) -> JobEvent {
    match result {
        Ok(JobResult::Saved { outcome: SaveOutcome::Unsynced { .. }, .. }) => JobEvent::Unsynced,
        Ok(JobResult::Saved { .. } | JobResult::Autosaved(Ok(_)) | JobResult::Read(_)) => JobEvent::Done,
        Ok(JobResult::SaveFailed(SaveError::ChangedOnDisk { .. })) => JobEvent::Changed,
        Ok(JobResult::SaveFoundNoFile) => JobEvent::Gone,
        Ok(JobResult::SaveFailed(_) | JobResult::Autosaved(Err(_)) | JobResult::ReadFailed(_)) => JobEvent::Failed,
        Err(_) => JobEvent::Panicked,
    }
}
