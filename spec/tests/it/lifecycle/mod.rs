//! `GameApplication` against the lifecycle model.

pub mod application;
mod game;
mod ids;
mod levels;

use std::panic::{AssertUnwindSafe, catch_unwind};

use application::{Application, HALF_STEP};
use jarvig_core::internal::lifecycle::{LIFECYCLE_TABLE, LifecycleEvent, LifecycleRow};
use jarvig_core::internal::startup_camera::CAMERA_TABLE;
use jarvig_core::{
    FIXED_STEP, Game, GameApplication, GameError, LevelDocument, LifecycleError, NoGame, Phase, Refusal, RuntimeWorld,
};
use jarvig_spec::lifecycle::Lifecycle;

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{Verdict, agree, assert_conforms, every_edge};

impl Endless for Application {
    const MODEL: Lifecycle = Lifecycle::UNBOUNDED;
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge::<Application>(Lifecycle::BOUNDED), LIFECYCLE_TABLE);
}

#[test]
fn long_sequences_conform() {
    assert_long_sequences_conform::<Application>();
}

#[test]
fn every_row_matters() {
    let mut trials = every_edge::<Application>(Lifecycle::BOUNDED);
    for pauses in [false, true] {
        trials.push(Box::new(move |table| a_restart_drops_spare_time(table, pauses)));
    }
    let census = assert_every_row_matters(LIFECYCLE_TABLE, unreachable, &[], trials);
    assert_eq!(census, Census { reached: 56, unreachable: 96, mutants: 253 });
}

/// Spare time shows only in a later step, which a walk over every edge need not take.
fn a_restart_drops_spare_time(table: &'static [LifecycleRow], pauses: bool) -> Verdict {
    let mut app = GameApplication::with_tables(NoGame, table, CAMERA_TABLE);
    let mut run = || -> Result<u32, LifecycleError> {
        app.load(LevelDocument::new("Hall"))?;
        app.start()?;
        app.tick(HALF_STEP);
        app.world_mut().ok_or(Refusal::NotStarted)?.request_restart();
        if pauses {
            app.pause()?;
            app.step()?;
            app.resume()?;
        } else {
            app.tick(FIXED_STEP);
        }
        Ok(app.tick(HALF_STEP))
    };
    agree("the steps in half a step's time", run().ok(), Some(0))
}

/// A call holds `&mut self` throughout its transient phase, so no second call can come. And outcomes are fired only by
/// the call whose work they end, and a game raises events only in a step.
fn unreachable(phase: Phase, event: LifecycleEvent) -> Option<Refusal> {
    use LifecycleEvent::*;
    let outcomes: &[_] = match phase {
        Phase::Loading => {
            &[Finished, RequestedLevelRead, FailedFromCreated, FailedFromReady, FailedFromStopped, LevelChangeFailed]
        }
        Phase::Starting => {
            &[Finished, FinishedFromPaused, FailedFromReady, FailedFromStopped, RestartFailed, LevelChangeFailed]
        }
        Phase::Stopping => &[Finished],
        Phase::Running | Phase::Paused => &[GamePanicked, GameEnded, RestartRequested, LevelRequested],
        _ => &[],
    };
    let is_transient = matches!(phase, Phase::Loading | Phase::Starting | Phase::Stopping);
    match event {
        Load | Start | Pause | Resume | Step | Stop | Tick => is_transient.then_some(Refusal::Busy),
        _ => (!outcomes.contains(&event)).then_some(Refusal::NothingPending),
    }
}

/// The one way for a caller to see a transient phase.
#[test]
fn a_game_that_panics_in_start_leaves_every_call_refused() {
    struct Panics;
    impl Game for Panics {
        fn start(&mut self, _: &mut RuntimeWorld) -> Result<(), GameError> {
            panic!("a bug in the game");
        }
        fn step(&mut self, _: &mut RuntimeWorld) {}
    }
    let mut app = GameApplication::new(Panics);
    app.load(LevelDocument::new("Hall")).unwrap();
    catch_unwind(AssertUnwindSafe(|| app.start())).unwrap_err();

    let results =
        [app.load(LevelDocument::new("Yard")), app.start(), app.pause(), app.resume(), app.step(), app.stop()];
    assert!(results.iter().all(|result| matches!(result, Err(LifecycleError::Refused(Refusal::Busy)))));
    assert_eq!((app.tick(FIXED_STEP), app.phase()), (0, Phase::Starting));
}

/// The model counts in whole steps; a host's frames do not.
#[test]
fn a_second_of_any_frame_rate_is_sixty_steps() {
    for frames in [10, 25, 50, 125, 200, 1000] {
        let mut app = GameApplication::new(NoGame);
        app.load(LevelDocument::new("Hall")).unwrap();
        app.start().unwrap();
        let steps: u32 = (0..frames).map(|_| app.tick(std::time::Duration::from_secs(1) / frames)).sum();
        assert_eq!((steps, app.clock().steps()), (60, 60), "at {frames} frames a second");
    }
}
