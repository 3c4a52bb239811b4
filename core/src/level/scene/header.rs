//! Everything in a level file except its entities.

use uuid::Uuid;

use super::Organization;
use crate::format::fields::declare::record;
use crate::format::fields::{Rules, Stream, Tag, UnknownKeys};
use crate::level::component::{ComponentKind, LevelSettings};

record! {
    /// A JARVIG level.
    pub struct LevelHeader {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1, 2, 3, 4, 5, 6, 101]);
        /// The level's identity.
        level_uuid: Uuid = Uuid::nil();
        /// The level's name.
        name: String = String::new();
        /// The sky, the probe policy and the startup camera.
        world_settings: LevelSettings = LevelSettings::default();
        /// The entities, in any order: a child may come before its parent.
        entities: Stream = Stream;
        /// Locks and folders.
        organization: Organization = Organization::default(), optional();
    }
    private {
        unknown: UnknownKeys,
    }
}

impl Rules for LevelHeader {
    fn omits(&self, key: &str) -> bool {
        key == "organization" && self.has_no_organization()
    }
}

impl LevelHeader {
    /// The newest version of the original engine's that is read.
    pub const NEWEST_ORIGINAL_VERSION: u32 = 6;
    pub const NEWEST_VERSION: u32 = 101;
    pub const TAGS: &[Tag] = &[Tag::Text("schema", "jarvig.level")];
}

const _: () = {
    let mut index = 0;
    while index < ComponentKind::SINCE_VERSIONS.len() {
        let since = ComponentKind::SINCE_VERSIONS[index];
        assert!(since <= LevelHeader::NEWEST_VERSION, "a level with this component could be saved but not read");
        index += 1;
    }
};
