//! Saving that cannot lose work. The rules are [`SAVE_TABLE`]; everything else here carries out its effects.

mod backup;
pub mod disk;
mod level_file;
mod lines;
mod outcome;
mod paths;
mod request;
mod run;
mod table;
mod temporary;

pub use backup::{GENERATIONS, damaged_path, generation_path};
pub use level_file::{LevelFile, pointing_to_backup};
pub use lines::add_missing_lines;
pub use outcome::{SaveError, SaveOutcome};
pub use paths::SavedPaths;
pub use request::{Expected, Fingerprint, SaveRequest, Validator, validate_level, write_atomically};
pub use run::{PATIENCE, SaveRun};
pub use table::{SAVE_TABLE, SaveEffect, SaveEvent, SaveRefusal, SaveRow, SaveState, SaveStep, Verdict};
