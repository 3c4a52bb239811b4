//! A disk that forgets whatever was not synced when it loses power.

/// The bytes of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// A whole, valid level. Each revision has a higher number than those before it.
    Whole(u32),
    /// Not a level: empty, cut off or garbled.
    Damaged,
}

/// A file's permissions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// What a new file gets.
    #[default]
    Usual,
    /// Writable, but not what a new file gets.
    Private,
    /// Not writable.
    ReadOnly,
}

/// A file, apart from any name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct File {
    /// What a reader sees now.
    pub content: Content,
    /// Its permissions.
    pub mode: Mode,
    /// Whether the content is sure to outlast a loss of power.
    pub synced: bool,
}

impl File {
    /// A file that has been on the disk for a long time.
    pub fn settled(content: Content, mode: Mode) -> Self {
        Self { content, mode, synced: true }
    }

    pub(super) fn after(self, outage: Outage) -> Self {
        Self::settled(if self.synced || outage.data_lands { self.content } else { Content::Damaged }, self.mode)
    }
}

/// What a loss of power does to all that was not synced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outage {
    /// How many of the latest changes to each name never reach the disk.
    pub renames_lost: usize,
    /// Whether unsynced bytes reach the disk whole. If not, they vanish or tear.
    pub data_lands: bool,
}

/// A name in a folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    /// The file that a reader finds now.
    pub file: Option<File>,
    /// What it named earlier, since its folder was last synced, oldest first. A loss of power may bring any back.
    pub earlier: Vec<Option<File>>,
}

impl Name {
    /// A name that has been on the disk for a long time.
    pub fn settled(content: Content, mode: Mode) -> Self {
        Self { file: Some(File::settled(content, mode)), earlier: Vec::new() }
    }

    /// The bytes that a reader finds now.
    pub fn content(&self) -> Option<Content> {
        self.file.map(|file| file.content)
    }

    /// The permissions that a reader finds now.
    pub fn mode(&self) -> Option<Mode> {
        self.file.map(|file| file.mode)
    }

    pub(super) fn point_at(&mut self, file: Option<File>) {
        self.earlier.push(std::mem::replace(&mut self.file, file));
    }

    pub(super) fn sync_folder(&mut self) {
        self.earlier.clear();
    }

    pub(super) fn lose_power(&mut self, outage: Outage) {
        for file in self.earlier.drain(..).rev().take(outage.renames_lost) {
            self.file = file;
        }
        self.file = self.file.map(|file| file.after(outage));
    }
}
