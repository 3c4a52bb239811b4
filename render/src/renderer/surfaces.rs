//! Divides a mesh among its materials: a block whose faces differ is drawn once for each of them.

use jarvig_core::component::{Face, Material, ParametricBlock};

use crate::scene::FaceMask;

/// Each material of a block, with the faces that it is drawn on. Without a block, `material` covers the whole mesh.
pub(super) fn surfaces<'a>(
    material: &'a Material,
    block: Option<&'a ParametricBlock>,
) -> impl Iterator<Item = (&'a Material, FaceMask)> {
    let painted = block.filter(|block| !block.face_materials.is_empty());
    let whole = painted.is_none().then_some((material, FaceMask::ALL));
    let parts = painted.into_iter().flat_map(|block| {
        let materials = Face::ALL.map(|face| block.material_on(face));
        (0..materials.len()).filter_map(move |index| {
            let shown = materials.map(|other| std::ptr::eq(other, materials[index]));
            let is_first = !shown[..index].contains(&true);
            is_first.then(|| (materials[index], FaceMask::only(shown, block.has_insets())))
        })
    });
    whole.into_iter().chain(parts)
}
