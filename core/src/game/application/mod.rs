//! A running game: its level, world, phase and clock.
//!
//! A [`GameApplication`] owns the [`Game`], the loaded level and, once started, a [`RuntimeWorld`]. Each call that
//! changes it fires an event at [`LIFECYCLE_TABLE`], which either gives a [`Refusal`] or names the next [`Phase`] and
//! the effects to carry out. Loading, starting and stopping fire a second event, which reports how their work went.
//!
//! The application does not measure time. The host passes the elapsed time to [`GameApplication::tick`], which runs
//! the fixed steps that are due and counts them in the [`Clock`].

mod clock;
mod game;
pub(crate) mod lifecycle;

use std::path::Path;
use std::time::Duration;

use clock::StepAccumulator;
pub use clock::{Clock, FIXED_STEP, MAX_STEPS_PER_TICK, STEPS_PER_SECOND};
pub use game::{Game, GameError, NoGame};
use lifecycle::{LIFECYCLE_TABLE, LifecycleEffect, LifecycleEvent, LifecycleRow};
pub use lifecycle::{Phase, Refusal};

use crate::content::project::{Level, game_component_errors, unlisted_models};
use crate::format::problem::Problems;
use crate::format::text::printable;
use crate::level::startup_camera::{ActiveCamera, CAMERA_TABLE, CameraRow};
use crate::machine::Machine;
use crate::world::snapshot::RenderSceneSnapshot;
use crate::world::{MeshTable, RuntimeWorld, SceneWorld};

/// Why a call on a [`GameApplication`] did nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LifecycleError {
    /// The call is not legal in this phase.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The level could not be read, or names a model that its project lacks.
    #[error(transparent)]
    Level(#[from] Problems),
    /// The game's own [`start`](Game::start) failed.
    #[error("the game could not start: {}", printable(&.0.to_string()))]
    Game(GameError),
}

/// Runs a [`Game`] on one level after another. It needs no window and no GPU.
///
/// A call that is refused, or fails, leaves the phase, level, world and clock as they were.
///
/// ```
/// use jarvig_core::{FIXED_STEP, GameApplication, LevelDocument, NoGame, Phase};
///
/// let mut app = GameApplication::new(NoGame);
/// app.load(LevelDocument::lit("Yard"))?;
/// app.start()?;
/// app.tick(FIXED_STEP);
/// assert!(app.load(LevelDocument::lit("Cellar")).is_err(), "stop first");
///
/// app.stop()?;
/// app.load(LevelDocument::lit("Cellar"))?;
/// assert_eq!((app.phase(), app.clock().steps()), (Phase::Ready, 1));
/// # Ok::<(), jarvig_core::LifecycleError>(())
/// ```
pub struct GameApplication<G = Box<dyn Game>> {
    machine: Machine<Phase, LifecycleEvent, LifecycleEffect, Refusal>,
    camera_table: &'static [CameraRow],
    game: G,
    level: Option<Level>,
    world: Option<RuntimeWorld>,
    clock: Clock,
    accumulator: StepAccumulator,
}

/// The arguments of one call, and the values that its effects pass to each other.
#[derive(Default)]
struct CallData<'a> {
    path: Option<&'a Path>,
    level: Option<Level>,
    meshes: Option<MeshTable>,
    elapsed: Duration,
}

impl<G: Game> GameApplication<G> {
    /// An application with no level yet.
    pub fn new(game: G) -> Self {
        Self::with_tables(game, LIFECYCLE_TABLE, CAMERA_TABLE)
    }

    /// An application with other transition tables, for tests that change a row.
    #[doc(hidden)]
    pub fn with_tables(game: G, lifecycle: &'static [LifecycleRow], camera_table: &'static [CameraRow]) -> Self {
        Self {
            machine: Machine::new(lifecycle, Phase::Created),
            camera_table,
            game,
            level: None,
            world: None,
            clock: Clock::default(),
            accumulator: StepAccumulator::default(),
        }
    }

