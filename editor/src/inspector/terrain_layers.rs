//! A terrain's layers: their list, and the rows of the one that is chosen.

use egui::{Align2, Button, FontId, Frame, Id, Sense, Ui, WidgetType, vec2};
use jarvig_core::component::{Material, MaterialScheme, Terrain, TerrainLayer};
use jarvig_core::internal::fields::describe;
use jarvig_core::internal::terrain::{new_layer, set_layer_material};
use jarvig_core::internal::text::printable;
use jarvig_core::limits::TERRAIN_LAYERS;
use jarvig_core::{Edit, EntityUuid};

use super::form::{Fields, Form};
use super::materials::{ground_material_options, material_name};
use crate::action::{Action, BrushAction, BrushMode, Tool};
use crate::content::ContentItem;
use crate::terrain::panel::brush_rows;
use crate::theme::{color, icon, size};
use crate::widgets::{drop_down, heading, labelled, list_row, note, paint_icon_and_text, row_button, with_icon};

/// The terrain whose layers are shown.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub entity: EntityUuid,
    pub terrain: &'a Terrain,
}

impl Form<'_> {
    pub fn terrain_layers(&mut self, ui: &mut Ui, ground: Ground) {
        let Some(chosen) = self.state.brush.layer_in(ground.terrain) else {
            let advice = "To texture the ground, add a layer, or drop a texture set on it from the content browser.";
            note(ui, advice, color::TEXT_WEAK);
            return self.layer_buttons(ui, ground, None);
        };
        ui.push_id("paint", |ui| brush_rows(ui, self.state, "Paint", &BrushMode::PAINTING));
        self.layer_list(ui, ground, chosen);
        self.layer_buttons(ui, ground, Some(chosen));
        ui.push_id(ground.terrain.material_layers[chosen].id, |ui| self.layer_rows(ui, ground, chosen));
    }

    /// The last layer is at the top, as it is on the ground.
    fn layer_list(&mut self, ui: &mut Ui, ground: Ground, chosen: usize) {
        let frame = Frame::NONE.fill(color::FIELD).corner_radius(size::RADIUS).inner_margin(2);
        let list = frame.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, layer) in ground.terrain.material_layers.iter().enumerate().rev() {
                let label = format!("Layer {}", printable(&layer.name));
                let row =
                    list_row(ui, Id::new(("layer", layer.id)), size::ROW, &label, index == chosen, Sense::click());
                let end = row.rect.right_center() - vec2(size::GAP, 0.0);
                let font = FontId::proportional(size::TEXT_SMALL);
                let status =
                    ui.painter().text(end, Align2::RIGHT_CENTER, whereabouts(index, layer), font, color::TEXT_WEAK);
                let room = row.rect.with_max_x(status.left() - size::GAP_SMALL);
                paint_icon_and_text(ui, room, (icon::STACK_SIMPLE, color::TEXT_WEAK), &layer.name, color::TEXT);
                if row.clicked() {
                    self.choose_layer(layer);
                }
            }
        });
        if let Some(ContentItem::Material(swatch)) = list.response.dnd_release_payload::<ContentItem>().as_deref() {
            self.state.request(Action::ApplyTextures(swatch.material()));
        }
    }

    fn layer_buttons(&mut self, ui: &mut Ui, ground: Ground, chosen: Option<usize>) {
        let count = ground.terrain.material_layers.len();
        ui.horizontal(|ui| {
            ui.add_enabled_ui(count < TERRAIN_LAYERS, |ui| self.add_layer_menu(ui, ground));
            let Some(chosen) = chosen else { return };
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if row_button(ui, icon::TRASH, "Remove Layer", true).clicked() {
                    self.change(ground, "Remove Layer", |terrain| drop(terrain.material_layers.remove(chosen)));
                }
                let below = chosen.checked_sub(1);
                let above = Some(chosen + 1).filter(|&above| above < count);
                for (glyph, label, other) in
                    [(icon::ARROW_DOWN, "Move Layer Down", below), (icon::ARROW_UP, "Move Layer Up", above)]
                {
                    if row_button(ui, glyph, label, other.is_some()).clicked()
                        && let Some(other) = other
                    {
                        self.change(ground, label, |terrain| terrain.material_layers.swap(chosen, other));
                        self.state
                            .request(Action::Terrain(BrushAction::Layer(ground.terrain.material_layers[chosen].id)));
                    }
                }
            });
        });
    }

    fn add_layer_menu(&mut self, ui: &mut Ui, ground: Ground) {
        let button = Button::new(with_icon(icon::PLUS, color::TEXT, "Add Layer")).min_size(vec2(0.0, size::ROW));
        let menu = egui::menu::menu_custom_button(ui, button, |ui| {
            ui.set_min_width(size::SEARCH_WIDTH);
            let list =
                egui::ScrollArea::vertical().max_height(size::DIALOG_LIST).min_scrolled_height(size::DIALOG_LIST);
            if let Some(material) = list.show(ui, |ui| ground_material_options(ui, self.project, "")).inner {
                let layer = new_layer(ground.terrain, &material);
                self.choose_layer(&layer);
                self.change(ground, "Add Layer", |terrain| terrain.material_layers.push(layer));
                ui.close_menu();
            }
        });
        let response = labelled(menu.response, WidgetType::Button, "Add Layer");
        response.on_disabled_hover_text(format!("A terrain has at most {TERRAIN_LAYERS} layers"));
    }

    fn layer_rows(&mut self, ui: &mut Ui, ground: Ground, index: usize) {
        let layer = &ground.terrain.material_layers[index];
        let path = format!("material_layers.{index}");
        let fields = Fields::new(vec![describe(layer)], true).under(&path);
        let row = |key: &str, label: &str| fields.row(&format!("{path}.{key}"), label);
        self.row_if_any(ui, row("name", "Layer Name"));
        if let Some(row) = row("material.name", "Textures") {
            let chosen = material_name(&layer.material);
            self.line(ui, &row, |form, ui| {
                drop_down(ui, &row.label, &chosen, |ui| {
                    if let Some(material) = ground_material_options(ui, form.project, &chosen) {
                        form.change(ground, "Set Layer Textures", |it| set_layer_material(it, index, &material));
                    }
                });
            });
        }
        // A layer is laid by the metre, whatever its file says.
        let by_the_metre = layer.material.clone().by_the_metre();
        let material_path = format!("{path}.material");
        let material = Fields::new(vec![describe(&by_the_metre)], true).under(&material_path);
        let material_row = |key: &str, label: &str| material.row(&format!("{material_path}.{key}"), label);
        self.row_if_any(ui, material_row("tile_m", "Texture Size"));
        self.row_if_any(ui, material_row("turn_deg", "Texture Turn"));
        self.row_if_any(ui, material_row("base_color", if has_textures(&layer.material) { "Tint" } else { "Colour" }));
        self.row_if_any(ui, material_row("roughness", "Roughness"));
        self.row_if_any(ui, material_row("normal_scale", "Bumpiness"));

        heading(ui, "Where It Lies");
        if index == 0 {
            note(ui, "The bottom layer lies under all the others. Painting with it clears them.", color::TEXT_WEAK);
        } else {
            self.coverage(ui, &fields, &format!("{path}.coverage"), Some(ground.terrain));
        }
    }

    /// A brush that is in hand goes on to paint the layer.
    fn choose_layer(&self, layer: &TerrainLayer) {
        self.state.request(Action::Terrain(BrushAction::Layer(layer.id)));
        let has_layers = self.state.selected_terrain().is_some_and(|(_, terrain)| !terrain.material_layers.is_empty());
        if has_layers && self.state.tool == Tool::Terrain && !self.state.brush.mode.paints() {
            self.state.request(Action::Terrain(BrushAction::Use(BrushMode::Paint)));
        }
    }

    fn change(&mut self, ground: Ground, label: &str, change: impl FnOnce(&mut Terrain)) {
        let mut terrain = ground.terrain.clone();
        change(&mut terrain);
        self.request_checked(label.to_owned(), false, Ok(vec![Edit::SetComponent(ground.entity, terrain.into())]));
    }
}

fn has_textures(material: &Material) -> bool {
    material.scheme != MaterialScheme::Builtin || material.name != Material::BUILTIN_NAMES[0]
}

fn whereabouts(index: usize, layer: &TerrainLayer) -> &'static str {
    match (layer.coverage.by_rule, layer.coverage.paint.is_empty()) {
        _ if index == 0 => "Everywhere",
        (true, true) => "By rule",
        (true, false) => "By rule and brush",
        (false, false) => "By brush",
        (false, true) => "Nowhere yet",
    }
}
