//! The structs of sun.glsl.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::MAX_CASCADES;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(in crate::lighting) struct Cascade {
    pub sphere: Vec4,
    pub map: Vec4,
    pub tile: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::lighting) struct Sun {
    pub to_light: Vec3,
    pub cascade_count: u32,
    pub color: Vec4,
    pub right: Vec4,
    pub up: Vec4,
    pub shadow_params: Vec4,
    pub cascades: [Cascade; MAX_CASCADES as usize],
}
