//! A stored shape is one value in a diff and a merge.

use jarvig_core::component::{Face, FaceId, Material};
use jarvig_core::internal::arrange::paint_face;
use jarvig_core::internal::merge::{Choices, Side, diff_levels, merge_levels};
use jarvig_core::serde_json::json;

use super::*;
use crate::fuzz_checks::check_merge;

/// What the original engine makes of "Dented" when it is stretched along one axis.
pub fn stretch(axis: usize) -> impl FnOnce(&mut Value) {
    move |block| {
        for vertex in block["body"]["vertices"].as_array_mut().unwrap() {
            vertex[axis + 1] = json!(vertex[axis + 1].as_f64().unwrap() * 2.0);
        }
        block["size_m"][axis] = json!(2);
        let entry = json!({"op": "size", "size_m": block["size_m"]});
        block["history"].as_array_mut().unwrap().push(entry);
        block["steps"].as_array_mut().unwrap().push(json!({"id": 2, "concrete": []}));
        block["next_step"] = json!(3);
    }
}

fn painted(level: &LevelDocument, name: &str, face: FaceId) -> LevelDocument {
    after(level, [paint_face(entity(level, name), face, &Material::texture_set("Moss")).unwrap()])
}

/// There is one conflict, and each outcome has exactly one side's block.
#[track_caller]
fn assert_one_or_the_other(ours: &LevelDocument, theirs: &LevelDocument, name: &str) {
    let base = frozen();
    for (side, winner) in [(Side::Ours, ours), (Side::Theirs, theirs)] {
        let merged = merge_levels(Some(&base), ours, theirs, &Choices::prefer(side)).unwrap();
        assert_eq!(Vec::from_iter(merged.conflicts.iter().map(|it| &*it.field)), ["ParametricBlock.shape"]);
        assert_eq!(saved(entity(&merged.result, name)).to_string(), saved(entity(winner, name)).to_string());
    }
    check_merge(&base, ours, theirs, 0);
}

#[test]
fn two_shapes_are_never_mixed() {
    let base = frozen();
    let [wide, deep] = [0, 2].map(|axis| read_with("Dented", stretch(axis)).0);
    assert_one_or_the_other(&wide, &deep, "Dented");
    let plain = after(&base, [Edit::SetComponent(id(&base, "Dented"), block(&base, "Dented").to_plain().into())]);
    assert_one_or_the_other(&plain, &deep, "Dented");

    let (rounded, _) = read_with("Untouched", |block| {
        block["intent"] = json!([{"op": "seed"}, {"op": "round", "radius_m": 0.1, "groups": [["E:seed-edge/0"]]}]);
    });
    for (field, value) in [("size_m.x", 3.0), ("bevel_m", 0.1)] {
        assert_one_or_the_other(&after(&base, [set(&base, "Untouched", field, value)]), &rounded, "Untouched");
    }
}

#[test]
fn a_new_shape_merges_with_paint_unless_it_lacks_the_face() {
    let base = frozen();
    let wide = read_with("Dented", stretch(0)).0;
    let ours = after(&painted(&base, "Dented", Face::Top.into()), [set(&base, "Dented", "material.roughness", 0.5)]);
    let merged = merge_levels(Some(&base), &ours, &wide, &Choices::default()).unwrap();
    let both = after(&painted(&wide, "Dented", Face::Top.into()), [set(&base, "Dented", "material.roughness", 0.5)]);
    assert!(merged.conflicts.is_empty() && merged.result.to_bytes() == both.to_bytes());

    let (without_top, _) = read_with("Dented", |block| block["body"]["faces"][2][0] = json!(7));
    assert_one_or_the_other(&painted(&base, "Dented", Face::Top.into()), &without_top, "Dented");
}

#[test]
fn a_diff_sums_up_a_body_and_an_intent() {
    let base = frozen();
    let lines =
        |level: &LevelDocument| Vec::from_iter(diff_levels(Some(&base), Some(level)).iter().map(|it| it.to_string()));
    let stretched = lines(&read_with("Dented", stretch(0)).0);
    assert!(
        stretched.contains(&"Dented: ParametricBlock.body changed (8 vertices and 6 faces)".to_owned()),
        "{stretched:?}"
    );
    let bevelled = lines(&after(&base, [set(&base, "Untouched", "bevel_m", 0.1)]));
    for line in ["Untouched: ParametricBlock.version 4 -> 1", "Untouched: ParametricBlock.intent [seed] -> none"] {
        assert!(bevelled.contains(&line.to_owned()), "{bevelled:?}");
    }
}

#[test]
fn the_faces_of_a_body_are_compared_and_merged_one_by_one() {
    let base = frozen();
    let [ours, theirs] = [21, 22].map(|face| painted(&base, "Bench", FaceId(face)));
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    let names = [21, 22].map(|face| block(&merged.result, "Bench").material_of(FaceId(face)).name.as_str());
    assert_eq!((merged.conflicts.len(), names), (0, ["Moss"; 2]));
    let differences = diff_levels(Some(&base), Some(&ours));
    assert!(differences.iter().any(|it| it.field == "ParametricBlock.face_materials.21.name"), "{differences:?}");
}
