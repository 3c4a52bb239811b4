//! Reads a recording one line at a time, so that its length costs no memory.

use std::io::{BufRead, Read};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::format::{FORMAT_VERSION, Header, Line, SCHEMA};
use crate::format::problem::{Problem, Problems};
use crate::format::text::truncated;
use crate::limits::RECORDING_LINE_BYTES;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A recording that is being read.
pub struct Reader<R> {
    input: R,
    /// The line that was read last, with its line end if it had one.
    text: Vec<u8>,
    line_number: u64,
}

impl<R: BufRead> Reader<R> {
    /// Reads the header, and stops before the first action.
    pub fn new(input: R) -> Result<(Self, Header), Problems> {
        let mut reader = Self { input, text: Vec::new(), line_number: 0 };
        let Some(first) = reader.read_first_line()? else {
            let help = "a recording is UTF-8 text with one JSON object a line, as `--record` writes it";
            return Err(Problem::error("this is not a recording").with_help(help).into());
        };
        if let Some(version) = first["format_version"].as_u64().filter(|&version| version != FORMAT_VERSION) {
            let message = format!("this recording has format version {version}, and this build reads {FORMAT_VERSION}");
            return Err(Problem::error(message).into());
        }
        let header = reader.parse().map_err(|error| reader.malformed(&error))?;
        Ok((reader, header))
    }

    /// Whether the input starts as a recording of any version does.
    pub(super) fn is_recording(input: R) -> bool {
        Self { input, text: Vec::new(), line_number: 0 }.read_first_line().is_ok_and(|first| first.is_some())
    }

    /// The next line, or `None` at the end. A last line that a crash cut short counts as the end.
    pub fn next_line(&mut self) -> Result<Option<Line>, Problems> {
        if !self.read_text()? {
            return Ok(None);
        }
        match self.parse() {
            Ok(line) => Ok(Some(line)),
            Err(error) if error.is_eof() && !self.text.ends_with(b"\n") => Ok(None),
            Err(error) => Err(self.malformed(&error)),
        }
    }

    /// An error at the line that was read last.
    pub(super) fn problem(&self, message: impl std::fmt::Display) -> Problem {
        Problem::error(format!("line {}: {message}", self.line_number))
    }

    /// The first line, if it is a JSON object with our schema.
    fn read_first_line(&mut self) -> Result<Option<Value>, Problems> {
        self.read_text()?;
        Ok(self.parse::<Value>().ok().filter(|first| first["schema"] == SCHEMA))
    }

    /// Reads the next line that is not blank. Returns false at the end.
    fn read_text(&mut self) -> Result<bool, Problems> {
        loop {
            self.text.clear();
            self.line_number += 1;
            let read = self.input.by_ref().take(RECORDING_LINE_BYTES + 1).read_until(b'\n', &mut self.text);
            let length = read.map_err(|cause| Problem::error(format!("cannot read the file: {cause}")))?;
            if length as u64 > RECORDING_LINE_BYTES {
                let limit = RECORDING_LINE_BYTES >> 10;
                return Err(self.problem(format_args!("a recording's line has at most {limit} KiB")).into());
            }
            if length == 0 || !self.content().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    fn content(&self) -> &[u8] {
        self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text).trim_ascii_end()
    }

    fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(self.content())
    }

    fn malformed(&self, error: &serde_json::Error) -> Problems {
        // serde_json sees one line only, so its own line number would mislead.
        let message = error.to_string().replace(" at line 1 column ", " at column ");
        self.problem(truncated(&message, 200)).into()
    }
}
