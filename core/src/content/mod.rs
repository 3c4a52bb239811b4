//! A project's content: the files around a level, and the geometry that its components describe.
//!
//! - [`project`] opens a project's folder: its project file, settings, model catalog and texture sets. A
//!   [`Level`](project::Level) is a level document together with its project.
//! - [`level_file`] saves a level to its file, and [`saved_paths`] locates its backups, autosave and journal.
//! - [`input`] describes a project's actions, and the keys, buttons and sticks that are bound to them.
//! - [`asset`] reads glTF models, imports them into a project, and defines the meshlet cache's file format.
//! - [`geometry`] builds the triangles of builtin meshes and blocks, and defines the mesh types that models share.
//! - [`terrain`] samples, sculpts and resizes a terrain's height field, and [`scatter`] places plants on it.
//! - [`texture`] decodes images, and chooses the maps of a texture set.
//!
//! This layer knows nothing of worlds or the GPU. It keeps no meshes in memory: the renderer and the raycaster each
//! cache what they build from it.

pub mod asset;
pub mod geometry;
pub mod input;
pub mod level_file;
pub(crate) mod level_text;
pub mod project;
pub mod saved_paths;
pub mod scatter;
pub mod terrain;
pub mod texture;
