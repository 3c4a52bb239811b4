//! Finds faces that pierce each other, and vertices that lie in the middle of an edge.
//!
//! A BVH picks the pairs of triangles to test, so the work grows with how many lie close together.

use foldhash::HashMap;
use glam::DVec3;
use rapier3d_f64::parry::bounding_volume::Aabb;
use rapier3d_f64::parry::partitioning::{Bvh, BvhBuildStrategy};

use super::read::Stored;
use super::{Body, Budget, Result, TOUCH_M, sides};
use crate::level::component::FaceId;

struct Triangle {
    face: FaceId,
    corners: [u32; 3],
    positions: [DVec3; 3],
    /// Zero if it has no area.
    normal: DVec3,
    /// The id of the edge from each corner to the next. A diagonal of the face has none.
    edges: [Option<u32>; 3],
}

pub(super) fn check(body: &Body, stored: &Stored, budget: &mut Budget) -> Result {
    let triangles = triangles_of(body, stored);
    let boxes: Vec<Aabb> = triangles.iter().map(Triangle::bounds).collect();
    let bvh = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    for (triangle, bounds) in triangles.iter().zip(&boxes) {
        for other in bvh.intersect_aabb(bounds).map(|index| &triangles[index as usize]) {
            budget.spend(1)?;
            if other.face == triangle.face {
                continue;
            }
            for (index, &corner) in other.corners.iter().enumerate() {
                if triangle.corners.contains(&corner) {
                    continue;
                }
                let point = other.positions[index];
                if let Some(edge) = triangle.edge_through(point) {
                    let vertex = stored.vertex_ids[corner as usize];
                    return Err(format!("has a T-junction: the vertex {vertex} lies on the edge {edge}"));
                } else if triangle.is_pierced_by(point, other.positions[(index + 1) % 3]) {
                    return Err(format!("has the face {}, which pierces the face {}", other.face.0, triangle.face.0));
                }
            }
        }
    }
    Ok(())
}

fn triangles_of(body: &Body, stored: &Stored) -> Vec<Triangle> {
    let both_ways = stored.edges.iter().flat_map(|&(id, [a, b])| [([a, b], id), ([b, a], id)]);
    let edge_ids: HashMap<[u32; 2], u32> = both_ways.collect();
    let mut triangles = Vec::with_capacity(body.triangles.len());
    for face in &body.faces {
        for &corners in &body.triangles[face.triangles.clone()] {
            let positions @ [a, b, c] = body.positions(corners);
            let mut ids = sides(&corners).map(|side| edge_ids.get(&side).copied());
            let edges = std::array::from_fn(|_| ids.next().flatten());
            let normal = (b - a).cross(c - a).normalize_or_zero();
            triangles.push(Triangle { face: face.id, corners, positions, normal, edges });
        }
    }
    triangles
}

impl Triangle {
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.positions;
        Aabb::new((a.min(b).min(c) - TOUCH_M).to_array().into(), (a.max(b).max(c) + TOUCH_M).to_array().into())
    }

    /// Where a side starts, and the vector along it.
    fn side(&self, index: usize) -> (DVec3, DVec3) {
        (self.positions[index], self.positions[(index + 1) % 3] - self.positions[index])
    }

    /// The edge that has this point between its ends.
    fn edge_through(&self, point: DVec3) -> Option<u32> {
        (0..3).find_map(|index| {
            let edge = self.edges[index]?;
            let (start, along) = self.side(index);
            let length = along.length();
            let reach = (point - start).dot(along) / length;
            let is_between = TOUCH_M < reach && reach < length - TOUCH_M;
            (is_between && point.distance(start + along * (reach / length)) <= TOUCH_M).then_some(edge)
        })
    }

    /// Whether a segment goes through it. To touch it, or to graze the rim of its face, is not enough.
    fn is_pierced_by(&self, from: DVec3, to: DVec3) -> bool {
        let start = (from - self.positions[0]).dot(self.normal);
        let end = (to - self.positions[0]).dot(self.normal);
        if start.min(end) >= -TOUCH_M || start.max(end) <= TOUCH_M {
            return false;
        }
        let crossing = from.lerp(to, start / (start - end));
        (0..3).all(|index| {
            let (corner, along) = self.side(index);
            let inside = (crossing - corner).dot(self.normal.cross(along).normalize());
            // A diagonal is inside the face, but its ends are on the rim.
            let least = if self.edges[index].is_some() { TOUCH_M } else { -TOUCH_M / 1000.0 };
            inside > least && crossing.distance(corner) > TOUCH_M
        })
    }
}
