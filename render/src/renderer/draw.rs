//! The order of a frame.

use std::time::{Duration, Instant};

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::residency::ResidencyRefusal;

use super::in_flight::InFlight;
use super::output::Output;
use super::world::{Update, WorldResidency};
use super::{FrameStatus, Renderer};
use crate::error::{RenderError, Result};
use crate::frame::Frame;
use crate::lighting::{Lighting, LitFrame};
use crate::overlay::Composition;
use crate::terrain::Pace;
use crate::visibility::Geometry;

fn refused(refusal: ResidencyRefusal) -> RenderError {
    RenderError::Driver(format!("residency refused a frame: {refusal}"))
}

impl Renderer {
    /// New meshes are waited for as long as `patience`, or with `None` until they are there.
    pub(super) fn draw(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        patience: Option<Duration>,
    ) -> Result<FrameStatus> {
        self.in_flight.wait(InFlight::MOST - 1)?;
        Output::fit(&mut self.output, &self.gpu, frame.picture_size(), frame.viewpoint.rect_in(frame.picture_size()))?;
        let status = self.present(snapshot).and_then(|()| self.record(snapshot, frame, patience));
        self.residency.drop_snapshot().map_err(refused)?;
        if status.is_err() {
            // The frame recorded uploads that never happen, so the next one starts from nothing.
            self.output = None;
            self.restart_world();
            self.lighting = Lighting::new(&self.gpu)?;
        }
        status
    }

    /// Makes the snapshot's world the resident one.
    fn present(&mut self, snapshot: &RenderSceneSnapshot) -> Result<()> {
        if self.assets.follow(snapshot.project()) {
            self.restart_world();
        }
        let mut fresh = None;
        if self.seen.is_none_or(|(owner, _)| owner != snapshot.owner()) {
            self.release_world();
            fresh = Some(WorldResidency::new(&self.gpu, self.tuning)?);
            if let Some((_, carried)) = self.carried.take().filter(|&(owner, _)| owner == snapshot.owner()) {
                self.requests.fall_back_on(carried);
            }
        }
        self.seen = Some((snapshot.owner(), snapshot.slot_count()));
        self.residency.present(snapshot, || fresh.expect("only a new owner needs resources")).map(drop).map_err(refused)
    }

    fn record(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        patience: Option<Duration>,
    ) -> Result<FrameStatus> {
        let mut rec = self.gpu.recorder()?;
        rec.pass("uploads");
        let pace = if patience.is_some() { self.pacer.next_frame(Instant::now()) } else { Pace::Complete };
        self.update_terrain(&mut rec, snapshot, frame, pace)?;

        let world = self.residency.resources_mut().ok_or(RenderError::NoFrame)?;
        let output = self.output.as_mut().ok_or(RenderError::NoFrame)?;
        let camera = frame.viewpoint.view(output.rect.size());
        let Update { changed_slots, mut changes } =
            world.update(&mut rec, snapshot, frame, &self.assets.library, &mut self.requests, patience)?;
        changes.any |= output.shown.is_none();

        let lit = LitFrame {
            snapshot,
            changed_slots: &changed_slots,
            changes: &changes,
            loading: world.is_loading(),
            camera,
            mode: frame.mode,
            exposure: frame.exposure(),
            recapture_probes: std::mem::take(&mut self.requests.recapture_probes),
            preview_sun: frame.preview_sun,
            output: &output.lit,
        };
        let mut geometry = Geometry::new(&world.scene, &world.hidden, &mut world.visibility);
        let is_lit = self.lighting.draw(&mut world.lighting, &mut rec, &mut geometry, &lit)?;
        let drew = geometry.drew_camera();

        let showing = Some((camera, frame.mode, frame.overlays.clone()));
        if drew || world.overlays.is_stale() || output.shown != showing {
            rec.pass("overlays");
            world.visibility.bind_camera(&mut rec, &world.scene, Some(&camera));
            let composition = Composition {
                overlays: &frame.overlays,
                mode: frame.mode,
                camera,
                moved: changes.any || output.shown.as_ref().is_none_or(|shown| shown.0 != camera),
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
