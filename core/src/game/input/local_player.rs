//! The one player of a window: devices in, and smooth frames out.

use std::time::Duration;

use glam::DVec2;

use super::{DeviceEvent, InputFeed, InputScript, Mapper};
use crate::content::input::{InputMap, LOOK};
use crate::format::problem::Problems;
use crate::game::action::{Action, ActionError, Outcome};
use crate::game::application::lifecycle::LifecycleEvent;
use crate::game::application::{Game, GameApplication, LifecycleError, Phase, Refusal, StepAccumulator};
use crate::game::replay::Recorder;
use crate::level::scene::EarlierPoses;
use crate::level::startup_camera::ActiveCamera;
use crate::world::input::Input;
use crate::world::players::{Join, Player, PlayerId};
use crate::world::snapshot::RenderSceneSnapshot;

/// Drives an application for the person at a window. In each frame the host reports the [`event`](Self::event)s, calls
/// [`tick`](Self::tick) in place of the application's own, also while paused, and draws [`extract`](Self::extract)
/// through [`view`](Self::view).
///
/// It lasts through the game's restarts and changes of level. Drop it when the game stops.
pub struct LocalPlayer {
    feed: InputFeed,
    mapper: Mapper,
    script: Option<InputScript>,
    accumulator: StepAccumulator,
    /// The poses before the last step. Frames are drawn between these and the world's.
    earlier: Option<EarlierPoses>,
    /// Whether the game was last seen paused, or the player ejected. Presses and movements then do not build up.
    is_idle: bool,
    is_ejected: bool,
    recorder: Option<Recorder>,
    recording_problems: Option<Problems>,
}

impl LocalPlayer {
    /// Lets a player join the application's world.
    pub fn join(app: &mut GameApplication<impl Game>, join: Join, map: InputMap) -> Result<Self, ActionError> {
        Self::join_recorded(app, join, map, None)
    }

    /// Like [`join`](Self::join), and records the run. Begin the `recorder` just before the application starts, and
    /// call this just after.
    pub fn join_recorded(
        app: &mut GameApplication<impl Game>,
        join: Join,
        map: InputMap,
        mut recorder: Option<Recorder>,
    ) -> Result<Self, ActionError> {
        let no_world = || LifecycleError::Refused(Refusal::NotStarted);
        let action = Action::join(app.world().ok_or_else(no_world)?, join);
        let mut recording_problems = record(&mut recorder, &Action::Start, &Ok(None), app);
        action.perform(app)?;
        recording_problems = recording_problems.or(record(&mut recorder, &action, &Ok(None), app));
        Ok(Self {
            feed: app.world().and_then(InputFeed::of_newest_player).ok_or_else(no_world)?,
            mapper: Mapper::new(map),
            script: None,
            accumulator: StepAccumulator::default(),
            earlier: None,
            is_idle: false,
            is_ejected: false,
            recorder,
            recording_problems,
        })
    }

    /// Takes the input from a script, and not from the devices. They still capture and free the pointer.
    #[must_use]
    pub fn with_script(self, script: InputScript) -> Self {
        Self { script: Some(script), ..self }
    }

    /// The player's id in the world.
    pub fn id(&self) -> PlayerId {
        self.feed.player
    }

    /// Takes a device's report, for the next step.
    pub fn event(&mut self, event: DeviceEvent) {
        self.mapper.event(event);
        if self.is_idle {
            self.mapper.forget_unseen();
        }
    }

    /// Whether the host should hide the pointer and keep it in the window.
    pub fn wants_pointer(&self) -> bool {
        self.mapper.has_pointer() && !self.is_ejected
    }

    /// Captures or frees the pointer, as `Engage` and `Pause` do.
    pub fn set_pointer(&mut self, is_captured: bool) {
        self.mapper.set_pointer(is_captured);
    }

    /// Runs the steps that are due, as [`GameApplication::tick`] does, each with its own input. Returns how many ran.
    pub fn tick(&mut self, app: &mut GameApplication<impl Game>, elapsed: Duration) -> u32 {
        self.follow(app);
        if app.phase() != Phase::Running {
            return 0;
        }
        let steps_before = app.clock().steps();
        let due = self.accumulator.advance(elapsed);
        for remaining in (0..due).rev() {
            let world_before = app.world().map(|world| world.world_id());
            self.earlier = app.world().filter(|_| remaining == 0).map(|world| world.remember_poses());
            self.run_step(app);
            if app.world().map(|world| world.world_id()) != world_before {
                self.accumulator = StepAccumulator::default();
                self.earlier = None;
                break;
            }
        }
        (app.clock().steps() - steps_before) as u32
    }

