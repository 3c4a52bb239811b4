//! Reflection: each field of a struct is described once, and generic code reaches it through that description.
//!
//! [`record!`](declare::record) declares a struct together with its fields' keys, units, ranges and defaults. `choice!`
//! declares an enum of names, and `variant!` a tagged union of records. They implement [`Record`], [`Choice`] and
//! [`Variant`]. A [`Field`] is one field's metadata, and a [`FieldRef`] or [`FieldMut`] is its type-erased value.
//!
//! [`RecordReader`], [`RecordWriter`], validation ([`check_record`]), access by path ([`get_field`], [`set_field`]),
//! the inspector, diff and the JSON Schema all work from this reflection, and have no code for any one struct. Keys
//! that no field describes are kept in [`UnknownKeys`].
//!
//! This module knows no particular record, and no rule that spans several entities.

mod access;
mod check;
pub(crate) mod declare;
mod description;
mod lenient;
mod paints;
mod read;
mod reflect;
mod unknown;
mod write;

pub use access::{FieldView, alternative_value, describe, element_index, get_field, item_index, set_field};
pub(crate) use check::prefix_paths;
pub use check::{FieldError, FieldErrors, check_nested, check_record};
pub use description::{Alternative, Field, Hint, MAX_KEYS, MAX_TAGS, Motion, Range, RecordInfo, Tag, Unit};
pub use paints::for_each_paint;
pub use read::{PlainReader, RecordReader};
pub use reflect::{Choice, FieldMut, FieldRef, FieldType, Foreign, List, Record, Rules, Stream, Variant};
pub use unknown::{CarriedKey, UnknownKey, UnknownKeys};
pub use write::{RecordWriter, value_text};
