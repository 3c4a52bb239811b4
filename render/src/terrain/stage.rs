//! Puts one terrain's chunks into the GPU scene, and takes them out.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::scene::Slot;

use crate::error::Result;
use crate::gpu::Recorder;
use crate::scene::{GpuScene, InstanceHandle, MeshHandle, Placement};
use crate::textures::MaterialSlot;

/// What all chunks of a terrain share. Having one pose, their common edges stay equal bit for bit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setting {
    pub slot: Slot,
    pub pose: Pose,
    pub scale: DVec3,
    pub material: MaterialSlot,
}

/// A chunk's mesh on the GPU, and its instance while it is drawn.
pub(super) struct Resident {
    mesh: MeshHandle,
    instance: Option<InstanceHandle>,
}

pub(super) struct Stage<'a> {
    pub rec: &'a mut Recorder,
    pub scene: &'a mut GpuScene,
    pub uploads: &'a mut u64,
    pub setting: Setting,
}

impl Stage<'_> {
    pub fn add(&mut self, mesh: &MeshletMesh) -> Result<Resident> {
        *self.uploads += 1;
        Ok(Resident { mesh: self.scene.add_mesh(self.rec, mesh)?, instance: None })
    }

    pub fn replace(&mut self, resident: &mut Resident, mesh: &MeshletMesh) -> Result<()> {
        let old = std::mem::replace(resident, self.add(mesh)?);
        self.set_shown(resident, old.instance.is_some());
        self.remove(old);
        Ok(())
    }

    pub fn remove(&mut self, mut resident: Resident) {
        self.set_shown(&mut resident, false);
        self.scene.remove_mesh(resident.mesh);
    }

    pub fn set_shown(&mut self, resident: &mut Resident, shown: bool) {
        resident.instance = match (resident.instance.take(), shown) {
            (None, true) => Some(self.scene.add_instance(&self.placement(resident))),
            (Some(instance), false) => {
                self.scene.remove_instance(instance);
                None
            }
            (instance, _) => instance,
        };
    }

    /// Applies a new setting.
    pub fn place_again(&mut self, resident: &Resident) {
        if let Some(instance) = resident.instance {
            self.scene.set_instance(instance, &self.placement(resident));
        }
    }

    fn placement(&self, resident: &Resident) -> Placement {
        let Setting { slot, pose, scale, material } = self.setting;
        Placement {
            mesh: resident.mesh,
            pose,
            scale,
            material,
            slot,
            cast_shadows: true,
            receive_shadows: true,
            terrain: true,
        }
    }
}
