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
    pub versions: Versions,
    pub layout: Layout,
}

/// The values of `format_version` that are read. Each count starts from 1.
#[derive(Clone, Copy)]
pub enum Versions {
    /// A format that only this engine has, up to this version.
    Own(u32),
    /// A format of the original engine, up to its version `original`. Later ones up to 100 are also its own, and are
    /// refused. Ours start at [`FIRST_OWN_VERSION`], and go up to `own`.
    Shared { original: u32, own: Option<u32> },
}

/// In a format that the original engine has too, the first version that only this engine writes.
pub const FIRST_OWN_VERSION: u32 = 101;

impl Versions {
    /// The error for a version above those that are read.
    fn refusal(self, noun: &str, version: u64) -> Option<Problem> {
        let (low, own) = match self {
            Self::Own(newest) => (newest, None),
            Self::Shared { original, own } => (original, own),
        };
        let is_ours = |own: u32| (FIRST_OWN_VERSION.into()..=own.into()).contains(&version);
        if version <= low.into() || own.is_some_and(is_ours) {
            return None;
        }
        let also = own.map(|own| format!(", and {own}")).unwrap_or_default();
        let (whose, advice) = match self {
            Self::Shared { .. } if version < FIRST_OWN_VERSION.into() => {
                (", which is the original engine's", "open it in the original engine")
            }
            _ => ("", "update JARVIG to open it"),
        };
        let message =
            format!("this {noun} is of a newer format version, {version}{whose}; this JARVIG reads up to {low}{also}");
        Some(Problem::error(message).with_help(format!("{advice}; the file has not been changed")))
    }
}

/// The error for a file larger than [`limits::FILE_BYTES`].
pub fn too_large() -> Problem {
    Problem::error(format!("the file is larger than the limit of {} GiB", limits::FILE_BYTES >> 30))
}

type VersionOrRefusal = Result<Option<u64>, (usize, Problem)>;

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
        reader.is_stored = true;
        reader.is_file = true;
        let outcome = match self.check_schema_and_version(reader.cursor) {
            Ok(Err((at, problem))) => return Err(only_problem(&text, at, problem)),
            Ok(Ok(version)) => {
                let is_shared = matches!(self.versions, Versions::Shared { .. });
                reader.is_original_version = is_shared && version.is_some_and(|it| it < FIRST_OWN_VERSION.into());
                body(&mut reader).and_then(|value| reader.cursor.finish().map(|()| value))
            }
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

    /// Whether the text's `schema` is this format's. It does not check the rest.
    pub fn is_named_in(&self, bytes: &[u8]) -> bool {
        let &[Tag::Text(key, schema)] = self.tags else { return false };
        // Most files are plain UTF-8 and begin with their schema, so they need not be decoded twice.
        let start = &bytes[..bytes.len().min(256)];
        let named_in = |bytes: &[u8]| {
            let text = json::decode(bytes).unwrap_or_else(|(valid_prefix, _)| valid_prefix);
            let mut value = Cursor::new(&text).enter(key)?;
            Some(value.peek().ok()? == Token::String && value.string().ok()? == schema)
        };
        named_in(start).or_else(|| named_in(bytes)).unwrap_or(false)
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

    /// Returns the version, or a problem and its offset if the text is another kind of file, or of a newer version.
    ///
    /// This runs first, because reading such a file would give pages of errors that hide the real cause.
    fn check_schema_and_version(&self, mut cursor: Cursor) -> Result<VersionOrRefusal, SyntaxError> {
        let noun = self.noun;
        let start = cursor.position();
        let &[Tag::Text(key, schema)] = self.tags else { return Ok(Ok(None)) };
        let not_ours = |at, why: String| Ok(Err((at, Problem::error(format!("this is not a JARVIG {noun}: {why}")))));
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

        let Some(mut value) = cursor.find_key("format_version")? else { return Ok(Ok(None)) };
        let at = value.position();
        let version = if value.peek()? == Token::Number { value.number()?.parse().unwrap_or(0.0) } else { 0.0 };
        let version = version as u64;
        Ok(match self.versions.refusal(noun, version) {
            Some(problem) => Err((at, problem)),
            None => Ok(Some(version)),
        })
    }
}

/// A list of just this problem, located in `text`.
fn only_problem(text: &str, at: usize, problem: Problem) -> Problems {
    let mut findings = ProblemCollector::default();
    findings.add((!text.is_empty()).then_some(at), problem);
    findings.locate(text)
}
