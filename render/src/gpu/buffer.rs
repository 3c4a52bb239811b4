//! Buffers: on the device, and in memory that the CPU writes or reads.

use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use vulkano::VulkanObject;
use vulkano::buffer::view::{BufferView, BufferViewCreateInfo};
use vulkano::buffer::{BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::device::{Device, DeviceProperties};
use vulkano::format::Format;
use vulkano::memory::MemoryPropertyFlags;
use vulkano::memory::allocator::{
    AllocationCreateInfo, GenericMemoryAllocatorCreateInfo, MemoryTypeFilter, StandardMemoryAllocator,
};

use super::{Allocation, Gpu, limits};
use crate::error::Result;

/// The allocator never frees a block, so blocks are small. A large resource gets a dedicated allocation, which is
/// freed.
const BLOCK_BYTES: u64 = 16 << 20;

pub(super) fn allocator(device: &Arc<Device>) -> StandardMemoryAllocator {
    let types = &device.physical_device().memory_properties().memory_types;
    let special = MemoryPropertyFlags::LAZILY_ALLOCATED
        | MemoryPropertyFlags::PROTECTED
        | MemoryPropertyFlags::DEVICE_COHERENT
        | MemoryPropertyFlags::RDMA_CAPABLE;
    let ordinary = types.iter().enumerate().filter(|(_, kind)| !kind.property_flags.intersects(special));
    let create_info = GenericMemoryAllocatorCreateInfo {
        block_sizes: &vec![BLOCK_BYTES; types.len()],
        memory_type_bits: ordinary.map(|(index, _)| 1 << index).sum(),
        ..GenericMemoryAllocatorCreateInfo::default()
    };
    StandardMemoryAllocator::new(device.clone(), create_info)
}

/// Rounds up the size of a growing buffer by at most a quarter. The steps are geometric, so regrowing is rare.
pub(crate) fn with_headroom(size: u64) -> u64 {
    size.next_multiple_of(1 << (size.max(4).ilog2() - 2))
}

/// A buffer with every usage flag that the renderer needs. Clones share it.
#[derive(Clone)]
pub(crate) struct Buffer {
    shared: Arc<SharedBuffer>,
}

struct SharedBuffer {
    memory: Subbuffer<[u8]>,
    limits: Arc<DeviceProperties>,
    _allocation: Allocation,
}

impl Buffer {
    fn new(gpu: &Gpu, memory: Subbuffer<[u8]>, allocation: Allocation) -> Self {
        Self { shared: Arc::new(SharedBuffer { memory, limits: gpu.shared.limits.clone(), _allocation: allocation }) }
    }

    pub fn bytes(&self) -> u64 {
        self.shared.memory.size()
    }

    /// The buffer as a `samplerBuffer` or an `imageBuffer`. That form may exceed the range of a storage buffer.
    pub fn texels(&self, format: Format) -> Result<TexelBuffer> {
        let device = &self.shared.limits;
        let count = self.bytes() / format.block_size();
        limits::check(&device.device_name, "texels in a buffer", count, device.max_texel_buffer_elements.into())?;
        let whole_texels = self.shared.memory.clone().slice(..self.bytes() - self.bytes() % format.block_size());
        let view = BufferView::new(whole_texels, BufferViewCreateInfo { format, ..BufferViewCreateInfo::default() })?;
        Ok(TexelBuffer { view, buffer: self.clone() })
    }

    pub(super) fn handle(&self) -> ash::vk::Buffer {
        self.shared.memory.buffer().handle()
    }
}

/// A buffer seen as texels of one format.
#[derive(Clone)]
pub(crate) struct TexelBuffer {
    pub(super) view: Arc<BufferView>,
    buffer: Buffer,
}

impl TexelBuffer {
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }
}

/// What a host buffer is for.
#[derive(Clone, Copy)]
pub(super) enum HostAccess {
    /// Small data that shaders read directly, with no copy.
    Constants,
    Upload,
    Download,
}

/// A mapped, coherent buffer. It is scratch memory, so it does not count as allocated.
#[derive(Clone)]
pub(super) struct HostBuffer {
    pub buffer: Buffer,
}

impl HostBuffer {
    pub fn memory(&self) -> NonNull<[u8]> {
        self.buffer.shared.memory.mapped_slice().expect("host buffers are mapped")
    }
}

/// Set once a submission is known to have finished, to the milliseconds of each pass that was timed.
pub(super) type Finished = Arc<OnceLock<Vec<(&'static str, f64)>>>;

/// Data that a submission copies from the GPU to the CPU.
pub(crate) struct Readback {
    pub(super) host: HostBuffer,
    pub(super) bytes: usize,
    pub(super) finished: Finished,
}

impl Readback {
    /// The data, or `None` until its submission is known to have finished.
    pub fn get<T: Pod>(&self) -> Option<Vec<T>> {
        self.finished.get()?;
        // SAFETY: the only command that writes this buffer has finished, and the memory is coherent.
        let bytes = unsafe { &self.host.memory().as_ref()[..self.bytes] };
        let mut values = vec![T::zeroed(); self.bytes / size_of::<T>()];
        let target: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        target.copy_from_slice(&bytes[..target.len()]);
        Some(values)
    }

    /// The time of a pass of the same submission. `None` until then too, and on a device with no timestamps.
    pub fn pass_ms(&self, pass: &str) -> Option<f64> {
        self.finished.get()?.iter().find(|(name, _)| *name == pass).map(|&(_, ms)| ms)
    }
}

impl Gpu {
    /// A buffer on the device, of at least 16 bytes. Its contents are undefined.
    pub(crate) fn buffer(&self, bytes: u64) -> Result<Buffer> {
        let memory = self.allocate(bytes, MemoryTypeFilter::PREFER_DEVICE)?;
        let allocation = self.count_allocation(memory.size());
        Ok(Buffer::new(self, memory, allocation))
    }

    pub(super) fn host_buffer(&self, bytes: u64, access: HostAccess) -> Result<HostBuffer> {
        let mut filter = match access {
            HostAccess::Constants => MemoryTypeFilter::PREFER_DEVICE | MemoryTypeFilter::HOST_SEQUENTIAL_WRITE,
            HostAccess::Upload => MemoryTypeFilter::PREFER_HOST | MemoryTypeFilter::HOST_SEQUENTIAL_WRITE,
            HostAccess::Download => MemoryTypeFilter::PREFER_HOST | MemoryTypeFilter::HOST_RANDOM_ACCESS,
        };
        filter.required_flags |= MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.allocate(bytes, filter)?;
        Ok(HostBuffer { buffer: Buffer::new(self, memory, self.count_allocation(0)) })
    }

    fn allocate(&self, bytes: u64, memory_type_filter: MemoryTypeFilter) -> Result<Subbuffer<[u8]>> {
        self.check_buffer(bytes)?;
        let usage = BufferUsage::TRANSFER_SRC
            | BufferUsage::TRANSFER_DST
            | BufferUsage::UNIFORM_BUFFER
            | BufferUsage::STORAGE_BUFFER
            | BufferUsage::UNIFORM_TEXEL_BUFFER
            | BufferUsage::STORAGE_TEXEL_BUFFER
            | BufferUsage::INDIRECT_BUFFER;
        Ok(vulkano::buffer::Buffer::new_slice(
            self.allocator().clone(),
            BufferCreateInfo { usage, ..BufferCreateInfo::default() },
            AllocationCreateInfo { memory_type_filter, ..AllocationCreateInfo::default() },
            bytes.max(16).next_multiple_of(4),
        )?)
    }
}
