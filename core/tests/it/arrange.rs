//! Dropping, boxing in, standing on surfaces and shaping blocks.

use jarvig_core::component::{Mesh, MeshRenderer, ParametricBlock, PointLight, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::internal::arrange::{self, BlockDrag, BlockHandle, HalfSpace};
use jarvig_core::internal::compose::TransformDrag;
use jarvig_core::{Edit, Entity, EntityUuid, SceneWorld};

fn add(world: &mut SceneWorld, entity: Entity) -> EntityUuid {
    world.apply("Create", [Edit::Create(entity)]).unwrap()[0]
}

fn block(at: DVec3, size_m: DVec3) -> Entity {
    let mut block = ParametricBlock::default();
    block.resize(size_m);
    Entity::new("Block").with(Transform::at(at)).with(block)
}

fn position(world: &SceneWorld, uuid: EntityUuid) -> DVec3 {
    world.entity(uuid).unwrap().pose().position
}

fn drop_to_floor(world: &mut SceneWorld, selection: &[EntityUuid]) -> usize {
    let cast = |ray, accept: &dyn Fn(jarvig_core::EntityRef) -> bool| world.raycast_where(ray, accept);
    let edits = arrange::drop_to_floor(world, None, selection.iter().copied(), cast);
    let count = edits.len();
    world.apply("Drop", edits).unwrap();
    count
}

#[test]
fn things_drop_onto_what_is_under_them_and_rise_out_of_it() {
    let mut world = SceneWorld::new_session();
    add(&mut world, block(dvec3(0.0, 0.5, 0.0), dvec3(4.0, 1.0, 4.0)));
    let above = add(&mut world, block(dvec3(1.0, 7.3, 0.0), DVec3::ONE));
    let sunk = add(&mut world, block(dvec3(-1.0, 0.9, 0.0), DVec3::ONE));
    let beside = add(&mut world, block(dvec3(9.0, 3.0, 0.0), DVec3::ONE));
    let below_all = add(&mut world, block(dvec3(20.0, -5.0, 0.0), DVec3::ONE));

    let all = [above, sunk, beside, below_all];
    assert_eq!(drop_to_floor(&mut world, &all), 3);
    assert_eq!(all.map(|uuid| position(&world, uuid).y), [1.5, 1.5, 0.5, -5.0]);
    assert_eq!(drop_to_floor(&mut world, &all), 0, "they rest already");
}

#[test]
fn a_turned_ball_and_a_group_rest_on_their_lowest_points() {
    let mut world = SceneWorld::new_session();
    let turned = Transform::at(DVec3::Y * 5.0).rotated(DQuat::from_rotation_z(0.7));
    let ball = add(&mut world, Entity::new("Ball").with(turned).with(MeshRenderer::new(Mesh::sphere(0.5))));
    let group = add(&mut world, Entity::new("Group").with(Transform::at(dvec3(5.0, 9.0, 0.0))));
    add(&mut world, block(DVec3::Y * -2.0, DVec3::ONE).child_of(group));
    add(
        &mut world,
        Entity::new("Lamp").with(Transform::at(DVec3::Y * -6.0)).with(PointLight::default()).child_of(group),
    );

    drop_to_floor(&mut world, &[ball, group]);
    assert_eq!((position(&world, ball).y, position(&world, group).y), (0.5, 2.5));
}

#[test]
fn a_region_holds_only_what_lies_wholly_inside() {
    let mut world = SceneWorld::new_session();
    add(&mut world, Entity::new("Ball").with(MeshRenderer::new(Mesh::sphere(0.5))));
    add(&mut world, Entity::new("Cube").with(MeshRenderer::new(Mesh::cube(1.0))));
    let inside = |distance: f64| {
        let outward = DVec3::ONE.normalize();
        let region = [HalfSpace { point: outward * distance, inward: -outward }];
        arrange::enclosed(&world, None, &region).map(|entity| entity.name().to_owned()).collect::<Vec<_>>()
    };
    assert!(inside(0.49).is_empty());
    assert_eq!(inside(0.51), ["Ball"]);
    assert_eq!(inside(0.87), ["Ball", "Cube"]);
}

#[test]
fn a_new_entity_rests_by_its_own_extent() {
    let wall = block(DVec3::ZERO, dvec3(4.0, 3.0, 0.5));
    assert_eq!(arrange::resting_height(&wall, None, DVec3::Y), Some(1.5));
    assert_eq!(arrange::resting_height(&wall, None, DVec3::NEG_Z), Some(0.25));
    assert_eq!(arrange::resting_height(&Entity::new("Group"), None, DVec3::Y), None);
}

#[test]
fn pulling_a_face_leaves_the_opposite_one_and_the_children_in_place() {
    let mut world = SceneWorld::new_session();
    let turned = Transform::at(dvec3(1.0, 2.0, 3.0)).rotated(DQuat::from_rotation_y(0.4)).scaled(dvec3(-2.0, 1.0, 1.0));
    let uuid = add(&mut world, block(DVec3::ZERO, DVec3::ONE).with(turned));
    let child = add(&mut world, Entity::new("Lamp").with(Transform::at(DVec3::Y)).child_of(uuid));
    let grip_now = |world: &SceneWorld| BlockDrag::new(world.entity(uuid).unwrap()).unwrap();
    let (grip, child_was) = (grip_now(&world), position(&world, child));

    for distance_m in [0.3, -100.0, 1.0] {
        let edits = grip.pull(world.entity(uuid).unwrap(), BlockHandle::Face(0), distance_m, false);
        world.apply("Pull", edits).unwrap();
        assert!(grip_now(&world).point(DVec3::NEG_X).distance(grip.point(DVec3::NEG_X)) < 1e-9);
        assert!(position(&world, child).distance(child_was) < 1e-9);
    }
    let pulled_to = grip.track(BlockHandle::Face(0)).at(1.0);
    assert!(grip_now(&world).point(DVec3::X).distance(pulled_to) < 1e-9);
}

#[test]
fn cuts_stop_at_their_limits() {
    let mut world = SceneWorld::new_session();
    let uuid = add(&mut world, block(DVec3::ZERO, DVec3::ONE));
    for (handle, distance_m, expected_m) in [
        (BlockHandle::Bevel([true; 3]), 9.0, 0.45),
        (BlockHandle::Inset(2), 0.1, 0.1),
        (BlockHandle::Inset(2), -9.0, 0.0),
    ] {
        let entity = world.entity(uuid).unwrap();
        world.apply("Pull", BlockDrag::new(entity).unwrap().pull(entity, handle, distance_m, false)).unwrap();
        assert_eq!(BlockDrag::new(world.entity(uuid).unwrap()).unwrap().length_m(handle), expected_m);
    }
}

#[test]
fn drags_leave_short_numbers() {
    let mut world = SceneWorld::new_session();
    let uuid = add(&mut world, block(dvec3(0.1, 1.0 / 3.0, 2.0), DVec3::ONE));
    world.apply("Move", TransformDrag::new(&world, [uuid]).translate(DVec3::X * 0.2)).unwrap();
    assert_eq!(position(&world, uuid), dvec3(0.3, 1.0 / 3.0, 2.0));
    let quarter_turn = DQuat::from_rotation_y(90_f64.to_radians());
    world.apply("Turn", TransformDrag::new(&world, [uuid]).rotate(DVec3::ZERO, quarter_turn)).unwrap();
    assert_eq!(position(&world, uuid), dvec3(2.0, 1.0 / 3.0, -0.3));
}
