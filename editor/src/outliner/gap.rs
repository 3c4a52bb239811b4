//! The place between two rows, where dragged entities are dropped to reorder them.

use egui::{DragAndDrop, Pos2, Rect, Ui, pos2};
use jarvig_core::EntityRef;

use super::row::{RowEvent, RowStyle};
use crate::state::EditorState;
use crate::theme::{color, size};

/// How much of a row, at its top and at its bottom, belongs to the gap.
const ROW_FRACTION: f32 = 0.27;

pub struct Gap<'a> {
    sibling: EntityRef<'a>,
    after: bool,
    /// The line that marks it starts at the indent that the entities will have.
    line: [Pos2; 2],
}

impl<'a> Gap<'a> {
    /// The gap above or below this entity's row. Search results have none, and a running game cannot be reordered.
    pub fn under_pointer(
        ui: &Ui,
        state: &EditorState,
        entity: EntityRef<'a>,
        style: &RowStyle,
        row: Rect,
    ) -> Option<Self> {
        let pointer = ui.ctx().pointer_interact_pos().filter(|_| !style.shows_parent && !state.is_playing())?;
        let line = |indent: u32, y| {
            [pos2(row.left() + indent as f32 * size::INDENT + size::GAP_LARGE, y), pos2(row.right(), y)]
        };
        let fraction = (pointer.y - row.top()) / row.height();
        if fraction < ROW_FRACTION {
            Some(Self { sibling: entity, after: false, line: line(style.indent, row.top()) })
        } else if fraction <= 1.0 - ROW_FRACTION {
            None
        } else if style.unfolded == Some(true) {
            Some(Self { sibling: entity.children().next()?, after: false, line: line(style.indent + 1, row.bottom()) })
        } else {
            Some(Self { sibling: entity, after: true, line: line(style.indent, row.bottom()) })
        }
    }

    /// Marks the gap, and returns the event once the entities are dropped there.
    pub fn offer(self, ui: &Ui, state: &EditorState) -> Option<RowEvent> {
        let can_drop = !self.sibling.ancestors().any(|above| state.selection.contains(above.uuid()));
        if can_drop {
            ui.painter().line_segment(self.line, (size::OUTLINE, color::ACCENT));
            ui.painter().circle_filled(self.line[0], size::OUTLINE * 1.5, color::ACCENT);
        }
        if !ui.input(|input| input.pointer.any_released()) {
            return None;
        }
        DragAndDrop::clear_payload(ui.ctx());
        can_drop.then(|| RowEvent::DropBeside { sibling: self.sibling.uuid(), after: self.after })
    }
}
