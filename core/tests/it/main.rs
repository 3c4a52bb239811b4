//! The core's tests, in one binary so that it is linked once.

mod arrange;
mod edits;
mod errors;
mod generate;
mod geometry;
mod gltf_file;
mod import;
mod models;
mod rays;
mod round_trip;
mod samples;
mod session;
mod terrain;
