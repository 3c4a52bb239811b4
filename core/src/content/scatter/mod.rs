//! Where a [`Scatter`]'s plants stand.
//!
//! The ground is divided into a staggered grid of [sites](Sites), each of which holds one plant or none. All about a
//! plant follows from a hash of its site, the scatter's fields and the ground there. So no plant is stored, any patch
//! can be worked out by itself, and an edit changes only the plants on the ground that it touches.
//!
//! Servers and clients must agree on where a solid tree is. So this uses only arithmetic that is the same on every
//! machine, and no sine or cosine.

mod sites;

use glam::{DQuat, DVec2, DVec3, IVec2, Vec3Swizzles, dvec3};

pub use sites::Sites;

use self::sites::Dice;
use crate::content::terrain::grid::{Grid, SampleRect};
use crate::level::component::{Coverage, Scatter, Terrain};
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;

/// Plants come in this many sizes, so that physics can share their shapes.
pub const SIZES: usize = 16;
/// How much of its site a plant may stand in, along each axis. The rest keeps neighbours apart.
const JITTER: f64 = 0.85;
/// A terrain that is scaled to less than this has no room for plants.
const MIN_SCALE: f64 = 1e-6;

/// One copy of what a scatter grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plant {
    /// Where its origin is, in the world.
    pub pose: Pose,
    /// Which of the [`SIZES`] it has.
    pub size: usize,
    /// From 0 to 1. Plants with a higher rank are the first to be left out in the distance.
    pub rank: f32,
}

/// A scatter together with the ground that it covers.
///
/// A *point* is a place (X, Z) on the ground, in the terrain's frame and with its scale applied.
#[derive(Clone)]
pub struct Planting {
    /// The component.
    pub scatter: Scatter,
    terrain: Terrain,
    /// The terrain's pose in the world.
    pub pose: Pose,
    scale: DVec3,
    /// The index of the layer that it grows on.
    layer: Option<usize>,
}

/// The entity whose terrain a scatter covers.
pub fn ground_of(scatter: EntityRef) -> Option<EntityRef> {
    scatter.parent().filter(|parent| parent.get::<Terrain>().is_some())
}

impl Planting {
    /// `None` if the entity has no scatter, or that has no ground or has lost its layer.
    pub fn of(entity: EntityRef) -> Option<Self> {
        let scatter = entity.get::<Scatter>()?;
        let ground = ground_of(entity).filter(|it| it.scale().abs().min_element() >= MIN_SCALE)?;
        let terrain = ground.get::<Terrain>()?;
        let layer = if scatter.layer.is_empty() { None } else { Some(scatter.layer_in(terrain)?) };
        Some(Self {
            scatter: scatter.clone(),
            terrain: terrain.clone(),
            pose: ground.pose(),
            scale: ground.scale(),
            layer,
        })
    }

    pub(crate) fn terrain(&self) -> (&Terrain, DVec3) {
        (&self.terrain, self.scale)
    }

    /// The sites whose plants may stand between these two corners.
    pub fn sites_between(&self, min: DVec2, max: DVec2) -> Sites {
        let grid = Grid::of(&self.terrain);
        let edge = (grid.cells.as_dvec2() * grid.spacing / 2.0 * self.scale.xz()).abs();
        if !(min.cmple(edge) & max.cmpge(-edge)).all() {
            return Sites::NONE;
        }
        let spacing = self.scatter.spacing_m;
        // Every other row is moved along by half a site.
        Sites::around(min.max(-edge) / spacing - DVec2::new(0.5, 0.0), max.min(edge) / spacing)
    }

    /// Every site.
    pub fn sites(&self) -> Sites {
        self.sites_between(DVec2::MIN, DVec2::MAX)
    }

    /// The point at which a site's plant would stand. This is far quicker than [`plant`](Self::plant).
    #[inline]
    pub fn point(&self, site: IVec2) -> DVec2 {
        self.roll_point(site, &mut Dice::new(site, self.scatter.seed))
    }

    #[inline]
    fn roll_point(&self, site: IVec2, dice: &mut Dice) -> DVec2 {
        let stagger = DVec2::new(0.5 * f64::from(site.y & 1), 0.0);
        (site.as_dvec2() + stagger + 0.5 + dice.in_square() * (JITTER / 2.0)) * self.scatter.spacing_m
    }

    /// The place in the world of the ground at a point, or of the nearest ground if the point is beyond the edge.
    pub fn ground_near(&self, point: DVec2) -> DVec3 {
        let grid = Grid::of(&self.terrain);
        let position = grid.to_grid(point / self.scale.xz()).clamp(DVec2::ZERO, grid.cells.as_dvec2());
        self.pose.transform_point(grid.to_local(position, grid.interpolated_height(position, 1)) * self.scale)
    }

