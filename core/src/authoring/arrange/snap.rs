//! Snapping a moved selection to the absolute grid, to faces and to vertices.

use foldhash::HashSet;
use glam::{BVec3, DQuat, DVec3};

use super::bounds_around;
use super::solid::OrientedBox;
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::ComponentKind;
use crate::level::edit::compose::{topmost, trim_rounding_error};
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;
use crate::world::raycast::{Ray, SpatialQuery, WorldBounds};

/// A selection of more boxes than this snaps by the corners of the AABB around them all.
const MAX_BOXES_WITH_CORNERS: usize = 32;
/// A mesh with more triangles than this offers only the corners of its box.
const MAX_TRIANGLES_WITH_VERTICES: usize = 4096;
/// A surface that a motion meets at less than about 45° is slid along, not landed on.
const MIN_LANDING_COSINE: f64 = 0.7;

/// The nearest multiple of `step`.
pub fn snap(value: f64, step: f64) -> f64 {
    trim_rounding_error((value / step).round() * step)
}

/// Meshes are f32, so the digits of their coordinates below a hundredth of a millimetre are noise.
pub fn without_mesh_noise(metres: f64) -> f64 {
    (metres * 1e5).round() / 1e5 + 0.0
}

/// The world axis along which a unit vector lies, if it does.
pub fn world_axis_of(direction: DVec3) -> Option<usize> {
    (0..3).find(|&axis| direction[axis].abs() > 1.0 - 1e-12)
}

/// The points of an entity that things snap to: the vertices of a block or a shape, with those of its cuts, or the
/// corners of a model's AABB. A vertex may be listed more than once.
pub fn vertices_of(query: SpatialQuery, entity: EntityRef, project: Option<&Project>) -> Vec<DVec3> {
    let triangles = query.local_triangles(entity, MAX_TRIANGLES_WITH_VERTICES);
    if triangles.is_empty() {
        let is_terrain = entity.has(ComponentKind::Terrain);
        return box_of(entity, project).filter(|_| !is_terrain).map_or(Vec::new(), |it| it.corners().into());
    }
    let pose = entity.pose();
    let scale = entity.scale();
    let to_world =
        |vertex: DVec3| pose.transform_point(vertex.map(without_mesh_noise) * scale).map(trim_rounding_error);
    triangles.into_iter().flatten().map(to_world).collect()
}

fn box_of(entity: EntityRef, project: Option<&Project>) -> Option<OrientedBox> {
    let around = || bounds_around(std::iter::once(entity), project).filter(|it| it.size() != DVec3::ZERO);
    OrientedBox::of(entity).or_else(|| around().map(OrientedBox::of_bounds))
}

/// The directions in which a drag is free to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeAxes {
    /// The gizmo's axes.
    pub rotation: DQuat,
    /// Which of them are free.
    pub mask: BVec3,
}

impl FreeAxes {
    fn directions(self) -> impl Iterator<Item = DVec3> {
        (0..3).filter(move |&axis| self.mask.test(axis)).map(move |axis| self.rotation * DVec3::AXES[axis])
    }
}

/// An offset that has been snapped, and the point in the world at which it snapped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapped {
    /// The whole move so far, in world space.
    pub offset: DVec3,
    /// Where to show a mark.
    pub at: DVec3,
}

/// A selection as it was when a move began. Each method takes the whole move so far, in world space.
pub struct MoveSnap {
    /// One for each entity with geometry, or else one of no size.
    boxes: Vec<OrientedBox>,
    /// The AABB around them.
    bounds: WorldBounds,
    /// What lands on the grid: the AABB around the blocks and shapes, or else an origin.
    grid_anchor: WorldBounds,
    moving: HashSet<Slot>,
    is_only_cutters: bool,
}

impl MoveSnap {
    /// `None` if nothing is selected.
    pub fn new(
        scene: &Scene,
        project: Option<&Project>,
        selection: impl IntoIterator<Item = EntityUuid>,
    ) -> Option<Self> {
        let mut roots = topmost(scene, selection);
        roots.retain(|root| root.has(ComponentKind::Transform));
        let origin = WorldBounds::point(roots.first()?.pose().position);
        let is_only_cutters = roots.iter().all(|root| root.has(ComponentKind::Cutter));
        let all = || roots.iter().flat_map(|root| root.subtree());
        // A wall's cutters stand out of it, and must not count as its faces.
        let counted = || all().filter(|entity| is_only_cutters || !entity.has(ComponentKind::Cutter));

        let mut boxes: Vec<OrientedBox> = counted().filter_map(|entity| box_of(entity, project)).collect();
        if boxes.is_empty() {
            boxes.push(OrientedBox::of_bounds(origin));
        }
        let bounds = boxes.iter().map(OrientedBox::bounds).reduce(WorldBounds::union)?;
        let solids = counted().filter_map(OrientedBox::of).map(|it| it.bounds());
        let grid_anchor = solids.reduce(WorldBounds::union).unwrap_or(origin);
        Some(Self { boxes, bounds, grid_anchor, moving: all().map(EntityRef::slot).collect(), is_only_cutters })
    }

    /// Puts the nearer face on a grid line, along each free axis. Along an axis that is not one of the world's, it is
    /// the distance moved that snaps.
    pub fn to_grid(&self, offset: DVec3, free: FreeAxes, step_m: f64) -> Snapped {
        let mut snapped = DVec3::ZERO;
        let mut corner = self.grid_anchor.min;
        for direction in free.directions() {
            let Some(axis) = world_axis_of(direction) else {
                snapped += direction * snap(offset.dot(direction), step_m);
                continue;
            };
            let move_for = |face_m: f64| trim_rounding_error(snap(face_m + offset[axis], step_m) - face_m);
            let error_for = |face_m: f64| (move_for(face_m) - offset[axis]).abs();
            if error_for(self.grid_anchor.max[axis]) < error_for(corner[axis]) - 1e-9 {
                corner[axis] = self.grid_anchor.max[axis];
            }
            snapped[axis] += move_for(corner[axis]);
        }
        Snapped { offset: snapped, at: corner + snapped }
    }

