//! The scene on the GPU: every mesh in one buffer, and every instance in another.
//!
//! [`GpuScene`] owns both buffers. Adding a mesh gives a [`MeshHandle`], and adding an [`InstanceDesc`] that uses it
//! gives an [`InstanceHandle`]. A flush uploads only the dirty instances, and returns the [`SceneChanges`] by which the
//! camera and the shadow maps decide what to redraw. An [`EntitySet`] is a bit set of entities for shaders.
//! Instances that have only moved take a parallel path, in `motion`, and those that keep moving become [`Movers`].
//! At high quality a [`RayScene`] follows the same changes.
//!
//! This module does not read entities' components, prepare meshes or draw. The renderer and the terrain fill it, and
//! `visibility` draws it.

mod arena;
mod changes;
mod entity_set;
mod extent;
mod instance;
mod mesh;
mod motion;
mod movers;
mod rays;
mod upload;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use jarvig_core::internal::geometry::MeshletMesh;

use self::arena::Arena;
pub(crate) use self::changes::{BoundingSphere, SceneChanges};
pub(crate) use self::entity_set::EntitySet;
pub(crate) use self::extent::Extent;
use self::extent::ExtentTracker;
pub(crate) use self::instance::{FaceMask, InstanceDesc, MAX_COORDINATE_M, drawable_position, split_position};
use self::instance::{InstanceBounds, PackedInstance};
use self::mesh::MeshLayout;
pub(crate) use self::mesh::mesh_bvh;
pub(crate) use self::movers::Movers;
pub(crate) use self::rays::{Emitter, Move, OrientedBox, RayScene, RayUniforms};
use crate::bvh::MeshBvh;
use crate::error::{RenderError, Result};
use crate::gpu::{Gpu, Recorder, TexelBuffer};
use crate::packet::{MAX_INSTANCES, PACKET_TRIANGLES};

/// A mesh on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeshHandle {
    address: u32,
    texels: u32,
    /// Distinguishes this mesh from an earlier one at the same address.
    serial: u32,
    center: Vec3,
    pub half_size: Vec3,
    coarsest_packets: u32,
    two_sided: bool,
    pub leaf_meshlets: u32,
    pub parent_meshlets: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InstanceHandle(u32);

impl InstanceHandle {
    /// A small, dense index, for tables that have an entry for each instance.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Sums over the instances that exist.
#[derive(Default)]
pub(crate) struct SceneTotals {
    pub instances: u64,
    pub masked: u64,
    /// Those that are masked by a texture that is laid by the metre.
    pub cut_by_the_metre: u64,
    pub blended: u64,
    /// Those that leave out some faces of their block.
    pub partial: u64,
    /// The packets that are needed to draw every instance at its coarsest LOD.
    pub coarsest_packets: u64,
}

pub(crate) struct GpuScene {
    arena: Arena,
    meshes_added: u32,
    meshes_with_meshlets: u32,
    instance_buffer: TexelBuffer,
    instances: Vec<PackedInstance>,
    bounds: Vec<InstanceBounds>,
    free: Vec<u32>,
    dirty: Vec<u32>,
    totals: SceneTotals,
    extent: ExtentTracker,
    changes: SceneChanges,
    movers: Movers,
    rays: Option<RayScene>,
}

impl GpuScene {
    pub fn new(gpu: &Gpu, is_traced: bool) -> Result<Self> {
        Ok(Self {
            arena: Arena::new(gpu, 1)?,
            meshes_added: 0,
            meshes_with_meshlets: 0,
            instance_buffer: arena::texel_buffer(gpu, 0)?,
            instances: Vec::new(),
            bounds: Vec::new(),
            free: Vec::new(),
            dirty: Vec::new(),
            totals: SceneTotals::default(),
            extent: ExtentTracker::default(),
            changes: SceneChanges::default(),
            movers: Movers::new(gpu)?,
            rays: is_traced.then(|| RayScene::new(gpu)).transpose()?,
        })
    }

