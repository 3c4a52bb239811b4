//! Lights a frame: probe captures, shadow maps, shading, ambient occlusion and display, in that order.
//!
//! [`Lighting`] outlives worlds, and owns the samplers and the images of the camera's size. [`WorldLighting`] holds one
//! world's materials, lights, shadow maps and reflection probes. Each frame gives both a [`LitFrame`], and they redraw
//! only what its changes affect.
//!
//! A sun is a directional light, and a lamp is a point or spot light. Lamps are found through light clusters.
//!
//! Shading is done in compute, from the visibility buffer. This module rasterises nothing itself: it asks a
//! [`GeometryPasses`] to draw each view. Overlays are added later.

mod clusters;
mod lights;
mod pixel_rays;
mod probes;
mod screen;
mod shadows;
mod specular_table;
mod table;
mod uniforms;
mod world;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::scene::Slot;
use vulkano::format::Format;
use vulkano::image::sampler::{SamplerAddressMode, SamplerCreateInfo};

use self::pixel_rays::PixelRays;
use self::screen::ScreenImages;
use self::shadows::ShadedView;
use self::uniforms::{Features, FrameLights};
pub(crate) use self::world::WorldLighting;
use crate::error::Result;
use crate::frame::ViewMode;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, shaders};
use crate::post::{Accumulation, Images};
use crate::scene::{Extent, SceneChanges};
use crate::sky::SkyFeatures;
use crate::visibility::{GeometryPasses, View};

/// The inputs for lighting one frame.
pub(crate) struct LitFrame<'a> {
    pub snapshot: &'a RenderSceneSnapshot,
    pub changed_slots: &'a [Slot],
    pub changes: &'a SceneChanges,
    pub extent: Option<Extent>,
    /// Some meshes are still placeholders.
    pub loading: bool,
    pub camera: View,
    pub mode: ViewMode,
    /// The factor by which radiance is multiplied.
    pub exposure: f32,
    /// Somebody watches the frames. If not, only the settled picture matters.
    pub is_live: bool,
    /// A picture that has not changed is left as it is, settled or not.
    pub hold: bool,
    pub recapture_probes: bool,
    pub preview_sun: bool,
    /// Receives sRGB-encoded values. It is not written if they would be the same.
    pub output: &'a Image,
}

struct Samplers {
    nearest: Sampler,
    linear: Sampler,
    repeating: Sampler,
}

/// `Region` in shade.comp.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Region {
    forward: Vec3,
    first_column: u32,
    size: UVec2,
}

/// The part of lighting that outlives worlds.
pub(crate) struct Lighting {
    samplers: Samplers,
    specular_table: Option<Image>,
    screen: Option<ScreenImages>,
}

