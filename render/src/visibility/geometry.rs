//! Drawing the scene for the camera, for shadow maps and for probes.

use glam::UVec2;

use super::batch::{Batch, BatchUniforms, Phase, SMALL_TRIANGLE_PX, SMALL_TRIANGLE_PX_ON_A_CPU, hybrid_margin};
use super::target::{DepthPyramid, VisibilityBuffer};
use super::work::{self, BatchCounts, ListLengths, MOST_SPARE_SLICES, UNUSED_PACKETS};
use super::{PendingBatch, RASTERISING, View, Visibility};
use crate::error::Result;
use crate::gpu::{Gpu, Image, Kernel, Recorder, shaders};
use crate::scene::{EntitySet, GpuScene};

/// `MAX_VIEWS` in `shaders/scene/view.glsl`.
const MAX_VIEWS: u64 = 64;
// A packet has 8 bits for its view.
const _: () = assert!(MAX_VIEWS <= 1 << 8);
/// Views share a batch as long as drawing them all at the coarsest LOD takes at most this many packets.
const SHARED_PACKETS: u64 = 1 << 20;
/// This leaves room to share out large triangles whose boxes cover the views 256 times.
const PIXELS_PER_SPARE_SLICE: u64 = 8;

/// Records the passes that draw the scene from any view. It lasts for one frame.
pub(crate) struct GeometryPasses<'a> {
    scene: &'a GpuScene,
    hidden: &'a EntitySet,
    state: &'a mut Visibility,
    drew_camera: bool,
}

/// Which shadow casters a batch draws. Also in `shaders/visibility/cull_instances.comp`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Casters {
    All,
    /// All but the movers.
    Still,
    /// The movers, over a copy of the image that is bound as `still_depth`.
    Movers,
}

/// What a batch draws into.
#[derive(Clone, Copy, PartialEq)]
enum BatchKind {
    Depth(Casters),
    Probe,
    Camera { blend_layers: u32 },
}

/// How many tiles of large triangles one workgroup draws.
fn slice_tiles(gpu: &Gpu, kind: BatchKind) -> u32 {
    match kind {
        _ if gpu.is_software() => 256,
        // A workgroup waits for memory at each tile, but not in a shadow map.
        BatchKind::Depth(_) => 32,
        BatchKind::Probe | BatchKind::Camera { .. } => 8,
    }
}

impl<'a> GeometryPasses<'a> {
    pub fn new(scene: &'a GpuScene, hidden: &'a EntitySet, state: &'a mut Visibility) -> Self {
        Self { scene, hidden, state, drew_camera: false }
    }

    pub fn has_blended(&self) -> bool {
        self.scene.totals().blended > 0
    }

    pub fn has_movers(&self) -> bool {
        self.scene.movers().count() > 0
    }

    pub fn drew_camera(&self) -> bool {
        self.drew_camera
    }

    /// Draws the shadow casters into each view's rectangle of an `R32_UINT` image, as the bits of reversed depth.
    pub fn draw_depth(&mut self, rec: &mut Recorder, views: &[View], atlas: &Image, casters: Casters) -> Result<()> {
        for views in views.chunks(self.views_per_batch(casters)) {
            let batch = self.begin(rec, BatchKind::Depth(casters), views, &[], atlas.size())?;
            rec.bind("depth_target", atlas);
            rec.bind("VisibilityPixels", &self.state.dummy_pixels);
            let largest = views.iter().map(|view| view.rect.size()).fold(UVec2::ZERO, UVec2::max);
            let groups = [largest.x.div_ceil(64), largest.y.div_ceil(16), batch.views];
            let background = match casters {
                Casters::All | Casters::Still => &shaders::VISIBILITY_CLEAR_DEPTH_COMP,
                Casters::Movers => &shaders::VISIBILITY_RESTORE_DEPTH_COMP,
            };
            rec.dispatch(Kernel::new(background), groups);
            batch.cull(rec, Phase::only(None));
            batch.rasterise(rec, Phase::only(None));
            self.end(rec, &batch);
        }
        Ok(())
    }

