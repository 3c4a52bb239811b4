//! Level documents: converting between a level file's bytes and a valid [`Scene`].
//!
//! A [`LevelDocument`] wraps a scene that has passed validation. `read` and `entities` stream entities from the text
//! into a scene, and reflection validates each one as it is read. `structure` then checks the rules that span several
//! entities. `write` produces the canonical text, `measure` finds its length first, and `read_back` checks it.
//! `entity_text` converts one entity or the header on its own, and `serialize` offers that to serde. `templates` makes
//! new levels, `prefab_file` has what differs for a prefab, and `derived_uuids` makes a generated one repeatable.
//!
//! This module does no I/O, and does not check that the models and textures that a level names exist.

mod derived_uuids;
mod entities;
mod entity_text;
mod measure;
mod prefab_file;
mod read;
mod read_back;
mod serialize;
mod structure;
mod templates;
mod write;

pub use entities::Reading;
pub use entity_text::{entity_from_json, entity_to_json, header_from_json, header_to_json};
pub(crate) use entity_text::{json_with_every_key, read_entity, read_stored_header, write_entity};
pub(crate) use prefab_file::PrefabHeader;
pub(crate) use read::{EntityOffsets, read_level};
pub use read::{parse_by, parse_with_camera_table};
pub(crate) use structure::{Checker, Site};

use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::level::entity::Entity;
use crate::level::scene::{LevelHeader, Scene, WorldId};
use crate::limits;
use crate::task::core_count;

/// Beyond this, the work that only one thread can do keeps the others waiting.
const MAX_THREADS: usize = 6;

/// An authored level: the content of a `.jarviglevel` file. It is always valid. It can hold a
/// [prefab](Scene::is_prefab) too.
///
/// It dereferences to a [`Scene`] for reading. To change it, make a [`SceneWorld`](crate::SceneWorld) from it. Clones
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
    /// Parses and validates a level file's bytes. The error lists every problem found.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        Self::parse_with_warnings(bytes).map(|(document, _)| document)
    }

    /// Like [`parse`](Self::parse), but also returns the warnings of a valid level.
    pub fn parse_with_warnings(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        read_level(bytes, |_, _, _| {})
    }

    /// The file's canonical text, however large. [`LevelFile`](crate::LevelFile) refuses to save a level that would be
    /// too large to open again.
    pub fn to_bytes(&self) -> Vec<u8> {
        write::write_level(&self.scene, None)
    }

    /// Like [`to_bytes`](Self::to_bytes), but refuses a level that is too large for a file, before making its text.
    pub(crate) fn try_to_bytes(&self) -> Result<Vec<u8>, Problems> {
        let length = self.checked_length()?;
        Ok(write::write_level(&self.scene, Some(length)))
    }

    /// Gives the canonical text to `sink` a piece at a time, and stops at its first error.
    pub(crate) fn write_pieces(&self, sink: &mut dyn FnMut(&[u8]) -> std::io::Result<()>) -> std::io::Result<()> {
        write::stream_level(&self.scene, &|_, _| Ok(()), sink)
    }

    /// Whether the canonical text would open again. If so, `sink` has had all of it, a piece at a time.
    pub(crate) fn reads_back(&self, sink: &mut dyn FnMut(&[u8])) -> bool {
        read_back::reads_back(&self.scene, sink)
    }

    /// The length of the canonical text, or an error if that is too large for a file.
    pub(crate) fn checked_length(&self) -> Result<usize, Problems> {
        let length = measure::text_length(&self.scene, limits::FILE_BYTES).ok_or_else(|| {
            Problem::error(too_large_for_a_file())
                .with_help("remove some terrains or entities, or split the level in two")
        })?;
        Ok(length as usize)
    }

    /// Builds and validates a level from a header and entities in file order. Raises the format version if the entities
    /// need a higher one.
    #[doc(hidden)]
    pub fn assemble(header: LevelHeader, entities: impl IntoIterator<Item = Entity>) -> Result<Self, Problems> {
        structure::assemble(header, entities).map(|scene| Self { scene })
    }

    pub(crate) fn without_unused_revisions(mut self) -> Self {
        let prefabs = self.header().prefabs.used_in(&[&self.scene]);
        self.scene.header = LevelHeader { prefabs, ..self.header().clone() }.into();
        self
    }

    /// See `Scene::tidied_header`.
    pub(crate) fn tidied(mut self, was_root: impl Fn(EntityUuid) -> bool) -> Self {
        if let Some(header) = self.tidied_header(was_root) {
            self.scene.header = header.into();
        }
        self
    }

    /// A snapshot of a scene, which must be valid.
    pub(crate) fn of(scene: &Scene) -> Self {
        Self { scene: scene.share(WorldId::NONE) }
    }
}

/// How many threads to use, where there is enough work for `wanted`.
fn thread_count(wanted: usize) -> usize {
    // Asking the system takes longer than reading a small level.
    if wanted < 2 { 1 } else { wanted.min(MAX_THREADS).min(core_count()) }
}

/// Why a level whose text passes [`limits::FILE_BYTES`] is refused.
fn too_large_for_a_file() -> String {
    format!("the level's text would be larger than the limit of {} GiB", limits::FILE_BYTES >> 30)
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
