//! The pieces that every file format is made of.

pub mod entity_uuid;
pub mod envelope;
pub mod fields;
pub mod json;
pub mod paged;
pub mod problem;
pub mod samples;
pub mod text;
