//! The driver of the save state machine. It performs each row's effects, and turns their result into the next event.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::backup::Previous;
use super::content::Content;
use super::disk::{Access, Disk, Entry, fingerprint_of, if_present, write_all};
use super::folders::{create_folders, sync_folder};
use super::outcome::{SaveError, SaveOutcome};
use super::path::folder_of;
use super::request::{Expected, Fingerprint, SaveRequest};
use super::table::{SAVE_TABLE, SaveEffect, SaveEvent, SaveRefusal, SaveRow, SaveState, Verdict};
use super::temporary::Temporary;
use crate::format::problem::Problems;
use crate::machine::Machine;

/// How many times one save retries on a locked file. The wait starts at [`FIRST_WAIT`] and doubles each time. With
/// jitter, the waits add up to between 2.5 and 5.1 s.
const MAX_RETRIES: u32 = 9;
const FIRST_WAIT: Duration = Duration::from_millis(5);
/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MAX_LINKS: usize = 40;
/// Ends a run whose table loops, which a table that a test has altered may do.
const MAX_STEPS: usize = 200;

// Without retries a save takes no row twice, and each retry adds at most two rows.
const _: () = assert!(SAVE_TABLE.len() + 2 * (MAX_RETRIES as usize) < MAX_STEPS, "a real save could be cut short");

