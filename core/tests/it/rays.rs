//! Ray casts and world bounds.

use jarvig_core::component::{Mesh, MeshRenderer, ParametricBlock, Terrain, Transform};
use jarvig_core::glam::{DQuat, DVec2, DVec3, EulerRot, dvec3};
use jarvig_core::internal::geometry::{build, local_bounds};
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::{Edit, Entity, LevelDocument, Ray, RuntimeWorld, SceneWorld, WorldBounds};
use proptest::prelude::*;

use crate::generate;

fn placed(name: &str, translation: DVec3, rotation: DQuat, scale: DVec3) -> Entity {
    let mut transform = Transform::default();
    (transform.translation, transform.rotation, transform.scale) = (translation, rotation, scale);
    Entity::new(name).with(transform)
}

fn cube_at(position: DVec3) -> Entity {
    placed("Cube", position, DQuat::IDENTITY, DVec3::ONE).with(MeshRenderer::new(Mesh::cube(1.0)))
}

fn world_of(entities: impl IntoIterator<Item = Entity>) -> SceneWorld {
    let mut world = SceneWorld::new_session();
    world.apply("Create", entities.into_iter().map(Edit::Create)).unwrap();
    world
}

fn down(x: f64, z: f64) -> Ray {
    Ray::new(dvec3(x, 100.0, z), DVec3::NEG_Y)
}

#[test]
fn the_nearest_accepted_entity_within_reach_is_hit() {
    let [low, high, mut hidden] = [0.0, 3.0, 6.0].map(|y| cube_at(dvec3(1e9, y, 0.0)));
    hidden.get_mut::<MeshRenderer>().unwrap().visible = false;
    let world = world_of([low.clone(), high.clone(), hidden]);
    let ray = down(1e9 + 0.49, 0.0);
    let hit = world.raycast(ray).unwrap();
    assert_eq!((hit.entity, hit.position, hit.normal), (high.uuid, dvec3(1e9 + 0.49, 3.5, 0.0), DVec3::Y));
    assert_eq!(world.raycast_where(ray, |entity| entity.uuid() != high.uuid).unwrap().entity, low.uuid);
    assert_eq!(world.raycast_where(ray, |_| world.raycast(ray).is_some()), Some(hit));
    assert_eq!(world.raycast(ray.within(96.0)).or(world.raycast(down(1e9 + 0.51, 0.0))), None);
    for broken in
        [Ray::new(DVec3::NAN, DVec3::Y), Ray::new(hit.position, DVec3::ZERO), ray.within(f64::NAN), ray.within(-1.0)]
    {
        assert_eq!(world.raycast(broken), None);
    }
}

#[test]
fn open_meshes_are_hit_from_behind_and_closed_ones_are_not_even_when_mirrored() {
    let mirrored =
        placed("Block", DVec3::ZERO, DQuat::IDENTITY, dvec3(1.0, -2.0, 1.0)).with(ParametricBlock::default());
    let flat = placed("Floor", DVec3::Y * 9.0, DQuat::IDENTITY, dvec3(1.0, 0.0, 1.0))
        .with(MeshRenderer::new(Mesh::floor(4.0, 4.0)));
    let world = world_of([mirrored.clone(), flat.clone()]);
    let half = ParametricBlock::default().size_m * dvec3(0.5, 1.0, 0.5);
    assert_eq!(local_bounds(&mirrored, None), Some(WorldBounds { min: -half, max: half }));
    let from_inside = world.raycast(Ray::new(DVec3::ZERO, DVec3::Y)).unwrap();
    assert_eq!((from_inside.entity, from_inside.normal.round()), (flat.uuid, DVec3::NEG_Y));
    let from_below = world.raycast(Ray::new(DVec3::NEG_Y * 9.0, DVec3::Y)).unwrap();
    let bottom = -ParametricBlock::default().size_m.y;
    assert_eq!((from_below.entity, from_below.position.y, from_below.normal), (mirrored.uuid, bottom, DVec3::NEG_Y));
}

#[test]
fn rays_and_bounds_follow_edits_and_undo() {
    let cube = cube_at(DVec3::ZERO);
    let mut world = world_of([cube.clone()]);
    assert_eq!(world.bounds(), Some(WorldBounds { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) }));
    assert_eq!(world.bounds(), world.bounds_of(cube.uuid));
    world.apply("Delete", [Edit::Delete(cube.uuid)]).unwrap();
    assert_eq!((world.raycast(down(0.0, 0.0)), world.bounds()), (None, None));
    world.undo();
    assert_eq!(world.raycast(down(0.0, 0.0)).unwrap().entity, cube.uuid);
}

