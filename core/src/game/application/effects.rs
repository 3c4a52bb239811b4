//! Fires a call's events at the lifecycle table, and carries out the effects that its rows name.

use std::path::Path;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::clock::StepAccumulator;
use super::levels::{AuthoredLevel, open_requested, places_of};
use super::lifecycle::{LifecycleEffect, LifecycleEvent};
use super::{Ending, Game, GameApplication, LifecycleError, Phase, Refusal};
use crate::content::project::Level;
use crate::task::catch_panic;
use crate::world::host::{HostRequest, bounded_text};
use crate::world::{MeshTable, RuntimeWorld, SavedGame};

/// The arguments of one call, and the values that its effects pass to each other.
#[derive(Default)]
pub(super) struct CallData<'a> {
    pub path: Option<&'a Path>,
    pub level: Option<Level>,
    pub meshes: Option<MeshTable>,
    pub elapsed: Duration,
    /// The first world that the call dropped. It lasts until the call returns, so that its last state can be read.
    pub dropped: Option<RuntimeWorld>,
    /// The event that the game raised in the call's last step.
    pub raised: Option<LifecycleEvent>,
    /// The path of the level that the game asked for.
    pub requested: Option<String>,
    /// The saved game that it asked for.
    pub saved: Option<SavedGame>,
    pub ending: Option<Ending>,
}

impl<G: Game> GameApplication<G> {
    /// Fires the host's event. Then it fires the outcome of a transient phase, or what the game raised in a step.
    pub(super) fn call(&mut self, event: LifecycleEvent, call: &mut CallData) -> Result<(), LifecycleError> {
        let began_in = self.phase();
        let effects = self.machine.fire(event)?;
        let result = self.carry_out(effects, call);
        if matches!(self.phase(), Phase::Loading | Phase::Starting | Phase::Stopping) {
            let outcome = match (&result, began_in) {
                (Ok(()), _) => LifecycleEvent::Finished,
                (Err(_), Phase::Created) => LifecycleEvent::FailedFromCreated,
                (Err(_), Phase::Ready) => LifecycleEvent::FailedFromReady,
                (Err(_), _) => LifecycleEvent::FailedFromStopped,
            };
            self.fire(outcome, call)?;
        } else if let Some(raised) = call.raised {
            self.follow_game(raised, call)?;
        }
        if self.world.is_none() {
            self.authored = None;
        }
        result
    }

    /// Fires an event that the game raised, and the outcome of each transient phase that follows.
    fn follow_game(&mut self, raised: LifecycleEvent, call: &mut CallData) -> Result<(), LifecycleError> {
        let began_in = self.phase();
        let effects = self.machine.fire(raised)?;
        let mut result = self.carry_out(effects, call);
        if result.is_ok() && self.phase() == Phase::Loading {
            let effects = self.machine.fire(LifecycleEvent::RequestedLevelRead)?;
            result = self.carry_out(effects, call);
        }
        let outcome = match &result {
            Ok(()) if (began_in, self.phase()) == (Phase::Paused, Phase::Starting) => {
                LifecycleEvent::FinishedFromPaused
            }
            Ok(()) => LifecycleEvent::Finished,
            Err(_) if raised == LifecycleEvent::LevelRequested => LifecycleEvent::LevelChangeFailed,
            Err(_) => LifecycleEvent::RestartFailed,
        };
        if let Err(error) = result {
            call.ending = Some(Ending::of_error(error));
        }
        self.fire(outcome, call)
    }

    fn fire(&mut self, event: LifecycleEvent, call: &mut CallData) -> Result<(), LifecycleError> {
        let effects = self.machine.fire(event)?;
        self.carry_out(effects, call)
    }

