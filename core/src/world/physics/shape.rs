//! The shapes that an entity collides with: what it draws, unless its Collider says otherwise.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DVec3, Vec3Swizzles};
use rapier3d_f64::parry::shape::SharedShape;
use rapier3d_f64::parry::transformation::try_convex_hull;
use smallvec::{SmallVec, smallvec};

use super::convert::{from_vector, to_vector};
use super::surface::{Inside, Surface};
use crate::content::geometry::{BuiltinShape, MeshData, MeshSource};
use crate::content::project::Project;
use crate::level::component::{Collider, ColliderShape, ComponentKind, Flyer, Terrain, Walker};
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::world::SceneWorld;
use crate::world::cuts::Cuts;
use crate::world::raycast::{SharedMesh, WorldBounds, is_only_scatter, local_mesh_bounds, local_terrain_bounds};

/// Nothing is thinner than this, so that every shape has a volume.
const MIN_HALF_SIZE_M: f64 = 0.0005;
/// A zero scale flattens a mesh, and must still have an inverse.
const MIN_SCALE: f64 = 1e-6;
/// A sphere with fewer segments or rings has corners that one can see, and so collides as its triangles.
const ROUND_SPHERE: (u32, u32) = (16, 8);

/// One shape of an entity, in the entity's frame and with its scale applied.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub center: DVec3,
    pub shape: Shape,
}

pub type Parts = SmallVec<[Part; 1]>;

#[derive(Clone, PartialEq)]
pub enum Shape {
    Box {
        half: DVec3,
    },
    /// Along Y. With no `half_length` between its caps, it is a sphere.
    Capsule {
        radius: f64,
        half_length: f64,
    },
    Surface(Arc<Surface>),
}

impl Shape {
    pub fn cuboid(size: DVec3) -> Self {
        Self::Box { half: (size.abs() / 2.0).max(DVec3::splat(MIN_HALF_SIZE_M)) }
    }

    /// `height` includes the caps.
    pub fn capsule(radius: f64, height: f64) -> Self {
        let radius = radius.max(MIN_HALF_SIZE_M);
        Self::Capsule { radius, half_length: (height / 2.0 - radius).max(0.0) }
    }

    pub fn for_rapier(&self) -> Option<SharedShape> {
        match *self {
            Self::Box { half } => Some(SharedShape::cuboid(half.x, half.y, half.z)),
            Self::Capsule { radius, half_length: 0.0 } => Some(SharedShape::ball(radius)),
            Self::Capsule { radius, half_length } => Some(SharedShape::capsule_y(half_length, radius)),
            Self::Surface(ref surface) => surface.shape(),
        }
    }
}

impl Part {
    /// Its pose, given that of its solid.
    pub fn pose_in(&self, solid_pose: Pose) -> Pose {
        Pose { position: solid_pose.transform_point(self.center), ..solid_pose }
    }

    pub fn bounds(&self) -> WorldBounds {
        let around = |half: DVec3| WorldBounds { min: -half, max: half };
        let bounds = match &self.shape {
            Shape::Box { half } => around(*half),
            Shape::Capsule { radius, half_length } => around(DVec3::Y * *half_length + *radius),
            Shape::Surface(surface) => surface.bounds(),
        };
        bounds.moved(self.center)
    }

    pub fn scaled(&self, factor: f64) -> Self {
        let shape = match &self.shape {
            Shape::Box { half } => Shape::cuboid(2.0 * half * factor),
            Shape::Capsule { radius, half_length } => {
                Shape::capsule(radius * factor, 2.0 * (half_length + radius) * factor)
            }
            Shape::Surface(surface) => Shape::Surface(surface.scaled(factor)),
        };
        Self { center: self.center * factor, shape }
    }

    pub fn of_walker(walker: &Walker) -> Self {
        Self { center: DVec3::Y * (walker.height_m / 2.0), shape: Shape::capsule(walker.radius_m, walker.height_m) }
    }

    pub fn of_flyer(flyer: &Flyer) -> Self {
        Self { center: DVec3::Y * flyer.eye_height_m, shape: Shape::capsule(flyer.radius_m, 0.0) }
    }
}

