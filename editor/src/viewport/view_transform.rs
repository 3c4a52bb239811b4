//! Transforms between world space and the screen. The eye's position is subtracted first, in f64, so they stay precise
//! far from the origin.
//!
//! Screen coordinates are in egui's points. A depth is a distance along the view direction, in metres.

use egui::{Pos2, Rect, pos2, vec2};
use glam::{DMat4, DVec2, DVec3, dvec2, dvec3};
use jarvig_core::component::{Camera, Projection};
use jarvig_core::internal::arrange::HalfSpace;
use jarvig_core::{Pose, Ray};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    Perspective { fov_deg: f64, near_m: f64 },
    Orthographic { height_m: f64, near_m: f64, far_m: f64 },
}

impl Lens {
    pub fn of(camera: &Camera) -> Self {
        let near_m = camera.near_m.into();
        let far_m = camera.far_m.into();
        match camera.projection {
            Projection::Orthographic => Self::Orthographic { height_m: camera.ortho_height_m, near_m, far_m },
            _ => Self::Perspective { fov_deg: camera.vertical_fov_deg, near_m },
        }
    }

    /// The height of the view at this depth, in metres.
    pub fn height_at(self, depth_m: f64) -> f64 {
        match self {
            Self::Perspective { fov_deg, .. } => 2.0 * depth_m * (fov_deg.to_radians() / 2.0).tan(),
            Self::Orthographic { height_m, .. } => height_m,
        }
    }

    pub fn near_m(self) -> f64 {
        let (Self::Perspective { near_m, .. } | Self::Orthographic { near_m, .. }) = self;
        near_m
    }
}

/// A camera's pose and lens, and the rectangle of the screen that it fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewTransform {
    pub eye: Pose,
    pub lens: Lens,
    pub rect: Rect,
}

impl ViewTransform {
    /// The view of a Camera component, which fills its own viewport rectangle within `panel`.
    pub fn through(eye: Pose, camera: &Camera, panel: Rect) -> Self {
        let [x, y, width, height] = camera.viewport;
        let rect = Rect::from_min_size(panel.lerp_inside(vec2(x, y)), panel.size() * vec2(width, height));
        let clipped = rect.intersect(panel);
        Self { eye, lens: Lens::of(camera), rect: if clipped.is_positive() { clipped } else { panel } }
    }

    pub fn aspect(&self) -> f64 {
        self.rect.aspect_ratio().into()
    }

    pub fn is_orthographic(&self) -> bool {
        matches!(self.lens, Lens::Orthographic { .. })
    }

    /// How far ahead of the eye a point lies.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.eye.position).dot(self.eye.forward())
    }

    /// The size in the world of one screen point at this depth.
    pub fn metres_per_point(&self, depth_m: f64) -> f64 {
        self.lens.height_at(depth_m) / f64::from(self.rect.height())
    }

    /// Projects a world point to the screen, perhaps outside the rectangle. `None` if it is behind the near plane.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let point_in_view = self.world_to_view(point);
        (-point_in_view.z >= self.lens.near_m()).then(|| self.view_to_screen(point_in_view))
    }

    /// Clips a line to the frustum, and projects what is left to the screen.
    pub fn project_line(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let mut enter = 0.0;
        let mut leave = 1.0;
        for side in self.frustum_through(self.rect) {
            let [from, to] = ends.map(|end| side.depth_inside(end));
            match (from >= 0.0, to >= 0.0) {
                (true, true) => {}
                (false, false) => return None,
                (false, true) => enter = f64::max(enter, from / (from - to)),
                (true, false) => leave = f64::min(leave, from / (from - to)),
            }
        }
        let [from, to] = ends.map(|end| self.world_to_view(end));
        let shown = [enter, leave].map(|along| self.view_to_screen(from.lerp(to, along)));
        (enter < leave && shown.iter().all(|end| end.is_finite())).then_some(shown)
    }

    /// Unprojects a screen position to the world point at this depth.
    pub fn point_at(&self, screen: Pos2, depth_m: f64) -> DVec3 {
        self.eye.transform_point(self.screen_to_view(screen, depth_m))
    }

    /// The world-space ray through a screen position. It starts on the near plane.
    pub fn ray(&self, screen: Pos2) -> Ray {
        let near_m = self.lens.near_m();
        let direction_in_view = self.screen_to_view(screen, near_m + 1.0) - self.screen_to_view(screen, near_m);
        Ray::new(self.point_at(screen, near_m), self.eye.rotation * direction_in_view)
    }

    /// The frustum through a rectangle of the screen: four sides and the near plane. It has no far plane.
    pub fn frustum_through(&self, rect: Rect) -> [HalfSpace; 5] {
        let side = |corner: Pos2, along: DVec3| {
            let ray = self.ray(corner);
            HalfSpace { point: ray.origin, inward: ray.direction.cross(self.eye.rotation * along).normalize_or_zero() }
        };
        [
            side(rect.min, DVec3::Y),
            side(rect.min, DVec3::X),
            side(rect.max, DVec3::NEG_Y),
            side(rect.max, DVec3::NEG_X),
            HalfSpace { point: self.point_at(rect.min, self.lens.near_m()), inward: self.eye.forward() },
        ]
    }

    /// View and projection matrices, by OpenGL's conventions, for something small at the origin of `frame`.
    pub fn matrices_around(&self, frame: Pose) -> (DMat4, DMat4) {
        let eye = self.eye.relative_to(frame);
        let depth_m = self.depth_of(frame.position);
        let projection = match self.lens {
            Lens::Perspective { fov_deg, .. } => {
                DMat4::perspective_rh_gl(fov_deg.to_radians(), self.aspect(), depth_m * 0.01, depth_m * 100.0)
            }
            Lens::Orthographic { height_m, .. } => {
                let DVec2 { x, y } = dvec2(self.aspect(), 1.0) * height_m / 2.0;
                DMat4::orthographic_rh_gl(-x, x, -y, y, depth_m - 100.0 * height_m, depth_m + 100.0 * height_m)
            }
        };
        (DMat4::from_rotation_translation(eye.rotation, eye.position).inverse(), projection)
    }

    fn world_to_view(&self, point: DVec3) -> DVec3 {
        self.eye.rotation.conjugate() * (point - self.eye.position)
    }

    fn screen_to_view(&self, screen: Pos2, depth_m: f64) -> DVec3 {
        let offset = screen - self.rect.center();
        let scale = self.metres_per_point(depth_m);
        dvec3(f64::from(offset.x) * scale, f64::from(-offset.y) * scale, -depth_m)
    }

    fn view_to_screen(self, point_in_view: DVec3) -> Pos2 {
        let offset = (point_in_view.truncate() / self.metres_per_point(-point_in_view.z)).as_vec2();
        pos2(self.rect.center().x + offset.x, self.rect.center().y - offset.y)
    }
}
