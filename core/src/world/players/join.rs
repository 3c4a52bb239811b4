//! What a host asks for when it lets a player join.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::format::entity_uuid::EntityUuid;
use crate::format::text::printable;
use crate::level::pose::Pose;
use crate::limits;

/// One of the engine's own pawns, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PawnKind {
    /// Walks, jumps and falls
    Walk,
    /// Flies freely
    Fly,
    /// No pawn: the player only watches
    None,
}

impl std::fmt::Display for PawnKind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Walk => "walk",
            Self::Fly => "fly",
            Self::None => "none",
        })
    }
}

impl std::str::FromStr for PawnKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        clap::ValueEnum::from_str(text, true).map_err(|_| "a pawn is `walk`, `fly` or `none`".to_owned())
    }
}

/// How a player joins. By default it gets the project's pawn, at a PlayerStart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Join {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pawn: Option<PawnKind>,
    /// An entity of the level to take over, in place of `pawn`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) entity: Option<EntityUuid>,
    /// The path of a prefab to spawn, in place of `pawn`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) prefab: Option<String>,
    /// Whether the player looks through its pawn. If this is absent, `pawn` implies it, or else the settings decide.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pawn_view: Option<bool>,
    /// A position and a rotation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) eye: Option<([f64; 3], [f64; 4])>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) name: String,
}

// Neither `eye` nor JSON lets a NaN in.
impl Eq for Join {}

impl Join {
    /// Gives the player this pawn, and its view, whatever the project's settings say.
    #[must_use]
    pub fn pawn(self, pawn: PawnKind) -> Self {
        Self { pawn: Some(pawn), entity: None, prefab: None, pawn_view: None, ..self }
    }

    /// Starts the pawn with its eye at this pose, and not at a PlayerStart. A pose that is not finite is ignored.
    #[must_use]
    pub fn eye(self, eye: Pose) -> Self {
        let eye = Pose::try_new(eye.position, eye.rotation);
        Self { eye: eye.map(|eye| (eye.position.into(), eye.rotation.into())), ..self }
    }

    /// Gives the player a name. Control characters are spelled out, and it is cut to
    /// [`PLAYER_NAME_CHARACTERS`](crate::limits::PLAYER_NAME_CHARACTERS).
    #[must_use]
    pub fn name(self, name: &str) -> Self {
        Self { name: printable(name.trim()).chars().take(limits::PLAYER_NAME_CHARACTERS).collect(), ..self }
    }

    pub(super) fn eye_pose(&self) -> Option<Pose> {
        self.eye.map(|(position, rotation)| Pose::new(DVec3::from(position), DQuat::from_array(rotation)))
    }
}
