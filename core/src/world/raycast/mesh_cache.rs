//! The bottom-level BVHs: each distinct mesh's triangles, built or read when a ray first enters the mesh's AABB.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use glam::{DVec3, Vec3};

use super::bounds::WorldBounds;
use super::bvh::Bvh;
use super::ray::{Ray, SurfaceHit};
use crate::content::asset::{ModelLoader, catalog_entry, listed_bounds};
use crate::content::geometry::{self, Bounds, MeshData, MeshSource};
use crate::content::project::Project;
use crate::level::scene::Scene;
use crate::task::lock;
use crate::world::SceneWorld;

/// Dragging a block's size makes a new mesh each frame. The meshes that nothing uses any more are evicted after this
/// many new ones, or after as many as were in use.
const MIN_SWEEP_INTERVAL: usize = 4096;
/// Dragging a cutter does too, and its meshes can be large. Those that nothing else holds are evicted this often.
const CUT_SWEEP_INTERVAL: usize = 64;

/// A mesh's AABB in its local space, computed without building or reading the mesh.
pub(crate) fn bounds(source: &MeshSource, project: Option<&Project>) -> Bounds {
    geometry::bounds(source).unwrap_or_else(|| geometry::stand_in_bounds(listed_bounds(source, project)))
}

/// A mesh's parts, built on first use. The entry is shared, so that the cache is not locked while they are built.
type CacheEntry = Arc<OnceLock<Vec<PartBvh>>>;

#[derive(Default)]
pub(super) struct MeshCache {
    meshes: Mutex<Meshes>,
    loader: Arc<ModelLoader>,
}

#[derive(Default)]
struct Meshes {
    entries: HashMap<MeshSource, CacheEntry>,
    /// How many were in use when the others were last evicted.
    kept: usize,
}

impl MeshCache {
    /// The nearest hit of a ray that is in the mesh's local space.
    pub fn cast(&self, source: MeshSource, world: &SceneWorld, mut ray_in_mesh: Ray) -> Option<SurfaceHit> {
        // A distance is counted in lengths of the direction, so scaling the ray changes no hit.
        let scale = if let MeshSource::Mesh(mesh) = &source { MeshSource::shared_scale(mesh) } else { 1.0 };
        let source = source.shared();
        ray_in_mesh.origin /= scale;
        ray_in_mesh.direction /= scale;
        let entry = self.entry(&source, world);
        let parts = entry.get_or_init(|| build_parts(&source, world.project(), &self.loader));
        let mut nearest = None;
        for part in parts {
            part.bvh.cast(ray_in_mesh, |triangle, ray_in_mesh| {
                let hit = ray_in_mesh.intersect_triangle(part.triangles.corners(triangle), part.two_sided)?;
                nearest = Some(hit);
                Some(hit.distance)
            });
            if let Some(hit) = nearest {
                ray_in_mesh.max_distance = hit.distance;
            }
        }
        nearest
    }

    /// A job that reads the source, if it is an imported model that has not been read yet.
    pub fn unread(&self, source: MeshSource, world: &SceneWorld) -> Option<UnreadModel> {
        if !source.is_model() {
            return None;
        }
        let entry = self.entry(&source, world);
        let loader = self.loader.clone();
        entry.get().is_none().then(|| UnreadModel { entry, source, project: world.project().cloned(), loader })
    }

    pub fn shared(&self, source: &MeshSource, world: &SceneWorld) -> SharedMesh {
        let source = (source.clone(), self.loader.clone());
        SharedMesh { entry: self.entry(&source.0, world), source: Some(source), project: world.project().cloned() }
    }

    fn entry(&self, source: &MeshSource, scene: &Scene) -> CacheEntry {
        let Meshes { entries, kept } = &mut *lock(&self.meshes);
        if let Some(entry) = entries.get(source) {
            return entry.clone();
        }
        if entries.len() >= *kept + MIN_SWEEP_INTERVAL.max(*kept) {
            let sources = scene.entities().flat_map(MeshSource::of_entity).flatten();
            let in_scene: HashSet<MeshSource> =
                sources.map(MeshSource::shared).filter(|source| entries.contains_key(source)).collect();
            entries.retain(|source, entry| match source {
                MeshSource::Cut(cut) => Arc::strong_count(cut) > 1,
                _ => source.is_model() || Arc::strong_count(entry) > 1 || in_scene.contains(source),
            });
            *kept = entries.len();
        }
        if matches!(source, MeshSource::Cut(_)) && entries.len().is_multiple_of(CUT_SWEEP_INTERVAL) {
            entries.retain(|source, _| !matches!(source, MeshSource::Cut(cut) if Arc::strong_count(cut) == 1));
        }
        entries.entry(source.clone()).or_default().clone()
    }
}

/// A model that the first ray to reach it would have to read, which takes seconds if it is large.
pub struct UnreadModel {
    entry: CacheEntry,
    source: MeshSource,
    project: Option<Project>,
    loader: Arc<ModelLoader>,
}

impl UnreadModel {
    /// Reads the model into the cache of the world that it came from. This may be called on any thread.
    pub fn read(self) {
        self.entry.get_or_init(|| build_parts(&self.source, self.project.as_ref(), &self.loader));
    }
}

