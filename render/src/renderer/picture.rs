//! A finished picture in memory.

use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::error::{RenderError, Result};

/// A picture that was read back from the GPU.
///
/// ```
/// # use jarvig_core::{LevelDocument, Pose, SceneWorld};
/// # use jarvig_render::{DeviceOptions, Frame, Renderer, Viewpoint};
/// # let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
/// # let frame = Frame::new(Viewpoint::perspective(Pose::IDENTITY, 60.0, 0.1), [160, 90]);
/// # let mut renderer = Renderer::new(&DeviceOptions::default())?;
/// # let folder = tempfile::tempdir()?;
/// let picture = renderer.render_settled(&world.extract(), &frame)?;
/// let [red, _, blue] = picture.pixel(0, 0);
/// assert!(blue > red, "the sky is blue");
/// picture.save_png(folder.path().join("yard.png"))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// sRGB-encoded red, green, blue and an alpha of 255, row by row from the top left.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// The red, green and blue of one pixel.
    ///
    /// # Panics
    ///
    /// If it lies outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        assert!(x < self.width && y < self.height, "pixel ({x}, {y}) is outside the picture");
        let [red, green, blue, _] = self.rgba.as_chunks().0[y as usize * self.width as usize + x as usize];
        [red, green, blue]
    }

    /// Writes it as a PNG file, in place of any file there.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let failed = |cause: &dyn ToString| RenderError::Write { path: path.to_owned(), cause: cause.to_string() };
        if self.rgba.len() as u64 != 4 * u64::from(self.width) * u64::from(self.height) {
            return Err(failed(&"the pixels do not match the picture's size"));
        }
        let rgb: Vec<u8> =
            self.rgba.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut png = Vec::new();
        let encoded = PngEncoder::new(&mut png).write_image(&rgb, self.width, self.height, ExtendedColorType::Rgb8);
        encoded.map_err(|error| failed(&error))?;
        std::fs::write(path, png).map_err(|error| failed(&error))
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a picture of {}x{}", self.width, self.height)
    }
}
