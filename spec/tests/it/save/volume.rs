//! A file system in memory that keeps apart what programs see and what is safely on the platter.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const USUAL_MODE: u32 = 0o644;

/// What a name stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Folder,
    Link(PathBuf),
    /// An index into the volume's files.
    File(usize),
}

#[derive(Clone, Default)]
pub struct Inode {
    pub bytes: Arc<Vec<u8>>,
    pub mode: u32,
    /// How many of the bytes are on the platter.
    pub synced: usize,
    /// A sync has failed. As in Linux, a later one may then succeed without writing the data.
    pub lost_write: bool,
    /// A living process has it open.
    pub held: bool,
}

/// A change to a folder's names. It reaches the platter whole or not at all.
#[derive(Clone, Debug)]
pub struct Change {
    pub removes: Option<Arc<Path>>,
    pub adds: Option<Arc<Path>>,
    pub node: Node,
}

impl Change {
    fn is_in(&self, folder: &Path) -> bool {
        self.removes.iter().chain(&self.adds).any(|path| path.parent() == Some(folder))
    }

    fn apply(&self, names: &mut Names) {
        if let Some(path) = &self.removes {
            names.remove(path);
        }
        if let Some(path) = &self.adds {
            names.insert(path.clone(), self.node.clone());
        }
    }
}

/// What a loss of power does to the bytes that were not synced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Lands,
    Vanishes,
    /// The file has its full length, but the second half of those bytes is zeros.
    Tears,
}

type Names = BTreeMap<Arc<Path>, Node>;

#[derive(Clone, Default)]
pub struct Volume {
    pub files: Vec<Inode>,
    names: Names,
    names_on_platter: Names,
    /// Changes to names that no sync of their folder has followed, oldest first.
    pub pending: Vec<Change>,
}

impl Volume {
    pub fn node(&self, path: &Path) -> Option<&Node> {
        self.names.get(path)
    }

    /// The file that `path` leads to, through links.
    pub fn find(&self, path: &Path) -> Option<usize> {
        match self.node(path)? {
            Node::Folder => None,
            Node::Link(target) => self.find(target),
            Node::File(file) => Some(*file),
        }
    }

    pub fn file(&self, path: &Path) -> Option<&Inode> {
        Some(&self.files[self.find(path)?])
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.names.keys().map(|path| &**path)
    }

    pub fn change(&mut self, removes: Option<&Path>, adds: Option<&Path>, node: Node) {
        let change = Change { removes: removes.map(Arc::from), adds: adds.map(Arc::from), node };
        change.apply(&mut self.names);
        self.pending.push(change);
    }

    pub fn sync_folder(&mut self, folder: &Path) {
        for change in self.pending.extract_if(.., |change| change.is_in(folder)) {
            change.apply(&mut self.names_on_platter);
        }
    }

    /// Gives `path` a meaning that is on the platter at once, with the folders that lead to it.
    pub fn install(&mut self, path: &Path, node: Node) {
        let folders = path.ancestors().skip(1).map(|folder| (folder, Node::Folder));
        for (path, node) in folders.chain([(path, node)]) {
            self.names.insert(path.into(), node.clone());
            self.names_on_platter.insert(path.into(), node);
        }
    }

    /// Writes a file as a careful program would: it is on the platter at once.
    pub fn install_file(&mut self, path: &Path, bytes: Vec<u8>, mode: u32) {
        self.files.push(Inode { synced: bytes.len(), bytes: bytes.into(), mode, ..Inode::default() });
        self.install(path, Node::File(self.files.len() - 1));
    }

    /// Moves a file, or a folder with all that it holds, or with no `to` deletes it. That is on the platter at once.
    pub fn relocate(&mut self, from: &Path, to: Option<&Path>) {
        let moved = |path: Arc<Path>| match path.strip_prefix(from) {
            Ok(rest) => Some(Arc::from(to?.iter().chain(rest).collect::<PathBuf>())),
            Err(_) => Some(path),
        };
        for names in [&mut self.names, &mut self.names_on_platter] {
            *names = std::mem::take(names).into_iter().filter_map(|(path, node)| Some((moved(path)?, node))).collect();
        }
        for change in &mut self.pending {
            change.removes = change.removes.take().and_then(moved);
            change.adds = change.adds.take().and_then(moved);
        }
    }

    /// The volume as it is found after a loss of power, if only the pending changes that `lands` picks were written.
    pub fn after_outage(&self, lands: impl Fn(usize, &Change) -> bool, fate: Fate) -> Self {
        let mut names = self.names_on_platter.clone();
        for (_, change) in self.pending.iter().enumerate().filter(|&(at, change)| lands(at, change)) {
            change.apply(&mut names);
        }
        // A folder that vanished takes all that it held.
        for change in self.pending.iter().filter(|change| change.node == Node::Folder) {
            if let Some(folder) = change.adds.as_ref().filter(|&folder| !names.contains_key(folder)) {
                names.retain(|path, _| !path.starts_with(folder));
            }
        }
        let files = self.files.iter().map(|file| file.after_outage(fate)).collect();
        Self { files, names_on_platter: names.clone(), names, pending: Vec::new() }
    }
}

impl Inode {
    fn after_outage(&self, fate: Fate) -> Self {
        let mut bytes = self.bytes.clone();
        match fate {
            _ if self.synced == bytes.len() => {}
            Fate::Lands => {}
            Fate::Vanishes => Arc::make_mut(&mut bytes).truncate(self.synced),
            Fate::Tears => Arc::make_mut(&mut bytes)[self.synced.midpoint(self.bytes.len())..].fill(0),
        }
        Self { synced: bytes.len(), bytes, mode: self.mode, ..Self::default() }
    }
}