impl Lighting {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let repeating = SamplerCreateInfo::simple_repeat_linear();
        let linear = SamplerCreateInfo { address_mode: [SamplerAddressMode::ClampToEdge; 3], ..repeating.clone() };
        let samplers = Samplers {
            nearest: gpu.sampler(SamplerCreateInfo::default())?,
            linear: gpu.sampler(linear)?,
            repeating: gpu.sampler(repeating)?,
        };
        Ok(Self { samplers, specular_table: None, screen: None })
    }

    /// Returns whether the picture has settled: drawing the same frame again would change nothing.
    pub fn draw(
        &mut self,
        world: &mut WorldLighting,
        rec: &mut Recorder,
        geometry: &mut GeometryPasses,
        frame: &LitFrame,
    ) -> Result<bool> {
        let size = frame.camera.rect.size();
        let screen = match self.screen.take().filter(|screen| screen.shaded.size() == size) {
            Some(screen) => screen,
            None => ScreenImages::new(rec.gpu(), size)?,
        };
        let settled = self.draw_on(&screen, world, rec, geometry, frame);
        self.screen = Some(screen);
        settled
    }

    fn draw_on(
        &mut self,
        screen: &ScreenImages,
        world: &mut WorldLighting,
        rec: &mut Recorder,
        geometry: &mut GeometryPasses,
        frame: &LitFrame,
    ) -> Result<bool> {
        world.update(rec, frame)?;
        world.bind(rec, &self.samplers);
        self.bind_specular_table(rec)?;
        let features = world.features(frame);
        if frame.mode == ViewMode::Lit {
            self.capture_probes(world, rec, geometry, Features { sky: SkyFeatures::default(), ..features })?;
        }
        world.sky.bind(rec, &frame.camera);
        // Accumulating samples is wasted on a picture that is about to change.
        let is_loading = world.materials.is_loading() || world.sky.is_loading();
        let waiting = is_loading || (frame.mode == ViewMode::Lit && !world.probes.is_idle());
        let is_paused = (waiting || frame.hold) && world.accumulation.has_begun();
        if !world.accumulation.is_done() && !is_paused {
            self.draw_camera(screen, world, rec, geometry, frame, features)?;
        } else {
            let images = Images { radiance: &screen.radiance, average: &screen.average, output: frame.output };
            world.post.display_again(rec, images, &self.samplers.linear);
        }
        Ok(world.accumulation.is_done() && world.post.is_settled() && !waiting)
    }

    fn bind_specular_table(&mut self, rec: &mut Recorder) -> Result<()> {
        let table = match &self.specular_table {
            Some(table) => table,
            None => {
                let side = specular_table::SIDE;
                let table = rec.gpu().image(ImageSpec::new(Format::R16G16B16A16_SFLOAT, side, side))?;
                rec.write_image(&table, 0, 0, bytemuck::cast_slice(&specular_table::texels()));
                self.specular_table.insert(table)
            }
        };
        rec.bind("specular_table", table.with(&self.samplers.linear));
        Ok(())
    }

    fn capture_probes(
        &self,
        world: &mut WorldLighting,
        rec: &mut Recorder,
        geometry: &mut GeometryPasses,
        features: Features,
    ) -> Result<()> {
        for capture in world.probes.captures() {
            let (influence, views) = world.probes.begin(&capture);
            let suns = world.shadows.draw(rec, geometry, &world.lights, ShadedView::Probe(influence))?;
            rec.pass("probes");
            geometry.draw_surfaces(rec, &views)?;
            world.sky.bind_white(rec);
            let lights = world.uniforms(&views[0], &suns, &[]);
            rec.uniform("FrameLights", &FrameLights { capturing: 1, ..lights });
            let first = views[0].rect;
            let size = UVec2::new(first.width * views.len() as u32, first.height);
            let region = Region { forward: Vec3::ZERO, first_column: first.x, size };
            shade(rec, features, world.probes.capture_image(), region);
            if world.probes.end(rec, &self.samplers, &capture, world.sky.linear_fit())? {
                world.accumulation = Accumulation::default();
            }
        }
        Ok(())
    }

    fn draw_camera(
        &self,
        screen: &ScreenImages,
        world: &mut WorldLighting,
        rec: &mut Recorder,
        geometry: &mut GeometryPasses,
        frame: &LitFrame,
        features: Features,
    ) -> Result<()> {
        let radiometric = matches!(frame.mode, ViewMode::Lit | ViewMode::Direct);
        let suns = if radiometric || frame.mode == ViewMode::Cascades {
            world.shadows.draw(rec, geometry, &world.lights, ShadedView::Camera(&frame.camera))?
        } else {
            Vec::new()
        };
        let camera = frame.camera.jittered(world.accumulation.jitter());
        geometry.draw_camera(rec, &camera)?;

        rec.pass("shading");
        let lights = world.uniforms(&camera, &suns, &world.probes.uniforms(camera.origin));
        rec.uniform("FrameLights", &FrameLights { exposure: frame.exposure, ..lights });
        let size = screen.shaded.size();
        shade(rec, features, &screen.shaded, Region { forward: PixelRays::of(&camera).forward, first_column: 0, size });

        let with_occlusion = matches!(frame.mode, ViewMode::Lit | ViewMode::Occlusion);
        screen.resolve(rec, &self.samplers.nearest, &camera, with_occlusion, world.accumulation);
        if geometry.has_blended() {
            rec.pass("blending");
            rec.dispatch(
                Kernel::new(&shaders::LIGHTING_BLEND_COMP).constants(&features.constants()),
                shading_groups(size),
            );
        }
        let images = Images { radiance: &screen.radiance, average: &screen.average, output: frame.output };
        world.post.display(rec, &mut world.accumulation, images, &self.samplers.linear)
    }
}

/// A workgroup of shading.glsl covers 16 by 16 pixels.
fn shading_groups(size: UVec2) -> [u32; 3] {
    [size.x.div_ceil(16), size.y.div_ceil(16), 1]
}

fn shade(rec: &mut Recorder, features: Features, into: &Image, region: Region) {
    rec.bind("shaded_out", into);
    rec.dispatch(
        Kernel::new(&shaders::LIGHTING_SHADE_COMP).constants(&features.constants()).push(&region),
        shading_groups(region.size),
    );
}
