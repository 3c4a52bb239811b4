//! The renderer: what outlives worlds, and the order of a frame.

mod entities;
mod frame;
mod meshes;
mod output;
mod picture;
mod stats;
mod terrain;
mod world;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use jarvig_core::internal::residency::{Residency, ResourceClass, WorldResources};
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{EntityUuid, Project, RenderSceneSnapshot};
use vulkano::image::view::ImageView;

pub use self::frame::{Frame, ViewMode, Viewpoint};
use self::output::Output;
pub use self::picture::Picture;
pub use self::stats::{FrameStats, FrameStatus};
use self::world::{Requests, Update, WorldResidency};
use crate::clusters::MeshLibrary;
use crate::gpu::{Gpu, Submission};
use crate::lighting::{Lighting, LitFrame};
use crate::overlay::{self, Composition};
use crate::terrain::{Pace, Pacer, ReliefWorker};
use crate::tuning::Tuning;
use crate::visibility::Geometry;
use crate::{DeviceOptions, Pick, RenderError, Result};

const FRAMES_IN_FLIGHT: usize = 2;

/// Whether the renderer may write into a project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CachePolicy {
    /// It reads prepared models from `Intermediate/`, and writes nothing.
    #[default]
    ReadOnly,
    /// It also keeps there the models that it prepares.
    Fill,
}

/// Draws snapshots of worlds. It needs no window.
///
/// What it holds for a world ends with that world: when a snapshot of another one is drawn, or at once with
/// [`replace_world`](Self::replace_world). Play draws with the authored world's meshes.
pub struct Renderer {
    /// Each with whether it drew the level. They come first, so that they are waited for before all else is dropped.
    in_flight: VecDeque<(Submission, bool)>,
    residency: Residency<WorldResidency>,
    /// The owner of the last snapshot, and how many slots that had.
    seen: Option<(WorldId, u32)>,
    requests: Requests,
    output: Option<Output>,
    lighting: Lighting,
    project: Option<Project>,
    cache: CachePolicy,
    library: MeshLibrary,
    relief_worker: ReliefWorker,
    late_results: u64,
    pacer: Pacer,
    timing: FrameStats,
    tuning: Tuning,
    gpu: Gpu,
}

