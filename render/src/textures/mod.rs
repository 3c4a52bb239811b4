//! Materials and their textures.
//!
//! [`Materials`] is one world's table of materials on the GPU. An instance acquires a [`MaterialHandle`], and materials
//! with an equal `MaterialKey` share one entry. A `ResolvedMaterial` holds an entry's factors and the `TextureSource`
//! of each of its maps. The `TextureCache` decodes those sources in the background, and puts them in `TexturePools`:
//! one array texture for each size and encoding. A placeholder is drawn until a texture arrives.
//!
//! Textures are resampled to squares. They are not compressed or streamed, and files are not watched for changes.

mod cache;
mod grid;
mod key;
mod layers;
mod materials;
mod pools;
mod projection;
mod resolved;
mod sets;
mod source;

pub(crate) use self::layers::WeightMip;
pub(crate) use self::materials::{Alpha, MaterialHandle, Materials};
pub(crate) use self::projection::Curvature;
