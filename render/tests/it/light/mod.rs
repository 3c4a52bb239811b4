//! Light, shadow and materials, checked against formulas through the public API.

mod absurd_values;
mod antialiasing;
mod by_the_metre;
mod faces;
mod far_shadows;
mod formulas;
mod images;
mod limits;
pub mod models;
mod movers;
pub mod probes;
mod samples;
mod shadows;
mod terrain_layers;
mod texture_sets;
