//! Choosing among a variant's records by the tags of an object.

use std::borrow::Cow;

use super::objects::Offsets;
use super::{RecordReader, Result};
use crate::format::fields::{Tag, Variant};
use crate::format::json::{Cursor, Token};
use crate::format::problem::Problem;
use crate::format::text::{quoted, suggest};

impl RecordReader<'_> {
    /// Narrows the alternatives tag by tag. Tags that come first are consumed, and counted; for others it looks ahead.
    pub(super) fn alternative(
        &mut self,
        variant: &dyn Variant,
        offsets: &mut Offsets,
    ) -> Result<Option<(usize, usize)>> {
        let alternatives = variant.alternatives();
        let (mut chosen, mut depth, mut tags_read) = (0, 0, 0);
        while let Some(tag) = alternatives[chosen].tags.get(depth) {
            let mut value = self.cursor;
            let is_next = value.skip_key(tag.key()) || value.next_key()?.is_some_and(|key| key.name == tag.key());
            if !is_next {
                let Some(found) = self.cursor.find_key(tag.key())? else {
                    let message = format!("this {} has no `{}`", variant.noun(), tag.key());
                    self.findings.add(offsets.object, Problem::error(message));
                    return Ok(None);
                };
                value = found;
            }
            let (at, found) = (value.position(), TagValue::read(&mut value)?);
            let agreed = &alternatives[chosen].tags[..depth];
            let mut candidates =
                (chosen..alternatives.len()).filter(|&index| alternatives[index].tags.starts_with(agreed));
            let Some(matching) = candidates.clone().find(|&index| found.is(alternatives[index].tags[depth])) else {
                let allowed = candidates.by_ref().map(|index| alternatives[index].tags[depth]);
                self.findings.add(at, found.refusal(variant.noun(), agreed, &allowed.collect::<Vec<_>>()));
                return Ok(None);
            };
            if is_next && tags_read == depth {
                (self.cursor, offsets.values[depth], tags_read) = (value, at as u32, depth + 1);
            }
            (chosen, depth) = (matching, depth + 1);
        }
        Ok(Some((chosen, tags_read)))
    }
}

/// What stands where a tag's value should.
enum TagValue<'a> {
    Text(Cow<'a, str>),
    Number(&'a str),
    Other(Token),
}

impl<'a> TagValue<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        match cursor.peek()? {
            Token::String => cursor.string().map(Self::Text),
            Token::Number => cursor.number().map(Self::Number),
            other => Ok(Self::Other(other)),
        }
    }

    fn is(&self, tag: Tag) -> bool {
        match (self, tag) {
            (Self::Text(text), Tag::Text(_, wanted)) => text == wanted,
            (Self::Number(text), Tag::Number(_, wanted)) => text.parse() == Ok(wanted as f64),
            _ => false,
        }
    }

    #[cold]
    fn refusal(&self, noun: &str, agreed: &[Tag], allowed: &[Tag]) -> Problem {
        let mut names: Vec<&str> =
            allowed.iter().filter_map(|tag| if let Tag::Text(_, name) = tag { Some(*name) } else { None }).collect();
        names.dedup();
        match (self, allowed[0], agreed.last()) {
            (Self::Text(text), Tag::Text(key, _), _) => {
                Problem::error(format!("unknown {noun} {key} {}", quoted(text))).with_help(suggest(text, &names))
            }
            (Self::Number(text), Tag::Number(key, known), Some(Tag::Text(_, name))) => {
                Problem::error(format!("unknown {name} {key} {text:.20}: this JARVIG reads {key} {known}"))
                    .with_help("the file may come from a newer engine")
            }
            (found, wanted, _) => {
                let found = match found {
                    Self::Text(_) => Token::String,
                    Self::Number(_) => Token::Number,
                    Self::Other(token) => *token,
                };
                let kind = if let Tag::Text(..) = wanted { Token::String } else { Token::Number };
                Problem::error(format!(
                    "a {noun}'s `{}` must be {}, not {}",
                    wanted.key(),
                    kind.description(),
                    found.description()
                ))
            }
        }
    }
}
