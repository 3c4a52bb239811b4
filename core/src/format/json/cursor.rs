//! A pull parser that borrows strings from its text and tracks its byte offset.

use std::borrow::Cow;

use super::decimal::{Float, parse_short};
use crate::limits;

/// The kind of the next value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Token {
    pub fn description(self) -> &'static str {
        match self {
            Token::Null => "null",
            Token::Bool => "true or false",
            Token::Number => "a number",
            Token::String => "a string",
            Token::Array => "an array",
            Token::Object => "an object",
        }
    }
}

/// An error that stops the parser, and its byte offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub at: usize,
    pub message: Box<str>,
}

type Result<T> = std::result::Result<T, SyntaxError>;

/// A member's name, and the offset of its opening quote.
pub struct Key<'a> {
    pub name: Cow<'a, str>,
    pub at: usize,
}

/// A position in JSON text. To look ahead, copy the cursor and advance the copy.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// How many arrays and objects are open.
    depth: u32,
    /// True between an opening bracket and the first item, where no comma is expected.
    just_opened: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::nested(text, 0)
    }

    /// A cursor for a value that will be nested `depth` containers deep in a file, so that the depth limit is the same.
    pub fn nested(text: &'a str, depth: u32) -> Self {
        Self { text, at: 0, depth, just_opened: false }
    }

    /// Skips white space, and returns the byte offset of the next value.
    #[inline(always)]
    pub fn position(&mut self) -> usize {
        self.next_byte();
        self.at
    }

    /// The byte offset after what was last consumed.
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The text that has not been consumed.
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// A cursor at this offset among the items of the open array, at one or just after one.
    pub fn at_item(self, at: usize) -> Self {
        Self { at, just_opened: false, ..self }
    }

    /// The same cursor, in a text that ends at about this offset. That must not be before the cursor.
    pub fn cut_off_at(self, end: usize) -> Self {
        Self { text: &self.text[..self.text.floor_char_boundary(end)], ..self }
    }

    /// Whether [`peek`](Self::peek) would return this kind.
    #[inline(always)]
    pub fn is_at(&mut self, kind: Token) -> bool {
        self.next_token() == Some(kind)
    }

    /// Skips white space, and returns the kind of the next value without consuming it.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Token> {
        self.next_token().ok_or_else(|| self.expected("a value"))
    }

    /// Enters the array or object that [`peek`](Self::peek) has just found.
    #[inline]
    pub fn open(&mut self) -> Result<()> {
        debug_assert!(matches!(self.byte(), Some(b'[' | b'{')), "the cursor is not at an array or an object");
        if self.depth >= limits::JSON_DEPTH {
            return Err(self.error(format!("values are nested more than {} deep", limits::JSON_DEPTH)));
        }
        self.at += 1;
        self.depth += 1;
        self.just_opened = true;
        Ok(())
    }

    /// Moves to the open array's next item. At the array's end, leaves the array and returns false.
    #[inline(always)]
    pub fn next_item(&mut self) -> Result<bool> {
        if let Some(at) = self.usual_next_start()
            && self.text.as_bytes().get(at).is_some_and(|&byte| byte > b' ' && byte != b']')
        {
            *self = self.at_item(at);
            return Ok(true);
        }
        self.next_in_container(b']')
    }

    /// Leaves the open array or object if `closer` comes next. Otherwise returns false.
    #[inline(always)]
    pub fn skip_closer(&mut self, closer: u8) -> bool {
        if let Some(at) = self.after_usual_break(false, self.depth - 1) {
            self.at = at;
        }
        let found = self.next_byte() == Some(closer);
        if found {
            *self = Self { depth: self.depth - 1, ..self.at_item(self.at + 1) };
        }
        found
    }

    /// Moves to the value of the open object's next member. At the object's end, leaves the object and returns `None`.
    #[inline]
    pub fn next_key(&mut self) -> Result<Option<Key<'a>>> {
        if !self.next_in_container(b'}')? {
            return Ok(None);
        }
        if self.next_byte() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let at = self.at;
        let name = self.string()?;
        if self.next_byte() != Some(b':') {
            return Err(self.expected("`:` after the key"));
        }
        self.at += 1;
        Ok(Some(Key { name, at }))
    }

    /// Moves to the next member's value if its key is this one, with no escapes, and with the colon straight after it.
    /// Otherwise returns false and does not move.
    ///
    /// This is a fast path. In a file that we wrote, the reader knows which key comes next, and comparing bytes is
    /// faster than parsing a string.
    #[inline(always)]
    pub fn skip_key(&mut self, key: &str) -> bool {
        let text = self.text.as_bytes();
        let usual = self.usual_next_start().filter(|&at| text.get(at) == Some(&b'"'));
        let Some(at) = usual.or_else(|| self.next_key_start()) else { return false };
        // The three other bytes are the two quotes and the colon.
        let end = at + key.len() + 3;
        let found = matches!(text.get(at..end), Some([b'"', name @ .., b'"', b':']) if same(name, key.as_bytes()));
        if found {
            *self = self.at_item(end);
            if self.byte() == Some(b' ') {
                self.at += 1;
            }
        }
        found
    }

    /// Where the open object's next key would start, after any white space.
    #[inline(never)]
    fn next_key_start(&self) -> Option<usize> {
        let mut ahead = *self;
        (self.just_opened || ahead.eat(b',')).then(|| ahead.position())
    }

    /// Searches the rest of the open object, and returns a cursor at the value of the member with this name.
    pub fn find_key(mut self, name: &str) -> Result<Option<Self>> {
        while let Some(key) = self.next_key()? {
            if key.name == name {
                return Ok(Some(self));
            }
            self.skip_value()?;
        }
        Ok(None)
    }

    /// A cursor over the same text at `at`, which is the offset of a value. Its depth starts again at zero.
    pub fn jump_to(self, at: usize) -> Self {
        Self { at, ..Self::new(self.text) }
    }

    /// Follows one step of a path. In an object, `step` is a member's name. In an array, it is an item's index or its
    /// `type`.
    pub fn enter(mut self, step: &str) -> Option<Self> {
        let token = self.peek().ok().filter(|token| matches!(token, Token::Object | Token::Array))?;
        self.open().ok()?;
        if token == Token::Object {
            return self.find_key(step).ok()?;
        }
        let mut items_to_skip = step.parse::<usize>().ok();
        while self.next_item().ok()? {
            if items_to_skip == Some(0) {
                return Some(self);
            }
            items_to_skip = items_to_skip.map(|count| count - 1);
            if let Some(mut name) = self.enter("type")
                && name.peek() == Ok(Token::String)
                && name.string().is_ok_and(|name| name == step)
            {
                return Some(self);
            }
            self.skip_value().ok()?;
        }
        None
    }

    pub fn null(&mut self) -> Result<()> {
        self.word("null")
    }

    #[inline]
    pub fn boolean(&mut self) -> Result<bool> {
        let value = self.byte() == Some(b't');
        if value { self.word("true") } else { self.word("false") }?;
        Ok(value)
    }

    /// Consumes a number, and returns its text unparsed.
    #[inline(always)]
    pub fn number(&mut self) -> Result<&'a str> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        Ok(&self.text[start..self.at])
    }

    /// Consumes a number, and returns the nearest value of this type. Parsing to `f64` first would round an `f32`
    /// twice.
    #[inline(always)]
    pub fn float<Number: Float>(&mut self) -> Result<Option<Number>> {
        let Some((value, length)) = parse_short(&self.text.as_bytes()[self.at..]) else { return self.long_float() };
        self.at += length;
        Ok(Some(value))
    }

    #[inline(never)]
    fn long_float<Number: Float>(&mut self) -> Result<Option<Number>> {
        // Adding zero turns -0 into 0, as the writer would.
        Ok(self.number()?.parse().ok().map(|value: Number| value + Number::default()))
    }

    /// Consumes the string that [`peek`](Self::peek) has just found. It allocates only if the string has escapes.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        debug_assert_eq!(self.byte(), Some(b'"'), "the cursor is not at a string");
        self.at += 1;
        let plain = self.plain_run();
        if self.eat(b'"') { Ok(Cow::Borrowed(plain)) } else { self.escaped_string(plain).map(Cow::Owned) }
    }

    /// Consumes the next value if it is a string with no escapes. Otherwise the cursor is of no more use.
    #[inline(always)]
    pub fn plain_string(&mut self) -> Option<&'a str> {
        self.is_at(Token::String).then_some(())?;
        self.at += 1;
        let text = self.plain_run();
        self.eat(b'"').then_some(text)
    }

    pub fn skip_value(&mut self) -> Result<()> {
        match self.peek()? {
            Token::Null => self.null()?,
            Token::Bool => drop(self.boolean()?),
            Token::Number => drop(self.number()?),
            Token::String => drop(self.string()?),
            Token::Array => {
                self.open()?;
                while self.next_item()? {
                    self.skip_value()?;
                }
            }
            Token::Object => {
                self.open()?;
                self.skip_members()?;
            }
        }
        Ok(())
    }

    /// Skips what is left of the open object.
    pub fn skip_members(&mut self) -> Result<()> {
        while self.next_key()?.is_some() {
            self.skip_value()?;
        }
        Ok(())
    }

    /// Checks that only white space remains.
    pub fn finish(&mut self) -> Result<()> {
        match self.next_byte() {
            None => Ok(()),
            Some(_) => Err(self.expected("nothing after the document's end")),
        }
    }

    #[cold]
    pub fn error(&self, message: impl Into<Box<str>>) -> SyntaxError {
        SyntaxError { at: self.at, message: message.into() }
    }

    #[cold]
    fn expected(&self, what: &str) -> SyntaxError {
        match self.text[self.at..].chars().next() {
            Some('/') => self.error(format!("expected {what}; JSON has no comments")),
            Some(found) => self.error(format!("expected {what}, found {found:?}")),
            None => self.error(format!("expected {what}")),
        }
    }

    /// Consumes the comma before the next item and returns true, or consumes `closer` and returns false.
    #[inline(always)]
    fn next_in_container(&mut self, closer: u8) -> Result<bool> {
        debug_assert!(self.depth > 0, "no array or object is open");
        let is_first = std::mem::take(&mut self.just_opened);
        match self.next_byte() {
            Some(byte) if byte == closer => {
                self.at += 1;
                self.depth -= 1;
                Ok(false)
            }
            _ if is_first => Ok(true),
            Some(b',') => {
                let comma = self.at;
                self.at += 1;
                if self.next_byte() == Some(closer) {
                    return Err(SyntaxError { at: comma, message: "JSON allows no comma after the last item".into() });
                }
                Ok(true)
            }
            _ => Err(self.expected(if closer == b']' { "`,` or `]`" } else { "`,` or `}`" })),
        }
    }

    /// Where the next item or key would start, if the comma and the white space before it are as our writer puts them.
    #[inline(always)]
    fn usual_next_start(&self) -> Option<usize> {
        self.after_usual_break(!self.just_opened, self.depth)
    }

    /// The offset after a comma, a line break and two spaces for each level, if those come next.
    ///
    /// The offset does not depend on the text, so the processor goes on before it has compared the bytes.
    #[inline(always)]
    fn after_usual_break(&self, has_comma: bool, depth: u32) -> Option<usize> {
        let (bytes, mask) = *USUAL_BREAKS[usize::from(has_comma)].get(depth as usize)?;
        let found = u128::from_le_bytes(*self.text.as_bytes().get(self.at..)?.first_chunk()?);
        (found & mask == bytes).then_some(self.at + usize::from(has_comma) + 1 + 2 * depth as usize)
    }

    #[inline(always)]
    fn next_token(&mut self) -> Option<Token> {
        match self.next_byte()? {
            b'"' => Some(Token::String),
            b'-' | b'0'..=b'9' => Some(Token::Number),
            b'{' => Some(Token::Object),
            b'[' => Some(Token::Array),
            b't' | b'f' => Some(Token::Bool),
            b'n' => Some(Token::Null),
            _ => None,
        }
    }

    #[inline(always)]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline(always)]
    fn eight_bytes(&self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.text.as_bytes().get(self.at..)?.first_chunk()?))
    }

    /// Skips white space, and returns the next byte without consuming it.
    ///
    /// Half of a level file is indentation, so spaces are skipped eight at a time.
    #[inline(always)]
    fn next_byte(&mut self) -> Option<u8> {
        let byte = self.byte()?;
        if byte > b' ' { Some(byte) } else { self.byte_after_white_space() }
    }

    fn byte_after_white_space(&mut self) -> Option<u8> {
        loop {
            let byte = self.byte()?;
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Some(byte);
            }
            self.at += 1;
            while let Some(bytes) = self.eight_bytes() {
                let spaces = (bytes ^ repeated(b' ')).trailing_zeros() as usize / 8;
                self.at += spaces;
                if spaces < 8 {
                    break;
                }
            }
        }
    }

    /// Consumes the next byte if it is `byte`.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn digits(&mut self) -> Result<()> {
        let start = self.at;
        while self.byte().is_some_and(|byte| byte.is_ascii_digit()) {
            self.at += 1;
        }
        if self.at == start { Err(self.expected("a digit")) } else { Ok(()) }
    }

    #[inline(always)]
    fn word(&mut self, word: &str) -> Result<()> {
        if self.text.as_bytes()[self.at..].starts_with(word.as_bytes()) {
            self.at += word.len();
            return Ok(());
        }
        self.misspelt(word)
    }

    /// Goes as far as the word is right.
    #[cold]
    fn misspelt(&mut self, word: &str) -> Result<()> {
        if word.bytes().all(|byte| self.eat(byte)) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Advances to the next quote, backslash or control character, and returns the text before it.
    #[inline(always)]
    fn plain_run(&mut self) -> &'a str {
        let start = self.at;
        while let Some(bytes) = self.eight_bytes() {
            // Tests eight bytes at once (SWAR). The lowest bit that is set marks the first byte below `limit`.
            let below = |bytes: u64, limit: u8| bytes.wrapping_sub(repeated(limit)) & !bytes & repeated(0x80);
            let special = below(bytes, b' ') | below(bytes ^ repeated(b'"'), 1) | below(bytes ^ repeated(b'\\'), 1);
            if special != 0 {
                self.at += special.trailing_zeros() as usize / 8;
                return &self.text[start..self.at];
            }
            self.at += 8;
        }
        while self.byte().is_some_and(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    #[cold]
    fn escaped_string(&mut self, start: &str) -> Result<String> {
        let mut string = start.to_owned();
        while !self.eat(b'"') {
            if !self.eat(b'\\') {
                return Err(self.expected("the string's closing quote"));
            }
            string.push(self.escape()?);
            string.push_str(self.plain_run());
        }
        Ok(string)
    }

    fn escape(&mut self) -> Result<char> {
        let character = match self.byte() {
            Some(byte @ (b'"' | b'\\' | b'/')) => char::from(byte),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => return self.unicode_escape(),
            _ => return Err(self.expected("an escape after `\\` (a backslash itself is written `\\\\`)")),
        };
        self.at += 1;
        Ok(character)
    }

    fn unicode_escape(&mut self) -> Result<char> {
        let start = *self;
        let first = self.code_unit()?;
        let second = if (0xd800..0xdc00).contains(&first) && self.eat(b'\\') { Some(self.code_unit()?) } else { None };
        match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(character)) => Ok(character),
            _ if self.byte().is_none() => Err(self.expected("the rest of the string")),
            _ => Err(start.error("this `\\u` escape is half of a surrogate pair")),
        }
    }

    fn code_unit(&mut self) -> Result<u16> {
        self.word("u")?;
        (0..4).try_fold(0, |unit, _| {
            let digit = self.byte().and_then(|byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.expected("four hexadecimal digits after `\\u`"))?;
            self.at += 1;
            Ok(unit << 4 | digit as u16)
        })
    }
}

/// The bytes between two lines' content, and their mask: without a comma and with one, at each depth that fits.
static USUAL_BREAKS: [[(u128, u128); 8]; 2] = {
    let with_comma = u128::from_le_bytes(*b",\n              ");
    let mut breaks = [[(0, 0); 8]; 2];
    let mut depth = 0;
    while depth < breaks[0].len() {
        let mask = u128::MAX >> (8 * (14 - 2 * depth));
        breaks[0][depth] = ((with_comma & mask) >> 8, mask >> 8);
        breaks[1][depth] = (with_comma & mask, mask);
        depth += 1;
    }
    breaks
};

/// Compares short texts with no call, even if their length is not a constant.
#[inline(always)]
pub fn same(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }
    left.len() == right.len()
        && match left.len() {
            4..8 => same_ends::<4>(left, right),
            8..=16 => same_ends::<8>(left, right),
            _ => left == right,
        }
}

/// The byte in each of the eight bytes of a word.
const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}
