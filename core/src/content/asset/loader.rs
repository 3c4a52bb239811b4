//! Reading a catalog's models as they were imported: with their scale and pivot, whole or as one piece of their file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DVec3, Vec3};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128;

use super::hierarchy::Hierarchy;
use super::{AssetError, ModelFile, ModelMaterials, ModelPart};
use crate::content::geometry::{Bounds, LONGEST_M};
use crate::content::project::{CatalogEntry, Pivot, Project};
use crate::task::lock;

/// Opens models, on any thread. A file that has many pieces stays open until each has been asked for.
#[derive(Default)]
pub struct ModelLoader {
    shared: Mutex<HashMap<PathBuf, SharedFile>>,
}

#[derive(Clone)]
struct SharedFile {
    model: Arc<OnceLock<Result<Arc<OpenModel>, AssetError>>>,
    unread: HashSet<Uuid>,
}

impl ModelLoader {
    /// The file of an entry.
    pub fn open(&self, project: &Project, entry: &CatalogEntry) -> Result<Arc<OpenModel>, AssetError> {
        let path = project.model_path(entry);
        let open = || OpenModel::open(&path).map(Arc::new);
        if !entry.is_piece() {
            return open();
        }
        let mut shared = lock(&self.shared);
        let file = shared.entry(path.clone()).or_insert_with(|| {
            let pieces = project.catalog().assets.iter().filter(|it| it.piece_of == entry.piece_of && !it.is_retired());
            SharedFile { model: Arc::default(), unread: pieces.map(|piece| piece.id).collect() }
        });
        let model = file.model.clone();
        file.unread.remove(&entry.id);
        if file.unread.is_empty() {
            shared.remove(&path);
        }
        drop(shared);
        model.get_or_init(open).clone()
    }

    /// A loader that shares the open files, except those that have changed.
    pub fn without(&self, has_changed: impl Fn(&Path) -> bool) -> Self {
        let mut shared = lock(&self.shared).clone();
        shared.retain(|path, _| !has_changed(path));
        Self { shared: Mutex::new(shared) }
    }
}

/// A model's file, with what its pieces have in common.
pub struct OpenModel {
    path: PathBuf,
    file: ModelFile,
    geometry_hash: OnceLock<u128>,
    materials: OnceLock<Arc<ModelMaterials>>,
    hierarchy: OnceLock<Result<Hierarchy, AssetError>>,
}

type ReadParts = fn(&ModelFile, Option<u32>, DAffine3) -> Result<Vec<ModelPart>, AssetError>;

impl OpenModel {
    fn open(path: &Path) -> Result<Self, AssetError> {
        Ok(Self {
            path: path.to_owned(),
            file: ModelFile::open(path)?,
            geometry_hash: OnceLock::new(),
            materials: OnceLock::new(),
            hierarchy: OnceLock::new(),
        })
    }

    /// The same for every piece, so that a renderer uploads each image once.
    pub fn materials(&self) -> Arc<ModelMaterials> {
        self.materials.get_or_init(|| Arc::new(self.file.materials())).clone()
    }

    /// A hash of everything that [`Self::parts`] depends on.
    pub fn geometry_hash(&self, entry: &CatalogEntry) -> u128 {
        let settings = format!("{} {:?} {}", entry.scale, entry.pivot, entry.piece);
        self.geometry_hash.get_or_init(|| self.file.geometry_hash()) ^ xxh3_128(settings.as_bytes())
    }

    /// The entry's triangles, for drawing.
    pub fn parts(&self, entry: &CatalogEntry) -> Result<Vec<ModelPart>, AssetError> {
        self.read(entry, ModelFile::parts_of)
    }

    /// The same triangles, with only what rays and physics need.
    pub fn shapes(&self, entry: &CatalogEntry) -> Result<Vec<ModelPart>, AssetError> {
        self.read(entry, ModelFile::shapes_of)
    }

    fn read(&self, entry: &CatalogEntry, read: ReadParts) -> Result<Vec<ModelPart>, AssetError> {
        if !entry.is_piece() {
            return read_whole(&self.file, entry, read);
        }
        let hierarchy = self.hierarchy.get_or_init(|| Hierarchy::of(&self.file)).as_ref().map_err(Clone::clone)?;
        let piece = hierarchy.piece(&entry.piece).ok_or_else(|| {
            let cause = format!("it no longer has the mesh \"{}\"", entry.piece);
            AssetError::new(&self.path, cause, "Import it again, and run `jarvig prefab sync`")
        })?;
        read(&self.file, Some(piece.node), piece.transform(entry.scale))
    }
}

/// The whole scene, at the entry's scale and around its pivot.
pub(super) fn read_whole(
    file: &ModelFile,
    entry: &CatalogEntry,
    read: ReadParts,
) -> Result<Vec<ModelPart>, AssetError> {
    let mut parts = read(file, None, DAffine3::from_scale(DVec3::splat(entry.scale)))?;
    if entry.pivot != Pivot::File {
        let Bounds { min, max } = bounds_of(&parts);
        let pivot = entry.pivot.within(min.as_dvec3(), max.as_dvec3());
        let reach = DVec3::splat(LONGEST_M);
        for position in parts.iter_mut().flat_map(|part| &mut part.mesh.positions) {
            *position = (Vec3::from(*position).as_dvec3() - pivot).clamp(-reach, reach).as_vec3().into();
        }
    }
    Ok(parts)
}

pub(super) fn bounds_of(parts: &[ModelPart]) -> Bounds {
    parts.iter().map(|part| part.mesh.bounds()).reduce(Bounds::union).unwrap_or_default()
}
