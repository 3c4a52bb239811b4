//! The plan view: the level from above, with everything over a *cut height* taken away.
//!
//! The cut is the near plane of the picture and of the pointer's rays. Gizmos and handles use the whole view, because
//! the middle of a wall may lie above the cut. The renderer leaves a cut wall open, so its section is painted here.

use egui::{Mesh, Painter, Pos2, Stroke};
use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::blockout::{Section, snap};
use jarvig_core::internal::scene::AncestorSearch;
use jarvig_core::{EntityRef, Ray, WorldBounds};

use super::Viewport;
use super::camera::EditorCamera;
use super::picking::SurfaceHit;
use super::view_transform::{Lens, ViewTransform};
use crate::state::EditorState;
use crate::theme::{color, size};

/// How far above a floor a plan is cut at first. It passes through both doors and windows.
const ABOVE_FLOOR_M: f64 = 1.5;
/// How far Page Up and Page Down move the cut.
pub const CUT_STEP_M: f64 = 1.0;
/// The cut lies this far above its height, so that a floor at exactly that height shows whole.
const CLEARANCE_M: f64 = 0.002;
/// At most this many cut walls are filled: those that are largest.
const MAX_SECTIONS: usize = 2048;

pub struct Plan {
    /// Where the next plan is cut, if nothing is selected.
    last_cut_m: f64,
    /// The view to go back to.
    camera_before: Option<EditorCamera>,
    key: Option<(u64, ViewTransform)>,
    sections: Vec<Section>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { last_cut_m: ABOVE_FLOOR_M, camera_before: None, key: None, sections: Vec::new() }
    }
}

impl Viewport {
    /// The cut's height in the world, while the view is a plan.
    pub fn cut_m(&self, state: &EditorState) -> Option<f64> {
        self.camera.cut_m().filter(|_| self.viewed_camera(state).is_none())
    }

    pub(super) fn set_cut_m(&mut self, cut_m: f64) {
        self.plan.last_cut_m = cut_m;
        self.camera.view_plan(cut_m);
    }

    /// Shows the plan of the storey that the selection stands on, or goes back to the view from before.
    pub(super) fn toggle_plan(&mut self, state: &mut EditorState) {
        if self.camera.cut_m().is_some() {
            return match self.plan.camera_before.take() {
                Some(camera) => self.camera = camera,
                None => self.camera.leave_plan(),
            };
        }
        // The plan opens over what is in the middle of the view now, which may have been drawn since.
        self.camera.knows_focus = false;
        self.find_focus(state);
        self.plan.camera_before = Some(self.camera.clone());
        let standing = state.selected().next_back().filter(|entity| !entity.has(ComponentKind::Cutter));
        let bounds = standing.and_then(|entity| bounds_around(entity.subtree(), state.project()));
        let floor_m = bounds.filter(|it| it.size().y > ABOVE_FLOOR_M).map(|it| snap(it.min.y, 0.001));
        self.set_cut_m(floor_m.map_or(self.plan.last_cut_m, |floor_m| floor_m + ABOVE_FLOOR_M));
    }

    /// The view as it is rendered: in a plan, its near plane is the cut.
    pub(super) fn cut_view(&self, state: &EditorState) -> ViewTransform {
        let mut view = self.view(state);
        if let (Some(cut_m), Lens::Orthographic { near_m, far_m, .. }) = (self.cut_m(state), &mut view.lens) {
            *near_m = view.eye.position.y - cut_m - CLEARANCE_M;
            *far_m += *near_m;
        }
        view
    }

    /// Whether the entity belongs to the storey that a plan shows. It does not if it is wholly above the cut, or wholly
    /// under something else, such as that storey's floor. Without a plan, every entity does.
    pub(super) fn is_in_plan(&self, entity: EntityRef, state: &EditorState) -> bool {
        let Some(cut_m) = self.cut_m(state).map(|cut_m| cut_m + CLEARANCE_M) else { return true };
        let bounds_of = |entity| bounds_around(std::iter::once(entity), state.project());
        let Some(own) = bounds_of(entity) else { return true };
        let down = Ray::new(own.center().with_y(cut_m), DVec3::NEG_Y).within(cut_m - own.max.y + CLEARANCE_M);
        let covers = |other: EntityRef| {
            let Some(over) = bounds_around(std::iter::once(other), state.project()) else { return false };
            let is_wider =
                over.min.xz().cmple(own.min.xz() + 1e-3).all() && over.max.xz().cmpge(own.max.xz() - 1e-3).all();
            is_wider && over.max.y > own.max.y + 1e-3
        };
        let is_covered = || own.max.y < cut_m && self.query(state, |query| query.raycast(down, covers)).is_some();
        own.min.y < cut_m - CLEARANCE_M && !is_covered()
    }