    /// Draws a few views into one visibility buffer, and leaves it bound for `surface.glsl`.
    pub fn draw_surfaces(&mut self, rec: &mut Recorder, views: &[View]) -> Result<()> {
        let size = views.iter().map(|view| view.rect.corner() + view.rect.size()).fold(UVec2::ONE, UVec2::max);
        let size = self.state.probe_target.as_ref().map_or(size, |cached| cached.size.max(size));
        VisibilityBuffer::begin(&mut self.state.probe_target, rec, size, false)?;
        let batch = self.begin(rec, BatchKind::Probe, views, &[], size)?;
        batch.cull(rec, Phase::only(None));
        batch.rasterise(rec, Phase::only(None));
        batch.settle(rec, 1);
        self.end(rec, &batch);
        Ok(())
    }

    /// Draws the camera's view, and leaves it bound for `surface.glsl`.
    pub fn draw_camera(&mut self, rec: &mut Recorder, view: &View) -> Result<()> {
        let size = view.rect.size();
        let blends = self.has_blended();
        let state = &mut *self.state;
        let previous = state.camera.replace(*view);
        state.camera_has_moved = previous.is_some_and(|previous| previous.origin != view.origin);
        if state.options.freeze_cut && state.frozen.is_none() {
            state.frozen = previous.or(Some(*view));
        }
        if !state.options.culling {
            state.pyramid = None;
        }
        rec.pass("culling");
        let blend_layers = VisibilityBuffer::begin(&mut state.camera_target, rec, size, blends)?.layer_count;

        // View 1 culls while the cut is frozen, and view 2 is the one that the pyramid shows.
        let pyramid = state.pyramid.as_ref().map(|pyramid| (pyramid.view, pyramid.texels.clone()));
        let others = [state.frozen.unwrap_or(*view), pyramid.as_ref().map_or(*view, |(view, _)| *view)];
        let two_phases = state.options.culling && state.frozen.is_none();
        let batch = self.begin(rec, BatchKind::Camera { blend_layers }, &[*view], &others, size)?;
        let mut pyramid_view = None;
        if let Some((_, texels)) = pyramid {
            rec.bind("depth_pyramid", &texels);
            pyramid_view = Some(2);
        }
        let first = if two_phases { Phase::first(pyramid_view) } else { Phase::only(pyramid_view) };
        batch.cull(rec, first);
        rec.pass(RASTERISING);
        batch.rasterise(rec, first);

        if two_phases {
            // The next frame reuses this pyramid, which lacks what the second phase draws. Its first phase draws that.
            rec.pass("culling");
            let pyramid = DepthPyramid::build(&mut self.state.pyramid, rec, view)?;
            rec.bind("depth_pyramid", &pyramid.texels);
            batch.cull(rec, Phase::SECOND);
            rec.pass(RASTERISING);
            batch.rasterise(rec, Phase::SECOND);
        }
        batch.settle(rec, 1 + u32::from(two_phases));
        if blend_layers > 0 {
            rec.pass("blending");
            batch.sort_blended(rec);
        }
        self.end(rec, &batch);
        self.drew_camera = true;
        Ok(())
    }

    /// How many instances a view tests, and the packets that draw them all at their coarsest LODs.
    fn candidates(&self, casters: Casters) -> (u32, u64) {
        match casters {
            Casters::All | Casters::Still => (self.scene.instance_range(), self.scene.totals().coarsest_packets),
            Casters::Movers => (self.scene.movers().count(), self.scene.movers().coarsest_packets),
        }
    }

    fn views_per_batch(&self, casters: Casters) -> usize {
        let (candidates, packets) = self.candidates(casters);
        let per_view = packets.max(candidates.into());
        (SHARED_PACKETS / per_view.max(1)).clamp(1, MAX_VIEWS) as usize
    }

