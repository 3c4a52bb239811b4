//! What only JARVIG's own crates use. Like every item hidden from the documentation, it may change in any release.

pub mod document {
    pub use crate::document::envelope::read_file;
    pub use crate::document::{
        entity_from_json, entity_to_json, header_from_json, header_to_json, parse_with_camera_table,
    };
    pub use crate::scene::LevelHeader;
}

pub mod fields {
    pub use crate::fields::*;
}

pub mod json {
    pub use crate::json::*;
}

pub mod lifecycle {
    pub use crate::application::lifecycle::*;
}

pub mod machine {
    pub use crate::machine::{Machine, Outcome, Row};
}

pub mod project {
    pub use crate::project::{
        LEVEL_EXTENSION, PROJECT_EXTENSION, ProjectFile, ProjectSettings, ViewportPose, has_extension,
        reference_problems, saved_root,
    };
}

pub mod residency {
    pub use crate::residency::*;
}

pub mod snapshot {
    pub use crate::scene::{ChangeCursor, WorldId};
    pub use crate::snapshot::{LightKind, Placed, RenderInstance, SnapshotCursor};
    pub use crate::world::{MeshId, MeshSource};
}

pub mod startup_camera {
    pub use crate::startup_camera::*;
}

pub mod text {
    pub use crate::text::{near_miss, printable, printable_path, quoted, suggest};
}
