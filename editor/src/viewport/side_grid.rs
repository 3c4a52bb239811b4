//! The grid of an orthographic view from the side, in which the ground's own is seen edge on.

use egui::Painter;
use glam::DVec3;

use super::sight::Sight;
use super::wires::Wires;
use crate::action::Side;
use crate::theme::color;

/// Lines closer together than this many points give way to the next power of ten.
const CLOSEST_LINES: f64 = 14.0;

pub fn paint(painter: &Painter, sight: &Sight, side: Side) {
    let step_m = 10_f64.powf((sight.metres_per_point(0.0) * CLOSEST_LINES).log10().ceil());
    let corners = [sight.rect.min, sight.rect.max].map(|corner| sight.point_at(corner, 0.0));
    let (min, max) = (corners[0].min(corners[1]), corners[0].max(corners[1]));
    let level = 2 - side.axis();
    for (along, across) in [(level, 1), (1, level)] {
        for line in (min[across] / step_m).ceil() as i64..=(max[across] / step_m).floor() as i64 {
            let ink = match line {
                0 => color::AXES[along],
                _ if line % 10 == 0 => color::GRID_LINE,
                _ => color::GRID_LINE.gamma_multiply(0.4),
            };
            let on_line = |mut end: DVec3| {
                end[across] = line as f64 * step_m;
                end
            };
            Wires::new(painter, sight, ink).path([min, max].map(on_line));
        }
    }
}
