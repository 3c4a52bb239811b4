//! The shapes of a solid scatter's plants. Those near a pawn, a body or a query are worked out when it asks.

use std::sync::Arc;

use glam::IVec2;

use super::shape::{Part, ShapeCache};
use crate::content::scatter::{Plant, SIZES, Sites};
use crate::level::component::Collider;
use crate::level::pose::Pose;
use crate::world::plants::Stand;
use crate::world::raycast::{Ray, WorldBounds};

/// All poses and regions here are in the world.
pub struct SolidPlants {
    stand: Arc<Stand>,
    shapes: Arc<PlantShapes>,
    /// How far the parts reach from a plant's origin.
    reach: f64,
}

/// They follow from a specimen and a scatter's range of scales, so they outlast most changes to a stand.
struct PlantShapes {
    /// For each size of plant, its parts, each with the pose in the plant of the entity that it comes from.
    by_size: [Vec<(Pose, Part)>; SIZES],
    /// How far the specimen's parts reach from its origin.
    reach: f64,
}

impl PlantShapes {
    fn of(stand: &Stand, cache: &mut ShapeCache) -> Option<Self> {
        let specimen = &stand.specimen.world;
        let cuts = specimen.cuts();
        let mut parts = Vec::new();
        for entity in specimen.entities().filter(|it| !it.get::<Collider>().is_some_and(|it| it.trigger)) {
            parts.extend(cache.parts_of(entity, specimen, &cuts, false).into_iter().map(|it| (entity.pose(), it)));
        }
        let reach = parts.iter().map(|(pose, part)| part.bounds().posed(*pose).reach()).reduce(f64::max)?;
        let by_size = std::array::from_fn(|size| {
            let factor = stand.planting.scale_of(size);
            let scaled =
                |(pose, part): &(Pose, Part)| (Pose { position: pose.position * factor, ..*pose }, part.scaled(factor));
            parts.iter().map(scaled).collect()
        });
        Some(Self { by_size, reach })
    }
}

impl SolidPlants {
    /// `None` if the scatter is not solid, or its specimen has no shape. `old` is what the scatter had before.
    pub fn of(stand: &Arc<Stand>, old: Option<&Self>, cache: &mut ShapeCache) -> Option<Self> {
        if !stand.planting.scatter.solid {
            return None;
        }
        let has_same_shapes = |old: &&Self| {
            Arc::ptr_eq(&old.stand.specimen, &stand.specimen)
                && old.stand.planting.scatter.scale == stand.planting.scatter.scale
        };
        let shapes = match old.filter(has_same_shapes) {
            Some(old) => old.shapes.clone(),
            None => Arc::new(PlantShapes::of(stand, cache)?),
        };
        Some(Self { stand: stand.clone(), reach: stand.reach(shapes.reach), shapes })
    }

    /// At least the sites whose plants differ in the two. `None` if their shapes or their sites do.
    pub fn differences(&self, other: &Self) -> Option<Sites> {
        let [ours, theirs] = [self, other].map(|plants| &plants.stand.planting);
        (Arc::ptr_eq(&self.shapes, &other.shapes) && ours.has_sites_of(theirs)).then(|| ours.differences(theirs))
    }

    pub fn bounds(&self) -> WorldBounds {
        self.stand.bounds(self.reach)
    }

    /// At least the plants that touch a region, with their sites.
    pub fn near(&self, region: WorldBounds) -> impl Iterator<Item = (IVec2, Plant)> {
        self.stand.plants_near(region, self.reach)
    }

    /// A plant's parts, each with the pose that it is relative to.
    pub fn parts_of(&self, plant: Plant) -> impl Iterator<Item = (Pose, &Part)> {
        self.shapes.by_size[plant.size].iter().map(move |(pose, part)| (plant.pose * *pose, part))
    }

    /// At least the parts that touch a region.
    pub fn parts_near(&self, region: WorldBounds) -> impl Iterator<Item = (Pose, &Part)> {
        self.near(region).flat_map(|(_, plant)| self.parts_of(plant))
    }

    /// Visits at least the parts that a sphere meets as it moves along a ray. `visit` returns the distance of a hit.
    pub fn cast(&self, ray: Ray, radius: f64, mut visit: impl FnMut(Pose, &Part) -> Option<f64>) {
        self.stand.cast(ray, self.reach + radius, |plant, _| {
            self.parts_of(plant).filter_map(|(pose, part)| visit(pose, part)).reduce(f64::min)
        });
    }
}

impl PartialEq for SolidPlants {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stand, &other.stand)
    }
}
