//! A window's device, surface and swapchain, and the frames that are on their way to the screen.

use std::collections::VecDeque;
use std::sync::Arc;

use jarvig_core::internal::task::catch_panic;
use vulkano::format::{Format, NumericFormat};
use vulkano::image::ImageUsage;
use vulkano::image::view::ImageView;
use vulkano::swapchain::{
    ColorSpace, PresentMode, Surface, SwapchainAcquireFuture, SwapchainCreateInfo, SwapchainPresentInfo,
    acquire_next_image,
};
use vulkano::sync::GpuFuture;
use vulkano::sync::future::FenceSignalFuture;
use vulkano::{Validated, VulkanError};
use winit::window::Window;

use crate::error::{RenderError, Result};
use crate::gpu::{DeviceOptions, Driver, Gpu};

/// How a host draws into its window.
#[derive(Clone, Copy)]
pub struct SwapchainOptions {
    /// What the host does with the images.
    pub usage: ImageUsage,
    /// Whether a frame waits for the display's refresh.
    pub vsync: bool,
    /// How many frames may be unfinished, with the one that is being recorded. With 1, presenting waits for the GPU.
    pub frames_in_flight: usize,
}

/// The images of a window. It follows the window's size by itself. After any error, drop it and open another.
///
/// A window can have only one at a time. Drop it before the event loop ends, since its surface needs the display.
pub struct Swapchain {
    in_flight: VecDeque<Arc<FenceSignalFuture<Box<dyn GpuFuture>>>>,
    images: Option<(Arc<vulkano::swapchain::Swapchain>, Vec<Arc<ImageView>>)>,
    /// The window's size when the images were made. `None` means that they must be made again.
    made_for: Option<[u32; 2]>,
    format: Format,
    options: SwapchainOptions,
    surface: Arc<Surface>,
    gpu: Gpu,
    window: Arc<Window>,
}

/// The image that the next frame goes into.
pub struct Target {
    index: u32,
    acquired: SwapchainAcquireFuture,
}

impl Swapchain {
    /// Opens the best device that can present to this window, or the one that `device` names.
    pub fn open(window: Arc<Window>, device: &DeviceOptions, options: SwapchainOptions) -> Result<Self> {
        let no_surface =
            |error: &dyn std::error::Error| RenderError::Driver(format!("the window cannot be drawn in: {error}"));
        let extensions = Surface::required_extensions(&window).map_err(|error| no_surface(&error))?;
        let driver = Driver::load(device, extensions)?;
        let surface =
            Surface::from_window(driver.instance.clone(), window.clone()).map_err(|error| no_surface(&error))?;
        let gpu = Gpu::open(driver, device, Some(&surface))?;

        // egui blends in gamma space, and the renderer's output is encoded already. Both want no conversion.
        let formats = gpu.device().physical_device().surface_formats(&surface, Default::default())?;
        let formats = formats.into_iter().filter(|&(_, space)| space == ColorSpace::SrgbNonLinear).map(|(it, _)| it);
        let format = formats
            .min_by_key(|format| {
                (format.numeric_format_color() != Some(NumericFormat::UNORM), format.components()[0] != 8)
            })
            .ok_or_else(|| RenderError::NoDevice(format!("{} cannot draw in this window", gpu.name())))?;
        Ok(Self { in_flight: VecDeque::new(), images: None, made_for: None, format, options, surface, gpu, window })
    }

    /// The device that presents.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The window's surface.
    pub fn surface(&self) -> &Arc<Surface> {
        &self.surface
    }

    /// The format of the images.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Waits for an image. There is none if the window has no area, or has just changed; a change asks for a redraw.
    pub fn acquire(&mut self) -> Result<Option<Target>> {
        self.acquire_for(self.window.inner_size().into())
    }

    /// As [`acquire`](Self::acquire), for a host that knows the window's size.
    pub(crate) fn acquire_for(&mut self, size: [u32; 2]) -> Result<Option<Target>> {
        if size.contains(&0) || (self.made_for != Some(size) && !self.make_images(size)?) {
            return Ok(None);
        }
        let Some((swapchain, _)) = &self.images else { return Ok(None) };
        match acquire_next_image(swapchain.clone(), None) {
            Ok((index, suboptimal, acquired)) => {
                if suboptimal {
                    self.made_for = None;
                }
                Ok(Some(Target { index, acquired }))
            }
            Err(error) => self.retry_if_outdated(error).map(|()| None),
        }
    }

    /// Shows what `draw` puts into the target. `draw` is given a future to run after, and returns its own.
    ///
    /// It returns false, and asks for a redraw, if the window changed meanwhile and the frame was not shown.
    pub fn present(
        &mut self,
        target: Target,
        draw: impl FnOnce(Box<dyn GpuFuture>, Arc<ImageView>) -> Result<Box<dyn GpuFuture>>,
    ) -> Result<bool> {
        // vulkano and egui's renderer unwrap some driver errors, so a panic here is treated as a lost device.
        catch_panic(|| self.submit(target, draw)).unwrap_or(Err(RenderError::DeviceLost))
    }

