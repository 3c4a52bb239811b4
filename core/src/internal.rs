//! What only JARVIG's own crates use. Like every item hidden from the documentation, it may change in any release.

pub mod arrange {
    pub use crate::arrange::*;
}

pub mod asset {
    pub use crate::asset::{
        AlphaMode, Model, ModelFile, ModelImage, ModelLook, ModelMaterial, ModelPart, TextureUse, Wrap, cache,
        catalog_entry, listed_bounds,
    };
}

pub mod cli {
    pub use crate::cli::main;
    pub use crate::cli::output::{counted, print_json, print_lines, problems_json, problems_of, say, show};
}

pub mod disk {
    pub use crate::save::disk::*;
}

pub mod compose {
    pub use crate::edit::clipboard::{copy, paste};
    pub use crate::edit::compose::{Grip, delete, duplicate, group, tidy, topmost};
}

pub mod document {
    pub use crate::document::envelope::read_file;
    pub use crate::document::{entity_from_json, entity_to_json, parse_with_camera_table};
}

pub mod fields {
    pub use crate::fields::*;
}

pub mod geometry {
    pub use crate::geometry::{Bounds, Cluster, ClusterMesh, MeshData, Vertex, bounds, build, stand_in};
    pub use crate::raycast::{UnreadModel, local_bounds};
}

pub mod git {
    pub use crate::git::*;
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
        LEVEL_EXTENSION, MODEL_EXTENSIONS, PROJECT_EXTENSION, ProjectFile, ProjectSettings, TEXTURE_SIDE, ViewportPose,
        has_extension, reference_problems,
    };
}

pub mod residency {
    pub use crate::residency::*;
}

pub mod save {
    pub use crate::save::*;
}

pub mod session {
    pub use crate::session::{AUTOSAVE_INTERVAL, Recovery, Session, SessionEvent};
}

pub mod snapshot {
    pub use crate::scene::{ChangeCursor, WorldId};
    pub use crate::snapshot::{LightKind, Placed, RenderInstance, SnapshotCursor};
    pub use crate::world::{MeshId, MeshSource};
}

pub mod startup_camera {
    pub use crate::startup_camera::*;
}

pub mod task {
    pub use crate::task::{Pool, Task, TaskError, TaskResult, TaskSet, catch_panic};
}

pub mod terrain {
    pub use crate::terrain::chunk::{ChunkKey, ChunkLayout, Measure, Measures};
    pub use crate::terrain::chunk_mesh::{ChunkOrder, chunk_mesh};
    pub use crate::terrain::detail::{Detail, Magnification, Need, Viewer};
    pub use crate::terrain::grid::{Grid, SampleRect};
    pub use crate::terrain::relief::Relief;
}

pub mod text {
    pub use crate::text::{printable, printable_path, quoted};
}
