//! The edits that give single faces of a block their own materials.

use foldhash::HashSet;
use glam::DVec3;
use serde_json::Value;

use super::assign::replacement;
use crate::authoring::face_slots::{FaceSlots, NoFreeSlot, slots_of_groups};
use crate::format::fields::set_field;
use crate::level::component::shaping::SURFACE_GROUPS;
use crate::level::component::{Face, FaceId, Material, ParametricBlock};
use crate::level::edit::{Edit, EditError, EditErrorKind};
use crate::level::scene::{AncestorSearch, EntityRef};
use crate::limits::BLOCK_MATERIALS;

const BLOCK_PATH: &str = "components.ParametricBlock";
/// A ray meets an `f32` mesh, so its hit can be this far from a large body.
const ON_FACE_M: f64 = 1e-3;

/// The face of the entity's block that this point of its surface belongs to. Both arguments are in world space.
pub fn face_under(entity: EntityRef, position: DVec3, normal: DVec3) -> Option<Face> {
    let block = entity.get::<ParametricBlock>()?;
    let (point, normal) = in_block(entity, position, normal)?;
    Some(Face::at(point, normal, block.has_insets()))
}

/// As [`face_under`], and for a block with a body, the face of that. What a cutter lays bare in a body is no face.
pub fn face_id_under(entity: EntityRef, position: DVec3, normal: DVec3) -> Option<FaceId> {
    let Some(body) = entity.get::<ParametricBlock>()?.body() else {
        return face_under(entity, position, normal).map(FaceId::from);
    };
    let (point, normal) = in_block(entity, position, normal)?;
    body.face_at(point, normal, ON_FACE_M)
}

fn in_block(entity: EntityRef, position: DVec3, normal: DVec3) -> Option<(DVec3, DVec3)> {
    let pose = entity.pose();
    let unturn = pose.rotation.inverse();
    let point = unturn * (position - pose.position) / entity.scale();
    Some((point, (unturn * normal * entity.scale()).try_normalize()?))
}

/// The corners of one face, in the block's own unscaled space. It is empty if the block has no such face.
pub fn face_outline(block: &ParametricBlock, face: FaceId) -> Vec<DVec3> {
    if let Some(body) = block.body() {
        let corners = body.faces.iter().filter(|it| it.id == face).flat_map(|face| &face.corners);
        return corners.map(|&corner| body.points[corner as usize]).collect();
    }
    let Some(normal) = face.on_box().map(Face::normal) else { return Vec::new() };
    let across = DVec3::new(normal.y, normal.z, normal.x);
    let along = normal.cross(across);
    let corners = [across + along, across - along, -across - along, along - across];
    corners.map(|corner| (normal + corner) * block.size_m / 2.0).into()
}

/// The edit that puts `material` on one face, as [`set_material`](super::set_material) does on a whole block.
pub fn paint_face(entity: EntityRef, face: impl Into<FaceId>, material: &Material) -> Result<Edit, EditError> {
    let face = face.into();
    let material = replacement(entity, block_of(entity)?.material_of(face), material, &mut AncestorSearch::default());
    set_face_material(entity, face, Some(material))
}

/// The edit that sets the field at a dotted path in one face's material. Other faces that had it are not changed.
pub fn set_face_field(
    entity: EntityRef,
    face: impl Into<FaceId>,
    path: &str,
    value: &Value,
) -> Result<Edit, EditError> {
    let face = face.into();
    let mut material = block_of(entity)?.material_of(face).clone();
    set_field(&mut material, path, value).map_err(EditError::invalid)?;
    set_face_material(entity, face, Some(material))
}

/// The edit that gives one face exactly this material. With `None`, or the block's own, the face follows the block.
pub fn set_face_material(
    entity: EntityRef,
    face: impl Into<FaceId>,
    material: Option<Material>,
) -> Result<Edit, EditError> {
    let mut block = block_of(entity)?.clone();
    let material = material.filter(|material| *material != block.material);
    repaint(entity, &mut block, [(face.into(), material)])?;
    Ok(Edit::SetComponent(entity.uuid(), block.into()))
}

/// Sets or clears the materials of these faces in `block`, which is a copy of the entity's.
pub(super) fn repaint(
    entity: EntityRef,
    block: &mut ParametricBlock,
    faces: impl IntoIterator<Item = (FaceId, Option<Material>)>,
) -> Result<(), EditError> {
    let mut slots = slots_of(entity, block);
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

/// Gives every face of `block`, which is a copy of the entity's, the block's own material.
pub(super) fn clear_faces(entity: EntityRef, block: &mut ParametricBlock) {
    let body_faces: HashSet<FaceId> = block.body_faces().into_iter().flatten().collect();
    let mut slots = slots_of(entity, block);
    slots.clear(|face| face.on_box().is_some() || body_faces.contains(&face));
    block.materials = slots.materials;
    block.face_materials = slots.entries;
}

fn slots_of(entity: EntityRef, block: &ParametricBlock) -> FaceSlots<Material> {
    let unknown = entity.unknown_keys();
    let has_unknown_keys = |list: &str, index: usize| !unknown.at(&format!("{BLOCK_PATH}.{list}.{index}")).is_empty();
    let mut pinned_slots = slots_of_groups(block.shaping.as_ref().and_then(|shaping| shaping.get(SURFACE_GROUPS)));
    let extended = (0..block.materials.len()).filter(|&index| has_unknown_keys("materials", index));
    pinned_slots.extend(extended.map(|index| index as u32 + 1));
    let last_extended = (0..block.face_materials.len()).rfind(|&index| has_unknown_keys("face_materials", index));

    FaceSlots {
        materials: block.materials.clone(),
        entries: block.face_materials.clone(),
        pinned_slots,
        pinned_entries: last_extended.map_or(0, |index| index + 1),
    }
}

fn block_of(entity: EntityRef<'_>) -> Result<&ParametricBlock, EditError> {
    entity.get().ok_or_else(|| EditError::new(EditErrorKind::NotAllowed, "only a block has faces to paint"))
}
