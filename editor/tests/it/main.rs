//! The editor, driven by its labels with no window, and by a real pointer and keyboard in one.

mod arranging;
mod bindings;
mod command_line;
mod conflicts;
mod content;
mod editing;
mod files;
mod folders;
mod game;
mod game_requests;
mod harness;
mod inspector;
mod multiplayer;
mod nothing_lost;
mod outliner;
mod play;
mod player;
mod prefabs;
mod reloading;
mod scatter;
mod scripted_play;
mod server;
mod sky;
mod terrain;
mod viewport;
#[cfg(target_os = "linux")]
mod window;
