//! Random values of random types through saving, undo, copies and merges.

use std::collections::HashMap;

use jarvig_core::component::GameData;
use jarvig_core::internal::compose;
use jarvig_core::internal::game_types::ComponentTypes;
use jarvig_core::internal::merge::{Choices, Side, merge_levels};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, LevelDocument, SceneWorld};
use proptest::prelude::*;

use super::random::{Dice, dice, fields_of};
use super::{after, data, tree, types_text};
use crate::generate;

/// A group with two children, and an entity outside it. Links go to each of them, and to one that does not exist.
struct Yard {
    dice: Dice,
    described: Vec<Value>,
    types: ComponentTypes,
    level: LevelDocument,
    /// Each component's entity, the index of its type, and its fields.
    components: Vec<(EntityUuid, usize, Value)>,
}

fn name_of(described: &Value) -> &str {
    described["name"].as_str().unwrap()
}

impl Yard {
    fn new(mut dice: Dice) -> Self {
        let mut described = dice.types();
        let links = json!({"key": "links", "containers": ["list"], "type": "entity"});
        described.push(json!({"name": "game.Wires", "fields": [links, {"key": "main", "type": "entity"}]}));
        let types = ComponentTypes::parse(types_text(json!(described)).as_bytes()).unwrap().0;
        let group = Entity::new("Group");
        let [one, two] = ["One", "Two"].map(|name| Entity::new(name).child_of(group.uuid));
        let mut entities = [group, one, two, Entity::new("Outside")];
        dice.targets = entities.iter().map(|it| it.uuid).chain([EntityUuid::random()]).collect();
        let mut components = Vec::new();
        for (index, it) in described.iter().enumerate().rev() {
            for entity in &mut entities[dice.below(3)..] {
                let fields = dice.members(it);
                entity.set(data(name_of(it), &fields));
                components.push((entity.uuid, index, fields));
            }
        }
        let level = after(&LevelDocument::lit("Yard"), entities.map(Edit::Create));
        Self { dice, described, types, level, components }
    }

    /// A component, one of its fields, and a new value for that.
    fn change(&mut self) -> Option<(EntityUuid, String, String, Value)> {
        let &(entity, index, _) = self.dice.pick(&self.components);
        let described = &self.described[index];
        let field = self.dice.pick(described["fields"].as_array()?);
        Some((entity, name_of(described).to_owned(), field["key"].as_str()?.to_owned(), self.dice.value(field)))
    }

    fn with(&self, level: &LevelDocument, change: &(EntityUuid, String, String, Value)) -> Edit {
        let (entity, name, key, value) = change;
        let held = level.entity(*entity).unwrap().game_data(name).unwrap();
        Edit::SetComponent(*entity, self.types.get(name).unwrap().with_field(&held, key, tree(value)).unwrap().into())
    }

    /// Every component as a game would see it, which does not depend on the order of its keys.
    fn seen(&self, level: &LevelDocument) -> Vec<Value> {
        let seen = |data: GameData| self.types.get(data.type_name()).unwrap().value_type().completed(data.json());
        level.entities().flat_map(EntityRef::all_game_data).map(|data| seen(data).to_value()).collect()
    }
}

