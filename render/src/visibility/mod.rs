//! Finds the triangle that each pixel shows: culling, LOD selection and rasterisation, all on the GPU.
//!
//! [`Visibility`] is the state that a world keeps between frames: work lists, visibility buffers, the depth pyramid and
//! the LOD budget. A [`GeometryPasses`] borrows it and the scene for one frame, and draws [`View`]s in batches. The
//! camera, shadow maps and probe faces all go through the same passes, which `docs/geometry.md` describes.
//!
//! A cut is the set of meshlets that LOD selection picks for a view. Each batch's counters come back to the CPU some
//! frames later, and adjust the budget. This module does no shading.

mod batch;
mod budget;
mod chooser;
mod geometry;
mod rasteriser;
mod target;
mod ties;
mod view;
mod work;

use vulkano::format::Format;

use self::batch::Writers;
use self::budget::{BudgetState, LodBudget};
use self::chooser::Chooser;
pub(crate) use self::geometry::{Casters, GeometryPasses};
use self::rasteriser::Division;
pub use self::rasteriser::Rasteriser;
pub(crate) use self::target::check_size;
use self::target::{DepthPyramid, VisibilityBuffer};
use self::ties::TieList;
pub(crate) use self::view::{Rect, View};
pub(crate) use self::work::max_packets;
use self::work::{BatchCounts, WorkLists};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Image, ImageSpec, Readback, Recorder, TexelBuffer};
use crate::scene::{GpuScene, SceneChanges};

/// The pass whose time chooses the rasteriser.
const RASTERISING: &str = "rasterising";

/// The options of a frame that affect culling and LOD selection.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct CullingOptions {
    pub culling: bool,
    pub lod: bool,
    pub freeze_cut: bool,
}

/// A batch whose counters have not been read back yet.
struct PendingBatch {
    counts: Readback,
    budget: BudgetState,
    packet_capacity: u32,
    tie_capacity: u32,
    is_camera: bool,
    /// What drew it, if its time goes to the chooser.
    timed: Option<Division>,
}

/// One world's state for culling and rasterising.
pub(crate) struct Visibility {
    writers: &'static Writers,
    /// `None` if the chooser decides.
    division: Option<Division>,
    chooser: Chooser,
    /// This frame is one of a stream that is shown as it comes. Only those are timed.
    is_live: bool,
    options: CullingOptions,
    budget: LodBudget,
    lists: WorkLists,
    ties: TieList,
    camera_target: Option<VisibilityBuffer>,
    probe_target: Option<VisibilityBuffer>,
    pyramid: Option<DepthPyramid>,
    /// The view that the camera's target shows.
    camera: Option<View>,
    camera_has_moved: bool,
    /// The view that culls and selects LODs for the camera while the cut is frozen.
    frozen: Option<View>,
    pending: Vec<PendingBatch>,
    camera_counts: BatchCounts,
    has_overflowed: bool,
    /// These three fill the bindings that a batch does not use.
    dummy_pixels: Buffer,
    dummy_atlas: Image,
    dummy_pyramid: TexelBuffer,
}

impl Visibility {
    /// Meshlets may take `meshlet_capacity` packets at first, and `meshlet_limit` at most.
    pub fn new(gpu: &Gpu, rasteriser: Rasteriser, meshlet_capacity: u32, meshlet_limit: u32) -> Result<Self> {
        let is_portable = rasteriser == Rasteriser::Portable || !gpu.has_wide_atomics();
        // If it snaps vertices otherwise than we do, the fixed-function rasteriser would give a triangle other pixels.
        let is_hybrid_exact = gpu.limits().sub_pixel_precision_bits == 8;
        Ok(Self {
            writers: if is_portable { &Writers::PORTABLE } else { &Writers::WIDE },
            division: rasteriser.division().or((!is_hybrid_exact).then_some(Division::Compute)),
            chooser: Chooser::new(if gpu.is_software() { Division::Hybrid } else { Division::Compute }),
            is_live: false,
            options: CullingOptions::default(),
            budget: LodBudget::new(meshlet_capacity, meshlet_limit),
            lists: WorkLists::new(gpu)?,
            ties: TieList::new(gpu)?,
            camera_target: None,
            probe_target: None,
            pyramid: None,
            camera: None,
            camera_has_moved: false,
            frozen: None,
            pending: Vec::new(),
            camera_counts: BatchCounts::default(),
            has_overflowed: false,
            dummy_pixels: gpu.buffer(0)?,
            dummy_atlas: gpu.image(ImageSpec::new(Format::R32_UINT, 1, 1).storage())?,
            dummy_pyramid: gpu.buffer(0)?.texels(Format::R32_SFLOAT)?,
        })
    }

