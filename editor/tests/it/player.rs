//! Playing with a pawn: who has the keys and the mouse, ejecting, and what Stop leaves.

use egui::{Key, Modifiers, PointerButton, vec2};
use jarvig_core::component::{Collider, Flyer, Mesh, MeshRenderer, RigidBody, Transform, Walker};
use jarvig_core::glam::{DVec3, dvec2};
use jarvig_core::internal::input::{self, Control, DeviceEvent, PadAxis};
use jarvig_core::internal::residency::ResourceClass;
use jarvig_core::{Edit, Entity, EntityRef, FIXED_STEP, Game, Pose, RuntimeWorld};
use jarvig_editor::internal::Tool;
use jarvig_render::DeviceOptions;
use jarvig_render::internal::Gpu;

use crate::harness::{CTRL, Driver, NONE, Workspace};

impl Driver {
    pub fn device(&mut self, event: DeviceEvent) {
        self.harness.state_mut().device_event(event);
    }

    pub fn hold(&mut self, key: input::Key, down: bool) {
        self.device(DeviceEvent::Button { control: Control::Key(key), down });
    }

    fn escape(&mut self) {
        self.hold(input::Key::Escape, true);
        self.hold(input::Key::Escape, false);
        self.settle();
    }

    fn pawn(&self) -> Option<EntityRef<'_>> {
        let world = self.state().runtime()?;
        world.entity(world.players()[0].pawn()?)
    }

    pub fn feet(&self) -> DVec3 {
        self.pawn().unwrap().pose().position
    }

    fn eye(&self) -> Pose {
        self.editor().viewport.eye(self.state())
    }

    /// How far the pawn goes in the next few frames, once it has had time to speed up or to stop.
    fn travel(&mut self) -> DVec3 {
        self.settle();
        let before = self.feet();
        self.settle();
        self.feet() - before
    }

    pub fn is_captured(&self) -> bool {
        self.state().game_has_pointer()
    }
}

#[test]
fn f5_walks_from_the_player_start_and_the_keys_are_the_games_until_escape() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.click("Ground");
    editor.key(NONE, Key::F5);
    assert!(editor.is_captured() && editor.feet().distance(Workspace::START) < 0.05, "{}", editor.feet());
    editor.assert_shows("Esc  free the mouse");

    editor.hold(input::Key::KeyW, true);
    assert!(editor.travel().z < -1.0);
    for (modifiers, key) in [(NONE, Key::Delete), (NONE, Key::E), (CTRL, Key::P)] {
        editor.key(modifiers, key);
    }
    assert!(editor.has("Ground") && editor.state().tool == Tool::Move && editor.is_captured());

    // W is still down, but no longer the game's. Nor is the mouse.
    editor.escape();
    editor.assert_shows("Click to play");
    editor.device(DeviceEvent::MouseMoved(dvec2(300.0, 0.0)));
    assert!(editor.travel().length() < 1e-6 && editor.eye().forward().x.abs() < 1e-9);
    editor.key(NONE, Key::E);
    assert_eq!(editor.state().tool, Tool::Rotate);

    editor.hold(input::Key::KeyW, false);
    editor.click("Level view");
    editor.device(DeviceEvent::MouseMoved(dvec2(300.0, 0.0)));
    assert!(editor.is_captured() && editor.eye().forward().x > 0.1, "the view turns before the next step");
}

#[test]
fn a_key_that_goes_down_before_play_has_started_counts_and_losing_the_focus_releases_it() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.hold(input::Key::KeyW, true);
    editor.key(NONE, Key::F5);
    assert!(editor.travel().z < -1.0);
    editor.device(DeviceEvent::FocusLost);
    assert!(!editor.is_captured());
    editor.click("Level view");
    assert!(editor.is_captured() && editor.travel().length() < 1e-6);
}

#[test]
fn an_open_menu_does_not_stay_over_the_game() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    for (menu, item) in [("Game", "Flying Pawn"), ("View", "Frame All")] {
        editor.click(menu);
        editor.assert_shows(item);
        editor.key(NONE, Key::F5);
        assert!(editor.is_captured() && !editor.shows(item));
        editor.key(NONE, Key::F8);
    }
}

#[test]
fn a_gamepad_walks_with_the_pointer_free() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.key(NONE, Key::F5);
    editor.escape();
    editor.device(DeviceEvent::PadAxis { pad: 0, axis: PadAxis::LeftX, value: 1.0 });
    assert!(editor.travel().x > 1.0 && !editor.is_captured());
}

#[test]
fn a_pause_or_a_dialog_frees_the_pointer() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Cube"]);
    editor.key(NONE, Key::F5);
    // As while sprinting.
    editor.key(Modifiers::SHIFT, Key::F6);
    let tick = editor.state().runtime().unwrap().tick();
    editor.key(NONE, Key::F7);
    assert!(!editor.is_captured() && editor.state().runtime().unwrap().tick() == tick + 1);
    editor.key(NONE, Key::F6);
    assert!(editor.is_captured());

    editor.state().request(jarvig_editor::internal::Action::Quit);
    editor.settle();
    assert!(!editor.is_captured() && !editor.has_exited);
}

