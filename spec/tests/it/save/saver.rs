//! The real save on the simulated disk, following the save model.
//!
//! The model saves a stage at a time and the core in one call. So the core waits until the model's save has ended, and
//! then runs on a disk that has been told to do what the model's did.

use jarvig_core::internal::save::SAVE_TABLE;
use jarvig_spec::Step;
use jarvig_spec::save::{Action, Job, Outage, Outcome, Save, Stage, State};

use super::project::{Found, LEVEL, Project, Table, is_temporary, level_file, mode_bits, write_outside};
use super::simulated_disk::{BRIEF_LOCK, Call, IO_ERROR, LOCKED, Operation};
use super::volume::{Change, Fate, Volume};
use crate::harness::{Subject, Verdict, agree, require};

pub struct Saver {
    pub project: Project,
    table: Table,
    /// The model, as far as it has been followed.
    pub model: State,
}

impl Subject for Saver {
    type Model = Save;
    type Table = Table;
    const TABLE: Self::Table = SAVE_TABLE;

    fn new(start: &State, table: Self::Table) -> Self {
        Self { project: Project::new(start), table, model: start.clone() }
    }

    fn follow(&mut self, step: &Step<Save>) -> Verdict {
        self.model.clone_from(&step.after);
        if step.after.job.is_some() {
            return Ok(());
        }
        if let Some(job) = step.before.job {
            let outcome = self.save(job, step.action)?;
            step.answer.map_or(Ok(()), |answer| agree("the outcome", outcome, answer))?;
        }
        let volume = &mut self.project.volume;
        match (step.action, step.after.level.file) {
            (Action::LosePower(outage), _) => self.project = Project::open(lose_power(volume, outage)),
            (Action::EditOutside | Action::DamageOutside, Some(file)) => write_outside(volume, file.content),
            (Action::Protect | Action::Unprotect, Some(file)) => {
                let index = volume.find(LEVEL.as_ref()).ok_or("there is no level")?;
                volume.files[index].mode = mode_bits(file.mode);
            }
            _ => {}
        }
        self.compare()
    }

    fn finish(mut self) -> Verdict {
        while self.model.job.is_some() {
            self.follow(&Step::take(&self.model, Action::Proceed, None))?;
        }
        Ok(())
    }
}

impl Saver {
    /// Runs the whole of a save that the model ended at `job.stage` with `last`.
    fn save(&mut self, job: Job, last: Action) -> Result<Outcome, String> {
        let mut struck = false;
        let mut saboteur = |call: &Call, _: &mut Volume| {
            // The stage is struck at its first call, but a failed write is more telling than a failed look around.
            let is_due = call.stage == job.stage
                && (last != Action::Fail || job.stage != Stage::Write || call.operation == Operation::Write);
            if job.waited && call.stage == Stage::Rename && call.time < BRIEF_LOCK {
                return Some(LOCKED);
            }
            let fails = match last {
                // After a failed sync of the folder the save tries another, which would put the rename beyond doubt.
                Action::Fail => is_due && (!struck || job.stage == Stage::SyncFolder),
                Action::LosePower(_) => is_due || struck,
                _ => false,
            };
            struck |= fails;
            fails.then_some(IO_ERROR)
        };
        self.project.save(job.request, job.content, self.table, &mut saboteur)
    }

    fn compare(&self) -> Verdict {
        let volume = &self.project.volume;
        agree("the disk", Found::on(volume), Found::in_model(&self.model))?;
        // The core may clear litter sooner than the model does.
        let litter = volume.paths().any(|path| is_temporary(path) && path.parent() == level_file(volume).parent());
        require(!litter || self.model.litter, "a temporary file was left beside the level")
    }
}

fn lose_power(volume: &Volume, outage: Outage) -> Volume {
    let lands = |at: usize, change: &Change| match &change.adds {
        // A temporary file is found again only if it was still there.
        Some(path) if is_temporary(path) => volume.node(path).is_some(),
        Some(path) => {
            let later = volume.pending[at + 1..].iter().filter(|later| later.adds.as_ref() == Some(path));
            later.count() >= outage.renames_lost
        }
        None => true,
    };
    volume.after_outage(lands, if outage.data_lands { Fate::Lands } else { Fate::Tears })
}
