//! The core's tests, in one binary so that it is linked once.

mod geometry;
mod gltf_file;
mod models;
mod samples;
mod rays;
mod terrain;
