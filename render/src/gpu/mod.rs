//! A thin layer over Vulkan: buffers, images, and a recorder that binds resources by name.
//!
//! A [`Gpu`] is one device with one queue. A [`Recorder`] collects a frame's commands in a plain list, and each
//! dispatch or draw names a [`Kernel`]. Submitting the recorder encodes that list into a command buffer, or into
//! several if `split` expects it to run long. The resulting [`Submission`] keeps every resource alive until the GPU has
//! finished.
//!
//! vulkano creates and owns every object, but commands are recorded through raw `ash` calls. There is no render graph
//! and no hazard tracking: a full barrier follows each command, and images stay in the general layout. A frame is a few
//! dozen large dispatches, most of which read the result of the one before, so finer barriers are expected to gain
//! little. That has not been measured.
//!
//! This module knows nothing of scenes, and does not present to a window.

mod buffer;
mod choice;
mod device;
mod encoder;
mod image;
mod limits;
mod pipeline;
mod recorder;
#[cfg(test)]
mod small_devices;
mod split;
mod submission;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use jarvig_core::internal::task::lock;
use vulkano::device::physical::PhysicalDeviceType;
use vulkano::device::{Device, DeviceProperties, Queue};
use vulkano::instance::InstanceExtensions;
use vulkano::memory::allocator::StandardMemoryAllocator;
use vulkano::swapchain::Surface;

pub(crate) use self::buffer::{Buffer, Readback, TexelBuffer, with_headroom};
pub use self::device::DeviceOptions;
pub(crate) use self::device::Driver;
pub(crate) use self::image::{Image, ImageSpec, Sampler};
pub(crate) use self::pipeline::{Kernel, Shader, pixel_groups};
pub(crate) use self::recorder::{Recorder, Resource};
pub(crate) use self::split::{Part, PassCosts};
pub(crate) use self::submission::{LongestSubmission, Submission};
use crate::error::{RenderError, Result};

/// Every shader under `shaders/`, compiled by the build script.
pub(crate) mod shaders {
    use crate::gpu::Shader;
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

/// A Vulkan device with its one queue and its pipelines. Clones share them.
#[derive(Clone)]
pub struct Gpu {
    shared: Arc<Shared>,
}

struct Shared {
    /// The device's own, except in tests of smaller devices.
    limits: Arc<DeviceProperties>,
    pipelines: pipeline::Pipelines,
    idle_contexts: Mutex<Vec<submission::SubmitContext>>,
    /// Images that the next submission transitions to the general layout. The lock is held while submitting, so that no
    /// other thread's commands can use one of them first.
    new_images: Mutex<Vec<Weak<vulkano::image::Image>>>,
    injected_failure: Mutex<Option<RenderError>>,
    longest_submission: Mutex<LongestSubmission>,
    allocated: Arc<AtomicU64>,
    allocator: Arc<StandardMemoryAllocator>,
    queue: Arc<Queue>,
    driver: Driver,
}

impl Gpu {
    /// Opens the best device, or the one that `options` names.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::open(Driver::load(options, InstanceExtensions::empty())?, options, None)
    }

    /// As [`Self::new`]. With a surface, it considers only the devices that can present to it.
    pub(crate) fn open(driver: Driver, options: &DeviceOptions, surface: Option<&Surface>) -> Result<Self> {
        let queue = driver.open_queue(options, surface)?;
        let limits = queue.device().physical_device().properties().clone();
        Ok(Self::within(limits, driver, queue))
    }

    fn within(limits: DeviceProperties, driver: Driver, queue: Arc<Queue>) -> Self {
        let shared = Shared {
            pipelines: pipeline::Pipelines::default(),
            limits: Arc::new(limits),
            idle_contexts: Mutex::default(),
            new_images: Mutex::default(),
            injected_failure: Mutex::default(),
            longest_submission: Mutex::default(),
            allocated: Arc::default(),
            allocator: Arc::new(buffer::allocator(queue.device())),
            queue,
            driver,
        };
        Self { shared: Arc::new(shared) }
    }

    /// The Vulkan device.
    pub fn device(&self) -> &Arc<Device> {
        self.queue().device()
    }

    /// The queue that all frames are submitted to. Work submitted to it after a frame sees that frame.
    pub fn queue(&self) -> &Arc<Queue> {
        &self.shared.queue
    }

    /// The memory allocator.
    pub fn allocator(&self) -> &Arc<StandardMemoryAllocator> {
        &self.shared.allocator
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.limits().device_name
    }

    /// Every warning and error of the validation layer so far.
    pub fn validation_messages(&self) -> Vec<String> {
        lock(&self.shared.driver.messages).clone()
    }

    /// The bytes of all buffers and images that exist now, on every renderer that shares this device.
    pub fn allocated_bytes(&self) -> u64 {
        self.shared.allocated.load(Ordering::Relaxed)
    }

    /// Whether the device is a CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.limits().device_type == PhysicalDeviceType::Cpu
    }

    /// Makes the next submission fail. Tests of recovery need this, since a driver cannot be made to lose its device.
    pub fn fail_next_submission(&self, error: RenderError) {
        *lock(&self.shared.injected_failure) = Some(error);
    }

    pub(crate) fn limits(&self) -> &DeviceProperties {
        &self.shared.limits
    }

    /// The time that one submission should take at most: a quarter of the 50 ms that are promised. No watchdog resets a
    /// CPU.
    pub(crate) fn submission_ms(&self) -> f64 {
        if self.is_software() { f64::INFINITY } else { 12.5 }
    }

    /// Of all that have finished on this device.
    pub(crate) fn longest_submission(&self) -> LongestSubmission {
        *lock(&self.shared.longest_submission)
    }

    /// Starts to compile a pipeline that a later frame will need. Returns whether it is ready.
    pub(crate) fn prepare(&self, kernel: &Kernel) -> bool {
        self.shared.pipelines.request(self.device(), kernel).is_ready()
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
        GPU.get_or_init(|| Gpu::new(&options).expect("the tests need a Vulkan driver")).clone()
    }

    fn count_allocation(&self, bytes: u64) -> Allocation {
        self.shared.allocated.fetch_add(bytes, Ordering::Relaxed);
        Allocation { bytes, total: self.shared.allocated.clone() }
    }
}

/// Counts the bytes of a buffer or an image in the device's total, until it is dropped.
struct Allocation {
    bytes: u64,
    total: Arc<AtomicU64>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
