//! Divides a mesh among its materials: a block whose faces differ is drawn once for each of them.

use jarvig_core::component::{Face, Material, ParametricBlock};

use crate::scene::FaceMask;

/// Each material of a block, with the faces that it is drawn on. Without a block, `material` covers the whole mesh.
///
/// The surfaces that a cutter makes in a plain box have the block's main material. A body counts as one surface:
/// its mesh has a part for each [slot](slot_material).
pub(super) fn surfaces<'a>(
    material: &'a Material,
    block: Option<&'a ParametricBlock>,
    is_cut: bool,
) -> impl Iterator<Item = (&'a Material, FaceMask)> {
    let painted = block.filter(|block| !block.face_materials.is_empty() && block.body_faces().is_none());
    let whole = painted.is_none().then_some((material, FaceMask::ALL));
    let parts = painted.into_iter().flat_map(move |block| {
        let is_cut_box = is_cut && block.bevel_m == 0.0 && !block.has_insets();
        let materials = Face::ALL.map(|face| block.material_on(face));
        let used = materials.into_iter().chain(is_cut_box.then_some(&block.material));
        used.enumerate().filter_map(move |(index, material)| {
            let shown = materials.map(|other| std::ptr::eq(other, material));
            let faces = if is_cut_box {
                FaceMask::of_cut_box(shown, std::ptr::eq(material, &block.material))
            } else {
                FaceMask::only(shown, block.has_insets())
            };
            let is_first = !shown[..index].contains(&true);
            is_first.then_some((material, faces))
        })
    });
    whole.into_iter().chain(parts)
}

/// The material of the part of a block's body that has this slot, unless that is the main one.
pub(super) fn slot_material(block: Option<&ParametricBlock>, slot: Option<usize>) -> Option<&Material> {
    block?.materials.get(slot?.checked_sub(1)?)
}