    /// The factor by which a plant of one of the [`SIZES`] is scaled.
    pub fn scale_of(&self, size: usize) -> f64 {
        let [first, last] = self.scatter.scale.map(f64::from);
        first + (last - first) * size as f64 / (SIZES - 1) as f64
    }

    /// The greatest of those factors.
    pub fn greatest_scale(&self) -> f64 {
        self.scale_of(0).max(self.scale_of(SIZES - 1))
    }

    /// The plant of a site, if one grows there.
    pub fn plant(&self, site: IVec2) -> Option<Plant> {
        let scatter = &self.scatter;
        let mut dice = Dice::new(site, scatter.seed);
        let point = self.roll_point(site, &mut dice);
        let grid = Grid::of(&self.terrain);
        let position = grid.to_grid(point / self.scale.xz());
        if !grid.contains(position) || !self.grows(&grid, position, dice.fraction() as f32) {
            return None;
        }
        let slope = grid.smooth_slope(position) * self.scale.y / self.scale.xz();
        let lean = dice.in_square() * f64::from(scatter.tilt_deg).to_radians() * std::f64::consts::FRAC_1_SQRT_2
            - slope * f64::from(scatter.lean);
        let up = dvec3(lean.x, 1.0, lean.y).normalize_or(DVec3::Y);
        let half_turn = 2.0 * dice.fraction() - 1.0;
        let turn = DQuat::from_xyzw(0.0, 2.0 * half_turn, 0.0, 1.0 - half_turn * half_turn);
        let tip = DQuat::from_xyzw(up.z, 0.0, -up.x, 1.0 + up.y);
        let size = (dice.fraction() * SIZES as f64) as usize;
        let sink = f64::from(scatter.sink_m) * self.scale_of(size);
        let height = grid.interpolated_height(position, 1) * self.scale.y - sink;
        let pose = self.pose * Pose::new(dvec3(point.x, height, point.y), tip * turn);
        Some(Plant { pose, size, rank: dice.fraction() as f32 })
    }

    /// Each factor is at most 1, so the dearer ones are needed only if the cheaper ones leave a chance.
    fn grows(&self, grid: &Grid, position: DVec2, roll: f32) -> bool {
        let mut chance = self.scatter.density;
        if roll < chance {
            chance *= grid.coverage(&self.scatter.coverage, position);
        }
        if let Some(layer) = self.layer.filter(|_| roll < chance) {
            chance *= grid.layer_weights(&self.terrain.material_layers, position)[layer];
        }
        roll < chance
    }

    /// Whether the ground has the same shape in both, wherever it is.
    pub(crate) fn has_ground_of(&self, other: &Self) -> bool {
        let layout = |it: &Self| (it.scale, it.terrain.cells(), it.terrain.spacing_m);
        layout(self) == layout(other) && self.terrain.heights == other.terrain.heights
    }

    /// Whether a site is the same patch of ground in both.
    pub fn has_sites_of(&self, other: &Self) -> bool {
        self.scatter.spacing_m == other.scatter.spacing_m && self.sites() == other.sites()
    }

    /// At least the sites whose plants differ in the two. It costs what differs.
    pub fn differences(&self, other: &Self) -> Sites {
        if self.settings() != other.settings() {
            return self.sites();
        }
        let grid = Grid::of(&self.terrain);
        // A slope is read from the samples on either side, and spread over the cells around them.
        let sculpted = grid.differences(&Grid::of(&other.terrain)).map(|samples| samples.expanded(2));
        let coverages = self.coverages().zip(other.coverages());
        let painted = coverages.map(|(ours, theirs)| grid.coverage_differences(ours, theirs));
        let Some(samples) = painted.chain([sculpted]).flatten().reduce(SampleRect::union) else { return Sites::NONE };
        let [a, b] = [samples.min, samples.max].map(|it| (grid.to_local(it.as_dvec2(), 0.0) * self.scale).xz());
        self.sites_between(a.min(b), a.max(b))
    }

    /// Its own coverage, and those of the layers that decide how much of its layer shows.
    fn coverages(&self) -> impl Iterator<Item = &Coverage> {
        let layers = &self.terrain.material_layers[self.layer.unwrap_or(self.terrain.material_layers.len())..];
        [&self.scatter.coverage].into_iter().chain(layers.iter().map(|layer| &layer.coverage))
    }

    /// All that places the plants, other than heights and coverages.
    fn settings(&self) -> impl PartialEq + use<> {
        let Scatter { spacing_m, density, seed, scale, lean, tilt_deg, sink_m, .. } = self.scatter;
        let layers = self.layer.map(|layer| (layer, self.terrain.material_layers.len()));
        let ground = (self.pose, self.scale, self.terrain.cells(), self.terrain.spacing_m, layers);
        (ground, (spacing_m, density, seed, scale, lean, tilt_deg, sink_m))
    }
}
