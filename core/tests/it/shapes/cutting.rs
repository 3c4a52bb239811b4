//! What a cut gives: flush faces, normals and UVs, and the limits.

use jarvig_core::Ray;
use jarvig_core::component::{SphereMesh, StairsMesh};
use jarvig_core::glam::{DQuat, Vec2, Vec3};
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::blockout::{Section, SpatialQuery, vertices_of};
use jarvig_core::internal::geometry::idle_cutter;
use jarvig_core::limits::{CUTTERS_PER_SHAPE, STAIR_STEPS};

use super::*;

/// A world with a target and its cutters.
fn cut(target: Entity, cutters: impl IntoIterator<Item = Entity>) -> (SceneWorld, EntityUuid) {
    let mut world = SceneWorld::new_session();
    let target = add(&mut world, target);
    world.apply("Cut", cutters.into_iter().map(|cutter| Edit::Create(cutting(cutter, target)))).unwrap();
    (world, target)
}

fn wall() -> Entity {
    block("Wall", DVec3::ZERO, WALL)
}

#[test]
fn a_flush_door_leaves_no_skin_and_no_spare_triangle() {
    for nudge in [0.0, 1e-16, -1e-9, 3e-5, -3e-5] {
        let door = block("Door", dvec3(0.1 + 0.2, -0.5, 0.0) + nudge, dvec3(1.0, 2.0, 0.2));
        let (mut world, wall) = cut(wall(), [door]);
        let mesh = drawn(&mut world, wall);
        assert_volume(&mesh, 10.0 * 0.2, 1e-4);
        assert!((area(&mesh) - (2.0 * 10.0 + 18.0 * 0.2)).abs() < 1e-3);
        assert_eq!(mesh.triangle_count(), 28);
    }
}

#[test]
fn slanted_faces_that_coincide_leave_no_skin() {
    let size = dvec3(1.3, 2.1, 0.7);
    for mesh in [Mesh::ramp(size), Mesh::cylinder(size), Mesh::cone(size), Mesh::arch(size), Mesh::sphere(0.7)] {
        let copy = || shape("Shape", Transform::default(), mesh.clone());
        let (mut world, target) = cut(copy(), [copy()]);
        assert_eq!(drawn(&mut world, target).triangle_count(), 0, "{mesh:?}");
        assert_eq!((world.bounds_of(target), world.bounds()), (None, None));
    }

    let turn = DQuat::from_rotation_z(0.4);
    let pane = |x: f64| {
        block("Pane", DVec3::ZERO, dvec3(0.6, 1.0, 0.2)).with(Transform::at(turn * DVec3::X * x).rotated(turn))
    };
    let (mut world, wall) = cut(wall(), [pane(-0.3), pane(0.3)]);
    assert!((area(&drawn(&mut world, wall)) - (2.0 * 10.8 + 18.4 * 0.2)).abs() < 1e-3);
}

#[test]
fn a_cutter_that_only_touches_leaves_the_plain_mesh() {
    let turn = DQuat::from_rotation_x(0.5f64.atan());
    let lying = block("Cutter", DVec3::ZERO, DVec3::ONE).with(Transform::at(turn * DVec3::Y * 0.5).rotated(turn));
    let in_the_opening = block("Cutter", dvec3(0.0, -0.5, 0.0), dvec3(1.5, 1.0, 3.0));
    let size = dvec3(2.0, 2.0, 4.0);
    for (mesh, cutter) in [(Mesh::ramp(size), lying), (Mesh::arch(size), in_the_opening)] {
        let (mut world, target) = cut(shape("Target", Transform::default(), mesh), [cutter]);
        assert!(!is_cut(&mut world, target));
    }
}

#[test]
fn bevels_and_insets_are_kept_and_cut_with() {
    for (insets, bevel_m) in [([0.0; 6], 0.2), ([0.0, 0.0, 0.3, 0.0, 0.0, 0.0], 0.0), ([0.3; 6], 0.1), ([0.3; 6], 0.0)]
    {
        let mut shaped = block("Shaped", DVec3::ZERO, DVec3::splat(2.0));
        let fields = shaped.get_mut::<ParametricBlock>().unwrap();
        fields.inset_m = insets;
        fields.bevel_m = bevel_m;
        let whole = volume(&build(&MeshSource::of_block(fields)).unwrap());

        let (mut world, target) = cut(shaped.clone(), [block("Half", DVec3::X * 2.0, DVec3::splat(4.0))]);
        assert_volume(&drawn(&mut world, target), whole / 2.0, 0.01);
        let (mut world, target) = cut(block("Mould", DVec3::ZERO, DVec3::splat(3.0)), [shaped]);
        assert_volume(&drawn(&mut world, target), 27.0 - whole, 0.02);
    }
}

