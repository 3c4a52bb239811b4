//! Trouble at each call that the real save makes, which is far finer than the model's stages.

use std::rc::Rc;
use std::time::Duration;

use jarvig_core::internal::save::SAVE_TABLE;
use jarvig_spec::save::{Action, Content, GENERATIONS, Outage, Outcome, Request, Save, Stage, State};
use jarvig_spec::{Machine, Step};

use super::project::{Found, Project, Table, is_temporary, write_outside};
use super::saver::Saver;
use super::simulated_disk::{BRIEF_LOCK, Call, DENIED, FULL, IO_ERROR, LOCKED, Operation, Saboteur, Trouble};
use super::volume::{Change, Fate, Volume};
use crate::harness::{Subject, Trial, Verdict, agree, require};

/// What another program writes in the middle of a save.
const INTRUSION: Content = Content::Whole(999);

/// A project, and a save that would succeed in it.
pub struct Scenario {
    name: &'static str,
    project: Project,
    request: Request,
    content: Content,
    /// What the model has on the disk before and after.
    old: Found,
    new: Found,
    /// The calls that the save makes when nothing goes wrong.
    calls: Vec<Call>,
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

/// Trials of every scenario, one for each of its calls.
fn at_each_call(check: impl Fn(&Scenario, &Call, Table) -> Verdict + Copy + 'static) -> Vec<Trial<Table>> {
    let trials_of = |scenario: Rc<Scenario>| {
        scenario.calls.clone().into_iter().map(move |call| {
            let scenario = scenario.clone();
            let place = move |why, name, call: &Call| format!("{why}\n  in {name}, at {call:?}");
            Box::new(move |table| check(&scenario, &call, table).map_err(|why| place(why, scenario.name, &call)))
                as Trial<_>
        })
    };
    scenarios().into_iter().map(Rc::new).flat_map(trials_of).collect()
}

/// Each call fails in each way: once, and from then on.
pub fn failures() -> Vec<Trial<Table>> {
    let cases = [FULL, IO_ERROR, DENIED].into_iter().flat_map(|trouble| [(trouble, false), (trouble, true)]);
    let trials_of = |(trouble, persists): (Trouble, bool)| {
        at_each_call(move |scenario, struck, table| {
            let fails = |call: &Call| call.number == struck.number || (persists && call.number > struck.number);
            let (project, outcome) = scenario.run(table, &mut |call, _| fails(call).then_some(trouble))?;
            let expected = match struck.operation {
                Operation::ProbeWrite if trouble == DENIED => Outcome::ReadOnly,
                // Litter that cannot be cleared is no reason to refuse someone's work.
                Operation::IsHeld | Operation::Remove if !persists => Outcome::Saved,
                _ => failed_at(struck.stage),
            };
            agree("the outcome", outcome, expected)?;
            require(persists || expected == Outcome::Saved || scenario.left_no_litter(&project), "litter was left")?;
            scenario.audit_and_retry(project, outcome)
        })
    };
    cases.flat_map(trials_of).collect()
}

/// Writes are short from each call on, and then the disk may fill up.
pub fn short_writes() -> Vec<Trial<Table>> {
    let trials_of = |fills_up: bool| {
        at_each_call(move |scenario, struck, table| {
            let (mut first_short, mut full_at) = (None, None);
            let (project, outcome) = scenario.run(table, &mut |call, _| {
                if call.number < struck.number || call.operation != Operation::Write {
                    return None;
                }
                if fills_up && *first_short.get_or_insert(call.number) < call.number {
                    full_at = Some(call.stage);
                }
                Some(full_at.map_or(Trouble::ShortWrite, |_| FULL))
            })?;
            agree("the outcome", outcome, full_at.map_or(Outcome::Saved, Outcome::Failed))?;
            scenario.audit_and_retry(project, outcome)
        })
    };
    [false, true].into_iter().flat_map(trials_of).collect()
}

/// Another program holds each file, for a moment or for good.
pub fn locks() -> Vec<Trial<Table>> {
    let trials_of = |held_for: Duration| {
        at_each_call(move |scenario, struck, table| {
            let (project, outcome) =
                scenario.run(table, &mut |call, _| locked(call, struck, held_for).then_some(LOCKED))?;
            let expected = match struck.operation {
                Operation::IsHeld | Operation::Remove => Outcome::Saved,
                _ if held_for == BRIEF_LOCK && is_retried(struck) => Outcome::Saved,
                _ => failed_at(struck.stage),
            };
            agree("the outcome", outcome, expected)?;
            let could_clear = !matches!(struck.operation, Operation::IsHeld | Operation::Remove);
            require(!could_clear || scenario.left_no_litter(&project), "litter was left")?;
            if outcome == Outcome::Saved && could_clear {
                require(!project.volume.paths().any(is_temporary), "litter was not cleared")?;
            }
            scenario.audit_and_retry(project, outcome)
        })
    };
    [BRIEF_LOCK, Duration::MAX].into_iter().flat_map(trials_of).collect()
}

/// Another program writes the level just before each call, or while it has that call locked out.
pub fn intrusions() -> Vec<Trial<Table>> {
    let trials_of = |with_lock: bool| {
        at_each_call(move |scenario, struck, table| {
            // No file system can compare and rename in one step, so a write in the instant between them is lost.
            let is_too_late = struck.stage == Stage::SyncFolder || (struck.stage == Stage::Rename && !with_lock);
            if is_too_late || scenario.request == Request::Autosave || (with_lock && !is_retried(struck)) {
                return Ok(());
            }
            let (project, outcome) = scenario.run(table, &mut |call, volume| {
                let is_locked = with_lock && locked(call, struck, BRIEF_LOCK);
                if call.number == struck.number {
                    write_outside(volume, INTRUSION);
                }
                is_locked.then_some(LOCKED)
            })?;
            let found = Found::on(&project.volume);
            if scenario.request == Request::Overwrite && outcome == Outcome::Saved {
                return agree("the newest backup", found.backups.first(), Some(&INTRUSION));
            }
            agree("the outcome and the level", (outcome, found.level), (Outcome::ChangedOnDisk, Some(INTRUSION)))?;
            require(scenario.left_no_litter(&project), "litter was left")
        })
    };
    [false, true].into_iter().flat_map(trials_of).collect()
}

/// Power is lost before each call, and after the last. `planted` may add a fault of its own to a call.
pub fn outages(planted: fn(&Call, &mut Volume)) -> Vec<Trial<Table>> {
    let trial_of = |scenario: Scenario| {
        Box::new(move |table| {
            let mut moments = Vec::new();
            let (project, outcome) = scenario.run(table, &mut |call, volume| {
                planted(call, volume);
                moments.push((call.clone(), volume.clone()));
                None
            })?;
            for (call, volume) in moments {
                let place = |why| format!("{why}\n  in {}, with power lost at {call:?}", scenario.name);
                scenario.audit_outages(&volume, None).map_err(place)?;
                let restarted = Project::open(volume.after_outage(|_, _| true, Fate::Tears));
                scenario.retry(restarted).map_err(place)?;
            }
            agree("the outcome", outcome, Outcome::Saved)?;
            scenario.audit_and_retry(project, outcome).map_err(|why| format!("{why}\n  after {}", scenario.name))
        }) as Trial<_>
    };
    scenarios().into_iter().map(trial_of).collect()
}

fn failed_at(stage: Stage) -> Outcome {
    if stage == Stage::SyncFolder { Outcome::SavedUnsynced } else { Outcome::Failed(stage) }
}

/// From the struck call on, calls like it are locked out until the save has slept for `held_for`.
fn locked(call: &Call, struck: &Call, held_for: Duration) -> bool {
    let is_alike = (call.operation, call.stage) == (struck.operation, struck.stage);
    call.number >= struck.number && is_alike && call.time < held_for
}

/// Nobody else can hold the new level's own temporary file, and a sync that failed must not be trusted a second time.
fn is_retried(call: &Call) -> bool {
    let fills_new_level =
        call.stage == Stage::Write && matches!(call.operation, Operation::SetAccess | Operation::Write);
    !fills_new_level && !matches!(call.stage, Stage::Sync | Stage::SyncFolder)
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
    fn run(&self, table: Table, saboteur: Saboteur) -> Result<(Project, Outcome), String> {
        let mut project = self.project.clone();
        project.save(self.request, self.content, table, saboteur).map(|outcome| (project, outcome))
    }

    fn left_no_litter(&self, project: &Project) -> bool {
        project.volume.paths().filter(|path| is_temporary(path)).all(|path| self.project.volume.node(path).is_some())
    }

    fn audit_and_retry(&self, project: Project, outcome: Outcome) -> Verdict {
        let found = Found::on(&project.volume);
        match outcome {
            Outcome::Saved | Outcome::SavedUnsynced => agree("the disk", &found, &self.new)?,
            _ => self.audit(&found, &[&self.old], true)?,
        }
        self.audit_outages(&project.volume, Some(outcome))?;
        self.retry(project)
    }

    /// Audits the volume after every outage there could be: each unsynced name lands or not, with each fate for data.
    fn audit_outages(&self, volume: &Volume, reported: Option<Outcome>) -> Verdict {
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
    fn retry(&self, mut project: Project) -> Verdict {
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
