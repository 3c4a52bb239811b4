//! The fields and values that we add to the original engine's components, and how they meet format version 101.

use jarvig_core::component::{ComponentKind, Material, Mesh, MeshRenderer};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::{Edit, Entity, LevelDocument, SceneWorld};

fn text_of(level: &LevelDocument) -> String {
    String::from_utf8(level.to_bytes()).unwrap()
}

fn turn_of(level: &LevelDocument) -> f32 {
    level.named("Ground").next().unwrap().get::<MeshRenderer>().unwrap().material.turn_deg
}

#[test]
fn the_version_is_raised_for_as_long_as_some_value_needs_it() {
    let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
    let ground = world.named("Ground").next().unwrap().uuid();
    let old = text_of(&world.to_document());
    let ramp = Entity::new("Ramp").with(MeshRenderer::new(Mesh::ramp(DVec3::ONE)));
    let mut grid = MeshRenderer::default();
    grid.material.name = Material::grid().name;
    for edit in [
        Edit::set_field(ground, ComponentKind::MeshRenderer, "material.turn_deg", 90),
        Edit::Create(ramp),
        Edit::SetComponent(ground, grid.into()),
    ] {
        world.apply("", [edit]).unwrap();
        let text = text_of(&world.to_document());
        assert_eq!(world.format_version(), 101);
        assert_eq!(LevelDocument::parse(text.as_bytes()).unwrap(), world.to_document());
        world.undo();
        assert_eq!(text_of(&world.to_document()), old);
    }
}

#[test]
fn below_version_101_a_key_of_ours_is_unknown_and_stays_so_when_the_version_is_raised() {
    for (key, value) in [("turn_deg", "45"), ("turn_deg", r#""left""#), ("turn_deg (before version 101)", "45")] {
        let member = format!("\"{key}\": {value},\n            \"metallic\"");
        let text = text_of(&LevelDocument::lit("Yard")).replacen(r#""metallic""#, &member, 1);
        let (level, warnings) = LevelDocument::parse_with_warnings(text.as_bytes()).unwrap();
        assert!(warnings.to_string().contains("has no effect"), "{warnings}");
        assert_eq!((turn_of(&level), text_of(&level)), (0.0, text.clone()));

        // A merge takes the entity apart as JSON.
        let ground = level.named("Ground").next().unwrap().uuid();
        let changed = |edit| {
            let mut world = SceneWorld::from_document(&level);
            world.apply("", [edit]).unwrap();
            world.to_document()
        };
        let [ours, theirs] = ["translation.x", "translation.z"]
            .map(|field| changed(Edit::set_field(ground, ComponentKind::Transform, field, 1)));
        let merged = merge_levels(Some(&level), &ours, &theirs, &Choices::default()).unwrap().result;
        assert!(merged.format_version() == 2 && text_of(&merged).contains(&member));

        let raised = text_of(&changed(Edit::set_field(ground, ComponentKind::MeshRenderer, "material.turn_deg", 10)));
        assert!(raised.contains(&format!(r#""{key} (before version 101)": {value}"#)), "{raised}");
        assert_eq!(turn_of(&LevelDocument::parse(raised.as_bytes()).unwrap()), 10.0);
    }
}
