//! Puts one terrain's chunks into the GPU scene, and takes them out.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::scene::Slot;

use crate::error::Result;
use crate::gpu::Recorder;
use crate::scene::{FaceMask, GpuScene, InstanceDesc, InstanceHandle, MeshHandle};
use crate::textures::MaterialHandle;

/// What all chunks of a terrain share. They have one pose, so their common edges stay equal bit for bit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TerrainPlacement {
    pub slot: Slot,
    pub pose: Pose,
    pub scale: DVec3,
    pub material: MaterialHandle,
}

/// A chunk's mesh on the GPU, and its instance while it is drawn.
pub(super) struct GpuChunk {
    mesh: MeshHandle,
    instance: Option<InstanceHandle>,
}

/// Adds and removes the meshes and instances of one terrain's chunks.
pub(super) struct ChunkUploader<'a> {
    pub rec: &'a mut Recorder,
    pub scene: &'a mut GpuScene,
    pub uploads: &'a mut u64,
    pub placement: TerrainPlacement,
}

impl ChunkUploader<'_> {
    pub fn add(&mut self, mesh: &MeshletMesh) -> Result<GpuChunk> {
        *self.uploads += 1;
        Ok(GpuChunk { mesh: self.scene.add_mesh(self.rec, mesh, None)?, instance: None })
    }

    pub fn replace(&mut self, resident: &mut GpuChunk, mesh: &MeshletMesh) -> Result<()> {
        let old = std::mem::replace(resident, self.add(mesh)?);
        self.set_shown(resident, old.instance.is_some());
        self.remove(old);
        Ok(())
    }

    pub fn remove(&mut self, mut resident: GpuChunk) {
        self.set_shown(&mut resident, false);
        self.scene.remove_mesh(resident.mesh);
    }

    pub fn set_shown(&mut self, resident: &mut GpuChunk, shown: bool) {
        resident.instance = match (resident.instance.take(), shown) {
            (None, true) => Some(self.scene.add_instance(&self.desc(resident))),
            (Some(instance), false) => {
                self.scene.remove_instance(instance);
                None
            }
            (instance, _) => instance,
        };
    }

    /// Updates the chunk's instance to the current placement.
    pub fn update_placement(&mut self, resident: &GpuChunk) {
        if let Some(instance) = resident.instance {
            self.scene.set_instance(instance, &self.desc(resident));
        }
    }

    fn desc(&self, resident: &GpuChunk) -> InstanceDesc {
        let TerrainPlacement { slot, pose, scale, material } = self.placement;
        InstanceDesc {
            mesh: resident.mesh,
            pose,
            scale,
            material,
            slot,
            cast_shadows: true,
            receive_shadows: true,
            terrain: true,
            faces: FaceMask::ALL,
        }
    }
}
