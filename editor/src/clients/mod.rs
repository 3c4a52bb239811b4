//! The client windows of a Play with several players. Each is the editor's own program, started again, so that a game's
//! editor gives them the game's hook.
//!
//! The editor starts a [`ClientProcess`] with its own arguments, and with a variable that turns the program into a
//! [`window`]. It writes an [`Invitation`] and the level to the process's standard input, so no file is involved, and
//! then holds that open. When it closes, at Stop or because the editor has died, so does the window. The window's log
//! comes back on its standard error.

mod invitation;
mod options;
mod process;
pub mod window;

pub use self::invitation::Invitation;
pub use self::options::MultiplayerOptions;
pub use self::process::{ClientProcess, ClientProgram, LevelBytes};

/// A variable and not a flag, since a game's editor may parse its own arguments and pass on others.
const CLIENT_VARIABLE: &str = "JARVIG_PLAY_CLIENT";
