//! The grid of an orthographic side view, where the ground grid is edge-on, and of a plan, whose floor may hide it.

use egui::Painter;
use glam::DVec3;

use super::snapping::snap;
use super::view_transform::ViewTransform;
use super::wireframe::Wireframe;
use crate::action::ViewSide;
use crate::theme::color;

/// Lines that would be fewer than this many points apart are left out.
const MIN_LINE_SPACING: f64 = 7.0;

/// The lines are a snapping step apart or, if those would crowd, a metre or a step times a power of ten.
pub fn paint(painter: &Painter, view: &ViewTransform, side: ViewSide, snap_step_m: f64) {
    let least_m = view.metres_per_point(0.0) * MIN_LINE_SPACING;
    let divides_a_metre = snap(1.0, snap_step_m) == 1.0;
    let unit_m = if divides_a_metre { 1.0 } else { snap_step_m };
    let coarse_m = unit_m * 10_f64.powf((least_m / unit_m).log10().ceil().max(0.0));
    let step_m = if snap_step_m >= least_m { snap_step_m } else { coarse_m };
    let steps_in_coarse = (coarse_m / step_m).round() as i64;
    let corners = [view.rect.min, view.rect.max].map(|corner| view.point_at(corner, 0.0));
    let min = corners[0].min(corners[1]);
    let max = corners[0].max(corners[1]);
    let [first, second] = [1, 2].map(|turn| (side.axis() + turn) % 3);
    for (along, across) in [(first, second), (second, first)] {
        let first_line = (min[across] / step_m).ceil() as i64;
        let last_line = (max[across] / step_m).floor() as i64;
        for line in first_line..=last_line {
            let tint = match line {
                0 => color::AXES[along],
                _ if line % (10 * steps_in_coarse) == 0 => color::GRID_LINE,
                _ if line % steps_in_coarse == 0 => color::GRID_LINE.gamma_multiply(0.65),
                _ => color::GRID_LINE.gamma_multiply(0.28),
            };
            let on_line = |mut end: DVec3| {
                end[across] = line as f64 * step_m;
                end
            };
            Wireframe::new(painter, view, tint).path([min, max].map(on_line));
        }
    }
}
