//! What sets a prefab's file apart from a level's: its header, and that it has no World Settings.

use uuid::Uuid;

use super::LevelDocument;
use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::{FIRST_OWN_VERSION, Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Stream, UnknownKeys};
use crate::format::json::Layout;
use crate::format::problem::Problems;
use crate::level::component::{LevelSettings, WorldSettings};
use crate::level::entity::Entity;
use crate::level::prefab::Revisions;
use crate::level::scene::{LevelHeader, Organization, check_revisions};

pub(super) const PREFAB: Format = Format {
    noun: "prefab",
    tags: LevelHeader::PREFAB_TAGS,
    versions: Versions::Shared { original: 1, own: Some(FIRST_OWN_VERSION) },
    layout: Layout::Lines,
};

record! {
    /// A JARVIG prefab.
    pub struct PrefabHeader {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1, 101]);
        /// The prefab's identity.
        prefab_uuid: Uuid = Uuid::nil();
        /// The prefab's name.
        name: String = String::new();
        /// The entities, in any order. Each has a Transform.
        entities: Stream = Stream;
        /// Locks and folders.
        organization: Organization = Organization::default(), optional();
        /// The revisions of the prefabs that are nested in this one.
        prefabs: Revisions = Revisions::default(), own();
    }
    private {
        omits_organization: bool,
    }
}

impl Rules for PrefabHeader {
    fn check(&self, errors: &mut FieldErrors) {
        check_revisions(&self.prefabs, errors);
    }

    fn omits(&self, key: &str) -> bool {
        key == "organization" && self.omits_organization
    }
}

impl PrefabHeader {
    pub(super) fn of(header: &LevelHeader) -> Self {
        Self {
            format_version: header.format_version,
            prefab_uuid: header.level_uuid,
            name: header.name.clone(),
            entities: Stream,
            organization: header.organization.clone(),
            prefabs: header.prefabs.clone(),
            omits_organization: header.omits("organization"),
        }
    }

    /// The header that a scene holds, and the World Settings entity that it names.
    pub(super) fn into_level(self) -> (LevelHeader, Entity) {
        // The same for every prefab, so that two branches agree on it even if one changes `prefab_uuid`.
        let uuid = EntityUuid(uuid::uuid!("0b6f2a3e-7c1d-4e58-9a40-5d3c8f1e6b72"));
        let components = vec![WorldSettings::default().into()];
        let header = LevelHeader {
            format_version: self.format_version,
            level_uuid: self.prefab_uuid,
            name: self.name,
            world_settings: LevelSettings { entity: uuid, ..LevelSettings::default() },
            organization: self.organization,
            prefabs: self.prefabs,
            is_prefab: true,
            ..LevelHeader::default()
        };
        (header, Entity { components, ..Entity::with_uuid(uuid, "World Settings".to_owned()) })
    }
}

/// In memory a prefab has a level's header. So an unknown key with the name of one of that header's gets this suffix.
const SET_ASIDE: &str = " (in a prefab)";

fn is_level_key(key: &str) -> bool {
    ["level_uuid", "world_settings"].contains(&key.trim_end_matches(SET_ASIDE))
}

pub(super) fn keys_in_memory(in_file: UnknownKeys) -> UnknownKeys {
    in_file.with_top_keys_renamed(|key| is_level_key(key).then(|| format!("{key}{SET_ASIDE}")))
}

pub(super) fn keys_in_file(in_memory: UnknownKeys) -> UnknownKeys {
    in_memory
        .with_top_keys_renamed(|key| key.strip_suffix(SET_ASIDE).filter(|key| is_level_key(key)).map(str::to_owned))
}

impl LevelDocument {
    /// A prefab of these entities.
    pub(crate) fn prefab(uuid: Uuid, name: &str, entities: Vec<Entity>) -> Result<Self, Problems> {
        Self::prefab_with(uuid, name, entities, Revisions::default())
    }

    /// `prefabs` holds the revisions of the instances among the entities.
    pub(crate) fn prefab_with(
        prefab_uuid: Uuid,
        name: &str,
        entities: Vec<Entity>,
        prefabs: Revisions,
    ) -> Result<Self, Problems> {
        let header = PrefabHeader { prefab_uuid, name: name.to_owned(), prefabs, ..PrefabHeader::default() };
        let (header, settings) = header.into_level();
        Self::assemble(header, [settings].into_iter().chain(entities))
    }
}
