//! Everything in a level file except its entities.

use uuid::Uuid;

use super::Organization;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Stream, Tag, UnknownKeys};
use crate::level::component::{ComponentKind, LevelSettings};
use crate::level::prefab::Revisions;
use crate::limits;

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
        organization: Organization = Organization::default(), lenient();
        /// The revisions of prefabs that the level's instances were made of. Placing and syncing keep them.
        prefabs: Revisions = Revisions::default(), own();
    }
    private {
        is_prefab: bool,
        unknown: UnknownKeys,
    }
}

impl Rules for LevelHeader {
    fn check(&self, errors: &mut FieldErrors) {
        check_revisions(&self.prefabs, errors);
    }

    fn check_stored(&self, errors: &mut FieldErrors) {
        errors.0.extend(self.organization.stray_member());
    }

    fn omits(&self, key: &str) -> bool {
        key == "organization" && self.has_no_organization()
    }
}

impl LevelHeader {
    /// The newest version of the original engine's that is read.
    pub const NEWEST_ORIGINAL_VERSION: u32 = 6;
    pub(crate) const NEWEST_VERSION: u32 = 101;
    pub(crate) const TAGS: &[Tag] = &[Tag::Text("schema", "jarvig.level")];
    pub(crate) const PREFAB_TAGS: &[Tag] = &[Tag::Text("schema", Self::PREFAB_SCHEMA)];
    pub(crate) const PREFAB_SCHEMA: &str = "jarvig.prefab";

    pub(crate) fn tags(&self) -> &'static [Tag] {
        if self.is_prefab { Self::PREFAB_TAGS } else { Self::TAGS }
    }
}

pub(crate) fn check_revisions(prefabs: &Revisions, errors: &mut FieldErrors) {
    if !prefabs.is_object() {
        errors.add("prefabs", "must be an object");
    } else if prefabs.depth() >= limits::JSON_DEPTH {
        errors.add("prefabs", format!("would nest deeper than the limit of {} levels", limits::JSON_DEPTH));
    }
}

const _: () = {
    let mut index = 0;
    while index < ComponentKind::SINCE_VERSIONS.len() {
        let since = ComponentKind::SINCE_VERSIONS[index];
        assert!(since <= LevelHeader::NEWEST_VERSION, "a level with this component could be saved but not read");
        index += 1;
    }
};
