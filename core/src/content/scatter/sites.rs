//! The grid of places at which a plant may grow, and the random numbers of each.

use glam::{DVec2, IVec2, ivec2};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Nothing grows further from a terrain's centre than this many sites, so arithmetic on sites cannot overflow.
const FARTHEST: f64 = (1 << 29) as f64;

/// The sites from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sites {
    /// The first column and row.
    pub min: IVec2,
    /// The last column and row.
    pub max: IVec2,
}

impl Sites {
    /// No site at all.
    pub const NONE: Self = Self { min: IVec2::splat(1 << 30), max: IVec2::splat(-(1 << 30)) };

    /// Those that hold any place between two corners, which are measured in sites.
    pub(super) fn around(min: DVec2, max: DVec2) -> Self {
        let site = |corner: DVec2| corner.floor().clamp(DVec2::splat(-FARTHEST), DVec2::splat(FARTHEST)).as_ivec2();
        Self { min: site(min), max: site(max) }
    }

    fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// How many there are.
    pub fn count(self) -> u64 {
        if self.is_empty() { 0 } else { (self.max - self.min + 1).as_u64vec2().element_product() }
    }

    pub(crate) fn contains(self, site: IVec2) -> bool {
        (self.min.cmple(site) & site.cmple(self.max)).all()
    }

    /// Those that are in both. If there are none, it is [`NONE`](Self::NONE).
    pub fn intersection(self, other: Self) -> Self {
        let shared = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        if shared.is_empty() { Self::NONE } else { shared }
    }

    /// Row by row.
    pub fn iter(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..=self.max.y).flat_map(move |row| (self.min.x..=self.max.x).map(move |column| ivec2(column, row)))
    }
}

/// A site's random numbers. Stored levels depend on them, so neither they nor the order of their use may change.
pub(super) struct Dice {
    site: u64,
    /// The scatter's seed, and how many numbers have been drawn.
    seed: u64,
}

impl Dice {
    pub fn new(site: IVec2, seed: u32) -> Self {
        Self { site: u64::from(site.x as u32) << 32 | u64::from(site.y as u32), seed: u64::from(seed) << 32 }
    }

    /// Two numbers from 0 up to 1.
    #[inline]
    fn pair(&mut self) -> DVec2 {
        self.seed += 1;
        let bits = xxh3_64_with_seed(&self.site.to_le_bytes(), self.seed);
        // 24 bits are exact in `f32` too, so none is rounded up to 1.
        DVec2::new((bits >> 40) as f64, (bits & 0xff_ffff) as f64) / f64::from(1 << 24)
    }

    /// From 0 up to 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        self.pair().x
    }

    /// Each coordinate is from -1 up to 1.
    #[inline]
    pub fn in_square(&mut self) -> DVec2 {
        2.0 * self.pair() - 1.0
    }
}
