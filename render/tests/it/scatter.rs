//! Scattered plants: their picture, and what they keep on the GPU.

use jarvig_core::component::{ComponentKind, Mesh, Scatter, Terrain, Transform};
use jarvig_core::glam::{DVec2, DVec3, dvec3};
use jarvig_core::internal::residency::ResourceClass;
use jarvig_core::internal::scatter::Planting;
use jarvig_core::terrain::{Brush, BrushKind, PaintBrush, PaintKind};
use jarvig_core::{Edit, Entity, EntityUuid};
use jarvig_render::{Quality, ViewMode};

use crate::stage::{SIDE, Stage, from_above, material, pixels};

struct Meadow {
    stage: Stage,
    ground: EntityUuid,
    plants: EntityUuid,
}

impl Meadow {
    /// Red cubes, a metre apart, on flat ground of this many metres a side.
    fn new(mode: ViewMode, side_m: f32) -> Self {
        let mut stage = Stage::new(mode);
        stage.frame.quality = Quality::Low;
        let ground = stage.add(Transform::default(), Terrain::flat([32, 32], side_m / 32.0));
        let mut scatter = Scatter::of_mesh(Mesh::cube(0.4));
        scatter.material = material([1.0, 0.0, 0.0], 0.0, 1.0);
        scatter.spacing_m = 1.0;
        let entity = Entity::new("Plants").with(scatter).child_of(ground);
        let plants = entity.uuid;
        stage.edit(Edit::Create(entity));
        Self { stage, ground, plants }
    }

    fn set(&mut self, field: &str, value: impl Into<serde_json::Value>) {
        self.stage.set(self.plants, ComponentKind::Scatter, field, value);
    }

    fn terrain(&self) -> Terrain {
        self.stage.world.entity(self.ground).unwrap().get::<Terrain>().unwrap().clone()
    }

    /// The instances of plants, once the picture has settled.
    fn count(&mut self) -> usize {
        self.stage.settled();
        let count = |class| self.stage.renderer.resource_count(class);
        count(ResourceClass::PackedScene) - count(ResourceClass::TerrainGridMeshes)
    }

    /// A new stage with the same ground, and an entity for each plant.
    fn expanded(&self) -> Stage {
        let mut stage = Stage::new(self.stage.frame.mode);
        stage.frame = self.stage.frame.clone();
        stage.add(Transform::default(), self.terrain());
        let planting = Planting::of(self.stage.world.entity(self.plants).unwrap()).unwrap();
        for plant in planting.sites().iter().filter_map(|site| planting.plant(site)) {
            let transform = Transform::default().posed(plant.pose).scaled(DVec3::splat(planting.scale_of(plant.size)));
            stage.add_mesh(transform, planting.scatter.mesh.clone(), planting.scatter.material.clone());
        }
        stage
    }
}

#[test]
fn after_each_edit_plants_are_drawn_as_entities_in_their_places_would_be() {
    let edits: [fn(&mut Meadow); 7] = [
        |_| {},
        |meadow| meadow.set("lean", 1.0),
        |meadow| {
            let mut terrain = meadow.terrain();
            Brush::new(BrushKind::Raise, 2.0).apply(&mut terrain, DVec2::ONE, 3.0);
            meadow.stage.edit(Edit::SetComponent(meadow.ground, terrain.into()));
        },
        |meadow| {
            let mut scatter = meadow.stage.world.entity(meadow.plants).unwrap().get::<Scatter>().unwrap().clone();
            PaintBrush::new(PaintKind::Erase, 2.0).apply(&mut scatter.coverage, &meadow.terrain(), -DVec2::ONE, 9.0);
            meadow.stage.edit(Edit::SetComponent(meadow.plants, scatter.into()));
        },
        |meadow| meadow.set("spacing_m", 0.8),
        |meadow| meadow.set("mesh", serde_json::json!({ "scheme": "jarvig.builtin", "name": "cube", "size_m": 0.3 })),
        |meadow| assert!(meadow.stage.world.undo()),
    ];
    let mut meadow = Meadow::new(ViewMode::Normal, 16.0);
    let mut last = None;
    for (number, edit) in edits.into_iter().enumerate() {
        edit(&mut meadow);
        let picture = meadow.stage.settled();
        // Where two plants overlap, either may win a tie.
        let (mean, _) = picture.difference(&meadow.expanded().settled().0.rgba);
        assert!(mean < 0.02, "after edit {number} the pictures differ by {mean}");
        assert!(number == 1 || last.as_ref() != Some(&picture.0.rgba), "edit {number} changed nothing");
        last = Some(picture.0.rgba);
    }
}

#[test]
fn only_plants_in_view_are_kept_and_they_thin_out_with_distance() {
    let mut meadow = Meadow::new(ViewMode::BaseColor, 3200.0);
    meadow.set("view_distance_m", 100);
    let here = meadow.count();
    assert!((10_000..25_000).contains(&here), "{here} of the 31,000 within the distance, and of ten million in all");

    meadow.stage.frame.viewpoint = from_above(dvec3(1000.0, 0.0, -900.0));
    assert!(meadow.count().abs_diff(here) < here / 5);
    let picture = meadow.stage.settled();
    let red = pixels().filter(|&(x, y)| picture.pixel(x, y).x > 200.0).count() as f64 / f64::from(SIDE * SIDE);
    assert!((0.12..0.22).contains(&red), "{red}");

    meadow.stage.frame.viewpoint = from_above(DVec3::ZERO);
    assert_eq!(meadow.count(), here);
    meadow.stage.edit(Edit::Delete(meadow.plants));
    assert_eq!(meadow.count(), 0);
}

#[test]
fn live_frames_plant_the_nearest_first_and_settle_on_them_all() {
    let mut meadow = Meadow::new(ViewMode::BaseColor, 400.0);
    meadow.set("view_distance_m", 1000);
    let Stage { renderer, world, frame } = &mut meadow.stage;
    assert!(!renderer.render(&world.extract(), frame).unwrap().settled);
    assert!(renderer.resource_count(ResourceClass::PackedScene) < 150_000);
    let picture = renderer.read_picture().unwrap();
    assert!(picture.rgba.chunks(4).filter(|texel| texel[0] > 200).count() > 400);
    assert!((159_000..161_000).contains(&meadow.count()));
}

#[test]
fn a_plant_is_picked_as_its_scatter() {
    let mut meadow = Meadow::new(ViewMode::BaseColor, 16.0);
    let picture = meadow.stage.settled();
    let is_red = |x: u32, y: u32| picture.pixel(x, y).x > 250.0;
    let (x, y) = pixels().find(|&(x, y)| is_red(x, y)).unwrap();
    let picked = meadow.stage.renderer.pick(&meadow.stage.world.extract(), [x, y]).unwrap();
    assert_eq!(picked.unwrap().entity, meadow.plants);
}

#[test]
fn plants_that_are_far_apart_keep_to_their_view_distance_too() {
    let mut meadow = Meadow::new(ViewMode::BaseColor, 3200.0);
    meadow.set("spacing_m", 10);
    meadow.set("view_distance_m", 100);
    let count = meadow.count();
    assert!((80..314).contains(&count), "{count}, where 314 are within the distance");
}
