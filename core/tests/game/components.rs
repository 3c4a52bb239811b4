//! Derived components in levels and at run time.

use jarvig_core::component::{Component, ComponentKind, GameData, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::compose;
use jarvig_core::serde_json::{self, json};
use jarvig_core::*;
use proptest::prelude::*;

use crate::fixtures::*;
use crate::wishes::chest;

/// A level whose one entity, "It", has a component spelled like this.
pub fn level_with(type_name: &str, fields: serde_json::Value) -> LevelDocument {
    let mut data = GameData::new(type_name).unwrap();
    for (key, value) in fields.as_object().unwrap() {
        data = data.with_field(key, value.clone()).unwrap();
    }
    let mut world = SceneWorld::new_session();
    world.apply("Add", [Edit::Create(Entity::new("It").with(data))]).unwrap();
    LevelDocument::parse(&world.to_document().to_bytes()).unwrap()
}

pub fn find(scene: &Scene, name: &str) -> EntityUuid {
    scene.named(name).next().unwrap().uuid()
}

fn coin_values(scene: &Scene) -> Vec<u32> {
    let mut values: Vec<u32> = scene.with::<Coin>().map(|(_, coin)| coin.value).collect();
    values.sort_unstable();
    values
}

proptest! {
    #[test]
    fn any_value_comes_back_from_a_level(chest in chest()) {
        let mut world = SceneWorld::new_session();
        let empty = world.to_document().to_bytes();
        world.apply("Add", [Edit::Create(Entity::new("Chest").with(chest.clone()))]).unwrap();
        let bytes = world.to_document().to_bytes();
        let level = LevelDocument::parse(&bytes).unwrap();
        prop_assert_eq!(level.format_version(), 101);
        prop_assert_eq!(&level, &world.to_document());
        prop_assert_eq!(level.with::<Chest>().next().unwrap().1, &chest);
        let running = level.instantiate();
        prop_assert_eq!(running.with::<Chest>().next().unwrap().1, &chest);
        prop_assert_eq!(level.to_bytes(), bytes);
        world.undo();
        prop_assert_eq!(world.to_document().to_bytes(), empty);
    }
}

#[test]
fn a_game_gets_sets_adds_removes_and_iterates() {
    let level = castle();
    let mut world = level.instantiate();
    let [coin, tower] = ["Coin", "Tower"].map(|name| find(&world, name));
    world.update(coin, |it: &mut Coin| it.value = 9).unwrap();
    world.insert(tower, Coin::default()).unwrap();
    assert_eq!(coin_values(&world), [2, 3, 5, 9]);

    world.remove_component::<Coin>(coin).unwrap();
    assert_eq!(world.entity(coin).unwrap().get::<Coin>(), None);
    let lift = |_: EntityRef, coin: &mut Coin, it: &mut Transform| {
        it.translation.y = coin.value.into();
        coin.value += 1;
    };
    world.update_each_pair(lift).unwrap();
    assert!(world.with_both::<Coin, Transform>().all(|(_, coin, it)| it.translation.y + 1.0 == f64::from(coin.value)));
    assert_eq!(world.entity(find(&world, "Door")).unwrap().pose().position, DVec3::new(1.0, 5.0, 0.0));
    assert_eq!(coin_values(&world), [3, 4, 6]);
    assert_eq!(coin_values(&level), [1, 2, 3], "play cannot touch the level");
}

#[test]
fn a_running_worlds_components_lie_side_by_side() {
    let mut world = castle().instantiate();
    let stored = GameData::new("test.Coin").unwrap().with_field("worth", 7).unwrap();
    world.insert(find(&world, "Tower"), stored).unwrap();
    let addresses: Vec<usize> = world.with::<Coin>().map(|(_, coin)| std::ptr::from_ref(coin).addr()).collect();
    assert_eq!(coin_values(&world), [1, 2, 3, 7]);
    assert!(addresses.windows(2).all(|pair| pair[1] - pair[0] == size_of::<Coin>()), "{addresses:?}");
}

#[test]
fn a_level_from_before_a_field_was_added_or_renamed_opens() {
    let level = level_with("test.Coin", json!({ "worth": 40, "gone": true }));
    assert_eq!(level.instantiate().with::<Coin>().next().unwrap().1, &Coin { value: 40, spin: 0.1 });

    let level = level_with("test.Chest", json!({ "best": { "type": "Argent" }, "drawers": [[{ "count": 2 }]] }));
    let world = level.instantiate();
    let (_, chest) = world.with::<Chest>().next().unwrap();
    assert_eq!(chest.best, Some(Loot::default()));
    assert_eq!(chest.drawers, [[Loot { count: 2, ..Loot::default() }]]);
}

#[test]
fn a_tool_with_an_older_struct_drops_no_key() {
    let level = level_with("test.Chest", json!({ "newer": 1, "best": { "count": 2, "newer": [true] } }));
    let original = level.named("It").next().unwrap().to_entity();
    let mut changed_in_place = original.clone();
    changed_in_place.get_mut::<Chest>().unwrap().locked = true;
    let replaced = original.clone().with(Chest { locked: true, ..original.get::<Chest>().unwrap().clone() });
    for entity in [changed_in_place, replaced] {
        let Component::Game(data) = &entity.components[1] else { panic!("{entity:?}") };
        let kept = ["locked", "newer", "best.newer", "best.count"].map(|path| data.field(path).unwrap());
        assert_eq!(kept, [json!(true), json!(1), json!([true]), json!(2)]);
    }
}

#[test]
fn copies_link_to_copies_and_keep_their_links_to_the_outside() {
    let target = |scene: &Scene, lever: EntityUuid| scene.entity(lever).unwrap().get::<Switch>().unwrap().door.uuid();
    let level = castle();
    let [tower, door, lever] = ["Tower", "Door", "Lever"].map(|name| find(&level, name));

    let mut authored = SceneWorld::from_document(&level);
    let together = authored.apply("Copy", compose::duplicate(&level, [lever, door])).unwrap();
    assert_eq!(target(&authored, together[1]), Some(together[0]));
    let alone = authored.apply("Copy", [Edit::Duplicate(lever)]).unwrap();
    assert_eq!(target(&authored, alone[0]), Some(door));
    let (edits, roots) = compose::paste(&compose::copy(&level, [door, lever]).unwrap().unwrap()).unwrap();
    authored.apply("Paste", edits).unwrap();
    assert_eq!(target(&authored, roots[1]), Some(roots[0]));

    let mut world = level.instantiate();
    let copy = world.apply([Edit::Duplicate(tower)]).unwrap()[0];
    let children: Vec<EntityUuid> = world.entity(copy).unwrap().children().map(EntityRef::uuid).collect();
    assert_eq!(target(&world, children[1]), Some(children[0]));

    world.destroy(door).unwrap();
    assert!(world.entity(world.entity(lever).unwrap().get::<Switch>().unwrap().door).is_none());
    assert!(world.entity(EntityLink::NONE).is_none());
}

#[test]
fn the_settings_entity_can_hold_a_games_state() {
    let mut world = castle().instantiate();
    let settings = world.settings().entity;
    world.insert(settings, Coin::default()).unwrap();
    let entity = world.entity(settings).unwrap();
    assert_eq!(entity.type_names().collect::<Vec<_>>(), ["WorldSettings", "test.Coin"]);
    assert_eq!(entity.kinds().collect::<Vec<_>>(), [ComponentKind::WorldSettings]);
}

macro_rules! wide {
    ($($field:ident)*) => {
        #[derive(Clone, Debug, Default, PartialEq, GameComponent)]
        struct Wide { $($field: u8),* }
    };
}
wide!(a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad ae af ag ah ai aj ak al am last);

#[test]
fn a_component_can_have_many_fields_and_is_named_for_its_package() {
    assert_eq!(Wide::TYPE_NAME, "jarvig_core.Wide");
    let world = level_with(Wide::TYPE_NAME, json!({ "last": 7 })).instantiate();
    assert_eq!(world.with::<Wide>().next().unwrap().1, &Wide { last: 7, ..Wide::default() });
}

#[test]
fn entities_poses_and_uuids_go_through_serde() {
    let level = castle();
    for entity in level.entities().map(EntityRef::to_entity) {
        let value = serde_json::to_value(&entity).unwrap();
        assert_eq!(value["uuid"], serde_json::to_value(entity.uuid).unwrap());
        assert_eq!(serde_json::from_value::<EntityUuid>(value["uuid"].clone()).unwrap(), entity.uuid);
        assert_eq!(serde_json::from_value::<Entity>(value).unwrap(), entity);
    }
    let pose = level.named("Sun").next().unwrap().pose();
    assert_eq!(serde_json::from_str::<Pose>(&serde_json::to_string(&pose).unwrap()).unwrap(), pose);

    assert!(serde_json::from_value::<Pose>(json!({ "position": [0, 0, 0], "rotation": [0, 0, 0, 0] })).is_err());
    assert!(serde_json::from_value::<EntityUuid>(json!("door")).is_err());
    assert!(serde_json::from_value::<Entity>(json!({ "name": "Door" })).unwrap_err().to_string().contains("`uuid`"));
    assert!(serde_json::to_string(&Entity::new("Lost").with(Transform::at(DVec3::NAN))).is_err());
}

/// Its equality looks at only one field, as an inventory's might.
#[derive(Clone, Debug, Default, GameComponent)]
struct Item {
    id: u8,
    #[jarvig(max = 5_000_000_000)]
    count: u64,
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[test]
fn a_games_own_equality_hides_no_change() {
    let count = |scene: &Scene| scene.with::<Item>().next().unwrap().1.count;
    let level = level_with(Item::TYPE_NAME, json!({}));
    let it = find(&level, "It");
    let mut world = level.instantiate();
    world.update_each(|_, item: &mut Item| item.count = 5).unwrap();
    assert_eq!(count(&world), 5);
    world.insert(it, Item { id: 0, count: 5_000_000_000 }).unwrap();
    assert_eq!(count(&world.to_saved_game().restore(&level).unwrap()), 5_000_000_000);
}
