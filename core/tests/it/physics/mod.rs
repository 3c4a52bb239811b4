//! Pawns and bodies, through the public API. Most tests run at the origin, and again 1e9 m from it.

mod absurd_values;
mod bodies;
mod colliders;
mod events;
mod flyer;
mod ground;
mod joints;
pub mod kit;
mod lifts;
mod models;
mod next_world;
mod plants;
mod possession;
mod pushing;
mod queries;
mod random_levels;
mod rearranging;
mod saved_games;
mod shapes;
mod slopes;
mod stairs;
mod starts;
mod surfaces;
mod walking;
mod walls;