#[test]
fn a_game_hits_what_it_moved_in_the_same_step() {
    let mut world = LevelDocument::new("Empty").instantiate();
    let cart = placed("Cart", DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE);
    let mut load = cube_at(DVec3::Z * 2.0);
    load.parent = Some(cart.uuid);
    let [cart, load] = [cart, load].map(|entity| world.spawn(entity).unwrap());
    for x in [0.0, 10.0, 20.0] {
        world.update(cart, |transform: &mut Transform| transform.translation.x = x).unwrap();
        assert_eq!(world.raycast(down(x, 2.0)).map(|hit| hit.handle), Some(load));
        assert_eq!(world.raycast(down(x - 10.0, 2.0)), None);
    }
}

#[test]
fn a_terrain_is_hit_on_its_triangles_from_any_side() {
    let mut terrain = Terrain::flat([24, 16], 0.5);
    terrain.heights = (0..terrain.heights.len()).map(|index| (index * 7 % 11) as f32 * 0.1).collect();
    let world = world_of([placed("Ground", DVec3::Y, DQuat::IDENTITY, dvec3(2.0, 3.0, 1.0)).with(terrain.clone())]);
    let above_ground =
        |point: DVec3| terrain.height_at(DVec2::new(point.x / 2.0, point.z)).map(|height| point.y - 1.0 - 3.0 * height);
    let mut hits = 0;
    for step in 0..200 {
        let (sin, cos) = f64::from(step).sin_cos();
        let origin = dvec3(20.0 * sin, 5.0 + f64::from(step % 7), 20.0 * cos);
        let ray = Ray::new(origin, dvec3(5.0 * cos, 0.9, 2.0 * sin) - origin);
        // A ray that comes in under the rim may miss.
        let hit = world.raycast(ray);
        hits += usize::from(hit.is_some());
        assert!(hit.is_none_or(|hit| above_ground(hit.position).unwrap().abs() < 1e-6));
        let before = (0..500)
            .filter_map(|part| above_ground(ray.at(hit.map_or(50.0, |hit| hit.distance) * f64::from(part) / 500.0)));
        let sides: Vec<bool> = before.map(|height| height > 0.0).collect();
        assert!(sides.windows(2).all(|pair| pair[0] == pair[1]), "ray {step} went through the ground");
    }
    assert!(hits > 150, "{hits}");
    assert!(world.raycast(down(12.0, 4.0)).is_some() && world.raycast(down(12.1, 4.0)).is_none());
    assert_eq!(world.bounds(), Some(WorldBounds { min: dvec3(-12.0, 1.0, -4.0), max: dvec3(12.0, 4.0, 4.0) }));
}

/// Every triangle of every entity, tested in the world's frame by another method than the engine's.
fn nearest_by_brute_force(world: &RuntimeWorld, ray: Ray) -> Option<f64> {
    let mut distances = Vec::new();
    for (entity, renderer) in world.with::<MeshRenderer>() {
        for corners in build(&MeshSource::Mesh(renderer.mesh.clone())).unwrap().triangles() {
            let [a, b, c] = corners.map(|corner| entity.pose().transform_point(corner.as_dvec3() * entity.scale()));
            let normal = (b - a).cross(c - a);
            let distance = (a - ray.origin).dot(normal) / ray.direction.dot(normal);
            let inside = [(a, b), (b, c), (c, a)]
                .iter()
                .all(|(from, to)| (to - from).cross(ray.at(distance) - from).dot(normal) >= 0.0);
            distances.extend((inside && distance >= 0.0 && ray.direction.dot(normal) < 0.0).then_some(distance));
        }
    }
    distances.into_iter().reduce(f64::min)
}

fn point(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from)
}

proptest! {
    #![proptest_config(generate::config(1))]

    #[test]
    fn the_trees_agree_with_brute_force_as_a_world_changes(steps in prop::collection::vec((point(8.0), point(3.0), point(12.0)), 240)) {
        let mut world = LevelDocument::new("Empty").instantiate();
        let (mut live, mut hits) = (Vec::new(), 0);
        for (step, (position, turn, eye)) in steps.into_iter().enumerate() {
            let rotation = DQuat::from_euler(EulerRot::XYZ, turn.x, turn.y, turn.z);
            let mesh = if step % 8 == 0 { Mesh::capsule(0.4, 1.0) } else { Mesh::cube(1.0) };
            match step % 6 {
                4 => world.update(live[step % live.len()], |it: &mut Transform| it.translation = position).unwrap(),
                5 => world.destroy(live.swap_remove(step % live.len())).unwrap(),
                _ => live.push(world.spawn(placed("Prop", position, rotation, turn.abs() + 0.2).with(MeshRenderer::new(mesh))).unwrap()),
            }
            let ray = Ray::new(eye, position + turn * 0.2 - eye);
            let (found, expected) = (world.raycast(ray).map(|hit| hit.distance), nearest_by_brute_force(&world, ray));
            prop_assert!((found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-6, "{found:?} for {expected:?}");
            hits += usize::from(found.is_some());
        }
        prop_assert!(hits > 100);
    }
}
