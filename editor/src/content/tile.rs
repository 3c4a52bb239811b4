//! One tile of the content browser.

use egui::{Align2, Context, DragAndDrop, FontId, Id, Image, Rect, Sense, TextureId, Ui, Vec2, vec2};
use jarvig_core::component::Mesh;

use super::ContentItem;
use super::listing::ContentEntry;
use crate::action::{Action, Scattered};
use crate::commands::menus;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, drag_badge, list_row, menu_item, one_line};

pub const SIZE: Vec2 = vec2(size::THUMBNAIL.x + size::GAP, size::THUMBNAIL.y + size::ROW + size::GAP_SMALL);

/// Returns whether the tile was clicked with either button, or began to be dragged.
pub fn show(
    ui: &mut Ui,
    state: &EditorState,
    entry: &ContentEntry,
    picture: Option<TextureId>,
    selected: bool,
) -> bool {
    let id = Id::new(("tile", &entry.item));
    let sense = Sense::click_and_drag();
    let (_, rect) = ui.allocate_space(SIZE);
    let inside = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(egui::Layout::default()));
    let response = list_row(inside, id, SIZE.y, &format!("{} {}", entry.kind_name(), entry.name), selected, sense);

    let frame = Rect::from_min_size(rect.min + Vec2::splat(size::GAP_SMALL), size::THUMBNAIL);
    let (kind_icon, ..) = entry.item.category().describe();
    let glyph = |centre, points, tint| {
        ui.painter().text(centre, Align2::CENTER_CENTER, kind_icon, FontId::proportional(points), tint)
    };
    if let Some(picture) = picture {
        Image::new((picture, size::THUMBNAIL)).corner_radius(size::RADIUS).paint_at(ui, frame);
        let badge = Rect::from_min_size(frame.min + Vec2::splat(3.0), Vec2::splat(size::ICON + 3.0));
        ui.painter().rect_filled(badge, size::RADIUS, color::OVERLAY);
        glyph(badge.center(), size::TEXT, color::TEXT);
    } else {
        ui.painter().rect_filled(frame, size::RADIUS, color::FIELD);
        glyph(frame.center(), size::ICON_LARGE, color::TEXT_FAINT);
    }
    let is_open = state.session.path() == Some(&entry.path);
    let tint = if is_open { color::ACCENT } else { color::TEXT };
    let name = one_line(ui, &entry.name, FontId::proportional(size::TEXT - 1.0), tint, size::THUMBNAIL.x);
    ui.painter().galley(frame.center_bottom() + vec2(0.0, size::ROW / 2.0) - name.size() / 2.0, name, tint);

    response.dnd_set_drag_payload(entry.item.clone());
    if response.double_clicked() {
        let is_prefab = matches!(entry.item, ContentItem::Prefab(_));
        state.request(if is_prefab { Action::OpenPath(entry.path.clone()) } else { entry.item.default_action() });
    }
    response.context_menu(|ui| context_menu(ui, state, entry));
    let response = response.on_hover_ui(|ui| {
        ui.label(format!("{} {}", entry.kind_name(), entry.name));
        ui.colored_label(color::TEXT_WEAK, &entry.detail);
    });
    response.clicked() || response.secondary_clicked() || response.drag_started()
}

fn context_menu(ui: &mut Ui, state: &EditorState, entry: &ContentEntry) {
    ui.set_min_width(size::SEARCH_WIDTH);
    if let ContentItem::Level(path) = &entry.item {
        if menu_item(ui, &ActionInfo::new(icon::FOLDER_OPEN, "Open Level"), false).clicked() {
            state.request(entry.item.default_action());
        }
        menus::item(ui, state, Action::MakeStartupLevel(path.clone()));
    } else {
        menus::item(ui, state, entry.item.default_action());
    }
    match &entry.item {
        ContentItem::Prefab(path) => menus::item(ui, state, Action::Scatter(Scattered::Prefab(path.clone()))),
        ContentItem::Model(id) => {
            menus::item(ui, state, Action::Scatter(Scattered::Mesh(Mesh::asset(*id, &entry.name))))
        }
        _ => {}
    }
    if matches!(entry.item, ContentItem::Prefab(_))
        && menu_item(ui, &ActionInfo::new(icon::PENCIL_SIMPLE, "Open Prefab"), false).clicked()
    {
        state.request(Action::OpenPath(entry.path.clone()));
    }
    if let Some(model) = entry.import {
        menus::item(ui, state, Action::ImportSettings(model));
        menus::item(ui, state, Action::ImportAgain(model));
    }
    let has_path = !entry.path.as_os_str().is_empty();
    if has_path && menu_item(ui, &ActionInfo::new(icon::COPY, "Copy Path"), false).clicked() {
        ui.ctx().copy_text(entry.path.to_string_lossy().into_owned());
    }
}

pub fn paint_dragged(ctx: &Context, entries: &[ContentEntry]) {
    let dragged = DragAndDrop::payload::<ContentItem>(ctx);
    if let Some(entry) = dragged.and_then(|item| entries.iter().find(|entry| entry.item == *item)) {
        drag_badge(ctx, (entry.item.category().describe().0, color::TEXT_WEAK), &entry.name);
    }
}
