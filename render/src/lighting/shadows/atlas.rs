//! Places square shadow maps, each a power of two across, in one atlas that grows up to a budget.

use std::collections::BTreeSet;

/// The side of the largest map, and of each of the squares that the full atlas is made of.
pub(super) const LARGEST_TILE: u32 = 4096;
pub(super) const SMALLEST_TILE: u32 = 64;
/// The atlas at its largest: 128 MiB of depth.
pub(super) const BUDGET: [u32; 2] = [2 * LARGEST_TILE, LARGEST_TILE];

const _: () = assert!(SMALLEST_TILE.is_power_of_two() && LARGEST_TILE.is_power_of_two());

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tile {
    pub side: u32,
    pub x: u32,
    pub y: u32,
}

impl Tile {
    fn quarters(self) -> [Self; 4] {
        let side = self.side / 2;
        [(0, 0), (side, 0), (0, side), (side, side)].map(|(x, y)| Self { side, x: self.x + x, y: self.y + y })
    }

    fn parent(self) -> Self {
        let side = self.side * 2;
        Self { side, x: self.x / side * side, y: self.y / side * side }
    }
}

/// A quadtree of free squares. A tile stays where it is until it is freed, so its map can be kept.
pub(super) struct TileAllocator {
    free: BTreeSet<Tile>,
}

impl Default for TileAllocator {
    fn default() -> Self {
        let roots = (0..BUDGET[0] / LARGEST_TILE).map(|i| Tile { side: LARGEST_TILE, x: i * LARGEST_TILE, y: 0 });
        Self { free: roots.collect() }
    }
}

impl TileAllocator {
    /// Cuts the tile from the smallest free square that holds it.
    pub fn allocate(&mut self, side: u32) -> Option<Tile> {
        debug_assert!(side.is_power_of_two());
        let mut tile = *self.free.range(Tile { side, x: 0, y: 0 }..).next()?;
        self.free.remove(&tile);
        while tile.side > side {
            let [first, rest @ ..] = tile.quarters();
            self.free.extend(rest);
            tile = first;
        }
        Some(tile)
    }

    pub fn free(&mut self, tile: Tile) {
        self.free.insert(tile);
        let siblings = tile.parent().quarters();
        if tile.side < LARGEST_TILE && siblings.iter().all(|sibling| self.free.contains(sibling)) {
            self.free.retain(|free| !siblings.contains(free));
            self.free(tile.parent());
        }
    }
}

/// What one light asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MapRequest {
    pub maps: u32,
    pub side: u32,
}

/// Shrinks the requests, which are in order of importance, until they fit the atlas. Each step halves the maps of the
/// light that takes the most room for its rank. They must all fit at the smallest size.
pub(super) fn share_budget(requests: &mut [MapRequest]) {
    let area = |request: &MapRequest| u64::from(request.maps) * u64::from(request.side).pow(2);
    while requests.iter().map(area).sum::<u64>() > u64::from(BUDGET[0]) * u64::from(BUDGET[1]) {
        let reducible = requests.iter_mut().enumerate().filter(|(_, request)| request.side > SMALLEST_TILE);
        let Some((_, greediest)) = reducible.max_by_key(|(rank, request)| area(request) * (*rank as u64 + 1)) else {
            return;
        };
        greediest.side /= 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_never_overlap_and_freed_ones_join_up_again() {
        let mut allocator = TileAllocator::default();
        let tiles: Vec<_> = (0..).map_while(|i| allocator.allocate(256 << (i % 4))).collect();
        assert!(tiles.len() > 16);
        for (i, a) in tiles.iter().enumerate() {
            assert!(a.x + a.side <= BUDGET[0] && a.y + a.side <= BUDGET[1]);
            for b in &tiles[..i] {
                assert!(a.x + a.side <= b.x || b.x + b.side <= a.x || a.y + a.side <= b.y || b.y + b.side <= a.y);
            }
        }
        tiles.into_iter().for_each(|tile| allocator.free(tile));
        assert_eq!(allocator.free, TileAllocator::default().free);
    }

    #[test]
    fn over_budget_every_light_keeps_a_map_and_the_first_keep_the_most() {
        let mut requests = vec![MapRequest { maps: 4, side: 2048 }];
        requests.extend([MapRequest { maps: 6, side: 1024 }; 200]);
        share_budget(&mut requests);
        assert!(requests.is_sorted_by(|a, b| a.side >= b.side));
        assert!(requests[0].side >= 512 && requests[200].side >= SMALLEST_TILE);
        let mut allocator = TileAllocator::default();
        for request in requests {
            assert!((0..request.maps).all(|_| allocator.allocate(request.side).is_some()));
        }
    }
}
