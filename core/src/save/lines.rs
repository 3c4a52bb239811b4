//! Appending lines to a text file that the user also edits, such as `.gitignore`.

use std::path::Path;

use super::{Expected, Fingerprint, SaveRequest, read_file};
use crate::format::problem::Problems;

/// Appends those of `lines` that the file lacks, and creates the file if necessary. Returns whether it added any.
pub fn add_missing_lines(path: &Path, lines: &[&str]) -> Result<bool, Problems> {
    add_to(path, if path.exists() { read_file(path)? } else { Vec::new() }, lines)
}

/// `bytes` are what the file held when it was read.
fn add_to(path: &Path, mut bytes: Vec<u8>, lines: &[&str]) -> Result<bool, Problems> {
    let expected = Expected::Content(Fingerprint::of(&bytes));
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let missing: Vec<&str> =
        lines.iter().copied().filter(|&line| !text.lines().any(|existing| existing == line)).collect();
    if missing.is_empty() {
        return Ok(false);
    }
    let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    bytes.extend(format!("{line_break}{}\n", missing.join("\n")).bytes());
    SaveRequest { expected, ..SaveRequest::file(path, &bytes) }.run()?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_edit_made_since_the_file_was_read_is_not_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(".gitignore");
        std::fs::write(&path, "mine\nadded since\n").unwrap();

        let refusal = super::add_to(&path, b"mine\n".to_vec(), &["Saved/"]).unwrap_err();
        assert!(refusal.to_string().contains("changed on disk"), "{refusal}");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "mine\nadded since\n");
    }
}
