//! What each action does to the application.

use super::{
    Act, Action, Actors, Answer, Call, Chair, Change, Deed, Document, Ending, Fault, Game, Level, Moment, Phase,
    Request, State, World,
};

impl State {
    pub(super) fn apply(&mut self, action: Action, fault: Option<Fault>) -> Answer {
        let time_passes = self.phase == Phase::Running || fault == Some(Fault::TimePassesWhilePaused);
        match action {
            Action::Call(call) => return self.call(call, fault),
            Action::Elapse(steps) if time_passes => self.advance(steps, fault),
            Action::ElapseHalf if time_passes => self.advance_half(fault),
            Action::Elapse(_) | Action::ElapseHalf => {}
            Action::Act(act) => return self.act(act, fault),
            Action::Change(change) => self.change(change, fault),
        }
        Answer::Done
    }

    fn call(&mut self, call: Call, fault: Option<Fault>) -> Answer {
        let unguarded = fault == Some(Fault::LoadWhileRunning) && matches!(call, Call::Load(_));
        if !self.phase.allows(call) && !unguarded {
            return Answer::Refused;
        }
        match call {
            Call::Load(level) => return self.load(level, fault),
            Call::Start(game) => return self.start(game, fault).map_or(Answer::Failed, |()| Answer::Done),
            Call::Pause => self.phase = Phase::Paused,
            Call::Resume => self.phase = Phase::Running,
            Call::Step => self.step(fault),
            Call::Stop => self.stop(fault),
        }
        Answer::Done
    }

    fn load(&mut self, level: Level, fault: Option<Fault>) -> Answer {
        let resting = std::mem::replace(&mut self.phase, Phase::Loading);
        if level == Level::Corrupt {
            self.phase = resting;
            match fault {
                Some(Fault::FailedLoadStaysLoading) => self.phase = Phase::Loading,
                Some(Fault::FailedLoadDropsLevel) => self.document = None,
                _ => {}
            }
            return Answer::Failed;
        }
        self.document = Some(Document { level, actors: Actors::default(), ids: None });
        self.phase = Phase::Ready;
        match fault {
            Some(Fault::ClockResetOnLoad) => self.clock = 0,
            Some(Fault::LoadClearsEnding) => self.ending = None,
            _ => {}
        }
        Answer::Done
    }

    /// The error is the ending that follows, if it was the game that asked for this start.
    fn start(&mut self, game: Game, fault: Option<Fault>) -> Result<(), Ending> {
        let resting = std::mem::replace(&mut self.phase, Phase::Starting);
        self.world = self.instantiate(fault);
        if let Err(ending) = self.start_game(game, fault) {
            self.world.take_if(|_| fault != Some(Fault::FailedStartKeepsWorld));
            self.phase = resting;
            match fault {
                Some(Fault::PanicInStartStaysStarting) if ending == Ending::Panicked => self.phase = Phase::Starting,
                Some(Fault::FailedStartSetsEnding) => self.ending = Some(ending),
                Some(Fault::FailedStartClearsEnding) => self.ending = None,
                _ => {}
            }
            return Err(ending);
        }
        self.id_batches += 1;
        self.phase = Phase::Running;
        self.ending.take_if(|_| fault != Some(Fault::StartKeepsEnding));
        Ok(())
    }

    fn start_game(&mut self, game: Game, fault: Option<Fault>) -> Result<(), Ending> {
        let world = self.world.as_mut().ok_or(Ending::Failed)?;
        match game {
            Game::Starts => {}
            Game::Does(Deed::Fail) if fault == Some(Fault::FailureInStartIgnored) => {}
            Game::Does(Deed::Ask(_)) if fault == Some(Fault::RequestInStartForgotten) => {}
            Game::Does(Deed::Ask(request)) => world.request = Some(request),
            Game::Fails | Game::Does(Deed::Fail) => return Err(Ending::Failed),
            Game::Does(Deed::Panic) => return Err(Ending::Panicked),
        }
        Ok(())
    }

    fn instantiate(&self, fault: Option<Fault>) -> Option<World> {
        let Document { level, actors, .. } = self.document.filter(|it| it.level != Level::UnknownAsset)?;
        let ids = self.id_batches;
        let mut world = World {
            level,
            actors,
            ids,
            tick: 0,
            game_steps: 0,
            half_step: false,
            request: None,
            view_frames: 2,
            material_instances: 0,
        };
        match fault {
            Some(Fault::TickStartsAtClock) => world.tick = self.clock,
            Some(Fault::IdsReused) => world.ids = 0,
            Some(Fault::ViewFramesDropped) => world.view_frames = 0,
            Some(Fault::StartBindsMaterials) => world.material_instances = 1,
            _ => {}
        }
        Some(world)
    }

    fn step(&mut self, fault: Option<Fault>) {
        self.advance(1, fault);
        match (fault, &mut self.world) {
            (Some(Fault::StepResumes), _) => self.phase = Phase::Running,
            (Some(Fault::GameSkippedInStep), Some(world)) => world.game_steps = world.game_steps.saturating_sub(1),
            _ => {}
        }
    }

