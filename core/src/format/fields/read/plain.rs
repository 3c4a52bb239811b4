//! A fast path for a record that gives the reader nothing to say: its keys are known and in order, and it is valid.
//!
//! `record!` spells out one call for each field, so keys, types and ranges are constants here. Nothing is reported and
//! no path is kept. At anything else this gives up, and [`RecordReader`] reads the same text again. So this may refuse
//! what that accepts, but what it accepts must come out the same.

use super::RecordReader;
use crate::format::entity_uuid::{self, EntityUuid};
use crate::format::fields::check::check_value;
use crate::format::fields::{Choice, Field, FieldErrors, FieldMut, FieldType, List, Record, Tag, Variant};
use crate::format::json::{Cursor, Float, Json, Token, same};

/// Each method returns `None` to give up. The cursor and the target are then of no use.
pub struct PlainReader<'a> {
    cursor: Cursor<'a>,
    is_original_version: bool,
}

impl<'a> RecordReader<'a> {
    /// Reads the next value if it is a plain record, as [`record`](Self::record) would into a default one. Otherwise
    /// it returns false, stays where it was, and leaves `record` partly read.
    pub fn plain_record(&mut self, record: &mut dyn Record) -> bool {
        let mut plain = PlainReader { cursor: self.cursor, is_original_version: self.is_original_version };
        let is_plain = plain.record(record).is_some();
        if is_plain {
            self.cursor = plain.cursor;
        }
        is_plain
    }
}

impl PlainReader<'_> {
    /// Reads the open object's next member, which must be this field unless the field is optional.
    #[inline(always)]
    pub fn field(&mut self, field: &Field, target: &mut impl FieldType) -> Option<()> {
        // If such a key is there, the next field or the end of the object meets it.
        if field.lenient || (field.own && self.is_original_version) || !self.cursor.skip_key(field.key) {
            return field.optional.then_some(());
        }
        self.value(target.view_mut())?;
        check_value(field, target.view()).ok()
    }

    /// Leaves the open object, and checks the rules between its fields.
    #[inline]
    pub fn end(&mut self, record: &impl Record) -> Option<()> {
        self.cursor.skip_closer(b'}').then_some(())?;
        let mut errors = FieldErrors::default();
        record.check(&mut errors);
        errors.0.is_empty().then_some(())
    }

    /// An optimised build keeps only the arm for each field's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, target: FieldMut) -> Option<()> {
        match target {
            FieldMut::Bool(target) => *target = self.boolean()?,
            FieldMut::U32(target) => *target = self.integer()?.try_into().ok()?,
            FieldMut::I32(target) => *target = self.integer()?.try_into().ok()?,
            FieldMut::F32(target) => *target = self.float()?,
            FieldMut::F64(target) => *target = self.float()?,
            FieldMut::F32s(target) => self.floats(target)?,
            FieldMut::F64s(target) => self.floats(target)?,
            FieldMut::Text(target) => self.text(target)?,
            FieldMut::Uuid(target) => *target = self.uuid()?.0,
            FieldMut::OptionalEntity(target) => *target = if self.skip_null()? { None } else { Some(self.uuid()?) },
            FieldMut::Choice(target) => self.choice(target)?,
            FieldMut::Record(target) => self.record(target)?,
            FieldMut::Variant(target) => self.variant(target)?,
            FieldMut::List(target) => self.list(target)?,
            // These are rare, or so long that the keys around them cost nothing.
            FieldMut::U64(_)
            | FieldMut::FloatSamples(_)
            | FieldMut::ByteSamples(_)
            | FieldMut::Paint(_)
            | FieldMut::Json(_)
            | FieldMut::Stream => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn expect(&mut self, wanted: Token) -> Option<()> {
        self.cursor.is_at(wanted).then_some(())
    }

    #[inline(always)]
    fn open(&mut self, wanted: Token) -> Option<()> {
        self.expect(wanted)?;
        self.cursor.open().ok()
    }

    fn record(&mut self, record: &mut dyn Record) -> Option<()> {
        self.open(Token::Object)?;
        record.read_plainly(self)
    }

    fn variant(&mut self, variant: &mut dyn Variant) -> Option<()> {
        let object = self.cursor;
        self.open(Token::Object)?;
        let alternatives = variant.alternatives();
        // As in `match_tags`: the first alternative that has all the `depth` tags matched so far.
        let mut chosen = 0;
        let mut depth = 0;
        while let Some(&tag) = alternatives[chosen].tags.get(depth) {
            self.cursor.skip_key(tag.key()).then_some(())?;
            if let Tag::Version(_) = tag {
                // A record must be told of any later version.
                (self.integer()? == 1).then_some(())?;
            } else {
                let name = self.cursor.plain_string()?;
                let matched = &alternatives[chosen].tags[..depth];
                let fits = |tags: &[Tag]| {
                    matches!(tags.get(depth), Some(Tag::Text(_, text)) if same(text.as_bytes(), name.as_bytes()))
                        && (std::ptr::eq(tags, alternatives[chosen].tags) || tags.starts_with(matched))
                };
                let Some(further) = alternatives[chosen..].iter().position(|it| fits(it.tags)) else {
                    (depth == 0 && variant.is_open() && name.contains('.')).then_some(())?;
                    self.cursor = object;
                    return variant.select_foreign(Json::read(&mut self.cursor).ok()?).ok();
                };
                chosen += further;
            }
            depth += 1;
        }
        variant.select(chosen);
        variant.record_mut().read_plainly(self)
    }

    fn list(&mut self, target: &mut dyn List) -> Option<()> {
        self.open(Token::Array)?;
        target.truncate(0);
        while self.cursor.next_item().ok()? {
            self.value(target.push_default())?;
        }
        Some(())
    }

    #[inline(always)]
    fn boolean(&mut self) -> Option<bool> {
        self.expect(Token::Bool)?;
        self.cursor.boolean().ok()
    }

    #[inline]
    fn float<Number: Float>(&mut self) -> Option<Number> {
        self.expect(Token::Number)?;
        self.cursor.float().ok()?
    }

    fn floats<Number: Float>(&mut self, target: &mut [Number]) -> Option<()> {
        self.open(Token::Array)?;
        for element in target {
            self.cursor.next_item().ok()?.then_some(())?;
            self.expect(Token::Number)?;
            *element = self.cursor.float().ok()??;
        }
        self.cursor.skip_closer(b']').then_some(())
    }

    fn integer(&mut self) -> Option<i64> {
        let value: f64 = self.float()?;
        (value as i64 as f64 == value).then_some(value as i64)
    }

    fn text(&mut self, target: &mut String) -> Option<()> {
        self.expect(Token::String)?;
        let text = self.cursor.string().ok()?;
        target.clear();
        target.push_str(&text);
        Some(())
    }

    fn uuid(&mut self) -> Option<EntityUuid> {
        entity_uuid::parse(self.cursor.plain_string()?).ok().map(EntityUuid)
    }

    fn choice(&mut self, target: &mut dyn Choice) -> Option<()> {
        if self.skip_null()? {
            return target.clear().then_some(());
        }
        target.choose(self.cursor.plain_string()?).then_some(())
    }

    /// Whether the next value was `null`.
    fn skip_null(&mut self) -> Option<bool> {
        if self.cursor.is_at(Token::Null) { self.cursor.null().ok().map(|()| true) } else { Some(false) }
    }
}
