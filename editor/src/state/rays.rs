//! Rays into the world on show.

use jarvig_core::{EntityRef, Ray, RayHit};

use super::EditorState;

impl EditorState {
    /// The nearest hit among the entities that `accept` returns true for.
    pub fn raycast(&self, ray: Ray, accept: &dyn Fn(EntityRef) -> bool) -> Option<RayHit> {
        match self.runtime() {
            Some(runtime) => runtime.raycast_where(ray, accept),
            None => self.authored().raycast_where(ray, accept),
        }
    }
}
