//! What an update must do to an instance, from the rules alone: an override is a difference from the revision that the
//! instance was made of, no override is lost, and all else follows the prefab.

use std::collections::{BTreeMap, BTreeSet};

use jarvig_core::component::PrefabInstance;
use jarvig_core::uuid::Uuid;
use jarvig_core::{EntityRef, EntityUuid, Scene};

use super::values::{Instance, LINK, PARENT, PLACEMENT, TRANSLATION, Values, differences, presence_of, values_of};

/// What a new instance of each prefab has been, at each of its revisions.
#[derive(Default)]
pub struct Model {
    revisions: BTreeMap<(String, String), Instance>,
    latest: BTreeMap<String, String>,
}

impl Model {
    /// Takes an instance that has just been placed.
    pub fn learn(&mut self, scene: &Scene, root: EntityUuid) {
        let PrefabInstance { prefab, revision, .. } = scene.entity(root).unwrap().get::<PrefabInstance>().unwrap();
        let instance = Instance::of(scene, root);
        let known = self.revisions.entry((prefab.clone(), revision.clone())).or_insert_with(|| instance.clone());
        assert_eq!(known.members, instance.members, "one revision names two versions of {prefab}");
        self.latest.insert(prefab.clone(), revision.clone());
    }

    pub fn base_of(&self, root: EntityRef) -> &Instance {
        let PrefabInstance { prefab, revision, .. } = root.get::<PrefabInstance>().unwrap();
        &self.revisions[&(prefab.clone(), revision.clone())]
    }

    /// Each overridden value, with the member that has it, but for [broken links](Self::broken_links).
    pub fn overrides(&self, scene: &Scene, root: EntityRef) -> BTreeSet<(Uuid, String)> {
        let own = Instance::of(scene, root.uuid());
        let mut found = BTreeSet::new();
        for (source, base) in &self.base_of(root).members {
            let keys = own.members.get(source).map(|values| differences(base, values));
            found.extend(keys.into_iter().flatten().map(|key| (own.entities[source].as_uuid(), key)));
        }
        &found - &self.broken_links(scene, root)
    }

    /// The references whose target in the prefab is a member that the user has deleted. From outside, there is no telling
    /// whether they still name that member.
    pub fn broken_links(&self, scene: &Scene, root: EntityRef) -> BTreeSet<(Uuid, String)> {
        let own = Instance::of(scene, root.uuid());
        let broken = self.base_of(root).members.iter().filter(|(_, base)| own.lacks_target_of(base));
        broken.filter_map(|(source, _)| Some((own.entities.get(source)?.as_uuid(), LINK.to_owned()))).collect()
    }

    /// `exempt` are the entities that were applied to their prefab.
    pub fn check_sync(&self, before: &Scene, after: &Scene, exempt: &[EntityUuid]) {
        for entity in before.entities().filter(|it| it.prefab_root().is_none() && !exempt.contains(&it.uuid())) {
            assert_eq!(after.entity(entity.uuid()).map(values_of), Some(values_of(entity)), "{entity:?} is no member");
        }
        let instances = |scene: &Scene| scene.with::<PrefabInstance>().count();
        assert!(instances(after) == instances(before) || !exempt.is_empty(), "an instance is lost or doubled");
        for (root, instance) in before.with::<PrefabInstance>().filter(|(root, _)| !exempt.contains(&root.uuid())) {
            let had = Instance::of(before, root.uuid());
            // When a prefab gets another root, so do its instances. Every member may be new.
            let survivor = had.entities.values().find_map(|&member| after.entity(member)?.prefab_root());
            let Some(updated) = survivor else {
                assert_eq!(self.overrides(before, root), BTreeSet::new(), "the instance {root:?} is lost");
                continue;
            };
            let revision = &updated.get::<PrefabInstance>().expect("it is an instance no longer").revision;
            assert_eq!(*revision, self.latest[&instance.prefab], "{root:?} is still out of date");
            let placement = if updated.uuid() == root.uuid() { &PLACEMENT[1..] } else { &[PARENT] };
            for &key in placement {
                assert_eq!(values_of(updated).get(key), values_of(root).get(key), "the {key} of {root:?}");
            }
            let update = Update {
                base: self.base_of(root),
                new: self.base_of(updated),
                had,
                has: Instance::of(after, updated.uuid()),
                root: updated.uuid(),
            };
            for &source in update.new.members.keys() {
                update.check_member(source);
            }
            for &source in update.had.members.keys().filter(|source| !update.new.members.contains_key(source)) {
                update.check_removed_member(source, before, after);
            }
        }
    }
}

struct Update<'a> {
    base: &'a Instance,
    new: &'a Instance,
    had: Instance,
    has: Instance,
    root: EntityUuid,
}

