//! JARVIG's renderer: snapshots of a world in, pixels out. It runs on Vulkan and needs no window.
//!
//! Make one [`Renderer`], say what to show in a [`Frame`], and draw a
//! [`RenderSceneSnapshot`](jarvig_core::RenderSceneSnapshot). Pictures are read back to memory. To play a
//! game in a window, see the module `player`.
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
//!
//! If part of a level cannot be drawn, such as a missing texture, the renderer draws a placeholder and logs a warning
//! through [`tracing`](https://docs.rs/tracing). A panic while a mesh, a texture or terrain is prepared in the
//! background is logged as an error, and the frame goes on.

#![warn(missing_docs)]

// The modules are listed in layers, lowest first. A module imports only from the layers listed before its own.

// Errors and small helpers.
mod error;
mod log;
mod packet;

// The Vulkan device, and meshes prepared on the CPU.
mod bvh;
mod gpu;
mod meshlets;

// Tone mapping, and materials with their textures.
mod post;
mod textures;

// The meshes and instances on the GPU.
mod scene;

// What is visible, and at which LOD.
mod scatter;
mod terrain;
mod visibility;

// What a caller asks of a frame.
mod frame;
mod tuning;

// The sky and the fog.
mod sky;

// The passes that colour the picture.
mod lighting;
mod overlay;

// The owner of all the above.
mod renderer;

// A window's swapchain and input devices.
#[cfg(feature = "player")]
mod window;

// `jarvig-render`.
mod cli;

// `jarvig-player`, and a game's own.
#[cfg(feature = "player")]
pub mod player;

// What only JARVIG's own crates use.
#[doc(hidden)]
pub mod internal;

pub use error::RenderError;
pub use frame::{Frame, Quality, ViewMode, Viewpoint};
pub use gpu::DeviceOptions;
pub use overlay::Pick;
pub use renderer::{FrameStats, FrameStatus, Picture, Renderer};
