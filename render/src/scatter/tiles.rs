//! Square tiles of a scatter's sites, and how many of its plants each shows at a distance.

use glam::{DVec3, IVec2, Vec3Swizzles};
use jarvig_core::Pose;
use jarvig_core::internal::scatter::{Planting, Sites};

/// The most sites along a tile's side.
const MAX_SIDE: f64 = 16.0;
/// Tiles are small enough for this many to fit in the view distance, so that plants do not thin out in squares.
const TILES_IN_VIEW: f64 = 8.0;
/// Plants thin out in this many steps.
const STEPS: u8 = 16;
/// They begin to at this share of the view distance.
const THINNING_STARTS: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TileKey {
    first_site: [i32; 2],
    side: i32,
}

impl TileKey {
    pub fn sites(self) -> Sites {
        let min = IVec2::from(self.first_site);
        Sites { min, max: min + self.side - 1 }
    }

    fn covering(sites: Sites, side: i32) -> impl Iterator<Item = Self> {
        let [min, max] = [sites.min, sites.max].map(|site| site.div_euclid(IVec2::splat(side)));
        Sites { min, max }.iter().map(move |tile| Self { first_site: (tile * side).into(), side })
    }
}

/// How many of a tile's plants are shown: from 1 to [`STEPS`], which is all.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fullness(u8);

impl Fullness {
    pub fn shows(self, rank: f32) -> bool {
        rank * f32::from(STEPS) < f32::from(self.0)
    }
}

/// What decides which tiles are shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outlook {
    /// Rounded, so that tiles are looked at only now and then, and the result depends on no earlier frame.
    eye: DVec3,
    view_distance: f64,
    /// The sites along a tile's side.
    side: i32,
}

impl Outlook {
    pub fn new(eye: DVec3, view_distance: f64, planting: &Planting) -> Self {
        let spacing_m = planting.scatter.spacing_m;
        let side = (view_distance / spacing_m / TILES_IN_VIEW).clamp(1.0, MAX_SIDE).floor();
        let step = ((side * spacing_m).min(view_distance / TILES_IN_VIEW) / 2.0).max(0.01);
        Self { eye: (eye / step).round() * step, view_distance, side: side as i32 }
    }

    /// The tiles in view, each with its distance.
    pub fn tiles(self, planting: &Planting) -> impl Iterator<Item = (TileKey, f64, Fullness)> {
        let under_eye = Pose { position: self.eye, ..Pose::IDENTITY }.relative_to(planting.pose).position.xz();
        let sites = planting.sites_between(under_eye - self.view_distance, under_eye + self.view_distance);
        TileKey::covering(sites, self.side).filter_map(move |key| {
            let Sites { min, max } = key.sites();
            let [low, high] = [min, max + 1].map(|site| site.as_dvec2() * planting.scatter.spacing_m);
            let distance = planting.ground_near(under_eye.clamp(low, high)).distance(self.eye);
            let share = ((1.0 - distance / self.view_distance) / (1.0 - THINNING_STARTS)).clamp(0.0, 1.0);
            // The square leaves so few at the very edge that it does not show as a line.
            let steps = (share * share * f64::from(STEPS)).ceil() as u8;
            (steps > 0).then_some((key, distance, Fullness(steps)))
        })
    }
}
