//! A level's canonical text as the content of a save, which gets it a piece at a time.

use std::cell::OnceCell;
use std::io;

use crate::format::problem::Problems;
use crate::level::document::LevelDocument;
use crate::save::{Fingerprint, Fingerprinter, Pieces, Sink};

pub struct LevelText<'a> {
    level: &'a LevelDocument,
    is_read_back: bool,
    fingerprint: OnceCell<Fingerprint>,
}

impl<'a> LevelText<'a> {
    /// Refuses a level that is too large for a file.
    pub fn of(level: &'a LevelDocument) -> Result<Self, Problems> {
        level.checked_length()?;
        Ok(Self { is_read_back: true, ..Self::unchecked(level) })
    }

    /// For a copy of a level that is in a file already. It is neither measured nor read back.
    pub fn unchecked(level: &'a LevelDocument) -> Self {
        Self { level, is_read_back: false, fingerprint: OnceCell::new() }
    }
}

impl Pieces for LevelText<'_> {
    fn validate(&self) -> Result<(), Problems> {
        if !self.is_read_back {
            return Ok(());
        }
        let mut checked = Fingerprinter::default();
        if self.level.reads_back(&mut |piece| checked.add(piece)) {
            self.fingerprint.get_or_init(|| checked.finish());
            return Ok(());
        }
        // Only a bug leads here. Reading the whole text finds each problem's place.
        LevelDocument::parse(&self.level.to_bytes()).map(drop)
    }

    fn fingerprint(&self) -> Fingerprint {
        *self.fingerprint.get_or_init(|| {
            let mut text = Fingerprinter::default();
            let _never_fails = self.write(&mut |piece| {
                text.add(piece);
                Ok(())
            });
            text.finish()
        })
    }

    fn known_fingerprint(&self) -> Option<Fingerprint> {
        self.fingerprint.get().copied()
    }

    fn write(&self, sink: Sink) -> io::Result<()> {
        self.level.write_pieces(sink)
    }
}
