//! Decoding images, their mips, and choosing the maps of a texture set.

mod images;
mod mips;
mod sets;

use std::io::Cursor;

use image::{DynamicImage, ImageFormat};

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
