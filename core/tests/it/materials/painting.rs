//! Putting materials on blocks and on their faces.

use jarvig_core::component::{ComponentKind, RigidBody, TextureMapping, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::internal::arrange::{apply_material, face_under, hollow, mirror, paint_face, set_face_field};
use proptest::prelude::*;

use super::*;
use crate::generate;

fn covered(level: &LevelDocument, material: &Material) -> LevelDocument {
    after(level, apply_material(level, &[entity(level).uuid()], material))
}

#[test]
fn a_slot_is_shared_and_is_freed_with_its_last_face() {
    let plain = wall();
    let level = painted(&plain, &[(Face::Top, "Moss"), (Face::Left, "Brick"), (Face::Right, "Brick")]);
    assert_eq!(slot_names(&level), ["Moss", "Brick"]);
    let level = painted(&level, &[(Face::Top, ""), (Face::Left, "")]);
    assert_eq!((slot_names(&level), face_names(&level)), (vec!["Brick"], ["Brick", "", "", "", "", ""]));
    assert_eq!(painted(&level, &[(Face::Right, "")]).to_bytes(), plain.to_bytes());
}

#[test]
fn slots_that_only_the_original_understands_keep_their_numbers() {
    let level = painted(&parse(&original_text()), &[(Face::Top, "")]);
    assert_eq!(slot_names(&level), ["Moss", "Slate", "Lost", "Trim"]);
    let level = painted(&level, &[(Face::Left, "Brick"), (Face::Front, "Trim"), (Face::Back, "Oak")]);
    assert_eq!(slot_names(&level), ["Brick", "Slate", "Lost", "Trim", "Oak"]);

    let level = covered(&level, &Material::default());
    assert_eq!(slot_names(&level)[1..], ["Slate", "Lost", "Trim"]);
    let entries: Vec<_> = block(&level).face_materials.iter().map(|entry| (entry.face, entry.slot)).collect();
    assert_eq!(entries, [(27, 2), (0, 3)]);
}

#[test]
fn unknown_keys_stay_with_their_slot_and_their_entry() {
    let materials = materials_text(&["Moss", "Slate"]).replace("}]", r#","sheen":1}]"#);
    let entries = r#""face_materials":[{"face":3,"slot":1},{"face":4,"slot":2,"seam":true}]"#;
    let level = parse(&wall_text_with(&format!("{materials},{entries}")));
    let level = painted(&level, &[(Face::Top, ""), (Face::Right, "Oak")]);
    let text = compact(&level);
    assert!(text.contains(r#"{"face":4,"slot":2,"seam":true}"#) && text.contains(r#""sheen":1}]"#), "{text}");
    assert_eq!(face_names(&level), ["Oak", "", "", "Slate", "", ""]);
}

#[test]
fn a_block_with_no_free_slot_refuses_another_material() {
    let entries: Vec<String> = (1..=15).map(|slot| format!(r#"{{"face":{},"slot":{slot}}}"#, 20 + slot)).collect();
    let keys = format!(r#"{},"face_materials":[{}]"#, materials_text(&["Moss"; 15]), entries.join(","));
    let level = parse(&wall_text_with(&keys));
    let error = paint_face(entity(&level), Face::Top, &Material::glass()).unwrap_err();
    assert!(error.to_string().contains("at most 15 materials"), "{error}");
}

#[test]
fn changing_one_faces_material_leaves_a_face_that_shared_it() {
    let level = painted(&wall(), &[(Face::Left, "Brick"), (Face::Right, "Brick")]);
    let level = after(&level, [set_face_field(entity(&level), Face::Left, "turn_deg", &90.into()).unwrap()]);
    assert_eq!([Face::Left, Face::Right].map(|face| block(&level).material_on(face).turn_deg), [90.0, 0.0]);
}

#[test]
fn a_set_is_fixed_to_a_body_and_glass_brings_its_own_factors() {
    let bricks = Material::texture_set("Brick").by_the_metre();
    let level = wall();
    assert_eq!(block(&covered(&level, &bricks)).material, bricks);
    let body = after(&level, [Edit::AddComponent(entity(&level).uuid(), RigidBody::default().into())]);
    assert_eq!(block(&covered(&body, &bricks)).material.mapping, TextureMapping::Object);

    let glazed = covered(&level, &Material::glass());
    assert_eq!(block(&glazed).material, Material::glass());
    assert_eq!(block(&covered(&glazed, &Material::grid())).material, Material::grid());
}

#[test]
fn a_mirrored_block_has_its_paint_on_the_other_side() {
    let level = painted(&wall(), &[(Face::Left, "Brick"), (Face::Top, "Moss")]);
    let level = after(&level, mirror(&level, None, [entity(&level).uuid()], 0));
    assert_eq!(face_names(&level), ["Brick", "", "Moss", "", "", ""]);
}

#[test]
fn a_hollowed_block_keeps_its_paint_on_the_outside() {
    let level = painted(&wall(), &[(Face::Top, "Slate")]);
    let level = after(&level, hollow(&level, entity(&level).uuid(), 0.1).unwrap());
    let is_painted = |wall: &EntityRef| wall.get::<ParametricBlock>().unwrap().own_material_on(Face::Top).is_some();
    assert_eq!(entity(&level).children().filter(is_painted).map(EntityRef::name).collect::<Vec<_>>(), ["Ceiling"]);
}

#[test]
fn the_face_under_a_point_follows_the_blocks_turn_mirroring_and_insets() {
    let level = wall();
    let uuid = entity(&level).uuid();
    let turned = Transform::default().rotated(DQuat::from_rotation_y(90_f64.to_radians()));
    let turned = after(&level, [Edit::SetComponent(uuid, turned.into())]);
    assert_eq!(face_under(entity(&turned), DVec3::X / 2.0, DVec3::X), Some(Face::Front));
    let mirrored = after(&level, [Edit::set_field(uuid, ComponentKind::Transform, "scale.x", -2)]);
    assert_eq!(face_under(entity(&mirrored), DVec3::X, DVec3::X), Some(Face::Left));

    let inset = after(&level, [Edit::set_field(uuid, ComponentKind::ParametricBlock, "inset_m.2", 0.2)]);
    let on_the_rim = face_under(entity(&inset), dvec3(0.4, 0.4, 0.0), dvec3(-1.0, 1.0, 0.0).normalize());
    assert_eq!(on_the_rim, Some(Face::Top));
}

pub(super) fn strokes(most: usize) -> impl Strategy<Value = Vec<(Face, &'static str)>> {
    let name = prop::sample::select(&["", "Moss", "Brick", "Oak", "Trim"][..]);
    prop::collection::vec((prop::sample::select(&Face::ALL[..]), name), 0..most)
}

proptest! {
    #![proptest_config(generate::config(64))]

    #[test]
    fn each_face_has_its_last_paint_and_no_slot_is_wasted(strokes in strokes(12)) {
        let level = painted(&wall(), &strokes);
        let last = |face| strokes.iter().rfind(|(painted, _)| *painted == face).map_or("", |&(_, name)| name);
        prop_assert_eq!(face_names(&level), Face::ALL.map(last));
        let mut used: Vec<&str> = face_names(&level).into_iter().filter(|name| !name.is_empty()).collect();
        used.sort_unstable();
        used.dedup();
        prop_assert_eq!(slot_names(&level).len(), used.len());
    }
}
