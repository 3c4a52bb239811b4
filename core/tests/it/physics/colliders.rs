//! The Collider component: shapes, layers, and bodies of several parts.

use jarvig_core::component::{Collider, ColliderShape, Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Edit, Entity, Filter, Ray, Volume};

use super::kit::*;

/// How far the only solid thing reaches from the origin in a direction.
fn reach(yard: &mut Yard, direction: DVec3) -> Option<f64> {
    let from = at(yard.origin + direction * 10.0);
    let hit = yard.world_mut().sweep(Volume::Sphere { radius: 0.01 }, from, direction * -10.0, Filter::default())?;
    Some(10.0 - 0.01 - hit.distance)
}

#[test]
fn each_shape_has_its_size_or_fits_what_is_drawn() {
    use ColliderShape::{Auto, Box, Capsule, Hull, Mesh as Triangles, Sphere};
    let bare = || Entity::new("Shape");
    let ball = || bare().with(MeshRenderer::new(Mesh::sphere(1.0)));
    let root_2 = 2_f64.sqrt();
    // The reach along X, along Y, and between X and Z.
    let cases = [
        (bare().with(collider(Box, dvec3(2.0, 4.0, 6.0))), [1.0, 2.0, root_2]),
        (bare().with(collider(Box, DVec3::ZERO)), [0.5, 0.5, root_2 / 2.0]),
        (bare().with(collider(Sphere, DVec3::splat(3.0))), [1.5, 1.5, 1.5]),
        (bare().with(collider(Capsule, dvec3(1.0, 4.0, 1.0))), [0.5, 2.0, 0.5]),
        (ball().with(collider(Box, DVec3::ZERO)), [1.0, 1.0, root_2]),
        (ball().with(collider(Box, DVec3::Y * 6.0)), [1.0, 3.0, root_2]),
        (ball().with(collider(Auto, DVec3::ZERO)), [1.0; 3]),
        (ball().with(collider(Hull, DVec3::ZERO)), [1.0; 3]),
        (ball().with(collider(Triangles, DVec3::ZERO)), [1.0; 3]),
        (block("Shape", DVec3::ZERO, DVec3::splat(2.0)).with(collider(Sphere, DVec3::ZERO)), [1.0; 3]),
    ];
    for origin in ORIGINS {
        for ((entity, expected), scale) in cases.iter().flat_map(|it| [(it, 1.0), (it, 2.0)]) {
            let mut yard = Yard::new(origin, [entity.clone().with(Transform::default().scaled(DVec3::splat(scale)))]);
            for (direction, expected) in [DVec3::X, DVec3::Y, dvec3(1.0, 0.0, 1.0) / root_2].into_iter().zip(expected) {
                let case = format!("towards {direction} at scale {scale}, with {:?}", entity.get::<Collider>());
                assert_near!(reach(&mut yard, direction).expect(&case), expected * scale, GAP, "{case}");
            }
        }
    }
}

#[test]
fn a_colliders_centre_is_in_its_entitys_frame() {
    let mut shape = collider(ColliderShape::Box, DVec3::ONE);
    shape.center_m = DVec3::NEG_Z * 2.0;
    let placing = Transform::default().rotated(yaw(-90.0)).scaled(dvec3(1.0, 1.0, 2.0));
    let mut yard = Yard::new(DVec3::ZERO, [Entity::new("Shape").with(placing).with(shape)]);
    assert_near!(reach(&mut yard, DVec3::X).unwrap(), 5.0, 1e-3);
    assert_eq!(reach(&mut yard, DVec3::Y), None);
}

#[test]
fn a_body_of_each_shape_rests_on_the_floor() {
    use ColliderShape::{Auto, Box, Capsule, Hull, Mesh, Sphere};
    for origin in ORIGINS {
        for shape in [Auto, Box, Sphere, Capsule, Hull, Mesh] {
            let body = crate_at("Body", DVec3::Y * 2.0).with(collider(shape, DVec3::ZERO));
            let mut yard = Yard::new(origin, [floor(), body]);
            yard.run(180);
            assert_near!(yard.position("Body").y, 0.5, GAP, "as {shape:?}");
        }
    }
}

#[test]
fn a_collider_makes_a_wall_that_is_not_seen_or_one_that_is_not_felt_and_rays_see_neither_change() {
    for origin in ORIGINS {
        let curtain =
            between("Curtain", [-5., 0., -2.], [5., 3., -1.]).with(collider(ColliderShape::None, DVec3::ZERO));
        let pane = empty("Pane", dvec3(0.0, 1.5, -4.0)).with(collider(ColliderShape::Box, dvec3(9.0, 3.0, 0.2)));
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), curtain, pane]);
        yard.hold(forward(), 90);
        assert_near!(yard.feet().z, -3.9 + RADIUS, GAP);
        let seen = |z| yard.world().raycast(Ray::new(origin + dvec3(2.0, 1.0, z), DVec3::NEG_Z)).map(|hit| hit.entity);
        assert_eq!((seen(0.0), seen(-3.0)), (Some(yard.id("Curtain")), None));
    }
}

