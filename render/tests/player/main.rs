//! `jarvig-player` in a real window, worked with a real pointer and keyboard.
//!
//! Each run is recorded. The recording shows what the game was given, and replaying it shows where the pawn went.

mod command_line;
mod connected;
mod desktop;

use std::fs;
use std::process::ExitCode;

use image::RgbImage;
use jarvig_core::glam::{DVec2, DVec3};
use jarvig_core::server::Server;
use jarvig_core::{Edit, Game, Input, Level, Pose, RuntimeWorld, SceneWorld};

use self::desktop::{Desktop, SCREEN, WINDOW, stock_player};

/// The default binding of the mouse.
const RADIANS_PER_PIXEL: f64 = 0.005;
const CAPTURED: &str = "Escape frees the mouse";
const FREE: &str = "click to play";

/// Notes the player's view in each step, and changes nothing.
struct Onlooker<'a>(&'a mut Vec<Pose>);

impl Game for Onlooker<'_> {
    fn step(&mut self, world: &mut RuntimeWorld) {
        self.0.extend(world.view(world.players()[0].id()).map(|view| view.pose));
    }
}

/// Has the server replay the run, which checks each step's hash. Returns the first view and the last.
fn replay(desktop: &Desktop) -> [Pose; 2] {
    let mut views = Vec::new();
    let recording = desktop.path("run.jarvigreplay");
    let paths = [desktop.project.path(), &recording].map(|path| path.to_str().unwrap());
    let arguments = ["server", paths[0], "--replay", paths[1], "--unpaced", "--log-level", "error"];
    assert_eq!(Server::new(Onlooker(&mut views)).arguments(arguments).run(), ExitCode::SUCCESS);
    assert_eq!(views.len(), desktop.steps());
    [views[0], views[views.len() - 1]]
}

fn forward() -> Input {
    Input::default().with("Move", DVec2::Y)
}

/// How far the game has been told to turn, in pixels of the mouse.
fn turned(desktop: &Desktop) -> DVec2 {
    (desktop.inputs().iter().map(|input| input.vector("Look")).sum::<DVec2>() / RADIANS_PER_PIXEL).round()
}

/// The size of what is drawn at the top left of the black screen.
fn drawn_size(picture: &RgbImage) -> [u32; 2] {
    let drawn = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 != [0; 3]);
    drawn.fold([0, 0], |[width, height], (x, y, _)| [width.max(x + 1), height.max(y + 1)])
}

/// The share of the window that shows the starter level's orange crate.
fn crate_share(picture: &RgbImage) -> f64 {
    let is_crate = |pixel: &&image::Rgb<u8>| pixel.0[0] > pixel.0[1].saturating_add(55);
    picture.pixels().filter(is_crate).count() as f64 / f64::from(WINDOW[0] * WINDOW[1])
}

#[test]
fn a_new_project_is_walked_with_keys_and_mouse_and_the_server_replays_it() {
    let mut desktop = Desktop::new();
    desktop.play("");
    desktop.wait_for_title(CAPTURED);
    desktop.wait_for("the crate", |desktop| crate_share(&desktop.picture()) > 0.01);

    // A quarter turn to the right, which is further than the pointer can move in the window.
    desktop.xdotool("mousemove_relative 200 0 mousemove_relative 114 0");
    desktop.wait_for("the turn", |desktop| turned(desktop).x >= 314.0);
    desktop.wait_for("the crate to leave the view", |desktop| crate_share(&desktop.picture()) < 0.002);
    desktop.xdotool("keydown w");
    desktop.wait_for_input(&forward());
    // Long enough for the key to repeat.
    desktop.wait_for_steps(60);
    desktop.xdotool("keyup w");
    desktop.wait_for_input(&Input::default());
    assert_eq!(desktop.inputs().iter().filter(|&input| *input == forward()).count(), 1);
    desktop.xdotool("key alt+F4");
    desktop.expect_exit(0);

    let [first, last] = replay(&desktop);
    assert_eq!(turned(&desktop), DVec2::new(314.0, 0.0));
    assert!((last.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::X, 0.01), "{last:?}");
    let walked = last.position - first.position;
    assert!(walked.x > 3.0 && walked.z.abs() < 0.1, "{walked}");
}

