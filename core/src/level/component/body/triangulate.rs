//! Divides a face into triangles by ear clipping, as the face is seen along its mean normal.

use glam::{DVec2, DVec3};

use super::{Budget, Result, area_vector};

/// A face with up to this many corners is a fan from its first, where that covers it properly. The original engine
/// draws such a fan, so a face that is not flat then folds the same way in both.
const MAX_FAN_CORNERS: usize = 16;
/// A corner that is no farther than this from the line between its neighbours is straight.
const STRAIGHT_M: f64 = 1e-9;

/// Adds the face's triangles, which use all its corners and no other point.
pub(super) fn triangulate(points: &[DVec3], corners: &[u32], out: &mut Vec<[u32; 3]>, budget: &mut Budget) -> Result {
    let normal = area_vector(points, corners).normalize();
    let u = normal.any_orthonormal_vector();
    let v = normal.cross(u);
    let arms = corners.iter().map(|&corner| points[corner as usize] - points[corners[0] as usize]);
    let mut outline = Outline::new(arms.map(|arm| DVec2::new(arm.dot(u), arm.dot(v))).collect());
    let mut add = |triangle: [usize; 3]| out.push(triangle.map(|index| corners[index]));

    let mut left = corners.len();
    let mut tip = 0;
    let is_fan = left <= MAX_FAN_CORNERS && (2..left).all(|last| outline.turns_left([0, last - 1, last]));
    // An outline that crosses itself can run out of ears.
    let mut misses = 0;
    while !is_fan && left > 3 && misses < left {
        let ear @ [_, _, next] = outline.around(tip);
        if outline.is_ear(ear, budget)? {
            add(ear);
            outline.remove(tip);
            left -= 1;
            misses = 0;
            // Going on past the neighbour halves the outline in each round, and keeps the triangles short.
            tip = outline.next[next];
        } else {
            misses += 1;
            tip = next;
        }
    }
    let mut corner = outline.next[tip];
    for _ in 2..left {
        add([tip, corner, outline.next[corner]]);
        corner = outline.next[corner];
    }
    Ok(())
}

/// The corners that are left, as a ring.
struct Outline {
    points: Vec<DVec2>,
    previous: Vec<usize>,
    next: Vec<usize>,
    /// Whether each corner is reflex or straight. Only such a corner can spoil an ear.
    is_dent: Vec<bool>,
    /// The corners that were dents at the start, in the order of their X.
    dents: Vec<usize>,
}

impl Outline {
    fn new(points: Vec<DVec2>) -> Self {
        let count = points.len();
        let shifted = |by: usize| (0..count).map(|index| (index + by) % count).collect();
        let mut outline =
            Self { points, previous: shifted(count - 1), next: shifted(1), is_dent: Vec::new(), dents: Vec::new() };
        outline.is_dent = (0..count).map(|corner| !outline.turns_left(outline.around(corner))).collect();
        outline.dents = (0..count).filter(|&corner| outline.is_dent[corner]).collect();
        outline.dents.sort_by(|&a, &b| outline.points[a].x.total_cmp(&outline.points[b].x));
        outline
    }

    fn around(&self, corner: usize) -> [usize; 3] {
        [self.previous[corner], corner, self.next[corner]]
    }

    fn turns_left(&self, corners: [usize; 3]) -> bool {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        (b - a).perp_dot(c - a) > STRAIGHT_M * a.distance(c)
    }

    /// A dent on the ear's new side spoils it too, or that corner would be left in the middle of an edge.
    fn is_ear(&self, ear: [usize; 3], budget: &mut Budget) -> Result<bool> {
        budget.spend(1)?;
        if !self.turns_left(ear) {
            return Ok(false);
        }
        let [a, b, c] = ear.map(|corner| self.points[corner]);
        let first_past = |x: f64| self.dents.partition_point(|&dent| self.points[dent].x < x);
        let near = &self.dents[first_past(a.min(b).min(c).x - STRAIGHT_M)..first_past(a.max(b).max(c).x + STRAIGHT_M)];
        let spoils = |&dent: &usize| {
            let is_left_of = |(from, to): (DVec2, DVec2)| {
                (to - from).perp_dot(self.points[dent] - from) >= -STRAIGHT_M * from.distance(to)
            };
            self.is_dent[dent] && !ear.contains(&dent) && [(a, b), (b, c), (c, a)].into_iter().all(is_left_of)
        };
        let spoiler = near.iter().position(spoils);
        budget.spend(spoiler.unwrap_or(near.len()))?;
        Ok(spoiler.is_none())
    }

    fn remove(&mut self, corner: usize) {
        let [previous, _, next] = self.around(corner);
        self.next[previous] = next;
        self.previous[next] = previous;
        for neighbour in [previous, next] {
            self.is_dent[neighbour] &= !self.turns_left(self.around(neighbour));
        }
    }
}
