//! The `components!` macro, which generates `Component`, `ComponentKind` and the built-in components' columns.

use super::{Component, ComponentKind, GameData};
use crate::format::fields::Variant;
use crate::format::json::Json;

impl Component {
    /// The default component of this kind. For [`ComponentKind::Game`], it is a tag of the type `game.Unnamed`.
    pub fn new(kind: ComponentKind) -> Self {
        match Self::DEFAULTS.get(kind as usize) {
            Some(default) => default(),
            None => Self::Game(GameData::stored("game.Unnamed", Json::Object(Vec::new()))),
        }
    }

    /// Which component this is.
    pub fn kind(&self) -> ComponentKind {
        ComponentKind::ALL.get(self.selected()).copied().unwrap_or(ComponentKind::Game)
    }

    /// The value of its `type` key in a level file. No two components of one entity have the same.
    pub fn type_name(&self) -> &str {
        if let Self::Game(data) = self { data.type_name() } else { self.kind().name() }
    }
}

impl ComponentKind {
    /// The kind whose `type` in a level file is `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }
}

impl std::fmt::Display for ComponentKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name())
    }
}

macro_rules! components {
    ($($name:ident since $version:literal $(up to version $newest:literal)?,)*) => {
        $crate::format::fields::declare::variant! {
            /// A component of any type.
            #[allow(clippy::large_enum_variant, reason = "worlds hold the structs in columns, not this enum")]
            pub enum Component as "component" {
                $(#[doc = concat!("A [`", stringify!($name), "`] component.")] $name($name) = [
                    $crate::format::fields::Tag::Text("type", stringify!($name)),
                    $crate::format::fields::Tag::Version($crate::level::component::registry::newest_version!($($newest)?)),
                ],)*
            }
            open {
                /// A component that a game or a designer defines.
                Game(GameData)
            }
        }

        /// The type of a component, without its data.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum ComponentKind {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name,)*
            /// Any component that a game or a designer defines. It is not in [`ALL`](Self::ALL), and its
            /// [`name`](Self::name) is no `type`. An entity can have several, so they are told apart by their types.
            Game,
        }

        impl ComponentKind {
            /// Every built-in kind.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Each kind's [`since_version`](Self::since_version), in a form that constant assertions can read.
            pub(crate) const SINCE_VERSIONS: &[u32] = &[$($version,)* $crate::format::envelope::FIRST_OWN_VERSION];

            /// The value of the component's `type` key in a level file.
            pub fn name(self) -> &'static str {
                [$(stringify!($name),)* "game component"][self as usize]
            }

            /// The first level format version that may hold a component of this kind.
            pub fn since_version(self) -> u32 {
                Self::SINCE_VERSIONS[self as usize]
            }
        }

        mod built_in_columns {
            use super::*;
            use $crate::format::fields::{FieldType, Record, Rules};
            use $crate::level::column::{Column, ColumnRow};
            use $crate::level::slot::Slot;

            /// One dense column for each built-in kind. No method takes a game's component.
            #[derive(Clone, Default)]
            #[allow(non_snake_case, reason = "named by the macro")]
            pub struct BuiltInColumns {
                $($name: Column<$name>,)*
                /// How many components hold a field or a value that needs format version 101.
                own_value_count: usize,
            }

            impl BuiltInColumns {
                /// Returns the new row.
                pub(crate) fn push(&mut self, owner: Slot, component: Component) -> ColumnRow {
                    self.own_value_count += usize::from(component.needs_own_version());
                    match component {
                        $(Component::$name(mut value) => {
                            Rules::settle(&mut value);
                            self.$name.push(owner, value)
                        })*
                        Component::Game(_) => unreachable!(),
                    }
                }

                pub(crate) fn set(&mut self, row: ColumnRow, component: Component) {
                    self.own_value_count += usize::from(component.needs_own_version());
                    self.own_value_count -= usize::from(self.has_own_value(component.kind(), row));
                    match component {
                        $(Component::$name(mut value) => {
                            Rules::settle(&mut value);
                            self.$name.set(row, value)
                        })*
                        Component::Game(_) => unreachable!(),
                    }
                }

                pub(crate) fn swap_remove(&mut self, kind: ComponentKind, row: ColumnRow) -> Option<Slot> {
                    self.own_value_count -= usize::from(self.has_own_value(kind, row));
                    match kind {
                        $(ComponentKind::$name => self.$name.swap_remove(row),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }

                pub(crate) fn swap(&mut self, kind: ComponentKind, first: ColumnRow, second: ColumnRow) -> Slot {
                    match kind {
                        $(ComponentKind::$name => self.$name.swap(first, second),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }

                pub(crate) fn cloned(&self, kind: ComponentKind, row: ColumnRow) -> Component {
                    match kind {
                        $(ComponentKind::$name => Component::$name(self.$name.get(row).clone()),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }

                pub(crate) fn record(&self, kind: ComponentKind, row: ColumnRow) -> &dyn Record {
                    match kind {
                        $(ComponentKind::$name => self.$name.get(row),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }

                pub(crate) fn same(&self, kind: ComponentKind, row: ColumnRow, other: &Self, other_row: ColumnRow) -> bool {
                    match kind {
                        $(ComponentKind::$name => self.$name.get(row) == other.$name.get(other_row),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }

                pub(crate) fn equals(&self, row: ColumnRow, component: &Component) -> bool {
                    match component {
                        $(Component::$name(value) => self.$name.get(row) == value,)*
                        Component::Game(_) => unreachable!(),
                    }
                }

                pub(crate) fn transforms_mut(&mut self) -> &mut $crate::format::paged::Paged<Transform> {
                    self.Transform.values_mut()
                }

                pub(crate) fn holds_own_values(&self) -> bool {
                    self.own_value_count > 0
                }

                fn has_own_value(&self, kind: ComponentKind, row: ColumnRow) -> bool {
                    match kind {
                        $(ComponentKind::$name => self.$name.get(row).needs_own_version(),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }

                #[inline]
                pub(crate) fn count(&self, kind: ComponentKind) -> usize {
                    match kind {
                        $(ComponentKind::$name => self.$name.len(),)*
                        ComponentKind::Game => unreachable!(),
                    }
                }
            }

            $(
                impl From<$name> for Component {
                    fn from(value: $name) -> Self {
                        Self::$name(value)
                    }
                }

                impl ComponentType for $name {
                    const KIND: ComponentKind = ComponentKind::$name;
                }

                impl component_type::Stored for $name {
                    const NAME: &str = stringify!($name);

                    #[inline]
                    fn column_id(_: &Columns) -> Option<ColumnId> {
                        Some(ColumnId::of(ComponentKind::$name))
                    }

                    #[inline]
                    fn at(columns: &Columns, _: ColumnId, row: ColumnRow) -> Option<&Self> {
                        Some(columns.built_in.$name.get(row))
                    }

                    #[inline]
                    fn all(columns: &Columns) -> impl Iterator<Item = (Slot, &Self)> {
                        columns.built_in.$name.iter()
                    }

                    #[inline]
                    fn store(self, columns: &mut Columns, _: ColumnId, row: ColumnRow) {
                        let columns = &mut columns.built_in;
                        let stored = columns.$name.get_mut(row);
                        columns.own_value_count += usize::from(self.needs_own_version());
                        columns.own_value_count -= usize::from(stored.needs_own_version());
                        *stored = self;
                        Rules::settle(stored);
                    }

                    #[inline]
                    fn first_error(&self) -> Option<$crate::format::fields::FieldError> {
                        component_type::first_built_in_error(self)
                    }

                    fn inside(component: &Component) -> Option<&Self> {
                        if let Component::$name(value) = component { Some(value) } else { None }
                    }

                    fn inside_mut(component: &mut Component) -> Option<&mut Self> {
                        if let Component::$name(value) = component { Some(value) } else { None }
                    }
                }
            )*
        }
    };
}

macro_rules! newest_version {
    () => {
        1
    };
    ($newest:literal) => {
        $newest
    };
}
pub(super) use {components, newest_version};
