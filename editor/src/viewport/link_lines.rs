//! The arrows from the selected entities to those that they refer to, and the fainter ones that lead to the selection.

use egui::{Painter, Shape, Stroke};
use jarvig_core::component::ComponentKind;
use jarvig_core::{EntityRef, EntityUuid};

use super::Viewport;
use super::game_index::GameIndex;
use super::view_transform::ViewTransform;
use crate::state::EditorState;
use crate::theme::{color, size};

/// More would hide the level.
const MAX_LINES: usize = 1000;
/// The length of an arrow's head, in points.
const HEAD: f32 = 11.0;

pub struct LinkLine {
    from: EntityUuid,
    to: EntityUuid,
    /// Whether `from` is selected.
    is_outgoing: bool,
}

/// The outgoing lines come first, so that they are the last to be left out.
pub fn of_selection(state: &EditorState, index: &GameIndex) -> Vec<LinkLine> {
    let outgoing = state.selected().rev().flat_map(|source| {
        index.targets_of(source.slot()).iter().map(move |&to| LinkLine { from: source.uuid(), to, is_outgoing: true })
    });
    let incoming = state.selection.iter().rev().flat_map(|to| {
        let sources = index.sources_of(to).filter_map(|slot| state.scene().at_slot(slot)).map(EntityRef::uuid);
        let unselected = sources.filter(|&from| !state.selection.contains(from));
        unselected.map(move |from| LinkLine { from, to, is_outgoing: false })
    });
    outgoing.chain(incoming).take(MAX_LINES).collect()
}

impl Viewport {
    pub(super) fn paint_link_lines(&mut self, painter: &Painter, state: &EditorState) {
        if !self.shows_editor_overlays(state) || state.selection.is_empty() {
            return;
        }
        self.cache.sync_link_lines(state);
        let view = self.view(state);
        let position = |uuid| {
            let entity = state.scene().entity(uuid).filter(|&it| it.has(ComponentKind::Transform) && self.is_shown(it));
            entity.map(|entity| entity.pose().position)
        };
        for line in self.cache.link_lines.value.iter().rev() {
            if let (Some(from), Some(to)) = (position(line.from), position(line.to)) {
                paint_arrow(painter, &view, [from, to], line.is_outgoing);
            }
        }
    }
}

/// The head is part way along what is in view, where no icon or gizmo covers it.
fn paint_arrow(painter: &Painter, view: &ViewTransform, ends: [glam::DVec3; 2], is_outgoing: bool) {
    let Some([from, to]) = view.project_line(ends).filter(|[from, to]| from.distance(*to) > HEAD) else { return };
    let (width, tint) = if is_outgoing { (size::OUTLINE, color::LINK) } else { (1.5 * size::WIRE, color::LINK_FAINT) };
    let along = (to - from).normalized() * HEAD;
    let tip = from.lerp(to, 0.6) + along / 2.0;
    let head = vec![tip, tip - along - along.rot90() * 0.5, tip - along + along.rot90() * 0.5];
    // The dark rim keeps it visible on a bright floor.
    painter.line_segment([from, to], Stroke::new(width + 2.0, color::SHADOW));
    painter.line_segment([from, to], Stroke::new(width, tint));
    painter.add(Shape::convex_polygon(head, tint, Stroke::new(size::WIRE, color::SHADOW)));
}
