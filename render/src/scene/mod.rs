//! The scene on the GPU: every mesh in one buffer, every instance in another. Only changes are uploaded.

mod arena;
mod changes;
mod entity_set;
mod instance;
mod mesh;

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};
use jarvig_core::internal::geometry::MeshletMesh;

use self::arena::Arena;
pub(crate) use self::changes::SceneChanges;
pub(crate) use self::entity_set::EntitySet;
pub(crate) use self::instance::{FARTHEST_M, Placement, split};
use self::instance::{Footprint, Packed};
use self::mesh::Layout;
use crate::error::{RenderError, Result};
use crate::gpu::{Gpu, Kernel, Recorder, Texels, shaders};
use crate::packet::{MOST_INSTANCES, PACKET_TRIANGLES};

/// With more changes than this, redrawing every shadow map costs less than finding out which ones they touch.
const MOST_LISTED_CASTERS: usize = 1 << 15;
/// As many as one dispatch can write.
const MOST_SCATTERED: usize = 1 << 19;

/// A mesh on the GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeshHandle {
    address: u32,
    texels: u32,
    /// Tells it from an earlier mesh at the same address.
    serial: u32,
    center: Vec3,
    pub half_size: Vec3,
    coarsest_packets: u32,
    two_sided: bool,
    pub leaf_clusters: u32,
    pub parent_clusters: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstanceHandle(u32);

