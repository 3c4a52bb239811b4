//! A level in memory.

pub mod column;
pub mod component;
pub mod document;
pub mod edit;
pub mod entity;
pub mod pose;
pub mod scene;
pub mod schema;
pub mod slot;
pub mod stamp;
pub mod startup_camera;
