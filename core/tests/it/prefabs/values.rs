//! An instance as plain values, read from the JSON that its entities would be saved as.

use std::collections::{BTreeMap, BTreeSet};

use jarvig_core::component::PrefabMember;
use jarvig_core::internal::document::entity_to_json;
use jarvig_core::serde_json::Value;
use jarvig_core::uuid::Uuid;
use jarvig_core::{EntityRef, EntityUuid, Scene};

pub const NAME: &str = "name";
pub const PARENT: &str = "parent";
pub const TRANSLATION: &str = "Transform/translation";
pub const LINK: &str = "game.Switch/target";
/// On an instance's root these place it, and are not the prefab's.
pub const PLACEMENT: [&str; 4] = [NAME, PARENT, TRANSLATION, "Transform/rotation"];

/// The keys are [`NAME`], [`PARENT`], `TYPE/` for having a component, and `TYPE/PATH` for a field.
pub type Values = BTreeMap<String, Value>;

#[derive(Clone, Debug, Default)]
pub struct Instance {
    /// By source. A reference to another member holds that member's source.
    pub members: BTreeMap<Uuid, Values>,
    pub entities: BTreeMap<Uuid, EntityUuid>,
}

impl Instance {
    pub fn of(scene: &Scene, root: EntityUuid) -> Self {
        let is_member = |entity: EntityRef| entity.prefab_root().is_some_and(|it| it.uuid() == root);
        let mut instance = Self::default();
        for (entity, member) in scene.with::<PrefabMember>().filter(|(entity, _)| is_member(*entity)) {
            let twin = instance.entities.insert(member.source, entity.uuid());
            assert_eq!(twin, None, "{entity:?} has the source of another member");
        }
        let sources: BTreeMap<String, String> =
            instance.entities.iter().map(|(source, uuid)| (uuid.to_string(), source.to_string())).collect();
        for (&source, &uuid) in &instance.entities {
            let mut values = values_of(scene.entity(uuid).unwrap());
            values.retain(|key, _| uuid != root || !PLACEMENT.contains(&key.as_str()));
            for value in values.values_mut() {
                if let Some(source) = value.as_str().and_then(|text| sources.get(text)) {
                    *value = source.as_str().into();
                }
            }
            instance.members.insert(source, values);
        }
        instance
    }

    /// Whether these values refer to something that is no member.
    pub fn lacks_target_of(&self, values: &Values) -> bool {
        let target = values.get(LINK).and_then(|target| target.as_str()?.parse().ok());
        target.is_some_and(|target| !self.members.contains_key(&target))
    }

    /// The sources of a member's ancestors, as far as they are members.
    pub fn ancestors(&self, source: Uuid) -> impl Iterator<Item = Uuid> {
        let parent = |source: &Uuid| self.members.get(source)?.get(PARENT)?.as_str()?.parse().ok();
        std::iter::successors(parent(&source), parent)
    }
}

/// All of an entity but its ties to a prefab.
pub fn values_of(entity: EntityRef) -> Values {
    let mut values = Values::new();
    values.insert(NAME.to_owned(), entity.name().into());
    values.insert(PARENT.to_owned(), entity.parent().map(|parent| parent.uuid().to_string()).into());
    let json = entity_to_json(&entity.to_entity()).to_value();
    for component in json["components"].as_array().unwrap() {
        let name = component["type"].as_str().unwrap();
        if name.starts_with("Prefab") {
            continue;
        }
        values.insert(format!("{name}/"), true.into());
        for (key, value) in component.as_object().unwrap().iter().filter(|(key, _)| *key != "type") {
            flatten(format!("{name}/{key}"), value, &mut values);
        }
    }
    values
}

pub fn values_of_all(scene: &Scene) -> BTreeMap<Uuid, Values> {
    scene.entities().map(|entity| (entity.uuid().as_uuid(), values_of(entity))).collect()
}

fn flatten(path: String, value: &Value, values: &mut Values) {
    match (value.get("$entity"), value.as_object()) {
        (None, Some(members)) => {
            for (key, value) in members {
                flatten(format!("{path}.{key}"), value, values);
            }
        }
        (link, _) => drop(values.insert(path, link.unwrap_or(value).clone())),
    }
}

/// The key that says whether an entity has the component that `key` is in.
pub fn presence_of(key: &str) -> Option<&str> {
    key.find('/').map(|slash| &key[..=slash])
}

/// The keys in which two members differ. A component that only one of them has is one difference.
pub fn differences(one: &Values, other: &Values) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for key in one.keys().chain(other.keys()).filter(|&key| one.get(key) != other.get(key)) {
        let lone = presence_of(key).filter(|&presence| one.get(presence) != other.get(presence));
        found.insert(lone.unwrap_or(key).to_owned());
    }
    found
}
