//! The content browser: the project's levels, prefabs, models and texture sets, as tiles with thumbnails.
//!
//! [`ContentBrowser`] shows a [`Listing`], which is made again in the background whenever the state's content stamp
//! changes. [`Thumbnails`] draws the tiles' pictures on another thread, and caches them on disk. A tile that is dragged
//! carries a [`ContentItem`], which the viewport and the outliner accept.
//!
//! The browser does not import, open or place anything itself. It queues actions for that.

mod listing;
mod preview;
mod swatch;
mod thumbnails;
mod tile;

use std::path::PathBuf;

use egui::{Align, Context, Id, Layout, ScrollArea, Ui, vec2};
use jarvig_core::uuid::Uuid;
use jarvig_render::internal::Gpu;

use self::listing::{ContentEntry, Listing};
pub use self::swatch::Swatch;
use self::thumbnails::Thumbnails;
use crate::action::{Action, PathPurpose, PrefabAction};
use crate::commands::menus;
use crate::state::EditorState;
use crate::task::{self, Task};
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, empty_state, icon_button, list_row, paint_icon_and_text, search_field};

/// A level, prefab, model or texture set of the project. It is also the payload of a drag out of the browser.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ContentItem {
    Level(PathBuf),
    /// By its path in the project.
    Prefab(String),
    /// By its id in the catalog.
    Model(Uuid),
    Material(Swatch),
}

impl ContentItem {
    /// What a drop outside the viewport does, and a double click on anything but a prefab.
    pub fn default_action(&self) -> Action {
        match self {
            Self::Level(path) => Action::OpenPath(path.clone()),
            Self::Prefab(path) => Action::Prefab(PrefabAction::Place(path.clone())),
            Self::Model(id) => Action::PlaceModel(*id),
            Self::Material(swatch) => Action::ApplyTextures(swatch.material()),
        }
    }

