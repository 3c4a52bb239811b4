//! Fonts: a system font for the interface, the icon font, and fallback fonts for characters that those lack.

use std::sync::{Arc, LazyLock};

use egui::{Context, FontData, FontDefinitions, FontFamily, FontId, LayerId, Shape};
use foldhash::HashSet;
use fontdb::{Database, FaceInfo, Family, Query, Style, Weight};

use crate::task::{self, Task, TaskResult};

/// In order of preference. A font with glyphs in Unicode's Private Use Area, such as Inter, would hide the icons.
const INTERFACE_FAMILIES: [Family; 5] = [
    Family::Name("Segoe UI"),
    Family::Name("Noto Sans"),
    Family::Name("Open Sans"),
    Family::Name("Cantarell"),
    Family::Name("Helvetica Neue"),
];

pub fn strong(size: f32) -> FontId {
    FontId::new(size, strong_family())
}

fn strong_family() -> FontFamily {
    static NAME: LazyLock<Arc<str>> = LazyLock::new(|| "strong".into());
    FontFamily::Name(NAME.clone())
}

pub struct Fonts {
    installed: Arc<Database>,
    definitions: FontDefinitions,
    /// The characters that have been checked, whether or not a font has them.
    seen: HashSet<char>,
    search: Option<Task<Vec<(String, FontData)>>>,
}

impl Fonts {
    pub fn of_system() -> Self {
        static SYSTEM: LazyLock<Arc<Database>> = LazyLock::new(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            database.into()
        });
        Self::new(SYSTEM.clone())
    }

    fn new(installed: Arc<Database>) -> Self {
        let mut definitions = FontDefinitions::default();
        egui_phosphor::add_to_fonts(&mut definitions, egui_phosphor::Variant::Regular);
        let builtin = definitions.families[&FontFamily::Proportional].clone();
        for (family, weight) in [(FontFamily::Proportional, Weight::NORMAL), (strong_family(), Weight::SEMIBOLD)] {
            let mut names = builtin.clone();
            let found = installed.query(&Query { families: &INTERFACE_FAMILIES, weight, ..Query::default() });
            if let Some((name, data)) = found.and_then(|id| read_if_it_draws(&installed, installed.face(id)?, 'a')) {
                definitions.font_data.insert(name.clone(), data.into());
                // The icons stay second: the builtin text font has glyphs of its own in the private area.
                names.swap(0, 1);
                names.insert(0, name);
            }
            definitions.families.insert(family, names);
        }
        Self { installed, definitions, seen: HashSet::default(), search: None }
    }

    /// Gives the fonts to egui. They take effect in the next frame.
    pub fn install(&self, ctx: &Context) {
        ctx.set_fonts(self.definitions.clone());
        ctx.request_repaint();
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Searches the system's fonts for the characters of this frame that no loaded font has, and installs what the last
    /// search found. Loading every font up front would take gigabytes.
    ///
    /// Each character is searched for once, even if that search fails.
    pub fn load_missing_fonts(&mut self, ctx: &Context) -> TaskResult<()> {
        let found = Task::take_finished(&mut self.search).transpose()?.unwrap_or_default();
        if !found.is_empty() {
            for (name, data) in found {
                for family in self.definitions.families.values_mut() {
                    family.push(name.clone());
                }
                self.definitions.font_data.insert(name, data.into());
            }
            self.install(ctx);
        } else if self.search.is_none() {
            let mut missing = self.unseen_characters(ctx);
            missing.retain(|&character| !ctx.fonts(|fonts| fonts.has_glyph(&FontId::default(), character)));
            if !missing.is_empty() {
                let installed = self.installed.clone();
                self.search = Some(task::spawn(ctx, "looking for fonts", move || fonts_for(&installed, missing)));
            }
        }
        Ok(())
    }

    fn unseen_characters(&mut self, ctx: &Context) -> Vec<char> {
        let layers: Vec<LayerId> = ctx.memory(|memory| memory.layer_ids().chain([LayerId::background()]).collect());
        ctx.graphics(|graphics| {
            let shapes = layers.iter().filter_map(|&layer| graphics.get(layer)).flat_map(|list| list.all_entries());
            let texts = shapes.filter_map(|clipped| match &clipped.shape {
                Shape::Text(text) => Some(text.galley.text()),
                _ => None,
            });
            let non_ascii = texts.flat_map(str::chars).filter(|character| !character.is_ascii());
            non_ascii.filter(|&character| self.seen.insert(character)).collect()
        })
    }
}

fn fonts_for(installed: &Database, mut missing: Vec<char>) -> Vec<(String, FontData)> {
    let mut faces: Vec<&FaceInfo> = installed.faces().collect();
    faces.sort_by_key(|face| {
        let is_sans = face.post_script_name.contains("Sans");
        (face.style != Style::Normal, face.weight != Weight::NORMAL, face.monospaced, !is_sans, &face.post_script_name)
    });
    let mut found = Vec::new();
    while let Some(character) = missing.pop() {
        if let Some((name, data)) = faces.iter().find_map(|face| read_if_it_draws(installed, face, character)) {
            missing.retain(|&other| !draws(&data.font, data.index, other));
            found.push((name, data));
        }
    }
    found
}

fn read_if_it_draws(installed: &Database, face: &FaceInfo, character: char) -> Option<(String, FontData)> {
    let read = |bytes: &[u8], index| {
        draws(bytes, index, character).then(|| FontData { index, ..FontData::from_owned(bytes.to_vec()) })
    };
    Some((face.post_script_name.clone(), installed.with_face_data(face.id, read)??))
}

/// Whether the font has an outline for the character. egui draws only outlines, so a colour emoji font is of no use.
fn draws(font: &[u8], index: u32, character: char) -> bool {
    ttf_parser::Face::parse(font, index)
        .is_ok_and(|face| face.glyph_index(character).and_then(|glyph| face.glyph_bounding_box(glyph)).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_in_another_script_gets_an_installed_font_that_has_it() {
        // egui's monospace font has Georgian and no Han, so it stands in for what a system has installed.
        let mut installed = Database::new();
        installed.load_font_data(FontDefinitions::default().font_data["Hack"].font.to_vec());
        let (mut fonts, ctx) = (Fonts::new(installed.into()), Context::default());
        fonts.install(&ctx);
        let frame = |fonts: &mut Fonts, name: &str| {
            drop(ctx.run(Default::default(), |ctx| {
                egui::CentralPanel::default().show(ctx, |ui| ui.label(name));
                fonts.load_missing_fonts(ctx).unwrap();
            }));
        };
        let is_drawn = |text| [FontId::default(), strong(13.0)].map(|font| ctx.fonts(|it| it.has_glyphs(&font, text)));

        frame(&mut fonts, "Sun");
        assert_eq!((is_drawn("მზე"), fonts.is_searching()), ([false; 2], false));
        frame(&mut fonts, "მზე 太陽");
        while fonts.is_searching() {
            frame(&mut fonts, "მზე 太陽");
        }
        frame(&mut fonts, "მზე 太陽");
        assert_eq!((is_drawn("მზე"), is_drawn("太")), ([true; 2], [false; 2]));
        assert!(!fonts.is_searching(), "what no font has is looked for only once");
    }

    #[test]
    fn a_search_that_panics_is_reported() {
        let mut fonts = Fonts { search: Some(task::panicked()), ..Fonts::new(Database::new().into()) };
        assert!(fonts.load_missing_fonts(&Context::default()).is_err());
        assert!(!fonts.is_searching());
    }
}
