//! Level files: reading, checking and writing.

mod entity_text;
mod read;
mod structure;
mod templates;
mod write;

pub(crate) use entity_text::json_with_every_key;
pub use entity_text::{entity_from_json, entity_to_json, header_from_json, header_to_json};
pub(crate) use entity_text::{read_entity, write_entity};
pub use read::parse_with_camera_table;
pub(crate) use read::{EntityOffsets, read_level};
pub(crate) use structure::{Checker, Site};

use crate::format::problem::Problems;
use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene, WorldId};

/// An authored level: what a `.jarviglevel` file holds, and always valid.
///
/// It dereferences to a [`Scene`] for reading. To change it, make a [`SceneWorld`](crate::SceneWorld) of it. Clones
/// share their data, so a clone costs the same at any size.
///
/// ```
/// use jarvig_core::LevelDocument;
///
/// let level = LevelDocument::lit("Yard");
/// let bytes = level.to_bytes();
/// assert_eq!(LevelDocument::parse(&bytes)?, level);
/// # Ok::<(), jarvig_core::Problems>(())
/// ```
#[derive(Debug)]
pub struct LevelDocument {
    scene: Scene,
}

impl LevelDocument {
    /// Reads a level's text. On failure it gives every problem found.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        Self::parse_with_warnings(bytes).map(|(document, _)| document)
    }

    /// As [`parse`](Self::parse), also giving the warnings of a level that is valid.
    pub fn parse_with_warnings(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        read_level(bytes, |_, _, _| {})
    }

    /// The file's canonical text.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::write_level(&self.scene)
    }

    /// Checks and joins a header and entities in file order, raising the version if they need it.
    #[doc(hidden)]
    pub fn assemble(header: LevelHeader, entities: impl IntoIterator<Item = Entity>) -> Result<Self, Problems> {
        structure::assemble(header, entities).map(|scene| Self { scene })
    }

    pub(crate) fn of(scene: &Scene) -> Self {
        Self { scene: scene.share(WorldId::NONE) }
    }
}

impl Clone for LevelDocument {
    fn clone(&self) -> Self {
        Self::of(&self.scene)
    }
}

/// Equal documents hold the same values in the same order.
impl PartialEq for LevelDocument {
    fn eq(&self, other: &Self) -> bool {
        self.header_as_saved() == other.header_as_saved()
            && self.entity_count() == other.entity_count()
            && self.entities().zip(other.entities()).all(|(ours, theirs)| ours.same_as(theirs))
    }
}

impl std::ops::Deref for LevelDocument {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}
