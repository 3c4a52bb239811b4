//! JARVIG's renderer: snapshots of a world in, pixels out. It runs on Vulkan 1.3 and needs no window.
//!
//! ```
//! use jarvig_core::glam::{DQuat, DVec3};
//! use jarvig_core::{LevelDocument, Pose, SceneWorld};
//! use jarvig_render::{DeviceOptions, Frame, Renderer, Viewpoint};
//!
//! let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
//! let eye = Pose::new(DVec3::new(0.0, 2.0, 6.0), DQuat::IDENTITY);
//! let frame = Frame::new(Viewpoint::perspective(eye, 60.0, 0.1), [160, 90]);
//!
//! let mut renderer = Renderer::new(&DeviceOptions::default())?;
//! let snapshot = world.extract();
//! let picture = renderer.render_settled(&snapshot, &frame)?;
//! assert_eq!((picture.width, picture.height), (160, 90));
//!
//! let below_the_horizon = renderer.pick(&snapshot, [80, 85])?.expect("the ground is there");
//! assert_eq!(world.entity(below_the_horizon.entity).unwrap().name(), "Ground");
//! # Ok::<(), jarvig_render::RenderError>(())
//! ```

mod cli;
mod clusters;
mod error;
mod gpu;
mod lighting;
mod overlay;
mod post;
mod renderer;
mod scene;
mod terrain;
mod textures;
mod tuning;
mod visibility;

pub use error::RenderError;
use error::Result;
pub use gpu::DeviceOptions;
pub use overlay::{Brush, Overlays, Pick};
pub use renderer::{CachePolicy, Frame, FrameStats, FrameStatus, Picture, Renderer, ViewMode, Viewpoint};

/// What only JARVIG's own crates need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::cli::main as run_command;
    pub use crate::gpu::{Gpu, Presentation};
    pub use crate::tuning::{Rasteriser, Tuning};
}
