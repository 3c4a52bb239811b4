//! The bar at the top: menus, the commonest buttons, and the controls of the game.

use egui::{Align, Context, Frame, Layout, Margin, Rect, RichText, TopBottomPanel, Ui, UiBuilder, vec2};
use jarvig_core::Phase;

use super::indicators;
use crate::action::{Action, LevelTemplate, PAWN_CHOICES, PathPurpose, Tab};
use crate::commands::{arrange, menus, prefab};
use crate::files::Bookmark;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::viewport::Viewport;
use crate::widgets::{ActionInfo, menu_item, submenu};

/// `recent` lists the projects for File > Open Recent.
pub fn show(ctx: &Context, state: &mut EditorState, viewport: &mut Viewport, recent: &[Bookmark]) {
    let fill = if state.is_playing() { color::PLAY_WASH } else { color::BACKDROP };
    let frame = Frame::NONE.fill(fill).inner_margin(Margin::symmetric(size::GAP as i8, 5));
    let panel = TopBottomPanel::top("menu bar").frame(frame).exact_height(size::MENU_BAR);
    panel.show_separator_line(false).show(ctx, |ui| {
        let bar = ui.max_rect();
        ui.spacing_mut().interact_size.y = size::BUTTON;
        egui::menu::bar(ui, |ui| {
            ui.label(RichText::new(icon::CUBE).size(size::TEXT_HEADING + 2.0).color(color::ACCENT));
            ui.spacing_mut().button_padding.x = size::GAP;
            ui.spacing_mut().item_spacing.x = 0.0;
            menu_buttons(ui, state, viewport, recent);
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.add_space(size::GAP);
            for action in [Action::Save, Action::Undo, Action::Redo] {
                menus::button(ui, state, action, false);
            }
            game_controls(ui, bar, state);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                menus::button(ui, state, Action::Palette, false);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| indicators::in_menu_bar(ui, state));
            });
        });
    });
}

fn menu_buttons(ui: &mut Ui, state: &mut EditorState, viewport: &mut Viewport, recent: &[Bookmark]) {
    use Action::*;
    ui.menu_button("File", |ui| file_menu(ui, state, recent));
    ui.menu_button("Edit", |ui| {
        let changes = [Cut, Copy, Paste, Duplicate, Rename, Delete];
        let selections = [SelectAll, SelectNone, SelectParent, SelectChildren, Find];
        menus::groups(
            ui,
            state,
            &[
                &[Undo, Redo],
                &changes,
                &[Group, Unparent, Hide, ShowAll],
                &selections,
                &[WorldSettings, ComponentTypes],
            ],
        );
    });
    ui.menu_button("Create", |ui| {
        menus::create(ui, state, Create);
        ui.separator();
        menus::item(ui, state, QuickCreate);
    });
    ui.menu_button("Build", |ui| viewport.build_menu(ui, state));
    ui.menu_button("Arrange", |ui| arrange::menu(ui, state));
    ui.menu_button("Prefab", |ui| prefab::menu(ui, state));
    ui.menu_button("View", |ui| {
        ui.set_min_width(size::MENU_WIDTH);
        viewport.menu(ui, state);
    });
    ui.menu_button("Game", |ui| {
        menus::groups(
            ui,
            state,
            &[&[Play, PlayFromView, PlayTogether], &[Pause, Step, Stop], &[Eject, CapturePointer]],
        );
        ui.separator();
        for pawn in PAWN_CHOICES {
            menus::choice(ui, state, UsePawn(pawn), state.play_options.pawn == pawn);
        }
        ui.separator();
        menus::item(ui, state, MultiplayerSettings);
        menus::item(ui, state, InputBindings);
    });
    ui.menu_button("Window", |ui| {
        menus::groups(ui, state, &[&Tab::ALL.map(Show), &[ResetLayout], &[ZoomIn, ZoomOut, ZoomReset]]);
    });
    ui.menu_button("Help", |ui| menus::groups(ui, state, &[&[Palette, Controls], &[RestartGraphics, About]]));
}

fn file_menu(ui: &mut Ui, state: &EditorState, recent: &[Bookmark]) {
    use Action::*;
    submenu(ui, icon::FILE_PLUS, "New Level", |ui| {
        menus::groups(ui, state, &[&[NewLevel(LevelTemplate::Empty), NewLevel(LevelTemplate::Lit)]]);
    });
    menus::groups(ui, state, &[&[NewProject], &[ChoosePath(PathPurpose::Open)]]);
    submenu(ui, icon::CLOCK, "Open Recent", |ui| {
        ui.set_min_width(size::MENU_WIDTH);
        for bookmark in recent {
            let item = menu_item(ui, &ActionInfo::new(bookmark.icon(), bookmark.name.clone()), false);
            if item.on_hover_text(bookmark.path.to_string_lossy()).clicked() {
                state.request(OpenPath(bookmark.path.clone()));
            }
        }
        if recent.is_empty() {
            ui.colored_label(color::TEXT_WEAK, "Nothing yet");
        }
    });
    ui.separator();
    let saving = [Save, ChoosePath(PathPurpose::SaveAs), Revert, FindUnsavedWork];
    menus::groups(
        ui,
        state,
        &[&saving, &[ChoosePath(PathPurpose::Import), ChoosePath(PathPurpose::ImportSky)], &[StartScreen, Quit]],
    );
}

/// The two Plays, Pause, Step, Stop and Eject. They are centred in the bar if the menus leave room.
fn game_controls(ui: &mut Ui, bar: Rect, state: &EditorState) {
    let actions = [Action::Play, Action::PlayTogether, Action::Pause, Action::Step, Action::Stop, Action::Eject];
    let extent = vec2((size::BUTTON + ui.spacing().item_spacing.x) * actions.len() as f32 + size::GAP, size::BUTTON);
    ui.add_space((bar.center().x - extent.x / 2.0 - ui.cursor().left()).max(size::GAP));
    let (_, rect) = ui.allocate_space(extent);
    ui.painter().rect_filled(rect.expand2(vec2(0.0, 2.0)), size::RADIUS + 2, color::RAISED);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect.shrink2(vec2(size::GAP_SMALL + 1.0, 0.0))));
    for action in actions {
        let on = action == Action::Pause && state.phase() == Phase::Paused;
        menus::button(ui, state, action, on);
    }
}
