//! The spheres that a sun's maps cover.
//!
//! *Near* cascades share the shadow distance. Where that is automatic, *far* cascades cover whatever of the level lies
//! beyond them. A level that the near ones hold has none.

use glam::DVec3;
use jarvig_core::component::Light;

use super::fitting::{Sphere, fixed_shadow_distance};
use crate::lighting::pixel_rays::PixelRays;
use crate::scene::Extent;
use crate::visibility::View;

const MAX_NEAR: u32 = 4;
const MAX_FAR: u32 = 6;
/// Also in sun.glsl.
pub(super) const MAX_CASCADES: u32 = MAX_NEAR + MAX_FAR;
/// How far the near cascades reach where the distance is automatic.
const NEAR_DISTANCE_M: f64 = 40.0;
/// A cascade fades into the next beyond this share of its radius; `CASCADE_BLEND` in shadow.glsl.
const UNBLENDED: f64 = 0.9;
/// Each far cascade around a point is this many times as wide as the last.
const GROWTH: f64 = 3.0;
/// One map of the whole level replaces a cascade if it is at most this many times as wide.
const WIDER_AT_MOST: f64 = 1.25;
/// A level that is wider than this has shadows to this distance.
const LARGEST_RADIUS_M: f64 = 2e5;

fn near_distance(light: &Light) -> f64 {
    fixed_shadow_distance(light).unwrap_or(NEAR_DISTANCE_M)
}

pub(super) fn near_count(light: &Light) -> u32 {
    if light.cascade_count == 0 { MAX_NEAR } else { light.cascade_count.min(MAX_NEAR) }
}

/// Rounds up to one of so many steps in each doubling, so that small changes leave the maps as they are.
fn rounded_up(length: f64, steps: f64) -> f64 {
    ((length.log2() * steps).ceil() / steps).exp2()
}

/// A perspective camera's cascades are spheres around the camera, not around slices of its frustum. That costs a third
/// of the resolution, but turning the camera redraws nothing.
pub(super) fn near(light: &Light, camera: &View) -> Vec<Sphere> {
    let count = near_count(light);
    let far = near_distance(light);
    if camera.is_orthographic() {
        let prism = Prism::of(camera);
        return prism.slices(prism.start_of_near(far), far / f64::from(count), count).collect();
    }
    // The near plane is rounded, so that the rounding of the matrix cannot change it as the camera turns.
    let near = (PixelRays::of(camera).near * 1024.0).round().max(1.0).min(far * 512.0) / 1024.0;
    let split = |index| {
        let share = f64::from(index) / f64::from(count);
        let even = near + (far - near) * share;
        let logarithmic = near * (far / near).powf(share);
        even + (logarithmic - even) * f64::from(light.cascade_distribution)
    };
    (1..=count).map(|index| Sphere { center: camera.origin, radius: split(index) }).collect()
}

pub(super) fn far(light: &Light, camera: &View, level: Option<Extent>) -> Vec<Sphere> {
    match level.filter(|_| fixed_shadow_distance(light).is_none()) {
        None => Vec::new(),
        Some(level) if camera.is_orthographic() => Prism::of(camera).far_cascades(level),
        Some(level) => beyond(Sphere { center: camera.origin, radius: NEAR_DISTANCE_M }, level),
    }
}

/// The one near cascade of a probe that has this sphere of influence.
pub(super) fn near_probe(light: &Light, influence: Sphere) -> Sphere {
    Sphere { radius: (2.0 * influence.radius).max(20.0).min(near_distance(light)), ..influence }
}

pub(super) fn far_from_probe(light: &Light, influence: Sphere, level: Option<Extent>) -> Vec<Sphere> {
    let level = level.filter(|_| fixed_shadow_distance(light).is_none());
    level.map_or_else(Vec::new, |level| beyond(near_probe(light, influence), level))
}

/// The most far cascades that a probe can have, wherever it is.
pub(super) fn most_far_from_probe(light: &Light, level: Option<Extent>) -> u32 {
    let level = level.filter(|_| fixed_shadow_distance(light).is_none());
    level.map_or(0, |level| ring_radii(whole(level)).count() as u32 + 1)
}

