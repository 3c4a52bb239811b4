//! What is refused, and how a game can tell why.

use jarvig_core::component::{ComponentKind, GameData, Transform};
use jarvig_core::glam::{DQuat, DVec3};
use jarvig_core::serde_json::json;
use jarvig_core::*;

use crate::components::{find, level_with};
use crate::fixtures::*;

#[test]
fn a_value_that_breaks_its_type_keeps_the_game_from_starting() {
    for (type_name, fields, cause) in [
        ("test.Coin", json!({ "value": 0 }), "`test.Coin.value` must be from 1 to 100, not 0"),
        ("test.Coin", json!({ "worth": 1.5 }), "`test.Coin.worth` must be a whole number from 1 to 100, not 1.5"),
        ("test.Chest", json!({ "size": [1e39, 0] }), "`test.Chest.size.0` must be a finite number"),
        ("test.Chest", json!({ "drawers": [[{ "type": "Gild" }]] }), "`test.Chest.drawers.0.0.type` cannot be"),
        ("test.Chest", json!({ "sound": "../secret.wav" }), "must stay inside the project"),
        ("test.Chest", json!({ "sound": "a.png" }), "must name a .wav or .ogg file"),
        ("test.Switch", json!({ "door": "Door" }), r#"must be null or {"$entity": "UUID"}"#),
    ] {
        let level = level_with(type_name, fields);
        let world = level.instantiate();
        assert_eq!(world.with::<Coin>().count() + world.with::<Chest>().count() + world.with::<Switch>().count(), 0);

        let mut app = GameApplication::new(NoGame);
        app.load(level).unwrap();
        let Err(LifecycleError::Level(problems)) = app.start() else { panic!("{cause}") };
        assert!(problems[0].message.contains(cause), "{}", problems[0].message);
        assert_eq!(problems[0].entity_name.as_deref(), Some("It"));
    }
}

#[test]
fn each_refusal_has_its_kind_and_changes_nothing() {
    use EditErrorKind::*;
    let mut world = castle().instantiate();
    let [coin, tower, door, chest] = ["Coin", "Tower", "Door", "Chest"].map(|name| find(&world, name));
    let before = world.state_hash();
    let twin = world.entity(coin).unwrap().to_entity();
    let spun = Pose { position: DVec3::ZERO, rotation: DQuat::NAN };
    let too_dear = GameData::new("test.Coin").unwrap().with_field("value", 101).unwrap();
    let cheapen = |_: EntityRef, it: &mut Transform, coin: &mut Coin| {
        it.translation.x = 1.0;
        coin.value = 0;
    };
    let refusals = [
        (world.update(coin, |it: &mut Coin| it.value = 0), Invalid, "test.Coin `value` must be from 1 to 100"),
        (world.update(chest, |it: &mut Chest| it.timers.push(Some(f32::NAN))), Invalid, "`timers.0` must be a finite"),
        (world.update_each_pair(cheapen), Invalid, "`value`"),
        (world.insert(door, Coin { spin: 0.11, value: 1 }), Invalid, "`test.Coin.spin` must be from -0.1 to 0.1"),
        (world.insert(door, too_dear), Invalid, "test.Coin `value`"),
        (world.set_pose(door, spun), Invalid, "rotation must be finite"),
        (world.apply([Edit::SetPose(door, spun)]).map(drop), Invalid, "rotation must be finite"),
        (world.remove(door, ComponentKind::Game), Invalid, "RemoveGameComponent"),
        (world.update(door, |_: &mut Coin| {}), NoSuchComponent, "it has no test.Coin"),
        (world.remove_component::<Coin>(door), NoSuchComponent, "it has no test.Coin"),
        (world.destroy(EntityLink::NONE), NoSuchEntity, "does not exist"),
        (world.spawn(twin).map(drop), AlreadyExists, "UUID"),
        (world.apply([Edit::AddComponent(door, Tag.into())]).map(drop), AlreadyExists, "a test.Tag already"),
        (world.apply([Edit::Reparent(tower, Some(door))]).map(drop), Cycle, "cycle"),
        (world.destroy(world.settings().entity), NotAllowed, "World Settings"),
    ];
    for (outcome, kind, cause) in refusals {
        let error = outcome.expect_err(cause);
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
    }
    assert_eq!(world.state_hash(), before);
    assert_eq!(Pose::try_new(DVec3::ZERO, DQuat::NAN), None);
}
