//! Diff and merge of a block whose shape the original engine keeps in several keys.
//!
//! A body or an intent agrees with the block's size and history, and that engine refuses a block in which they do not.
//! So they are one value, and come from one side.

use foldhash::HashSet;

use super::conflict::Side;
use super::faces::{FACE_MATERIALS, SLOT_FIELDS};
use super::tree::{Members, value_for_message};
use super::versions::ThreeWay;
use crate::format::json::Json;
use crate::format::text::truncated;
use crate::level::component::shaping::{BODY, INTENT, SEED_SIZE, STEPS, SURFACE_GROUPS, operations};

/// The field that a conflict between two shapes is about. It is no key of a block.
pub(super) const SHAPE: &str = "shape";
const SHAPE_FIELDS: &[&str] =
    &["version", "size_m", "inset_m", "bevel_m", "history", SEED_SIZE, STEPS, "next_step", INTENT, BODY];
/// `steps` has an entry for each one of `history`.
const HISTORY_FIELDS: &[&str] = &["history", SEED_SIZE, STEPS, "next_step"];

/// The keys that are one value in these versions of a block.
pub(super) fn linked_keys<'a, 't: 'a>(blocks: impl Iterator<Item = &'a Members<'t>>) -> &'static [&'static str] {
    let mut linked: &[&str] = &[];
    for block in blocks {
        let version = block.get("version").and_then(Json::number::<u32>);
        if version > Some(1) || block.get(BODY).or(block.get(INTENT)).is_some() {
            return SHAPE_FIELDS;
        } else if block.get(STEPS).is_some() {
            linked = HISTORY_FIELDS;
        }
    }
    linked
}

/// Whether a conflict about the field `contested` is about a block's shape, and may decide the field at `path`.
pub(super) fn shape_decides(contested: &str, path: &str) -> bool {
    let [contested, key] = [contested, path].map(|path| path.strip_prefix("ParametricBlock.")?.split('.').next());
    contested == Some(SHAPE) && key.is_some_and(|key| SHAPE_FIELDS.contains(&key) || SLOT_FIELDS.contains(&key))
}

/// The keys of a block that are taken from one side.
pub(super) struct MergedShape {
    pub side: Side,
    keys: &'static [&'static str],
    /// Whether the faces' materials go with the shape, because they name faces by ids that the other shape may lack.
    pub has_paint: bool,
}

impl MergedShape {
    /// `None` for a plain block. `resolve` is called at most once, with a description of each side's shape.
    pub fn of(blocks: &ThreeWay<Members>, resolve: impl FnOnce(&dyn Fn(Side) -> String) -> Side) -> Option<Self> {
        let keys = Some(linked_keys(blocks.iter())).filter(|keys| !keys.is_empty())?;
        let shapes = blocks.map(|block| keys.iter().map(|key| block.get(key)).collect::<Vec<_>>());
        let shapes = shapes.map(Vec::as_slice);
        let has_other_faces = [BODY, INTENT].iter().any(|key| blocks.ours.get(key) != blocks.theirs.get(key));
        let changer = shapes.merged().map(|shape| if shape == shapes.ours { Side::Ours } else { Side::Theirs });
        Some(match changer.filter(|&side| !has_other_faces || has_faces_painted_by_other(blocks, side)) {
            Some(side) => Self { side, keys, has_paint: false },
            None => Self { side: resolve(&|side| describe(blocks.side(side))), keys, has_paint: has_other_faces },
        })
    }

    pub fn decides(&self, key: &str) -> bool {
        self.keys.contains(&key) || (self.has_paint && SLOT_FIELDS.contains(&key))
    }
}

/// Whether the shape on `side` has each face that the other side has newly painted or put in a group.
fn has_faces_painted_by_other(blocks: &ThreeWay<Members>, side: Side) -> bool {
    let mut painted = named_faces(blocks.side(side.other()));
    for face in blocks.bases.iter().flat_map(named_faces) {
        painted.remove(&face);
    }
    let Some(faces) = blocks.side(side).get(BODY).and_then(|body| body.get("faces")) else {
        // Without a body, only the faces of the box are certain.
        return painted.iter().all(|face| (1..=6).contains(face));
    };
    painted.is_subset(&faces.items().iter().filter_map(|face| face.items().first()?.number()).collect())
}

fn named_faces(block: &Members) -> HashSet<u32> {
    let items = |key| block.get(key).map(Json::items).unwrap_or_default();
    let members = items(SURFACE_GROUPS).iter().filter_map(|group| group.get("members")).flat_map(Json::items);
    items(FACE_MATERIALS).iter().chain(members).filter_map(|entry| entry.get("face")?.number()).collect()
}

/// One side's shape, for a conflict.
fn describe(block: &Members) -> String {
    let size = format!("size {}", value_for_message(block.get("size_m")));
    let shape = [BODY, INTENT].into_iter().find_map(|key| summary(key, block.get(key)?));
    let painted = Some(named_faces(block).len()).filter(|&count| count > 0).map(|count| format!("{count} painted"));
    [Some(size), shape, painted].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// What happened to a body or an intent, for a diff. `None` for any other key, or for a value that is neither.
pub(super) fn describe_change(key: &str, before: Option<&Json>, after: Option<&Json>) -> Option<String> {
    let [old, new] = [before, after].map(|value| value.map_or(Some("none".to_owned()), |value| summary(key, value)));
    let (old, new) = old.zip(new)?;
    Some(if old == new { format!("changed ({new})") } else { format!("{old} -> {new}") })
}

fn summary(key: &str, value: &Json) -> Option<String> {
    const MAX_LENGTH: usize = 80;
    let count = |list| Some(value.get(list)?.items().len());
    match key {
        BODY => Some(format!("{} vertices and {} faces", count("vertices")?, count("faces")?)),
        INTENT => Some(format!("[{}]", truncated(&operations(value)?.join(", "), MAX_LENGTH))),
        _ => None,
    }
}
