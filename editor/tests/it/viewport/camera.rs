//! Moving the view, and whose view it is.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, vec2};
use jarvig_core::component::{Camera, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Edit, Entity};
use jarvig_editor::internal::Tool;

use super::{assert_near, block, stage};
use crate::files::name_the_file;
use crate::harness::{CTRL, Driver, NONE, Workspace};

/// The width on the screen of a metre along X.
fn apparent_size(editor: &Driver, at: DVec3) -> f32 {
    editor.on_screen(at + DVec3::X * 0.5).distance(editor.on_screen(at - DVec3::X * 0.5))
}

/// A Camera that looks straight at a block from 5 m.
fn filmed(is_startup: bool) -> Workspace {
    let camera = Entity::new("Shot").with(Transform::at(dvec3(2.0, 1.0, 5.0))).with(Camera::default());
    let startup = Some(camera.uuid).filter(|_| is_startup);
    let workspace = stage([block("Star", dvec3(2.0, 1.0, 0.0)), camera]);
    workspace.change_on_disk(|_| vec![Edit::SetStartupCamera(startup)]);
    workspace
}

#[test]
fn the_right_button_looks_and_flies_and_its_keys_are_no_shortcuts() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    let (middle, size) = (editor.middle(), apparent_size(&editor, DVec3::ZERO));
    editor.move_to(middle);
    editor.button(middle, PointerButton::Secondary, true);
    editor.set_key(Key::W, true);
    editor.set_key(Key::W, false);
    assert_near(editor.on_screen(DVec3::ZERO), middle);
    assert!(apparent_size(&editor, DVec3::ZERO) > size * 1.02);

    editor.set_key(Key::E, true);
    editor.button(middle, PointerButton::Secondary, false);
    editor.set_key(Key::E, true);
    editor.set_key(Key::E, false);
    editor.settle();
    assert!(editor.on_screen(DVec3::ZERO).y > middle.y + 10.0, "E flies up");
    assert_eq!(editor.state().tool, Tool::Move);
    assert!(!editor.shows("Point Light"), "a flight opens no menu");

    editor.drag_with(PointerButton::Secondary, vec2(60.0, 0.0));
    assert!(editor.on_screen(DVec3::ZERO).x < middle.x - 60.0, "it turned right");
    assert!(!editor.is_dirty());
}

#[test]
fn orbiting_panning_and_zooming_each_keep_their_point() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    let (middle, aside) = (editor.middle(), editor.on_screen(DVec3::X * 3.0));
    editor.drag_with(PointerButton::Middle, vec2(80.0, 20.0));
    editor.holding(Modifiers::ALT, |editor| editor.drag_with(PointerButton::Primary, vec2(40.0, 0.0)));
    assert_near(editor.on_screen(DVec3::ZERO), middle);
    assert!(editor.on_screen(DVec3::X * 3.0).distance(aside) > 30.0);

    editor.holding(Modifiers::SHIFT, |editor| editor.drag_with(PointerButton::Middle, vec2(70.0, -40.0)));
    assert_near(editor.on_screen(DVec3::ZERO), middle + vec2(70.0, -40.0));

    let size = apparent_size(&editor, DVec3::ZERO);
    editor.send([Event::MouseWheel { unit: MouseWheelUnit::Line, delta: vec2(0.0, 3.0), modifiers: NONE }]);
    assert_near(editor.on_screen(DVec3::ZERO), middle + vec2(70.0, -40.0));
    assert!(apparent_size(&editor, DVec3::ZERO) > size * 1.3);
}

#[test]
fn f_frames_the_selection_and_home_the_level() {
    let far = dvec3(400.0, 30.0, -900.0);
    let workspace = stage([block("Near", DVec3::ZERO), block("Far", far)]);
    let mut editor = workspace.open();
    editor.click("Far");
    editor.key(NONE, Key::F);
    assert_near(editor.on_screen(far), editor.middle());
    assert!(apparent_size(&editor, far) > editor.rect("Level view").height() / 4.0);

    editor.key(NONE, Key::Home);
    assert!([far, DVec3::ZERO].iter().all(|&point| editor.rect("Level view").contains(editor.on_screen(point))));
}

