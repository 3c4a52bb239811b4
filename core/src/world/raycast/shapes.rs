//! The triangles that rays are tested against, built when a ray first comes near them.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use glam::{DVec3, Vec3};

use super::bvh::Bvh;
use super::ray::{Ray, SurfaceHit, WorldBounds};
use crate::content::asset::{ModelFile, catalog_entry, listed_bounds};
use crate::content::geometry::{self, Bounds, MeshData, MeshSource};
use crate::content::project::Project;
use crate::level::component::Mesh;

/// Dragging a block's size makes a new shape each frame. Beyond this many, the builtin ones are forgotten.
const MAX_SHAPES: usize = 4096;

/// The box around a mesh, found without building or reading it.
pub(crate) fn bounds(source: &MeshSource, project: Option<&Project>) -> Bounds {
    geometry::bounds(source).unwrap_or_else(|| geometry::stand_in_bounds(listed_bounds(source, project)))
}

#[derive(Default)]
pub(super) struct Shapes(Mutex<HashMap<MeshSource, Arc<OnceLock<Vec<Part>>>>>);

impl Shapes {
    /// The nearest hit of a ray that is in the mesh's frame.
    pub fn cast(&self, source: &MeshSource, project: Option<&Project>, mut ray: Ray) -> Option<SurfaceHit> {
        let shape = self.entry(source);
        let parts = shape.get_or_init(|| parts(source, project));
        let mut nearest = None;
        for part in parts {
            part.tree.cast(ray, |triangle, ray| {
                let hit = ray.hit_triangle(part.triangles.corners(triangle), part.two_sided)?;
                Some(nearest.insert(hit).distance)
            });
            ray.max_distance = nearest.map_or(ray.max_distance, |hit| hit.distance);
        }
        nearest
    }

    pub fn unread(&self, source: MeshSource, project: Option<&Project>) -> Option<UnreadModel> {
        let shape = matches!(source, MeshSource::Mesh(Mesh::Asset(_))).then(|| self.entry(&source))?;
        shape.get().is_none().then(|| UnreadModel { shape, source, project: project.cloned() })
    }

    fn entry(&self, source: &MeshSource) -> Arc<OnceLock<Vec<Part>>> {
        let mut shapes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shape) = shapes.get(source) {
            return shape.clone();
        }
        if shapes.len() >= MAX_SHAPES {
            shapes.retain(|source, _| matches!(source, MeshSource::Mesh(Mesh::Asset(_))));
        }
        shapes.entry(source.clone()).or_default().clone()
    }
}

/// A model that the first ray to reach it would have to read, which takes seconds if it is large.
pub struct UnreadModel {
    shape: Arc<OnceLock<Vec<Part>>>,
    source: MeshSource,
    project: Option<Project>,
}

impl UnreadModel {
    /// Reads it for the world that it came from. Any thread may do that.
    pub fn read(self) {
        self.shape.get_or_init(|| parts(&self.source, self.project.as_ref()));
    }
}

fn parts(source: &MeshSource, project: Option<&Project>) -> Vec<Part> {
    meshes(source, project).into_iter().map(Part::new).collect()
}

/// What is drawn for the source: for a model that cannot be read, its stand-in.
fn meshes(source: &MeshSource, project: Option<&Project>) -> Vec<MeshData> {
    let model = || {
        let path = project?.model_path(catalog_entry(source, project)?);
        let parts = ModelFile::open(&path).and_then(|file| file.parts());
        let parts = parts.inspect_err(|error| tracing::warn!("{error} Rays hit a box in its place.")).ok()?;
        Some(parts.into_iter().map(|part| part.mesh).collect())
    };
    let built = geometry::build(source).map(|mesh| vec![mesh]);
    built.or_else(model).unwrap_or_else(|| vec![geometry::stand_in(listed_bounds(source, project))])
}

struct Part {
    triangles: Triangles,
    /// Its items are triangle numbers.
    tree: Bvh<u32>,
    two_sided: bool,
}

impl Part {
    fn new(MeshData { positions, indices, two_sided, .. }: MeshData) -> Self {
        let triangles = Triangles { positions, indices };
        let tree = Bvh::new(0..(triangles.indices.len() / 3) as u32, |triangle| {
            let [a, b, c] = triangles.corners(triangle);
            WorldBounds { min: a.min(b).min(c), max: a.max(b).max(c) }
        });
        Self { triangles, tree, two_sided }
    }
}

struct Triangles {
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
}

impl Triangles {
    #[inline]
    fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.indices.as_chunks().0[triangle as usize]
            .map(|vertex| Vec3::from(self.positions[vertex as usize]).as_dvec3())
    }
}
