//! The decision table for a game's camera. A game looks through the camera that the level names, or through none: there
//! is no fallback to another camera.

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Camera;
use crate::level::pose::Pose;
use crate::level::scene::Scene;
use crate::machine::{Machine, Row, table};

/// The camera that a running game looks through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveCamera {
    /// The camera's entity.
    pub uuid: EntityUuid,
    /// The entity's pose in the world.
    pub pose: Pose,
    /// The entity's [`Camera`] component.
    pub camera: Camera,
}

/// Where the `startup_camera` reference is being resolved. This is the table's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraContext {
    /// In a level file of version 1, which cannot name a startup camera.
    Version1,
    /// In a level file of a later version.
    Version2OrLater,
    /// In a runtime world, where the game may have destroyed or changed the camera.
    Runtime,
}

impl CameraContext {
    /// The context for a level file of this version.
    pub fn of_version(format_version: u32) -> Self {
        if format_version < 2 { Self::Version1 } else { Self::Version2OrLater }
    }
}

/// What `world_settings.startup_camera` refers to. This is the table's event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraReference {
    /// The level names no camera.
    Absent,
    /// No entity has the UUID.
    MissingEntity,
    /// The entity has no `Camera` component.
    NoCamera,
    /// The entity's `Camera` is disabled.
    Disabled,
    /// The entity's `Camera` is enabled.
    Enabled,
}

impl CameraReference {
    /// Classifies the scene's `startup_camera` reference.
    pub fn of(scene: &Scene) -> Self {
        let Some(uuid) = scene.settings().startup_camera else { return Self::Absent };
        match scene.entity(uuid).map(|entity| entity.get::<Camera>()) {
            None => Self::MissingEntity,
            Some(None) => Self::NoCamera,
            Some(Some(camera)) if camera.enabled => Self::Enabled,
            Some(Some(_)) => Self::Disabled,
        }
    }

    /// A message for the user on why there is no active camera, or `None` if there is one.
    pub fn why_none(self) -> Option<&'static str> {
        match self {
            Self::Absent => Some("the level names no startup camera"),
            Self::MissingEntity => Some("the startup camera's entity was destroyed"),
            Self::NoCamera => Some("the startup camera's entity no longer has a Camera"),
            Self::Disabled => Some("the startup camera is disabled"),
            Self::Enabled => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraEffect {
    /// Look through the camera that is named. Without this effect there is no active camera.
    Activate,
}

/// Why a level's `startup_camera` reference makes the level invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum InvalidStartupCamera {
    /// The level's format version has no startup camera.
    #[error("`startup_camera` needs format version 2, but the level is version 1")]
    VersionTooLow,
    /// The reference is dangling.
    #[error("`startup_camera` names an entity that does not exist")]
    NamesMissingEntity,
    /// The entity exists, but is not a camera.
    #[error("`startup_camera` names an entity that has no Camera")]
    NamesNoCamera,
}

/// One row of [`CAMERA_TABLE`].
pub type CameraRow = Row<CameraContext, CameraReference, CameraEffect, InvalidStartupCamera>;

/// For each context and reference: whether the reference is valid, and whether it activates a camera.
pub const CAMERA_TABLE: &[CameraRow] = {
    use {CameraContext::*, CameraEffect::*, CameraReference::*, InvalidStartupCamera::*};
    table! {
        Version1,        Absent        => Go(Version1, &[]);
        Version1,        MissingEntity => Refuse(VersionTooLow);
        Version1,        NoCamera      => Refuse(VersionTooLow);
        Version1,        Disabled      => Refuse(VersionTooLow);
        Version1,        Enabled       => Refuse(VersionTooLow);

        Version2OrLater, Absent        => Go(Version2OrLater, &[]);
        Version2OrLater, MissingEntity => Refuse(NamesMissingEntity);
        Version2OrLater, NoCamera      => Refuse(NamesNoCamera);
        Version2OrLater, Disabled      => Go(Version2OrLater, &[]);
        Version2OrLater, Enabled       => Go(Version2OrLater, &[Activate]);

        Runtime,         Absent        => Go(Runtime, &[]);
        Runtime,         MissingEntity => Go(Runtime, &[]);
        Runtime,         NoCamera      => Go(Runtime, &[]);
        Runtime,         Disabled      => Go(Runtime, &[]);
        Runtime,         Enabled       => Go(Runtime, &[Activate]);
    }
};

/// Looks the scene's `startup_camera` reference up in `table`, and returns the active camera, if there is one.
pub fn resolve(
    table: &'static [CameraRow],
    context: CameraContext,
    scene: &Scene,
) -> Result<Option<ActiveCamera>, InvalidStartupCamera> {
    let effects = Machine::new(table, context).fire(CameraReference::of(scene))?;
    if !effects.contains(&CameraEffect::Activate) {
        return Ok(None);
    }
    Ok(scene.settings().startup_camera.and_then(|uuid| {
        let entity = scene.entity(uuid)?;
        Some(ActiveCamera { uuid, pose: entity.pose(), camera: entity.get::<Camera>()?.clone() })
    }))
}