#[test]
fn axis_views_are_orthographic_until_the_camera_turns() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    editor.key(NONE, Key::Num7);
    assert_near(editor.on_screen(dvec3(2.0, 5.0, 1.0)), editor.on_screen(dvec3(2.0, -5.0, 1.0)));
    editor.click("View from the right");
    assert_near(editor.on_screen(dvec3(5.0, 1.0, 2.0)), editor.on_screen(dvec3(-5.0, 1.0, 2.0)));
    assert!(editor.on_screen(DVec3::Z).x < editor.middle().x);
    editor.click("View from the right");
    assert!(editor.on_screen(DVec3::Z).x > editor.middle().x, "a second click looks from the left");

    editor.drag_with(PointerButton::Middle, vec2(90.0, 0.0));
    assert!((apparent_size(&editor, DVec3::Z * 3.0) - apparent_size(&editor, DVec3::Z * -3.0)).abs() > 1.0);
}

#[test]
fn the_view_is_kept_beside_the_level_and_never_in_it() {
    let workspace = stage([]);
    let (mut editor, bytes) = (workspace.open(), workspace.bytes());
    editor.drag_with(PointerButton::Middle, vec2(80.0, 20.0));
    let seen = editor.on_screen(DVec3::ONE);
    editor.key(CTRL, Key::Q);
    assert!(editor.has_exited && workspace.bytes() == bytes);
    drop(editor);
    assert_near(workspace.open().on_screen(DVec3::ONE), seen);
}

#[test]
fn each_level_keeps_its_own_view_and_the_one_that_a_project_ships_is_only_read() {
    let workspace = Workspace::sample("lighting-lab");
    let shipped = || std::fs::read(workspace.project().join("Saved/Editor/viewport.json")).unwrap();
    let (mut editor, before) = (workspace.open(), shipped());
    let eye = |editor: &Driver| editor.editor().viewport.frame(editor.state()).viewpoint.pose.position;
    let first = eye(&editor);
    assert!(first.distance(dvec3(1.5, 2.2, 5.5)) < 1e-6);
    editor.drag_with(PointerButton::Middle, vec2(80.0, 20.0));
    let in_the_lab = eye(&editor);

    editor.choose(&["File", "New Level", "Lit", "Save"]);
    name_the_file(&mut editor, "Cellar");
    let in_the_cellar = eye(&editor);
    editor.key(CTRL, Key::Q);
    drop(editor);

    let mut editor = workspace.open();
    assert!(eye(&editor).distance(in_the_lab) < 1e-6 && in_the_lab.distance(first) > 1.0);
    editor.double_click("Level Cellar");
    assert!(eye(&editor).distance(in_the_cellar) < 1e-6 && shipped() == before);
}

#[test]
fn a_preview_sun_shines_only_while_a_level_with_no_lights_is_edited() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let (mut editor, bytes) = (workspace.open(), workspace.bytes());
    editor.assert_shows("A preview sun shines");
    let mut shines_after = |labels: &[&str]| {
        editor.choose(labels);
        editor.editor().viewport.frame(editor.state()).preview_sun
    };
    assert!(shines_after(&["Save"]) && workspace.bytes() == bytes);
    for (off, on) in [
        (&["Play"][..], &["Stop"][..]),
        (&["View", "Preview Sun"], &["View", "Preview Sun"]),
        (&["View", "Show Overlays"], &["View", "Show Overlays"]),
        (&["Create", "Spot Light"], &["Edit", "Delete"]),
    ] {
        assert!(!shines_after(off) && shines_after(on), "{off:?}");
    }
}

#[test]
fn a_level_with_no_saved_view_opens_at_its_startup_camera() {
    let workspace = filmed(true);
    std::fs::remove_dir_all(workspace.project().join("Saved/Editor")).unwrap();
    let editor = workspace.open();
    assert_near(editor.on_screen(editor.position("Star")), editor.middle());
}

