//! Adding to a text file that is the user's own, such as `.gitignore`.

use std::path::Path;

use super::{Expected, Fingerprint, SaveRequest};
use crate::format::problem::Problems;
use crate::save::read_file;

/// Makes the file if there is none. Says whether any of the lines was missing.
pub fn add_missing_lines(path: &Path, lines: &[&str]) -> Result<bool, Problems> {
    let mut bytes = if path.exists() { read_file(path)? } else { Vec::new() };
    let expected = Expected::Content(Fingerprint::of(&bytes));
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let missing: Vec<&str> = lines.iter().copied().filter(|&line| !text.lines().any(|held| held == line)).collect();
    if missing.is_empty() {
        return Ok(false);
    }
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    bytes.extend(format!("{line_break}{}\n", missing.join("\n")).bytes());
    SaveRequest { expected, ..SaveRequest::file(path, &bytes) }.run()?;
    Ok(true)
}
