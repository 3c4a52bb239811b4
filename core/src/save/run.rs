//! One save under way: it looks up each row, performs its effects, and turns their result into the next event.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::backup;
use super::disk::{Access, Disk, Entry};
use super::outcome::{SaveError, SaveOutcome};
use super::request::{Expected, Fingerprint, SaveRequest};
use super::table::{SaveEffect, SaveEvent, SaveRefusal, SaveRow, SaveState, Verdict};
use super::temporary::{Temporary, if_present};
use crate::format::problem::Problems;
use crate::machine::Machine;
use crate::save::path::folder_of;

/// How many times one save waits for a locked file. The waits double from 5 ms, and last 3 to 5 s in all.
pub const MAX_RETRIES: u32 = 9;
const FIRST_WAIT: Duration = Duration::from_millis(5);
/// As in Linux.
const MAX_LINKS: usize = 40;
/// Far more than the longest way through the real table; it ends a run on an injected table that loops.
const MAX_STEPS: usize = 200;

/// A save that can be taken one event at a time.
pub struct SaveRun<'a, D: Disk> {
    disk: &'a mut D,
    request: SaveRequest<'a>,
    machine: Machine<SaveState, SaveEvent, SaveEffect, SaveRefusal>,
    /// The request's path, with links followed.
    target: PathBuf,
    access: Option<Access>,
    temporary: Option<Temporary<D::File>>,
    previous: Option<Vec<u8>>,
    waits: u32,
    problems: Problems,
    cause: Option<io::Error>,
    verdict: Option<Verdict>,
}

impl<'a, D: Disk> SaveRun<'a, D> {
    /// A save that has not begun.
    pub fn new(disk: &'a mut D, table: &'static [SaveRow], request: SaveRequest<'a>) -> Self {
        Self {
            disk,
            machine: Machine::new(table, SaveState::Idle),
            target: request.path.to_owned(),
            request,
            access: None,
            temporary: None,
            previous: None,
            waits: 0,
            problems: Problems::default(),
            cause: None,
            verdict: None,
        }
    }

    /// Where the machine stands.
    pub fn state(&self) -> SaveState {
        self.machine.state()
    }

    /// Takes one row and performs its effects. Gives the event that follows, or `None` once the save has ended.
    pub fn fire(&mut self, event: SaveEvent) -> Result<Option<SaveEvent>, SaveRefusal> {
        self.verdict = None;
        for &effect in self.machine.fire(event)? {
            match self.perform(effect) {
                Ok(true) => {}
                Ok(false) => return Ok(Some(SaveEvent::Declined)),
                Err(error) => {
                    let locked = error.kind() == io::ErrorKind::ResourceBusy && self.waits < MAX_RETRIES;
                    self.cause = Some(error);
                    return Ok(Some(if locked { SaveEvent::Locked } else { SaveEvent::Failed }));
                }
            }
        }
        Ok(self.verdict.is_none().then_some(SaveEvent::Done))
    }

    /// Takes the save from its beginning to its end.
    pub fn run(mut self) -> Result<SaveOutcome, SaveError> {
        self.run_to_end();
        self.finish()
    }

    /// As [`run`](Self::run), but the machine can still be looked at.
    pub fn run_to_end(&mut self) {
        let mut event = SaveEvent::Begin;
        for _ in 0..MAX_STEPS {
            let Ok(Some(next)) = self.fire(event) else { break };
            event = next;
        }
    }

    /// What the last row reported.
    pub fn finish(self) -> Result<SaveOutcome, SaveError> {
        let path = self.request.path.to_owned();
        let cause = self.cause.unwrap_or_else(|| io::ErrorKind::Other.into());
        match self.verdict {
            Some(Verdict::Saved) => Ok(SaveOutcome::Saved),
            Some(Verdict::SavedUnsynced) => Ok(SaveOutcome::Unsynced { cause }),
            Some(Verdict::Invalid) => Err(SaveError::Invalid { path, problems: self.problems }),
            Some(Verdict::ReadOnly) => Err(SaveError::ReadOnly { path }),
            Some(Verdict::ChangedOnDisk) => Err(SaveError::ChangedOnDisk { path }),
            Some(Verdict::DiskFailed(step)) => Err(SaveError::Disk { path, step, cause }),
            None => Err(SaveError::Unfinished { path }),
        }
    }

