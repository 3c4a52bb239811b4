//! The edits that give single faces of a block their own materials.

use glam::DVec3;
use serde_json::Value;

use super::assign::replacement;
use crate::authoring::face_slots::{FaceSlots, NoFreeSlot, SURFACE_GROUPS, slots_of_groups};
use crate::format::fields::set_field;
use crate::level::component::{Face, Material, ParametricBlock};
use crate::level::edit::{Edit, EditError, EditErrorKind};
use crate::level::scene::EntityRef;
use crate::limits::BLOCK_MATERIALS;

const BLOCK_PATH: &str = "components.ParametricBlock";

/// The face of the entity's block that this point of its surface belongs to. Both arguments are in world space.
pub fn face_under(entity: EntityRef, position: DVec3, normal: DVec3) -> Option<Face> {
    let block = entity.get::<ParametricBlock>()?;
    let pose = entity.pose();
    let unturn = pose.rotation.inverse();
    let point = unturn * (position - pose.position) / entity.scale();
    let normal = (unturn * normal * entity.scale()).try_normalize()?;
    Some(Face::at(point, normal, block.has_insets()))
}

/// The edit that puts `material` on one face, as [`set_material`](super::set_material) does on a whole block.
pub fn paint_face(entity: EntityRef, face: Face, material: &Material) -> Result<Edit, EditError> {
    let material = replacement(entity, block_of(entity)?.material_on(face), material);
    set_face_material(entity, face, Some(material))
}

/// The edit that sets the field at a dotted path in one face's material. Other faces that had it are not changed.
pub fn set_face_field(entity: EntityRef, face: Face, path: &str, value: &Value) -> Result<Edit, EditError> {
    let mut material = block_of(entity)?.material_on(face).clone();
    set_field(&mut material, path, value).map_err(EditError::invalid)?;
    set_face_material(entity, face, Some(material))
}

/// The edit that gives one face exactly this material. With `None`, or the block's own, the face follows the block.
pub fn set_face_material(entity: EntityRef, face: Face, material: Option<Material>) -> Result<Edit, EditError> {
    let mut block = block_of(entity)?.clone();
    let material = material.filter(|material| *material != block.material);
    repaint(entity, &mut block, [(face, material)])?;
    Ok(Edit::SetComponent(entity.uuid(), block.into()))
}

/// Sets or clears the materials of these faces in `block`, which is a copy of the entity's.
pub(super) fn repaint(
    entity: EntityRef,
    block: &mut ParametricBlock,
    faces: impl IntoIterator<Item = (Face, Option<Material>)>,
) -> Result<(), EditError> {
    let unknown = entity.unknown_keys();
    let has_unknown_keys = |list: &str, index: usize| !unknown.at(&format!("{BLOCK_PATH}.{list}.{index}")).is_empty();
    let groups = unknown.at(BLOCK_PATH).iter().find(|unknown| unknown.key == SURFACE_GROUPS);
    let mut pinned_slots = slots_of_groups(groups.map(|groups| &groups.value));
    let extended = (0..block.materials.len()).filter(|&index| has_unknown_keys("materials", index));
    pinned_slots.extend(extended.map(|index| index as u32 + 1));
    let last_extended = (0..block.face_materials.len()).rfind(|&index| has_unknown_keys("face_materials", index));

    let mut slots = FaceSlots {
        materials: block.materials.clone(),
        entries: block.face_materials.clone(),
        pinned_slots,
        pinned_entries: last_extended.map_or(0, |index| index + 1),
    };
    for (face, material) in faces {
        slots.paint(face, material).map_err(|NoFreeSlot| {
            let message =
                format!("a block holds at most {BLOCK_MATERIALS} materials for its faces, and all are in use");
            EditError::new(EditErrorKind::Limit, message)
        })?;
    }
    block.materials = slots.materials;
    block.face_materials = slots.entries;
    Ok(())
}

fn block_of(entity: EntityRef<'_>) -> Result<&ParametricBlock, EditError> {
    entity.get().ok_or_else(|| EditError::new(EditErrorKind::NotAllowed, "only a block has faces to paint"))
}
