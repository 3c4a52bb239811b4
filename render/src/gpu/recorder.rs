//! The list of commands that makes a frame.
//!
//! Nothing is encoded before [`Recorder::submit`], so the new pipelines of a frame compile in parallel. The encoder's
//! unsafe code relies on the range checks that are made here.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;
use jarvig_core::internal::task::lock;

use super::buffer::{Finished, HostAccess, HostBuffer};
use super::pipeline::Compilation;
use super::split::{Part, PassCosts, Splitter};
use super::submission::SubmitContext;
use super::{Buffer, Gpu, Image, Kernel, Readback, Sampler, Submission, TexelBuffer, shaders};
use crate::error::{RenderError, Result};

/// The largest alignment that a device may ask of a buffer binding.
const ALIGNMENT: u64 = 256;

// Guesses, as `split` describes them, for work whose caller makes none.
const COMMAND_MS: f64 = 3e-3;
const MS_PER_WORKGROUP: f64 = 5e-6;
/// Most copies cross the bus.
const MS_PER_COPIED_BYTE: f64 = 5e-8;
const MS_PER_FILLED_BYTE: f64 = 1e-9;

/// A band of fewer workgroups would leave a card idle, and end no sooner.
const LEAST_BAND_WORKGROUPS: u32 = 256;
/// A longer copy is made in pieces.
const LONGEST_COPY_BYTES: u64 = 64 << 20;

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
    /// A span ends, and the next begins.
    Timestamp,
    /// A submission ends, and the next begins.
    Split,
    Run {
        pipeline: Arc<Compilation>,
        push: Vec<u8>,
        work: Work,
    },
    Transfer(Transfer),
}

pub(super) enum Work {
    Dispatch { first_row: u32, workgroups: [u32; 3] },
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

impl Transfer {
    fn guess_ms(&self) -> f64 {
        let (bytes, ms_per_byte) = match self {
            Self::Fill { buffer, .. } => (buffer.bytes(), MS_PER_FILLED_BYTE),
            Self::Copy { regions, .. } => (regions.iter().map(|region| region.size).sum(), MS_PER_COPIED_BYTE),
            Self::ToImage { to, mip, .. } => (level_bytes(to, *mip), MS_PER_COPIED_BYTE),
            Self::FromImage { to, .. } => (to.bytes(), MS_PER_COPIED_BYTE),
            Self::Clear { image, .. } | Self::CopyImage { from: image, .. } => (image.bytes(), MS_PER_FILLED_BYTE),
        };
        COMMAND_MS + bytes as f64 * ms_per_byte
    }
}

/// Collects commands. Each command sees the writes of all earlier ones. [`Self::submit`] reports any failure.
pub(crate) struct Recorder {
    gpu: Gpu,
    context: SubmitContext,
    commands: Vec<Command>,
    splitter: Splitter,
    /// The commands of a [`Part`] are being recorded, and share a submission.
    is_in_part: bool,
    finished: Finished,
    failure: Option<RenderError>,
    /// The staging buffer that is being filled.
    staging: HostBuffer,
    staging_bytes_used: u64,
    spare_staging_used: usize,
}

impl Gpu {
    pub(crate) fn recorder(&self) -> Result<Recorder> {
        self.recorder_within(self.submission_ms(), &PassCosts::default())
    }

