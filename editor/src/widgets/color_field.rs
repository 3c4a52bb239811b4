//! A colour and its picker. The value is linear light; the swatch, the picker and the hex code are in sRGB.

use egui::color_picker::{Alpha, color_picker_hsva_2d};
use egui::ecolor::Hsva;
use egui::{
    Align2, Area, Color32, FontId, Frame, Id, Key, Order, Rgba, Sense, Stroke, StrokeKind, Ui, WidgetType, pos2, vec2,
};

use super::{MIXED, TextFieldState, labelled, text_field};
use crate::theme::{color, size};

/// A picked colour is rounded to this many decimals, which are finer than any display and keep the file short.
pub const COLOR_DECIMALS: usize = 5;

/// A patch of colour that opens a picker. Returns what was picked.
pub fn color_field(ui: &mut Ui, label: &str, rgb: [f32; 3], mixed: bool, width: f32) -> Option<[f32; 3]> {
    // A colour brighter than white is scaled down for the picker, and the picked colour is scaled up again.
    let gain = strength_of(rgb).max(1.0);
    swatch(ui, label, rgb.map(|part| part.max(0.0) / gain), gain, mixed, width)
}

pub fn strength_of(rgb: [f32; 3]) -> f32 {
    rgb.into_iter().fold(0.0, f32::max)
}

/// The state of an open picker. Black and grey have no hue, and picking a darker colour must not lose the gain, so
/// neither can be worked out from the stored colour.
#[derive(Clone, Copy)]
struct PickerState {
    hsva: Hsva,
    gain: f32,
}

/// Returns what was picked, times `gain`.
fn swatch(ui: &mut Ui, label: &str, rgb: [f32; 3], gain: f32, mixed: bool, width: f32) -> Option<[f32; 3]> {
    let (rect, response) = ui.allocate_exact_size(vec2(width, size::ROW), Sense::click());
    let response = labelled(response, WidgetType::ColorButton, label);
    let fill = if mixed { color::FIELD } else { Rgba::from_rgb(rgb[0], rgb[1], rgb[2]).into() };
    let outline = Stroke::new(1.0, if response.hovered() { color::TEXT } else { color::BORDER });
    ui.painter().rect(rect, size::RADIUS, fill, outline, StrokeKind::Inside);
    if mixed {
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, MIXED, FontId::proportional(size::TEXT), color::TEXT);
    }

    let id = ui.id().with("picker");
    if response.clicked() {
        ui.memory_mut(|memory| memory.toggle_popup(id));
    }
    // The picker's state is reused only while it still matches the stored colour.
    let previous = ui.data(|data| data.get_temp::<PickerState>(id)).filter(|previous| {
        let same = |(own, stored): (f32, f32)| (own * previous.gain - stored * gain).abs() < 1e-4 * gain;
        previous.hsva.to_rgb().into_iter().zip(rgb).all(same)
    });
    let mut picker_state = previous.unwrap_or(PickerState { hsva: Hsva::from_rgb(rgb), gain });
    if !ui.memory(|memory| memory.is_popup_open(id)) {
        return None;
    }
    // The picker opens beside the bottom of the panel, where it hides neither the fields nor the middle of the
    // viewport.
    let panel = ui.clip_rect();
    let gap = size::GAP;
    let (pivot, x) = match panel.center().x > ui.ctx().screen_rect().center().x {
        true => (Align2::RIGHT_BOTTOM, panel.left() - gap),
        false => (Align2::LEFT_BOTTOM, panel.right() + gap),
    };
    let area = Area::new(id).order(Order::Foreground).pivot(pivot).fixed_pos(pos2(x, panel.bottom()));
    let shown =
        area.show(ui.ctx(), |ui| Frame::popup(ui.style()).show(ui, |ui| picker(ui, id, &mut picker_state.hsva)).inner);
    let escaped = ui.input(|input| input.key_pressed(Key::Escape));
    if escaped || (response.clicked_elsewhere() && shown.response.clicked_elsewhere()) {
        ui.memory_mut(|memory| memory.close_popup());
    }
    let changed = shown.inner;
    ui.data_mut(|data| data.insert_temp(id, picker_state));
    changed.then(|| picker_state.hsva.to_rgb().map(|part| part * picker_state.gain))
}

fn picker(ui: &mut Ui, id: Id, hsva: &mut Hsva) -> bool {
    ui.set_width(size::MENU_WIDTH);
    ui.spacing_mut().slider_width = size::MENU_WIDTH;
    ui.spacing_mut().button_padding.x = size::GAP_SMALL;
    let mut changed = ui.vertical(|ui| color_picker_hsva_2d(ui, hsva, Alpha::Opaque)).inner;
    let (_, rect) = ui.allocate_space(vec2(size::MENU_WIDTH, size::ROW));
    let [red, green, blue] = hsva.to_srgb();
    if let TextFieldState::Changed(text) =
        text_field(ui, id.with("hex"), rect, "Hex", &format!("#{red:02x}{green:02x}{blue:02x}"), "")
        && let Ok(typed) = Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#')))
    {
        *hsva = Hsva::from(typed).to_opaque();
        changed = true;
    }
    changed
}
