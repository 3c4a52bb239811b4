//! Materials and their textures: found, decoded in the background, and pooled into arrays by size.

mod decode;
mod description;
mod library;
mod materials;
mod pixels;
mod pools;
mod recipe;
mod sets;
mod source;

pub(crate) use self::materials::{Alpha, MaterialSlot, Materials};
