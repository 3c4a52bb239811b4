//! A view: an origin, a projection, and the rectangle of pixels to draw into.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, IVec4, Mat4, UVec2, UVec4, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::scene::split_position;

/// The `far_over_near` of a view that has no draw distance.
const UNLIMITED: f32 = 1e20;

/// In pixels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    pub fn of_size(size: UVec2) -> Self {
        Self { x: 0, y: 0, width: size.x, height: size.y }
    }

    pub fn corner(self) -> UVec2 {
        UVec2::new(self.x, self.y)
    }

    pub fn size(self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    pub origin: DVec3,
    /// From a point relative to the origin, in world axes, to Vulkan's clip space: y down, and depth reversed.
    pub clip_from_relative: Mat4,
    pub rect: Rect,
    /// The draw distance divided by the near distance. Geometry whose reversed depth is all below its inverse is
    /// culled.
    far_over_near: f32,
}

impl View {
    /// Looks along -Z. It has no far plane.
    pub fn perspective(origin: DVec3, rotation: DQuat, fov_y_radians: f32, near: f32, rect: Rect) -> Self {
        let aspect = rect.width as f32 / rect.height as f32;
        Self::new(origin, rotation, Mat4::perspective_infinite_reverse_rh(fov_y_radians, aspect, near), rect)
    }

    /// Looks along -Z. `near` may be negative.
    pub fn orthographic(origin: DVec3, rotation: DQuat, half_extent: Vec2, near: f32, far: f32, rect: Rect) -> Self {
        let Vec2 { x, y } = half_extent;
        Self::new(origin, rotation, Mat4::orthographic_rh(-x, x, -y, y, far, near), rect)
    }

    fn new(origin: DVec3, rotation: DQuat, projection: Mat4, rect: Rect) -> Self {
        let y_down = DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0));
        let matrix = y_down * projection.as_dmat4() * DMat4::from_quat(rotation.conjugate());
        Self { origin, clip_from_relative: matrix.as_mat4(), rect, far_over_near: UNLIMITED }
    }

    /// Gives a perspective view a draw distance.
    pub fn with_draw_distance(self, distance: f32) -> Self {
        debug_assert!(!self.is_orthographic());
        Self { far_over_near: (distance / self.near()).min(UNLIMITED), ..self }
    }

    /// The view with its picture shifted by a fraction of a pixel.
    pub fn jittered(self, pixels: Vec2) -> Self {
        let shift = 2.0 * pixels.as_dvec2() / self.rect.size().as_dvec2();
        Self { clip_from_relative: self.mapped(DVec2::ONE, shift).as_mat4(), ..self }
    }

    /// The view cropped to `part`. Every point stays on the same pixel.
    pub fn cropped(self, part: Rect) -> Self {
        let middle = |rect: Rect| rect.corner().as_dvec2() + rect.size().as_dvec2() / 2.0;
        let size = part.size().as_dvec2();
        let matrix = self.mapped(self.rect.size().as_dvec2() / size, 2.0 * (middle(self.rect) - middle(part)) / size);
        Self { clip_from_relative: matrix.as_mat4(), rect: part, ..self }
    }

    pub fn is_orthographic(&self) -> bool {
        self.clip_from_relative.row(3) == Vec4::W
    }

    /// Whether a sphere may intersect the frustum. The far limit is ignored.
    pub fn sees(&self, center: DVec3, radius: f32) -> bool {
        let matrix = self.clip_from_relative.as_dmat4();
        let point = (center - self.origin).extend(1.0);
        let w = matrix.row(3);
        let planes = [w + matrix.row(0), w - matrix.row(0), w + matrix.row(1), w - matrix.row(1), w - matrix.row(2)];
        planes.iter().all(|plane| plane.dot(point) >= -f64::from(radius) * plane.xyz().length())
    }

    /// The near distance of a perspective view.
    fn near(&self) -> f32 {
        self.clip_from_relative.w_axis.z
    }

    /// The matrix with x / w and y / w scaled and then shifted.
    fn mapped(&self, scale: DVec2, shift: DVec2) -> DMat4 {
        DMat4::from_translation(shift.extend(0.0))
            * DMat4::from_scale(scale.extend(1.0))
            * self.clip_from_relative.as_dmat4()
    }

    /// The view as the shaders read it. LOD selection may cause an error of up to `error_px`.
    pub(crate) fn packed(&self, error_px: f32) -> PackedView {
        let half = self.rect.size().as_dvec2() / 2.0;
        let samples = self.mapped(half, half - half.floor() - 0.5);
        let inverse = samples.inverse();
        // In a perspective view, a sample at depth 0 unprojects to a direction whose depth is one metre.
        let orthographic = self.is_orthographic();
        let middle = (inverse * if orthographic { DVec4::new(0.0, 0.0, 1.0, 1.0) } else { DVec4::W }).xyz();
        let dx = inverse.x_axis.xyz();
        let dy = inverse.y_axis.xyz();
        let near_to_far = -inverse.z_axis.xyz();
        let forward = if orthographic { near_to_far } else { middle };
        // Towards a corner of a perspective view, a metre covers more pixels than in the middle at the same depth.
        let corner_stretch = if orthographic { 1.0 } else { (middle + dx * half.x + dy * half.y).length().min(2.0) };
        let (origin_high, origin_low) = split_position(self.origin);
        let Rect { x, y, width, height } = self.rect;
        PackedView {
            sample_from_relative: samples.as_mat4(),
            origin_high,
            allowed_error: error_px * (dx.length().min(dy.length()) / corner_stretch) as f32,
            origin_low,
            front_sign: -dx.cross(dy).dot(forward).signum() as f32,
            rect: UVec4::new(x, y, width, height).as_ivec4(),
            ray_middle: middle.as_vec3(),
            near: if orthographic { 0.0 } else { self.near() },
            ray_dx: dx.as_vec3(),
            far_over_near: self.far_over_near,
            ray_dy: dy.as_vec3().extend(0.0),
            near_to_far: near_to_far.as_vec3().extend(0.0),
        }
    }
}