    fn stop(&mut self, fault: Option<Fault>) {
        self.phase = Phase::Stopping;
        let dropped = self.world.take();
        self.phase = Phase::Stopped;
        match (fault, &mut self.document) {
            (Some(Fault::StopKeepsWorld), _) => self.world = dropped,
            (Some(Fault::StopSetsEnding), _) => self.ending = Some(Ending::Quit),
            (Some(Fault::ClockResetOnStop), _) => self.clock = 0,
            (Some(Fault::IdsSavedInDocument), Some(document)) => document.ids = dropped.map(|world| world.ids),
            _ => {}
        }
    }

    /// Runs steps in which the game only plays. A request from `start` makes the first of them the last.
    fn advance(&mut self, steps: u32, fault: Option<Fault>) {
        let request = self.world.and_then(|world| world.request);
        match request.filter(|_| steps > 0 && fault != Some(Fault::RequestInStartNeverHeard)) {
            Some(request) => self.last_step(Deed::Ask(request), Game::Starts, fault),
            None => self.count(steps),
        }
    }

    fn advance_half(&mut self, fault: Option<Fault>) {
        let Some(world) = &mut self.world else { return };
        world.half_step = !world.half_step;
        if !world.half_step {
            self.advance(1, fault);
        }
    }

    fn act(&mut self, act: Act, fault: Option<Fault>) -> Answer {
        let (earlier, later) = match (act.moment, self.phase) {
            (Moment::Elapse { earlier, later }, Phase::Running) => (earlier, later),
            (Moment::Elapse { .. }, _) => return Answer::Done,
            (Moment::Step, Phase::Paused) => (0, 0),
            (Moment::Step, _) => return Answer::Refused,
        };
        self.count(earlier);
        self.last_step(act.deed, act.next_start, fault);
        if fault == Some(Fault::StepsGoOnAfterDeed) {
            self.count(later);
        }
        Answer::Done
    }

    /// Runs the step in which `deed` is done, and what follows from it.
    fn last_step(&mut self, deed: Deed, next_start: Game, fault: Option<Fault>) {
        let finishes = match fault {
            Some(Fault::PanickedStepCounted) => true,
            Some(Fault::LastStepUncounted) => false,
            _ => deed != Deed::Panic,
        };
        self.count(finishes.into());
        match deed {
            Deed::Panic if fault == Some(Fault::PanicEndsAsFailure) => self.end(Ending::Failed, fault),
            Deed::Panic => self.end(Ending::Panicked, fault),
            Deed::Fail => self.end(Ending::Failed, fault),
            Deed::Ask(Request::Quit) => self.end(Ending::Quit, fault),
            Deed::Ask(Request::Restart) if fault == Some(Fault::RestartKeepsWorld) => {}
            Deed::Ask(Request::Restart) => self.replace(None, next_start, fault),
            Deed::Ask(Request::Level(level)) => self.replace(Some(level), next_start, fault),
        }
    }

    fn end(&mut self, ending: Ending, fault: Option<Fault>) {
        let dropped = self.world;
        self.stop(fault);
        self.ending = Some(ending);
        if fault == Some(Fault::EndingKeepsWorld) {
            self.world = dropped;
        }
    }

    /// Stops, loads `level` if there is one, and starts. The first of these to fail leaves its phase, and an ending.
    fn replace(&mut self, level: Option<Level>, game: Game, fault: Option<Fault>) {
        let before = *self;
        self.stop(fault);
        let level = level.filter(|_| fault != Some(Fault::RequestedLevelIgnored));
        let outcome = match level.map(|level| self.load(level, fault)) {
            Some(Answer::Failed) => Err(Ending::Failed),
            _ => self.start(game, fault),
        };
        match outcome {
            Ok(()) => self.phase = before.phase,
            Err(ending) => self.ending = Some(ending),
        }
        match (fault, &mut self.world) {
            (Some(Fault::RestartResumes), Some(_)) => self.phase = Phase::Running,
            (Some(Fault::RestartKeepsHalfStep), Some(world)) => {
                world.half_step = before.world.is_some_and(|it| it.half_step)
            }
            (Some(Fault::ClockResetOnRestart), _) => self.clock = 0,
            (Some(Fault::FailedRestartEndsReady), None) if level.is_none() => self.phase = Phase::Ready,
            (Some(Fault::FailedLevelEndsStopped), None) => self.phase = Phase::Stopped,
            (Some(Fault::UnreadableLevelDropsRetained), None) if level == Some(Level::Corrupt) => self.document = None,
            _ => {}
        }
    }

    fn count(&mut self, steps: u32) {
        let Some(world) = &mut self.world else { return };
        world.game_steps += steps;
        world.tick += steps;
        self.clock += steps;
    }

    fn change(&mut self, change: Change, fault: Option<Fault>) {
        let Some(World { actors, .. }) = &mut self.world else { return };
        match change {
            Change::Spawn => actors.spawned = true,
            Change::Move => actors.chair = Chair::Moved,
            Change::Destroy => actors.chair = Chair::Gone,
        }
        if let (Some(Fault::ChangesWriteBack), Some(document)) = (fault, &mut self.document) {
            document.actors = *actors;
        }
    }
}