fn game_text(entity: EntityRef) -> String {
    format!("{:?}", entity.all_game_data().collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(generate::config(24))]

    #[test]
    fn any_values_are_valid_and_come_back_from_a_file(dice in dice()) {
        let yard = Yard::new(dice);
        let bytes = yard.level.to_bytes();
        let read = LevelDocument::parse(&bytes).unwrap();
        prop_assert!(read.format_version() == 101 && read == yard.level && read.to_bytes() == bytes);
        let running = read.instantiate();
        for (entity, index, fields) in &yard.components {
            let spec = yard.types.get(name_of(&yard.described[*index])).unwrap();
            let held = running.entity(*entity).unwrap().game_data(spec.name()).unwrap();
            prop_assert_eq!(held.json().to_value().to_string(), fields.to_string());
            let report = spec.value_type().check(held.json());
            prop_assert_eq!((report.errors, report.unused_keys), (vec![], vec![]));
        }
    }

    #[test]
    fn any_changes_are_undone_and_redone_to_the_byte(dice in dice()) {
        let mut yard = Yard::new(dice);
        let mut world = SceneWorld::from_document(&yard.level);
        let mut versions = vec![yard.level.to_bytes()];
        for _ in 0..4 {
            let Some(change) = yard.change() else { continue };
            let mut edits = vec![yard.with(&world.to_document(), &change)];
            if yard.dice.one_in(3) {
                let new = yard.types.get(&change.1).unwrap().default_component();
                edits.extend([Edit::RemoveGameComponent(change.0, change.1), Edit::AddComponent(change.0, new.into())]);
            }
            let point = world.history_point();
            world.apply("Change", edits).unwrap();
            versions.extend((world.history_point() != point).then(|| world.to_document().to_bytes()));
        }
        for version in versions.iter().rev().skip(1) {
            prop_assert!(world.undo() && world.to_document().to_bytes() == *version);
        }
        for version in &versions[1..] {
            prop_assert!(world.redo() && world.to_document().to_bytes() == *version);
        }
    }

    #[test]
    fn copies_refer_to_copies_and_keep_their_other_links(dice in dice()) {
        let yard = Yard::new(dice);
        let group = yard.level.named("Group").next().unwrap();
        let mut world = SceneWorld::from_document(&yard.level);
        let duplicate = world.apply("Duplicate", [Edit::Duplicate(group.uuid())]).unwrap()[0];
        let (edits, pasted) = compose::paste(&compose::copy(&world, [group.uuid()]).unwrap().unwrap()).unwrap();
        world.apply("Paste", edits).unwrap();
        for root in [group.uuid(), duplicate, pasted[0]] {
            let pairs = || group.subtree().zip(world.entity(root).unwrap().subtree());
            let renamed: HashMap<_, _> = pairs().map(|(old, new)| (old.uuid(), new.uuid())).collect();
            prop_assert_eq!(renamed.len(), 3);
            for (original, copy) in pairs() {
                let replace = |text: String, (old, new): (&EntityUuid, &EntityUuid)| {
                    text.replace(&old.to_string(), &new.to_string())
                };
                prop_assert_eq!(game_text(copy), renamed.iter().fold(game_text(original), replace));
            }
        }
    }

    #[test]
    fn changes_to_different_fields_are_all_kept(dice in dice()) {
        let mut yard = Yard::new(dice);
        let mut sides = [yard.level.clone(), yard.level.clone()];
        let mut all = yard.level.clone();
        let mut taken = Vec::new();
        for turn in 0..10 {
            let Some(change) = yard.change() else { continue };
            let field = (change.0, change.1.clone(), change.2.clone());
            if !taken.contains(&field) {
                for level in [&mut sides[turn % 2], &mut all] {
                    *level = after(level, [yard.with(level, &change)]);
                }
                taken.push(field);
            }
        }
        let merged = merge_levels(Some(&yard.level), &sides[0], &sides[1], &Choices::default()).unwrap();
        prop_assert_eq!(merged.conflicts, []);
        prop_assert_eq!(yard.seen(&merged.result), yard.seen(&all));
    }

    #[test]
    fn one_field_changed_two_ways_is_one_conflict(dice in dice()) {
        let mut yard = Yard::new(dice);
        let mut conflicts = 0;
        while conflicts < 2 {
            let Some(ours) = yard.change() else { continue };
            let described = yard.described.iter().find(|it| name_of(it) == ours.1).unwrap();
            let field = fields_of(described).iter().find(|it| it["key"] == ours.2).unwrap();
            let theirs = (ours.0, ours.1.clone(), ours.2.clone(), yard.dice.value(field));
            let sides = [&ours, &theirs].map(|change| after(&yard.level, [yard.with(&yard.level, change)]));
            // A struct merges by its own fields.
            let is_struct = field["type"] == "struct" && ours.3.is_object() && theirs.3.is_object();
            if is_struct || sides[0] == sides[1] || sides.contains(&yard.level) {
                continue;
            }
            for (side, expected) in [Side::Ours, Side::Theirs].into_iter().zip(&sides) {
                let merged = merge_levels(Some(&yard.level), &sides[0], &sides[1], &Choices::prefer(side)).unwrap();
                let fields: Vec<_> = merged.conflicts.iter().map(|it| it.field.clone()).collect();
                prop_assert_eq!(fields, [format!("{}.{}", ours.1, ours.2)]);
                prop_assert_eq!(&merged.result, expected);
            }
            conflicts += 1;
        }
    }
}
