//! A convex piece of a solid, and its exact distance from a pawn's axis.
//!
//! A general iterative method gives normals with noise in them, which a pawn feels as seams and jitter. These do not.

use glam::{DVec3, Vec3Swizzles};

use crate::level::pose::Pose;
use crate::world::physics::surface::height_on_triangle;
use crate::world::raycast::WorldBounds;

/// An axis nearer than this has no reliable direction to leave in.
const MIN_DISTANCE_M: f64 = 1e-7;

pub type Segment = [DVec3; 2];

#[derive(Clone, Copy)]
pub enum Piece {
    Box { pose: Pose, half: DVec3 },
    Triangle([DVec3; 3]),
    Capsule { axis: Segment, radius: f64 },
}

/// The point of a piece that is nearest to a segment.
#[derive(Clone, Copy)]
pub struct Nearest {
    pub point: DVec3,
    /// From that point towards the segment.
    pub normal: DVec3,
    pub distance: f64,
}

impl Piece {
    pub fn bounds(&self) -> WorldBounds {
        match *self {
            Self::Box { pose, half } => WorldBounds { min: -half, max: half }.posed(pose),
            Self::Triangle([a, b, c]) => WorldBounds { min: a.min(b).min(c), max: a.max(b).max(c) },
            Self::Capsule { axis: [a, b], radius } => WorldBounds { min: a.min(b), max: a.max(b) }.grown(radius),
        }
    }

    /// `None` if the segment touches or enters the piece.
    #[inline]
    pub fn nearest(&self, segment: Segment) -> Option<Nearest> {
        let (point, offset, rounding) = match *self {
            Self::Box { pose, half } => {
                let inverse = pose.rotation.conjugate();
                let on_segment = nearest_to_box(segment.map(|end| inverse * (end - pose.position)), half);
                let on_box = on_segment.clamp(-half, half);
                (pose.transform_point(on_box), pose.rotation * (on_segment - on_box), 0.0)
            }
            Self::Triangle(corners) => {
                let (on_segment, on_triangle) = between_segment_and_triangle(segment, corners);
                (on_triangle, on_segment - on_triangle, 0.0)
            }
            Self::Capsule { axis, radius } => {
                let (on_segment, on_axis) = between_segments(segment, axis);
                (on_axis, on_segment - on_axis, radius)
            }
        };
        let length = offset.length();
        let normal = offset / length;
        (length - rounding > MIN_DISTANCE_M).then(|| Nearest {
            point: point + normal * rounding,
            normal,
            distance: length - rounding,
        })
    }

    /// The height and the normal of the face that a vertical line meets first from above.
    pub fn top_at(&self, line: DVec3) -> Option<(f64, DVec3)> {
        match *self {
            Self::Triangle(corners @ [a, b, c]) => {
                let normal = (b - a).cross(c - a).try_normalize()?;
                Some((height_on_triangle(corners, line.xz())?, normal * normal.y.signum()))
            }
            Self::Box { pose, half } => {
                let inverse = pose.rotation.conjugate();
                let origin = inverse * (line - pose.position);
                let up = inverse * DVec3::Y;
                let tops = (half.copysign(up) - origin) / up;
                let bottoms = (-half.copysign(up) - origin) / up;
                let face = tops.min_position();
                let normal = pose.rotation * DVec3::AXES[face].copysign(up);
                (bottoms.max_element() <= tops[face]).then(|| (line.y + tops[face], normal))
            }
            Self::Capsule { axis, radius } => {
                let center = below_top_of_capsule(axis, radius, line);
                let offset = (line - center).with_y(0.0);
                let rise = (radius * radius - offset.length_squared()).sqrt();
                (rise > 0.0).then(|| (center.y + rise, offset.with_y(rise) / radius))
            }
        }
    }
}

/// A capsule is made of spheres along its axis. This is the centre of the one that reaches highest on a vertical line.
fn below_top_of_capsule([start, end]: Segment, radius: f64, line: DVec3) -> DVec3 {
    let run = (end - start).xz();
    let Some(direction) = run.try_normalize() else { return if start.y > end.y { start } else { end } };
    let offset = (line - start).xz();
    // The line's plane along the axis cuts a band out of the capsule. A tilt moves the band's top uphill.
    let half_width = (radius * radius - offset.perp_dot(direction).powi(2)).max(0.0).sqrt();
    let uphill = half_width * (end.y - start.y) / start.distance(end);
    start.lerp(end, ((offset.dot(direction) + uphill) / run.length()).clamp(0.0, 1.0))
}

/// The point of a segment that is nearest to a box around the origin.
#[inline]
fn nearest_to_box([start, end]: Segment, half: DVec3) -> DVec3 {
    // The slope of the squared distance along the segment never falls, and is linear between the planes of the faces.
    let along = end - start;
    let slope_at = |fraction: f64| {
        let point = start + along * fraction;
        along.dot(point - point.clamp(-half, half))
    };
    let mut low = (0.0, slope_at(0.0));
    if low.1 >= 0.0 {
        return start;
    }
    let mut high = (1.0, slope_at(1.0));
    if high.1 < 0.0 {
        return end;
    }
    for fraction in [half, -half].into_iter().flat_map(|planes| ((planes - start) / along).to_array()) {
        if low.0 < fraction && fraction < high.0 {
            let slope = slope_at(fraction);
            *(if slope < 0.0 { &mut low } else { &mut high }) = (fraction, slope);
        }
    }
    start + along * (low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1))
}

/// The nearest points, on the first and on the second.
fn between_segments([first, first_end]: Segment, [second, second_end]: Segment) -> (DVec3, DVec3) {
    let first_along = first_end - first;
    let second_along = second_end - second;
    let across = first_along.cross(second_along);
    let fraction = |part: f64, whole: f64| if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 };
    let project = |point: DVec3, start: DVec3, along: DVec3| {
        start + along * fraction((point - start).dot(along), along.length_squared())
    };
    let guess =
        first + first_along * fraction((second - first).cross(second_along).dot(across), across.length_squared());
    let on_second = project(guess, second, second_along);
    (project(on_second, first, first_along), on_second)
}

/// The nearest points, on the segment and on the triangle.
fn between_segment_and_triangle(segment @ [start, end]: Segment, [a, b, c]: [DVec3; 3]) -> (DVec3, DVec3) {
    let edges = [[a, b], [b, c], [c, a]];
    if let Some(normal) = (b - a).cross(c - a).try_normalize() {
        // The segment's point nearest to the plane is the answer, if it lies over the triangle.
        let [start_height, end_height] = segment.map(|point| normal.dot(point - a));
        let (point, height) = if start_height * end_height < 0.0 {
            (start.lerp(end, start_height / (start_height - end_height)), 0.0)
        } else if start_height.abs() <= end_height.abs() {
            (start, start_height)
        } else {
            (end, end_height)
        };
        if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0) {
            return (point, point - normal * height);
        }
    }
    let pairs = edges.map(|edge| between_segments(segment, edge));
    let gap = |(on_segment, on_edge): (DVec3, DVec3)| on_segment.distance_squared(on_edge);
    pairs.into_iter().fold(pairs[0], |best, pair| if gap(pair) < gap(best) { pair } else { best })
}
