//! Trouble at each call that the real save makes, which is far finer than the model's stages.

use std::rc::Rc;
use std::time::Duration;

use jarvig_spec::save::{Content, Outcome, Request, Stage};

use super::project::{Found, Project, Table, is_temporary, write_outside};
use super::scenario::{Scenario, scenarios};
use super::simulated_disk::{BRIEF_LOCK, Call, DENIED, FULL, IO_ERROR, LOCKED, Operation, Trouble};
use super::volume::{Fate, USUAL_MODE, Volume};
use crate::harness::{Trial, Verdict, agree, require};

/// What another program writes in the middle of a save.
const INTRUSION: Content = Content::Whole(999);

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

/// Each call that writes the copy for the newest backup fails. No older backup may have moved to make room for it.
pub fn failed_backup_copies() -> Vec<Trial<Table>> {
    at_each_call(|scenario, struck, table| {
        let fills_copy = matches!(struck.operation, Operation::Create | Operation::Write | Operation::Sync);
        if struck.stage != Stage::BackUp || !fills_copy {
            return Ok(());
        }
        let mut before = None;
        let (project, _) = scenario.run(table, &mut |call, volume| {
            before.get_or_insert_with(|| Found::on(volume));
            (call.number == struck.number).then_some(FULL)
        })?;
        agree("the disk", Some(Found::on(&project.volume)), before)
    })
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

/// Another save of the same file has its temporary file open, and never finishes. This one leaves that alone, and waits
/// for as long as the manual says.
pub fn rival_saves() -> Vec<Trial<Table>> {
    at_each_call(|scenario, struck, table| {
        if (struck.operation, struck.stage) != (Operation::Create, Stage::Write) {
            return Ok(());
        }
        let rival = struck.path.with_extension("rival.tmp");
        let mut waited = Duration::ZERO;
        let (project, outcome) = scenario.run(table, &mut |call, volume| {
            if call.number == struck.number {
                volume.install_file(&rival, Vec::new(), USUAL_MODE);
                volume.files.last_mut()?.held = true;
            }
            waited = call.time;
            None
        })?;
        agree("the outcome", outcome, Outcome::Failed(Stage::Write))?;
        require(project.volume.node(&rival).is_some(), "the other save's file was deleted")?;
        require((2555..5110).contains(&waited.as_millis()), &format!("it waited for {waited:?}"))
    })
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

/// Another program's version is there for one call only. Whatever the save read then, it backs up what it replaces.
pub fn passing_intrusions() -> Vec<Trial<Table>> {
    at_each_call(|scenario, struck, table| {
        if matches!(struck.stage, Stage::Rename | Stage::SyncFolder) || scenario.request == Request::Autosave {
            return Ok(());
        }
        let mut original = None;
        let (mut project, outcome) = scenario.run(table, &mut |call, volume| {
            if let Some(content) = original.take() {
                write_outside(volume, content);
            }
            if call.number == struck.number && call.operation == Operation::Read {
                original = Found::on(volume).level.inspect(|_| write_outside(volume, INTRUSION));
            }
            None
        })?;
        if let Some(content) = original {
            write_outside(&mut project.volume, content);
        }
        require(matches!(outcome, Outcome::Saved | Outcome::ChangedOnDisk), &format!("it ended as {outcome:?}"))?;
        scenario.audit_and_retry(project, outcome)
    })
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
