//! `Content/Assets/catalog.jarvigassets`: the imported models, by id.

use foldhash::HashSet;
use glam::DVec3;
use uuid::Uuid;

use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Tag, Unit, UnknownKeys};
use crate::format::json::Layout;
use crate::format::problem::Problems;
use crate::format::relative_path;

record! {
    /// A project's imported models.
    pub struct Catalog {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1]);
        /// The models, in the order they were first imported.
        assets: Vec<CatalogEntry> = Vec::new(), optional();
    }
    private {
        unknown: UnknownKeys,
    }
}

record! {
    /// One imported model.
    pub struct CatalogEntry {
        /// What levels refer to it by.
        id: Uuid = Uuid::nil();
        /// Always `mesh`.
        kind: String = "mesh".to_owned(), optional();
        /// The name to show.
        name: String = String::new();
        /// Its `.glb` or `.gltf` file, relative to the project's folder.
        source: String = String::new();
        /// Where it was imported from.
        external_source: String = String::new(), optional(), may_be_empty();
        /// What imported it.
        importer: String = "jarvig.gltf".to_owned(), optional(), may_be_empty();
        /// That importer's version.
        importer_version: u32 = 1, optional();
        /// The 64-bit FNV-1a hash of the source file, in hexadecimal.
        source_fingerprint: String = String::new(), optional(), may_be_empty();
        /// How many triangles it has.
        triangles: u32 = 0, optional();
        /// How many parts with a material of their own it has.
        submeshes: u32 = 0, optional();
        /// The least corner of its bounding box.
        bounds_min: DVec3 = DVec3::splat(-0.5), unit(Unit::Metres), optional();
        /// The greatest corner of its bounding box.
        bounds_max: DVec3 = DVec3::splat(0.5), unit(Unit::Metres), optional();
    }
}

impl Rules for Catalog {
    fn check(&self, errors: &mut FieldErrors) {
        let mut seen = HashSet::default();
        for entry in &self.assets {
            if !seen.insert(entry.id) {
                errors.add("assets", format!("lists the id {} more than once", entry.id));
            }
        }
    }
}

impl Rules for CatalogEntry {
    fn check(&self, errors: &mut FieldErrors) {
        relative_path::check_field("source", &self.source, errors);
        if self.kind != "mesh" {
            errors.add("kind", "must be `mesh`");
        }
    }
}

impl Catalog {
    pub(crate) const SCHEMA: &str = "jarvig.assets";
    pub(crate) const TAGS: &[Tag] = &[Tag::Text("schema", Self::SCHEMA)];
    const FORMAT: Format = Format {
        noun: "asset catalog",
        tags: Self::TAGS,
        versions: Versions::Shared { original: 1, own: None },
        layout: Layout::Compact,
    };

    /// The model with this id. [`Mesh::asset`](crate::component::Mesh::asset) puts one in a level.
    pub fn get(&self, id: Uuid) -> Option<&CatalogEntry> {
        self.assets.iter().find(|entry| entry.id == id)
    }

    /// Parses a catalog file, and returns the catalog with its warnings.
    #[doc(hidden)]
    pub fn parse(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        Self::FORMAT.read_record(bytes).map(|((catalog, unknown), warnings)| (Self { unknown, ..catalog }, warnings))
    }

    /// The file's content. Unknown keys are remembered by entry index, so change entries in place and append new ones.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        Self::FORMAT.write_record(self, &self.unknown)
    }
}
