//! Lights a frame: shadow maps, indirect light, shading and display, in that order.
//!
//! [`Lighting`] outlives worlds, and owns the samplers and the images of the camera's size. [`WorldLighting`] holds one
//! world's materials, lights, shadow maps and indirect light. Each frame gives both a [`LitFrame`], and they redraw
//! only what its changes affect. At high quality indirect light is traced. At low quality it comes from the sky, from
//! reflection probes and from the picture itself.
//!
//! A sun is a directional light, and a lamp is a point or spot light. Lamps are found through light clusters.
//!
//! Shading is done in compute, from the visibility buffer. This module rasterises nothing itself: it asks a
//! [`GeometryPasses`] to draw each view. Overlays are added later.

mod clusters;
mod indirect;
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
use jarvig_core::internal::snapshot::SnapshotChanges;
use vulkano::format::Format;
use vulkano::image::sampler::{SamplerAddressMode, SamplerCreateInfo};

use self::pixel_rays::PixelRays;
use self::screen::{ScreenImages, shading_groups};
use self::shadows::ShadedView;
use self::uniforms::{Features, FrameLights};
pub(crate) use self::world::WorldLighting;
use crate::error::Result;
use crate::frame::ViewMode;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, shaders};
use crate::post::{Accumulation, Images};
use crate::scene::{GpuScene, Move, SceneChanges};
use crate::sky::SkyFeatures;
use crate::visibility::{GeometryPasses, View};

/// The inputs for lighting one frame.
pub(crate) struct LitFrame<'a> {
    pub snapshot: &'a RenderSceneSnapshot,
    pub slots: &'a SnapshotChanges,
    pub scene: &'a GpuScene,
    pub changes: &'a SceneChanges,
    pub moves: &'a [Move],
    /// Some meshes are still placeholders.
    pub loading: bool,
    pub camera: View,
    pub mode: ViewMode,
    /// The factor by which radiance is multiplied.
    pub exposure: f32,
    /// The frames are shown as they come, so time passes between them.
    pub is_live: bool,
    /// A picture that has not changed is left as it is, settled or not.
    pub hold: bool,
    /// This frame's picture may be looked at. If not, only the settled one matters.
    pub is_watched: bool,
    pub draft: bool,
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
        let captures = frame.mode == ViewMode::Lit && world.indirect.is_none();
        if captures {
            self.capture_probes(world, rec, geometry, Features { sky: SkyFeatures::default(), ..features })?;
        }
        world.sky.bind(rec, &frame.camera);
        // Accumulating samples is wasted on a picture that is about to change.
        let waiting = world.is_loading() || (captures && !world.probes.is_idle());
        let is_held = frame.hold && world.accumulation.has_begun();
        if world.is_converging(frame.mode) && !is_held {
            world.accumulation = Accumulation::default();
        }
        let is_paused = is_held || (waiting && world.accumulation.has_begun());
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
            // A mirror can show any lamp's shadows.
            let view = if features.traced.mirrors { ShadedView::Mirrors } else { ShadedView::Camera };
            world.shadows.draw(rec, geometry, &world.lights, view(&frame.camera))?
        } else {
            Vec::new()
        };
        let camera = frame.camera.jittered(world.accumulation.jitter());
        geometry.draw_camera(rec, &camera)?;

        let probes = match world.indirect {
            Some(_) => world.probes.influences(camera.origin),
            None => world.probes.uniforms(camera.origin),
        };
        let lights = FrameLights { exposure: frame.exposure, ..world.uniforms(&camera, &suns, &probes) };
        let is_waiting = world.is_loading();
        let traced = world.indirect.as_mut().zip(frame.scene.rays()).filter(|_| frame.mode == ViewMode::Lit);
        if let Some((indirect, rays)) = traced {
            let lights = FrameLights { rays: rays.bind(rec, camera.origin), ..lights };
            // With nobody watching, paths are wasted on a picture that is about to change.
            if !frame.is_watched && is_waiting {
                return Ok(());
            }
            indirect.trace(rec, frame, rays, features, &lights)?;
            if !frame.is_watched && !indirect.has_converged() {
                return Ok(());
            }
            indirect.shade(rec, features, &lights, world.accumulation, &screen.radiance);
        } else {
            rec.uniform("FrameLights", &lights);
            self.shade_from_sky_and_probes(screen, rec, &camera, features, world.accumulation, geometry);
        }
        let images = Images { radiance: &screen.radiance, average: &screen.average, output: frame.output };
        world.post.display(rec, &mut world.accumulation, images, &self.samplers.linear)
    }

    /// The shading of low quality, and of every view mode but `Lit`.
    fn shade_from_sky_and_probes(
        &self,
        screen: &ScreenImages,
        rec: &mut Recorder,
        camera: &View,
        features: Features,
        accumulation: Accumulation,
        geometry: &GeometryPasses,
    ) {
        rec.pass("shading");
        let size = screen.shaded.size();
        shade(rec, features, &screen.shaded, Region { forward: PixelRays::of(camera).forward, first_column: 0, size });

        let with_occlusion = matches!(features.mode, ViewMode::Lit | ViewMode::Occlusion);
        screen.resolve(rec, &self.samplers.nearest, camera, with_occlusion, accumulation);
        if geometry.has_blended() {
            rec.pass("blending");
            let blend = Kernel::new(&shaders::LIGHTING_BLEND_COMP).constants(&features.constants());
            rec.dispatch_in_bands(blend, shading_groups(size), features.ms_per_workgroup());
        }
    }
}

fn shade(rec: &mut Recorder, features: Features, into: &Image, region: Region) {
    rec.bind("shaded_out", into);
    let kernel = Kernel::new(&shaders::LIGHTING_SHADE_COMP).constants(&features.constants()).push(&region);
    rec.dispatch_in_bands(kernel, shading_groups(region.size), features.ms_per_workgroup());
}