#[test]
fn a_round_hole_is_smooth_and_the_wall_keeps_its_texture() {
    let along_z = Transform::default().rotated(DQuat::from_rotation_x(90f64.to_radians()));
    let stretched = block("Wall", DVec3::ZERO, DVec3::ONE).with(Transform::default().scaled(WALL));
    let (mut world, wall) = cut(stretched, [shape("Hole", along_z, Mesh::cylinder(DVec3::splat(2.0)))]);
    let mesh = drawn(&mut world, wall);
    let mut in_the_hole = 0;
    for ((&position, &normal), &uv) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs) {
        let [position, normal] = [position, normal].map(Vec3::from);
        let in_world = position * WALL.as_vec3();
        assert!(uv.iter().all(|uv| (0.0..=1.0).contains(uv)));
        if normal.abs_diff_eq(Vec3::Z, 1e-6) {
            assert!(Vec2::from(uv).abs_diff_eq(Vec2::new(0.5 + position.x, 0.5 - position.y), 1e-6));
        } else if normal.z.abs() < 0.5 && in_world.truncate().length() < 1.1 {
            in_the_hole += 1;
            assert!((normal / WALL.as_vec3()).normalize().abs_diff_eq(-in_world.with_z(0.0), 1e-3));
        }
    }
    assert_eq!(in_the_hole, 4 * 32);
}

#[test]
fn rays_and_bounds_follow_the_cut_and_pass_the_cutter_by() {
    let top = block("Top", dvec3(0.0, 1.5, 0.0), dvec3(5.0, 1.0, 1.0));
    let door = block("Door", dvec3(0.0, -0.5, 0.0), dvec3(1.0, 2.0, 1.0));
    let door_uuid = door.uuid;
    let (mut world, wall) = cut(wall(), [top, door]);
    let towards = |x: f64| Ray::new(dvec3(x, 0.0, 5.0), DVec3::NEG_Z);
    assert_eq!([0.0, 0.51].map(|x| world.raycast(towards(x)).map(|hit| hit.entity)), [None, Some(wall)]);
    let jamb = world.raycast(Ray::new(DVec3::ZERO, DVec3::X)).unwrap();
    assert_eq!((jamb.distance, jamb.normal), (0.5, DVec3::NEG_X));
    assert_eq!([world.bounds(), world.bounds_of(wall)].map(|it| it.unwrap().max.y), [1.0; 2]);
    assert_eq!((world.bounds_of(door_uuid), source_in(&world.extract(), door_uuid)), (None, None));
}

#[test]
fn a_cutter_that_sticks_out_does_not_enlarge_its_wall_but_can_be_framed_alone() {
    let (world, wall) = cut(wall(), [block("Door", DVec3::NEG_Y, DVec3::splat(2.0))]);
    let wall = world.entity(wall).unwrap();
    assert_eq!(bounds_around(wall.subtree(), None).unwrap().min.y, -1.5);
    assert_eq!(bounds_around(wall.children(), None).unwrap().min.y, -2.0);
}

#[test]
fn a_cut_past_a_limit_leaves_the_shape_whole() {
    let pin = |index: usize| {
        let center = dvec3((index % 20) as f64 * 0.15 - 1.5, (index / 20) as f64 * 0.15 - 1.0, 0.0);
        block("Pin", center, dvec3(0.1, 0.1, 1.0))
    };
    let (mut world, target) = cut(wall(), (0..CUTTERS_PER_SHAPE).map(pin));
    assert_volume(&drawn(&mut world, target), (12.0 - 2.56) * 0.2, 1e-4);
    add(&mut world, cutting(pin(CUTTERS_PER_SHAPE), target));
    assert!(!is_cut(&mut world, target));
    world.undo();
    assert!(is_cut(&mut world, target));

    let mut ball = Mesh::sphere(1.0);
    if let Mesh::Sphere(sphere) = &mut ball {
        sphere.segments = 1024;
        sphere.rings = 1024;
    }
    let (mut world, target) = cut(wall(), [shape("Ball", Transform::default(), ball)]);
    assert!(!is_cut(&mut world, target));
}

