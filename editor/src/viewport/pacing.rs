//! Frame pacing: when to render, and at what resolution. A still picture is not rendered again, and a slow device
//! renders at a lower resolution while the picture moves.

use std::time::Duration;

/// If a full-size picture takes longer than this, it is rendered smaller while it moves.
const FRAME_BUDGET_MS: f64 = 40.0;
/// The most that the width and the height are divided by.
const MAX_DIVISOR: u32 = 3;
/// Changes that are closer together than this count as motion.
const MOTION_TIMEOUT_S: f64 = 0.3;

/// What is known at the start of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameState {
    pub time_s: f64,
    /// Whether the picture would differ from the last one.
    pub has_changed: bool,
    pub is_dragging: bool,
    /// Whether the user is doing anything, in any panel.
    pub has_input: bool,
    /// Whether drawing again would improve the picture.
    pub is_settling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DrawPlan {
    /// Render with the full width and height divided by `divisor`.
    Draw {
        divisor: u32,
    },
    /// Keep the last picture, and ask again after this long.
    Wait(Duration),
    Idle,
}

pub struct FramePacer {
    /// The GPU time of a full-size picture, as a moving average.
    full_ms: f64,
    divisor: u32,
    changed_at_s: f64,
    busy_at_s: f64,
}

impl Default for FramePacer {
    fn default() -> Self {
        Self { full_ms: 0.0, divisor: 1, changed_at_s: f64::NEG_INFINITY, busy_at_s: f64::NEG_INFINITY }
    }
}

impl FramePacer {
    /// Records the GPU time of a full-size picture.
    pub fn measure(&mut self, full_ms: f64) {
        // Averaging keeps one slow frame, such as a probe's capture, from marking the device as slow.
        self.full_ms = if self.full_ms == 0.0 { full_ms } else { self.full_ms + (full_ms - self.full_ms) * 0.25 };
    }

    pub fn divisor(&self) -> u32 {
        self.divisor
    }

    pub fn plan(&mut self, now: FrameState) -> DrawPlan {
        let is_slow = self.full_ms > FRAME_BUDGET_MS;
        if now.has_changed || now.has_input {
            self.busy_at_s = now.time_s;
        }
        if now.has_changed {
            let since_s = now.time_s - self.changed_at_s;
            self.changed_at_s = now.time_s;
            let is_moving = now.is_dragging || since_s < MOTION_TIMEOUT_S + self.full_ms / 1000.0;
            let coarse = ((self.full_ms / FRAME_BUDGET_MS).sqrt().ceil() as u32).clamp(1, MAX_DIVISOR);
            self.divisor = if is_moving { coarse } else { 1 };
            return DrawPlan::Draw { divisor: self.divisor };
        }
        if self.divisor == 1 && !now.is_settling {
            return DrawPlan::Idle;
        }
        // The panels share the device. On a slow one they would stutter behind frames that only refine the picture, so
        // those frames wait for a pause.
        let last_activity_s = if self.divisor > 1 && !now.is_dragging { self.changed_at_s } else { self.busy_at_s };
        let resume_at_s = last_activity_s + MOTION_TIMEOUT_S;
        if is_slow && now.time_s < resume_at_s {
            return DrawPlan::Wait(Duration::from_secs_f64(resume_at_s - now.time_s));
        }
        self.divisor = 1;
        DrawPlan::Draw { divisor: 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace(full_ms: f64) -> FramePacer {
        let mut pace = FramePacer::default();
        pace.measure(full_ms);
        pace
    }

    fn dragged(time_s: f64) -> FrameState {
        FrameState { time_s, has_changed: true, is_dragging: true, has_input: true, is_settling: true }
    }

    #[test]
    fn a_settled_picture_is_not_drawn_again() {
        let mut pace = pace(300.0);
        assert_eq!(pace.plan(FrameState { has_changed: true, ..FrameState::default() }), DrawPlan::Draw { divisor: 1 });
        assert_eq!(
            pace.plan(FrameState { time_s: 1.0, is_settling: true, ..FrameState::default() }),
            DrawPlan::Draw { divisor: 1 }
        );
        assert_eq!(pace.plan(FrameState { time_s: 2.0, has_input: true, ..FrameState::default() }), DrawPlan::Idle);
    }

    #[test]
    fn a_fast_device_always_draws_at_full_size() {
        let mut pace = pace(5.0);
        assert_eq!(pace.plan(dragged(0.0)), DrawPlan::Draw { divisor: 1 });
        assert_eq!(pace.plan(FrameState { has_changed: false, ..dragged(0.01) }), DrawPlan::Draw { divisor: 1 });
    }

    #[test]
    fn a_slow_device_draws_smaller_in_motion_and_sharpens_at_rest() {
        let mut pace = pace(300.0);
        assert_eq!(pace.plan(dragged(0.0)), DrawPlan::Draw { divisor: 3 });
        assert!(matches!(pace.plan(FrameState { time_s: 0.1, ..FrameState::default() }), DrawPlan::Wait(_)));
        assert_eq!(pace.plan(FrameState { time_s: 0.4, ..FrameState::default() }), DrawPlan::Draw { divisor: 1 });
    }

    #[test]
    fn a_slow_device_lets_the_panels_go_first() {
        let mut pace = pace(300.0);
        let typing = FrameState { time_s: 5.0, has_input: true, is_settling: true, ..FrameState::default() };
        assert!(matches!(pace.plan(typing), DrawPlan::Wait(_)));
        assert_eq!(pace.plan(FrameState { time_s: 5.5, has_input: false, ..typing }), DrawPlan::Draw { divisor: 1 });
    }
}