#[test]
fn eject_leaves_the_pawn_standing_and_stop_puts_the_camera_back() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    let (camera, bytes) = (editor.eye(), workspace.bytes());
    editor.key(NONE, Key::F5);
    let eye = editor.eye();
    editor.key(NONE, Key::F9);
    assert!(!editor.is_captured() && editor.eye().position.distance(eye.position) < 1e-6);
    editor.hold(input::Key::KeyW, true);
    assert!(editor.travel().length() < 1e-6);
    editor.hold(input::Key::KeyW, false);

    editor.click_at(editor.on_screen(Workspace::START - DVec3::Z * 5.0), PointerButton::Primary, 1);
    assert_eq!(editor.selected(), ["Ground"]);
    editor.key(NONE, Key::F);
    assert!(editor.eye().position.distance(eye.position) > 1.0);

    editor.click("Possess");
    assert!(editor.is_captured() && editor.eye().position.distance(eye.position) < 1e-6);
    editor.hold(input::Key::KeyW, true);
    assert!(editor.travel().z < -1.0);
    editor.key(NONE, Key::F9);
    editor.key(NONE, Key::F8);
    assert!(!editor.state().is_playing() && !editor.is_dirty() && editor.eye() == camera);
    assert!(editor.state().authored().to_document().to_bytes() == bytes);
}

#[test]
fn a_project_with_no_pawn_keeps_the_pointer_unless_the_user_chooses_one() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let settings = workspace.settings();
    let before = std::fs::read(&settings).unwrap();
    editor.key(NONE, Key::F5);
    editor.click("Level view");
    assert!(editor.pawn().is_none() && !editor.is_captured() && !editor.is_enabled("Eject"));
    editor.choose(&["Game", "Give the Game the Mouse"]);
    editor.hold(input::Key::Space, true);
    editor.settle();
    assert!(editor.state().runtime().unwrap().players()[0].input().held("Jump"));
    editor.hold(input::Key::Space, false);
    editor.key(NONE, Key::F8);
    assert!(!editor.state().is_playing());

    editor.choose(&["Game", "Flying Pawn", "Play"]);
    assert!(editor.pawn().unwrap().get::<Flyer>().is_some() && editor.is_captured());
    editor.key(NONE, Key::F8);
    assert!(!editor.is_dirty() && std::fs::read(settings).unwrap() == before);
}

#[test]
fn shift_f5_walks_from_the_view_even_if_the_project_names_no_pawn() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let camera = editor.eye();
    editor.key(Modifiers::SHIFT, Key::F5);
    assert!(editor.pawn().unwrap().get::<Walker>().is_some() && editor.is_captured());
    assert!((editor.feet() - camera.position).with_y(0.0).length() < 1e-6);
    assert!(editor.eye().forward().distance(camera.forward()) < 1e-6);
}

#[test]
fn the_inspector_says_who_is_in_a_trigger() {
    let workspace = Workspace::walking();
    let porch = Entity::new("Porch").with(Transform::at(Workspace::START)).with(Collider::trigger(DVec3::ONE));
    workspace.change_on_disk(|_| vec![Edit::Create(porch)]);
    let mut editor = workspace.open();
    editor.choose(&["Porch", "Play"]);
    editor.assert_shows("Player is inside");
    editor.hold(input::Key::KeyW, true);
    editor.travel();
    editor.assert_shows("Nothing is inside");
}

#[test]
fn between_steps_the_picture_shows_poses_in_between() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.key(NONE, Key::F5);
    editor.hold(input::Key::KeyW, true);
    editor.settle();
    let mut places = Vec::new();
    for _ in 0..8 {
        editor.harness.state_mut().state.tick(FIXED_STEP / 4);
        places.push(editor.eye().position.z);
    }
    assert!(places.windows(2).all(|pair| (pair[0] - pair[1] - 4.0 / 240.0).abs() < 1e-4), "{places:?}");
}

/// Spawns a mesh that the level lacks.
struct Spawner;

impl Game for Spawner {
    fn step(&mut self, world: &mut RuntimeWorld) {
        if world.tick() == 0 {
            let ball = Entity::new("Ball").with(MeshRenderer::new(Mesh::Sphere(Default::default())));
            world.apply([Edit::Create(ball.with(RigidBody::default()))]).unwrap();
        }
    }
}

#[test]
fn stop_leaves_the_gpu_with_what_it_had_before_play() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open_with(Spawner);
    editor.choose(&["View", "Lighting Quality", "Low"]);
    editor.harness.set_size(vec2(700.0, 420.0));
    editor.harness.state_mut().attach_gpu(&Gpu::new(&DeviceOptions::default()).unwrap()).unwrap();
    let resident = |editor: &mut Driver| {
        for _ in 0..8 {
            editor.send([]);
            let editor = editor.harness.state_mut();
            editor.viewport.draw(&mut editor.state).unwrap();
        }
        let renderer = editor.editor().viewport.renderer().unwrap();
        (ResourceClass::ALL.map(|class| renderer.resource_count(class)), renderer.stats().resident_bytes)
    };
    let (before, _) = resident(&mut editor);
    let bytes_after_stop = [(); 2].map(|()| {
        editor.key(NONE, Key::F5);
        assert_ne!(resident(&mut editor).0, before);
        editor.key(NONE, Key::F8);
        let (resources, bytes) = resident(&mut editor);
        assert_eq!(resources, before);
        bytes
    });
    // The renderer's shared buffers keep the room that they have grown to, and the next Play must reuse it.
    assert_eq!(bytes_after_stop[0], bytes_after_stop[1]);
}
