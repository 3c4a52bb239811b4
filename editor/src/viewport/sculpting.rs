//! The terrain brush under the pointer.

use egui::{Modifiers, Pos2, Response, Ui};
use jarvig_core::RayHit;
use jarvig_core::component::Terrain;

use super::Viewport;
use super::pointer::{Gesture, Press};
use crate::action::Tool;
use crate::state::EditorState;
use crate::terrain::{BrushStroke, ring_at};

impl Viewport {
    pub(super) fn is_brush_active(&self, state: &EditorState) -> bool {
        state.tool == Tool::Terrain && !self.shows_game(state)
    }

    pub(super) fn begin_stroke(&self, at: Pos2, modifiers: Modifiers, state: &mut EditorState) -> Option<BrushStroke> {
        BrushStroke::begin(self.view(state).ray(at), self.ground_at(at, state)?, modifiers, state)
    }

    /// Moves the brush's ring. A stroke keeps working while the pointer is still, so it keeps requesting frames.
    pub(super) fn follow_brush(&mut self, ui: &Ui, response: &Response, state: &EditorState) {
        self.brush_ring = match &self.press {
            Some(Press { gesture: Gesture::Sculpt(stroke), .. }) => {
                ui.ctx().request_repaint();
                stroke.ring(state)
            }
            Some(_) => None,
            None => {
                let hit = response.hover_pos().and_then(|at| self.ground_at(at, state));
                hit.and_then(|hit| ring_at(hit.entity, hit.position, state))
            }
        };
    }

    pub(super) fn brush_hint(state: &EditorState) -> &'static str {
        match state.scene().with::<Terrain>().next() {
            Some(_) if state.brush_mode().paints() => {
                "Drag  paint   ·   Ctrl  invert   ·   Shift  back to the rule   ·   Comma, Period  size"
            }
            Some(_) => "Drag  sculpt   ·   Ctrl  invert   ·   Shift  smooth   ·   Comma, Period  size",
            None => "Create a Terrain to sculpt it",
        }
    }

    /// The terrain under the pointer. The ray ignores every other entity, so the brush works under them. A scatter is
    /// painted only on its own terrain.
    fn ground_at(&self, at: Pos2, state: &EditorState) -> Option<RayHit> {
        let only = state.selected_scatter().map(|(_, ground)| ground.uuid());
        let accept = |entity: jarvig_core::EntityRef| {
            entity.get::<Terrain>().is_some() && self.is_shown(entity) && only.is_none_or(|only| only == entity.uuid())
        };
        if !self.is_brush_active(state) {
            return None;
        }
        state.raycast(self.view(state).ray(at), &accept)
    }
}
