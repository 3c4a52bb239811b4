//! What is drawn between two steps: interpolated poses, and a view that answers the mouse at once.

use jarvig_core::component::{Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DQuat, DVec3};
use jarvig_core::internal::input::{InputMap, Key, LocalPlayer};
use jarvig_core::internal::snapshot::SnapshotCursor;
use jarvig_core::{Entity, FIXED_STEP, Game, GameApplication, Join, LevelDocument, PawnKind, Pose, RuntimeWorld};

use super::{key, moved};

/// A game that does one thing in its next step, and then nothing.
#[derive(Default)]
struct Once(Option<fn(&mut RuntimeWorld)>);

impl Game for Once {
    fn step(&mut self, world: &mut RuntimeWorld) {
        if let Some(change) = self.0.take() {
            change(world);
        }
    }
}

struct Window {
    app: GameApplication<Once>,
    player: LocalPlayer,
    cursor: SnapshotCursor,
}

fn cube(name: &str, at: DVec3) -> Entity {
    Entity::new(name).with(Transform::at(at)).with(MeshRenderer::new(Mesh::cube(1.0)))
}

fn put(world: &mut RuntimeWorld, name: &str, x: f64, turn: f64) {
    let entity = world.named(name).next().unwrap().handle();
    world.set_pose(entity, Pose::new(DVec3::X * x, DQuat::from_rotation_y(turn))).unwrap();
}

impl Window {
    /// The lit level, with a Cart at the origin that carries a Load.
    fn new(pawn: PawnKind) -> Self {
        let mut app = GameApplication::new(Once::default());
        app.load(LevelDocument::lit("Yard")).unwrap();
        app.start().unwrap();
        let (world, cart) = (app.world_mut().unwrap(), cube("Cart", DVec3::ZERO));
        let load = cube("Load", DVec3::Y).child_of(cart.uuid);
        world.spawn(cart).and_then(|_| world.spawn(load)).unwrap();
        let join = Join::default().pawn(pawn).eye(Pose::new(DVec3::Y * 50.0, DQuat::IDENTITY));
        let player = LocalPlayer::join(&mut app, join, InputMap::default()).unwrap();
        let mut window = Self { app, player, cursor: SnapshotCursor::default() };
        window.changes();
        window
    }

    fn wait(&mut self, steps: f64) {
        self.player.tick(&mut self.app, FIXED_STEP.mul_f64(steps));
    }

    /// Runs a step that does this, and a quarter of the time to the next.
    fn step_with(&mut self, change: fn(&mut RuntimeWorld)) {
        self.app.game_mut().0 = Some(change);
        self.wait(1.25);
    }

    fn drawn(&mut self, name: &str) -> Pose {
        let snapshot = self.player.extract(&mut self.app).unwrap();
        let slot = snapshot.slot_of(self.app.world().unwrap().named(name).next().unwrap().uuid()).unwrap();
        snapshot.instances(slot)[0].unwrap().pose
    }

    /// How many slots a renderer would look at again.
    fn changes(&mut self) -> usize {
        self.player.extract(&mut self.app).unwrap().changes(&mut self.cursor).all().len()
    }

    fn view(&self) -> Pose {
        self.player.view(&self.app).unwrap().pose
    }
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found} is not {expected:?}");
}

#[test]
fn what_moved_is_drawn_between_its_last_two_poses_and_the_world_is_left_alone() {
    let mut window = Window::new(PawnKind::None);
    window.step_with(|world| put(world, "Cart", 2.0, 1.0));
    let hash = window.app.world().unwrap().state_hash();
    assert_near(window.drawn("Cart").position, [0.5, 0.0, 0.0]);
    assert_near(window.drawn("Cart").rotation.to_scaled_axis(), [0.0, 0.25, 0.0]);
    window.wait(0.5);
    assert_near(window.drawn("Load").position, [1.5, 1.0, 0.0]);
    let world = window.app.world().unwrap();
    assert_eq!((world.named("Cart").next().unwrap().pose().position.x, world.state_hash()), (2.0, hash));
}

