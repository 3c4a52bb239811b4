//! A thin layer over Vulkan: buffers, images, and a recorder that binds by name.
//!
//! vulkano creates and owns every object. Commands are recorded raw, with a full barrier between any two and every
//! image in the general layout. A frame is a few dozen large dispatches, each needing the one before, so finer
//! tracking would cost CPU time and win nothing.

mod buffer;
mod device;
mod encoder;
mod image;
mod pipeline;
mod recorder;
mod submission;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use vulkano::device::physical::PhysicalDeviceType;
use vulkano::device::{Device, DeviceProperties, Queue};
use vulkano::instance::Instance;
use vulkano::memory::allocator::StandardMemoryAllocator;

pub(crate) use self::buffer::{Buffer, Readback, Texels, with_headroom};
pub use self::device::{DeviceOptions, Presentation};
pub(crate) use self::image::{Image, ImageSpec, Sampler};
pub(crate) use self::pipeline::{Kernel, Shader, pixel_groups};
pub(crate) use self::recorder::{Recorder, Resource};
pub(crate) use self::submission::Submission;
use crate::error::{RenderError, Result};
use crate::sync::lock;

/// Every shader under `shaders/`, compiled by the build script.
pub(crate) mod shaders {
    use crate::gpu::Shader;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// A Vulkan device with its one queue and its pipelines. Clones share them.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    pipelines: pipeline::Pipelines,
    idle_slots: Mutex<Vec<submission::Slot>>,
    /// Images that the next submission brings into the general layout. Held while submitting, so that no
    /// other thread's commands can reach the queue before that.
    new_images: Mutex<Vec<Weak<vulkano::image::Image>>>,
    planted_failure: Mutex<Option<RenderError>>,
    allocated: Arc<AtomicU64>,
    allocator: Arc<StandardMemoryAllocator>,
    connection: device::Connection,
}

impl Gpu {
    /// Opens the best device, or the one that `options` names. With `presentation` it can also feed a swapchain.
    pub fn new(options: &DeviceOptions, presentation: Option<Presentation>) -> Result<Self> {
        let connection = device::connect(options, presentation)?;
        Ok(Self(Arc::new(Shared {
            pipelines: pipeline::Pipelines::default(),
            idle_slots: Mutex::default(),
            new_images: Mutex::default(),
            planted_failure: Mutex::default(),
            allocated: Arc::default(),
            allocator: Arc::new(buffer::allocator(connection.queue.device())),
            connection,
        })))
    }

    /// The Vulkan instance, for making a surface.
    pub fn instance(&self) -> &Arc<Instance> {
        self.device().instance()
    }

    /// The Vulkan device.
    pub fn device(&self) -> &Arc<Device> {
        self.queue().device()
    }

    /// The queue that all frames are submitted to. Work submitted to it after a frame sees that frame.
    pub fn queue(&self) -> &Arc<Queue> {
        &self.0.connection.queue
    }

    /// The memory allocator.
    pub fn allocator(&self) -> &Arc<StandardMemoryAllocator> {
        &self.0.allocator
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.limits().device_name
    }

    /// Every warning and error of the validation layer so far.
    pub fn validation_messages(&self) -> Vec<String> {
        lock(&self.0.connection.messages).clone()
    }

    /// The bytes of all buffers and images that exist now, on every renderer that shares this device.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.allocated.load(Ordering::Relaxed)
    }

    /// Whether the device is a CPU, such as lavapipe.
    pub(crate) fn is_software(&self) -> bool {
        self.limits().device_type == PhysicalDeviceType::Cpu
    }

    /// Makes the next submission fail, for tests of recovery: no driver loses its device on request.
    pub fn fail_next_submission(&self, error: RenderError) {
        *lock(&self.0.planted_failure) = Some(error);
    }

    pub(crate) fn limits(&self) -> &DeviceProperties {
        self.device().physical_device().properties()
    }

    /// Starts to compile a pipeline that a later frame will need.
    pub(crate) fn prepare(&self, kernel: &Kernel) {
        self.0.pipelines.request(self.device(), kernel);
    }

    /// Records commands, submits them and waits until they have run.
    pub(crate) fn run<T>(&self, record: impl FnOnce(&mut Recorder) -> T) -> Result<T> {
        let mut recorder = self.recorder()?;
        let value = record(&mut recorder);
        recorder.submit()?.finish()?;
        Ok(value)
    }

    /// One validated device for all unit tests.
    #[cfg(test)]
    pub(crate) fn for_tests() -> Self {
        static GPU: std::sync::OnceLock<Gpu> = std::sync::OnceLock::new();
        let options = DeviceOptions { validate: true, ..DeviceOptions::default() };
        GPU.get_or_init(|| Gpu::new(&options, None).expect("the tests need a Vulkan driver")).clone()
    }

    fn count_allocation(&self, bytes: u64) -> Allocation {
        self.0.allocated.fetch_add(bytes, Ordering::Relaxed);
        Allocation { bytes, total: self.0.allocated.clone() }
    }
}

/// Keeps a buffer's or an image's bytes in the device's total for as long as it lives.
struct Allocation {
    bytes: u64,
    total: Arc<AtomicU64>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
