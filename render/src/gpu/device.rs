//! Finding Vulkan, opening a device and turning validation on.

use std::sync::{Arc, Mutex};

use jarvig_core::internal::task::lock;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{Device, DeviceCreateInfo, DeviceExtensions, DeviceFeatures, Queue, QueueCreateInfo, QueueFlags};
use vulkano::instance::debug::{
    DebugUtilsMessageType, DebugUtilsMessenger, DebugUtilsMessengerCallback, DebugUtilsMessengerCreateInfo,
    ValidationFeatureEnable,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo, InstanceExtensions};
use vulkano::swapchain::Surface;
use vulkano::{Version, VulkanLibrary};

use super::choice::{Candidate, Choice, QueueFamily, choose};
use super::limits::{NEEDED_FEATURES, WIDE_ATOMICS, missing_formats, shortfalls};
use crate::error::{RenderError, Result};

const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";

/// Which device to draw with.
///
/// ```
/// use jarvig_render::{DeviceOptions, RenderError, Renderer};
///
/// let mut options = DeviceOptions::default();
/// options.device = Some("no such card".to_owned());
/// assert!(matches!(Renderer::new(&options), Err(RenderError::NoDevice(_))));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// The device's number in the driver's list, or part of its name in any case. `None` picks the best one.
    pub device: Option<String>,
    /// Turns on the Vulkan validation layer with its synchronisation checks. So does `JARVIG_VALIDATE=1`.
    #[doc(hidden)]
    pub validate: bool,
    /// Opens the device as if it had no 64-bit integers or atomics.
    #[doc(hidden)]
    pub portable: bool,
}

/// A Vulkan instance, on which no device has been chosen yet. A window's surface is made from it.
pub(crate) struct Driver {
    pub instance: Arc<Instance>,
    pub(super) messages: Arc<Mutex<Vec<String>>>,
    _messenger: Option<DebugUtilsMessenger>,
}

impl Driver {
    pub fn load(options: &DeviceOptions, extensions: InstanceExtensions) -> Result<Self> {
        Self::load_up_to(Version::V1_3, options, extensions)
    }

    /// Uses no later version of Vulkan than this.
    pub(super) fn load_up_to(
        version: Version,
        options: &DeviceOptions,
        extensions: InstanceExtensions,
    ) -> Result<Self> {
        let validate = options.validate || std::env::var_os("JARVIG_VALIDATE").is_some_and(|value| value == "1");
        let instance = create_instance(version, extensions, validate)?;
        let messages = Arc::<Mutex<Vec<String>>>::default();
        let messenger = validate.then(|| collect_messages(&instance, messages.clone())).transpose()?;
        Ok(Self { instance, messages, _messenger: messenger })
    }

    /// Opens a device with one queue. If there is a surface, that queue can present to it.
    pub(super) fn open_queue(&self, options: &DeviceOptions, surface: Option<&Surface>) -> Result<Arc<Queue>> {
        let devices: Vec<_> = self.instance.enumerate_physical_devices().map_err(no_driver)?.collect();
        if devices.is_empty() {
            return Err(no_driver("the loader lists no device"));
        }
        let candidates: Vec<_> = devices.iter().map(|device| describe(device, surface)).collect();
        let Choice { device, queue_family } = choose(&candidates, options.device.as_deref())?;
        let device = &devices[device];
        let enabled_extensions = DeviceExtensions {
            khr_swapchain: surface.is_some(),
            khr_dynamic_rendering: device.api_version() < Version::V1_3,
            ..DeviceExtensions::empty()
        };
        let create_info = DeviceCreateInfo {
            queue_create_infos: vec![QueueCreateInfo { queue_family_index: queue_family, ..Default::default() }],
            enabled_extensions,
            enabled_features: features_to_enable(device, options),
            ..DeviceCreateInfo::default()
        };
        let (_, mut queues) = Device::new(device.clone(), create_info)?;
        Ok(queues.next().expect("one queue was asked for"))
    }
}

fn features_to_enable(device: &PhysicalDevice, options: &DeviceOptions) -> DeviceFeatures {
    let supported = device.supported_features();
    let is_wide = supported.contains(&WIDE_ATOMICS) && !options.portable;
    let features = if is_wide { NEEDED_FEATURES.union(&WIDE_ATOMICS) } else { NEEDED_FEATURES };
    // With these, a stray read gives some value. Without, it may lose the device.
    DeviceFeatures {
        robust_buffer_access: supported.robust_buffer_access,
        robust_image_access: supported.robust_image_access && device.api_version() >= Version::V1_3,
        ..features
    }
}

