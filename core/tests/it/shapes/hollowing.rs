//! Turning a block into a room.

use jarvig_core::component::Material;
use jarvig_core::glam::DQuat;
use jarvig_core::internal::arrange::hollow;
use jarvig_core::{EditErrorKind, Ray};

use super::*;

#[test]
fn a_room_fills_the_block_and_keeps_its_name_children_and_material() {
    let turn = DQuat::from_rotation_y(0.7);
    let center = dvec3(10.0, 1.5, 0.0);
    let mut house = block("House", center, dvec3(3.0, 3.0, 4.0));
    house.set(Transform::at(center).rotated(turn).scaled(dvec3(2.0, 1.0, 1.0)));
    house.get_mut::<ParametricBlock>().unwrap().material = Material::texture_set("Brick");
    let mut world = SceneWorld::new_session();
    let house = add(&mut world, house);
    let door = add(&mut world, cutting(block("Door", dvec3(0.0, -0.3, 1.9), dvec3(1.0, 2.0, 0.5)), house));
    let before = world.to_document();

    let walls = world.apply("Hollow", hollow(&world, house, 0.2).unwrap()).unwrap();
    let room = world.entity(house).unwrap();
    assert_eq!((room.name(), room.children().len(), room.children().next().unwrap().uuid()), ("House", 7, door));
    for &wall in &walls {
        assert_eq!(world.entity(wall).unwrap().get::<ParametricBlock>().unwrap().material.name, "Brick");
    }
    let total: f64 = walls.iter().map(|&wall| volume(&drawn(&mut world, wall))).sum();
    assert!((total - (6.0 * 3.0 * 4.0 - 5.6 * 2.6 * 3.6 - 2.0 * 0.2)).abs() < 1e-4);
    assert_eq!(walls.iter().filter(|&&wall| is_cut(&mut world, wall)).count(), 1, "the door only stands on the floor");
    let room_left = |direction: DVec3| world.raycast(Ray::new(center, turn * direction)).map(|hit| hit.distance as f32);
    let directions = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::NEG_Z];
    for (direction, expected) in directions.into_iter().zip([2.8, 2.8, 1.3, 1.3, 1.8]) {
        assert!((room_left(direction).unwrap() - expected).abs() < 1e-5);
    }
    assert_eq!(room_left(DVec3::Z), None);

    world.undo();
    assert_eq!(world.to_document(), before);
}

#[test]
fn what_cannot_be_hollowed_is_refused_with_the_cause() {
    let cube = || block("Box", DVec3::ZERO, DVec3::ONE);
    for (entity, thickness_m, cause) in [
        (Entity::new("Box"), 0.2, "it has no ParametricBlock"),
        (cube(), 0.48, "it is too small to hollow: walls of 0.48 m need a block of 1.01 m on each side"),
        (cube(), 0.01, "walls must be from 0.05 to 1000 m thick"),
        (cube(), f64::NAN, "walls must be from"),
        (cube().with(Transform::default().scaled(DVec3::splat(2000.0))), 0.2, "it is too large"),
        (cube().with(Cutter::default()), 0.2, "a cutter cannot be hollowed"),
        (cube().with(MeshRenderer::default()), 0.2, "it also has a MeshRenderer"),
    ] {
        let mut world = SceneWorld::new_session();
        let entity = add(&mut world, entity);
        let error = hollow(&world, entity, thickness_m).unwrap_err();
        assert!(error.to_string().contains(cause) && error.entity() == Some(entity), "{error}");
        world.undo();
        assert_eq!(hollow(&world, entity, 0.2).unwrap_err().kind(), EditErrorKind::NoSuchEntity);
    }
}
