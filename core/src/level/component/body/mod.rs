//! A block's `body`: the closed polygon mesh that the original engine stores once the block's shape is edited.
//!
//! `read` parses it, `rules` checks that it is closed and of the right size, `triangulate` divides its faces, and
//! `crossings` checks that they meet only where they are joined. A [`Body`] has passed all four.

mod crossings;
mod read;
mod rules;
mod triangulate;

use std::ops::Range;

use glam::DVec3;

pub(super) use self::read::vector;
use super::FaceId;
use crate::format::json::Json;
use crate::limits::BODY_WORK_PER_CORNER;

/// Why a body is not used: the rest of a sentence that starts with its key.
type Result<T = ()> = std::result::Result<T, String>;

/// Points that are no farther apart than this touch.
const TOUCH_M: f64 = 1e-6;

#[derive(Debug)]
pub(crate) struct Body {
    pub points: Vec<DVec3>,
    pub faces: Vec<BodyFace>,
    /// Counter-clockwise seen from outside. Those of one face are together.
    pub triangles: Vec<[u32; 3]>,
    /// The half extents of its bounding box, which is centred on the origin.
    pub half_size: DVec3,
    /// Equal bodies have equal fingerprints, and others in practice never do.
    pub fingerprint: u128,
}

#[derive(Debug)]
pub(crate) struct BodyFace {
    pub id: FaceId,
    /// Indices of points, counter-clockwise seen from outside.
    pub corners: Vec<u32>,
    /// Its part of the body's triangles.
    pub triangles: Range<usize>,
}

impl Body {
    /// Reads and checks the `body` of a block of this size.
    pub fn read(json: &Json, size_m: DVec3) -> Result<Self> {
        let (mut body, stored) = read::read(json)?;
        rules::check_bounds(&body, size_m)?;
        rules::check_closed(&body, &stored)?;
        let corner_count: usize = body.faces.iter().map(|face| face.corners.len()).sum();
        let mut budget = Budget(corner_count * BODY_WORK_PER_CORNER);
        for face in &mut body.faces {
            let first = body.triangles.len();
            triangulate::triangulate(&body.points, &face.corners, &mut body.triangles, &mut budget)?;
            face.triangles = first..body.triangles.len();
        }
        crossings::check(&body, &stored, &mut budget)?;
        rules::check_outward(&body)?;
        Ok(body)
    }

    pub fn positions(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.points[index as usize])
    }

    /// The face's mean normal.
    pub fn normal(&self, face: &BodyFace) -> DVec3 {
        area_vector(&self.points, &face.corners).normalize_or(DVec3::Y)
    }

    /// The face that a point with this unit normal is on, if it is within `reach_m` of one.
    pub fn face_at(&self, point: DVec3, normal: DVec3, reach_m: f64) -> Option<FaceId> {
        let distance = |&triangle: &[u32; 3]| {
            let [a, b, c] = self.positions(triangle);
            let own_normal = (b - a).cross(c - a).try_normalize()?;
            let beyond = |(from, to): (DVec3, DVec3)| (point - from).dot((to - from).normalize().cross(own_normal));
            let outside = [(a, b), (b, c), (c, a)].map(beyond).into_iter().fold(0.0, f64::max);
            let distance = (point - a).dot(own_normal).abs().max(outside);
            // On an edge, the normal decides.
            (distance <= reach_m).then(|| distance - reach_m * own_normal.dot(normal))
        };
        let near = self.faces.iter().flat_map(|face| {
            self.triangles[face.triangles.clone()].iter().filter_map(distance).map(|distance| (face.id, distance))
        });
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }
}

/// How many more tests the check of one body may make.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, tests: usize) -> Result {
        self.0 = self.0.checked_sub(tests).ok_or_else(|| {
            format!("is too intricate: checking it takes more than {BODY_WORK_PER_CORNER} tests for each corner")
        })?;
        Ok(())
    }
}

/// Each side of a polygon, from one corner to the next.
fn sides(corners: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Along a polygon's mean normal, and as long as its area.
fn area_vector(points: &[DVec3], corners: &[u32]) -> DVec3 {
    let arm = |corner: u32| points[corner as usize] - points[corners[0] as usize];
    sides(corners).map(|[from, to]| arm(from).cross(arm(to))).sum::<DVec3>() / 2.0
}
