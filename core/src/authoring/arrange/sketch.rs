//! From a drawn footprint and a height to a block or a shape.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DQuat, DVec3};

use super::draw_plane::DrawPlane;
use super::solid::{OrientedBox, Solid};
use crate::level::component::{Mesh, MeshRenderer, ParametricBlock, Transform};
use crate::level::edit::compose::trim_rounding_error;
use crate::level::entity::Entity;
use crate::level::pose::Pose;

/// A rectangle on a plane, and how far it is pulled out of that plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sketch {
    /// What it is drawn on.
    pub plane: DrawPlane,
    /// The corner where the drag began, in the plane's local space.
    pub start: DVec3,
    /// The opposite corner.
    pub end: DVec3,
    /// Negative if it is pushed into the surface.
    pub height_m: f64,
    /// Whether a ramp, stairs or an arch runs along the shorter side.
    pub is_wide: bool,
}

impl Sketch {
    /// The footprint's sides, along [`DrawPlane::axes_in_plane`].
    pub fn sides_m(&self) -> [f64; 2] {
        self.plane.axes_in_plane().map(|axis| trim_rounding_error((self.end - self.start)[axis].abs()))
    }

    /// Moves the end to a local point, but no further than the longest block.
    pub fn stretch_to(&mut self, end: DVec3) {
        self.end = end.clamp(self.start - ParametricBlock::MAX_SIZE_M, self.start + ParametricBlock::MAX_SIZE_M);
    }

    /// Makes a footprint that is only a line into a wall, on the side of the line that `towards` is on.
    pub fn thicken(&mut self, thickness_m: f64, towards: DVec3) {
        let is_thin = self.sides_m().map(|side_m| side_m < ParametricBlock::MIN_SIZE_M);
        let axis = match is_thin {
            [true, false] => self.plane.axes_in_plane()[0],
            [false, true] => self.plane.axes_in_plane()[1],
            _ => return,
        };
        self.end[axis] = trim_rounding_error(self.start[axis] + thickness_m.copysign((towards - self.start)[axis]));
    }

    /// Whether the footprint is large enough for a block.
    pub fn has_area(&self) -> bool {
        self.sides_m().iter().all(|&side_m| side_m >= ParametricBlock::MIN_SIZE_M)
    }

    /// The box that it fills.
    pub fn volume(&self) -> OrientedBox {
        let thickness_m = self.height_m.abs().clamp(ParametricBlock::MIN_SIZE_M, ParametricBlock::MAX_SIZE_M);
        let top_m = self.plane.level_m + self.plane.facing * thickness_m.copysign(self.height_m);
        self.volume_between(self.plane.level_m, top_m)
    }

    /// The box with this footprint, between two coordinates on the plane's axis.
    pub(super) fn volume_between(&self, from_m: f64, to_m: f64) -> OrientedBox {
        let mut start = self.start;
        let mut end = self.end;
        start[self.plane.axis] = from_m;
        end[self.plane.axis] = to_m;
        let pose = Pose::new(self.plane.to_world(start.midpoint(end)), self.plane.frame.rotation);
        OrientedBox { pose, size_m: (end - start).abs().map(trim_rounding_error) }
    }

    /// Turns, sizes and places the entity's block or shape so that it fills the sketch.
    pub fn fit(&self, entity: &mut Entity) {
        let volume = self.volume();
        let shape = entity.get::<MeshRenderer>();
        let turn = shape.map_or(DQuat::IDENTITY, |shape| self.turn_for(&shape.mesh));
        let size_m = DMat3::from_quat(turn.conjugate()).abs() * volume.size_m;
        let block = entity.get().cloned().map(Solid::Block);
        if let Some(mut solid) = block.or_else(|| shape.cloned().map(Solid::Shape)) {
            for axis in 0..3 {
                solid.set_length(axis, trim_rounding_error(size_m[axis]));
            }
            entity.set(solid);
        }
        entity.set(transform_of(Pose::new(volume.pose.position, volume.pose.rotation * turn)));
    }

    /// The local direction in which a ramp or stairs rise: the way of the drag, along the longer level side, or
    /// the shorter if it is wide.
    pub fn rise_direction(&self) -> DVec3 {
        let drag = self.end - self.start;
        if (drag.x.abs() > drag.z.abs()) != self.is_wide {
            DVec3::X * drag.x.signum()
        } else {
            DVec3::Z * drag.z.signum()
        }
    }

    /// A shape's rotation in the plane's local space.
    fn turn_for(&self, mesh: &Mesh) -> DQuat {
        let rise = self.rise_direction();
        let yaw = match mesh {
            // They rise towards their -Z.
            Mesh::Ramp(_) | Mesh::Stairs(_) if rise.x != 0.0 => -FRAC_PI_2 * rise.x,
            Mesh::Ramp(_) | Mesh::Stairs(_) if rise.z > 0.0 => PI,
            // It spans its X.
            Mesh::Arch(_) if rise.x == 0.0 => FRAC_PI_2,
            // They stand on the surface, so on a wall they lie level.
            Mesh::Cylinder(_) | Mesh::Cone(_) => {
                let tip = DVec3::AXES[self.plane.axis] * self.plane.facing * self.height_m.signum();
                return if tip.y < 0.0 { DQuat::from_rotation_x(PI) } else { DQuat::from_rotation_arc(DVec3::Y, tip) };
            }
            _ => 0.0,
        };
        DQuat::from_rotation_y(yaw)
    }
}

/// A transform with this pose, without the rounding errors that would be saved as long numbers.
pub(super) fn transform_of(pose: Pose) -> Transform {
    let rotation = DQuat::from_array(pose.rotation.to_array().map(trim_rounding_error));
    Transform::at(pose.position.map(trim_rounding_error)).rotated(rotation)
}
