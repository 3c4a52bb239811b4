//! The passes that cull and rasterise a batch of views. Their number does not depend on the level, unless they
//! take so long that they are made in parts.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::rasteriser::Division;
use super::work::{PART_ARGUMENTS, Pass};
use crate::gpu::{Buffer, Gpu, Kernel, Part, Recorder, Shader, shaders};

// These two are also in `shaders/visibility/work.glsl`.
const GROUP_SIZE: u32 = 128;
const DISPATCH_WIDTH: u32 = 1024;
/// How far the viewport extends beyond the target, in pixels. Clipping then never touches an edge of a small triangle.
const VIEWPORT_MARGIN: u32 = 16;
/// The same for the camera's large triangles, so that few of them would need clipping.
const WIDE_MARGIN: u32 = 1024;
/// A triangle up to this many pixels across is drawn by one thread. 6 and 8 measured slower.
pub(super) const SMALL_TRIANGLE_PX: u32 = 12;
/// The same on a CPU, whose threads all wait for the longest loop among them.
pub(super) const SMALL_TRIANGLE_PX_ON_A_CPU: u32 = 8;
const _: () = assert!(VIEWPORT_MARGIN > SMALL_TRIANGLE_PX && VIEWPORT_MARGIN > SMALL_TRIANGLE_PX_ON_A_CPU);

// Guesses for `Recorder::in_parts`. The fixed-function rasteriser is the slower on the cards that were measured.
const CULLING_MS_PER_ITEM: f64 = 1e-6;
const COMPUTE_MS_PER_PACKET: f64 = 1.5e-6;
const COMPUTE_MS_PER_PIXEL: f64 = 1e-6;
const HARDWARE_MS_PER_PACKET: f64 = 5e-5;
const HARDWARE_MS_PER_PIXEL: f64 = 3e-6;
const MS_PER_TIE: f64 = 5e-7;
const MOST_PARTS: u32 = 256;

/// `Batch` in `shaders/visibility/work.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BatchUniforms {
    pub instance_count: u32,
    pub packet_capacity: u32,
    pub meshlet_capacity: u32,
    pub culling_view: u32,
    pub target_size: UVec2,
    pub culling: u32,
    pub casters_only: u32,
    pub blend_layers: u32,
    pub small_size: u32,
    pub division: u32,
    pub hybrid_margin: u32,
    pub slice_tiles: u32,
    pub spare_slices: u32,
    pub tie_capacity: u32,
    pub casters: u32,
    pub candidates: u32,
}

/// One phase of two-phase occlusion culling. `Push` in `shaders/visibility/cull.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Phase {
    number: u32,
    pyramid_view: u32,
    defers: u32,
}

impl Phase {
    /// A single phase. If a view is given, it culls against the depth pyramid that was drawn from that view.
    pub fn only(pyramid_view: Option<u32>) -> Self {
        Self { number: 0, pyramid_view: pyramid_view.unwrap_or(u32::MAX), defers: 0 }
    }

    /// Draws what the last frame's pyramid does not hide, and defers the rest.
    pub fn first(pyramid_view: Option<u32>) -> Self {
        Self { defers: 1, ..Self::only(pyramid_view) }
    }

    /// Tests what was deferred against this frame's pyramid, so that a stale pyramid never hides anything.
    pub const SECOND: Self = Self { number: 1, pyramid_view: 0, defers: 0 };
}

/// `Push` in `shaders/visibility/triangle.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RasterPush {
    phase: u32,
    names_triangles: u32,
    part: [u32; 2],
    drawn_pass: u32,
    margin: u32,
}

/// The shaders that write a target.
pub(super) struct Writers {
    small: &'static Shader,
    large: &'static Shader,
    hybrid: &'static Shader,
    opaque: &'static Shader,
    masked: &'static Shader,
    blended: &'static Shader,
    /// They draw everything once for its depth, and once more to name the triangles.
    pub takes_two_rounds: bool,
}

impl Writers {
    pub const WIDE: Self = Self {
        small: &shaders::VISIBILITY_SMALL_TRIANGLES_COMP,
        large: &shaders::VISIBILITY_LARGE_TRIANGLES_COMP,
        hybrid: &shaders::VISIBILITY_HYBRID_FRAG,
        opaque: &shaders::VISIBILITY_OPAQUE_FRAG,
        masked: &shaders::VISIBILITY_MASKED_FRAG,
        blended: &shaders::VISIBILITY_BLENDED_FRAG,
        takes_two_rounds: false,
    };