impl Renderer {
    /// Opens a device.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::on(Gpu::new(options, None)?)
    }

    /// The name of the device.
    pub fn device_name(&self) -> &str {
        self.gpu.name()
    }

    /// All that the validation layer has said, if it is on. Each message is a bug in the renderer.
    pub fn validation_messages(&self) -> Vec<String> {
        self.gpu.validation_messages()
    }

    /// Names the project whose models and texture sets are drawn, and says whether its cache may be filled.
    ///
    /// Without this call the renderer follows each snapshot's project, and writes nothing.
    pub fn set_project(&mut self, project: Option<&Project>, cache: CachePolicy) {
        self.cache = cache;
        self.project = project.cloned();
        self.library = MeshLibrary::new(project, cache == CachePolicy::Fill);
        self.lighting.set_project(project);
    }

    /// Reads the project's models and textures again, as after an import. The selection and hidden list are kept.
    pub fn reload_models(&mut self) {
        self.set_project(self.project.clone().as_ref(), self.cache);
        if let Some(world) = self.residency.resources() {
            self.requests.selection.get_or_insert_with(|| world.overlays.selection().to_vec());
            self.requests.hidden.get_or_insert_with(|| world.hidden.listed().to_vec());
        }
        self.release_world();
    }

    /// Releases all that belongs to the current world, the selection and the hidden list too.
    pub fn replace_world(&mut self) {
        self.requests = Requests::default();
        self.release_world();
    }

    /// Outlines exactly these entities, from the next frame on.
    pub fn set_selection(&mut self, entities: &[EntityUuid]) {
        self.requests.selection = Some(entities.to_vec());
    }

    /// Leaves out exactly these entities, and their shadows, from the next frame on. The level is not changed.
    pub fn set_hidden(&mut self, entities: &[EntityUuid]) {
        self.requests.hidden = Some(entities.to_vec());
    }

    /// Captures every reflection probe again, whatever the level's update policy.
    pub fn recapture_probes(&mut self) {
        self.requests.recapture_probes = true;
    }

    /// Submits a frame and returns, waiting only while two earlier frames are unfinished.
    ///
    /// After [`RenderError::DeviceLost`], make a new renderer. After any other error this one can go on.
    pub fn render(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<FrameStatus> {
        self.draw(snapshot, frame, Some(self.tuning.patience))
    }

    /// Draws until the picture has settled, and reads it back.
    pub fn render_settled(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<Picture> {
        while !self.render_complete(snapshot, frame)?.settled {
            if self.in_flight.back().is_some_and(|&(_, drew)| !drew) {
                // The GPU has nothing to do, so this is waiting for a worker.
                std::thread::sleep(Duration::from_millis(1));
            }
            self.wait_for_frames(0)?;
        }
        self.read_picture()
    }

    /// Waits for the last frame, and reads it back.
    pub fn read_picture(&mut self) -> Result<Picture> {
        self.wait_for_frames(0)?;
        let output = self.output.as_ref().filter(|output| output.shown.is_some()).ok_or(RenderError::NoFrame)?;
        let rgba = self.gpu.run(|rec| rec.read_image(&output.image))?.get().ok_or(RenderError::NoFrame)?;
        Ok(Picture { width: output.image.size().x, height: output.image.size().y, rgba })
    }

    /// What the last frame shows at a pixel, counted from the top left. It waits for that frame.
    pub fn pick(&mut self, snapshot: &RenderSceneSnapshot, pixel: [u32; 2]) -> Result<Option<Pick>> {
        let picked = self.look_at(snapshot, pixel.into(), pixel.into())?;
        let entity = picked.slots.first().and_then(|&slot| snapshot.uuid(slot));
        Ok(entity.map(|entity| Pick { entity, position: picked.position, normal: picked.normal }))
    }

    /// Every entity that the last frame shows in the rectangle with these two corner pixels. It waits for that frame.
    pub fn pick_rect(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        from: [u32; 2],
        to: [u32; 2],
    ) -> Result<Vec<EntityUuid>> {
        let (from, to) = (UVec2::from(from), UVec2::from(to));
        let picked = self.look_at(snapshot, from.min(to), from.max(to))?;
        Ok(picked.slots.into_iter().filter_map(|slot| snapshot.uuid(slot)).collect())
    }

    /// Figures of the last frame that is known to have finished. All are 0 when there is no world.
    pub fn stats(&self) -> FrameStats {
        let Some(world) = self.residency.resources() else { return FrameStats::default() };
        let counts = world.visibility.camera_counts();
        FrameStats {
            instances: world.scene.totals().instances,
            triangles_drawn: counts.triangles.into(),
            cluster_candidates: counts.cluster_candidates(),
            resident_bytes: world.bytes(),
            mesh_uploads: world.meshes.uploads,
            ..self.timing.clone()
        }
    }

    fn release_world(&mut self) {
        if let Err(refusal) = self.residency.replace_world() {
            tracing::debug!("there is no world to release: {refusal:?}");
        }
        self.seen = None;
        self.timing = FrameStats::default();
        self.in_flight.iter_mut().for_each(|(_, drew)| *drew = false);
    }

    fn draw(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        patience: Option<Duration>,
    ) -> Result<FrameStatus> {
        self.wait_for_frames(FRAMES_IN_FLIGHT - 1)?;
        let size = UVec2::from(frame.size).max(UVec2::ONE);
        Output::fit(&mut self.output, &self.gpu, size, frame.viewpoint.rect_in(size))?;
        self.follow_project(snapshot);
        self.record(snapshot, frame, patience).or_else(|error| {
            // The frame recorded uploads that never happen, so the next one starts from nothing.
            self.output = None;
            self.reload_models();
            self.lighting = Lighting::new(&self.gpu)?;
            self.lighting.set_project(self.project.as_ref());
            Err(error)
        })
    }

    /// A catalog that has changed gives a new [`Project`] value, whose models may be other files.
    fn follow_project(&mut self, snapshot: &RenderSceneSnapshot) {
        let Some(project) = snapshot.project() else { return };
        let is_same_folder = self.project.as_ref().is_some_and(|known| known.path() == project.path());
        let known = self.project.as_ref().map(Project::catalog);
        if !is_same_folder {
            self.set_project(Some(project), CachePolicy::ReadOnly);
        } else if known.is_some_and(|known| !std::ptr::eq(known, project.catalog())) {
            let has_changed = known != Some(project.catalog());
            self.project = Some(project.clone());
            if has_changed {
                self.reload_models();
            }
        }
    }

    fn record(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        patience: Option<Duration>,
    ) -> Result<FrameStatus> {
        let mut fresh = None;
        if self.seen.is_none_or(|(owner, _)| owner != snapshot.owner()) {
            self.release_world();
            fresh = Some(WorldResidency::new(&self.gpu, self.tuning)?);
        }
        self.seen = Some((snapshot.owner(), snapshot.slot_count()));
        let world = self.residency.present(snapshot, || fresh.expect("only a new owner needs resources"));
        world.map_err(|refusal| RenderError::Driver(format!("residency refused a frame: {refusal:?}")))?;
        let mut rec = self.gpu.recorder()?;
        rec.pass("uploads");
        let pace = if patience.is_some() { self.pacer.next_frame(std::time::Instant::now()) } else { Pace::Complete };
        self.update_terrain(&mut rec, snapshot, frame, pace)?;

        let world = self.residency.resources_mut().ok_or(RenderError::NoFrame)?;
        let output = self.output.as_mut().ok_or(RenderError::NoFrame)?;
        let camera = frame.viewpoint.view(output.rect.size());
        let Update { changed_slots, mut changes } =
            world.update(&mut rec, snapshot, frame, &self.library, &mut self.requests, patience)?;
        changes.any |= output.shown.is_none();

        let lit = LitFrame {
            snapshot,
            changed_slots: &changed_slots,
            changes: &changes,
            loading: world.is_loading(),
            camera,
            mode: if matches!(frame.mode, ViewMode::Clusters | ViewMode::Detail) {
                ViewMode::BaseColor
            } else {
                frame.mode
            },
            exposure_ev: if frame.exposure_ev.is_nan() { 0.0 } else { frame.exposure_ev },
            recapture_probes: std::mem::take(&mut self.requests.recapture_probes),
            output: &output.lit,
        };
        let mut geometry = Geometry::new(&world.scene, &world.hidden, &mut world.visibility);
        let is_lit = self.lighting.draw(&mut world.lighting, &mut rec, &mut geometry, &lit)?;
        let drew = geometry.drew_camera();

        let showing = Some((camera, frame.mode, frame.overlays.clone()));
        if drew || world.overlays.is_stale() || output.shown != showing {
            rec.pass("overlays");
            world.visibility.bind_camera(&mut rec, &world.scene, Some(&camera));
            let moved = changes.any || output.shown.as_ref().is_none_or(|shown| shown.0 != camera);
            let Output { lit, image, rect, .. } = output;
            let composition = Composition {
                overlays: &frame.overlays,
                mode: frame.mode,
                camera,
                moved,
                lit,
                output: image,
                rect: *rect,
            };
            world.overlays.compose(&mut rec, &composition)?;
            output.shown = showing;
        }
        self.in_flight.push_back((rec.submit()?, drew));
        Ok(FrameStatus { settled: is_lit && !world.is_loading() && !world.visibility.is_awaiting_counts() })
    }

    fn look_at(&mut self, snapshot: &RenderSceneSnapshot, first: UVec2, last: UVec2) -> Result<overlay::Picked> {
        let seen = self.seen.filter(|&(owner, _)| owner == snapshot.owner());
        let (Some((_, slot_count)), Some(world), Some(output)) = (seen, self.residency.resources(), &self.output)
        else {
            return Ok(overlay::Picked::default());
        };
        let corner = output.rect.corner();
        let (first, last) = (first.max(corner), last.min(corner + output.rect.size() - 1));
        if first.cmpgt(last).any() || output.shown.is_none() {
            return Ok(overlay::Picked::default());
        }
        overlay::pick(&self.gpu, &world.scene, &world.visibility, slot_count, [first - corner, last - corner])
    }
}

/// What only JARVIG's own crates need.
#[doc(hidden)]
impl Renderer {
    /// A renderer on a device that others may share.
    pub fn on(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            in_flight: VecDeque::new(),
            residency: Residency::default(),
            seen: None,
            requests: Requests::default(),
            output: None,
            lighting: Lighting::new(&gpu)?,
            project: None,
            cache: CachePolicy::ReadOnly,
            library: MeshLibrary::new(None, false),
            relief_worker: ReliefWorker::default(),
            late_results: 0,
            pacer: Pacer::default(),
            timing: FrameStats::default(),
            tuning: Tuning::for_device(&gpu),
            gpu,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// But for its patience, it applies from the next world on.
    pub fn tuning_mut(&mut self) -> &mut Tuning {
        &mut self.tuning
    }

    /// The last frame, for a window to sample: it decodes to linear values. A new size gives a new view.
    pub fn output_view(&self) -> Option<Arc<ImageView>> {
        self.output.as_ref().map(|output| output.decoded.view().clone())
    }

    /// As [`Self::render`], but it waits for meshes rather than show stand-ins.
    pub fn render_complete(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<FrameStatus> {
        self.draw(snapshot, frame, None)
    }

    /// Waits until at most `unfinished` frames are in flight.
    pub fn wait_for_frames(&mut self, unfinished: usize) -> Result<()> {
        while self.in_flight.len() > unfinished || self.in_flight.front().is_some_and(|(frame, _)| frame.has_run()) {
            let Some((frame, drew)) = self.in_flight.pop_front() else { break };
            let (draw_calls, dispatches) = (frame.draw_calls(), frame.dispatches());
            let passes = frame.finish()?;
            if drew {
                let gpu_ms = passes.iter().map(|(_, ms)| ms).sum();
                self.timing = FrameStats { draw_calls, dispatches, gpu_ms, passes, ..FrameStats::default() };
            }
        }
        Ok(())
    }

    /// Whether the current world awaits relief from the worker.
    pub fn request_in_flight(&self) -> bool {
        self.residency.request_in_flight()
    }

    /// How many of the worker's results were dropped because their world had ended.
    pub fn late_results(&self) -> u64 {
        self.late_results
    }

    /// How many things of a class the current world holds.
    pub fn held(&self, class: ResourceClass) -> usize {
        self.residency.resources().map_or(0, |world| world.held(class))
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a renderer on {}", self.device_name())
    }
}
