//! The editor in a real window, worked with a real pointer and keyboard.
//!
//! A windowless twin of the same size is taken through the same steps, to say where each label is on the screen.

mod bindings;
mod desktop;
mod lighting;
mod multiplayer;
mod playing;

use egui::{Key, Rect, vec2};
use image::RgbImage;
use jarvig_core::glam::DVec3;

use self::desktop::{Desktop, SIZE};
use crate::harness::{Driver, NONE, Workspace};

struct Pair {
    desktop: Desktop,
    twin: Driver,
    workspace: Workspace,
    _twins_workspace: Workspace,
}

impl Pair {
    fn open(make: impl Fn() -> Workspace, options: &[&str]) -> Self {
        let (workspace, twins_workspace) = (make(), make());
        let (mut desktop, mut twin) = (Desktop::new(&workspace), twins_workspace.open());
        desktop.launch(Some(&workspace.project()), options);
        twin.harness.set_size(vec2(SIZE[0] as f32, SIZE[1] as f32));
        twin.settle();
        twin.choose(&["Window", "Reset Layout"]);
        Self { desktop, twin, workspace, _twins_workspace: twins_workspace }
    }

    fn lit() -> Self {
        Self::open(Workspace::lit, &[])
    }

    fn choose(&mut self, labels: &[&str]) {
        for label in labels {
            self.desktop.click(self.twin.rect(label).center());
            self.twin.click(label);
        }
    }

    fn view(&self) -> Rect {
        self.twin.rect("Level view")
    }

    fn wait_until_unsaved_is(&self, unsaved: bool) {
        self.desktop.wait_for("the title's mark", |desktop| desktop.title().starts_with('*') == unsaved);
    }

    fn quit(&mut self) {
        self.desktop.xdotool("key ctrl+q");
        self.desktop.expect_exit();
    }
}

/// The share of the pixels that differ visibly.
fn difference(one: &RgbImage, other: &RgbImage) -> f64 {
    let differs = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 12);
    one.pixels().zip(other.pixels()).filter(differs).count() as f64 / one.pixels().len() as f64
}

#[test]
fn after_lighting_lab_a_new_level_shows_its_one_block_alone() {
    let mut pair = Pair::open(|| Workspace::sample("lighting-lab"), &[]);
    let view = pair.view();
    let is_colourful = |pixel: &&image::Rgb<u8>| pixel.0.iter().max().unwrap() - pixel.0.iter().min().unwrap() > 60;
    let colourful_share = |desktop: &Desktop| {
        let picture = desktop.picture(view);
        picture.pixels().filter(is_colourful).count() as f64 / picture.pixels().len() as f64
    };
    // G leaves only what the renderer draws: no grid, icons or gizmo.
    pair.desktop.xdotool("key g");
    pair.desktop.wait_for("Lighting Lab", |desktop| colourful_share(desktop) > 0.15);
    pair.choose(&["File", "New Level", "Empty"]);
    pair.desktop
        .wait_for("a bare sky", |desktop| desktop.title().contains("Untitled") && colourful_share(desktop) == 0.0);
    // Clear of the captions at the top and the bottom.
    let middle = view.shrink2(vec2(0.0, view.height() / 5.0));
    // The panel is blank until the first picture of the level is finished.
    pair.desktop.wait_for_rest();
    let empty = pair.desktop.picture(middle);
    pair.choose(&["Create", "Block", "Edit", "Select None"]);
    pair.desktop.wait_for("a block", |desktop| (0.003..0.1).contains(&difference(&desktop.picture(middle), &empty)));

    // The very picture that an editor draws which has never seen Lighting Lab.
    let nowhere = Workspace::lit();
    let mut fresh = Desktop::new(&nowhere);
    fresh.launch(None, &[]);
    fresh.xdotool("key ctrl+shift+n");
    fresh.wait_for("an empty level", |fresh| fresh.title().contains("Untitled"));
    fresh.xdotool("key g shift+a b l o Return Escape");
    fresh.wait_for("a block", |fresh| fresh.title().starts_with('*'));
    fresh.wait_for("the same picture", |fresh| fresh.picture(middle) == pair.desktop.picture(middle));
}

