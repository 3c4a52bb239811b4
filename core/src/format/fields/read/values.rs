//! Reading one value of each field type.

use base64::prelude::{BASE64_STANDARD, Engine};
use uuid::Uuid;

use super::{RecordReader, Result};
use crate::format::entity_uuid::{self, EntityUuid};
use crate::format::fields::unknown::PathStep;
use crate::format::fields::{Choice, FieldMut, List};
use crate::format::json::{Float, Json, Token};
use crate::format::paint::Paint;
use crate::format::samples::{Sample, Samples};
use crate::format::text::{quoted, suggest};

impl RecordReader<'_> {
    /// Reads the next value into `target`. Returns false if it reported the value as unusable, or skipped a stream.
    pub fn value(&mut self, target: FieldMut) -> Result<bool> {
        fn store<T>(target: &mut T, value: Option<T>) -> bool {
            let Some(value) = value else { return false };
            *target = value;
            true
        }
        Ok(match target {
            FieldMut::Bool(target) => self.expect(Token::Bool)? && store(target, Some(self.cursor.boolean()?)),
            FieldMut::U32(target) => store(target, self.integer(0, u32::MAX.into())?),
            FieldMut::I32(target) => store(target, self.integer(i32::MIN.into(), i32::MAX.into())?),
            FieldMut::U64(target) => store(target, self.long_integer()?),
            FieldMut::F32(target) => store(target, self.float()?),
            FieldMut::F64(target) => store(target, self.float()?),
            FieldMut::F32s(target) => self.floats(target)?,
            FieldMut::F64s(target) => self.floats(target)?,
            FieldMut::Text(target) => self.text(target)?,
            FieldMut::Uuid(target) => store(target, self.uuid()?),
            FieldMut::OptionalEntity(target) if self.cursor.peek()? == Token::Null => {
                self.cursor.null()?;
                *target = None;
                true
            }
            FieldMut::OptionalEntity(target) => store(target, self.uuid()?.map(|uuid| Some(EntityUuid(uuid)))),
            FieldMut::Choice(target) => self.choice(target)?,
            FieldMut::Record(target) => self.record(target)?,
            FieldMut::Variant(target) => self.variant(target)?,
            FieldMut::List(target) => self.list(target)?,
            FieldMut::FloatSamples(target) => store(target, self.samples()?),
            FieldMut::ByteSamples(target) => store(target, self.samples()?),
            FieldMut::Paint(target) => store(target, self.paint()?),
            FieldMut::Json(target) => store(target, Some(Json::read(&mut self.cursor)?)),
            FieldMut::Stream => self.cursor.skip_value().map(|()| false)?,
        })
    }

    #[inline(always)]
    fn float<Number: Float>(&mut self) -> Result<Option<Number>> {
        if self.expect(Token::Number)? { self.cursor.float() } else { Ok(None) }
    }

    fn floats<Number: Float>(&mut self, target: &mut [Number]) -> Result<bool> {
        if !self.expect(Token::Array)? {
            return Ok(false);
        }
        let at = self.cursor.position();
        let mut count = 0;
        self.cursor.open()?;
        while self.cursor.next_item()? {
            self.path.push(PathStep::Index(count));
            if let Some(value) = self.float()?
                && let Some(element) = target.get_mut(count)
            {
                *element = value;
            }
            self.path.pop();
            count += 1;
        }
        if count != target.len() {
            self.report_value(at, format!("must hold {} numbers, not {count}", target.len()), None);
        }
        Ok(count == target.len())
    }

    fn integer<Integer: TryFrom<i64>>(&mut self, min: i64, max: i64) -> Result<Option<Integer>> {
        let at = self.cursor.position();
        let Some(value) = self.float::<f64>()? else { return Ok(None) };
        let integer = Integer::try_from(value as i64).ok().filter(|_| value.fract() == 0.0);
        if integer.is_none() {
            self.report_value(at, format!("must be a whole number from {min} to {max}"), None);
        }
        Ok(integer)
    }

    /// An `f64` could not hold every one.
    fn long_integer(&mut self) -> Result<Option<u64>> {
        let at = self.cursor.position();
        let integer = Json::read(&mut self.cursor)?.number();
        if integer.is_none() {
            self.report_value(at, format!("must be a whole number from 0 to {}", u64::MAX), None);
        }
        Ok(integer)
    }

    fn text(&mut self, target: &mut String) -> Result<bool> {
        if !self.expect(Token::String)? {
            return Ok(false);
        }
        target.clear();
        target.push_str(&self.cursor.string()?);
        Ok(true)
    }

    fn uuid(&mut self) -> Result<Option<Uuid>> {
        if !self.expect(Token::String)? {
            return Ok(None);
        }
        let at = self.cursor.position();
        let text = self.cursor.string()?;
        let parsed = entity_uuid::parse(&text);
        if let Err(error) = &parsed {
            self.report_value(at, format!("is not a valid UUID: {}", quoted(&text)), Some(error.to_string()));
        }
        Ok(parsed.ok())
    }

    fn choice(&mut self, target: &mut dyn Choice) -> Result<bool> {
        if self.cursor.peek()? == Token::Null && target.clear() {
            return self.cursor.null().map(|()| true);
        }
        if !self.expect(Token::String)? {
            return Ok(false);
        }
        let at = self.cursor.position();
        let name = self.cursor.string()?;
        let known = target.choose(&name);
        if !known {
            self.report_value(at, format!("cannot be {}", quoted(&name)), Some(suggest(&name, target.names())));
        }
        Ok(known)
    }

    fn list(&mut self, target: &mut dyn List) -> Result<bool> {
        if !self.expect(Token::Array)? {
            return Ok(false);
        }
        self.cursor.open()?;
        target.truncate(0);
        let mut index = 0;
        while self.cursor.next_item()? {
            let count = target.count();
            self.path.push(PathStep::Index(index));
            if !self.value(target.push_default())? {
                target.truncate(count);
            }
            self.path.pop();
            index += 1;
        }
        Ok(true)
    }

    fn paint(&mut self) -> Result<Option<Paint>> {
        if !self.expect(Token::String)? {
            return Ok(None);
        }
        let at = self.cursor.position();
        let paint = Paint::parse(&self.cursor.string()?);
        if let Err(message) = &paint {
            self.report_value(at, message, None);
        }
        Ok(paint.ok())
    }

    fn samples<T: Sample>(&mut self) -> Result<Option<Samples<T>>> {
        if !self.expect(Token::String)? {
            return Ok(None);
        }
        let at = self.cursor.position();
        let text = self.cursor.string()?;
        let samples = match BASE64_STANDARD.decode(text.as_bytes()) {
            Ok(bytes) => Samples::from_bytes(&bytes)
                .ok_or_else(|| format!("holds {} bytes, which is no whole number of samples", bytes.len())),
            Err(error) => Err(format!("is not valid base64: {error}")),
        };
        if let Err(message) = &samples {
            self.report_value(at, message, None);
        }
        Ok(samples.ok())
    }
}