/// A mesh's triangles for physics, which shares them with rays. They are built or read on first use.
#[derive(Clone)]
pub(crate) struct SharedMesh {
    entry: CacheEntry,
    /// `None` if the entry was filled at once.
    source: Option<(MeshSource, Arc<ModelLoader>)>,
    project: Option<Project>,
}

impl SharedMesh {
    pub fn of(mesh: MeshData) -> Self {
        Self { entry: Arc::new(vec![PartBvh::new(mesh)].into()), source: None, project: None }
    }

    fn parts(&self) -> &[PartBvh] {
        self.entry.get_or_init(|| match &self.source {
            Some((source, loader)) => build_parts(source, self.project.as_ref(), loader),
            None => Vec::new(),
        })
    }

    /// Its AABB in its local space. This reads a model, but builds no other mesh.
    pub fn bounds(&self) -> WorldBounds {
        if let Some(bounds) = self.source.as_ref().and_then(|(source, _)| geometry::bounds(source)) {
            return WorldBounds::widened(bounds);
        }
        let parts = self.parts().iter().filter(|part| !part.bvh.items().is_empty());
        parts.map(|part| part.bvh.bounds()).reduce(WorldBounds::union).unwrap_or(WorldBounds::point(DVec3::ZERO))
    }

    pub fn triangle_count(&self) -> usize {
        self.parts().iter().map(|part| part.bvh.items().len()).sum()
    }

    /// Visits at least the triangles that touch a region of its local space.
    pub fn triangles_in(&self, region: WorldBounds, mut visit: impl FnMut([DVec3; 3])) {
        for part in self.parts() {
            part.bvh.visit(region, |triangle| visit(part.triangles.corners(triangle)));
        }
    }
}

/// The parts that are drawn for the source. A model that cannot be read gives its stand-in box.
fn build_parts(source: &MeshSource, project: Option<&Project>, loader: &ModelLoader) -> Vec<PartBvh> {
    let meshes = match geometry::build(source) {
        Some(mesh) => vec![mesh],
        None => read_model(source, project, loader)
            .unwrap_or_else(|| vec![geometry::stand_in(listed_bounds(source, project))]),
    };
    meshes.into_iter().map(PartBvh::new).collect()
}

fn read_model(source: &MeshSource, project: Option<&Project>, loader: &ModelLoader) -> Option<Vec<MeshData>> {
    let entry = catalog_entry(source, project)?;
    match loader.open(project?, entry).and_then(|model| model.shapes(entry)) {
        Ok(parts) => Some(parts.into_iter().map(|part| part.mesh).collect()),
        Err(error) => {
            tracing::warn!("{error} A box stands in its place.");
            None
        }
    }
}

/// The triangles of one part of a mesh, and a BVH over them in the mesh's local space.
struct PartBvh {
    triangles: Triangles,
    /// The items are triangle indices.
    bvh: Bvh<u32>,
    two_sided: bool,
}

impl PartBvh {
    fn new(MeshData { positions, indices, two_sided, .. }: MeshData) -> Self {
        let triangles = Triangles { positions, indices };
        let bvh = Bvh::new(0..(triangles.indices.len() / 3) as u32, |triangle| {
            let [a, b, c] = triangles.corners(triangle);
            WorldBounds { min: a.min(b).min(c), max: a.max(b).max(c) }
        });
        Self { triangles, bvh, two_sided }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::component::{Mesh, MeshRenderer, Transform};
    use crate::level::document::LevelDocument;
    use crate::level::entity::Entity;
    use crate::level::slot::Slot;
    use crate::world::RuntimeWorld;

    fn cached(world: &RuntimeWorld) -> usize {
        lock(&world.world.rays.meshes.meshes).entries.len()
    }

    /// Spawns the mesh at its own place, and returns the height at which a ray hits its top.
    fn height_of(world: &mut RuntimeWorld, mesh: Mesh) -> f64 {
        let place = DVec3::X * 10.0 * world.entity_count() as f64;
        world.spawn(Entity::new("Prop").with(Transform::at(place)).with(MeshRenderer::new(mesh))).unwrap();
        world.raycast(Ray::new(place + DVec3::Y * 9.0, DVec3::NEG_Y)).unwrap().position.y
    }

    #[test]
    fn spheres_of_all_radii_share_one_mesh() {
        let mut world = LevelDocument::new("Yard").instantiate();
        for radius in [0.01, 0.3, 1.0, 4.7] {
            assert!((height_of(&mut world, Mesh::sphere(radius)) - radius).abs() < 1e-6);
        }
        assert_eq!(cached(&world), 1);
    }

    #[test]
    fn only_the_meshes_that_no_entity_has_are_evicted() {
        let mut world = LevelDocument::new("Yard").instantiate();
        for number in 0..MIN_SWEEP_INTERVAL + 10 {
            height_of(&mut world, Mesh::floor(1.0 + number as f64 * 1e-4, 1.0));
            if number % 4 == 0 {
                let newest = world.occupied_slot(Slot::new(world.slot_count() - 1)).handle();
                world.destroy(newest).unwrap();
            }
        }
        assert_eq!(cached(&world), MIN_SWEEP_INTERVAL * 3 / 4 + 10);
    }
}