    pub const PORTABLE: Self = Self {
        small: &shaders::VISIBILITY_PORTABLE_SMALL_TRIANGLES_COMP,
        large: &shaders::VISIBILITY_PORTABLE_LARGE_TRIANGLES_COMP,
        hybrid: &shaders::VISIBILITY_PORTABLE_HYBRID_FRAG,
        opaque: &shaders::VISIBILITY_PORTABLE_OPAQUE_FRAG,
        masked: &shaders::VISIBILITY_PORTABLE_MASKED_FRAG,
        blended: &shaders::VISIBILITY_PORTABLE_BLENDED_FRAG,
        takes_two_rounds: true,
    };

    /// Starts to compile all that only the hybrid rasteriser uses. Returns whether that has finished.
    pub fn prepare_hybrid(&self, gpu: &Gpu) -> bool {
        let kernel = Kernel::raster(&shaders::VISIBILITY_HYBRID_VERT, self.hybrid);
        // For the camera, for shadow maps and for probes.
        let are_ready = [[0, 1], [1, 0], [0, 0]].map(|constants| gpu.prepare(&kernel.clone().constants(&constants)));
        !are_ready.contains(&false)
    }
}

/// How far the viewport of the hybrid rasteriser extends beyond a target. Among several views, what reaches far beyond
/// its own would be rasterised over the others for nothing.
pub(super) fn hybrid_margin(gpu: &Gpu, target_size: UVec2, is_camera: bool) -> u32 {
    possible_margin(gpu, target_size, if is_camera { WIDE_MARGIN } else { VIEWPORT_MARGIN })
}

fn possible_margin(gpu: &Gpu, target_size: UVec2, wanted: u32) -> u32 {
    wanted.min(UVec2::from(gpu.limits().max_viewport_dimensions).saturating_sub(target_size).min_element() / 2)
}

/// A batch whose lists, views and target are bound.
pub(super) struct Batch {
    pub uniforms: BatchUniforms,
    pub writers: &'static Writers,
    pub division: Division,
    /// It holds the indirect arguments too.
    pub counters: Buffer,
    pub views: u32,
    /// Of all the views together.
    pub pixels: u64,
    pub is_camera: bool,
    pub has_meshlets: bool,
    pub has_masked: bool,
    pub has_cuts_by_the_metre: bool,
    pub has_painted_faces: bool,
}

impl Batch {
    pub fn cull(&self, rec: &mut Recorder, phase: Phase) {
        let items = f64::from(self.uniforms.packet_capacity);
        rec.in_parts(items * CULLING_MS_PER_ITEM, 1, |rec, _| self.cull_whole(rec, phase));
    }

