//! The dialog for the number of players, and the network that is simulated for them.

use egui::{Context, Key};

use crate::action::Action;
use crate::clients::MultiplayerOptions;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{Emphasis, NumberField, dialog, dialog_buttons, is_typing, note, number_row};

const ADVICE: &str = "The editor runs the game as a server for this machine only, and opens a window for each player. \
                      Latency is added to the round trip, and packets are lost each way.";

/// Returns whether the dialog stays open.
pub fn show(ctx: &Context, state: &mut EditorState) -> bool {
    // The Enter that ends a number must not also start the game.
    let ends_typing = is_typing(ctx) && ctx.input(|input| input.key_pressed(Key::Enter));
    let can_play = Action::PlayTogether.is_allowed(state);
    let options = &mut state.multiplayer;
    let mut answer = None;
    let escaped = dialog(ctx, (icon::USERS, color::ACCENT), "Multiplayer Settings", size::DIALOG_WIDTH, |ui| {
        let mut row = |label, value, unit, range| {
            number_row(ui, NumberField { unit, range, is_integer: true, ..NumberField::new(label, value) })
        };
        options.players = row("Players", options.players.into(), "", MultiplayerOptions::PLAYERS) as u32;
        options.latency_ms = row("Latency", options.latency_ms.into(), "ms", MultiplayerOptions::LATENCY_MS) as u32;
        options.loss_percent =
            row("Packet Loss", options.loss_percent.into(), "%", MultiplayerOptions::LOSS_PERCENT) as u32;
        note(ui, ADVICE, color::TEXT_WEAK);
        answer = if can_play {
            dialog_buttons(ui, &[("Close", Emphasis::Plain, false), ("Play", Emphasis::Primary, true)])
        } else {
            note(ui, "Changes take effect at the next Play.", color::TEXT_WEAK);
            dialog_buttons(ui, &[("Close", Emphasis::Primary, false)])
        };
    });
    let answer = answer.filter(|_| !ends_typing);
    if answer == Some(true) {
        state.request(Action::PlayTogether);
    }
    answer.is_none() && !escaped
}
