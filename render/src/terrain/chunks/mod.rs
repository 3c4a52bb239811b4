//! A terrain's chunks on the CPU: their quadtree, their LOD, their triangles and their fine relief.

mod layout;
mod lod;
mod mesh;
mod relief;
#[cfg(test)]
mod tests;

pub(crate) use self::layout::{ChunkKey, ChunkLayout, Measure, Measures};
pub(crate) use self::lod::{Detail, Magnification, Need, Viewer};
pub(crate) use self::mesh::{ChunkOrder, chunk_mesh};
pub(crate) use self::relief::Relief;
