//! Diff and merge of a block's materials, face by face.
//!
//! `face_materials` refers to `materials` by number, and two branches give the same number to different materials. So
//! neither list can be merged alone: what is compared is the material that each face ends up with.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::conflict::Side;
use super::tree::{Members, value_for_message};
use super::versions::ThreeWay;
use crate::authoring::face_slots::{FaceSlots, slots_of_groups};
use crate::format::fields::{FieldRef, RecordReader, value_text};
use crate::format::json::{Cursor, Json};
use crate::level::component::shaping::{BODY, SURFACE_GROUPS};
use crate::level::component::{Face, FaceId, FaceMaterial};

pub(super) const MATERIALS: &str = "materials";
pub(super) const FACE_MATERIALS: &str = "face_materials";
const NEXT_GROUP: &str = "next_surface_group";
/// The keys of a block that refer to each other.
pub(super) const SLOT_FIELDS: &[&str] = &[FACE_MATERIALS, MATERIALS, SURFACE_GROUPS, NEXT_GROUP];
/// Each face that a merge repaints costs the length of `face_materials`. With more, that list is one value.
const MAX_REPAINTED: usize = 1024;

/// One version of a block's [`SLOT_FIELDS`].
pub(super) struct BlockFaces<'t> {
    slots: FaceSlots<&'t Json>,
    groups: [Option<&'t Json>; 2],
    /// The ids of the faces of its body, if it has one.
    body_faces: HashSet<u32>,
    /// The index of each face's first entry.
    entry_of: HashMap<u32, usize>,
}

/// What a version holds beside the materials of its faces: groups, entries for no face, and the slots that those use.
#[derive(PartialEq)]
pub(super) struct Remainder<'a> {
    groups: [Option<&'a Json>; 2],
    entries: Vec<&'a FaceMaterial>,
    pinned: Vec<(u32, &'a Json)>,
}

impl<'t> BlockFaces<'t> {
    /// `None` if an entry has an unknown key, which might refer to anything.
    pub fn of(block: &Members<'t>) -> Option<Self> {
        let groups = [SURFACE_GROUPS, NEXT_GROUP].map(|key| block.get(key));
        let slots = FaceSlots {
            materials: block.get(MATERIALS)?.items().iter().collect(),
            entries: block.get(FACE_MATERIALS)?.items().iter().map(read_entry).collect::<Option<_>>()?,
            pinned_slots: slots_of_groups(groups[0]),
            pinned_entries: 0,
        };
        let body_faces = block.get(BODY).and_then(|body| body.get("faces")).map(Json::items).unwrap_or_default();
        let body_faces = body_faces.iter().filter_map(|face| face.items().first()?.number()).collect();
        let entry_of = slots.entries.iter().enumerate().rev().map(|(index, entry)| (entry.face, index)).collect();
        Some(Self { slots, groups, body_faces, entry_of })
    }

    /// The six faces of a box, and then each face of a body that has an entry in any of these versions.
    pub fn faces_in<'a>(versions: impl Iterator<Item = &'a Self>) -> Vec<FaceId>
    where
        't: 'a,
    {
        let listed = versions.flat_map(|it| it.slots.entries.iter().filter(|entry| it.has_face(entry)));
        let ids: BTreeSet<u32> = Face::ALL.map(Face::id).into_iter().chain(listed.map(|entry| entry.face)).collect();
        ids.into_iter().map(FaceId).collect()
    }

    fn has_face(&self, entry: &FaceMaterial) -> bool {
        entry.is_on_box() || (entry.face != 0 && self.body_faces.contains(&entry.face))
    }

    fn entry(&self, face: FaceId) -> Option<&FaceMaterial> {
        self.entry_of.get(&face.0).map(|&index| &self.slots.entries[index])
    }

    pub fn material(&self, face: FaceId) -> Option<&'t Json> {
        self.slots.materials.get(self.entry(face)?.index()?).copied()
    }

    /// The face's material, and the original engine's names for the face.
    fn paint(&self, face: FaceId) -> (Option<&'t Json>, &[String]) {
        (self.material(face), self.entry(face).map_or(&[], |entry| &entry.provenance))
    }

    pub fn remainder(&self) -> Remainder<'_> {
        let slots = &self.slots;
        let entries: Vec<&FaceMaterial> = slots.entries.iter().filter(|entry| !self.has_face(entry)).collect();
        let is_pinned = |slot: u32| slots.pinned_slots.contains(&slot) || entries.iter().any(|it| it.slot == slot);
        let pinned = (1..).zip(slots.materials.iter().copied()).filter(|&(slot, _)| is_pinned(slot)).collect();
        Remainder { groups: self.groups, entries, pinned }
    }
}

fn read_entry(entry: &Json) -> Option<FaceMaterial> {
    let text = entry.to_text();
    let mut reader = RecordReader::new(Cursor::new(&text));
    let mut entry = FaceMaterial::default();
    reader.record(&mut entry).ok()?;
    reader.unknown.is_empty().then_some(entry)
}

