//! Reading records and variants. Keys may come in any order, and may be missing, duplicated or unknown.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use super::lenient::Trial;
use super::tags::Selection;
use super::{RecordReader, Result};
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::fields::check::check_value;
use crate::format::fields::unknown::{PathStep, dotted, item_step, names_own_field, set_aside};
use crate::format::fields::{
    CarriedKey, Field, FieldErrors, FieldMut, MAX_KEYS, MAX_TAGS, Record, Tag, UnknownKey, Variant,
};
use crate::format::json::{Cursor, Json, Key, Token};
use crate::format::problem::{Finding, Problem};
use crate::format::text::{closest_match, quoted};
use crate::limits;

const _: () = assert!(limits::FILE_BYTES <= u32::MAX as u64, "`Offsets` stores byte offsets as u32");

/// The byte offsets of an object and of the values of its known keys.
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    pub object: usize,
    /// Indexed as in [`KnownKeys`]. Zero means that the key has not been read: no member's value can be at offset zero.
    pub values: [u32; MAX_KEYS],
}

impl Offsets {
    fn new(object: usize) -> Self {
        Self { object, values: [0; MAX_KEYS] }
    }

    /// The offset of the key's value or, if the key is absent, of the object.
    pub fn of(&self, index: usize) -> usize {
        if self.has(index) { self.values[index] as usize } else { self.object }
    }

    pub fn has(&self, index: usize) -> bool {
        self.values[index] != 0
    }

    /// The [`UnknownKey::position`] of a key at this offset.
    pub fn position_at(&self, at: usize) -> usize {
        let earlier = (0..MAX_KEYS).filter(|&index| self.has(index) && self.of(index) < at);
        earlier.max_by_key(|&index| self.of(index)).map_or(0, |index| index + 1)
    }
}

/// The keys that an object may have. They are indexed in writing order: the tags first, then the fields.
pub(super) struct KnownKeys<'r> {
    pub tags: &'static [Tag],
    pub record: &'r mut dyn Record,
    pub fields: &'static [Field],
}

impl KnownKeys<'_> {
    fn key(&self, index: usize) -> Option<&'static str> {
        match index.checked_sub(self.tags.len()) {
            None => Some(self.tags[index].key()),
            Some(field) => self.fields.get(field).map(|field| field.key),
        }
    }

    fn all(&self) -> impl Iterator<Item = &'static str> {
        (0..).map_while(|index| self.key(index))
    }

    #[inline]
    fn is_own(&self, index: usize) -> bool {
        index.checked_sub(self.tags.len()).and_then(|field| self.fields.get(field)).is_some_and(|field| field.own)
    }

    pub fn is_lenient(&self, key: &str) -> bool {
        self.fields.iter().any(|field| field.lenient && field.key == key)
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.all().position(|known| known == key)
    }
}

type OnStream<'s, 'a> = &'s mut dyn FnMut(&mut RecordReader<'a>) -> Result;

impl<'a> RecordReader<'a> {
    /// Reads an object into `record`. Returns false if the next value is not an object.
    pub fn record(&mut self, record: &mut dyn Record) -> Result<bool> {
        self.document(&[], record, &mut |reader| reader.cursor.skip_value())
    }

    /// Like [`record`](Self::record), but skips the values of `tags`, which the caller has checked, and calls
    /// `on_stream` to read the value of a stream field.
    pub fn document(
        &mut self,
        tags: &'static [Tag],
        record: &mut dyn Record,
        on_stream: OnStream<'_, 'a>,
    ) -> Result<bool> {
        debug_assert!(tags.len() <= MAX_TAGS, "a file format has too many tags: raise MAX_TAGS");
        if !self.expect(Token::Object)? {
            return Ok(false);
        }
        let mut offsets = Offsets::new(self.cursor.position());
        self.cursor.open()?;
        self.members(KnownKeys { tags, fields: record.info().fields, record }, &mut offsets, 0, on_stream)?;
        Ok(true)
    }

