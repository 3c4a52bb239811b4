//! Projects: the folder that gives levels their models, textures and backups.
//!
//! A [`Project`] is an immutable, shared copy of its files: the [`ProjectFile`], which names the project's folders,
//! the [`Catalog`], which lists its imported models, the types file, which describes its game components, and the
//! [`ProjectSettings`], which name its pawn. Levels and texture sets are listed from the disk on each
//! request. A [`Level`] pairs a level document with its project, and opening one checks the document's game components
//! and its references to models and texture sets.
//!
//! A `Project` does not watch its files: an operation that changes one returns a new `Project`. Importing a model is in
//! [`asset`](super::asset), and creating a project is in the authoring layer.

mod asset_checks;
mod catalog;
mod component_types;
mod file;
mod game_components;
mod level;
mod levels;
mod locate;
pub(crate) mod prefabs;
mod references;
mod settings;
mod sky_image;
mod startup_level;
mod texture_sets;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use uuid::Uuid;

pub use catalog::{Catalog, CatalogEntry, Pivot};
use component_types::ProjectTypes;
pub(crate) use component_types::component_types_for;
pub use component_types::{TYPES_EXTENSION, component_types_of};
pub use file::ProjectFile;
pub(crate) use game_components::unknown_type;
pub use level::Level;
pub use locate::is_project;
pub(crate) use locate::project_folder_above;
pub use locate::{LEVEL_EXTENSION, MODEL_EXTENSIONS, PREFAB_EXTENSION, PROJECT_EXTENSION, project_in};
pub use references::reference_problems;
pub(crate) use references::{model_ids, unlisted_models};
pub use settings::{DefaultPawn, ProjectSettings};
pub use sky_image::{import_sky_image, is_sky_image, sky_image_file};

use crate::content::asset::Outlines;
use crate::content::input::input_problems;
use crate::format::problem::{Problem, Problems};
use crate::format::relative_path;
use crate::save::path::folder_of;
use crate::save::read_file;

/// The name of the folder that holds backups, autosaves, journals and editor state.
pub(crate) const SAVED: &str = "Saved";

/// A project on disk: its project file and its catalog, as they were when it was opened. Clones are cheap.
///
/// ```
/// use jarvig_core::{Level, Project};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path().join("demo");
/// let project = Project::create(&folder)?;
/// assert_eq!(project.name(), "demo");
///
/// let level = Level::open(project.startup_level())?;
/// assert_eq!(level.project.map(|project| project.catalog().assets.len()), Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Project(Arc<ProjectData>);

#[derive(Clone, Debug)]
struct ProjectData {
    path: PathBuf,
    file: ProjectFile,
    catalog: Catalog,
    /// Each id's place in the catalog.
    indices: HashMap<Uuid, usize>,
    outlines: Arc<Outlines>,
    types: ProjectTypes,
    settings: ProjectSettings,
    warnings: Problems,
}

