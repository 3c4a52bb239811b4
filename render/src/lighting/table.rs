//! A texel buffer that is written whole. Lavapipe reads these much faster than storage buffers.

use bytemuck::Pod;
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Gpu, Recorder, TexelBuffer};

const SMALLEST_BYTES: u64 = 4096;

pub(super) struct TexelTable {
    name: &'static str,
    format: Format,
    texels: TexelBuffer,
}

impl TexelTable {
    /// `name` is what shaders call it.
    pub fn new(gpu: &Gpu, name: &'static str, format: Format) -> Result<Self> {
        Ok(Self { name, format, texels: gpu.buffer(SMALLEST_BYTES)?.texels(format)? })
    }

    pub fn replace<T: Pod>(&mut self, rec: &mut Recorder, values: &[T]) -> Result<()> {
        let bytes = (size_of_val(values) as u64).next_power_of_two().max(SMALLEST_BYTES);
        if bytes != self.bytes() {
            self.texels = rec.gpu().buffer(bytes)?.texels(self.format)?;
        }
        rec.write(self.texels.buffer(), 0, values);
        Ok(())
    }

    pub fn bind(&self, rec: &mut Recorder) {
        rec.bind(self.name, &self.texels);
    }

    pub fn bytes(&self) -> u64 {
        self.texels.buffer().bytes()
    }
}