/// A side of a box by its name, and any other face by its id.
pub(super) fn face_name(face: FaceId) -> String {
    face.on_box().map_or(face.0.to_string(), |side| side.name().to_owned())
}

/// A face's material for a message: its name, or the whole of it if `other` has the same name.
pub(super) fn describe_paint(material: Option<&Json>, other: Option<&Json>) -> String {
    let Some(material) = material else { return "the block's material".to_owned() };
    let name = material.get("name");
    value_for_message(if name == other.and_then(|other| other.get("name")) { Some(material) } else { name })
}

/// Merges the [`SLOT_FIELDS`] of a block that both sides painted, and returns their values in that order.
///
/// `resolve` is called at most once, with a description of what each side wants. Its answer decides every face that is
/// in conflict. The other faces keep the changes of both sides.
pub(super) fn merge_faces(
    blocks: &ThreeWay<Members>,
    resolve: impl FnOnce(&dyn Fn(Side) -> String) -> Side,
) -> Vec<Option<Json>> {
    let whole = |side: Side| SLOT_FIELDS.iter().map(|key| blocks.side(side).get(key).cloned()).collect();
    let describe_whole = |side: Side| value_for_message(blocks.side(side).get(FACE_MATERIALS));
    let bases = blocks.bases.iter().map(|base| BlockFaces::of(base).or_else(|| absent(base))).collect();
    let (Some(bases), Some(ours), Some(theirs)) = (bases, BlockFaces::of(&blocks.ours), BlockFaces::of(&blocks.theirs))
    else {
        return whole(resolve(&describe_whole));
    };
    let versions = ThreeWay { bases, ours, theirs };
    let remainders = versions.map(BlockFaces::remainder);
    let remainders = remainders.map(|remainder| remainder);
    let is_contested = |face: &FaceId| versions.map(|it| it.paint(*face)).merged().is_none();
    let contested: Vec<FaceId> = BlockFaces::faces_in(versions.iter()).into_iter().filter(is_contested).collect();

    if contested.is_empty()
        && let Some(remainder) = remainders.merged()
    {
        let layout = if remainder == remainders.ours { Side::Ours } else { Side::Theirs };
        return repainted(&versions, layout, layout).unwrap_or_else(|| whole(resolve(&describe_whole)));
    }
    let winner = resolve(&|side| {
        let wanted = contested.iter().map(|&face| {
            let [own, other] = [side, side.other()].map(|side| versions.side(side).material(face));
            format!("{}: {}", face_name(face), describe_paint(own, other))
        });
        if contested.is_empty() { describe_whole(side) } else { wanted.collect::<Vec<_>>().join(", ") }
    });
    let keeps_remainder = remainders.merged().is_none_or(|merged| merged == *remainders.side(winner));
    let layout = if keeps_remainder { winner } else { winner.other() };
    repainted(&versions, layout, winner).unwrap_or_else(|| whole(winner))
}

/// The faces of a base that has no block, because both sides added it.
fn absent<'t>(block: &Members<'t>) -> Option<BlockFaces<'t>> {
    let slots = FaceSlots { materials: Vec::new(), entries: Vec::new(), pinned_slots: Vec::new(), pinned_entries: 0 };
    block.keys.is_empty().then_some(BlockFaces {
        slots,
        groups: [None; 2],
        body_faces: HashSet::default(),
        entry_of: HashMap::default(),
    })
}

/// The slots of the side `layout`, with each face as merged, or as `winner` has it. `None` if they do not all fit.
fn repainted(versions: &ThreeWay<BlockFaces>, layout: Side, winner: Side) -> Option<Vec<Option<Json>>> {
    let start = versions.side(layout);
    let mut slots = FaceSlots {
        materials: start.slots.materials.clone(),
        entries: start.slots.entries.clone(),
        pinned_slots: start.slots.pinned_slots.clone(),
        pinned_entries: 0,
    };
    let merged = BlockFaces::faces_in(versions.iter()).into_iter().map(|face| {
        let paints = versions.map(|it| it.paint(face));
        (face, paints.merged().unwrap_or(*paints.side(winner)))
    });
    let changed: Vec<_> = merged.filter(|&(face, paint)| paint != start.paint(face)).collect();
    if changed.len() > MAX_REPAINTED {
        return None;
    }
    for (face, (material, provenance)) in changed {
        slots.paint(face, material).ok()?;
        match slots.entries.iter_mut().find(|entry| entry.face == face.0) {
            Some(entry) => entry.provenance = provenance.to_vec(),
            None if provenance.is_empty() => {}
            None => slots.entries.push(FaceMaterial { face: face.0, slot: 0, provenance: provenance.to_vec() }),
        }
    }
    let entries = Json::parse(&value_text(FieldRef::List(&slots.entries))).expect("the writer writes JSON");
    let materials = Json::Array(slots.materials.into_iter().cloned().collect());
    let [groups, next_group] = start.groups.map(|value| value.cloned());
    Some(vec![Some(entries), Some(materials), groups, next_group])
}
