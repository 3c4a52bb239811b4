//! Worlds: a level's entities in a form that can be changed, queried and drawn.
//!
//! A [`SceneWorld`] is the authored world that the editor changes, with undo. A [`RuntimeWorld`] is the world that a
//! game runs in: it has no undo and never becomes a level. Both start as copy-on-write copies of a level document's scene.
//!
//! - [`raycast`] answers ray and bounds queries on either world.
//! - [`snapshot`] is the read-only copy of a world that a renderer draws. It names geometry by the [`MeshId`]s of the
//!   world's [`MeshTable`]. An [`Overlay`] adds what only one machine draws.
//! - [`cuts`] subtracts cutters from blocks and shapes, for snapshots, rays and physics alike.
//! - [`plants`] does the same for what scatters grow on terrain.
//! - [`players`] join a runtime world and steer pawns with their [`input`], and [`physics`] moves pawns and bodies.
//! - [`Rng`] and [`StateHasher`] make a run repeat, and show that it did.
//! - A [`SavedGame`] is a runtime world's difference from its level.
//! - [`host`] holds what a game asks of its host, and the console commands that the host sends it.
//! - [`residency`] decides when a renderer creates and releases a world's GPU resources.
//!
//! This layer does not save levels, keep time or use a GPU. The game layer steps a runtime world, and the authoring
//! layer saves an authored one.

mod authored;
mod cuts;
mod drawn;
pub mod host;
pub mod input;
mod meshes;
mod moves;
mod overlay;
pub mod physics;
mod plants;
pub mod players;
mod prefabs;
pub mod raycast;
mod replica;
pub mod residency;
mod rng;
mod runtime;
mod saved_game;
pub mod snapshot;
mod state_hash;
mod updates;

pub use authored::SceneWorld;
pub(crate) use cuts::cut_problems;
pub use meshes::{MeshId, MeshTable};
pub(crate) use overlay::Overlay;
pub use plants::{Stand, scatter_problems};
pub use rng::Rng;
pub use runtime::RuntimeWorld;
pub use saved_game::{SaveFolder, SavedGame};
pub(crate) use state_hash::StateHasher;
