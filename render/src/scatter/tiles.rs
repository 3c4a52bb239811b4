//! Square tiles of a scatter's sites, and how many of its plants each shows at a distance.

use glam::{DVec3, IVec2, Vec3Swizzles};
use jarvig_core::Pose;
use jarvig_core::internal::scatter::{Planting, Sites};

/// The sites along a tile's side.
const SIDE: i32 = 16;
/// Plants thin out in this many steps.
const STEPS: u8 = 16;
/// They begin to at this share of the view distance.
const THINNING_STARTS: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TileKey([i32; 2]);

impl TileKey {
    pub fn sites(self) -> Sites {
        let min = IVec2::from(self.0) * SIDE;
        Sites { min, max: min + SIDE - 1 }
    }

    fn covering(sites: Sites) -> impl Iterator<Item = Self> {
        let [min, max] = [sites.min, sites.max].map(|site| site.div_euclid(IVec2::splat(SIDE)));
        Sites { min, max }.iter().map(|tile| Self(tile.into()))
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
    tile_m: f64,
}

impl Outlook {
    pub fn new(eye: DVec3, view_distance: f64, planting: &Planting) -> Self {
        let tile_m = f64::from(SIDE) * planting.scatter.spacing_m;
        let step = (tile_m / 2.0).min(view_distance / 8.0).max(0.01);
        Self { eye: (eye / step).round() * step, view_distance, tile_m }
    }

    /// The tiles in view, each with its distance.
    pub fn tiles(self, planting: &Planting) -> impl Iterator<Item = (TileKey, f64, Fullness)> {
        let under_eye = Pose { position: self.eye, ..Pose::IDENTITY }.relative_to(planting.pose).position.xz();
        let sites = planting.sites_between(under_eye - self.view_distance, under_eye + self.view_distance);
        TileKey::covering(sites).filter_map(move |key| {
            let corner = IVec2::from(key.0).as_dvec2() * self.tile_m;
            let distance = planting.ground_near(under_eye.clamp(corner, corner + self.tile_m)).distance(self.eye);
            let share = ((1.0 - distance / self.view_distance) / (1.0 - THINNING_STARTS)).clamp(0.0, 1.0);
            // The square leaves so few at the very edge that it does not show as a line.
            let steps = (share * share * f64::from(STEPS)).ceil() as u8;
            (steps > 0).then_some((key, distance, Fullness(steps)))
        })
    }
}
