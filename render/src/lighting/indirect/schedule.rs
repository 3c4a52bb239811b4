//! What each frame keeps of the paths of earlier ones.
//!
//! A cell has a recent sum of paths and an older one. When the light changes, the recent sum is *retired*: it joins the
//! older one, which then fades to nothing. So a path is gone at most two fades after a change that spoilt it.
//!
//! The recent sum is also retired when the picture comes to rest. From there the paths are the same every time, which
//! makes the settled picture repeatable.

use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};

/// A fade of spoilt light takes this many frames. If they come slowly it takes this time, but no fewer frames than the
/// least, which would be too noisy.
const FADE_FRAMES: f32 = 24.0;
const FADE_TIME: Duration = Duration::from_millis(450);
const LEAST_FADE_FRAMES: f32 = 8.0;
/// The paths from each cell of a settled picture, and the most that a moving one keeps.
const SETTLED_PATHS: u32 = 64;
/// A picture is at rest after this many frames with no change. Fewer also pass between two steps of a game.
const QUIET_FRAMES: u32 = 3;
/// A draft follows paths from one row in four.
const DRAFT_SKIPPED_ROWS: u32 = 3;

const NO_HISTORY: u32 = 0;
const IN_PLACE: u32 = 1;
const REPROJECTED: u32 = 2;

/// `Step` in paths.comp.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Step {
    pub frame_number: u32,
    history: u32,
    retires_recent: u32,
    older_kept: f32,
    most_samples: f32,
    skipped_rows: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// If not, only the settled picture matters.
    pub is_watched: bool,
    pub is_draft: bool,
}

#[derive(Default)]
pub(super) struct Schedule {
    has_history: bool,
    /// What is left of the older sum, from 1 down to 0.
    older_left: f32,
    is_older_spoilt: bool,
    is_recent_spoilt: bool,
    quiet_frames: u32,
    /// How many paths the recent sum has had since the picture came to rest.
    paths_at_rest: Option<u32>,
    moving_frames: u32,
    last_frame: Option<Instant>,
}

impl Schedule {
    pub fn camera_moved(&mut self) {
        self.quiet_frames = 0;
        self.paths_at_rest = None;
    }

    pub fn light_changed(&mut self) {
        self.camera_moved();
        self.is_recent_spoilt = true;
        self.is_older_spoilt = self.older_left > 0.0;
    }

    pub fn has_converged(&self) -> bool {
        self.paths_at_rest == Some(SETTLED_PATHS)
    }

    pub fn next(&mut self, pace: Pace, camera_has_moved: bool) -> Step {
        let now = Instant::now();
        let elapsed = self.last_frame.replace(now).map_or(Duration::ZERO, |last| now - last);
        self.next_after(elapsed, pace, camera_has_moved)
    }

    fn next_after(&mut self, elapsed: Duration, pace: Pace, camera_has_moved: bool) -> Step {
        if !pace.is_watched && self.paths_at_rest.is_none() {
            *self = Self { paths_at_rest: Some(0), ..Self::default() };
        }
        // Spoilt light that is half gone is left to go, since retiring more would either delay that or be abrupt.
        let may_retire = !self.is_older_spoilt || self.older_left >= 0.5;
        let comes_to_rest = self.paths_at_rest.is_none() && self.quiet_frames >= QUIET_FRAMES && may_retire;
        let retires = comes_to_rest || (self.is_recent_spoilt && self.older_left == 0.0);
        if retires {
            if !self.is_older_spoilt {
                self.older_left = 1.0;
            }
            self.is_older_spoilt |= std::mem::take(&mut self.is_recent_spoilt);
        }
        if comes_to_rest {
            self.paths_at_rest = Some(0);
        }

        let hurried = elapsed.div_duration_f32(FADE_TIME).clamp(1.0 / FADE_FRAMES, 1.0 / LEAST_FADE_FRAMES);
        let fading = if self.is_older_spoilt { hurried } else { 1.0 / SETTLED_PATHS as f32 };
        let before = self.older_left;
        self.older_left = if before > 1.01 * fading { before - fading } else { 0.0 };
        self.is_older_spoilt &= self.older_left > 0.0;

        self.quiet_frames += 1;
        self.moving_frames = self.moving_frames.wrapping_add(1);
        let at_rest = self.paths_at_rest;
        self.paths_at_rest = at_rest.map(|paths| paths + 1);
        Step {
            frame_number: at_rest.unwrap_or(self.moving_frames.wrapping_add(SETTLED_PATHS)),
            history: match (std::mem::replace(&mut self.has_history, true), at_rest) {
                (false, _) => NO_HISTORY,
                (true, Some(_)) if !camera_has_moved => IN_PLACE,
                (true, _) => REPROJECTED,
            },
            retires_recent: retires.into(),
            older_kept: if self.older_left > 0.0 { self.older_left / before } else { 0.0 },
            most_samples: SETTLED_PATHS as f32,
            skipped_rows: if pace.is_draft && at_rest.is_none() { DRAFT_SKIPPED_ROWS } else { 0 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WATCHED: Pace = Pace { is_watched: true, is_draft: false };

    /// A cell, as the weight of each frame's path in its two sums.
    #[derive(Default)]
    struct Cell {
        schedule: Schedule,
        recent: Vec<(usize, u32)>,
        older: Vec<(usize, f32)>,
    }

    impl Cell {
        fn draw(&mut self, frame: usize, elapsed: Duration) {
            let step = self.schedule.next_after(elapsed, WATCHED, false);
            if step.retires_recent != 0 {
                self.older.extend(self.recent.drain(..).map(|(frame, _)| (frame, 1.0)));
            }
            self.older.iter_mut().for_each(|(_, weight)| *weight *= step.older_kept);
            self.older.retain(|&(_, weight)| weight > 0.0);
            self.recent.push((frame, step.frame_number));
        }

        fn oldest(&self) -> usize {
            self.older.first().map_or(self.recent[0].0, |&(frame, _)| frame)
        }
    }

    #[test]
    fn no_path_outlives_a_change_by_a_second_whatever_else_happens() {
        for rate in [30, 60] {
            for (light_period, camera_period) in (1..80).flat_map(|light| [1, 2, 5, 9, 70].map(|it| (light, it))) {
                let mut cell = Cell::default();
                for frame in 0..300 {
                    if frame % light_period == 0 {
                        cell.schedule.light_changed();
                    } else if frame % camera_period == 0 {
                        cell.schedule.camera_moved();
                    }
                    if !cell.schedule.has_converged() {
                        cell.draw(frame, Duration::from_secs(1) / rate);
                    }
                    let spoilt_before = frame.saturating_sub(rate as usize) / light_period * light_period;
                    assert!(cell.oldest() >= spoilt_before, "{light_period}, {camera_period}, frame {frame}");
                }
            }
        }
    }

    #[test]
    fn a_converged_cell_holds_the_same_paths_whatever_came_before() {
        for busy_frames in 0..60 {
            let mut cell = Cell::default();
            let mut frame = 0;
            while frame < busy_frames || !cell.schedule.has_converged() {
                if frame < busy_frames && frame % 7 != 6 {
                    cell.schedule.light_changed();
                }
                cell.draw(frame, Duration::ZERO);
                frame += 1;
                assert!(frame < busy_frames + 90);
            }
            assert!(cell.older.is_empty());
            assert!(cell.recent.iter().map(|&(_, number)| number).eq(0..SETTLED_PATHS));
        }
    }
}
