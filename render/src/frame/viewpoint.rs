//! Where a frame is seen from.

use glam::{DVec3, UVec2, Vec2, Vec4, Vec4Swizzles};
use jarvig_core::Pose;
use jarvig_core::component::{Camera, Projection};

use crate::scene::drawable_position;
use crate::terrain::chunks::Magnification;
use crate::visibility::{Rect, View};

/// A camera's pose and projection. It looks along its pose's -Z.
///
/// Any values are accepted. One that cannot be drawn with, such as a field of view of 0, is clamped to the nearest that
/// can.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The position and rotation, in world space.
    pub pose: Pose,
    lens: Lens,
    /// The part of the picture that it fills: x and y from the top left, width and height, from 0 to 1.
    viewport: [f32; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lens {
    Perspective { fov_radians: f32, near_m: f32 },
    Orthographic { height_m: f32, near_m: f32, far_m: f32 },
}

/// Like `f32::clamp`, but NaN gives `min`.
fn clamp_or_min(value: f32, min: f32, max: f32) -> f32 {
    if value >= min { value.min(max) } else { min }
}

impl Viewpoint {
    const WHOLE_PICTURE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

    /// A perspective view, which has no far limit.
    pub fn perspective(pose: Pose, vertical_fov_deg: f64, near_m: f32) -> Self {
        let fov_radians = clamp_or_min(vertical_fov_deg as f32, 0.001, 179.9).to_radians();
        let lens = Lens::Perspective { fov_radians, near_m: clamp_or_min(near_m, 1e-5, 1e9) };
        Self { pose, lens, viewport: Self::WHOLE_PICTURE }
    }

    /// An orthographic view, `height_m` from bottom to top. `near_m` may be negative.
    pub fn orthographic(pose: Pose, height_m: f64, near_m: f32, far_m: f32) -> Self {
        let near_m = clamp_or_min(near_m, -1e9, 1e9);
        let far_m = clamp_or_min(far_m, near_m + near_m.abs().max(1.0) * 1e-4, 2e9);
        let lens = Lens::Orthographic { height_m: clamp_or_min(height_m as f32, 1e-4, 1e9), near_m, far_m };
        Self { pose, lens, viewport: Self::WHOLE_PICTURE }
    }

    /// The view through a Camera component. The picture is black outside its viewport rectangle.
    pub fn of_camera(pose: Pose, camera: &Camera) -> Self {
        let whole = match camera.projection {
            Projection::Orthographic => Self::orthographic(pose, camera.ortho_height_m, camera.near_m, camera.far_m),
            _ => Self::perspective(pose, camera.vertical_fov_deg, camera.near_m),
        };
        Self { viewport: camera.viewport, ..whole }
    }

    /// The pixels that it fills: at least one, and none outside the picture.
    pub(crate) fn rect_in(&self, picture: UVec2) -> Rect {
        let viewport = Vec4::from(self.viewport);
        let size = picture.as_vec2();
        let first = (viewport.xy() * size).round().as_uvec2().min(picture - 1);
        let end = ((viewport.xy() + viewport.zw()) * size).round().as_uvec2().clamp(first + 1, picture);
        Rect { x: first.x, y: first.y, width: end.x - first.x, height: end.y - first.y }
    }

    /// The position, with NaN replaced by 0. A view with a NaN would never equal itself, so it would never settle.
    pub(crate) fn position(&self) -> DVec3 {
        drawable_position(self.pose.position)
    }

    pub(crate) fn view(&self, size: UVec2) -> View {
        let Pose { position, rotation, .. } = Pose::new(self.position(), self.pose.rotation);
        let rect = Rect::of_size(size);
        match self.lens {
            Lens::Perspective { fov_radians, near_m } => {
                View::perspective(position, rotation, fov_radians, near_m, rect)
            }
            Lens::Orthographic { height_m, near_m, far_m } => {
                let half_extent = Vec2::new(size.x as f32 / size.y as f32, 1.0) * height_m / 2.0;
                View::orthographic(position, rotation, half_extent, near_m, far_m, rect)
            }
        }
    }

    pub(super) fn magnification_in(&self, picture: UVec2) -> Magnification {
        let height_px = f64::from(self.rect_in(picture).height);
        match self.lens {
            Lens::Perspective { fov_radians, .. } => {
                Magnification::Perspective(height_px / 2.0 / f64::from(fov_radians / 2.0).tan())
            }
            Lens::Orthographic { height_m, .. } => Magnification::Orthographic(height_px / f64::from(height_m)),
        }
    }
}
