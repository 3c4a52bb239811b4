//! The `.jarvigsettings` file. It names input and pawn types that the engine lacks, so it is only validated and kept.

use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Tag, UnknownKeys};
use crate::format::json::{self, Layout};
use crate::format::problem::Problems;
use crate::format::text::{quoted, suggest};

record! {
    /// A project's defaults for play.
    pub struct ProjectSettings {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1]);
        /// `none` or `JARVIG.PlayerController`.
        default_player_controller: String = "none".to_owned();
        /// `none`, `JARVIG.DefaultFreeFlyPawn` or an entity's UUID.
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
        for (key, value, allowed) in [
            ("default_player_controller", &self.default_player_controller, ["none", "JARVIG.PlayerController"]),
            ("default_pawn", &self.default_pawn, ["none", "JARVIG.DefaultFreeFlyPawn"]),
            ("default_mapping_context", &self.default_mapping_context, ["none", "JARVIG.Default"]),
            ("startup_camera", &self.startup_camera, ["pawn", "authored"]),
        ] {
            let names_a_pawn = key == "default_pawn" && value.parse::<EntityUuid>().is_ok();
            if !allowed.contains(&value.as_str()) && !names_a_pawn {
                errors.add(key, format!("cannot be {}", quoted(value))).help = Some(suggest(value, &allowed));
            }
        }
    }
}

impl ProjectSettings {
    const FORMAT: Format = Format {
        noun: "settings file",
        tags: &[Tag::Text("schema", "jarvig.settings")],
        versions: Versions::Shared { original: 1, own: None },
        layout: Layout::Lines,
    };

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
