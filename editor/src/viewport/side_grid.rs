//! The grid of an orthographic side view, where the ground grid is edge-on and cannot be seen.

use egui::Painter;
use glam::DVec3;

use super::view_transform::ViewTransform;
use super::wireframe::Wireframe;
use crate::action::ViewSide;
use crate::theme::color;

/// The grid's step is the smallest power of ten that keeps its lines at least this many points apart.
const MIN_LINE_SPACING: f64 = 14.0;

/// `side` must be one of the four horizontal views.
pub fn paint(painter: &Painter, view: &ViewTransform, side: ViewSide) {
    debug_assert!(!matches!(side, ViewSide::Top | ViewSide::Bottom));
    let step_m = 10_f64.powf((view.metres_per_point(0.0) * MIN_LINE_SPACING).log10().ceil());
    let corners = [view.rect.min, view.rect.max].map(|corner| view.point_at(corner, 0.0));
    let min = corners[0].min(corners[1]);
    let max = corners[0].max(corners[1]);
    let horizontal = 2 - side.axis();
    for (along, across) in [(horizontal, 1), (1, horizontal)] {
        let first_line = (min[across] / step_m).ceil() as i64;
        let last_line = (max[across] / step_m).floor() as i64;
        for line in first_line..=last_line {
            let tint = match line {
                0 => color::AXES[along],
                _ if line % 10 == 0 => color::GRID_LINE,
                _ => color::GRID_LINE.gamma_multiply(0.4),
            };
            let on_line = |mut end: DVec3| {
                end[across] = line as f64 * step_m;
                end
            };
            Wireframe::new(painter, view, tint).path([min, max].map(on_line));
        }
    }
}
