//! Says how a replay differs from its recording, and in which entity if the recorded hashes show that.

use super::format::{EntityHashes, LevelId, Line, RecordedEnding, State};
use super::state::{StateTracker, is_full, weight};
use super::witness::Witness;
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problem;
use crate::format::text::quoted;
use crate::game::action::{Action, ActionError, Outcome};
use crate::game::application::{Game, GameApplication, LifecycleError, error_summary};
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;

const UUID_HELP: &str = "make entities with `world.new_entity(name)`: `Entity::new` draws another UUID in each run";
const GENERAL_HELP: &str = "a run repeats only in the same build, with random numbers from `world.rng()`, and with no \
                            use of the system's clock or of a hash map's order";

/// The first way in which `seen` differs from `recorded`, in the order in which things happen in an action.
pub fn line_difference(
    recorded: &Line,
    seen: &Line,
    outcome: &Outcome,
    witness: &Witness,
    application: &GameApplication<impl Game>,
) -> Option<Problem> {
    let old_world = outcome.as_ref().ok().and_then(Option::as_ref);
    let after_step = || {
        let tracker = witness.previous_tracker.as_ref().or(witness.tracker.as_ref())?;
        let world = old_world.or(application.world())?;
        state_difference(recorded.state.as_ref()?, seen.state.as_ref()?, tracker, world)
    };
    let after_start = || {
        let (recorded, seen) = (recorded.started.as_ref()?, seen.started.as_ref()?);
        let problem = state_difference(recorded, seen, witness.tracker.as_ref()?, application.world()?)?;
        Some(Problem { message: format!("after the game's `start`, {}", problem.message), ..problem })
    };
    let problem = error_difference(recorded, outcome)
        .map(Problem::error)
        .or_else(after_step)
        .or_else(|| course_difference(recorded, seen, application).map(Problem::error))
        .or_else(after_start)?;
    Some(Problem { message: format!("the replay diverged at tick {}: {}", seen.tick, problem.message), ..problem })
}

pub fn level_difference(recorded: &LevelId, seen: &LevelId) -> Option<String> {
    let name = quoted(&seen.name);
    if recorded.fingerprint == seen.fingerprint {
        None
    } else if recorded.name == seen.name {
        Some(format!("the recording is of another level: {name} has changed since it was made"))
    } else {
        Some(format!("the recording is of another level: {}, not {name}", quoted(&recorded.name)))
    }
}

/// The only action that is recorded although it failed is a start.
fn error_difference(recorded: &Line, outcome: &Outcome) -> Option<String> {
    let failed_then = recorded.action == Action::Start && recorded.started.is_none();
    let cause = match outcome.as_ref().err()? {
        ActionError::Lifecycle(LifecycleError::Refused(refusal)) => refusal.to_string(),
        _ if failed_then => return None,
        ActionError::Lifecycle(LifecycleError::Level(problems)) => error_summary(problems),
        error => error.to_string(),
    };
    Some(format!("what was recorded cannot be done: {cause}"))
}

/// A difference in whether the game ended, changed level or began a new world.
fn course_difference(recorded: &Line, seen: &Line, application: &GameApplication<impl Game>) -> Option<String> {
    let course = |line: &Line| (line.ending, line.state.is_some(), line.level.is_some(), line.started.is_some());
    if course(recorded) == course(seen) {
        return level_difference(recorded.level.as_ref()?, seen.level.as_ref()?);
    }
    let now = match application.ending().filter(|_| seen.ending.is_some()) {
        Some(ending) => ending.to_string(),
        None => format!("the game {}", course_text(seen)),
    };
    Some(format!("in the recording the game {}, but now {now}", course_text(recorded)))
}