    /// If rays are traced and the mesh comes with no [BVH](mesh_bvh), this builds it.
    pub fn add_mesh(&mut self, rec: &mut Recorder, mesh: &MeshletMesh, bvh: Option<MeshBvh>) -> Result<MeshHandle> {
        let layout = MeshLayout::of(mesh);
        let range = self.arena.allocate(rec, layout.texels())?;
        let bvh = bvh.or_else(|| self.rays.is_some().then(|| mesh_bvh(mesh)));
        let first_triangle = range.start + layout.triangles_offset() as u32;
        let root = self
            .rays
            .as_mut()
            .zip(bvh.as_ref())
            .map(|(rays, bvh)| rays.add_mesh(rec, range.start, first_triangle, bvh));
        let root = root.transpose().inspect_err(|_| self.arena.free(range.clone()))?;
        layout.upload(rec, self.arena.texels.buffer(), range.start, bvh.as_ref().zip(root));
        self.meshes_added = self.meshes_added.wrapping_add(1);
        self.meshes_with_meshlets += u32::from(!mesh.meshlets.is_empty());
        let leaves = mesh.meshlets.partition_point(|meshlet| meshlet.level == 0);
        Ok(MeshHandle {
            address: range.start,
            texels: range.len() as u32,
            serial: self.meshes_added,
            center: layout.center(),
            half_size: layout.half_size(),
            coarsest_packets: layout.coarsest_triangles().div_ceil(PACKET_TRIANGLES),
            two_sided: mesh.two_sided,
            leaf_meshlets: leaves as u32,
            parent_meshlets: (mesh.meshlets.len() - leaves) as u32,
        })
    }

    /// Its instances must be removed, or given another mesh, before the next frame is drawn.
    pub fn remove_mesh(&mut self, mesh: MeshHandle) {
        self.meshes_with_meshlets -= u32::from(mesh.leaf_meshlets > 0);
        self.arena.free(mesh.address..mesh.address + mesh.texels);
        if let Some(rays) = &mut self.rays {
            rays.remove_mesh(mesh.address);
        }
    }

    /// Room in the meshes' buffer for other data that shaders read.
    pub fn allocate_texels(&mut self, rec: &mut Recorder, count: u32) -> Result<Range<u32>> {
        self.arena.allocate(rec, count)
    }

    /// Writes part of an array that starts at the texel `address`, from its element `first`.
    pub fn write_texels<T: Pod>(&self, rec: &mut Recorder, address: u32, first: usize, values: &[T]) {
        let offset = u64::from(address) * arena::TEXEL_BYTES + (first * size_of::<T>()) as u64;
        rec.write(self.arena.texels.buffer(), offset, values);
    }

    pub fn free_texels(&mut self, texels: Range<u32>) {
        self.arena.free(texels);
    }

    pub fn add_instance(&mut self, desc: &InstanceDesc) -> InstanceHandle {
        let handle = InstanceHandle(self.free.pop().unwrap_or_else(|| {
            self.instances.push(PackedInstance::zeroed());
            self.bounds.push(InstanceBounds::default());
            self.instances.len() as u32 - 1
        }));
        self.set_instance(handle, desc);
        handle
    }

    pub fn set_instance(&mut self, handle: InstanceHandle, desc: &InstanceDesc) {
        self.replace(handle, Some(desc));
    }

    /// Whether [moving](Self::move_instances) the instance would make it what `desc` describes.
    pub fn needs_only_a_move(&self, handle: InstanceHandle, desc: &InstanceDesc) -> bool {
        self.bounds[handle.index()].mesh_serial == desc.mesh.serial
            && self.instances[handle.index()].is_same_but_for_pose(&PackedInstance::of(desc))
    }

    pub fn remove_instance(&mut self, handle: InstanceHandle) {
        debug_assert!(!self.instances[handle.index()].is_free(), "an instance is removed twice");
        self.replace(handle, None);
        self.free.push(handle.0);
    }

    pub fn material_of(&self, handle: InstanceHandle) -> u32 {
        self.instances[handle.index()].material()
    }

    pub fn totals(&self) -> &SceneTotals {
        &self.totals
    }

    /// As of the last flush.
    pub fn movers(&self) -> &Movers {
        &self.movers
    }

    /// The box around every instance, as of the last flush.
    pub fn extent(&self) -> Option<Extent> {
        self.extent.union()
    }

    pub fn has_meshlets(&self) -> bool {
        self.meshes_with_meshlets > 0
    }

    /// One more than the highest instance in use.
    pub fn instance_range(&self) -> u32 {
        self.instances.len() as u32
    }

    pub fn bytes(&self) -> u64 {
        self.arena.texels.buffer().bytes()
            + self.instance_buffer.buffer().bytes()
            + self.movers.texels.buffer().bytes()
            + self.rays().map_or(0, RayScene::bytes)
    }

    pub fn rays(&self) -> Option<&RayScene> {
        self.rays.as_ref()
    }

