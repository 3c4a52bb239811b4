//! A terrain's chunks on the CPU: their quadtree, LOD selection, triangles and relief.
//!
//! A [`ChunkLayout`] divides a terrain into chunks, each named by a [`ChunkKey`]. [`MetricsCache`] gives a chunk's
//! height range and geometric error. From those, a [`LodSelector`] decides whether a [`Viewer`] needs the chunk split,
//! and how much [`Relief`] it carries. [`chunk_mesh`] builds the triangles for a [`ChunkSpec`].
//!
//! Every result depends only on its inputs. This module uses no GPU, and does not know which chunks are resident.

mod layout;
mod lod;
mod mesh;
mod relief;
#[cfg(test)]
mod tests;

pub(crate) use self::layout::{ChunkKey, ChunkLayout, ChunkMetrics, MetricsCache};
pub(crate) use self::lod::{LodChoice, LodSelector, Magnification, Viewer};
pub(crate) use self::mesh::{ChunkSpec, chunk_mesh};
pub(crate) use self::relief::Relief;
