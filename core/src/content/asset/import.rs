//! Copying a model into a project and listing it in the catalog.

use std::fs::File;
use std::path::Path;

use super::copy::ModelCopy;
use super::file_transaction::FileTransaction;
use super::import_plan::ImportPlan;
use super::original::Originals;
use super::{AssetError, ModelFile};
use crate::content::project::{CatalogEntry, Pivot, Project};
use crate::level::component::{Material, Mesh, MeshRenderer};
use crate::level::entity::Entity;
use crate::limits;
use crate::save::RealDisk;
use crate::save::folders::create_folders;

/// How to import a model. What is not set stays as it was at the model's last import.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The metres in one of the file's units. At first it is 1.
    pub scale: Option<f64>,
    /// Where the model's origin is. At first it is where the file has it.
    pub pivot: Option<Pivot>,
    /// Whether to make a prefab of the file's nodes, with their lights and cameras. At first none is made.
    pub nodes: Option<bool>,
}

impl ImportOptions {
    /// Returns the options with the scale set.
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Returns the options with the pivot set.
    pub fn with_pivot(self, pivot: Pivot) -> Self {
        Self { pivot: Some(pivot), ..self }
    }

    /// Returns the options with or without a prefab of the nodes.
    pub fn with_nodes(self, nodes: bool) -> Self {
        Self { nodes: Some(nodes), ..self }
    }
}

/// The progress of an import.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportProgress {
    /// The current stage, as text for the user. The wording may change.
    pub stage: &'static str,
    /// How much is done, from 0 to 1.
    pub fraction: f32,
}

/// The result of a successful import.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The model's entry in the catalog. It names the prefab, if one was made.
    pub entry: CatalogEntry,
    /// Whether the project already had the model. If so, its entry was updated and keeps its id.
    pub renewed: bool,
    /// Messages for the user, such as which parts of the model were left out or replaced.
    pub warnings: Vec<String>,
    /// The catalog's format version before the import. A scale, a pivot or nodes raise it.
    pub catalog_version_before: u32,
    /// The project with its new catalog.
    pub project: Project,
}

impl CatalogEntry {
    /// A new entity at the origin that shows this model with its own materials.
    pub fn to_entity(&self) -> Entity {
        Entity::new(&self.name).with(MeshRenderer {
            material: Material::imported(),
            ..MeshRenderer::new(Mesh::asset(self.id, &self.name))
        })
    }
}

