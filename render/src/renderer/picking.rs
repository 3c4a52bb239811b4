//! From pixels of the last frame to entities.

use glam::UVec2;
use jarvig_core::{EntityUuid, RenderSceneSnapshot};

use super::Renderer;
use crate::error::Result;
use crate::overlay::{self, Pick, Picked};

impl Renderer {
    /// What the last frame shows at a pixel, counted from the top left. It waits for that frame.
    ///
    /// Give it the snapshot that the frame drew. The sky, a pixel outside the picture and another world's snapshot
    /// all give `None`.
    pub fn pick(&mut self, snapshot: &RenderSceneSnapshot, pixel: [u32; 2]) -> Result<Option<Pick>> {
        let picked = self.pick_area(snapshot, pixel.into(), pixel.into())?;
        let entity = picked.slots.first().and_then(|&slot| snapshot.uuid(slot));
        Ok(entity.map(|entity| Pick { entity, position: picked.position, normal: picked.normal }))
    }

    /// Every entity that the last frame shows in the rectangle with these two corner pixels. It waits for that frame.
    #[doc(hidden)]
    pub fn pick_rect(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        from: [u32; 2],
        to: [u32; 2],
    ) -> Result<Vec<EntityUuid>> {
        let from = UVec2::from(from);
        let to = UVec2::from(to);
        let picked = self.pick_area(snapshot, from.min(to), from.max(to))?;
        Ok(picked.slots.into_iter().filter_map(|slot| snapshot.uuid(slot)).collect())
    }

    fn pick_area(&mut self, snapshot: &RenderSceneSnapshot, first: UVec2, last: UVec2) -> Result<Picked> {
        let last_snapshot = self.last_snapshot.filter(|last_snapshot| last_snapshot.owner == snapshot.owner());
        let (Some(last_snapshot), Some(world), Some(output)) =
            (last_snapshot, self.residency.resources(), &self.output)
        else {
            return Ok(Picked::default());
        };
        let corner = output.rect.corner();
        let first = first.max(corner);
        let last = last.min(corner + output.rect.size() - 1);
        if first.cmpgt(last).any() || output.shown.is_none() {
            return Ok(Picked::default());
        }
        overlay::pick(
            &self.gpu,
            &world.scene,
            &world.visibility,
            last_snapshot.slot_count,
            [first - corner, last - corner],
        )
    }
}
