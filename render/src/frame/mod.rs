//! What a frame is to show.

mod overlays;
mod view_mode;
mod viewpoint;

use glam::UVec2;

pub use self::overlays::{Brush, Overlays};
pub use self::view_mode::ViewMode;
pub use self::viewpoint::Viewpoint;
use crate::terrain::chunks::Viewer;
use crate::visibility::Switches;

pub(crate) const EXPOSURE_LIMIT_EV: f32 = 16.0;

/// What to draw. Make one with [`Frame::new`], then set what differs.
///
/// ```
/// use jarvig_core::Pose;
/// use jarvig_render::{Frame, ViewMode, Viewpoint};
///
/// let mut frame = Frame::new(Viewpoint::perspective(Pose::IDENTITY, 60.0, 0.1), [1280, 720]);
/// frame.mode = ViewMode::Direct;
/// frame.exposure_ev = 1.5;
/// frame.viewpoint.pose.position.y += 1.8;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Where to look from.
    pub viewpoint: Viewpoint,
    /// The picture's width and height in pixels. 0 counts as 1.
    pub size: [u32; 2],
    /// What its colours mean.
    pub mode: ViewMode,
    /// Each step up doubles the brightness. It is held to between -16 and 16.
    pub exposure_ev: f32,
    /// Draws large meshes and terrain with as few triangles as keep their error under a pixel.
    pub lod: bool,
    /// Skips what is out of view or hidden. The picture is the same without, only slower.
    #[doc(hidden)]
    pub culling: bool,
    /// Goes on culling and choosing detail for the viewpoint at which this was turned on, to be looked at from others.
    #[doc(hidden)]
    pub freeze_cut: bool,
    /// What the editor draws over the level.
    #[doc(hidden)]
    pub overlays: Overlays,
    /// Adds a sun that is no part of the level, for the editor to block out by.
    #[doc(hidden)]
    pub preview_sun: bool,
}

impl Frame {
    /// A lit picture, at an exposure of 0 and with levels of detail.
    pub fn new(viewpoint: Viewpoint, size: [u32; 2]) -> Self {
        Self {
            viewpoint,
            size,
            mode: ViewMode::Lit,
            exposure_ev: 0.0,
            lod: true,
            culling: true,
            freeze_cut: false,
            overlays: Overlays::default(),
            preview_sun: false,
        }
    }

    pub(crate) fn picture_size(&self) -> UVec2 {
        UVec2::from(self.size).max(UVec2::ONE)
    }

    /// What radiance is multiplied by.
    pub(crate) fn exposure(&self) -> f32 {
        if self.exposure_ev.is_nan() {
            1.0
        } else {
            self.exposure_ev.clamp(-EXPOSURE_LIMIT_EV, EXPOSURE_LIMIT_EV).exp2()
        }
    }

    /// What terrain chooses its detail for.
    pub(crate) fn terrain_viewer(&self) -> Viewer {
        let magnification = self.viewpoint.magnification_in(self.picture_size());
        Viewer { position: self.viewpoint.position(), magnification, lod: self.lod }
    }

    pub(crate) fn switches(&self) -> Switches {
        Switches { culling: self.culling, lod: self.lod, freeze_cut: self.freeze_cut }
    }
}
