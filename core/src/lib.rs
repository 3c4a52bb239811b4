//! JARVIG's engine core: level documents, worlds, edits, saving and the headless server. It needs no window or GPU.
//!
//! ```text
//! file <-> LevelDocument <-> SceneWorld <- Edit
//!                |               |
//!                | instantiate   | extract
//!                v     extract   v
//!          RuntimeWorld ---> RenderSceneSnapshot
//!       (in GameApplication)
//! ```
//!
//! To run a game, implement [`Game`] and give it to a [`GameApplication`]. To change a level, make a [`SceneWorld`]
//! of it and apply [`Edit`]s.

#![forbid(unsafe_code)]

pub mod component;
#[doc(hidden)]
pub mod internal;
pub mod limits;
pub mod server;
pub mod terrain;

mod application;
mod arrange;
mod asset;
mod cli;
mod document;
mod edit;
mod entity;
mod entity_uuid;
mod fields;
mod geometry;
mod git;
mod json;
mod machine;
mod pose;
mod problem;
mod project;
mod raycast;
mod residency;
mod save;
mod scene;
mod schema;
mod session;
mod snapshot;
mod startup_camera;
mod task;
mod text;
mod world;

pub use application::{
    Clock, FIXED_STEP, Game, GameApplication, GameError, LifecycleError, MAX_STEPS_PER_TICK, NoGame, Phase, Refusal,
    STEPS_PER_SECOND,
};
pub use asset::{AssetError, ImportProgress, Imported};
pub use document::LevelDocument;
pub use edit::{Edit, EditError};
pub use entity::Entity;
pub use entity_uuid::{EntityUuid, InvalidUuid};
pub use pose::Pose;
pub use problem::{Place, Problem, Problems, Severity};
pub use project::{Catalog, CatalogEntry, Level, Project};
pub use raycast::{Ray, RayHit, WorldBounds};
pub use save::{LevelFile, SaveError, SaveOutcome, SaveStep};
pub use scene::{CameraId, EntityHandle, EntityKey, EntityRef, FrameId, LightId, ObjectId, ProbeId, Scene};
pub use snapshot::RenderSceneSnapshot;
pub use startup_camera::ActiveCamera;
pub use world::{RuntimeWorld, SceneWorld};
pub use {glam, serde_json, uuid};
