//! The plane on which a footprint is drawn, and its grid.

use glam::{DMat3, DQuat, DVec3};

use super::snap::{snap, without_mesh_noise, world_axis_of};
use super::solid::OrientedBox;
use crate::level::edit::compose::trim_rounding_error;
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::world::raycast::{Ray, WorldBounds};

/// A normal within about half a degree of a box's axis belongs to a face of that box.
const MIN_FACE_COSINE: f64 = 0.99996;
/// A hit this near to a box's face lies on that face.
const ON_FACE_M: f64 = 1e-3;

/// A plane with a grid. Its *local* space is the world's, unless it is a face of a turned block. Then the axes are the
/// block's, and those that are not also the world's count from the block's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawPlane {
    /// The local space. Its Y is the axis that is nearest to up.
    pub frame: Pose,
    /// The local axis that is perpendicular to the plane.
    pub axis: usize,
    /// 1 if the plane faces along that axis, and -1 if it faces against it.
    pub facing: f64,
    /// The plane's coordinate on that axis.
    pub level_m: f64,
    /// The box whose face this is, in local space. Points snap to its edges as to grid lines.
    pub(super) face_of: Option<WorldBounds>,
}

impl DrawPlane {
    /// The plane for a point on a surface. On a slope or a curve, it is the nearest plane that is level or upright.
    pub fn on(entity: Option<EntityRef>, position: DVec3, normal: DVec3) -> Self {
        let has_face = |it: &OrientedBox| (it.pose.rotation.conjugate() * normal).abs().max_element() > MIN_FACE_COSINE;
        let host = entity.and_then(OrientedBox::of).filter(has_face);
        let frame = host.map_or(Pose::IDENTITY, frame_of);
        let local_normal = frame.rotation.conjugate() * normal;
        // A slope of 45° is still a floor.
        let axis = (local_normal.abs() + DVec3::Y * 1e-3).max_position();
        let facing = local_normal[axis].signum();

        let mut plane = Self { frame, axis, facing, level_m: 0.0, face_of: host.map(|it| it.bounds_in(frame)) };
        let hit_m = plane.to_local(position)[axis];
        let face_m = plane.face_of.map(|it| if facing > 0.0 { it.max[axis] } else { it.min[axis] });
        plane.level_m = face_m.filter(|face_m| (face_m - hit_m).abs() < ON_FACE_M).unwrap_or(without_mesh_noise(hit_m));
        plane
    }

    /// The direction in the world that the plane faces.
    pub fn normal(&self) -> DVec3 {
        self.frame.rotation * DVec3::AXES[self.axis] * self.facing
    }

    /// The two local axes that lie in the plane.
    pub fn axes_in_plane(&self) -> [usize; 2] {
        [[2, 1], [0, 2], [0, 1]][self.axis]
    }

    /// From the world to local space.
    pub fn to_local(self, point: DVec3) -> DVec3 {
        self.frame.rotation.conjugate() * (point - self.frame.position)
    }

    /// From local space to the world.
    pub fn to_world(self, local: DVec3) -> DVec3 {
        self.frame.transform_point(local).map(trim_rounding_error)
    }

    /// The nearest point of the plane to a point of the world, in local space.
    pub fn project(&self, point: DVec3) -> DVec3 {
        let mut local = self.to_local(point).map(trim_rounding_error);
        local[self.axis] = self.level_m;
        local
    }

    /// Where a ray meets the plane, in local space.
    pub fn intersect(&self, ray: Ray) -> Option<DVec3> {
        let speed = (self.frame.rotation.conjugate() * ray.direction)[self.axis];
        let distance = (self.level_m - self.to_local(ray.origin)[self.axis]) / speed;
        (distance.is_finite() && distance >= 0.0).then(|| self.project(ray.at(distance)))
    }

    /// The nearest crossing of grid lines to a local point. The edges of the face count as lines, so that a door can
    /// start at the foot of a wall that is off the grid.
    pub fn snap(&self, mut local: DVec3, step_m: f64) -> DVec3 {
        for axis in self.axes_in_plane() {
            let edges = self.face_of.into_iter().flat_map(|it| [it.min[axis], it.max[axis]]);
            // An edge counts as twice as near as it is, so that it can be reached beside a line.
            let edges = edges.map(|edge| (edge, (edge - local[axis]).abs() / 2.0));
            let line = snap(local[axis], step_m);
            let near_edges = edges.filter(|&(_, distance)| distance < step_m / 4.0);
            let nearest = near_edges.chain([(line, (line - local[axis]).abs())]).min_by(|a, b| a.1.total_cmp(&b.1));
            local[axis] = nearest.map_or(line, |(stop, _)| stop);
        }
        local
    }
}

/// The box's axes, renamed to be as near to the world's as they can. The origin is at the box's lowest corner, but for
/// the axes that are the world's.
fn frame_of(host: OrientedBox) -> Pose {
    let axes = DVec3::AXES.map(|axis| host.pose.rotation * axis);
    if axes.iter().all(|&axis| world_axis_of(axis).is_some()) {
        return Pose::IDENTITY;
    }
    let nearest_to = |wanted: DVec3, other_than: DVec3| {
        let candidates = axes.into_iter().flat_map(|axis| [axis, -axis]).filter(|it| it.dot(other_than).abs() < 0.5);
        candidates.max_by(|a, b| a.dot(wanted).total_cmp(&b.dot(wanted))).unwrap_or(wanted)
    };
    let y = nearest_to(DVec3::Y, DVec3::ZERO);
    let x = nearest_to(DVec3::X, y);
    let axes = [x, y, x.cross(y)];
    let mut corner = host.pose.position - axes.map(|axis| axis * host.reach(axis)).into_iter().sum::<DVec3>();
    for world_axis in axes.into_iter().filter_map(world_axis_of) {
        corner[world_axis] = 0.0;
    }
    Pose::new(corner, DQuat::from_mat3(&DMat3::from_cols(x, y, axes[2])))
}
