//! How materials are stored, and which level version they need.

use jarvig_core::Project;
use jarvig_core::component::{ComponentKind, TextureMapping};
use jarvig_core::internal::project::reference_problems;

use super::*;

fn with_material(material: Material) -> LevelDocument {
    let mut block = ParametricBlock::default();
    block.material = material;
    let level = wall();
    after(&level, [Edit::SetComponent(entity(&level).uuid(), block.into())])
}

#[test]
fn faces_are_stored_under_the_originals_keys_and_raise_no_version() {
    let level = painted(&parse(&compact(&wall())), &[(Face::Back, "Brick"), (Face::Top, "Moss")]);
    let entries = r#""face_materials":[{"face":3,"slot":2},{"face":6,"slot":1}]"#;
    let expected = format!(r#"[0,0,0,1]}},{},{entries}}}"#, materials_text(&["Brick", "Moss"]));
    assert!(compact(&level).contains(&expected), "{}", compact(&level));
    assert_eq!(level.format_version(), 6);
}

#[test]
fn the_originals_blocks_come_back_as_they_were() {
    let only_a_group = wall_text_with(r#""surface_groups":[{"id":1,"name":"All","slot":0}],"next_surface_group":2"#);
    // An earlier release left out the three keys before `body`.
    let saved_earlier = wall_text_with(r#""body":{"next_id":21}"#);
    for text in [original_text(), only_a_group, saved_earlier] {
        let level = parse(&text);
        assert_eq!(compact(&level), text);
        assert_eq!(compact(&SceneWorld::from_document(&level).to_document()), text);
    }
    assert_eq!(face_names(&parse(&original_text())), ["", "", "Moss", "", "", ""]);
}

#[test]
fn a_first_painted_face_is_written_between_the_body_and_the_groups() {
    let level = parse(&wall_text_with(r#""body":{},"surface_groups":[{"id":1,"slot":0}],"next_surface_group":2"#));
    let text = compact(&painted(&level, &[(Face::Top, "Moss")]));
    let keys = ["body", "materials", "face_materials", "surface_groups", "next_surface_group"];
    assert!(keys.map(|key| text.find(&format!("\"{key}\"")).unwrap()).is_sorted(), "{text}");
}

#[test]
fn a_slot_that_does_not_exist_and_too_many_materials_are_warnings() {
    let missing = format!(r#"{},"face_materials":[{{"face":1,"slot":2}}]"#, materials_text(&["Moss"]));
    let cases = [
        (missing, "face_materials.0.slot` must be from 0 to 1"),
        (materials_text(&["Moss"; 16]), "at most 15 materials, not 16"),
        (materials_text(&["../Moss"]), "may hold no slash"),
        (r#""materials":"oak","mine":1,"face_materials":[]"#.to_owned(), "materials` must be an array"),
        (format!(r#""face_materials":{{}},"mine":1,{}"#, materials_text(&["Moss"])), "must be an array"),
        (materials_text(&["glass"]).replace("jarvig.material", "jarvig.builtin"), "needs format version 101"),
    ];
    for (keys, expected) in cases {
        let text = wall_text_with(&keys);
        let (level, warnings) = LevelDocument::parse_with_warnings(text.as_bytes()).unwrap();
        let warning = warnings.iter().find(|it| it.message.contains(expected)).unwrap_or_else(|| panic!("{warnings}"));
        assert!(warning.place.is_some() && warning.entity_name.as_deref() == Some("Wall"));
        assert_eq!(block(&level), &ParametricBlock::default());
        assert_eq!(compact(&level), text);
    }
}

#[test]
fn a_missing_texture_set_on_a_face_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path().join("Yard")).unwrap();
    let problems = reference_problems(&painted(&wall(), &[(Face::Top, "Moss")]), Some(&project)).to_string();
    assert!(problems.contains("the texture set \"Moss\" is missing"), "{problems}");
}

#[test]
fn the_grid_glass_and_textures_by_the_metre_need_version_101() {
    let mut stretched_grid = Material::grid();
    stretched_grid.mapping = TextureMapping::Stretch;
    for material in [stretched_grid, Material::glass(), Material::texture_set("Moss").by_the_metre()] {
        let plain = wall();
        let on_a_face = set_face_material(entity(&plain), Face::Top, Some(material.clone())).unwrap();
        for level in [with_material(material), after(&plain, [on_a_face])] {
            assert_eq!(level.format_version(), 101);
            assert_eq!(LevelDocument::parse(&level.to_bytes()).unwrap(), level);
        }
    }
    assert_eq!(with_material(Material::texture_set("Moss")).format_version(), 6);
}

#[test]
fn below_version_101_a_mapping_is_an_unknown_key() {
    let text = compact(&with_material(Material::texture_set("Moss").by_the_metre()));
    let text = text.replace(r#""format_version":101"#, r#""format_version":6"#);
    let level = parse(&text);
    assert_eq!(block(&level).material.mapping, TextureMapping::Stretch);
    assert_eq!(compact(&level), text);
}

#[test]
fn a_tile_of_no_size_is_refused() {
    let level = wall();
    let edit = Edit::set_field(entity(&level).uuid(), ComponentKind::ParametricBlock, "material.tile_m.0", 0);
    let error = SceneWorld::from_document(&level).apply("", [edit]).unwrap_err();
    assert!(error.to_string().contains("must be from 0.001 to 10000"), "{error}");
}
