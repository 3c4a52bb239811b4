//! The dialog that makes a prefab, and the bar that is shown while one is open.
//!
//! The rest of prefabs is where its kind is: `state` edits and updates instances and sets levels aside, `files` opens
//! and leaves a prefab, and `inspector` shows an instance's overrides.

pub mod bar;
mod make_dialog;

pub use self::make_dialog::MakePrefab;
