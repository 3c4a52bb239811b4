//! Choosing what a moved selection or a pulled face snaps to: a vertex before a face, and a face before the grid.

use std::cell::RefCell;

use egui::Pos2;
use glam::DVec3;
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::blockout::{FreeAxes, MoveSnap, Snapped, without_mesh_noise};
use jarvig_core::internal::scene::AncestorSearch;
use jarvig_core::{EntityRef, Ray};

use super::Viewport;
use super::snapping::{SnapKind, SnapMark, Snapping, snap};
use crate::state::EditorState;
use crate::theme::size;

/// A surface within about 8° of square to a handle's track can be pulled flush to.
const MIN_FLUSH_COSINE: f64 = 0.99;

/// What a drag asks for, before it is snapped.
#[derive(Clone, Copy)]
pub struct DragInput {
    pub pointer: Pos2,
    pub steps: Snapping,
    pub metres_per_point: f64,
}

impl DragInput {
    fn reach_m(self) -> f64 {
        self.metres_per_point * f64::from(size::SNAP_REACH)
    }
}

impl Viewport {
    /// Snaps a move. The offsets are in world space.
    pub(super) fn snap_move(
        &self,
        selection: &MoveSnap,
        wanted: DVec3,
        free: FreeAxes,
        input: DragInput,
        state: &EditorState,
    ) -> (DVec3, Option<SnapMark>) {
        let steps = input.steps;
        let marked = |kind| move |Snapped { offset, at }| (offset, Some(SnapMark { at, kind }));
        let (plain, grid_mark) = match steps.on {
            true => marked(SnapKind::Grid)(selection.to_grid(wanted, free, steps.metres)),
            false => (free.rotation * (free.rotation.conjugate() * wanted).map(|it| snap(it, steps.metres)), None),
        };
        self.query(state, |query| {
            // A drag that is free in every direction has no depth of its own, so it follows the surface.
            let ray = self.pointer_ray(input.pointer, state);
            let follows_surface = steps.faces && free.mask.all();
            let landed = follows_surface.then(|| selection.onto_surface(query, ray, steps.metres, steps.on)).flatten();
            let near = landed.map_or(wanted, |landed| landed.offset);
            let on_vertex = || selection.to_vertex(query, state.project(), near, free, input.reach_m());
            let flush = || selection.against_faces(query, wanted, plain, free, input.reach_m());
            let on_vertex = steps.vertices.then(on_vertex).flatten().map(marked(SnapKind::Vertex));
            let on_face = || landed.or_else(|| steps.faces.then(flush).flatten()).map(marked(SnapKind::Face));
            on_vertex.or_else(on_face).unwrap_or((plain, grid_mark))
        })
    }

    /// How far to pull a face of `entity` along its track, so that it is level with the vertex or the surface under the
    /// pointer, or touches a surface that it has come near.
    pub(super) fn snap_face_to_geometry(
        &self,
        entity: EntityRef,
        track: Ray,
        wanted_m: f64,
        input: DragInput,
        state: &EditorState,
    ) -> Option<(f64, SnapMark)> {
        // What a cutter cuts changes with it.
        let changing = entity.parent().filter(|_| entity.has(ComponentKind::Cutter)).unwrap_or(entity).uuid();
        let search = RefCell::new(AncestorSearch::default());
        let is_still = |other: EntityRef| search.borrow_mut().find(other, |it| it.uuid() == changing).is_none();
        let level_with = |at: DVec3, kind| ((at - track.origin).dot(track.direction), SnapMark { at, kind });
        if input.steps.vertices
            && let Some(vertex) = self.vertex_near(input.pointer, is_still, state)
        {
            return Some(level_with(vertex, SnapKind::Vertex));
        }
        if !input.steps.faces {
            return None;
        }
        let ahead = Ray::new(track.at(wanted_m - input.reach_m()), track.direction).within(2.0 * input.reach_m());
        let is_square = |normal: DVec3| normal.dot(track.direction).abs() > MIN_FLUSH_COSINE;
        let face_on = |ray| self.query(state, |query| query.raycast(ray, is_still)).filter(|hit| is_square(hit.normal));
        let is_near = |&(distance_m, _): &(f64, SnapMark)| (distance_m - wanted_m).abs() <= 3.0 * input.reach_m();
        let hits = [ahead, self.pointer_ray(input.pointer, state)].into_iter().filter_map(face_on);
        hits.map(|hit| level_with(hit.position.map(without_mesh_noise), SnapKind::Face)).find(is_near)
    }
}
