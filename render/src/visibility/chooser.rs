//! Chooses between the compute and the hybrid rasteriser, by the GPU's time for real frames.
//!
//! Frames are drawn with the *favourite*. Now and then the camera's view of one frame is drawn with its *rival*: that is
//! a *trial*. The two draw the same picture, so a trial costs only what the rival is slower by.

use jarvig_core::internal::machine::{Machine, Outcome, Row};

use super::rasteriser::Division;

/// The frames before each of a world's first two trials.
const FIRST_REST: u32 = 8;
/// Later trials are too far apart to show in a 99th percentile.
const LEAST_REST: u32 = 512;
const LONGEST_REST: u32 = 16_384;
/// A rival wins by taking less than this share of the time of both the frame before it and the frame after. A card's
/// clock and the scene both drift, so no older time is compared.
const WINNING_SHARE: f64 = 0.9;
/// The scene counts as another once the favourite's time has changed by this factor.
const CHANGE: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// The rival has never drawn.
    Cold,
    /// A trial that does not count, since a driver may still be compiling.
    Rehearsal,
    Resting,
    FirstTrial,
    SecondTrial,
    ThirdTrial,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Event {
    RestIsOver,
    RivalWon,
    RivalLost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    DrawWithRival,
    RestBriefly,
    RestLonger,
    Swap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Refusal {
    InTrial,
    NoTrial,
}

const TABLE: &[Row<State, Event, Effect, Refusal>] = {
    use self::{Effect::*, Event::*, Refusal::*, State::*};
    use Outcome::{Go, Refuse};
    &[
        Row { state: Cold, event: RestIsOver, outcome: Go(Rehearsal, &[DrawWithRival]) },
        Row { state: Cold, event: RivalWon, outcome: Refuse(NoTrial) },
        Row { state: Cold, event: RivalLost, outcome: Refuse(NoTrial) },
        Row { state: Rehearsal, event: RestIsOver, outcome: Refuse(InTrial) },
        Row { state: Rehearsal, event: RivalWon, outcome: Go(Resting, &[RestBriefly]) },
        Row { state: Rehearsal, event: RivalLost, outcome: Go(Resting, &[RestBriefly]) },
        Row { state: Resting, event: RestIsOver, outcome: Go(FirstTrial, &[DrawWithRival]) },
        Row { state: Resting, event: RivalWon, outcome: Refuse(NoTrial) },
        Row { state: Resting, event: RivalLost, outcome: Refuse(NoTrial) },
        Row { state: FirstTrial, event: RestIsOver, outcome: Refuse(InTrial) },
        Row { state: FirstTrial, event: RivalWon, outcome: Go(SecondTrial, &[DrawWithRival]) },
        Row { state: FirstTrial, event: RivalLost, outcome: Go(Resting, &[RestLonger]) },
        Row { state: SecondTrial, event: RestIsOver, outcome: Refuse(InTrial) },
        Row { state: SecondTrial, event: RivalWon, outcome: Go(ThirdTrial, &[DrawWithRival]) },
        Row { state: SecondTrial, event: RivalLost, outcome: Go(Resting, &[RestLonger]) },
        Row { state: ThirdTrial, event: RestIsOver, outcome: Refuse(InTrial) },
        Row { state: ThirdTrial, event: RivalWon, outcome: Go(Resting, &[Swap, RestLonger]) },
        Row { state: ThirdTrial, event: RivalLost, outcome: Go(Resting, &[RestLonger]) },
    ]
};

pub(super) struct Chooser {
    machine: Machine<State, Event, Effect, Refusal>,
    favourite: Division,
    /// In frames: the length of the rest, and how much of it has passed.
    rest: u32,
    rested: u32,
    /// The next frame is a trial.
    tries: bool,
    /// The favourite's latest time, and its time at the last verdict.
    latest_ms: Option<f64>,
    judged_ms: Option<f64>,
    /// The time of a trial that waits for the frame after it.
    rival_ms: Option<f64>,
}

impl Chooser {
    pub fn new(favourite: Division) -> Self {
        Self {
            machine: Machine::new(TABLE, State::Cold),
            favourite,
            rest: FIRST_REST,
            rested: 0,
            tries: false,
            latest_ms: None,
            judged_ms: None,
            rival_ms: None,
        }
    }

    pub fn favourite(&self) -> Division {
        self.favourite
    }

    fn rival(&self) -> Division {
        if self.favourite == Division::Compute { Division::Hybrid } else { Division::Compute }
    }

    /// What the camera draws this frame with. A trial is put off until `is_ready` says that its pipelines are.
    pub fn next_frame(&mut self, is_ready: impl FnOnce() -> bool) -> Division {
        if self.rested >= self.rest && self.machine.allows(Event::RestIsOver).is_ok() && is_ready() {
            self.fire(Event::RestIsOver);
        }
        if std::mem::take(&mut self.tries) { self.rival() } else { self.favourite }
    }

    /// Takes the time of each frame, in their order. Without times there is never a trial.
    pub fn take_time(&mut self, division: Division, ms: f64) {
        if division != self.favourite {
            // Just after a swap, this is a late frame of the old favourite.
            self.rival_ms = self.machine.allows(Event::RivalWon).is_ok().then_some(ms);
            return;
        }
        self.rested = self.rested.saturating_add(1);
        let before_ms = self.latest_ms.replace(ms).unwrap_or(ms);
        if let Some(rival_ms) = self.rival_ms.take() {
            self.judged_ms = Some(ms);
            let has_won = rival_ms < WINNING_SHARE * before_ms.min(ms);
            self.fire(if has_won { Event::RivalWon } else { Event::RivalLost });
        } else if self.judged_ms.is_some_and(|judged_ms| ms.max(judged_ms) > CHANGE * ms.min(judged_ms)) {
            self.rest = self.rest.min(LEAST_REST);
        }
    }

    fn fire(&mut self, event: Event) {
        for effect in self.machine.fire(event).unwrap_or_default() {
            match effect {
                Effect::DrawWithRival => self.tries = true,
                Effect::RestBriefly => (self.rest, self.rested) = (FIRST_REST, 0),
                Effect::RestLonger => (self.rest, self.rested) = ((2 * self.rest).clamp(LEAST_REST, LONGEST_REST), 0),
                Effect::Swap => (self.favourite, self.latest_ms, self.judged_ms) = (self.rival(), None, None),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::Division::{Compute, Hybrid};
    use super::*;

    /// What each frame is drawn with, on a card whose times come two frames late. `times` gives compute's and hybrid's.
    fn drawn(frames: usize, times: impl Fn(usize) -> [f64; 2]) -> Vec<Division> {
        let mut chooser = Chooser::new(Compute);
        let mut in_flight = VecDeque::new();
        let draw = |frame| {
            if in_flight.len() == 2
                && let Some((division, ms)) = in_flight.pop_front()
            {
                chooser.take_time(division, ms);
            }
            let division = chooser.next_frame(|| true);
            in_flight.push_back((division, times(frame)[division as usize]));
            division
        };
        (0..frames).map(draw).collect()
    }

    fn count(frames: &[Division], division: Division) -> usize {
        frames.iter().filter(|&&drawn| drawn == division).count()
    }

    #[test]
    fn every_state_has_one_row_for_every_event() {
        for row in TABLE {
            for event in [Event::RestIsOver, Event::RivalWon, Event::RivalLost] {
                let Outcome::Go(next, _) = row.outcome else { continue };
                assert_eq!(TABLE.iter().filter(|row| (row.state, row.event) == (next, event)).count(), 1);
            }
        }
    }

    #[test]
    fn a_slow_rival_draws_two_early_frames_and_then_ever_fewer() {
        let frames = drawn(20_000, |_| [0.3, 10.0]);
        assert_eq!([&frames[..30], &frames[30..500], &frames[500..]].map(|part| count(part, Hybrid)), [2, 0, 5]);
    }

    #[test]
    fn a_fast_rival_takes_over_within_forty_frames_though_its_first_frame_is_slow() {
        let frames = drawn(500, |frame| [1.0, if frame < 12 { 90.0 } else { 0.7 }]);
        assert_eq!(count(&frames[40..], Compute), 0);
    }

    #[test]
    fn neither_a_small_lead_nor_a_drifting_clock_nor_one_lucky_frame_changes_the_choice() {
        let small_lead = drawn(5000, |_| [1.0, 0.93]);
        let drifting = drawn(5000, |frame| [0.8_f64.powi(frame as i32 % 100); 2]);
        let lucky = drawn(5000, |frame| [1.0, if frame < 24 { 0.1 } else { 2.0 }]);
        for frames in [small_lead, drifting, lucky] {
            assert!(count(&frames, Hybrid) < 16, "{}", count(&frames, Hybrid));
        }
    }

    #[test]
    fn another_scene_is_tried_soon_however_long_the_rest_had_become() {
        let frames = drawn(19_000, |frame| if frame < 17_000 { [0.3, 1.0] } else { [3.0, 1.0] });
        assert_eq!(count(&frames[17_030..], Hybrid), 19_000 - 17_030 - 1);
    }

    #[test]
    fn a_scene_that_never_stops_changing_gets_at_most_one_trial_in_512_frames() {
        let frames = drawn(9000, |frame| [1.0, 5.0].map(|ms| ms * (1 + frame / 7 % 5) as f64));
        assert!(frames[30..].windows(512).all(|frames| count(frames, Hybrid) <= 1));
    }

    #[test]
    fn there_is_no_trial_without_times_or_pipelines() {
        let mut chooser = Chooser::new(Compute);
        assert!((0..99).all(|_| chooser.next_frame(|| true) == Compute));
        (0..99).for_each(|_| chooser.take_time(Compute, 1.0));
        assert_eq!([false, true].map(|is_ready| chooser.next_frame(|| is_ready)), [Compute, Hybrid]);
    }
}
