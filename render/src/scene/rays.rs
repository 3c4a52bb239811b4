//! What rays need of the scene: the BVHs of its meshes and of its instances, in one buffer, and which instances glow.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::{HashMap, HashSet};
use glam::{DVec3, Mat3, Quat, Vec3, Vec3A, Vec4};

use super::arena::{Arena, TEXEL_BYTES};
use super::instance::InstanceBounds;
use super::upload::scatter;
use super::{InstanceDesc, InstanceHandle, split_position};
use crate::bvh::{Aabb, InstanceBvh, MAX_NODES, MeshBvh, PackedNode};
use crate::error::{RenderError, Result};
use crate::gpu::{Gpu, Recorder};
use crate::textures::Alpha;

/// The instances' BVH is in `f32`, around an anchor. It is built again once the eye is this far from that.
const ANCHOR_REACH_M: f64 = 8192.0;
/// Rays do not meet an instance that reaches farther from the anchor. `FARTHEST` in trace.glsl.
const FARTHEST_M: f32 = 1e12;
/// Past this many in one frame, a change of an instance is not listed.
pub(super) const MAX_LISTED_MOVES: usize = 4096;

/// `RayScene` in indirect/uniforms.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RayUniforms {
    eye_high: Vec3,
    root: u32,
    eye_low: Vec4,
    from_anchor: Vec4,
}

/// An instance's bounds, which turn with it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OrientedBox {
    pub center: DVec3,
    pub rotation: Quat,
    pub half_size: Vec3,
}

impl OrientedBox {
    /// Its bounds around an anchor, with room for the rounding of a ray's start.
    fn aabb(&self, anchor: DVec3) -> Option<Aabb> {
        let center = (self.center - anchor).as_vec3a();
        let half_size = Vec3A::from(Mat3::from_quat(self.rotation).abs() * self.half_size);
        let reach = center.abs() + half_size;
        let margin = 2e-4 + 1e-6 * reach.max_element();
        reach.cmplt(Vec3A::splat(FARTHEST_M)).all().then(|| Aabb::around(center, half_size + margin))
    }
}

/// An instance whose material is emissive.
#[derive(Clone, Copy)]
pub(crate) struct Emitter {
    pub bounds: OrientedBox,
    pub emission: f32,
}

/// An instance's bounds before and after a change. They are equal if only its mesh or its material changed.
pub(crate) type Move = [Option<OrientedBox>; 2];

pub(crate) struct RayScene {
    arena: Arena,
    /// The texels of each mesh's BVH, by the mesh's address.
    meshes: HashMap<u32, Range<u32>>,
    bvh: InstanceBvh,
    bvh_texels: Range<u32>,
    anchor: Option<DVec3>,
    /// By instance.
    pub(super) boxes: Vec<Option<OrientedBox>>,
    dirty: Vec<u32>,
    moves: Vec<Move>,
    /// By instance.
    pub emitters: BTreeMap<u32, Emitter>,
    pub emitter_changes: u64,
    alpha_tested: HashSet<u32>,
}

