//! A computer for sessions to run on: one simulated disk, and processes whose background jobs run only when told to.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jarvig_core::internal::disk::{Access, Disk, Entry, Metadata};
use jarvig_core::internal::save::SavedPaths;
use jarvig_core::internal::session::System;
use jarvig_core::internal::task::{Task, TaskResult, lock};
use jarvig_core::{Problems, Project};

use crate::save::simulated_disk::{Call, FULL, IO_ERROR, OpenFile, Operation, SimulatedDisk, Trouble};
use crate::save::volume::Volume;

/// How a kind of file system departs from a local one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FileSystem {
    #[default]
    Local,
    /// A share that answers each sync of a folder with an I/O error. Its server keeps names safe by itself.
    SyncsNoFolder,
    /// A share that syncs nothing.
    SyncsNothing,
    /// A virtual machine's shared folder.
    RenamesNoOpenFile,
    /// NFS with no lock manager.
    HasNoLocks,
}

#[derive(Clone, Default)]
pub struct Hardware {
    pub volume: Volume,
    pub file_system: FileSystem,
    pub is_full: bool,
    /// No file that is a journal can be created or written.
    pub refuses_journals: bool,
}

#[derive(Clone, Default)]
pub struct Computer(Arc<Mutex<Hardware>>);

impl Computer {
    pub fn new(hardware: Hardware) -> Self {
        Self(Arc::new(Mutex::new(hardware)))
    }

    pub fn hardware(&self) -> MutexGuard<'_, Hardware> {
        lock(&self.0)
    }

    /// A sound computer with a copy of the disk, as it would be if every program were killed now.
    pub fn after_killing_all(&self) -> Self {
        let mut volume = self.hardware().volume.clone();
        for file in &mut volume.files {
            file.held = false;
        }
        Self::new(Hardware { volume, ..Hardware::default() })
    }

    pub fn start_process(&self) -> Process {
        Process { computer: self.clone(), state: Arc::default(), is_worker: false }
    }
}

/// What can befall a process at one of its calls to the disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    CallFails,
    /// A write takes half of its bytes, and the next call fails.
    TornWrite,
    /// Only a background job does this, so the editor's own calls are not counted.
    Panic,
    Killed,
    /// The next sync of the folder of levels fails.
    LevelsNotSynced,
}

#[derive(Clone)]
pub struct Process {
    computer: Computer,
    state: Arc<Mutex<ProcessState>>,
    is_worker: bool,
}

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct ProcessState {
    /// Jobs that have been started and have done nothing yet, with their activities.
    jobs: Vec<(&'static str, Job)>,
    /// A mishap, and how many calls go well before it.
    planned: Option<(Mishap, usize)>,
    is_dead: bool,
    /// How often the editor's own thread has waited for a sync.
    stalls: usize,
}

/// The two kinds of job that a session runs side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lane {
    File,
    Journal,
}

impl Lane {
    fn of(activity: &str) -> Self {
        if activity.contains("journal") { Self::Journal } else { Self::File }
    }
}

impl Process {
    pub fn plan(&self, mishap: Option<(Mishap, usize)>) {
        lock(&self.state).planned = mishap;
    }

    /// From now on nothing that the process does reaches the disk.
    pub fn kill(&self) {
        lock(&self.state).is_dead = true;
    }

    pub fn is_dead(&self) -> bool {
        lock(&self.state).is_dead
    }

    pub fn stalls(&self) -> usize {
        lock(&self.state).stalls
    }

    /// Runs the job of this lane that was started last. Returns false if there is none.
    pub fn run_job(&self, lane: Lane) -> bool {
        let newest = lock(&self.state).jobs.iter().rposition(|(activity, _)| Lane::of(activity) == lane);
        newest.map(|at| self.run_job_at(at)).is_some()
    }

    fn run_job_at(&self, at: usize) {
        let (_, job) = lock(&self.state).jobs.remove(at);
        job();
    }

    /// Counts a call towards the planned mishap, and returns the mishap when it is due.
    fn mishap_at(&self, call: &Call) -> Option<Mishap> {
        let mut state = lock(&self.state);
        if state.is_dead {
            return Some(Mishap::Killed);
        }
        state.stalls +=
            usize::from(!self.is_worker && matches!(call.operation, Operation::Sync | Operation::SyncFolder));
        let (mishap, calls_left) = state.planned?;
        let counts = match mishap {
            Mishap::Panic => self.is_worker,
            Mishap::TornWrite => call.operation == Operation::Write,
            Mishap::LevelsNotSynced => call.operation == Operation::SyncFolder && call.path.ends_with("Levels"),
            Mishap::CallFails | Mishap::Killed => true,
        };
        if counts && calls_left == 0 {
            state.planned = (mishap == Mishap::TornWrite).then_some((Mishap::CallFails, 0));
            state.is_dead = mishap == Mishap::Killed;
            return Some(mishap);
        }
        state.planned = Some((mishap, calls_left - usize::from(counts)));
        None
    }

