//! The original engine's rules for a body's size, and for how its faces are joined.

use foldhash::HashMap;
use glam::DVec3;

use super::read::Stored;
use super::{Body, Result, area_vector, sides};

const SHORTEST_EDGE_M: f64 = 1e-4;
const SMALLEST_FACE_M2: f64 = 1e-8;
const CENTER_TOLERANCE_M: f64 = 1e-6;
const SIZE_TOLERANCE_M: f64 = 1e-3;

pub(super) fn check_bounds(body: &Body, size_m: DVec3) -> Result {
    let min = body.points.iter().copied().fold(DVec3::INFINITY, DVec3::min);
    let max = body.points.iter().copied().fold(DVec3::NEG_INFINITY, DVec3::max);
    let text = |vector: DVec3| format!("{:?}", vector.as_vec3().to_array());
    if !(max - min).abs_diff_eq(size_m, SIZE_TOLERANCE_M) {
        Err(format!("measures {} m, but `size_m` is {}", text(max - min), text(size_m)))
    } else if !min.midpoint(max).abs_diff_eq(DVec3::ZERO, CENTER_TOLERANCE_M) {
        Err(format!("is centred on {}, and not on the origin", text(min.midpoint(max))))
    } else {
        Ok(())
    }
}

/// Checks that the faces use each edge once in each direction and use every vertex, and that nothing is too small.
pub(super) fn check_closed(body: &Body, stored: &Stored) -> Result {
    let mut uses: HashMap<[u32; 2], u32> = HashMap::default();
    let mut is_used = vec![false; body.points.len()];
    for &(id, [from, to]) in &stored.edges {
        if body.points[from as usize].distance(body.points[to as usize]) < SHORTEST_EDGE_M {
            return Err(format!("has the edge {id}, which is shorter than {SHORTEST_EDGE_M} m"));
        } else if uses.insert([from, to], 0).or(uses.insert([to, from], 0)).is_some() {
            return Err(format!("has the edge {id}, which joins the same vertices as another"));
        }
    }
    for face in &body.faces {
        let id = face.id.0;
        for side in sides(&face.corners) {
            let Some(count) = uses.get_mut(&side) else {
                let [from, to] = side.map(|point| stored.vertex_ids[point as usize]);
                return Err(format!("has the face {id}, which goes from the vertex {from} to {to} along no edge"));
            };
            *count += 1;
            is_used[side[0] as usize] = true;
        }
        if area_vector(&body.points, &face.corners).length() < SMALLEST_FACE_M2 {
            return Err(format!("has the face {id}, which has no area"));
        }
    }
    if let Some((id, _)) = stored.edges.iter().find(|&&(_, [a, b])| [uses[&[a, b]], uses[&[b, a]]] != [1, 1]) {
        return Err(format!("is not closed: its faces do not use the edge {id} once in each direction"));
    }
    match is_used.iter().position(|is_used| !is_used) {
        Some(point) => Err(format!("has the vertex {}, which no face uses", stored.vertex_ids[point])),
        None => Ok(()),
    }
}

pub(super) fn check_outward(body: &Body) -> Result {
    let cone_from_origin = |[a, b, c]: [DVec3; 3]| a.dot(b.cross(c));
    let volume: f64 = body.triangles.iter().map(|&triangle| cone_from_origin(body.positions(triangle))).sum();
    if volume > 0.0 { Ok(()) } else { Err("is inside out: its faces must wind counter-clockwise".to_owned()) }
}
