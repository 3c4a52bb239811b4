//! The projection of each shadow map, and the part of a map that a changed caster makes dirty.

use glam::{DMat3, DQuat, DVec3, Vec2, Vec4};
use jarvig_core::component::Light;

use super::atlas::Tile;
use crate::lighting::lights::SceneLight;
use crate::visibility::{Rect, View};

/// Where a lamp's shadow distance is automatic, casters count as far as its light is brighter than this.
const FAINTEST_LUX: f32 = 1e-3;
/// That distance is a power of two within these, so that a flickering lamp seldom redraws its maps.
const AUTOMATIC_CASTER_RANGE_M: [f64; 2] = [64.0, 1_048_576.0];
/// Casters nearer the sun than this are flattened onto the map's near plane, where they still cast.
const CASTER_REACH_M: f64 = 1000.0;
pub(super) const LAMP_NEAR_M: f32 = 0.03;
/// A spot that is wider than this gets six maps, like a point light.
const WIDEST_SINGLE_MAP_RADIANS: f32 = 1.1;
/// The right, down and forward axes of a lamp's six maps, in its own frame; `in_face` in shadow.glsl.
const FACE_AXES: [[DVec3; 3]; 6] = [
    [DVec3::Y, DVec3::Z, DVec3::X],
    [DVec3::NEG_Y, DVec3::Z, DVec3::NEG_X],
    [DVec3::Z, DVec3::X, DVec3::Y],
    [DVec3::NEG_Z, DVec3::X, DVec3::NEG_Y],
    [DVec3::X, DVec3::Y, DVec3::Z],
    [DVec3::NEG_X, DVec3::Y, DVec3::NEG_Z],
];

/// The rotation of a view with these right, down and forward axes.
pub(in crate::lighting) fn rotation_from_axes([right, down, forward]: [DVec3; 3]) -> DQuat {
    DQuat::from_mat3(&DMat3::from_cols(right, -down, -forward))
}

/// The distance at which a light's shadows fade out. `None` if it is automatic, and they never do.
pub(super) fn fixed_shadow_distance(light: &Light) -> Option<f64> {
    (light.shadow_distance_m > 0.0).then(|| f64::from(light.shadow_distance_m).clamp(0.1, 1e6))
}

/// How far from a lamp its shadows fall. It may be infinite.
pub(super) fn lamp_shadow_distance(lamp: &SceneLight) -> f64 {
    fixed_shadow_distance(&lamp.fields).unwrap_or(f64::INFINITY).min(lamp.range())
}

/// How far from a lamp things cast its shadows.
pub(super) fn lamp_caster_distance(lamp: &SceneLight) -> f64 {
    let [least, most] = AUTOMATIC_CASTER_RANGE_M;
    let faint_at = f64::from(lamp.power().abs().max_element() / FAINTEST_LUX).sqrt();
    let automatic = faint_at.log2().ceil().exp2().clamp(least, most);
    fixed_shadow_distance(&lamp.fields).unwrap_or(automatic).min(lamp.range())
}

pub(super) fn filter_radius(light: &Light) -> f32 {
    light.filter_radius.clamp(1.0, 4.0)
}

/// The texels at a map's edge that only the filter reads.
pub(super) fn margin(light: &Light) -> f32 {
    filter_radius(light).ceil() + 1.0
}

pub(super) fn is_cube(lamp: &SceneLight) -> bool {
    lamp.cone().is_none_or(|angle| angle > WIDEST_SINGLE_MAP_RADIANS)
}

/// A point light's maps stay aligned with the world, so turning it redraws nothing.
pub(super) fn lamp_rotation(lamp: &SceneLight) -> DQuat {
    if is_cube(lamp) { DQuat::IDENTITY } else { lamp.pose.rotation }
}

/// The region of the world that one of a sun's maps covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::lighting) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
}

/// Everything that decides a map's contents, apart from the casters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MapProjection {
    pub origin: DVec3,
    pub rotation: DQuat,
    /// True for a sun's map. A lamp's map is in perspective.
    pub orthographic: bool,
    /// Texels to a metre; in perspective, at a depth of 1 m.
    pub scale: f64,
    /// Casters that lie deeper are not drawn.
    pub far: f64,
    /// Nothing that is farther from a lamp looks into its map.
    pub reach: f64,
    pub tile: Tile,
}

impl MapProjection {
    /// The map snaps to steps of a sixteenth of its width, which are whole texels. So edges never crawl, and the map is
    /// redrawn only when the sphere has moved that far.
    pub fn of_sun(sun: &SceneLight, sphere: Sphere, tile: Tile) -> Self {
        let side = f64::from(tile.side);
        let texels_per_metre = (side * 15.0 / 32.0 - f64::from(margin(&sun.fields)) - 1.0) / sphere.radius;
        let step = side / 16.0 / texels_per_metre;
        let rotation = sun.pose.rotation;
        let origin = rotation * ((rotation.inverse() * sphere.center / step).round() * step);
        let far = sphere.radius + step;
        Self { origin, rotation, orthographic: true, scale: texels_per_metre, far, reach: f64::INFINITY, tile }
    }