/// A save in progress. Tests can step it one event at a time.
pub struct SaveRun<'a, D: Disk> {
    disk: &'a mut D,
    request: SaveRequest<'a>,
    machine: Machine<SaveState, SaveEvent, SaveEffect, SaveRefusal>,
    /// The request's path, with links followed.
    target: PathBuf,
    /// The permissions of the file being replaced, if there is one.
    access: Option<Access>,
    temporary: Option<Temporary<D::File>>,
    /// The content of the file being replaced, as last read.
    previous: Option<Fingerprint>,
    /// The last content whose validity was found out, and whether it is valid.
    judged: Option<(Fingerprint, bool)>,
    retries: u32,
    /// Why the new bytes are invalid.
    problems: Problems,
    /// The latest disk error.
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
            judged: request.known_valid.map(|fingerprint| (fingerprint, true)),
            request,
            access: None,
            temporary: None,
            previous: None,
            retries: 0,
            problems: Problems::default(),
            cause: None,
            verdict: None,
        }
    }

    /// The state machine's current state.
    pub fn state(&self) -> SaveState {
        self.machine.state()
    }

    /// Fires one event and performs the row's effects. Returns the next event, or `None` once the save has ended.
    pub fn fire(&mut self, event: SaveEvent) -> Result<Option<SaveEvent>, SaveRefusal> {
        self.verdict = None;
        for &effect in self.machine.fire(event)? {
            match self.perform(effect) {
                Ok(true) => {}
                Ok(false) => return Ok(Some(SaveEvent::Declined)),
                Err(error) => {
                    let can_retry = error.kind() == io::ErrorKind::ResourceBusy && self.retries < MAX_RETRIES;
                    self.cause = Some(error);
                    return Ok(Some(if can_retry { SaveEvent::Locked } else { SaveEvent::Failed }));
                }
            }
        }
        Ok(self.verdict.is_none().then_some(SaveEvent::Done))
    }

    /// Runs the whole save.
    pub fn run(mut self) -> Result<SaveOutcome, SaveError> {
        self.run_to_end();
        self.finish()
    }

    /// Runs the whole save but keeps `self`, so that a test can inspect the final state before
    /// [`finish`](Self::finish).
    pub fn run_to_end(&mut self) {
        let mut event = SaveEvent::Begin;
        for _ in 0..MAX_STEPS {
            let Ok(Some(next)) = self.fire(event) else { break };
            event = next;
        }
    }

    /// Converts the last row's verdict into the save's result.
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

    /// Returns `Ok(false)` if the effect is a check and the check failed.
    fn perform(&mut self, effect: SaveEffect) -> io::Result<bool> {
        let disk = &mut *self.disk;
        match effect {
            SaveEffect::Validate => return Ok(self.validate()),
            SaveEffect::Inspect => return self.inspect(),
            SaveEffect::Compare => return self.compare(),
            SaveEffect::BackUp if self.judged.is_some_and(|(it, is_valid)| Some(it) == self.previous && !is_valid) => {
                return Ok(false);
            }
            SaveEffect::BackUp => self.keep_previous(|previous, disk| previous.add_generation(disk))?,
            SaveEffect::SetAside => self.keep_previous(|previous, disk| previous.set_aside(disk))?,
            SaveEffect::CreateTemporary => {
                create_folders(disk, folder_of(&self.target), self.request.anchor)?;
                self.temporary = Some(Temporary::create(disk, &self.target)?);
            }
            SaveEffect::ClearLeftovers => require_temporary(&mut self.temporary)?.remove_stale(disk, &self.target)?,
            SaveEffect::WriteTemporary => {
                let file = require_temporary(&mut self.temporary)?.with_access(disk, self.access)?;
                self.request.content.write(&mut |piece| write_all(disk, file, piece))?;
            }
            SaveEffect::SyncTemporary => require_temporary(&mut self.temporary)?.sync(disk)?,
            SaveEffect::Rename => {
                require_temporary(&mut self.temporary)?.rename(disk, &self.target)?;
                if let Some(mut renamed) = self.temporary.take() {
                    renamed.close(disk);
                }
            }
            SaveEffect::SyncFolder => sync_folder(disk, folder_of(&self.target))?,
            SaveEffect::Wait => {
                // The jitter keeps two saves that collided from colliding again.
                let wait = FIRST_WAIT * 2_u32.pow(self.retries.min(MAX_RETRIES));
                let jitter = wait * (disk.random() % 100) as u32 / 100;
                disk.sleep(wait + jitter);
                self.retries += 1;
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
        let verdict = match self.request.content {
            Content::Bytes(bytes) => (self.request.validate)(bytes),
            Content::Pieces(pieces) => pieces.validate(),
        };
        match verdict {
            Ok(()) => true,
            Err(problems) => {
                self.problems = problems;
                false
            }
        }
    }

    /// Resolves the target, and returns whether it may be written.
    fn inspect(&mut self) -> io::Result<bool> {
        let (target, access) = follow_links(self.disk, self.request.path)?;
        self.target = target;
        self.access = access;
        let Some(access) = access else { return Ok(true) };
        if access.is_read_only() {
            return Ok(false);
        }
        // A rename needs no permission on the file itself, so without this probe another user's file would be replaced.
        match self.disk.probe_write(&self.target) {
            Err(error) if is_denied(&error) => Ok(false),
            result => if_present(result).map(|_| true),
        }
    }

    /// Reads the target, and returns whether it is safe to overwrite.
    fn compare(&mut self) -> io::Result<bool> {
        if self.request.expected == Expected::Anything && self.request.backup.is_none() {
            return Ok(true);
        }
        self.previous = if_present(fingerprint_of(self.disk, &self.target))?;
        let is_unjudged = self.previous.is_some() && self.previous != self.judged.map(|(it, _)| it);
        if is_unjudged && self.request.backup.is_some() && self.may_replace_previous() {
            // A version that some other program wrote can only be validated whole, as when it is opened.
            let bytes = if_present(self.disk.read(&self.target))?;
            self.judged = bytes.map(|bytes| (Fingerprint::of(&bytes), (self.request.validate)(&bytes).is_ok()));
            self.previous = self.judged.map(|(it, _)| it);
        }
        let may_replace = self.may_replace_previous();
        // The next comparison expects this content, so even a forced save replaces only the version that it backed up.
        self.request.expected = self.previous.map_or(Expected::Nothing, Expected::Content);
        Ok(may_replace)
    }

    /// Nothing is lost by writing where the file has been deleted, or where it already equals the new bytes.
    fn may_replace_previous(&self) -> bool {
        self.previous.is_none_or(|found| {
            [Expected::Anything, Expected::Content(found)].contains(&self.request.expected)
                || found == self.request.content.fingerprint()
        })
    }

    /// Does nothing if there is no previous version, or the request keeps no backups.
    fn keep_previous(&mut self, store: fn(&Previous, &mut D) -> io::Result<bool>) -> io::Result<()> {
        let (Some(fingerprint), Some(newest)) = (self.previous, self.request.backup) else { return Ok(()) };
        let anchor = self.request.anchor;
        if !store(&Previous { file: &self.target, fingerprint, access: self.access, newest, anchor }, self.disk)? {
            // The file has changed. Even if it changes back, it has no backup, so the next comparison must decline.
            self.request.expected = Expected::Nothing;
        }
        Ok(())
    }
}

fn require_temporary<F>(temporary: &mut Option<Temporary<F>>) -> io::Result<&mut Temporary<F>> {
    temporary.as_mut().ok_or_else(|| io::Error::other("there is no temporary file"))
}

fn is_denied(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}

/// Follows symbolic links to the real file, and returns its path and, if it exists, its permissions. Replacing that
/// file leaves the links intact.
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
