//! The list of commands that makes a frame.
//!
//! Nothing reaches Vulkan before [`Recorder::submit`], so the new pipelines of a frame compile side by side.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use super::buffer::{HostAccess, HostBuffer};
use super::pipeline::Compilation;
use super::submission::Slot;
use super::{Buffer, Gpu, Image, Kernel, Readback, Sampler, Submission, Texels, shaders};
use crate::error::{RenderError, Result};
use crate::sync::lock;

/// The largest alignment that a device may ask of a buffer binding.
const ALIGNMENT: u64 = 256;

/// Something that a shader can name.
#[derive(Clone)]
pub(crate) enum Resource {
    Buffer { buffer: Buffer, offset: u64, bytes: u64 },
    Texels(Texels),
    Image(Image, Option<Sampler>),
    Sampler(Sampler),
}

impl From<&Buffer> for Resource {
    fn from(buffer: &Buffer) -> Self {
        Self::Buffer { buffer: buffer.clone(), offset: 0, bytes: buffer.bytes() }
    }
}

impl From<&Texels> for Resource {
    fn from(texels: &Texels) -> Self {
        Self::Texels(texels.clone())
    }
}

impl From<&Image> for Resource {
    fn from(image: &Image) -> Self {
        Self::Image(image.clone(), None)
    }
}

