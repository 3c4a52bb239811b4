//! The trait that games derive, and the list of the types that have it.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use super::columns::{GameColumn, dense_column};
use super::{GameData, TypeSpec};
use crate::format::fields::FieldError;
use crate::format::json::Json;
use crate::format::values::{FieldSpec, GameValue};

/// A component that your game defines, and that designers fill in with the editor.
///
/// Derive it for a struct with named fields, or with none for a plain tag. Nothing has to be registered. It then works
/// wherever a built-in component does: [`get`](crate::EntityRef::get), [`with`](crate::Scene::with),
/// [`update`](crate::RuntimeWorld::update), [`insert`](crate::RuntimeWorld::insert) and
/// [`Entity::with`](crate::Entity::with).
///
/// ```
/// use jarvig_core::{Entity, EntityLink, GameComponent, LevelDocument};
///
/// /// Opens a door.
/// #[derive(Clone, Default, PartialEq, GameComponent)]
/// #[jarvig(name = "castle.Switch")]
/// struct Switch {
///     /// The door that it opens.
///     door: EntityLink,
///     /// How long it waits first.
///     #[jarvig(unit = "s", min = 0, max = 60, alias = "wait")]
///     delay: f32,
/// }
///
/// let mut world = LevelDocument::new("Hall").instantiate();
/// let door = world.new_entity("Door");
/// let lever = world.new_entity("Lever").with(Switch { door: door.uuid.into(), delay: 2.0 });
/// world.spawn(door)?;
/// let lever = world.spawn(lever)?;
///
/// for (_, switch) in world.with::<Switch>() {
///     assert_eq!(world.entity(switch.door).unwrap().name(), "Door");
/// }
/// assert!(world.update(lever, |switch: &mut Switch| switch.delay = -1.0).is_err());
/// # Ok::<(), jarvig_core::EditError>(())
/// ```
///
/// [`GameValue`] lists the types that a field can have. Doc comments become tooltips. A field that a level lacks takes
/// its value from the struct's `Default`, which must be valid.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `name = "game.Type"` | the struct | Its `type` in a level. By default, the package's name and the struct's |
/// | `replicated` | the struct | A server sends it to its clients. Without this, they have only what the level holds |
/// | `precision = 0.01` | its numbers, vectors | It is sent rounded to this step, and a smaller change is not sent |
/// | `alias = "old"` | a field | An earlier name, which is still read. It can be repeated |
/// | `unit = "m/s"` | numbers, vectors | What the editor shows after the number |
/// | `min = 0`, `max = 9` | numbers, vectors | The valid range, in a level and at run time |
/// | `color` | `[f32; 3]`, `[f32; 4]` | Linear RGB or RGBA, with a colour picker |
/// | `extension = "wav"` | an `AssetPath` | The kind of file that it names. It can be repeated |
///
/// On a list or an option, they apply to the values inside. An attribute that does not suit its field is an error:
///
/// ```compile_fail,E0080
/// #[derive(Clone, Default, PartialEq, jarvig_core::GameComponent)]
/// struct Sign {
///     #[jarvig(min = 1)]
///     text: String,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Clone, Default, PartialEq, GameComponent)]` to it"
)]
pub trait GameComponent: GameValue {
    /// Its `type` in a level, such as `coins.Door`.
    const TYPE_NAME: &'static str;

    #[doc(hidden)]
    fn registration() -> &'static Registration;
}

/// What the engine knows of one derived type, without naming it.
pub struct Registration {
    name: &'static str,
    package: &'static str,
    doc: &'static str,
    describe: fn() -> FieldSpec,
    spec: OnceLock<TypeSpec>,
    pub(super) new_column: fn() -> Box<dyn GameColumn>,
    pub(crate) new_default: fn() -> GameData,
    /// If it is replicated, the step to which each field's numbers are rounded, or 0.
    pub(crate) precisions: Option<&'static [f64]>,
}

/// An entry in the list of derived types, which the linker puts together.
pub struct Registered(pub &'static Registration);

inventory::collect!(Registered);

/// Each name with the types that have it. More than one is a mistake.
static BY_NAME: LazyLock<BTreeMap<&str, Vec<&Registration>>> = LazyLock::new(|| {
    let mut by_name: BTreeMap<&str, Vec<&Registration>> = BTreeMap::new();
    for Registered(registration) in inventory::iter::<Registered> {
        by_name.entry(registration.name).or_default().push(registration);
    }
    by_name
});

impl Registration {
    /// The registration of `T`, which `package` defines.
    pub const fn of<T: GameComponent>(
        package: &'static str,
        doc: &'static str,
        precisions: Option<&'static [f64]>,
    ) -> Self {
        Self {
            name: T::TYPE_NAME,
            package,
            doc,
            describe: FieldSpec::of::<T>,
            spec: OnceLock::new(),
            new_column: dense_column::<T>,
            new_default: || GameData::typed(T::default()),
            precisions,
        }
    }

    /// The types that are marked as replicated, by name.
    pub(crate) fn replicated() -> impl Iterator<Item = &'static Self> {
        BY_NAME.keys().filter_map(|name| Self::named(name)).filter(|it| it.precisions.is_some())
    }

    pub(crate) fn spec(&self) -> &TypeSpec {
        self.spec.get_or_init(|| TypeSpec::new(self.name, self.package, self.doc, (self.describe)().fields))
    }

    /// The one derived type that has this name.
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        if let [only] = BY_NAME.get(name)?[..] { Some(only) } else { None }
    }

    /// The derived types, grouped by name.
    pub(super) fn all() -> impl Iterator<Item = &'static [&'static Self]> {
        BY_NAME.values().map(Vec::as_slice)
    }
}

/// Reads a component from its fields in a level.
pub(super) fn decode<T: GameComponent>(fields: &Json) -> Result<T, FieldError> {
    let value_type = T::registration().spec().value_type();
    if let Some(error) = value_type.first_error(fields) {
        return Err(error);
    }
    let mut value = T::default();
    value_type.read(fields, value.view_mut());
    Ok(value)
}
