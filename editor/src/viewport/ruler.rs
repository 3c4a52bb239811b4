//! The ruler: the distance between two snapped points, which stays on the screen until it is dismissed.

use egui::{Align2, CursorIcon, Key, Modifiers, Pos2, Ui, vec2};
use glam::DVec3;

use super::Viewport;
use super::captions::{caption, metres};
use super::snapping::{SnapKind, SnapMark};
use super::wireframe::Wireframe;
use crate::action::Tool;
use crate::state::EditorState;
use crate::theme::{color, size};

#[derive(Clone, Copy)]
pub struct Ruler {
    from: SnapMark,
    to: SnapMark,
    /// Whether the second point still follows the pointer.
    is_open: bool,
}

impl Ruler {
    fn readout(&self) -> String {
        let offset = self.to.at - self.from.at;
        let [x, y, z] = offset.abs().to_array().map(metres);
        format!("{} m\nX {x}   Y {y}   Z {z}", metres(offset.length()))
    }
}

impl Viewport {
    pub(super) fn is_ruler_active(&self, state: &EditorState) -> bool {
        state.tool == Tool::Ruler && self.shows_editor_overlays(state) && state.eyedropper().is_none()
    }

    /// A press sets the first point or, after a click, the second.
    pub(super) fn press_ruler(&mut self, at: Pos2, modifiers: Modifiers, state: &EditorState) {
        self.stretch_ruler(at, modifiers, state);
        match &mut self.ruler {
            Some(ruler) if ruler.is_open => ruler.is_open = false,
            _ => {
                let point = self.point_to_measure(at, modifiers, state);
                self.ruler = point.map(|point| Ruler { from: point, to: point, is_open: true });
            }
        }
    }

    /// The end of a drag sets the second point.
    pub(super) fn close_ruler(&mut self) {
        if let Some(ruler) = &mut self.ruler {
            ruler.is_open = false;
        }
    }

    pub(super) fn stretch_ruler(&mut self, to: Pos2, modifiers: Modifiers, state: &EditorState) {
        let Some(ruler) = self.ruler.filter(|ruler| ruler.is_open) else { return };
        let Some(mut to) = self.point_to_measure(to, modifiers, state) else { return };
        // A view along an axis shows no depth, so none is measured.
        if let Some(side) = self.camera.side().filter(|_| self.view(state).is_orthographic()) {
            to.at[side.axis()] = ruler.from.at[side.axis()];
        }
        self.ruler = Some(Ruler { to, ..ruler });
    }

    /// A vertex near the pointer, or else the grid on the surface under it. With Ctrl, that surface itself.
    fn point_to_measure(&self, at: Pos2, modifiers: Modifiers, state: &EditorState) -> Option<SnapMark> {
        if !modifiers.command
            && let Some(at) = self.vertex_near(at, |_| true, state)
        {
            return Some(SnapMark { at, kind: SnapKind::Vertex });
        }
        let surface = self.aim(at, state)?;
        let plane = surface.plane(state);
        let on_plane = plane.normal().dot(surface.normal) > 0.999;
        let (_, on_grid) = self.snap_on(&plane, plane.project(surface.position), at, modifiers, state);
        Some(on_grid.filter(|_| on_plane).unwrap_or(SnapMark { at: surface.position, kind: SnapKind::Face }))
    }

    /// Follows the pointer between the two clicks. Esc dismisses the ruler, and another tool drops a half-made one.
    pub(super) fn follow_ruler(&mut self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        if !self.is_ruler_active(state) {
            self.ruler.take_if(|ruler| ruler.is_open);
        } else if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.ruler = None;
        } else if let Some(pointer) = pointer {
            self.stretch_ruler(pointer, ui.input(|input| input.modifiers), state);
        }
    }

    pub(super) fn paint_ruler(&self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        let view = self.view(state);
        if let Some(pointer) = pointer.filter(|_| self.is_ruler_active(state)) {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            if let Some(point) = self.point_to_measure(pointer, ui.input(|input| input.modifiers), state) {
                point.paint(ui.painter(), &view);
            }
        }
        let Some(ruler) = self.ruler.filter(|_| self.shows_editor_overlays(state)) else { return };
        let ends = [ruler.from.at, ruler.to.at];
        let mut corner = ruler.from.at;
        for axis in [0, 2, 1] {
            let next = corner + DVec3::AXES[axis] * (ruler.to.at - corner);
            Wireframe::new(ui.painter(), &view, color::AXES[axis]).path([corner, next]);
            corner = next;
        }
        Wireframe::new(ui.painter(), &view, color::RULER).bold().path(ends);
        ruler.from.paint(ui.painter(), &view);
        ruler.to.paint(ui.painter(), &view);
        if let Some([from, to]) = view.project_line(ends).filter(|_| ends[0] != ends[1]) {
            let at = from.lerp(to, 0.5) - vec2(0.0, size::GAP);
            caption(ui, at, Align2::CENTER_BOTTOM, &ruler.readout(), color::TEXT_STRONG);
        }
    }
}