impl From<&Sampler> for Resource {
    fn from(sampler: &Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

pub(super) enum Command {
    Bind(usize, Resource),
    Pass(&'static str),
    Run { pipeline: Arc<Compilation>, push: Vec<u8>, work: Work },
    Transfer(Transfer),
}

pub(super) enum Work {
    Dispatch([u32; 3]),
    DispatchIndirect { arguments: Buffer, offset: u64 },
    DrawIndirect { arguments: Buffer, offset: u64, size: UVec2, margin: u32 },
}

pub(super) enum Transfer {
    Fill { buffer: Buffer, word: u32 },
    Copy { from: Buffer, to: Buffer, regions: Vec<vk::BufferCopy> },
    ToImage { from: Buffer, offset: u64, to: Image, mip: u32, layer: u32 },
    FromImage { from: Image, to: Buffer },
    Clear { image: Image, color: [f32; 4] },
    CopyImage { from: Image, from_layer: u32, to: Image, to_layer: u32, layers: u32 },
}

/// Collects commands. Each sees all that the ones before it wrote. A failure is reported by [`Self::submit`].
pub(crate) struct Recorder {
    gpu: Gpu,
    slot: Slot,
    commands: Vec<Command>,
    finished: Arc<AtomicBool>,
    failure: Option<RenderError>,
    /// The host buffer that is being filled, and how much of it is used.
    staging: (HostBuffer, u64),
    spare_staging_used: usize,
}

impl Gpu {
    pub(crate) fn recorder(&self) -> Result<Recorder> {
        let slot = Slot::take(self)?;
        let staging = (slot.staging.clone(), 0);
        Ok(Recorder {
            gpu: self.clone(),
            slot,
            commands: Vec::new(),
            finished: Arc::default(),
            failure: None,
            staging,
            spare_staging_used: 0,
        })
    }
}

impl Recorder {
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Gives `resource` to every later shader that declares `name`.
    pub fn bind(&mut self, name: &str, resource: impl Into<Resource>) {
        let number = shaders::BINDINGS.binary_search(&name).unwrap_or_else(|_| panic!("no shader declares {name}"));
        self.commands.push(Command::Bind(number, resource.into()));
    }

    /// Binds a copy of a small value or slice as the uniform or storage block `name`.
    pub fn uniform<T: Bytes + ?Sized>(&mut self, name: &str, value: &T) {
        let data = value.bytes();
        let bytes = data.len().max(1).next_multiple_of(16);
        if let Some((buffer, offset)) = self.stage(bytes, |memory| memory[..data.len()].copy_from_slice(data)) {
            self.bind(name, Resource::Buffer { buffer, offset, bytes: bytes as u64 });
        }
    }

    /// Counts the GPU's time from here to the next call under `name`.
    pub fn pass(&mut self, name: &'static str) {
        self.commands.push(Command::Pass(name));
    }

    pub fn dispatch(&mut self, kernel: Kernel, workgroups: [u32; 3]) {
        if !workgroups.contains(&0) {
            self.run(kernel, Work::Dispatch(workgroups));
        }
    }

    pub fn dispatch_indirect(&mut self, kernel: Kernel, arguments: &Buffer, offset: u64) {
        self.run(kernel, Work::DispatchIndirect { arguments: arguments.clone(), offset });
    }

    /// Draws into an area of `size` pixels. The viewport reaches `margin` pixels beyond it on every side.
    pub fn draw_indirect(&mut self, kernel: Kernel, size: UVec2, margin: u32, arguments: &Buffer, offset: u64) {
        self.run(kernel, Work::DrawIndirect { arguments: arguments.clone(), offset, size, margin });
    }

    pub fn write<T: Pod>(&mut self, buffer: &Buffer, offset: u64, values: &[T]) {
        let data = values.bytes();
        self.write_with(buffer, offset, data.len(), |memory| memory.copy_from_slice(data));
    }

    /// Writes `bytes` that `produce` makes directly in upload memory, which is slow to read.
    ///
    /// Writes to one buffer that follow each other at rising offsets become a single command.
    pub fn write_with(&mut self, buffer: &Buffer, offset: u64, bytes: usize, produce: impl FnOnce(&mut [u8])) {
        assert!(offset + bytes as u64 <= buffer.bytes(), "a write lies outside its buffer");
        let Some((from, src_offset)) = self.stage(bytes, produce).filter(|_| bytes > 0) else { return };
        let region = vk::BufferCopy { src_offset, dst_offset: offset, size: bytes as u64 };
        if let Some(Command::Transfer(Transfer::Copy { from: source, to, regions })) = self.commands.last_mut()
            && (source.handle(), to.handle()) == (from.handle(), buffer.handle())
            && regions.last().is_some_and(|last| last.dst_offset + last.size <= offset)
        {
            return regions.push(region);
        }
        self.transfer(Transfer::Copy { from, to: buffer.clone(), regions: vec![region] });
    }

    pub fn fill(&mut self, buffer: &Buffer, word: u32) {
        self.transfer(Transfer::Fill { buffer: buffer.clone(), word });
    }

    /// Copies the first `bytes` of one buffer to the start of another.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, bytes: u64) {
        assert!(bytes <= from.bytes().min(to.bytes()), "a copy lies outside its buffers");
        if bytes > 0 {
            let regions = vec![vk::BufferCopy { src_offset: 0, dst_offset: 0, size: bytes }];
            self.transfer(Transfer::Copy { from: from.clone(), to: to.clone(), regions });
        }
    }

    /// Writes one whole level of one layer, from tightly packed rows.
    pub fn write_image(&mut self, image: &Image, mip: u32, layer: u32, texels: &[u8]) {
        assert!(mip < image.mips() && layer < image.layers(), "no such level or layer");
        assert_eq!(texels.len() as u64, level_bytes(image, mip), "the texels do not fill the level");
        if let Some((from, offset)) = self.stage(texels.len(), |memory| memory.copy_from_slice(texels)) {
            self.transfer(Transfer::ToImage { from, offset, to: image.clone(), mip, layer });
        }
    }

    pub fn clear_image(&mut self, image: &Image, color: [f32; 4]) {
        self.transfer(Transfer::Clear { image: image.clone(), color });
    }

    /// Copies layers between images of one size, with all the levels that both have.
    pub fn copy_image(&mut self, from: &Image, from_layer: u32, to: &Image, to_layer: u32, layers: u32) {
        assert!(from_layer + layers <= from.layers() && to_layer + layers <= to.layers(), "no such layer");
        assert_eq!(from.size(), to.size(), "images of different sizes cannot be copied");
        if layers > 0 {
            self.transfer(Transfer::CopyImage { from: from.clone(), from_layer, to: to.clone(), to_layer, layers });
        }
    }

    /// Reads the first `bytes` of a buffer back.
    pub fn read(&mut self, buffer: &Buffer, bytes: u64) -> Readback {
        let readback = self.readback(bytes);
        self.copy(buffer, &readback.buffer.0, readback.bytes as u64);
        readback
    }

    /// Reads the first level of an image back, layer after layer.
    pub fn read_image(&mut self, image: &Image) -> Readback {
        let readback = self.readback(level_bytes(image, 0) * u64::from(image.layers()));
        self.transfer(Transfer::FromImage { from: image.clone(), to: readback.buffer.0.clone() });
        readback
    }

    pub fn submit(self) -> Result<Submission> {
        let planted = lock(&self.gpu.0.planted_failure).take();
        match self.failure.or(planted) {
            Some(failure) => Err(failure),
            None => Submission::start(self.gpu, self.slot, self.commands, self.finished),
        }
    }

    fn run(&mut self, kernel: Kernel, work: Work) {
        let pipeline = self.gpu.0.pipelines.request(self.gpu.device(), &kernel);
        self.commands.push(Command::Run { pipeline, push: kernel.push, work });
    }

    fn transfer(&mut self, transfer: Transfer) {
        self.commands.push(Command::Transfer(transfer));
    }

    fn readback(&mut self, bytes: u64) -> Readback {
        match self.host_buffer(bytes, HostAccess::Download) {
            Some(buffer) => Readback { buffer, bytes: bytes as usize, finished: self.finished.clone() },
            // The recorder has failed, so nothing is submitted and this never finishes.
            None => Readback { buffer: self.slot.staging.clone(), bytes: 0, finished: Arc::default() },
        }
    }

    fn host_buffer(&mut self, bytes: u64, access: HostAccess) -> Option<HostBuffer> {
        self.gpu.host_buffer(bytes, access).map_err(|error| self.failure = Some(error)).ok()
    }

    fn more_staging(&mut self) -> Option<HostBuffer> {
        self.spare_staging_used += 1;
        if let Some(spare) = self.slot.spare_staging.get(self.spare_staging_used - 1) {
            return Some(spare.clone());
        }
        let new = self.host_buffer(Slot::STAGING_BYTES, HostAccess::Upload)?;
        if self.slot.spare_staging.len() < Slot::MOST_SPARE_STAGING {
            self.slot.spare_staging.push(new.clone());
        }
        Some(new)
    }

    /// Has `produce` fill `bytes` of memory that the GPU can read, and says where they lie.
    fn stage(&mut self, bytes: usize, produce: impl FnOnce(&mut [u8])) -> Option<(Buffer, u64)> {
        let reserved = (bytes as u64).next_multiple_of(ALIGNMENT);
        let (buffer, offset) = if reserved > Slot::STAGING_BYTES / 2 {
            (self.host_buffer(reserved, HostAccess::Upload)?, 0)
        } else {
            if self.staging.1 + reserved > Slot::STAGING_BYTES {
                self.staging = (self.more_staging()?, 0);
            }
            self.staging.1 += reserved;
            (self.staging.0.clone(), self.staging.1 - reserved)
        };
        // SAFETY: the buffer is new or belongs to our idle slot, so neither the GPU nor another recorder uses it.
        let memory = unsafe { buffer.memory().as_mut() };
        produce(&mut memory[offset as usize..][..bytes]);
        Some((buffer.0, offset))
    }
}

fn level_bytes(image: &Image, mip: u32) -> u64 {
    let format = image.view().format();
    let blocks = image.extent(mip).into_iter().zip(format.block_extent()).map(|(side, block)| side.div_ceil(block));
    blocks.map(u64::from).product::<u64>() * format.block_size()
}

/// A plain value, or a slice of them.
pub(crate) trait Bytes {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod> Bytes for T {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

impl<T: Pod> Bytes for [T] {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}
