//! Global illumination and reflections, by path tracing in compute shaders.
//!
//! The picture is divided into cells of a few pixels. Each frame follows one path of light from each cell, adds it to
//! what earlier frames found at the same place in the world, and filters the result. Shading then reads the cells.
//! Smooth surfaces also get a mirror ray for each pixel, and cells of their own for the light on what they show.
//!
//! No light is stored anywhere but on the surfaces in view, so it cannot pass through a wall, and nothing is placed or
//! baked. [`Schedule`] says what each frame keeps of the earlier ones. The BVHs that rays walk belong to `scene`.

mod cells;
mod disturbances;
mod emitters;
mod schedule;
mod uniforms;

use glam::UVec2;

use self::cells::{Cells, Grid};
use self::disturbances::Disturbances;
pub(super) use self::disturbances::LightChanges;
use self::emitters::Emitters;
use self::schedule::{Pace, Schedule};
pub(super) use self::uniforms::{TracedFeatures, TracingUniforms};
use super::LitFrame;
use super::lights::Lights;
use super::screen::shading_groups;
use super::uniforms::{Features, FrameLights};
use crate::error::Result;
use crate::gpu::{Gpu, Image, Kernel, Recorder, shaders};
use crate::post::Accumulation;
use crate::scene::RayScene;
use crate::visibility::View;

/// How many variances the filter lets a squared difference span. Its first pass knows them too poorly to set a limit.
const TOLERATED_VARIANCES: f32 = 48.0;

/// One world's traced light.
pub(super) struct IndirectLight {
    schedule: Schedule,
    disturbances: Disturbances,
    emitters: Emitters,
    cells: Option<Cells>,
    /// The camera of the last frame that followed paths.
    camera: Option<View>,
}

impl IndirectLight {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            schedule: Schedule::default(),
            disturbances: Disturbances::default(),
            emitters: Emitters::new(gpu)?,
            cells: None,
            camera: None,
        })
    }

    /// Takes note of what has changed since the last frame, whatever the view mode.
    pub fn update(&mut self, frame: &LitFrame, lights: &Lights, changes: LightChanges) {
        self.disturbances.update(frame, lights, changes);
        if frame.changes.any || changes.any {
            self.schedule.light_changed();
        } else if self.camera != Some(frame.camera) {
            self.schedule.camera_moved();
        }
    }

    /// Whether the cells hold the light of the settled picture.
    pub fn has_converged(&self) -> bool {
        self.schedule.has_converged()
    }

    /// Brings the cells up to date for the camera, whose visibility buffer and ray scene must be bound.
    pub fn trace(
        &mut self,
        rec: &mut Recorder,
        frame: &LitFrame,
        rays: &RayScene,
        features: Features,
        lights: &FrameLights,
    ) -> Result<()> {
        let grid = Grid::new(frame.camera.rect.size(), features.traced.layers());
        let cells = match self.cells.take() {
            Some(cells) if cells.grid == grid => cells,
            replaced => {
                self.schedule.camera_moved();
                Cells::new(rec.gpu(), grid, replaced)?
            }
        };
        let cells = self.cells.insert(cells);
        if self.schedule.has_converged() {
            return Ok(());
        }

        let eye = frame.camera.origin;
        let previous = self.camera.replace(frame.camera).unwrap_or(frame.camera);
        let pace = Pace { is_watched: frame.is_watched, is_draft: frame.draft };
        let step = self.schedule.next(pace, previous != frame.camera || cells.previous_grid() != grid);
        let emitter_count = self.emitters.bind(rec, rays, eye)?;
        let uniforms = TracingUniforms::new(cells, emitter_count, &self.disturbances.nearest(eye));
        rec.uniform("FrameLights", &FrameLights { tracing: uniforms.with_motion(&previous, &frame.camera), ..*lights });

        rec.pass("origins");
        cells.bind_for_origins(rec);
        let origins = |shader| Kernel::new(shader).constants(&features.constants()).push(&step.frame_number);
        let groups = grid.groups(features.traced.surfaces());
        let guess_ms = features.ms_per_workgroup();
        rec.dispatch_in_bands(origins(&shaders::INDIRECT_SURFACE_ORIGINS_COMP), groups, guess_ms);
        if features.traced.mirrors {
            rec.dispatch_in_bands(origins(&shaders::INDIRECT_MIRRORED_ORIGINS_COMP), groups, guess_ms);
        }

        rec.pass("paths");
        cells.bind_for_paths(rec);
        let paths = Kernel::new(&shaders::INDIRECT_PATHS_COMP).constants(&features.for_paths().constants());
        rec.dispatch_in_bands(paths.push(&step), grid.groups(grid.layers), guess_ms);

        if frame.is_watched || self.schedule.has_converged() {
            rec.pass("filter");
            for spacing in grid.filter_spacings() {
                let tolerated = if spacing == 1 { 1e6 } else { TOLERATED_VARIANCES };
                cells.bind_for_filter(rec);
                let push = UVec2::new(spacing, tolerated.to_bits());
                rec.dispatch(Kernel::new(&shaders::INDIRECT_FILTER_COMP).push(&push), grid.groups(grid.layers));
            }
        }
        Ok(())
    }

    /// Fills `radiance` from the visibility buffer and the cells.
    pub fn shade(
        &self,
        rec: &mut Recorder,
        features: Features,
        lights: &FrameLights,
        accumulation: Accumulation,
        radiance: &Image,
    ) {
        let Some(cells) = &self.cells else { return };
        let kernel = |shader| Kernel::new(shader).constants(&features.constants());
        let groups = shading_groups(radiance.size());
        let guess_ms = features.ms_per_workgroup();
        let tracing = TracingUniforms::new(cells, 0, &[]).with_phase(accumulation.phase());
        rec.uniform("FrameLights", &FrameLights { tracing, ..*lights });
        cells.bind_for_shading(rec);
        if features.traced.mirrors {
            rec.pass("mirrors");
            for surface in 0..features.traced.surfaces() {
                rec.dispatch_in_bands(kernel(&shaders::INDIRECT_MIRRORS_COMP).push(&surface), groups, guess_ms);
            }
        }
        rec.pass("shading");
        rec.bind("radiance_out", radiance);
        rec.dispatch_in_bands(kernel(&shaders::INDIRECT_SHADE_COMP), groups, guess_ms);
        if features.sun_shadows || features.lamp_shadows {
            rec.pass("penumbras");
            let tiles = (radiance.size() + 31) / 32;
            rec.dispatch_in_bands(kernel(&shaders::INDIRECT_PENUMBRAS_COMP), [tiles.x, tiles.y, 1], guess_ms);
        }
        if features.traced.blended {
            rec.pass("blending");
            rec.dispatch_in_bands(kernel(&shaders::INDIRECT_BLEND_COMP), groups, guess_ms);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.emitters.bytes() + self.cells.as_ref().map_or(0, Cells::bytes)
    }
}
