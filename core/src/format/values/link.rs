//! A field that refers to an entity. A file spells it `{"$entity": "UUID"}`, so it is recognised with no description.

use std::convert::Infallible;

use foldhash::HashMap;

use super::{GameValue, Leaf, Parts, Shape, ValueMut, ValueRef, ValueType};
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::Json;

/// No field can have this key.
const KEY: &str = "$entity";

/// A reference to an entity, or to none, as a field of a [`GameComponent`](crate::GameComponent).
///
/// Give it to [`Scene::entity`](crate::Scene::entity), or to any call that takes an entity. If its target is gone, it
/// resolves to nothing. When a link and its target are duplicated or pasted together, the copy refers to the copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EntityLink(Option<EntityUuid>);

impl EntityLink {
    /// The link to no entity.
    pub const NONE: Self = Self(None);

    /// The UUID of its target, whether or not that entity exists.
    pub fn uuid(self) -> Option<EntityUuid> {
        self.0
    }

    /// As a file holds it.
    #[doc(hidden)]
    pub fn to_json(self) -> Json {
        self.0.map_or(Json::Null, |uuid| Json::Object(vec![(KEY.to_owned(), Json::String(uuid.to_string()))]))
    }

    /// `None` if the value is neither a valid link nor `null`.
    #[doc(hidden)]
    pub fn from_json(value: &Json) -> Option<Self> {
        match (value, value.members()) {
            (Json::Null, _) => Some(Self::NONE),
            (_, [(key, Json::String(text))]) if key == KEY => text.parse::<EntityUuid>().ok().map(Self::from),
            _ => None,
        }
    }

    /// Whether the value is meant as a link, valid or not.
    pub(crate) fn is_spelled_by(value: &Json) -> bool {
        matches!(value.members(), [(key, _)] if key == KEY)
    }
}

impl From<EntityUuid> for EntityLink {
    fn from(uuid: EntityUuid) -> Self {
        Self(Some(uuid))
    }
}

impl GameValue for EntityLink {
    const LEAF: Leaf = Leaf::Entity;
    const CAN_BE_NULL: bool = true;

    fn view(&self) -> ValueRef<'_> {
        ValueRef::Entity(*self)
    }

    fn view_mut(&mut self) -> ValueMut<'_> {
        ValueMut::Entity(self)
    }
}

/// Calls `visit` with the path and the target of each link. The target is `None` if it is not a valid UUID.
pub fn for_each_link(value: &Json, visit: &mut dyn FnMut(&[String], Option<EntityUuid>)) {
    walk(value, &mut Vec::new(), visit);
}

fn walk(value: &Json, path: &mut Vec<String>, visit: &mut dyn FnMut(&[String], Option<EntityUuid>)) {
    if EntityLink::is_spelled_by(value) {
        return visit(path, EntityLink::from_json(value).and_then(EntityLink::uuid));
    }
    let mut enter = |step: &dyn ToString, inner: &Json| {
        if matches!(inner, Json::Object(_) | Json::Array(_)) {
            path.push(step.to_string());
            walk(inner, path, visit);
            path.pop();
        }
    };
    for (key, member) in value.members() {
        enter(key, member);
    }
    for (index, item) in value.items().iter().enumerate() {
        enter(&index, item);
    }
}

/// Calls `change` with the text that each link names its target by, valid or not. It stops at the first error.
pub fn change_link_texts<E>(value: &mut Json, change: &mut dyn FnMut(&mut String) -> Result<(), E>) -> Result<(), E> {
    match value {
        Json::Object(members) => match &mut members[..] {
            [(key, Json::String(text))] if key == KEY => change(text),
            members => members.iter_mut().try_for_each(|(_, member)| change_link_texts(member, change)),
        },
        Json::Array(items) => items.iter_mut().try_for_each(|item| change_link_texts(item, change)),
        _ => Ok(()),
    }
}

impl ValueType<'_> {
    /// Spells as a link each string that stands where this type has an entity, so that a user can type just a name.
    pub(crate) fn link_bare_names(self, value: &mut Json) {
        match (self.present().shape(), value) {
            (Shape::Leaf(Leaf::Entity), name @ Json::String(_)) => {
                *name = Json::Object(vec![(KEY.to_owned(), name.clone())]);
            }
            (Shape::List(item_type), Json::Array(items)) => {
                items.iter_mut().for_each(|item| item_type.link_bare_names(item));
            }
            (Shape::Struct(fields), Json::Object(members)) => {
                let mut by_key: HashMap<&str, &mut Json> =
                    members.iter_mut().map(|(key, member)| (key.as_str(), member)).collect();
                for field in fields {
                    if let Some(member) = field.keys().find_map(|key| by_key.remove(key.as_str())) {
                        field.value_type().link_bare_names(member);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Spells each link's UUID as the writer does, so that equal links have equal text.
pub fn respell_links(value: &mut Json) {
    let Ok(()) = change_link_texts::<Infallible>(value, &mut |text| {
        if text.bytes().any(|byte| byte.is_ascii_uppercase()) && text.parse::<EntityUuid>().is_ok() {
            text.make_ascii_lowercase();
        }
        Ok(())
    });
}

/// Gives a link's new target, or `None` to leave it alone.
pub type Remap<'a> = &'a dyn Fn(EntityUuid) -> Option<EntityUuid>;

/// A copy with its links remapped. `None` if no link changes, so that copies of an entity can share the value.
pub fn remap_json_links(value: &Json, remap: Remap) -> Option<Json> {
    let mut changes = false;
    for_each_link(value, &mut |_, target| changes |= target.and_then(remap).is_some());
    changes.then(|| remapped(value, remap))
}

fn remapped(value: &Json, remap: Remap) -> Json {
    match (EntityLink::from_json(value).and_then(EntityLink::uuid).and_then(remap), value) {
        (Some(target), _) => EntityLink::from(target).to_json(),
        (_, Json::Object(members)) => {
            Json::Object(members.iter().map(|(key, member)| (key.clone(), remapped(member, remap))).collect())
        }
        (_, Json::Array(items)) => Json::Array(items.iter().map(|item| remapped(item, remap)).collect()),
        _ => value.clone(),
    }
}

pub fn remap_links(value: ValueMut, remap: Remap) {
    let parts: &mut dyn Parts = match value {
        ValueMut::Entity(link) => return link.0 = link.0.and_then(remap).or(link.0),
        ValueMut::Option(items) | ValueMut::List(items) => items,
        ValueMut::Struct(fields) => fields,
        _ => return,
    };
    for index in 0..parts.count() {
        remap_links(parts.part_mut(index), remap);
    }
}
