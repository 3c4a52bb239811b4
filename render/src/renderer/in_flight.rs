//! The frames that have been submitted, and what the last finished one cost.

use std::collections::VecDeque;

use super::FrameStats;
use crate::error::Result;
use crate::frame::{Frame, ViewMode};
use crate::gpu::{PassCosts, Submission};

#[derive(Default)]
pub(super) struct InFlight {
    /// Each submission, and whether it drew the current world.
    frames: VecDeque<(Submission, bool)>,
    timing: FrameStats,
    costs: PassCosts,
    /// The view mode, and whether culling and LOD selection were on, in the frames that taught `costs`.
    costed_settings: (ViewMode, bool, bool),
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

    /// What the passes of `frame` can be expected to cost.
    pub fn costs_of(&mut self, frame: &Frame) -> &PassCosts {
        let settings = (frame.mode, frame.culling, frame.lod);
        if std::mem::replace(&mut self.costed_settings, settings) != settings {
            self.costs.forget();
        }
        &self.costs
    }

    pub fn forget_world(&mut self) {
        self.costs.forget();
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
            let submissions = frame.submissions();
            let passes = frame.finish_and_teach(&mut self.costs)?;
            if drew {
                let gpu_ms = passes.iter().map(|(_, ms)| ms).sum();
                self.timing =
                    FrameStats { draw_calls, dispatches, submissions, gpu_ms, passes, ..FrameStats::default() };
            }
        }
        Ok(())
    }
}