#[test]
fn a_renderer_is_told_of_what_moves_in_each_frame_and_once_more_when_it_rests() {
    let mut window = Window::new(PawnKind::None);
    window.wait(2.0);
    assert_eq!(window.changes(), 0);
    window.step_with(|world| put(world, "Cart", 2.0, 0.0));
    assert_eq!(window.changes(), 2);
    window.wait(0.25);
    assert_eq!(window.changes(), 2);
    window.wait(1.0);
    assert_eq!((window.changes(), window.drawn("Cart").position.x), (2, 2.0));
    window.wait(0.25);
    assert_eq!(window.changes(), 0);
}

#[test]
fn only_the_last_of_a_frames_steps_is_blended() {
    let mut window = Window::new(PawnKind::None);
    window.app.game_mut().0 = Some(|world| put(world, "Cart", 2.0, 0.0));
    window.wait(3.25);
    assert_eq!(window.drawn("Cart").position.x, 2.0);
}

#[test]
fn a_teleport_a_new_entity_and_a_new_world_are_not_blended() {
    let mut window = Window::new(PawnKind::None);
    window.step_with(|world| put(world, "Cart", 30.0, 0.0));
    assert_eq!(window.drawn("Cart").position.x, 30.0);
    window.step_with(|world| {
        let load = world.named("Load").next().unwrap().handle();
        world.destroy(load).unwrap();
        world.spawn(cube("In The Same Slot", DVec3::X * 31.0)).unwrap();
    });
    assert_eq!(window.drawn("In The Same Slot").position, DVec3::X * 31.0);

    let at_rest = window.drawn("Ground");
    window.step_with(|world| put(world, "Ground", 1.0, 0.0));
    window.step_with(|world| world.request_restart());
    assert_eq!(window.drawn("Ground"), at_rest);
}

#[test]
fn a_paused_game_shows_its_true_poses_and_does_not_jump_back_on_resuming() {
    let mut window = Window::new(PawnKind::None);
    window.step_with(|world| put(world, "Cart", 2.0, 0.0));
    window.app.pause().unwrap();
    assert_eq!(window.drawn("Cart").position.x, 2.0);
    window.app.resume().unwrap();
    window.wait(0.1);
    assert_eq!(window.drawn("Cart").position.x, 2.0);
}

#[test]
fn the_view_glides_evenly_at_a_frame_rate_that_does_not_divide_the_steps() {
    let mut window = Window::new(PawnKind::Fly);
    window.player.event(key(Key::KeyW, true));
    window.wait(2.0);
    for _ in 0..20 {
        let before = window.view().position;
        window.wait(60.0 / 144.0);
        assert_near(window.view().position - before, [0.0, 0.0, -5.0 / 144.0]);
    }
}

#[test]
fn the_view_turns_in_the_frame_of_the_mouses_movement_and_the_step_adds_nothing_to_that() {
    let mut window = Window::new(PawnKind::Fly);
    window.player.event(moved(100.0, 0.0));
    for steps in [0.0, 0.5, 0.75, 1.0] {
        window.wait(steps);
        assert_near(window.view().rotation.to_scaled_axis(), [0.0, -0.5, 0.0]);
    }
}

#[test]
fn a_camera_that_the_game_moves_is_blended_as_the_meshes_are() {
    let mut window = Window::new(PawnKind::None);
    window.app.game_mut().0 = Some(|world| put(world, "Main Camera", 0.0, 0.0));
    window.wait(1.0);
    window.step_with(|world| put(world, "Main Camera", 2.0, 1.0));
    assert_near(window.view().position, [0.5, 0.0, 0.0]);
    assert_near(window.view().rotation.to_scaled_axis(), [0.0, 0.25, 0.0]);
}