#[test]
fn dragging_a_gizmo_then_undo_and_save_leave_the_bytes_unchanged() {
    let mut pair = Pair::lit();
    let before = pair.workspace.bytes();
    pair.choose(&["Ground"]);
    let on_screen = |point| pair.twin.editor().viewport.screen_position(point, pair.twin.state()).unwrap();
    let (origin, along_x) = (on_screen(DVec3::ZERO), (on_screen(DVec3::X) - on_screen(DVec3::ZERO)).normalized());
    pair.desktop.drag(origin + along_x * 65.0, origin + along_x * 125.0);
    pair.wait_until_unsaved_is(true);
    pair.desktop.xdotool("key ctrl+s");
    pair.wait_until_unsaved_is(false);
    let moved = pair.workspace.saved().named("Ground").next().unwrap().pose().position;
    assert!(moved.x > 0.1 && moved.y == 0.0 && moved.z == 0.0, "{moved}");

    pair.desktop.xdotool("key ctrl+z");
    pair.wait_until_unsaved_is(true);
    pair.desktop.xdotool("key ctrl+s");
    pair.wait_until_unsaved_is(false);
    assert!(pair.workspace.bytes() == before);
    pair.quit();
}

#[test]
fn play_delete_and_stop_leave_the_level_unchanged() {
    let mut pair = Pair::lit();
    let (before, view) = (pair.workspace.bytes(), pair.view());
    pair.choose(&["Play", "Pause"]);
    pair.desktop.wait_for("play", |desktop| desktop.title().contains("(Paused)"));
    pair.desktop.wait_for_rest();
    let with_ground = pair.desktop.picture(view);
    pair.choose(&["Ground"]);
    pair.desktop.xdotool("key Delete");
    pair.twin.key(NONE, Key::Delete);
    pair.desktop.wait_for("the ground to go", |desktop| difference(&desktop.picture(view), &with_ground) > 0.3);

    pair.choose(&["Stop", "Save"]);
    pair.desktop.wait_for_log("Saved ");
    assert!(pair.workspace.bytes() == before);
    pair.quit();
}

#[test]
fn an_edit_survives_kill_9() {
    let mut pair = Pair::lit();
    pair.choose(&["Sun", "Position Y"]);
    pair.desktop.xdotool("key 4 2 Return");
    pair.wait_until_unsaved_is(true);
    pair.desktop.kill();

    pair.desktop.launch(Some(&pair.workspace.project()), &[]);
    pair.desktop.wait_for_rest();
    pair.desktop.xdotool("key Return");
    pair.wait_until_unsaved_is(true);
    pair.desktop.xdotool("key ctrl+s");
    pair.wait_until_unsaved_is(false);
    assert_eq!(pair.workspace.saved().named("Sun").next().unwrap().pose().position.y, 42.0);
    pair.quit();
}

#[test]
fn a_lost_device_wild_resizing_and_hiding_are_harmless_and_then_the_editor_rests() {
    let mut pair = Pair::open(Workspace::lit, &["--lose-device"]);
    pair.desktop.wait_for_log("The graphics device was lost. The graphics were restarted");
    // The note of that floats over the panels for a while, and takes no clicks.
    pair.choose(&["Create", "Sphere", "Save"]);
    pair.desktop.wait_for_log("Saved ");
    pair.desktop.wait_for_rest();
    let (view, window) = (pair.view(), pair.desktop.window.clone());
    let before = pair.desktop.picture(view);

    for [width, height] in [[1, 1], [1500, 90], [33, 900], [300, 200], SIZE] {
        pair.desktop.xdotool(&format!("windowsize {window} {width} {height} sleep 0.2"));
    }
    pair.desktop.xdotool(&format!("windowunmap --sync {window} windowmap --sync {window} windowfocus --sync {window}"));
    pair.desktop.wait_for_rest();
    pair.desktop.xdotool("key ctrl+p g r a p h Return");
    pair.desktop.wait_for_log("Restarted the graphics");
    pair.desktop.wait_for_rest();
    pair.desktop.wait_for("the same picture", |desktop| difference(&desktop.picture(view), &before) < 0.01);
    pair.quit();
}
