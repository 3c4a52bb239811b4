//! Frame pacing: when to render, and at what resolution. A still picture is not rendered again, and a slow device
//! renders at a lower resolution while the picture moves.

use std::time::Duration;

/// If a full-size picture takes longer than this, it is rendered smaller while it moves.
const FRAME_BUDGET_MS: f64 = 40.0;
/// The most that the width and the height are divided by.
const MAX_DIVISOR: u32 = 3;
/// Changes that are closer together than this count as motion.
const MOTION_TIMEOUT_S: f64 = 0.3;
/// After input, a slow device waits for twice the time of a frame before it refines the picture, and at most this
/// long. It waits all of it while more input is likely.
const LONGEST_PAUSE_S: f64 = 1.5;

/// What is known at the start of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameState {
    pub time_s: f64,
    /// Whether the level would look different from the last picture.
    pub has_changed: bool,
    /// Whether an outline or another of the renderer's overlays would.
    pub has_new_overlays: bool,
    pub has_view_moved: bool,
    pub is_dragging: bool,
    /// Whether the user is doing anything, in any panel.
    pub has_input: bool,
    /// Whether a text field or a menu is open, or a button is down.
    pub expects_input: bool,
    /// Whether drawing again would improve the picture.
    pub is_settling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DrawPlan {
    /// Render with the full width and height divided by `divisor`.
    Draw {
        divisor: u32,
    },
    /// Render only the overlays, over the last picture.
    Overlays,
    /// Keep the last picture, and ask again after this long.
    Wait(Duration),
    Idle,
}

pub struct FramePacer {
    /// The GPU time of a full-size picture, as a moving average.
    full_ms: f64,
    /// Whether that is a guess.
    is_assumed: bool,
    divisor: u32,
    changed_at_s: f64,
    busy_at_s: f64,
}

impl FramePacer {
    /// It goes by `assumed_ms` until a picture has been measured.
    pub fn new(assumed_ms: f64) -> Self {
        let never = f64::NEG_INFINITY;
        Self { full_ms: assumed_ms, is_assumed: true, divisor: 1, changed_at_s: never, busy_at_s: never }
    }

    /// Records the GPU time of a full-size picture.
    pub fn measure(&mut self, full_ms: f64) {
        // Averaging keeps one slow frame, such as a probe's capture, from marking the device as slow.
        self.full_ms += (full_ms - self.full_ms) * if self.is_assumed { 1.0 } else { 0.25 };
        self.is_assumed = false;
    }

    pub fn divisor(&self) -> u32 {
        self.divisor
    }

    /// Notes input that came in a frame that is not planned.
    pub fn note_input(&mut self, time_s: f64) {
        self.busy_at_s = time_s;
    }

    pub fn plan(&mut self, now: FrameState) -> DrawPlan {
        let is_slow = self.full_ms > FRAME_BUDGET_MS;
        if now.has_changed || now.has_new_overlays || now.has_input {
            self.busy_at_s = now.time_s;
        }
        if now.has_changed {
            let since_s = now.time_s - self.changed_at_s;
            self.changed_at_s = now.time_s;
            let is_moving = now.is_dragging || now.has_view_moved || since_s < MOTION_TIMEOUT_S + self.full_ms / 1000.0;
            let coarse = ((self.full_ms / FRAME_BUDGET_MS).sqrt().ceil() as u32).clamp(1, MAX_DIVISOR);
            self.divisor = if is_moving { coarse } else { 1 };
            return DrawPlan::Draw { divisor: self.divisor };
        }
        if now.has_new_overlays {
            return DrawPlan::Overlays;
        }
        if self.divisor == 1 && !now.is_settling {
            return DrawPlan::Idle;
        }
        // On a slow device, the panels and the next edit would be held up by frames that only refine the picture. So
        // those frames wait for a pause.
        let resume_at_s = if self.divisor > 1 && !now.is_dragging {
            self.changed_at_s + MOTION_TIMEOUT_S
        } else if now.expects_input {
            self.busy_at_s + LONGEST_PAUSE_S
        } else {
            self.busy_at_s + (2.0 * self.full_ms / 1000.0).clamp(MOTION_TIMEOUT_S, LONGEST_PAUSE_S)
        };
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
        let mut pace = FramePacer::new(0.0);
        pace.measure(full_ms);
        pace
    }

    fn dragged(time_s: f64) -> FrameState {
        FrameState {
            time_s,
            has_changed: true,
            is_dragging: true,
            has_input: true,
            is_settling: true,
            ..FrameState::default()
        }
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
        let after = |time_s, expects_input| FrameState { time_s, has_input: false, expects_input, ..typing };
        assert!(matches!(pace.plan(after(5.5, false)), DrawPlan::Wait(_)));
        assert_eq!(pace.plan(after(5.7, false)), DrawPlan::Draw { divisor: 1 });
        assert!(matches!(pace.plan(after(6.4, true)), DrawPlan::Wait(_)));
        assert_eq!(pace.plan(after(6.6, true)), DrawPlan::Draw { divisor: 1 });
    }

    #[test]
    fn selecting_neither_shrinks_nor_refines_the_picture() {
        let mut pace = pace(300.0);
        for time_s in [1.0, 1.1, 1.2] {
            let click = FrameState { has_changed: false, has_new_overlays: true, ..dragged(time_s) };
            assert_eq!((pace.plan(click), pace.divisor()), (DrawPlan::Overlays, 1));
        }
    }

    #[test]
    fn a_device_that_is_known_to_be_slow_draws_its_first_move_small() {
        let mut pace = FramePacer::new(300.0);
        let wheel = FrameState { has_changed: true, has_view_moved: true, ..FrameState::default() };
        assert_eq!(pace.plan(wheel), DrawPlan::Draw { divisor: 3 });
        pace.measure(10.0);
        assert_eq!(pace.plan(wheel), DrawPlan::Draw { divisor: 1 });
    }
}
