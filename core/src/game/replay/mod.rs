//! Recording a run, and replaying it.
//!
//! A recording is JSON lines: a header with the seed and the level, and then one [`Line`](format::Line) for each
//! [`Action`](super::action::Action), with what was seen after it. A [`Recorder`] writes each line as it happens. A
//! [`Replay`] performs the same actions, looks at the result in the same way, and stops at the first difference.
//!
//! A new kind of input is a new kind of action. Nothing here knows a host, paces a run or logs.

mod divergence;
pub mod format;
pub mod reader;
mod recorder;
mod recording;
mod replayer;
mod saves;
mod state;
mod witness;

pub use recorder::Recorder;
pub(crate) use recording::Recording;
pub use replayer::{Replay, Replayed};