    pub fn of_lamp(lamp: &SceneLight, face: usize, tile: Tile) -> Self {
        let (axes, tangent) = match lamp.cone().filter(|_| !is_cube(lamp)) {
            Some(angle) => (FACE_AXES[5], angle.max(0.01).tan()),
            None => (FACE_AXES[face], 1.0),
        };
        let scale = f64::from((tile.side as f32 / 2.0 - margin(&lamp.fields)) / tangent);
        let rotation = lamp_rotation(lamp) * rotation_from_axes(axes);
        let (far, reach) = (lamp_caster_distance(lamp), lamp_shadow_distance(lamp));
        Self { origin: lamp.pose.position, rotation, orthographic: false, scale, far, reach, tile }
    }

    /// For a sun's map, how much its stored depth grows with each metre towards the light.
    pub fn depth_per_metre(&self) -> f64 {
        1.0 / (2.0 * self.far + CASTER_REACH_M)
    }

    pub fn view(&self) -> View {
        let Tile { x, y, side } = self.tile;
        let rect = Rect { x, y, width: side, height: side };
        let half = (f64::from(side) / 2.0 / self.scale) as f32;
        let far = self.far as f32;
        if self.orthographic {
            View::orthographic(self.origin, self.rotation, Vec2::splat(half), -far - CASTER_REACH_M as f32, far, rect)
        } else {
            View::perspective(self.origin, self.rotation, 2.0 * half.atan(), LAMP_NEAR_M, rect).with_draw_distance(far)
        }
    }

    /// The texels that any of these spheres may cover, as left, top, right and bottom from the tile's centre.
    pub fn covered_by(&self, spheres: &[(DVec3, f32)]) -> Option<Vec4> {
        let half = self.tile.side as f32 / 2.0;
        let whole = Vec4::new(-half, -half, half, half);
        let to_local = DMat3::from_quat(self.rotation.inverse());
        let mut covered = None;
        for &(center, radius) in spheres {
            let local = (to_local * (center - self.origin)).as_vec3();
            let middle = Vec2::new(local.x, -local.y);
            let ahead = -local.z;
            let is_too_far = ahead - radius > self.far as f32 || local.length() - radius > self.reach as f32;
            if is_too_far || (!self.orthographic && ahead < -radius) {
                continue;
            }
            let scale_at =
                |depth: f32| self.scale as f32 / if self.orthographic { 1.0 } else { depth.max(LAMP_NEAR_M) };
            let near = scale_at(ahead - radius);
            let far = scale_at(ahead + radius);
            let low = ((middle - radius) * near).min((middle - radius) * far);
            let high = ((middle + radius) * near).max((middle + radius) * far);
            if low.max_element() < half && high.min_element() > -half {
                let area =
                    Vec4::from(((low - 1.0).floor(), (high + 1.0).ceil())).clamp(Vec4::splat(-half), Vec4::splat(half));
                covered = Some(covered.map_or(area, |before| union(before, area)));
                if covered == Some(whole) {
                    break;
                }
            }
        }
        covered
    }
}

/// The rectangle around two, each given as left, top, right and bottom.
pub(super) fn union(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::new(a.x.min(b.x), a.y.min(b.y), a.z.max(b.z), a.w.max(b.w))
}

#[cfg(test)]
mod tests {
    use jarvig_core::Pose;
    use jarvig_core::internal::snapshot::LightKind;

    use super::*;

    const TILE: Tile = Tile { side: 1024, x: 0, y: 0 };

    fn light(kind: LightKind) -> SceneLight {
        let rotation = DQuat::from_rotation_y(0.7) * DQuat::from_rotation_x(-0.9);
        SceneLight { kind, pose: Pose::new(DVec3::ZERO, rotation), fields: Light::default() }
    }

    #[test]
    fn a_cascade_moves_by_whole_texels_and_always_holds_its_ball() {
        let sun = light(LightKind::Directional);
        let place = |center| MapProjection::of_sun(&sun, Sphere { center, radius: 10.0 }, TILE);
        for step in 0..200 {
            let center = DVec3::new(0.13, 0.01, -0.07) * f64::from(step);
            let projection = place(center);
            let MapProjection { scale: texels_per_metre, far, .. } = projection;
            let moved =
                sun.pose.rotation.inverse() * (projection.origin - place(DVec3::ZERO).origin) * texels_per_metre;
            assert!(moved.abs_diff_eq(moved.round(), 1e-6));
            let reach = (sun.pose.rotation.inverse() * (center - projection.origin)).abs() + 10.0;
            assert!(reach.truncate().max_element() * texels_per_metre <= 512.0 - 3.0 && reach.z <= far);
        }
    }

    #[test]
    fn a_caster_spoils_only_the_texels_near_it() {
        let lamp = light(LightKind::Point);
        let covered = |face, center| MapProjection::of_lamp(&lamp, face, TILE).covered_by(&[(center, 0.5)]);
        let ahead = DVec3::new(0.0, 0.0, 5.0);
        assert_eq!(covered(4, ahead), Some(Vec4::new(-58.0, -58.0, 58.0, 58.0)));
        assert!([0, 1, 2, 3, 5].into_iter().all(|face| covered(face, ahead).is_none()));
        assert_eq!(covered(4, ahead * 30.0), None);
        assert!((0..6).all(|face| covered(face, DVec3::ZERO) == Some(Vec4::new(-512.0, -512.0, 512.0, 512.0))));
    }
}
