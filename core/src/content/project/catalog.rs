//! `Content/Assets/catalog.jarvigassets`: the imported models, by id.

use foldhash::HashSet;
use glam::DVec3;
use uuid::Uuid;

use crate::content::asset::folded;
use crate::format::envelope::{FIRST_OWN_VERSION, Format, Versions};
use crate::format::fields::declare::{choice, record};
use crate::format::fields::{FieldErrors, FieldType, RecordWriter, Rules, Tag, Unit, UnknownKeys};
use crate::format::json::{Layout, Writer};
use crate::format::problem::Problems;
use crate::format::relative_path;
use crate::limits;

record! {
    /// A project's imported models.
    pub struct Catalog {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1, 101]);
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
        /// Where it was imported from, relative to the project's folder. It may lead out of that folder.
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
        /// The metres in one of the file's units.
        scale: f64 = 1.0, within(limits::MIN_IMPORT_SCALE, limits::MAX_IMPORT_SCALE), own();
        /// Where its origin is.
        pivot: Pivot = Pivot::File, own();
        /// The prefab of the file's nodes, relative to the project's folder, if imports make one.
        prefab: String = String::new(), may_be_empty(), own();
        /// If it is one mesh of a model that was imported with its nodes, the id of that model.
        piece_of: Uuid = Uuid::nil(), own();
        /// The name of that mesh.
        piece: String = String::new(), may_be_empty(), own();
    }
}

choice! {
    /// Where an imported model has its origin.
    pub enum Pivot {
        /// Where its file has it.
        File = "file",
        /// At the centre of the bottom of its bounding box.
        Bottom = "bottom",
        /// At the centre of its bounding box.
        Center = "center" | "centre",
    }
}

impl Pivot {
    /// The origin of a model whose bounding box, in its file, has these corners.
    pub(crate) fn within(self, min: DVec3, max: DVec3) -> DVec3 {
        match self {
            Self::File => DVec3::ZERO,
            Self::Bottom => min.midpoint(max).with_y(min.y),
            Self::Center => min.midpoint(max),
        }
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
        relative_path::check_field("prefab", &self.prefab, errors);
        if self.kind != "mesh" {
            errors.add("kind", "must be `mesh`");
        }
    }
}

impl CatalogEntry {
    /// Whether it is one mesh of a model that was imported with its nodes.
    pub fn is_piece(&self) -> bool {
        !self.piece.is_empty()
    }

    /// Whether it is a piece that its model's file no longer has.
    #[doc(hidden)]
    pub fn is_retired(&self) -> bool {
        self.is_piece() && self.triangles == 0
    }

    /// The same for every `source` that names one file on some system.
    pub(crate) fn folded_source(&self) -> String {
        let names: Vec<&str> = self.source.split(['/', '\\']).filter(|name| !["", "."].contains(name)).collect();
        folded(&names.join("/"))
    }
}

impl Catalog {
    pub(crate) const SCHEMA: &str = "jarvig.assets";
    pub(crate) const TAGS: &[Tag] = &[Tag::Text("schema", Self::SCHEMA)];
    const FORMAT: Format = Format {
        noun: "asset catalog",
        tags: Self::TAGS,
        versions: Versions::Shared { original: 1, own: Some(FIRST_OWN_VERSION) },
        layout: Layout::Compact,
    };

    /// The model with this id. [`Mesh::asset`](crate::component::Mesh::asset) puts one in a level.
    pub fn get(&self, id: Uuid) -> Option<&CatalogEntry> {
        self.assets.iter().find(|entry| entry.id == id)
    }

    /// The entries that are whole models, and not pieces of one.
    pub fn models(&self) -> impl Iterator<Item = &CatalogEntry> {
        self.assets.iter().filter(|entry| !entry.is_piece())
    }

    /// The version that the file has when it is written.
    fn needed_version(&self) -> u32 {
        if self.assets.iter().any(FieldType::needs_own_version) { FIRST_OWN_VERSION } else { self.format_version }
    }

    pub(crate) fn raise_version_if_needed(&mut self) {
        self.format_version = self.needed_version();
    }

    /// Parses a catalog file, and returns the catalog with its warnings.
    #[doc(hidden)]
    pub fn parse(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        Self::FORMAT.read_record(bytes).map(|((catalog, unknown), warnings)| (Self { unknown, ..catalog }, warnings))
    }

    /// The file's content. Unknown keys are remembered by entry index, so change entries in place and append new ones.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let saved = Self { format_version: self.needed_version(), ..self.clone() };
        let mut out = Writer::new(Self::FORMAT.layout);
        RecordWriter::new(&mut out, &self.unknown).at_version(saved.format_version).record(Self::TAGS, &saved);
        out.into_file()
    }
}
