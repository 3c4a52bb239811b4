//! A session with one unsaved edit, for tests that script what befalls it.

use std::path::Path;

use jarvig_core::internal::session::{Rules, Session};

use super::computer::{Computer, FileSystem, Hardware, Process};
use super::levels::{self, KEYS};
use crate::save::volume::Volume;

pub const LEVEL: &str = "/share/Content/Levels/Yard.jarviglevel";
pub const SAVED: &str = "/share/Saved";

pub fn edited_level_on(file_system: FileSystem) -> (Computer, Process, Session<Process>) {
    let mut volume = Volume::default();
    levels::write(&mut volume, LEVEL.as_ref(), levels::document_of([None; KEYS]).to_bytes());
    let computer = Computer::new(Hardware { volume, file_system, ..Hardware::default() });
    let process = computer.start_process();
    let mut session = levels::open(process.clone(), Rules::STANDARD, LEVEL.as_ref()).unwrap();
    levels::set(session.world_mut(), 0, Some(1));
    (computer, process, session)
}

pub fn first_value(volume: &Volume, path: &str) -> Option<u32> {
    levels::read(volume, Path::new(path)).expect("the file is sound")[0]
}