    /// A recorder whose submissions are each expected to take at most `budget_ms`, going by `costs`.
    pub(crate) fn recorder_within(&self, budget_ms: f64, costs: &PassCosts) -> Result<Recorder> {
        let context = SubmitContext::take(self)?;
        let staging = context.staging.clone();
        Ok(Recorder {
            gpu: self.clone(),
            context,
            commands: Vec::new(),
            splitter: Splitter::new(costs.clone(), budget_ms),
            is_in_part: false,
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
        if self.splitter.begin_pass(name) {
            self.commands.push(Command::Timestamp);
        }
    }

    /// Times what follows in this pass apart from the rest, for work whose guess is off by a factor of its own.
    pub fn kind_of_work(&mut self, kind: &'static str) {
        if self.splitter.begin_kind(kind) {
            self.commands.push(Command::Timestamp);
        }
    }

    /// Records work that may be long, in as many equal parts as the budget needs, up to `most`. `guess_ms` is its time
    /// in a demanding level on a fast card. A submission may end between parts, but not within one.
    pub fn in_parts(&mut self, guess_ms: f64, most: u32, mut record: impl FnMut(&mut Self, Part)) {
        let count = self.splitter.parts(guess_ms, most);
        for index in 0..count {
            self.expect(guess_ms / f64::from(count));
            let was_in_part = std::mem::replace(&mut self.is_in_part, true);
            record(self, Part { index, count });
            self.is_in_part = was_in_part;
        }
    }

    /// For a shader that does little in each thread.
    pub fn dispatch(&mut self, kernel: Kernel, workgroups: [u32; 3]) {
        self.assert_dispatch_fits(workgroups);
        if !workgroups.contains(&0) {
            self.run(kernel, Work::Dispatch { first_row: 0, workgroups });
        }
    }

    /// Divides a long dispatch into bands of whole rows of workgroups. The shader must not read `gl_NumWorkGroups`.
    pub fn dispatch_in_bands(&mut self, mut kernel: Kernel, workgroups: [u32; 3], ms_per_workgroup: f64) {
        self.assert_dispatch_fits(workgroups);
        if workgroups.contains(&0) {
            return;
        }
        kernel.allows_base = true;
        let [columns, rows, depth] = workgroups;
        let most = rows.min(count(workgroups) as u32 / LEAST_BAND_WORKGROUPS);
        self.in_parts(count(workgroups) * ms_per_workgroup, most, |rec, part| {
            let band = part.of(rows);
            let workgroups = [columns, band.len() as u32, depth];
            rec.run(kernel.clone(), Work::Dispatch { first_row: band.start, workgroups });
        });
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
            self.splitter.add(bytes as f64 * MS_PER_COPIED_BYTE);
            return;
        }
        self.copy_region(&from, buffer, region);
    }

    pub fn fill(&mut self, buffer: &Buffer, word: u32) {
        self.transfer(Transfer::Fill { buffer: buffer.clone(), word });
    }

    /// Copies the first `bytes` of one buffer to the start of another.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, bytes: u64) {
        assert!(bytes <= from.bytes().min(to.bytes()), "a copy lies outside its buffers");
        self.copy_region(from, to, vk::BufferCopy { src_offset: 0, dst_offset: 0, size: bytes });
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
            None => Submission::start(self.gpu, self.context, self.commands, self.splitter, self.finished),
        }
    }

    fn expect(&mut self, guess_ms: f64) {
        if self.is_in_part {
            self.splitter.add(guess_ms);
        } else if self.splitter.make_room(guess_ms) {
            self.commands.push(Command::Split);
        }
    }

    fn run(&mut self, kernel: Kernel, work: Work) {
        let workgroups = match work {
            Work::Dispatch { workgroups, .. } => count(workgroups),
            Work::DispatchIndirect { .. } | Work::DrawIndirect { .. } => 0.0,
        };
        self.expect(COMMAND_MS + workgroups * MS_PER_WORKGROUP);
        let pipeline = self.gpu.shared.pipelines.request(self.gpu.device(), &kernel);
        self.commands.push(Command::Run { pipeline, push: kernel.push, work });
    }

    fn copy_region(&mut self, from: &Buffer, to: &Buffer, whole: vk::BufferCopy) {
        for start in (0..whole.size).step_by(LONGEST_COPY_BYTES as usize) {
            let region = vk::BufferCopy {
                src_offset: whole.src_offset + start,
                dst_offset: whole.dst_offset + start,
                size: (whole.size - start).min(LONGEST_COPY_BYTES),
            };
            self.transfer(Transfer::Copy { from: from.clone(), to: to.clone(), regions: vec![region] });
        }
    }

    fn assert_dispatch_fits(&self, workgroups: [u32; 3]) {
        let limits = self.gpu.limits().max_compute_work_group_count;
        assert!(workgroups.into_iter().zip(limits).all(|(count, limit)| count <= limit), "a dispatch is too large");
    }

    fn transfer(&mut self, transfer: Transfer) {
        self.expect(transfer.guess_ms());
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

fn count(workgroups: [u32; 3]) -> f64 {
    workgroups.into_iter().map(f64::from).product()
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
