//! The arguments of the actions that deal with files, panels, new entities and the terrain brush.

use jarvig_core::component::Mesh;
use jarvig_core::terrain::HeightmapOptions;
use jarvig_core::uuid::Uuid;
use serde::{Deserialize, Serialize};

/// What a new level starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LevelTemplate {
    Empty,
    Lit,
}

/// Why the file dialog is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathPurpose {
    Open,
    SaveAs,
    Import,
    ImportHeightmap,
    ExportHeightmap,
    ImportSky,
    ProjectLocation,
}

/// A panel of the dock. The variants' names are the tabs' titles, and are stored in `layout.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Tab {
    Viewport,
    Outliner,
    Inspector,
    Content,
    Problems,
    Log,
}

impl Tab {
    pub const ALL: [Self; 6] =
        [Self::Viewport, Self::Outliner, Self::Inspector, Self::Content, Self::Problems, Self::Log];
}

/// An entry of the Create menu. The variants' names are the entries' labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Creatable {
    Block,
    Plane,
    Ramp,
    Stairs,
    Cylinder,
    Cone,
    Arch,
    DoorCutter,
    WindowCutter,
    Terrain,
    Scatter,
    Cube,
    Sphere,
    Capsule,
    Floor,
    EmissivePanel,
    DirectionalLight,
    PointLight,
    SpotLight,
    ReflectionProbe,
    Camera,
    PlayerStart,
    Trigger,
    InvisibleWall,
    Crate,
    Group,
}

impl Creatable {
    /// How many of the [groups](Self::GROUPS) hold geometry. They come first.
    pub const GEOMETRY_GROUPS: usize = 4;
    /// Every entry, grouped as in the menu.
    pub const GROUPS: &[&[Self]] = &[
        &[Self::Block, Self::Plane, Self::Ramp, Self::Stairs, Self::Cylinder, Self::Cone, Self::Arch],
        &[Self::DoorCutter, Self::WindowCutter],
        &[Self::Terrain, Self::Scatter],
        &[Self::Cube, Self::Sphere, Self::Capsule, Self::Floor, Self::EmissivePanel],
        &[Self::DirectionalLight, Self::PointLight, Self::SpotLight, Self::ReflectionProbe],
        &[Self::PlayerStart, Self::Trigger, Self::InvisibleWall, Self::Crate],
        &[Self::Camera, Self::Group],
    ];
}

/// What a scatter makes copies of.
#[derive(Clone, Debug, PartialEq)]
pub enum Scattered {
    /// By its path in the project.
    Prefab(String),
    Mesh(Mesh),
}

/// What the terrain brush does to the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrushMode {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Paint,
    Erase,
    /// Takes away what was painted and erased.
    Rule,
}

impl BrushMode {
    pub const SCULPTING: [Self; 4] = [Self::Raise, Self::Lower, Self::Smooth, Self::Flatten];
    pub const PAINTING: [Self; 3] = [Self::Paint, Self::Erase, Self::Rule];

    /// Whether it changes a layer or a scatter, and not the heights.
    pub fn paints(self) -> bool {
        Self::PAINTING.contains(&self)
    }

    pub fn name(self) -> &'static str {
        ["Raise", "Lower", "Smooth", "Flatten", "Paint", "Erase", "Back to the Rule"][self as usize]
    }

    /// The name of its button and of its undo step.
    pub fn label(self) -> String {
        match self {
            Self::Paint => "Paint Ground".to_owned(),
            Self::Erase => "Erase Paint".to_owned(),
            Self::Rule => self.name().to_owned(),
            _ => format!("{} Terrain", self.name()),
        }
    }
}

/// A change to the settings of the terrain tools.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrushAction {
    Use(BrushMode),
    Smaller,
    Larger,
    /// In metres.
    Radius(f64),
    Strength(f64),
    /// Chooses the layer with this id.
    Layer(Uuid),
    HeightmapOptions(HeightmapOptions),
}

impl BrushAction {
    /// Those that are commands.
    pub fn all() -> impl Iterator<Item = Self> {
        BrushMode::SCULPTING.into_iter().chain(BrushMode::PAINTING).map(Self::Use).chain([Self::Smaller, Self::Larger])
    }
}
