//! The macros that declare a type together with its reflection.

/// Declares a struct, and implements `Default` and [`Record`](super::Record) for it.
///
/// Each field is written `key: Type = default, property(..), ..;` where a property is a builder method of
/// [`Field`](super::Field). Members that are not reflected follow in a `private` block.
///
/// The doc comments are shown to users, as the JSON Schema's descriptions and the inspector's tooltips.
macro_rules! record {
    (
        $(#[doc = $doc:literal])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty = $default:expr $(, $property:ident $arguments:tt)*;)*
        }
        $(private { $($hidden:ident: $hidden_type:ty,)* })?
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        $visibility struct $name {
            $($(#[doc = $field_doc])* pub $field: $type,)*
            $($(pub(crate) $hidden: $hidden_type,)*)?
        }

        const _: () = {
            use $crate::format::fields::{MAX_KEYS, MAX_TAGS};
            let fields: &[&str] = &[$(stringify!($field)),*];
            assert!(
                MAX_TAGS + fields.len() < MAX_KEYS,
                concat!(stringify!($name), " has too many fields for the reader: raise MAX_KEYS"),
            );
        };

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* $($($hidden: Default::default(),)*)? }
            }
        }

        impl $crate::format::fields::Record for $name {
            fn info(&self) -> &'static $crate::format::fields::RecordInfo {
                static INFO: $crate::format::fields::RecordInfo = $crate::format::fields::RecordInfo {
                    name: stringify!($name),
                    doc: concat!($($doc),*).trim_ascii(),
                    fields: &[$(
                        $crate::format::fields::Field::new(stringify!($field), concat!($($field_doc),*))$(.$property $arguments)*
                    ),*],
                };
                &INFO
            }

            fn field(&self, index: usize) -> $crate::format::fields::FieldRef<'_> {
                const VIEWS: &[fn(&$name) -> $crate::format::fields::FieldRef<'_>] =
                    &[$(|record| $crate::format::fields::FieldType::view(&record.$field)),*];
                VIEWS[index](self)
            }

            fn field_mut(&mut self, index: usize) -> $crate::format::fields::FieldMut<'_> {
                const VIEWS: &[fn(&mut $name) -> $crate::format::fields::FieldMut<'_>] =
                    &[$(|record| $crate::format::fields::FieldType::view_mut(&mut record.$field)),*];
                VIEWS[index](self)
            }

            #[allow(clippy::bool_comparison, reason = "the default may be of any type")]
            fn holds_default(&self, index: usize) -> bool {
                const TESTS: &[fn(&$name) -> bool] = &[$(|record| {
                    let default: $type = $default;
                    record.$field == default
                }),*];
                TESTS[index](self)
            }

            fn reset(&mut self, index: usize) {
                const RESETS: &[fn(&mut $name)] = &[$(|record| record.$field = $default),*];
                RESETS[index](self);
            }

            fn read_plainly(&mut self, reader: &mut $crate::format::fields::PlainReader) -> Option<()> {
                $(reader.field(
                    const { &$crate::format::fields::Field::new(stringify!($field), "")$(.$property $arguments)* },
                    &mut self.$field,
                )?;)*
                reader.end(self)
            }

            #[allow(clippy::bool_comparison, reason = "the default may be of any type")]
            fn write_plainly(&self, _writer: &mut $crate::format::fields::RecordWriter) {
                $(_writer.plain_field(
                    const { &$crate::format::fields::Field::new(stringify!($field), "")$(.$property $arguments)* },
                    &self.$field,
                    self,
                    || {
                        let default: $type = $default;
                        self.$field == default
                    },
                );)*
            }
        }

        $crate::format::fields::declare::field_type!($name as Record {
            #[inline]
            fn needs_own_version(&self) -> bool {
                $(
                    if const { $crate::format::fields::Field::new("", "")$(.$property $arguments)*.own } {
                        let default: $type = $default;
                        if self.$field != default {
                            return true;
                        }
                    } else if $crate::format::fields::FieldType::needs_own_version(&self.$field) {
                        return true;
                    }
                )*
                $crate::format::fields::Rules::has_own_value(self)
            }
        });
    };
}

