//! Takes apart JSON that has one value on each line, by its indentation.

use crate::authoring::merge::mergeable::Mergeable;
use crate::format::json::{Cursor, Json, Layout, Writer};

/// A member of an object, or an item of an array.
pub struct Item<'t> {
    /// The member's key, or the value that identifies the item.
    pub key: String,
    /// Its whole lines, without the last comma and line break.
    pub text: &'t str,
}

/// The file's text with one value on each line. A level is saved that way, but a catalog is one line.
pub fn in_lines(file: &Mergeable) -> String {
    let text = String::from_utf8(file.to_bytes()).expect("only text was written");
    match file {
        Mergeable::Level(_) => text,
        Mergeable::Catalog(_) => json_in_lines(&text).expect("the writer writes JSON"),
    }
}

/// `None` if the text is not JSON.
pub fn json_in_lines(text: &str) -> Option<String> {
    let mut out = Writer::new(Layout::Lines);
    Json::parse(text).ok()?.write(&mut out);
    Some(out.into_string())
}

pub fn indentation(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(' ').len()]
}

/// The members of the object in `text`. With `identity`, the objects in the array in `text`, each with that member as
/// its key. `None` if the value is something else, or is empty.
pub fn items<'t>(text: &'t str, identity: Option<&str>) -> Option<Vec<Item<'t>>> {
    let (opening, rest) = text.split_once('\n')?;
    let (inner, _) = rest.rsplit_once('\n')?;
    if !opening.ends_with(if identity.is_some() { '[' } else { '{' }) {
        return None;
    }
    let depth = indentation(inner).len();
    let mut items = Vec::new();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', inner.as_bytes()) {
        let next_is_sibling = inner.as_bytes().get(end + 1 + depth).is_some_and(|&byte| byte != b' ');
        if next_is_sibling && let Some(text) = inner[start..end].strip_suffix(',') {
            items.push(item(text, identity)?);
            start = end + 1;
        }
    }
    items.push(item(&inner[start..], identity)?);
    Some(items)
}

fn item<'t>(text: &'t str, identity: Option<&str>) -> Option<Item<'t>> {
    let mut cursor = Cursor::new(text);
    if let Some(identity) = identity {
        cursor = cursor.enter(identity)?;
    }
    cursor.peek().ok()?;
    Some(Item { key: cursor.string().ok()?.into_owned(), text })
}
