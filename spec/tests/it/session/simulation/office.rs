//! One run of the simulation: editors on a computer, the steps that befall them, and the oracle that watches.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jarvig_core::internal::session::{Recovery, Rules};

use super::editor::Editor;
use super::oracle::{After, OUTSIDE, Oracle, Recovered};
use super::steps::{Change, EDITORS, Step};
use crate::harness::{Verdict, require};
use crate::save::volume::{Fate, Node, Volume};
use crate::session::computer::{Computer, FileSystem, Hardware, Lane, Process};
use crate::session::levels::{self, Value, Values, paths_with_extension};

const PROJECT_NAMES: [&str; 2] = ["/project", "/renamed"];
/// The level that editors open, and the one that Save As writes.
pub const LEVELS: [&str; 2] = ["Content/Levels/Yard.jarviglevel", "Content/Levels/Copy.jarviglevel"];
pub const UNTITLED_SAVED: &str = "/home/Saved";
const FIRST_VALUES: Values = [Some(0), Some(0), Some(0), None];

/// Files, by path.
type Evidence = Vec<(PathBuf, Arc<Vec<u8>>)>;

pub struct Office {
    pub rules: Rules,
    pub computer: Computer,
    pub editors: [Option<Editor>; EDITORS],
    pub oracle: Oracle,
    pub project: &'static Path,
    /// What each of [`LEVELS`] held when it last was a sound file.
    files: [Option<Values>; 2],
    /// Many steps change no file that a recovery reads.
    last_recovery: (Evidence, Recovered),
    last_value: u32,
    pub editors_started: usize,
}

impl Office {
    pub fn new(rules: Rules, file_system: FileSystem) -> Self {
        let project = Path::new(PROJECT_NAMES[0]);
        let mut volume = Volume::default();
        volume.install("/home".as_ref(), Node::Folder);
        levels::write(&mut volume, &project.join(LEVELS[0]), levels::document_of(FIRST_VALUES).to_bytes());
        Self {
            rules,
            computer: Computer::new(Hardware { volume, file_system, ..Hardware::default() }),
            editors: Default::default(),
            oracle: Oracle::default(),
            project,
            files: [Some(FIRST_VALUES), None],
            last_recovery: Default::default(),
            last_value: 0,
            editors_started: 0,
        }
    }

    pub fn take(&mut self, step: Step) -> Verdict {
        let after = match step {
            Step::In(number, act) => self.act(number, act)?,
            Step::Outside(change) => self.change(change),
            Step::Wait(milliseconds) => {
                self.wait(Duration::from_millis(milliseconds))?;
                After::AnyStep
            }
            Step::PowerCut(landing, fate) => {
                (0..EDITORS).for_each(|number| self.kill(number));
                let mut hardware = self.computer.hardware();
                hardware.volume = hardware.volume.after_outage(|at, _| landing >> (at % 64) & 1 == 1, fate);
                drop(hardware);
                self.note_files(None);
                After::PowerCut
            }
        };
        let old_name = PROJECT_NAMES.into_iter().map(Path::new).find(|&name| name != self.project).unwrap();
        require(self.computer.hardware().volume.node(old_name).is_none(), "the project's old folder was made again")?;
        let running: Vec<_> = self.editors.iter().flatten().map(Editor::witness).collect();
        let evidence = evidence_on(&self.computer.hardware().volume);
        if evidence != self.last_recovery.0 {
            self.last_recovery = (evidence, self.recover_everything());
        }
        self.oracle.check(after, &self.last_recovery.1, &running)
    }

    /// A warning must not be a way out of the invariant: once the trouble is over, the work is safe again.
    pub fn finish(&mut self) -> Verdict {
        self.take(Step::Outside(Change::FreeDisk))?;
        for editor in self.editors.iter().flatten() {
            editor.process.plan(None);
        }
        self.take(Step::Wait(12_000))?;
        let exists = |saved: PathBuf| saved.starts_with(self.project) || saved == Path::new(UNTITLED_SAVED);
        let is_in_place = |editor: &&Editor| editor.session.saved_folder().is_some_and(exists);
        let is_any_warned = self.editors.iter().flatten().filter(is_in_place).any(|editor| editor.is_warned);
        let is_sound = self.computer.hardware().file_system != FileSystem::SyncsNothing;
        require(!is_any_warned || !is_sound, "the work stays unsafe on a sound disk")?;
        self.take(Step::PowerCut(0, Fate::Vanishes))
    }

    pub fn new_value(&mut self) -> Value {
        self.last_value += 1;
        Some(self.last_value)
    }

    pub fn find_journals(&self, process: &Process) -> Vec<Recovery<Process>> {
        let folders = [self.project.join("Saved"), UNTITLED_SAVED.into()];
        folders.iter().flat_map(|saved| Recovery::find_on(process.clone(), saved)).collect()
    }

