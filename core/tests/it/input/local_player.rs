//! What a game sees of the person at a window, at any frame rate, and what a recording holds of it.

use std::time::Duration;

use jarvig_core::glam::DVec2;
use jarvig_core::internal::input::{DeviceEvent, InputMap, InputScript, Key, LocalPlayer, MouseButton, Recorder};
use jarvig_core::internal::replay::{Action, Reader, Replay};
use jarvig_core::{FIXED_STEP, Game, GameApplication, Join, LevelDocument, PawnKind, RuntimeWorld};
use proptest::prelude::*;

use super::{key, mouse, moved};

/// Counts what its steps see. It restarts on `Jump`, if it is told to.
#[derive(Debug, Default, PartialEq)]
struct Tally {
    presses: u32,
    releases: u32,
    look: DVec2,
    steps_moving: u32,
    restarts_on_jump: bool,
}

impl Game for Tally {
    fn step(&mut self, world: &mut RuntimeWorld) {
        let Some(player) = world.players().first() else { return };
        self.presses += u32::from(player.pressed("Use"));
        self.releases += u32::from(player.released("Use"));
        self.look += player.input().vector("Look");
        self.steps_moving += u32::from(player.input().vector("Move") != DVec2::ZERO);
        if self.restarts_on_jump && player.pressed("Jump") {
            world.request_restart();
        }
    }
}

struct Window {
    app: GameApplication<Tally>,
    player: LocalPlayer,
}

fn loaded(game: Tally, level: &LevelDocument) -> GameApplication<Tally> {
    let mut app = GameApplication::new(game).with_seed(7);
    app.load(level.clone()).unwrap();
    app
}

impl Window {
    fn new(pawn: PawnKind) -> Self {
        let mut app = loaded(Tally::default(), &LevelDocument::lit("Yard"));
        app.start().unwrap();
        let player = LocalPlayer::join(&mut app, Join::default().pawn(pawn), InputMap::default()).unwrap();
        Self { app, player }
    }

    fn send(&mut self, events: &[DeviceEvent]) {
        events.iter().for_each(|&event| self.player.event(event));
    }

    /// A press of `Use` and a movement of the mouse.
    fn fidget(&mut self) {
        self.send(&[key(Key::KeyF, true), moved(200.0, 0.0), key(Key::KeyF, false)]);
    }

    fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            self.player.tick(&mut self.app, FIXED_STEP);
        }
    }
}

#[derive(Clone, Debug)]
enum Happening {
    Frame(Duration),
    /// `Use` goes down if it is up, and up if it is down.
    Toggle,
    Mouse(i8, i8),
}

fn happening() -> impl Strategy<Value = Happening> {
    // From thousands of frames a second to a hitch of many steps.
    let micros = prop_oneof![0..2_000_u64, 2_000..40_000_u64, 40_000..400_000_u64];
    prop_oneof![
        2 => micros.prop_map(|micros| Happening::Frame(Duration::from_micros(micros))),
        2 => Just(Happening::Toggle),
        1 => any::<(i8, i8)>().prop_map(|(x, y)| Happening::Mouse(x, y)),
    ]
}

proptest! {
    #[test]
    fn each_press_and_each_movement_is_seen_exactly_once_at_any_frame_rate(
        happenings in prop::collection::vec(happening(), 0..60),
        restarts in any::<bool>(),
    ) {
        let mut window = Window::new(PawnKind::None);
        window.app.game_mut().restarts_on_jump = restarts;
        let (mut is_down, mut presses, mut pixels) = (false, 0, DVec2::ZERO);
        for happening in happenings {
            match happening {
                Happening::Frame(elapsed) => drop(window.player.tick(&mut window.app, elapsed)),
                Happening::Toggle if presses - window.app.game().presses == jarvig_core::limits::WAITING_PRESSES => {}
                Happening::Toggle => {
                    is_down = !is_down;
                    presses += u32::from(is_down);
                    window.send(&[key(Key::KeyF, is_down)]);
                }
                Happening::Mouse(x, y) => {
                    pixels += DVec2::new(x.into(), y.into());
                    window.send(&[moved(x.into(), y.into()), key(Key::Space, x > 0)]);
                }
            }
            prop_assert!(window.app.game().presses <= presses);
        }
        window.send(&[key(Key::KeyF, false)]);
        window.run(2 * presses + 2);
        let seen = window.app.game();
        prop_assert_eq!((seen.presses, seen.releases), (presses, presses));
        prop_assert!(seen.look.abs_diff_eq(pixels * 0.005, 1e-9), "{} of {pixels}", seen.look);
    }

    #[test]
    fn it_runs_the_steps_that_the_application_would(frames in prop::collection::vec(0..300_000_u64, 0..30)) {
        let [mut ours, mut plain] = [(); 2].map(|()| Window::new(PawnKind::None));
        for elapsed in frames.into_iter().map(Duration::from_micros) {
            prop_assert_eq!(ours.player.tick(&mut ours.app, elapsed), plain.app.tick(elapsed));
        }
    }
}

