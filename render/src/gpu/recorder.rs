//! The list of commands that makes a frame.
//!
//! Nothing is encoded before [`Recorder::submit`], so the new pipelines of a frame compile in parallel. The encoder's
//! unsafe code relies on the range checks that are made here.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;
use jarvig_core::internal::task::lock;

use super::buffer::{HostAccess, HostBuffer};
use super::pipeline::Compilation;
use super::submission::SubmitContext;
use super::{Buffer, Gpu, Image, Kernel, Readback, Sampler, Submission, TexelBuffer, shaders};
use crate::error::{RenderError, Result};

/// The largest alignment that a device may ask of a buffer binding.
const ALIGNMENT: u64 = 256;

/// A resource that can be bound for a shader.
#[derive(Clone)]
pub(crate) enum Resource {
    Buffer { buffer: Buffer, offset: u64, bytes: u64 },
    TexelBuffer(TexelBuffer),
    Image(Image, Option<Sampler>),
    Sampler(Sampler),
}

impl From<&Buffer> for Resource {
    fn from(buffer: &Buffer) -> Self {
        Self::Buffer { buffer: buffer.clone(), offset: 0, bytes: buffer.bytes() }
    }
}

impl From<&TexelBuffer> for Resource {
    fn from(texels: &TexelBuffer) -> Self {
        Self::TexelBuffer(texels.clone())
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

/// Collects commands. Each command sees the writes of all earlier ones. [`Self::submit`] reports any failure.
pub(crate) struct Recorder {
    gpu: Gpu,
    context: SubmitContext,
    commands: Vec<Command>,
    finished: Arc<AtomicBool>,
    failure: Option<RenderError>,
    /// The staging buffer that is being filled.
    staging: HostBuffer,
    staging_bytes_used: u64,
    spare_staging_used: usize,
}

impl Gpu {
    pub(crate) fn recorder(&self) -> Result<Recorder> {
        let context = SubmitContext::take(self)?;
        let staging = context.staging.clone();
        Ok(Recorder {
            gpu: self.clone(),
            context,
            commands: Vec::new(),
            finished: Arc::default(),
            failure: None,
            staging,
            staging_bytes_used: 0,
            spare_staging_used: 0,
        })
    }
}

impl Recorder {
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Binds `resource` for every later shader that declares `name`.
    pub fn bind(&mut self, name: &str, resource: impl Into<Resource>) {
        let number = shaders::BINDINGS.binary_search(&name).unwrap_or_else(|_| panic!("no shader declares {name}"));
        self.commands.push(Command::Bind(number, resource.into()));
    }

    /// Binds a copy of a small value or slice as the uniform or storage block `name`.
    pub fn uniform<T: Bytes + ?Sized>(&mut self, name: &str, value: &T) {
        let data = value.bytes();
        self.uniform_with(name, data.len(), |memory| memory.copy_from_slice(data));
    }

    /// Like [`uniform`](Self::uniform), for `length` bytes that `produce` makes directly in staging memory.
    pub fn uniform_with(&mut self, name: &str, length: usize, produce: impl FnOnce(&mut [u8])) {
        let bytes = length.max(1).next_multiple_of(16);
        if let Some((buffer, offset)) = self.stage(bytes, |memory| produce(&mut memory[..length])) {
            self.bind(name, Resource::Buffer { buffer, offset, bytes: bytes as u64 });
        }
    }

    /// Begins a timed pass. The GPU's time from here to the next call counts under `name`.
    pub fn pass(&mut self, name: &'static str) {
        self.commands.push(Command::Pass(name));
    }

    pub fn dispatch(&mut self, kernel: Kernel, workgroups: [u32; 3]) {
        let limits = self.gpu.limits().max_compute_work_group_count;
        assert!(workgroups.into_iter().zip(limits).all(|(count, limit)| count <= limit), "a dispatch is too large");
        if !workgroups.contains(&0) {
            self.run(kernel, Work::Dispatch(workgroups));
        }
    }

    pub fn dispatch_indirect(&mut self, kernel: Kernel, arguments: &Buffer, offset: u64) {
        assert_arguments_fit::<vk::DispatchIndirectCommand>(arguments, offset);
        self.run(kernel, Work::DispatchIndirect { arguments: arguments.clone(), offset });
    }

    /// Draws into an area of `size` pixels. The viewport reaches `margin` pixels beyond it on every side.
    pub fn draw_indirect(&mut self, kernel: Kernel, size: UVec2, margin: u32, arguments: &Buffer, offset: u64) {
        assert_arguments_fit::<vk::DrawIndirectCommand>(arguments, offset);

        assert!(size.cmpgt(UVec2::ZERO).all(), "a draw has no area");
        self.run(kernel, Work::DrawIndirect { arguments: arguments.clone(), offset, size, margin });
    }

    pub fn write<T: Pod>(&mut self, buffer: &Buffer, offset: u64, values: &[T]) {
        let data = values.bytes();
        self.write_with(buffer, offset, data.len(), |memory| memory.copy_from_slice(data));
    }

    /// Writes `bytes` bytes, which `produce` makes directly in staging memory. That memory is slow to read.
    ///
    /// Writes to one buffer that follow each other at rising offsets become a single command.
    pub fn write_with(&mut self, buffer: &Buffer, offset: u64, bytes: usize, produce: impl FnOnce(&mut [u8])) {
        assert!(offset + bytes as u64 <= buffer.bytes(), "a write lies outside its buffer");
        let Some((from, src_offset)) = self.stage(bytes, produce) else { return };
        if bytes == 0 {
            return;
        }
        let region = vk::BufferCopy { src_offset, dst_offset: offset, size: bytes as u64 };
        if let Some(Command::Transfer(Transfer::Copy { from: source, to, regions })) = self.commands.last_mut()
            && (source.handle(), to.handle()) == (from.handle(), buffer.handle())
            && regions.last().is_some_and(|last| last.dst_offset + last.size <= offset)
        {
            regions.push(region);
            return;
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
        assert_eq!(from.view().format(), to.view().format(), "images of different formats cannot be copied");
        if layers > 0 {
            self.transfer(Transfer::CopyImage { from: from.clone(), from_layer, to: to.clone(), to_layer, layers });
        }
    }

    /// Reads the first `bytes` of a buffer back.
    pub fn read(&mut self, buffer: &Buffer, bytes: u64) -> Readback {
        let readback = self.readback(bytes);
        self.copy(buffer, &readback.host.buffer, readback.bytes as u64);
        readback
    }

    /// Reads the first level of an image back, layer after layer.
    pub fn read_image(&mut self, image: &Image) -> Readback {
        let readback = self.readback(level_bytes(image, 0) * u64::from(image.layers()));
        self.transfer(Transfer::FromImage { from: image.clone(), to: readback.host.buffer.clone() });
        readback
    }

    pub fn submit(self) -> Result<Submission> {
        let injected = lock(&self.gpu.shared.injected_failure).take();
        match self.failure.or(injected) {
            Some(failure) => Err(failure),
            None => Submission::start(self.gpu, self.context, self.commands, self.finished),
        }
    }

    fn run(&mut self, kernel: Kernel, work: Work) {
        let pipeline = self.gpu.shared.pipelines.request(self.gpu.device(), &kernel);
        self.commands.push(Command::Run { pipeline, push: kernel.push, work });
    }

    fn transfer(&mut self, transfer: Transfer) {
        self.commands.push(Command::Transfer(transfer));
    }

    fn readback(&mut self, bytes: u64) -> Readback {
        match self.host_buffer(bytes, HostAccess::Download) {
            Some(host) => Readback { host, bytes: bytes as usize, finished: self.finished.clone() },
            // The recorder has failed, so nothing is submitted and this never finishes.
            None => Readback { host: self.context.staging.clone(), bytes: 0, finished: Arc::default() },
        }
    }

    fn host_buffer(&mut self, bytes: u64, access: HostAccess) -> Option<HostBuffer> {
        match self.gpu.host_buffer(bytes, access) {
            Ok(buffer) => Some(buffer),
            Err(error) => {
                self.failure = Some(error);
                None
            }
        }
    }

    fn more_staging(&mut self) -> Option<HostBuffer> {
        self.spare_staging_used += 1;
        if let Some(spare) = self.context.spare_staging.get(self.spare_staging_used - 1) {
            return Some(spare.clone());
        }
        let new = self.host_buffer(SubmitContext::STAGING_BYTES, HostAccess::Upload)?;
        if self.context.spare_staging.len() < SubmitContext::MAX_SPARE_STAGING {
            self.context.spare_staging.push(new.clone());
        }
        Some(new)
    }

    /// Lets `produce` fill `bytes` bytes of staging memory. Returns the buffer and the offset of those bytes.
    fn stage(&mut self, bytes: usize, produce: impl FnOnce(&mut [u8])) -> Option<(Buffer, u64)> {
        let reserved = (bytes as u64).next_multiple_of(ALIGNMENT);
        let (host, offset) = if reserved > SubmitContext::STAGING_BYTES / 2 {
            (self.host_buffer(reserved, HostAccess::Upload)?, 0)
        } else {
            if self.staging_bytes_used + reserved > SubmitContext::STAGING_BYTES {
                self.staging = self.more_staging()?;
                self.staging_bytes_used = 0;
            }
            let offset = self.staging_bytes_used;
            self.staging_bytes_used += reserved;
            (self.staging.clone(), offset)
        };
        // SAFETY: the buffer is new or belongs to this recorder's context, whose last submission has finished. So
        // neither the GPU nor another recorder uses it, and no other reference to its memory exists.
        let memory = unsafe { host.memory().as_mut() };
        produce(&mut memory[offset as usize..][..bytes]);
        Some((host.buffer, offset))
    }
}

fn assert_arguments_fit<Arguments>(buffer: &Buffer, offset: u64) {
    assert!(offset.is_multiple_of(4), "indirect arguments are not aligned");
    assert!(offset + size_of::<Arguments>() as u64 <= buffer.bytes(), "indirect arguments lie outside their buffer");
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
