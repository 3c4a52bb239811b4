//! The core's disk seam on a [`Volume`], with a saboteur who sees each call first.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use jarvig_core::internal::disk::{Access, Disk, Entry, Metadata, write_all};
use jarvig_core::internal::save::Fingerprint;
use jarvig_spec::save::Stage;

use super::volume::{Inode, Node, USUAL_MODE, Volume};

/// How long another program holds a file "for a moment".
pub const BRIEF_LOCK: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Look,
    Read,
    List,
    ProbeWrite,
    CreateFolder,
    Create,
    IsHeld,
    SetAccess,
    Write,
    Sync,
    Rename,
    Remove,
    SyncFolder,
}

/// One call to the disk.
#[derive(Clone, Debug)]
pub struct Call {
    /// How many came before it.
    pub number: usize,
    pub operation: Operation,
    /// The file or folder. For a rename, the new name.
    pub path: PathBuf,
    /// The model's stage that it serves, judged by what it touches.
    pub stage: Stage,
    /// How long the save has slept so far.
    pub time: Duration,
}

/// What a saboteur can do to a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Error(ErrorKind),
    /// A write takes only some of the bytes. Other calls are not affected.
    ShortWrite,
}

pub const FULL: Trouble = Trouble::Error(ErrorKind::StorageFull);
pub const IO_ERROR: Trouble = Trouble::Error(ErrorKind::Other);
pub const DENIED: Trouble = Trouble::Error(ErrorKind::PermissionDenied);
pub const LOCKED: Trouble = Trouble::Error(ErrorKind::ResourceBusy);

pub type Saboteur<'a> = &'a mut dyn FnMut(&Call, &mut Volume) -> Option<Trouble>;

pub struct SimulatedDisk<'a> {
    volume: &'a mut Volume,
    saboteur: Saboteur<'a>,
    /// The file that is being saved.
    target: &'a Path,
    /// How far the save has come, judged by its calls.
    progress: Stage,
    calls: usize,
    time: Duration,
}

#[derive(Clone)]
pub struct OpenFile {
    pub index: usize,
    path: PathBuf,
}

impl<'a> SimulatedDisk<'a> {
    pub fn new(volume: &'a mut Volume, target: &'a Path, saboteur: Saboteur<'a>) -> Self {
        Self { volume, saboteur, target, progress: Stage::Write, calls: 0, time: Duration::ZERO }
    }

    fn stage_of(&self, operation: Operation, path: &Path) -> Stage {
        // A link and its target have one name here; backups have it too, but lie elsewhere.
        let is_target = path.file_name() == self.target.file_name() && !path.iter().any(|part| part == "Backup");
        match operation {
            Operation::Rename if is_target => Stage::Rename,
            _ if is_target => Stage::Check,
            Operation::Sync if self.progress == Stage::Write => Stage::Sync,
            _ => self.progress,
        }
    }

    /// Lets the saboteur at a call. `Ok(true)` asks for a short write.
    fn enter(&mut self, operation: Operation, path: &Path) -> io::Result<bool> {
        let stage = self.stage_of(operation, path);
        let call = Call { number: self.calls, operation, path: path.to_owned(), stage, time: self.time };
        self.calls += 1;
        let trouble = (self.saboteur)(&call, self.volume);
        if let Some(Trouble::Error(kind)) = trouble {
            return Err(kind.into());
        }
        match stage {
            Stage::Sync => self.progress = Stage::BackUp,
            Stage::Rename => self.progress = Stage::SyncFolder,
            _ => {}
        }
        Ok(trouble.is_some())
    }

    fn node(&self, path: &Path) -> io::Result<Node> {
        self.volume.node(path).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn file(&self, path: &Path) -> io::Result<&Inode> {
        self.volume.file(path).ok_or(ErrorKind::NotFound.into())
    }

    fn add(&mut self, path: &Path, node: Node) -> io::Result<()> {
        self.node(path.parent().unwrap_or(path))?;
        if self.volume.node(path).is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.volume.change(None, Some(path), node);
        Ok(())
    }
}

impl Disk for SimulatedDisk<'_> {
    type File = OpenFile;

    fn entry(&mut self, path: &Path) -> io::Result<Entry> {
        self.enter(Operation::Look, path)?;
        Ok(match self.node(path)? {
            Node::Folder => Entry::Folder,
            Node::Link(_) => Entry::Link,
            Node::File(index) => Entry::File(Access { mode: self.volume.files[index].mode, owner: None }),
        })
    }

