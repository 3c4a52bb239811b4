//! Which entities a cutter cuts: its parent or, if the parent is a group, its siblings.

use foldhash::HashMap;

use crate::content::geometry::{BuiltinShape, MeshSource};
use crate::level::component::{ComponentKind, Cutter};
use crate::level::scene::{EntityRef, Scene};

/// The entity's builtin mesh, visible or not, if that encloses a volume, and then its block. Only these cut and are cut.
pub(crate) fn closed_sources(entity: EntityRef) -> [Option<MeshSource>; 2] {
    let is_closed = |source: &MeshSource| {
        matches!(source, MeshSource::Body(_)) || BuiltinShape::of(source).is_some_and(BuiltinShape::is_closed)
    };
    MeshSource::of_entity(entity).map(|source| source.filter(is_closed))
}

/// Whether the entity has no geometry of its own, so that its children cut each other.
pub(crate) fn is_group(entity: EntityRef) -> bool {
    let kinds = [ComponentKind::MeshRenderer, ComponentKind::ParametricBlock, ComponentKind::Terrain];
    !kinds.into_iter().any(|kind| entity.has(kind))
}

/// Why a cutter could cut nothing wherever it were moved. `None` if it has something to cut, or is not a cutter.
pub fn idle_cutter(entity: EntityRef) -> Option<&'static str> {
    entity.get::<Cutter>()?;
    why_idle(entity, why_children_cut_nothing)
}

/// Every cutter that [`idle_cutter`] has an answer for, in slot order.
pub(crate) fn idle_cutters(scene: &Scene) -> Vec<(EntityRef<'_>, &'static str)> {
    let mut known = HashMap::default();
    let mut idle = Vec::new();
    for (cutter, _) in scene.with::<Cutter>() {
        let ask = |parent: EntityRef| *known.entry(parent.slot()).or_insert_with(|| why_children_cut_nothing(parent));
        idle.extend(why_idle(cutter, ask).map(|cause| (cutter, cause)));
    }
    idle.sort_by_key(|(cutter, _)| cutter.slot());
    idle
}

fn why_idle(cutter: EntityRef, ask: impl FnOnce(EntityRef) -> Option<&'static str>) -> Option<&'static str> {
    if !has_volume(cutter) {
        return Some("it has no block or closed shape to cut with");
    }
    cutter.parent().map_or(Some("it has no parent"), ask)
}

fn why_children_cut_nothing(parent: EntityRef) -> Option<&'static str> {
    if is_group(parent) {
        (!parent.children().any(can_be_cut)).then_some("its group has no block or closed shape")
    } else if parent.has(ComponentKind::Cutter) {
        Some("its parent is a cutter too")
    } else {
        (!has_volume(parent)).then_some("its parent is not a block, a closed shape or a group")
    }
}

/// Whether the entity has a block or a closed shape, and so can cut or be cut.
pub fn has_volume(entity: EntityRef) -> bool {
    closed_sources(entity).iter().any(Option::is_some)
}

/// Whether a cutter could make a hole in the entity.
pub fn can_be_cut(entity: EntityRef) -> bool {
    has_volume(entity) && !entity.has(ComponentKind::Cutter)
}