/// The centre and the size of the box that an entity's box, sphere or capsule collider is made from, in the entity's
/// frame and before its scale.
pub fn collider_box(entity: EntityRef, project: Option<&Project>) -> (DVec3, DVec3) {
    let meshes = MeshSource::of_entity(entity).into_iter().flatten().map(|it| local_mesh_bounds(&it, project));
    let terrain = entity.get::<Terrain>().map(local_terrain_bounds);
    let fitted = meshes.chain(terrain).map(WorldBounds::widened).reduce(WorldBounds::union);
    let (center, size) = fitted.map_or((DVec3::ZERO, DVec3::ONE), |bounds| (bounds.center(), bounds.size()));
    let Some(collider) = entity.get::<Collider>() else { return (center, size) };
    (center + collider.center_m, DVec3::select(collider.size_m.cmpgt(DVec3::ZERO), collider.size_m, size))
}

/// The size of the box, sphere or capsule that is made from a box of this size.
pub fn primitive_size(shape: ColliderShape, box_size: DVec3) -> DVec3 {
    let width = box_size.xz().max_element();
    match shape {
        ColliderShape::Sphere => DVec3::splat(box_size.max_element()),
        ColliderShape::Capsule => DVec3::splat(width).with_y(box_size.y.max(width)),
        _ => box_size,
    }
}

/// What a mesh collides as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    /// Its triangles, with nothing inside.
    Hollow,
    /// Its triangles, which are known to be convex.
    Convex,
    /// Its triangles, which enclose a volume that one convex hull does not stand for.
    Closed,
    Hull,
}

/// Makes shapes, and shares the triangles of equal ones.
#[derive(Default)]
pub struct ShapeCache {
    surfaces: HashMap<(MeshSource, Form, [u64; 3]), Arc<Surface>>,
    /// `None` for a mesh that is flat.
    hulls: HashMap<MeshSource, Option<SharedMesh>>,
    /// How many surfaces were in use when the unused ones were last dropped.
    kept: usize,
}

impl ShapeCache {
    /// `is_dynamic` says whether the entity is part of a dynamic body, which needs a volume.
    pub fn parts_of(&mut self, entity: EntityRef, world: &SceneWorld, cuts: &Cuts, is_dynamic: bool) -> Parts {
        let collider = entity.get::<Collider>();
        // A cutter is never solid, but a doorway may well be a trigger.
        let is_cutter = entity.has(ComponentKind::Cutter);
        if is_cutter && !collider.is_some_and(|it| it.trigger) {
            return Parts::new();
        }
        // A scatter's Collider only gives its plants their layers and their friction.
        if is_only_scatter(entity) {
            return Parts::new();
        }
        let scale = entity.scale().map(|it| if it.abs() < MIN_SCALE { MIN_SCALE } else { it });
        let choice = collider.map_or(ColliderShape::Auto, |it| it.shape);
        let fitted = |shape: fn(DVec3) -> Shape| {
            let (center, size) = collider_box(entity, world.project());
            Part { center: center * scale, shape: shape(primitive_size(choice, (size * scale).abs())) }
        };
        match choice {
            ColliderShape::None => return Parts::new(),
            ColliderShape::Box => return smallvec![fitted(Shape::cuboid)],
            ColliderShape::Sphere | ColliderShape::Capsule => {
                return smallvec![fitted(|size| Shape::capsule(size.x / 2.0, size.y))];
            }
            ColliderShape::Auto if collider.is_some_and(|it| it.size_m != DVec3::ZERO) => {
                return smallvec![fitted(Shape::cuboid)];
            }
            ColliderShape::Auto | ColliderShape::Hull | ColliderShape::Mesh => {}
        }

        let sources: SmallVec<[MeshSource; 2]> = match collider {
            Some(_) if is_cutter => MeshSource::of_entity(entity).into_iter().flatten().collect(),
            Some(_) => cuts.sources(entity).into_iter().flatten().collect(),
            None => cuts.drawn(entity).collect(),
        };
        let has_mesh = !sources.is_empty();
        let needs_volume = is_dynamic || collider.is_some_and(|it| it.trigger);
        let center = collider.map_or(DVec3::ZERO, |it| it.center_m * scale);
        let mut parts = Parts::new();
        for source in sources.into_iter().filter(|source| !source.is_cut_away()) {
            let shape = self.shape_of(source, scale, choice, needs_volume, world);
            parts.push(shape.map_or_else(|| fitted(Shape::cuboid), |shape| Part { center, shape }));
        }
        match entity.get::<Terrain>() {
            Some(terrain) if terrain.collision => {
                parts.push(Part { center, shape: Shape::Surface(Surface::of_terrain(terrain, scale)) });
            }
            None if !has_mesh && collider.is_some() => parts.push(fitted(Shape::cuboid)),
            _ => {}
        }
        parts
    }

