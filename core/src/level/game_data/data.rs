//! One game component as a value.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::derived::decode;
use super::type_spec::{TAG_KEYS, check_type_name};
use super::{GameComponent, TypeSpec};
use crate::format::fields::{FieldError, Foreign};
use crate::format::json::Json;
use crate::format::values::{
    Remap, ValueMut, ValueRef, json_at, remap_json_links, remap_links, respell_links, set_json_at,
};
use crate::limits;

/// How deep a component is nested in a level: inside the level, `entities`, an entity and `components`.
const COMPONENT_DEPTH: u32 = 4;

/// A game's component of any type. It needs no Rust type, and keeps every key that it was read with.
///
/// A game uses its own [`GameComponent`] structs instead. This is for tools, and for the types that designers define.
///
/// ```
/// use jarvig_core::component::GameData;
/// use jarvig_core::{Entity, LevelDocument};
///
/// let mut world = LevelDocument::new("Yard").instantiate();
/// world.spawn(Entity::new("Pond").with(GameData::new("design.Hazard")?.with_field("damage", 5)?))?;
///
/// let (pond, hazard) = world.with_type("design.Hazard").next().unwrap();
/// assert_eq!((pond.name(), hazard.field("damage")), ("Pond", Some(5.into())));
/// # Ok::<(), jarvig_core::EditError>(())
/// ```
#[derive(Clone)]
pub struct GameData(Arc<Form>);

/// Either form makes the other when it is first asked for.
enum Form {
    Stored {
        type_name: String,
        fields: Json,
        /// It holds `None` if the fields do not fit the Rust type.
        value: OnceLock<Option<Box<dyn AnyComponent>>>,
    },
    Typed {
        value: Box<dyn AnyComponent>,
        /// The stored component that this replaced, for the keys that the Rust type does not know.
        replaced: Option<GameData>,
        fields: OnceLock<Json>,
    },
}

/// A [`GameComponent`] with its type erased.
trait AnyComponent: Any + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn spec(&self) -> &'static TypeSpec;
    fn value(&self) -> ValueRef<'_>;
    fn value_mut(&mut self) -> ValueMut<'_>;
    fn boxed_clone(&self) -> Box<dyn AnyComponent>;
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: GameComponent> AnyComponent for T {
    fn spec(&self) -> &'static TypeSpec {
        T::registration().spec()
    }

    fn value(&self) -> ValueRef<'_> {
        self.view()
    }

    fn value_mut(&mut self) -> ValueMut<'_> {
        self.view_mut()
    }

    fn boxed_clone(&self) -> Box<dyn AnyComponent> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<T>().is_some_and(|other| other.view() == self.view())
    }
}

impl GameData {
    /// Its `type` in a level, such as `coins.Door`.
    pub fn type_name(&self) -> &str {
        match &*self.0 {
            Form::Stored { type_name, .. } => type_name,
            Form::Typed { value, .. } => value.spec().name(),
        }
    }

    /// The value at a key or a dotted path such as `loot.0.count`, spelled as in the level. `None` if the level leaves
    /// it out, even where the type has a default.
    pub fn field(&self, path: &str) -> Option<Value> {
        json_at(self.json(), path).map(Json::to_value)
    }

    /// The object of its fields.
    #[doc(hidden)]
    pub fn json(&self) -> &Json {
        match &*self.0 {
            Form::Stored { fields, .. } => fields,
            Form::Typed { value, replaced, fields } => fields.get_or_init(|| {
                let value_type = value.spec().value_type();
                let mut fields = value_type.to_json(value.value());
                if let Some(replaced) = replaced {
                    value_type.keep_unknown_keys(&mut fields, replaced.json());
                }
                fields
            }),
        }
    }

    /// A component with these fields, if a level can hold it.
    #[doc(hidden)]
    pub fn from_fields(type_name: &str, mut fields: Json) -> Result<Self, FieldError> {
        let refuse = |key: &str, message| Err(FieldError { path: key.to_owned(), message, help: None });
        check_type_name(type_name).or_else(|message| refuse("type", message))?;
        let too_deep = |(_, value): &&(String, Json)| COMPONENT_DEPTH + 1 + value.depth() > limits::JSON_DEPTH;
        if let Some(key) = TAG_KEYS.into_iter().find(|key| fields.get(key).is_some()) {
            refuse(key, "is not a field, and cannot be set".to_owned())?;
        } else if let Some((key, _)) = fields.members().iter().find(too_deep) {
            refuse(key, format!("would be nested deeper than the limit of {}", limits::JSON_DEPTH))?;
        }
        respell_links(&mut fields);
        Ok(Self::stored(type_name, fields))
    }

    /// The component with one part set, and no description to check it against.
    #[doc(hidden)]
    pub fn with_json(&self, path: &str, value: Json) -> Result<Self, String> {
        let mut fields = self.json().clone();
        set_json_at(&mut fields, path, value)?;
        Self::from_fields(self.type_name(), fields).map_err(|error| error.to_string())
    }

