//! Scattered plants that are solid. Each case is compared with the same plants as entities.

use jarvig_core::component::{Collider, ColliderShape, CylinderMesh, Mesh, Scatter, Terrain, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Entity, Filter, PawnKind, Ray, Rng, Volume};

use super::kit::*;
use crate::scatter::{as_entities, hills, placings, planted, scatter};

fn posts(change: impl FnOnce(&mut Scatter)) -> [Entity; 2] {
    let posts = scatter(|it| {
        (it.mesh, it.spacing_m, it.tilt_deg, it.solid) = (Mesh::capsule(0.5, 6.0), 12.0, 0.0, true);
        change(it);
    });
    planted(Terrain::flat([64, 64], 1.0), Transform::default(), posts)
}

/// The foot and the radius of the post that is nearest to the middle.
fn middle_post() -> (DVec3, f64) {
    let all = as_entities(&level(DVec3::ZERO, posts(|_| {})));
    let transforms = all.iter().filter_map(|post| post.get::<Transform>());
    let nearest = transforms.min_by(|a, b| a.translation.length().total_cmp(&b.translation.length())).unwrap();
    (nearest.translation, 0.5 * nearest.scale.x)
}

#[test]
fn a_pawn_is_stopped_by_a_plant_only_if_it_is_solid() {
    let (foot, radius) = middle_post();
    for origin in ORIGINS {
        let distance_after = |entities| {
            let mut yard = Yard::walking(origin, foot + DVec3::Z * 1.5, entities);
            yard.hold(forward(), 25);
            yard.feet().z - foot.z
        };
        assert_near!(distance_after(posts(|_| {})), radius + RADIUS, GAP);
        assert!(distance_after(posts(|it| it.solid = false)) < 0.3);
        let [ground, plants] = posts(|_| {});
        assert!(distance_after([ground, plants.with(made(|it: &mut Collider| it.mask = 0))]) < 0.3);
    }
}

#[test]
fn a_body_rests_on_a_plant_and_follows_changes_to_the_scatter_and_its_ground() {
    let (foot, radius) = middle_post();
    // A cube is twice as wide as the capsule's radius, and half of it is in the ground.
    let top = 4.0 * radius;
    let falling = crate_at("Crate", foot + DVec3::Y * 4.0);
    let mut yard =
        Yard::new(DVec3::ZERO, posts(|it| (it.mesh, it.solid) = (Mesh::cube(4.0), false)).into_iter().chain([falling]));
    yard.run(2);
    yard.update("Plants", |it: &mut Scatter| it.solid = true);
    yard.run(180);
    assert_near!(yard.position("Crate").y, top + 0.5, GAP);

    yard.update("Ground", |it: &mut Terrain| it.heights = it.heights.iter().map(|_| -1.0).collect());
    yard.run(120);
    assert_near!(yard.position("Crate").y, top - 0.5, GAP);

    yard.destroy("Plants");
    yard.run(120);
    assert_near!(yard.position("Crate").y, -0.5, GAP);
}

#[test]
fn sweeps_and_overlaps_find_plants_as_they_find_entities() {
    let mut rng = Rng::new(3);
    let mut point = |size: f64| dvec3(rng.f64() - 0.5, (rng.f64() - 0.5) / 8.0, rng.f64() - 0.5) * size;
    for (placing, mesh) in
        placings().into_iter().zip([Mesh::cube(1.5), Mesh::sphere(0.8), Mesh::Ramp(Default::default())])
    {
        let mut terrain = hills();
        terrain.collision = false;
        let solid = scatter(|it| (it.mesh, it.density, it.solid) = (mesh, 0.5, true));
        let mut scattered = Yard::new(DVec3::ZERO, planted(terrain, placing, solid));
        let mut expanded = Yard::new(DVec3::ZERO, as_entities(scattered.world()));
        let mut counts = [0; 2];
        for _ in 0..200 {
            let from = at(point(70.0));
            let by = point(50.0);
            let ball = Volume::Sphere { radius: 1.1 };
            let [found, expected] = [&mut scattered, &mut expanded].map(|yard| {
                let overlaps = !yard.world_mut().overlap(ball, from, Filter::default()).is_empty();
                (overlaps, yard.world_mut().sweep(ball, from, by, Filter::default()).map_or(-1.0, |hit| hit.distance))
            });
            assert_eq!(found.0, expected.0);
            assert_near!(found.1, expected.1, 1e-3, "from {from:?} by {by}");
            counts[0] += usize::from(found.0);
            counts[1] += usize::from(found.1 > 0.0);
        }
        assert!(counts.iter().all(|&count| count > 10), "{counts:?}");
    }
}

#[test]
fn absurd_scatters_neither_panic_nor_hang() {
    for (cell_m, spacing_m, mesh_m) in [(1e30, 0.05, 1.0), (1e6, 0.05, 1e6), (1e-6, 1e4, 1e-9), (1.0, 0.05, 1e300)] {
        let absurd =
            scatter(|it| (it.mesh, it.spacing_m, it.solid, it.density) = (Mesh::cube(mesh_m), spacing_m, true, 0.001));
        let entities = planted(Terrain::flat([8, 8], cell_m), Transform::default(), absurd);
        let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, entities);
        yard.hold(forward(), 2);
        let far = DVec3::X * 1e11;
        yard.world().raycast_where(Ray::new(DVec3::Y * 0.9, far), |entity| entity.name() == "Plants");
        yard.world_mut().sweep(Volume::Sphere { radius: 1e9 }, at(DVec3::Y * 2e9), far, Filter::default());
        yard.world_mut().overlap(Volume::Box { size: dvec3(1e9, 1.0, 1e9) }, at(DVec3::Y * 0.2), Filter::default());
        assert!(yard.feet().is_finite());
    }
}

#[test]
fn a_player_does_not_start_inside_a_plant_or_on_it() {
    let (foot, _) = middle_post();
    let hollow =
        || posts(|it| it.mesh = Mesh::Cylinder(made(|it: &mut CylinderMesh| it.size_m = dvec3(3.0, 8.0, 3.0))));
    let marked = level(DVec3::ZERO, hollow().into_iter().chain([start_at(foot)]));
    let overhead = level(DVec3::ZERO, hollow().into_iter().chain([camera("Camera", foot + DVec3::Y * 20.0)]));
    for level in [marked, with_startup_camera(overhead)] {
        let mut yard = Yard::of(DVec3::ZERO, level);
        let player = yard.join(PawnKind::Walk);
        let feet = yard.feet_of(player);
        assert_near!(feet.y, 0.0, GAP);
        assert!((1.5..4.0).contains(&feet.distance(foot)), "{feet}");
    }
}

#[test]
fn a_scatters_collider_is_no_solid_of_its_own() {
    let [ground, plants] = posts(|it| it.density = 0.0);
    let mut yard = Yard::new(DVec3::ZERO, [ground, plants.with(collider(ColliderShape::Capsule, DVec3::splat(4.0)))]);
    assert_eq!(yard.world_mut().overlap(Volume::Sphere { radius: 0.5 }, at(DVec3::Y), Filter::default()), []);
}
