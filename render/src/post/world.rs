//! What one world adds to its radiance before it is shown: exposure and bloom.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use jarvig_core::RenderSceneSnapshot;
use jarvig_core::component::{Bloom, Exposure};

use super::bloom::BloomChain;
use super::exposure::AutoExposure;
use super::{Accumulation, Images};
use crate::error::Result;
use crate::gpu::{Kernel, Recorder, Sampler, pixel_groups, shaders};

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

/// `Settings` in display.comp.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Settings {
    size: UVec2,
    share: f32,
    tone_mapped: u32,
    bloom_amount: f32,
}

/// `SOURCE` in display.comp.
#[derive(Clone, Copy)]
enum Source {
    Frame,
    FrameAndAverage,
    Average,
}

#[derive(Default)]
pub(crate) struct WorldPost {
    showing: Showing,
    bloom: Bloom,
    exposure: Exposure,
    /// Each of these exists only while the level asks for it.
    chain: Option<BloomChain>,
    automatic: Option<AutoExposure>,
    has_displayed: bool,
}

impl WorldPost {
    /// Begins a frame. Returns whether the accumulated picture is out of date, though its light is the same.
    pub fn update(&mut self, snapshot: &RenderSceneSnapshot, showing: Showing) -> bool {
        let settings = snapshot.settings();
        let (bloom, exposure) =
            if showing.with_effects { (settings.bloom.clone(), settings.exposure.clone()) } else { Default::default() };
        let changed = bloom != self.bloom || exposure != self.exposure;
        self.chain.take_if(|_| !bloom.enabled);
        self.automatic.take_if(|_| !exposure.automatic);
        self.bloom = bloom;
        self.exposure = exposure;
        self.showing = showing;
        self.has_displayed = false;
        changed
    }

    /// Adds a frame of radiance to the average, and shows that in `images.output`.
    pub fn display(
        &mut self,
        rec: &mut Recorder,
        accumulation: &mut Accumulation,
        images: Images,
        linear: &Sampler,
    ) -> Result<()> {
        if self.exposure.automatic && self.automatic.is_none() {
            self.automatic = Some(AutoExposure::new(rec)?);
        }
        self.expose(rec, &images, linear, !accumulation.has_begun());
        if self.bloom.enabled {
            let size = images.radiance.size();
            let chain = match self.chain.take().filter(|chain| chain.picture_size == size) {
                Some(chain) => chain,
                None => BloomChain::new(rec.gpu(), size)?,
            };
            let blurred = chain.blur(rec, images.radiance, self.bloom.spread, linear);
            rec.bind("bloom", blurred.with(linear));
            self.chain = Some(chain);
        }
        let source = if accumulation.has_begun() { Source::FrameAndAverage } else { Source::Frame };
        self.show(rec, &images, source, accumulation.add_frame());
        Ok(())
    }

    /// For a frame that has no new radiance. Shows the average again if the exposure is still adapting.
    pub fn display_again(&mut self, rec: &mut Recorder, images: Images, linear: &Sampler) {
        if !self.is_settled() {
            self.expose(rec, &images, linear, false);
            self.show(rec, &images, Source::Average, 0.0);
        }
    }

    /// Binds the radiance and the exposure.
    fn expose(&mut self, rec: &mut Recorder, images: &Images, linear: &Sampler, metering: bool) {
        rec.bind("radiance", images.radiance.with(linear));
        // Something must be bound even where bloom is compiled out.
        rec.bind("bloom", images.radiance.with(linear));
        let Some(automatic) = &mut self.automatic else {
            return rec.uniform("Exposure", &[self.exposure.compensation_ev; 2]);
        };
        if metering || automatic.is_adapting {
            automatic.advance(rec, &self.exposure, self.showing, metering);
        }
        rec.bind("Exposure", &automatic.stops);
    }

    fn show(&mut self, rec: &mut Recorder, images: &Images, source: Source, share: f32) {
        let settings = Settings {
            size: images.radiance.size(),
            share,
            tone_mapped: self.showing.tone_mapped.into(),
            bloom_amount: self.bloom.amount,
        };
        let is_exposed = self.exposure.automatic || self.exposure.compensation_ev != 0.0;
        rec.pass("display");
        rec.bind("average", images.average);
        rec.bind("display", images.output);
        let constants = [source as u32, is_exposed.into(), self.bloom.enabled.into()];
        let kernel = Kernel::new(&shaders::POST_DISPLAY_COMP).constants(&constants);
        rec.dispatch(kernel.push(&settings), pixel_groups(settings.size));
        self.has_displayed = true;
    }

    /// Whether this frame wrote the output.
    pub fn has_displayed(&self) -> bool {
        self.has_displayed
    }

    pub fn is_settled(&self) -> bool {
        self.automatic.as_ref().is_none_or(|automatic| !automatic.is_adapting)
    }

    pub fn bytes(&self) -> u64 {
        self.chain.as_ref().map_or(0, BloomChain::bytes) + self.automatic.as_ref().map_or(0, |it| it.stops.bytes())
    }
}
