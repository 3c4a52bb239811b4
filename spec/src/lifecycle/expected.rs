//! What a step calls for, read from its action and the state that it found. The invariants judge the rules by this, so
//! it shares no code with them.

use super::{Act, Action, Answer, Call, Deed, Ending, Game, Level, Lifecycle, Moment, Phase, Request, World};

type Step = crate::machine::Step<Lifecycle>;

/// The fixed step that must be a world's last.
#[derive(Clone, Copy)]
pub struct LastStep {
    /// How many steps of the same call come before it.
    pub earlier: u32,
    pub deed: Deed,
    pub next_start: Game,
}

/// How many fixed steps the host asked for.
pub fn due(step: &Step) -> u32 {
    match (step.before.phase, step.action) {
        (Phase::Running, Action::Elapse(steps)) => steps,
        (Phase::Running, Action::ElapseHalf) => step.before.world.is_some_and(|world| world.half_step).into(),
        (Phase::Running, Action::Act(Act { moment: Moment::Elapse { earlier, later }, .. })) => earlier + 1 + later,
        (Phase::Paused, Action::Call(Call::Step) | Action::Act(Act { moment: Moment::Step, .. })) => 1,
        _ => 0,
    }
}

/// The step in which the game acts, or after which its request from `start` is heard.
pub fn last_step(step: &Step) -> Option<LastStep> {
    let world = step.before.world.filter(|_| due(step) > 0)?;
    let Action::Act(Act { moment, deed, next_start }) = step.action else {
        return Some(LastStep { earlier: 0, deed: Deed::Ask(world.request?), next_start: Game::Starts });
    };
    let earlier = if let Moment::Elapse { earlier, .. } = moment { earlier } else { 0 };
    Some(LastStep { earlier, deed, next_start })
}

/// The ending that must follow `last`, or none if its world is to be replaced.
pub fn ending_due(step: &Step, last: LastStep) -> Option<Ending> {
    match last.deed {
        Deed::Panic => Some(Ending::Panicked),
        Deed::Fail | Deed::Ask(Request::Level(Level::Corrupt)) => Some(Ending::Failed),
        Deed::Ask(Request::Quit) => Some(Ending::Quit),
        Deed::Ask(Request::Restart | Request::Level(_)) => start_failure(step, last.next_start),
    }
}

/// How a start in this step must fail, if it must. A missing model is found before the game is started.
pub fn start_failure(step: &Step, game: Game) -> Option<Ending> {
    match game {
        _ if level_to_start(step) == Some(Level::UnknownAsset) => Some(Ending::Failed),
        Game::Fails | Game::Does(Deed::Fail) => Some(Ending::Failed),
        Game::Does(Deed::Panic) => Some(Ending::Panicked),
        Game::Starts | Game::Does(Deed::Ask(_)) => None,
    }
}

/// The level that the game asked for, if it can be read.
pub fn level_read(step: &Step) -> Option<Level> {
    match last_step(step)?.deed {
        Deed::Ask(Request::Level(level)) if level != Level::Corrupt => Some(level),
        _ => None,
    }
}

/// The level that a world made in this step must have.
pub fn level_to_start(step: &Step) -> Option<Level> {
    level_read(step).or(step.before.document.map(|document| document.level))
}

/// Whether the host loaded a level.
pub fn loaded(step: &Step) -> bool {
    matches!(step.action, Action::Call(Call::Load(_))) && step.answer == Answer::Done
}

/// What the game did in `start`, if a world that this step leaves must be a new one.
pub fn game_started(step: &Step) -> Option<Game> {
    match step.action {
        Action::Call(Call::Start(game)) if step.answer == Answer::Done => Some(game),
        _ => last_step(step).map(|last| last.next_start),
    }
}

/// The world that this step started, for the host or at the game's request.
pub fn started(step: &Step) -> Option<World> {
    game_started(step).and(step.after.world)
}
