//! A running game: its level, world, phase and clock.

mod clock;
mod game;
pub(crate) mod lifecycle;

use std::path::Path;
use std::time::Duration;

use clock::SpareTime;
pub use clock::{Clock, FIXED_STEP, MAX_STEPS_PER_TICK, STEPS_PER_SECOND};
pub use game::{Game, GameError, NoGame};
use lifecycle::{LIFECYCLE_TABLE, LifecycleEffect, LifecycleEvent, LifecycleRow};
pub use lifecycle::{Phase, Refusal};

use crate::content::project::{Level, unlisted_models};
use crate::format::problem::Problems;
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
    #[error("the game could not start: {}", crate::format::text::printable(&.0.to_string()))]
    Game(GameError),
}

/// Runs a [`Game`] on one level after another. It needs no window and no GPU.
///
/// A call that is refused, or fails, changes nothing.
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
    spare_time: SpareTime,
}

/// What one call brings with it, and what its effects hand to each other.
#[derive(Default)]
struct Call<'a> {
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

    /// For tests that change a row.
    #[doc(hidden)]
    pub fn with_tables(game: G, lifecycle: &'static [LifecycleRow], camera_table: &'static [CameraRow]) -> Self {
        let (level, world, clock, spare_time) = Default::default();
        Self { machine: Machine::new(lifecycle, Phase::Created), camera_table, game, level, world, clock, spare_time }
    }

    /// Holds this level, or [`LevelDocument`](crate::LevelDocument), in place of any other. Legal unless started.
    pub fn load(&mut self, level: impl Into<Level>) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Load, Call { level: Some(level.into()), ..Call::default() })
    }

    /// As [`load`](Self::load), from a level file, a project file or a project's folder.
    pub fn load_path(&mut self, path: impl AsRef<Path>) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Load, Call { path: Some(path.as_ref()), ..Call::default() })
    }

    /// Makes a new world of the level, and starts the game in it. Legal when Ready or Stopped.
    pub fn start(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Start, Call::default())
    }

    /// As [`start`](Self::start), and a renderer that has drawn `authored` keeps its meshes for the new world.
    /// An editor's Play loads `authored.to_document()` and then calls this.
    pub fn start_play(&mut self, authored: &mut SceneWorld) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Start, Call { meshes: Some(authored.meshes_for_play()), ..Call::default() })
    }

    /// Holds the world still. Legal when Running.
    pub fn pause(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Pause, Call::default())
    }

    /// Runs on. The time spent paused is not caught up. Legal when Paused.
    pub fn resume(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Resume, Call::default())
    }

    /// Runs one fixed step, and stays Paused. Legal when Paused.
    pub fn step(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Step, Call::default())
    }

    /// Drops the world, with all that the game did to it. Legal when Running or Paused.
    pub fn stop(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Stop, Call::default())
    }

    /// Says how much time has passed, and returns how many fixed steps ran for it: none unless Running.
    pub fn tick(&mut self, elapsed: Duration) -> u32 {
        let before = self.clock.steps();
        let ticked = self.call(LifecycleEvent::Tick, Call { elapsed, ..Call::default() });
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

    /// The level that is held.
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

    /// What a renderer needs of the world. A host that draws nothing never calls this.
    pub fn extract(&mut self) -> Option<RenderSceneSnapshot> {
        self.world_mut().map(RuntimeWorld::extract)
    }

    /// What the table says of an event now. The editor's Play buttons are enabled by this.
    #[doc(hidden)]
    pub fn allows(&self, event: LifecycleEvent) -> Result<(), Refusal> {
        self.machine.allows(event)
    }

    /// Fires the event and, if that began a transient phase, then the outcome of its work.
    fn call(&mut self, event: LifecycleEvent, mut call: Call) -> Result<(), LifecycleError> {
        let began_in = self.phase();
        let effects = self.machine.fire(event)?;
        let worked = self.carry_out(effects, &mut call);
        if matches!(self.phase(), Phase::Loading | Phase::Starting | Phase::Stopping) {
            let effects = self.machine.fire(match (&worked, began_in) {
                (Ok(()), _) => LifecycleEvent::Finished,
                (Err(_), Phase::Created) => LifecycleEvent::FailedFromCreated,
                (Err(_), Phase::Ready) => LifecycleEvent::FailedFromReady,
                (Err(_), _) => LifecycleEvent::FailedFromStopped,
            })?;
            self.carry_out(effects, &mut call)?;
        }
        worked
    }

    fn carry_out(&mut self, effects: &[LifecycleEffect], call: &mut Call) -> Result<(), LifecycleError> {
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
                LifecycleEffect::DropWorld => (self.world, self.spare_time) = Default::default(),
                LifecycleEffect::AdvanceByTime => {
                    (0..self.spare_time.steps_after(call.elapsed)).for_each(|_| self.run_step())
                }
                LifecycleEffect::AdvanceOneStep => self.run_step(),
            }
        }
        Ok(())
    }

    fn instantiate(&mut self, meshes: Option<MeshTable>) -> Result<(), LifecycleError> {
        let level = self.level.as_ref().ok_or(Refusal::NoLevel)?;
        let unlisted: Problems =
            unlisted_models(&level.document, level.project.as_ref()).into_iter().map(|(_, it)| it).collect();
        if !unlisted.is_empty() {
            return Err(level.path.iter().fold(unlisted, |problems, path| problems.in_file(path)).into());
        }
        self.world.insert(level.document.instantiate()).attach(level.project.clone(), meshes, self.camera_table);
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
