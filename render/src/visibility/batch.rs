//! The passes that cull and rasterise a batch of views. Their number does not depend on the level.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::work::{List, MAIN_ARGUMENTS};
use crate::gpu::{Buffer, Kernel, Recorder, Shader, shaders};

const GROUP_SIZE: u32 = 64;
const DISPATCH_WIDTH: u32 = 1024;
/// In pixels: more than a small triangle measures.
const VIEWPORT_MARGIN: u32 = 16;

/// `Batch` in `shaders/visibility/work.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    pub instance_count: u32,
    pub packet_capacity: u32,
    pub detail_capacity: u32,
    pub culling_view: u32,
    pub target_size: UVec2,
    pub culling: u32,
    pub casters_only: u32,
    pub blend_layers: u32,
    pub small_size: u32,
    pub large_in_hardware: u32,
    pub huge_slices: u32,
}

/// One round of culling and drawing. `Push` in `shaders/visibility/cull.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Phase {
    number: u32,
    pyramid_view: u32,
    defers: u32,
}

impl Phase {
    /// The only phase. It leaves out what the pyramid, drawn from that view, hides.
    pub fn only(pyramid_view: Option<u32>) -> Self {
        Self { number: 0, pyramid_view: pyramid_view.unwrap_or(u32::MAX), defers: 0 }
    }

    /// Draws what the last frame's pyramid does not hide, and defers the rest.
    pub fn first(pyramid_view: Option<u32>) -> Self {
        Self { defers: 1, ..Self::only(pyramid_view) }
    }

    /// Tests what was deferred against this frame's pyramid. So nothing is missed, whatever the last frame showed.
    pub const SECOND: Self = Self { number: 1, pyramid_view: 0, defers: 0 };
}

/// The passes that `plan.comp` can size.
#[derive(Clone, Copy)]
enum Next {
    DeferredInstances,
    Clusters,
    Packets,
    Listed,
}

/// A batch whose lists, views and target are bound.
pub(super) struct Batch {
    pub uniforms: Uniforms,
    pub arguments: Buffer,
    pub views: u32,
    pub is_camera: bool,
    pub has_clusters: bool,
    pub has_masked: bool,
}

impl Batch {
    pub fn cull(&self, rec: &mut Recorder, phase: Phase) {
        let instances = Kernel::new(&shaders::VISIBILITY_CULL_INSTANCES_COMP).push(&phase);
        if phase.number == 0 {
            let groups = self.uniforms.instance_count.div_ceil(GROUP_SIZE);
            rec.dispatch(instances, [groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH), self.views]);
        } else {
            plan(rec, Next::DeferredInstances, phase);
            rec.dispatch_indirect(instances, &self.arguments, MAIN_ARGUMENTS);
        }
        if self.has_clusters {
            plan(rec, Next::Clusters, phase);
            let clusters = Kernel::new(&shaders::VISIBILITY_CULL_CLUSTERS_COMP).push(&phase);
            rec.dispatch_indirect(clusters, &self.arguments, MAIN_ARGUMENTS);
        }
    }

    pub fn rasterise(&self, rec: &mut Recorder, phase: Phase) {
        plan(rec, Next::Packets, phase);
        let small = self.specialised(Kernel::new(&shaders::VISIBILITY_SMALL_TRIANGLES_COMP));
        rec.dispatch_indirect(small, &self.arguments, MAIN_ARGUMENTS);

        plan(rec, Next::Listed, phase);
        if self.uniforms.large_in_hardware != 0 {
            self.draw(rec, List::Hardware, &shaders::VISIBILITY_OPAQUE_FRAG);
        } else {
            for list in [List::Medium, List::Huge] {
                let large = self.specialised(Kernel::new(&shaders::VISIBILITY_LARGE_TRIANGLES_COMP));
                rec.dispatch_indirect(large.push(&(list as u32)), &self.arguments, list.arguments());
            }
        }
        if self.has_masked {
            self.draw(rec, List::Masked, &shaders::VISIBILITY_MASKED_FRAG);
        }
    }

    /// After all that is opaque.
    pub fn sort_blended(&self, rec: &mut Recorder) {
        self.draw(rec, List::Blended, &shaders::VISIBILITY_BLENDED_FRAG);
    }

    fn draw(&self, rec: &mut Recorder, list: List, fragment: &'static Shader) {
        let size = self.uniforms.target_size;
        let room = (UVec2::from(rec.gpu().limits().max_viewport_dimensions).saturating_sub(size)).min_element();
        let margin = VIEWPORT_MARGIN.min(room / 2);
        let kernel = self.specialised(Kernel::raster(&shaders::VISIBILITY_HARDWARE_VERT, fragment));
        rec.draw_indirect(kernel.push(&[list as u32, margin]), size, margin, &self.arguments, list.arguments());
    }

    fn specialised(&self, kernel: Kernel) -> Kernel {
        kernel.constants(&[self.uniforms.casters_only, self.is_camera.into()])
    }
}

fn plan(rec: &mut Recorder, next: Next, phase: Phase) {
    rec.dispatch(Kernel::new(&shaders::VISIBILITY_PLAN_COMP).push(&[next as u32, phase.number]), [1; 3]);
}
