//! The start screen.

use egui::{Frame, Id, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use crate::action::{Action, LevelTemplate, PathPurpose};
use crate::files::{Bookmark, Files};
use crate::state::EditorState;
use crate::theme::{color, fonts, icon, size};
use crate::widgets::{list_row, paint_text};

const PAGE: egui::Vec2 = vec2(840.0, 560.0);
const CARD_HEIGHT: f32 = 50.0;

pub fn show(ui: &mut Ui, state: &EditorState, files: &Files) {
    if files.is_loading() {
        return;
    }
    let room = ui.max_rect().shrink(size::GAP_LARGE);
    let page = Rect::from_center_size(room.center(), PAGE.min(room.size()).max(egui::Vec2::splat(size::MENU_WIDTH)));
    ScrollArea::vertical().show(&mut ui.new_child(UiBuilder::new().max_rect(page)), |ui| {
        ui.spacing_mut().item_spacing = vec2(size::GAP_LARGE, size::GAP_SMALL);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = size::GAP;
            ui.label(RichText::new(icon::CUBE).size(size::TEXT_TITLE + 8.0).color(color::ACCENT));
            ui.label(RichText::new("JARVIG").font(fonts::strong(size::TEXT_TITLE)).color(color::TEXT_STRONG));
        });
        ui.colored_label(color::TEXT_WEAK, concat!("Level editor, version ", env!("CARGO_PKG_VERSION")));
        ui.add_space(size::GAP);
        ui.columns_const(|[left, right]| {
            group(left, "Start", |ui| {
                let lit = Action::NewLevel(LevelTemplate::Lit);
                card(
                    ui,
                    state,
                    icon::FOLDER_PLUS,
                    "New Project…",
                    "A folder with a lit level, ready for git",
                    Action::NewProject,
                );
                card(
                    ui,
                    state,
                    icon::FOLDER_OPEN,
                    "Open…",
                    "A project, or a single level",
                    Action::ChoosePath(PathPurpose::Open),
                );
                card(ui, state, icon::SUN_HORIZON, "Scratch Level", "Try things out, with no project", lit);
            });
            group(left, "Samples", |ui| bookmarks(ui, state, &files.samples, "No samples lie beside this program."));
            let advice = "Projects that you open will be listed here.";
            group(right, "Recent", |ui| bookmarks(ui, state, files.preferences.recent(), advice));
        });
    });
}

fn group(ui: &mut Ui, title: &str, cards: impl FnOnce(&mut Ui)) {
    ui.add_space(size::GAP_LARGE);
    ui.label(RichText::new(title).font(fonts::strong(size::TEXT)).color(color::TEXT_WEAK));
    Frame::NONE.fill(color::PANEL).corner_radius(size::RADIUS_LARGE).inner_margin(size::GAP_SMALL).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.push_id(title, cards);
    });
}

fn bookmarks(ui: &mut Ui, state: &EditorState, bookmarks: &[Bookmark], advice: &str) {
    for bookmark in bookmarks {
        card(
            ui,
            state,
            bookmark.icon(),
            &bookmark.name,
            &bookmark.display_folder(),
            Action::OpenPath(bookmark.path.clone()),
        );
    }
    if bookmarks.is_empty() {
        Frame::NONE.inner_margin(size::GAP_LARGE).show(ui, |ui| ui.colored_label(color::TEXT_FAINT, advice));
    }
}

fn card(ui: &mut Ui, state: &EditorState, icon: &str, title: &str, detail: &str, action: Action) {
    let id = Id::new((ui.id(), title, detail));
    let row = list_row(ui, id, CARD_HEIGHT, title, false, Sense::click());
    let (badge, text) = row.rect.shrink(size::GAP - 2.0).split_left_right_at_x(row.rect.left() + CARD_HEIGHT);
    let font = egui::FontId::proportional(size::BUTTON);
    ui.painter().text(badge.center(), egui::Align2::CENTER_CENTER, icon, font, color::ACCENT);
    let (upper, lower) = text.split_top_bottom_at_fraction(0.5);
    paint_text(ui, upper, title, color::TEXT_STRONG);
    paint_text(ui, lower, detail, color::TEXT_WEAK);
    if row.clicked() {
        state.request(action);
    }
}