    /// Reads a component's whole object, whose `type` is a string.
    pub(crate) fn from_object(object: Json) -> Result<Self, FieldError> {
        let members = if let Json::Object(members) = object { members } else { Vec::new() };
        let (tags, fields) = members.into_iter().partition(|(key, _)| TAG_KEYS.contains(&key.as_str()));
        let tags = Json::Object(tags);
        let type_name = if let Some(Json::String(name)) = tags.get("type") { name } else { "" };
        let message = match tags.get("version") {
            Some(version) if version.number() == Some(1) => return Self::from_fields(type_name, Json::Object(fields)),
            Some(_) => "must be 1 in a game's component",
            None => "is missing",
        };
        Err(FieldError { path: "version".to_owned(), message: message.to_owned(), help: None })
    }

    /// The name and the fields must be valid.
    pub(crate) fn stored(type_name: &str, fields: Json) -> Self {
        Self(Arc::new(Form::Stored { type_name: type_name.to_owned(), fields, value: OnceLock::new() }))
    }

    pub(crate) fn typed<T: GameComponent>(value: T) -> Self {
        Self::replacing(Box::new(value), None)
    }

    fn replacing(value: Box<dyn AnyComponent>, replaced: Option<Self>) -> Self {
        Self(Arc::new(Form::Typed { value, replaced, fields: OnceLock::new() }))
    }

    /// The component as a `T`. `None` if it has another type, or its fields do not fit.
    pub(crate) fn get<T: GameComponent>(&self) -> Option<&T> {
        let value: &dyn Any = match &*self.0 {
            Form::Stored { type_name, .. } if type_name != T::TYPE_NAME => return None,
            Form::Stored { fields, value, .. } => {
                value.get_or_init(|| Some(Box::new(decode::<T>(fields).ok()?))).as_deref()?
            }
            Form::Typed { value, .. } => &**value,
        };
        value.downcast_ref()
    }

    pub(crate) fn get_mut<T: GameComponent>(&mut self) -> Option<&mut T> {
        *self = Self::replacing(Box::new(self.get::<T>()?.clone()), self.stored_form());
        let Form::Typed { value, .. } = Arc::get_mut(&mut self.0)? else { return None };
        (&mut **value as &mut dyn Any).downcast_mut()
    }

    /// Like [`get`](Self::get), but keeps no copy.
    pub(super) fn to_typed<T: GameComponent>(&self) -> Option<T> {
        match &*self.0 {
            Form::Stored { fields, .. } => decode(fields).ok(),
            Form::Typed { .. } => self.get().cloned(),
        }
    }

    /// Its Rust value, if it was made from one.
    pub(crate) fn view(&self) -> Option<ValueRef<'_>> {
        if let Form::Typed { value, .. } = &*self.0 { Some(value.value()) } else { None }
    }

    /// A changed copy of its Rust value, which is not validated. `None` if it was not made from one.
    pub(crate) fn changed<E>(&self, change: impl FnOnce(ValueMut) -> Result<(), E>) -> Option<Result<Self, E>> {
        let Form::Typed { value, .. } = &*self.0 else { return None };
        let mut value = value.boxed_clone();
        Some(change(value.value_mut()).map(|()| Self::replacing(value, None)))
    }

    /// If this is a Rust value, it takes over the keys of `old` that its type does not know.
    pub(crate) fn keep_unknown_keys_of(&mut self, old: &Self) {
        if let Form::Typed { value, .. } = &*self.0
            && let Some(replaced) = old.stored_form()
        {
            *self = Self::replacing(value.boxed_clone(), Some(replaced));
        }
    }

    fn stored_form(&self) -> Option<Self> {
        match &*self.0 {
            Form::Stored { .. } => Some(self.clone()),
            Form::Typed { replaced, .. } => replaced.clone(),
        }
    }

    pub(crate) fn remap_links(&mut self, remap: Remap) {
        if let Form::Typed { value, replaced: None, .. } = &*self.0 {
            let mut value = value.boxed_clone();
            remap_links(value.value_mut(), remap);
            *self = Self::replacing(value, None);
        } else if let Some(fields) = remap_json_links(self.json(), remap) {
            *self = Self::stored(self.type_name(), fields);
        }
    }
}

impl Foreign for GameData {
    fn type_name(&self) -> &str {
        self.type_name()
    }

    fn fields(&self) -> &Json {
        self.json()
    }

    fn first_error(&self) -> Option<FieldError> {
        if let Form::Typed { value, .. } = &*self.0 { value.spec().first_error(value.value()) } else { None }
    }
}

/// Equal components would be saved identically.
impl PartialEq for GameData {
    fn eq(&self, other: &Self) -> bool {
        match (&*self.0, &*other.0) {
            _ if Arc::ptr_eq(&self.0, &other.0) => true,
            (Form::Typed { value, replaced: None, .. }, Form::Typed { value: other, replaced: None, .. }) => {
                value.equals(&**other)
            }
            _ => self.type_name() == other.type_name() && self.json() == other.json(),
        }
    }
}

impl std::fmt::Debug for GameData {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.type_name(), self.json().to_text())
    }
}
