//! Painting the overlays on the picture: gizmos, handles, icons, wireframes and hints.

use egui::{Align2, Painter, Pos2, Response, Stroke, StrokeKind, Ui};
use jarvig_core::EntityUuid;
use jarvig_core::component::PlayerStart;
use jarvig_core::internal::blockout::{OrientedBox, can_be_cut};
use jarvig_core::internal::text::printable;

use super::captions::{caption, tip};
use super::navigation::Navigation;
use super::pointer::{Gesture, Press};
use super::snapping::SnapMark;
use super::view_transform::ViewTransform;
use super::wireframe::Wireframe;
use super::{Viewport, has_lights, playing, side_grid, statistics, triad, wireframe};
use crate::action::{Action, Tool, ViewSide, ViewportAction};
use crate::state::EditorState;
use crate::theme::{color, size};

/// The most selected entities whose ranges, such as a light's reach, are drawn.
const MAX_RANGES: usize = 16;
/// A selection of more entities than this has only the renderer's outline.
const MAX_EDGED: usize = 64;

impl Viewport {
    pub(super) fn paint_overlays(&mut self, ui: &mut Ui, response: &Response, state: &mut EditorState) {
        let pointer = response.hover_pos().filter(|_| self.press.is_none());
        let mut gizmo = self.gizmo(state).filter(|_| !self.is_transforming());
        let is_on_gizmo = gizmo.as_mut().is_some_and(|gizmo| gizmo.hover(pointer));
        self.paint_side_grid(ui, state);
        self.paint_sections(ui.painter(), state);
        self.paint_selected_edges(ui.painter(), state);
        self.paint_link_lines(ui.painter(), state);
        self.paint_colliders(ui.painter(), state);
        let picks = pointer.filter(|_| !is_on_gizmo && !matches!(state.tool, Tool::Draw | Tool::Ruler));
        self.paint_cutters(ui.painter(), picks.and_then(|at| self.cutter_at(at, state)), state);
        if pointer.is_some() && state.eyedropper().is_some() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        self.paint_markers(ui, picks, state);
        self.paint_block_handles(ui, pointer, state);
        if let Some(gizmo) = gizmo {
            gizmo.paint(ui.painter());
        }
        if let Some(press) = &self.press {
            paint_gesture(ui, press, &self.view(state));
        }
        self.paint_drawing(ui, pointer, state);
        self.paint_ruler(ui, pointer, state);

        let room = self.panel.shrink(size::GAP);
        if let Some(hint) = self.hint(state) {
            caption(ui, room.center_bottom(), Align2::CENTER_BOTTOM, &hint, color::TEXT);
        }
        if state.is_playing() {
            self.paint_game_status(ui, state);
        }
        if self.display.statistics {
            statistics::show(ui, room.with_min_y(room.top() + self.options_height), self.picture.as_ref(), state);
        }
        if self.shows_editor_overlays(state)
            && let Some(side) = triad::show(ui, triad::rect_in(self.panel), self.view(state).eye.rotation)
        {
            state.request(Action::Viewport(ViewportAction::ViewFrom(side)));
        }
    }

    /// The game's status keys, in the top right corner, under the triad if that shows.
    fn paint_game_status(&self, ui: &Ui, state: &EditorState) {
        let keys = state.game_status();
        if keys.is_empty() {
            return;
        }
        let mut corner = self.panel.shrink(size::GAP).right_top();
        let triad = triad::rect_in(self.panel);
        if self.shows_editor_overlays(state) {
            corner.y = triad.bottom() + size::GAP;
        }
        caption(ui, corner, Align2::RIGHT_TOP, &keys.join("\n"), color::TEXT_STRONG);
    }

    fn is_transforming(&self) -> bool {
        self.press.as_ref().is_some_and(|press| matches!(press.gesture, Gesture::Transform(_)))
    }

    fn paint_side_grid(&self, ui: &Ui, state: &EditorState) {
        let is_shown = self.display.grid && self.shows_editor_overlays(state) && self.viewed_camera(state).is_none();
        if is_shown
            && self.camera.is_orthographic()
            && let Some(side) = self.camera.side()
            && (!matches!(side, ViewSide::Top | ViewSide::Bottom) || self.camera.cut_m().is_some())
        {
            side_grid::paint(ui.painter(), &self.view(state), side, self.snapping.metres);
        }
    }

    /// The renderer outlines only what can be seen of the selection. These edges show the rest through walls and
    /// floors, such as the stairs that a stairwell is to be cut for.
    fn paint_selected_edges(&self, painter: &Painter, state: &EditorState) {
        if !self.shows_editor_overlays(state) || state.selection.len() > MAX_EDGED {
            return;
        }
        let view = self.view(state);
        let drawn = state.selected().filter(|&entity| can_be_cut(entity) && self.is_shown(entity));
        for volume in drawn.filter_map(OrientedBox::of) {
            Wireframe::new(painter, &view, color::SELECTION).fainter().cuboid(|corner| volume.point(corner));
        }
    }

