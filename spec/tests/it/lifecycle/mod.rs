//! `GameApplication` against the lifecycle model.

pub mod application;
mod ids;
mod levels;

use std::panic::{AssertUnwindSafe, catch_unwind};

use application::Application;
use jarvig_core::internal::lifecycle::{LIFECYCLE_TABLE, LifecycleEvent};
use jarvig_core::{
    FIXED_STEP, Game, GameApplication, GameError, LevelDocument, LifecycleError, NoGame, Phase, Refusal, RuntimeWorld,
};
use jarvig_spec::lifecycle::Lifecycle;

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::sequences::{Endless, assert_long_sequences_conform};
use crate::harness::{assert_conforms, every_edge};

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
    let census =
        assert_every_row_matters(LIFECYCLE_TABLE, unreachable, &[], every_edge::<Application>(Lifecycle::BOUNDED));
    assert_eq!(census, Census { reached: 43, unreachable: 45, mutants: 200 });
}

/// A call holds `&mut self` throughout its transient phase, so no second call can come. And outcomes are fired only by
/// the call whose work they end.
fn unreachable(phase: Phase, event: LifecycleEvent) -> Option<Refusal> {
    use LifecycleEvent::*;
    let outcomes: &[_] = match phase {
        Phase::Loading => &[Finished, FailedFromCreated, FailedFromReady, FailedFromStopped],
        Phase::Starting => &[Finished, FailedFromReady, FailedFromStopped],
        Phase::Stopping => &[Finished],
        _ => &[],
    };
    match event {
        Load | Start | Pause | Resume | Step | Stop | Tick => (!outcomes.is_empty()).then_some(Refusal::Busy),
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
