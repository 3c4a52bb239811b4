//! What key files and token files share. No error here quotes the file, since its text is a secret.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::format::json::decode;
use crate::format::problem::Problems;
use crate::limits;
use crate::save::cannot_read;

/// Reads no more than it takes to know that a file is too long.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, Problems> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::KEY_FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|cause| cannot_read(path, &cause))?;
    Ok(bytes)
}

/// The characters that count: all but spaces, line ends, `#` comments and quotation marks.
///
/// `what` is "key" or "token". Each character must be one of `alphabet`, as `is_digit` tells.
pub(super) fn digits(bytes: &[u8], what: &str, alphabet: &str, is_digit: fn(char) -> bool) -> Result<String, String> {
    if bytes.len() as u64 > limits::KEY_FILE_BYTES {
        let limit = limits::KEY_FILE_BYTES >> 10;
        return Err(format!("this is not a {what}: the file is larger than {limit} KiB"));
    }
    let text = decode(bytes).map_err(|_| format!("this is not a {what}: the file is not text"))?;
    let mut digits = String::new();
    for (line, content) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        for (column, character) in content.chars().take_while(|&it| it != '#').enumerate() {
            if is_digit(character) {
                digits.push(character);
            } else if !character.is_whitespace() && !matches!(character, '\u{feff}' | '"' | '\'') {
                let place = format!("line {}, column {}", line + 1, column + 1);
                return Err(format!("this is not a {what}: {place} is not {alphabet}"));
            }
        }
    }
    if digits.is_empty() {
        return Err(format!("the file holds no {what}"));
    }
    Ok(digits)
}
