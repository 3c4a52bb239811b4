//! The ray of each pixel of a view, recovered from the view's matrix.

use glam::{DVec3, Vec3};

use crate::visibility::View;

/// At a given depth, pixel (x, y) shows the point `offset + forward * depth`. The offset is `corner + x * across + y *
/// down`, and a perspective view multiplies it by the depth.
pub(super) struct PixelRays {
    pub corner: Vec3,
    pub across: Vec3,
    pub down: Vec3,
    pub forward: Vec3,
    /// The depth of the near plane.
    pub near: f64,
}

impl PixelRays {
    pub fn of(view: &View) -> Self {
        let matrix = view.clip_from_relative.as_dmat4();
        let forward = if view.is_orthographic() { -matrix.row(2) } else { matrix.row(3) }.truncate().normalize();
        let inverse = matrix.inverse();
        let on_near_plane = |x: f64, y: f64| {
            let width = f64::from(view.rect.width);
            let height = f64::from(view.rect.height);
            inverse.project_point3(DVec3::new((x + 0.5) / width * 2.0 - 1.0, (y + 0.5) / height * 2.0 - 1.0, 1.0))
        };
        let first = on_near_plane(0.0, 0.0);
        let near = first.dot(forward);
        let scaled = |offset: DVec3| (if view.is_orthographic() { offset } else { offset / near }).as_vec3();
        Self {
            corner: scaled(first - forward * near),
            across: scaled(on_near_plane(1.0, 0.0) - first),
            down: scaled(on_near_plane(0.0, 1.0) - first),
            forward: forward.as_vec3(),
            near,
        }
    }
}
