//! What lies in a project.

pub mod asset;
pub mod geometry;
pub mod level_file;
pub mod project;
pub mod saved_paths;
pub mod terrain;
