//! What can go wrong while drawing.

use std::error::Error;
use std::path::PathBuf;

use vulkano::buffer::AllocateBufferError;
use vulkano::image::AllocateImageError;
use vulkano::memory::allocator::MemoryAllocatorError;
use vulkano::{Validated, ValidationError, VulkanError};

/// Why the renderer could not start, or could not draw a frame. Its messages are for people, and may change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The machine has no Vulkan loader, or no driver behind it.
    #[error(
        "no Vulkan driver was found ({0}). On Debian or Ubuntu, run `sudo apt install libvulkan1 mesa-vulkan-drivers`, \
         which also draws without a GPU. Elsewhere, install the driver of your graphics card"
    )]
    NoDriver(String),
    /// No device meets the requirements, or none matches the one that was asked for.
    #[error("{0}")]
    NoDevice(String),
    /// `JARVIG_VALIDATE=1` asks for the Vulkan validation layer, which is not installed.
    #[error("the Vulkan validation layer was not found. On Debian or Ubuntu it is the package vulkan-validationlayers")]
    NoValidationLayer,
    /// The device was reset or removed. This renderer cannot be used again, but a new one may work.
    #[error("the graphics device was lost")]
    DeviceLost,
    /// The device has no memory left.
    #[error("the graphics device is out of memory")]
    OutOfMemory,
    /// A picture or a level exceeds a limit of the device.
    #[error("{0}")]
    TooLarge(String),
    /// A picture was asked for before any frame was drawn.
    #[error("no frame has been drawn yet")]
    NoFrame,
    /// A picture could not be written.
    #[error("cannot write {path:?}: {cause}")]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's error message.
        cause: String,
    },
    /// Any other failure of the driver, or an internal error of the renderer.
    #[error("Vulkan failed: {0}")]
    Driver(String),
}

pub(crate) type Result<T> = std::result::Result<T, RenderError>;

impl RenderError {
    /// Classifies a vulkano error by the Vulkan result in its chain of causes.
    pub(crate) fn from_vulkan(error: &(dyn Error + 'static)) -> Self {
        let causes = || std::iter::successors(Some(error), |&error| error.source());
        match causes().find_map(|cause| cause.downcast_ref::<VulkanError>()) {
            Some(VulkanError::DeviceLost) => Self::DeviceLost,
            Some(VulkanError::OutOfDeviceMemory | VulkanError::OutOfHostMemory) => Self::OutOfMemory,
            _ => Self::Driver(causes().map(ToString::to_string).collect::<Vec<_>>().join(": ")),
        }
    }
}

macro_rules! from_vulkano {
    ($($error:ty),*) => {$(
        #[doc(hidden)]
        impl From<$error> for RenderError {
            fn from(error: $error) -> Self {
                Self::from_vulkan(&error)
            }
        }
    )*};
}

from_vulkano!(
    VulkanError,
    Box<ValidationError>,
    MemoryAllocatorError,
    Validated<VulkanError>,
    Validated<AllocateBufferError>,
    Validated<AllocateImageError>
);

#[doc(hidden)]
impl From<ash::vk::Result> for RenderError {
    fn from(result: ash::vk::Result) -> Self {
        VulkanError::from(result).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_is_recognised_however_it_is_wrapped() {
        assert_eq!(RenderError::from(ash::vk::Result::ERROR_DEVICE_LOST), RenderError::DeviceLost);
        let wrapped = Validated::Error(AllocateBufferError::CreateBuffer(VulkanError::DeviceLost));
        assert_eq!(RenderError::from(wrapped), RenderError::DeviceLost);
    }
}
