//! What each call of the lifecycle does to spare time: the part of a fixed step that has accumulated.

use std::time::Duration;

use jarvig_core::{FIXED_STEP, GameApplication, LevelDocument, MAX_STEPS_PER_TICK, NoGame};

type Application = GameApplication<NoGame>;

const MILLISECOND: Duration = Duration::from_millis(1);
/// A step is 16.7 ms, so it takes this many more milliseconds with no spare time, and with 10 ms of it.
const WITH_NONE: usize = 17;
const WITH_TEN: usize = 7;

/// Running, with one step done and 10 ms to spare.
fn with_spare_time() -> Application {
    let mut app = GameApplication::new(NoGame);
    app.load(LevelDocument::new("Hall")).unwrap();
    app.start().unwrap();
    assert_eq!(app.tick(FIXED_STEP + 10 * MILLISECOND), 1);
    app
}

fn milliseconds_to_next_step(app: &mut Application) -> usize {
    (1..100).find(|_| app.tick(MILLISECOND) > 0).unwrap()
}

#[test]
fn spare_time_ends_with_its_world() {
    for (pauses_first, loads_another) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut app = with_spare_time();
        if pauses_first {
            app.pause().unwrap();
        }
        app.stop().unwrap();
        if loads_another {
            app.load(LevelDocument::new("Cellar")).unwrap();
        }
        app.start().unwrap();
        assert_eq!(milliseconds_to_next_step(&mut app), WITH_NONE);
        assert_eq!((app.clock().steps(), app.world().unwrap().tick()), (2, 1));
    }
}

#[test]
fn spare_time_outlasts_a_pause_and_single_steps() {
    for steps in 0..3 {
        let mut app = with_spare_time();
        app.pause().unwrap();
        assert_eq!(app.tick(5 * MILLISECOND), 0);
        for _ in 0..steps {
            app.step().unwrap();
        }
        app.resume().unwrap();
        assert_eq!(milliseconds_to_next_step(&mut app), WITH_TEN);
        assert_eq!(app.clock().steps(), 2 + steps);
    }
}

#[test]
fn a_refused_call_leaves_spare_time_alone() {
    let mut app = with_spare_time();
    app.load(LevelDocument::new("Cellar")).unwrap_err();
    app.start().unwrap_err();
    app.resume().unwrap_err();
    app.step().unwrap_err();
    assert_eq!(milliseconds_to_next_step(&mut app), WITH_TEN);
}

#[test]
fn time_without_a_world_is_not_saved_up() {
    let mut app = GameApplication::new(NoGame);
    app.tick(3 * MILLISECOND);
    app.load(LevelDocument::new("Hall")).unwrap();
    for _ready_then_stopped in 0..2 {
        app.tick(5 * MILLISECOND);
        app.start().unwrap();
        assert_eq!(milliseconds_to_next_step(&mut app), WITH_NONE);
        app.stop().unwrap();
    }
}

#[test]
fn a_tick_that_falls_behind_drops_its_spare_time_too() {
    let mut app = with_spare_time();
    assert_eq!(app.tick(FIXED_STEP * (MAX_STEPS_PER_TICK + 1)), MAX_STEPS_PER_TICK);
    assert_eq!(milliseconds_to_next_step(&mut app), WITH_NONE);
}
