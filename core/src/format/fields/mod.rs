//! Each field of each record, described once.
//!
//! [`record!`](declare::record) declares a struct together with its fields' keys, units, ranges and defaults. The
//! reader, the writer, validation, field edits, the inspector, diff and the JSON Schema all walk that description.

mod access;
mod check;
pub(crate) mod declare;
mod description;
mod read;
mod reflect;
mod unknown;
mod write;

pub use access::{FieldView, alternative_value, describe, get_field, set_field};
pub(crate) use check::within;
pub use check::{FieldError, FieldErrors, check_record};
pub use description::{Alternative, Field, Hint, Range, RecordInfo, Tag, Unit};
pub use read::RecordReader;
pub use reflect::{Choice, FieldMut, FieldRef, FieldType, List, Record, Rules, Stream, Variant};
pub use unknown::{UnknownKey, UnknownKeys};
pub use write::{RecordWriter, value_text};
