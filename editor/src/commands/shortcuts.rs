//! Turning keys and the clipboard's events into actions.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

use crate::action::{Action, ArrangeAction};
use crate::state::EditorState;

/// The only shortcuts that work while the game has the mouse and the keyboard.
pub const PLAY_KEYS: [Key; 5] = [Key::F5, Key::F6, Key::F7, Key::F8, Key::F9];

/// Queues the actions of this frame's shortcuts. While the user is `typing`, keys that could be meant for the text
/// field are left alone.
pub fn collect(ctx: &Context, state: &EditorState, typing: bool) {
    for event in ctx.input(|input| input.events.clone()) {
        let action = match event {
            // The player may be holding Shift to sprint, so a Play key works with any modifiers.
            Event::Key { key, pressed: true, repeat: false, .. } if state.is_playing() && PLAY_KEYS.contains(&key) => {
                bound_to(KeyboardShortcut::new(Modifiers::NONE, key), state)
            }
            _ if state.game_has_pointer() => None,
            Event::Key { key, modifiers, pressed: true, repeat, .. } => {
                bound_to(KeyboardShortcut::new(modifiers, key), state).filter(|action| !repeat || repeats(action))
            }
            Event::Cut => Some(Action::Cut),
            Event::Copy => Some(Action::Copy),
            Event::Paste(text) => Some(Action::PasteText(text)),
            _ => None,
        };
        if let Some(action) = action.filter(|action| !typing || works_while_typing(action)) {
            // A text field commits its text when it is next drawn, which is before the action is performed.
            ctx.memory_mut(|memory| memory.stop_text_input());
            state.request(action);
        }
    }
}

fn bound_to(pressed: KeyboardShortcut, state: &EditorState) -> Option<Action> {
    // On many keyboards these take Shift or AltGr to type.
    let is_symbol = matches!(pressed.logical_key, Key::Plus | Key::Equals | Key::OpenBracket | Key::CloseBracket);
    let is_pressed = |shortcut: &KeyboardShortcut| {
        let down = pressed.modifiers;
        let wanted = shortcut.modifiers;
        shortcut.logical_key == pressed.logical_key
            && if is_symbol { down.matches_logically(wanted) } else { down.matches_exact(wanted) }
    };
    let mut all = Action::listed().into_iter().flat_map(|(_, actions)| actions);
    all.find(|action| action.info(state).shortcuts.iter().any(is_pressed))
}

/// Whether holding the key down repeats the action.
fn repeats(action: &Action) -> bool {
    matches!(action, Action::Undo | Action::Redo | Action::Step | Action::Arrange(ArrangeAction::Repeat))
}

fn works_while_typing(action: &Action) -> bool {
    use Action::*;
    matches!(action, NewLevel(_) | ChoosePath(_) | Save | Quit | Find | Palette | Controls)
        || matches!(action, Play | PlayFromView | PlayTogether | Pause | Step | Eject | Stop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_actions_share_a_shortcut() {
        let state = EditorState::new(Box::new(jarvig_core::NoGame), crate::log::Log::default());
        for action in Action::listed().into_iter().flat_map(|(_, actions)| actions) {
            for shortcut in action.info(&state).shortcuts {
                assert_eq!(bound_to(shortcut, &state).as_ref(), Some(&action));
            }
        }
    }
}
