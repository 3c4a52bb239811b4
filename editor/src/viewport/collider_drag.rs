//! Resizing a collider by pulling the faces of its outline.

use glam::DVec3;
use jarvig_core::component::{Collider, ColliderShape, ComponentKind};
use jarvig_core::internal::collider::collider_box;
use jarvig_core::internal::compose::trim_rounding_error;
use jarvig_core::{Edit, EntityRef, Project, Ray};

use super::collider_index::is_pawn;
use super::colliders::{Form, Outline};
use crate::action::ViewSide;

/// A drag stops short of 0, which would mean "fit the mesh".
const MIN_SIZE_M: f64 = 0.01;

/// A collider as it was when a drag began. Each pull gives the edit for the whole drag so far.
pub struct ColliderDrag {
    outline: Outline,
    collider: Collider,
    /// Its size before the entity's scale, with the fitted sides filled in.
    size_m: DVec3,
    scale: DVec3,
}

impl ColliderDrag {
    /// `None` unless the entity has a collider that a size can describe.
    pub fn new(entity: EntityRef, project: Option<&Project>) -> Option<Self> {
        let collider = entity.get::<Collider>()?.clone();
        let has_size = match collider.shape {
            ColliderShape::Auto => !entity.has(ComponentKind::Terrain),
            shape => matches!(shape, ColliderShape::Box | ColliderShape::Sphere | ColliderShape::Capsule),
        };
        let scale = entity.scale();
        if !has_size || is_pawn(entity) || !scale.recip().is_finite() {
            return None;
        }
        Some(Self { outline: Outline::of(entity, project)?, collider, size_m: collider_box(entity, project).1, scale })
    }

    /// A ray in the world, outwards from the middle of the face.
    pub fn track(&self, face: ViewSide) -> Ray {
        let Outline { pose, size_m, .. } = self.outline;
        Ray::new(pose.transform_point(face.outward() * size_m / 2.0), pose.rotation * face.outward())
    }

    pub fn length_m(&self, face: ViewSide) -> f64 {
        self.outline.size_m[face.axis()]
    }

    /// The opposite face stays where it is, unless `both_faces` is set. The entity itself never moves.
    pub fn pull(&self, face: ViewSide, distance_m: f64, both_faces: bool) -> Edit {
        let mut collider = self.collider.clone();
        if distance_m == 0.0 {
            return Edit::SetComponent(self.outline.entity, collider.into());
        }
        let (axes, least_m): (&[usize], _) = match (self.outline.form, face.axis()) {
            (Form::Box, axis) => (&[axis], MIN_SIZE_M),
            (Form::Sphere, _) => (&[0, 1, 2], MIN_SIZE_M),
            (Form::Capsule, 1) => (&[1], self.outline.size_m.x),
            (Form::Capsule, _) => (&[0, 2], MIN_SIZE_M),
        };
        let length_m = (self.length_m(face) + distance_m * if both_faces { 2.0 } else { 1.0 }).max(least_m);
        collider.shape = self.outline.form.shape();
        collider.size_m = self.size_m.map(trim_rounding_error);
        for &axis in axes {
            collider.size_m[axis] = trim_rounding_error(length_m / self.scale[axis].abs());
        }
        if !both_faces {
            let shift = face.outward() * (length_m - self.length_m(face)) / 2.0 / self.scale;
            collider.center_m[face.axis()] = trim_rounding_error((collider.center_m + shift)[face.axis()]);
        }
        Edit::SetComponent(self.outline.entity, collider.into())
    }
}
