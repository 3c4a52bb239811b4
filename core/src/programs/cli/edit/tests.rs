//! What a script costs, and that its short cuts let nothing past a lock.

use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{GameTypes, apply_script};
use crate::authoring::growth::{Shape, assert_linear, level};
use crate::level::document::LevelDocument;
use crate::level::scene::EntityRef;

fn run(level: &LevelDocument, lines: &[Value]) -> Result<LevelDocument, String> {
    let path = Path::new("Yard.jarviglevel");
    let outcome = apply_script(level, path, &GameTypes::for_level(path), json!(lines).to_string().as_bytes());
    outcome.map(|(level, _)| level).map_err(|problems| problems[0].message.clone())
}

fn name(index: usize) -> String {
    format!("E{index}")
}

fn lift(entity: String, height: usize) -> Value {
    json!({"op": "set_field", "entity": entity, "component": "Transform", "field": "translation.y", "value": height})
}

/// `lines` makes the lines for one entity, from its number and the number of entities.
#[track_caller]
fn assert_script_is_linear(shape: Shape, start: &[Value], lines: impl Fn(usize, usize) -> Vec<Value>) {
    assert_linear(shape, |level, entities| {
        let lines = (0..entities.len()).flat_map(|index| lines(index, entities.len()));
        run(level, &Vec::from_iter(start.iter().cloned().chain(lines))).unwrap();
    });
}

#[test]
fn a_name_that_many_have_had_is_found_at_once() {
    assert_script_is_linear(Shape::Flat, &[], |index, _| {
        let rename = json!({"op": "rename", "entity": "E0 Copy", "name": format!("Tree {index}")});
        vec![json!({"op": "duplicate", "entity": "E0"}), rename]
    });
}

#[test]
fn a_chain_is_built_and_taken_apart_line_by_line() {
    let reparent =
        |index, parent: Option<usize>| json!({"op": "reparent", "entity": name(index), "parent": parent.map(name)});
    assert_script_is_linear(Shape::Flat, &[], |index, _| vec![reparent(index, index.checked_sub(1))]);
    assert_script_is_linear(Shape::Flat, &[], |index, all| {
        vec![reparent(index, Some(index + 1).filter(|&it| it < all))]
    });
    assert_script_is_linear(Shape::Deep, &[], |index, all| vec![reparent(all - 1 - index, None)]);
}

#[test]
fn a_lock_elsewhere_costs_a_line_nothing() {
    let start =
        [json!({"op": "create", "name": "Statue"}), json!({"op": "set_locked", "entity": "Statue", "locked": true})];
    assert_script_is_linear(Shape::Deep, &start, |index, _| vec![lift(name(index), 3)]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    /// A script of one line starts from the level's own locks, with nothing remembered.
    #[test]
    fn a_script_refuses_what_its_lines_would_one_by_one(
        wishes in prop::collection::vec((0..7, 0..5usize, 0..5usize), 0..30),
    ) {
        let start = level(Shape::Flat, 5).0;
        let mut level = start.clone();
        let mut accepted = Vec::new();
        for (kind, index, other) in wishes {
            let entity = name(index);
            let line = match kind {
                0 | 1 => json!({"op": "reparent", "entity": entity, "parent": name(other)}),
                2 => json!({"op": "set_locked", "entity": entity, "locked": other > 1}),
                3 => json!({"op": "create", "name": "Hole", "parent": entity, "components": ["Cutter"]}),
                4 => json!({"op": "add_component", "entity": entity, "component": "Cutter"}),
                _ => lift(entity, other),
            };
            let is_locked = |entity: EntityRef| entity.subtree().any(|it| it.is_locked());
            let is_moved = |entity: EntityRef| (entity.local_pose().position.y - other as f64).abs() > 0.1;
            let moves_a_lock = kind == 5 && level.named(&name(index)).any(|it| is_locked(it) && is_moved(it));
            let alone = run(&level, std::slice::from_ref(&line));
            prop_assert!(!moves_a_lock || alone.is_err());
            accepted.push(line);
            prop_assert_eq!(run(&start, &accepted).err(), alone.clone().err());
            match alone {
                Ok(next) => level = next,
                Err(_) => drop(accepted.pop()),
            }
        }
    }
}
