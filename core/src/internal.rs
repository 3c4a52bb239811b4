//! What only JARVIG's own crates use. Like every item hidden from the documentation, it may change in any release.
//!
//! Each item is exported by name. The compiler then reports as dead whatever neither this crate nor this list uses.

pub use crate::level::edit::compose::{numbered_name, numbered_names};

pub mod agones {
    pub use crate::programs::server::agones_table::{
        AGONES_TABLE, AgonesEffect, AgonesEvent, AgonesRefusal, AgonesRow, AgonesState,
    };
}

pub mod arrange {
    pub use crate::authoring::arrange::{
        Alignment, ArrayLayout, Duplication, Ring, align, array, check_locks, mirror, mirrored_copies,
    };
    pub use crate::authoring::arrange::{
        BlockDrag, BlockHandle, HalfSpace, LevelBounds, bounds_around, drop_to_floor, enclosed, framing_distance,
        hollow, material_of, resting_height, resting_height_of_all, set_material, set_mesh,
    };
    pub use crate::authoring::arrange::{
        apply_material, face_id_under, face_outline, face_under, paint_face, set_face_field, set_face_material,
    };
}

pub mod asset {
    pub use crate::content::asset::{
        AlphaMode, Model, ModelFile, ModelMaterial, ModelMaterials, TextureUse, Wrap, catalog_entry, listed_bounds,
    };
    pub use crate::content::asset::{LightKind, ModelNode, ModelPart, NodeCamera, NodeLight, NodeMesh};
    pub use crate::content::asset::{ModelLimits, check_draco, check_meshopt};

    pub use crate::content::asset::watch::{AssetChanges, AssetWatch, Watched, is_watched, model_version};
    pub use crate::content::asset::{ModelLoader, OpenModel, Originals};

    pub mod cache {
        pub use crate::content::asset::cache::{
            CacheError, CachedPart, decode, decode_parts, encode, encode_parts, read,
        };
    }
}

pub mod blockout {
    pub use crate::authoring::arrange::{
        CutLayers, DrawPlane, FreeAxes, MoveSnap, Opening, OrientedBox, Section, Sketch, Snapped, crease_edges, snap,
        toggle_cutters, vertices_of, wall_in_view, without_mesh_noise, world_axis_of,
    };
    pub use crate::content::geometry::{can_be_cut, has_volume};
    pub use crate::world::raycast::SpatialQuery;
}

pub mod cli {
    pub use crate::programs::cli::main;
    pub use crate::programs::exit::{FAILED, Failure, report_ending};
    pub use crate::programs::output::{
        counted, log_has_colors, print_json, print_lines, print_message, print_problems, problems_json, problems_of,
    };
    pub use crate::programs::server::report::{log_level, log_loaded_level};
    pub use crate::programs::signals::on_stop_signal;
    pub use crate::programs::usage::{ProgramName, parse_percent, parse_server, parse_size};
}

pub mod collider {
    pub use crate::world::physics::{collider_box, primitive_size};
}

pub mod compose {
    pub use crate::level::edit::clipboard::{copy, paste};
    pub use crate::level::edit::compose::{
        Copies, into_folder, into_prefab_root, number_roots, numbered_copies, place_beside, shared_folder, unparent,
    };
    pub use crate::level::edit::compose::{TransformDrag, delete, duplicate, group, topmost, trim_rounding_error};
}

pub mod connection {
    pub use crate::game::network::connection::{
        CLIENT_END_TABLE, ClientCause, ClientEffect, ClientEndRow, ClientState, ConnectionRefusal, SERVER_END_TABLE,
        ServerCause, ServerEffect, ServerEndRow, ServerState,
    };
}

/// What the code from `#[derive(GameComponent)]` uses. The two crates always have the same version.
pub mod derive {
    pub use inventory::submit;

    pub use crate::format::values::{Choose, FieldSpec, Leaf, Parts, ValueMut, ValueRef, depth_around};
    pub use crate::level::game_data::{Registered, Registration};
    pub use crate::world::host::{MessageType, RegisteredMessage};
}

pub mod disk {
    pub use crate::save::disk::{Access, Disk, Entry, Metadata, OnPiece, write_all};
}

pub mod document {
    pub use crate::level::document::{Reading, entity_from_json, entity_to_json, parse_by, parse_with_camera_table};
    pub use crate::save::read_file;
}

pub mod fields {
    pub use crate::format::fields::{
        Field, FieldRef, FieldView, Hint, Unit, Variant, alternative_value, describe, get_field, value_text,
    };
}

pub mod game_types {
    pub use crate::content::project::{TYPES_EXTENSION, component_types_of};
    pub use crate::format::values::{
        ChoiceSpec, Container, FieldSpec, Leaf, Shape, ValueReport, ValueType, for_each_link, json_at,
    };
    pub use crate::level::game_data::{ComponentTypes, TypeSpec};
}

pub mod geometry {
    pub use crate::content::geometry::{
        Bounds, LONGEST_M, MeshData, Meshlet, MeshletMesh, Vertex, bounds, build, build_by_slot, idle_cutter, stand_in,
    };
    pub use crate::world::raycast::{UnreadModel, local_bounds};
}

pub mod input {
    pub use crate::content::input::{
        ActionKind, Binding, BindingMode, Control, ENGAGE, InputAction, InputMap, Key, MouseButton, PadButton, Stick,
    };
    pub use crate::game::action::ActionError;
    pub use crate::game::input::{ConnectedPlayer, DeviceEvent, InputScript, LocalPlayer, Mapper, PadAxis};
    pub use crate::game::replay::Recorder;
}

pub mod json {
    pub use crate::format::json::Json;
}

