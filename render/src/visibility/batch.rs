//! The passes that cull and rasterise a batch of views. Their number does not depend on the level, unless they
//! take so long that they are made in parts.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::work::{ARGUMENT_BYTES, MAIN_ARGUMENTS, TriangleList};
use crate::gpu::{Buffer, Kernel, Part, Recorder, Shader, shaders};

// These two are also in `shaders/visibility/work.glsl`.
const GROUP_SIZE: u32 = 64;
const DISPATCH_WIDTH: u32 = 1024;
/// How far the viewport extends beyond the target, in pixels. Clipping then never touches an edge of a small triangle.
const VIEWPORT_MARGIN: u32 = 16;
/// A triangle up to this many pixels across is drawn by one thread. 16 and 32 measured slower.
pub(super) const SMALL_TRIANGLE_PX: u32 = 8;
const _: () = assert!(VIEWPORT_MARGIN > SMALL_TRIANGLE_PX);

// Guesses for `Recorder::in_parts`. The fixed-function rasteriser is the slower on the cards that were measured.
const CULLING_MS_PER_ITEM: f64 = 1e-6;
const COMPUTE_MS_PER_PACKET: f64 = 3e-6;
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
    pub large_in_hardware: u32,
    pub huge_slices: u32,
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

/// The passes that `plan.comp` can size.
#[derive(Clone, Copy)]
enum NextPass {
    DeferredInstances,
    Meshlets,
    Packets,
    Listed,
    Ties,
    BlendedPart,
}

/// A batch whose lists, views and target are bound.
pub(super) struct Batch {
    pub uniforms: BatchUniforms,
    pub arguments: Buffer,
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
            plan(rec, NextPass::DeferredInstances, phase);
            rec.dispatch_indirect(instances, &self.arguments, MAIN_ARGUMENTS);
        }
        if self.has_meshlets {
            plan(rec, NextPass::Meshlets, phase);
            let meshlets = Kernel::new(&shaders::VISIBILITY_CULL_MESHLETS_COMP).push(&phase);
            rec.dispatch_indirect(meshlets, &self.arguments, MAIN_ARGUMENTS);
        }
    }

    pub fn rasterise(&self, rec: &mut Recorder, phase: Phase) {
        let guess_ms = self.guess_ms(self.uniforms.large_in_hardware != 0 || self.has_masked);
        rec.in_parts(guess_ms, MOST_PARTS, |rec, part| self.rasterise_part(rec, phase, part));
    }

    /// Only the GPU knows how many packets there are, so this takes the lists to be full.
    fn guess_ms(&self, in_hardware: bool) -> f64 {
        let (per_packet, per_pixel) = match in_hardware {
            true => (HARDWARE_MS_PER_PACKET, HARDWARE_MS_PER_PIXEL),
            false => (COMPUTE_MS_PER_PACKET, COMPUTE_MS_PER_PIXEL),
        };
        f64::from(self.uniforms.packet_capacity) * per_packet + self.pixels as f64 * per_pixel
    }

    fn rasterise_part(&self, rec: &mut Recorder, phase: Phase, part: Part) {
        plan_part(rec, NextPass::Packets, phase, part);
        let constants = [self.uniforms.casters_only, self.is_camera.into(), self.has_painted_faces.into()];
        let small = Kernel::new(&shaders::VISIBILITY_SMALL_TRIANGLES_COMP).constants(&constants);
        rec.dispatch_indirect(small, &self.arguments, MAIN_ARGUMENTS);

        plan(rec, NextPass::Listed, phase);
        if self.uniforms.large_in_hardware != 0 {
            self.draw(rec, TriangleList::Hardware, &shaders::VISIBILITY_OPAQUE_FRAG);
        } else {
            for list in [TriangleList::Medium, TriangleList::Huge] {
                let large = self.specialised(Kernel::new(&shaders::VISIBILITY_LARGE_TRIANGLES_COMP));
                rec.dispatch_indirect(large.push(&(list as u32)), &self.arguments, list.arguments());
            }
        }
        if self.has_masked {
            self.draw(rec, TriangleList::Masked, &shaders::VISIBILITY_MASKED_FRAG);
        }
    }

    /// Decides between faces at nearly one depth. It must follow all opaque drawing.
    pub fn settle_ties(&self, rec: &mut Recorder) {
        plan(rec, NextPass::Ties, Phase::only(None));
        let own_arguments = (MAIN_ARGUMENTS / ARGUMENT_BYTES) as u32;
        let kernel = Kernel::new(&shaders::VISIBILITY_SETTLE_TIES_COMP).push(&own_arguments);
        let guess_ms = f64::from(self.uniforms.tie_capacity) * MS_PER_TIE;
        rec.in_parts(guess_ms, 1, |rec, _| rec.dispatch_indirect(kernel.clone(), &self.arguments, MAIN_ARGUMENTS));
    }

    /// Draws blended triangles into each pixel's sorted layers. It must follow all opaque drawing.
    pub fn sort_blended(&self, rec: &mut Recorder) {
        rec.in_parts(self.guess_ms(true), MOST_PARTS, |rec, part| {
            if part != Part::WHOLE {
                plan_part(rec, NextPass::BlendedPart, Phase::only(None), part);
            }
            self.draw(rec, TriangleList::Blended, &shaders::VISIBILITY_BLENDED_FRAG);
        });
    }

    fn draw(&self, rec: &mut Recorder, list: TriangleList, fragment: &'static Shader) {
        let size = self.uniforms.target_size;
        let room = (UVec2::from(rec.gpu().limits().max_viewport_dimensions).saturating_sub(size)).min_element();
        let margin = VIEWPORT_MARGIN.min(room / 2);
        let by_the_metre = self.has_cuts_by_the_metre && matches!(list, TriangleList::Masked);
        let constants = [self.uniforms.casters_only, self.is_camera.into(), 0, by_the_metre.into()];
        let kernel = Kernel::raster(&shaders::VISIBILITY_HARDWARE_VERT, fragment).constants(&constants);
        rec.draw_indirect(kernel.push(&[list as u32, margin]), size, margin, &self.arguments, list.arguments());
    }

    fn specialised(&self, kernel: Kernel) -> Kernel {
        kernel.constants(&[self.uniforms.casters_only, self.is_camera.into()])
    }
}

fn plan(rec: &mut Recorder, next: NextPass, phase: Phase) {
    plan_part(rec, next, phase, Part::WHOLE);
}

fn plan_part(rec: &mut Recorder, next: NextPass, phase: Phase, part: Part) {
    let push = [next as u32, phase.number, part.index, part.count];
    rec.dispatch(Kernel::new(&shaders::VISIBILITY_PLAN_COMP).push(&push), [1; 3]);
}