/// The cascade that holds the whole level. It does not follow the camera, so flying never redraws it.
fn whole(level: Extent) -> Sphere {
    Sphere { center: level.center(), radius: rounded_up(level.half_size().length().max(1.0) / UNBLENDED, 4.0) }
}

/// The radii of the far cascades that are worth having between the near ones and the whole level's.
fn ring_radii(whole: Sphere) -> impl Iterator<Item = f64> {
    let radii = (1..MAX_FAR as i32).map(|ring| NEAR_DISTANCE_M * GROWTH.powi(ring));
    radii.take_while(move |radius| whole.radius > radius * WIDER_AT_MOST)
}

/// Ever wider spheres around `near`, and then one for the rest of the level.
fn beyond(near: Sphere, level: Extent) -> Vec<Sphere> {
    let [nearest, farthest] = level.distances_from(near.center);
    if farthest <= near.radius * UNBLENDED {
        return Vec::new();
    }
    let whole = whole(level);
    let last = if whole.radius <= LARGEST_RADIUS_M { whole } else { Sphere { radius: LARGEST_RADIUS_M, ..near } };
    let rings = ring_radii(whole).filter(|&radius| radius > nearest).map(|radius| Sphere { radius, ..near });
    rings.chain([last]).collect()
}

/// What an orthographic camera sees.
struct Prism {
    origin: DVec3,
    forward: DVec3,
    /// From its axis to its right side, and to its bottom.
    half_sides: [DVec3; 2],
    /// The depths of its two ends.
    near: f64,
    far: f64,
}

impl Prism {
    fn of(camera: &View) -> Self {
        let rays = PixelRays::of(camera);
        let half_size = camera.rect.size().as_dvec2() / 2.0;
        Self {
            origin: camera.origin,
            forward: rays.forward.as_dvec3(),
            half_sides: [rays.across.as_dvec3() * half_size.x, rays.down.as_dvec3() * half_size.y],
            near: rays.near,
            far: rays.near + camera.clip_from_relative.row(2).truncate().as_dvec3().length_recip(),
        }
    }

    fn start_of_near(&self, distance: f64) -> f64 {
        self.near.max(-distance / 2.0)
    }

    fn half_diagonal(&self) -> f64 {
        (self.half_sides[0] + self.half_sides[1]).length()
    }

    /// The spheres around `count` slices, of which the first begins at the depth `start`.
    fn slices(&self, start: f64, length: f64, count: u32) -> impl Iterator<Item = Sphere> {
        let radius = rounded_up(self.half_diagonal().hypot(length / 2.0) * 1.15, 8.0);
        let center = move |index| self.origin + self.forward * (start + length * (f64::from(index) + 0.5));
        (0..count).map(move |index| Sphere { center: center(index), radius })
    }

    /// The depths between which it may pass through the level.
    fn depths_in(&self, level: Extent) -> Option<[f64; 2]> {
        let offset = level.center() - self.origin;
        let middle = offset.dot(self.forward);
        let half_depth = level.half_size().dot(self.forward.abs());
        let mut from = self.near.max(middle - half_depth);
        let mut to = self.far.min(middle + half_depth);
        // The prism meets the box only where its axis meets the box grown by its cross-section.
        let grown = level.half_size() + self.half_sides[0].abs() + self.half_sides[1].abs();
        for axis in 0..3 {
            let [a, b] = [-1.0, 1.0].map(|side| (offset[axis] + side * grown[axis]) / self.forward[axis]);
            from = from.max(a.min(b));
            to = to.min(a.max(b));
        }
        (from <= to).then_some([from, to])
    }

    /// Nothing is smaller for being farther, so these are all of one size.
    fn far_cascades(&self, level: Extent) -> Vec<Sphere> {
        let Some([mut from, mut to]) = self.depths_in(level) else { return Vec::new() };
        let start = self.start_of_near(NEAR_DISTANCE_M);
        let end = start + NEAR_DISTANCE_M;
        match (from >= start, to <= end) {
            (true, true) => return Vec::new(),
            (true, false) => from = from.max(end),
            (false, true) => to = to.min(start),
            (false, false) => {}
        }
        let shortest = self.half_diagonal().max(NEAR_DISTANCE_M / f64::from(MAX_NEAR));
        let length = rounded_up(shortest.max((to - from) / f64::from(MAX_FAR)), 2.0);
        let count = (((to - from) / length).ceil() as u32).clamp(1, MAX_FAR);
        let slices: Vec<_> = self.slices(from, length, count).collect();
        let whole = whole(level);
        if whole.radius <= slices[0].radius * WIDER_AT_MOST { vec![whole] } else { slices }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, Vec2, dvec3};

