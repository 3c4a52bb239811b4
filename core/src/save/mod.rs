//! Atomic saves with backups. After a crash or a disk error, a file is wholly its old version or wholly its new one.
//!
//! A save validates the new bytes, writes and syncs a temporary file, checks that nobody else has changed the target,
//! backs the target up, and renames the temporary file over it.
//!
//! A [`SaveRequest`] says what to write, and its [`Content`] may come in pieces. Files on disk are compared and copied
//! in pieces too.
//!
//! [`SAVE_TABLE`] is the state machine that orders the steps and handles each
//! failure. A [`SaveRun`] performs the table's effects on a [`Disk`](disk::Disk), which tests replace with a simulated
//! one. The result is a [`SaveOutcome`] or a [`SaveError`].
//!
//! This layer sees only bytes and paths. It knows nothing of levels or projects: the caller supplies the validator and
//! the backup's path.

mod backup;
mod content;
pub mod disk;
pub mod folders;
mod lines;
mod outcome;
pub mod path;
mod read;
mod real_disk;
mod request;
mod run;
mod table;
mod temporary;

pub use backup::{GENERATIONS, generation_path};
pub use content::{Content, Fingerprinter, Pieces, Sink};
pub use lines::add_missing_lines;
pub use outcome::{SaveError, SaveOutcome};
pub use read::{cannot_read, is_lfs_file, is_lfs_pointer, read_file, read_on};
pub use real_disk::RealDisk;
pub use request::{Expected, Fingerprint, SaveRequest, write_atomically, write_in_project};
pub use run::SaveRun;
pub use table::{SAVE_TABLE, SaveEffect, SaveEvent, SaveRefusal, SaveRow, SaveState, SaveStep};
pub use temporary::is_temporary;
