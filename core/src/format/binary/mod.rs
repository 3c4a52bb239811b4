//! The compact form in which values travel over a network. It follows from the same descriptions as the JSON does.
//!
//! `records` is for the engine's own records, and `values` for a game's. Neither form names a field, so both ends must
//! have the same descriptions. It is never stored, so it can change with the protocol's version.

mod records;
mod values;

pub use records::{FieldSet, hash_description, read_fields, read_record, same_field, write_fields, write_record};
use serde::{Deserialize, Serialize};
pub use values::{hash_spec, read_value, write_value};

/// The bytes are not what their reader expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is malformed")]
pub struct Malformed;

/// Appends a value.
pub fn write(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    *out = postcard::to_extend(value, std::mem::take(out)).expect("a vector takes any number of bytes");
}

/// Like [`write`], and faster, for a value that never takes more than `MOST` bytes.
#[inline]
pub fn write_short<const MOST: usize>(value: &impl Serialize, out: &mut Vec<u8>) {
    out.extend_from_slice(postcard::to_slice(value, &mut [0; MOST]).expect("the caller has counted the bytes"));
}

/// For `serialize_with`: the same bytes as serde's own way, in one copy and not one at a time.
pub fn in_one_piece<S: serde::Serializer>(bytes: &impl AsRef<[u8]>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes.as_ref())
}

/// A value on its own.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(value, &mut bytes);
    bytes
}

/// Takes a value from the front of `input`.
pub fn read<'a, T: Deserialize<'a>>(input: &mut &'a [u8]) -> Result<T, Malformed> {
    let (value, rest) = postcard::take_from_bytes(input).map_err(|_| Malformed)?;
    *input = rest;
    Ok(value)
}

/// Calls `read` on the bytes, and fails if it leaves any.
pub fn read_all<'a, T>(
    mut bytes: &'a [u8],
    read: impl FnOnce(&mut &'a [u8]) -> Result<T, Malformed>,
) -> Result<T, Malformed> {
    let value = read(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(Malformed) }
}

/// A value that is all of the bytes.
pub fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    read_all(bytes, read)
}

/// The length of a list. Each item takes at least a byte, so a short input cannot ask for a long list.
fn read_count(input: &mut &[u8]) -> Result<usize, Malformed> {
    let count: usize = read(input)?;
    if count <= input.len() { Ok(count) } else { Err(Malformed) }
}

/// Writes a number as a whole number of steps of `precision` or, if that is 0, exactly.
fn write_number<Number: Serialize + Into<f64>>(number: Number, precision: f64, out: &mut Vec<u8>) {
    if precision == 0.0 { write(&number, out) } else { write(&((number.into() / precision).round() as i128), out) }
}

/// The number that [`write_number`] rounded. Dividing makes three steps of 0.1 the same number as 0.3.
fn read_rounded(precision: f64, input: &mut &[u8]) -> Result<f64, Malformed> {
    Ok(read::<i128>(input)? as f64 / precision.recip())
}
