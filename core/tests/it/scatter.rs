//! Where scattered plants stand, and the rays that hit them.

use jarvig_core::component::{
    ComponentKind, Coverage, Material, Mesh, MeshRenderer, Paint, Scatter, Terrain, TerrainLayer, Transform,
};
use jarvig_core::glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use jarvig_core::internal::arrange::check_locks;
use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::internal::scatter::{Plant, Planting, scatter_problems};
use jarvig_core::terrain::{Brush, BrushKind, PaintBrush, PaintKind};
use jarvig_core::{Edit, Entity, EntityRef, LevelDocument, Ray, Rng, Scene, SceneWorld, limits};

/// 64 by 48 cells of 1 m.
pub fn hills() -> Terrain {
    let mut terrain = Terrain::flat([64, 48], 1.0);
    let height = |x: f32, z: f32| 2.0 * (x * 0.2).sin() + (z * 0.3).cos();
    terrain.heights = (0..65 * 49).map(|index| height((index % 65) as f32, (index / 65) as f32)).collect();
    terrain
}

pub fn scatter(change: impl FnOnce(&mut Scatter)) -> Scatter {
    let mut scatter = Scatter::of_mesh(Mesh::cube(0.6));
    scatter.spacing_m = 2.0;
    scatter.sink_m = 0.0;
    change(&mut scatter);
    scatter
}

/// Ground, and Plants under it.
pub fn planted(terrain: Terrain, placing: Transform, scatter: Scatter) -> [Entity; 2] {
    let ground = Entity::new("Ground").with(placing).with(terrain);
    let plants = Entity::new("Plants").with(scatter).child_of(ground.uuid);
    [ground, plants]
}

pub fn placings() -> [Transform; 3] {
    let moved = Transform::at(dvec3(1.0, -2.0, 3.0));
    let turned = DQuat::from_rotation_z(0.1) * DQuat::from_rotation_y(2.0);
    [
        Transform::default(),
        moved.clone().scaled(dvec3(1.5, 0.5, 0.8)).rotated(turned),
        moved.scaled(dvec3(-1.0, 1.0, 1.0)),
    ]
}

fn world_of(entities: impl IntoIterator<Item = Entity>) -> SceneWorld {
    let mut world = SceneWorld::new_session();
    world.apply("Create", entities.into_iter().map(Edit::Create)).unwrap();
    world
}

fn meadow(change: impl FnOnce(&mut Scatter)) -> SceneWorld {
    world_of(planted(hills(), Transform::default(), scatter(change)))
}

fn named<'a>(scene: &'a Scene, name: &str) -> EntityRef<'a> {
    scene.named(name).next().unwrap()
}

fn planting(scene: &Scene) -> Planting {
    Planting::of(named(scene, "Plants")).unwrap()
}

pub fn plants(scene: &Scene) -> Vec<Plant> {
    let planting = planting(scene);
    planting.sites().iter().filter_map(|site| planting.plant(site)).collect()
}

/// Each plant as an entity of its own, with a copy of the scatter's mesh.
pub fn as_entities(scene: &Scene) -> Vec<Entity> {
    let planting = planting(scene);
    let entity = |plant: Plant| {
        let transform = Transform::default().posed(plant.pose).scaled(DVec3::splat(planting.scale_of(plant.size)));
        Entity::new("Plant").with(transform).with(MeshRenderer::new(planting.scatter.mesh.clone()))
    };
    plants(scene).into_iter().map(entity).collect()
}

fn change_ground(world: &mut SceneWorld, change: impl FnOnce(&mut Terrain)) {
    let ground = named(world, "Ground");
    let mut terrain = ground.get::<Terrain>().unwrap().clone();
    change(&mut terrain);
    world.apply("Change", [Edit::SetComponent(ground.uuid(), terrain.into())]).unwrap();
}

fn paint(world: &mut SceneWorld, kind: PaintKind, center: DVec2) {
    let plants = named(world, "Plants");
    let mut scatter = plants.get::<Scatter>().unwrap().clone();
    PaintBrush::new(kind, 8.0).apply(&mut scatter.coverage, named(world, "Ground").get().unwrap(), center, 100.0);
    world.apply("Paint", [Edit::SetComponent(plants.uuid(), scatter.into())]).unwrap();
}

fn count_within(scene: &Scene, center: DVec2, radius: f64) -> usize {
    plants(scene).iter().filter(|plant| plant.pose.position.xz().distance(center) < radius).count()
}

