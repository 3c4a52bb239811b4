//! A level in memory: its entities, their components, and the edits that change them.
//!
//! - [`component`] declares the component types. An [`Entity`](entity::Entity) is one entity with its components, as a
//!   plain value. [`game_data`] holds the components that games define.
//! - A [`Scene`](scene::Scene) is the entity store. It keeps each entity in a [`slot`] and each kind of component in a
//!   [`column`](mod@column), caches every world [`pose`], and tracks changes with [`stamp`]s.
//! - A [`LevelDocument`](document::LevelDocument) is a scene that is known to be valid. It converts to and from a level
//!   file's bytes. [`schema`] describes such files as JSON Schema.
//! - An [`Edit`](edit::Edit) is a validated change to a scene, which can be undone.
//! - [`prefab`] expands prefabs, and keeps the revisions that a level's instances were made of.
//! - [`startup_camera`] decides which camera a game looks through.
//!
//! This layer does no I/O, and knows nothing of projects, geometry or rendering. A mesh or a texture is only a name or
//! an id here.

pub mod column;
pub mod component;
pub mod document;
pub mod edit;
pub mod entity;
pub mod game_data;
pub mod pose;
pub mod prefab;
pub mod scene;
pub mod schema;
pub mod slot;
pub mod stamp;
pub mod startup_camera;