    /// Runs one step of a paused game, with what is held now.
    pub fn step(&mut self, app: &mut GameApplication<impl Game>) -> Result<(), LifecycleError> {
        app.allows(LifecycleEvent::Step)?;
        self.follow(app);
        self.run_step(app);
        Ok(())
    }

    /// Leaves the pawn standing, and frees the pointer.
    pub fn eject(&mut self, app: &mut GameApplication<impl Game>) -> Result<(), ActionError> {
        self.perform(app, &Action::Eject { player: self.id() })
    }

    /// Takes the pawn again, and captures the pointer.
    pub fn return_to_pawn(&mut self, app: &mut GameApplication<impl Game>) -> Result<(), ActionError> {
        self.perform(app, &Action::Return { player: self.id() })?;
        self.set_pointer(true);
        Ok(())
    }

    /// Does something that a recording must hold, such as sending the game a command.
    pub fn perform(&mut self, app: &mut GameApplication<impl Game>, action: &Action) -> Result<(), ActionError> {
        let outcome = action.perform(app);
        if let Some(problems) = record(&mut self.recorder, action, &outcome, app) {
            self.recording_problems = Some(problems);
        }
        self.follow(app);
        outcome.map(drop)
    }

    /// Why the recording has ended early, once. The game goes on without it.
    pub fn take_recording_problems(&mut self) -> Option<Problems> {
        self.recording_problems.take()
    }

    /// The player's view for this frame. It moves as [`extract`](Self::extract)'s poses do, and has already turned by
    /// the `Look` that the next step will get, so that the mouse answers in the same frame.
    pub fn view(&self, app: &GameApplication<impl Game>) -> Option<ActiveCamera> {
        let world = app.world()?;
        if app.phase() != Phase::Running {
            return world.view(self.id());
        }
        let fraction = self.accumulator.fraction();
        let look = match &self.script {
            _ if self.is_ejected => DVec2::ZERO,
            Some(script) => script.peek().vector(LOOK) * fraction,
            None => self.mapper.unseen_look(fraction),
        };
        let mut view = world.view_turned(self.id(), look)?;
        let camera = world.entity(view.uuid)?;
        if let Some(blended) = self.earlier.as_ref().and_then(|earlier| earlier.blend(camera, fraction)) {
            let pawn = world.player(self.id()).and_then(Player::pawn);
            if [camera].into_iter().chain(camera.ancestors()).any(|entity| Some(entity.uuid()) == pawn) {
                view.pose.position += blended.position - camera.pose().position;
            } else {
                view.pose = blended * view.pose.relative_to(camera.pose());
            }
        }
        Some(view)
    }

    /// A snapshot whose poses lie between those of the last two steps, by the time since the last. While the game is
    /// paused they are the world's own.
    pub fn extract(&mut self, app: &mut GameApplication<impl Game>) -> Option<RenderSceneSnapshot> {
        self.follow(app);
        let mut snapshot = app.extract()?;
        if let Some(earlier) = &self.earlier {
            snapshot.interpolate(earlier, self.accumulator.fraction());
        }
        Some(snapshot)
    }

    fn run_step(&mut self, app: &mut GameApplication<impl Game>) {
        let from_devices = self.mapper.latch();
        let input = self.script.as_mut().map_or(from_devices, InputScript::latch);
        let input = if self.is_ejected { Input::default() } else { input };
        // Neither action can be refused: there is a world, and the feed has found the player in it.
        if let Some(action) = app.world().and_then(|world| self.feed.action(world, input)) {
            self.perform(app, &action).ok();
        }
        self.perform(app, &Action::Step).ok();
    }

    /// Notices what the host or the game has done to the application: a pause, or an ejection.
    fn follow(&mut self, app: &GameApplication<impl Game>) {
        let is_running = app.phase() == Phase::Running;
        self.is_ejected = app.world().and_then(|world| world.player(self.id())).is_some_and(Player::is_ejected);
        self.is_idle = !is_running || self.is_ejected;
        if self.is_idle {
            self.mapper.forget_unseen();
        }
        if !is_running {
            self.earlier = None;
        }
    }
}

/// Records an action, if there is a recorder. One that fails is dropped, and its problems are returned.
fn record(
    recorder: &mut Option<Recorder>,
    action: &Action,
    outcome: &Outcome,
    app: &GameApplication<impl Game>,
) -> Option<Problems> {
    let problems = recorder.as_mut()?.record(action, outcome, app).err()?;
    *recorder = None;
    Some(problems)
}
