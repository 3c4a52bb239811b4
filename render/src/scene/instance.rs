//! An instance: one mesh in one place. `shaders/scene/scene.glsl` reads the packed form.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, Quat, Vec3};
use jarvig_core::Pose;
use jarvig_core::internal::scene::Slot;

use super::arena::TEXEL_BYTES;
use super::changes::BoundingSphere;
use super::movers::FrameNumber;
use super::{Extent, MeshHandle, OrientedBox};
use crate::textures::{Alpha, MaterialHandle};

pub(super) const CASTS_SHADOWS: u32 = 1;
const RECEIVES_SHADOWS: u32 = 2;
const TWO_SIDED: u32 = 4;
pub(super) const MASKED: u32 = 8;
pub(super) const BLENDED: u32 = 16;
pub(super) const TERRAIN: u32 = 32;
pub(super) const CUT_BY_THE_METRE: u32 = 64;
/// It is one of the [movers](super::movers).
pub(super) const MOVING: u32 = 128;
const FLAG_BITS: u32 = 8;
const SLOT_BITS: u32 = 24;

/// Arithmetic on larger coordinates would overflow `f32`.
pub(crate) const MAX_COORDINATE_M: f64 = 1e30;

/// The nearest position that `f32` arithmetic can deal with. NaN gives 0, since it would never equal itself.
pub(crate) fn drawable_position(position: DVec3) -> DVec3 {
    position.map(|part| if part.is_nan() { 0.0 } else { part.clamp(-MAX_COORDINATE_M, MAX_COORDINATE_M) })
}

/// What to draw, and where.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct InstanceDesc {
    pub mesh: MeshHandle,
    pub pose: Pose,
    pub scale: DVec3,
    pub material: MaterialHandle,
    /// The slot of its entity, which picking, hiding and outlines use.
    pub slot: Slot,
    pub cast_shadows: bool,
    pub receive_shadows: bool,
    /// The terrain grid and the brush ring are drawn on it.
    pub terrain: bool,
    pub faces: FaceMask,
}

/// The faces of a block that an instance draws. `shaders/scene/faces.glsl` reads it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FaceMask(u32);

impl FaceMask {
    /// The whole of any mesh.
    pub const ALL: Self = Self(0);
    /// The top two bits are one of these, or zero. A *reveal* is a surface that a cutter has made.
    const HAS_INSETS: u32 = 1 << 6;
    const DRAWS_REVEALS: u32 = 2 << 6;
    const LEAVES_OUT_REVEALS: u32 = 3 << 6;

    /// `shown` is in the order +X, -X, +Y, -Y, +Z, -Z. Every surface belongs to the face that it is nearest to.
    pub fn only(shown: [bool; 6], has_insets: bool) -> Self {
        let left_out: u32 = shown.iter().enumerate().map(|(face, &is_shown)| u32::from(!is_shown) << face).sum();
        Self(if has_insets && left_out != 0 { left_out | Self::HAS_INSETS } else { left_out })
    }

    /// For a plain box that has been cut, whose reveals belong to no face.
    pub fn of_cut_box(shown: [bool; 6], draws_reveals: bool) -> Self {
        Self(Self::only(shown, false).0 | if draws_reveals { Self::DRAWS_REVEALS } else { Self::LEAVES_OUT_REVEALS })
    }
}

/// Splits a position into a high and a low `f32` part, whose sum is exact to about 48 bits. Shaders subtract the
/// camera's parts from an instance's, so moving the camera uploads nothing.
#[inline]
pub(crate) fn split_position(position: DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}

/// `Instance` in scene.glsl. An instance of all zeros is free.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PackedInstance {
    position_high: Vec3,
    slot_and_faces: u32,
    position_low: Vec3,
    mesh: u32,
    rotation: [f32; 4],
    scale: Vec3,
    material_and_flags: u32,
}

const _: () = assert!(size_of::<PackedInstance>() as u64 == PackedInstance::TEXELS as u64 * TEXEL_BYTES);
const _: () = assert!(MOVING < 1 << FLAG_BITS);
const _: () = assert!(jarvig_core::limits::ENTITIES < 1 << SLOT_BITS);

impl PackedInstance {
    pub const TEXELS: u32 = 4;