    use super::*;
    use crate::visibility::Rect;

    const RECT: Rect = Rect { x: 0, y: 0, width: 64, height: 36 };

    fn camera(position: DVec3, yaw: f64) -> View {
        View::perspective(position, DQuat::from_rotation_y(yaw), 1.0, 0.1, RECT)
    }

    fn level(half_width: f64) -> Option<Extent> {
        Extent::around(DVec3::ZERO, dvec3(half_width, 5.0, half_width))
    }

    fn all(camera: &View, level: Option<Extent>) -> Vec<Sphere> {
        [near(&Light::default(), camera), far(&Light::default(), camera, level)].concat()
    }

    fn is_held(spheres: &[Sphere], point: DVec3) -> bool {
        spheres.iter().any(|sphere| sphere.center.distance(point) <= sphere.radius * UNBLENDED)
    }

    #[test]
    fn turning_the_camera_moves_no_cascade() {
        let at = |yaw| all(&camera(DVec3::ONE, yaw), level(2e3));
        assert!((1..100).all(|step| at(f64::from(step) * 0.07) == at(0.0)));
        assert!((at(0.0)[3].radius - NEAR_DISTANCE_M).abs() < 1e-9);
    }

    #[test]
    fn a_level_gets_as_many_far_cascades_as_it_needs() {
        let count = |half_width| far(&Light::default(), &camera(DVec3::ONE, 0.0), level(half_width)).len();
        assert_eq!([20.0, 50.0, 200.0, 2e3, 5e4, 1e12].map(count), [0, 1, 2, 4, 6, 6]);
    }

    #[test]
    fn every_corner_of_a_level_is_in_a_cascade_from_anywhere() {
        for half_width in [3.0, 24.0, 27.0, 90.0, 700.0, 6e4] {
            for distance in [0.0, 10.0, 100.0, 1e3, 1e5] {
                let eye = dvec3(0.6, 0.1, -0.8) * distance;
                let influence = Sphere { center: eye, radius: 3.0 };
                let mut of_probe = far_from_probe(&Light::default(), influence, level(half_width));
                assert!(of_probe.len() as u32 <= most_far_from_probe(&Light::default(), level(half_width)));
                of_probe.push(near_probe(&Light::default(), influence));
                for spheres in [all(&camera(eye, 0.0), level(half_width)), of_probe] {
                    let corner = dvec3(-half_width, -5.0, half_width);
                    assert!(is_held(&spheres, corner) && is_held(&spheres, -corner), "{half_width} from {distance}");
                }
            }
        }
    }

    #[test]
    fn an_orthographic_view_is_covered_wherever_it_meets_the_level() {
        for (pitch, back, near_m) in [(-1.57, 500.0, 0.1), (-0.5, 90.0, 0.1), (-0.02, 0.0, -5e3), (0.0, 3e3, 1.0)] {
            let rotation = DQuat::from_rotation_y(0.4) * DQuat::from_rotation_x(pitch);
            let origin = rotation * DVec3::Z * back;
            let spheres =
                all(&View::orthographic(origin, rotation, Vec2::new(16.0, 9.0), near_m, 5e3, RECT), level(1e3));
            let mut seen = 0;
            for depth in (-2500..2500).map(|step| f64::from(step) * 2.0).filter(|&depth| depth > f64::from(near_m)) {
                for [x, y] in [[16.0, 9.0], [-16.0, -9.0], [16.0, 0.0]] {
                    let point = origin + rotation * dvec3(x, y, -depth);
                    if level(1e3).unwrap().distances_from(point)[0] == 0.0 {
                        assert!(is_held(&spheres, point), "{point} at a pitch of {pitch}");
                        seen += 1;
                    }
                }
            }
            assert!(seen > 0 && spheres.len() as u32 <= MAX_CASCADES);
            assert!(pitch > -0.1 || spheres.iter().all(|sphere| sphere.radius < 30.0), "{spheres:?}");
        }
    }
}
