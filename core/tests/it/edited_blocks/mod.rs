//! Blocks from the original engine's newest editor: their files, their bodies, edits to them, and merges.

mod bodies;
mod editing;
mod files;
pub mod merging;

use jarvig_core::component::{ComponentKind, ParametricBlock};
use jarvig_core::internal::document::entity_to_json;
use jarvig_core::serde_json::{self, Value};
use jarvig_core::{Edit, EntityRef, EntityUuid, LevelDocument, Problems, Scene, SceneWorld};

/// "Bench" has a body in the form of an L: 2 by 2 by 1 m, at (1, 1, 0), without its upper quarter towards +X.
pub const FROZEN: &str = include_str!("../../frozen/Content/Levels/EditedBlocks.jarviglevel");

pub fn frozen() -> LevelDocument {
    LevelDocument::parse(FROZEN.as_bytes()).unwrap()
}

/// The frozen level with a change to one block's JSON, as a text editor or the original engine would make it.
pub fn text_with(name: &str, change: impl FnOnce(&mut Value)) -> String {
    let mut level: Value = serde_json::from_str(FROZEN).unwrap();
    let entity = level["entities"].as_array_mut().unwrap().iter_mut().find(|it| it["name"] == name).unwrap();
    change(&mut entity["components"][1]);
    level.to_string()
}

/// The level, and the warnings about that block.
fn read_with(name: &str, change: impl FnOnce(&mut Value)) -> (LevelDocument, Problems) {
    let (level, warnings) = LevelDocument::parse_with_warnings(text_with(name, change).as_bytes()).unwrap();
    (level, warnings.into_iter().filter(|it| it.entity_name.as_deref() == Some(name)).collect())
}

fn entity<'a>(scene: &'a Scene, name: &str) -> EntityRef<'a> {
    scene.named(name).next().unwrap()
}

fn id(scene: &Scene, name: &str) -> EntityUuid {
    entity(scene, name).uuid()
}

fn block<'a>(scene: &'a Scene, name: &str) -> &'a ParametricBlock {
    entity(scene, name).get().unwrap()
}

/// The entity's block as it is saved.
fn saved(entity: EntityRef) -> Value {
    entity_to_json(&entity.to_entity()).to_value()["components"][1].take()
}

fn set(scene: &Scene, name: &str, field: &str, value: impl Into<Value>) -> Edit {
    Edit::set_field(id(scene, name), ComponentKind::ParametricBlock, field, value)
}

/// The level after these edits. It must read back the same.
fn after(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("Edit", edits).unwrap();
    let read = LevelDocument::parse(&world.to_document().to_bytes()).unwrap();
    assert_eq!(read, world.to_document());
    read
}
