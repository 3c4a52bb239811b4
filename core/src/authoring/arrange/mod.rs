//! Level design operations: resting an entity on a surface, dropping it to the floor, box selection, framing, aligning,
//! mirroring, arrays, locks, shaping blocks, and assigning meshes and materials.
//!
//! These functions change nothing and know no UI. They answer a question about a scene, or return [`Edit`]s for the
//! caller to apply. Placement and selection measure geometry with an [`Extent`](extent::Extent), which needs no mesh to
//! be built. A [`BlockDrag`] turns the movement of a [`BlockHandle`] into edits.

mod align;
mod array;
mod assign;
mod block;
mod bounds;
mod creases;
mod cutting;
mod draw_plane;
mod extent;
mod faces;
mod floor;
mod hollow;
mod locks;
mod mirror;
mod repeat;
mod section;
mod sketch;
mod snap;
mod solid;

pub use align::{Alignment, align};
pub use array::{ArrayLayout, Ring, array};
pub use assign::{apply_material, material_of, set_material, set_mesh};
pub use block::{BlockDrag, BlockHandle};
pub use bounds::{LevelBounds, bounds_around};
pub use creases::crease_edges;
pub use cutting::{CutLayers, Opening, toggle_cutters, wall_in_view};
pub use draw_plane::DrawPlane;
pub use faces::{face_id_under, face_outline, face_under, paint_face, set_face_field, set_face_material};
pub use floor::drop_to_floor;
use glam::{DQuat, DVec2, DVec3};
pub use hollow::hollow;
pub use locks::check_locks;
pub use mirror::{mirror, mirrored_copies};
pub use repeat::Duplication;
pub use section::Section;
pub use sketch::Sketch;
pub use snap::{FreeAxes, MoveSnap, Snapped, snap, vertices_of, without_mesh_noise, world_axis_of};
pub use solid::OrientedBox;

use self::extent::extent_of;
use crate::authoring::viewport::ViewportPose;
use crate::content::project::Project;
use crate::level::component::{Mesh, MeshRenderer};
use crate::level::edit::Edit;
use crate::level::edit::compose::trim_rounding_error;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};
use crate::world::SceneWorld;

/// The region on one side of a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfSpace {
    /// Any point on the plane.
    pub point: DVec3,
    /// The plane's unit normal, pointing into the region.
    pub inward: DVec3,
}

impl HalfSpace {
    /// The signed distance from the plane to `point`, which is negative outside the region.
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
        // Only a model can lie wholly to one side of its origin, so the origin alone rejects most entities.
        let may_be_inside = region.iter().all(|side| side.depth_inside(origin) >= 0.0) || is_model();
        if !may_be_inside {
            return false;
        }
        let Some(extent) = extent_of(entity, project) else { return false };
        region.iter().all(|side| side.depth_inside(origin) >= extent.along(-side.inward))
    })
}

/// How far a camera with this rotation must be from the centre of an AABB, to have all its corners in view.
///
/// `slope` is the view's half width and half height, one metre ahead. An orthographic view is taken to have the size
/// that a perspective one has at the returned distance.
pub fn framing_distance(size: DVec3, rotation: DQuat, slope: DVec2, is_orthographic: bool) -> f64 {
    let distance_for = |corner: u8| {
        let signs = DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
        let corner_in_view = rotation.conjugate() * (size * signs);
        let min_distance_m = 2.0 * f64::from(ViewportPose::NEAR_M);
        let ahead_m = (corner_in_view.truncate().abs() / slope).max_element().max(min_distance_m);
        if is_orthographic { ahead_m } else { ahead_m + corner_in_view.z }
    };
    (0..8).map(distance_for).fold(0.0, f64::max)
}

/// How far a new entity's origin must be from a surface with this normal, to rest on it. `None` if it has no geometry.
pub fn resting_height(entity: &Entity, project: Option<&Project>, normal: DVec3) -> Option<f64> {
    let mut scratch = SceneWorld::new_session();
    scratch.apply("", [Edit::Create(Entity { parent: None, ..entity.clone() })]).ok()?;
    let extent = extent_of(scratch.entity(entity.uuid)?, project)?;
    Some(extent.along(-normal))
}

/// Rounds a length that was measured on a mesh. Meshes are f32, so digits below a micrometre are noise.
fn to_micrometres(metres: f64) -> f64 {
    trim_rounding_error((metres * 1e6).round() / 1e6)
}

/// How far these entities must be moved along `normal`, to rest on a surface through the origin. `None` if they have no
/// geometry.
pub fn resting_height_of_all<'a>(
    entities: impl Iterator<Item = EntityRef<'a>>,
    project: Option<&Project>,
    normal: DVec3,
) -> Option<f64> {
    let depth = |entity| Some(extent_of(entity, project)?.along(-normal) - entity.pose().position.dot(normal));
    entities.filter_map(depth).reduce(f64::max)
}
