//! The six faces of a block, and the entry that gives one a material of its own.

use glam::DVec3;

use crate::format::fields::Rules;
use crate::format::fields::declare::record;

/// A face of a block, named as the editor's views are: the front is towards its local +Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Face {
    /// +X.
    Right,
    /// -X.
    Left,
    /// +Y.
    Top,
    /// -Y.
    Bottom,
    /// +Z.
    Front,
    /// -Z.
    Back,
}

/// The unit of the preferences that decide the face of a 45° slope, which rounding must not.
const TIE_MARGIN: f64 = 0.001;

impl Face {
    /// +X, -X, +Y, -Y, +Z and -Z: the order of their ids, and of a block's insets.
    pub const ALL: [Self; 6] = [Self::Right, Self::Left, Self::Top, Self::Bottom, Self::Front, Self::Back];

    /// Its number in [`FaceMaterial::face`], from 1 to 6.
    pub fn id(self) -> u32 {
        self as u32 + 1
    }

    /// Its name in lower case: "top".
    pub fn name(self) -> &'static str {
        ["right", "left", "top", "bottom", "front", "back"][self as usize]
    }

    /// The direction that it faces, in the block's own axes.
    pub fn normal(self) -> DVec3 {
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z][self as usize]
    }

    /// The face that a point of a block's surface belongs to: the one that its unit `normal` is nearest to. Both
    /// vectors are in the block's own unscaled space. The renderer's `face_of` has the same rule.
    ///
    /// The rim of an inset is as near to its own face as to one on the far side of the block, and goes to its own. A
    /// bevel goes to a side, and not to the top or the bottom.
    pub(crate) fn at(point: DVec3, normal: DVec3, has_insets: bool) -> Self {
        let score = |axis: usize, preference: f64| {
            let is_outward = has_insets && normal[axis] * point[axis] > 0.0;
            normal[axis].abs() + TIE_MARGIN * (preference + if is_outward { 3.0 } else { 0.0 })
        };
        let [x, y, z] = [score(0, 2.0), score(1, 0.0), score(2, 1.0)];
        let axis = if x >= y.max(z) { 0 } else { 1 + usize::from(z >= y) };
        Self::ALL[2 * axis + usize::from(normal[axis] < 0.0)]
    }
}

/// A face of a block's box or of its body, by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FaceId(pub u32);

impl FaceId {
    /// The face of a box that has this id. A body's face with that id began as that side.
    pub fn on_box(self) -> Option<Face> {
        Face::ALL.into_iter().find(|face| face.id() == self.0)
    }
}

impl From<Face> for FaceId {
    fn from(face: Face) -> Self {
        Self(face.id())
    }
}

record! {
    /// Gives one face of a block a material of its own.
    pub struct FaceMaterial {
        /// 1 to 6 for +X, -X, +Y, -Y, +Z, -Z, or the id of a face of the block's `body`.
        /// Any other entry is kept, and paints nothing.
        face: u32 = 0, optional();
        /// 0 for the block's `material`, and from 1 for its `materials`.
        slot: u32 = 0;
        /// The original engine's names for the face. They are kept, and have no effect.
        provenance: Vec<String> = Vec::new(), optional();
    }
}

impl FaceMaterial {
    /// An entry that gives `face` the material in `slot`.
    pub fn new(face: Face, slot: u32) -> Self {
        Self { face: face.id(), slot, provenance: Vec::new() }
    }

    /// Its material's index in the block's `materials`, or `None` for slot 0.
    pub(crate) fn index(&self) -> Option<usize> {
        (self.slot as usize).checked_sub(1)
    }

    /// Whether it is about one of the six faces, and not an orphan or a face of a shape that the original engine made.
    pub(crate) fn is_on_box(&self) -> bool {
        FaceId(self.face).on_box().is_some()
    }
}

impl Rules for FaceMaterial {
    fn omits(&self, key: &str) -> bool {
        if key == "face" { self.face == 0 } else { self.provenance.is_empty() }
    }
}