    /// Tells the oracle how the files have changed. `editor` made the change, or else the outside.
    pub fn note_files(&mut self, editor: Option<&Editor>) {
        for (name, known) in LEVELS.iter().zip(&mut self.files) {
            let Some(values) = levels::read(&self.computer.hardware().volume, &self.project.join(name)) else {
                continue;
            };
            let Some(before) = known.replace(values) else { continue };
            self.oracle.file_changed(editor.map_or(OUTSIDE, |editor| editor.author), before, values);
            if editor.is_some_and(|editor| editor.may_overwrite) {
                self.oracle.give_up(before, Some(values));
            }
        }
    }

    fn wait(&mut self, time: Duration) -> Verdict {
        let end = self.oracle.now + time;
        while self.oracle.now < end {
            let patience = self.editors.iter().flatten().map(|editor| editor.session.next_poll()).min();
            self.oracle.now = end.min(self.oracle.now + patience.unwrap_or(time));
            for number in 0..EDITORS {
                self.with_editor(number, |office, editor| {
                    office.poll(editor)?;
                    while editor.process.run_job(Lane::Journal) {}
                    // In a short wait, a job on the file may go on for all of it.
                    if time > Duration::from_secs(1) {
                        editor.process.run_job(Lane::File);
                        office.note_files(Some(editor));
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn change(&mut self, change: Change) -> After {
        if matches!(change, Change::DamageJournal(_)) {
            (0..EDITORS).for_each(|number| self.kill(number));
        }
        let level = self.project.join(LEVELS[0]);
        let computer = self.computer.clone();
        let mut hardware = computer.hardware();
        let volume = &mut hardware.volume;
        let in_file = levels::read(volume, &level);
        match (change, in_file) {
            (Change::Pull(key) | Change::PullDeletion(key), Some(before)) => {
                let mut after = before;
                after[key] = if change == Change::Pull(key) { self.new_value() } else { None };
                levels::write(volume, &level, levels::document_of(after).to_bytes());
                self.oracle.edited(OUTSIDE, before, after);
            }
            (Change::Reformat, Some(_)) => {
                let bytes = [&volume.file(&level).unwrap().bytes[..], b"\n"].concat();
                levels::write(volume, &level, bytes);
            }
            (Change::DamageLevel, Some(values)) => {
                levels::write(volume, &level, b"{".to_vec());
                self.oracle.file_destroyed(values);
            }
            (Change::DeleteLevel, Some(values)) => {
                volume.relocate(&level, None);
                self.oracle.file_destroyed(values);
            }
            (Change::MendLevel, None) => {
                levels::write(volume, &level, levels::document_of(self.files[0].unwrap()).to_bytes());
            }
            (Change::DeleteSaved, _) => {
                volume.relocate(&self.project.join("Saved"), None);
                return After::JournalsDeleted;
            }
            (Change::DeleteBaseCopies, _) => {
                for copy in paths_with_extension(volume, "base") {
                    volume.relocate(&copy, None);
                }
                return After::JournalsDeleted;
            }
            (Change::CopyJournals, _) => {
                for journal in paths_with_extension(volume, "journal") {
                    levels::write(volume, &journal, volume.file(&journal).unwrap().bytes.to_vec());
                }
            }
            (Change::RenameProject, _) => {
                let other = PROJECT_NAMES.into_iter().map(Path::new).find(|&name| name != self.project).unwrap();
                volume.relocate(self.project, Some(other));
                self.project = other;
            }
            (Change::DamageJournal(thousandths), _) => {
                let journals = paths_with_extension(volume, "journal");
                let Some(index) = journals.last().and_then(|path| volume.find(path)) else { return After::AnyStep };
                let bytes = Arc::make_mut(&mut volume.files[index].bytes);
                let at = bytes.len() * thousandths / 1000;
                if let Some(byte) = bytes.get_mut(at) {
                    *byte = byte.wrapping_add(1);
                }
                return After::JournalDamaged;
            }
            (Change::FillDisk | Change::FreeDisk, _) => hardware.is_full = change == Change::FillDisk,
            _ => {}
        }
        drop(hardware);
        self.note_files(None);
        After::AnyStep
    }

    /// What users would get back if every editor were killed now. It works on copies of the disk.
    fn recover_everything(&self) -> Recovered {
        let mut recovered = Recovered::default();
        let files = LEVELS.map(|name| levels::read(&self.computer.hardware().volume, &self.project.join(name)));
        recovered.levels.extend(files.into_iter().flatten());
        let process = self.computer.after_killing_all().start_process();
        for recovery in self.find_journals(&process) {
            recovered.reported_damage |= recovery.damage.is_some();
            match levels::restored(&recovery) {
                Ok(values) => recovered.levels.push(values),
                Err(problems) => recovered.lacked_a_base |= problems.to_string().contains("another version"),
            }
        }
        recovered
    }
}

fn evidence_on(volume: &Volume) -> Evidence {
    volume.paths().filter_map(|path| Some((path.to_owned(), volume.file(path)?.bytes.clone()))).collect()
}
