//! When to draw, and how finely. A still picture costs nothing, and a slow device trades detail for speed in motion.

use std::time::Duration;

/// A picture that takes longer than this is drawn smaller while it moves.
const SMOOTH_MS: f64 = 40.0;
const COARSEST: u32 = 3;
/// Changes closer together than this are motion.
const REST_S: f64 = 0.3;

/// What is known at the start of a frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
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
pub enum Plan {
    /// At the full width and height divided by this.
    Draw {
        divisor: u32,
    },
    /// Keep the last picture, and ask again after this long.
    Wait(Duration),
    Rest,
}

pub struct Pace {
    /// What a picture of full size costs.
    full_ms: f64,
    divisor: u32,
    changed_at_s: f64,
    busy_at_s: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { full_ms: 0.0, divisor: 1, changed_at_s: f64::NEG_INFINITY, busy_at_s: f64::NEG_INFINITY }
    }
}

impl Pace {
    /// Takes note of what a picture of full size took.
    pub fn measure(&mut self, full_ms: f64) {
        // One slow frame, such as a probe's capture, does not make a slow device.
        self.full_ms = if self.full_ms == 0.0 { full_ms } else { self.full_ms + (full_ms - self.full_ms) * 0.25 };
    }

    pub fn divisor(&self) -> u32 {
        self.divisor
    }

    pub fn plan(&mut self, now: Moment) -> Plan {
        let is_slow = self.full_ms > SMOOTH_MS;
        if now.has_changed || now.has_input {
            self.busy_at_s = now.time_s;
        }
        if now.has_changed {
            let since_s = now.time_s - std::mem::replace(&mut self.changed_at_s, now.time_s);
            let is_moving = now.is_dragging || since_s < REST_S + self.full_ms / 1000.0;
            let coarse = ((self.full_ms / SMOOTH_MS).sqrt().ceil() as u32).clamp(1, COARSEST);
            self.divisor = if is_moving { coarse } else { 1 };
            return Plan::Draw { divisor: self.divisor };
        }
        if self.divisor == 1 && !now.is_settling {
            return Plan::Rest;
        }
        // The panels share the device, and would stutter behind pictures that merely improve.
        let calm_from_s =
            if self.divisor > 1 && !now.is_dragging { self.changed_at_s } else { self.busy_at_s } + REST_S;
        if is_slow && now.time_s < calm_from_s {
            return Plan::Wait(Duration::from_secs_f64(calm_from_s - now.time_s));
        }
        self.divisor = 1;
        Plan::Draw { divisor: 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace(full_ms: f64) -> Pace {
        let mut pace = Pace::default();
        pace.measure(full_ms);
        pace
    }

    fn dragged(time_s: f64) -> Moment {
        Moment { time_s, has_changed: true, is_dragging: true, has_input: true, is_settling: true }
    }

    #[test]
    fn a_settled_picture_is_not_drawn_again() {
        let mut pace = pace(300.0);
        assert_eq!(pace.plan(Moment { has_changed: true, ..Moment::default() }), Plan::Draw { divisor: 1 });
        assert_eq!(
            pace.plan(Moment { time_s: 1.0, is_settling: true, ..Moment::default() }),
            Plan::Draw { divisor: 1 }
        );
        assert_eq!(pace.plan(Moment { time_s: 2.0, has_input: true, ..Moment::default() }), Plan::Rest);
    }

    #[test]
    fn a_fast_device_always_draws_at_full_size() {
        let mut pace = pace(5.0);
        assert_eq!(pace.plan(dragged(0.0)), Plan::Draw { divisor: 1 });
        assert_eq!(pace.plan(Moment { has_changed: false, ..dragged(0.01) }), Plan::Draw { divisor: 1 });
    }

    #[test]
    fn a_slow_device_draws_smaller_in_motion_and_sharpens_at_rest() {
        let mut pace = pace(300.0);
        assert_eq!(pace.plan(dragged(0.0)), Plan::Draw { divisor: 3 });
        assert!(matches!(pace.plan(Moment { time_s: 0.1, ..Moment::default() }), Plan::Wait(_)));
        assert_eq!(pace.plan(Moment { time_s: 0.4, ..Moment::default() }), Plan::Draw { divisor: 1 });
    }

    #[test]
    fn a_slow_device_lets_the_panels_go_first() {
        let mut pace = pace(300.0);
        let typing = Moment { time_s: 5.0, has_input: true, is_settling: true, ..Moment::default() };
        assert!(matches!(pace.plan(typing), Plan::Wait(_)));
        assert_eq!(pace.plan(Moment { time_s: 5.5, has_input: false, ..typing }), Plan::Draw { divisor: 1 });
    }
}
