//! A terrain's layers: their rules, painting them, their text in a file, and merging them.

mod format;
mod merging;
mod painting;
mod rules;

use jarvig_core::component::{Coverage, Material, Terrain, TerrainLayer};
use jarvig_core::glam::{DVec2, dvec2};
use jarvig_core::terrain::{PaintBrush, PaintKind};
use jarvig_core::{Edit, Entity, LevelDocument, SceneWorld};

fn layer(name: &str) -> TerrainLayer {
    TerrainLayer::new(name, Material::texture_set(name))
}

/// Level ground of 64 by 64 m, with these layers.
pub fn layered(names: &[&str]) -> Terrain {
    let mut terrain = Terrain::flat([64, 64], 1.0);
    terrain.material_layers = names.iter().map(|name| layer(name)).collect();
    terrain
}

/// Holds a brush of 4 m there until it has done all that it can.
pub fn dab(terrain: &mut Terrain, kind: PaintKind, layer: usize, x: f64, z: f64) {
    PaintBrush::new(kind, 4.0).apply_to_layer(terrain, layer, dvec2(x, z), 10.0);
}

/// A level that holds the terrain, as `Hill`.
fn level_of(terrain: Terrain) -> LevelDocument {
    let mut world = SceneWorld::from_document(&LevelDocument::new("Yard"));
    world.apply("Create", [Edit::Create(Entity::new("Hill").with(terrain))]).unwrap();
    world.to_document()
}

fn terrain_of(level: &LevelDocument) -> &Terrain {
    level.named("Hill").next().unwrap().get().unwrap()
}

fn changed(level: &LevelDocument, change: impl FnOnce(&mut Terrain)) -> LevelDocument {
    let mut terrain = terrain_of(level).clone();
    change(&mut terrain);
    let mut world = SceneWorld::from_document(level);
    world.apply("Edit", [Edit::SetComponent(level.named("Hill").next().unwrap().uuid(), terrain.into())]).unwrap();
    world.to_document()
}

/// The name of the layer that alone shows at a point.
#[track_caller]
pub fn shown(terrain: &Terrain, x: f64, z: f64) -> &str {
    let weights = terrain.layer_weights(dvec2(x, z));
    let index = weights.iter().position(|&weight| weight == 1.0).unwrap_or_else(|| panic!("a blend: {weights:?}"));
    &terrain.material_layers[index].name
}
