//! All that is drawn over the picture.

use egui::{Align2, Pos2, Response, Stroke, StrokeKind, Ui};
use jarvig_core::EntityUuid;
use jarvig_core::component::{ParametricBlock, PlayerStart};
use jarvig_core::internal::text::printable;

use super::captions::{caption, tip};
use super::navigation::Navigation;
use super::pointer::{Gesture, Held};
use super::{Viewport, has_lights, side_grid, statistics, triad, wires};
use crate::action::{Action, Tool, ViewportAction};
use crate::state::EditorState;
use crate::theme::{color, size};

/// Ranges are drawn for no more of the selected entities than this.
const MOST_RANGES: usize = 16;

impl Viewport {
    pub(super) fn paint_overlays(&mut self, ui: &mut Ui, response: &Response, state: &mut EditorState) {
        let pointer = response.hover_pos().filter(|_| self.held.is_none());
        let gizmo = self.gizmo(state).filter(|_| !self.is_transforming());
        let gizmo = gizmo.map(|mut gizmo| (gizmo.hover(pointer), gizmo));
        let is_on_gizmo = gizmo.as_ref().is_some_and(|(is_hot, _)| *is_hot);
        self.paint_side_grid(ui, state);
        self.paint_markers(ui, pointer.filter(|_| !is_on_gizmo), state);
        self.paint_block_handles(ui, pointer, state);
        if let Some((_, gizmo)) = gizmo {
            gizmo.paint(ui.painter());
        }
        if let Some(held) = &self.held {
            paint_gesture(ui, held);
        }

        let room = self.panel.shrink(size::GAP);
        if let Some(hint) = self.hint(state) {
            caption(ui, room.center_bottom(), Align2::CENTER_BOTTOM, &hint, color::TEXT);
        }
        if self.display.statistics {
            statistics::show(ui, room, self.picture.as_ref(), state);
        }
        if self.shows_aids(state)
            && let Some(side) = triad::show(ui, triad::rect_in(self.panel), self.sight(state).eye.rotation)
        {
            state.request(Action::Viewport(ViewportAction::ViewFrom(side)));
        }
    }

    fn is_transforming(&self) -> bool {
        self.held.as_ref().is_some_and(|held| matches!(held.gesture, Gesture::Transform(_)))
    }

    fn paint_side_grid(&self, ui: &Ui, state: &EditorState) {
        let is_shown = self.display.grid && self.shows_aids(state) && self.viewer(state).is_none();
        if let Some(side) =
            self.camera.side().filter(|side| is_shown && self.camera.is_orthographic() && side.axis() != 1)
        {
            side_grid::paint(ui.painter(), &self.sight(state), side);
        }
    }

    fn paint_markers(&self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        let (markers, sight) = (self.markers(state), self.sight(state));
        let hot = pointer.and_then(|pointer| markers.at(pointer));
        let entity = |uuid: EntityUuid| state.scene().entity(uuid);
        if self.shows_aids(state) {
            let previews =
                |uuid: &EntityUuid| entity(*uuid).and_then(|it| it.get::<PlayerStart>()).is_some_and(|it| it.preview);
            let mut ranged: Vec<EntityUuid> = markers.iter().map(|marker| marker.entity).filter(previews).collect();
            ranged.extend(state.selection.iter().rev().take(MOST_RANGES).chain(hot));
            ranged.sort_unstable();
            ranged.dedup();
            let viewer = self.viewer(state).map(|(viewer, _)| viewer.uuid());
            for ranged in ranged.into_iter().filter(|&uuid| Some(uuid) != viewer).filter_map(entity) {
                if self.is_shown(ranged) {
                    wires::paint_ranges(ui.painter(), &sight, ranged);
                }
            }
        }
        markers.paint(ui.painter(), &state.selection, hot);
        if let Some(hot) = hot.and_then(entity) {
            tip(ui, &printable(hot.name()));
        }
    }

    fn paint_block_handles(&self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        let Some(handles) = self.block_handles(state) else { return };
        let hot = match self.held.as_ref().map(|held| &held.gesture) {
            Some(Gesture::Shape(drag)) => Some(drag.handle),
            _ => pointer.and_then(|pointer| handles.handle_at(pointer)),
        };
        handles.paint(ui.painter(), hot);
        if let Some(hot) = hot {
            tip(ui, &handles.describe(hot));
        }
    }

    /// What the user can do now that nothing else on the screen shows, and any state that could be forgotten.
    fn hint(&self, state: &EditorState) -> Option<String> {
        let is_block = |uuid| state.scene().entity(uuid).is_some_and(|it| it.get::<ParametricBlock>().is_some());
        let hint = match self.held.as_ref().filter(|held| held.has_moved).map(|held| &held.gesture) {
            Some(Gesture::Navigate(Navigation::Fly)) if self.viewer(state).is_none() => {
                let speed = self.camera.speed_m_s;
                return Some(format!(
                    "W A S D  fly   ·   Q E  down, up   ·   Shift  faster   ·   Wheel  {speed:.1} m/s"
                ));
            }
            Some(Gesture::Transform(_)) => "Ctrl  snap   ·   Esc  cancel",
            Some(Gesture::Shape(_)) => "Shift  both faces   ·   Ctrl  snap   ·   Esc  cancel",
            Some(_) => return None,
            None if self.shows_game(state) => return None,
            None if self.display.frozen_cut => "Culling and detail are frozen",
            None if !self.display.overlays || state.is_playing() && state.active_camera().is_none() => return None,
            None if self.ejected => "The editor's view   ·   0  the game's camera",
            None if state.scene().entity_count() == 1 => "This level is empty. Right-click to create something.",
            None if self.holds_brush(state) => Self::brush_hint(state),
            None if state.tool == Tool::Shape && !state.selection.primary().is_some_and(is_block) => {
                "Select a block to pull its faces"
            }
            None if self.viewer(state).is_none() && self.shows_preview_sun(state) => {
                "A preview sun shines until the level has a light of its own"
            }
            None if self.viewer(state).is_none() && !has_lights(state.scene()) => {
                "This level has no lights, only its sky"
            }
            None => {
                let name = printable(self.viewer(state)?.0.name());
                return Some(format!("Looking through {name}   ·   0  leave"));
            }
        };
        Some(hint.to_owned())
    }
}

fn paint_gesture(ui: &Ui, held: &Held) {
    if let Some(swept) = held.swept() {
        let rim = Stroke::new(size::WIRE, color::ACCENT);
        ui.painter().rect(swept, 0, color::ACCENT.gamma_multiply(0.15), rim, StrokeKind::Inside);
    }
    if let Some(navigation) = held.navigation().filter(|_| held.has_moved) {
        ui.ctx().set_cursor_icon(navigation.cursor());
    }
    if let Gesture::Transform(drag) = &held.gesture {
        drag.gizmo.paint(ui.painter());
        if let Some(readout) = drag.readout() {
            tip(ui, &readout);
        }
    }
}
