//! The `.jarvigsettings` file: which pawn a player gets, and what it looks through.

use std::path::Path;

use super::PREFAB_EXTENSION;
use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::{FIRST_OWN_VERSION, Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Tag, UnknownKeys};
use crate::format::json::{self, Layout};
use crate::format::problem::Problems;
use crate::format::relative_path;
use crate::format::text::{quoted, suggest};
use crate::save::path::has_extension;

const FREE_FLY_PAWN: &str = "JARVIG.DefaultFreeFlyPawn";
/// The original engine has no such pawn, and refuses a settings file that names it.
const WALKING_PAWN: &str = "JARVIG.DefaultWalkingPawn";

/// The pawn that a project's settings name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefaultPawn {
    /// A player only watches.
    None,
    /// The free-fly pawn.
    Fly,
    /// The walking pawn.
    Walk,
    /// An entity of the level.
    Entity(EntityUuid),
    /// The prefab at this project-relative path.
    Prefab(String),
}

record! {
    /// A project's defaults for play.
    pub struct ProjectSettings {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1, 101]);
        /// `none` or `JARVIG.PlayerController`.
        default_player_controller: String = "none".to_owned();
        /// `none`, `JARVIG.DefaultFreeFlyPawn`, an entity's UUID or, from version 101, `JARVIG.DefaultWalkingPawn`
        /// or a prefab's path.
        default_pawn: String = "none".to_owned();
        /// `none` or `JARVIG.Default`.
        default_mapping_context: String = "none".to_owned();
        /// `pawn` or `authored`.
        startup_camera: String = "authored".to_owned();
    }
    private {
        unknown: UnknownKeys,
    }
}

impl Rules for ProjectSettings {
    fn check(&self, errors: &mut FieldErrors) {
        if (self.default_pawn == WALKING_PAWN || self.names_prefab()) && self.format_version < FIRST_OWN_VERSION {
            let message = format!("can be {} only from format version {FIRST_OWN_VERSION}", quoted(&self.default_pawn));
            errors.add("default_pawn", message).help = Some(format!("set `format_version` to {FIRST_OWN_VERSION}"));
        }
        if self.names_prefab() {
            relative_path::check_field("default_pawn", &self.default_pawn, errors);
        }
        for (key, value, allowed) in [
            ("default_player_controller", &self.default_player_controller, &["none", "JARVIG.PlayerController"][..]),
            ("default_pawn", &self.default_pawn, &["none", FREE_FLY_PAWN, WALKING_PAWN]),
            ("default_mapping_context", &self.default_mapping_context, &["none", "JARVIG.Default"]),
            ("startup_camera", &self.startup_camera, &["pawn", "authored"]),
        ] {
            let names_a_pawn = key == "default_pawn" && (value.parse::<EntityUuid>().is_ok() || self.names_prefab());
            if !allowed.contains(&value.as_str()) && !names_a_pawn {
                errors.add(key, format!("cannot be {}", quoted(value))).help = Some(suggest(value, allowed));
            }
        }
    }
}

impl ProjectSettings {
    const FORMAT: Format = Format {
        noun: "settings file",
        tags: &[Tag::Text("schema", "jarvig.settings")],
        versions: Versions::Shared { original: 1, own: Some(FIRST_OWN_VERSION) },
        layout: Layout::Lines,
    };

    /// The settings of a new project, whose player walks.
    pub fn walking() -> Self {
        Self {
            format_version: FIRST_OWN_VERSION,
            default_player_controller: "JARVIG.PlayerController".to_owned(),
            default_pawn: WALKING_PAWN.to_owned(),
            default_mapping_context: "JARVIG.Default".to_owned(),
            startup_camera: "pawn".to_owned(),
            ..Self::default()
        }
    }

    /// As in the original engine, there is a pawn only if there are a controller and a mapping context too.
    pub fn pawn(&self) -> DefaultPawn {
        match self.default_pawn.as_str() {
            _ if self.default_player_controller == "none" || self.default_mapping_context == "none" => {
                DefaultPawn::None
            }
            FREE_FLY_PAWN => DefaultPawn::Fly,
            WALKING_PAWN => DefaultPawn::Walk,
            path if self.names_prefab() => DefaultPawn::Prefab(path.to_owned()),
            other => other.parse().map_or(DefaultPawn::None, DefaultPawn::Entity),
        }
    }

    fn names_prefab(&self) -> bool {
        has_extension(Path::new(&self.default_pawn), PREFAB_EXTENSION)
    }

    /// Whether a player looks through its pawn's Camera.
    pub fn views_pawn(&self) -> bool {
        self.startup_camera == "pawn"
    }

    /// Parses a settings file, and returns it with its warnings. A file that is not a JSON object gives the defaults.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        let is_object = json::decode(bytes).is_ok_and(|text| text.trim_start().starts_with('{'));
        if !is_object {
            return Ok((Self::default(), Problems::default()));
        }
        Self::FORMAT.read_record(bytes).map(|((settings, unknown), warnings)| (Self { unknown, ..settings }, warnings))
    }

    /// The file's content, with any unknown keys that were read.
    pub fn to_bytes(&self) -> Vec<u8> {
        Self::FORMAT.write_record(self, &self.unknown)
    }
}
