//! The reflection traits: reading and writing a record's values without knowing its Rust type.

use glam::{DQuat, DVec3};
use uuid::Uuid;

use super::{Alternative, CarriedKey, Field, FieldError, FieldErrors, PlainReader, RecordInfo, RecordWriter};
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::Json;
use crate::format::paint::Paint;
use crate::format::samples::Samples;

/// A field's value, with its type erased.
#[derive(Clone, Copy)]
pub enum FieldRef<'a> {
    /// A flag.
    Bool(bool),
    /// A `u32` or an `i32`.
    Integer(i64),
    /// A count or a seed, with every digit.
    U64(u64),
    /// A single-precision number.
    F32(f32),
    /// A double-precision number.
    F64(f64),
    /// A fixed-length array, such as a colour.
    F32s(&'a [f32]),
    /// A fixed-length array, a vector or a quaternion.
    F64s(&'a [f64]),
    /// A string.
    Text(&'a str),
    /// The UUID of an entity, a level, a project or an asset.
    Uuid(Uuid),
    /// A reference to an entity, or `null`.
    OptionalEntity(Option<EntityUuid>),
    /// An enum of names.
    Choice(&'a dyn Choice),
    /// A nested record.
    Record(&'a dyn Record),
    /// A tagged union of records.
    Variant(&'a dyn Variant),
    /// A variable-length array.
    List(&'a dyn List),
    /// A terrain's heights, saved as base64.
    FloatSamples(&'a Samples<f32>),
    /// A terrain's layers, saved as base64.
    ByteSamples(&'a Samples<u8>),
    /// What a brush has painted, saved as one string.
    Paint(&'a Paint),
    /// Any JSON, kept as it was read.
    Json(&'a Json),
    /// A variant's alternative that a game defines.
    Foreign(&'a dyn Foreign),
    /// An array that the record does not store, such as a level's entities. A callback reads or writes its items.
    Stream,
}

impl<'a> FieldRef<'a> {
    /// The value of a record's field.
    pub fn member(self, key: &str) -> Option<FieldRef<'a>> {
        let Self::Record(record) = self else { return None };
        Some(record.field(record.info().index_of(key)?))
    }

    /// A record's `id`, which names it in a list that is kept [by id](Field::by_id).
    pub fn id(self) -> Option<Uuid> {
        if let Self::Uuid(id) = self.member("id")? { Some(id) } else { None }
    }
}

/// A mutable reference to a field's value, with its type erased. The variants match those of [`FieldRef`].
pub enum FieldMut<'a> {
    Bool(&'a mut bool),
    U32(&'a mut u32),
    I32(&'a mut i32),
    U64(&'a mut u64),
    F32(&'a mut f32),
    F64(&'a mut f64),
    F32s(&'a mut [f32]),
    F64s(&'a mut [f64]),
    Text(&'a mut String),
    Uuid(&'a mut Uuid),
    OptionalEntity(&'a mut Option<EntityUuid>),
    Choice(&'a mut dyn Choice),
    Record(&'a mut dyn Record),
    Variant(&'a mut dyn Variant),
    List(&'a mut dyn List),
    FloatSamples(&'a mut Samples<f32>),
    ByteSamples(&'a mut Samples<u8>),
    Paint(&'a mut Paint),
    Json(&'a mut Json),
    Stream,
}

/// A type that a field can have.
pub trait FieldType {
    fn view(&self) -> FieldRef<'_>;
    fn view_mut(&mut self) -> FieldMut<'_>;
    /// Whether the value holds anything that needs format version 101.
    fn needs_own_version(&self) -> bool {
        false
    }
}

/// A reflected struct, saved as a JSON object. An `index` is a position in [`RecordInfo::fields`].
pub trait Record: Rules {
    fn info(&self) -> &'static RecordInfo;
    fn field(&self, index: usize) -> FieldRef<'_>;
    fn field_mut(&mut self, index: usize) -> FieldMut<'_>;
    fn holds_default(&self, index: usize) -> bool;
    /// Gives the field its default.
    fn reset(&mut self, index: usize);
    /// Reads the rest of the open object: [`PlainReader::field`] for each field, then [`PlainReader::end`].
    fn read_plainly(&mut self, reader: &mut PlainReader) -> Option<()>;
    /// Calls [`RecordWriter::plain_field`] for each field.
    fn write_plainly(&self, writer: &mut RecordWriter);
}

/// The rules of a record that depend on its values, and so cannot be part of a field's metadata.
pub trait Rules {
    /// Checks the rules that involve several fields. It is called only if each field is valid on its own.
    fn check(&self, _errors: &mut FieldErrors) {}

    /// Checks the rules of [lenient](Field::lenient) fields that a stored value must keep, and that a merge may break
    /// until it is done.
    fn check_stored(&self, _errors: &mut FieldErrors) {}

    /// Whether the writer leaves this optional field out. It may return true only for a field that holds its default.
    fn omits(&self, _key: &str) -> bool {
        false
    }

    /// Whether the record holds a value that the original engine does not know, such as the name of one of our shapes.
    fn has_own_value(&self) -> bool {
        false
    }

    /// Whether an optional field that was read before this unknown key is written even if it could be omitted, because
    /// the program that wrote the unknown key does so.
    fn is_needed_by(&self, _key: &str, _unknown_key: &str) -> bool {
        false
    }

    /// Whether the program that wrote this unknown key puts it after all the fields, omitted ones included.
    fn belongs_last(&self, _unknown_key: &str) -> bool {
        false
    }

    /// Whether the record takes this key, which is no field's, with whatever value it has. It is then not unknown.
    fn carries(&self, _key: &str) -> bool {
        false
    }

    /// Takes the `version` that was read, and the keys that the record [`carries`](Self::carries). The reader calls it
    /// last, unless the version is 1 and there are no such keys.
    fn carry(&mut self, _version: u32, _keys: Vec<CarriedKey>) {}

    /// The version and the keys to write.
    fn carried(&self) -> (u32, &[CarriedKey]) {
        (1, &[])
    }

    /// Brings what the record carries into step with its fields. A valid component gets this as it enters a scene.
    #[inline]
    fn settle(&mut self) {}

    /// The metadata that the inspector should use for the field, or `None` to hide a field that currently has no
    /// effect.
    fn for_inspector(&self, field: &Field) -> Option<Field> {
        Some(*field)
    }
}

/// A reflected enum of names, saved as a string.
pub trait Choice {
    fn names(&self) -> &'static [&'static str];
    /// `None` only for an optional choice that is absent.
    fn chosen(&self) -> Option<&'static str>;
    /// Sets the value by name. Returns false if the name is unknown.
    fn choose(&mut self, name: &str) -> bool;
    /// Makes an optional choice absent. Returns false if the choice is not optional.
    fn clear(&mut self) -> bool {
        false
    }
}

/// A reflected tagged union: one of several records, saved as an object whose tags say which.
pub trait Variant {
    /// The word for this type in messages, such as "component" or "mesh".
    fn noun(&self) -> &'static str;
    /// Every record that this type can hold. The other methods' indices refer to this list.
    fn alternatives(&self) -> &'static [Alternative];
    /// The index of the current alternative.
    fn selected(&self) -> usize;
    /// Replaces the value with the default of the alternative at `index`.
    fn select(&mut self, index: usize);
    /// A new value that holds the default of the alternative at `index`.
    fn default_of(&self, index: usize) -> Box<dyn Variant>;
    /// The current alternative's record.
    fn record(&self) -> &dyn Record;
    /// The current alternative's record, to change.
    fn record_mut(&mut self) -> &mut dyn Record;
    /// Whether an object whose `type` has a dot is a [`Foreign`] alternative, and not an error.
    fn is_open(&self) -> bool {
        false
    }
    /// Becomes the foreign alternative that this object spells. It is called only if the variant is open.
    fn select_foreign(&mut self, _object: Json) -> Result<(), FieldError> {
        Ok(())
    }
}

/// An alternative of an open [`Variant`] that a game defines. It is not listed, and has no record. Its tags are its
/// `type` and a `version` of 1.
pub trait Foreign {
    /// Its `type`.
    fn type_name(&self) -> &str;
    /// An object of its other members.
    fn fields(&self) -> &Json;
    /// The first rule that it breaks.
    fn first_error(&self) -> Option<FieldError>;
}

/// A reflected variable-length array.
pub trait List {
    fn count(&self) -> usize;
    fn item(&self, index: usize) -> FieldRef<'_>;
    /// `None` if the list's items cannot be changed in place.
    fn item_mut(&mut self, _index: usize) -> Option<FieldMut<'_>> {
        None
    }
    /// A new default item. It lets the JSON Schema describe the items of an empty list.
    fn default_item(&self) -> Box<dyn FieldType>;
    fn push_default(&mut self) -> FieldMut<'_>;
    fn truncate(&mut self, count: usize);
}

impl<T: FieldType + Default + 'static> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> FieldRef<'_> {
        self[index].view()
    }

    fn item_mut(&mut self, index: usize) -> Option<FieldMut<'_>> {
        self.get_mut(index).map(T::view_mut)
    }

    fn default_item(&self) -> Box<dyn FieldType> {
        Box::new(T::default())
    }

    fn push_default(&mut self) -> FieldMut<'_> {
        self.push_mut(T::default()).view_mut()
    }

    fn truncate(&mut self, count: usize) {
        Vec::truncate(self, count);
    }
}

impl<T: FieldType + Default + 'static> FieldType for Vec<T> {
    #[inline]
    fn view(&self) -> FieldRef<'_> {
        FieldRef::List(self)
    }

    #[inline]
    fn view_mut(&mut self) -> FieldMut<'_> {
        FieldMut::List(self)
    }

    fn needs_own_version(&self) -> bool {
        self.iter().any(T::needs_own_version)
    }
}

impl<T: Choice + Default> Choice for Option<T> {
    fn names(&self) -> &'static [&'static str] {
        T::default().names()
    }

    fn chosen(&self) -> Option<&'static str> {
        self.as_ref()?.chosen()
    }

    fn choose(&mut self, name: &str) -> bool {
        self.get_or_insert_default().choose(name)
    }

    fn clear(&mut self) -> bool {
        *self = None;
        true
    }
}

/// The type of a [`FieldRef::Stream`] field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream;

macro_rules! field_types {
    ($(impl $([$($generics:tt)*])? for $type:ty: |$this:ident| $view:expr, $view_mut:expr;)*) => {$(
        impl $(<$($generics)*>)? FieldType for $type {
            #[inline]
            fn view(&self) -> FieldRef<'_> {
                let $this = self;
                $view
            }

            #[inline]
            fn view_mut(&mut self) -> FieldMut<'_> {
                let $this = self;
                $view_mut
            }
        }
    )*};
}

field_types! {
    impl for bool: |it| FieldRef::Bool(*it), FieldMut::Bool(it);
    impl for u32: |it| FieldRef::Integer((*it).into()), FieldMut::U32(it);
    impl for i32: |it| FieldRef::Integer((*it).into()), FieldMut::I32(it);
    impl for u64: |it| FieldRef::U64(*it), FieldMut::U64(it);
    impl for f32: |it| FieldRef::F32(*it), FieldMut::F32(it);
    impl for f64: |it| FieldRef::F64(*it), FieldMut::F64(it);
    impl [const N: usize] for [f32; N]: |it| FieldRef::F32s(it), FieldMut::F32s(it);
    impl [const N: usize] for [f64; N]: |it| FieldRef::F64s(it), FieldMut::F64s(it);
    impl for DVec3: |it| FieldRef::F64s(it.as_ref()), FieldMut::F64s(it.as_mut());
    impl for DQuat: |it| FieldRef::F64s(it.as_ref()), FieldMut::F64s(bytemuck::cast_mut::<_, [f64; 4]>(it));
    impl for String: |it| FieldRef::Text(it), FieldMut::Text(it);
    impl for Uuid: |it| FieldRef::Uuid(*it), FieldMut::Uuid(it);
    impl for EntityUuid: |it| FieldRef::Uuid(it.0), FieldMut::Uuid(&mut it.0);
    impl for Option<EntityUuid>: |it| FieldRef::OptionalEntity(*it), FieldMut::OptionalEntity(it);
    impl [T: Choice + Default] for Option<T>: |it| FieldRef::Choice(it), FieldMut::Choice(it);
    impl for Samples<f32>: |it| FieldRef::FloatSamples(it), FieldMut::FloatSamples(it);
    impl for Samples<u8>: |it| FieldRef::ByteSamples(it), FieldMut::ByteSamples(it);
    impl for Paint: |it| FieldRef::Paint(it), FieldMut::Paint(it);
    impl for Json: |it| FieldRef::Json(it), FieldMut::Json(it);
    impl for Stream: |_it| FieldRef::Stream, FieldMut::Stream;
}
