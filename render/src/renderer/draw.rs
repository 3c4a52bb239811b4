//! The steps of one frame, in order.

use std::time::Instant;

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::residency::ResidencyRefusal;

use super::in_flight::InFlight;
use super::output::Output;
use super::world::{Pace, Update, WorldResidency};
use super::{FrameStatus, Renderer, SnapshotInfo};
use crate::error::{RenderError, Result};
use crate::frame::{Frame, Quality};
use crate::lighting::{Lighting, LitFrame};
use crate::overlay::Composition;
use crate::terrain::UploadBudget;
use crate::visibility::GeometryPasses;

fn refused(refusal: ResidencyRefusal) -> RenderError {
    RenderError::Driver(format!("residency refused a frame: {refusal}"))
}

/// Who a frame is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// It is shown at once, with placeholders for what is not ready.
    Live,
    /// It is looked at, but waits for every mesh.
    Complete,
    /// It only leads to the settled picture.
    Settling,
}

impl Renderer {
    /// Records and submits a frame.
    pub(super) fn draw(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        purpose: Purpose,
    ) -> Result<FrameStatus> {
        self.in_flight.wait(InFlight::MAX_FRAMES - 1)?;
        Output::ensure_size(
            &mut self.output,
            &self.gpu,
            frame.picture_size(),
            frame.viewpoint.rect_in(frame.picture_size()),
        )?;
        let status = self.present(snapshot, frame.quality).and_then(|()| self.record(snapshot, frame, purpose));
        self.residency.drop_snapshot().map_err(refused)?;
        if status.is_err() {
            // The frame recorded uploads that will never run, so the next frame uploads everything again.
            self.output = None;
            self.restart_world();
            self.lighting = Lighting::new(&self.gpu)?;
        }
        status
    }

    /// Makes the snapshot's world the resident one.
    fn present(&mut self, snapshot: &RenderSceneSnapshot, quality: Quality) -> Result<()> {
        let has_other_quality = self.residency.resources().is_some_and(|world| world.quality != quality);
        if self.assets.sync_project(snapshot.project()) || has_other_quality {
            self.restart_world();
        }
        let stale = std::mem::take(&mut self.assets.stale);
        if let Some(world) = self.residency.resources_mut().filter(|_| !stale.is_empty()) {
            world.meshes.reload(&stale);
        }
        let mut fresh = None;
        if self.last_snapshot.is_none_or(|last_snapshot| last_snapshot.owner != snapshot.owner()) {
            self.release_world();
            let world = fresh.insert(WorldResidency::new(&self.gpu, self.tuning, quality)?);
            world.lighting.materials.set_project(snapshot.project());
            if let Some((owner, saved_requests)) = self.saved_requests.take()
                && owner == snapshot.owner()
            {
                self.requests.fall_back_on(saved_requests);
            }
        }
        self.last_snapshot = Some(SnapshotInfo { owner: snapshot.owner(), slot_count: snapshot.slot_count() });
        self.residency.present(snapshot, || fresh.expect("only a new owner needs resources")).map(drop).map_err(refused)
    }

    fn record(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame, purpose: Purpose) -> Result<FrameStatus> {
        let mesh_timeout = (purpose == Purpose::Live).then_some(self.tuning.mesh_timeout);
        let mut rec = self.gpu.recorder_within(self.tuning.submission_ms, self.in_flight.costs_of(frame))?;
        rec.pass("uploads");
        let budget =
            if mesh_timeout.is_some() { self.pacer.next_frame(Instant::now()) } else { UploadBudget::Unlimited };
        let pace = mesh_timeout.map(|mesh_timeout| Pace { mesh_timeout, frame_ms: self.pacer.frame_ms });
        self.update_terrain(&mut rec, snapshot, frame, budget)?;

        let world = self.residency.resources_mut().ok_or(RenderError::NoFrame)?;
        let output = self.output.as_mut().ok_or(RenderError::NoFrame)?;
        let camera = frame.viewpoint.view(output.rect.size());
        let Update { slots, mut changes, moves } =
            world.update(&mut rec, snapshot, frame, &self.assets.library, &mut self.requests, pace)?;
        changes.any |= output.shown.is_none();

        let lit = LitFrame {
            snapshot,
            slots: &slots,
            scene: &world.scene,
            changes: &changes,
            moves: &moves,
            loading: world.is_loading(),
            camera,
            mode: frame.mode,
            exposure: frame.exposure(),
            hold: frame.hold,
            is_live: purpose == Purpose::Live,
            is_watched: purpose != Purpose::Settling,
            draft: frame.draft,
            recapture_probes: std::mem::take(&mut self.requests.recapture_probes),
            preview_sun: frame.preview_sun,
            output: &output.lit,
        };
        let mut geometry = GeometryPasses::new(&world.scene, &world.hidden, &mut world.visibility);
        let is_lit = self.lighting.draw(&mut world.lighting, &mut rec, &mut geometry, &lit)?;
        let drew = geometry.drew_camera();

        let showing = Some((camera, frame.mode, frame.overlays.clone()));
        if world.lighting.post.has_displayed() || world.overlays.is_stale() || output.shown != showing {
            rec.pass("overlays");
            world.visibility.bind_camera(&mut rec, &world.scene, Some(&camera));
            let composition = Composition {
                overlays: &frame.overlays,
                mode: frame.mode,
                camera,
                moved: changes.any
                    || world.lighting.masks_changed
                    || output.shown.as_ref().is_none_or(|(shown_camera, ..)| *shown_camera != camera),
                lit: &output.lit,
                output: &output.image,
                rect: output.rect,
            };
            world.overlays.compose(&mut rec, &composition)?;
            output.shown = showing;
        }
        self.in_flight.push(rec.submit()?, drew);
        Ok(FrameStatus { settled: is_lit && !world.is_loading() && !world.visibility.is_awaiting_counts() })
    }
}