/// Declares an enum of names, and implements [`Choice`](super::Choice) for it. The first name is the default. Spellings
/// after `|` are aliases: they are read, but never written.
macro_rules! choice {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident {
            $(#[doc = $first_doc:literal])* $first:ident = $first_text:literal $(| $first_alias:literal)*,
            $($(#[doc = $variant_doc:literal])* $variant:ident = $text:literal $(| $alias:literal)*,)*
        }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = $first_doc])*
            #[default]
            $first,
            $($(#[doc = $variant_doc])* $variant,)*
        }

        impl $crate::format::fields::Choice for $name {
            fn names(&self) -> &'static [&'static str] {
                &[$first_text, $($text),*]
            }

            fn chosen(&self) -> Option<&'static str> {
                Some(self.names()[*self as usize])
            }

            fn choose(&mut self, name: &str) -> bool {
                *self = match name {
                    $first_text $(| $first_alias)* => Self::$first,
                    $($text $(| $alias)* => Self::$variant,)*
                    _ => return false,
                };
                true
            }
        }

        $crate::format::fields::declare::field_type!($name as Choice);
    };
}

/// Declares an enum of records, each with the tags that select it, and implements [`Variant`](super::Variant) for it.
/// The first alternative is the default. An `open` clause names the variant that holds
/// [`Foreign`](super::Foreign) alternatives.
macro_rules! variant {
    (
        $(#[$meta:meta])*
        pub enum $name:ident as $noun:literal {
            $($(#[doc = $doc:expr])* $variant:ident($record:ty) = $tags:expr,)*
        }
        $(open { $(#[doc = $open_doc:expr])* $open:ident($foreign:ty) })?
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])* $variant($record),)*
            $($(#[doc = $open_doc])* $open($foreign),)?
        }

        $(const _: () = assert!(
            $tags.len() <= $crate::format::fields::MAX_TAGS,
            concat!(stringify!($name), "::", stringify!($variant), " has too many tags: raise MAX_TAGS"),
        );)*

        impl $name {
            const DEFAULTS: &[fn() -> Self] = &[$(|| Self::$variant(<$record>::default())),*];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::DEFAULTS[0]()
            }
        }

        impl $crate::format::fields::Variant for $name {
            fn noun(&self) -> &'static str {
                $noun
            }

            fn alternatives(&self) -> &'static [$crate::format::fields::Alternative] {
                const { &[$($crate::format::fields::Alternative { name: stringify!($variant), tags: &$tags }),*] }
            }

            fn selected(&self) -> usize {
                enum Index { $($variant,)* $($open)? }
                match self {
                    $(Self::$variant(_) => Index::$variant as usize,)*
                    $(Self::$open(_) => Index::$open as usize,)?
                }
            }

            fn select(&mut self, index: usize) {
                *self = Self::DEFAULTS[index]();
            }

            fn default_of(&self, index: usize) -> Box<dyn $crate::format::fields::Variant> {
                Box::new(Self::DEFAULTS[index]())
            }

            fn record(&self) -> &dyn $crate::format::fields::Record {
                match self {
                    $(Self::$variant(record) => record,)*
                    $(Self::$open(_) => unreachable!("a foreign alternative has no record"),)?
                }
            }

            fn record_mut(&mut self) -> &mut dyn $crate::format::fields::Record {
                match self {
                    $(Self::$variant(record) => record,)*
                    $(Self::$open(_) => unreachable!("a foreign alternative has no record"),)?
                }
            }

            $(
                fn is_open(&self) -> bool {
                    true
                }

                fn select_foreign(
                    &mut self,
                    object: $crate::format::json::Json,
                ) -> Result<(), $crate::format::fields::FieldError> {
                    *self = Self::$open(<$foreign>::from_object(object)?);
                    Ok(())
                }
            )?
        }

        impl $crate::format::fields::FieldType for $name {
            fn view(&self) -> $crate::format::fields::FieldRef<'_> {
                $(if let Self::$open(foreign) = self {
                    return $crate::format::fields::FieldRef::Foreign(foreign);
                })?
                $crate::format::fields::FieldRef::Variant(self)
            }

            fn view_mut(&mut self) -> $crate::format::fields::FieldMut<'_> {
                $crate::format::fields::FieldMut::Variant(self)
            }

            #[inline]
            fn needs_own_version(&self) -> bool {
                match self {
                    $(Self::$variant(record) => $crate::format::fields::FieldType::needs_own_version(record),)*
                    $(Self::$open(_) => true,)?
                }
            }
        }
    };
}

macro_rules! field_type {
    ($name:ident as $kind:ident $({ $($more:tt)* })?) => {
        impl $crate::format::fields::FieldType for $name {
            fn view(&self) -> $crate::format::fields::FieldRef<'_> {
                $crate::format::fields::FieldRef::$kind(self)
            }

            fn view_mut(&mut self) -> $crate::format::fields::FieldMut<'_> {
                $crate::format::fields::FieldMut::$kind(self)
            }

            $($($more)*)?
        }
    };
}

pub(crate) use {choice, field_type, record, variant};