#[test]
fn plants_stand_on_the_ground_at_their_spacing_however_it_is_placed() {
    for placing in placings() {
        let area = 64.0 * 48.0 * (placing.scale.x * placing.scale.z).abs();
        let up = placing.rotation * DVec3::Y;
        let world = world_of(planted(hills(), placing, scatter(|_| {})));
        let plants = plants(&world);
        assert!((plants.len() as f64 / (area / 4.0) - 1.0).abs() < 0.03, "{} plants on {area} m²", plants.len());
        for plant in plants {
            let down = Ray::new(plant.pose.position + up * 10.0, -up);
            let hit = world.raycast_where(down, |entity| entity.name() == "Ground").unwrap();
            assert!((hit.distance - 10.0).abs() < 1e-6, "{plant:?}");
            assert!((plant.pose.rotation * DVec3::Y).angle_between(up).to_degrees() <= 3.0);
        }
    }
}

#[test]
fn the_places_of_stored_plants_never_change() {
    let world = world_of(planted(Terrain::flat([64, 48], 1.0), Transform::default(), scatter(|it| it.density = 0.5)));
    let plants = plants(&world);
    let last = plants.last().unwrap();
    let found = (plants.len(), last.pose.position.to_array(), last.pose.rotation.to_array(), last.size);
    let turn = [-0.017599264120741653, -0.5034751081629794, 0.006072757519844974, 0.8638091241581034];
    assert_eq!(found, (373, [30.06653361916542, 0.0, 23.707142663002013], turn, 15));
}

#[test]
fn plants_that_lean_lie_on_the_slope() {
    let mut slope = Terrain::flat([16, 16], 1.0);
    slope.heights = (0..17 * 17).map(|index| 0.5 * (index % 17) as f32 - 0.25 * (index / 17) as f32).collect();
    let lying = scatter(|it| (it.lean, it.tilt_deg) = (1.0, 0.0));
    let world = world_of(planted(slope, Transform::default().scaled(dvec3(1.0, 2.0, 1.0)), lying));
    for plant in plants(&world) {
        assert!((plant.pose.rotation * DVec3::Y).abs_diff_eq(dvec3(-1.0, 1.0, 0.5).normalize(), 1e-9));
    }
}

#[test]
fn thinning_moves_no_plant() {
    let [all, half] = [1.0, 0.5].map(|density| plants(&meadow(|it| it.density = density)));
    assert!((0.45..0.55).contains(&(half.len() as f64 / all.len() as f64)));
    assert!(half.iter().all(|plant| all.contains(plant)));
}

#[test]
fn plants_keep_to_their_rule_their_paint_and_their_layer() {
    let high = meadow(|it| (it.coverage.height_m[0], it.coverage.height_blend_m) = (1.0, 0.0));
    assert!(plants(&high).len() > 100 && plants(&high).iter().all(|plant| plant.pose.position.y >= 1.0));

    let mut brushed = meadow(|it| it.coverage = Coverage::default());
    assert_eq!(plants(&brushed), []);
    paint(&mut brushed, PaintKind::Paint, dvec2(10.0, 5.0));
    assert!(plants(&brushed).len() > 20);
    assert_eq!(count_within(&brushed, dvec2(10.0, 5.0), 9.5), plants(&brushed).len());

    let mut on_grass = meadow(|it| it.layer = "Grass".to_owned());
    change_ground(&mut on_grass, |terrain| {
        terrain.material_layers = ["Grass", "Road"].map(|name| TerrainLayer::new(name, Material::default())).into();
        terrain.material_layers[1].coverage.paint =
            Paint::from_fn([64, 48], |[x, _]| if x >= 32 { Paint::ON } else { 0 });
    });
    assert!(plants(&on_grass).len() > 300 && plants(&on_grass).iter().all(|plant| plant.pose.position.x < 0.0));
}

#[test]
fn an_edit_changes_only_the_plants_near_it_and_says_which() {
    type Change = fn(&mut SceneWorld, DVec2);
    let changes: [Change; 3] = [
        |world, at| change_ground(world, |terrain| Brush::new(BrushKind::Raise, 5.0).apply(terrain, at, 2.0)),
        |world, at| paint(world, PaintKind::Erase, at),
        |world, at| change_ground(world, |it| PaintBrush::new(PaintKind::Paint, 5.0).apply_to_layer(it, 1, at, 9.0)),
    ];
    for placing in placings() {
        for change in changes {
            let mut terrain = hills();
            terrain.material_layers = ["Grass", "Road"].map(|name| TerrainLayer::new(name, Material::default())).into();
            let fussy = scatter(|it| (it.spacing_m, it.lean, it.layer) = (0.5, 1.0, "Grass".to_owned()));
            let mut world = world_of(planted(terrain, placing.clone(), fussy));
            let before = planting(&world);
            change(&mut world, dvec2(-12.3, 7.7));
            let after = planting(&world);
            let listed: Vec<_> = after.differences(&before).iter().collect();
            let changed: Vec<_> = after.sites().iter().filter(|&it| after.plant(it) != before.plant(it)).collect();
            assert!(changed.len() > 50 && changed.iter().all(|site| listed.contains(site)));
            assert!((listed.len() as u64) < after.sites().count() / 5);
        }
    }
}

