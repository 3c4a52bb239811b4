//! An edit never leaves a block that disagrees with its stored shape.

use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::arrange::{BlockDrag, BlockHandle, hollow, mirror};
use jarvig_core::internal::compose::TransformDrag;
use jarvig_core::serde_json::json;
use jarvig_core::{Pose, Ray};

use super::*;

const FIXED: [&str; 5] = ["Extruded", "Rounded", "Patch", "Bench", "Dented"];

fn refusal(level: &LevelDocument, edit: Edit) -> String {
    SceneWorld::from_document(level).apply("", [edit]).unwrap_err().to_string()
}

#[test]
fn the_size_insets_and_bevel_of_a_fixed_shape_are_refused_with_the_reason() {
    let level = frozen();
    for name in FIXED {
        assert!(refusal(&level, set(&level, name, "size_m.x", 3)).contains("set the entity's `scale` instead"));
        for field in ["inset_m.2", "bevel_m"] {
            assert!(refusal(&level, set(&level, name, field, 0.1)).contains("edited in the original engine"));
        }
        assert!(hollow(&level, id(&level, name), 0.1).unwrap_err().to_string().contains("only a box"));
        let recolored = after(&level, [set(&level, name, "material.roughness", 0.5)]);
        let mut expected = saved(entity(&level, name));
        expected["material"]["roughness"] = json!(0.5);
        assert_eq!(saved(entity(&recolored, name)), expected);
    }
    assert!(refusal(&level, set(&level, "Resized", "history", json!([]))).contains("each of the block's `steps`"));
}

#[test]
fn a_seed_takes_the_new_size_and_stays_exact() {
    let level = frozen();
    for name in ["Untouched", "Split"] {
        let resized = after(&level, [set(&level, name, "size_m.x", 2.5)]);
        let mut expected = saved(entity(&level, name));
        expected["size_m"][0] = json!(2.5);
        expected["seed_size_m"][0] = json!(2.5);
        assert_eq!(saved(entity(&resized, name)).to_string(), expected.to_string());
        assert_eq!(block(&resized, name).stand_in_cause(), None);
        assert!(after(&resized, [set(&level, name, "size_m.x", 1)]).to_bytes() == FROZEN.as_bytes());
    }
    let (_, warnings) = read_with("Untouched", |block| block["size_m"][0] = json!(2));
    assert!(warnings.to_string().contains("`seed_size_m` disagrees"), "{warnings}");
}

#[test]
fn a_bevel_makes_a_bare_seed_a_plain_block_but_would_lose_split_edges() {
    let level = frozen();
    let bevelled = saved(entity(&after(&level, [set(&level, "Untouched", "bevel_m", 0.1)]), "Untouched"));
    assert_eq!((&bevelled["version"], &bevelled["bevel_m"]), (&json!(1), &json!(0.1)));
    assert!(bevelled.get("intent").or(bevelled.get("seed_size_m")).is_none());
    assert!(refusal(&level, set(&level, "Split", "bevel_m", 0.1)).contains("cannot be changed"));

    let room = after(&level, hollow(&level, id(&level, "Untouched"), 0.1).unwrap());
    assert_eq!(entity(&room, "Untouched").children().filter(|&wall| saved(wall)["version"] == 1).count(), 6);
}

#[test]
fn a_plain_blocks_intent_ends_with_its_new_size() {
    let (level, _) = read_with("Resized", |block| block["intent"] = json!([{"op": "mirror", "axis": 0}]));
    let resized = after(&level, [set(&level, "Resized", "size_m.x", 3), set(&level, "Resized", "size_m.y", 4)]);
    let expected = json!([{"op": "mirror", "axis": 0}, {"op": "size", "size_m": [3, 4, 1]}]);
    assert_eq!(saved(entity(&resized, "Resized"))["intent"], expected);
}

#[test]
fn handles_and_the_gizmo_scale_a_fixed_shape() {
    let level = frozen();
    let bench = entity(&level, "Bench");
    let drag = BlockDrag::new(bench).unwrap();
    assert!(!drag.has(BlockHandle::Inset(0)) && !drag.has(BlockHandle::Bevel([true; 3])));
    let pulled = after(&level, drag.pull(bench, BlockHandle::Face(0), 1.0, false));
    let wider = entity(&pulled, "Bench");
    assert_eq!((wider.scale(), wider.pose().position), (dvec3(1.5, 1.0, 1.0), dvec3(1.5, 1.0, 0.0)));
    let again = BlockDrag::new(wider).unwrap();
    assert_eq!(again.length_m(BlockHandle::Face(1)), 3.0);
    assert_eq!(after(&pulled, again.pull(wider, BlockHandle::Face(0), -1.0, false)), level);

    let both = TransformDrag::new(&level, ["Bench", "Untouched"].map(|name| id(&level, name)));
    let scaled = after(&level, both.scale(Pose::IDENTITY, DVec3::splat(2.0)));
    assert_eq!((entity(&scaled, "Bench").scale().x, saved(entity(&scaled, "Bench"))), (2.0, saved(bench)));
    assert_eq!((entity(&scaled, "Untouched").scale().x, block(&scaled, "Untouched").size_m.x), (1.0, 2.0));
}

#[test]
fn a_mirrored_body_is_its_mirror_image_and_is_stored_as_it_was() {
    let level = frozen();
    let mirrored = after(&level, mirror(&level, None, [id(&level, "Bench")], 0));
    assert_eq!(saved(entity(&mirrored, "Bench")), saved(entity(&level, "Bench")));
    let world = SceneWorld::from_document(&mirrored);
    let height_at = |x| world.raycast(Ray::new(dvec3(x, 5.0, 0.1), DVec3::NEG_Y)).unwrap().position.y.round();
    assert_eq!([0.5, 1.5].map(height_at), [1.0, 2.0]);
}