    /// Loads a [`Level`] or a [`LevelDocument`](crate::LevelDocument), replacing any other. Legal when Created, Ready
    /// or Stopped.
    pub fn load(&mut self, level: impl Into<Level>) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Load, CallData { level: Some(level.into()), ..CallData::default() })
    }

    /// Like [`load`](Self::load), but reads the level from a level file, a project file or a project's folder.
    pub fn load_path(&mut self, path: impl AsRef<Path>) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Load, CallData { path: Some(path.as_ref()), ..CallData::default() })
    }

    /// Creates a new world from the level, and starts the game in it. Legal when Ready or Stopped.
    pub fn start(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Start, CallData::default())
    }

    /// Like [`start`](Self::start), but a renderer that has drawn `authored` reuses its meshes for the new world.
    /// An editor's Play loads `authored.to_document()` and then calls this.
    pub fn start_play(&mut self, authored: &mut SceneWorld) -> Result<(), LifecycleError> {
        authored.lend_meshes(|meshes| {
            self.call(LifecycleEvent::Start, CallData { meshes: Some(meshes), ..CallData::default() })
        })
    }

    /// Pauses the game, so that ticks run no steps. Legal when Running.
    pub fn pause(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Pause, CallData::default())
    }

    /// Resumes the game. The time spent paused is not caught up. Legal when Paused.
    pub fn resume(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Resume, CallData::default())
    }

    /// Runs one fixed step, and stays Paused. Legal when Paused.
    pub fn step(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Step, CallData::default())
    }

    /// Drops the world, with every change that the game made to it. Legal when Running or Paused.
    pub fn stop(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Stop, CallData::default())
    }

    /// Advances the game by the time that has elapsed since the last tick, and returns how many fixed steps ran.
    ///
    /// It runs at most [`MAX_STEPS_PER_TICK`], and none unless Running. Time short of a step carries over.
    pub fn tick(&mut self, elapsed: Duration) -> u32 {
        let before = self.clock.steps();
        let ticked = self.call(LifecycleEvent::Tick, CallData { elapsed, ..CallData::default() });
        ticked.map_or(0, |()| (self.clock.steps() - before) as u32)
    }

    /// The current phase.
    pub fn phase(&self) -> Phase {
        self.machine.state()
    }

    /// The time simulated so far, in all worlds.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The loaded level.
    pub fn level(&self) -> Option<&Level> {
        self.level.as_ref()
    }

    /// The world, while Running or Paused.
    pub fn world(&self) -> Option<&RuntimeWorld> {
        self.world.as_ref()
    }

    /// The world, to change between steps.
    pub fn world_mut(&mut self) -> Option<&mut RuntimeWorld> {
        self.world.as_mut()
    }

    /// Your game.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Your game, to change between steps.
    pub fn game_mut(&mut self) -> &mut G {
        &mut self.game
    }

    /// The world's [`active_camera`](RuntimeWorld::active_camera).
    pub fn active_camera(&self) -> Option<ActiveCamera> {
        self.world()?.active_camera()
    }

    /// A snapshot of the world for a renderer, while Running or Paused. A host that draws nothing never calls this.
    pub fn extract(&mut self) -> Option<RenderSceneSnapshot> {
        self.world_mut().map(RuntimeWorld::extract)
    }

    /// Whether the event is legal in the current phase. The editor uses this to enable its Play buttons.
    #[doc(hidden)]
    pub fn allows(&self, event: LifecycleEvent) -> Result<(), Refusal> {
        self.machine.allows(event)
    }

    /// Fires the event and carries out its effects. If that began a transient phase, it then fires the outcome.
    fn call(&mut self, event: LifecycleEvent, mut call: CallData) -> Result<(), LifecycleError> {
        let began_in = self.phase();
        let effects = self.machine.fire(event)?;
        let result = self.carry_out(effects, &mut call);
        if matches!(self.phase(), Phase::Loading | Phase::Starting | Phase::Stopping) {
            let outcome = match (&result, began_in) {
                (Ok(()), _) => LifecycleEvent::Finished,
                (Err(_), Phase::Created) => LifecycleEvent::FailedFromCreated,
                (Err(_), Phase::Ready) => LifecycleEvent::FailedFromReady,
                (Err(_), _) => LifecycleEvent::FailedFromStopped,
            };
            let effects = self.machine.fire(outcome)?;
            self.carry_out(effects, &mut call)?;
        }
        result
    }

    fn carry_out(&mut self, effects: &[LifecycleEffect], call: &mut CallData) -> Result<(), LifecycleError> {
        for effect in effects {
            match effect {
                LifecycleEffect::ReadLevel => {
                    if let Some(path) = call.path {
                        call.level = Some(Level::open(path)?);
                    }
                }
                LifecycleEffect::RetainLevel => self.level = call.level.take(),
                LifecycleEffect::Instantiate => self.instantiate(call.meshes.take())?,
                LifecycleEffect::StartGame => {
                    let world = self.world.as_mut().ok_or(Refusal::NotStarted)?;
                    self.game.start(world).map_err(LifecycleError::Game)?;
                }
                LifecycleEffect::DropWorld => {
                    self.world = None;
                    self.accumulator = StepAccumulator::default();
                }
                LifecycleEffect::AdvanceByTime => {
                    for _ in 0..self.accumulator.advance(call.elapsed) {
                        self.run_step();
                    }
                }
                LifecycleEffect::AdvanceOneStep => self.run_step(),
            }
        }
        Ok(())
    }

    fn instantiate(&mut self, meshes: Option<MeshTable>) -> Result<(), LifecycleError> {
        let level = self.level.as_ref().ok_or(Refusal::NoLevel)?;
        let unlisted = unlisted_models(&level.document, level.project.as_ref());
        let mut problems: Problems = unlisted.into_iter().map(|(_, problem)| problem).collect();
        problems.extend(game_component_errors(&level.document, level.project.as_ref()));
        if !problems.is_empty() {
            if let Some(path) = &level.path {
                problems = problems.in_file(path);
            }
            return Err(problems.into());
        }
        let world = self.world.insert(level.document.instantiate());
        world.attach(level.project.clone(), meshes, self.camera_table);
        Ok(())
    }

    fn run_step(&mut self) {
        if let Some(world) = &mut self.world {
            self.game.step(world);
            world.finish_step();
        }
        self.clock.count_step();
    }
}
