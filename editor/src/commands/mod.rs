//! How actions are offered to the user.
//!
//! `describe` gives each [`Action`](crate::action::Action) its label, icon and shortcuts, and `allowed` decides
//! whether it is enabled. [`menus`], [`shortcuts`], [`palette`] and [`dropped_files`] turn clicks, keys and dropped
//! files into actions.
//!
//! Nothing here performs an action or imports a panel. Actions are queued on the state, and `editor` performs them.

mod allowed;
pub mod arrange;
mod describe;
pub mod dropped_files;
pub mod folders;
pub mod menus;
pub mod palette;
pub mod prefab;
pub mod shortcuts;
