//! Picking: reading from the visibility buffer which entities some pixels show.

use glam::{DVec3, UVec2, Vec3};
use jarvig_core::EntityUuid;
use jarvig_core::internal::scene::Slot;

use crate::error::Result;
use crate::gpu::{Gpu, Kernel, pixel_groups, shaders};
use crate::scene::GpuScene;
use crate::visibility::Visibility;

/// The result starts with a position and a normal, of four words each. One bit for each entity slot follows.
const HEADER_WORDS: usize = 8;

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The entity.
    pub entity: EntityUuid,
    /// The point of its surface, in the world.
    pub position: DVec3,
    /// The normal of the triangle there, on the side that is seen.
    pub normal: Vec3,
}

#[derive(Default)]
pub(crate) struct Picked {
    pub slots: Vec<Slot>,
    /// The position and normal are those of the first pixel.
    pub position: DVec3,
    pub normal: Vec3,
}

/// Reads the pixels from `first` to `last` of the camera's last frame. Every entity's slot is below `slot_count`.
pub(crate) fn pick(
    gpu: &Gpu,
    scene: &GpuScene,
    visibility: &Visibility,
    slot_count: u32,
    [first, last]: [UVec2; 2],
) -> Result<Picked> {
    debug_assert!(first.cmple(last).all());
    let buffer = gpu.buffer(4 * (HEADER_WORDS as u64 + u64::from(slot_count.div_ceil(32))))?;
    let answer = gpu.run(|rec| {
        let camera = visibility.bind_camera(rec, scene, None)?;
        rec.fill(&buffer, 0);
        rec.bind("Picked", &buffer);
        rec.dispatch(Kernel::new(&shaders::OVERLAY_PICK_COMP).push(&[first, last]), pixel_groups(last - first + 1));
        Some((camera.origin, rec.read(&buffer, buffer.bytes())))
    })?;
    let Some((origin, readback)) = answer else { return Ok(Picked::default()) };
    let Some(words) = readback.get::<u32>() else { return Ok(Picked::default()) };
    let (header, bits) = words.split_at(HEADER_WORDS);
    let header: &[f32] = bytemuck::cast_slice(header);
    let marked = (0..).zip(bits).filter(|&(_, &word)| word != 0);
    let slots = marked
        .flat_map(|(index, word)| (0..32).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 32 * index + bit));
    Ok(Picked {
        slots: slots.map(Slot::new).collect(),
        position: origin + Vec3::from_slice(header).as_dvec3(),
        normal: Vec3::from_slice(&header[4..]),
    })
}
