//! Shaping and painting a [`Terrain`](crate::component::Terrain): brushes and heightmaps.
//!
//! A terrain is a height field: a regular grid of samples, centred on its entity, with two triangles in each cell. A
//! [`Brush`] sculpts it, and a [`PaintBrush`] paints its layers. The component's own methods read a height and the
//! layers' weights, resize the grid, and import and export heightmaps.
//!
//! Everything here changes only the component value that it is given. To change a level, put that value in an
//! [`Edit`](crate::Edit). Chunks, LOD and fine relief belong to the renderer.
//!
//! ```
//! use jarvig_core::component::Terrain;
//! use jarvig_core::glam::DVec2;
//! use jarvig_core::terrain::{Brush, BrushKind};
//!
//! let mut ground = Terrain::flat([64, 64], 1.0);
//! Brush::new(BrushKind::Raise, 8.0).apply(&mut ground, DVec2::ZERO, 0.5);
//! assert!(ground.height_at(DVec2::ZERO).unwrap() > 0.0);
//! assert_eq!(ground.height_at(DVec2::new(20.0, 0.0)), Some(0.0));
//! ```

mod brush;
mod coverage;
pub(crate) mod grid;
mod heightmap;
pub(crate) mod layers;
mod noise;
mod paint_brush;
mod resize;

pub use brush::{Brush, BrushKind};
pub use heightmap::{ByteOrder, HeightmapError, HeightmapFormat, HeightmapLayout, HeightmapOptions};
pub use paint_brush::{PaintBrush, PaintKind};
