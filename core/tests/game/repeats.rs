//! The same seed gives the same run, and the state hash tells runs apart.

use jarvig_core::component::Transform;
use jarvig_core::*;
use proptest::prelude::*;

use crate::components::find;
use crate::fixtures::*;
use crate::wishes::wishes;

fn values(world: &RuntimeWorld) -> Vec<Entity> {
    world.entities().map(EntityRef::to_entity).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn the_hash_follows_every_change_and_does_not_depend_on_being_asked(wishes in wishes(), seed: u64) {
        let level = castle();
        let [mut asked, mut left_alone] = [(); 2].map(|()| level.instantiate_with_seed(seed));
        for wish in &wishes {
            let (entities, hash) = (values(&asked), asked.state_hash());
            prop_assert_eq!(wish.act(&mut asked).is_ok(), wish.act(&mut left_alone).is_ok());
            let now = values(&asked);
            let is_same = now.len() == entities.len() && now.iter().all(|entity| entities.contains(entity));
            prop_assert!(is_same || asked.state_hash() != hash, "{wish:?}");
        }
        prop_assert_eq!(values(&asked), values(&left_alone));
        prop_assert_eq!(asked.state_hash(), left_alone.state_hash());
    }
}

#[test]
fn the_seed_decides_numbers_and_uuids_and_the_hash_sees_both() {
    let level = castle();
    let draw = |seed| {
        let mut world = level.instantiate_with_seed(seed);
        let start = world.state_hash();
        let number = world.rng().u64();
        let after_number = world.state_hash();
        let uuid = world.new_entity("Spark").uuid;
        assert!(start != after_number && after_number != world.state_hash());
        (number, uuid)
    };
    assert_eq!(draw(1), draw(1));
    assert!(draw(1).0 != draw(2).0 && draw(1).1 != draw(2).1);
}

#[test]
fn a_seeded_uuid_that_is_in_use_is_skipped() {
    let level = castle();
    let brought_along = level.instantiate().new_entity("Hero");
    let mut world = level.instantiate();
    world.spawn(brought_along).unwrap();
    let next = world.new_entity("Spark");
    world.spawn(next).unwrap();
}

#[test]
fn children_stay_in_the_order_of_their_creation() {
    let mut world = castle().instantiate();
    let tower = find(&world, "Tower");
    let names = |world: &RuntimeWorld| -> Vec<String> {
        world.entity(tower).unwrap().children().map(|child| child.name().to_owned()).collect()
    };
    // Each new child takes an earlier slot than the one before.
    for (freed, name) in [("Coin", "First"), ("Sun", "Second"), ("Ground", "Third")] {
        world.destroy(find(&world, freed)).unwrap();
        let child = world.new_entity(name).child_of(tower);
        world.spawn(child).unwrap();
    }
    let [door, first] = ["Door", "First"].map(|name| find(&world, name));
    world.insert(first, Tag).unwrap();
    world.apply([Edit::Delete(door), Edit::Delete(first), Edit::Delete(first)]).unwrap_err();
    assert_eq!(names(&world), ["Door", "Lever", "First", "Second", "Third"]);
}

#[test]
fn a_unit_test_can_end_a_step() {
    let mut world = castle().instantiate();
    world.update(find(&world, "Tower"), |it: &mut Transform| it.translation.y = 2.0).unwrap();
    world.finish_step();
    assert_eq!((world.tick(), world.entity(find(&world, "Door")).unwrap().pose().position.y), (1, 2.0));
}

#[test]
fn a_generator_writes_the_same_bytes_and_a_new_entity_changes_no_other() {
    let level = castle();
    assert!(level.to_bytes() == castle().to_bytes());
    let lever = level.named("Lever").next().unwrap();
    assert_eq!(level.entity(lever.get::<Switch>().unwrap().door).unwrap().name(), "Door");
    assert_eq!(level.entity(level.settings().startup_camera.unwrap()).unwrap().name(), "Main Camera");

    let mut world = SceneWorld::from_document(&level);
    world.apply("Edit", [Edit::Delete(find(&level, "Ground")), Edit::Create(Entity::new("Coin"))]).unwrap();
    let next = world.to_document().with_derived_uuids("castle");
    assert_eq!(next.entities().filter(|entity| level.entity(entity.uuid()).is_none()).count(), 1);
    assert!(level.with_derived_uuids("keep").entities().all(|entity| level.entity(entity.uuid()).is_none()));
}
