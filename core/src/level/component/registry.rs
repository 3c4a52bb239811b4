//! The `components!` macro, which generates `Component`, `ComponentKind` and `Columns` from the list of components.

use super::{Columns, Component, ComponentKind};
use crate::format::fields::{Record, Variant};
use crate::level::column::Column;

/// A struct that is a component, for calls such as [`EntityRef::get`](crate::EntityRef::get).
pub trait ComponentType: Stored + Into<Component> {
    /// Which component this is.
    const KIND: ComponentKind;
}

/// How a component type is found in `Columns` and in a `Component`. This trait is not exported, which seals
/// [`ComponentType`].
pub trait Stored: Record + Clone + PartialEq + 'static {
    fn column(columns: &Columns) -> &Column<Self>;
    fn column_mut(columns: &mut Columns) -> &mut Column<Self>;
    fn inside(component: &Component) -> Option<&Self>;
    fn inside_mut(component: &mut Component) -> Option<&mut Self>;
}

impl Component {
    /// The default component of this kind.
    pub fn new(kind: ComponentKind) -> Self {
        Self::DEFAULTS[kind as usize]()
    }

    /// Which component this is.
    pub fn kind(&self) -> ComponentKind {
        ComponentKind::ALL[self.selected()]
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
    ($($name:ident since $version:literal,)*) => {
        $crate::format::fields::declare::variant! {
            /// A component of any type.
            #[allow(clippy::large_enum_variant, reason = "worlds hold the structs in columns, not this enum")]
            pub enum Component as "component" {
                $(#[doc = concat!("A [`", stringify!($name), "`] component.")] $name($name) = [
                    $crate::format::fields::Tag::Text("type", stringify!($name)),
                    $crate::format::fields::Tag::Number("version", 1),
                ],)*
            }
        }

        /// The type of a component, without its data.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum ComponentKind {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name,)*
        }

        impl ComponentKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Each kind's [`since_version`](Self::since_version), in a form that constant assertions can read.
            pub(crate) const SINCE_VERSIONS: &[u32] = &[$($version),*];

            /// The value of the component's `type` key in a level file.
            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            /// The first level format version that may hold a component of this kind.
            pub fn since_version(self) -> u32 {
                Self::SINCE_VERSIONS[self as usize]
            }
        }

        pub(crate) use columns::Columns;

        mod columns {
            use super::*;
            use $crate::level::column::{Column, ColumnRow};
            use $crate::level::slot::Slot;

            /// One dense column for each kind.
            #[derive(Clone, Default)]
            #[allow(non_snake_case, reason = "named by the macro")]
            pub struct Columns {
                $($name: Column<$name>,)*
            }

            impl Columns {
                /// Returns the new row.
                pub(crate) fn push(&mut self, owner: Slot, component: Component) -> ColumnRow {
                    match component {
                        $(Component::$name(value) => self.$name.push(owner, value),)*
                    }
                }

                pub(crate) fn set(&mut self, row: ColumnRow, component: Component) {
                    match component {
                        $(Component::$name(value) => self.$name.set(row, value),)*
                    }
                }

                /// Returns the owner of the component that moved into the row, if one did.
                pub(crate) fn swap_remove(&mut self, kind: ComponentKind, row: ColumnRow) -> Option<Slot> {
                    match kind {
                        $(ComponentKind::$name => self.$name.swap_remove(row),)*
                    }
                }

                /// Returns the owner of the component that is now in `second`.
                pub(crate) fn swap(&mut self, kind: ComponentKind, first: ColumnRow, second: ColumnRow) -> Slot {
                    match kind {
                        $(ComponentKind::$name => self.$name.swap(first, second),)*
                    }
                }

                pub(crate) fn cloned(&self, kind: ComponentKind, row: ColumnRow) -> Component {
                    match kind {
                        $(ComponentKind::$name => Component::$name(self.$name.get(row).clone()),)*
                    }
                }

                pub(crate) fn record(&self, kind: ComponentKind, row: ColumnRow) -> &dyn $crate::format::fields::Record {
                    match kind {
                        $(ComponentKind::$name => self.$name.get(row),)*
                    }
                }

                pub(crate) fn same(&self, kind: ComponentKind, row: ColumnRow, other: &Self, other_row: ColumnRow) -> bool {
                    match kind {
                        $(ComponentKind::$name => self.$name.get(row) == other.$name.get(other_row),)*
                    }
                }

                pub(crate) fn count(&self, kind: ComponentKind) -> usize {
                    match kind {
                        $(ComponentKind::$name => self.$name.len(),)*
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

                impl registry::Stored for $name {
                    #[inline]
                    fn column(columns: &Columns) -> &Column<Self> {
                        &columns.$name
                    }

                    #[inline]
                    fn column_mut(columns: &mut Columns) -> &mut Column<Self> {
                        &mut columns.$name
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
pub(super) use components;