    /// Applies the frame's options and the counters of finished batches. Adds any redraw that they need to `changes`.
    pub fn update(&mut self, options: CullingOptions, is_live: bool, changes: &mut SceneChanges) {
        self.is_live = is_live;
        let old = std::mem::replace(&mut self.options, options);
        changes.any |= old != options;
        if !options.freeze_cut {
            self.frozen = None;
        }
        let mut redraw = (old.culling, old.lod) != (options.culling, options.lod);
        self.pending.retain(|batch| {
            let Some(counts) = batch.counts.get::<BatchCounts>() else { return true };
            redraw |= self.budget.grow_or_coarsen(batch.budget, counts[0].demand());
            changes.any |= self.ties.grow(counts[0].ties, batch.tie_capacity);
            if counts[0].packets() > batch.packet_capacity && !self.has_overflowed {
                self.has_overflowed = true;
                tracing::warn!(
                    "even at its coarsest, a view has more triangles than the device can list; some are missing"
                );
            }
            if let Some((division, ms)) = batch.timed.zip(batch.counts.pass_ms(RASTERISING)) {
                self.chooser.take_time(division, ms);
            }
            if batch.is_camera {
                self.camera_counts = counts[0];
                // Refine only while the camera moves, so that a still picture cannot keep alternating between LODs.
                redraw |= self.camera_has_moved && self.budget.try_refine(batch.budget, counts[0].demand());
            }
            false
        });
        if redraw {
            *changes = SceneChanges::EVERYTHING;
        }
    }

    /// What the next batch is drawn with. Only the camera makes trials, and the other views follow its favourite.
    fn next_division(&mut self, gpu: &Gpu, is_camera: bool) -> Division {
        match self.division {
            Some(division) => division,
            None if is_camera && self.is_live => self.chooser.next_frame(|| self.writers.prepare_hybrid(gpu)),
            None => self.chooser.favourite(),
        }
    }

    /// The rasteriser that draws now. It is never `Auto`.
    pub fn rasteriser(&self) -> Rasteriser {
        match self.writers.takes_two_rounds {
            true => Rasteriser::Portable,
            false => self.division.unwrap_or(self.chooser.favourite()).into(),
        }
    }

    /// Whether any counters are still to be read. They may show an overflow, which needs a redraw.
    pub fn is_awaiting_counts(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The counters of the last camera batch that has finished.
    pub fn camera_counts(&self) -> BatchCounts {
        let newest = self.pending.iter().rev().filter(|batch| batch.is_camera).find_map(|batch| batch.counts.get());
        newest.map_or(self.camera_counts, |counts| counts[0])
    }

    pub fn has_cut(&self) -> bool {
        self.camera.is_some()
    }

    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    /// Binds what `surface.glsl` needs to read the camera's last frame, with `second` as view 1. Returns the view of
    /// that frame.
    pub fn bind_camera(&self, rec: &mut Recorder, scene: &GpuScene, second: Option<&View>) -> Option<View> {
        let camera = self.camera?;
        let target = self.camera_target.as_ref()?;
        scene.bind(rec);
        target.bind_for_reading(rec);
        rec.bind("visibility_packets", &self.lists.camera_packets);
        rec.uniform("Views", &[camera.packed(0.0), second.unwrap_or(&camera).packed(0.0)]);
        Some(camera)
    }

    pub fn bytes(&self) -> u64 {
        let targets = [&self.camera_target, &self.probe_target].into_iter().flatten().map(VisibilityBuffer::bytes);
        let pyramid = self.pyramid.as_ref().map_or(0, |pyramid| pyramid.texels.buffer().bytes());
        self.lists.bytes() + self.ties.bytes() + targets.sum::<u64>() + pyramid + self.dummy_atlas.bytes()
    }
}