    /// `None` for the hull of a flat mesh.
    fn shape_of(
        &mut self,
        source: MeshSource,
        scale: DVec3,
        choice: ColliderShape,
        needs_volume: bool,
        world: &SceneWorld,
    ) -> Option<Shape> {
        let stretch = scale.abs();
        let is_uniform = stretch.min_element() == stretch.max_element();
        let form = match BuiltinShape::of(&source) {
            _ if choice == ColliderShape::Mesh => Form::Hollow,
            Some(BuiltinShape::Block { half, insets, bevel }) if insets.iter().all(|&inset| inset <= 0.0) => {
                if bevel <= 0.0 {
                    return Some(Shape::cuboid(2.0 * half * stretch));
                }
                Form::Convex
            }
            Some(BuiltinShape::Sphere { radius, segments, rings, .. }) => {
                if is_uniform && segments >= ROUND_SPHERE.0 && rings >= ROUND_SPHERE.1 {
                    return Some(Shape::capsule(radius * stretch.x, 0.0));
                }
                Form::Convex
            }
            Some(BuiltinShape::Capsule { .. } | BuiltinShape::Ramp { .. }) => Form::Convex,
            Some(BuiltinShape::Cylinder { segments, .. } | BuiltinShape::Cone { segments, .. }) => {
                // parry takes only four corners of a face for a contact, so a hull would rock on a base with more.
                if segments > 4 { Form::Closed } else { Form::Convex }
            }
            Some(BuiltinShape::Stairs { .. } | BuiltinShape::Arch(_)) if choice != ColliderShape::Hull => Form::Closed,
            _ if needs_volume || choice == ColliderShape::Hull => Form::Hull,
            _ if matches!(source, MeshSource::Body(_) | MeshSource::Cut(_)) => Form::Closed,
            _ => Form::Hollow,
        };
        self.surface(source, form, scale, world).map(Shape::Surface)
    }

    fn surface(&mut self, source: MeshSource, form: Form, scale: DVec3, world: &SceneWorld) -> Option<Arc<Surface>> {
        let key = (source, form, scale.to_array().map(f64::to_bits));
        if let Some(surface) = self.surfaces.get(&key) {
            return Some(surface.clone());
        }
        if self.surfaces.len() > 2 * self.kept + 256 {
            self.surfaces.retain(|_, surface| Arc::strong_count(surface) > 1);
            self.hulls.retain(|source, _| source.is_model());
            self.kept = self.surfaces.len();
        }
        let mut mesh = world.shared_mesh(&key.0);
        if form == Form::Hull {
            mesh = self.hulls.entry(key.0.clone()).or_insert_with(|| hull_of(&mesh)).clone()?;
        }
        let inside = match form {
            Form::Hollow => Inside::Nothing,
            Form::Convex | Form::Hull => Inside::Convex,
            Form::Closed => Inside::Closed(BuiltinShape::of(&key.0)),
        };
        Some(self.surfaces.entry(key).or_insert(Surface::of_mesh(mesh, inside, scale)).clone())
    }
}

fn hull_of(mesh: &SharedMesh) -> Option<SharedMesh> {
    let mut points = Vec::new();
    mesh.triangles_in(mesh.bounds().grown(1.0), |corners| points.extend(corners.map(to_vector)));
    if points.len() <= 6 || mesh.bounds().size().min_element() <= 0.0 {
        return None;
    }
    let (corners, triangles) = try_convex_hull(&points).ok()?;
    let positions = corners.into_iter().map(|corner| from_vector(corner).as_vec3().into()).collect();
    Some(SharedMesh::of(MeshData { positions, indices: triangles.concat(), ..MeshData::default() }))
}
