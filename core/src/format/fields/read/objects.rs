//! Reading records and variants: keys in any order, and those that are missing, repeated or unknown.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use super::{RecordReader, Result};
use crate::format::fields::check::check_value;
use crate::format::fields::unknown::{PathStep, dotted, item_step};
use crate::format::fields::{Field, FieldErrors, FieldMut, Record, Tag, UnknownKey, Variant};
use crate::format::json::{Json, Key, Token};
use crate::format::problem::{Finding, Problem};
use crate::format::text::{near_miss, quoted};

/// More than any record's tags and fields together.
const MAX_KEYS: usize = 32;

/// Where an object and each of its known keys' values stand in the text: tags first, then fields.
#[derive(Clone, Copy)]
pub(super) struct Offsets {
    pub object: usize,
    /// Zero for a key that was not met: no value stands first in a file.
    pub values: [u32; MAX_KEYS],
}

impl Offsets {
    fn new(object: usize) -> Self {
        Self { object, values: [0; MAX_KEYS] }
    }

    /// The key's value, or the object if the key was absent.
    fn of(&self, index: usize) -> usize {
        if self.has(index) { self.values[index] as usize } else { self.object }
    }

    fn has(&self, index: usize) -> bool {
        self.values[index] != 0
    }
}

/// The keys that an object may have.
struct KnownKeys<'r> {
    tags: &'static [Tag],
    record: &'r mut dyn Record,
    fields: &'static [Field],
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

    fn index_of(&self, key: &str) -> Option<usize> {
        self.all().position(|known| known == key)
    }
}

type OnStream<'s, 'a> = &'s mut dyn FnMut(&mut RecordReader<'a>) -> Result;

impl<'a> RecordReader<'a> {
    /// Reads an object into `record`. False if the value is no object.
    pub fn record(&mut self, record: &mut dyn Record) -> Result<bool> {
        self.document(&[], record, &mut |reader| reader.cursor.skip_value())
    }

    /// As [`record`](Self::record), passing over tags that the caller has checked. A stream field's value is left
    /// to `on_stream`.
    pub fn document(
        &mut self,
        tags: &'static [Tag],
        record: &mut dyn Record,
        on_stream: OnStream<'_, 'a>,
    ) -> Result<bool> {
        if !self.expect(Token::Object)? {
            return Ok(false);
        }
        let mut offsets = Offsets::new(self.cursor.position());
        self.cursor.open()?;
        self.members(KnownKeys { tags, fields: record.info().fields, record }, &mut offsets, 0, on_stream)?;
        Ok(true)
    }

    /// Reads an object whose tags choose its record. False if they choose none.
    pub fn variant(&mut self, variant: &mut dyn Variant) -> Result<bool> {
        if !self.expect(Token::Object)? {
            return Ok(false);
        }
        let mut offsets = Offsets::new(self.cursor.position());
        self.cursor.open()?;
        let Some((index, tags_read)) = self.alternative(variant, &mut offsets)? else {
            return self.cursor.skip_members().map(|()| false);
        };
        variant.select(index);
        let tags = variant.alternatives()[index].tags;
        if let Some(step @ &mut PathStep::Index(item)) = self.path.last_mut() {
            *step = item_step(item, tags);
        }
        let record = variant.record_mut();
        let known = KnownKeys { tags, fields: record.info().fields, record };
        self.members(known, &mut offsets, tags_read, &mut |reader| reader.cursor.skip_value())?;
        Ok(true)
    }

    fn members(
        &mut self,
        known: KnownKeys,
        offsets: &mut Offsets,
        mut position: usize,
        on_stream: OnStream<'_, 'a>,
    ) -> Result {
        let errors_before = self.findings.error_count();
        let mut unknown: Vec<(UnknownKey, usize)> = Vec::new();
        loop {
            let mut index = position;
            if offsets.has(position) || !known.key(position).is_some_and(|likely| self.cursor.skip_key(likely)) {
                let Some(key) = self.cursor.next_key()? else { break };
                let Some(found) = known.index_of(&key.name) else {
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
            (offsets.values[index], position) = (at as u32, index + 1);
            match index.checked_sub(known.tags.len()) {
                None => self.cursor.skip_value()?,
                Some(field) => self.field(known.record, &known.fields[field], field, on_stream)?,
            }
        }

        for (index, field) in known.fields.iter().enumerate() {
            if !field.optional && !offsets.has(known.tags.len() + index) {
                self.missing_key(field.key, offsets.object, &unknown);
            }
        }
        if self.checks_between_fields && self.findings.error_count() == errors_before {
            let mut errors = FieldErrors::default();
            known.record.check(&mut errors);
            for error in errors.0 {
                let at = known.index_of(&error.path).map_or(offsets.object, |index| offsets.of(index));
                self.report(at, error);
            }
        }
        if !unknown.is_empty() {
            self.keep_unknown(&known, offsets, unknown);
        }
        Ok(())
    }

    #[inline]
    fn field(&mut self, record: &mut dyn Record, field: &Field, index: usize, on_stream: OnStream<'_, 'a>) -> Result {
        let target = record.field_mut(index);
        if let FieldMut::Stream = target {
            return on_stream(self);
        }
        let (at, errors_before) = (self.cursor.position(), self.findings.error_count());
        self.path.push(PathStep::Key(field.key));
        self.value(target)?;
        if self.findings.error_count() == errors_before
            && let Err(message) = check_value(field, record.field(index))
        {
            self.wrong(at, message, None);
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
        let misspelt = unknown.iter().find(|(found, _)| near_miss(&found.key, [key]).is_some());
        let help = misspelt.map(|(found, _)| format!("there is a key {}: did you mean `{key}`?", quoted(&found.key)));
        self.path.push(PathStep::Key(key));
        self.wrong(misspelt.map_or(object, |&(_, at)| at), "is missing", help);
        self.path.pop();
    }

    #[cold]
    fn keep_unknown(&mut self, known: &KnownKeys, offsets: &Offsets, unknown: Vec<(UnknownKey, usize)>) {
        let kind_of_object = dotted(self.path.iter().copied().filter(|step| matches!(step, PathStep::Key(_))));
        let mut first_seen = HashMap::new();
        for (found, at) in &unknown {
            if let Some(first_at) = first_seen.insert(found.key.as_str(), *at) {
                self.duplicate_key(&Key { name: Cow::Borrowed(&found.key), at: *at }, first_at);
            } else if self.warned_about.insert(format!("{kind_of_object}.{}", found.key)) {
                let absent = known.all().enumerate().filter(|&(index, _)| !offsets.has(index)).map(|(_, key)| key);
                let help = near_miss(&found.key, absent).map(|meant| format!("did you mean `{meant}`?"));
                let inside = if self.path.is_empty() { String::new() } else { format!(" in {}", self.subject()) };
                let warning =
                    Problem::warning(format!("unknown key {}{inside} is kept, and has no effect", quoted(&found.key)));
                self.findings.add(*at, Problem { help, ..warning });
            }
        }
        self.unknown.insert(dotted(self.path.iter().copied()), unknown.into_iter().map(|(key, _)| key).collect());
    }
}