    /// Uploads the BVH's changes since the last call, and returns them. `trim` also shrinks its buffer to fit.
    pub fn flush_rays(&mut self, rec: &mut Recorder, eye: DVec3, trim: bool) -> Result<Vec<Move>> {
        self.rays.as_mut().map_or(Ok(Vec::new()), |rays| rays.flush(rec, eye, trim))
    }

    pub fn bind(&self, rec: &mut Recorder) {
        rec.bind("scene_geometry", &self.arena.texels);
        rec.bind("scene_instances", &self.instance_buffer);
        rec.bind("scene_movers", &self.movers.texels);
    }

    /// Uploads the changes since the last call, and returns them. `trim` also shrinks the buffers to fit.
    pub fn flush(&mut self, rec: &mut Recorder, trim: bool) -> Result<SceneChanges> {
        self.arena.trim(rec, trim)?;
        self.flush_movers(rec, trim)?;
        self.drop_free_tail();
        self.extent.shrink_to_fit(self.instances.len(), |index| self.bounds[index].extent(&self.instances[index]));
        if self.instances.len() > MAX_INSTANCES {
            return Err(RenderError::TooLarge(format!("the level has more than {MAX_INSTANCES} meshes to draw")));
        }
        let texels = self.instance_range() * PackedInstance::TEXELS;
        let resize = texels > arena::capacity(&self.instance_buffer)
            || (trim && arena::can_shrink(&self.instance_buffer, texels));
        if resize {
            self.instance_buffer = arena::texel_buffer(rec.gpu(), texels)?;
            rec.write(self.instance_buffer.buffer(), 0, &self.instances);
        } else {
            self.dirty.retain(|&index| (index as usize) < self.instances.len());
            upload::scatter(rec, &self.instance_buffer, 0, &self.dirty, |index| self.instances[index as usize]);
        }
        self.dirty.clear();
        Ok(std::mem::take(&mut self.changes))
    }

    fn drop_free_tail(&mut self) {
        if self.instances.last().is_some_and(PackedInstance::is_free) {
            let end = self.instances.iter().rposition(|instance| !instance.is_free()).map_or(0, |last| last + 1);
            self.instances.truncate(end);
            self.bounds.truncate(end);
            self.free.retain(|&index| (index as usize) < end);
        }
    }

    fn replace(&mut self, handle: InstanceHandle, desc: Option<&InstanceDesc>) {
        let new = desc.map_or(PackedInstance::zeroed(), PackedInstance::of);
        let bounds = desc.map(InstanceBounds::of).unwrap_or_default();
        let old = std::mem::replace(&mut self.instances[handle.index()], new);
        let old_bounds = std::mem::replace(&mut self.bounds[handle.index()], bounds);
        if (old, old_bounds) == (new, bounds) {
            return;
        }
        self.dirty.push(handle.0);
        self.changes.any = true;
        self.movers.is_stale |= old.has(instance::MOVING);
        self.extent.replace(old_bounds.extent(&old), bounds.extent(&new));
        if let Some(rays) = &mut self.rays {
            rays.set_instance(handle, desc, old.has(instance::TERRAIN) || new.has(instance::TERRAIN));
        }
        if old.shadow() != new.shadow() || old_bounds.mesh_serial != bounds.mesh_serial {
            self.add_dirty_caster(&old, &old_bounds);
            self.add_dirty_caster(&new, &bounds);
        }

        let adjust = |total: &mut u64, old: u64, new: u64| *total = *total + new - old;
        let totals = &mut self.totals;
        adjust(&mut totals.instances, (!old.is_free()).into(), (!new.is_free()).into());
        let [was_cut, is_cut] = [old.has(instance::CUT_BY_THE_METRE), new.has(instance::CUT_BY_THE_METRE)];
        adjust(&mut totals.cut_by_the_metre, was_cut.into(), is_cut.into());
        adjust(&mut totals.masked, old.has(instance::MASKED).into(), new.has(instance::MASKED).into());
        adjust(&mut totals.blended, old.has(instance::BLENDED).into(), new.has(instance::BLENDED).into());
        adjust(&mut totals.partial, old.is_partial().into(), new.is_partial().into());
        adjust(&mut totals.coarsest_packets, old_bounds.coarsest_packets.into(), bounds.coarsest_packets.into());
    }

    fn add_dirty_caster(&mut self, instance: &PackedInstance, bounds: &InstanceBounds) {
        if instance.shadow().is_some() {
            self.changes.add_casters(&[bounds.sphere(instance)]);
        }
    }
}
