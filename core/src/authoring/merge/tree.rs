//! Records as JSON trees, so that known and unknown keys are compared and merged in the same way.

use foldhash::HashMap;

use crate::format::fields::{FieldRef, Hint, List, Record, Tag, Variant};
use crate::format::json::Json;
use crate::format::text::{shortened, truncated};
use crate::format::values::EntityLink;
use crate::level::document::{entity_from_json, json_with_every_key};
use crate::level::entity::Entity;
use crate::level::prefab::Revisions;
use crate::level::scene::{LevelHeader, Scene};

pub(super) const COMPONENTS: &str = "components";
pub(super) const PARENT: &str = "parent_uuid";

/// An entity as JSON. Its components are an object keyed by type, where a level file has an array.
pub(super) fn entity_tree(entity: &Entity) -> Json {
    let mut tree = json_with_every_key(&[], entity, &entity.unknown);
    if let Some(components) = member_mut(&mut tree, COMPONENTS)
        && let Json::Array(items) = components
    {
        let kinds = entity.components.iter().map(|component| component.type_name().to_owned());
        *components = Json::Object(kinds.zip(items.drain(..)).collect());
    }
    tree
}

/// The inverse of [`entity_tree`]. `None` if the tree is not a valid entity.
pub(super) fn entity_from_tree(mut tree: Json) -> Option<Entity> {
    if let Some(components) = member_mut(&mut tree, COMPONENTS)
        && let Json::Object(members) = components
    {
        *components = Json::Array(members.drain(..).map(|(_, component)| component).collect());
    }
    entity_from_json(&tree).ok()
}

/// It leaves out the prefabs' revisions, which follow from the instances.
pub(super) fn header_tree(header: &LevelHeader) -> Json {
    let header = LevelHeader { prefabs: Revisions::default(), ..header.clone() };
    json_with_every_key(LevelHeader::TAGS, &header, &header.unknown)
}

pub(super) fn member_mut<'t>(tree: &'t mut Json, key: &str) -> Option<&'t mut Json> {
    let Json::Object(members) = tree else { return None };
    members.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
}

/// An object's members, in order and by key. A value that is absent, or is not an object, has no members.
pub(super) struct Members<'t> {
    pub keys: Vec<&'t str>,
    values: HashMap<&'t str, &'t Json>,
}

impl<'t> Members<'t> {
    pub fn of(value: Option<&'t Json>) -> Self {
        let members = if let Some(Json::Object(members)) = value { &members[..] } else { &[] };
        let values = members.iter().map(|(key, value)| (key.as_str(), value)).collect();
        Self { keys: members.iter().map(|(key, _)| key.as_str()).collect(), values }
    }

    /// A list's items, by their ids.
    pub fn of_items(list: Option<&'t Json>) -> Self {
        let with_id =
            |item: &'t Json| if let Json::String(id) = item.get("id")? { Some((id.as_str(), item)) } else { None };
        let items = list.map_or(&[][..], Json::items).iter().filter_map(with_id);
        Self { keys: items.clone().map(|(id, _)| id).collect(), values: items.collect() }
    }

    pub fn get(&self, key: &str) -> Option<&'t Json> {
        self.values.get(key).copied()
    }

    /// Its own keys, then those that only `other` has.
    pub fn keys_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'t str> {
        self.keys.iter().chain(other.keys.iter().filter(|key| self.get(key).is_none())).copied()
    }
}