fn course_text(line: &Line) -> String {
    match (line.ending, &line.level, &line.started) {
        (Some(RecordedEnding::Quit { status }), ..) => format!("quit with status {status}"),
        (Some(RecordedEnding::Failed), ..) => "failed".to_owned(),
        (Some(RecordedEnding::Panicked), ..) => "panicked".to_owned(),
        (None, Some(level), _) => format!("changed to the level {}", quoted(&level.name)),
        (None, None, Some(_)) => "started a new world".to_owned(),
        (None, None, None) if line.action == Action::Start => "could not start".to_owned(),
        (None, None, None) if line.state.is_some() => "ran on".to_owned(),
        (None, None, None) => "ran no step".to_owned(),
    }
}

fn state_difference(recorded: &State, seen: &State, tracker: &StateTracker, world: &RuntimeWorld) -> Option<Problem> {
    if recorded.hash == seen.hash {
        return None;
    }
    let about = |uuid: EntityUuid, what: &str, help: &str| {
        let problem = match world.entity(uuid).or_else(|| tracker.level.entity(uuid)).map(EntityRef::name) {
            Some(name) => Problem::error(format!("the entity {} ({uuid}) {what}", quoted(name))).about(uuid, name),
            None => Problem { entity: Some(uuid), ..Problem::error(format!("the entity {uuid} {what}")) },
        };
        Some(problem.with_help(help))
    };
    let missing = first_lacking(&recorded.spawned, &seen.spawned);
    match (first_lacking(&seen.spawned, &recorded.spawned), missing) {
        (Some(uuid), Some(_)) => return about(uuid, "appeared under a UUID that the recording lacks", UUID_HELP),
        (Some(uuid), None) if is_full(&recorded.spawned) => return about(uuid, "appeared unexpectedly", UUID_HELP),
        (Some(uuid), None) => return about(uuid, "appeared, but did not in the recording", GENERAL_HELP),
        (None, Some(uuid)) => {
            let help = if is_full(&seen.spawned) { UUID_HELP } else { GENERAL_HELP };
            return about(uuid, "appeared in the recording, but not now", help);
        }
        (None, None) => {}
    }
    let culprit = first_different(&recorded.spawned, &seen.spawned)
        .or_else(|| first_different(&recorded.changed, &seen.changed))
        .or_else(|| only_different(recorded, tracker, world));
    if let Some(uuid) = culprit {
        return about(uuid, "is not as it was recorded", GENERAL_HELP);
    }
    let place = match recorded.checksums {
        Some(checksums) if checksums != tracker.checksums() => "in several entities that the recording does not list",
        _ => "in the random numbers, the UUIDs drawn or the level's settings, and in no entity",
    };
    Some(Problem::error(format!("the state differs {place}")).with_help(GENERAL_HELP))
}

/// The first entity of `list` that `other` lacks, and would not have left out for want of room.
fn first_lacking(list: &EntityHashes, other: &EntityHashes) -> Option<EntityUuid> {
    let had_room_for = |uuid: &EntityUuid| !is_full(other) || other.keys().next_back().is_some_and(|last| uuid < last);
    list.keys().copied().find(|uuid| !other.contains_key(uuid) && had_room_for(uuid))
}

fn first_different(recorded: &EntityHashes, seen: &EntityHashes) -> Option<EntityUuid> {
    let differs = |&(uuid, hash): &(&EntityUuid, _)| seen.get(uuid).is_some_and(|other| other != hash);
    let in_both = recorded.iter().find(differs).map(|(&uuid, _)| uuid);
    [in_both, first_lacking(recorded, seen), first_lacking(seen, recorded)].into_iter().flatten().min()
}

/// The entity that accounts for the difference in both checksums, if one alone does.
fn only_different(recorded: &State, tracker: &StateTracker, world: &RuntimeWorld) -> Option<EntityUuid> {
    let (then, now) = (recorded.checksums?, tracker.checksums());
    let [plain, weighted] = [0, 1].map(|sum| then[sum].0.wrapping_sub(now[sum].0));
    let changed = tracker.last_changes.iter().map(|&(uuid, _)| uuid);
    let mut candidates = changed.chain(world.entities().map(EntityRef::uuid));
    candidates.find(|&uuid| plain != 0 && plain.wrapping_mul(weight(uuid)) == weighted)
}
