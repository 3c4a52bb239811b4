//! Saving that cannot lose work. The rules are [`SAVE_TABLE`]; everything else here carries out its effects.

mod backup;
pub mod disk;
mod lines;
mod outcome;
pub mod path;
mod read;
mod request;
mod run;
mod table;
mod temporary;

pub use backup::{GENERATIONS, generation_path};
pub use lines::add_missing_lines;
pub use outcome::{SaveError, SaveOutcome};
pub use read::read_file;
pub use request::{Expected, Fingerprint, SaveRequest, write_atomically};
pub use run::SaveRun;
pub use table::{SAVE_TABLE, SaveEffect, SaveEvent, SaveRefusal, SaveRow, SaveState, SaveStep};
