//! Decoding a file's bytes to text.

use std::borrow::Cow;

/// Decodes UTF-8, with or without a byte-order mark, or UTF-16 with one.
///
/// On failure, returns the text before the first invalid byte, and an error message.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, (Cow<'_, str>, &'static str)> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => Ok(Cow::Borrowed(text)),
            Err(error) => {
                let cause =
                    if error.error_len().is_none() { CUT_OFF } else { "the file is not UTF-8 text from here on" };
                Err((String::from_utf8_lossy(&rest[..error.valid_up_to()]), cause))
            }
        },
    }
}

const CUT_OFF: &str = "the file is cut off in the middle of a character";

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>, (Cow<'_, str>, &'static str)> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return Err((text.into(), "the file is not UTF-16 text from here on")),
        }
    }
    if odd.is_empty() { Ok(text.into()) } else { Err((text.into(), CUT_OFF)) }
}
