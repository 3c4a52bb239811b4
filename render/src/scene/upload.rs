//! Uploading the changed records of a buffer. Instances and BVH nodes are both four texels long.

use bytemuck::Pod;
use jarvig_core::internal::task::{map_parts, part_length};

use super::arena::TEXEL_BYTES;
use crate::gpu::{Kernel, Recorder, TexelBuffer, shaders};

const RECORD_TEXELS: u32 = 4;
const RECORD_BYTES: usize = RECORD_TEXELS as usize * TEXEL_BYTES as usize;
/// A longer piece would not fit the allocator's blocks, and a driver takes milliseconds to allocate memory.
const PIECE: usize = 1 << 16;
/// The workgroup size of `shaders/scene/scatter.comp`.
const GROUP_SIZE: u32 = 64;
// Vulkan guarantees 65,535 workgroups.
const _: () = assert!(PIECE as u32 * RECORD_TEXELS / GROUP_SIZE <= 65_535);

/// Writes the records with these numbers into an array that starts at the texel `address`.
pub(super) fn scatter<T: Pod>(
    rec: &mut Recorder,
    target: &TexelBuffer,
    address: u32,
    numbers: &[u32],
    record: impl Fn(u32) -> T + Sync,
) {
    const { assert!(size_of::<T>() == RECORD_BYTES) };
    for numbers in numbers.chunks(PIECE) {
        rec.bind("scatter_target", target);
        rec.uniform("ScatterIndices", numbers);
        rec.uniform_with("ScatterTexels", numbers.len() * RECORD_BYTES, |memory| {
            let length = part_length(numbers.len());
            map_parts(memory.chunks_mut(length * RECORD_BYTES).zip(numbers.chunks(length)), |(memory, numbers)| {
                for (place, &number) in memory.chunks_exact_mut(RECORD_BYTES).zip(numbers) {
                    place.copy_from_slice(bytemuck::bytes_of(&record(number)));
                }
            });
        });
        let texels = numbers.len() as u32 * RECORD_TEXELS;
        let kernel = Kernel::new(&shaders::SCENE_SCATTER_COMP).push(&[texels, address]);
        rec.dispatch(kernel, [texels.div_ceil(GROUP_SIZE), 1, 1]);
    }
}
