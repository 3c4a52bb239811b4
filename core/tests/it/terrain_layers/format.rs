//! Layers and paint in a file.

use jarvig_core::component::Paint;
use jarvig_core::serde_json::{self, Value, json};
use proptest::prelude::*;

use super::*;
use crate::generate;

fn with_paint(paint: Paint) -> LevelDocument {
    let mut terrain = Terrain::flat([2, 2], 1.0);
    terrain.material_layers = vec![layer("Grass"), layer("Path")];
    terrain.material_layers[1].coverage.paint = paint;
    level_of(terrain)
}

fn layers_in(file: &mut Value) -> &mut Value {
    &mut file["entities"].as_array_mut().unwrap().last_mut().unwrap()["components"][1]["material_layers"]
}

fn text_of(paint: Paint) -> String {
    let mut file: Value = serde_json::from_slice(&with_paint(paint).to_bytes()).unwrap();
    layers_in(&mut file)[1]["coverage"]["paint"].as_str().unwrap().to_owned()
}

fn refusal(change: impl FnOnce(&mut Value)) -> String {
    let mut file: Value = serde_json::from_slice(&with_paint(Paint::default()).to_bytes()).unwrap();
    change(layers_in(&mut file));
    LevelDocument::parse(file.to_string().as_bytes()).unwrap_err().to_string()
}

#[test]
fn only_a_terrain_with_layers_needs_version_101() {
    let plain = level_of(layered(&[]));
    assert!(plain.format_version() <= 6 && !String::from_utf8(plain.to_bytes()).unwrap().contains("material_layers"));
    assert_eq!(level_of(layered(&["Grass"])).format_version(), 101);
}

#[test]
fn the_text_of_paint_is_fixed_and_even_ground_costs_next_to_nothing() {
    // Five of 0, then a list of 127 and -3, then eight of 0.
    let value_at = |sample| [([0, 1], 127), ([1, 1], -3)].iter().find(|(at, _)| *at == sample).map_or(0, |it| it.1);
    assert_eq!(text_of(Paint::from_fn([4, 2], value_at)), "4x2:CgAFf/0QAA==");
    let mut largest = Paint::new([2048, 2048]);
    largest.set([1000, 1000], 5);
    assert!(text_of(largest.clone()).len() < 40);
    largest.set([1000, 1000], 0);
    assert_eq!((text_of(largest.clone()), largest), (String::new(), Paint::default()));
}

#[test]
fn what_is_wrong_with_layers_or_paint_is_named() {
    for (text, cause) in [
        ("AAAA", "start with its number of cells"),
        ("0x4:", "each must be from 1 to 2048"),
        ("4000000000x4000000000:AAAA", "each must be from 1 to 2048"),
        ("4x2:!", "not valid base64"),
        ("4x2:CgAFf/0OAA==", "does not hold the samples of 4 by 2 cells"),
        ("4x2:CgAFf/0SAA==", "does not hold the samples"),
        ("4x2:CgAVfw==", "does not hold the samples"),
        ("4x2://///////w8A", "does not hold the samples"),
    ] {
        let message = refusal(|layers| layers[1]["coverage"]["paint"] = text.into());
        assert!(message.contains("`Terrain.material_layers.1.coverage.paint`") && message.contains(cause), "{message}");
    }
    let message = refusal(|layers| layers[1]["id"] = layers[0]["id"].clone());
    assert!(message.contains("more than one item with the id"), "{message}");
    let message = refusal(|layers| *layers = vec![layers[0].clone(); 9].into());
    assert!(message.contains("at most 8 items, not 9"), "{message}");
    let message = refusal(|layers| layers[1]["coverage"] = json!({"height_m": [5, 2]}));
    assert!(message.contains("height_m` must have the lower number first"), "{message}");
}

proptest! {
    #![proptest_config(generate::config(48))]

    #[test]
    fn any_paint_comes_back(
        columns in 1..90_u32,
        runs in prop::collection::vec((any::<i8>(), prop_oneof![1..6_usize, 900..2500_usize]), 1..30),
    ) {
        let mut values = runs.iter().flat_map(|&(value, count)| std::iter::repeat_n(value, count)).cycle();
        let level = with_paint(Paint::from_fn([columns, 60], |_| values.next().unwrap()));
        let read = LevelDocument::parse(&level.to_bytes()).unwrap();
        prop_assert_eq!(terrain_of(&read), terrain_of(&level));
        prop_assert!(read.to_bytes() == level.to_bytes());
    }
}
