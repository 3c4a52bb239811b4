//! A running game: its level, world, phase and clock.
//!
//! A [`GameApplication`] owns the [`Game`], the loaded level and, once started, a [`RuntimeWorld`]. Each call that
//! changes it fires an event at [`LIFECYCLE_TABLE`], which either gives a [`Refusal`] or names the next [`Phase`] and
//! the effects to carry out. Loading, starting and stopping fire a second event, which reports how their work went.
//! So does a step in which the game made a request or panicked, which is why every host treats those alike.
//!
//! The application does not measure time. The host passes the elapsed time to [`GameApplication::tick`], which runs
//! the fixed steps that are due and counts them in the [`Clock`].

mod clock;
mod effects;
mod ending;
mod game;
mod levels;
pub(crate) mod lifecycle;
pub(crate) mod table;

use std::path::Path;
use std::time::Duration;

pub(crate) use clock::StepAccumulator;
pub use clock::{Clock, FIXED_STEP, MAX_STEPS_PER_TICK, STEPS_PER_SECOND};
use effects::CallData;
pub use ending::Ending;
pub use ending::error_summary;
pub use game::{Game, GameError, NoGame};
use levels::AuthoredLevel;
pub(crate) use levels::{base_folder, open_requested};
use lifecycle::{LifecycleEffect, LifecycleEvent};
pub use lifecycle::{Phase, Refusal};
use serde_json::{Map, Value};
use table::{LIFECYCLE_TABLE, LifecycleRow};

use crate::content::project::Level;
use crate::format::problem::Problems;
use crate::format::text::printable;
use crate::level::startup_camera::{ActiveCamera, CAMERA_TABLE, CameraRow};
use crate::machine::Machine;
use crate::world::snapshot::RenderSceneSnapshot;
use crate::world::{RuntimeWorld, SaveFolder, SceneWorld};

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
    /// The game's own [`start`](Game::start) panicked, in an application that [catches](GameApplication::catch_panics)
    /// panics.
    #[error("the game could not start: it panicked: {}", printable(.0))]
    Panicked(String),
}

/// Runs a [`Game`] on one level after another. It needs no window and no GPU.
///
/// A call that is refused, or fails, leaves the phase, level, world and clock as they were.
///
/// After each step it acts on the game's [request](RuntimeWorld::pending_request). So a `tick` or a `step` can replace
/// the world and the level, or stop the game with an [`ending`](Self::ending).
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
    catches_panics: bool,
    pub(crate) saves: Saves,
    seed: u64,
    worlds_started: u64,
    /// How many times the host has started the game. Players last through restarts, but not from one run to the next.
    pub(crate) runs: u64,
    /// Set from [`start_play`](Self::start_play) until the game stops.
    authored: Option<AuthoredLevel>,
    ending: Option<Ending>,
    /// The status keys that the game had when it ended.
    last_status: Option<Map<String, Value>>,
}

