//! Reaching a record's values without knowing its type.

use glam::{DQuat, DVec3};
use uuid::Uuid;

use super::{Alternative, Field, FieldErrors, RecordInfo};
use crate::format::entity_uuid::EntityUuid;
use crate::format::samples::Samples;

#[derive(Clone, Copy)]
pub enum FieldRef<'a> {
    Bool(bool),
    Integer(i64),
    F32(f32),
    F64(f64),
    F32s(&'a [f32]),
    F64s(&'a [f64]),
    Text(&'a str),
    Uuid(Uuid),
    OptionalEntity(Option<EntityUuid>),
    Choice(&'a dyn Choice),
    Record(&'a dyn Record),
    Variant(&'a dyn Variant),
    List(&'a dyn List),
    FloatSamples(&'a Samples<f32>),
    ByteSamples(&'a Samples<u8>),
    /// An array that the record does not hold: its items go to, and come from, the caller one at a time.
    Stream,
}

pub enum FieldMut<'a> {
    Bool(&'a mut bool),
    U32(&'a mut u32),
    I32(&'a mut i32),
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
    Stream,
}

/// A type that a field can have.
pub trait FieldType {
    fn view(&self) -> FieldRef<'_>;
    fn view_mut(&mut self) -> FieldMut<'_>;
}

/// A JSON object with known keys.
pub trait Record: Rules {
    fn info(&self) -> &'static RecordInfo;
    fn field(&self, index: usize) -> FieldRef<'_>;
    fn field_mut(&mut self, index: usize) -> FieldMut<'_>;
}

/// What a record knows that no single field's description can say.
pub trait Rules {
    /// Checks between fields. Each field is already within its own range.
    fn check(&self, _faults: &mut FieldErrors) {}

    /// Whether an optional field is left out of the file. Only one that holds its default may be.
    fn omits(&self, _key: &str) -> bool {
        false
    }

    /// The field as the inspector shows it, or `None` while it has no effect.
    fn for_inspector(&self, field: &Field) -> Option<Field> {
        Some(*field)
    }
}

/// One of several names.
pub trait Choice {
    fn names(&self) -> &'static [&'static str];
    /// `None` only for an optional choice that is absent.
    fn chosen(&self) -> Option<&'static str>;
    /// False if the name is unknown.
    fn choose(&mut self, name: &str) -> bool;
    /// Makes an optional choice absent. False if it is not optional.
    fn clear(&mut self) -> bool {
        false
    }
}

/// One of several records, told apart by their tags.
pub trait Variant {
    /// What messages call it: "component", "mesh".
    fn noun(&self) -> &'static str;
    fn alternatives(&self) -> &'static [Alternative];
    fn selected(&self) -> usize;
    /// Becomes that alternative's default.
    fn select(&mut self, index: usize);
    /// That alternative's default.
    fn example(&self, index: usize) -> Box<dyn Variant>;
    fn record(&self) -> &dyn Record;
    fn record_mut(&mut self) -> &mut dyn Record;
}

/// An array of any length.
pub trait List {
    fn count(&self) -> usize;
    fn item(&self, index: usize) -> FieldRef<'_>;
    /// A default item, for describing an empty list.
    fn example(&self) -> Box<dyn FieldType>;
    fn push_default(&mut self) -> FieldMut<'_>;
    fn keep_first(&mut self, count: usize);
}

impl<T: FieldType + Default + 'static> List for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn item(&self, index: usize) -> FieldRef<'_> {
        self[index].view()
    }

    fn example(&self) -> Box<dyn FieldType> {
        Box::new(T::default())
    }

    fn push_default(&mut self) -> FieldMut<'_> {
        self.push_mut(T::default()).view_mut()
    }

    fn keep_first(&mut self, count: usize) {
        self.truncate(count);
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
    impl [T: FieldType + Default + 'static] for Vec<T>: |it| FieldRef::List(it), FieldMut::List(it);
    impl for Samples<f32>: |it| FieldRef::FloatSamples(it), FieldMut::FloatSamples(it);
    impl for Samples<u8>: |it| FieldRef::ByteSamples(it), FieldMut::ByteSamples(it);
    impl for Stream: |_it| FieldRef::Stream, FieldMut::Stream;
}