/// Two flights of this many steps. The sides, which are fans of thin triangles, cross where all of those meet.
fn crossed_stairs(steps: u32) -> (SceneWorld, EntityUuid) {
    let mut stairs = StairsMesh::default();
    stairs.size_m = DVec3::splat(3.0);
    stairs.steps = steps;
    let flight = |transform| shape("Stairs", transform, Mesh::Stairs(stairs.clone()));
    let turned = Transform::at(DVec3::splat(0.1)).rotated(DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2));
    cut(flight(Transform::default()), [flight(turned)])
}

#[test]
fn a_cut_is_given_up_by_its_work_and_not_by_the_clock() {
    let (mut world, target) = crossed_stairs(32);
    assert!(is_cut(&mut world, target));
    let (mut world, target) = crossed_stairs(STAIR_STEPS);
    assert!(!is_cut(&mut world, target));
}

/// Sources are equal if their recipes are, so the other tests would not notice a difference here.
#[test]
fn the_same_cutters_in_any_order_give_the_same_mesh_bit_for_bit() {
    let ball = |index: i32| shape("Ball", Transform::at(DVec3::X * 0.3 * f64::from(index)), Mesh::sphere(0.4));
    let [first, second] = [[0, 1, 2, 3], [2, 0, 3, 1]].map(|order| {
        let (mut world, target) = cut(wall(), order.map(ball));
        drawn(&mut world, target)
    });
    assert!(first.triangle_count() > 100 && first == second);
}

#[test]
fn a_very_fine_sphere_has_no_section_and_offers_only_its_box_to_snap_to() {
    for (divisions, is_fine) in [(8, false), (200, true)] {
        let mut sphere = SphereMesh::default();
        sphere.segments = divisions;
        sphere.rings = divisions;
        let (world, ball) = cut(shape("Ball", Transform::default(), Mesh::Sphere(sphere)), []);
        let query = SpatialQuery::authored(&world, &|_| true);
        let ball = world.entity(ball).unwrap();
        assert_eq!(Section::of(query, ball, 0.01).is_none(), is_fine);
        assert_eq!(vertices_of(query, ball, None).len() == 8, is_fine);
    }
}

#[test]
fn absurd_numbers_leave_a_closed_mesh() {
    let numbers = [0.0, 1e-300, 1e-9, 1e-4, -1.0, 1e6, 1e15, 1e300, f64::MAX];
    for (first, second) in numbers.into_iter().flat_map(|first| numbers.map(|second| (first, second))) {
        let scaled = Transform::default().scaled(dvec3(first, 1.0, second));
        let turned = scaled.clone().rotated(DQuat::from_rotation_y(0.3));
        let cone = |transform| shape("Cone", transform, Mesh::cone(DVec3::ONE));
        for (target, cutter) in [
            (wall().with(scaled.clone()), cone(Transform::default())),
            (wall().with(scaled), cone(turned.clone())),
            (wall(), cone(turned)),
            (wall(), shape("Far", Transform::at(DVec3::X * first), Mesh::cube(second))),
            (wall(), shape("Pill", Transform::default(), Mesh::capsule(first, second))),
        ] {
            let (mut world, target) = cut(target, [cutter]);
            let mesh = drawn(&mut world, target);
            assert_volume(&mesh, 1.2, 1.2001);
            assert!(mesh.uvs.as_flattened().iter().chain(mesh.normals.as_flattened()).all(|it| it.is_finite()));
        }
    }
}

#[test]
fn a_cutter_says_why_it_has_nothing_to_cut() {
    let floor = || shape("Floor", Transform::default(), Mesh::floor(4.0, 4.0));
    for (parent, cutter, cause) in [
        (wall(), block("Window", DVec3::ZERO, DVec3::ONE), None),
        (wall(), floor(), Some("it has no block or closed shape to cut with")),
        (floor(), wall(), Some("its parent is not a block, a closed shape or a group")),
        (Entity::new("Group"), wall(), Some("its group has no block or closed shape")),
        (wall().with(Cutter::default()), wall(), Some("its parent is a cutter too")),
    ] {
        let uuid = cutter.uuid;
        let (mut world, parent) = cut(parent, [cutter]);
        assert_eq!(idle_cutter(world.entity(uuid).unwrap()), cause);
        assert_eq!(matches!(source_in(&world.extract(), parent), Some(MeshSource::Cut(_))), cause.is_none());
    }
}
