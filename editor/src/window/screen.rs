//! The resources that belong to one GPU device: the swapchain and egui's renderer.

use std::sync::Arc;

use egui_winit_vulkano::{Gui, GuiConfig};
use jarvig_core::internal::task::catch_panic;
use jarvig_render::internal::{Gpu, Presentation};
use jarvig_render::{DeviceOptions, RenderError};
use vulkano::format::{Format, NumericFormat};
use vulkano::image::ImageUsage;
use vulkano::image::view::ImageView;
use vulkano::swapchain::{
    ColorSpace, Surface, Swapchain, SwapchainAcquireFuture, SwapchainCreateInfo, SwapchainPresentInfo,
    acquire_next_image,
};
use vulkano::sync::GpuFuture;
use vulkano::{Validated, VulkanError};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::input::{AcceptedInput, InputQueue};
use crate::editor::Editor;
use crate::widgets::is_typing;

type Result<T> = std::result::Result<T, RenderError>;

pub struct Screen {
    gui: Gui,
    swapchain: Option<(Arc<Swapchain>, Vec<Arc<ImageView>>)>,
    /// The window's size when the swapchain was made. `None` means that the swapchain must be made again.
    swapchain_size: Option<[u32; 2]>,
    format: Format,
    surface: Arc<Surface>,
    gpu: Gpu,
    window: Arc<Window>,
    title: String,
    input_queue: InputQueue,
}

