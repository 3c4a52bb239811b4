//! Ramps, stairs, arches and round shapes, and what cutters leave of a wall.

use jarvig_core::Entity;
use jarvig_core::component::{Collider, Cutter, Mesh, MeshRenderer, RigidBody, Transform};
use jarvig_core::glam::{DVec3, dvec3};

use super::kit::*;

/// The shape stands on y = 0, around x = z = 0.
fn standing(mesh: Mesh) -> Entity {
    empty("Shape", DVec3::Y * mesh.size_m().unwrap().y / 2.0).with(MeshRenderer::new(mesh))
}

fn default_shapes() -> [Mesh; 5] {
    [
        Mesh::Ramp(Default::default()),
        Mesh::Stairs(Default::default()),
        Mesh::Arch(Default::default()),
        Mesh::Cylinder(Default::default()),
        Mesh::Cone(Default::default()),
    ]
}

/// A floor, and a wall across z = 0 with a door that is exactly as thick.
fn doorway() -> [Entity; 3] {
    let wall = between("Wall", [-5.0, 0.0, -0.1], [5.0, 3.0, 0.1]);
    let door = block("Door", dvec3(0.0, -0.5, 0.0), dvec3(1.0, 2.0, 0.2)).with(Cutter::default()).child_of(wall.uuid);
    [floor(), wall, door]
}

#[test]
fn a_pawn_walks_up_and_down_the_default_ramp_and_stairs() {
    for origin in ORIGINS {
        for mesh in default_shapes().into_iter().take(2) {
            let size = mesh.size_m().unwrap();
            let landing = between("Landing", [-5.0, 0.0, -size.z / 2.0], [5.0, size.y, -20.0]);
            let mut yard = Yard::walking(origin, dvec3(0.2, 0.0, 2.5), [floor(), landing, standing(mesh)]);
            assert_grounded(&yard.hold(forward(), 100), "going up");
            assert_near!(yard.feet().y, size.y, GAP);
            assert!(yard.feet().z < -2.5, "{}", yard.feet());
            assert_grounded(&yard.hold(moving(0.0, -1.0), 130), "going down");
            assert_near!(yard.feet().y, 0.0, GAP);
        }
    }
}

#[test]
fn shapes_of_absurd_proportions_can_be_bodies_and_be_landed_on() {
    let sizes = [DVec3::splat(Mesh::MIN_SIZE_M), dvec3(Mesh::MAX_SIZE_M, Mesh::MIN_SIZE_M, 1.0), dvec3(0.01, 5.0, 1e3)];
    let scales = [DVec3::ZERO, dvec3(1.0, 1e-9, 1.0), dvec3(-1.0, -2.0, 1e6), DVec3::splat(1e300)];
    for mut mesh in default_shapes() {
        for (size_m, scale) in sizes.into_iter().flat_map(|size_m| scales.map(|scale| (size_m, scale))) {
            mesh.resize(size_m);
            let shape = |x| standing(mesh.clone()).with(Transform::at(DVec3::X * x).scaled(scale));
            let falling = block("Crate", DVec3::Y * 0.45, DVec3::ONE).with(RigidBody::default());
            let entities = [floor(), shape(0.0), falling, shape(3000.0).with(RigidBody::default())];
            let mut yard = Yard::walking(DVec3::ZERO, DVec3::Z, entities);
            yard.hold(forward(), 3);
            assert!(yard.feet().is_finite(), "{mesh:?} at a scale of {scale}");
        }
    }
}

#[test]
fn a_pawn_passes_under_an_arch_and_not_through_its_leg_or_a_cylinder() {
    let [_, _, arch, cylinder, _] = default_shapes();
    let heavy = made(|it: &mut RigidBody| it.mass_kg = 1e4);
    for origin in ORIGINS {
        for (shape, x, passes) in [
            (standing(arch.clone()), 0.0, true),
            (standing(arch.clone()).with(heavy.clone()), 0.0, true),
            (standing(arch.clone()), 1.125, false),
            (standing(cylinder.clone()), 0.0, false),
        ] {
            let mut yard = Yard::walking(origin, dvec3(x, 0.0, 2.0), [floor(), shape]);
            yard.hold(forward(), 50);
            assert_eq!(yard.feet().z < 0.0, passes, "at {}", yard.feet());
            assert_near!(yard.position("Shape").with_y(0.0), DVec3::ZERO, 1e-3);
        }
    }
}