impl Update<'_> {
    fn check_member(&self, source: Uuid) {
        let new = &self.new.members[&source];
        let has = self.has.members.get(&source);
        // The rules leave open what becomes of a member that the prefab puts under one that the user deleted.
        let is_orphan = self.new.ancestors(source).any(|above| self.was_deleted(above));
        match (self.base.members.get(&source), self.had.members.get(&source)) {
            (Some(_), None) => assert_eq!(has, None, "a deleted member came back"),
            (None, None) if is_orphan => {}
            (None, None) => assert_eq!(has.map(|it| self.comparable(it)), Some(self.comparable(new)), "a new member"),
            (None, Some(_)) => assert!(has.is_some(), "a member that the prefab has again is lost"),
            (Some(base), Some(had)) if is_orphan && has.is_none() => assert_eq!(base, had, "overrides are lost"),
            (Some(base), Some(had)) => {
                let mut has = has.unwrap_or_else(|| panic!("the member {had:?} is lost")).clone();
                let mut expected = followed(base, had, new);
                let overridden = differences(base, had);
                // Two sets of parents may make a loop, and a position means nothing under another parent.
                let is_open = |key: &str| match key {
                    _ if self.has.entities[&source] == self.root => PLACEMENT.contains(&key),
                    LINK if self.had.lacks_target_of(base) => true,
                    _ if overridden.contains(key) => false,
                    PARENT | TRANSLATION if overridden.contains(PARENT) => true,
                    PARENT | TRANSLATION if base.get(PARENT) != new.get(PARENT) => is_orphan || self.was_rearranged(),
                    _ => false,
                };
                expected.retain(|key, _| !is_open(key));
                has.retain(|key, _| !is_open(key));
                let wrong = differences(&self.comparable(&has), &self.comparable(&expected));
                let story = |key: &String| {
                    let [base, had, new, has] = [base, had, new, &has].map(|values| values.get(key));
                    format!("{key}: the prefab went from {base:?} to {new:?}, and the member from {had:?} to {has:?}")
                };
                assert!(wrong.is_empty(), "{:#?}", wrong.iter().map(story).collect::<Vec<_>>());
            }
        }
    }

    /// A member that the prefab no longer has goes, unless that would lose something of the user's.
    fn check_removed_member(&self, source: Uuid, before: &Scene, after: &Scene) {
        let uuid = self.had.entities[&source];
        let old = before.entity(uuid).unwrap();
        let had = &self.had.members[&source];
        let base = self.base.members.get(&source);
        let mut overridden = base.map(|base| differences(base, had)).unwrap_or_default();
        overridden.retain(|key| key != LINK || !base.is_some_and(|base| self.had.lacks_target_of(base)));
        let kept = after.entity(uuid).map(values_of);
        for key in &overridden {
            let kept = kept.as_ref().unwrap_or_else(|| panic!("{old:?} is lost, with its {key}"));
            assert_eq!(kept.get(key), values_of(old).get(key), "the {key} of {old:?}");
        }
        let is_untouched = |entity: EntityRef| {
            let mut sources = self.had.entities.iter().filter(|(_, uuid)| **uuid == entity.uuid());
            sources.any(|(source, _)| self.base.members.get(source) == self.had.members.get(source))
        };
        let lost_child = self.base.members.keys().any(|&other| self.was_deleted(other));
        if !lost_child && !self.was_rearranged() && old.subtree().all(is_untouched) {
            assert_eq!(kept, None, "the prefab no longer has it");
        }
    }

    fn was_deleted(&self, source: Uuid) -> bool {
        self.base.members.contains_key(&source) && !self.had.members.contains_key(&source)
    }

    fn was_rearranged(&self) -> bool {
        let is_moved = |(source, had): (&Uuid, &Values)| {
            self.base.members.get(source).is_some_and(|base| base.get(PARENT) != had.get(PARENT))
        };
        self.had.members.iter().any(is_moved)
    }

    /// Without the references to what is no longer a member, which have no source to be compared by.
    fn comparable(&self, values: &Values) -> Values {
        let mut values = values.clone();
        for value in values.values_mut() {
            let target = value.as_str().and_then(|text| text.parse::<Uuid>().ok());
            if target.is_some_and(|target| !self.has.members.contains_key(&target)) {
                *value = "no member".into();
            }
        }
        values
    }
}

/// The prefab's new values, with what the member had overridden.
fn followed(base: &Values, had: &Values, new: &Values) -> Values {
    let mut values = new.clone();
    for key in differences(base, had) {
        let whole = presence_of(&key).filter(|&presence| presence == key || !new.contains_key(presence));
        let is_taken = |other: &String| whole.map_or(*other == key, |presence| other.starts_with(presence));
        values.retain(|other, _| !is_taken(other));
        values.extend(had.iter().filter(|(other, _)| is_taken(other)).map(|(key, value)| (key.clone(), value.clone())));
    }
    values
}
