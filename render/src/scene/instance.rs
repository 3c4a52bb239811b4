//! One mesh in one place, as the shaders read it. `shaders/scene/scene.glsl` has the other half.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use jarvig_core::Pose;
use jarvig_core::internal::scene::Slot;

use super::MeshHandle;
use crate::textures::{Alpha, MaterialSlot};

const CASTS_SHADOWS: u32 = 1;
const RECEIVES_SHADOWS: u32 = 2;
const TWO_SIDED: u32 = 4;
pub(super) const MASKED: u32 = 8;
pub(super) const BLENDED: u32 = 16;
const TERRAIN: u32 = 32;
const FLAG_BITS: u32 = 8;

/// Single precision cannot do sums with positions beyond this.
pub(crate) const FARTHEST_M: f64 = 1e30;

/// What to draw, and where.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub mesh: MeshHandle,
    pub pose: Pose,
    pub scale: DVec3,
    pub material: MaterialSlot,
    /// Its entity's slot, which picking, hiding and outlining go by.
    pub slot: Slot,
    pub cast_shadows: bool,
    pub receive_shadows: bool,
    /// The terrain grid and the brush ring are drawn on it.
    pub terrain: bool,
}

/// Two floats that add up to a double, to about 48 bits. The camera's are subtracted from an instance's on the GPU,
/// so moving the camera uploads nothing.
pub(crate) fn split(position: DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}

/// All zeros is a free instance.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packed {
    position_high: Vec3,
    slot: u32,
    position_low: Vec3,
    mesh: u32,
    rotation: [f32; 4],
    scale: Vec3,
    material_and_flags: u32,
}

impl Packed {
    pub const TEXELS: u32 = 4;

    pub fn of(placement: &Placement) -> Self {
        let (position_high, position_low) = split(placement.pose.position);
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        let flags = flag(placement.cast_shadows, CASTS_SHADOWS)
            | flag(placement.receive_shadows, RECEIVES_SHADOWS)
            | flag(placement.mesh.two_sided, TWO_SIDED)
            | flag(placement.material.alpha == Alpha::Mask, MASKED)
            | flag(placement.material.alpha == Alpha::Blend, BLENDED)
            | flag(placement.terrain, TERRAIN);
        Self {
            position_high,
            slot: placement.slot.number(),
            position_low,
            mesh: placement.mesh.address,
            rotation: placement.pose.rotation.as_quat().to_array(),
            scale: placement.scale.as_vec3(),
            material_and_flags: placement.material.index << FLAG_BITS | flags,
        }
    }

    pub fn is_free(&self) -> bool {
        self.mesh == 0
    }

    pub fn has(&self, flags: u32) -> bool {
        self.material_and_flags & flags != 0
    }

    pub fn material(&self) -> u32 {
        self.material_and_flags >> FLAG_BITS
    }

    pub fn position(&self) -> DVec3 {
        self.position_high.as_dvec3() + self.position_low.as_dvec3()
    }

    /// All that decides its shadow, if it casts one.
    pub fn shadow(&self) -> Option<Self> {
        let kept = if self.has(MASKED | BLENDED) { !RECEIVES_SHADOWS } else { CASTS_SHADOWS };
        self.has(CASTS_SHADOWS).then_some(Self { material_and_flags: self.material_and_flags & kept, ..*self })
    }
}

/// What the CPU remembers of an instance's mesh, to account for the instance after that mesh has gone.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Footprint {
    /// From the instance's position to the middle of its bounds.
    pub offset: Vec3,
    pub radius: f32,
    pub coarsest_packets: u32,
    pub mesh_serial: u32,
}

impl Footprint {
    pub fn of(placement: &Placement) -> Self {
        let (mesh, scale) = (placement.mesh, placement.scale.as_vec3());
        Self {
            offset: placement.pose.rotation.as_quat() * (mesh.center * scale),
            radius: (mesh.half_size * scale).length(),
            coarsest_packets: mesh.coarsest_packets,
            mesh_serial: mesh.serial,
        }
    }
}
