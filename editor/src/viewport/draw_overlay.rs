//! What the Draw tool paints: the grid around the pointer, the outline of the sketch, and its sizes.

use egui::{CursorIcon, Painter, Pos2, Shape, Stroke, Ui};
use glam::DVec3;
use jarvig_core::internal::blockout::{DrawPlane, Sketch, snap};

use super::Viewport;
use super::captions::{metres, tip};
use super::drawing::{Drawing, Stage};
use super::view_transform::ViewTransform;
use super::wireframe::Wireframe;
use crate::action::{DrawKind, Tool};
use crate::state::EditorState;
use crate::theme::color;

/// How many lines of the grid show on each side of the pointer.
const PATCH_LINES: i32 = 4;
/// The patch is left out if its lines would be fewer than this many points apart.
const MIN_PATCH_SPACING: f64 = 5.0;

impl Viewport {
    pub(super) fn is_draw_tool_active(&self, state: &EditorState) -> bool {
        state.tool == Tool::Draw && self.shows_handles(state)
    }

    pub(super) fn paint_drawing(&self, ui: &Ui, pointer: Option<Pos2>, state: &EditorState) {
        let modifiers = ui.input(|input| input.modifiers);
        let pointer = pointer.filter(|_| self.drawing.is_none() && self.is_draw_tool_active(state));
        let hovered = pointer.and_then(|at| self.drawing_at(at, modifiers, state));
        let Some(drawing) = self.drawing.as_ref().or(hovered.as_ref()) else { return };
        ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        let view = self.view(state);
        let sketch = &drawing.sketch;
        if drawing.stage == Stage::Footprint && drawing.mark.is_some() && self.cut_m(state).is_none() {
            paint_grid_patch(ui.painter(), &view, &sketch.plane, sketch.end, self.snapping.metres);
        }
        if self.drawing.is_some() && sketch.start != sketch.end {
            paint_sketch(ui.painter(), &view, drawing);
            tip(ui, &readout(drawing));
        }
        if let Some(mark) = drawing.mark {
            mark.paint(ui.painter(), &view);
        }
    }

    pub(super) fn drawing_hint(&self) -> &'static str {
        match (self.drawing.as_ref().map(|drawing| drawing.stage), self.draw.kind) {
            (Some(Stage::Released(_)), _) => "Move  pull the height   ·   Click  use the last height   ·   Esc  cancel",
            (Some(Stage::Pulling(_)), _) => "Click  finish   ·   Ctrl  no snapping   ·   Esc  cancel",
            (Some(_), DrawKind::Ramp | DrawKind::Stairs | DrawKind::Arch) => {
                "Shift  along the shorter side   ·   Ctrl  no snapping   ·   Esc  cancel"
            }
            (Some(_), _) => "Ctrl  no snapping   ·   Esc  cancel",
            (None, DrawKind::Cutter) => "Drag on a wall or a floor to cut through it   ·   D  draw solids",
            (None, DrawKind::Block) => "Drag a footprint, or a line for a wall   ·   O  hollow   ·   K  cut",
            (None, DrawKind::Ramp | DrawKind::Stairs) => "Drag a footprint, from the bottom towards the top",
            (None, _) => "Drag a footprint on the grid or on any surface",
        }
    }
}

fn readout(drawing: &Drawing) -> String {
    let [across, along] = drawing.sketch.sides_m().map(metres);
    let height = metres(drawing.sketch.volume().size_m[drawing.sketch.plane.axis]);
    match drawing.stage {
        Stage::Footprint | Stage::Doorway => format!("{across} × {along} m"),
        Stage::Released(_) | Stage::Pulling(_) => format!("{across} × {along} × {height} m"),
    }
}

fn paint_sketch(painter: &Painter, view: &ViewTransform, drawing: &Drawing) {
    let sketch = &drawing.sketch;
    let tint = if drawing.kind == DrawKind::Cutter { color::CUTTER } else { color::SELECTION };
    let wireframe = Wireframe::new(painter, view, tint).bold();
    let corners = footprint(sketch);
    if let Some(on_screen) = corners.iter().map(|&corner| view.project(corner)).collect::<Option<Vec<Pos2>>>()
        && sketch.has_area()
        && !matches!(drawing.stage, Stage::Pulling(_) | Stage::Doorway)
    {
        painter.add(Shape::convex_polygon(on_screen, tint.gamma_multiply(0.15), Stroke::NONE));
    }
    wireframe.path(corners.into_iter().chain([corners[0]]));
    if drawing.awaits_height() {
        let volume = sketch.volume();
        wireframe.cuboid(|corner| volume.point(corner));
    }
    if matches!(drawing.kind, DrawKind::Ramp | DrawKind::Stairs) && sketch.has_area() {
        // An arrow along the footprint shows which way it will rise.
        let middle = sketch.start.midpoint(sketch.end);
        let ahead = sketch.rise_direction() * (sketch.end - sketch.start).abs() * 0.35;
        let aside = DVec3::AXES[sketch.plane.axis].cross(ahead) * 0.3;
        let tip = middle + ahead;
        let path = [middle - ahead, tip, tip - 0.3 * ahead + aside, tip, tip - 0.3 * ahead - aside];
        path.windows(2).for_each(|ends| wireframe.path(ends.iter().map(|&end| sketch.plane.to_world(end))));
    }
}

/// The footprint's corners in the world, in order around it.
fn footprint(sketch: &Sketch) -> [DVec3; 4] {
    let [across, along] = sketch.plane.axes_in_plane().map(|axis| DVec3::AXES[axis] * (sketch.end - sketch.start));
    [DVec3::ZERO, across, across + along, along].map(|offset| sketch.plane.to_world(sketch.start + offset))
}

/// A few lines of the plane's grid around a local point, which fade with their distance from it.
fn paint_grid_patch(painter: &Painter, view: &ViewTransform, plane: &DrawPlane, around: DVec3, step_m: f64) {
    if step_m < MIN_PATCH_SPACING * view.metres_per_point(view.depth_of(plane.to_world(around))) {
        return;
    }
    let [first, second] = plane.axes_in_plane();
    for (along, across) in [(first, second), (second, first)] {
        for line in -PATCH_LINES..=PATCH_LINES {
            let fade = f64::from(line) / f64::from(PATCH_LINES + 1);
            let mut middle = around;
            middle[across] = snap(around[across], step_m) + f64::from(line) * step_m;
            let half = DVec3::AXES[along] * step_m * f64::from(PATCH_LINES + 1) * (1.0 - fade * fade).sqrt();
            let tint = color::DRAW_GRID.gamma_multiply(1.0 - fade.abs() as f32);
            Wireframe::new(painter, view, tint).path([middle - half, middle + half].map(|end| plane.to_world(end)));
        }
    }
}
