//! Turning a block into a room.

use glam::{DVec3, dvec3};

use super::faces::repaint;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Collider, ComponentKind, Face, ParametricBlock, Transform};
use crate::level::edit::compose::trim_rounding_error;
use crate::level::edit::{Edit, EditError};
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};

/// The edits that turn a block into a group of six blocks that do not overlap: a floor, a ceiling and four walls.
///
/// The room fills the space that the block did. The entity keeps its UUID, name and children, so a cutter that cut the
/// block cuts whichever walls it meets. The walls have the block's materials and collider, and no bevel or insets.
pub fn hollow(scene: &Scene, block: EntityUuid, thickness_m: f64) -> Result<Vec<Edit>, EditError> {
    let entity = scene.entity(block).ok_or_else(|| EditError::missing(block))?;
    room_of(entity, thickness_m).map_err(|error| error.about(entity))
}

fn room_of(entity: EntityRef, thickness_m: f64) -> Result<Vec<Edit>, EditError> {
    let block = entity.get::<ParametricBlock>().ok_or_else(|| EditError::lacks("ParametricBlock"))?;
    if entity.has(ComponentKind::Cutter) {
        return Err(EditError::invalid("a cutter cannot be hollowed"));
    }
    if block.has_fixed_shape() {
        return Err(EditError::invalid("only a box can be hollowed, and its shape was edited in the original engine"));
    }
    if let Some(kind) = [ComponentKind::MeshRenderer, ComponentKind::Terrain].into_iter().find(|&it| entity.has(it)) {
        return Err(EditError::invalid(format!("it cannot become a group while it also has a {kind}")));
    }
    // Children do not inherit scale, so it goes into the walls' sizes.
    let outer = (block.size_m * entity.scale().abs()).map(trim_rounding_error);
    check_room(outer, thickness_m)?;

    let mut edits = emptied(entity);
    let collider =
        entity.get::<Collider>().map(|it| Collider { size_m: DVec3::ZERO, center_m: DVec3::ZERO, ..it.clone() });
    for (name, size_m, center) in walls(outer, thickness_m) {
        let mut wall = block.to_plain();
        wall.size_m = size_m.map(trim_rounding_error);
        wall.inset_m = [0.0; 6];
        wall.bevel_m = 0.0;
        // A painted face stays on the outside of the room.
        let is_inside = |face: &Face| (center + face.normal() * (size_m - outer) / 2.0).dot(face.normal()) < -1e-6;
        repaint(entity, &mut wall, Face::ALL.into_iter().filter(is_inside).map(|face| (face.into(), None)))?;
        let transform = Transform::at(center.map(trim_rounding_error));
        let mut wall = Entity::new(name).with(transform).with(wall).child_of(entity.uuid());
        if let Some(collider) = &collider {
            wall.set(collider.clone());
        }
        edits.push(Edit::Create(wall));
    }
    Ok(edits)
}

/// The edits that leave the entity with nothing of its own to draw or collide with.
fn emptied(entity: EntityRef) -> Vec<Edit> {
    let uuid = entity.uuid();
    let kinds = [ComponentKind::ParametricBlock, ComponentKind::Collider].into_iter().filter(|&kind| entity.has(kind));
    let mut edits: Vec<Edit> = kinds.map(|kind| Edit::RemoveComponent(uuid, kind)).collect();
    if let Some(transform) = entity.get::<Transform>().filter(|it| it.scale != DVec3::ONE) {
        edits.push(Edit::SetComponent(uuid, transform.clone().scaled(DVec3::ONE).into()));
    }
    edits
}

fn check_room(outer: DVec3, thickness_m: f64) -> Result<(), EditError> {
    let min = ParametricBlock::MIN_SIZE_M;
    let max = ParametricBlock::MAX_SIZE_M;
    let needed = trim_rounding_error(2.0 * thickness_m + min);
    let cause = if !(min..=max).contains(&thickness_m) {
        format!("walls must be from {min} to {max} m thick")
    } else if outer.min_element() < needed {
        format!("it is too small to hollow: walls of {thickness_m} m need a block of {needed} m on each side")
    } else if outer.max_element() > max {
        format!("it is too large to hollow: with its scale, a side is longer than {max} m")
    } else {
        return Ok(());
    };
    Err(EditError::invalid(cause))
}

/// The name, size and centre of each. The walls stand between the floor and the ceiling, and the side walls between
/// the other two. The front is towards +Z.
fn walls(outer: DVec3, thickness: f64) -> [(&'static str, DVec3, DVec3); 6] {
    let inner = outer - 2.0 * thickness;
    let offset = (outer - thickness) / 2.0;
    let slab = outer.with_y(thickness);
    let end = dvec3(outer.x, inner.y, thickness);
    let side = inner.with_x(thickness);
    [
        ("Floor", slab, dvec3(0.0, -offset.y, 0.0)),
        ("Ceiling", slab, dvec3(0.0, offset.y, 0.0)),
        ("Front Wall", end, dvec3(0.0, 0.0, offset.z)),
        ("Back Wall", end, dvec3(0.0, 0.0, -offset.z)),
        ("Left Wall", side, dvec3(-offset.x, 0.0, 0.0)),
        ("Right Wall", side, dvec3(offset.x, 0.0, 0.0)),
    ]
}
