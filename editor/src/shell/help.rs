//! The two pages of the Help menu.

use egui::{Context, Grid, Ui, vec2};

use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, dialog, dialog_buttons};

#[derive(Clone, Copy)]
pub enum HelpPage {
    Controls,
    About,
}

const CONTROLS: &[(&str, &str)] = &[
    ("Look around", "Drag with the right button"),
    ("Fly", "Hold the right button, and W A S D Q E"),
    ("Orbit", "Drag with the middle button, or with Alt"),
    ("Pan", "The same, with Shift"),
    ("Zoom", "Turn the wheel"),
    ("Select", "Click, or drag a box; Shift adds, Ctrl takes away"),
    ("Select inside a group", "Click it again; Alt and a click takes the part at once"),
    ("Drag a copy", "Hold Shift, and drag the gizmo"),
    ("Draw a block", "D, drag its footprint, move to pull its height, and click"),
    ("Cut a door or a window", "K, and drag on a wall"),
    ("Create at a place", "Right-click it"),
    ("Change a number", "Drag it, finely with Shift; or click and type a sum"),
    ("Cancel a drag", "Esc"),
    ("Free the mouse in Play", "Esc; a click in the viewport gives it back"),
    ("Every other command", "Ctrl+P lists them all, with their keys"),
];

impl HelpPage {
    /// Returns whether the page stays open.
    pub fn show(self, ctx: &Context, device: Option<&str>) -> bool {
        let about = [("Version", env!("CARGO_PKG_VERSION")), ("Graphics", device.unwrap_or("None"))];
        let (icon, title, facts) = match self {
            Self::Controls => (icon::MOUSE, "Mouse Controls", CONTROLS),
            Self::About => (icon::CUBE, "JARVIG", &about[..]),
        };
        let mut closed = false;
        let escaped = dialog(ctx, (icon, color::ACCENT), title, size::DIALOG_WIDTH, |ui| {
            table(ui, facts);
            closed = dialog_buttons(ui, &[("Close", Emphasis::Primary, ())]).is_some();
        });
        !closed && !escaped
    }
}

fn table(ui: &mut Ui, facts: &[(&str, &str)]) {
    Grid::new("facts").spacing(vec2(size::GAP_LARGE, 0.0)).show(ui, |ui| {
        for &(name, value) in facts {
            ui.colored_label(color::TEXT_WEAK, name);
            ui.label(value);
            ui.end_row();
        }
    });
}
