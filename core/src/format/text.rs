//! Users' text in messages: escaping it so that it cannot control a terminal or forge a log line, and suggesting
//! corrections for misspelt names.

use std::borrow::Cow;
use std::path::Path;

use crate::limits::REPEATED_NAME_CHARACTERS;

/// Replaces control characters, line separators and text-direction overrides with escape sequences.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_control_or_bidi) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_control_or_bidi(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// The path as [`printable`] text.
pub fn printable_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { printable(&as_typed_on_windows(&text)).into_owned() } else { printable(&text).into_owned() }
}

/// A canonical path on Windows begins with `\\?\`, which nobody types, and which Explorer does not show.
fn as_typed_on_windows(path: &str) -> Cow<'_, str> {
    match (path.strip_prefix(r"\\?\UNC\"), path.strip_prefix(r"\\?\")) {
        (Some(share), _) => format!(r"\\{share}").into(),
        (None, Some(rest)) if rest.get(1..3) == Some(r":\") => rest.into(),
        _ => path.into(),
    }
}

/// The text in double quotes, [`printable`] and truncated to 80 characters.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", truncated(text, 80))
}

/// The first `longest` characters as [`printable`] text, followed by `...` if there were more.
pub fn truncated(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((cut, _)) => format!("{}...", printable(&text[..cut])),
        None => printable(text).into_owned(),
    }
}

/// A name as a list of findings repeats it. It is unchanged unless it is very long, and then ends in `...`.
pub fn shortened(name: &str) -> String {
    match name.char_indices().nth(REPEATED_NAME_CHARACTERS) {
        Some((cut, _)) => format!("{}...", &name[..cut]),
        None => name.to_owned(),
    }
}

/// A width, height and depth, each to about three digits: "0.9 x 2.1 x 0.045 m".
pub fn size_in_metres(size: glam::DVec3) -> String {
    let [width, height, depth] = size.to_array().map(|length| {
        let decimals = (2.0 - length.log10().floor()).clamp(0.0, 6.0) as usize;
        format!("{length:.decimals$}").parse().unwrap_or(length)
    });
    format!("{width} x {height} x {depth} m")
}

/// The candidate with the smallest edit distance from `text`, ignoring case, if it is close enough to be a typo.
pub fn closest_match<'a>(text: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    if text.len() > LONGEST {
        return None;
    }
    let text = text.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= 4 * LONGEST)
        .map(|candidate| (strsim::damerau_levenshtein(&text, &candidate.to_lowercase()), candidate))
        .filter(|(distance, candidate)| *distance <= candidate.len().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The help for a name that is not among `candidates`. It offers the closest one or, if none is close, lists them all.
pub fn suggest(text: &str, candidates: &[&str]) -> String {
    match closest_match(text, candidates.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("expected one of: {}", candidates.join(", ")),
    }
}

/// Whether this is a control character, a line or paragraph separator, or a text-direction override.
pub(crate) fn is_control_or_bidi(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canonical_path_is_shown_as_it_is_typed_on_windows() {
        assert_eq!(as_typed_on_windows(r"\\?\C:\Games\Yard"), r"C:\Games\Yard");
        assert_eq!(as_typed_on_windows(r"\\?\UNC\studio\levels\Yard"), r"\\studio\levels\Yard");
        for kept in [r"C:\Games", r"\\studio\levels", r"\\?\Volume{1}\Yard", r"\\?\é"] {
            assert_eq!(as_typed_on_windows(kept), kept);
        }
    }
}
