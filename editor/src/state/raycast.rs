//! Raycasts into the active world.

use jarvig_core::internal::blockout::SpatialQuery;
use jarvig_core::internal::geometry::UnreadModel;
use jarvig_core::internal::scatter::is_only_scatter;
use jarvig_core::{EntityRef, Ray, RayHit};

use super::EditorState;

impl EditorState {
    /// The nearest hit among the entities for which `accept` returns true. It blocks to read each model that the ray
    /// reaches, and passes through scattered plants.
    pub fn raycast(&self, ray: Ray, accept: &dyn Fn(EntityRef) -> bool) -> Option<RayHit> {
        let accept = |entity: EntityRef| !is_only_scatter(entity) && accept(entity);
        match self.runtime() {
            Some(runtime) => runtime.raycast_where(ray, accept),
            None => self.authored().raycast_where(ray, accept),
        }
    }

    /// Queries on the entities of the active world for which `accept` returns true.
    pub fn spatial_query<'a>(&'a self, accept: &'a dyn Fn(EntityRef) -> bool) -> SpatialQuery<'a> {
        match self.runtime() {
            Some(runtime) => SpatialQuery::runtime(runtime, accept),
            None => SpatialQuery::authored(self.shown_level(), accept),
        }
    }

    /// The entity's model, if a raycast would have to read it from disk and so stall the UI thread.
    pub fn unread_model(&self, entity: EntityRef) -> Option<UnreadModel> {
        match self.runtime() {
            Some(runtime) => runtime.unread_model(entity),
            None => self.authored().unread_model(entity),
        }
    }
}
