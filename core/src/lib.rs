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
#![warn(missing_docs)]

// Each module imports only those above it. `docs/architecture/README.md` says what each is for.
pub mod limits;

mod machine;

mod format;

mod task;

mod save;

mod level;

mod content;

mod world;

mod game;

mod authoring;

mod programs;

#[doc(hidden)]
pub mod internal;

pub use content::asset::{AssetError, ImportOptions, ImportProgress, Imported};
pub use content::level_file::LevelFile;
pub use content::project::{Catalog, CatalogEntry, Level, Pivot, Project};
pub use format::entity_uuid::{EntityUuid, InvalidUuid};
pub use format::problem::{Place, Problem, Problems, Severity};
pub use format::values::{AssetPath, EntityLink, GameValue};
pub use game::application::{
    Clock, Ending, FIXED_STEP, Game, GameApplication, GameError, LifecycleError, MAX_STEPS_PER_TICK, NoGame, Phase,
    Refusal, STEPS_PER_SECOND,
};
pub use game::presentation::PlayerFrame;
pub use jarvig_derive::{GameComponent, GameMessage, GameValue};
pub use level::document::LevelDocument;
pub use level::edit::{Edit, EditError, EditErrorKind};
pub use level::entity::Entity;
pub use level::game_data::GameComponent;
pub use level::pose::Pose;
pub use level::scene::{CameraId, EntityHandle, EntityKey, EntityRef, FrameId, LightId, ObjectId, ProbeId, Scene};
pub use level::startup_camera::ActiveCamera;
pub use save::{SaveError, SaveOutcome, SaveStep};
pub use world::host::{CommandError, GameCommand, GameMessage, HostRequest, MessageError};
pub use world::input::{ActionValue, Input};
pub use world::physics::{ContactEvent, ContactKind, Filter, SweepHit, TriggerEvent, TriggerKind, Volume};
pub use world::players::table::PlayerRefusal;
pub use world::players::{Join, PawnKind, Player, PlayerError, PlayerEvent, PlayerId};
pub use world::raycast::{Ray, RayHit, WorldBounds};
pub use world::snapshot::RenderSceneSnapshot;
pub use world::{Rng, RuntimeWorld, SaveFolder, SavedGame, SceneWorld};
#[doc(inline)]
pub use {content::terrain, level::component, programs::server};
pub use {glam, serde_json, uuid};