    /// Files count as a second apart, in the order that they were made.
    fn metadata(&mut self, path: &Path) -> io::Result<Metadata> {
        self.enter(Operation::Look, path)?;
        let index = self.volume.find(path).ok_or(ErrorKind::NotFound)?;
        let length = self.volume.files[index].bytes.len() as u64;
        Ok(Metadata { length, modified: UNIX_EPOCH + Duration::from_secs(index as u64) })
    }

    fn read_link(&mut self, path: &Path) -> io::Result<PathBuf> {
        self.enter(Operation::Look, path)?;
        let Node::Link(target) = self.node(path)? else { return Err(ErrorKind::InvalidInput.into()) };
        Ok(target)
    }

    fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.enter(Operation::Read, path)?;
        Ok(self.file(path)?.bytes.to_vec())
    }

    /// The read serves the copy's stage. The bytes go in two pieces, so that trouble can come between them.
    fn copy(&mut self, from: &Path, to: &mut OpenFile) -> io::Result<io::Result<Fingerprint>> {
        let bytes = match self.enter(Operation::Read, &to.path).and_then(|_| self.file(from)) {
            Ok(file) => file.bytes.clone(),
            Err(cause) => return Ok(Err(cause)),
        };
        bytes.chunks(bytes.len() / 2 + 1).try_for_each(|piece| write_all(self, to, piece))?;
        Ok(Ok(Fingerprint::of(&bytes)))
    }

    fn list(&mut self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.enter(Operation::List, folder)?;
        self.node(folder)?;
        let inside = self.volume.paths().filter(|path| path.parent() == Some(folder));
        Ok(inside.filter_map(Path::file_name).map(OsString::from).collect())
    }

    /// As for an administrator, a read-only mode is no obstacle here: the save must look at the mode itself.
    fn probe_write(&mut self, path: &Path) -> io::Result<()> {
        self.enter(Operation::ProbeWrite, path)?;
        self.file(path).map(drop)
    }

    fn create_folder(&mut self, path: &Path) -> io::Result<()> {
        self.enter(Operation::CreateFolder, path)?;
        self.add(path, Node::Folder)
    }

    fn create_new(&mut self, path: &Path) -> io::Result<OpenFile> {
        self.enter(Operation::Create, path)?;
        let index = self.volume.files.len();
        self.add(path, Node::File(index))?;
        self.volume.files.push(Inode { mode: USUAL_MODE, held: true, ..Inode::default() });
        Ok(OpenFile { index, path: path.to_owned() })
    }

    fn is_locked(&mut self, path: &Path) -> io::Result<bool> {
        self.enter(Operation::IsHeld, path)?;
        Ok(self.file(path)?.held)
    }

    fn duplicate(&mut self, file: &OpenFile) -> io::Result<OpenFile> {
        self.enter(Operation::Look, &file.path).map(|_| file.clone())
    }

    fn set_access(&mut self, file: &mut OpenFile, access: Access) -> io::Result<()> {
        self.enter(Operation::SetAccess, &file.path)?;
        self.volume.files[file.index].mode = access.mode;
        Ok(())
    }

    fn write(&mut self, file: &mut OpenFile, bytes: &[u8]) -> io::Result<usize> {
        let length = if self.enter(Operation::Write, &file.path)? { bytes.len().div_ceil(2) } else { bytes.len() };
        let inode = &mut self.volume.files[file.index];
        Arc::make_mut(&mut inode.bytes).extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn sync(&mut self, file: &mut OpenFile) -> io::Result<()> {
        let result = self.enter(Operation::Sync, &file.path);
        let inode = &mut self.volume.files[file.index];
        inode.lost_write |= result.is_err();
        if !inode.lost_write {
            inode.synced = inode.bytes.len();
        }
        result.map(drop)
    }

    fn close(&mut self, file: OpenFile) {
        self.volume.files[file.index].held = false;
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        assert_eq!(from.parent(), to.parent(), "only a rename within one folder is atomic everywhere");
        self.enter(Operation::Rename, to)?;
        self.node(from).map(|node| self.volume.change(Some(from), Some(to), node))
    }

    fn remove(&mut self, path: &Path) -> io::Result<()> {
        self.enter(Operation::Remove, path)?;
        self.node(path).map(|node| self.volume.change(Some(path), None, node))
    }

    fn sync_folder(&mut self, folder: &Path) -> io::Result<()> {
        self.enter(Operation::SyncFolder, folder)?;
        self.node(folder).map(|_| self.volume.sync_folder(folder))
    }

    fn sleep(&mut self, time: Duration) {
        self.time += time;
    }

    fn random(&mut self) -> u64 {
        self.volume.files.len() as u64
    }
}
