//! What a frame is to show.

use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};
use jarvig_core::Pose;
use jarvig_core::component::{Camera, Projection};
use jarvig_core::internal::terrain::{Magnification, Viewer};

use crate::Overlays;
use crate::visibility::{Rect, Switches, View};

/// A place to look from, and a lens. It looks along its pose's -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where it stands, and how it is turned.
    pub pose: Pose,
    lens: Lens,
    near_m: f32,
    /// The part of the picture that it fills: x and y from the top left, width and height, from 0 to 1.
    viewport: [f32; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lens {
    Perspective { vertical_fov_deg: f64 },
    Orthographic { height_m: f64, far_m: f32 },
}

impl Viewpoint {
    const WHOLE_PICTURE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

    /// A perspective view, which has no far limit.
    pub fn perspective(pose: Pose, vertical_fov_deg: f64, near_m: f32) -> Self {
        Self { pose, lens: Lens::Perspective { vertical_fov_deg }, near_m, viewport: Self::WHOLE_PICTURE }
    }

    /// An orthographic view, `height_m` from bottom to top. `near_m` may be negative.
    pub fn orthographic(pose: Pose, height_m: f64, near_m: f32, far_m: f32) -> Self {
        Self { pose, lens: Lens::Orthographic { height_m, far_m }, near_m, viewport: Self::WHOLE_PICTURE }
    }

    /// The view through a Camera component. The picture is black outside its viewport rectangle.
    pub fn of_camera(pose: Pose, camera: &Camera) -> Self {
        let whole = match camera.projection {
            Projection::Orthographic => Self::orthographic(pose, camera.ortho_height_m, camera.near_m, camera.far_m),
            _ => Self::perspective(pose, camera.vertical_fov_deg, camera.near_m),
        };
        Self { viewport: camera.viewport, ..whole }
    }

    /// The pixels that it fills: at least one, and none outside the picture.
    pub(crate) fn rect_in(&self, picture: UVec2) -> Rect {
        let (viewport, size) = (Vec4::from(self.viewport), picture.as_vec2());
        let first = (viewport.xy() * size).round().as_uvec2().min(picture - 1);
        let end = ((viewport.xy() + viewport.zw()) * size).round().as_uvec2().clamp(first + 1, picture);
        Rect { x: first.x, y: first.y, width: end.x - first.x, height: end.y - first.y }
    }

    /// Values that single precision cannot draw with are held to the nearest that it can.
    pub(crate) fn view(&self, size: UVec2) -> View {
        let held = |value: f32, least: f32, most: f32| if value >= least { value.min(most) } else { least };
        let (Pose { position, rotation, .. }, rect) = (self.pose, Rect::of_size(size));
        match self.lens {
            Lens::Perspective { vertical_fov_deg } => {
                let fov = held(vertical_fov_deg as f32, 0.001, 179.9).to_radians();
                View::perspective(position, rotation, fov, held(self.near_m, 1e-5, 1e9), rect)
            }
            Lens::Orthographic { height_m, far_m } => {
                let half_extent =
                    Vec2::new(size.x as f32 / size.y as f32, 1.0) * held(height_m as f32, 1e-4, 1e9) / 2.0;
                let near = held(self.near_m, -1e9, 1e9);
                View::orthographic(
                    position,
                    rotation,
                    half_extent,
                    near,
                    held(far_m, near + near.abs().max(1.0) * 1e-4, 2e9),
                    rect,
                )
            }
        }
    }
}

/// What the picture's colours mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewMode {
    /// The level as it is meant to look.
    #[default]
    Lit,
    /// Lamps and their shadows only, on black.
    Direct,
    /// The materials' base colour.
    BaseColor,
    /// The shading normal, in world axes.
    Normal,
    /// The materials' roughness.
    Roughness,
    /// How metallic the materials are.
    Metallic,
    /// Ambient occlusion.
    Occlusion,
    /// Which of the sun's shadow cascades covers each pixel.
    Cascades,
    /// How many lights each pixel considers.
    LightCount,
    /// A colour for each cluster. Meshes that are drawn whole are grey.
    Clusters,
    /// Each cluster's level of detail, from red for the finest through green to blue.
    Detail,
}

impl ViewMode {
    /// Every mode, in the order for a menu.
    pub const ALL: &[Self] = &[
        Self::Lit,
        Self::Direct,
        Self::BaseColor,
        Self::Normal,
        Self::Roughness,
        Self::Metallic,
        Self::Occlusion,
        Self::Cascades,
        Self::LightCount,
        Self::Clusters,
        Self::Detail,
    ];

    /// Its name on a command line, such as `base-color`.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    /// Its name in a menu, such as "Base Colour".
    pub fn label(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Lit => ("lit", "Lit"),
            Self::Direct => ("direct", "Direct"),
            Self::BaseColor => ("base-color", "Base Colour"),
            Self::Normal => ("normal", "Normal"),
            Self::Roughness => ("roughness", "Roughness"),
            Self::Metallic => ("metallic", "Metallic"),
            Self::Occlusion => ("occlusion", "Occlusion"),
            Self::Cascades => ("cascades", "Cascades"),
            Self::LightCount => ("light-count", "Light Count"),
            Self::Clusters => ("clusters", "Clusters"),
            Self::Detail => ("detail", "Detail"),
        }
    }
}

/// What to draw. Make one with [`Frame::new`], then set what differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Where to look from.
    pub viewpoint: Viewpoint,
    /// The picture's width and height in pixels. 0 counts as 1.
    pub size: [u32; 2],
    /// What its colours mean.
    pub mode: ViewMode,
    /// Each step up doubles the brightness.
    pub exposure_ev: f32,
    /// Skips what is out of view or hidden. The picture is the same without, only slower.
    pub culling: bool,
    /// Draws large meshes with as few triangles as keep their error under a pixel.
    pub lod: bool,
    /// Goes on culling and choosing detail for the viewpoint at which this was turned on, to be looked at from others.
    pub freeze_cut: bool,
    /// What an editor draws over the level.
    pub overlays: Overlays,
}

impl Frame {
    /// A lit picture with no overlays.
    pub fn new(viewpoint: Viewpoint, size: [u32; 2]) -> Self {
        Self {
            viewpoint,
            size,
            mode: ViewMode::Lit,
            exposure_ev: 0.0,
            culling: true,
            lod: true,
            freeze_cut: false,
            overlays: Overlays::default(),
        }
    }

    /// What terrain chooses its detail for.
    pub(crate) fn terrain_viewer(&self) -> Viewer {
        let height_px = f64::from(self.viewpoint.rect_in(UVec2::from(self.size).max(UVec2::ONE)).height);
        let magnification = match self.viewpoint.lens {
            Lens::Perspective { vertical_fov_deg } => Magnification::Perspective(
                height_px / 2.0 / (vertical_fov_deg.clamp(0.001, 179.9).to_radians() / 2.0).tan(),
            ),
            Lens::Orthographic { height_m, .. } => Magnification::Orthographic(height_px / height_m.max(1e-4)),
        };
        Viewer { position: self.viewpoint.pose.position, magnification, lod: self.lod }
    }

    pub(crate) fn switches(&self) -> Switches {
        Switches { culling: self.culling, lod: self.lod, freeze_cut: self.freeze_cut }
    }
}