    fn call<T>(&self, call: impl FnOnce(&mut SimulatedDisk) -> T) -> T {
        let mut hardware = self.computer.hardware();
        let Hardware { volume, file_system, is_full, refuses_journals } = &mut *hardware;
        let mut saboteur = |call: &Call, volume: &mut Volume| {
            let takes_room = matches!(call.operation, Operation::Create | Operation::CreateFolder | Operation::Write);
            let is_journal = call.path.extension().is_some_and(|extension| extension == "journal");
            match (self.mishap_at(call), *file_system, call.operation) {
                // Unlike `panic!`, this prints nothing.
                (Some(Mishap::Panic), ..) => std::panic::resume_unwind(Box::new("a planted bug")),
                (Some(Mishap::TornWrite), ..) => Some(Trouble::ShortWrite),
                // After any other error the save would try again, to learn whether the disk syncs folders at all.
                (Some(Mishap::LevelsNotSynced), ..) => Some(FULL),
                (Some(_), ..) => Some(IO_ERROR),
                _ if takes_room && (*is_full || *refuses_journals && is_journal) => Some(FULL),
                (_, FileSystem::SyncsNoFolder, Operation::SyncFolder) => {
                    volume.sync_folder(&call.path);
                    Some(IO_ERROR)
                }
                (_, FileSystem::SyncsNothing, Operation::Sync) | (_, FileSystem::HasNoLocks, Operation::IsHeld) => {
                    Some(Trouble::Error(ErrorKind::Unsupported))
                }
                _ => None,
            }
        };
        call(&mut SimulatedDisk::new(volume, Path::new(""), &mut saboteur))
    }
}

/// An open file, which its duplicates share. As with a real one, dropping the last of them ends the lock.
pub struct Handle {
    file: OpenFile,
    computer: Computer,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.computer.hardware().volume.files[self.file.index].held = false;
    }
}

impl Disk for Process {
    type File = Arc<Handle>;

    fn entry(&mut self, path: &Path) -> io::Result<Entry> {
        self.call(|disk| disk.entry(path))
    }

    fn metadata(&mut self, path: &Path) -> io::Result<Metadata> {
        self.call(|disk| disk.metadata(path))
    }

    fn read_link(&mut self, path: &Path) -> io::Result<PathBuf> {
        self.call(|disk| disk.read_link(path))
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.call(|disk| disk.read(path))
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.call(|disk| disk.list(folder))
    }

    fn probe_write(&mut self, path: &Path) -> io::Result<()> {
        self.call(|disk| disk.probe_write(path))
    }

    fn create_folder(&mut self, path: &Path) -> io::Result<()> {
        self.call(|disk| disk.create_folder(path))
    }

    fn create_new(&mut self, path: &Path) -> io::Result<Self::File> {
        let file = self.call(|disk| disk.create_new(path))?;
        Ok(Arc::new(Handle { file, computer: self.computer.clone() }))
    }

    fn is_locked(&mut self, path: &Path) -> io::Result<bool> {
        self.call(|disk| disk.is_locked(path))
    }

    fn duplicate(&mut self, handle: &Self::File) -> io::Result<Self::File> {
        self.call(|disk| disk.duplicate(&handle.file)).map(|_| handle.clone())
    }

    fn set_access(&mut self, handle: &mut Self::File, access: Access) -> io::Result<()> {
        self.call(|disk| disk.set_access(&mut handle.file.clone(), access))
    }

    fn write(&mut self, handle: &mut Self::File, bytes: &[u8]) -> io::Result<usize> {
        self.call(|disk| disk.write(&mut handle.file.clone(), bytes))
    }

    fn sync(&mut self, handle: &mut Self::File) -> io::Result<()> {
        self.call(|disk| disk.sync(&mut handle.file.clone()))
    }

    fn close(&mut self, handle: Self::File) {
        drop(handle);
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let hardware = self.computer.hardware();
        if hardware.file_system == FileSystem::RenamesNoOpenFile && hardware.volume.file(from).is_some_and(|it| it.held)
        {
            return Err(ErrorKind::ResourceBusy.into());
        }
        drop(hardware);
        self.call(|disk| disk.rename(from, to))
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        self.call(|disk| disk.remove(path))
    }

    fn sync_folder(&mut self, folder: &Path) -> io::Result<()> {
        self.call(|disk| disk.sync_folder(folder))
    }

    fn sleep(&mut self, _: Duration) {}

    fn random(&mut self) -> u64 {
        self.call(|disk| disk.random())
    }
}

impl System for Process {
    fn spawn<T: Send + 'static>(
        &self,
        activity: &'static str,
        work: impl FnOnce(&mut Self) -> T + Send + 'static,
    ) -> Task<T> {
        let mut worker = Self { is_worker: true, ..self.clone() };
        let (task, job) = Task::deferred(activity, move || work(&mut worker));
        lock(&self.state).jobs.push((activity, job));
        task
    }

    /// Jobs on the file go first, so that a mishap that is planned for one befalls it.
    fn wait_for<T>(&self, task: Task<T>) -> TaskResult<T> {
        while !task.is_finished() {
            assert!(self.run_job(Lane::File) || self.run_job(Lane::Journal), "no job will finish this task");
        }
        task.wait()
    }

    /// Each folder at the top of the disk is a project.
    fn saved_paths(&self, path: &Path) -> SavedPaths {
        SavedPaths::within(path, &path.iter().take(2).collect::<PathBuf>())
    }

    fn project_of(&self, _: &Path) -> Result<Option<Project>, Problems> {
        Ok(None)
    }
}