#[test]
fn each_shape_falls_and_comes_to_rest_on_its_base() {
    let sheet = || empty("Sheet", DVec3::ZERO).with(MeshRenderer::new(Mesh::floor(50.0, 50.0)));
    for ground in [floor, sheet] {
        let ovals = [Mesh::cylinder, Mesh::cone].map(|make| make(dvec3(1.0, 2.0, 1.5)));
        for mesh in default_shapes().into_iter().chain(ovals) {
            let resting = DVec3::Y * mesh.size_m().unwrap().y / 2.0;
            let body = placed(standing(mesh.clone()).with(RigidBody::default()), at(DVec3::Y * 0.5));
            let mut yard = Yard::new(DVec3::ZERO, [ground(), body]);
            yard.run(180);
            assert_near!(yard.position("Shape"), resting, 0.03, "{mesh:?}");
        }
    }
}

#[test]
fn a_pawn_walks_through_a_door_until_its_cutter_moves_or_goes() {
    let passes = |yard: &mut Yard| {
        yard.hold(forward(), 60);
        let has_passed = yard.feet().z < 0.0;
        yard.hold(moving(0.0, -1.0), 70);
        let start = at(yard.origin + dvec3(0.0, 0.01, 2.0));
        let pawn = yard.pawn();
        yard.world_mut().set_pose(pawn, start).unwrap();
        has_passed
    };
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::Z * 2.0, doorway());
        assert!(passes(&mut yard));
        yard.shift("Door", DVec3::X * 2.0);
        assert!(!passes(&mut yard));
        yard.shift("Door", DVec3::X * -2.0);
        assert!(passes(&mut yard));
        yard.destroy("Door");
        assert!(!passes(&mut yard));
    }
}

#[test]
fn a_cutter_is_not_solid_even_with_a_collider_but_may_be_a_trigger() {
    for trigger in [false, true] {
        let [floor, wall, door] = doorway();
        let door = door.with(made(|it: &mut Collider| it.trigger = trigger));
        let mut yard = Yard::walking(DVec3::ZERO, DVec3::Z * 2.0, [floor, wall, door]);
        let mut events = 0;
        for _ in 0..60 {
            yard.hold(forward(), 1);
            events += yard.world().trigger_events().len();
        }
        assert_eq!((yard.feet().z < -1.0, events), (true, if trigger { 2 } else { 0 }));
    }
}

#[test]
fn a_sleeping_body_falls_when_a_hole_opens_under_it() {
    let floor = floor();
    let hole = block("Hole", DVec3::X * 5.0, DVec3::splat(3.0)).with(Cutter::default()).child_of(floor.uuid);
    let mut yard = Yard::new(DVec3::ZERO, [floor, hole, crate_at("Crate", DVec3::Y * 0.5)]);
    yard.run(300);
    assert_near!(yard.position("Crate"), DVec3::Y * 0.5, GAP);
    yard.shift("Hole", DVec3::X * -5.0);
    yard.run(60);
    assert!(yard.position("Crate").y < -2.0);
}

#[test]
fn a_pawn_that_starts_inside_a_cut_block_gets_out_as_from_a_plain_one() {
    let rock = between("Rock", [-2.0, 0.0, -2.0], [2.0, 3.0, 2.0]);
    let nick = block("Nick", dvec3(2.0, 1.5, 2.0), DVec3::ONE).with(Cutter::default()).child_of(rock.uuid);
    let plain = Yard::walking(DVec3::ZERO, DVec3::Y * 0.5, [floor(), rock.clone()]);
    let cut = Yard::walking(DVec3::ZERO, DVec3::Y * 0.5, [floor(), rock, nick]);
    assert_near!(cut.feet(), plain.feet(), GAP);
}

#[test]
fn a_blocks_body_is_what_is_solid() {
    let bench = crate::edited_blocks::frozen().named("Bench").next().unwrap().to_entity();
    let mut yard = Yard::walking(DVec3::ZERO, dvec3(1.6, 1.5, 0.0), [floor(), bench.clone()]);
    yard.run(60);
    assert_near!(yard.feet().y, 1.0, GAP);

    let mut yard = Yard::new(DVec3::ZERO, [floor(), bench, ball_at("Ball", dvec3(1.6, 3.0, 0.0))]);
    yard.run(120);
    assert!((1.0..1.7).contains(&yard.position("Ball").y), "{}", yard.position("Ball"));
}
