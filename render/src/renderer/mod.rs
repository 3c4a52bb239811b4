//! The renderer: its public methods, and the order of a frame.
//!
//! A [`Renderer`] holds what outlives worlds: the device, the output images, the project's models and the frames in
//! flight. Everything that belongs to one world is in a [`WorldResidency`], which only core's residency table creates
//! and drops. `draw` records a frame: terrain, uploads, lighting with its geometry passes, and then overlays.
//!
//! This module only connects the others, and has no shaders of its own. It reads snapshots and never changes a world.
//! It does not present to a window.

mod assets;
mod draw;
mod entities;
mod in_flight;
mod internal;
mod meshes;
mod output;
mod picking;
mod picture;
mod stats;
mod surfaces;
mod terrain;
#[cfg(test)]
mod tests;
mod world;

use std::time::Duration;

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::residency::Residency;
use jarvig_core::internal::snapshot::WorldId;

use self::assets::Assets;
pub use self::assets::CachePolicy;
use self::draw::Purpose;
use self::in_flight::InFlight;
use self::output::Output;
pub use self::picture::Picture;
pub use self::stats::{FrameStats, FrameStatus};
use self::world::{HostRequests, WorldResidency};
use crate::error::{RenderError, Result};
use crate::frame::Frame;
use crate::gpu::{DeviceOptions, Gpu};
use crate::lighting::Lighting;
use crate::terrain::{ReliefTasks, UploadPacer, relief_tasks};
use crate::tuning::Tuning;

/// Draws snapshots of worlds. It needs no window.
///
/// Keep one for as long as the game runs: it uploads only what changed since the last snapshot. A world's resources are
/// released when a snapshot of another world is drawn, or at once by [`replace_world`](Self::replace_world). Models and
/// textures come from the snapshot's project, and the renderer writes nothing there.
///
/// ```
/// use jarvig_core::glam::{DQuat, DVec3};
/// use jarvig_core::{FIXED_STEP, GameApplication, LevelDocument, NoGame, Pose};
/// use jarvig_render::{DeviceOptions, Frame, Renderer, Viewpoint};
///
/// let mut game = GameApplication::new(NoGame);
/// game.load(LevelDocument::lit("Yard"))?;
/// game.start()?;
///
/// let mut renderer = Renderer::new(&DeviceOptions::default())?;
/// for _ in 0..3 {
///     game.tick(FIXED_STEP);
///     let viewpoint = match game.active_camera() {
///         Some(active) => Viewpoint::of_camera(active.pose, &active.camera),
///         None => Viewpoint::perspective(Pose::new(DVec3::Y, DQuat::IDENTITY), 60.0, 0.1),
///     };
///     let snapshot = game.extract().expect("a running game has a world");
///     renderer.render(&snapshot, &Frame::new(viewpoint, [160, 90]))?;
/// }
/// assert_eq!(renderer.read_picture()?.rgba.len(), 4 * 160 * 90);
/// assert!(renderer.stats().triangles_drawn > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Renderer {
    /// This field comes first, so that dropping the renderer waits for its frames before anything else is dropped.
    in_flight: InFlight,
    residency: Residency<WorldResidency>,
    last_snapshot: Option<SnapshotInfo>,
    requests: HostRequests,
    /// The selection and hidden list of a world that was released only to be uploaded again.
    saved_requests: Option<(WorldId, HostRequests)>,
    output: Option<Output>,
    lighting: Lighting,
    assets: Assets,
    relief_tasks: ReliefTasks,
    late_results: u64,
    pacer: UploadPacer,
    tuning: Tuning,
    gpu: Gpu,
}

/// What the renderer remembers of the last snapshot that it drew.
#[derive(Clone, Copy)]
struct SnapshotInfo {
    owner: WorldId,
    slot_count: u32,
}

impl Renderer {
    /// Opens a device.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::on(Gpu::new(options)?)
    }

    /// A renderer on a device that others may share.
    #[doc(hidden)]
    pub fn on(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            in_flight: InFlight::default(),
            residency: Residency::default(),
            last_snapshot: None,
            requests: HostRequests::default(),
            saved_requests: None,
            output: None,
            lighting: Lighting::new(&gpu)?,
            assets: Assets::default(),
            relief_tasks: relief_tasks(),
            late_results: 0,
            pacer: UploadPacer::default(),
            tuning: Tuning::for_device(&gpu),
            gpu,
        })
    }

    /// The name of the device, as its driver gives it.
    pub fn device_name(&self) -> &str {
        self.gpu.name()
    }

    /// Submits a frame and returns, without waiting for it unless the device is two frames behind. Models and textures
    /// that are still loading are drawn as placeholders.
    ///
    /// After [`RenderError::DeviceLost`], make a new renderer. After any other error this one can go on.
    pub fn render(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<FrameStatus> {
        self.draw(snapshot, frame, Purpose::Live)
    }

    /// Draws until everything has loaded and the picture has [settled](FrameStatus::settled), and reads it back.
    pub fn render_settled(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<Picture> {
        while !self.draw(snapshot, frame, Purpose::Settling)?.settled {
            if self.in_flight.last_drew_nothing() {
                // The GPU has nothing to do, so a background task is what the picture waits for.
                std::thread::sleep(Duration::from_millis(1));
            }
            self.in_flight.wait(0)?;
        }
        self.read_picture()
    }

    /// Waits for the last frame, and reads it back.
    pub fn read_picture(&mut self) -> Result<Picture> {
        self.in_flight.wait(0)?;
        let output = self.output.as_ref().filter(|output| output.shown.is_some()).ok_or(RenderError::NoFrame)?;
        let rgba = self.gpu.run(|rec| rec.read_image(&output.image))?.get().ok_or(RenderError::NoFrame)?;
        Ok(Picture { width: output.image.size().x, height: output.image.size().y, rgba })
    }

    /// Figures of the last frame that is known to have finished. All are 0 when there is no world.
    pub fn stats(&self) -> FrameStats {
        let Some(world) = self.residency.resources() else { return FrameStats::default() };
        let counts = world.visibility.camera_counts();
        FrameStats {
            instances: world.scene.totals().instances,
            triangles_drawn: counts.triangles.into(),
            cluster_candidates: counts.meshlet_candidates(),
            resident_bytes: world.bytes(),
            mesh_uploads: world.meshes.uploads,
            ..self.in_flight.timing().clone()
        }
    }

    /// Captures every reflection probe again over the next frames, whatever the level's update policy.
    pub fn recapture_probes(&mut self) {
        self.requests.recapture_probes = true;
    }

    /// Releases all that belongs to the current world now, without waiting for a snapshot of the next.
    pub fn replace_world(&mut self) {
        self.requests = HostRequests::default();
        self.saved_requests = None;
        self.release_world();
    }

    fn release_world(&mut self) {
        if let Err(refusal) = self.residency.replace_world() {
            tracing::debug!("there is no world to release: {refusal}");
        }
        self.last_snapshot = None;
        self.in_flight.forget_world();
    }

    /// Makes the next frame upload the world again. The selection and the hidden list are kept.
    fn restart_world(&mut self) {
        if let Some(last_snapshot) = self.last_snapshot
            && let Some(world) = self.residency.resources()
        {
            self.saved_requests = Some((last_snapshot.owner, world.current_requests()));
        }
        self.release_world();
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a renderer on {}", self.device_name())
    }
}