    #[expect(clippy::arc_with_non_send_sync, reason = "vulkano shares a future only through an Arc")]
    fn submit(
        &mut self,
        Target { index, acquired }: Target,
        draw: impl FnOnce(Box<dyn GpuFuture>, Arc<ImageView>) -> Result<Box<dyn GpuFuture>>,
    ) -> Result<bool> {
        let Some((swapchain, views)) = &self.images else { return Ok(false) };
        // vulkano lets a frame use what an unfinished frame uses only if it is chained to that frame.
        let ready = match self.in_flight.back() {
            Some(previous) => previous.clone().join(acquired).boxed(),
            None => acquired.boxed(),
        };
        let drawn = draw(ready, views[index as usize].clone())?;
        self.window.pre_present_notify();
        let info = SwapchainPresentInfo::swapchain_image_index(swapchain.clone(), index);
        match drawn.then_swapchain_present(self.gpu.queue().clone(), info).boxed().then_signal_fence_and_flush() {
            Ok(shown) => self.in_flight.push_back(Arc::new(shown)),
            Err(error) => return self.retry_if_outdated(error).map(|()| false),
        }
        // Waiting now, and not before the next frame, lets that frame have the input that arrives meanwhile.
        self.wait(self.options.frames_in_flight.saturating_sub(1))?;
        Ok(true)
    }

    /// Waits until at most `unfinished` frames are left.
    fn wait(&mut self, unfinished: usize) -> Result<()> {
        while self.in_flight.len() > unfinished
            && let Some(frame) = self.in_flight.pop_front()
        {
            frame.wait(None)?;
        }
        Ok(())
    }

    fn retry_if_outdated(&mut self, error: Validated<VulkanError>) -> Result<()> {
        if !matches!(error, Validated::Error(VulkanError::OutOfDate)) {
            return Err(error.into());
        }
        self.made_for = None;
        self.window.request_redraw();
        Ok(())
    }

    /// Creates or recreates the swapchain. Returns false if the surface has no area, or is already out of date.
    fn make_images(&mut self, size: [u32; 2]) -> Result<bool> {
        catch_panic(|| self.wait(0)).unwrap_or(Err(RenderError::DeviceLost))?;
        let device = self.gpu.device().physical_device();
        let limits = device.surface_capabilities(&self.surface, Default::default())?;
        let within =
            [0, 1].map(|axis| size[axis].min(limits.max_image_extent[axis]).max(limits.min_image_extent[axis]));
        let image_extent = limits.current_extent.unwrap_or(within);
        if image_extent.contains(&0) {
            return Ok(false);
        }
        let modes = device.surface_present_modes(&self.surface, Default::default())?;
        // One image is on the screen while the others are drawn.
        let image_count = limits.min_image_count.max(self.options.frames_in_flight as u32 + 1);
        let info = SwapchainCreateInfo {
            min_image_count: image_count.min(limits.max_image_count.unwrap_or(u32::MAX)),
            image_format: self.format,
            image_extent,
            // vulkano makes a view only of an image that can be an attachment, or be sampled.
            image_usage: self.options.usage | ImageUsage::COLOR_ATTACHMENT,
            composite_alpha: limits.supported_composite_alpha.into_iter().next().ok_or(VulkanError::SurfaceLost)?,
            present_mode: present_mode(self.options.vsync, &modes),
            ..SwapchainCreateInfo::default()
        };
        let made = match self.images.take() {
            Some((old, _)) => old.recreate(info),
            None => vulkano::swapchain::Swapchain::new(self.gpu.device().clone(), self.surface.clone(), info),
        };
        let (swapchain, images) = match made {
            Ok(made) => made,
            Err(error) => return self.retry_if_outdated(error).map(|()| false),
        };
        let views = images.into_iter().map(ImageView::new_default).collect::<std::result::Result<_, _>>()?;
        self.images = Some((swapchain, views));
        self.made_for = Some(size);
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // Dropping a frame waits for it, and vulkano panics if the device is lost.
        while let Some(frame) = self.in_flight.pop_front() {
            catch_panic(|| drop(frame)).ok();
        }
    }
}

/// Every driver offers FIFO, which waits for the display.
fn present_mode(vsync: bool, offered: &[PresentMode]) -> PresentMode {
    let unpaced = [PresentMode::Immediate, PresentMode::Mailbox].into_iter().find(|mode| offered.contains(mode));
    unpaced.filter(|_| !vsync).unwrap_or(PresentMode::Fifo)
}

#[cfg(test)]
mod tests {
    use super::PresentMode::*;
    use super::*;

    #[test]
    fn without_vsync_the_least_patient_mode_on_offer_is_used() {
        assert_eq!(present_mode(true, &[Mailbox, Immediate, Fifo]), Fifo);
        assert_eq!(present_mode(false, &[Mailbox, Immediate, Fifo]), Immediate);
        assert_eq!(present_mode(false, &[Fifo, Mailbox]), Mailbox);
        assert_eq!(present_mode(false, &[Fifo]), Fifo);
    }
}
