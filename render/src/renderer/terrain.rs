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
            self.relief_worker.send(ticket, request);
            if pace != Pace::Complete {
                return Ok(());
            }
        }
    }

    fn collect_relief(&mut self, pace: Pace) {
        while let Some((ticket, built)) =
            self.relief_worker.receive(pace == Pace::Complete && self.residency.request_in_flight())
        {
            match self.residency.finish_request(ticket) {
                Ok(world) => world.terrain.accept(built),
                Err(_) => self.late_results += 1,
            }
        }
    }
}
