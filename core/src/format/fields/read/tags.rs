//! Selecting a variant's alternative by the tags of an object.

use std::borrow::Cow;

use super::objects::Offsets;
use super::{RecordReader, Result};
use crate::format::fields::{Tag, Variant};
use crate::format::json::{Cursor, Token};
use crate::format::problem::Problem;
use crate::format::text::{quoted, suggest};

/// The alternative that an object's tags select.
pub(super) enum Selection {
    Listed {
        index: usize,
        tags_read: usize,
    },
    Foreign,
    /// No alternative matches, which has been reported.
    None,
}

impl RecordReader<'_> {
    /// Finds the alternative whose tags the open object has, narrowing the candidates one tag at a time.
    ///
    /// Tags at the start of the object are consumed. A tag that comes later is found by looking ahead.
    pub(super) fn match_tags(&mut self, variant: &dyn Variant, offsets: &mut Offsets) -> Result<Selection> {
        let alternatives = variant.alternatives();
        // `chosen` is the first alternative that has all the `depth` tags matched so far.
        let mut chosen = 0;
        let mut depth = 0;
        let mut tags_read = 0;
        while let Some(tag) = alternatives[chosen].tags.get(depth) {
            let mut value = self.cursor;
            let is_next = value.skip_key(tag.key()) || value.next_key()?.is_some_and(|key| key.name == tag.key());
            if !is_next {
                let Some(found) = self.cursor.find_key(tag.key())? else {
                    let message = format!("this {} has no `{}`", variant.noun(), tag.key());
                    self.findings.add(offsets.object, Problem::error(message));
                    return Ok(Selection::None);
                };
                value = found;
            }
            let at = value.position();
            let found = TagValue::read(&mut value)?;
            let matched = &alternatives[chosen].tags[..depth];
            let candidates =
                (chosen..alternatives.len()).filter(|&index| alternatives[index].tags.starts_with(matched));
            let Some(matching) = candidates.clone().find(|&index| found.is(alternatives[index].tags[depth])) else {
                if depth == 0 && variant.is_open() && matches!(&found, TagValue::Text(name) if name.contains('.')) {
                    return Ok(Selection::Foreign);
                }
                let allowed: Vec<Tag> = candidates.map(|index| alternatives[index].tags[depth]).collect();
                self.findings.add(at, found.mismatch_error(variant.noun(), matched, &allowed));
                return Ok(Selection::None);
            };
            if is_next && tags_read == depth {
                self.cursor = value;
                offsets.values[depth] = at as u32;
                tags_read += 1;
            }
            chosen = matching;
            depth += 1;
        }
        Ok(Selection::Listed { index: chosen, tags_read })
    }
}

/// The value that the text has for a tag's key.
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
            (Self::Number(text), Tag::Version(newest)) => (1..=newest).any(|it| text.parse() == Ok(f64::from(it))),
            _ => false,
        }
    }

    /// The error for a value that is none of `allowed`. `matched` holds the earlier tags, which did match.
    #[cold]
    fn mismatch_error(&self, noun: &str, matched: &[Tag], allowed: &[Tag]) -> Problem {
        let mut names: Vec<&str> =
            allowed.iter().filter_map(|tag| if let Tag::Text(_, name) = tag { Some(*name) } else { None }).collect();
        names.dedup();
        match (self, allowed[0], matched.last()) {
            (Self::Text(text), Tag::Text(key, _), _) => {
                Problem::error(format!("unknown {noun} {key} {}", quoted(text))).with_help(suggest(text, &names))
            }
            (Self::Number(text), Tag::Version(newest), Some(Tag::Text(_, name))) => {
                let known = if newest == 1 { "version 1".to_owned() } else { format!("versions 1 to {newest}") };
                Problem::error(format!("unknown {name} version {text:.20}: this JARVIG reads {known}"))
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
