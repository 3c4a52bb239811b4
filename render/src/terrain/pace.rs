//! How much terrain a frame may upload. A fixed amount would be a hitch on a fast device and a crawl on a slow one,
//! so it is a share of how long frames take.

use std::time::{Duration, Instant};

/// Building and uploading this many vertices takes about a tenth of a millisecond.
const VERTICES_PER_MS: f64 = 1_000.0;
/// Eight chunks of 32 by 32 cells.
const MOST_VERTICES: usize = 9_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Chunks of relief until this many vertices are used up, and as many again of plain ground.
    Even(usize),
    /// Everything.
    Complete,
}

impl Pace {
    pub(super) fn vertices(self) -> usize {
        match self {
            Self::Even(vertices) => vertices,
            Self::Complete => usize::MAX,
        }
    }
}

#[derive(Default)]
pub(crate) struct Pacer {
    /// When the last frame began, and how long after the one before.
    last: Option<(Instant, Duration)>,
}

impl Pacer {
    /// It goes by the shorter of the last two frames, so that one slow frame does not cause another.
    pub fn next_frame(&mut self, now: Instant) -> Pace {
        let (gap, gap_before) = self.last.map_or((Duration::MAX, Duration::MAX), |(then, gap)| (now - then, gap));
        self.last = Some((now, gap));
        let frame_ms = gap.min(gap_before).as_secs_f64() * 1000.0;
        Pace::Even(((frame_ms * VERTICES_PER_MS) as usize).clamp(1, MOST_VERTICES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_follows_the_frame_time_but_not_one_hitch() {
        let (mut pacer, start) = (Pacer::default(), Instant::now());
        let paces =
            [0, 2, 4, 104, 106, 206, 306].map(|ms| pacer.next_frame(start + Duration::from_millis(ms)).vertices());
        assert_eq!(paces, [MOST_VERTICES, 2000, 2000, 2000, 2000, 2000, MOST_VERTICES]);
    }
}
