//! What belongs to one GPU device: the renderer, and the swapchain that its frames are copied to.

use std::sync::Arc;

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::snapshot::WorldId;
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{AutoCommandBufferBuilder, BlitImageInfo, ClearColorImageInfo, CommandBufferUsage};
use vulkano::image::ImageUsage;
use vulkano::sync::GpuFuture;
use winit::window::Window;

use crate::error::{RenderError, Result};
use crate::frame::{Frame, Quality, Viewpoint};
use crate::gpu::{DeviceOptions, Gpu};
use crate::renderer::Renderer;
use crate::window::{Swapchain, SwapchainOptions};

/// The CPU records a frame while the GPU draws the one before. More would only delay the answer to input.
const FRAMES_IN_FLIGHT: usize = 2;

pub(super) struct Screen {
    swapchain: Swapchain,
    renderer: Renderer,
    commands: Arc<StandardCommandBufferAllocator>,
    quality: Quality,
    /// The world that was last drawn.
    world: Option<WorldId>,
}

impl Screen {
    pub fn open(window: Arc<Window>, device: &DeviceOptions, vsync: bool, quality: Quality) -> Result<Self> {
        let options = SwapchainOptions { usage: ImageUsage::TRANSFER_DST, vsync, frames_in_flight: FRAMES_IN_FLIGHT };
        let swapchain = Swapchain::open(window, device, options)?;
        let gpu = swapchain.gpu().clone();
        let commands = Arc::new(StandardCommandBufferAllocator::new(gpu.device().clone(), Default::default()));
        Ok(Self { swapchain, renderer: Renderer::on(gpu)?, commands, quality, world: None })
    }

    pub fn gpu(&self) -> &Gpu {
        self.swapchain.gpu()
    }

    /// Whether drawing this snapshot loads a world, and so may take long.
    pub fn must_load(&self, snapshot: &RenderSceneSnapshot) -> bool {
        self.world != Some(snapshot.owner())
    }

    /// Draws the scene, or black if there is none. Returns whether the frame was presented.
    pub fn draw(&mut self, scene: Option<(RenderSceneSnapshot, Viewpoint)>, size: [u32; 2]) -> Result<bool> {
        let mut picture = None;
        if let Some((snapshot, viewpoint)) = scene {
            let frame = Frame { quality: self.quality, draft: self.gpu().is_software(), ..Frame::new(viewpoint, size) };
            // A level appears whole, and not as placeholders that turn into its models.
            if self.must_load(&snapshot) {
                self.renderer.render_complete(&snapshot, &frame)?;
                self.world = Some(snapshot.owner());
            } else {
                self.renderer.render(&snapshot, &frame)?;
            }
            picture = self.renderer.output_view().map(|view| view.image().clone());
        }

        let queue = self.gpu().queue().clone();
        let usage = CommandBufferUsage::OneTimeSubmit;
        let mut commands = AutoCommandBufferBuilder::primary(self.commands.clone(), queue.queue_family_index(), usage)?;
        // This comes after the drawing, so that the GPU has work while the CPU waits for an image.
        let Some(target) = self.swapchain.acquire_for(size)? else { return Ok(false) };
        self.swapchain.present(target, |ready, view| {
            let target = view.image().clone();
            // A blit puts the channels in the window's order, and stretches a frame that a resize has overtaken.
            match picture {
                Some(picture) => commands.blit_image(BlitImageInfo::images(picture, target))?,
                None => commands.clear_color_image(ClearColorImageInfo {
                    clear_value: [0.0, 0.0, 0.0, 1.0].into(),
                    ..ClearColorImageInfo::image(target)
                })?,
            };
            let copied = ready.then_execute(queue, commands.build()?);
            Ok(copied.map_err(|error| RenderError::from_vulkan(&error))?.boxed())
        })
    }
}