impl InstanceHandle {
    /// Small and dense, for tables beside the scene's own.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Sums over the instances that exist.
#[derive(Default)]
pub(crate) struct Totals {
    pub instances: u64,
    pub masked: u64,
    pub blended: u64,
    /// The packets that draw all of them at their coarsest.
    pub coarsest_packets: u64,
}

pub(crate) struct GpuScene {
    arena: Arena,
    meshes_added: u32,
    clustered_meshes: u32,
    instance_buffer: Texels,
    instances: Vec<Packed>,
    footprints: Vec<Footprint>,
    free: Vec<u32>,
    dirty: Vec<u32>,
    totals: Totals,
    changes: SceneChanges,
}

impl GpuScene {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            arena: Arena::new(gpu)?,
            meshes_added: 0,
            clustered_meshes: 0,
            instance_buffer: arena::texel_buffer(gpu, 0)?,
            instances: Vec::new(),
            footprints: Vec::new(),
            free: Vec::new(),
            dirty: Vec::new(),
            totals: Totals::default(),
            changes: SceneChanges::default(),
        })
    }

    pub fn add_mesh(&mut self, rec: &mut Recorder, mesh: &MeshletMesh) -> Result<MeshHandle> {
        let layout = Layout::of(mesh);
        let range = self.arena.allocate(rec, layout.texels())?;
        layout.upload(rec, self.arena.texels.buffer(), range.start);
        self.meshes_added = self.meshes_added.wrapping_add(1);
        self.clustered_meshes += u32::from(!mesh.meshlets.is_empty());
        let leaves = mesh.meshlets.partition_point(|cluster| cluster.level == 0);
        Ok(MeshHandle {
            address: range.start,
            texels: range.len() as u32,
            serial: self.meshes_added,
            center: layout.center(),
            half_size: layout.half_size(),
            coarsest_packets: layout.coarsest_triangles().div_ceil(PACKET_TRIANGLES),
            two_sided: mesh.two_sided,
            leaf_clusters: leaves as u32,
            parent_clusters: (mesh.meshlets.len() - leaves) as u32,
        })
    }

    /// Its instances must be removed, or given another mesh, before the next frame is drawn.
    pub fn remove_mesh(&mut self, mesh: MeshHandle) {
        self.clustered_meshes -= u32::from(mesh.leaf_clusters > 0);
        self.arena.free(mesh.address..mesh.address + mesh.texels);
    }

    pub fn add_instance(&mut self, placement: &Placement) -> InstanceHandle {
        let handle = InstanceHandle(self.free.pop().unwrap_or_else(|| {
            self.instances.push(Packed::zeroed());
            self.footprints.push(Footprint::default());
            self.instances.len() as u32 - 1
        }));
        self.set_instance(handle, placement);
        handle
    }

    pub fn set_instance(&mut self, handle: InstanceHandle, placement: &Placement) {
        self.replace(handle, Packed::of(placement), Footprint::of(placement));
    }

    pub fn remove_instance(&mut self, handle: InstanceHandle) {
        self.replace(handle, Packed::zeroed(), Footprint::default());
        self.free.push(handle.0);
    }

    pub fn material_of(&self, handle: InstanceHandle) -> u32 {
        self.instances[handle.index()].material()
    }

    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    pub fn has_clusters(&self) -> bool {
        self.clustered_meshes > 0
    }

    /// One more than the highest instance in use.
    pub fn instance_range(&self) -> u32 {
        self.instances.len() as u32
    }

    pub fn bytes(&self) -> u64 {
        self.arena.texels.buffer().bytes() + self.instance_buffer.buffer().bytes()
    }

    pub fn bind(&self, rec: &mut Recorder) {
        rec.bind("scene_geometry", &self.arena.texels);
        rec.bind("scene_instances", &self.instance_buffer);
    }

    /// Uploads what changed since the last call, and says what that was. `trim` also gives back all spare room.
    pub fn flush(&mut self, rec: &mut Recorder, trim: bool) -> Result<SceneChanges> {
        self.arena.trim(rec, trim)?;
        self.drop_free_tail();
        if self.instances.len() > MOST_INSTANCES {
            return Err(RenderError::TooLarge(format!("the level has more than {MOST_INSTANCES} meshes to draw")));
        }
        let texels = self.instance_range() * Packed::TEXELS;
        let resize = texels > arena::capacity(&self.instance_buffer)
            || (trim && arena::is_roomier_than_needed(&self.instance_buffer, texels));
        if resize {
            self.instance_buffer = arena::texel_buffer(rec.gpu(), texels)?;
        }
        let mut dirty = std::mem::take(&mut self.dirty);
        if resize || dirty.len() > (self.instances.len() / 4).min(MOST_SCATTERED) {
            rec.write(self.instance_buffer.buffer(), 0, &self.instances);
        } else if !dirty.is_empty() {
            dirty.retain(|&index| index < self.instance_range());
            self.scatter(rec, &dirty);
        }
        Ok(std::mem::take(&mut self.changes))
    }

    fn scatter(&self, rec: &mut Recorder, indices: &[u32]) {
        let values: Vec<Packed> = indices.iter().map(|&index| self.instances[index as usize]).collect();
        let texels = indices.len() as u32 * Packed::TEXELS;
        rec.bind("scatter_target", &self.instance_buffer);
        rec.uniform("ScatterIndices", indices);
        rec.uniform("ScatterTexels", &values[..]);
        rec.dispatch(Kernel::new(&shaders::SCENE_SCATTER_COMP).push(&texels), [texels.div_ceil(64), 1, 1]);
    }

    fn drop_free_tail(&mut self) {
        if self.instances.last().is_some_and(Packed::is_free) {
            let end = self.instances.iter().rposition(|instance| !instance.is_free()).map_or(0, |last| last + 1);
            self.instances.truncate(end);
            self.footprints.truncate(end);
            self.free.retain(|&index| (index as usize) < end);
        }
    }

    fn replace(&mut self, handle: InstanceHandle, new: Packed, footprint: Footprint) {
        let old = std::mem::replace(&mut self.instances[handle.index()], new);
        let old_footprint = std::mem::replace(&mut self.footprints[handle.index()], footprint);
        if (old, old_footprint) == (new, footprint) {
            return;
        }
        self.dirty.push(handle.0);
        self.changes.any = true;
        if (old.shadow(), old_footprint) != (new.shadow(), footprint) {
            self.note_caster(&old, &old_footprint);
            self.note_caster(&new, &footprint);
        }

        let adjust = |total: &mut u64, old: u64, new: u64| *total = *total + new - old;
        let totals = &mut self.totals;
        adjust(&mut totals.instances, (!old.is_free()).into(), (!new.is_free()).into());
        adjust(&mut totals.masked, old.has(instance::MASKED).into(), new.has(instance::MASKED).into());
        adjust(&mut totals.blended, old.has(instance::BLENDED).into(), new.has(instance::BLENDED).into());
        adjust(&mut totals.coarsest_packets, old_footprint.coarsest_packets.into(), footprint.coarsest_packets.into());
    }

    fn note_caster(&mut self, instance: &Packed, footprint: &Footprint) {
        if self.changes.everything || instance.shadow().is_none() {
            return;
        }
        let center: DVec3 = instance.position() + footprint.offset.as_dvec3();
        self.changes.casters.push((center, footprint.radius));
        if self.changes.casters.len() > MOST_LISTED_CASTERS || !center.is_finite() || !footprint.radius.is_finite() {
            self.changes = SceneChanges::EVERYTHING;
        }
    }
}
