//! Copying a model into a project and listing it in the catalog.

use std::fs::File;
use std::path::Path;

use uuid::Uuid;

use super::destination::{self, Destination};
use super::file_transaction::FileTransaction;
use super::uri::read_regular_file;
use super::{AssetError, Model, ModelFile};
use crate::content::project::{CatalogEntry, Project};
use crate::level::component::{Material, Mesh, MeshRenderer};
use crate::level::entity::Entity;
use crate::save::folders::create_folders;
use crate::save::{RealDisk, write_in_project};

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
    /// The model's entry in the catalog.
    pub entry: CatalogEntry,
    /// Whether the project already had the model. If so, its entry was updated and keeps its id.
    pub renewed: bool,
    /// Messages for the user, such as which parts of the model were left out or replaced.
    pub warnings: Vec<String>,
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
    /// A model that was imported before keeps its id. After an error the project is as it was. `self` keeps the old
    /// catalog, so use [`Imported::project`] afterwards.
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
        mut progress: impl FnMut(ImportProgress),
    ) -> Result<Imported, AssetError> {
        let path = model.as_ref();
        let mut report = |stage, fraction| progress(ImportProgress { stage, fraction });
        report("Reading the file", 0.0);
        let file = ModelFile::open(path)?;
        report("Checking its triangles and materials", 0.1);
        let (inspected, mut warnings) = inspect(&file)?;
        let origin = path.canonicalize().unwrap_or_else(|_| path.to_owned());

        report("Copying it into the project", 0.6);
        // The catalog is read again under the lock, so that two imports at once both end up in it.
        let _lock = self.lock_catalog()?;
        let project = self.reopened()?;
        let destination = destination::choose(&project, &file, &origin);
        let mut transaction = FileTransaction::within(project.folder());
        if !destination.in_place {
            copy(&file, &project.resolve(&destination.source), &mut transaction)?;
        }

        report("Writing the catalog", 0.9);
        let mut catalog = project.catalog().clone();
        let Destination { existing_entry, source, in_place } = destination;
        let base = match existing_entry {
            Some(index) => catalog.assets[index].clone(),
            None => CatalogEntry {
                id: Uuid::new_v4(),
                name: unused_name(&project, &file, &origin),
                ..CatalogEntry::default()
            },
        };
        let external_source = if in_place { base.external_source } else { origin.to_string_lossy().into_owned() };
        let entry = CatalogEntry { id: base.id, name: base.name, source, external_source, ..inspected };
        match existing_entry {
            Some(index) => catalog.assets[index] = entry.clone(),
            None => catalog.assets.push(entry.clone()),
        }
        transaction.record_missing_folders(&project.catalog_path());
        let outcome = write_in_project(project.folder(), &project.catalog_path(), &catalog.to_bytes())
            .map_err(|error| AssetError::unwritable(&project.catalog_path(), error))?;
        transaction.commit();
        if let Some(warning) = outcome.warning() {
            warnings.push(warning);
        }
        report("Done", 1.0);
        Ok(Imported { entry, renewed: existing_entry.is_some(), warnings, project: project.with_catalog(catalog) })
    }

    fn reopened(&self) -> Result<Self, AssetError> {
        Self::open(self.path()).map_err(|_| {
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

/// Reads the whole model. Returns the fields of its catalog entry that depend on its content, and its warnings.
fn inspect(file: &ModelFile) -> Result<(CatalogEntry, Vec<String>), AssetError> {
    let model = Model::of(file)?;
    let bounds = model.bounds();
    let fnv_1a = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
    let entry = CatalogEntry {
        source_fingerprint: format!("{:016x}", file.bytes.iter().fold(0xCBF2_9CE4_8422_2325, fnv_1a)),
        triangles: model.triangle_count() as u32,
        submeshes: model.parts.len() as u32,
        bounds_min: bounds.min.as_dvec3(),
        bounds_max: bounds.max.as_dvec3(),
        ..CatalogEntry::default()
    };
    Ok((entry, model.materials.warnings))
}

/// Copies the model and its side files. The model goes last, so that it never refers to a file that is not there yet.
fn copy(file: &ModelFile, target: &Path, transaction: &mut FileTransaction) -> Result<(), AssetError> {
    for side in &file.side_files {
        // The buffers are known to be readable. An unreadable image is skipped, and has already given a warning.
        if let Ok(bytes) = read_regular_file(&file.folder().join(side)) {
            transaction.write(&target.with_file_name(side), &bytes)?;
        }
    }
    transaction.write(target, &file.bytes)
}

/// A display name that no catalog entry has: the file's stem, with a number added if needed.
fn unused_name(project: &Project, file: &ModelFile, origin: &Path) -> String {
    let (stem, _) = destination::name_of(file, origin);
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem} {number}")));
    names
        .find(|name| project.catalog().assets.iter().all(|entry| entry.name != *name))
        .expect("only so many names can be taken")
}
