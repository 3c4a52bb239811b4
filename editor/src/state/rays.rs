//! Rays into the world on show.

use jarvig_core::internal::geometry::UnreadModel;
use jarvig_core::{EntityRef, Ray, RayHit};

use super::EditorState;

impl EditorState {
    /// The nearest hit among the entities that `accept` returns true for. It reads each model that it reaches.
    pub fn raycast(&self, ray: Ray, accept: &dyn Fn(EntityRef) -> bool) -> Option<RayHit> {
        match self.runtime() {
            Some(runtime) => runtime.raycast_where(ray, accept),
            None => self.authored().raycast_where(ray, accept),
        }
    }

    /// The entity's model, if a ray that reached it would keep the window waiting.
    pub fn unread_model(&self, entity: EntityRef) -> Option<UnreadModel> {
        match self.runtime() {
            Some(runtime) => runtime.unread_model(entity),
            None => self.authored().unread_model(entity),
        }
    }
}