    /// Sizes the lists and binds a batch. `others` are views that the shaders read but do not draw.
    fn begin(
        &mut self,
        rec: &mut Recorder,
        kind: BatchKind,
        views: &[View],
        others: &[View],
        size: UVec2,
    ) -> Result<Batch> {
        debug_assert!(views.len() + others.len() <= MAX_VIEWS as usize, "too many views for one batch");
        let casters = if let BatchKind::Depth(casters) = kind { Some(casters) } else { None };
        let (candidates, coarsest_packets) = self.candidates(casters.unwrap_or(Casters::All));
        let state = &mut *self.state;
        let totals = self.scene.totals();
        // Room for every instance's coarsest LOD is reserved first. It is the fallback when a list overflows.
        let most = work::max_packets(rec.gpu()) - UNUSED_PACKETS;
        let coarsest = (coarsest_packets * views.len() as u64).min(most.into()) as u32;
        let meshlet_capacity =
            if self.scene.has_meshlets() { state.budget.state().capacity.min(most - coarsest) } else { 0 };
        let packets = UNUSED_PACKETS + coarsest + meshlet_capacity;
        let instances = self.scene.instance_range();
        let (is_camera, blend_layers) = match kind {
            BatchKind::Camera { blend_layers } => (true, blend_layers),
            BatchKind::Depth(_) | BatchKind::Probe => (false, 0),
        };
        let pixels = views.iter().map(|view| view.rect.size().as_u64vec2().element_product()).sum::<u64>();
        let spare_slices = (pixels / PIXELS_PER_SPARE_SLICE).min(MOST_SPARE_SLICES.into()) as u32;
        let lengths =
            ListLengths { packets, jobs: meshlet_capacity, spare_slices, instances, views: views.len() as u32 };
        state.lists.begin(rec, lengths, is_camera)?;
        let tie_capacity = state.ties.bind(rec, if casters.is_some() { UVec2::ONE } else { size })?;

        let division = state.next_division(rec.gpu(), is_camera);
        let uniforms = BatchUniforms {
            instance_count: instances,
            packet_capacity: packets,
            meshlet_capacity,
            culling_view: (is_camera && state.frozen.is_some()).into(),
            target_size: size,
            culling: state.options.culling.into(),
            casters_only: casters.is_some().into(),
            blend_layers,
            small_size: if rec.gpu().is_software() { SMALL_TRIANGLE_PX_ON_A_CPU } else { SMALL_TRIANGLE_PX },
            division: division as u32,
            hybrid_margin: hybrid_margin(rec.gpu(), size, is_camera),
            slice_tiles: slice_tiles(rec.gpu(), kind),
            spare_slices,
            tie_capacity,
            casters: casters.unwrap_or(Casters::All) as u32,
            candidates,
        };
        let error_px = state.budget.error_px(state.options.lod);
        let packed: Vec<_> = views.iter().chain(others).map(|view| view.packed(error_px)).collect();
        self.scene.bind(rec);
        rec.uniform("Batch", &uniforms);
        rec.uniform("Views", &packed[..]);
        rec.bind("hidden_entities", &self.hidden.texels);
        rec.bind("depth_target", &state.dummy_atlas);
        rec.bind("depth_pyramid", &state.dummy_pyramid);
        Ok(Batch {
            uniforms,
            writers: state.writers,
            division,
            counters: state.lists.counters.clone(),
            views: views.len() as u32,
            pixels,
            is_camera,
            has_meshlets: self.scene.has_meshlets(),
            // Without blend layers, blended surfaces are alpha tested like masked ones.
            has_masked: totals.masked > 0 || (totals.blended > 0 && blend_layers == 0),
            has_cuts_by_the_metre: totals.cut_by_the_metre > 0,
            has_painted_faces: totals.partial > 0,
        })
    }

    fn end(&mut self, rec: &mut Recorder, batch: &Batch) {
        let counts = rec.read(&self.state.lists.counters, size_of::<BatchCounts>() as u64);
        self.state.pending.push(PendingBatch {
            counts,
            budget: self.state.budget.state(),
            packet_capacity: batch.uniforms.packet_capacity,
            tie_capacity: batch.uniforms.tie_capacity,
            is_camera: batch.is_camera,
            timed: (batch.is_camera && self.state.is_live).then_some(batch.division),
        });
    }
}
