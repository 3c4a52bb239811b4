//! The level's file on the disk.

use super::{Content, State};

/// What a reader finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum File {
    /// A valid level.
    Sound(Content),
    /// Something that is not a level.
    Damaged,
    /// Nothing.
    #[default]
    Missing,
}

impl File {
    /// The level in it, if it is sound.
    pub fn content(self) -> Option<Content> {
        match self {
            File::Sound(content) => Some(content),
            File::Damaged | File::Missing => None,
        }
    }
}

/// The file, now and as it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LevelFile {
    /// What a reader finds now.
    pub now: File,
    /// After unsynced saves: what it durably held before them, which a power cut may bring back.
    pub earlier: Option<File>,
    /// What it held when it was last sound. Other programs work from this.
    pub last_sound: Content,
}

impl LevelFile {
    pub(super) fn holding(content: Content) -> Self {
        Self { now: File::Sound(content), earlier: None, last_sound: content }
    }
}

impl State {
    /// A write or a deletion that is durable at once.
    pub(super) fn write_file(&mut self, now: File) {
        self.file = LevelFile { now, earlier: None, last_sound: now.content().unwrap_or(self.file.last_sound) };
        self.touched = true;
    }

    pub(super) fn write_file_unsynced(&mut self, content: Content) {
        let durable = self.file.earlier.unwrap_or(self.file.now);
        self.write_file(File::Sound(content));
        self.file.earlier = Some(durable);
    }
}
