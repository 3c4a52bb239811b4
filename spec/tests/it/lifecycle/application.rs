//! A real `GameApplication`, following the lifecycle model.

use std::time::Duration;

use jarvig_core::component::Transform;
use jarvig_core::internal::lifecycle::{LIFECYCLE_TABLE, LifecycleEvent, LifecycleRow};
use jarvig_core::internal::startup_camera::CAMERA_TABLE;
use jarvig_core::{EntityRef, FIXED_STEP, GameApplication, LevelDocument, LifecycleError, Refusal, RuntimeWorld};
use jarvig_spec::Step;
use jarvig_spec::lifecycle::{Action, Answer, Call, Change, Game, Level, Lifecycle, Moment, Phase, State, World};

pub use super::game::ObedientGame;
use super::game::model_ending;
use super::ids::Ids;
use super::levels::{ELSEWHERE, Fixture, VISITOR};
use crate::harness::{Subject, Verdict, agree, require};

/// A little over half a step, so that two of them make one.
pub const HALF_STEP: Duration = Duration::from_nanos(FIXED_STEP.as_nanos().div_ceil(2) as u64);

pub type App = GameApplication<ObedientGame>;

pub struct Application {
    pub app: App,
    /// The ids of every world so far, oldest first.
    ids: Vec<Ids>,
}

impl Subject for Application {
    type Model = Lifecycle;
    type Table = &'static [LifecycleRow];
    const TABLE: Self::Table = LIFECYCLE_TABLE;

    fn new(_: &State, table: Self::Table) -> Self {
        Self { app: App::with_tables(ObedientGame::default(), table, CAMERA_TABLE).catch_panics(), ids: Vec::new() }
    }

    fn follow(&mut self, step: &Step<Lifecycle>) -> Verdict {
        let result = act(&mut self.app, step.action);
        self.compare(step, result)
    }
}

pub fn act(app: &mut App, action: Action) -> Result<(), LifecycleError> {
    app.game_mut().start = None;
    app.game_mut().deed = None;
    match action {
        // One level comes as a document and the others from files, so that both ways in are taken.
        Action::Call(Call::Load(Level::Hall)) => {
            let fixture = Fixture::of(Level::Hall);
            let mut level = jarvig_core::Level::from(LevelDocument::parse(&fixture.bytes)?);
            // The levels that the game asks for lie beside it.
            level.path = Some(fixture.path.clone());
            app.load(level)?;
        }
        Action::Call(Call::Load(level)) => app.load_path(&Fixture::of(level).path)?,
        Action::Call(Call::Start(game)) => {
            app.game_mut().start = Some(game);
            app.start()?;
        }
        Action::Call(Call::Pause) => app.pause()?,
        Action::Call(Call::Resume) => app.resume()?,
        Action::Call(Call::Step) => app.step()?,
        Action::Call(Call::Stop) => app.stop()?,
        Action::Elapse(steps) => _ = app.tick(FIXED_STEP * steps),
        Action::ElapseHalf => _ = app.tick(HALF_STEP),
        Action::Act(act) => {
            app.game_mut().start = Some(act.next_start);
            match act.moment {
                Moment::Elapse { earlier, later } => {
                    app.game_mut().deed = Some((earlier, act.deed));
                    app.tick(FIXED_STEP * (earlier + 1 + later));
                }
                Moment::Step => {
                    app.game_mut().deed = Some((0, act.deed));
                    app.step()?;
                }
            }
        }
        Action::Change(change) => {
            let world = app.world_mut().ok_or(Refusal::NotStarted)?;
            let chair = world.named("Chair").next().map(EntityRef::handle);
            let changed = match change {
                Change::Spawn => world.spawn(VISITOR.clone()).map(drop),
                Change::Move => world.update(chair.unwrap(), |it: &mut Transform| it.translation = ELSEWHERE),
                Change::Destroy => world.destroy(chair.unwrap()),
            };
            changed.unwrap();
        }
    }
    Ok(())
}