    fn carry_out(&mut self, effects: &[LifecycleEffect], call: &mut CallData) -> Result<(), LifecycleError> {
        for effect in effects {
            match effect {
                LifecycleEffect::ReadLevel => {
                    if let Some(path) = call.path {
                        call.level = Some(Level::open(path)?);
                    }
                }
                LifecycleEffect::ReadRequestedLevel => {
                    let current = self.level.as_ref().ok_or(Refusal::NoLevel)?;
                    let path = call.requested.as_deref().ok_or(Refusal::NothingPending)?;
                    let authored = self.authored.as_ref().map(|authored| &authored.level);
                    call.level = Some(open_requested(current, path, authored)?);
                }
                LifecycleEffect::RetainLevel => self.level = call.level.take(),
                LifecycleEffect::Instantiate => self.instantiate(call.meshes.take(), call.saved.take())?,
                LifecycleEffect::StartGame => self.start_game(call.dropped.as_ref())?,
                LifecycleEffect::DropWorld => {
                    let world = self.world.take();
                    call.dropped = call.dropped.take().or(world);
                    self.accumulator = StepAccumulator::default();
                }
                LifecycleEffect::AdvanceByTime => {
                    for _ in 0..self.accumulator.advance(call.elapsed) {
                        self.run_step(call);
                        if call.raised.is_some() {
                            break;
                        }
                    }
                }
                LifecycleEffect::AdvanceOneStep => self.run_step(call),
                LifecycleEffect::SetEnding => {
                    self.ending = call.ending.take();
                    self.last_status = call.dropped.as_ref().map(|world| world.status().clone());
                }
                LifecycleEffect::ClearEnding => {
                    self.ending = None;
                    self.last_status = None;
                }
            }
        }
        Ok(())
    }

    /// `lent_meshes` is given when Play begins.
    fn instantiate(&mut self, lent_meshes: Option<MeshTable>, saved: Option<SavedGame>) -> Result<(), LifecycleError> {
        let level = self.level.as_ref().ok_or(Refusal::NoLevel)?;
        level.check_playable()?;
        if let Some(meshes) = lent_meshes {
            self.authored = Some(AuthoredLevel { level: level.clone(), meshes });
        }
        // A world of any other level owns its meshes, so a renderer releases the authored ones before it draws it.
        let authored = self.authored.as_ref().filter(|authored| authored.level.path == level.path);
        let meshes = authored.map(|authored| authored.meshes.clone());
        let seed = match self.worlds_started {
            0 => self.seed,
            count => xxh3_64_with_seed(&count.to_le_bytes(), self.seed),
        };
        let places = places_of(level, self.save_folder());
        let world = self.world.insert(level.document.instantiate_with_seed(seed));
        world.attach(level.project.clone(), meshes, self.camera_table);
        world.set_places(places);
        if let Some(saved) = saved {
            saved.restore_into(world)?;
        }
        Ok(())
    }

    /// `replaced` is the world that the game asked to leave, whose players come along.
    fn start_game(&mut self, replaced: Option<&RuntimeWorld>) -> Result<(), LifecycleError> {
        let world = self.world.as_mut().ok_or(Refusal::NotStarted)?;
        let started = run_game(self.catches_panics, || self.game.start(world)).map_err(LifecycleError::Panicked)?;
        if let Some(HostRequest::Fail(message)) = world.pending_request() {
            return Err(LifecycleError::Game(message.as_str().into()));
        }
        started.map_err(LifecycleError::Game)?;
        if let Some(replaced) = replaced {
            world.take_players_of(replaced).map_err(|error| LifecycleError::Game(error.into()))?;
        }
        world.prepare_physics();
        self.worlds_started += 1;
        self.runs += u64::from(replaced.is_none());
        Ok(())
    }

    /// Runs one step, and notes in `call` any event that the game raised in it.
    fn run_step(&mut self, call: &mut CallData) {
        let Some(world) = &mut self.world else { return };
        world.begin_step();
        if let Err(message) = run_game(self.catches_panics, || self.game.step(world)) {
            call.ending = Some(Ending::Panicked(message));
            call.raised = Some(LifecycleEvent::GamePanicked);
            return;
        }
        world.finish_step();
        self.clock.count_step();
        let Some(request) = world.pending_request() else { return };
        call.raised = Some(match request {
            HostRequest::Restart => LifecycleEvent::RestartRequested,
            HostRequest::Level(path) => {
                call.requested = Some(path.clone());
                LifecycleEvent::LevelRequested
            }
            HostRequest::Restore(saved) => {
                call.saved = Some(saved.clone());
                call.requested = world.other_level_of(saved).map(|_| saved.level_path().to_owned());
                if call.requested.is_some() { LifecycleEvent::LevelRequested } else { LifecycleEvent::RestartRequested }
            }
            HostRequest::Quit(status) => {
                call.ending = Some(Ending::Quit(*status));
                LifecycleEvent::GameEnded
            }
            HostRequest::Fail(message) => {
                call.ending = Some(Ending::Failed(message.clone()));
                LifecycleEvent::GameEnded
            }
        });
    }
}

/// Calls the game's code. The error is the message of a panic that was caught.
fn run_game<T>(catches_panics: bool, code: impl FnOnce() -> T) -> Result<T, String> {
    if catches_panics { catch_panic(code).map_err(bounded_text) } else { Ok(code()) }
}
