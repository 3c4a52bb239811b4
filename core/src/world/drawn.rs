//! Which of an entity's meshes are drawn. Snapshots, rays and bounds all follow this one rule, and then apply
//! [`Cuts`](super::cuts::Cuts), which leave a cutter nothing to draw.

use crate::content::geometry::MeshSource;
use crate::level::component::{MeshRenderer, ParametricBlock};
use crate::level::scene::EntityRef;

/// The components of an entity that are drawn as meshes. Terrain is handled separately.
#[derive(Clone, Copy)]
pub(super) struct DrawnParts<'a> {
    /// `None` if the entity's `MeshRenderer` is not visible.
    pub renderer: Option<&'a MeshRenderer>,
    /// A block is always drawn.
    pub block: Option<&'a ParametricBlock>,
}

impl<'a> DrawnParts<'a> {
    #[inline]
    pub fn new(renderer: Option<&'a MeshRenderer>, block: Option<&'a ParametricBlock>) -> Self {
        Self { renderer: renderer.filter(|renderer| renderer.visible), block }
    }

    #[inline]
    pub fn of(entity: EntityRef<'a>) -> Self {
        Self::new(entity.get(), entity.get())
    }

    /// The source of the renderer's mesh, and then that of the block.
    pub fn sources(self) -> impl Iterator<Item = MeshSource> {
        let mesh = self.renderer.map(|renderer| MeshSource::Mesh(renderer.mesh.clone()));
        let block = self.block.map(MeshSource::of_block);
        mesh.into_iter().chain(block)
    }
}