impl Screen {
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>, device: &DeviceOptions) -> Result<Self> {
        let driver =
            |error: &dyn std::error::Error| RenderError::Driver(format!("the window cannot be drawn in: {error}"));
        let instance_extensions = Surface::required_extensions(event_loop).map_err(|error| driver(&error))?;
        let gpu = Gpu::new(device, Some(Presentation { instance_extensions }))?;
        let surface = Surface::from_window(gpu.instance().clone(), window.clone()).map_err(|error| driver(&error))?;

        // egui blends in gamma space, so it wants a format that converts nothing.
        let formats = gpu.device().physical_device().surface_formats(&surface, Default::default())?;
        let formats = formats.into_iter().filter(|&(_, space)| space == ColorSpace::SrgbNonLinear).map(|(it, _)| it);
        let format = formats
            .min_by_key(|format| {
                (format.numeric_format_color() != Some(NumericFormat::UNORM), format.components()[0] != 8)
            })
            .ok_or_else(|| RenderError::NoDevice(format!("{} cannot draw in this window", gpu.name())))?;
        let config = GuiConfig { allow_srgb_render_target: true, ..GuiConfig::default() };
        let gui = Gui::new(event_loop, surface.clone(), gpu.queue().clone(), format, config);
        Ok(Self {
            gui,
            swapchain: None,
            swapchain_size: None,
            format,
            surface,
            gpu,
            window,
            title: String::new(),
            input_queue: InputQueue::default(),
        })
    }

    /// Drops the screen and ignores any panic, because vulkano panics when it waits for a lost device.
    pub fn drop_ignoring_panic(self) {
        catch_panic(|| drop(self)).ok();
    }

    pub fn context(&self) -> &egui::Context {
        &self.gui.egui_ctx
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn take_event(&mut self, event: &WindowEvent) {
        // Repeats of a held key would pile up behind slow frames, and act long after it is let go.
        let is_repeat = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.repeat);
        if (!is_repeat || self.input_queue.is_empty())
            && self.gui.egui_winit.on_window_event(&self.window, event).repaint
        {
            self.window.request_redraw();
        }
    }

    pub fn paste(&mut self) {
        let text = self.gui.egui_winit.clipboard_text().unwrap_or_default();
        self.gui.egui_winit.egui_input_mut().events.push(egui::Event::Paste(text));
        self.window.request_redraw();
    }

    /// Runs one frame of the editor and shows it, unless the window has no area. After an error, make a new screen.
    pub fn draw(&mut self, editor: &mut Editor) -> Result<()> {
        let Some((index, acquired)) = self.acquire()? else { return Ok(()) };
        let accepted = match (editor.just_acted(), is_typing(self.context())) {
            (true, _) => AcceptedInput::Nothing,
            (false, false) => AcceptedInput::Shortcuts,
            (false, true) => AcceptedInput::Text,
        };
        self.input_queue.fill_frame(self.gui.egui_winit.egui_input_mut(), accepted);
        self.gui.begin_frame();
        self.input_queue.restore_modifiers(self.gui.egui_winit.egui_input_mut());
        editor.ui(&self.gui.egui_ctx);

        match editor.viewport.draw(&mut editor.state) {
            Err(RenderError::DeviceLost) => return Err(RenderError::DeviceLost),
            // A level that is too large for the device can still be edited and saved from the other panels.
            Err(error) => editor.state.warn(format!("The level cannot be drawn: {error}")),
            Ok(()) => {}
        }
        editor.viewport.show(&mut self.gui);
        // egui's renderer unwraps driver errors, so a panic here is treated as a lost device.
        catch_panic(|| self.present(index, acquired)).unwrap_or(Err(RenderError::DeviceLost))?;

        let title = editor.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        if !self.input_queue.is_empty() {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn acquire(&mut self) -> Result<Option<(u32, SwapchainAcquireFuture)>> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) || (self.swapchain_size != Some(size) && !self.make_swapchain(size)?) {
            return Ok(None);
        }
        let Some((swapchain, _)) = &self.swapchain else { return Ok(None) };
        match acquire_next_image(swapchain.clone(), None) {
            Ok((index, suboptimal, acquired)) => {
                if suboptimal {
                    self.swapchain_size = None;
                }
                Ok(Some((index, acquired)))
            }
            Err(error) => self.retry_if_outdated(error).map(|()| None),
        }
    }

    fn present(&mut self, index: u32, acquired: SwapchainAcquireFuture) -> Result<()> {
        let Some((swapchain, views)) = &self.swapchain else { return Ok(()) };
        let drawn = self.gui.draw_on_image(acquired, views[index as usize].clone());
        self.window.pre_present_notify();
        let info = SwapchainPresentInfo::swapchain_image_index(swapchain.clone(), index);
        // Waiting keeps input from running ahead of the picture.
        match drawn.then_swapchain_present(self.gpu.queue().clone(), info).then_signal_fence_and_flush() {
            Ok(shown) => Ok(shown.wait(None)?),
            Err(error) => self.retry_if_outdated(error),
        }
    }

    fn retry_if_outdated(&mut self, error: Validated<VulkanError>) -> Result<()> {
        if !matches!(error, Validated::Error(VulkanError::OutOfDate)) {
            return Err(error.into());
        }
        self.swapchain_size = None;
        self.window.request_redraw();
        Ok(())
    }

    /// Creates or recreates the swapchain. Returns false if the surface has no area, or is already out of date.
    fn make_swapchain(&mut self, size: [u32; 2]) -> Result<bool> {
        let limits = self.gpu.device().physical_device().surface_capabilities(&self.surface, Default::default())?;
        let within =
            [0, 1].map(|axis| size[axis].min(limits.max_image_extent[axis]).max(limits.min_image_extent[axis]));
        let image_extent = limits.current_extent.unwrap_or(within);
        if image_extent.contains(&0) {
            return Ok(false);
        }
        let info = SwapchainCreateInfo {
            min_image_count: limits.min_image_count.max(2).min(limits.max_image_count.unwrap_or(u32::MAX)),
            image_format: self.format,
            image_extent,
            image_usage: ImageUsage::COLOR_ATTACHMENT,
            composite_alpha: limits.supported_composite_alpha.into_iter().next().ok_or(VulkanError::SurfaceLost)?,
            ..SwapchainCreateInfo::default()
        };
        let made = match self.swapchain.take() {
            Some((old, _)) => old.recreate(info),
            None => Swapchain::new(self.gpu.device().clone(), self.surface.clone(), info),
        };
        let (swapchain, images) = match made {
            Ok(made) => made,
            Err(error) => return self.retry_if_outdated(error).map(|()| false),
        };
        let views = images.into_iter().map(ImageView::new_default).collect::<std::result::Result<_, _>>()?;
        self.swapchain = Some((swapchain, views));
        self.swapchain_size = Some(size);
        Ok(true)
    }
}
