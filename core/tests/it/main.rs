//! The core's tests, in one binary so that it is linked once.

#![allow(clippy::disallowed_methods, reason = "tests start threads and catch panics as a user's program would")]

mod arrange;
mod edited_blocks;
mod edits;
mod errors;
mod files;
mod folders;
mod fuzz_checks;
mod fuzz_replay;
mod game_data;
mod generate;
mod geometry;
mod gltf_file;
mod heightmaps;
mod import;
mod input;
mod lifecycle;
mod materials;
mod merge;
mod misfits;
mod model_compression;
mod model_exporters;
mod model_shapes;
mod models;
mod organization;
mod oversize;
mod own_fields;
mod physics;
mod placing;
mod prefab_files;
mod prefabs;
mod programs;
mod rays;
mod requests;
mod rollback;
mod round_trip;
mod samples;
mod scatter;
mod session;
mod shapes;
mod sky;
mod terrain;
mod terrain_layers;
mod textures;
mod wish;
