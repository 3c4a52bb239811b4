//! The actions of the viewport, and their arguments.

use glam::DVec3;
use jarvig_render::{Quality, ViewMode};

use super::Creatable;

/// What the viewport can be asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewportAction {
    UseTool(Tool),
    LocalAxes,
    Snapping,
    SnapToFaces,
    SnapToVertices,
    /// Takes the Draw tool, and chooses what it draws.
    Draw(DrawKind),
    Hollow,
    ToggleCutter,
    PlanView,
    RaiseCut,
    LowerCut,
    ClearRuler,
    DropToFloor,
    AlignWithView,
    FrameSelection,
    FrameAll,
    ViewFrom(ViewSide),
    Orthographic,
    LookThrough,
    Mode(ViewMode),
    Lighting(Quality),
    FreezeCulling,
    Overlays,
    Grid,
    Icons,
    Colliders,
    PreviewSun,
    Statistics,
    RecaptureProbes,
    ReloadAssets,
}

impl ViewportAction {
    pub const TOOLS: [Tool; 8] =
        [Tool::Select, Tool::Move, Tool::Rotate, Tool::Scale, Tool::Shape, Tool::Draw, Tool::Terrain, Tool::Ruler];

    /// Every viewport action, for the shortcuts and the command palette.
    pub fn all() -> Vec<Self> {
        use ViewportAction::*;
        let mut all = Vec::from(Self::TOOLS.map(UseTool));
        all.extend([LocalAxes, Snapping, DropToFloor, AlignWithView, FrameSelection, FrameAll]);
        all.extend(DrawKind::ALL.map(Draw));
        all.extend([SnapToFaces, SnapToVertices, Hollow, ToggleCutter, PlanView, RaiseCut, LowerCut, ClearRuler]);
        all.extend(ViewSide::ALL.map(ViewFrom));
        all.extend([
            Orthographic,
            LookThrough,
            Overlays,
            Grid,
            Icons,
            Colliders,
            PreviewSun,
            Statistics,
            FreezeCulling,
        ]);
        all.extend([RecaptureProbes, ReloadAssets]);
        all.extend(ViewMode::ALL.iter().copied().map(Mode));
        all.extend(Quality::ALL.iter().copied().map(Lighting));
        all
    }
}

/// What a drag with the left button does in the viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Select,
    #[default]
    Move,
    Rotate,
    Scale,
    /// Pulls the faces of a block, a shape or a collider.
    Shape,
    /// Draws blocks, shapes and cutters.
    Draw,
    /// Sculpts or paints the terrain under the pointer.
    Terrain,
    /// Measures between two points.
    Ruler,
}

/// What the Draw tool draws. The variants' names appear in labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawKind {
    Block,
    Plane,
    Ramp,
    Stairs,
    Cylinder,
    Cone,
    Arch,
    Cutter,
}

impl DrawKind {
    pub const ALL: [Self; 8] =
        [Self::Block, Self::Plane, Self::Ramp, Self::Stairs, Self::Cylinder, Self::Cone, Self::Arch, Self::Cutter];

    /// The name of its button and of its undo step.
    pub fn label(self) -> String {
        format!("Draw {self:?}")
    }

    /// The same thing in the Create menu. A cutter is made from what it cuts.
    pub fn creatable(self) -> Option<Creatable> {
        Some(match self {
            Self::Block => Creatable::Block,
            Self::Plane => Creatable::Plane,
            Self::Ramp => Creatable::Ramp,
            Self::Stairs => Creatable::Stairs,
            Self::Cylinder => Creatable::Cylinder,
            Self::Cone => Creatable::Cone,
            Self::Arch => Creatable::Arch,
            Self::Cutter => return None,
        })
    }
}

/// A side from which to look along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewSide {
    Right,
    Left,
    Top,
    Bottom,
    Front,
    Back,
}

impl ViewSide {
    /// In the order of a block's faces.
    pub const ALL: [Self; 6] = [Self::Right, Self::Left, Self::Top, Self::Bottom, Self::Front, Self::Back];

    /// The index of its axis: 0 for X, 1 for Y and 2 for Z.
    pub fn axis(self) -> usize {
        self as usize / 2
    }

    pub fn is_positive(self) -> bool {
        (self as usize).is_multiple_of(2)
    }

    /// The unit vector that points from the centre towards this side.
    pub fn outward(self) -> DVec3 {
        DVec3::AXES[self.axis()] * if self.is_positive() { 1.0 } else { -1.0 }
    }

    pub fn name(self) -> &'static str {
        ["Right", "Left", "Top", "Bottom", "Front", "Back"][self as usize]
    }
}
