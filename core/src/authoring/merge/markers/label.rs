//! The text after a hunk's first and last marker, which describes its conflict.

use serde_json::Value;
use uuid::Uuid;

use crate::authoring::merge::conflict::{Conflict, ConflictKind, Side};
use crate::authoring::merge::versions::Sides;
use crate::format::text::printable;

const NO_UUID: &str = "-";
const LATENT: &str = "latent ";
const OVERRULES: &str = "overrules ";

/// What a label says beside its conflict.
#[derive(Default)]
pub struct Notes {
    pub is_latent: bool,
    /// The entities in the hunk whose deletion has been chosen already. Only an open conflict still keeps them.
    pub overruled: Vec<Uuid>,
}

pub fn write(conflict: Option<&Conflict>, notes: &Notes) -> Sides<String> {
    let Some(Conflict { id, kind, uuid, name, field, ours, theirs, .. }) = conflict else {
        return Sides::from_fn(|side| side.to_string());
    };
    let uuid = uuid.map_or(NO_UUID.to_owned(), |uuid| uuid.to_string());
    let [name, field] = [name, field].map(|text| Value::from(text.as_str()));
    let latent = if notes.is_latent { LATENT } else { "" };
    let overruled: String = notes.overruled.iter().map(|uuid| format!("{OVERRULES}{uuid} ")).collect();
    Sides {
        ours: format!("ours {id} {latent}{overruled}{} {uuid} {name} {field}: {ours}", kind.name()),
        theirs: format!("theirs: {theirs}"),
    }
}

/// `None` for any other text, such as the branch names that git writes.
pub fn read(labels: Sides<&str>) -> Option<(Conflict, Notes)> {
    let (id, rest) = labels.ours.strip_prefix("ours ")?.split_once(' ')?;
    let mut notes = Notes { is_latent: rest.starts_with(LATENT), overruled: Vec::new() };
    let mut rest = rest.strip_prefix(LATENT).unwrap_or(rest);
    while let Some((uuid, after)) = rest.strip_prefix(OVERRULES).and_then(|it| it.split_once(' ')) {
        notes.overruled.push(uuid.parse().ok()?);
        rest = after;
    }
    let (kind, rest) = rest.split_once(' ')?;
    let (uuid, rest) = rest.split_once(' ')?;
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let name = strings.next()?.ok()?;
    let field = strings.next()?.ok()?;
    let value = |text: &str| Some(printable(text.strip_prefix(':')?.trim()).into_owned());
    let conflict = Conflict {
        id: id.parse().ok()?,
        kind: ConflictKind::named(kind)?,
        uuid: if uuid == NO_UUID { None } else { Some(uuid.parse().ok()?) },
        name,
        field,
        ours: value(&rest[strings.byte_offset()..])?,
        theirs: value(labels.theirs.strip_prefix("theirs")?)?,
        side: Side::Ours,
        chosen: false,
    };
    Some((conflict, notes))
}
