//! The description of a frame, as the host gives it.
//!
//! A [`Frame`] is plain data: a [`Viewpoint`], a size, a [`ViewMode`] and the editor's [`Overlays`]. It accepts any
//! values, and its methods clamp them and convert them to the types that the passes use. Nothing here touches the GPU,
//! and the level itself comes separately, as a snapshot.

mod overlays;
mod quality;
mod view_mode;
mod viewpoint;

use glam::UVec2;

pub use self::overlays::{BrushRing, Overlays};
pub use self::quality::Quality;
pub use self::view_mode::ViewMode;
pub use self::viewpoint::Viewpoint;
use crate::terrain::chunks::Viewer;
use crate::visibility::CullingOptions;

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
    /// What the picture's colours mean.
    pub mode: ViewMode,
    /// The exposure in stops: each step up doubles the brightness. It is clamped to between -16 and 16.
    pub exposure_ev: f32,
    /// Draws large meshes and terrain with as few triangles as keep their error under a pixel.
    pub lod: bool,
    /// How much work goes into the lighting. Changing it uploads the world again, so it is no setting for every frame.
    pub quality: Quality,
    /// Traces far fewer paths while the picture is changing, for a slow device. The settled picture is the same.
    #[doc(hidden)]
    pub draft: bool,
    /// Draws only what has changed. A picture that is still settling is left as it is, so new overlays come at once.
    /// Such a frame never settles.
    #[doc(hidden)]
    pub hold: bool,
    /// Skips what is out of view or hidden. The picture is the same without, only slower.
    #[doc(hidden)]
    pub culling: bool,
    /// Freezes culling and LOD selection at the viewpoint where this was turned on, so that the result can be inspected
    /// from other viewpoints.
    #[doc(hidden)]
    pub freeze_cut: bool,
    /// What the editor draws over the level.
    #[doc(hidden)]
    pub overlays: Overlays,
    /// Adds a sun that is not part of the level, so that the editor can show a level that has no lights yet.
    #[doc(hidden)]
    pub preview_sun: bool,
}

impl Frame {
    /// A lit picture of high quality, at an exposure of 0 and with levels of detail.
    pub fn new(viewpoint: Viewpoint, size: [u32; 2]) -> Self {
        Self {
            viewpoint,
            size,
            mode: ViewMode::Lit,
            exposure_ev: 0.0,
            lod: true,
            quality: Quality::default(),
            draft: false,
            hold: false,
            culling: true,
            freeze_cut: false,
            overlays: Overlays::default(),
            preview_sun: false,
        }
    }

    pub(crate) fn picture_size(&self) -> UVec2 {
        UVec2::from(self.size).max(UVec2::ONE)
    }

    /// The factor by which radiance is multiplied.
    pub(crate) fn exposure(&self) -> f32 {
        if self.exposure_ev.is_nan() {
            1.0
        } else {
            self.exposure_ev.clamp(-EXPOSURE_LIMIT_EV, EXPOSURE_LIMIT_EV).exp2()
        }
    }

    /// The viewer for which terrain selects its LOD.
    pub(crate) fn terrain_viewer(&self) -> Viewer {
        let magnification = self.viewpoint.magnification_in(self.picture_size());
        Viewer { position: self.viewpoint.position(), magnification, lod: self.lod }
    }

    pub(crate) fn culling_options(&self) -> CullingOptions {
        CullingOptions { culling: self.culling, lod: self.lod, freeze_cut: self.freeze_cut }
    }
}
