//! Raycasts against scattered plants.

use glam::DVec3;

use super::{Ray, RayHit};
use crate::level::scene::EntityRef;
use crate::world::plants::Stand;

/// The nearest hit on a plant. It is reported as one on `scatter`, since a plant is no entity.
pub(super) fn cast(scatter: EntityRef, stand: &Stand, ray: Ray) -> Option<RayHit> {
    let reach = stand.reach(stand.specimen.bounds?.reach());
    let mut nearest = None;
    stand.cast(ray, reach, |plant, limit| {
        let scale = stand.planting.scale_of(plant.size);
        let in_specimen = ray.into_local(plant.pose, DVec3::splat(scale)).within(limit / scale);
        let hit = stand.specimen.world.raycast(in_specimen)?;
        let distance = hit.distance * scale;
        let normal = plant.pose.rotation * hit.normal;
        let position = ray.at(distance);
        nearest = Some(RayHit { entity: scatter.uuid(), handle: scatter.handle(), distance, position, normal });
        Some(distance)
    });
    nearest
}
