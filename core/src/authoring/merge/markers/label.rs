//! The text after a hunk's first and last marker, which describes its conflict.

use serde_json::Value;

use crate::authoring::merge::conflict::{Conflict, ConflictKind, Side};
use crate::authoring::merge::versions::Sides;
use crate::format::text::printable;

const NO_UUID: &str = "-";

pub fn write(conflict: Option<&Conflict>) -> Sides<String> {
    let Some(Conflict { id, kind, uuid, name, field, ours, theirs, .. }) = conflict else {
        return Sides::from_fn(|side| side.to_string());
    };
    let uuid = uuid.map_or(NO_UUID.to_owned(), |uuid| uuid.to_string());
    let [name, field] = [name, field].map(|text| Value::from(text.as_str()));
    Sides {
        ours: format!("ours {id} {} {uuid} {name} {field}: {ours}", kind.name()),
        theirs: format!("theirs: {theirs}"),
    }
}

/// `None` for any other text, such as the branch names that git writes.
pub fn read(labels: Sides<&str>) -> Option<Conflict> {
    let (id, rest) = labels.ours.strip_prefix("ours ")?.split_once(' ')?;
    let (kind, rest) = rest.split_once(' ')?;
    let (uuid, rest) = rest.split_once(' ')?;
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let name = strings.next()?.ok()?;
    let field = strings.next()?.ok()?;
    let value = |text: &str| Some(printable(text.strip_prefix(':')?.trim()).into_owned());
    Some(Conflict {
        id: id.parse().ok()?,
        kind: ConflictKind::named(kind)?,
        uuid: if uuid == NO_UUID { None } else { Some(uuid.parse().ok()?) },
        name,
        field,
        ours: value(&rest[strings.byte_offset()..])?,
        theirs: value(labels.theirs.strip_prefix("theirs")?)?,
        side: Side::Ours,
        chosen: false,
    })
}
