//! What is drawn is solid: terrain, builtin meshes and shaped blocks.

use jarvig_core::component::{Collider, Mesh, MeshRenderer, ParametricBlock, Terrain, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Entity, Filter, Ray, Volume};

use super::kit::*;

/// 48 by 32 cells of 1 m, with `height(x, z)` at each sample.
fn terrain(height: impl Fn(f64, f64) -> f64) -> Terrain {
    let mut terrain = Terrain::flat([48, 32], 1.0);
    let sample = |index: i32| height(f64::from(index % 49 - 24), f64::from(index / 49 - 16)) as f32;
    terrain.heights = (0..49 * 33).map(sample).collect();
    terrain
}

fn hills() -> Terrain {
    terrain(|x, z| (x * 0.3).sin() + 0.8 * (z * 0.4).cos() + 0.05 * (x * 2.1 + z * 1.7).sin())
}

fn placings() -> [Transform; 4] {
    let moved = Transform::at(dvec3(1.0, -2.0, 3.0));
    [
        Transform::default(),
        moved.clone().scaled(dvec3(2.0, 0.5, 1.5)).rotated(yaw(30.0)),
        moved.clone().rotated(DQuat::from_rotation_z(0.1) * yaw(200.0)),
        moved.scaled(dvec3(-1.0, 1.0, 1.0)),
    ]
}

/// The height of what is drawn below a point.
fn drawn_height(yard: &Yard, point: DVec3) -> f64 {
    let ray = Ray::new(yard.origin + point.with_y(50.0), DVec3::NEG_Y);
    50.0 - yard.world().raycast_where(ray, |entity| entity.name() == "Ground").unwrap().distance
}

#[test]
fn terrain_is_solid_at_the_triangles_that_are_drawn() {
    // No cell is flat, so splitting one along its other diagonal would show.
    let mut jagged = terrain(|x, z| 0.6 * (x * 12.9 + z * 78.2).sin());
    jagged.einstein = true;
    for origin in ORIGINS {
        for placing in placings() {
            let mut yard = Yard::new(origin, [Entity::new("Ground").with(placing.clone()).with(jagged.clone())]);
            for number in (0..150).map(f64::from) {
                // Every other point is on a line of the grid, where a thin sweep could slip through.
                let point = dvec3(9.0 * (number * 0.7).sin(), 5.0, 9.0 * (number * 1.9).cos());
                let point = if number % 2.0 == 0.0 { point.round() } else { point };
                let dot = Volume::Sphere { radius: 1e-3 };
                let hit = yard.world_mut().sweep(dot, at(origin + point), DVec3::NEG_Y * 20.0, Filter::default());
                let felt = 5.0 - hit.unwrap_or_else(|| panic!("nothing is below {point}")).distance;
                assert_near!(felt, drawn_height(&yard, point), 5e-3, "below {point}, with {placing:?}");
            }
        }
    }
}

#[test]
fn a_walker_keeps_to_hills() {
    for origin in ORIGINS {
        for placing in placings() {
            let ground = Entity::new("Ground").with(placing.clone()).with(hills());
            let mut yard = Yard::walking(origin, DVec3::Y * 2.5, [ground]);
            yard.run(60);
            for direction in [0.0, 135.0, 270.0, 45.0] {
                let case = format!("heading {direction}, with {placing:?}");
                let from = yard.feet();
                let path = [yard.hold(sprinting(heading(direction, 1.0)), 70), yard.hold(idle(), 30)].concat();
                assert_grounded(&path, &case);
                assert_still(&path[85..], &case);
                assert!(yard.feet().distance(from) > 7.0, "{case}: from {from} it came only to {}", yard.feet());
                for Stance { feet, .. } in path {
                    let above = feet.y - drawn_height(&yard, feet);
                    assert!((-1e-3..0.1).contains(&above), "{case}: it is {above} m above the ground at {feet}");
                }
            }
        }
    }
}

#[test]
fn flat_terrain_never_slows_a_walker_or_trips_a_crate() {
    for origin in ORIGINS {
        let slider = crate_at("Crate", dvec3(-20.0, 0.5, 5.3))
            .with(undamped(|it| it.velocity = DVec3::X * 10.0))
            .with(made(|it: &mut Collider| it.friction = 0.1));
        let mut yard = Yard::walking(origin, DVec3::ZERO, [Entity::new("Ground").with(terrain(|_, _| 0.0)), slider]);
        for direction in [0.0, 135.0, 225.0] {
            let path = yard.hold(heading(direction, 1.0), 70);
            velocities(&path[25..]).for_each(|it| assert_near!(it, yaw(-direction) * DVec3::NEG_Z * 4.0, 0.01));
        }
        assert!(yard.position("Crate").x > -12.0, "it stopped at {}", yard.position("Crate"));
        assert_near!(yard.pose("Crate").rotation * DVec3::Y, DVec3::Y, 0.01);
    }
}

#[test]
fn a_cliff_in_terrain_cannot_be_climbed() {
    for origin in ORIGINS {
        let cliff = Entity::new("Ground").with(terrain(|_, z| (-1.3 * z).max(0.0)));
        let mut yard = Yard::walking(origin, dvec3(-10.0, 0.0, 2.0), [cliff]);
        let input = heading(30.0, 1.0);
        let path: Vec<_> = (0..400).flat_map(|step| yard.hold(input.clone().with("Jump", step % 2 == 0), 1)).collect();
        assert!(highest(&path) < 1.35 + GAP, "it came up to {}", highest(&path));
    }
}

