//! The toolbar above the picture, and the viewport's menus.

use std::ops::RangeInclusive;

use egui::{Frame, Grid, Layout, Response, Ui, Vec2, WidgetType};
use jarvig_render::{Quality, ViewMode};

use super::Viewport;
use super::camera::SPEED_RANGE_M_S;
use crate::action::{ViewSide, ViewportAction};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, NumberField, icon_button, labelled, menu_item, property_row, submenu};

/// In a toolbar narrower than this, the menus show only their icons.
const MIN_WIDTH_FOR_NAMES: f32 = 865.0;
/// In a toolbar narrower than this, the menus are left out. The View menu has the same items.
const MIN_WIDTH_FOR_MENUS: f32 = 660.0;
/// In a toolbar narrower than this, only the tools and the grid's snapping show. The menu bar has the rest.
const MIN_WIDTH_FOR_EXTRAS: f32 = 470.0;
const _: () = assert!(MIN_WIDTH_FOR_EXTRAS < MIN_WIDTH_FOR_MENUS && MIN_WIDTH_FOR_MENUS < MIN_WIDTH_FOR_NAMES);

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, state: &mut EditorState) {
        Frame::NONE.fill(color::PANEL).inner_margin(size::GAP_SMALL).show(ui, |ui| {
            let shows_names = ui.available_width() >= MIN_WIDTH_FOR_NAMES;
            let has_menus = ui.available_width() >= MIN_WIDTH_FOR_MENUS;
            let has_extras = ui.available_width() >= MIN_WIDTH_FOR_EXTRAS;
            egui::menu::bar(ui, |ui| {
                ui.set_height(size::BUTTON);
                ui.spacing_mut().item_spacing.x = size::GAP_SMALL / 2.0;
                ui.spacing_mut().button_padding.x = size::GAP_SMALL * 1.5;
                self.buttons(ui, &ViewportAction::TOOLS.map(ViewportAction::UseTool), state);
                ui.separator();
                self.buttons(ui, &[ViewportAction::LocalAxes, ViewportAction::Snapping], state);
                let steps = format!("{} m  {}°", self.snapping.metres, self.snapping.degrees);
                dropdown(ui, "Snap steps", "", shows_names.then_some(&steps), |ui| self.snap_steps(ui));
                if !has_extras {
                    return;
                }
                self.buttons(ui, &[ViewportAction::SnapToFaces, ViewportAction::SnapToVertices], state);
                ui.separator();
                self.buttons(
                    ui,
                    &[ViewportAction::DropToFloor, ViewportAction::FrameSelection, ViewportAction::PlanView],
                    state,
                );
                if !has_menus {
                    return;
                }

                ui.with_layout(Layout::right_to_left(egui::Align::Center), |ui| {
                    self.buttons(ui, &[ViewportAction::Statistics], state);
                    dropdown(ui, "Overlays", icon::STACK, None, |ui| self.overlay_items(ui, state));
                    let quality = self.display.quality.label().to_owned();
                    dropdown(ui, "Lighting Quality", icon::SPARKLE, shows_names.then_some(&quality), |ui| {
                        self.quality_items(ui, state);
                    });
                    let shading = match self.display.exposure_ev {
                        0.0 => self.display.mode.label().to_owned(),
                        exposure_ev => format!("{} {exposure_ev:+.1}", self.display.mode.label()),
                    };
                    dropdown(ui, "Shading", icon::CIRCLE_HALF, shows_names.then_some(&shading), |ui| {
                        self.shading_items(ui, state);
                    });
                    let view = self.view_name(state);
                    dropdown(ui, "Viewpoint", icon::VIDEO_CAMERA, shows_names.then_some(&view), |ui| {
                        self.viewpoint_items(ui, state);
                    });
                });
            });
        });
    }

    /// The contents of the menu bar's View menu.
    pub fn menu(&mut self, ui: &mut Ui, state: &mut EditorState) {
        self.viewpoint_items(ui, state);
        ui.separator();
        submenu(ui, icon::CIRCLE_HALF, "Shading Modes", |ui| self.shading_items(ui, state));
        submenu(ui, icon::SPARKLE, "Lighting Quality", |ui| self.quality_items(ui, state));
        self.overlay_items(ui, state);
        ui.separator();
        self.items(ui, &[ViewportAction::RecaptureProbes, ViewportAction::ReloadAssets], state);
    }

    fn view_name(&self, state: &EditorState) -> String {
        match (self.viewed_camera(state), self.camera.side(), self.camera.is_orthographic()) {
            (Some(_), ..) => "Camera",
            _ if self.camera.cut_m().is_some() => "Plan",
            (None, Some(side), true) => side.name(),
            (None, None, true) => "Orthographic",
            (None, _, false) => "Perspective",
        }
        .to_owned()
    }

    fn viewpoint_items(&mut self, ui: &mut Ui, state: &mut EditorState) {
        use ViewportAction::*;
        ui.set_width(size::MENU_WIDTH);
        self.items(ui, &[FrameSelection, FrameAll], state);
        ui.separator();
        self.items(
            ui,
            &[ViewSide::Top, ViewSide::Bottom, ViewSide::Front, ViewSide::Back, ViewSide::Right, ViewSide::Left]
                .map(ViewFrom),
            state,
        );
        self.items(ui, &[Orthographic, PlanView], state);
        ui.separator();
        self.items(ui, &[LookThrough, AlignWithView], state);
        ui.separator();
        number_row(ui, "Fly Speed", &mut self.camera.speed_m_s, "m/s", SPEED_RANGE_M_S.0..=SPEED_RANGE_M_S.1);
    }

    fn shading_items(&mut self, ui: &mut Ui, state: &mut EditorState) {
        ui.set_width(size::MENU_WIDTH);
        for &mode in ViewMode::ALL {
            if menu_item(ui, &ActionInfo::new(icon::DOT_OUTLINE, mode.label()), self.display.mode == mode).clicked() {
                self.perform(ViewportAction::Mode(mode), state);
            }
        }
        ui.separator();
        self.items(ui, &[ViewportAction::FreezeCulling], state);
        ui.separator();
        number_row(ui, "Exposure", &mut self.display.exposure_ev, "EV", -16.0..=16.0);
    }

    fn quality_items(&mut self, ui: &mut Ui, state: &mut EditorState) {
        ui.set_width(size::MENU_WIDTH);
        menus::close_over_game(ui, state);
        for &quality in Quality::ALL {
            let info = ActionInfo::new(icon::DOT_OUTLINE, quality.label());
            if menu_item(ui, &info, self.display.quality == quality).clicked() {
                self.perform(ViewportAction::Lighting(quality), state);
            }
        }
        ui.separator();
        ui.colored_label(color::TEXT_WEAK, "High bounces light. Low is faster.");
    }

    fn overlay_items(&mut self, ui: &mut Ui, state: &mut EditorState) {
        use ViewportAction::*;
        self.items(ui, &[Overlays, Grid, Icons, Colliders, PreviewSun, Statistics], state);
    }

    fn snap_steps(&mut self, ui: &mut Ui) {
        let rows: [(&str, &mut f64, &str, [f64; 5], f64); 3] = [
            ("Move", &mut self.snapping.metres, "m", [0.05, 0.1, 0.25, 0.5, 1.0], 1000.0),
            ("Rotate", &mut self.snapping.degrees, "°", [1.0, 5.0, 15.0, 45.0, 90.0], 180.0),
            ("Scale", &mut self.snapping.factor, "×", [0.05, 0.1, 0.25, 0.5, 1.0], 10.0),
        ];
        Grid::new("steps").min_col_width(size::BUTTON + size::GAP).spacing(Vec2::splat(size::GAP_SMALL)).show(
            ui,
            |ui| {
                for (name, step, unit, usual, largest) in rows {
                    ui.label(name);
                    for choice in usual {
                        let response = ui.selectable_value(step, choice, choice.to_string());
                        labelled(response, WidgetType::Button, &format!("{name} by {choice}"));
                    }
                    number(ui, &format!("{name} Step"), step, unit, usual[0] / 50.0..=largest, size::SNAP_STEP);
                    ui.end_row();
                }
            },
        );
        ui.separator();
        ui.colored_label(color::TEXT_WEAK, "Ctrl in a drag turns snapping the other way.");
    }

    pub(super) fn buttons(&mut self, ui: &mut Ui, actions: &[ViewportAction], state: &mut EditorState) {
        self.controls(ui, actions, icon_button, state);
    }

    pub(super) fn items(&mut self, ui: &mut Ui, actions: &[ViewportAction], state: &mut EditorState) {
        menus::close_over_game(ui, state);
        self.controls(ui, actions, menu_item, state);
    }

    fn controls(
        &mut self,
        ui: &mut Ui,
        actions: &[ViewportAction],
        control: fn(&mut Ui, &ActionInfo, bool) -> Response,
        state: &mut EditorState,
    ) {
        for &action in actions {
            let is_on = self.is_on(action, state);
            if ui.add_enabled_ui(self.allows(action, state), |ui| control(ui, &action.info(), is_on)).inner.clicked() {
                self.perform(action, state);
            }
        }
    }
}

/// A menu button in the toolbar, which shows its current value.
fn dropdown(ui: &mut Ui, name: &str, glyph: &str, value: Option<&String>, contents: impl FnOnce(&mut Ui)) {
    let face = format!("{glyph} {} {}", value.map_or("", String::as_str), icon::CARET_DOWN);
    let response = ui.menu_button(face.trim_start(), contents).response;
    labelled(response, WidgetType::Button, name).on_hover_text(name);
}

pub fn number_row(ui: &mut Ui, name: &str, value: &mut f64, unit: &'static str, range: RangeInclusive<f64>) {
    property_row(ui, name, |ui| number(ui, name, value, unit, range, ui.available_width()));
}

pub fn number(ui: &mut Ui, name: &str, value: &mut f64, unit: &'static str, range: RangeInclusive<f64>, width: f32) {
    if let Some(entered) = (NumberField { unit, range, ..NumberField::new(name, *value) }).show(ui, width) {
        *value = entered.value;
    }
}