    pub fn of(desc: &InstanceDesc) -> Self {
        let (position_high, position_low) = split_position(desc.pose.position);
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        // A terrain has no holes, whatever its texture set has.
        let is_masked = desc.material.alpha == Alpha::Mask && !desc.terrain;
        let flags = flag(desc.cast_shadows, CASTS_SHADOWS)
            | flag(desc.receive_shadows, RECEIVES_SHADOWS)
            | flag(desc.mesh.two_sided, TWO_SIDED)
            | flag(is_masked, MASKED)
            | flag(is_masked && desc.material.is_by_the_metre, CUT_BY_THE_METRE)
            | flag(desc.material.alpha == Alpha::Blend, BLENDED)
            | flag(desc.terrain, TERRAIN);
        Self {
            position_high,
            slot_and_faces: desc.slot.number() | desc.faces.0 << SLOT_BITS,
            position_low,
            mesh: desc.mesh.address,
            rotation: desc.pose.rotation.as_quat().to_array(),
            scale: desc.scale.as_vec3(),
            material_and_flags: desc.material.index << FLAG_BITS | flags,
        }
    }

    #[inline]
    pub fn set_pose(&mut self, pose: Pose) {
        (self.position_high, self.position_low) = split_position(pose.position);
        self.rotation = pose.rotation.as_quat().to_array();
    }

    pub fn set_moving(&mut self, is_moving: bool) {
        self.material_and_flags = self.material_and_flags & !MOVING | if is_moving { MOVING } else { 0 };
    }

    /// Whether it is this instance, but for where that is and whether it is a mover.
    pub fn is_same_but_for_pose(&self, other: &Self) -> bool {
        let fields = |it: &Self| (it.slot_and_faces, it.mesh, it.scale, it.material_and_flags & !MOVING);
        fields(self) == fields(other)
    }

    #[inline]
    pub fn slot(&self) -> Slot {
        Slot::new(self.slot_and_faces & ((1 << SLOT_BITS) - 1))
    }

    #[inline]
    pub fn rotation(&self) -> Quat {
        Quat::from_array(self.rotation)
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.mesh == 0
    }

    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.material_and_flags & flags != 0
    }

    pub fn is_partial(&self) -> bool {
        self.slot_and_faces >> SLOT_BITS != 0
    }

    pub fn material(&self) -> u32 {
        self.material_and_flags >> FLAG_BITS
    }

    #[inline]
    pub fn position(&self) -> DVec3 {
        self.position_high.as_dvec3() + self.position_low.as_dvec3()
    }

    /// The instance with only the fields that affect its shadow, or `None` if it casts none.
    pub fn shadow(&self) -> Option<Self> {
        let kept = if self.has(MASKED | BLENDED) { !RECEIVES_SHADOWS } else { CASTS_SHADOWS | MOVING };
        self.has(CASTS_SHADOWS).then_some(Self { material_and_flags: self.material_and_flags & kept, ..*self })
    }
}

/// The CPU's copy of an instance's bounds and cost. It is needed to remove an instance whose mesh is already gone.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct InstanceBounds {
    /// The middle of its bounds, in its own frame.
    local_center: Vec3,
    local_half_size: Vec3,
    /// From the instance's position to that middle.
    offset: Vec3,
    /// Along the world's axes.
    half_size: Vec3,
    radius: f32,
    pub coarsest_packets: u32,
    pub mesh_serial: u32,
    pub moved_at: FrameNumber,
}

impl InstanceBounds {
    pub fn of(desc: &InstanceDesc) -> Self {
        let mesh = desc.mesh;
        let scale = desc.scale.as_vec3();
        let mut bounds = Self {
            local_center: mesh.center * scale,
            local_half_size: (mesh.half_size * scale).abs(),
            radius: (mesh.half_size * scale).length(),
            coarsest_packets: mesh.coarsest_packets,
            mesh_serial: mesh.serial,
            ..Self::default()
        };
        bounds.turn(desc.pose.rotation.as_quat());
        bounds
    }

    #[inline]
    pub fn turn(&mut self, rotation: Quat) {
        self.offset = rotation * self.local_center;
        self.half_size = Mat3::from_quat(rotation).abs() * self.local_half_size;
    }

    #[inline]
    pub fn sphere(&self, instance: &PackedInstance) -> BoundingSphere {
        (instance.position() + self.offset.as_dvec3(), self.radius)
    }

    #[inline]
    pub fn oriented(&self, pose: Pose) -> OrientedBox {
        let center = pose.transform_point(self.local_center.as_dvec3());
        OrientedBox { center, rotation: pose.rotation.as_quat(), half_size: self.local_half_size }
    }

    /// Its share of the scene's extent.
    #[inline]
    pub fn extent(&self, instance: &PackedInstance) -> Option<Extent> {
        Extent::around(self.sphere(instance).0, self.half_size.as_dvec3()).filter(|_| !instance.is_free())
    }
}
