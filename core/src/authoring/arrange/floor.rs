//! Drop to Floor: resting entities on what is under them, or lifting them out of what they are buried in.

use foldhash::HashSet;
use glam::{DVec3, dvec3};

use super::{bounds_around, to_micrometres};
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Terrain;
use crate::level::edit::Edit;
use crate::level::edit::compose::{TransformDrag, topmost};
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::world::raycast::{Ray, RayHit, WorldBounds, is_only_scatter};

/// Where the downward rays of a drop start: offsets from the centre of the entity's AABB, as fractions of its size.
/// They are inset from the edges, so that they miss a wall that the entity touches.
const DROP_RAY_OFFSETS: [DVec3; 5] =
    [DVec3::ZERO, dvec3(0.4, 0.0, 0.4), dvec3(0.4, 0.0, -0.4), dvec3(-0.4, 0.0, 0.4), dvec3(-0.4, 0.0, -0.4)];
/// How far from a surface a ray starts, to be clearly on one side of it.
const CLEARANCE_M: f64 = 0.001;
/// How far above an entity the top of what buries it is looked for, and past how many things overhead.
const MAX_DEPTH_M: f64 = 10_000.0;
const MAX_OVERHEAD: usize = 256;

/// Finds the nearest hit among the entities that its second argument accepts.
type Cast<'a> = &'a dyn Fn(Ray, &dyn Fn(EntityRef) -> bool) -> Option<RayHit>;

/// Moves each selected entity straight down onto what is under it, or up out of what it has sunk into.
///
/// An entity with nothing under it lands on the ground plane, y = 0, if it is above that plane. `cast` finds the
/// nearest hit among the entities that its second argument accepts.
pub fn drop_to_floor(
    scene: &Scene,
    project: Option<&Project>,
    selection: impl IntoIterator<Item = EntityUuid>,
    cast: impl Fn(Ray, &dyn Fn(EntityRef) -> bool) -> Option<RayHit>,
) -> Vec<Edit> {
    let tops = topmost(scene, selection);
    let falling: HashSet<Slot> = tops.iter().flat_map(|top| top.subtree()).map(EntityRef::slot).collect();
    let is_floor = |other: EntityRef| !falling.contains(&other.slot()) && !is_only_scatter(other);
    let cast: Cast = &|ray, accept| cast(ray, &|other| is_floor(other) && accept(other));
    let fall = |top: &EntityRef| {
        let bounds = bounds_around(top.subtree(), project)?;
        let rise = to_micrometres(floor_height(scene, bounds, cast)? - bounds.min.y);
        (rise != 0.0).then(|| TransformDrag::new(scene, [top.uuid()]).translate(DVec3::Y * rise))
    };
    tops.iter().filter_map(fall).flatten().collect()
}

fn floor_height(scene: &Scene, bounds: WorldBounds, cast: Cast) -> Option<f64> {
    // The rays start just above the AABB, so that they hit the surface that a flat entity already lies on.
    let above = bounds.center().with_y(bounds.max.y + CLEARANCE_M);
    let highest_hit = |from: DVec3, accept: &dyn Fn(EntityRef) -> bool| {
        let heights = DROP_RAY_OFFSETS.iter().filter_map(|&it| height_under(from + it * bounds.size(), cast, accept));
        heights.reduce(f64::max)
    };
    // On a slope, the highest point under the entity need not be under its centre.
    let on_top_of = |cover: RayHit| {
        let from = cover.position + DVec3::Y * (bounds.size().y + CLEARANCE_M);
        highest_hit(from, &|other| other.uuid() == cover.entity).unwrap_or(cover.position.y)
    };
    let overhead = undersides_above(above, cast);
    if let Some(cover) = top_of_solid_around(above, &overhead, cast) {
        return Some(on_top_of(cover));
    }

    let under = highest_hit(above, &|_| true);
    let ground_plane = (above.y > 0.0).then_some(0.0);
    let is_buried_under = |sheet: &RayHit| match under {
        // What rests on something is in a cellar.
        Some(floor) if (floor - bounds.min.y).abs() < CLEARANCE_M => false,
        _ if scene.entity(sheet.entity).is_some_and(|entity| entity.get::<Terrain>().is_some()) => true,
        // A floor that has another under it is an upper storey.
        Some(_) => false,
        None => ground_plane.is_none() || sheet.distance < bounds.min.y.abs(),
    };
    let cover = overhead.first().filter(|hit| is_sheet(hit, cast) && is_buried_under(hit));
    cover.copied().map(on_top_of).or(under).or(ground_plane)
}

fn height_under(point: DVec3, cast: Cast, accept: &dyn Fn(EntityRef) -> bool) -> Option<f64> {
    cast(Ray::new(point, DVec3::NEG_Y), accept).map(|hit| hit.position.y)
}

/// Where a ray straight up first meets each entity, lowest first. It passes out of a solid without a hit.
fn undersides_above(point: DVec3, cast: Cast) -> Vec<RayHit> {
    let mut hits: Vec<RayHit> = Vec::new();
    while hits.len() < MAX_OVERHEAD
        && let Some(hit) = cast(Ray::new(point, DVec3::Y), &|other| hits.iter().all(|hit| hit.entity != other.uuid()))
    {
        hits.push(hit);
    }
    hits
}

/// A point is inside a solid if that has a top above the point, with no underside between the two.
fn top_of_solid_around(point: DVec3, overhead: &[RayHit], cast: Cast) -> Option<RayHit> {
    let top_within = |height_m: f64, accept: &dyn Fn(EntityRef) -> bool| {
        cast(Ray::new(point + DVec3::Y * height_m, DVec3::NEG_Y).within(height_m), accept)
    };
    // A wall has an underside above its own sill: the head of its window.
    let under_own_underside =
        overhead.iter().find_map(|hit| top_within(hit.distance - CLEARANCE_M, &|other| other.uuid() == hit.entity));
    let reach_m = overhead.get(MAX_OVERHEAD - 1).map_or(MAX_DEPTH_M, |last| last.distance - CLEARANCE_M);
    under_own_underside.or_else(|| top_within(reach_m, &|other| overhead.iter().all(|hit| hit.entity != other.uuid())))
}

/// Whether the surface has no thickness, as a terrain or a floor has: it is hit from above in the same place.
fn is_sheet(hit: &RayHit, cast: Cast) -> bool {
    let back_down = Ray::new(hit.position + DVec3::Y * CLEARANCE_M, DVec3::NEG_Y).within(2.0 * CLEARANCE_M);
    cast(back_down, &|other| other.uuid() == hit.entity).is_some()
}
