//! The one player of a window: devices in, and smooth frames out.

use std::time::Duration;

use super::source::InputSource;
use super::{DeviceEvent, InputFeed, InputScript};
use crate::content::input::InputMap;
use crate::format::problem::Problems;
use crate::game::action::{Action, ActionError};
use crate::game::application::lifecycle::LifecycleEvent;
use crate::game::application::{Ending, Game, GameApplication, LifecycleError, Phase, Refusal, StepAccumulator};
use crate::game::presentation::{Inbox, Presenter};
use crate::game::replay::{Recorder, Recording};
use crate::level::scene::EarlierPoses;
use crate::level::startup_camera::ActiveCamera;
use crate::world::RuntimeWorld;
use crate::world::input::Input;
use crate::world::players::{Join, Player, PlayerId};
use crate::world::snapshot::RenderSceneSnapshot;

/// Drives an application for the person at a window. In each frame the host reports the [`event`](Self::event)s, calls
/// [`tick`](Self::tick) in place of the application's own, also while paused, then [`present`](Self::present), and
/// draws [`extract`](Self::extract) through [`view`](Self::view).
///
/// It lasts through the game's restarts and changes of level. Drop it when the game stops.
pub struct LocalPlayer {
    feed: InputFeed,
    source: InputSource,
    inbox: Inbox,
    accumulator: StepAccumulator,
    /// The poses before the last step. Frames are drawn between these and the world's.
    earlier: Option<EarlierPoses>,
    is_ejected: bool,
    recording: Recording,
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
        recorder: Option<Recorder>,
    ) -> Result<Self, ActionError> {
        let no_world = || LifecycleError::Refused(Refusal::NotStarted);
        let action = Action::join(app.world().ok_or_else(no_world)?, join);
        let mut recording = Recording::after_start(recorder, app);
        recording.perform(app, &action)?;
        Ok(Self {
            feed: app.world().and_then(InputFeed::of_newest_player).ok_or_else(no_world)?,
            source: InputSource::new(map),
            inbox: Inbox::default(),
            accumulator: StepAccumulator::default(),
            earlier: None,
            is_ejected: false,
            recording,
        })
    }

    /// Takes the input from a script, and not from the devices. They still capture and free the pointer.
    #[must_use]
    pub fn with_script(mut self, script: InputScript) -> Self {
        self.source.script = Some(script);
        self
    }

    /// The player's id in the world.
    pub fn id(&self) -> PlayerId {
        self.feed.player
    }

    /// Takes a device's report, for the next step.
    pub fn event(&mut self, event: DeviceEvent) {
        self.source.event(event);
    }

    /// Whether the host should hide the pointer and keep it in the window.
    pub fn wants_pointer(&self) -> bool {
        self.source.mapper.has_pointer() && !self.is_ejected
    }

    /// Captures or frees the pointer, as `Engage` and `Pause` do.
    pub fn set_pointer(&mut self, is_captured: bool) {
        self.source.mapper.set_pointer(is_captured);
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
        let outcome = self.recording.perform(app, action);
        self.follow(app);
        outcome.map(drop)
    }

    /// Why the recording has ended early, once. The game goes on without it.
    pub fn take_recording_problems(&mut self) -> Option<Problems> {
        self.recording.take_problems()
    }

    /// Runs the game's hook for this frame, and gives the game the messages that it sends. After an error, end the run.
    pub fn present(
        &mut self,
        app: &mut GameApplication<impl Game>,
        presenter: &mut Presenter,
        elapsed: Duration,
    ) -> Result<(), Ending> {
        let Some(world) = app.world() else { return Ok(()) };
        for message in presenter.run(world, self.id(), self.view(app), &mut self.inbox, elapsed)? {
            if let Err(error) = self.perform(app, &Action::Message { player: self.id(), message }) {
                presenter.note_lost_message(error);
            }
        }
        Ok(())
    }

    /// The player's view for this frame. It moves as [`extract`](Self::extract)'s poses do, and has already turned by
    /// the `Look` that the next step will get, so that the mouse answers in the same frame.
    pub fn view(&self, app: &GameApplication<impl Game>) -> Option<ActiveCamera> {
        let world = app.world()?;
        if app.phase() != Phase::Running {
            return world.view(self.id());
        }
        let fraction = self.accumulator.fraction();
        let mut view = world.view_turned(self.id(), self.source.unseen_look(fraction))?;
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
        let input = self.source.latch();
        let input = if self.is_ejected { Input::default() } else { input };
        self.inbox.note_input(&input);
        // Neither action can be refused: there is a world, and the feed has found the player in it.
        if let Some(action) = app.world().and_then(|world| self.feed.action(world, input)) {
            self.perform(app, &action).ok();
        }
        // What the game sent as it started would not outlast the step.
        self.collect_messages(app.world_mut());
        self.perform(app, &Action::Step).ok();
        self.collect_messages(app.world_mut());
    }

    fn collect_messages(&mut self, world: Option<&mut RuntimeWorld>) {
        let id = self.id();
        let outgoing = world.into_iter().flat_map(RuntimeWorld::take_outgoing);
        self.inbox.messages.extend(outgoing.filter(|(to, _)| to.is_none_or(|to| to == id)).map(|(_, message)| message));
    }

    /// Notices what the host or the game has done to the application: a pause, or an ejection.
    fn follow(&mut self, app: &GameApplication<impl Game>) {
        let is_running = app.phase() == Phase::Running;
        self.is_ejected = app.world().and_then(|world| world.player(self.id())).is_some_and(Player::is_ejected);
        self.source.set_idle(!is_running || self.is_ejected);
        if !is_running {
            self.earlier = None;
        }
    }
}
