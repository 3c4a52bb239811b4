//! Reading [lenient](Field::lenient) fields. Each is read on trial, and the verdict comes at the end of its object.

use super::objects::{KnownKeys, Offsets};
use super::{RecordReader, Result};
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::fields::lenient::{EMPTY, SET_ASIDE, names_lenient_field};
use crate::format::fields::unknown::{PathStep, dotted};
use crate::format::fields::{Field, FieldErrors, FieldRef, Record, UnknownKey};
use crate::format::json::{Cursor, Json};
use crate::format::problem::{Problem, ProblemCollector};

/// The lenient fields that one object has had so far.
#[derive(Default)]
pub(super) struct Trial<'a> {
    /// Each field's index, and a cursor at its value.
    values: Vec<(usize, Cursor<'a>)>,
    findings: ProblemCollector,
}

impl<'a> RecordReader<'a> {
    #[inline(never)]
    pub(super) fn read_on_trial(&mut self, record: &mut dyn Record, index: usize, trial: &mut Trial<'a>) -> Result {
        trial.values.push((index, self.cursor));
        let field = &record.info().fields[index];
        std::mem::swap(&mut self.findings, &mut trial.findings);
        let read = self.field(record, field, index, &mut |reader| reader.cursor.skip_value());
        std::mem::swap(&mut self.findings, &mut trial.findings);
        read
    }

    /// Moves the values that are not to be read from the record to `unknown`: all of them if one does not fit, and
    /// otherwise the empty ones. Returns whether they fit. `is_valid` is about the record's other fields.
    #[inline(never)]
    pub(super) fn end_trial(
        &mut self,
        mut trial: Trial<'a>,
        known: &mut KnownKeys,
        offsets: &mut Offsets,
        unknown: &mut Vec<(UnknownKey, usize)>,
        is_valid: bool,
    ) -> Result<bool> {
        if is_valid && trial.findings.error_count() == 0 {
            std::mem::swap(&mut self.findings, &mut trial.findings);
            self.check_fit(known, offsets);
            std::mem::swap(&mut self.findings, &mut trial.findings);
        }
        let fits = trial.findings.error_count() == 0;
        match trial.findings.first_error() {
            None => self.findings.append(trial.findings),
            Some(cause) => {
                let keys = trial.values.iter().map(|&(index, _)| known.fields[index].key);
                self.findings.add(cause.at, misfit_warning(&cause.problem, keys));
            }
        }

        let unknown_before = unknown.len();
        for (index, mut cursor) in trial.values {
            if fits && !known.record.holds_default(index) {
                continue;
            }
            let key = known.fields[index].key;
            let path = dotted(self.path.iter().copied().chain([PathStep::Key(key)]));
            if fits && !self.unknown.at(&path).is_empty() {
                continue;
            }
            self.unknown.remove_under(&path);
            known.record.reset(index);
            offsets.values[known.tags.len() + index] = 0;
            let at = cursor.position();
            unknown.push((UnknownKey { position: 0, key: key.to_owned(), value: Json::read(&mut cursor)? }, at));
        }
        if unknown.len() > unknown_before {
            unknown.sort_by_key(|&(_, at)| at);
            for (key, at) in unknown {
                key.position = offsets.position_at(*at);
            }
        }
        Ok(fits)
    }

    /// Reports the rules that the lenient fields break, beyond those of each value on its own.
    fn check_fit(&mut self, known: &KnownKeys, offsets: &Offsets) {
        let mut errors = FieldErrors::default();
        known.record.check(&mut errors);
        known.record.check_stored(&mut errors);
        for (index, field) in known.fields.iter().enumerate().filter(|(_, field)| field.lenient) {
            if self.is_original_version && has_own_value(known.record.field(index)) {
                errors.add(field.key, format!("holds a name that needs format version {FIRST_OWN_VERSION}"));
            }
        }
        for error in errors.0 {
            let key = error.path.split('.').next().unwrap_or_default();
            if let Some(index) = known.fields.iter().position(|field| field.lenient && field.key == key) {
                self.report_field(offsets.of(known.tags.len() + index), error);
            }
        }
    }

    /// Gives an object's unknown keys the names that they have in memory.
    pub(super) fn add_suffixes(&self, keys: &mut [UnknownKey], known: &KnownKeys, offsets: &Offsets, fits: bool) {
        let is_read = |(index, field): (usize, &Field)| field.lenient && offsets.has(known.tags.len() + index);
        let is_unused = !known.fields.iter().enumerate().any(is_read);
        for UnknownKey { key, .. } in keys {
            let is_bare = known.is_lenient(key);
            let (suffix, applies) = match names_lenient_field(key, SET_ASIDE, known.fields) {
                true if is_bare && fits => (EMPTY, true),
                true => (SET_ASIDE, !fits || (self.is_file && is_unused)),
                false => (EMPTY, self.is_file && names_lenient_field(key, EMPTY, known.fields)),
            };
            if applies {
                key.push_str(suffix);
            }
        }
    }
}

fn misfit_warning<'k>(cause: &Problem, keys: impl Iterator<Item = &'k str>) -> Problem {
    let keys: Vec<String> = keys.map(|key| format!("`{key}`")).collect();
    let outcome = if keys.len() == 1 { "is kept, and has no effect" } else { "are kept, and have no effect" };
    let help = cause.help.as_deref().unwrap_or("correct the value, or rename the key if it is your own");
    Problem::warning(format!("{}; {} {outcome}", cause.message, keys.join(" and "))).with_help(help)
}

fn has_own_value(value: FieldRef) -> bool {
    match value {
        FieldRef::Record(record) => record.has_own_value(),
        FieldRef::List(list) => (0..list.count()).any(|index| has_own_value(list.item(index))),
        _ => false,
    }
}