/// How a value divides into parts that are compared and merged separately. It is found by reflection.
#[derive(Clone, Copy)]
pub(super) enum Granularity<'a> {
    /// Indivisible: a number, a name, a colour, a rotation.
    Atomic,
    /// One number for each axis or face.
    Axes,
    /// A terrain's samples, of this many bytes each.
    Samples(usize),
    /// What a brush has painted: one part for each sample.
    Paint,
    /// One part for each item of a list that holds at most this many. The members' keys are the items' ids.
    Items(&'a dyn List, usize),
    /// One part for each field.
    Record(&'a dyn Record),
    /// As a record if every version is the same alternative, and otherwise indivisible.
    Variant(&'a dyn Variant),
    /// One part for each component type.
    Components(&'a dyn List),
    /// An unknown key's value. An object divides by key, unless it is a link to an entity. Anything else is
    /// indivisible.
    Unknown,
    /// A game's component or a value in it. It merges as an unknown key's value does, since without its description a
    /// position cannot be told from a colour or a list. A diff also looks inside its lists.
    Game,
}

impl<'a> Granularity<'a> {
    /// The granularity of the member `key`.
    pub fn member(self, key: &str) -> Self {
        match self {
            Self::Variant(variant) => Self::Record(variant.record()).member(key),
            Self::Record(record) => {
                let Some(index) = record.info().index_of(key) else { return Self::Unknown };
                let field = &record.info().fields[index];
                let is_per_axis = matches!(field.hint, Hint::None | Hint::Faces);
                match record.field(index) {
                    FieldRef::F64s(_) if is_per_axis => Self::Axes,
                    FieldRef::FloatSamples(_) => Self::Samples(size_of::<f32>()),
                    FieldRef::ByteSamples(_) => Self::Samples(size_of::<u8>()),
                    FieldRef::Record(inner) => Self::Record(inner),
                    FieldRef::Variant(variant) => Self::Variant(variant),
                    FieldRef::List(list) if key == COMPONENTS => Self::Components(list),
                    FieldRef::List(list) => field.max_items_by_id.map_or(Self::Atomic, |max| Self::Items(list, max)),
                    FieldRef::Paint(_) => Self::Paint,
                    _ => Self::Atomic,
                }
            }
            Self::Components(list) => (0..list.count())
                .find_map(|index| match list.item(index) {
                    FieldRef::Variant(it) if it.alternatives()[it.selected()].name == key => Some(Self::Variant(it)),
                    FieldRef::Foreign(it) if it.type_name() == key => Some(Self::Game),
                    _ => None,
                })
                .unwrap_or(Self::Atomic),
            Self::Items(list, _) => (0..list.count())
                .find_map(|index| match list.item(index) {
                    item @ FieldRef::Record(record) if item.id() == key.parse().ok() => Some(Self::Record(record)),
                    _ => None,
                })
                .unwrap_or(Self::Atomic),
            Self::Game => Self::Game,
            _ => Self::Unknown,
        }
    }

    /// Whether these versions of a value can be compared and merged member by member.
    pub fn has_members(self, versions: &[&Json]) -> bool {
        let same = |key: &str| versions.iter().all(|version| version.get(key) == versions[0].get(key));
        if !versions.iter().all(|version| matches!(version, Json::Object(_))) {
            return false;
        }
        match self {
            Self::Variant(it) => it.alternatives()[it.selected()]
                .tags
                .iter()
                .all(|tag| matches!(tag, Tag::Version(_)) || same(tag.key())),
            Self::Record(_) | Self::Components(_) => true,
            Self::Unknown | Self::Game => !versions.iter().copied().any(EntityLink::is_spelled_by),
            Self::Atomic | Self::Axes | Self::Samples(_) | Self::Paint | Self::Items(..) => false,
        }
    }

    /// The name of the record's type. It is empty for any other value.
    pub fn record_name(self) -> &'static str {
        match self {
            Self::Record(record) => record.info().name,
            Self::Variant(variant) => variant.record().info().name,
            _ => "",
        }
    }
}

/// The path of a member as messages show it and conflict ids hash it: `translation`, `MeshRenderer.material`, `parent`.
pub(super) fn member_path(path: &str, key: &str) -> String {
    match (path, key) {
        ("", PARENT) => "parent".to_owned(),
        ("" | COMPONENTS, _) | ("Transform", "translation" | "rotation" | "scale") => key.to_owned(),
        _ => format!("{path}.{key}"),
    }
}

/// The name of one of an array's `count` numbers: `x`, `y` or `z` if there are three, and otherwise its index.
pub(super) fn axis_name(index: usize, count: usize) -> String {
    if count == 3 { ["x", "y", "z"][index].to_owned() } else { index.to_string() }
}

/// A value for a message: on one line, printable, and cut short if long.
pub(super) fn value_for_message(value: Option<&Json>) -> String {
    const MAX_LENGTH: usize = 160;
    let text = match value {
        None | Some(Json::Null) => "none".to_owned(),
        Some(Json::Array(items)) if items.iter().all(|item| matches!(item, Json::Number(_))) => {
            format!("[{}]", items.iter().map(Json::to_text).collect::<Vec<_>>().join(", "))
        }
        Some(value) => value.to_text(),
    };
    truncated(&text, MAX_LENGTH)
}

/// As [`value_for_message`], with each link to an entity of `level` shown as that entity's name.
pub(super) fn value_with_names(value: Option<&Json>, level: Option<&Scene>) -> String {
    fn named(value: &Json, level: &Scene) -> Json {
        let target = EntityLink::from_json(value).and_then(EntityLink::uuid).and_then(|uuid| level.entity(uuid));
        match (target, value) {
            (Some(target), _) => Json::String(shortened(target.name())),
            (_, Json::Array(items)) => Json::Array(items.iter().map(|item| named(item, level)).collect()),
            (_, Json::Object(members)) => {
                Json::Object(members.iter().map(|(key, member)| (key.clone(), named(member, level))).collect())
            }
            _ => value.clone(),
        }
    }
    let with_names = value.zip(level).map(|(value, level)| named(value, level));
    value_for_message(with_names.as_ref().or(value))
}