#[test]
fn two_things_meet_if_each_ones_layer_is_in_the_others_mask() {
    let layered = |layer: u32, mask: u32| made(|it: &mut Collider| (it.layer, it.mask) = (layer, mask));
    let cases = [(2, 5, 4, 3, true), (2, 1, 4, 3, false), (2, 5, 4, 1, false), (3 << 30, 5, 4, 1 << 31 | 1, true)];
    for (shelf_layer, shelf_mask, layer, mask, meet) in cases {
        let shelf = between("Shelf", [-9.0, 2.0, -9.0], [9.0, 3.0, 9.0]).with(layered(shelf_layer, shelf_mask));
        let body = crate_at("Crate", DVec3::Y * 4.0).with(layered(layer, mask));
        let walker = empty("Walker", dvec3(3.0, 4.0, 0.0)).with(jarvig_core::component::Walker::default());
        let mut yard = Yard::new(DVec3::ZERO, [floor(), shelf, body, walker.with(layered(layer, mask))]);
        yard.run(120);
        let ground = if meet { 3.0 } else { 0.0 };
        assert_near!(yard.position("Crate").y, ground + 0.5, GAP, "for masks {shelf_mask} and {mask}");
        assert_near!(yard.position("Walker").y, ground, GAP, "for masks {shelf_mask} and {mask}");
    }
}

/// A body of 4 kg with no shape of its own: a top, and below it two legs that are 1 m long.
fn table() -> Vec<Entity> {
    let table = empty("Table", DVec3::Y * 3.0).with(undamped(|it| it.mass_kg = 4.0));
    let frame = empty("Frame", DVec3::NEG_Y * 0.5).child_of(table.uuid);
    let top = block("Top", DVec3::Y * 0.1, dvec3(3.0, 0.2, 2.0)).child_of(table.uuid);
    let legs = [-1.0, 1.0].map(|x| block("Leg", DVec3::X * x, dvec3(0.2, 1.0, 2.0)).child_of(frame.uuid));
    [floor(), table, frame, top].into_iter().chain(legs).collect()
}

#[test]
fn solid_descendants_are_parts_of_the_body_above_them() {
    for origin in ORIGINS {
        let mut yard = Yard::new(origin, table());
        let table = yard.id("Table");
        yard.world_mut().apply_impulse(table, DVec3::Y * 4.0).unwrap();
        yard.run(1);
        assert_near!(yard.body("Table").velocity.y, 1.0 - GRAVITY * STEP_SECONDS, 1e-3, "as 4 kg in all");
        yard.run(180);
        assert_near!(yard.position("Table"), DVec3::Y, GAP);
        assert_near!(yard.position("Leg"), dvec3(-1.0, 0.5, 0.0), GAP);
        let probe = Volume::Sphere { radius: 0.05 };
        let found = yard.world_mut().overlap(probe, at(origin + dvec3(-1.0, 0.5, 0.0)), Filter::default());
        assert_eq!(found.len(), 1);
        assert_eq!(yard.world_mut().overlap(probe, at(origin + DVec3::Y * 0.5), Filter::default()), []);
    }
}

#[test]
fn parts_can_be_moved_destroyed_and_taken_off_during_play() {
    let mut yard = Yard::new(DVec3::ZERO, table());
    yard.run(300);
    yard.shift("Frame", DVec3::Y * 0.15);
    yard.run(120);
    assert_near!(yard.position("Table").y, 0.85, GAP);

    let frame = yard.id("Frame");
    yard.world_mut().apply([Edit::Reparent(frame, None)]).unwrap();
    yard.shift("Frame", DVec3::X * 20.0);
    let leg = yard.position("Leg");
    yard.run(120);
    assert_near!(yard.position("Table").y, 0.0, GAP);
    assert_eq!(yard.position("Leg"), leg);

    yard.destroy("Top");
    yard.spawn(crate_at("Crate", DVec3::Y * 2.0));
    yard.run(120);
    assert_near!(yard.position("Crate").y, 0.5, 0.005);
}

#[test]
fn a_pawns_own_meshes_do_not_stop_it() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor()]);
        let pawn = yard.pawn();
        yard.world_mut().spawn(block("Shield", dvec3(0.0, 1.0, -0.4), dvec3(0.6, 0.6, 0.3)).child_of(pawn)).unwrap();
        yard.world_mut().insert(pawn, MeshRenderer::new(Mesh::cube(0.5))).unwrap();
        let path = yard.hold(forward(), 40);
        velocities(&path[12..]).for_each(|velocity| assert_near!(velocity, DVec3::NEG_Z * 4.0, 1e-3));
    }
}
