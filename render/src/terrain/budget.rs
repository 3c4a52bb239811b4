//! How much terrain a frame may upload. A fixed amount would cause a hitch on a fast device and take too many frames on
//! a slow one, so the budget is proportional to the frame time.

use std::time::{Duration, Instant};

/// The vertices that are allowed for each millisecond of frame time. They take about 0.1 ms to build and upload.
const VERTICES_PER_MS: f64 = 1_000.0;
/// Eight chunks of 32 by 32 cells.
const MAX_VERTICES: usize = 9_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UploadBudget {
    /// This many vertices of chunks with relief, and as many again of chunks without.
    Vertices(usize),
    /// Upload everything, and wait for the relief.
    Unlimited,
}

impl UploadBudget {
    pub(super) fn vertices(self) -> usize {
        match self {
            Self::Vertices(vertices) => vertices,
            Self::Unlimited => usize::MAX,
        }
    }
}

#[derive(Default)]
pub(crate) struct UploadPacer {
    /// When the last frame began, and how long that was after the frame before it.
    last: Option<(Instant, Duration)>,
    /// The frame time that the last budget followed.
    pub frame_ms: f64,
}

impl UploadPacer {
    /// The budget follows the shorter of the last two frames, so that one slow frame does not cause another.
    pub fn next_frame(&mut self, now: Instant) -> UploadBudget {
        let (gap, gap_before) = self.last.map_or((Duration::MAX, Duration::MAX), |(then, gap)| (now - then, gap));
        self.last = Some((now, gap));
        self.frame_ms = gap.min(gap_before).as_secs_f64() * 1000.0;
        UploadBudget::Vertices(((self.frame_ms * VERTICES_PER_MS) as usize).clamp(1, MAX_VERTICES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_follows_the_frame_time_but_not_one_hitch() {
        let (mut pacer, start) = (UploadPacer::default(), Instant::now());
        let paces =
            [0, 2, 4, 104, 106, 206, 306].map(|ms| pacer.next_frame(start + Duration::from_millis(ms)).vertices());
        assert_eq!(paces, [MAX_VERTICES, 2000, 2000, 2000, 2000, 2000, MAX_VERTICES]);
    }
}
