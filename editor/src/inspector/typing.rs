//! Makes one undo step of the numbers that are typed into one row, such as X, then Y, then Z.

use egui::Id;
use jarvig_core::internal::scene::HistoryPoint;

use super::EditRequest;
use crate::state::EditorState;

/// The fields of one row that have been typed into, one after another.
pub struct TypedRow {
    label: String,
    fields: Vec<Id>,
    /// The undo history's point and the selection's stamp after the last of them.
    left_at: (HistoryPoint, u64),
}

impl TypedRow {
    /// Applies what was typed into `field`. It joins the last undo step if that came from other fields of this row.
    pub fn apply(last: Option<Self>, field: Id, request: EditRequest, state: &mut EditorState) -> Option<Self> {
        let now = |state: &EditorState| (state.authored().history_point(), state.selection.stamp());
        let before = now(state);
        let last = last.filter(|it| it.label == request.label && it.left_at == before && !it.fields.contains(&field));
        if last.is_some() {
            state.add_to_last_step(request.edits);
        } else {
            state.apply(&request.label, request.edits);
        }
        if now(state) == before {
            return last;
        }
        let mut fields = last.map(|last| last.fields).unwrap_or_default();
        fields.push(field);
        Some(Self { label: request.label, fields, left_at: now(state) })
    }
}
