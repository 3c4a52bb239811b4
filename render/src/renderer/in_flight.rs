//! The frames that have been submitted, and what the last finished one cost.

use std::collections::VecDeque;

use super::FrameStats;
use crate::error::Result;
use crate::gpu::Submission;

#[derive(Default)]
pub(super) struct InFlight {
    /// Each submission, and whether it drew the current world.
    frames: VecDeque<(Submission, bool)>,
    timing: FrameStats,
}

impl InFlight {
    pub const MAX_FRAMES: usize = 2;

    pub fn push(&mut self, frame: Submission, drew: bool) {
        self.frames.push_back((frame, drew));
    }

    pub fn is_busy(&self) -> bool {
        self.frames.back().is_some_and(|(frame, _)| !frame.has_run())
    }

    pub fn last_drew_nothing(&self) -> bool {
        self.frames.back().is_some_and(|&(_, drew)| !drew)
    }

    /// The commands and times of the last finished frame that drew the current world.
    pub fn timing(&self) -> &FrameStats {
        &self.timing
    }

    pub fn forget_world(&mut self) {
        self.timing = FrameStats::default();
        for (_, drew) in &mut self.frames {
            *drew = false;
        }
    }

    /// Waits until at most `unfinished` frames are left.
    pub fn wait(&mut self, unfinished: usize) -> Result<()> {
        while self.frames.len() > unfinished || self.frames.front().is_some_and(|(frame, _)| frame.has_run()) {
            let Some((frame, drew)) = self.frames.pop_front() else { break };
            let draw_calls = frame.draw_calls();
            let dispatches = frame.dispatches();
            let passes = frame.finish()?;
            if drew {
                let gpu_ms = passes.iter().map(|(_, ms)| ms).sum();
                self.timing = FrameStats { draw_calls, dispatches, gpu_ms, passes, ..FrameStats::default() };
            }
        }
        Ok(())
    }
}
