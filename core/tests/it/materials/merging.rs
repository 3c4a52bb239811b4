//! Diff and merge of painted faces.

use jarvig_core::internal::merge::{Choices, Side, diff_levels, merge_levels};
use proptest::prelude::*;

use super::painting::strokes;
use super::*;
use crate::generate;

fn taking(side: Side) -> Choices {
    Choices { all: Some(side), ..Choices::default() }
}

#[test]
fn a_diff_names_the_face_and_not_the_slots() {
    let before = painted(&wall(), &[(Face::Top, "Moss"), (Face::Left, "Brick"), (Face::Front, "Oak")]);
    let after = painted(&before, &[(Face::Top, ""), (Face::Left, "Slate")]);
    let lines: Vec<String> = diff_levels(Some(&before), Some(&after)).iter().map(ToString::to_string).collect();
    let expected = [
        r#"Wall: ParametricBlock.face_materials.left.name "Brick" -> "Slate""#,
        r#"Wall: ParametricBlock.face_materials.top "Moss" -> the block's material"#,
    ];
    assert_eq!(lines, expected);
}

#[test]
fn one_face_painted_twice_is_one_conflict_that_spares_the_other_faces() {
    let base = wall();
    let ours = painted(&base, &[(Face::Top, "Moss"), (Face::Left, "Brick")]);
    let theirs = painted(&base, &[(Face::Front, "Oak"), (Face::Top, "Slate")]);
    for (side, top) in [(Side::Ours, "Moss"), (Side::Theirs, "Slate")] {
        let merged = merge_levels(Some(&base), &ours, &theirs, &taking(side)).unwrap();
        let [conflict] = &merged.conflicts[..] else { panic!("{:?}", merged.conflicts) };
        assert_eq!((&*conflict.ours, &*conflict.theirs), (r#"top: "Moss""#, r#"top: "Slate""#));
        assert_eq!(face_names(&merged.result), ["", "Brick", top, "", "Oak", ""]);
    }
}

/// Each list changes on one side only, so merging them apart would put slate on the left face as well.
#[test]
fn a_slot_that_one_side_shares_and_the_other_changes_is_not_confused() {
    let base = painted(&wall(), &[(Face::Top, "Moss")]);
    let ours = painted(&base, &[(Face::Left, "Moss")]);
    let theirs = painted(&base, &[(Face::Top, "Slate")]);
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert_eq!((merged.conflicts.len(), face_names(&merged.result)), (0, ["", "Moss", "Slate", "", "", ""]));
}

#[test]
fn a_group_that_the_original_added_keeps_its_slot() {
    let base = wall();
    let ours = painted(&base, &[(Face::Top, "Moss")]);
    let group = format!(r#"{},"surface_groups":[{{"id":1,"slot":1}}]"#, materials_text(&["Trim"]));
    let end_of_material = r#""emissive":[0,0,0,1]}"#;
    let theirs = parse(&compact(&base).replace(end_of_material, &format!("{end_of_material},{group}")));
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert_eq!((merged.conflicts.len(), slot_names(&merged.result)), (0, vec!["Trim", "Moss"]));
    assert!(compact(&merged.result).contains(r#"[{"face":3,"slot":2}],"surface_groups":[{"id":1,"slot":1}]"#));
}

proptest! {
    #![proptest_config(generate::config(64))]

    #[test]
    fn each_face_merges_on_its_own(from_original: bool, first in strokes(5), ours in strokes(4), theirs in strokes(4)) {
        let base = painted(&if from_original { parse(&original_text()) } else { wall() }, &first);
        let [ours, theirs] = [ours, theirs].map(|strokes| painted(&base, &strokes));
        let [in_base, in_ours, in_theirs] = [&base, &ours, &theirs].map(face_names);
        let merged = merge_levels(Some(&base), &ours, &theirs, &taking(Side::Theirs)).unwrap();

        let winner = |at: usize| if in_theirs[at] == in_base[at] { in_ours[at] } else { in_theirs[at] };
        let expected = [0, 1, 2, 3, 4, 5].map(winner);
        prop_assert_eq!(face_names(&merged.result), expected);
        let clashes = |at: usize| in_ours[at] != in_base[at] && expected[at] != in_ours[at];
        prop_assert_eq!(merged.conflicts.len(), usize::from((0..6).any(clashes)));
        if from_original {
            prop_assert_eq!(&slot_names(&merged.result)[1..4], ["Slate", "Lost", "Trim"]);
        }
    }
}
