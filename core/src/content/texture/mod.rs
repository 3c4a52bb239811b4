//! Images, and the texture sets that are made of them.
//!
//! [`decode_image`] reads PNG, JPEG, WebP and KTX2 within the [limits](crate::limits), and reduces a large image while
//! it reads. [`mip_chain`] prepares the result for a GPU. [`TextureSet`] chooses a folder's maps by their names.

mod coverage;
mod decode;
mod jpeg;
mod ktx2;
mod map_name;
mod mips;
mod normals;
mod pixels;
mod png;
mod set;
mod set_check;
mod shrinker;
mod webp;

pub use decode::{check_image, check_image_file, decode_image, decode_image_file};
pub use mips::mip_chain;
pub(crate) use pixels::TransferTable;
pub(crate) use pixels::srgb_to_linear;
pub use pixels::{Encoding, ImageUse, Pixels, Resampling, TEXTURE_SIDE, linear_to_srgb};
pub use set::{Channel, GreenChannel, TextureSet, resolution_rank, texture_set_files};
pub use set_check::check_texture_set;
