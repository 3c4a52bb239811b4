//! Finds out what each pixel shows: culling, the choice of detail and rasterisation, all on the GPU.
//!
//! The camera, shadow maps and probe faces go through the same passes. `docs/geometry.md` describes them.

mod batch;
mod budget;
mod geometry;
mod rasteriser;
mod target;
mod view;
mod work;

use vulkano::format::Format;

use self::budget::{DetailBudget, Terms};
pub(crate) use self::geometry::Geometry;
pub use self::rasteriser::Rasteriser;
pub(crate) use self::target::check_size;
use self::target::{Pyramid, Target};
pub(crate) use self::view::{Rect, View};
pub(crate) use self::work::most_packets;
use self::work::{Counts, WorkLists};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Image, ImageSpec, Readback, Recorder, Sampler};
use crate::scene::{GpuScene, SceneChanges};

/// The switches of a frame that concern geometry.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Switches {
    pub culling: bool,
    pub lod: bool,
    pub freeze_cut: bool,
}

/// A batch that the GPU has not answered for yet.
struct Awaited {
    counts: Readback,
    terms: Terms,
    packet_capacity: u32,
    is_camera: bool,
}

/// A world's cuts, and all that is needed to draw them.
pub(crate) struct Visibility {
    rasteriser: Rasteriser,
    switches: Switches,
    budget: DetailBudget,
    lists: WorkLists,
    camera_target: Option<Target>,
    probe_target: Option<Target>,
    pyramid: Option<Pyramid>,
    /// The view that the camera's target shows.
    camera: Option<View>,
    camera_has_moved: bool,
    /// The view that culls and chooses detail for the camera while the cut is frozen.
    frozen: Option<View>,
    awaited: Vec<Awaited>,
    camera_counts: Counts,
    has_overflowed: bool,
    /// For bindings that a batch has no use for.
    no_pixels: Buffer,
    no_atlas: Image,
    /// It has mips, as a real one does: lavapipe compiles a shader again for each kind of image that it is given.
    no_pyramid: Image,
    /// Never used to filter. Without one, lavapipe compiles again for whichever sampler another pass left behind.
    pyramid_sampler: Sampler,
}

impl Visibility {
    /// Meshlets may take `detail_capacity` packets at first, and `detail_limit` at most.
    pub fn new(gpu: &Gpu, rasteriser: Rasteriser, detail_capacity: u32, detail_limit: u32) -> Result<Self> {
        Ok(Self {
            rasteriser,
            switches: Switches::default(),
            budget: DetailBudget::new(detail_capacity, detail_limit),
            lists: WorkLists::new(gpu)?,
            camera_target: None,
            probe_target: None,
            pyramid: None,
            camera: None,
            camera_has_moved: false,
            frozen: None,
            awaited: Vec::new(),
            camera_counts: Counts::default(),
            has_overflowed: false,
            no_pixels: gpu.buffer(0)?,
            no_atlas: gpu.image(ImageSpec::new(Format::R32_UINT, 1, 1).storage())?,
            no_pyramid: gpu.image(ImageSpec::new(Format::R32_SFLOAT, 2, 2).mips(2))?,
            pyramid_sampler: gpu.sampler(Default::default())?,
        })
    }

    /// Takes the frame's switches and what finished frames have reported, and adds what that changes.
    pub fn update(&mut self, switches: Switches, changes: &mut SceneChanges) {
        let old = std::mem::replace(&mut self.switches, switches);
        changes.any |= old != switches;
        if !switches.freeze_cut {
            self.frozen = None;
        }
        let mut redraw = (old.culling, old.lod) != (switches.culling, switches.lod);
        self.awaited.retain(|batch| {
            let Some(counts) = batch.counts.get::<Counts>() else { return true };
            redraw |= self.budget.learn(batch.terms, counts[0].demand());
            if counts[0].packets > batch.packet_capacity && !std::mem::replace(&mut self.has_overflowed, true) {
                tracing::warn!(
                    "even at its coarsest, a view has more triangles than the device can list; some are missing"
                );
            }
            if batch.is_camera {
                self.camera_counts = counts[0];
                // Only while the camera moves, so that a picture at rest cannot swing between two levels for ever.
                redraw |= self.camera_has_moved && self.budget.relax(batch.terms, counts[0].demand());
            }
            false
        });
        if redraw {
            *changes = SceneChanges::EVERYTHING;
        }
    }

    /// Whether a batch may yet turn out to have run out of room.
    pub fn is_awaiting_counts(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Of the last camera batch that has finished.
    pub fn camera_counts(&self) -> Counts {
        let newest = self.awaited.iter().rev().filter(|batch| batch.is_camera).find_map(|batch| batch.counts.get());
        newest.map_or(self.camera_counts, |counts| counts[0])
    }

    pub fn has_cut(&self) -> bool {
        self.camera.is_some()
    }

    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    /// Binds what `surface.glsl` needs to read the camera's last frame, with `second` as view 1. Gives that frame's view.
    pub fn bind_camera(&self, rec: &mut Recorder, scene: &GpuScene, second: Option<&View>) -> Option<View> {
        let (camera, target) = (self.camera?, self.camera_target.as_ref()?);
        scene.bind(rec);
        target.bind_for_reading(rec);
        rec.bind("visibility_packets", &self.lists.camera_packets);
        rec.uniform("Views", &[camera.packed(0.0), second.unwrap_or(&camera).packed(0.0)]);
        Some(camera)
    }

    pub fn bytes(&self) -> u64 {
        let targets = [&self.camera_target, &self.probe_target].into_iter().flatten().map(Target::bytes);
        let images = self.pyramid.iter().map(|it| &it.image).chain([&self.no_atlas, &self.no_pyramid]);
        self.lists.bytes() + targets.sum::<u64>() + images.map(Image::bytes).sum::<u64>()
    }
}