#[test]
fn rays_hit_plants_as_they_hit_entities_in_their_places() {
    let mut rng = Rng::new(7);
    let mut point = |size: f64| dvec3(rng.f64() - 0.5, (rng.f64() - 0.5) / 8.0, rng.f64() - 0.5) * size;
    for placing in placings() {
        let world = world_of(planted(hills(), placing, scatter(|it| (it.density, it.scale) = (0.4, [0.5, 4.0]))));
        let expanded = world_of(as_entities(&world));
        let mut hits = 0;
        for number in 0..400 {
            let origin = point(120.0);
            let ray = match number % 4 {
                0 => Ray::new(origin.with_y(30.0), DVec3::NEG_Y),
                1 => Ray::new(origin, point(1.0)).within(15.0),
                _ => Ray::new(origin, point(60.0) - origin),
            };
            let found = world.raycast_where(ray, |entity| entity.name() == "Plants");
            let expected = expanded.raycast(ray);
            assert_eq!(found.is_some(), expected.is_some(), "{ray:?}");
            if let Some((found, expected)) = found.zip(expected) {
                assert!((found.distance - expected.distance).abs() < 1e-6, "{ray:?}");
                assert!(found.normal.abs_diff_eq(expected.normal, 1e-6));
                assert_eq!(found.entity, named(&world, "Plants").uuid());
                hits += 1;
            }
        }
        assert!(hits > 100, "{hits}");
    }
}

#[test]
fn a_million_plants_add_under_two_kilobytes_to_a_file_and_no_entity() {
    let [ground, plants] =
        planted(Terrain::flat([100, 100], 10.0), Transform::default(), scatter(|it| it.spacing_m = 1.0));
    let bare = world_of([ground.clone()]).to_document().to_bytes().len();
    let world = world_of([ground, plants]);
    let bytes = world.to_document().to_bytes();
    assert!(bytes.len() - bare < 2048, "{}", bytes.len() - bare);
    let reopened = LevelDocument::parse(&bytes).unwrap();
    assert_eq!((reopened.entity_count(), reopened.format_version()), (3, 101));
    assert!((999_000..1_001_000).contains(&self::plants(&reopened).len()));
}

#[test]
fn sculpting_and_two_peoples_clearings_merge() {
    let base = meadow(|_| {}).to_document();
    let [mut ours, mut theirs] = [(); 2].map(|()| SceneWorld::from_document(&base));
    let clearings = [dvec2(-15.0, 0.0), dvec2(15.0, 0.0)];
    paint(&mut ours, PaintKind::Erase, clearings[0]);
    paint(&mut theirs, PaintKind::Erase, clearings[1]);
    change_ground(&mut theirs, |terrain| Brush::new(BrushKind::Raise, 6.0).apply(terrain, DVec2::ZERO, 8.0));

    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert!(merged.conflicts.is_empty(), "{:#?}", merged.conflicts);
    // The rim of the brush is soft.
    assert!(clearings.iter().all(|&center| count_within(&base, center, 3.0) > 4));
    assert_eq!(clearings.map(|center| count_within(&merged.result, center, 3.0)), [0, 0]);
    assert!(plants(&merged.result).iter().any(|plant| plant.pose.position.y > 5.0));
}

#[test]
fn a_scatter_that_cannot_grow_as_meant_is_warned_of() {
    let messages =
        |world: &SceneWorld| scatter_problems(world).into_iter().map(|it| it.message).collect::<Vec<_>>().join("\n");
    assert_eq!(messages(&meadow(|_| {})), "");
    assert!(messages(&world_of([Entity::new("Plants").with(Scatter::default())])).contains("no ground"));
    let mut lost = meadow(|it| it.layer = "Moss".to_owned());
    assert!(messages(&lost).contains("no such layer"));
    assert_eq!(lost.extract().stands().count(), 0);

    let [ground, plants] = planted(hills(), Transform::default(), scatter(|_| {}));
    let more = (0..limits::SCATTERS).map(|_| Entity::new("More").with(Scatter::default()).child_of(ground.uuid));
    let mut crowded = world_of([ground.clone(), plants].into_iter().chain(more));
    assert!(messages(&crowded).contains("the limit is 256"));
    assert_eq!(crowded.extract().stands().count(), limits::SCATTERS);
}

#[test]
fn a_lock_keeps_plants_where_they_are() {
    let mut world = meadow(|_| {});
    let plants = named(&world, "Plants").uuid();
    world.apply("Lock", [Edit::SetLocked(vec![plants], true)]).unwrap();
    let allows = |field, value: f64| {
        check_locks(&world, &[Edit::set_field(plants, ComponentKind::Scatter, field, value)]).is_ok()
    };
    assert!(!allows("spacing_m", 9.0) && !allows("coverage.patchiness", 0.5));
    assert!(allows("view_distance_m", 50.0));
}