    /// In a plan, the highest floor that touches a point from any side, if it is above that point. A drawing that
    /// starts on the very edge of an upper floor then stands on that floor.
    pub(super) fn higher_floor_at(&self, point: DVec3, state: &EditorState) -> Option<SurfaceHit> {
        let above = point.with_y(self.cut_m(state)? + CLEARANCE_M);
        let beside = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(x, z)| above + dvec3(x, 0.0, z) * 0.01);
        let cast = |from| self.query(state, |query| query.raycast(Ray::new(from, DVec3::NEG_Y), |_| true));
        let highest = beside.into_iter().filter_map(cast).max_by(|a, b| a.position.y.total_cmp(&b.position.y))?;
        // A stair or a table beside the point is not another storey.
        let is_storey = highest.position.y > point.y + ABOVE_FLOOR_M;
        is_storey.then_some(SurfaceHit { entity: Some(highest.entity), position: highest.position, normal: DVec3::Y })
    }

    pub(super) fn find_sections(&mut self, state: &EditorState) {
        let Some(cut_m) = self.cut_m(state).map(|cut_m| cut_m + CLEARANCE_M) else {
            self.plan.key = None;
            return self.plan.sections.clear();
        };
        let view = self.cut_view(state);
        let key = Some((self.cache.revision, view));
        if self.plan.key == key {
            return;
        }
        let [first, last] = [view.rect.min, view.rect.max].map(|corner| view.point_at(corner, 0.0).with_y(cut_m));
        let region = WorldBounds::point(first).union(WorldBounds::point(last));
        self.plan.key = key;
        self.plan.sections = self.query(state, |query| {
            let span_of = |entity| bounds_around(std::iter::once(entity), None).map_or(0.0, |it| it.size().length());
            let mut cut: Vec<_> = query.entities_in(region).into_iter().map(|it| (span_of(it), it)).collect();
            if cut.len() > MAX_SECTIONS {
                cut.select_nth_unstable_by(MAX_SECTIONS, |a, b| b.0.total_cmp(&a.0));
                cut.truncate(MAX_SECTIONS);
            }
            // The smaller is painted over the larger, and is picked first.
            cut.sort_by(|a, b| b.0.total_cmp(&a.0));
            cut.into_iter().filter_map(|(_, entity)| Section::of(query, entity, cut_m)).collect()
        });
    }

    /// The cut wall under the pointer.
    pub(super) fn section_at(&self, at: Pos2, state: &EditorState) -> Option<SurfaceHit> {
        let position = self.view(state).point_at(at, 0.0).with_y(self.cut_m(state)?);
        let section = self.plan.sections.iter().rev().find(|section| section.contains(position.xz()))?;
        Some(SurfaceHit { entity: Some(section.entity), position, normal: DVec3::Y })
    }

    pub(super) fn paint_sections(&self, painter: &Painter, state: &EditorState) {
        let view = self.view(state);
        let on_screen = |point: DVec2| view.project(dvec3(point.x, view.eye.position.y, point.y)).unwrap_or_default();
        let mut search = AncestorSearch::default();
        for section in &self.plan.sections {
            let Some(entity) = state.scene().entity(section.entity) else { continue };
            let is_selected = search.find(entity, |it| state.selection.contains(it.uuid())).is_some();
            let (fill, edge) = match is_selected && self.display.overlays {
                true => (color::SECTION_SELECTED, color::SELECTION),
                false => (color::SECTION, color::SECTION_EDGE),
            };
            let mut mesh = Mesh::default();
            for corners in &section.fill {
                let first = mesh.vertices.len() as u32;
                corners.iter().for_each(|&corner| mesh.colored_vertex(on_screen(corner), fill));
                mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            }
            painter.add(mesh);
            for ends in &section.edges {
                painter.line_segment(ends.map(on_screen), Stroke::new(size::WIRE, edge));
            }
        }
    }
}
