//! The bar that floats over the picture, with the settings of the Draw tool, the plan and the ruler. Also the Build
//! menu.

use egui::{Align2, Area, Frame, Order, Ui, vec2};
use jarvig_core::component::ParametricBlock;
use jarvig_core::internal::text::{printable, truncated};

use super::Viewport;
use super::toolbar::{number, number_row};
use crate::action::{Action, Creatable, DrawKind, Tool, ViewportAction};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, icon_button};

const LENGTHS_M: std::ops::RangeInclusive<f64> = ParametricBlock::MIN_SIZE_M..=ParametricBlock::MAX_SIZE_M;
/// The cut can be anywhere that a level can be edited to the millimetre.
const CUT_HEIGHTS_M: std::ops::RangeInclusive<f64> = -1e9..=1e9;

impl Viewport {
    pub(super) fn tool_options(&mut self, ui: &Ui, state: &mut EditorState) {
        self.options_height = 0.0;
        let is_drawing = self.is_draw_tool_active(state);
        let cut_m = self.cut_m(state);
        if !self.shows_editor_overlays(state) || !is_drawing && cut_m.is_none() && self.ruler.is_none() {
            return;
        }
        let area = Area::new(ui.id().with("tool options")).order(Order::Middle).movable(false).fade_in(false);
        let area = area.pivot(Align2::LEFT_TOP).fixed_pos(self.panel.left_top() + vec2(size::GAP, size::GAP));
        let shown = area.show(ui.ctx(), |ui| {
            ui.set_clip_rect(self.panel);
            ui.style_mut().interaction.selectable_labels = false;
            ui.spacing_mut().item_spacing = vec2(size::GAP_SMALL / 2.0, size::GAP_SMALL);
            if is_drawing {
                bar(ui, |ui| self.draw_options(ui, state));
            }
            if let Some(mut cut_m) = cut_m {
                bar(ui, |ui| {
                    field(ui, "Cut at", "Cut Height", &mut cut_m, CUT_HEIGHTS_M);
                    if Some(cut_m) != self.camera.cut_m() {
                        self.set_cut_m(cut_m);
                    }
                    self.buttons(ui, &[ViewportAction::LowerCut, ViewportAction::RaiseCut], state);
                });
            }
            if self.ruler.is_some() {
                bar(ui, |ui| {
                    label(ui, "Ruler");
                    self.buttons(ui, &[ViewportAction::ClearRuler], state);
                });
            }
        });
        self.options_height = shown.response.rect.height() + size::GAP;
    }

    fn draw_options(&mut self, ui: &mut Ui, state: &mut EditorState) {
        self.buttons(ui, &DrawKind::ALL.map(ViewportAction::Draw), state);
        field(ui, "Height", "Draw Height", &mut self.draw.height_m, LENGTHS_M);
        field(ui, "Wall", "Wall Thickness", &mut self.draw.wall_m, LENGTHS_M);
        self.buttons(ui, &[ViewportAction::Hollow], state);
        if let Some(material) = &state.last_material {
            label(ui, &printable(&truncated(&material.name, 16)));
            if icon_button(ui, &ActionInfo::new(icon::X, "Draw with the Grid Material"), false).clicked() {
                state.last_material = None;
            }
        }
    }

    /// The contents of the menu bar's Build menu.
    pub fn build_menu(&mut self, ui: &mut Ui, state: &mut EditorState) {
        use ViewportAction::*;
        ui.set_width(size::MENU_WIDTH);
        self.items(ui, &[UseTool(Tool::Draw)], state);
        self.items(ui, &DrawKind::ALL.map(Draw), state);
        ui.separator();
        menus::item(ui, state, Action::Create(Creatable::DoorCutter));
        menus::item(ui, state, Action::Create(Creatable::WindowCutter));
        self.items(ui, &[ToggleCutter, Hollow], state);
        number_row(ui, "Wall Thickness", &mut self.draw.wall_m, "m", LENGTHS_M);
        ui.separator();
        self.items(ui, &[Snapping, SnapToFaces, SnapToVertices], state);
        ui.separator();
        self.items(ui, &[PlanView, UseTool(Tool::Ruler), ClearRuler], state);
    }
}

fn bar(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::NONE.fill(color::PANEL).corner_radius(size::RADIUS).inner_margin(size::GAP_SMALL);
    frame.show(ui, |ui| ui.horizontal(contents));
}

fn label(ui: &mut Ui, text: &str) {
    ui.add_space(size::GAP_SMALL);
    ui.colored_label(color::TEXT_WEAK, text);
    ui.add_space(size::GAP_SMALL / 2.0);
}

fn field(ui: &mut Ui, shown: &str, name: &str, value_m: &mut f64, range: std::ops::RangeInclusive<f64>) {
    label(ui, shown);
    number(ui, name, value_m, "m", range, size::SNAP_STEP);
}