#[test]
fn bodies_rest_on_terrain_and_follow_when_it_is_reshaped() {
    for origin in ORIGINS {
        let bowl = Entity::new("Ground").with(terrain(|x, z| 0.005 * (x * x + z * z)));
        let mut yard = Yard::new(origin, [bowl, crate_at("Crate", dvec3(6.2, 40.0, -3.4))]);
        yard.run(360);
        let centre = yard.position("Crate");
        assert_near!(centre.y - drawn_height(&yard, centre), 0.5, 0.03);
        assert_near!(yard.body("Crate").velocity, DVec3::ZERO, 0.01);
        yard.update("Ground", |it: &mut Terrain| *it = terrain(|_, _| -2.0));
        yard.run(120);
        assert_near!(yard.position("Crate").y, -1.5, GAP);
    }
}

#[test]
fn terrain_without_collision_and_hidden_meshes_stop_nothing() {
    let mut mirage = terrain(|_, _| 0.5);
    mirage.collision = false;
    let mut hidden = slab("Hidden", DVec3::Y * 0.25, dvec3(9.0, 0.5, 9.0));
    hidden.get_mut::<MeshRenderer>().unwrap().visible = false;
    let entities = [floor(), Entity::new("Mirage").with(mirage), hidden, crate_at("Crate", dvec3(3.0, 2.0, 0.0))];
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::Y, entities);
    yard.run(60);
    assert_near!(yard.feet().y, 0.0, GAP);
    assert_near!(yard.position("Crate").y, 0.5, GAP);
}

#[test]
fn each_builtin_mesh_and_shaped_block_is_solid_where_it_is_drawn() {
    let mesh = |mesh| Entity::new("Ground").with(MeshRenderer::new(mesh));
    let shaped = |bevel_m, inset_m| {
        let block = made(|it: &mut ParametricBlock| {
            (it.size_m, it.bevel_m, it.inset_m) = (DVec3::splat(2.0), bevel_m, inset_m)
        });
        Entity::new("Ground").with(block)
    };
    let shapes = [
        mesh(Mesh::cube(2.0)),
        mesh(Mesh::floor(2.0, 2.0)),
        mesh(Mesh::sphere(1.3)),
        mesh(Mesh::capsule(1.3, 1.0)),
        shaped(0.5, [0.0; 6]),
        shaped(0.0, [0.0, 0.0, 0.4, 0.0, 0.0, 0.0]),
    ];
    for origin in ORIGINS {
        for (shape, scale) in shapes.iter().flat_map(|it| [(it, DVec3::ONE), (it, dvec3(2.0, 0.5, -1.0))]) {
            let mut yard = Yard::new(origin, [shape.clone().with(Transform::default().scaled(scale))]);
            for point in [dvec3(0.05, 5.0, 0.02), dvec3(0.8, 5.0, 0.1), dvec3(-0.2, 5.0, 0.75)] {
                let dot = Volume::Sphere { radius: 1e-3 };
                let hit = yard.world_mut().sweep(dot, at(origin + point), DVec3::NEG_Y * 9.0, Filter::default());
                let case = format!("below {point}, at scale {scale} of {:?}", shape.components[1]);
                assert_near!(5.0 - hit.expect(&case).distance, drawn_height(&yard, point), GAP, "{case}");
            }
        }
    }
}

#[test]
fn a_floor_mesh_bears_a_walker_and_a_crate_and_a_panel_stops_it_from_either_side() {
    for origin in ORIGINS {
        let panel = |x| empty("Panel", dvec3(x, 1.5, 0.0)).with(MeshRenderer::new(Mesh::panel(3.0, 3.0)));
        let sheet = Entity::new("Ground").with(MeshRenderer::new(Mesh::floor(40.0, 40.0)));
        let entities = [sheet, panel(2.0), panel(-2.0), crate_at("Crate", dvec3(5.0, 30.0, 5.0))];
        let mut yard = Yard::walking(origin, DVec3::ZERO, entities);
        for side in [1.0, -1.0] {
            assert_grounded(&yard.hold(sprinting(moving(side, 0.0)), 120), "on a floor mesh");
            assert_near!(yard.feet(), DVec3::X * side * (2.0 - RADIUS), 2.0 * GAP);
        }
        assert_near!(yard.position("Crate").y, 0.5, GAP);
    }
}

#[test]
fn a_walker_crosses_the_grooves_between_bevelled_blocks() {
    for origin in ORIGINS {
        let paver = made(|it: &mut ParametricBlock| it.bevel_m = 0.05);
        let pavers = (0..12).map(|z| empty("Paver", dvec3(0.0, -0.5, -f64::from(z))).with(paver.clone()));
        let mut yard = Yard::walking(origin, DVec3::ZERO, pavers);
        assert_grounded(&yard.hold(forward(), 120), "on pavers");
        assert!(yard.feet().z < -7.3 && yard.feet().x.abs() < 0.01, "it came to {}", yard.feet());
    }
}
