//! Writing JSON in one canonical spelling, so that equal values give equal bytes.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::buffer::{Buffer, ROOM, put};
use super::decimal::{Float, PLACES, SCALE, in_ten_thousandths};
use super::tree::canonical_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One value on each line, indented by two spaces for each level. This layout merges best in git.
    Lines,
    /// No white space.
    Compact,
}

/// A comma, a line break and the indentation take no more than this in all but very deep values.
const USUAL_BREAK_BYTES: usize = 32;

/// Appends JSON to a buffer, and adds the commas and the indentation. The caller must match the brackets.
pub struct Writer {
    bytes: Buffer,
    layout: Layout,
    depth: usize,
    /// True between an opening bracket and the first item, where no comma is written.
    just_opened: bool,
    /// If the writer only measures its text, how many bytes it has counted that are not in `bytes`.
    counted: Option<u64>,
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        Self { bytes: Buffer::default(), layout, depth: 0, just_opened: false, counted: None }
    }

    /// A writer that finds the [`length`](Self::length) of a text without keeping all of it.
    pub fn measuring(layout: Layout) -> Self {
        Self { counted: Some(0), ..Self::new(layout) }
    }

    /// The number of bytes written so far.
    pub fn length(&self) -> u64 {
        self.counted.unwrap_or(0) + self.bytes.len() as u64
    }

    /// If this writer only measures, counts its text and forgets it. A loop that has no bound should call this.
    #[inline]
    pub fn forget_if_measuring(&mut self) {
        if let Some(counted) = &mut self.counted {
            *counted += self.bytes.len() as u64;
            self.bytes.clear();
        }
    }

    /// An empty writer for later items of the open array, so that another thread can write them. Each of its items
    /// starts with a comma. Join it to this one with [`take_from`](Self::take_from) or [`pass_on`](Self::pass_on).
    pub fn continuation(&self) -> Self {
        Self { bytes: Buffer::default(), just_opened: false, counted: self.counted.map(|_| 0), ..*self }
    }

    /// The text that it holds.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_slice()
    }

    /// Counts the items of a `continuation` that only measures, and leaves that ready for reuse.
    pub fn take_from(&mut self, continuation: &mut Self) {
        let length = continuation.length();
        if let Some(counted) = self.counted.as_mut().filter(|_| length > 0) {
            *counted += length - u64::from(std::mem::take(&mut self.just_opened));
        }
        continuation.bytes.clear();
        continuation.counted = Some(0);
    }

    /// Adds the items of `continuation` to the open array, and leaves `continuation` ready for reuse. Once there is
    /// enough text to be worth a call, `sink` gets it and this writer forgets it.
    pub fn pass_on<Error>(
        &mut self,
        continuation: &mut Self,
        mut sink: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const ENOUGH_BYTES: usize = 32 << 10;
        debug_assert_eq!(self.depth, continuation.depth, "the continuation belongs to another array");
        if continuation.bytes().is_empty() {
            return Ok(());
        }
        let items = &continuation.bytes()[usize::from(std::mem::take(&mut self.just_opened))..];
        if self.bytes.len() + items.len() < ENOUGH_BYTES {
            self.bytes.extend(items);
        } else {
            [self.bytes(), items].into_iter().filter(|text| !text.is_empty()).try_for_each(&mut sink)?;
            self.bytes.clear();
        }
        continuation.bytes.clear();
        Ok(())
    }

    /// The bytes of a whole file. With [`Layout::Lines`] they end with a newline.
    pub fn into_file(mut self) -> Vec<u8> {
        debug_assert_eq!(self.depth, 0, "an array or an object is still open");
        self.new_line();
        self.bytes.into_vec()
    }

    /// The length of what [`into_file`](Self::into_file) would return, for a writer that only measures too.
    pub fn into_file_length(mut self) -> u64 {
        self.new_line();
        self.length()
    }

    pub fn into_string(self) -> String {
        debug_assert_eq!(self.depth, 0, "an array or an object is still open");
        String::from_utf8(self.bytes.into_vec()).expect("only text was written")
    }

    #[inline(always)]
    pub fn open(&mut self, bracket: u8) {
        debug_assert!(matches!(bracket, b'[' | b'{'), "not an opening bracket");
        self.bytes.push(bracket);
        self.depth += 1;
        self.just_opened = true;
    }

    #[inline(always)]
    pub fn close(&mut self, bracket: u8) {
        debug_assert!(matches!(bracket, b']' | b'}'), "not a closing bracket");
        debug_assert!(self.depth > 0, "no array or object is open");
        self.depth -= 1;
        let is_empty = std::mem::take(&mut self.just_opened);
        if is_empty { self.bytes.push(bracket) } else { self.line(false, |room, at| put(room, at, &[bracket])) }
    }

    /// Starts the next item of the open array.
    #[inline(always)]
    pub fn item(&mut self) {
        self.item_with(|_, at| at);
    }

    #[inline(always)]
    fn item_with(&mut self, start: impl FnOnce(&mut [u8; ROOM], usize) -> usize) {
        debug_assert!(self.depth > 0, "no array or object is open");
        let is_first = std::mem::take(&mut self.just_opened);
        self.line(!is_first, start);
    }

    /// A faster [`key`](Self::key), for a key that needs no escapes.
    #[inline(always)]
    pub fn plain_key(&mut self, key: &'static str) {
        debug_assert!(starts_plain(key), "the key {key:?} needs escapes");
        if key.len() + r#""": "#.len() > ROOM - USUAL_BREAK_BYTES {
            return self.key(key);
        }
        let is_compact = self.layout == Layout::Compact;
        self.item_with(|room, at| {
            let at = put(room, at, b"\"");
            let at = put(room, at, key.as_bytes());
            put(room, at, b"\": ") - usize::from(is_compact)
        });
    }

    /// Starts the next member of the open object.
    #[inline]
    pub fn key(&mut self, key: &str) {
        self.item();
        self.string(key);
        self.literal(if self.layout == Layout::Lines { ": " } else { ":" });
    }

    /// Appends the text as it is.
    #[inline(always)]
    pub fn literal(&mut self, text: &str) {
        self.bytes.extend(text.as_bytes());
    }

    #[inline]
    pub fn boolean(&mut self, value: bool) {
        if value { self.literal("true") } else { self.literal("false") }
    }

    #[inline(always)]
    pub fn integer(&mut self, value: i64) {
        match value {
            0..=9 => self.bytes.push(b'0' + value as u8),
            _ => self.literal(itoa::Buffer::new().format(value)),
        }
    }

    /// Writes the shortest decimal that reads back as the same `f32` or `f64`, with no exponent and no sign on zero.
    ///
    /// A non-finite value comes out as `NaN`, `inf` or `-inf`, which is not JSON. Validation keeps those out of files.
    #[inline]
    pub fn float<Number: Float>(&mut self, value: Number) {
        let wide: f64 = value.into();
        if wide.abs() < 1e7 && wide == f64::from(wide as i32) {
            return self.integer(wide as i64);
        }
        match in_ten_thousandths(value) {
            Some(count) => self.ten_thousandths(count),
            None => self.long_float(value),
        }
    }

    fn ten_thousandths(&mut self, count: i64) {
        if count < 0 {
            self.bytes.push(b'-');
        }
        self.integer((count.unsigned_abs() / SCALE) as i64);
        let fraction = (count.unsigned_abs() % SCALE) as u32;
        let digits: [u8; PLACES] = [1000, 100, 10, 1].map(|unit| (fraction / unit % 10) as u8);
        let zeros = u32::from_be_bytes(digits).trailing_zeros() as usize / 8;
        if zeros < PLACES {
            self.bytes.room(|room| {
                let at = put(room, 0, b".");
                put(room, at, &digits.map(|digit| b'0' + digit)) - zeros
            });
        }
    }

    fn long_float<Number: Float>(&mut self, value: Number) {
        let wide: f64 = value.into();
        let mut buffer = ryu::Buffer::new();
        let text = buffer.format(value);
        if !(1e-4..1e7).contains(&wide.abs()) && text.contains('e') {
            self.literal(&canonical_number(text));
        } else {
            self.literal(text.strip_suffix(".0").unwrap_or(text));
        }
    }

    /// A faster [`string`](Self::string), for text that needs no escapes.
    #[inline(always)]
    pub fn plain_string(&mut self, text: &str) {
        debug_assert!(starts_plain(text), "the string needs escapes");
        if text.len() + 2 > ROOM {
            return self.string(text);
        }
        self.bytes.room(|room| {
            let at = put(room, 0, b"\"");
            let at = put(room, at, text.as_bytes());
            put(room, at, b"\"")
        });
    }

    /// As [`plain_string`](Self::plain_string). A writer that only measures does not copy the text.
    pub fn long_plain_string(&mut self, text: &str) {
        match &mut self.counted {
            Some(counted) => *counted += (text.len() + r#""""#.len()) as u64,
            None => self.plain_string(text),
        }
    }

    /// Writes `length` bytes as a base64 string. A writer that only measures does not ask for them.
    pub fn base64(&mut self, length: usize, bytes: impl FnOnce() -> Vec<u8>) {
        match &mut self.counted {
            Some(counted) => *counted += (length.div_ceil(3) * 4 + r#""""#.len()) as u64,
            None => self.plain_string(&BASE64_STANDARD.encode(bytes())),
        }
    }

    #[inline]
    pub fn string(&mut self, text: &str) {
        self.bytes.push(b'"');
        if needs_escapes(text.as_bytes()) {
            for byte in text.bytes() {
                self.escaped(byte);
            }
        } else {
            self.literal(text);
        }
        self.bytes.push(b'"');
    }

    fn escaped(&mut self, byte: u8) {
        match byte {
            b'"' => self.literal("\\\""),
            b'\\' => self.literal("\\\\"),
            b'\n' => self.literal("\\n"),
            b'\r' => self.literal("\\r"),
            b'\t' => self.literal("\\t"),
            ..b' ' => self.literal(&format!("\\u{byte:04x}")),
            _ => self.bytes.push(byte),
        }
    }

    fn new_line(&mut self) {
        self.line(false, |_, at| at);
    }

    /// Ends a line, if the layout has lines, and has `start` put the first bytes of the next at the offset that it gets.
    #[inline(always)]
    fn line(&mut self, has_comma: bool, start: impl FnOnce(&mut [u8; ROOM], usize) -> usize) {
        const BREAK: &[u8; USUAL_BREAK_BYTES + 1] = b",\n                               ";
        let mut length = usize::from(has_comma) + if self.layout == Layout::Lines { 1 + 2 * self.depth } else { 0 };
        if length > USUAL_BREAK_BYTES {
            self.deep_break(has_comma);
            length = 0;
        }
        self.bytes.room(|room| {
            put(room, 0, &BREAK[usize::from(!has_comma)..][..USUAL_BREAK_BYTES]);
            start(room, length)
        });
    }

    #[cold]
    fn deep_break(&mut self, has_comma: bool) {
        self.literal(if has_comma { ",\n" } else { "\n" });
        for _ in 0..self.depth {
            self.literal("  ");
        }
    }
}

/// This has no early exit, so that the compiler can vectorise the loop.
#[inline(always)]
fn needs_escapes(bytes: &[u8]) -> bool {
    bytes.iter().fold(false, |found, &byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
}

/// Whether the first 64 bytes need no escapes. That covers a whole key, name or UUID, and keeps an assertion cheap on
/// a terrain's megabytes of base64.
fn starts_plain(text: &str) -> bool {
    !needs_escapes(&text.as_bytes()[..text.len().min(64)])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::format::json::Json;

    #[test]
    fn values_of_any_depth_and_length_are_laid_out_as_serde_json_does() {
        let nest = |inner, size: usize| json!({ "k".repeat(size): [inner, "é".repeat(2 * size), [], {}, size] });
        let value = (0..30).fold(json!(null), nest);
        for (layout, expected) in [(Layout::Lines, format!("{value:#}")), (Layout::Compact, value.to_string())] {
            let mut out = Writer::new(layout);
            Json::from_value(&value).unwrap().write(&mut out);
            assert_eq!(out.into_string(), expected);
        }
    }
}