    /// `Ok(false)` is a check that says no.
    fn perform(&mut self, effect: SaveEffect) -> io::Result<bool> {
        let disk = &mut *self.disk;
        match effect {
            SaveEffect::Validate => return Ok(self.validate()),
            SaveEffect::Inspect => return self.inspect(),
            SaveEffect::Compare => return self.compare(),
            SaveEffect::BackUp => return self.back_up(),
            SaveEffect::CreateTemporary => self.temporary = Some(Temporary::create(disk, &self.target)?),
            SaveEffect::ClearLeftovers => open(&mut self.temporary)?.clear_others(disk, &self.target)?,
            SaveEffect::WriteTemporary => open(&mut self.temporary)?.fill(disk, self.request.bytes, self.access)?,
            SaveEffect::SyncTemporary => open(&mut self.temporary)?.sync(disk)?,
            SaveEffect::SetAside => {
                if let Some((newest, previous)) = self.request.backup.zip(self.previous.as_ref()) {
                    backup::set_aside(disk, newest, previous, self.access)?;
                }
            }
            SaveEffect::Rename => {
                open(&mut self.temporary)?.rename(disk, &self.target)?;
                if let Some(renamed) = self.temporary.take() {
                    renamed.close(disk);
                }
            }
            SaveEffect::SyncFolder => disk.sync_folder(folder_of(&self.target))?,
            SaveEffect::Wait => {
                // The random part keeps two saves that collided from colliding again.
                let wait = FIRST_WAIT * 2_u32.pow(self.waits.min(MAX_RETRIES));
                let jitter = wait * (disk.random() % 100) as u32 / 100;
                disk.sleep(wait + jitter);
                self.waits += 1;
            }
            SaveEffect::DiscardTemporary => {
                if let Some(temporary) = self.temporary.take() {
                    temporary.discard(disk);
                }
            }
            SaveEffect::Report(verdict) => self.verdict = Some(verdict),
        }
        Ok(true)
    }

    fn validate(&mut self) -> bool {
        (self.request.validate)(self.request.bytes).map_err(|problems| self.problems = problems).is_ok()
    }

    fn inspect(&mut self) -> io::Result<bool> {
        (self.target, self.access) = follow_links(self.disk, self.request.path)?;
        let Some(access) = self.access else { return Ok(true) };
        if access.is_read_only() {
            return Ok(false);
        }
        // A rename needs no right to the file itself, so without this another user's file would be replaced.
        match self.disk.probe_write(&self.target) {
            Err(error) if is_denied(&error) => Ok(false),
            result => if_present(result).map(|_| true),
        }
    }

    fn compare(&mut self) -> io::Result<bool> {
        if self.request.expected == Expected::Anything && self.request.backup.is_none() {
            return Ok(true);
        }
        // A file that has gone holds nothing to lose, and neither does one that equals the new bytes.
        self.previous = if_present(self.disk.read(&self.target))?;
        let found = self.previous.as_deref().map_or(Expected::Nothing, |b| Expected::Content(Fingerprint::of(b)));
        let harmless = self.previous.as_deref().is_none_or(|bytes| bytes == self.request.bytes);
        let unchanged = [Expected::Anything, found].contains(&self.request.expected);
        // Even a forced save replaces only the version that it backs up.
        self.request.expected = found;
        Ok(harmless || unchanged)
    }

    fn back_up(&mut self) -> io::Result<bool> {
        let Some((newest, previous)) = self.request.backup.zip(self.previous.as_ref()) else { return Ok(true) };
        if (self.request.validate)(previous).is_err() {
            return Ok(false);
        }
        backup::add_generation(self.disk, newest, previous, self.access).map(|()| true)
    }
}

fn open<F>(temporary: &mut Option<Temporary<F>>) -> io::Result<&mut Temporary<F>> {
    temporary.as_mut().ok_or_else(|| io::Error::other("there is no temporary file"))
}

fn is_denied(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}

/// The file that `path` stands for, and its access if it exists. Replacing that one leaves the links as they are.
fn follow_links(disk: &mut impl Disk, path: &Path) -> io::Result<(PathBuf, Option<Access>)> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match if_present(disk.entry(&path))? {
            None => return Ok((path, None)),
            Some(Entry::File(access)) => return Ok((path, Some(access))),
            Some(Entry::Link) => path = path.parent().unwrap_or(&path).join(disk.read_link(&path)?),
            Some(Entry::Folder) => return Err(io::ErrorKind::IsADirectory.into()),
            Some(Entry::Special) => return Err(io::Error::other("it is a device or a pipe, not a file")),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
