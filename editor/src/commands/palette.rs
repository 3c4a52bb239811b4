//! The command palette: every action by name, with its shortcut, and the running game's own commands.

use egui::{Align2, Context, FontId, Frame, Id, Key, Modal, Modifiers, ScrollArea, Sense, Ui, vec2};
use jarvig_core::internal::text::truncated;

use crate::action::Action;
use crate::state::EditorState;
use crate::theme::{color, size};
use crate::widgets::{ActionInfo, list_row, paint_icon_and_text, paint_text, search_field};

pub struct Palette {
    query: String,
    /// If set, only this menu's actions are listed.
    only: Option<&'static str>,
    highlighted: usize,
    /// Whether the palette has been visible yet. egui's sizing pass does not count.
    shown: bool,
}

struct Command {
    menu: &'static str,
    action: Action,
    info: ActionInfo,
    allowed: bool,
    /// What a game says of its command. It is shown in place of a shortcut.
    help: Option<String>,
}

/// The menu that a game's own commands are listed under.
const GAME_MENU: &str = "Game";
/// The most characters of a game's help that fit beside its command.
const HELP_LENGTH: usize = 48;

impl Palette {
    pub fn new(only: Option<&'static str>) -> Self {
        Self { query: String::new(), only, highlighted: 0, shown: false }
    }

    /// Returns whether the palette stays open.
    pub fn show(&mut self, ctx: &Context, state: &EditorState, allows: impl Fn(&Action) -> bool) -> bool {
        let id = Id::new("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, size::MENU_BAR * 2.0));
        let modal = Modal::new(id).area(area).backdrop_color(color::SCRIM).frame(Frame::window(&ctx.style()));
        let pressed = |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let up = pressed(Key::ArrowUp);
        let down = pressed(Key::ArrowDown);
        let enter = pressed(Key::Enter) > 0;

        let shown = modal.show(ctx, |ui| {
            ui.set_width(size::DIALOG_WIDTH);
            let search_id = id.with("search");
            let hint = self.only.map_or("Search Commands", |_| "What to Create");
            ui.memory_mut(|memory| memory.request_focus(search_id));
            let typed = search_field(ui, search_id, size::DIALOG_WIDTH, hint, &mut self.query).changed();
            let commands = self.commands(state, allows);
            let from = if typed { 0 } else { self.highlighted };
            self.highlighted = (from + down).saturating_sub(up).min(commands.len().saturating_sub(1));
            let is_new = !self.shown;
            self.shown = !ui.is_sizing_pass();
            let clicked = self.list(ui, &commands, is_new || typed || up + down > 0);
            let chosen_index = clicked.or(enter.then_some(self.highlighted));
            let chosen = chosen_index.and_then(|index| commands.get(index));
            // Performing one that a preview stops tells the user why.
            let chosen = chosen.filter(|command| command.allowed || command.action.refusal(state).is_some());
            chosen.map(|command| command.action.clone())
        });
        let stays_open = shown.inner.is_none() && !shown.should_close();
        if let Some(action) = shown.inner {
            state.request(action);
        }
        stays_open
    }

    /// The commands whose names contain every word of the query. Enabled ones come first. Among them, a game's command
    /// that was typed in full leads. Then come labels that start with the query, and then labels with a word that does.
    fn commands(&self, state: &EditorState, allows: impl Fn(&Action) -> bool) -> Vec<Command> {
        let query = self.query.to_lowercase();
        let menus = Action::listed().into_iter().filter(|(menu, _)| self.only.is_none_or(|only| only == *menu));
        let all = menus.flat_map(|(menu, actions)| actions.into_iter().map(move |action| (menu, action)));
        let mut commands: Vec<Command> = all
            .map(|(menu, action)| Command {
                menu,
                info: action.info(state),
                allowed: allows(&action),
                action,
                help: None,
            })
            .chain(self.game_commands(state))
            .filter(|command| {
                let name = format!("{} {}", command.menu, command.info.label).to_lowercase();
                query.split_whitespace().all(|word| name.contains(word))
            })
            .collect();
        commands.sort_by_cached_key(|command| {
            let label = command.info.label.to_lowercase();
            let begins_a_word = format!(" {label}").contains(&format!(" {}", query.trim()));
            let is_typed_in_full = matches!(&command.action, Action::GameCommand(line) if line == self.query.trim());
            (!command.allowed, !is_typed_in_full, !label.starts_with(query.trim()), !begins_a_word)
        });
        commands
    }

    /// The running game's commands. If the query starts with the name of one, the rest is that command's arguments.
    fn game_commands(&self, state: &EditorState) -> Vec<Command> {
        let Some(world) = state.runtime().filter(|_| self.only.is_none()) else { return Vec::new() };
        let typed_name = self.query.split_whitespace().next().unwrap_or_default();
        let command = |(name, help): (&str, &str)| {
            let line = if name.eq_ignore_ascii_case(typed_name) { self.query.trim() } else { name };
            let action = Action::GameCommand(line.to_owned());
            let help = Some(truncated(help, HELP_LENGTH));
            Command { menu: GAME_MENU, info: action.info(state), allowed: true, action, help }
        };
        world.added_commands().map(command).collect()
    }

    /// Returns the index of the command that was clicked.
    fn list(&self, ui: &mut Ui, commands: &[Command], scroll_to_highlight: bool) -> Option<usize> {
        let mut clicked = None;
        ui.add_space(2.0);
        let area = ScrollArea::vertical().max_height(size::DIALOG_LIST).min_scrolled_height(size::DIALOG_LIST);
        area.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, Command { menu, info, allowed, help, .. }) in commands.iter().enumerate() {
                let label = format!("{menu}: {}", info.label);
                let highlighted = index == self.highlighted;
                let row = list_row(ui, ui.id().with(index), size::TAB_BAR, &label, highlighted, Sense::CLICK);
                let (tint, weak) = if *allowed {
                    (color::TEXT_STRONG, color::TEXT_WEAK)
                } else {
                    (color::TEXT_FAINT, color::TEXT_FAINT)
                };
                let rest = paint_icon_and_text(ui, row.rect, (info.icon, weak), &format!("{menu}:"), weak);
                paint_text(ui, rest.translate(vec2(-size::GAP_SMALL, 0.0)), &info.label, tint);
                let end = row.rect.right_center() - vec2(size::GAP + 2.0, 0.0);
                let font = FontId::proportional(size::TEXT - 1.0);
                let note = help.clone().unwrap_or_else(|| info.shortcut_text(ui.ctx()));
                ui.painter().text(end, Align2::RIGHT_CENTER, note, font, weak);
                if highlighted && scroll_to_highlight {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    clicked = Some(index);
                }
            }
            if commands.is_empty() {
                ui.vertical_centered(|ui| ui.colored_label(color::TEXT_WEAK, "No command matches"));
            }
        });
        clicked
    }
}
