//! Pictures from a device that the window does not share.
//!
//! A software device may take a second for a frame, and ten for its first, while all else in its queue waits. So the
//! viewport gets a second one, and each picture is copied into a texture once it is finished.

use std::time::{Duration, Instant};

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use jarvig_render::{RenderError, Renderer};

/// How often to look whether a picture is finished.
pub const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct BackgroundPicture {
    /// Whether a frame has been submitted that has not been copied yet.
    pub is_awaited: bool,
    texture: Option<TextureHandle>,
}

impl BackgroundPicture {
    /// Copies the awaited picture, if it is finished within `patience`.
    pub fn collect(&mut self, ctx: &Context, renderer: &mut Renderer, patience: Duration) -> Result<(), RenderError> {
        let deadline = Instant::now() + patience;
        while renderer.is_busy() {
            if Instant::now() >= deadline {
                return Ok(());
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        if std::mem::take(&mut self.is_awaited) {
            let picture = renderer.read_picture()?;
            let size = [picture.width as usize, picture.height as usize];
            let pixels = ColorImage::from_rgba_premultiplied(size, &picture.rgba);
            self.texture = Some(ctx.load_texture("viewport", pixels, TextureOptions::LINEAR));
        }
        Ok(())
    }

    pub fn texture(&self) -> Option<TextureId> {
        self.texture.as_ref().map(TextureHandle::id)
    }
}
