//! What every kind of document shares: the size limit, the encoding, and the `schema` and `format_version` keys.

use crate::format::damage;
use crate::format::fields::{Record, RecordReader, RecordWriter, Tag, UnknownKeys};
use crate::format::json::{self, Cursor, Layout, SyntaxError, Token, Writer};
use crate::format::problem::{Problem, ProblemCollector, Problems};
use crate::format::text::quoted;
use crate::limits;

/// One kind of document, such as a level or a project file.
pub struct Format {
    /// The word for this kind of document in messages.
    pub noun: &'static str,
    /// The `schema` member, or nothing if the schema is not checked. At most [`MAX_TAGS`](super::fields::MAX_TAGS).
    pub tags: &'static [Tag],
    /// A file with a higher `format_version` is refused.
    pub newest_version: u32,
    pub layout: Layout,
}

/// The error for a file larger than [`limits::FILE_BYTES`].
pub fn too_large() -> Problem {
    Problem::error(format!("the file is larger than the limit of {} GiB", limits::FILE_BYTES >> 30))
}

impl Format {
    /// Decodes the text, checks its size, schema and version, and calls `body` to read it.
    ///
    /// `body` returns `None` if the document is invalid. A valid document is returned with its warnings.
    pub fn read<T>(
        &self,
        bytes: &[u8],
        body: impl FnOnce(&mut RecordReader) -> Result<Option<T>, SyntaxError>,
    ) -> Result<(T, Problems), Problems> {
        let text = json::decode(bytes)
            .map_err(|(valid_prefix, cause)| only_problem(&valid_prefix, valid_prefix.len(), Problem::error(cause)))?;
        if text.len() as u64 > limits::FILE_BYTES {
            return Err(too_large().into());
        }
        let mut reader = RecordReader::new(Cursor::new(&text));
        let outcome = match self.check_schema_and_version(reader.cursor) {
            Ok(Some((at, problem))) => return Err(only_problem(&text, at, problem)),
            Ok(None) => body(&mut reader).and_then(|value| reader.cursor.finish().map(|()| value)),
            Err(error) => Err(error),
        };
        match outcome {
            Ok(Some(value)) => Ok((value, reader.findings.locate(&text))),
            Ok(None) => Err(reader.findings.locate(&text)),
            Err(error) => Err(match damage::diagnose(&text, &error) {
                // The problems found so far are likely to be symptoms of the damage, so they are dropped.
                Some((at, problem)) => only_problem(&text, at, problem),
                None => {
                    reader.findings.add(error.at, Problem::error(error.message));
                    reader.findings.locate(&text)
                }
            }),
        }
    }

    /// Reads a document that is one record, with its unknown keys.
    pub fn read_record<T: Record + Default>(&self, bytes: &[u8]) -> Result<((T, UnknownKeys), Problems), Problems> {
        self.read(bytes, |reader| {
            let mut record = T::default();
            reader.document(self.tags, &mut record, &mut |reader| reader.cursor.skip_value())?;
            if reader.findings.error_count() > 0 {
                return Ok(None);
            }
            Ok(Some((record, std::mem::take(&mut reader.unknown))))
        })
    }

    pub fn write_record(&self, record: &dyn Record, unknown: &UnknownKeys) -> Vec<u8> {
        let mut out = Writer::new(self.layout);
        RecordWriter::new(&mut out, unknown).record(self.tags, record);
        out.into_file()
    }

    /// Returns a problem and its offset if the text is another kind of file, or of a newer version.
    ///
    /// This runs first, because reading such a file would give pages of errors that hide the real cause.
    fn check_schema_and_version(&self, mut cursor: Cursor) -> Result<Option<(usize, Problem)>, SyntaxError> {
        let noun = self.noun;
        let start = cursor.position();
        let &[Tag::Text(key, schema)] = self.tags else { return Ok(None) };
        let not_ours = |at, why: String| Ok(Some((at, Problem::error(format!("this is not a JARVIG {noun}: {why}")))));
        let token = cursor.peek()?;
        if token != Token::Object {
            cursor.skip_value()?;
            return not_ours(start, format!("it is {}, not an object", token.description()));
        }
        cursor.open()?;
        let Some(mut value) = cursor.find_key(key)? else { return not_ours(start, format!("it has no `{key}`")) };
        let at = value.position();
        if value.peek()? != Token::String {
            return not_ours(at, format!("its `{key}` must be \"{schema}\""));
        }
        let found = value.string()?;
        if found != schema {
            return not_ours(at, format!("its `{key}` is {}, not \"{schema}\"", quoted(&found)));
        }

        let Some(mut value) = cursor.find_key("format_version")? else { return Ok(None) };
        let at = value.position();
        let version = if value.peek()? == Token::Number { value.number()?.parse().unwrap_or(0.0) } else { 0.0 };
        if version < f64::from(self.newest_version + 1) {
            return Ok(None);
        }
        let version = version as u64;
        let newest = self.newest_version;
        let message = format!("this {noun} is of a newer format version, {version}; this JARVIG reads up to {newest}");
        Ok(Some((at, Problem::error(message).with_help("update JARVIG to open it; the file has not been changed"))))
    }
}

/// A list of just this problem, located in `text`.
fn only_problem(text: &str, at: usize, problem: Problem) -> Problems {
    let mut findings = ProblemCollector::default();
    findings.add((!text.is_empty()).then_some(at), problem);
    findings.locate(text)
}
