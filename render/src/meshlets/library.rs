//! Prepares meshes for drawing, and caches the project's models for as long as the project is open.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use jarvig_core::internal::asset::cache::{self, CacheError, CachedPart};
use jarvig_core::internal::asset::{ModelLoader, ModelMaterials, OpenModel, catalog_entry, listed_bounds};
use jarvig_core::internal::geometry::{self, MeshData, MeshletMesh};
use jarvig_core::internal::save::write_in_project;
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::internal::task::lock;
use jarvig_core::internal::text::{printable, printable_path, quoted};
use jarvig_core::{AssetError, CatalogEntry, Project};

use super::hierarchy;
use crate::log::MISSING_FILE;

/// Part of every cache's key. Raise it when the same model would be built differently.
const BUILDER_VERSION: u128 = 2;
/// A cut mesh is made anew in each frame of a drag, and its LODs would cost half as much again as the cut. So up to
/// this size it is drawn whole.
const WHOLE_CUT_TRIANGLES: usize = 4096;
/// A file may have thousands of pieces. One this small is built sooner than its cache is written.
const UNCACHED_PIECE_TRIANGLES: u32 = 512;
/// The time between progress messages. Work that ends sooner logs none.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// A mesh that is ready to upload.
pub(crate) struct PreparedMesh {
    /// One for each material. Each has at least one triangle.
    pub parts: Vec<PreparedPart>,
    /// A model's materials and images.
    pub model_materials: Option<Arc<ModelMaterials>>,
}

pub(crate) struct PreparedPart {
    pub mesh: MeshletMesh,
    /// An index into the model's materials, or a slot of the block whose body this is.
    pub material: Option<usize>,
}

impl PreparedMesh {
    fn plain(mesh: &MeshData) -> Arc<Self> {
        Self::packed(mesh, |mesh| hierarchy::build(mesh, |_| {}))
    }

    /// With no meshlets or LODs.
    fn whole(mesh: &MeshData) -> Arc<Self> {
        Self::packed(mesh, MeshletMesh::whole)
    }

    /// A block's body. Small parts are drawn whole, so that no LOD opens a crack between two of them.
    fn of_slots(parts: Vec<(usize, MeshData)>) -> Arc<Self> {
        let part = |(slot, mesh): (usize, MeshData)| {
            let is_small = mesh.triangle_count() <= WHOLE_CUT_TRIANGLES;
            let mesh = if is_small { MeshletMesh::whole(&mesh) } else { hierarchy::build(&mesh, |_| {}) };
            PreparedPart { mesh, material: Some(slot) }
        };
        Arc::new(Self { parts: parts.into_iter().map(part).collect(), model_materials: None })
    }

    fn packed(mesh: &MeshData, pack: fn(&MeshData) -> MeshletMesh) -> Arc<Self> {
        let mut parts = Vec::new();
        if mesh.triangle_count() > 0 {
            parts.push(PreparedPart { mesh: pack(mesh), material: None });
        }
        Arc::new(Self { parts, model_materials: None })
    }
}

/// Prepares meshes, on any thread. It outlives worlds, so that their models stay cached. Clones share the cache.
#[derive(Clone, Default)]
pub(crate) struct MeshLibrary {
    project: Option<Project>,
    write_cache: bool,
    models: Arc<Mutex<HashMap<MeshSource, SharedModel>>>,
    loader: Arc<ModelLoader>,
}

/// Threads that want one model at the same time wait for the first. If it panics, the next one loads the model itself.
type SharedModel = Arc<OnceLock<Arc<PreparedMesh>>>;

impl MeshLibrary {
    /// Without `write_cache` the project's cache is read but never written.
    pub fn new(project: Option<&Project>, write_cache: bool) -> Self {
        Self { project: project.cloned(), write_cache, ..Self::default() }
    }

    /// A library for a newer state of the project. It keeps the models that are not stale, and the files that have not
    /// changed.
    pub fn renewed(
        &self,
        project: &Project,
        is_stale: impl Fn(&MeshSource) -> bool,
        has_changed: impl Fn(&Path) -> bool,
    ) -> Self {
        let mut models = lock(&self.models).clone();
        models.retain(|source, _| !is_stale(source));
        Self {
            project: Some(project.clone()),
            write_cache: self.write_cache,
            models: Arc::new(Mutex::new(models)),
            loader: Arc::new(self.loader.without(has_changed)),
        }
    }

    /// Drops the prepared models. A file whose other pieces are still to come stays open.
    pub fn forget_meshes(&self) {
        lock(&self.models).clear();
    }