    fn paint_markers(&self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        let markers = self.markers(state);
        let view = self.view(state);
        let hot = pointer.and_then(|pointer| markers.at(pointer));
        let entity = |uuid: EntityUuid| state.scene().entity(uuid);
        if self.shows_editor_overlays(state) {
            let previews =
                |uuid: &EntityUuid| entity(*uuid).and_then(|it| it.get::<PlayerStart>()).is_some_and(|it| it.preview);
            let mut ranged: Vec<EntityUuid> = markers.iter().map(|marker| marker.entity).filter(previews).collect();
            ranged.extend(state.selection.iter().rev().take(MAX_RANGES).chain(hot));
            ranged.sort_unstable();
            ranged.dedup();
            let viewed_camera = self.viewed_camera(state).map(|viewed| viewed.uuid);
            for ranged in ranged.into_iter().filter(|&uuid| Some(uuid) != viewed_camera).filter_map(entity) {
                if self.is_shown(ranged) {
                    wireframe::paint_ranges(ui.painter(), &view, ranged);
                }
            }
        }
        markers.paint(ui.painter(), &state.selection, hot, &self.hidden_markers);
        if let Some(hot) = hot.and_then(entity) {
            tip(ui, &printable(hot.name()));
        }
    }

    fn paint_block_handles(&self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        let Some(handles) = self.block_handles(state) else { return };
        let (hot, mark) = match self.press.as_ref().map(|press| &press.gesture) {
            Some(Gesture::Shape(drag)) => (Some(drag.handle), drag.mark),
            _ => (pointer.and_then(|pointer| handles.handle_at(pointer)), None),
        };
        handles.paint(ui.painter(), hot);
        if let Some(hot) = hot {
            tip(ui, &(handles.describe(hot) + SnapMark::suffix(mark)));
        }
        if let Some(mark) = mark {
            mark.paint(ui.painter(), &self.view(state));
        }
    }

    /// The hint at the bottom of the viewport. It names keys that nothing else shows, or a mode that is easy to forget.
    fn hint(&self, state: &EditorState) -> Option<String> {
        let play_hint = playing::hint(state);
        if state.game_has_pointer() {
            return play_hint.map(str::to_owned);
        }
        let hint = match self.press.as_ref().filter(|press| press.has_moved).map(|press| &press.gesture) {
            Some(Gesture::Navigate(Navigation::Fly)) if self.viewed_camera(state).is_none() => {
                let speed = self.camera.speed_m_s;
                return Some(format!(
                    "W A S D  fly   ·   Q E  down, up   ·   Shift  faster   ·   Wheel  {speed:.1} m/s"
                ));
            }
            Some(Gesture::Transform(_)) => "Ctrl  snap   ·   Esc  cancel",
            Some(Gesture::Shape(_)) => "Shift  both faces   ·   Ctrl  snap   ·   Esc  cancel",
            Some(Gesture::Draw) => self.drawing_hint(),
            Some(_) => return None,
            None if state.eyedropper().is_some() => {
                let field = printable(&state.eyedropper()?.label);
                return Some(format!("Click the entity for {field}, here or in the outliner   ·   Esc  cancel"));
            }
            None if state.tool == Tool::Shape && self.collider_is_behind_block(state) => {
                "C  pull the faces of the block's collider"
            }
            None if self.display.overlays && play_hint.is_some() => play_hint?,
            None if self.shows_game(state) => return None,
            None if self.display.freeze_culling => "Culling and detail are frozen",
            None if !self.display.overlays || state.is_playing() && state.game_view().is_none() => return None,
            None if state.is_ejected() => "The editor's view   ·   0  the game's camera",
            None if self.is_draw_tool_active(state) => self.drawing_hint(),
            None if self.is_ruler_active(state) => "Click two points   ·   Ctrl  no snapping   ·   Esc  dismiss",
            None if self.cut_m(state).is_some() => "Page Up, Page Down  move the cut   ·   P  leave the plan",
            None if state.scene().entity_count() == 1 => {
                "This level is empty. Right-click to create something, or press D to draw."
            }
            None if self.is_brush_active(state) => Self::brush_hint(state),
            None if state.tool == Tool::Shape && self.block_handles(state).is_none() => {
                "Select a block, a shape or a collider to pull its faces"
            }
            None if state.is_in_prefab() => return None,
            None if self.viewed_camera(state).is_none() && self.shows_preview_sun(state) => {
                "A preview sun shines until the level has a light of its own"
            }
            None if self.viewed_camera(state).is_none() && !has_lights(state.scene()) => {
                "This level has no lights, only its sky"
            }
            None => {
                let name = printable(state.scene().entity(self.viewed_camera(state)?.uuid)?.name());
                return Some(format!("Looking through {name}   ·   0  leave"));
            }
        };
        Some(hint.to_owned())
    }
}

fn paint_gesture(ui: &Ui, press: &Press, view: &ViewTransform) {
    if let Some(selection_box) = press.selection_box() {
        let rim = Stroke::new(size::WIRE, color::ACCENT);
        ui.painter().rect(selection_box, 0, color::ACCENT.gamma_multiply(0.15), rim, StrokeKind::Inside);
    }
    if let Some(navigation) = press.navigation().filter(|_| press.has_moved) {
        ui.ctx().set_cursor_icon(navigation.cursor());
    }
    if let Gesture::Transform(drag) = &press.gesture {
        drag.gizmo.paint(ui.painter());
        if let Some(mark) = drag.mark {
            mark.paint(ui.painter(), view);
        }
        if let Some(readout) = drag.readout() {
            tip(ui, &(readout + SnapMark::suffix(drag.mark)));
        }
    }
}