    fn cull_whole(&self, rec: &mut Recorder, phase: Phase) {
        let instances = Kernel::new(&shaders::VISIBILITY_CULL_INSTANCES_COMP).push(&phase);
        if phase.number == 0 {
            let groups = self.uniforms.candidates.div_ceil(GROUP_SIZE);
            rec.dispatch(instances, [groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH), self.views]);
        } else {
            rec.dispatch_indirect(instances, &self.counters, Pass::Instances.arguments(phase.number));
        }
        if self.has_meshlets {
            let meshlets = Kernel::new(&shaders::VISIBILITY_CULL_MESHLETS_COMP).push(&phase);
            rec.dispatch_indirect(meshlets, &self.counters, Pass::Meshlets.arguments(phase.number));
        }
    }

    /// Draws what a phase has not culled. That leaves the target's depths complete.
    pub fn rasterise(&self, rec: &mut Recorder, phase: Phase) {
        self.draw_opaque(rec, phase.number, false);
    }

    /// Leaves each pixel with the right triangle, also of faces at nearly one depth. It must follow all the `phases`.
    pub fn settle(&self, rec: &mut Recorder, phases: u32) {
        if self.writers.takes_two_rounds {
            for phase in 0..phases {
                self.draw_opaque(rec, phase, true);
            }
        }
        size_part(rec, Pass::Ties, 0, Part::WHOLE);
        for is_first_round in [1_u32, 0] {
            rec.in_parts(f64::from(self.uniforms.tie_capacity) * MS_PER_TIE, 1, |rec, _| {
                let kernel = Kernel::new(&shaders::VISIBILITY_SETTLE_TIES_COMP).push(&is_first_round);
                rec.dispatch_indirect(kernel, &self.counters, PART_ARGUMENTS);
            });
        }
    }

    /// Draws blended triangles into each pixel's sorted layers. It must follow [`Self::settle`].
    pub fn sort_blended(&self, rec: &mut Recorder) {
        self.run(rec, Pass::Blended, 0, false);
        if self.writers.takes_two_rounds {
            self.run(rec, Pass::Blended, 0, true);
        }
    }

    fn draw_opaque(&self, rec: &mut Recorder, phase: u32, names_triangles: bool) {
        let passes = [
            (Pass::Small, true),
            (Pass::Large, self.division != Division::Hardware),
            (Pass::Hardware, self.division != Division::Compute),
            (Pass::Masked, self.has_masked),
        ];
        for (pass, _) in passes.into_iter().filter(|&(_, is_needed)| is_needed) {
            rec.kind_of_work(match pass {
                Pass::Small => "small triangles",
                Pass::Large => "large triangles",
                _ => "draws",
            });
            self.run(rec, pass, phase, names_triangles);
        }
        rec.kind_of_work("");
    }

    /// Records a pass that writes the target.
    fn run(&self, rec: &mut Recorder, pass: Pass, phase: u32, names_triangles: bool) {
        let size = self.uniforms.target_size;
        let margin = match (pass, self.division) {
            (Pass::Hardware, Division::Hybrid) => self.uniforms.hybrid_margin,
            _ => possible_margin(rec.gpu(), size, VIEWPORT_MARGIN),
        };
        let is_dispatch = matches!(pass, Pass::Small | Pass::Large);
        // Only the GPU knows how many packets there are, so this takes the lists to be full.
        let [per_packet, per_pixel] = match is_dispatch {
            true => [COMPUTE_MS_PER_PACKET, if pass == Pass::Large { COMPUTE_MS_PER_PIXEL } else { 0.0 }],
            false => [HARDWARE_MS_PER_PACKET, HARDWARE_MS_PER_PIXEL],
        };
        let guess_ms = f64::from(self.uniforms.packet_capacity) * per_packet + self.pixels as f64 * per_pixel;
        rec.in_parts(guess_ms, MOST_PARTS, |rec, part| {
            let is_part = part != Part::WHOLE;
            if is_part {
                size_part(rec, pass, phase, part);
            }
            let arguments = if is_part { PART_ARGUMENTS } else { pass.arguments(phase) };
            let (names_triangles, part) = (names_triangles.into(), [part.index, part.count]);
            let push = RasterPush { phase, names_triangles, part, drawn_pass: pass as u32, margin };
            let kernel = self.kernel(pass).push(&push);
            match is_dispatch {
                true => rec.dispatch_indirect(kernel, &self.counters, arguments),
                false => rec.draw_indirect(kernel, size, margin, &self.counters, arguments),
            }
        });
    }

    fn kernel(&self, pass: Pass) -> Kernel {
        let (depth_only, single_view) = (self.uniforms.casters_only, self.is_camera.into());
        let clipped = |fragment, by_the_metre: bool| {
            let constants = [depth_only, single_view, 0, by_the_metre.into()];
            Kernel::raster(&shaders::VISIBILITY_HARDWARE_VERT, fragment).constants(&constants)
        };
        match pass {
            Pass::Small => {
                Kernel::new(self.writers.small).constants(&[depth_only, single_view, self.has_painted_faces.into()])
            }
            Pass::Large => Kernel::new(self.writers.large).constants(&[depth_only, single_view]),
            Pass::Hardware if self.division == Division::Hybrid => {
                let kernel = Kernel::raster(&shaders::VISIBILITY_HYBRID_VERT, self.writers.hybrid);
                kernel.constants(&[depth_only, single_view])
            }
            Pass::Hardware => clipped(self.writers.opaque, false),
            Pass::Masked => clipped(self.writers.masked, self.has_cuts_by_the_metre),
            Pass::Blended => clipped(self.writers.blended, false),
            Pass::Instances | Pass::Meshlets | Pass::Ties => unreachable!("it does not rasterise"),
        }
    }
}

/// Writes the indirect arguments of a part of a pass, at [`PART_ARGUMENTS`].
fn size_part(rec: &mut Recorder, pass: Pass, phase: u32, part: Part) {
    let push = [pass as u32, phase, part.index, part.count];
    rec.dispatch(Kernel::new(&shaders::VISIBILITY_PART_COMP).push(&push), [1; 3]);
}
