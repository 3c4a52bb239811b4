//! Listing a project's levels, prefabs, models and texture sets. It reads the disk, so it runs in the background.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jarvig_core::Project;
use jarvig_core::internal::asset::model_version;
use jarvig_core::internal::project::{PREFAB_EXTENSION, has_extension};
use jarvig_core::internal::text::size_in_metres;
use jarvig_core::internal::texture::texture_set_files;
use jarvig_core::uuid::Uuid;

use super::{ContentItem, Swatch};
use crate::state::prefab_title;
use crate::text::count;

const PAINT_ADVICE: &str = "Drag it onto a shape or a face. With Shift it covers the whole block.";

#[derive(Clone, PartialEq)]
pub struct ContentEntry {
    pub item: ContentItem,
    pub name: String,
    pub detail: String,
    /// Its file or folder. It is empty for a built-in material.
    pub path: PathBuf,
    /// A hash of its files' sizes and modification times.
    pub version: u64,
    /// The id of the model whose import makes it.
    pub import: Option<Uuid>,
}

impl ContentEntry {
    /// Whether it is one mesh of a model that was imported with its nodes.
    pub fn is_piece(&self) -> bool {
        matches!(self.item, ContentItem::Model(id) if self.import != Some(id))
    }

    pub fn kind_name(&self) -> &'static str {
        match self.item {
            ContentItem::Level(_) => "Level",
            ContentItem::Prefab(_) => "Prefab",
            ContentItem::Model(_) => "Model",
            ContentItem::Material(Swatch::TextureSet(_)) => "Texture set",
            ContentItem::Material(_) => "Material",
        }
    }
}

pub struct Listing {
    /// The project as it is on disk now, or as it was given, with new types, if it no longer opens.
    pub project: Project,
    pub entries: Vec<ContentEntry>,
    pub asset_paths: Vec<String>,
}

impl Listing {
    pub fn of(project: Project) -> Self {
        let project = project.open_again().unwrap_or_else(|_| project.with_types_read_again());
        let entry = |item, name, advice: String, path: PathBuf| {
            let relative = path.strip_prefix(project.folder()).unwrap_or(&path).to_string_lossy();
            let detail = format!("{relative}\n{advice}");
            ContentEntry { item, name, detail, version: version_of(&path), import: None, path }
        };
        let mut levels: Vec<ContentEntry> = (project.levels().0.into_iter().filter(|path| path.is_file()))
            .map(|path| {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                entry(ContentItem::Level(path.clone()), name, "Double-click to open it.".to_owned(), path)
            })
            .collect();
        let asset_paths = project.asset_paths();
        let mut prefabs: Vec<ContentEntry> = (asset_paths.iter())
            .filter(|path| has_extension(Path::new(path), PREFAB_EXTENSION))
            .map(|path| {
                let advice = "Drag it into the viewport, or double-click to edit it.".to_owned();
                let import = project.catalog().models().find(|model| model.prefab == *path).map(|model| model.id);
                let item = ContentItem::Prefab(path.clone());
                ContentEntry { import, ..entry(item, prefab_title(path), advice, project.resolve(path)) }
            })
            .collect();
        let mut file_versions = HashMap::default();
        let mut models: Vec<ContentEntry> = (project.catalog().assets.iter().filter(|model| !model.is_retired()))
            .map(|model| {
                let triangles = count(model.triangles as usize, "triangle", "triangles");
                let size = size_in_metres(model.bounds_max - model.bounds_min);
                let advice = format!("{triangles}, {size}. Drag it into the viewport.");
                let path = project.model_path(model);
                let of_files = *file_versions.entry(&model.source).or_insert_with(|| model_version(&project, &path));
                // A piece's own name comes first, since a tile has room for little more.
                let whole = project.model_of(model);
                let name =
                    if model.is_piece() { format!("{} ({})", model.piece, whole.name) } else { model.name.clone() };
                ContentEntry {
                    version: hash_of((of_files, model.scale.to_bits(), model.pivot)),
                    import: Some(whole.id),
                    ..entry(ContentItem::Model(model.id), name, advice, path)
                }
            })
            .collect();
        let sets = project.texture_sets().into_iter().filter_map(|name| {
            let folder = project.texture_set_folder(&name)?;
            Some(entry(ContentItem::Material(Swatch::TextureSet(name.clone())), name, PAINT_ADVICE.to_owned(), folder))
        });
        let sets: Vec<ContentEntry> = sets.collect();
        // Any level or prefab may show any model or texture set.
        let of_assets = hash_of(models.iter().chain(&sets).map(|entry| entry.version).collect::<Vec<_>>());
        for entry in levels.iter_mut().chain(&mut prefabs) {
            entry.version = hash_of((entry.version, of_assets));
        }
        for entries in [&mut levels, &mut prefabs, &mut models] {
            entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
        }
        let entries = levels.into_iter().chain(prefabs).chain(models).chain(built_in_materials()).chain(sets).collect();
        Self { asset_paths, project, entries }
    }
}

fn built_in_materials() -> [ContentEntry; 2] {
    let entry = |swatch, name: &str, about: &str| ContentEntry {
        item: ContentItem::Material(swatch),
        name: name.to_owned(),
        detail: format!("{about}\n{PAINT_ADVICE}"),
        path: PathBuf::new(),
        version: 0,
        import: None,
    };
    [
        entry(Swatch::Grid, "Measuring Grid", "Squares of 1 m, with a line every 25 cm."),
        entry(Swatch::Glass, "Glass", "It is see-through and solid, and casts no shadow."),
    ]
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn version_of(path: &Path) -> u64 {
    let files = texture_set_files(path);
    let mut hasher = DefaultHasher::new();
    for metadata in files.iter().map(PathBuf::as_path).chain([path]).filter_map(|file| file.metadata().ok()) {
        (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
    }
    hasher.finish()
}
