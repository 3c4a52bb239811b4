//! The probes' images on the GPU, and the passes that turn a capture into radiance and irradiance.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use vulkano::format::Format;

use super::schedule::FACES;
use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, TexelBuffer, shaders};
use crate::lighting::Samplers;
use crate::sky::Gradient;

// These four are also in the shaders under probes/.
const NODES: u32 = 8;
const PATCHES_ACROSS: u32 = 16;
const PATCHES: u32 = FACES * PATCHES_ACROSS * PATCHES_ACROSS;
const PATCH_ROWS: u32 = 7;

// The dispatches of `bake` must be whole workgroups.
const _: () = assert!(NODES.is_multiple_of(8) && PATCHES_ACROSS.is_multiple_of(8) && PATCHES.is_multiple_of(64));

const BOUNCES: u32 = 4;
/// A guess for `Recorder::in_parts`. Gathering has few threads, but each reads every patch.
const GATHER_MS: f64 = 0.5;
/// The side of the last mip, which serves the roughest surfaces.
const SMALLEST_SIDE: u32 = 4;
const HDR: Format = Format::R16G16B16A16_SFLOAT;

/// `BakeSettings` in capture.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BakeSettings {
    sky_horizon: Vec3,
    radius: f32,
    sky_rise: Vec3,
    cube: u32,
    resolution: u32,
    bounced: u32,
    level: f32,
    last_level: f32,
}

/// The images of all probes. A probe whose resolution is below `side` leaves the largest mips unused.
pub(super) struct ProbeStorage {
    radiance: Image,
    irradiance: Image,
    boxes: TexelBuffer,
    /// The unfinished capture: six faces side by side.
    pub capture: Image,
}

fn vectors(gpu: &Gpu, count: u32) -> Result<TexelBuffer> {
    gpu.buffer(u64::from(count) * 16)?.texels(Format::R32G32B32A32_SFLOAT)
}

impl ProbeStorage {
    /// With a `capacity` of 0, the images are the smallest that can be bound.
    pub fn new(gpu: &Gpu, side: u32, capacity: u32) -> Result<Self> {
        let side = side.max(SMALLEST_SIDE);
        let cubes = capacity.max(1);
        let nodes = if capacity == 0 { 1 } else { NODES };
        // The nodes and boxes are small, so they have room for every probe from the start and `grow` keeps them.
        let all = if capacity == 0 { 1 } else { super::MAX_PROBES as u32 };
        Ok(Self {
            radiance: Self::cubes(gpu, side, cubes)?,
            irradiance: gpu.image(ImageSpec::new(HDR, nodes, FACES * nodes).depth(nodes * all).storage())?,
            boxes: vectors(gpu, 4 * all)?,
            capture: gpu.image(ImageSpec::new(Format::R32G32B32A32_UINT, FACES * side, side).storage())?,
        })
    }

    /// Zeroes the irradiance. Filtering reads past a probe's nodes with a weight of 0, which would not cancel a NaN
    /// there.
    pub fn clear(&self, rec: &mut Recorder) {
        rec.clear_image(&self.irradiance, [0.0; 4]);
    }

    fn cubes(gpu: &Gpu, side: u32, count: u32) -> Result<Image> {
        gpu.image(ImageSpec::new(HDR, side, side).cubes(count).mips((side / SMALLEST_SIDE).ilog2() + 1).storage())
    }

    /// Grows the cube array to at least `capacity` cubes, and keeps its contents.
    pub fn grow(&mut self, rec: &mut Recorder, capacity: u32) -> Result<()> {
        if capacity * FACES > self.radiance.layers() {
            let larger = Self::cubes(rec.gpu(), self.side(), capacity.next_power_of_two())?;
            rec.copy_image(&self.radiance, 0, &larger, 0, self.radiance.layers());
            self.radiance = larger;
        }
        Ok(())
    }

    pub fn side(&self) -> u32 {
        self.radiance.size().x
    }

    /// The mips that a probe of this resolution fills: the first and the last.
    pub fn levels(&self, resolution: u32) -> [u32; 2] {
        [(self.side() / resolution).ilog2(), self.radiance.mips() - 1]
    }

    pub fn bytes(&self) -> u64 {
        self.radiance.bytes() + self.irradiance.bytes() + self.boxes.buffer().bytes() + self.capture.bytes()
    }

    pub fn bind(&self, rec: &mut Recorder, linear: &Sampler) {
        rec.bind("probe_radiance", self.radiance.with(linear));
        rec.bind("probe_irradiance", self.irradiance.with(linear));
        rec.bind("probe_boxes", &self.boxes);
    }

    /// Bounces light around the finished capture, and filters the result into `cube`.
    pub fn bake(&self, rec: &mut Recorder, samplers: &Samplers, probe: BakeInputs) -> Result<()> {
        let BakeInputs { cube, resolution, radius, sky } = probe;
        let [first_level, last_level] = self.levels(resolution);
        let mut settings = BakeSettings {
            sky_horizon: sky.horizon,
            radius,
            sky_rise: sky.rise,
            cube,
            resolution,
            bounced: 0,
            level: 0.0,
            last_level: last_level as f32,
        };
        let patches = vectors(rec.gpu(), PATCH_ROWS * PATCHES)?;
        rec.bind("captured_pixels", self.capture.with(&samplers.nearest));
        rec.bind("patches", &patches);
        rec.bind("patches_out", &patches);
        rec.bind("Boxes", self.boxes.buffer());
        rec.bind("irradiance_out", &self.irradiance);
        let across = PATCHES_ACROSS / 8;
        rec.dispatch(Kernel::new(&shaders::PROBES_PATCHES_COMP).push(&settings), [across, across, FACES]);
        rec.dispatch(Kernel::new(&shaders::PROBES_BOXES_COMP).push(&settings), [1; 3]);
        for _ in 0..BOUNCES {
            rec.dispatch(Kernel::new(&shaders::PROBES_BOUNCE_COMP).push(&settings), [PATCHES / 64, 1, 1]);
            let gather = Kernel::new(&shaders::PROBES_GATHER_COMP).push(&settings);
            rec.in_parts(GATHER_MS, 1, |rec, _| rec.dispatch(gather.clone(), [NODES / 8, NODES / 4, NODES]));
            settings.bounced = 1;
        }

        let relit = Self::cubes(rec.gpu(), resolution, 1)?;
        let groups = |side: u32, group: u32| [side.div_ceil(group), side.div_ceil(group), FACES];
        rec.bind("faces_out", &relit.mip(0)?);
        rec.dispatch(Kernel::new(&shaders::PROBES_RELIGHT_COMP).push(&settings), groups(resolution, 8));
        for level in 1..relit.mips() {
            rec.bind("faces", &relit.mip(level - 1)?);
            rec.bind("faces_out", &relit.mip(level)?);
            rec.dispatch(Kernel::new(&shaders::PROBES_HALVE_COMP), groups(resolution >> level, 8));
        }
        rec.bind("relit", relit.with(&samplers.linear));
        for level in first_level..=last_level {
            settings.level = level as f32;
            rec.bind("faces_out", &self.radiance.mip(level)?);
            rec.dispatch(Kernel::new(&shaders::PROBES_FILTER_COMP).push(&settings), groups(self.side() >> level, 4));
        }
        Ok(())
    }
}

/// What baking needs to know about the probe whose capture is finished.
pub(super) struct BakeInputs {
    pub cube: u32,
    pub resolution: u32,
    pub radius: f32,
    pub sky: Gradient,
}
