//! Things that keep moving: whatever has gone before, a frame shows what a new renderer would.

use jarvig_core::component::{DirectionalLight, Mesh, MeshRenderer, PointLight, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Entity, EntityHandle, RuntimeWorld};
use jarvig_render::{Quality, ViewMode};

use crate::stage::*;

/// A floor under a sun and a lamp, with a square of floating cubes.
struct Field {
    stage: Stage,
    world: RuntimeWorld,
    cubes: Vec<EntityHandle>,
    lamp: EntityHandle,
}

impl Field {
    fn new(side: u32) -> Self {
        let mut stage = Stage::new(ViewMode::Direct);
        stage.frame.quality = Quality::Low;
        stage.add_floor(matte());
        let mut casting = light(2.0);
        (casting.cast_shadows, casting.shadow_resolution, casting.cascade_count) = (true, 128, 1);
        let slanted = DQuat::from_rotation_z(0.7) * downwards();
        stage.add(Transform::default().rotated(slanted), DirectionalLight(casting.clone()));
        (casting.intensity, casting.range_m) = (20.0, 6.0);
        let lamp = stage.add(Transform::at(dvec3(0.3, 2.5, 0.2)), PointLight(casting));

        let mut world = stage.world.to_document().instantiate();
        let pitch = 5.0 / f64::from(side);
        let cubes = (0..side * side).map(|index| {
            let position =
                dvec3(f64::from(index % side), 0.0, f64::from(index / side)) * pitch + dvec3(-2.0, 1.0, -2.0);
            let mesh = MeshRenderer::new(Mesh::cube(pitch / 2.0));
            world.spawn(Entity::new("Cube").with(Transform::at(position)).with(mesh)).unwrap()
        });
        let cubes = cubes.collect();
        Self { lamp: world.entity(lamp).unwrap().handle(), stage, world, cubes }
    }

    fn push(&mut self, entities: &[EntityHandle], by: DVec3) {
        let turn = DQuat::from_rotation_y(0.3);
        self.world
            .move_many(entities, |_, _, pose| {
                (pose.position, pose.rotation) = (pose.position + by, turn * pose.rotation)
            })
            .unwrap();
    }

    fn draw(&mut self) -> Shot {
        self.stage.next_frame_of(&self.world.extract())
    }

    #[track_caller]
    fn check(&mut self) {
        let mut fresh = Stage::of(jarvig_core::SceneWorld::new_session(), self.stage.frame.clone());
        self.draw().assert_matches(&fresh.next_frame_of(&self.world.extract()), 1);
    }

    fn bytes(&self) -> u64 {
        self.stage.renderer.stats().resident_bytes
    }
}

const STEP: DVec3 = dvec3(0.11, 0.02, 0.07);

#[test]
fn shadows_follow_casters_that_start_change_and_go() {
    let mut field = Field::new(3);
    let cubes = field.cubes.clone();
    field.draw();
    for count in [1, 1, 1, 3, 3, 4] {
        field.push(&cubes[..count], STEP);
        field.check();
    }
    field.push(&cubes[..1], DVec3::Z * 2.0);
    field.push(&cubes[8..], -STEP * 4.0);
    field.check();
    field.world.update(cubes[0], |it: &mut MeshRenderer| it.material.roughness = 0.9).unwrap();
    field.check();
    field.push(&cubes[1..3], STEP);
    field.world.update(cubes[1], |it: &mut MeshRenderer| it.cast_shadows = false).unwrap();
    field.world.destroy(cubes[7]).unwrap();
    field.check();
    field.push(&[field.lamp, cubes[2]], -STEP * 3.0);
    field.check();
    field.world.destroy(cubes[2]).unwrap();
    field.check();
}

#[test]
fn a_caster_that_rests_keeps_its_shadow_and_the_second_layer_goes_with_the_last_mover() {
    let mut field = Field::new(2);
    let [first, second] = [field.cubes[0], field.cubes[3]];
    field.draw();
    let before = field.bytes();
    field.push(&[first, second], STEP);
    field.draw();
    assert_eq!(field.bytes(), before, "one move needs no second layer");
    field.push(&[first, second], STEP);
    field.draw();
    let with_movers = field.bytes();
    assert!(with_movers > before);

    // Other view modes draw no shadows, which makes the wait short.
    field.stage.frame.mode = ViewMode::Normal;
    for frame in 0..270 {
        field.push(&[second], if frame % 2 == 0 { STEP } else { -STEP });
        field.draw();
    }
    field.stage.frame.mode = ViewMode::Direct;
    field.push(&[second], dvec3(-2.4, 0.3, -2.3));
    field.check();
    for _ in 0..130 {
        field.draw();
    }
    assert!(field.bytes() < with_movers);
    field.push(&[first], STEP);
    field.check();
}

#[test]
fn thousands_of_casters_move_at_once() {
    let mut field = Field::new(70);
    let cubes = field.cubes.clone();
    field.draw();
    for _ in 0..2 {
        field.push(&cubes[500..], STEP);
        field.draw();
    }
    field.push(&cubes[500..], STEP * 5.0);
    field.check();
}
