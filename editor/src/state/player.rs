//! The player who joins at Play, and who has the mouse and the keyboard: the game, or the editor.
//!
//! The game gets keys and the mouse only while it has the pointer. Gamepads are always the game's.

use std::path::PathBuf;

use jarvig_core::internal::input::{Control, DeviceEvent, Key, MouseButton};
use jarvig_core::internal::project::DefaultPawn;
use jarvig_core::{ActiveCamera, Join, PawnKind, Phase, Pose};

use super::EditorState;
use crate::clients::ClientProgram;

/// How Play goes in this run of the editor. None of it is saved.
#[derive(Clone, Debug, Default)]
pub struct PlayOptions {
    /// Overrides the project's pawn.
    pub pawn: Option<PawnKind>,
    /// An input script, which replaces the devices.
    pub input: Option<PathBuf>,
    /// Each Play replaces this recording.
    pub record: Option<PathBuf>,
    /// What to start for each player's window.
    pub client_program: Option<ClientProgram>,
}

/// The keys that are down, which the game sees only while it has the pointer.
#[derive(Default)]
pub struct HeldKeys {
    down: Vec<Key>,
    seen_by_game: Vec<Key>,
}

impl EditorState {
    /// From the view, there is always a pawn.
    pub(super) fn join_request(&self, eye: Option<Pose>) -> Join {
        let names_pawn = self.project().is_some_and(|project| project.settings().pawn() != DefaultPawn::None);
        let pawn = match self.play_options.pawn {
            Some(PawnKind::None) if eye.is_some() => Some(PawnKind::Walk),
            None if eye.is_some() && !names_pawn => Some(PawnKind::Walk),
            chosen => chosen,
        };
        let join = pawn.map_or_else(Join::default, |pawn| Join::default().pawn(pawn));
        match eye {
            Some(eye) => join.eye(eye),
            None => join,
        }
    }

    pub fn use_pawn(&mut self, pawn: Option<PawnKind>) {
        self.play_options.pawn = pawn;
        if self.is_playing() {
            self.report_status("The pawn changes at the next Play");
        }
    }

    /// Whether the player has a pawn, even one that it is ejected from.
    pub fn has_pawn(&self) -> bool {
        let player = self.play.player.as_ref().and_then(|player| self.runtime()?.player(player.id()));
        player.is_some_and(|player| player.pawn().is_some())
    }

    /// During play, what the player looks through.
    pub fn game_view(&self) -> Option<ActiveCamera> {
        match &self.play.player {
            Some(player) if !self.is_ejected() => player.view(&self.play.app),
            _ => self.play.app.active_camera().filter(|_| !self.is_hosting()),
        }
    }

    /// Whether the user has left the game's view for the editor's.
    pub fn is_ejected(&self) -> bool {
        self.play.is_ejected
    }

    pub fn toggle_eject(&mut self) {
        self.play.is_ejected ^= true;
        self.follow_ejection();
    }

    /// Ejects the player or returns it, as the user has chosen.
    pub(super) fn follow_ejection(&mut self) {
        let Some(player) = &mut self.play.player else { return };
        // The player's table refuses if there is no pawn, or nothing to change. Only the view changes then.
        if self.play.is_ejected {
            player.eject(&mut self.play.app).ok();
        } else {
            player.return_to_pawn(&mut self.play.app).ok();
        }
    }

    /// Whether the pointer is captured, so that the keys and the mouse are the game's.
    pub fn game_has_pointer(&self) -> bool {
        let is_wanted = self.play.player.as_ref().is_some_and(|player| player.wants_pointer());
        is_wanted && self.takes_devices() && (self.play.was_given_pointer || self.has_pawn())
    }

    pub fn can_give_pointer(&self) -> bool {
        self.takes_devices() && !self.game_has_pointer()
    }

    /// Whether a click in the viewport captures the pointer. With no pawn it selects, as it does while editing.
    pub fn click_gives_pointer(&self) -> bool {
        self.can_give_pointer() && self.has_pawn()
    }

    /// Captures the pointer, whatever the project binds to `Engage`. The game sees the click that usually does so.
    pub fn give_pointer(&mut self) {
        let Some(player) = &mut self.play.player else { return };
        self.play.was_given_pointer = true;
        player.set_pointer(false);
        for down in [true, false] {
            player.event(DeviceEvent::Button { control: Control::Mouse(MouseButton::Left), down });
        }
        player.set_pointer(true);
    }

    pub fn free_pointer(&mut self) {
        if let Some(player) = &mut self.play.player {
            player.set_pointer(false);
        }
    }

    /// Takes every event of the window's devices, playing or not, and passes on those that are the game's.
    pub fn device_event(&mut self, event: DeviceEvent) {
        let is_for_game = match event {
            DeviceEvent::Button { control: Control::Key(key), down } => {
                self.play.keys.down.retain(|&other| other != key);
                self.play.keys.down.extend(down.then_some(key));
                self.send_keys();
                // Whatever the project binds to `Pause`, the user must be able to get out.
                if key == Key::Escape && down && self.game_has_pointer() {
                    self.free_pointer();
                }
                false
            }
            DeviceEvent::Button { down: true, .. } | DeviceEvent::MouseMoved(_) | DeviceEvent::Wheel(_) => {
                self.game_has_pointer()
            }
            DeviceEvent::FocusLost => {
                self.play.keys = HeldKeys::default();
                true
            }
            _ => true,
        };
        if let Some(player) = self.play.player.as_mut().filter(|_| is_for_game) {
            player.event(event);
        }
    }

    /// Tells the game of the keys that are down, or releases them all if it does not have the pointer. So a key that
    /// was pressed while Play was still starting counts too.
    pub(super) fn send_keys(&mut self) {
        let wanted = if self.game_has_pointer() { self.play.keys.down.clone() } else { Vec::new() };
        let seen = std::mem::replace(&mut self.play.keys.seen_by_game, wanted.clone());
        let Some(player) = &mut self.play.player else { return };
        for (keys, others, down) in [(&seen, &wanted, false), (&wanted, &seen, true)] {
            for &key in keys.iter().filter(|key| !others.contains(key)) {
                player.event(DeviceEvent::Button { control: Control::Key(key), down });
            }
        }
    }

    fn takes_devices(&self) -> bool {
        let is_steered = self.play.player.is_some() && self.play_options.input.is_none();
        is_steered && self.phase() == Phase::Running && !self.is_ejected()
    }
}

impl HeldKeys {
    /// A new player has seen none of them.
    pub fn forget_game(&mut self) {
        self.seen_by_game.clear();
    }
}
