//! `Saved/Editor/viewport.json`: where the editor's view was left. It is never part of a level.

use std::path::{Path, PathBuf};

use glam::{DQuat, DVec3, EulerRot};

use crate::Pose;
use crate::document::envelope::{Format, read_file};
use crate::fields::declare::record;
use crate::fields::{Rules, Tag, UnknownKeys};
use crate::json::Layout;

/// The original engine hangs its scene here, and its viewport files include that.
const SCENE_ORIGIN: DVec3 = DVec3::new(1e9, 0.0, 0.0);

record! {
    /// The editor's view.
    pub struct ViewportPose {
        /// The version of the format. It is not checked.
        format_version: u32 = 1, optional();
        /// In the level's space here; the file adds 1,000,000,000 to x.
        position: DVec3 = DVec3::ZERO;
        /// About +Y. Zero looks along -Z, and more turns left.
        yaw: f64 = 0.0;
        /// About the turned X axis. More looks up.
        pitch: f64 = 0.0;
        /// How fast the view flies.
        speed_m_s: f64 = 5.0, optional();
    }
}

impl Rules for ViewportPose {}

impl ViewportPose {
    pub const VERTICAL_FOV_DEG: f64 = 60.0;
    pub const NEAR_M: f32 = 0.1;

    /// The file, given the `Saved` folder.
    pub fn path_in(saved: &Path) -> PathBuf {
        saved.join("Editor").join("viewport.json")
    }

    /// `None` for a missing or bad file: a view is not worth an error.
    pub fn read(saved: &Path) -> Option<Self> {
        Self::parse(&read_file(&Self::path_in(saved)).ok()?)
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let ((stored, _), _) = Self::format(&[]).read_record::<Self>(bytes).ok()?;
        Some(Self { position: stored.position - SCENE_ORIGIN, format_version: 1, ..stored })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = Self { position: self.position + SCENE_ORIGIN, ..self.clone() };
        Self::format(&[Tag::Text("schema", "jarvig.editor-viewport")]).write_record(&stored, &UnknownKeys::default())
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.position, DQuat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0))
    }

    fn format(tags: &'static [Tag]) -> Format {
        Format { noun: "viewport file", tags, newest_version: 1, layout: Layout::Lines }
    }
}
