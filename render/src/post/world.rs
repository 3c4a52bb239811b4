//! What one world adds to its radiance before it is shown.

use jarvig_core::RenderSceneSnapshot;

use super::{Accumulation, Images};
use crate::error::Result;
use crate::gpu::{Recorder, Sampler};

/// How a frame's radiance is to be shown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Showing {
    /// The view shows light, and not numbers.
    pub tone_mapped: bool,
    /// The view is the lit one, which alone has the level's effects.
    pub with_effects: bool,
    /// The view's exposure, which the radiance has been multiplied by.
    pub exposure: f32,
    /// Somebody watches the frames. If not, only the settled picture matters.
    pub is_live: bool,
}

#[derive(Default)]
pub(crate) struct WorldPost {
    showing: Showing,
    has_displayed: bool,
}

impl WorldPost {
    /// Begins a frame. Returns whether the accumulated picture is out of date, though its light is the same.
    pub fn update(&mut self, _snapshot: &RenderSceneSnapshot, showing: Showing) -> bool {
        self.showing = showing;
        self.has_displayed = false;
        false
    }

    /// Adds a frame of radiance to the average, and shows that in `images.output`.
    pub fn display(
        &mut self,
        rec: &mut Recorder,
        accumulation: &mut Accumulation,
        images: Images,
        linear: &Sampler,
    ) -> Result<()> {
        accumulation.display(rec, images, linear, self.showing.tone_mapped);
        self.has_displayed = true;
        Ok(())
    }

    /// For a frame that has no new radiance. Shows the average again if the exposure is still adapting.
    pub fn display_again(&mut self, _rec: &mut Recorder, _images: Images, _linear: &Sampler) {}

    /// Whether this frame wrote the output.
    pub fn has_displayed(&self) -> bool {
        self.has_displayed
    }

    pub fn is_settled(&self) -> bool {
        true
    }

    pub fn bytes(&self) -> u64 {
        0
    }
}