fn no_driver(cause: impl ToString) -> RenderError {
    RenderError::NoDriver(cause.to_string())
}

fn create_instance(version: Version, extensions: InstanceExtensions, validate: bool) -> Result<Arc<Instance>> {
    let library = VulkanLibrary::new().map_err(|_| no_driver("the Vulkan loader could not be loaded"))?;
    let mut create_info = InstanceCreateInfo {
        // Lists drivers such as MoltenVK too. vulkano turns on the extension for this if the loader has it, and
        // VK_KHR_portability_subset on a device that has that. We use none of the features that such a device may lack.
        flags: InstanceCreateFlags::ENUMERATE_PORTABILITY,
        max_api_version: Some(version),
        engine_name: Some("JARVIG".to_owned()),
        enabled_extensions: extensions,
        ..InstanceCreateInfo::default()
    };
    if validate {
        if !library.layer_properties().map_err(no_driver)?.any(|layer| layer.name() == VALIDATION_LAYER) {
            return Err(RenderError::NoValidationLayer);
        }
        create_info.enabled_layers.push(VALIDATION_LAYER.to_owned());
        create_info.enabled_extensions.ext_debug_utils = true;
        create_info.enabled_extensions.ext_validation_features = true;
        create_info.enabled_validation_features.push(ValidationFeatureEnable::SynchronizationValidation);
    }
    Instance::new(library, create_info).map_err(|error| match error {
        vulkano::Validated::Error(cause) => no_driver(cause),
        vulkano::Validated::ValidationError(cause) => no_driver(cause),
    })
}

fn collect_messages(instance: &Arc<Instance>, messages: Arc<Mutex<Vec<String>>>) -> Result<DebugUtilsMessenger> {
    // SAFETY: the callback makes no Vulkan call.
    let callback = unsafe {
        DebugUtilsMessengerCallback::new(move |_, _, data| {
            tracing::error!("validation: {}", data.message);
            lock(&messages).push(data.message.to_owned());
        })
    };
    let create_info = DebugUtilsMessengerCreateInfo {
        message_type: DebugUtilsMessageType::VALIDATION | DebugUtilsMessageType::PERFORMANCE,
        ..DebugUtilsMessengerCreateInfo::user_callback(callback)
    };
    Ok(DebugUtilsMessenger::new(instance.clone(), create_info)?)
}

fn lacks(device: &PhysicalDevice) -> Option<String> {
    let has_rendering = device.api_version() >= Version::V1_3 || device.supported_extensions().khr_dynamic_rendering;
    if device.api_version() < Version::V1_2 || !has_rendering {
        return Some("Vulkan 1.3, or 1.2 with VK_KHR_dynamic_rendering".to_owned());
    }
    let features = NEEDED_FEATURES.difference(device.supported_features());
    let features = (features != DeviceFeatures::empty()).then(|| format!("the features {features:?}"));
    let all: Vec<_> =
        features.into_iter().chain(shortfalls(device.properties())).chain(missing_formats(device)).collect();
    (!all.is_empty()).then(|| all.join(", and "))
}

fn describe(device: &PhysicalDevice, surface: Option<&Surface>) -> Candidate {
    let lacks = lacks(device);
    // A driver that fails to answer must not keep another driver's device from being used.
    let presents = |family: u32| {
        surface.is_none_or(|surface| {
            device.supported_extensions().khr_swapchain && device.surface_support(family, surface).unwrap_or(false)
        })
    };
    let families = (0..).zip(device.queue_family_properties()).map(|(index, family)| QueueFamily {
        draws: family.queue_flags.contains(QueueFlags::GRAPHICS | QueueFlags::COMPUTE),
        presents: presents(index),
    });
    let rank = match device.properties().device_type {
        PhysicalDeviceType::DiscreteGpu => 3,
        PhysicalDeviceType::IntegratedGpu => 2,
        PhysicalDeviceType::Cpu => 0,
        _ => 1,
    };
    Candidate { name: device.properties().device_name.clone(), rank, lacks, families: families.collect() }
}