#[test]
fn nothing_piles_up_while_paused_and_a_single_step_sees_what_is_held() {
    let mut window = Window::new(PawnKind::Fly);
    assert!(window.player.step(&mut window.app).is_err(), "it is not paused");
    window.app.pause().unwrap();
    for _ in 0..3 {
        window.run(1);
        window.fidget();
    }
    window.send(&[key(Key::KeyW, true)]);
    window.player.step(&mut window.app).unwrap();
    window.send(&[key(Key::KeyW, false)]);
    window.fidget();
    window.app.resume().unwrap();
    window.run(5);
    assert_eq!(*window.app.game(), Tally { steps_moving: 1, ..Tally::default() });
    assert_eq!(window.app.clock().steps(), 6);
    window.fidget();
    window.run(2);
    assert_eq!((window.app.game().presses, window.app.game().look.x), (1, 1.0));
}

#[test]
fn an_ejected_player_gives_no_input_then_or_later() {
    let mut window = Window::new(PawnKind::Fly);
    window.send(&[key(Key::KeyW, true)]);
    window.run(1);
    window.player.eject(&mut window.app).unwrap();
    window.send(&[mouse(MouseButton::Left, true)]);
    assert!(!window.player.wants_pointer());
    window.run(3);
    window.fidget();
    window.send(&[DeviceEvent::FocusLost]);
    window.player.return_to_pawn(&mut window.app).unwrap();
    window.run(3);
    assert_eq!(*window.app.game(), Tally { steps_moving: 1, ..Tally::default() });
    assert!(window.player.wants_pointer());
}

#[test]
fn a_script_takes_the_place_of_the_devices_but_escape_still_frees_the_pointer() {
    let Window { app, player } = Window::new(PawnKind::Fly);
    let script = InputScript::parse(br#"{"tick": 3, "Move": [0, 1]}"#, &InputMap::default()).unwrap();
    let mut window = Window { app, player: player.with_script(script) };
    window.fidget();
    window.send(&[key(Key::Escape, true)]);
    assert_eq!(window.player.tick(&mut window.app, FIXED_STEP * 5), 5);
    assert_eq!(*window.app.game(), Tally { steps_moving: 2, ..Tally::default() });
    assert!(!window.player.wants_pointer());
}

#[test]
fn a_second_play_with_uneven_frames_a_restart_and_an_ejection_replays_in_a_new_application() {
    let folder = tempfile::tempdir().unwrap();
    let (path, level) = (folder.path().join("run"), LevelDocument::lit("Yard"));
    let game = || Tally { restarts_on_jump: true, ..Tally::default() };
    let mut app = loaded(game(), &level);
    app.start().unwrap();
    app.tick(FIXED_STEP * 3);
    assert!(Recorder::begin(&path, &mut app).is_err() && !path.exists(), "the game has begun already");
    app.stop().unwrap();

    let recorder = Recorder::begin(&path, &mut app).unwrap();
    app.start().unwrap();
    let join = Join::default().pawn(PawnKind::Walk);
    let player = LocalPlayer::join_recorded(&mut app, join, InputMap::default(), Some(recorder)).unwrap();
    let mut window = Window { app, player };
    for frame in 0..60_u32 {
        match frame {
            2 => window.send(&[key(Key::KeyW, true)]),
            10..20 => window.send(&[moved(f64::from(frame) / 3.0, -0.7)]),
            25 => window.send(&[key(Key::Space, true), key(Key::Space, false)]),
            35 => window.player.eject(&mut window.app).unwrap(),
            40 => window.player.return_to_pawn(&mut window.app).unwrap(),
            _ => {}
        }
        window.player.tick(&mut window.app, Duration::from_millis(u64::from(frame * 7 % 45)));
        window.player.extract(&mut window.app);
    }
    let hash = window.app.world().unwrap().state_hash();
    window.player.perform(&mut window.app, &Action::Leave { player: window.player.id() }).unwrap();
    window.run(2);
    assert_eq!(window.player.take_recording_problems(), None);
    assert_ne!(window.app.world().unwrap().state_hash(), hash);

    let text = std::fs::read_to_string(&path).unwrap();
    let inputs: Vec<&str> =
        text.lines().filter_map(|line| line.split_once(r#""input":"#)?.1.split('}').next()).collect();
    assert!(inputs.len() > 10 && inputs.windows(2).all(|pair| pair[0] != pair[1]), "only changes count: {inputs:?}");
    let (reader, header) = Reader::new(text.as_bytes()).unwrap();
    let mut again = loaded(game(), &level).with_seed(header.seed);
    let mut replay = Replay::new(reader, &header, again.level().unwrap()).unwrap();
    while let Some(replayed) = replay.advance(&mut again).unwrap() {
        assert_eq!(replayed.difference, None);
    }
    assert_eq!(again.game(), window.app.game());
    assert_eq!(again.world().unwrap().state_hash(), window.app.world().unwrap().state_hash());
}