#[test]
fn looking_through_a_camera_never_moves_it_but_aligning_does() {
    let workspace = filmed(false);
    let mut editor = workspace.open();
    let (star, own_view) = (editor.position("Star"), editor.on_screen(editor.position("Star")));
    editor.choose(&["Shot", "Viewpoint", "Look Through Camera"]);
    editor.assert_shows("Looking through Shot");
    assert_near(editor.on_screen(star), editor.middle());
    editor.key(NONE, Key::Num0);
    assert_near(editor.on_screen(star), own_view);

    editor.key(NONE, Key::Num0);
    editor.drag_with(PointerButton::Secondary, vec2(30.0, 0.0));
    assert!(!editor.shows("Looking through") && !editor.is_dirty());

    let turned = editor.on_screen(star);
    editor.key(Modifiers::ALT, Key::Num0);
    editor.key(NONE, Key::Num0);
    assert!(editor.shows("Looking through") && editor.is_dirty());
    assert_near(editor.on_screen(star), turned);
}

#[test]
fn play_shows_the_game_camera_and_stop_gives_the_view_back() {
    let workspace = filmed(true);
    let mut editor = workspace.open();
    let (star, own_view) = (editor.position("Star"), editor.on_screen(editor.position("Star")));
    editor.click("Play");
    editor.drag_with(PointerButton::Secondary, vec2(50.0, 0.0));
    assert_near(editor.on_screen(star), editor.middle());
    editor.key(NONE, Key::Num0);
    assert_near(editor.on_screen(star), own_view);
    editor.choose(&["Stop", "Play"]);
    assert_near(editor.on_screen(star), editor.middle());
    editor.click("Stop");
    assert_near(editor.on_screen(star), own_view);
}

#[test]
fn framing_from_the_outliner_over_the_game_camera_says_why_the_view_stays() {
    let workspace = filmed(true);
    let mut editor = workspace.open();
    editor.click("Play");
    assert!(!editor.shows("This is the game's camera"));
    editor.double_click("Star");
    editor.assert_shows("This is the game's camera");
}

#[test]
fn play_with_no_startup_camera_keeps_the_view_and_takes_no_other() {
    let workspace = filmed(false);
    let mut editor = workspace.open();
    let own_view = editor.on_screen(DVec3::ONE);
    editor.click("Play");
    editor.assert_shows("names no startup camera");
    assert_near(editor.on_screen(DVec3::ONE), own_view);
}

#[test]
fn a_toolbar_that_does_not_fit_never_pushes_the_picture_under_the_inspector() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.harness.set_size(vec2(520.0, 800.0));
    editor.settle();
    editor.choose(&["Window", "Reset Layout"]);
    assert!(editor.rect("Level view").right() <= editor.rect("Inspector Tab").left());
}

#[test]
fn a_narrow_strip_leaves_its_menus_to_the_menu_bar() {
    let workspace = stage([]);
    let mut editor = workspace.open();
    for width in [1280.0, 1050.0, 900.0, 640.0] {
        editor.harness.set_size(vec2(width, 400.0));
        editor.settle();
        let overlaps =
            editor.shows("Viewpoint") && editor.rect("Viewpoint").left() < editor.rect("Frame Selection").right();
        assert!(!overlaps, "at {width}");
    }
}

#[test]
fn shading_exposure_and_the_frozen_cut_reach_the_frame_and_not_the_level() {
    let workspace = stage([block("Crate", DVec3::ZERO)]);
    let mut editor = workspace.open();
    editor.choose(&[
        "Shading",
        "Roughness",
        "Shading",
        "Freeze Culling and Detail",
        "Overlays",
        "Show Grid",
        "Shading",
    ]);
    editor.enter("Exposure", "1.5");
    editor.key(NONE, Key::Escape);
    editor.click("Show Statistics");
    let frame = editor.editor().viewport.frame(editor.state());
    assert_eq!((frame.mode, frame.exposure_ev), (jarvig_render::ViewMode::Roughness, 1.5));
    assert!(frame.freeze_cut && !frame.overlays.ground_grid && editor.shows("frozen") && !editor.is_dirty());
    assert_eq!(frame.size.map(|pixels| pixels as f32), <[f32; 2]>::from(editor.rect("Level view").size()));
    editor.node("Entities");
}
