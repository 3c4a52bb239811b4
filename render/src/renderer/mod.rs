//! The renderer, and what a game asks of it.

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
use self::in_flight::InFlight;
use self::output::Output;
pub use self::picture::Picture;
pub use self::stats::{FrameStats, FrameStatus};
use self::world::{Requests, WorldResidency};
use crate::error::{RenderError, Result};
use crate::frame::Frame;
use crate::gpu::{DeviceOptions, Gpu};
use crate::lighting::Lighting;
use crate::terrain::{Pacer, ReliefTasks, relief_tasks};
use crate::tuning::Tuning;

/// Draws snapshots of worlds. It needs no window.
///
/// Keep one for as long as the game runs: it uploads only what changed since the last snapshot. What it holds for a
/// world ends with that world, when a snapshot of another one is drawn or at once with
/// [`replace_world`](Self::replace_world). Models and textures come from the snapshot's project, into which it
/// writes nothing.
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
    /// It comes first, so that its frames are waited for before all else is dropped.
    in_flight: InFlight,
    residency: Residency<WorldResidency>,
    /// The owner of the last snapshot, and how many slots that had.
    seen: Option<(WorldId, u32)>,
    requests: Requests,
    /// What was asked for a world that has been released only to be uploaded again.
    carried: Option<(WorldId, Requests)>,
    output: Option<Output>,
    lighting: Lighting,
    assets: Assets,
    relief_tasks: ReliefTasks,
    late_results: u64,
    pacer: Pacer,
    tuning: Tuning,
    gpu: Gpu,
}

impl Renderer {
    /// Opens a device.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::on(Gpu::new(options, None)?)
    }

    /// A renderer on a device that others may share.
    #[doc(hidden)]
    pub fn on(gpu: Gpu) -> Result<Self> {
        Ok(Self {
            in_flight: InFlight::default(),
            residency: Residency::default(),
            seen: None,
            requests: Requests::default(),
            carried: None,
            output: None,
            lighting: Lighting::new(&gpu)?,
            assets: Assets::default(),
            relief_tasks: relief_tasks(),
            late_results: 0,
            pacer: Pacer::default(),
            tuning: Tuning::for_device(&gpu),
            gpu,
        })
    }

    /// The name of the device, as its driver gives it.
    pub fn device_name(&self) -> &str {
        self.gpu.name()
    }

    /// Submits a frame and returns, without waiting for it unless the device is two frames behind. Stand-ins show
    /// for the models and textures that are still loading.
    ///
    /// After [`RenderError::DeviceLost`], make a new renderer. After any other error this one can go on.
    pub fn render(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<FrameStatus> {
        self.draw(snapshot, frame, Some(self.tuning.patience))
    }

    /// Draws until everything has loaded and the picture has [settled](FrameStatus::settled), and reads it back.
    pub fn render_settled(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<Picture> {
        while !self.draw(snapshot, frame, None)?.settled {
            if self.in_flight.last_drew_nothing() {
                // The GPU has nothing to do, so this is waiting for a worker.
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
            cluster_candidates: counts.cluster_candidates(),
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
        (self.requests, self.carried) = Default::default();
        self.release_world();
    }

    fn release_world(&mut self) {
        if let Err(refusal) = self.residency.replace_world() {
            tracing::debug!("there is no world to release: {refusal}");
        }
        self.seen = None;
        self.in_flight.forget_world();
    }

    /// Has the next frame upload the world again. The selection and the hidden list are kept.
    fn restart_world(&mut self) {
        if let (Some((owner, _)), Some(world)) = (self.seen, self.residency.resources()) {
            self.carried = Some((owner, world.granted()));
        }
        self.release_world();
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a renderer on {}", self.device_name())
    }
}