pub mod lifecycle {
    pub use crate::game::application::lifecycle::LifecycleEvent;
    pub use crate::game::application::table::{LIFECYCLE_TABLE, LifecycleRow};
}

pub mod machine {
    pub use crate::machine::{Machine, Outcome, Row};
}

pub mod merge {
    pub use crate::authoring::conflicted::ConflictedFile;
    pub use crate::authoring::merge::{
        Choices, Conflict, ConflictId, ConflictKind, Merged, Side, diff_catalogs, diff_levels, merge_catalogs,
        merge_levels,
    };
}

pub mod network {
    pub use crate::game::action::{Action, ActionError};
    pub use crate::game::network::transport::{
        Access, Channel, ClientEvent, ClientTransport, CloseCause, Conditions, ConnectionId, Key, LATEST_BYTES,
        MemoryNetwork, PROTOCOL_ID, Pass, ServerEvent, ServerTransport, Socket, Token, Traffic, WallClock, bind_udp,
        impaired, parse_address, udp_to,
    };
    pub use crate::game::network::udp_dial;
    pub use crate::game::network::{Client, ClientEnding, ClientSettings, ClientState, ClientStatistics, Dial, Levels};
    pub use crate::game::network::{Counters, Host, NetServer, RemotePlayer, ServerSettings};
    pub use crate::world::host::Message;
}

pub mod player {
    pub use crate::world::players::table::{
        PLAYER_TABLE, PlayerCause, PlayerEffect, PlayerRefusal, PlayerRow, PlayerState,
    };
}

pub mod prefab {
    pub use crate::authoring::prefab::{
        Library, Overridden, Override, Placement, Prefab, Synced, apply, create, overrides, overrides_of_each, place,
        revert, scatter_prefab, sync, unpack,
    };
    pub use crate::level::prefab::{Revisions, Template};
}

pub mod presentation {
    pub use crate::game::play_server::PlayServer;
    pub use crate::game::presentation::Presenter;
}

pub mod project {
    pub use crate::authoring::new_project::can_take_new_project;
    pub use crate::authoring::viewport::{ViewProjection, ViewportPose};
    pub use crate::content::project::{
        DefaultPawn, LEVEL_EXTENSION, MODEL_EXTENSIONS, PREFAB_EXTENSION, PROJECT_EXTENSION, ProjectFile,
        ProjectSettings, import_sky_image, is_project, is_sky_image, project_in, reference_problems, sky_image_file,
    };
    pub use crate::save::path::has_extension;
}

pub mod replay {
    pub use crate::game::action::Action;
    pub use crate::game::replay::Replay;
    pub use crate::game::replay::format::LevelId;
    pub use crate::game::replay::reader::Reader;
}

pub mod residency {
    pub use crate::world::residency::{
        RESIDENCY_TABLE, Residency, ResidencyEffect, ResidencyEvent, ResidencyRefusal, ResidencyRow, ResidencyState,
        ResourceClass, Ticket, WorldResources,
    };
}

pub mod save {
    pub use crate::content::saved_paths::SavedPaths;
    pub use crate::save::{
        Content, Expected, Fingerprint, Pieces, SAVE_TABLE, SaveEffect, SaveEvent, SaveRefusal, SaveRequest, SaveRow,
        SaveRun, SaveState, SaveStep, Sink, write_atomically, write_in_project,
    };
}

pub mod scatter {
    pub use crate::content::scatter::{Plant, Planting, Sites, ground_of};
    pub use crate::world::raycast::is_only_scatter;
    pub use crate::world::{Stand, scatter_problems};
}

pub mod scene {
    pub use crate::level::edit::{FolderEdit, HistoryPoint};
    pub use crate::level::scene::{AncestorSearch, Folder, LevelHeader, NO_FOLDER, Organization};
    pub use crate::level::slot::Slot;
    pub use crate::level::stamp::Stamp;
}

pub mod session {
    pub use crate::authoring::session::tables::{
        AUTOSAVE_INTERVAL, AutosaveEffect, AutosaveEvent, AutosaveState, JobEffect, JobEvent, JobState, JournalEffect,
        JournalEvent, JournalState, LeaveEffect, LeaveEvent, LeaveState, Rules, SessionRefusal, SessionTable,
        WatchEffect, WatchEvent, WatchState,
    };
    pub use crate::authoring::session::{LeaveAnswer, Recovery, Session, SessionEvent, System};
}

pub mod snapshot {
    pub use crate::content::geometry::MeshSource;
    pub use crate::level::scene::{ChangeCursor, WorldId};
    pub use crate::world::MeshId;
    pub use crate::world::snapshot::{LightKind, Placed, SnapshotChanges, SnapshotCursor};
}

pub mod startup_camera {
    pub use crate::level::startup_camera::{
        CAMERA_TABLE, CameraContext, CameraReference, CameraRow, InvalidStartupCamera, resolve,
    };
}

pub mod task {
    pub use crate::task::parallel::{map_parts, part_length};
    pub use crate::task::{Pool, Task, TaskError, TaskResult, TaskSet, catch_panic, lock};
}

pub mod terrain {
    pub use crate::content::terrain::grid::{Grid, SampleRect};
    pub use crate::content::terrain::layers::{new_layer, set_layer_material};
}

pub mod texture {
    pub use crate::content::texture::{Channel, GreenChannel, TextureSet, check_texture_set, texture_set_files};
    pub use crate::content::texture::{
        Encoding, ImageUse, Pixels, Resampling, TEXTURE_SIDE, check_image, decode_image, decode_image_file,
        linear_to_srgb, mip_chain,
    };
}

pub mod text {
    pub use crate::format::text::{printable, printable_path, quoted, shortened, size_in_metres, truncated};
    pub use crate::game::application::error_summary;
    pub use crate::world::host::status_text;
}
