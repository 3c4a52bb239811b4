//! The editor camera's last pose in a level. It is stored under `Saved/Editor`, and is never part of the level.

use std::path::{Path, PathBuf};

use glam::{DQuat, DVec3, EulerRot};

use crate::content::saved_paths::SavedPaths;
use crate::format::envelope::{Format, Versions};
use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Rules, Tag, UnknownKeys};
use crate::format::json::Layout;
use crate::level::pose::Pose;
use crate::save::read_file;

/// The original engine places its scene at this offset, and the position in a viewport file includes it.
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
        /// How the view is projected.
        projection: ViewProjection = ViewProjection::Perspective, optional();
        /// The distance to the point that the view orbits. It also sets the size of an orthographic view.
        focus_m: f64 = 9.0, optional();
        /// Whether it is a plan, which shows nothing above `cut_m`.
        plan: bool = false, optional();
        /// The height of a plan's cut.
        cut_m: f64 = 0.0, optional();
    }
}

choice! {
    /// How the editor's view is projected.
    pub enum ViewProjection {
        /// In perspective.
        Perspective = "perspective",
        /// Orthographic.
        Orthographic = "orthographic",
        /// Orthographic along an axis, and in perspective again once the view turns away from it.
        AxisOrthographic = "axis_orthographic",
    }
}

impl Rules for ViewportPose {
    /// A perspective view is written as the original engine writes it.
    fn omits(&self, key: &str) -> bool {
        match key {
            "projection" => self.projection == ViewProjection::Perspective,
            "focus_m" => self.focus_m == Self::default().focus_m,
            "plan" | "cut_m" => !self.plan,
            _ => false,
        }
    }
}

impl ViewportPose {
    /// The editor camera's vertical field of view.
    pub const VERTICAL_FOV_DEG: f64 = 60.0;
    /// The distance of the editor camera's near plane.
    pub const NEAR_M: f32 = 0.1;

    /// The file in which the editor keeps its view of this level.
    pub fn path_for(level: &Path) -> PathBuf {
        SavedPaths::of(level).in_folder("Editor/Views", "json")
    }

    /// Reads the level's own view, or else `viewport.json`, the original engine's single view for a whole project.
    ///
    /// We never write `viewport.json`, so a project can ship one. A missing or invalid file gives `None`, because a
    /// lost view is not worth an error.
    pub fn of_level(level: &Path) -> Option<Self> {
        let of_project = SavedPaths::of(level).folder().join("Editor").join("viewport.json");
        [Self::path_for(level), of_project].iter().find_map(|path| Self::parse(&read_file(path).ok()?))
    }

    /// Reads a viewport file. `None` if it is invalid.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let ((stored, _), _) = Self::format(&[]).read_record::<Self>(bytes).ok()?;
        Some(Self { position: stored.position - SCENE_ORIGIN, format_version: 1, ..stored })
    }

    /// The contents of a viewport file with this view.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = Self { position: self.position + SCENE_ORIGIN, ..self.clone() };
        Self::format(&[Tag::Text("schema", "jarvig.editor-viewport")]).write_record(&stored, &UnknownKeys::default())
    }

    /// The camera's pose in the level.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, DQuat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0))
    }

    fn format(tags: &'static [Tag]) -> Format {
        Format {
            noun: "viewport file",
            tags,
            versions: Versions::Shared { original: 1, own: None },
            layout: Layout::Lines,
        }
    }
}
