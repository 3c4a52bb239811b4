//! Finding Vulkan, choosing a device and turning validation on.

use std::sync::{Arc, Mutex};

use jarvig_core::internal::task::lock;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{Device, DeviceCreateInfo, DeviceExtensions, DeviceFeatures, Queue, QueueCreateInfo, QueueFlags};
use vulkano::instance::debug::{
    DebugUtilsMessageType, DebugUtilsMessenger, DebugUtilsMessengerCallback, DebugUtilsMessengerCreateInfo,
    ValidationFeatureEnable,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo, InstanceExtensions};
use vulkano::{Version, VulkanLibrary};

use crate::error::{RenderError, Result};

const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";

const FEATURES: DeviceFeatures = DeviceFeatures {
    dynamic_rendering: true,
    fragment_stores_and_atomics: true,
    image_cube_array: true,
    shader_buffer_int64_atomics: true,
    shader_clip_distance: true,
    shader_int64: true,
    shader_storage_image_extended_formats: true,
    ..DeviceFeatures::empty()
};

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
}

/// The instance extensions that a window needs.
#[derive(Clone, Debug)]
pub struct Presentation {
    /// The extensions for the window system's surfaces.
    pub instance_extensions: InstanceExtensions,
}

pub(super) struct Connection {
    pub queue: Arc<Queue>,
    pub messages: Arc<Mutex<Vec<String>>>,
    _messenger: Option<DebugUtilsMessenger>,
}

pub(super) fn connect(options: &DeviceOptions, presentation: Option<Presentation>) -> Result<Connection> {
    let validate = options.validate || std::env::var_os("JARVIG_VALIDATE").is_some_and(|value| value == "1");
    let extensions = DeviceExtensions { khr_swapchain: presentation.is_some(), ..DeviceExtensions::empty() };
    let instance = create_instance(presentation.map(|it| it.instance_extensions).unwrap_or_default(), validate)?;
    let messages = Arc::<Mutex<Vec<String>>>::default();
    let messenger = validate.then(|| collect_messages(&instance, messages.clone())).transpose()?;

    let devices: Vec<_> = instance.enumerate_physical_devices().map_err(no_driver)?.collect();
    if devices.is_empty() {
        return Err(no_driver("the loader lists no device"));
    }
    let candidates: Vec<_> = devices.iter().map(|device| Candidate::of(device, &extensions)).collect();
    let chosen = choose(&candidates, options.device.as_deref())?;
    let queue_family_index = queue_family(&devices[chosen]).unwrap_or_default();
    let create_info = DeviceCreateInfo {
        queue_create_infos: vec![QueueCreateInfo { queue_family_index, ..QueueCreateInfo::default() }],
        enabled_extensions: extensions,
        enabled_features: FEATURES,
        ..DeviceCreateInfo::default()
    };
    let (_, mut queues) = Device::new(devices[chosen].clone(), create_info)?;
    let queue = queues.next().expect("one queue was asked for");
    Ok(Connection { queue, messages, _messenger: messenger })
}

fn no_driver(cause: impl ToString) -> RenderError {
    RenderError::NoDriver(cause.to_string())
}

fn create_instance(extensions: InstanceExtensions, validate: bool) -> Result<Arc<Instance>> {
    let library = VulkanLibrary::new().map_err(|_| no_driver("the Vulkan loader could not be loaded"))?;
    let mut create_info = InstanceCreateInfo {
        flags: InstanceCreateFlags::ENUMERATE_PORTABILITY,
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

fn queue_family(device: &PhysicalDevice) -> Option<u32> {
    let wanted = QueueFlags::GRAPHICS | QueueFlags::COMPUTE;
    device.queue_family_properties().iter().position(|family| family.queue_flags.contains(wanted)).map(|it| it as u32)
}

/// The facts about a device that [`choose`] compares.
struct Candidate {
    name: String,
    /// Higher is better.
    rank: u32,
    /// What it lacks, if it cannot be used.
    lacks: Option<String>,
}

impl Candidate {
    fn of(device: &PhysicalDevice, extensions: &DeviceExtensions) -> Self {
        let lacks = if device.api_version() < Version::V1_3 {
            Some("Vulkan 1.3".to_owned())
        } else if !device.supported_features().contains(&FEATURES) {
            Some(format!("the features {:?}", FEATURES.difference(device.supported_features())))
        } else if !device.supported_extensions().contains(extensions) {
            Some("a way to present to a window".to_owned())
        } else {
            queue_family(device).is_none().then(|| "a graphics queue".to_owned())
        };
        let rank = match device.properties().device_type {
            PhysicalDeviceType::DiscreteGpu => 3,
            PhysicalDeviceType::IntegratedGpu => 2,
            PhysicalDeviceType::Cpu => 0,
            _ => 1,
        };
        Self { name: device.properties().device_name.clone(), rank, lacks }
    }
}

fn choose(candidates: &[Candidate], wanted: Option<&str>) -> Result<usize> {
    let number = wanted.and_then(|wanted| wanted.parse::<usize>().ok()).filter(|&number| number < candidates.len());
    let is_wanted = |index: usize| match (number, wanted) {
        (Some(number), _) => index == number,
        (None, Some(part)) => candidates[index].name.to_lowercase().contains(&part.to_lowercase()),
        (None, None) => true,
    };
    let usable = (0..candidates.len()).filter(|&index| is_wanted(index) && candidates[index].lacks.is_none());
    // `max_by_key` gives the last of equal devices, and the first is wanted.
    usable.rev().max_by_key(|&index| candidates[index].rank).ok_or_else(|| {
        let mut message = match wanted {
            Some(wanted) => format!("no usable Vulkan device matches {wanted:?}. The devices are:"),
            None => "no Vulkan device can run JARVIG; a newer driver may help. The devices are:".to_owned(),
        };
        for (index, candidate) in candidates.iter().enumerate() {
            let lacks = candidate.lacks.as_ref().map(|what| format!(" (lacks {what})")).unwrap_or_default();
            message += &format!("\n  {index}: {}{lacks}", candidate.name);
        }
        RenderError::NoDevice(message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates() -> [Candidate; 4] {
        [("llvmpipe", 0, None), ("Old Card", 3, Some("Vulkan 1.3")), ("Card 4070", 3, None), ("Card 4060", 3, None)]
            .map(|(name, rank, lacks)| Candidate { name: name.to_owned(), rank, lacks: lacks.map(str::to_owned) })
    }

    #[test]
    fn the_first_of_the_best_usable_devices_is_chosen() {
        assert_eq!(choose(&candidates(), None), Ok(2));
    }

    #[test]
    fn a_device_is_named_by_number_or_by_part_of_its_name() {
        assert_eq!(choose(&candidates(), Some("0")), Ok(0));
        assert_eq!(choose(&candidates(), Some("LLVM")), Ok(0));
        assert_eq!(choose(&candidates(), Some("4060")), Ok(3));
    }

    #[test]
    fn an_unusable_choice_is_refused_with_the_list_and_the_reason() {
        let message = choose(&candidates(), Some("old")).unwrap_err().to_string();
        assert!(message.contains("1: Old Card (lacks Vulkan 1.3)"), "{message}");
    }
}