#[test]
fn escape_frees_the_pointer_a_click_takes_it_and_losing_the_focus_releases_everything() {
    let mut desktop = Desktop::new();
    desktop.play("");
    desktop.wait_for_title(CAPTURED);
    desktop.xdotool("mousemove_relative 300 0");
    desktop.wait_for("the turn", |desktop| turned(desktop).x > 0.0);
    assert!(desktop.is_pointer_in_window());

    desktop.xdotool("key Escape");
    desktop.wait_for_title(FREE);
    desktop.xdotool("mousemove_relative 100 0");
    assert!(!desktop.is_pointer_in_window());
    desktop.xdotool("mousemove 50 50 click 1");
    desktop.wait_for_title(CAPTURED);
    // A held button must not make the movement count twice.
    desktop.xdotool("mousedown 3 mousemove_relative 0 20 mouseup 3 keydown w");
    desktop.wait_for_input(&forward());
    assert_eq!(turned(&desktop), DVec2::new(300.0, 20.0));

    desktop.focus_the_root();
    desktop.wait_for_input(&Input::default());
    desktop.wait_for_title(FREE);
    // W is still down and repeats, but it was not pressed in this window.
    let inputs_before = desktop.inputs().len();
    desktop.xdotool("windowfocus --sync WINDOW");
    desktop.wait_for_steps(60);
    assert_eq!(desktop.inputs().len(), inputs_before);
    desktop.xdotool("keyup w keydown w");
    desktop.wait_for_input(&forward());
    desktop.stop();
}

#[test]
fn the_picture_fills_the_window_through_a_lost_device_wild_resizing_and_full_screen() {
    let mut desktop = Desktop::new();
    desktop.play("--lose-device");
    let fills = |size| desktop.wait_for(&format!("a picture of {size:?}"), |it| drawn_size(&it.picture()) == size);
    fills(WINDOW);
    for [width, height] in [[1, 1], [390, 9], [7, 290], [120, 200]] {
        desktop.xdotool(&format!("windowsize WINDOW {width} {height}"));
        desktop.wait_for_steps(2);
    }
    fills([120, 200]);
    desktop.xdotool("key F11");
    fills(SCREEN);
    desktop.xdotool("key alt+Return");
    fills([120, 200]);
    let log = desktop.stop();
    assert_eq!(log.matches("the graphics device was lost; restarting").count(), 1, "{log}");
}

#[test]
fn a_window_that_cannot_be_seen_costs_nothing_and_its_game_waits() {
    let mut desktop = Desktop::new();
    desktop.play("--no-vsync");
    let unmapping = ["windowunmap --sync WINDOW", "windowmap --sync WINDOW"];
    for [hide, show] in [unmapping, ["windowmove WINDOW 2000 2000", "windowmove WINDOW 0 0"]] {
        desktop.xdotool(hide);
        desktop.wait_for_rest();
        let steps = desktop.steps();
        desktop.wait_for_rest();
        assert_eq!(desktop.steps(), steps);
        desktop.xdotool(show);
        desktop.wait_for_steps(2);
    }
    desktop.xdotool(unmapping[0]);
    desktop.stop();
}

#[test]
fn a_window_that_another_program_destroys_counts_as_closed() {
    let mut desktop = Desktop::new();
    desktop.play("--no-vsync");
    desktop.wait_for_title(CAPTURED);
    desktop.xdotool("windowclose WINDOW");
    assert!(desktop.expect_exit(0).contains("the window was closed"));
}

#[test]
fn a_script_flies_for_the_frames_that_were_asked_for() {
    let mut desktop = Desktop::new();
    fs::write(desktop.path("script"), r#"{"tick": 0, "MoveUp": 1}"#).unwrap();
    desktop.start(stock_player(desktop.project.path(), "--pawn FLY --input script --seed 7 --frames 20 --fullscreen"));
    let log = desktop.expect_exit(0);
    assert!(log.contains("frames=20") && log.contains(r#"quality="high""#), "{log}");
    assert!(fs::read_to_string(desktop.path("run.jarvigreplay")).unwrap().contains(r#""seed":7"#));
    let [first, last] = replay(&desktop);
    assert!(last.position.y > first.position.y + 0.1, "{first:?} to {last:?}");
}

#[test]
fn with_no_pawn_and_no_startup_camera_it_says_why_the_window_is_black() {
    let mut desktop = Desktop::new();
    let path = desktop.project.startup_level();
    let mut world = SceneWorld::from_document(&Level::open(&path).unwrap().document);
    world.apply("Forget the camera", [Edit::SetStartupCamera(None)]).unwrap();
    fs::write(path, world.to_document().to_bytes()).unwrap();

    desktop.play("--pawn none");
    let reason = "no view: the player has no pawn, and the level names no startup camera";
    desktop.wait_for_title(reason);
    desktop.wait_for_steps(5);
    assert_eq!(drawn_size(&desktop.picture()), [0, 0]);
    desktop.xdotool("mousemove 300 200");
    assert!(!desktop.is_pointer_in_window());
    let log = desktop.stop();
    assert_eq!(log.matches(reason).count(), 1, "{log}");
}
