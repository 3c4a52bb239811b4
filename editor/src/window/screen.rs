//! The resources that belong to one GPU device: the swapchain and egui's renderer.

use std::sync::Arc;

use egui_winit_vulkano::{Gui, GuiConfig};
use jarvig_core::internal::task::catch_panic;
use jarvig_render::internal::Gpu;
use jarvig_render::internal::window::{Swapchain, SwapchainOptions};
use jarvig_render::{DeviceOptions, RenderError};
use vulkano::image::ImageUsage;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::input::{AcceptedInput, InputQueue};
use crate::editor::Editor;
use crate::widgets::is_typing;

type Result<T> = std::result::Result<T, RenderError>;

pub struct Screen {
    gui: Gui,
    swapchain: Swapchain,
    window: Arc<Window>,
    title: String,
    input_queue: InputQueue,
}

impl Screen {
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>, device: &DeviceOptions) -> Result<Self> {
        // With one frame in flight, input cannot run ahead of the picture.
        let options = SwapchainOptions { usage: ImageUsage::COLOR_ATTACHMENT, vsync: true, frames_in_flight: 1 };
        let swapchain = Swapchain::open(window.clone(), device, options)?;
        let config = GuiConfig { allow_srgb_render_target: true, ..GuiConfig::default() };
        let queue = swapchain.gpu().queue().clone();
        let gui = Gui::new(event_loop, swapchain.surface().clone(), queue, swapchain.format(), config);
        Ok(Self { gui, swapchain, window, title: String::new(), input_queue: InputQueue::default() })
    }

    /// Drops the screen and ignores any panic, because vulkano panics when it waits for a lost device.
    pub fn drop_ignoring_panic(self) {
        catch_panic(|| drop(self)).ok();
    }

    pub fn context(&self) -> &egui::Context {
        &self.gui.egui_ctx
    }

    pub fn gpu(&self) -> &Gpu {
        self.swapchain.gpu()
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

    /// Tells egui that the pointer has left, so that nothing stays hovered.
    pub fn forget_pointer(&mut self) {
        self.gui.egui_winit.egui_input_mut().events.push(egui::Event::PointerGone);
    }

    pub fn paste(&mut self) {
        let text = self.gui.egui_winit.clipboard_text().unwrap_or_default();
        self.gui.egui_winit.egui_input_mut().events.push(egui::Event::Paste(text));
        self.window.request_redraw();
    }

    /// Runs one frame of the editor and shows it, unless the window has no area. After an error, make a new screen.
    pub fn draw(&mut self, editor: &mut Editor) -> Result<()> {
        let Some(target) = self.swapchain.acquire()? else { return Ok(()) };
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
        self.swapchain.present(target, |ready, image| Ok(self.gui.draw_on_image(ready, image)))?;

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
}
