//! What every kind of document shares: its size limit, encoding, schema and version, and the ways a file gets damaged.

use crate::format::fields::{Record, RecordReader, RecordWriter, Tag, UnknownKeys};
use crate::format::json::{self, Cursor, Layout, SyntaxError, Token, Writer};
use crate::format::problem::{Findings, Problem, Problems};
use crate::format::text::quoted;
use crate::limits;

/// One kind of document.
pub struct Format {
    /// What messages call it.
    pub noun: &'static str,
    /// The `schema` member.
    pub tags: &'static [Tag],
    pub newest_version: u32,
    pub layout: Layout,
}

/// The error for a file beyond [`limits::FILE_BYTES`].
pub fn too_large() -> Problem {
    Problem::error(format!("the file is larger than the limit of {} GiB", limits::FILE_BYTES >> 30))
}

impl Format {
    /// Checks the envelope and lets `body` read the document, which gives `None` if it is invalid.
    pub fn read<T>(
        &self,
        bytes: &[u8],
        body: impl FnOnce(&mut RecordReader) -> Result<Option<T>, SyntaxError>,
    ) -> Result<(T, Problems), Problems> {
        let text = json::decode(bytes).map_err(|(valid, cause)| alone(&valid, valid.len(), Problem::error(cause)))?;
        if text.len() as u64 > limits::FILE_BYTES {
            return Err(too_large().into());
        }
        let mut reader = RecordReader::new(Cursor::new(&text));
        let outcome = match self.refusal(reader.cursor) {
            Ok(Some((at, problem))) => return Err(alone(&text, at, problem)),
            Ok(None) => body(&mut reader).and_then(|value| reader.cursor.finish().map(|()| value)),
            Err(error) => Err(error),
        };
        match outcome {
            Ok(Some(value)) => Ok((value, reader.findings.locate(&text))),
            Ok(None) => Err(reader.findings.locate(&text)),
            Err(error) => Err(match damage(&text, &error) {
                // What was found before the damage is only its echo.
                Some((at, problem)) => alone(&text, at, problem),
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
            Ok((reader.findings.error_count() == 0).then(|| (record, std::mem::take(&mut reader.unknown))))
        })
    }

    pub fn write_record(&self, record: &dyn Record, unknown: &UnknownKeys) -> Vec<u8> {
        let mut out = Writer::new(self.layout);
        RecordWriter::new(&mut out, unknown).record(self.tags, record);
        out.into_file()
    }

    /// Another kind of file, or a newer one, would give pages of errors that hide the one cause.
    fn refusal(&self, mut cursor: Cursor) -> Result<Option<(usize, Problem)>, SyntaxError> {
        let (noun, start) = (self.noun, cursor.position());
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
        Ok((version >= f64::from(self.newest_version + 1)).then(|| {
            let (version, newest) = (version as u64, self.newest_version);
            let message =
                format!("this {noun} is of a newer format version, {version}; this JARVIG reads up to {newest}");
            (at, Problem::error(message).with_help("update JARVIG to open it; the file has not been changed"))
        }))
    }
}

fn alone(text: &str, at: usize, problem: Problem) -> Problems {
    let mut findings = Findings::default();
    findings.add((!text.is_empty()).then_some(at), problem);
    findings.locate(text)
}

/// Names what happened to the file, where a syntax error has a known cause.
fn damage(text: &str, error: &SyntaxError) -> Option<(usize, Problem)> {
    let rest = &text[error.at..];
    let found = if text.trim().is_empty() {
        (0, Problem::error("the file is empty"))
    } else if rest.starts_with("\0\0") || rest == "\0" {
        let extent = if error.at == 0 { "" } else { " from here on" };
        (error.at, Problem::error(format!("the file is zero-filled{extent}, as after a crash or a failing disk")))
    } else if error.at <= 1 && rest.starts_with('\0') {
        (0, Problem::error("the file looks like UTF-16 with no byte-order mark").with_help("save it as UTF-8"))
    } else if let Some(at) = conflict_marker(text) {
        let help = "run `git merge --abort`, then `jarvig git-setup`, and merge again: levels then merge by entity";
        (at, Problem::error("the file holds git conflict markers from an unfinished merge").with_help(help))
    } else if text.starts_with("version https://git-lfs") {
        (0, Problem::error("the file is a Git LFS pointer, not the file itself").with_help("run `git lfs pull`"))
    } else if rest.trim().is_empty() {
        (text.trim_end().len(), Problem::error("the file is cut off: it ends in the middle of the document"))
    } else {
        return None;
    };
    Some(found)
}

/// Valid JSON has no line that starts like this.
fn conflict_marker(text: &str) -> Option<usize> {
    let at_line_start = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    let first = |marker: &str| memchr::memmem::find_iter(text.as_bytes(), marker).find(at_line_start);
    ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].into_iter().filter_map(first).min()
}