/// Where an application keeps saved games.
pub(crate) enum Saves {
    /// In the user's folder for the loaded level's project.
    UsersOwn,
    Chosen(Option<SaveFolder>),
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
            catches_panics: false,
            saves: Saves::UsersOwn,
            seed: 0,
            worlds_started: 0,
            runs: 0,
            authored: None,
            ending: None,
            last_status: None,
        }
    }

    /// Makes a panic in the game an outcome, where it would otherwise unwind through the call.
    ///
    /// A step that panics is not counted, and stops the game with [`Ending::Panicked`]. A panic in [`Game::start`] is a
    /// failed start. Your game value may be left half changed, so its `start` should reset what it needs.
    #[must_use]
    pub fn catch_panics(mut self) -> Self {
        self.catches_panics = true;
        self
    }

    /// Sets the seed of the worlds' [random numbers](RuntimeWorld::rng). The default is 0.
    ///
    /// The first world gets exactly this seed. Each later one gets a seed derived from it and the number of worlds
    /// started so far, so a restart plays differently, and the whole run still repeats.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Keeps the game's [saved games](RuntimeWorld::save_game) in this folder, and not in the user's own.
    #[must_use]
    pub fn with_save_folder(mut self, folder: SaveFolder) -> Self {
        self.saves = Saves::Chosen(Some(folder));
        self
    }

    /// Gives the next world, and those after it, the seeds that they have in a new application. Returns the first.
    pub(crate) fn begin_run(&mut self) -> u64 {
        self.worlds_started = 0;
        self.seed
    }

    /// The folder of saved games for the loaded level.
    pub(crate) fn save_folder(&self) -> Option<SaveFolder> {
        match &self.saves {
            Saves::UsersOwn => SaveFolder::of(self.level()?.project.as_ref()?),
            Saves::Chosen(folder) => folder.clone(),
        }
    }

    /// Loads a [`Level`] or a [`LevelDocument`](crate::LevelDocument), replacing any other. Legal when Created, Ready
    /// or Stopped.
    pub fn load(&mut self, level: impl Into<Level>) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Load, &mut CallData { level: Some(level.into()), ..CallData::default() })
    }

    /// Like [`load`](Self::load), but reads the level from a level file, a project file or a project's folder.
    pub fn load_path(&mut self, path: impl AsRef<Path>) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Load, &mut CallData { path: Some(path.as_ref()), ..CallData::default() })
    }

    /// Creates a new world from the level, and starts the game in it. Legal when Ready or Stopped.
    pub fn start(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Start, &mut CallData::default())
    }

    /// Like [`start`](Self::start), but a renderer that has drawn `authored` reuses its meshes for the new world.
    /// An editor's Play loads `authored.to_document()` and then calls this.
    ///
    /// If the game later asks for the level at the loaded level's [`path`](Level::path), it gets this document again,
    /// and not the file.
    pub fn start_play(&mut self, authored: &mut SceneWorld) -> Result<(), LifecycleError> {
        authored.lend_meshes(|meshes| {
            self.call(LifecycleEvent::Start, &mut CallData { meshes: Some(meshes), ..CallData::default() })
        })
    }

    /// Pauses the game, so that ticks run no steps. Legal when Running.
    pub fn pause(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Pause, &mut CallData::default())
    }

    /// Resumes the game. The time spent paused is not caught up. Legal when Paused.
    pub fn resume(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Resume, &mut CallData::default())
    }

    /// Runs one fixed step, and stays Paused. Legal when Paused.
    pub fn step(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Step, &mut CallData::default())
    }

    /// Drops the world, with every change that the game made to it. Legal when Running or Paused.
    pub fn stop(&mut self) -> Result<(), LifecycleError> {
        self.call(LifecycleEvent::Stop, &mut CallData::default())
    }

    /// Advances the game by the time that has elapsed since the last tick, and returns how many fixed steps ran.
    ///
    /// It runs at most [`MAX_STEPS_PER_TICK`], and none unless Running. Time short of a step carries over. A step
    /// that replaces or ends the world is the last of its tick.
    pub fn tick(&mut self, elapsed: Duration) -> u32 {
        let before = self.clock.steps();
        let ticked = self.call(LifecycleEvent::Tick, &mut CallData { elapsed, ..CallData::default() });
        ticked.map_or(0, |()| (self.clock.steps() - before) as u32)
    }

    /// Runs one step, whether Running or Paused. If that replaced or ended the world, it returns the old world.
    pub(crate) fn run_one_step(&mut self) -> Result<Option<RuntimeWorld>, LifecycleError> {
        let event = if self.phase() == Phase::Running { LifecycleEvent::Tick } else { LifecycleEvent::Step };
        let mut call = CallData { elapsed: FIXED_STEP, ..CallData::default() };
        self.call(event, &mut call)?;
        Ok(call.dropped)
    }

    /// The current phase.
    pub fn phase(&self) -> Phase {
        self.machine.state()
    }

    /// How the game ended, if it did so by itself. This stays until the next successful start.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The game's [status keys](RuntimeWorld::set_status): the world's or, after an [`ending`](Self::ending), those
    /// that it ended with.
    pub fn status(&self) -> Option<&Map<String, Value>> {
        self.world().map(RuntimeWorld::status).or(self.last_status.as_ref())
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
}
