//! The names under which the value of a [lenient](Field::lenient) field is kept when it is not read.
//!
//! Such a value is an unknown key whose name has a suffix. So it can stand beside the field itself, in memory, in the
//! journal and in a merge. A file gets the plain name back for as long as it does not need that name for the field.
//! Reading adds a suffix to a key that has one already, so that taking one off always gives the key as it was.

use super::{Field, Record, UnknownKey};

/// For a value that does not fit. A file shows this suffix while the record's lenient fields are in use.
pub(super) const SET_ASIDE: &str = " (set aside)";
/// For a value that says nothing, and that the writer would omit. It is dropped once the field is in use.
pub(super) const EMPTY: &str = " (empty)";

/// Whether the key is that of a lenient field, followed by `suffix` any number of times.
pub(super) fn names_lenient_field(key: &str, suffix: &str, fields: &[Field]) -> bool {
    let bare = key.trim_end_matches(suffix);
    fields.iter().any(|field| field.lenient && field.key == bare)
}

/// How a file spells one of the record's `unknown` keys, or `None` if it leaves the key out.
pub(super) fn file_spelling<'k>(key: &'k str, record: &dyn Record, unknown: &[UnknownKey]) -> Option<&'k str> {
    let fields = record.info().fields;
    let without = |suffix| key.strip_suffix(suffix).filter(|key| names_lenient_field(key, suffix, fields));
    let is_unused = || fields.iter().all(|field| !field.lenient || record.omits(field.key));
    if let Some(shorter) = without(SET_ASIDE) {
        return Some(if is_unused() { shorter } else { key });
    }
    let Some(shorter) = without(EMPTY) else { return Some(key) };
    if shorter.ends_with(EMPTY) {
        return Some(shorter);
    }
    // A merge can bring an empty value together with one that is set aside.
    let is_taken = is_unused() && unknown.iter().any(|other| other.key.strip_suffix(SET_ASIDE) == Some(shorter));
    (record.omits(shorter) && !is_taken).then_some(shorter)
}
