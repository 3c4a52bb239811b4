//! Finding the surface or the vertex that a tool points at. These are raycasts, so they are exact and need no picture.

use egui::Pos2;
use glam::DVec3;
use jarvig_core::internal::blockout::{DrawPlane, OrientedBox, SpatialQuery, vertices_of};
use jarvig_core::{EntityRef, EntityUuid, Ray};

use super::Viewport;
use super::picking::SurfaceHit;
use crate::state::EditorState;
use crate::theme::size;

/// The ground plane is aimed at only within this many times the eye's height, so that nothing lands at the horizon.
const MAX_GROUND_DISTANCE: f64 = 40.0;
/// A view that looks at the ground at less than about 6° is a side view.
const MIN_GROUND_SINE: f64 = 0.1;
const MAX_OCCLUDERS_IN_PLAY: usize = 10_000;
/// A point this near to a block's top lies on it.
const ON_TOP_M: f64 = 0.001;

impl Viewport {
    /// Runs queries on what is shown of the active world.
    pub(super) fn query<R>(&self, state: &EditorState, ask: impl FnOnce(SpatialQuery) -> R) -> R {
        ask(state.spatial_query(&|entity| self.is_shown(entity)))
    }

    /// The ray under the pointer. In a plan, it starts at the cut.
    pub(super) fn pointer_ray(&self, at: Pos2, state: &EditorState) -> Ray {
        self.cut_view(state).ray(at)
    }

    /// The surface under the pointer, or else the ground plane. An orthographic side view has an upright plane through
    /// the origin in place of the ground.
    pub(super) fn aim(&self, at: Pos2, state: &EditorState) -> Option<SurfaceHit> {
        let ray = self.pointer_ray(at, state);
        if let Some(hit) = self.query(state, |query| query.raycast(ray, |_| true)) {
            return Some(SurfaceHit { entity: Some(hit.entity), position: hit.position, normal: hit.normal });
        }
        let is_orthographic = self.view(state).is_orthographic();
        let is_side_view = is_orthographic && ray.direction.y.abs() < MIN_GROUND_SINE;
        let axis = if is_side_view { ray.direction.abs().max_position() } else { 1 };
        let distance = -ray.origin[axis] / ray.direction[axis];
        let is_near = distance > 0.0 && distance <= MAX_GROUND_DISTANCE * ray.origin.y.abs().max(1.0);
        let normal = DVec3::AXES[axis] * -ray.direction[axis].signum();
        (is_near || is_orthographic).then(|| SurfaceHit { entity: None, position: ray.at(distance), normal })
    }

    /// The corner of a block's top that the pointer has just missed, so that an upper storey can be drawn from the very
    /// corner of a roof. `aimed` is what the pointer is on.
    pub(super) fn top_corner_near(
        &self,
        at: Pos2,
        aimed: Option<SurfaceHit>,
        state: &EditorState,
    ) -> Option<SurfaceHit> {
        let view = self.view(state);
        let distance = |point| view.project(point).map_or(f32::INFINITY, |it| it.distance(at));
        let corner_at = |probe| {
            let hit = self.query(state, |query| query.raycast(view.ray(probe), |_| true))?;
            let block = OrientedBox::of(state.scene().entity(hit.entity)?)?;
            let nearest = block.corners().into_iter().min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
            let is_missed = aimed.is_none_or(|aimed| aimed.position.y < nearest.y - ON_TOP_M);
            let is_top = view.eye.position.y > nearest.y && (block.bounds().max.y - nearest.y).abs() < ON_TOP_M;
            let is_seen = || !self.is_occluded(nearest + DVec3::Y * ON_TOP_M, ON_TOP_M, |_| true, state);
            let corner = SurfaceHit { entity: Some(hit.entity), position: nearest, normal: DVec3::Y };
            (is_missed && is_top && distance(nearest) <= size::SNAP_REACH && is_seen()).then_some(corner)
        };
        let corners = probes_around(at).filter_map(corner_at);
        corners.min_by(|a, b| distance(a.position).total_cmp(&distance(b.position)))
    }

    /// The nearest vertex in sight that is within reach of the pointer, among the entities that `accept` is true for.
    pub(super) fn vertex_near(
        &self,
        at: Pos2,
        accept: impl Fn(EntityRef) -> bool,
        state: &EditorState,
    ) -> Option<DVec3> {
        let view = self.cut_view(state);
        self.query(state, |query| {
            let entity_at = |probe| match self.section_at(probe, state) {
                Some(wall) => wall.entity,
                None => query.raycast(view.ray(probe), &accept).map(|hit| hit.entity),
            };
            let mut near: Vec<EntityUuid> = probes_around(at).filter_map(entity_at).collect();
            near.sort_unstable();
            near.dedup();
            let entities = near.into_iter().filter_map(|uuid| query.scene().entity(uuid)).filter(|&it| accept(it));
            let vertices = entities.flat_map(|entity| vertices_of(query, entity, state.project()));
            let on_screen = vertices.filter_map(|vertex| Some((view.project(vertex)?.distance(at), vertex)));
            let mut found: Vec<(f32, DVec3)> = on_screen.filter(|it| it.0 <= size::SNAP_REACH).collect();
            found.sort_by(|a, b| a.0.total_cmp(&b.0).then(view.depth_of(a.1).total_cmp(&view.depth_of(b.1))));
            found.dedup();
            let margin_m = |vertex| view.metres_per_point(view.depth_of(vertex)) * f64::from(size::SNAP_REACH);
            found.into_iter().map(|it| it.1).find(|&it| !self.is_occluded(it, margin_m(it), &accept, state))
        })
    }

    /// Whether something lies between the eye and a point, and more than `margin_m` before that point.
    ///
    /// A model that no ray has read yet hides nothing, because reading it would stall the editor. Nor does
    /// anything in a large running game, where the first ray would build a BVH and so delay Play.
    pub(super) fn is_occluded(
        &self,
        point: DVec3,
        margin_m: f64,
        accept: impl Fn(EntityRef) -> bool,
        state: &EditorState,
    ) -> bool {
        if state.is_playing() && state.scene().entity_count() > MAX_OCCLUDERS_IN_PLAY {
            return false;
        }
        let view = self.cut_view(state);
        let Some(ray) = view.project(point).map(|at| view.ray(at)) else { return false };
        let length_m = ray.origin.distance(point) - margin_m;
        let hides = |entity: EntityRef| accept(entity) && state.unread_model(entity).is_none();
        length_m > 0.0 && self.query(state, |query| query.raycast(ray.within(length_m), hides)).is_some()
    }
}

/// A corner is often on a silhouette, so rays are cast around the pointer as well as through it.
fn probes_around(at: Pos2) -> impl Iterator<Item = Pos2> {
    const PROBES: u8 = 8;
    let angles = (0..PROBES).map(|probe| f32::from(probe) / f32::from(PROBES) * std::f32::consts::TAU);
    angles.map(move |angle| at + egui::Vec2::angled(angle) * size::SNAP_REACH).chain([at])
}

impl SurfaceHit {
    pub fn plane(&self, state: &EditorState) -> DrawPlane {
        DrawPlane::on(self.entity.and_then(|uuid| state.scene().entity(uuid)), self.position, self.normal)
    }
}
