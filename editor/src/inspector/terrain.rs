//! A terrain's rows, in a designer's words. The engine's own settings are under Advanced, each with what it means.

use egui::Ui;
use jarvig_core::Edit;
use jarvig_core::component::Terrain;

use super::form::{Fields, Form};
use super::terrain_layers::Ground;
use crate::action::BrushMode;
use crate::terrain::panel::{brush_rows, heightmap_rows, size_rows};
use crate::theme::{color, icon};
use crate::widgets::{heading, note, subsection};

/// A field's key, its label, and the remark under it.
type Explained = (&'static str, &'static str, &'static str);

const ADVANCED: [(&str, &[Explained]); 4] = [
    ("Physics", &[("collision", "Solid", "Whether players and bodies stand on the ground, or fall through it.")]),
    (
        "Drawing",
        &[
            ("lod", "Simplify Afar", "Level of detail (LOD): distant ground is drawn with fewer triangles."),
            (
                "chunk_m",
                "Chunk Size",
                "The ground is drawn in square pieces, called chunks. This is a whole number of cells that divides \
                 both sides.",
            ),
            ("debug", "Show Chunks", "Gives each chunk a colour, to show where the detail changes."),
        ],
    ),
    (
        "Close Up",
        &[
            (
                "einstein",
                "Fine Bumps",
                "Einstein detail: small bumps near the camera, in a pattern that never repeats. Nothing collides with \
                 them.",
            ),
            ("einstein_displacement_m", "Bump Height", "The most that the ground rises or sinks."),
            ("einstein_density", "Bump Density", "At 1 the widest bumps are 0.7 m across, and at 2 half that."),
            ("einstein_distance_m", "Bump Distance", "How far from the camera they end."),
            ("einstein_error_px", "Smallest Bump", "Bumps that would look lower than this on screen are left out."),
            ("einstein_seed", "Bump Pattern", "Each number gives other bumps."),
            ("einstein_debug_colors", "Show Bumps", "Tints the chunks that have them."),
        ],
    ),
    (
        "For a Game's Own Code",
        &[
            ("einstein_surface_class", "Surface Class", "A number for a game to read, such as a kind of ground."),
            ("cliff", "Cliff", "Kept for games, and has no effect here. Layers never stretch on cliffs."),
        ],
    ),
];

impl Form<'_> {
    pub fn terrain(&mut self, ui: &mut Ui, fields: &Fields) {
        let mut entities = self.entities();
        let only = entities.next().filter(|_| entities.next().is_none());
        let ground = only.and_then(|entity| Some(Ground { entity: entity.uuid(), terrain: entity.get()? }));

        subsection(ui, icon::SHOVEL, "Sculpt", true, |ui| brush_rows(ui, self.state, "Brush", &BrushMode::SCULPTING));
        subsection(ui, icon::PAINT_BRUSH, "Paint", true, |ui| {
            let is_plain = |terrain: &Terrain| terrain.material_layers.is_empty();
            if self.entities().take(fields.count()).filter_map(|entity| entity.get()).all(is_plain) {
                self.row_if_any(ui, fields.row("base_color", "Colour"));
                self.row_if_any(ui, fields.row("roughness", "Roughness"));
            }
            match ground {
                Some(ground) => self.terrain_layers(ui, ground),
                None => note(ui, "Select one terrain to see its layers.", color::TEXT_WEAK),
            }
        });
        subsection(ui, icon::RULER, "Size", true, |ui| {
            if let Some(ground) = ground
                && let Some((resized, dragged)) = size_rows(ui, ground.terrain)
            {
                let edits = vec![Edit::SetComponent(ground.entity, resized.into())];
                self.request_checked("Resize Terrain".to_owned(), dragged, Ok(edits));
            }
            self.row_if_any(ui, fields.row("height_min", "Lowest Ground"));
            self.row_if_any(ui, fields.row("height_max", "Highest Ground"));
        });
        subsection(ui, icon::IMAGE, "Heightmap", true, |ui| {
            heightmap_rows(ui, self.state);
            note(
                ui,
                "Black is the lowest ground, and white the highest. Set those under Size first.",
                color::TEXT_WEAK,
            );
        });
        subsection(ui, icon::WRENCH, "Advanced", false, |ui| self.advanced(ui, fields));
    }

    fn advanced(&mut self, ui: &mut Ui, fields: &Fields) {
        for group in ADVANCED {
            self.explained_rows(ui, fields, group);
        }
        heading(ui, "Ground With No Layers");
        self.row_if_any(ui, fields.row("material", "Pattern"));
        self.row_if_any(ui, fields.row("metallic", "Metallic"));
    }

    fn explained_rows(&mut self, ui: &mut Ui, fields: &Fields, (title, rows): (&str, &[Explained])) {
        heading(ui, title);
        for (key, label, remark) in rows {
            if let Some(row) = fields.row(key, label) {
                self.row_if_any(ui, Some(row));
                note(ui, remark, color::TEXT_WEAK);
            }
        }
    }
}