impl Project {
    /// Copies a `.gltf` or `.glb` into the project, with its buffers and images, and lists it in the catalog.
    ///
    /// A model that was imported before keeps its id and its [options](ImportOptions). After an error the project is as
    /// it was. `self` keeps the old catalog, so use [`Imported::project`] afterwards.
    ///
    /// ```
    /// use jarvig_core::{Edit, Project, SceneWorld};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let model = folder.path().join("sail.gltf");
    /// # std::fs::write(&model, r#"{"asset": {"version": "2.0"},
    /// #     "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    /// #     "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
    /// #     "bufferViews": [{"buffer": 0, "byteLength": 9}],
    /// #     "buffers": [{"byteLength": 9, "uri": "data:;base64,AAAAAQAAAAEA"}]}"#)?;
    /// let project = Project::create(folder.path().join("game"))?;
    /// let imported = project.import(&model, |progress| println!("{}", progress.stage))?;
    /// assert_eq!(imported.entry.source, "Content/Meshes/sail.gltf");
    ///
    /// let mut world = SceneWorld::new_session();
    /// world.set_project(Some(imported.project));
    /// world.apply("Place", [Edit::Create(imported.entry.to_entity())])?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn import(
        &self,
        model: impl AsRef<Path>,
        progress: impl FnMut(ImportProgress),
    ) -> Result<Imported, AssetError> {
        self.import_with(model, &ImportOptions::default(), progress)
    }

    /// As [`import`](Self::import), with a scale, a pivot or a prefab of the file's nodes.
    ///
    /// ```no_run
    /// use jarvig_core::{ImportOptions, Pivot, Project};
    ///
    /// let options = ImportOptions::default().with_scale(0.01).with_pivot(Pivot::Bottom).with_nodes(true);
    /// let imported = Project::open("game")?.import_with("art/tavern.glb", &options, |_| {})?;
    /// assert_eq!(imported.entry.prefab, "Content/Prefabs/tavern.jarvigprefab");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn import_with(
        &self,
        model: impl AsRef<Path>,
        options: &ImportOptions,
        mut progress: impl FnMut(ImportProgress),
    ) -> Result<Imported, AssetError> {
        let path = model.as_ref();
        if let Some(cause) = options.scale.and_then(scale_refusal) {
            return Err(AssetError::new(path, cause, "Give the metres in one of the file's units, such as 0.01"));
        }
        let mut report = |stage, fraction| progress(ImportProgress { stage, fraction });
        report("Reading the file", 0.0);
        let file = ModelFile::open(path)?;
        report("Checking its triangles and materials", 0.1);
        let copy = ModelCopy::of(&file);
        let before = self.reopened()?;
        let mut plan = ImportPlan::new(&before, path, &copy, options)?;

        report("Copying it into the project", 0.6);
        // The catalog is read again under the lock, so that two imports at once both end up in it.
        let _lock = self.lock_catalog()?;
        let project = self.reopened()?;
        if project.catalog() != before.catalog() {
            plan = ImportPlan::new(&project, path, &copy, options)?;
        }
        let ImportPlan { destination, origin, entry, catalog, prefab, mut warnings } = plan;
        let mut transaction = FileTransaction::within(project.folder());
        if !destination.in_place {
            copy.write(&project.model_path(&entry), &mut transaction)?;
        }

        report("Writing the catalog", 0.9);
        if catalog != *project.catalog() {
            warnings.extend(transaction.write(&project.catalog_path(), &catalog.to_bytes())?);
        }
        // The prefab goes last, so that it never names a model that is not listed yet.
        if let Some(prefab) = prefab {
            transaction.write(&project.resolve(&entry.prefab), &prefab)?;
        }
        transaction.commit();
        if !destination.in_place {
            Originals::of(&project).note(&project, entry.id, &origin);
        }
        report("Done", 1.0);
        Ok(Imported {
            entry,
            renewed: destination.existing_entry.is_some(),
            warnings,
            catalog_version_before: project.catalog().format_version,
            project: project.with_catalog(catalog),
        })
    }

    fn reopened(&self) -> Result<Self, AssetError> {
        self.open_again().map_err(|_| {
            AssetError::new(
                self.path(),
                "the project or its catalog no longer opens",
                "Run `jarvig validate` on it to see why",
            )
        })
    }

    /// Locks the catalog until the returned file is dropped. On a file system without locks, the import runs unlocked.
    fn lock_catalog(&self) -> Result<File, AssetError> {
        let path = self.intermediate_folder().join("catalog.lock");
        let unwritable = |error| AssetError::unwritable(&path, error);
        create_folders(&mut RealDisk, &self.intermediate_folder(), Some(self.folder())).map_err(unwritable)?;
        // The file is never truncated: in a cloned repository, this name could be a link to any file.
        let file = File::options().write(true).create(true).truncate(false).open(&path).map_err(unwritable)?;
        if let Err(error) = file.lock() {
            tracing::debug!("the catalog cannot be locked: {error}");
        }
        Ok(file)
    }
}

/// Why a model cannot be imported at this scale, if it cannot.
pub(crate) fn scale_refusal(scale: f64) -> Option<String> {
    let (least, most) = (limits::MIN_IMPORT_SCALE, limits::MAX_IMPORT_SCALE);
    (!(least..=most).contains(&scale)).then(|| format!("the scale must be from {least} to {most}"))
}