impl RayScene {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            // Node 0 stands for none.
            arena: Arena::new(gpu, PackedNode::TEXELS)?,
            meshes: HashMap::default(),
            bvh: InstanceBvh::default(),
            bvh_texels: 0..0,
            anchor: None,
            boxes: Vec::new(),
            dirty: Vec::new(),
            moves: Vec::new(),
            emitters: BTreeMap::new(),
            emitter_changes: 0,
            alpha_tested: HashSet::default(),
        })
    }

    /// Returns the number of the root.
    pub(super) fn add_mesh(
        &mut self,
        rec: &mut Recorder,
        address: u32,
        first_triangle: u32,
        bvh: &MeshBvh,
    ) -> Result<u32> {
        let texels = self.allocate(rec, bvh.node_count())?;
        let first_node = texels.start / PackedNode::TEXELS;
        self.write(rec, first_node, &bvh.packed(first_node, first_triangle));
        self.meshes.insert(address, texels);
        Ok(first_node + bvh.node_count() - 1)
    }

    pub(super) fn remove_mesh(&mut self, address: u32) {
        if let Some(texels) = self.meshes.remove(&address) {
            self.arena.free(texels);
        }
    }

    pub(super) fn set_instance(&mut self, handle: InstanceHandle, desc: Option<&InstanceDesc>, is_terrain: bool) {
        // Light passes through glass, as it does for shadow maps.
        let desc = desc.filter(|desc| !desc.material.is_glass);
        let bounds = desc.map(|desc| InstanceBounds::of(desc).oriented(desc.pose));
        self.boxes.resize(self.boxes.len().max(handle.index() + 1), None);
        let before = std::mem::replace(&mut self.boxes[handle.index()], bounds);
        self.dirty.push(handle.0);
        // A terrain's chunks come and go with its LOD all the time, and would leave no cell its history.
        if !is_terrain && self.moves.len() < MAX_LISTED_MOVES {
            self.moves.push([before, bounds]);
        }
        self.alpha_tested.remove(&handle.0);
        self.emitter_changes += u64::from(self.emitters.remove(&handle.0).is_some());
        let Some((desc, bounds)) = desc.zip(bounds) else { return };
        if desc.material.alpha != Alpha::Opaque {
            self.alpha_tested.insert(handle.0);
        }
        if desc.material.emission > 0.0 {
            self.emitters.insert(handle.0, Emitter { bounds, emission: desc.material.emission });
            self.emitter_changes += 1;
        }
    }

    /// Follows instances whose `boxes` have been changed by a move.
    pub(super) fn note_moves(&mut self, instances: &[u32], moves: Vec<Move>) {
        self.dirty.extend_from_slice(instances);
        self.moves.extend(moves.into_iter().take(MAX_LISTED_MOVES - self.moves.len()));
        let (Some(&first), Some(&last)) = (instances.first(), instances.last()) else { return };
        if self.emitters.range(first..=last).next().is_none() {
            return;
        }
        for &instance in instances {
            if let Some((emitter, bounds)) = self.emitters.get_mut(&instance).zip(self.boxes[instance as usize]) {
                emitter.bounds = bounds;
                self.emitter_changes += 1;
            }
        }
    }

    pub fn has_alpha_tested(&self) -> bool {
        !self.alpha_tested.is_empty()
    }

    /// Uploads the changes since the last call, and returns them. `trim` also shrinks the buffer to fit.
    pub(super) fn flush(&mut self, rec: &mut Recorder, eye: DVec3, trim: bool) -> Result<Vec<Move>> {
        let mut dirty = std::mem::take(&mut self.dirty);
        let anchor = self.anchor.filter(|anchor| anchor.distance(eye) < ANCHOR_REACH_M);
        let shrinks = trim && self.bvh.is_sparse(self.boxes.iter().flatten().count());
        if anchor.is_none() || shrinks {
            self.bvh = InstanceBvh::default();
            dirty = (0..self.boxes.len() as u32).collect();
        }
        let anchor = *self.anchor.insert(anchor.unwrap_or(eye));
        dirty.sort_unstable();
        dirty.dedup();
        self.bvh.update(&dirty, |instance| self.boxes[instance as usize]?.aabb(anchor));

        let mut changed = self.bvh.take_dirty();
        let nodes = self.bvh.node_count();
        if shrinks || nodes * PackedNode::TEXELS > self.bvh_texels.len() as u32 {
            if !self.bvh_texels.is_empty() {
                self.arena.free(std::mem::take(&mut self.bvh_texels));
            }
            self.bvh_texels = self.allocate(rec, nodes + nodes / 4 + 16)?;
            changed = (0..nodes).collect();
        }
        self.arena.trim(rec, trim)?;
        let root = self.root();
        scatter(rec, &self.arena.texels, self.bvh_texels.start, &changed, |node| self.bvh.packed(node, root));
        Ok(std::mem::take(&mut self.moves))
    }

    /// Binds the nodes, and returns the uniforms for rays that start from points relative to `eye`.
    pub fn bind(&self, rec: &mut Recorder, eye: DVec3) -> RayUniforms {
        let (eye_high, eye_low) = split_position(eye);
        let from_anchor = (eye - self.anchor.unwrap_or(eye)).as_vec3().extend(0.0);
        rec.bind("bvh_nodes", &self.arena.texels);
        RayUniforms { eye_high, root: self.root(), eye_low: eye_low.extend(0.0), from_anchor }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.arena.texels.buffer().bytes()
    }

    fn root(&self) -> u32 {
        self.bvh_texels.start / PackedNode::TEXELS
    }

    fn allocate(&mut self, rec: &mut Recorder, nodes: u32) -> Result<Range<u32>> {
        let texels = self.arena.allocate(rec, nodes.saturating_mul(PackedNode::TEXELS))?;
        if texels.end > MAX_NODES * PackedNode::TEXELS {
            self.arena.free(texels);
            return Err(RenderError::TooLarge("the level has too many triangles to light at high quality".into()));
        }
        Ok(texels)
    }

    fn write(&self, rec: &mut Recorder, first_node: u32, nodes: &[PackedNode]) {
        rec.write(self.arena.texels.buffer(), u64::from(first_node * PackedNode::TEXELS) * TEXEL_BYTES, nodes);
    }
}
