//! Materials: their fields in a file, painting the faces of a block, and merging that.

mod format;
mod merging;
mod painting;

use jarvig_core::component::{Face, Material, ParametricBlock};
use jarvig_core::internal::arrange::set_face_material;
use jarvig_core::{Edit, Entity, EntityRef, LevelDocument, SceneWorld};

/// A level that holds one plain block, called `Wall`.
fn wall() -> LevelDocument {
    after(&LevelDocument::new("Yard"), [Edit::Create(Entity::new("Wall").with(ParametricBlock::default()))])
}

fn after(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("Edit", edits).unwrap();
    world.to_document()
}

fn entity(level: &LevelDocument) -> EntityRef<'_> {
    level.named("Wall").next().unwrap()
}

fn block(level: &LevelDocument) -> &ParametricBlock {
    entity(level).get().unwrap()
}

/// The level with these texture sets on these faces. An empty name resets the face.
fn painted(level: &LevelDocument, faces: &[(Face, &str)]) -> LevelDocument {
    faces.iter().fold(level.clone(), |level, &(face, name)| {
        let material = (!name.is_empty()).then(|| Material::texture_set(name));
        after(&level, [set_face_material(entity(&level), face, material).unwrap()])
    })
}

/// The name of each face's own material, or an empty one: +X, -X, +Y, -Y, +Z, -Z.
fn face_names(level: &LevelDocument) -> [&str; 6] {
    Face::ALL.map(|face| block(level).own_material_on(face).map_or("", |material| material.name.as_str()))
}

fn slot_names(level: &LevelDocument) -> Vec<&str> {
    block(level).materials.iter().map(|material| material.name.as_str()).collect()
}

/// The level's text without white space.
fn compact(level: &LevelDocument) -> String {
    String::from_utf8(level.to_bytes()).unwrap().split_whitespace().collect()
}

/// The text of [`wall`], with these keys after the block's `material`.
fn wall_text_with(keys: &str) -> String {
    let text = compact(&wall());
    let end_of_material = r#""emissive":[0,0,0,1]}"#;
    assert_eq!(text.matches(end_of_material).count(), 1);
    text.replace(end_of_material, &format!("{end_of_material},{}", keys.split_whitespace().collect::<String>()))
}

fn parse(text: &str) -> LevelDocument {
    LevelDocument::parse(text.as_bytes()).unwrap()
}

/// Texture sets of these names, as the text of `materials`.
fn materials_text(names: &[&str]) -> String {
    let factors =
        r#""base_color":[1,1,1,1],"metallic":1,"roughness":1,"emissive":[0,0,0,1],"uv_scale":1,"normal_scale":1"#;
    let items = names.iter().map(|name| format!(r#"{{"scheme":"jarvig.material","name":"{name}",{factors}}}"#));
    format!(r#""materials":[{}]"#, items.collect::<Vec<_>>().join(","))
}

/// A block as the original engine writes it after its shape was edited: slot 1 is on the top, 2 on a face that a box
/// does not have, 3 on an orphan, and 4 belongs to a group.
fn original_text() -> String {
    wall_text_with(&format!(
        r#""inset_m":[0,0,0,0,0,0], "bevel_m":0, "history":[], "seed_size_m":[1,1,1],
        "body":{{"next_id":40,"vertices":[[1,-0.5,-0.5,-0.5]]}}, {},
        "face_materials":[
            {{"face":3,"slot":1,"provenance":["F:seed/2"]}}, {{"face":27,"slot":2}},
            {{"slot":3,"provenance":["F:cap(F:seed/0)"]}}
        ],
        "surface_groups":[{{"id":1,"name":"Trim","slot":4,"members":[{{"face":27}}]}}], "next_surface_group":2"#,
        materials_text(&["Moss", "Slate", "Lost", "Trim"])
    ))
}