    fn category(&self) -> Category {
        match self {
            Self::Level(_) => Category::Levels,
            Self::Prefab(_) => Category::Prefabs,
            Self::Model(_) => Category::Models,
            Self::Material(_) => Category::TextureSets,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Category {
    #[default]
    All,
    Levels,
    Prefabs,
    Models,
    TextureSets,
}

impl Category {
    /// The category's icon, its name, and the advice that is shown while it is empty.
    fn describe(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::All => (icon::SQUARES_FOUR, "Everything", "Save a level, or drop a glTF file on the window."),
            Self::Levels => (icon::MAP_TRIFOLD, "Levels", "Levels that are saved under Content are listed here."),
            Self::Prefabs => (icon::LEGO, "Prefabs", "Select something, and choose Prefab > Make Prefab."),
            Self::Models => (icon::PACKAGE, "Models", "Drop a .gltf or .glb file on the window to import it."),
            Self::TextureSets => (icon::SWATCHES, "Texture Sets", "Unzip a set from ambientCG into Content/Materials."),
        }
    }
}

#[derive(Default)]
pub struct ContentBrowser {
    entries: Vec<ContentEntry>,
    /// The content stamp that the latest listing was started for.
    listed_stamp: u64,
    listing: Option<Task<Listing>>,
    thumbnails: Option<Thumbnails>,
    category: Category,
    query: String,
    selected: Option<ContentItem>,
}

impl ContentBrowser {
    pub fn attach_gpu(&mut self, gpu: &Gpu) {
        self.thumbnails = Some(Thumbnails::new(gpu));
    }

    pub fn is_listing(&self) -> bool {
        self.listing.is_some()
    }

    /// Lists the project again if its files may have changed, and takes the results of background work.
    pub fn poll(&mut self, ctx: &Context, state: &mut EditorState) {
        if self.listed_stamp != state.content_stamp() {
            self.listed_stamp = state.content_stamp();
            let project = state.project().cloned();
            self.listing =
                project.map(|project| task::spawn(ctx, "listing the project's content", || Listing::of(project)));
        }
        match Task::take_finished(&mut self.listing) {
            Some(Ok(listing)) => self.apply_listing(ctx, state, listing),
            Some(Err(error)) => {
                // The old entries may be another project's.
                self.entries.clear();
                state.report_error(error.to_string());
            }
            None => {}
        }
        if let Some(thumbnails) = &mut self.thumbnails
            && let Err(error) = thumbnails.poll(ctx)
        {
            state.report_error(error.to_string());
        }
    }

    fn apply_listing(&mut self, ctx: &Context, state: &mut EditorState, listing: Listing) {
        let Listing { project, entries, asset_paths } = listing;
        state.asset_paths = asset_paths;
        if state.follow_project(project) {
            ctx.request_repaint();
        }
        if self.entries != entries {
            self.entries = entries;
            if let Some(thumbnails) = &mut self.thumbnails {
                thumbnails.keep_only(&self.entries);
            }
            ctx.request_repaint();
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        if state.project().is_none() {
            let advice = "Prefabs, models and texture sets belong to a project. File > New Project makes one.";
            return empty_state(ui, icon::FOLDER_DASHED, "This level is in no project", advice);
        }
        let all = ui.max_rect().shrink2(vec2(size::GAP - 2.0, 0.0));
        let (side, tiles) = all.split_left_right_at_x(all.left() + size::SEARCH_WIDTH.min(all.width() / 2.0));
        self.side_bar(&mut ui.new_child(egui::UiBuilder::new().max_rect(side)), state);
        ui.painter().vline(side.right() + size::GAP - 2.0, side.y_range(), egui::Stroke::new(1.0, color::BACKDROP));
        let tiles = tiles.with_min_x((tiles.left() + size::GAP + size::GAP_SMALL).min(tiles.right()));
        self.tiles(&mut ui.new_child(egui::UiBuilder::new().max_rect(tiles)), state);
        tile::paint_dragged(ui.ctx(), &self.entries);
    }

    fn side_bar(&mut self, ui: &mut Ui, state: &mut EditorState) {
        ui.add_space(size::GAP - 2.0);
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), size::BUTTON),
            Layout::right_to_left(Align::Center),
            |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                if icon_button(ui, &ActionInfo::new(icon::ARROW_CLOCKWISE, "Look for New Files"), false).clicked() {
                    state.content_may_have_changed();
                }
                menus::button(ui, state, Action::ChoosePath(PathPurpose::Import), false);
                search_field(ui, Id::new("content search"), ui.available_width(), "Search Content", &mut self.query);
            },
        );
        ui.spacing_mut().item_spacing.y = 0.0;
        let categories = [Category::All, Category::Levels, Category::Prefabs, Category::Models, Category::TextureSets];
        // The rows close up to fit the standard layout.
        let height = (ui.available_height() / categories.len() as f32).floor().clamp(size::ICON + 1.0, size::ROW);
        for category in categories {
            let (icon, name, _) = category.describe();
            let row =
                list_row(ui, Id::new(("shelf", name)), height, name, self.category == category, egui::Sense::click());
            paint_icon_and_text(ui, row.rect, (icon, color::TEXT_WEAK), name, color::TEXT);
            if row.clicked() {
                self.category = category;
            }
        }
    }

    fn tiles(&mut self, ui: &mut Ui, state: &EditorState) {
        let query = self.query.to_lowercase();
        let in_category =
            self.entries.iter().filter(|entry| [Category::All, entry.item.category()].contains(&self.category));
        // One file's pieces would bury everything else.
        let shows_pieces = self.category == Category::Models || !query.trim().is_empty();
        let listed = in_category.filter(|entry| shows_pieces || !entry.is_piece());
        let shown: Vec<&ContentEntry> =
            listed.filter(|entry| entry.name.to_lowercase().contains(query.trim())).collect();
        if shown.is_empty() {
            let (icon, _, advice) = self.category.describe();
            return empty_state(
                ui,
                icon,
                if query.is_empty() { "Nothing here yet" } else { "Nothing matches" },
                advice,
            );
        }
        ui.add_space(size::GAP - 2.0);
        let is_set = |entry: &ContentEntry| matches!(entry.item, ContentItem::Material(Swatch::TextureSet(_)));
        if self.category == Category::TextureSets && !self.entries.iter().any(is_set) {
            ui.colored_label(color::TEXT_WEAK, self.category.describe().2);
        }
        let columns = ((ui.available_width() / (tile::SIZE.x + ui.spacing().item_spacing.x)) as usize).max(1);
        let area = ScrollArea::vertical().id_salt("tiles").auto_shrink(false).drag_to_scroll(false);
        area.show_rows(ui, tile::SIZE.y, shown.len().div_ceil(columns), |ui, range| {
            for row in shown.chunks(columns).skip(range.start).take(range.len()) {
                ui.horizontal(|ui| {
                    for entry in row {
                        let picture = match (&mut self.thumbnails, state.project()) {
                            (Some(thumbnails), Some(project)) => thumbnails.get(ui.ctx(), project, entry),
                            _ => None,
                        };
                        if tile::show(ui, state, entry, picture, self.selected.as_ref() == Some(&entry.item)) {
                            self.selected = Some(entry.item.clone());
                        }
                    }
                });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_that_panics_is_reported_and_not_repeated() {
        let ctx = Context::default();
        let folder = tempfile::tempdir().unwrap();
        let mut state = EditorState::with_empty_level();
        state.update_project(jarvig_core::Project::create(folder.path().join("Yard")).unwrap());
        let mut browser = ContentBrowser {
            listed_stamp: state.content_stamp(),
            listing: Some(task::panicked()),
            ..Default::default()
        };

        browser.poll(&ctx, &mut state);
        browser.poll(&ctx, &mut state);
        state.assert_reported_panic_once();
        assert!(!browser.is_listing());
    }
}
