//! The top layer: the two programs that need no window, [`cli`] (`jarvig`) and [`server`] (`jarvig-server`).
//!
//! They parse arguments, call the layers below, and print the results. They hold no engine logic, and no other layer
//! imports them. They are in the library so that a game can run the server with its own [`Game`](crate::Game).
//!
//! Both parse their arguments through [`usage`], and print through [`output`]: results on standard output, and messages
//! on standard error.

pub mod cli;
pub(crate) mod exit;
pub mod output;
pub mod server;
pub(crate) mod signals;
pub mod usage;
