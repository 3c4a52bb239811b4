//! Rays, sweeps and overlaps give exactly what a search of every entity gives, whatever a world has been through.

use jarvig_core::component::{Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{
    Edit, Entity, EntityRef, EntityUuid, Filter, LevelDocument, Pose, Ray, RayHit, Scene, SceneWorld, Volume,
};
use proptest::prelude::*;

use crate::generate;

/// What to do, to which entity, and where.
type Step = (u8, usize, DVec3);

/// Places are whole metres apart, so many cubes coincide and many hits are ties.
fn steps() -> impl Strategy<Value = Vec<Step>> {
    let place = (-2..3, 0..2, -2..3).prop_map(|(x, y, z)| dvec3(f64::from(x), f64::from(y), f64::from(z)));
    prop::collection::vec((0..12_u8, 0..1000_usize, place), 160)
}

fn cube(place: DVec3) -> Entity {
    Entity::new("Cube").with(Transform::at(place)).with(MeshRenderer::new(Mesh::cube(1.0)))
}

/// Some batches are refused: for a cycle, or on purpose.
fn edits(scene: &Scene, (kind, which, place): Step) -> Vec<Edit> {
    let cubes: Vec<EntityUuid> = scene.named("Cube").map(EntityRef::uuid).collect();
    let Some(&chosen) = cubes.get(which % cubes.len().max(1)) else { return vec![Edit::Create(cube(place))] };
    let put = |uuid, place| Edit::SetComponent(uuid, Transform::at(place).into());
    match kind {
        0 => vec![Edit::Delete(chosen)],
        1 | 2 => vec![put(chosen, place)],
        3 => cubes.iter().zip(0..).map(|(&uuid, n)| put(uuid, place * f64::from(n % 3 - 1))).collect(),
        4 => vec![Edit::Reparent(chosen, Some(cubes[which / 7 % cubes.len()]))],
        5 => vec![Edit::SetComponent(chosen, MeshRenderer::new(Mesh::cube(1.0 + 2.0 * place.y)).into())],
        6 => vec![put(chosen, place), Edit::Delete(chosen), Edit::Delete(chosen)],
        7 | 8 => vec![Edit::Create(cube(place).child_of(chosen))],
        _ => vec![Edit::Create(cube(place))],
    }
}

/// Each cube's centre and half size, the oldest first.
fn boxes(scene: &Scene, by_age: &[EntityUuid]) -> Vec<(EntityUuid, DVec3, f64)> {
    let describe = |entity: EntityRef| {
        let Mesh::Cube(cube) = &entity.get::<MeshRenderer>()?.mesh else { return None };
        Some((entity.uuid(), entity.pose().position, cube.size_m / 2.0))
    };
    by_age.iter().filter_map(|&uuid| describe(scene.entity(uuid)?)).collect()
}

/// The cubes whose tops are the highest above a place, and that height.
fn highest(boxes: &[(EntityUuid, DVec3, f64)], place: DVec3) -> Option<(Vec<EntityUuid>, f64)> {
    let below = boxes.iter().filter(|(_, centre, half)| (centre - place).with_y(0.0).abs().max_element() < *half);
    let top = below.clone().map(|(_, centre, half)| centre.y + half).reduce(f64::max)?;
    Some((below.filter(|(_, centre, half)| centre.y + half == top).map(|it| it.0).collect(), top))
}

fn down_to(place: DVec3) -> Ray {
    Ray::new(place.with_y(64.0) + 0.125 * DVec3::X, DVec3::NEG_Y)
}

/// Returns whether it was a tie.
fn assert_is_newest_of_highest(hit: Option<RayHit>, expected: &Option<(Vec<EntityUuid>, f64)>) -> bool {
    assert_eq!(hit.map(|hit| hit.entity), expected.as_ref().and_then(|(cubes, _)| cubes.last().copied()));
    assert_eq!(hit.map(|hit| hit.position.y), expected.as_ref().map(|(_, top)| *top));
    expected.as_ref().is_some_and(|(cubes, _)| cubes.len() > 1)
}

proptest! {
    #![proptest_config(generate::config(3))]

    #[test]
    fn a_games_queries_agree_with_brute_force(steps in steps()) {
        let mut world = LevelDocument::new("Yard").instantiate();
        let (mut by_age, mut ties) = (Vec::new(), 0);
        for step @ (_, which, place) in steps {
            by_age.extend(world.apply(edits(&world, step)).unwrap_or_default());
            // So that some queries meet several changes at once.
            if which % 4 == 0 {
                continue;
            }
            let boxes = boxes(&world, &by_age);
            let expected = highest(&boxes, place);
            ties += usize::from(assert_is_newest_of_highest(world.raycast(down_to(place)), &expected));
            // Rays see the moves that are pending until then.
            if which % 5 == 0 {
                let ball = Volume::Sphere { radius: 0.25 };
                let at = |place| Pose::new(place, DQuat::IDENTITY);
                let hit = world.sweep(ball, at(place.with_y(64.0)), DVec3::NEG_Y * 128.0, Filter::default());
                prop_assert_eq!(hit.is_some(), expected.is_some());
                if let Some((hit, (cubes, top))) = hit.zip(expected) {
                    prop_assert!(cubes.contains(&hit.uuid) && (hit.point.y - top).abs() < 1e-3);
                }
                let found = world.overlap(ball, at(place), Filter::default());
                let mut found: Vec<_> = found.into_iter().map(|it| world.entity(it).unwrap().uuid()).collect();
                found.sort_by_key(|uuid| by_age.iter().position(|other| other == uuid));
                let around = boxes.iter().filter(|(_, centre, half)| (centre - place).abs().max_element() < *half);
                prop_assert_eq!(found, around.map(|it| it.0).collect::<Vec<_>>());
                world.finish_step();
            }
        }
        prop_assert!(ties > 5, "{ties}");
    }

    #[test]
    fn an_authored_worlds_rays_agree_with_brute_force_through_undo(steps in steps()) {
        let mut world = SceneWorld::new_session();
        let mut earlier = world.to_document();
        for step @ (_, which, place) in steps {
            match which % 20 {
                0..3 => _ = world.undo(),
                3 => _ = world.undo() && world.undo() && world.redo(),
                4 => {
                    let earlier = std::mem::replace(&mut earlier, world.to_document());
                    world.apply("Replace", [Edit::Replace(Box::new(earlier))]).unwrap();
                }
                _ => _ = world.apply("Edit", edits(&world, step)),
            }
            let in_file: Vec<EntityUuid> = world.entities().map(EntityRef::uuid).collect();
            assert_is_newest_of_highest(world.raycast(down_to(place)), &highest(&boxes(&world, &in_file), place));
            prop_assert_eq!(world.bounds(), SceneWorld::from_document(&world.to_document()).bounds());
        }
    }
}

#[test]
fn a_ray_tests_only_what_is_near_it_after_everything_has_changed_places() {
    let mut world = LevelDocument::new("Yard").instantiate();
    let row: Vec<_> = (0..500).map(|x| world.spawn(cube(DVec3::X * 2.0 * f64::from(x))).unwrap()).collect();
    assert!(world.raycast(down_to(DVec3::ZERO)).is_some());
    for (number, &cube) in row.iter().enumerate() {
        world.update(cube, |it: &mut Transform| it.translation.x = (number * 77 % 500) as f64 * 2.0).unwrap();
        let mut tested = 0;
        let hit = world.raycast_where(Ray::new(dvec3(-5.0, 0.1, 0.2), DVec3::X), |_| {
            tested += 1;
            true
        });
        assert_eq!((hit.map(|hit| hit.handle), tested), (Some(row[0]), 1));
    }
}
