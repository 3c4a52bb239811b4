//! Recognising the common ways in which a file gets damaged, so that the error names the cause and not a symptom.

use super::json::SyntaxError;
use super::problem::Problem;

/// The known cause of a syntax error, if there is one, and the byte offset at which to report it.
pub fn diagnose(text: &str, error: &SyntaxError) -> Option<(usize, Problem)> {
    let rest = &text[error.at..];
    let found = if text.trim().is_empty() {
        (0, Problem::error("the file is empty"))
    } else if rest.starts_with("\0\0") || rest == "\0" {
        let extent = if error.at == 0 { "" } else { " from here on" };
        (error.at, Problem::error(format!("the file is zero-filled{extent}, as after a crash or a failing disk")))
    } else if error.at <= 1 && rest.starts_with('\0') {
        (0, Problem::error("the file looks like UTF-16 with no byte-order mark").with_help("save it as UTF-8"))
    } else if let Some(at) = first_conflict_marker(text) {
        let help = "for a level or a catalog, run `jarvig resolve` on it, which lists the conflicts and takes sides; \
                    a level can also be opened in the editor, which shows them";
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

/// The offset of the first line that starts with a git conflict marker. No line of valid JSON does.
fn first_conflict_marker(text: &str) -> Option<usize> {
    let at_line_start = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    let first = |marker: &str| memchr::memmem::find_iter(text.as_bytes(), marker).find(at_line_start);
    // The attribute `conflict-marker-size` can make them shorter, and then only a whole set is a sure sign.
    let short = || first("<").filter(|_| first("=").and(first(">")).is_some());
    ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].into_iter().filter_map(first).min().or_else(short)
}