    /// Builds or loads the mesh, which may take long. A model that cannot be read gives a warning and a placeholder.
    pub fn prepare(&self, source: &MeshSource) -> Arc<PreparedMesh> {
        if let Some(parts) = geometry::build_by_slot(source) {
            return PreparedMesh::of_slots(parts);
        }
        if let Some(mesh) = geometry::build(source) {
            let is_small_cut = matches!(source, MeshSource::Cut(_)) && mesh.triangle_count() <= WHOLE_CUT_TRIANGLES;
            return if is_small_cut { PreparedMesh::whole(&mesh) } else { PreparedMesh::plain(&mesh) };
        }
        let (Some(project), Some(entry)) = (&self.project, catalog_entry(source, self.project.as_ref())) else {
            return self.placeholder(source);
        };
        let model = lock(&self.models).entry(source.clone()).or_default().clone();
        let load = || {
            self.load(project, entry).unwrap_or_else(|error| {
                let warning = format!("{error} A box stands in for the model {}.", quoted(&entry.name));
                if project.model_path(entry).is_file() {
                    tracing::warn!("{warning}");
                } else {
                    tracing::warn!(target: MISSING_FILE, "{warning}");
                }
                self.placeholder(source)
            })
        };
        model.get_or_init(load).clone()
    }

    /// A box of the mesh's size. It is quick to make.
    pub fn placeholder(&self, source: &MeshSource) -> Arc<PreparedMesh> {
        let bounds = geometry::bounds(source).unwrap_or_else(|| listed_bounds(source, self.project.as_ref()));
        PreparedMesh::plain(&geometry::stand_in(bounds))
    }

    fn load(&self, project: &Project, entry: &CatalogEntry) -> Result<Arc<PreparedMesh>, AssetError> {
        let file = self.loader.open(project, entry)?;
        let model_materials = file.materials();
        let path = cache_path(project, entry);
        let key = cache_key(&file, entry);
        let parts = match read_cache(&path, key, model_materials.materials.len()) {
            Some(parts) => parts,
            None => {
                let parts = build_parts(file, entry)?;
                if self.write_cache
                    && !(entry.is_piece() && entry.triangles <= UNCACHED_PIECE_TRIANGLES)
                    && let Err(error) = write_in_project(project.folder(), &path, &cache::encode(&parts, key))
                {
                    tracing::warn!("{error}; the model {} will be prepared again next time", quoted(&entry.name));
                }
                parts
            }
        };
        let parts =
            parts.into_iter().map(|part| PreparedPart { mesh: part.mesh, material: Some(part.material as usize) });
        Ok(Arc::new(PreparedMesh { parts: parts.collect(), model_materials: Some(model_materials) }))
    }
}

pub(super) fn cache_path(project: &Project, entry: &CatalogEntry) -> PathBuf {
    project.intermediate_folder().join("Meshes").join(format!("{}.jarvigclusters", entry.id))
}

pub(super) fn cache_key(file: &OpenModel, entry: &CatalogEntry) -> u128 {
    file.geometry_hash(entry) ^ BUILDER_VERSION
}

fn read_cache(path: &Path, key: u128, materials: usize) -> Option<Vec<CachedPart>> {
    let fits =
        |parts: &[CachedPart]| !parts.is_empty() && parts.iter().all(|part| (part.material as usize) < materials);
    let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let file = BufReader::new(File::open(path).ok()?);
    let parts = cache::read(file, length, key)
        .and_then(|parts| if fits(&parts) { Ok(parts) } else { Err(CacheError::Inconsistent) });
    parts.inspect_err(|damage| tracing::info!("the cache {} is not used: {damage}", printable_path(path))).ok()
}

fn build_parts(file: Arc<OpenModel>, entry: &CatalogEntry) -> Result<Vec<CachedPart>, AssetError> {
    let parts = file.parts(entry)?;
    drop(file);
    let total: usize = parts.iter().map(|part| part.mesh.triangle_count()).sum();
    let mut done = 0;
    let mut last_shown = Instant::now();
    let built = parts.into_iter().map(|part| {
        let triangles = part.mesh.triangle_count();
        let mesh = hierarchy::build(&part.mesh, |fraction| {
            if last_shown.elapsed() >= PROGRESS_INTERVAL {
                last_shown = Instant::now();
                let percent = 100.0 * (done as f32 + fraction * triangles as f32) / total as f32;
                tracing::info!("building levels of detail for {}: {percent:.0}%", printable(&entry.name));
            }
        });
        done += triangles;
        CachedPart { material: part.material as u32, mesh }
    });
    Ok(built.collect())
}
