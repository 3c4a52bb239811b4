//! Finding the plants near a place or along a path, at a cost that follows the ground that is searched.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::Stand;
use crate::content::scatter::Plant;
use crate::level::pose::Pose;
use crate::world::raycast::{Ray, WorldBounds, local_terrain_bounds};

/// A plant is found from at most this many spacings away, however large it is, so that a search stays quick.
const MAX_REACH_SITES: f64 = 32.0;
/// A path is searched in stretches of at least this many sites.
const STRETCH_SITES: f64 = 8.0;
/// One search gives up after this many sites: a square of 2,000 a side, or a far longer ray.
const MAX_SITES: usize = 4_000_000;
/// Each stretch counts as at least this many, so that a ray through empty ones ends too.
const MIN_STRETCH_SITES: usize = 100;

impl Stand {
    /// The reach of the largest plant, given that of the specimen.
    pub(in crate::world) fn reach(&self, of_specimen: f64) -> f64 {
        (of_specimen * self.planting.greatest_scale()).min(MAX_REACH_SITES * self.planting.scatter.spacing_m)
    }

    /// Around every plant, in the terrain's frame.
    fn local_bounds(&self, reach: f64) -> WorldBounds {
        let ground = self.ground_bounds.get_or_init(|| {
            let (terrain, scale) = self.planting.terrain();
            WorldBounds::widened(local_terrain_bounds(terrain)).scaled(scale)
        });
        ground.grown(reach + f64::from(self.planting.scatter.sink_m).abs() * self.planting.greatest_scale())
    }

    /// Around every plant, in the world.
    pub(in crate::world) fn bounds(&self, reach: f64) -> WorldBounds {
        self.local_bounds(reach).posed(self.planting.pose)
    }

    /// At least the plants whose origins are within `reach` of a region of the world, in the order of their sites.
    pub(in crate::world) fn plants_near(
        &self,
        region: WorldBounds,
        reach: f64,
    ) -> impl Iterator<Item = (IVec2, Plant)> {
        let local = region.posed(Pose::IDENTITY.relative_to(self.planting.pose)).grown(reach);
        let [min, max] = [local.min.xz(), local.max.xz()];
        let plants = self.plants_where(min, max, move |point| (point.cmpge(min) & point.cmple(max)).all());
        plants.filter(move |(_, plant)| region.grown(reach).contains(WorldBounds::point(plant.pose.position)))
    }

    fn plants_where(
        &self,
        min: DVec2,
        max: DVec2,
        is_wanted: impl Fn(DVec2) -> bool,
    ) -> impl Iterator<Item = (IVec2, Plant)> {
        let sites = self.planting.sites_between(min, max).iter().take(MAX_SITES);
        let wanted = sites.filter(move |&site| is_wanted(self.planting.point(site)));
        wanted.filter_map(|site| Some((site, self.planting.plant(site)?)))
    }

    /// Visits at least the plants whose origins are within `reach` of a ray, roughly the nearest first, and some more
    /// than once. `visit` returns the distance of a hit, if it makes one, and the search then ends there.
    pub(in crate::world) fn cast(&self, ray: Ray, reach: f64, mut visit: impl FnMut(Plant, f64) -> Option<f64>) {
        let local = ray.into_local(self.planting.pose, DVec3::ONE);
        let Some((enter, leave)) = local.intersect_aabb(&self.local_bounds(reach)) else { return };
        let across = local.direction.xz().perp().normalize_or_zero();
        let stretch_m = (STRETCH_SITES * self.planting.scatter.spacing_m).max(2.0 * reach);
        let length = (stretch_m / local.direction.xz().length()).min(leave - enter);
        let stretches = ((leave - enter) / length).ceil();
        let mut limit = ray.max_distance;
        let mut searched = 0;
        for stretch in 0..(stretches as u32).max(1) {
            let start = enter + f64::from(stretch) * length;
            if start > limit || searched > MAX_SITES {
                return;
            }
            let [from, to] = [start, (start + length).min(limit)].map(|distance| local.at(distance).xz());
            let is_beside = |point: DVec2| (point - from).dot(across).abs() <= reach;
            let [min, max] = [from.min(to) - reach, from.max(to) + reach];
            searched += self.planting.sites_between(min, max).count().clamp(MIN_STRETCH_SITES as u64, MAX_SITES as u64)
                as usize;
            for (_, plant) in self.plants_where(min, max, is_beside) {
                if (plant.pose.position - ray.origin).reject_from_normalized(ray.direction).length() <= reach {
                    limit = visit(plant, limit).unwrap_or(limit);
                }
            }
        }
    }
}
