//! A frame's terrain work. Relief tasks outlive worlds, so each request and result goes through the residency table.

use jarvig_core::RenderSceneSnapshot;

use super::Renderer;
use crate::error::Result;
use crate::frame::Frame;
use crate::gpu::Recorder;
use crate::terrain::{UploadBudget, UploadContext};

impl Renderer {
    pub(super) fn update_terrain(
        &mut self,
        rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        budget: UploadBudget,
    ) -> Result<()> {
        loop {
            self.collect_relief(budget);
            let is_idle = !self.residency.request_in_flight();
            let Some(world) = self.residency.resources_mut() else { return Ok(()) };
            let frozen = world.terrain.viewer.filter(|_| frame.freeze_cut);
            let viewer = frozen.unwrap_or_else(|| frame.terrain_viewer());
            let mut context = UploadContext {
                rec,
                scene: &mut world.scene,
                materials: &mut world.lighting.materials,
                uploads: &mut world.meshes.uploads,
            };
            world.terrain.update(&mut context, snapshot, viewer, budget)?;

            if !is_idle {
                return Ok(());
            }
            let Some(request) = world.terrain.request(budget) else { return Ok(()) };
            let Ok(ticket) = self.residency.begin_request() else { return Ok(()) };
            self.relief_tasks.spawn((ticket, request.revision), move || request.build());
            if budget != UploadBudget::Unlimited {
                return Ok(());
            }
        }
    }

    fn collect_relief(&mut self, budget: UploadBudget) {
        loop {
            let must_wait = budget == UploadBudget::Unlimited && self.residency.request_in_flight();
            let finished = if must_wait { self.relief_tasks.wait_next(None) } else { self.relief_tasks.try_next() };
            let Some(((ticket, revision), built)) = finished else { return };
            if let Err(error) = &built {
                tracing::error!("a terrain is drawn without some of its Einstein detail: {error}");
            }
            // A failed task ends its request too, or no other request could begin.
            match (self.residency.finish_request(ticket), built) {
                (Ok(world), Ok(built)) => world.terrain.accept(built),
                (Ok(world), Err(_)) => world.terrain.abandon_relief(revision),
                (Err(_), _) => self.late_results += 1,
            }
        }
    }
}