impl Project {
    /// Opens a `.jarvigproject` file, or the one in a folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problems> {
        let (path, file, mut warnings) = Self::open_file(path.as_ref())?;
        let folder = folder_of(&path);
        let catalog_path = catalog_path(folder, &file);
        let mut catalog = Catalog::default();
        if catalog_path.exists() {
            let (parsed, catalog_warnings) = read_with(&catalog_path, Catalog::parse)?;
            catalog = parsed;
            warnings.extend(catalog_warnings);
        }
        // Bad settings must not keep anyone from the levels. They are reported, and give no pawn.
        let settings_path = relative_path::resolve(folder, &file.settings);
        let (settings, problems) = match read_file(&settings_path) {
            Ok(bytes) => ProjectSettings::parse(&bytes).unwrap_or_else(|problems| (Default::default(), problems)),
            Err(_) => Default::default(),
        };
        warnings.extend(problems.in_file(&settings_path));
        warnings.extend(input_problems(folder));
        let types = ProjectTypes::read(folder);
        let (indices, outlines) = (indices_of(&catalog), Arc::default());
        Ok(Self(Arc::new(ProjectData { path, file, catalog, indices, outlines, types, settings, warnings })))
    }

    /// Opens the project that a level belongs to: the nearest project file in a folder above it, if any.
    pub fn find_for(level: impl AsRef<Path>) -> Result<Option<Self>, Problems> {
        locate::project_above(level.as_ref())?.map(Self::open).transpose()
    }

    /// The path of the project file.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The folder that holds the project file.
    pub fn folder(&self) -> &Path {
        folder_of(self.path())
    }

    /// The project's display name.
    pub fn name(&self) -> &str {
        &self.0.file.display_name
    }

    /// The path of the level that opens first.
    pub fn startup_level(&self) -> PathBuf {
        self.resolve(&self.0.file.startup_level)
    }

    /// The folder of levels, models and texture sets.
    pub fn content_folder(&self) -> PathBuf {
        self.resolve(&self.0.file.content_directory)
    }

    /// The folder of backups, autosaves, journals and editor state: always `Saved`, whatever the project file says.
    #[doc(hidden)]
    pub fn saved_folder(&self) -> PathBuf {
        self.folder().join(SAVED)
    }

    /// The folder of data that can be rebuilt.
    #[doc(hidden)]
    pub fn intermediate_folder(&self) -> PathBuf {
        self.resolve(&self.0.file.intermediate_directory)
    }

    /// The imported models.
    pub fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    /// As [`Catalog::get`], in constant time.
    #[doc(hidden)]
    pub fn catalog_entry(&self, id: Uuid) -> Option<&CatalogEntry> {
        self.0.indices.get(&id).map(|&index| &self.0.catalog.assets[index])
    }

    /// The model that an entry is a piece of, or else the entry itself.
    #[doc(hidden)]
    pub fn model_of<'a>(&'a self, entry: &'a CatalogEntry) -> &'a CatalogEntry {
        self.catalog_entry(entry.piece_of).filter(|_| entry.is_piece()).unwrap_or(entry)
    }

    pub(crate) fn outlines(&self) -> &Outlines {
        &self.0.outlines
    }

    /// Opens the project again. What is known of its models' files is kept, for those that have not changed.
    #[doc(hidden)]
    pub fn open_again(&self) -> Result<Self, Problems> {
        let mut project = Self::open(self.path())?;
        Arc::make_mut(&mut project.0).outlines = self.0.outlines.clone();
        Ok(project)
    }

    /// The path of an imported model's file.
    pub fn model_path(&self, entry: &CatalogEntry) -> PathBuf {
        self.resolve(&entry.source)
    }

    #[doc(hidden)]
    pub fn file(&self) -> &ProjectFile {
        &self.0.file
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &ProjectSettings {
        &self.0.settings
    }

    #[doc(hidden)]
    pub fn catalog_path(&self) -> PathBuf {
        catalog_path(self.folder(), &self.0.file)
    }

    /// Turns a project-relative path, written with either kind of slash, into a path on this system.
    #[doc(hidden)]
    pub fn resolve(&self, relative: &str) -> PathBuf {
        relative_path::resolve(self.folder(), relative)
    }

    /// A copy of this project with another catalog. It writes nothing.
    pub(crate) fn with_catalog(&self, catalog: Catalog) -> Self {
        Self(Arc::new(ProjectData { indices: indices_of(&catalog), catalog, ..(*self.0).clone() }))
    }

    /// Reads the project file at `path`, or the one in that folder. Returns its path, content and warnings.
    fn open_file(path: &Path) -> Result<(PathBuf, ProjectFile, Problems), Problems> {
        let path = if path.is_dir() {
            let no_project =
                || Problem::error("this folder holds no .jarvigproject file").with_help("`jarvig new` makes a project");
            locate::project_in(path)?.ok_or_else(|| no_project().in_file(path))?
        } else {
            path.to_owned()
        };
        let (file, warnings) = read_with(&path, ProjectFile::parse)?;
        Ok((path, file, warnings))
    }
}

fn indices_of(catalog: &Catalog) -> HashMap<Uuid, usize> {
    catalog.assets.iter().enumerate().map(|(index, entry)| (entry.id, index)).collect()
}

fn catalog_path(folder: &Path, file: &ProjectFile) -> PathBuf {
    relative_path::resolve(folder, &file.content_directory).join("Assets").join("catalog.jarvigassets")
}

/// A document with its warnings, or all its problems.
type Parsed<T> = Result<(T, Problems), Problems>;

fn read_with<T>(path: &Path, parse: fn(&[u8]) -> Parsed<T>) -> Parsed<T> {
    let (value, warnings) = parse(&read_file(path)?).map_err(|problems| problems.in_file(path))?;
    Ok((value, warnings.in_file(path)))
}
