//! Keeps the GPU scene's instances in step with a world's entities.

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::{MeshSource, SnapshotChanges};

use super::meshes::WorldMeshes;
use super::surfaces::{slot_material, surfaces};
use crate::scene::{GpuScene, InstanceDesc, InstanceHandle};
use crate::textures::{Curvature, Materials};

/// The instances of each entity: one for each part of its mesh, and each material of its block. They form a linked
/// list, so that a million simple props need no allocation each.
#[derive(Default)]
pub(super) struct EntityInstances {
    /// By entity slot.
    first: Vec<Option<InstanceHandle>>,
    /// By instance.
    next: Vec<Option<InstanceHandle>>,
    /// The instances that are still to be moved in this frame.
    moved: Vec<InstanceHandle>,
}

impl EntityInstances {
    pub fn update(
        &mut self,
        slots: &SnapshotChanges,
        snapshot: &RenderSceneSnapshot,
        meshes: &WorldMeshes,
        scene: &mut GpuScene,
        materials: &mut Materials,
    ) {
        for &slot in &slots.changed {
            self.describe_again(slot, snapshot, meshes, scene, materials);
        }
        for slot in &slots.moved {
            let mut chain = self.first.get(slot.index()).copied().flatten();
            while let Some(handle) = chain {
                self.moved.push(handle);
                chain = self.next.get(handle.index()).copied().flatten();
            }
        }
        scene.move_instances(&mut self.moved, |slot| snapshot.pose_at(slot));
        self.moved.clear();
    }

    fn describe_again(
        &mut self,
        slot: Slot,
        snapshot: &RenderSceneSnapshot,
        meshes: &WorldMeshes,
        scene: &mut GpuScene,
        materials: &mut Materials,
    ) {
        let mut unused = link(&mut self.first, slot.index()).take();
        let mut last: Option<InstanceHandle> = None;
        describe(slot, snapshot, meshes, materials, |desc, materials| {
            let handle = match self.pop(&mut unused) {
                Some(handle) => {
                    materials.release(scene.material_of(handle));
                    if scene.needs_only_a_move(handle, &desc) {
                        self.moved.push(handle);
                    } else {
                        scene.set_instance(handle, &desc);
                    }
                    handle
                }
                None => scene.add_instance(&desc),
            };
            match last.replace(handle) {
                Some(previous) => *link(&mut self.next, previous.index()) = Some(handle),
                None => self.first[slot.index()] = Some(handle),
            }
        });
        while let Some(handle) = self.pop(&mut unused) {
            materials.release(scene.material_of(handle));
            scene.remove_instance(handle);
        }
    }

    /// Takes the first instance off a linked list.
    fn pop(&mut self, chain: &mut Option<InstanceHandle>) -> Option<InstanceHandle> {
        let first = (*chain)?;
        *chain = self.next.get_mut(first.index()).and_then(Option::take);
        Some(first)
    }
}

/// The instances of a scatter's specimen. It has none while a mesh is being prepared, so no forest of boxes shows.
pub(super) fn parts_of(
    specimen: &RenderSceneSnapshot,
    meshes: &WorldMeshes,
    materials: &mut Materials,
) -> Vec<InstanceDesc> {
    let mut parts = Vec::new();
    if !specimen.slots().flat_map(|slot| specimen.instances(slot)).flatten().any(|it| meshes.is_preparing(it.mesh)) {
        specimen.slots().for_each(|slot| describe(slot, specimen, meshes, materials, |desc, _| parts.push(desc)));
    }
    parts
}

/// Visits each instance of an entity, with its material acquired.
#[inline]
fn describe(
    slot: Slot,
    snapshot: &RenderSceneSnapshot,
    meshes: &WorldMeshes,
    materials: &mut Materials,
    mut visit: impl FnMut(InstanceDesc, &mut Materials),
) {
    for instance in snapshot.instances(slot).into_iter().flatten() {
        let Some(resident) = meshes.get(instance.mesh) else { continue };
        let curvature = instance.shape.map(Curvature::of).unwrap_or_default();
        let is_cut =
            instance.block.is_some() && matches!(snapshot.mesh_source(instance.mesh), Some(MeshSource::Cut(_)));
        let parts = surfaces(instance.material, instance.block, is_cut)
            .flat_map(|surface| resident.parts.iter().map(move |&part| (surface, part)));
        for ((material, faces), (mesh, part_material)) in parts {
            let material = slot_material(instance.block, part_material).unwrap_or(material);
            let part = resident.model_materials.as_ref().map(|model_materials| (model_materials, part_material));
            let desc = InstanceDesc {
                mesh,
                pose: instance.pose,
                scale: instance.scale,
                material: materials.acquire(material, part, curvature),
                slot,
                cast_shadows: instance.cast_shadows && !material.is_glass(),
                receive_shadows: instance.receive_shadows,
                terrain: false,
                faces,
            };
            visit(desc, materials);
        }
    }
}

fn link(links: &mut Vec<Option<InstanceHandle>>, index: usize) -> &mut Option<InstanceHandle> {
    if index >= links.len() {
        links.resize(index + 1, None);
    }
    &mut links[index]
}
