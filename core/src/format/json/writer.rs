//! The canonical spelling of JSON text.

use super::tree::canonical_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One value to a line, two spaces for each depth: what merges best in git.
    Lines,
    /// No white space.
    Compact,
}

pub struct Writer {
    bytes: Vec<u8>,
    layout: Layout,
    depth: usize,
    just_opened: bool,
}

impl Writer {
    pub fn new(layout: Layout) -> Self {
        Self { bytes: Vec::new(), layout, depth: 0, just_opened: false }
    }

    /// Makes room at once, which is quicker than growing.
    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    /// A writer for later items of the open array, to be given to [`take_from`](Self::take_from).
    pub fn continuation(&self) -> Self {
        Self { bytes: Vec::new(), just_opened: true, ..*self }
    }

    /// Moves its items here, and leaves it as new.
    pub fn take_from(&mut self, continuation: &mut Self) {
        if !continuation.bytes.is_empty() && !std::mem::take(&mut self.just_opened) {
            self.bytes.push(b',');
        }
        self.bytes.append(&mut continuation.bytes);
        continuation.just_opened = true;
    }

    /// A whole file: in lines it ends with a newline.
    pub fn into_file(mut self) -> Vec<u8> {
        self.new_line();
        self.bytes
    }

    pub fn into_string(self) -> String {
        String::from_utf8(self.bytes).expect("only text was written")
    }

    #[inline]
    pub fn open(&mut self, bracket: u8) {
        self.bytes.push(bracket);
        self.depth += 1;
        self.just_opened = true;
    }

    #[inline]
    pub fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        if !std::mem::take(&mut self.just_opened) {
            self.new_line();
        }
        self.bytes.push(bracket);
    }

    /// Starts the next item of the open array.
    #[inline(always)]
    pub fn item(&mut self) {
        if !std::mem::take(&mut self.just_opened) {
            self.bytes.push(b',');
        }
        self.new_line();
    }

    /// As [`key`](Self::key), for one of our own, which needs no escapes.
    #[inline(always)]
    pub fn plain_key(&mut self, key: &'static str) {
        self.item();
        self.bytes.push(b'"');
        self.literal(key);
        if self.layout == Layout::Lines { self.literal("\": ") } else { self.literal("\":") }
    }

    /// Starts the next member of the open object.
    #[inline]
    pub fn key(&mut self, key: &str) {
        self.item();
        self.string(key);
        self.literal(if self.layout == Layout::Lines { ": " } else { ":" });
    }

    #[inline(always)]
    pub fn literal(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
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

    /// The shortest decimal that reads back as the same `f32` or `f64`, with no exponent and no sign on zero.
    #[inline]
    pub fn float<Float: ryu::Float + Into<f64>>(&mut self, value: Float) {
        let wide: f64 = value.into();
        if wide.abs() < 1e7 && wide == f64::from(wide as i32) {
            return self.integer(wide as i64);
        }
        let mut buffer = ryu::Buffer::new();
        let text = buffer.format(value);
        if !(1e-4..1e7).contains(&wide.abs()) && text.contains('e') {
            self.literal(&canonical_number(text));
        } else {
            self.literal(text.strip_suffix(".0").unwrap_or(text));
        }
    }

    /// As [`string`](Self::string), for text that is known to need no escapes.
    #[inline(always)]
    pub fn plain_string(&mut self, text: &str) {
        self.bytes.push(b'"');
        self.literal(text);
        self.bytes.push(b'"');
    }

    #[inline]
    pub fn string(&mut self, text: &str) {
        self.bytes.push(b'"');
        if text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
            text.bytes().for_each(|byte| self.escaped(byte));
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

    /// Copying a fixed length and cutting it back is one instruction, where filling a varying length is a call.
    #[inline(always)]
    fn new_line(&mut self) {
        const INDENTED: &[u8; 16] = b"\n               ";
        if self.layout == Layout::Lines {
            let end = self.bytes.len() + 1 + 2 * self.depth;
            self.bytes.extend_from_slice(INDENTED);
            if end <= self.bytes.len() { self.bytes.truncate(end) } else { self.bytes.resize(end, b' ') }
        }
    }
}
