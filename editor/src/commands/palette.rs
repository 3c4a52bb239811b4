//! The command palette: every action by name, with its shortcut.

use egui::{Align2, Context, FontId, Frame, Id, Key, Modal, Modifiers, ScrollArea, Sense, Ui, vec2};

use crate::action::Action;
use crate::state::EditorState;
use crate::theme::{color, size};
use crate::widgets::{ActionInfo, list_row, paint_marked_text, paint_text, search_field};

pub struct Palette {
    query: String,
    /// Only this menu's actions are listed.
    only: Option<&'static str>,
    highlighted: usize,
    /// Whether it has been on the screen yet.
    shown: bool,
}

struct Command {
    menu: &'static str,
    action: Action,
    info: ActionInfo,
    allowed: bool,
}

impl Palette {
    pub fn new(only: Option<&'static str>) -> Self {
        Self { query: String::new(), only, highlighted: 0, shown: false }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, state: &EditorState, allows: impl Fn(&Action) -> bool) -> bool {
        let id = Id::new("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, size::MENU_BAR * 2.0));
        let modal = Modal::new(id).area(area).backdrop_color(color::SCRIM).frame(Frame::window(&ctx.style()));
        let pressed = |key| ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        let (up, down, enter) = (pressed(Key::ArrowUp), pressed(Key::ArrowDown), pressed(Key::Enter) > 0);

        let shown = modal.show(ctx, |ui| {
            ui.set_width(size::DIALOG_WIDTH);
            let (search_id, hint) = (id.with("search"), self.only.map_or("Search Commands", |_| "What to Create"));
            ui.memory_mut(|memory| memory.request_focus(search_id));
            let typed = search_field(ui, search_id, size::DIALOG_WIDTH, hint, &mut self.query).changed();
            let commands = self.commands(state, allows);
            let from = if typed { 0 } else { self.highlighted };
            self.highlighted = (from + down).saturating_sub(up).min(commands.len().saturating_sub(1));
            let is_new = !std::mem::replace(&mut self.shown, !ui.is_sizing_pass());
            let clicked = self.list(ui, &commands, is_new || typed || up + down > 0);
            let chosen = commands.get(clicked.or(enter.then_some(self.highlighted))?)?;
            chosen.allowed.then(|| state.request(chosen.action.clone()))
        });
        shown.inner.is_none() && !shown.should_close()
    }

    /// Those that hold every word of the query: what can be done first, and then by where the query stands.
    fn commands(&self, state: &EditorState, allows: impl Fn(&Action) -> bool) -> Vec<Command> {
        let query = self.query.to_lowercase();
        let menus = Action::listed().into_iter().filter(|(menu, _)| self.only.is_none_or(|only| only == *menu));
        let all = menus.flat_map(|(menu, actions)| actions.into_iter().map(move |action| (menu, action)));
        let mut commands: Vec<Command> = all
            .map(|(menu, action)| Command { menu, info: action.info(state), allowed: allows(&action), action })
            .filter(|command| {
                let name = format!("{} {}", command.menu, command.info.label).to_lowercase();
                query.split_whitespace().all(|word| name.contains(word))
            })
            .collect();
        commands.sort_by_cached_key(|command| {
            let label = command.info.label.to_lowercase();
            let begins_a_word = format!(" {label}").contains(&format!(" {}", query.trim()));
            (!command.allowed, !label.starts_with(query.trim()), !begins_a_word)
        });
        commands
    }

    fn list(&self, ui: &mut Ui, commands: &[Command], follow: bool) -> Option<usize> {
        let mut clicked = None;
        ui.add_space(2.0);
        let area = ScrollArea::vertical().max_height(size::DIALOG_LIST).min_scrolled_height(size::DIALOG_LIST);
        area.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, Command { menu, info, allowed, .. }) in commands.iter().enumerate() {
                let (label, highlighted) = (format!("{menu}: {}", info.label), index == self.highlighted);
                let row = list_row(ui, ui.id().with(index), size::TAB_BAR, &label, highlighted, Sense::CLICK);
                let (ink, weak) = if *allowed {
                    (color::TEXT_STRONG, color::TEXT_WEAK)
                } else {
                    (color::TEXT_FAINT, color::TEXT_FAINT)
                };
                let rest = paint_marked_text(ui, row.rect, (info.icon, weak), &format!("{menu}:"), weak);
                paint_text(ui, rest.translate(vec2(-size::GAP_SMALL, 0.0)), &info.label, ink);
                let (end, font) =
                    (row.rect.right_center() - vec2(size::GAP + 2.0, 0.0), FontId::proportional(size::TEXT - 1.0));
                ui.painter().text(end, Align2::RIGHT_CENTER, info.shortcut_text(ui.ctx()), font, weak);
                if highlighted && follow {
                    row.scroll_to_me(None);
                }
                clicked = clicked.or(row.clicked().then_some(index));
            }
            if commands.is_empty() {
                ui.vertical_centered(|ui| ui.colored_label(color::TEXT_WEAK, "No command matches"));
            }
        });
        clicked
    }
}
