//! Which camera a game looks through: the one that the level names, or none. Nothing ever scans for another.

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Camera;
use crate::level::pose::Pose;
use crate::level::scene::Scene;
use crate::machine::{Machine, Row, table};

/// The camera that a running game looks through.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveCamera {
    /// Its entity.
    pub uuid: EntityUuid,
    /// That entity's pose in the world.
    pub pose: Pose,
    /// Its lens.
    pub camera: Camera,
}

/// Where the reference is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraContext {
    Version1,
    Version2OrLater,
    /// In a runtime world, where the game may have destroyed or changed the camera.
    Runtime,
}

impl CameraContext {
    pub fn of_version(format_version: u32) -> Self {
        if format_version < 2 { Self::Version1 } else { Self::Version2OrLater }
    }
}

/// What `world_settings.startup_camera` points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CameraReference {
    Absent,
    MissingEntity,
    NoCamera,
    Disabled,
    Enabled,
}

impl CameraReference {
    pub fn of(scene: &Scene) -> Self {
        let Some(uuid) = scene.settings().startup_camera else { return Self::Absent };
        match scene.entity(uuid).map(|entity| entity.get::<Camera>()) {
            None => Self::MissingEntity,
            Some(None) => Self::NoCamera,
            Some(Some(camera)) if camera.enabled => Self::Enabled,
            Some(Some(_)) => Self::Disabled,
        }
    }

    /// Why this gives no active camera, in words for a user.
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

/// Why a document that holds this reference is corrupt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum InvalidStartupCamera {
    #[error("`startup_camera` needs format version 2, but the level is version 1")]
    VersionTooLow,
    #[error("`startup_camera` names an entity that does not exist")]
    NamesMissingEntity,
    #[error("`startup_camera` names an entity that has no Camera")]
    NamesNoCamera,
}

pub type CameraRow = Row<CameraContext, CameraReference, CameraEffect, InvalidStartupCamera>;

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

pub fn resolve(
    table: &'static [CameraRow],
    setting: CameraContext,
    scene: &Scene,
) -> Result<Option<ActiveCamera>, InvalidStartupCamera> {
    let effects = Machine::new(table, setting).fire(CameraReference::of(scene))?;
    let named = scene.settings().startup_camera.filter(|_| effects.contains(&CameraEffect::Activate));
    Ok(named.and_then(|uuid| {
        let entity = scene.entity(uuid)?;
        Some(ActiveCamera { uuid, pose: entity.pose(), camera: entity.get::<Camera>()?.clone() })
    }))
}
