//! Horizontal cross-sections of blocks and shapes, which fill the cut walls of a plan.

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2};

use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::EntityRef;
use crate::limits::CUT_TRIANGLES;
use crate::world::raycast::SpatialQuery;

/// The area in which a level plane cuts one entity. Each point is a world X and Z.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// What is cut.
    pub entity: EntityUuid,
    /// The outline, in no particular order.
    pub edges: Vec<[DVec2; 2]>,
    /// Trapezoids that fill the outline, and do not overlap.
    pub fill: Vec<[DVec2; 4]>,
}

impl Section {
    /// `None` if the plane at this height misses the entity, or if that is a model, a terrain or a very fine sphere.
    pub fn of(query: SpatialQuery, entity: EntityRef, height_m: f64) -> Option<Self> {
        let pose = entity.pose();
        let scale = entity.scale();
        // The origin is added last, so that triangles which share an edge agree on it far from the world's origin too.
        let to_relative = |corner: DVec3| pose.rotation * (corner * scale);
        let triangles =
            query.local_triangles(entity, CUT_TRIANGLES).into_iter().map(|corners| corners.map(to_relative));
        let edges: Vec<_> = triangles.filter_map(|corners| crossing(corners, height_m - pose.position.y)).collect();
        let to_world = |point: DVec2| point + pose.position.xz();
        (!edges.is_empty()).then(|| Self {
            entity: entity.uuid(),
            fill: trapezoids(&edges).into_iter().map(|corners| corners.map(to_world)).collect(),
            edges: edges.into_iter().map(|ends| ends.map(to_world)).collect(),
        })
    }

    /// Whether a point is in the filled area.
    pub fn contains(&self, point: DVec2) -> bool {
        let is_inside = |corners: &[DVec2; 4]| {
            (0..4).all(|it| (corners[(it + 1) % 4] - corners[it]).perp_dot(point - corners[it]) >= 0.0)
        };
        self.fill.iter().any(is_inside)
    }
}

/// The segment in which a level plane cuts a triangle.
fn crossing(corners: [DVec3; 3], height_m: f64) -> Option<[DVec2; 2]> {
    let mut ends = (0..3).filter_map(|edge| {
        let [a, b] = [corners[edge], corners[(edge + 1) % 3]];
        let [low, high] = if a.y < b.y { [a, b] } else { [b, a] };
        let along = (height_m - low.y) / (high.y - low.y);
        (low.y <= height_m && height_m < high.y).then(|| (low + (high - low) * along).xz())
    });
    Some([ends.next()?, ends.next()?])
}

/// Fills closed outlines by the even-odd rule, in strips between the X coordinates of their corners.
fn trapezoids(edges: &[[DVec2; 2]]) -> Vec<[DVec2; 4]> {
    const THINNEST_STRIP_M: f64 = 1e-7;
    let mut stops: Vec<f64> = edges.iter().flatten().map(|end| end.x).collect();
    stops.sort_unstable_by(f64::total_cmp);
    stops.dedup_by(|a, b| *a - *b < THINNEST_STRIP_M);
    let mut fill = Vec::new();
    for strip in stops.windows(2) {
        let middle = strip[0].midpoint(strip[1]);
        let across =
            |&[a, b]: &[DVec2; 2]| [strip[0], strip[1]].map(|x| dvec2(x, a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x)));
        let mut sides: Vec<_> = edges.iter().filter(|[a, b]| (a.x < middle) != (b.x < middle)).map(across).collect();
        sides.sort_unstable_by(|a, b| (a[0].y + a[1].y).total_cmp(&(b[0].y + b[1].y)));
        fill.extend(sides.as_chunks().0.iter().map(|[near, far]| [near[0], near[1], far[1], far[0]]));
    }
    fill
}