/// `View` in `shaders/scene/view.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedView {
    sample_from_relative: Mat4,
    origin_high: Vec3,
    allowed_error: f32,
    origin_low: Vec3,
    front_sign: f32,
    rect: IVec4,
    ray_middle: Vec3,
    near: f32,
    ray_dx: Vec3,
    far_over_near: f32,
    ray_dy: Vec4,
    near_to_far: Vec4,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn views() -> [View; 2] {
        let rotation = DQuat::from_rotation_y(0.7) * DQuat::from_rotation_x(-0.3);
        let rect = Rect { x: 16, y: 8, width: 201, height: 100 };
        [
            View::perspective(DVec3::ZERO, rotation, 1.0, 0.1, rect),
            View::orthographic(DVec3::ZERO, rotation, Vec2::new(20.1, 10.0), -5.0, 100.0, rect),
        ]
    }

    fn pixel_of(view: &View, point: Vec3) -> Vec2 {
        let clip = view.clip_from_relative.project_point3(point).truncate();
        view.rect.corner().as_vec2() + (clip + 1.0) / 2.0 * view.rect.size().as_vec2()
    }

    #[test]
    fn cropping_keeps_every_point_on_its_pixel() {
        let point = Vec3::new(-5.0, -2.0, -7.0);
        for view in views() {
            let cropped = view.cropped(Rect { x: 40, y: 30, width: 33, height: 17 });
            assert!(pixel_of(&view, point).distance(pixel_of(&cropped, point)) < 1e-3);
        }
    }

    #[test]
    fn a_pixels_ray_goes_through_its_centre() {
        for view in views().map(|view| view.jittered(Vec2::new(0.25, -0.4))) {
            let packed = view.packed(1.0);
            let point = packed.ray_middle + 7.0 * packed.ray_dx - 3.0 * packed.ray_dy.xyz();
            assert!(pixel_of(&view, point).distance(Vec2::new(16.0 + 107.5, 8.0 + 47.5)) < 1e-3);
        }
    }
}