    /// Rests the selection on the surface that a ray hits, with its middle over the hit. Along the surface it moves in
    /// steps, which with `to_grid` put its faces on grid lines.
    pub fn onto_surface(&self, query: SpatialQuery, ray: Ray, step_m: f64, to_grid: bool) -> Option<Snapped> {
        let hit = query.raycast(ray, |entity| self.is_still(entity)).filter(|_| !self.is_only_cutters)?;
        let at = hit.position.map(without_mesh_noise);
        let mut offset = at + hit.normal * self.reach(-hit.normal) - self.bounds.center();
        let along_surface = FreeAxes { rotation: DQuat::IDENTITY, mask: hit.normal.abs().cmplt(DVec3::splat(1e-6)) };
        let stepped = match to_grid {
            true => self.to_grid(offset, along_surface, step_m).offset,
            false => offset.map(|metres| snap(metres, step_m)),
        };
        offset = DVec3::select(along_surface.mask, stepped, offset);
        Some(Snapped { offset: offset.map(trim_rounding_error), at })
    }

    /// Moves the selection flush against the surfaces that are within `reach_m` of it along the free axes. `wanted` is
    /// the move that the pointer asks for, and `otherwise` gives the axes that find no surface.
    pub fn against_faces(
        &self,
        query: SpatialQuery,
        wanted: DVec3,
        otherwise: DVec3,
        free: FreeAxes,
        reach_m: f64,
    ) -> Option<Snapped> {
        let mut offset = otherwise;
        let mut mark = None;
        for direction in free.directions().filter(|_| !self.is_only_cutters) {
            let trial = offset + direction * (wanted - offset).dot(direction);
            let gaps = [direction, -direction].map(|ahead| self.gap_ahead(query, trial, ahead, reach_m));
            if let Some((gap, at)) = gaps.into_iter().flatten().min_by(|a, b| a.0.length().total_cmp(&b.0.length())) {
                offset = trial + gap;
                mark = Some(at);
            }
        }
        Some(Snapped { offset: offset.map(trim_rounding_error), at: mark? })
    }

    /// The further move along `ahead` that makes the selection touch a surface, and the point that was hit.
    fn gap_ahead(&self, query: SpatialQuery, offset: DVec3, ahead: DVec3, reach_m: f64) -> Option<(DVec3, DVec3)> {
        let center = self.bounds.center() + offset;
        let start = center + ahead * (self.reach(ahead) - reach_m);
        // The rays are inset from the edges, so that they miss a floor that the selection slides on.
        let corners = OrientedBox::of_bounds(self.bounds).corners().map(|it| 0.9 * (it - self.bounds.center()));
        let spreads = corners.into_iter().filter(|it| it.dot(ahead) >= 0.0).map(|it| it.reject_from(ahead));
        let gap_at = |spread: DVec3| {
            let hit = query.raycast(Ray::new(start + spread, ahead).within(2.0 * reach_m), |it| self.is_still(it))?;
            let cosine = -hit.normal.dot(ahead);
            let at = hit.position.map(without_mesh_noise);
            let gap_m = ((center - at).dot(hit.normal) - self.reach(-hit.normal)) / cosine;
            (cosine >= MIN_LANDING_COSINE && gap_m.abs() <= reach_m).then_some((gap_m, at))
        };
        let (gap_m, at) = spreads.chain([DVec3::ZERO]).filter_map(gap_at).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((ahead * gap_m, at))
    }

    /// Brings a corner of the selection onto another entity's vertex that is within `reach_m` of it, as nearly as the
    /// free axes allow.
    pub fn to_vertex(
        &self,
        query: SpatialQuery,
        project: Option<&Project>,
        offset: DVec3,
        free: FreeAxes,
        reach_m: f64,
    ) -> Option<Snapped> {
        let around_all = [OrientedBox::of_bounds(self.bounds)];
        let boxes = if self.boxes.len() > MAX_BOXES_WITH_CORNERS { &around_all[..] } else { &self.boxes };
        // What a moving cutter cuts has vertices that follow it.
        let vertices = |entity| match OrientedBox::of(entity) {
            Some(uncut) if self.is_only_cutters => uncut.corners().into(),
            _ => vertices_of(query, entity, project),
        };
        let mut nearest = None;
        let mut nearest_m = reach_m;
        for corner in boxes.iter().flat_map(OrientedBox::corners) {
            let near = query.entities_in(WorldBounds::point(corner + offset).grown(reach_m));
            for vertex in near.into_iter().filter(|&entity| self.is_still(entity)).flat_map(vertices) {
                let distance_m = vertex.distance(corner + offset);
                if distance_m < nearest_m {
                    nearest_m = distance_m;
                    nearest = Some((corner, vertex));
                }
            }
        }
        let (corner, vertex) = nearest?;
        let offset: DVec3 = free.directions().map(|direction| direction * (vertex - corner).dot(direction)).sum();
        Some(Snapped { offset: offset.map(trim_rounding_error), at: vertex })
    }

    fn is_still(&self, entity: EntityRef) -> bool {
        !self.moving.contains(&entity.slot())
    }

    /// How far the selection extends from the centre of its AABB along a unit vector.
    fn reach(&self, direction: DVec3) -> f64 {
        let reach_of =
            |it: &OrientedBox| (it.pose.position - self.bounds.center()).dot(direction) + it.reach(direction);
        self.boxes.iter().map(reach_of).fold(f64::NEG_INFINITY, f64::max)
    }
}
