//! The outlines of cutters, which the renderer does not draw, and picking by them.

use egui::{Painter, Pos2};
use glam::DVec3;
use jarvig_core::component::Cutter;
use jarvig_core::internal::blockout::{OrientedBox, crease_edges};
use jarvig_core::internal::scene::AncestorSearch;
use jarvig_core::{EntityRef, EntityUuid};

use super::Viewport;
use super::view_transform::ViewTransform;
use super::wireframe::{Wireframe, distance_to_line};
use crate::state::EditorState;
use crate::theme::{color, size};

/// More would hide the level. Those that look largest are drawn.
const MAX_CUTTERS: usize = 256;

struct CutterOutline {
    entity: EntityUuid,
    /// In world space.
    edges: Vec<[DVec3; 2]>,
    /// Whether it is selected, or what it cuts is.
    is_strong: bool,
}

/// The cutters that are in view. They are found again only when the level, the selection or the view has changed.
#[derive(Default)]
pub struct CuttersInView {
    key: Option<(u64, ViewTransform)>,
    outlines: Vec<CutterOutline>,
}

impl Viewport {
    /// The cutters that are drawn, in no particular order, each with whether it is drawn at full strength.
    pub fn outlined_cutters(&self) -> impl Iterator<Item = (EntityUuid, bool)> {
        self.cutters.outlines.iter().map(|outline| (outline.entity, outline.is_strong))
    }

    pub(super) fn find_cutters(&mut self, state: &EditorState) {
        if !self.shows_editor_overlays(state) {
            return self.cutters = CuttersInView::default();
        }
        let view = self.cut_view(state);
        let key = Some((self.cache.revision, view));
        if self.cutters.key == key {
            return;
        }
        let frustum = view.frustum_through(view.rect);
        let primary_parent = state.selected().next_back().and_then(EntityRef::parent).map(EntityRef::uuid);
        let mut search = AncestorSearch::default();
        let mut is_strong = |cutter: EntityRef| {
            let is_beside_target = cutter
                .parent()
                .is_some_and(|parent| Some(parent.uuid()) == primary_parent && OrientedBox::of(parent).is_none());
            is_beside_target || search.find(cutter, |it| state.selection.contains(it.uuid())).is_some()
        };
        let mut found: Vec<(f64, EntityRef, OrientedBox)> = Vec::new();
        for (cutter, _) in state.scene().with::<Cutter>() {
            let Some(volume) = OrientedBox::of(cutter) else { continue };
            let center = volume.pose.position;
            if frustum.iter().all(|side| side.depth_inside(center) >= -volume.reach(side.inward))
                && self.is_shown(cutter)
            {
                let radius_m = volume.size_m.length() / 2.0;
                let span = radius_m / view.metres_per_point(view.depth_of(center).max(radius_m));
                found.push((
                    if state.selection.contains(cutter.uuid()) { f64::INFINITY } else { span },
                    cutter,
                    volume,
                ));
            }
        }
        if found.len() > MAX_CUTTERS {
            found.select_nth_unstable_by(MAX_CUTTERS, |a, b| b.0.total_cmp(&a.0));
            found.truncate(MAX_CUTTERS);
        }
        let outline = |(_, cutter, volume): (f64, EntityRef, OrientedBox)| {
            let is_strong = is_strong(cutter);
            let margin_m = volume.size_m.length() / 2.0;
            let is_seen = state.selection.contains(cutter.uuid())
                || !self.is_occluded(volume.pose.position, margin_m, |_| true, state);
            is_seen.then(|| CutterOutline { entity: cutter.uuid(), edges: crease_edges(cutter), is_strong })
        };
        self.cutters = CuttersInView { key, outlines: found.into_iter().filter_map(outline).collect() };
    }

    pub(super) fn paint_cutters(&self, painter: &Painter, hot: Option<EntityUuid>, state: &EditorState) {
        let view = self.view(state);
        for outline in &self.cutters.outlines {
            let wireframe = match (state.selection.contains(outline.entity), outline.is_strong) {
                (true, _) => Wireframe::new(painter, &view, color::CUTTER_SELECTED).bold(),
                (false, strong) if strong || hot == Some(outline.entity) => {
                    Wireframe::new(painter, &view, color::CUTTER).bold()
                }
                (false, _) => Wireframe::new(painter, &view, color::CUTTER).fainter(),
            };
            outline.edges.iter().for_each(|&edge| wireframe.path(edge));
        }
    }

    /// Only an outline's lines count, so that what is seen through a door can still be clicked.
    pub(super) fn cutter_at(&self, pointer: Pos2, state: &EditorState) -> Option<EntityUuid> {
        let view = self.view(state);
        let distance = |outline: &CutterOutline| {
            let lines = outline.edges.iter().filter_map(|&edge| view.project_line(edge));
            lines.map(|line| distance_to_line(pointer, line)).fold(f32::INFINITY, f32::min)
        };
        let is_free =
            |it: &&CutterOutline| state.scene().entity(it.entity).is_some_and(|cutter| !state.is_locked(cutter));
        let distances = self.cutters.outlines.iter().filter(is_free).map(|outline| (distance(outline), outline.entity));
        distances.filter(|it| it.0 <= size::LINE_REACH).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, entity)| entity)
    }
}
