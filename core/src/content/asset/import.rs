//! Copying a model into a project and listing it in the catalog.

use std::fs::{self, File};
use std::path::Path;

use uuid::Uuid;

use super::destination::{self, Destination};
use super::placement::Placement;
use super::uri::read_file;
use super::{AssetError, Model, ModelFile};
use crate::content::project::{CatalogEntry, Project};
use crate::level::component::{Material, Mesh, MeshRenderer};
use crate::level::entity::Entity;
use crate::save::write_atomically;

/// How far an import has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportProgress {
    /// What it is doing now, to be shown to the user. The wording may change.
    pub stage: &'static str,
    /// From 0 to 1.
    pub fraction: f32,
}

/// A model that is now in a project.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its entry in the catalog.
    pub entry: CatalogEntry,
    /// Whether the project had it before, under the same id.
    pub renewed: bool,
    /// What the file holds that is left out or replaced.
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
    /// A model that was imported before keeps its id. After an error the project is as it was. This value still has
    /// the old catalog afterwards: go on with [`Imported::project`].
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
        let (measured, mut warnings) = measure(&file)?;
        let origin = path.canonicalize().unwrap_or_else(|_| path.to_owned());

        report("Copying it into the project", 0.6);
        // The catalog is read again under the lock, so that two imports at once both end up in it.
        let _lock = self.lock_catalog()?;
        let project = self.reopened()?;
        let destination = destination::choose(&project, &file, &origin);
        let mut placement = Placement::default();
        if !destination.in_place {
            copy(&file, &project.resolve(&destination.source), &mut placement)?;
        }

        report("Writing the catalog", 0.9);
        let mut catalog = project.catalog().clone();
        let Destination { renews, source, in_place } = destination;
        let fresh = || CatalogEntry {
            id: Uuid::new_v4(),
            name: unused_name(&project, &file, &origin),
            ..CatalogEntry::default()
        };
        let CatalogEntry { id, name, external_source, .. } =
            renews.map_or_else(fresh, |index| catalog.assets[index].clone());
        let external_source = if in_place { external_source } else { origin.to_string_lossy().into_owned() };
        let entry = CatalogEntry { id, name, source, external_source, ..measured };
        match renews {
            Some(index) => catalog.assets[index] = entry.clone(),
            None => catalog.assets.push(entry.clone()),
        }
        placement.expect_folders_for(&project.catalog_path());
        let outcome = write_atomically(&project.catalog_path(), &catalog.to_bytes())
            .map_err(|error| AssetError::unwritable(&project.catalog_path(), error))?;
        placement.keep();
        warnings.extend(outcome.warning());
        report("Done", 1.0);
        Ok(Imported { entry, renewed: renews.is_some(), warnings, project: project.with_catalog(catalog) })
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

    /// Held until the file is dropped. A disk that has no locks gives none, and the import goes ahead.
    fn lock_catalog(&self) -> Result<File, AssetError> {
        let path = self.intermediate_folder().join("catalog.lock");
        // Never emptied: a clone can bring a link of this name, to any file.
        let open = |()| File::options().write(true).create(true).truncate(false).open(&path);
        let file = fs::create_dir_all(self.intermediate_folder()).and_then(open);
        let file = file.map_err(|error| AssetError::unwritable(&path, error))?;
        if let Err(error) = file.lock() {
            tracing::debug!("the catalog cannot be locked: {error}");
        }
        Ok(file)
    }
}

/// The part of an entry that follows from the model's content, and the model's warnings.
fn measure(file: &ModelFile) -> Result<(CatalogEntry, Vec<String>), AssetError> {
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
    Ok((entry, model.look.warnings))
}

/// The model's own file goes last, so that it never names a side file that is not there yet.
fn copy(file: &ModelFile, target: &Path, placement: &mut Placement) -> Result<(), AssetError> {
    for side in &file.side_files {
        // The buffers have been read. An image that cannot be has its warning.
        if let Ok(bytes) = read_file(&file.folder().join(side)) {
            placement.write(&target.with_file_name(side), &bytes)?;
        }
    }
    placement.write(target, &file.bytes)
}

fn unused_name(project: &Project, file: &ModelFile, origin: &Path) -> String {
    let (stem, _) = destination::name_of(file, origin);
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem} {number}")));
    names
        .find(|name| project.catalog().assets.iter().all(|entry| entry.name != *name))
        .expect("only so many names can be taken")
}