    /// Reads an object whose tags select its record. Returns false if the value is not an object, or no alternative has
    /// its tags.
    pub fn variant(&mut self, variant: &mut dyn Variant) -> Result<bool> {
        if !self.expect(Token::Object)? {
            return Ok(false);
        }
        let mut offsets = Offsets::new(self.cursor.position());
        let object = self.cursor;
        self.cursor.open()?;
        let (index, tags_read) = match self.match_tags(variant, &mut offsets)? {
            Selection::Listed { index, tags_read } => (index, tags_read),
            Selection::Foreign => return self.foreign(object, variant),
            Selection::None => return self.cursor.skip_members().map(|()| false),
        };
        variant.select(index);
        let tags = variant.alternatives()[index].tags;
        // With the tags known, a component can be named in the path by its type.
        if let Some(step @ &mut PathStep::Index(item)) = self.path.last_mut() {
            *step = item_step(item, tags);
        }
        let record = variant.record_mut();
        let known = KnownKeys { tags, fields: record.info().fields, record };
        self.members(known, &mut offsets, tags_read, &mut |reader| reader.cursor.skip_value())?;
        Ok(true)
    }

    /// Reads the object that starts at `object` as a variant's foreign alternative.
    fn foreign(&mut self, mut object: Cursor<'a>, variant: &mut dyn Variant) -> Result<bool> {
        self.cursor = object;
        let Err(error) = variant.select_foreign(Json::read(&mut self.cursor)?) else { return Ok(true) };
        let at = object.enter(&error.path).as_mut().unwrap_or(&mut object).position();
        self.report_field(at, error);
        Ok(false)
    }

