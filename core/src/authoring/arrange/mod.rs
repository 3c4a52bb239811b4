//! What a designer does by eye: standing things on surfaces, dropping them, boxing them in, shaping blocks, and
//! dressing them.

mod assign;
mod block;
mod reach;

pub use assign::{apply_texture_set, material_of, set_material, set_mesh};
pub use block::{BlockDrag, BlockHandle};
use foldhash::HashSet;
use glam::{DQuat, DVec2, DVec3, dvec3};

use self::reach::reach;
use crate::authoring::viewport::ViewportPose;
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Mesh, MeshRenderer, Transform};
use crate::level::edit::Edit;
use crate::level::edit::compose::{TransformDrag, topmost, trim_rounding_error};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::world::SceneWorld;
use crate::world::raycast::{Ray, RayHit, WorldBounds};

/// Where rays go down under something that is dropped, as parts of its size. They keep clear of walls that it touches.
const FEET: [DVec3; 5] =
    [DVec3::ZERO, dvec3(0.4, 0.0, 0.4), dvec3(0.4, 0.0, -0.4), dvec3(-0.4, 0.0, 0.4), dvec3(-0.4, 0.0, -0.4)];

/// All that lies on one side of a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    pub point: DVec3,
    /// A unit vector.
    pub inward: DVec3,
}

impl HalfSpace {
    /// Negative for a point outside.
    pub fn depth_inside(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.inward)
    }
}

/// The entities whose own geometry lies wholly inside all these half-spaces.
pub fn enclosed<'a>(
    scene: &'a Scene,
    project: Option<&'a Project>,
    region: &'a [HalfSpace],
) -> impl Iterator<Item = EntityRef<'a>> {
    scene.entities().filter(move |&entity| {
        let origin = entity.pose().position;
        let is_model = || entity.get::<MeshRenderer>().is_some_and(|it| matches!(it.mesh, Mesh::Asset(_)));
        // Only a model can lie wholly to one side of its origin, so most entities are settled by that point alone.
        let may_be_inside = region.iter().all(|side| side.depth_inside(origin) >= 0.0) || is_model();
        let reach = may_be_inside.then(|| reach(entity, project)).flatten();
        reach.is_some_and(|reach| region.iter().all(|side| side.depth_inside(origin) >= reach.along(-side.inward)))
    })
}

/// The box around these entities' geometry or, if none has any, around their origins.
pub fn bounds_around<'a>(
    entities: impl Iterator<Item = EntityRef<'a>>,
    project: Option<&Project>,
) -> Option<WorldBounds> {
    let (mut solids, mut origins) = (None, None);
    for entity in entities.filter(|entity| entity.get::<Transform>().is_some()) {
        let origin = entity.pose().position;
        let (so_far, bounds) = match reach(entity, project) {
            Some(reach) => (&mut solids, reach.bounds_at(origin)),
            None => (&mut origins, WorldBounds::point(origin)),
        };
        *so_far = Some(so_far.map_or(bounds, |so_far| bounds.union(so_far)));
    }
    solids.or(origins).filter(|bounds| bounds.size().is_finite())
}

/// How far from its centre an eye must be to have every corner of a box in view.
///
/// `slope` is the picture's half width and height, one metre ahead. An orthographic picture has them at that distance.
pub fn framing_distance(size: DVec3, eye: DQuat, slope: DVec2, is_orthographic: bool) -> f64 {
    let distance_for = |corner: u8| {
        let signs = DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
        let seen = eye.conjugate() * (size * signs);
        let ahead_m = (seen.truncate().abs() / slope).max_element().max(2.0 * f64::from(ViewportPose::NEAR_M));
        if is_orthographic { ahead_m } else { ahead_m + seen.z }
    };
    (0..8).map(distance_for).fold(0.0, f64::max)
}

/// How far a new entity's origin must be from a surface with this normal, to rest on it. `None` if it has no geometry.
pub fn resting_height(entity: &Entity, project: Option<&Project>, normal: DVec3) -> Option<f64> {
    let mut alone = SceneWorld::new_session();
    alone.apply("", [Edit::Create(Entity { parent: None, ..entity.clone() })]).ok()?;
    Some(reach(alone.entity(entity.uuid)?, project)?.along(-normal))
}

/// Moves each selected entity straight down onto what is under it, or up out of what it has sunk into.
///
/// With nothing under it, it lands on the ground plane, y = 0, if it is above that. `cast` finds the nearest hit among
/// the entities that its second argument accepts.
pub fn drop_to_floor(
    scene: &Scene,
    project: Option<&Project>,
    selection: impl IntoIterator<Item = EntityUuid>,
    cast: impl Fn(Ray, &dyn Fn(EntityRef) -> bool) -> Option<RayHit>,
) -> Vec<Edit> {
    let tops = topmost(scene, selection);
    let falling: HashSet<Slot> = tops.iter().flat_map(|top| top.subtree()).map(EntityRef::slot).collect();
    let fall = |top: &EntityRef| {
        let bounds = bounds_around(top.subtree(), project)?;
        // Starting a little higher finds the surface that something flat already lies on.
        let lid = bounds.center().with_y(bounds.max.y + 0.001);
        let hits = FEET.iter().filter_map(|&foot| {
            cast(Ray::new(lid + foot * bounds.size(), DVec3::NEG_Y), &|other| !falling.contains(&other.slot()))
        });
        let floor = hits.map(|hit| hit.position.y).reduce(f64::max).or((lid.y > 0.0).then_some(0.0))?;
        // Meshes are f32, so digits below a micrometre are noise.
        let rise = trim_rounding_error(((floor - bounds.min.y) * 1e6).round() / 1e6);
        (rise != 0.0).then(|| TransformDrag::new(scene, [top.uuid()]).translate(DVec3::Y * rise))
    };
    tops.iter().filter_map(fall).flatten().collect()
}
