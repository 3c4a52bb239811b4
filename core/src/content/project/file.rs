//! The `.jarvigproject` file.

use uuid::Uuid;

use super::SAVED;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Tag, UnknownKeys};
use crate::format::json::Layout;
use crate::format::problem::Problems;
use crate::format::relative_path;

record! {
    /// A JARVIG project. Its paths are relative to its own folder.
    pub struct ProjectFile {
        /// The version of the format.
        format_version: u32 = 1, one_of(&[1]);
        /// The project's identity.
        project_uuid: Uuid = Uuid::nil();
        /// The name to show.
        display_name: String = "Untitled".to_owned();
        /// The version of the engine that made it.
        engine_version: String = env!("CARGO_PKG_VERSION").to_owned();
        /// The level that opens first.
        startup_level: String = "Content/Levels/Main.jarviglevel".to_owned();
        /// The folder of levels, models and texture sets.
        content_directory: String = "Content".to_owned();
        /// Kept as written; backups and autosaves always go to `Saved`.
        saved_directory: String = SAVED.to_owned();
        /// The folder of settings.
        config_directory: String = "Config".to_owned();
        /// The folder of data that can be rebuilt.
        intermediate_directory: String = "Intermediate".to_owned();
        /// The settings file.
        settings: String = "Config/Project.jarvigsettings".to_owned();
    }
    private {
        unknown: UnknownKeys,
    }
}

impl Rules for ProjectFile {
    fn check(&self, errors: &mut FieldErrors) {
        for (key, path) in [
            ("startup_level", &self.startup_level),
            ("content_directory", &self.content_directory),
            ("saved_directory", &self.saved_directory),
            ("config_directory", &self.config_directory),
            ("intermediate_directory", &self.intermediate_directory),
            ("settings", &self.settings),
        ] {
            relative_path::check_field(key, path, errors);
        }
    }
}

impl ProjectFile {
    /// The fixed keys that identify a project file.
    pub const TAGS: &[Tag] = &[Tag::Text("schema", "jarvig.project")];
    const FORMAT: Format = Format {
        noun: "project",
        tags: Self::TAGS,
        versions: Versions::Shared { original: 1, own: None },
        layout: Layout::Lines,
    };

    /// A project file with the default folders and a new UUID.
    pub fn new(display_name: &str) -> Self {
        Self { project_uuid: Uuid::new_v4(), display_name: display_name.to_owned(), ..Self::default() }
    }

    /// Parses a project file, and returns it with its warnings.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Problems), Problems> {
        Self::FORMAT.read_record(bytes).map(|((file, unknown), warnings)| (Self { unknown, ..file }, warnings))
    }

    /// The file's content, with any unknown keys that were read.
    pub fn to_bytes(&self) -> Vec<u8> {
        Self::FORMAT.write_record(self, &self.unknown)
    }

    /// Whether the original engine made this project. Its versions are 0.0.x, and this engine's start at 0.1.0.
    pub fn is_from_original_engine(&self) -> bool {
        self.engine_version.starts_with("0.0.")
    }
}
