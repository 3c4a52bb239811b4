//! Seven kinds of save, and what the disk may hold after each has gone well or badly.

use jarvig_core::internal::save::SAVE_TABLE;
use jarvig_spec::save::{Action, Content, GENERATIONS, Outage, Outcome, Request, Save, State};
use jarvig_spec::{Machine, Step};

use super::project::{Found, Project, Table, is_temporary};
use super::saver::Saver;
use super::simulated_disk::{Call, Saboteur};
use super::volume::{Change, Fate, Volume};
use crate::harness::{Subject, Verdict, agree, require};

/// A project, and a save that would succeed in it.
pub struct Scenario {
    pub name: &'static str,
    project: Project,
    pub request: Request,
    content: Content,
    /// What the model has on the disk before and after.
    old: Found,
    new: Found,
    /// The calls that the save makes when nothing goes wrong.
    pub calls: Vec<Call>,
}

pub fn scenarios() -> Vec<Scenario> {
    use Action::*;
    let [plain, linked_with_five_backups, never_saved] = <[State; 3]>::try_from(Save::BOUNDED.initial()).unwrap();
    let bare = |state: &State| State { namesake_backup: None, ..state.clone() };
    let crash = LosePower(Outage { renames_lost: 0, data_lands: false });
    let crashed_save = [Begin(Request::Save), Proceed, Proceed, crash];
    let failed_rename = [Begin(Request::Save), Proceed, Proceed, Proceed, Proceed, Fail];
    let autosave = [Begin(Request::Autosave), Proceed, Proceed, Proceed, Proceed, Proceed];
    vec![
        Scenario::new("a first save, into a new folder", &never_saved, &[], Request::Save),
        Scenario::new("a save with no Saved folder", &bare(&plain), &[], Request::Save),
        Scenario::new("a save through a link, after a crash", &linked_with_five_backups, &crashed_save, Request::Save),
        Scenario::new("a save after one that failed", &linked_with_five_backups, &failed_rename, Request::Save),
        Scenario::new("a save over a damaged level", &linked_with_five_backups, &[DamageOutside], Request::Overwrite),
        Scenario::new("a first autosave", &bare(&plain), &[], Request::Autosave),
        Scenario::new("a later autosave", &linked_with_five_backups, &autosave, Request::Autosave),
    ]
}

impl Scenario {
    fn new(name: &'static str, start: &State, prelude: &[Action], request: Request) -> Self {
        let mut saver = Saver::new(start, SAVE_TABLE);
        for &action in prelude {
            saver.follow(&Step::take(&saver.model, action, None)).unwrap();
        }
        let Saver { project, mut model, .. } = saver;
        let old = Found::in_model(&model);
        Save::apply(&mut model, Action::Begin(request), None);
        let content = model.job.unwrap().content;
        while Save::apply(&mut model, Action::Proceed, None).is_none() {}

        let mut scenario =
            Self { name, project, request, content, old, new: Found::in_model(&model), calls: Vec::new() };
        let mut calls = Vec::new();
        let recorded = scenario.run(SAVE_TABLE, &mut |call, _| {
            calls.push(call.clone());
            None
        });
        assert_eq!(recorded.unwrap().1, Outcome::Saved, "{name}");
        scenario.calls = calls;
        scenario
    }

    /// Saves in a copy of the project.
    pub fn run(&self, table: Table, saboteur: Saboteur) -> Result<(Project, Outcome), String> {
        let mut project = self.project.clone();
        project.save(self.request, self.content, table, saboteur).map(|outcome| (project, outcome))
    }

    pub fn left_no_litter(&self, project: &Project) -> bool {
        project.volume.paths().filter(|path| is_temporary(path)).all(|path| self.project.volume.node(path).is_some())
    }

    pub fn audit_and_retry(&self, project: Project, outcome: Outcome) -> Verdict {
        let found = Found::on(&project.volume);
        match outcome {
            Outcome::Saved | Outcome::SavedUnsynced => agree("the disk", &found, &self.new)?,
            _ => self.audit(&found, &[&self.old], true)?,
        }
        self.audit_outages(&project.volume, Some(outcome))?;
        self.retry(project)
    }

    /// Audits the volume after every outage there could be: each unsynced name lands or not, with each fate for data.
    pub fn audit_outages(&self, volume: &Volume, reported: Option<Outcome>) -> Verdict {
        let allowed: &[&Found] = match reported {
            Some(Outcome::Saved) => &[&self.new],
            Some(Outcome::SavedUnsynced) | None => &[&self.old, &self.new],
            Some(_) => &[&self.old],
        };
        // Whether a temporary name lands changes nothing that is audited, so those do not multiply the cases.
        let matters = |change: &Change| change.adds.iter().chain(&change.removes).any(|path| !is_temporary(path));
        let doubtful: Vec<_> = (0..volume.pending.len()).filter(|&at| matters(&volume.pending[at])).collect();
        for landing in 0..1_u32 << doubtful.len() {
            let lands = |at, _: &Change| doubtful.binary_search(&at).ok().is_none_or(|bit| landing >> bit & 1 == 1);
            for fate in [Fate::Lands, Fate::Vanishes, Fate::Tears] {
                let found = Found::on(&volume.after_outage(lands, fate));
                let in_order = (landing + 1).is_power_of_two();
                self.audit(&found, allowed, in_order).map_err(|why| format!("after an outage, {why}"))?;
            }
        }
        Ok(())
    }

    /// All but the backups must be wholly one of `allowed`. The backups may have been caught on the move.
    fn audit(&self, found: &Found, allowed: &[&Found], renames_in_order: bool) -> Verdict {
        let matches = |it: &&Found| *found == Found { backups: found.backups.clone(), ..(*it).clone() };
        if !allowed.iter().any(matches) {
            return Err(format!("the disk holds {found:?}, which is not one of {allowed:?}"));
        }
        if found.level != self.old.level {
            return agree("the backups of a level that was replaced", &found.backups, &self.new.backups);
        }
        let is_known = |backup| self.old.backups.contains(backup) || self.new.backups.contains(backup);
        require(found.backups.len() <= GENERATIONS && found.backups.iter().all(is_known), "a backup is damaged")?;
        // A disk that reorders the renames within one folder can cost a generation, though never the level.
        let mut still_wanted = self.old.backups.iter().filter(|backup| self.new.backups.contains(backup));
        require(!renames_in_order || still_wanted.all(|backup| found.backups.contains(backup)), "a backup was lost")
    }

    /// Whatever went wrong, the same save succeeds on a sound disk, for good, and leaves no litter.
    pub fn retry(&self, mut project: Project) -> Verdict {
        let was_saved = Found::on(&project.volume) == self.new;
        let outcome = project.save(self.request, self.content, SAVE_TABLE, &mut |_, _| None)?;
        agree("a second try", outcome, Outcome::Saved)?;
        let found = Found::on(&project.volume);
        // Saving twice makes a backup of the new level too.
        let backups = if was_saved { found.backups.clone() } else { self.new.backups.clone() };
        agree("the disk after a second try", found, Found { backups, ..self.new.clone() })?;
        let after_outage = Found::on(&project.volume.after_outage(|_, _| false, Fate::Vanishes));
        agree("the disk after a second try and an outage", after_outage, Found::on(&project.volume))?;
        require(!project.volume.paths().any(is_temporary), "a second try left litter")
    }
}