/// The reason that a user should be given, if the model refuses `call`.
fn reason(phase: Phase, call: Call) -> Option<Refusal> {
    (!phase.allows(call)).then_some(match (phase, call) {
        (Phase::Created, Call::Start(_)) => Refusal::NoLevel,
        (Phase::Running | Phase::Paused, Call::Load(_) | Call::Start(_)) => Refusal::AlreadyStarted,
        (Phase::Running, _) => Refusal::NotPaused,
        (Phase::Paused, _) => Refusal::AlreadyPaused,
        _ => Refusal::NotStarted,
    })
}

/// Compares all that does not depend on which level is loaded.
pub fn compare_answer_and_phase(app: &App, step: &Step<Lifecycle>, result: Result<(), LifecycleError>) -> Verdict {
    let (answer, refusal) = match result {
        Ok(()) => (Answer::Done, None),
        Err(LifecycleError::Refused(refusal)) => (Answer::Refused, Some(refusal)),
        Err(_) => (Answer::Failed, None),
    };
    agree("the answer", answer, step.answer)?;
    if let Action::Call(call) = step.action {
        agree("the reason", refusal, reason(step.before.phase, call))?;
    }
    let state = &step.after;
    agree("the phase", format!("{:?}", app.phase()), format!("{:?}", state.phase))?;
    agree("the clock", app.clock().steps(), state.clock.into())?;
    agree("the ending", app.ending().map(model_ending).transpose()?, state.ending)?;
    agree("the world's tick", app.world().map(RuntimeWorld::tick), state.world.map(|world| world.tick.into()))
}

impl Application {
    pub fn compare(&mut self, step: &Step<Lifecycle>, result: Result<(), LifecycleError>) -> Verdict {
        compare_answer_and_phase(&self.app, step, result)?;
        self.compare_menu(step.after.phase)?;
        let retained = self.app.level().map(|level| level.document.to_bytes());
        let authored = step.after.document.map(|document| &Fixture::of(document.level).bytes);
        require(retained.as_ref() == authored, "the retained document is not the authored one, byte for byte")?;
        step.after.world.map_or(Ok(()), |world| self.compare_world(world))
    }

    /// The editor enables its buttons by asking, without calling.
    fn compare_menu(&self, phase: Phase) -> Verdict {
        let buttons = [
            (LifecycleEvent::Load, Call::Load(Level::Hall)),
            (LifecycleEvent::Start, Call::Start(Game::Starts)),
            (LifecycleEvent::Pause, Call::Pause),
            (LifecycleEvent::Resume, Call::Resume),
            (LifecycleEvent::Step, Call::Step),
            (LifecycleEvent::Stop, Call::Stop),
        ];
        for (event, call) in buttons {
            agree("a menu entry", (event, self.app.allows(event).err()), (event, reason(phase, call)))?;
        }
        agree("passing time", self.app.allows(LifecycleEvent::Tick), Ok(()))
    }

    fn compare_world(&mut self, model: World) -> Verdict {
        let world = self.app.world().ok_or("there is no world")?;
        let mut entities: Vec<_> = world.entities().map(EntityRef::to_entity).collect();
        entities.sort_by_key(|entity| entity.uuid);
        agree("the entities", entities, Fixture::of(model.level).entities(model.actors))?;

        // The game runs first in each step, so it sees the tick before that step is counted.
        let ticks_seen = self.app.game().ticks_seen.iter().copied();
        require(ticks_seen.eq(0..model.game_steps.into()), "the game did not run once in each step")?;
        // Materials are bound by a renderer, to what it extracts.
        agree("bound materials", world.was_extracted(), model.material_instances > 0)?;

        if self.ids.len() == model.ids as usize {
            self.ids.push(Ids::of(world));
        }
        let (current, earlier) = self.ids.split_last().ok_or("there are no ids")?;
        agree("this world's ids that resolve", current.resolving_in(world), Ids::KINDS)?;
        require(current.views[0] != current.views[1], "the two view frames are one")?;
        earlier.iter().try_for_each(|ids| {
            agree("an earlier world's ids that resolve", ids.resolving_in(world), 0)?;
            require(ids.views.iter().all(|view| !current.views.contains(view)), "a view frame outlived its world")
        })
    }
}
