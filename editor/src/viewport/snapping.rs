//! Snapping: what a drag snaps to, the steps in which it moves, rotates and scales, and the mark where it snapped.

use egui::{Painter, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};
use glam::DVec3;
pub use jarvig_core::internal::blockout::snap;

use super::view_transform::ViewTransform;
use crate::theme::{color, size};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapping {
    /// Whether positions snap to the grid, and angles and scales to their steps.
    pub on: bool,
    pub faces: bool,
    pub vertices: bool,
    pub metres: f64,
    pub degrees: f64,
    pub factor: f64,
}

impl Default for Snapping {
    fn default() -> Self {
        Self { on: false, faces: false, vertices: false, metres: 0.25, degrees: 15.0, factor: 0.25 }
    }
}

impl Snapping {
    /// The snapping to use now. Holding Ctrl turns all of it off or, if none is on, turns the grid on.
    ///
    /// Without the grid there are still steps, too fine to see, so that a level's numbers stay short.
    pub fn steps(self, modifiers: egui::Modifiers, metres_per_point: f64) -> Self {
        let now = match modifiers.command {
            true => Self { on: !(self.on || self.faces || self.vertices), faces: false, vertices: false, ..self },
            false => self,
        };
        if now.on {
            return now;
        }
        Self { metres: 10_f64.powf(metres_per_point.max(1e-6).log10().floor()), degrees: 0.1, factor: 0.01, ..now }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SnapKind {
    Grid,
    Face,
    Vertex,
}

/// The point in the world at which something has snapped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SnapMark {
    pub at: DVec3,
    pub kind: SnapKind,
}

impl SnapMark {
    /// A cross on the grid, a ring on a face, and a square on a vertex.
    pub fn paint(self, painter: &Painter, view: &ViewTransform) {
        let Some(at) = view.project(self.at) else { return };
        let radius = size::HANDLE;
        for stroke in [Stroke::new(4.0 * size::WIRE, color::BACKDROP), Stroke::new(2.0 * size::WIRE, color::SNAP)] {
            let square = Rect::from_center_size(at, Vec2::splat(2.0 * radius));
            let line = |half: Vec2| Shape::line_segment([at - half, at + half], stroke);
            painter.add(match self.kind {
                SnapKind::Grid => Shape::Vec(vec![line(vec2(radius, 0.0)), line(vec2(0.0, radius))]),
                SnapKind::Face => Shape::circle_stroke(at, radius, stroke),
                SnapKind::Vertex => Shape::rect_stroke(square, 0, stroke, StrokeKind::Middle),
            });
        }
    }

    /// What to add to a drag's readout. The grid is not worth a word.
    pub fn suffix(mark: Option<Self>) -> &'static str {
        match mark.map(|mark| mark.kind) {
            Some(SnapKind::Face) => "   on a face",
            Some(SnapKind::Vertex) => "   on a vertex",
            Some(SnapKind::Grid) | None => "",
        }
    }
}