    /// Reads the rest of the open object, then validates the record. `position` is the index of the key expected next.
    fn members(
        &mut self,
        mut known: KnownKeys,
        offsets: &mut Offsets,
        mut position: usize,
        on_stream: OnStream<'_, 'a>,
    ) -> Result {
        let errors_before = self.findings.error_count();
        let mut unknown: Vec<(UnknownKey, usize)> = Vec::new();
        let mut trial: Option<Box<Trial>> = None;
        loop {
            let mut index = position;
            // Fast path: in our own files the keys come in order. After the last key, `position` is one past it.
            let is_original_version = self.is_original_version;
            let is_read = |index: usize| !(is_original_version && known.is_own(index));
            let is_expected_key = !offsets.has(position)
                && is_read(position)
                && known.key(position).is_some_and(|expected| self.cursor.skip_key(expected));
            if !is_expected_key {
                let Some(key) = self.cursor.next_key()? else { break };
                let Some(found) = known.index_of(&key.name).filter(|&found| is_read(found)) else {
                    let value = Json::read(&mut self.cursor)?;
                    unknown.push((UnknownKey { position, key: key.name.into_owned(), value }, key.at));
                    continue;
                };
                if offsets.has(found) {
                    self.duplicate_key(&key, offsets.of(found));
                    self.cursor.skip_value()?;
                    continue;
                }
                index = found;
            }
            let at = self.cursor.position();
            offsets.values[index] = at as u32;
            position = index + 1;
            match index.checked_sub(known.tags.len()) {
                None => self.cursor.skip_value()?,
                Some(field) if known.fields[field].lenient && self.is_stored => {
                    self.read_on_trial(known.record, field, trial.get_or_insert_default())?;
                }
                Some(field) => self.field(known.record, &known.fields[field], field, on_stream)?,
            }
        }

        for (index, field) in known.fields.iter().enumerate() {
            if !field.optional && !offsets.has(known.tags.len() + index) {
                self.missing_key(field.key, offsets.object, &unknown);
            }
        }
        let is_valid = self.findings.error_count() == errors_before;
        let fits = match trial {
            Some(trial) => self.end_trial(*trial, &mut known, offsets, &mut unknown, is_valid)?,
            None => true,
        };
        if self.cross_field_checks && is_valid {
            let mut errors = FieldErrors::default();
            known.record.check(&mut errors);
            for error in errors.0 {
                let key = error.path.split('.').next().unwrap_or_default();
                let at = known.index_of(key).map_or(offsets.object, |index| offsets.of(index));
                self.report_field(at, error);
            }
        }
        let carried = if unknown.is_empty() { Vec::new() } else { self.keep_unknown(&known, offsets, unknown, fits) };
        let version = match known.tags {
            [_, Tag::Version(2..)] => self.cursor.jump_to(offsets.of(1)).number()?.parse().unwrap_or(1.0) as u32,
            _ => 1,
        };
        if version > 1 || !carried.is_empty() {
            known.record.carry(version, carried);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn field(
        &mut self,
        record: &mut dyn Record,
        field: &Field,
        index: usize,
        on_stream: OnStream<'_, 'a>,
    ) -> Result {
        let target = record.field_mut(index);
        if let FieldMut::Stream = target {
            return on_stream(self);
        }
        let at = self.cursor.position();
        let errors_before = self.findings.error_count();
        self.path.push(PathStep::Key(field.key));
        self.value(target)?;
        if self.findings.error_count() == errors_before
            && let Err(message) = check_value(field, record.field(index))
        {
            self.report_value(at, message, None);
        }
        self.path.pop();
        Ok(())
    }

    #[cold]
    fn duplicate_key(&mut self, key: &Key, first_at: usize) {
        let problem = Problem::error(format!("duplicate key {}", quoted(&key.name))).with_help("keep one of the two");
        self.findings.push(Finding { problem, at: Some(key.at), first_at: Some(first_at) });
    }

    #[cold]
    fn missing_key(&mut self, key: &'static str, object: usize, unknown: &[(UnknownKey, usize)]) {
        let misspelt = unknown.iter().find(|(found, _)| closest_match(&found.key, [key]).is_some());
        let help = misspelt.map(|(found, _)| format!("there is a key {}: did you mean `{key}`?", quoted(&found.key)));
        self.path.push(PathStep::Key(key));
        self.report_value(misspelt.map_or(object, |&(_, at)| at), "is missing", help);
        self.path.pop();
    }

    /// Stores the unknown keys of the object just read, warns of each, and reports any that is duplicated. `fits` is
    /// whether its lenient fields did. Returns the keys that the record carries.
    #[cold]
    fn keep_unknown(
        &mut self,
        known: &KnownKeys,
        offsets: &Offsets,
        unknown: Vec<(UnknownKey, usize)>,
        fits: bool,
    ) -> Vec<CarriedKey> {
        let path_without_indices = dotted(self.path.iter().copied().filter(|step| matches!(step, PathStep::Key(_))));
        let mut first_seen = HashMap::new();
        for (found, at) in unknown.iter().filter(|(found, _)| !known.is_lenient(&found.key)) {
            if let Some(first_at) = first_seen.insert(found.key.as_str(), *at) {
                self.duplicate_key(&Key { name: Cow::Borrowed(&found.key), at: *at }, first_at);
            } else if !known.record.carries(&found.key)
                && self.warned_about.insert(format!("{path_without_indices}.{}", found.key))
            {
                let absent = known.all().enumerate().filter(|&(index, _)| !offsets.has(index)).map(|(_, key)| key);
                let help = match known.index_of(&found.key) {
                    Some(_) => Some(format!("it takes effect if you set `format_version` to {FIRST_OWN_VERSION}")),
                    None => closest_match(&found.key, absent).map(|meant| format!("did you mean `{meant}`?")),
                };
                let inside = if self.path.is_empty() { String::new() } else { format!(" in {}", self.subject()) };
                let warning =
                    Problem::warning(format!("unknown key {}{inside} is kept, and has no effect", quoted(&found.key)));
                self.findings.add(*at, Problem { help, ..warning });
            }
        }
        let mut keys: Vec<UnknownKey> = unknown.into_iter().map(|(key, _)| key).collect();
        self.add_suffixes(&mut keys, known, offsets, fits);
        for unknown in &mut keys {
            if self.is_original_version && names_own_field(&unknown.key, known.fields) {
                set_aside(&mut unknown.key);
            }
        }
        // Such a key at the end of the object stays there when a field that was omitted is written.
        let end = known.all().count();
        let is_last = |unknown: &&mut UnknownKey| {
            known.record.belongs_last(&unknown.key) && !(unknown.position..end).any(|index| offsets.has(index))
        };
        for unknown in keys.iter_mut().rev().take_while(is_last) {
            unknown.position = end;
        }
        keys.sort_by_key(|key| key.position);
        let (carried, keys): (Vec<_>, Vec<_>) =
            keys.into_iter().zip(0..).partition(|(it, _)| known.record.carries(&it.key));
        self.unknown.insert(dotted(self.path.iter().copied()), keys.into_iter().map(|(key, _)| key).collect());
        carried.into_iter().map(|(unknown, index)| CarriedKey { index, unknown }).collect()
    }
}
