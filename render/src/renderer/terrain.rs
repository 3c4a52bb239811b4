//! A frame's terrain work. The worker outlives worlds, so each request and result passes the residency table.

use jarvig_core::RenderSceneSnapshot;

use super::Renderer;
use crate::error::Result;
use crate::frame::Frame;
use crate::gpu::Recorder;
use crate::terrain::{Pace, Uploader};

impl Renderer {
    pub(super) fn update_terrain(
        &mut self,
        rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        pace: Pace,
    ) -> Result<()> {
        loop {
            self.collect_relief(pace);
            let is_idle = !self.residency.request_in_flight();
            let Some(world) = self.residency.resources_mut() else { return Ok(()) };
            let frozen = world.terrain.viewer.filter(|_| frame.freeze_cut);
            let viewer = frozen.unwrap_or_else(|| frame.terrain_viewer());
            let (scene, materials, uploads) =
                (&mut world.scene, &mut world.lighting.materials, &mut world.meshes.uploads);
            world.terrain.update(&mut Uploader { rec, scene, materials, uploads }, snapshot, viewer, pace)?;

            let Some(request) = is_idle.then(|| world.terrain.request(pace)).flatten() else { return Ok(()) };
            let Ok(ticket) = self.residency.begin_request() else { return Ok(()) };
            self.relief_tasks.spawn((ticket, request.edition), move || request.build());
            if pace != Pace::Complete {
                return Ok(());
            }
        }
    }

    fn collect_relief(&mut self, pace: Pace) {
        loop {
            let must_wait = pace == Pace::Complete && self.residency.request_in_flight();
            let finished = if must_wait { self.relief_tasks.wait_next(None) } else { self.relief_tasks.try_next() };
            let Some(((ticket, edition), built)) = finished else { return };
            if let Err(error) = &built {
                tracing::error!("a terrain is drawn without some of its Einstein detail: {error}");
            }
            // A failed task ends its request too, or no other request could begin.
            match (self.residency.finish_request(ticket), built) {
                (Ok(world), Ok(built)) => world.terrain.accept(built),
                (Ok(world), Err(_)) => world.terrain.abandon_relief(edition),
                (Err(_), _) => self.late_results += 1,
            }
        }
    }
}
