//! Lights a frame: shadow maps, probe captures, shading, occlusion and display, in that order.

mod clusters;
mod lens;
mod lights;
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

use self::lens::Lens;
use self::screen::Screen;
use self::shadows::Audience;
use self::uniforms::{Features, FrameLights, Sky};
pub(crate) use self::world::WorldLighting;
use crate::error::Result;
use crate::frame::ViewMode;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, shaders};
use crate::post::{Images, Settling};
use crate::scene::SceneChanges;
use crate::visibility::{Geometry, View};

/// What a frame is to show.
pub(crate) struct LitFrame<'a> {
    pub snapshot: &'a RenderSceneSnapshot,
    pub changed_slots: &'a [Slot],
    pub changes: &'a SceneChanges,
    /// Some meshes are still stand-ins.
    pub loading: bool,
    pub camera: View,
    pub mode: ViewMode,
    /// What radiance is multiplied by.
    pub exposure: f32,
    pub recapture_probes: bool,
    pub preview_sun: bool,
    /// Gets sRGB-encoded values. It is left as it is when they would not change.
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
    screen: Option<Screen>,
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
        geometry: &mut Geometry,
        frame: &LitFrame,
    ) -> Result<bool> {
        let size = frame.camera.rect.size();
        let screen = match self.screen.take().filter(|screen| screen.shaded.size() == size) {
            Some(screen) => screen,
            None => Screen::new(rec.gpu(), size)?,
        };
        let settled = self.draw_on(&screen, world, rec, geometry, frame);
        self.screen = Some(screen);
        settled
    }

    fn draw_on(
        &mut self,
        screen: &Screen,
        world: &mut WorldLighting,
        rec: &mut Recorder,
        geometry: &mut Geometry,
        frame: &LitFrame,
    ) -> Result<bool> {
        world.update(rec, frame)?;
        world.bind(rec, &self.samplers);
        self.bind_specular_table(rec)?;
        let features = world.features(frame);
        if frame.mode == ViewMode::Lit {
            self.capture_probes(world, rec, geometry, features)?;
        }
        // Settling is wasted on a picture that is about to change.
        let waiting = world.materials.is_loading() || (frame.mode == ViewMode::Lit && !world.probes.is_idle());
        if !(world.settling.is_done() || (waiting && world.settling.has_begun())) {
            self.draw_camera(screen, world, rec, geometry, frame, features)?;
        }
        Ok(world.settling.is_done() && !waiting)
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
        geometry: &mut Geometry,
        features: Features,
    ) -> Result<()> {
        for capture in world.probes.captures() {
            let (reach, views) = world.probes.begin(&capture);
            let suns = world.shadows.draw(rec, geometry, &world.lights, Audience::Probe(reach))?;
            rec.pass("probes");
            geometry.draw_surfaces(rec, &views)?;
            rec.uniform(
                "FrameLights",
                &FrameLights { capturing: 1, ..world.uniforms(&views[0], Sky::WHITE, &suns, &[]) },
            );
            let first = views[0].rect;
            let size = UVec2::new(first.width * views.len() as u32, first.height);
            shade(
                rec,
                features,
                world.probes.capture_image(),
                Region { forward: Vec3::ZERO, first_column: first.x, size },
            );
            if world.probes.end(rec, &self.samplers, &capture, world.sky)? {
                world.settling = Settling::default();
            }
        }
        Ok(())
    }

    fn draw_camera(
        &self,
        screen: &Screen,
        world: &mut WorldLighting,
        rec: &mut Recorder,
        geometry: &mut Geometry,
        frame: &LitFrame,
        features: Features,
    ) -> Result<()> {
        let radiometric = matches!(frame.mode, ViewMode::Lit | ViewMode::Direct);
        let suns = if radiometric || frame.mode == ViewMode::Cascades {
            world.shadows.draw(rec, geometry, &world.lights, Audience::Camera(&frame.camera))?
        } else {
            Vec::new()
        };
        let camera = frame.camera.jittered(world.settling.jitter());
        geometry.draw_camera(rec, &camera)?;

        rec.pass("shading");
        let lights = world.uniforms(&camera, world.sky, &suns, &world.probes.uniforms(camera.origin));
        rec.uniform("FrameLights", &FrameLights { exposure: frame.exposure, ..lights });
        let size = screen.shaded.size();
        shade(rec, features, &screen.shaded, Region { forward: Lens::of(&camera).forward, first_column: 0, size });

        let occluded = matches!(frame.mode, ViewMode::Lit | ViewMode::Occlusion);
        screen.resolve(rec, &self.samplers.nearest, &camera, occluded, world.settling);
        if geometry.has_blended() {
            rec.pass("blending");
            rec.dispatch(
                Kernel::new(&shaders::LIGHTING_BLEND_COMP).constants(&features.constants()),
                shading_groups(size),
            );
        }
        let images = Images { radiance: &screen.radiance, average: &screen.average, output: frame.output };
        world.settling.display(rec, images, &self.samplers.linear, radiometric);
        Ok(())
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
