//! Which faces of which probes are captured in a frame, under the level's policy.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use jarvig_core::component::ProbeUpdatePolicy;

pub(super) const FACES: u32 = 6;

/// What has happened since the last frame.
#[derive(Clone, Copy, Default)]
pub(in crate::lighting) struct Edits {
    /// Anything that a probe could see has changed. A camera is not such a thing.
    pub world: bool,
    /// A light, the sky or an emission has changed.
    pub lighting: bool,
    /// The user asked for new captures.
    pub command: bool,
}

impl Edits {
    pub(super) fn call_for_capture(self, policy: ProbeUpdatePolicy) -> bool {
        self.command
            || match policy {
                ProbeUpdatePolicy::OnLighting => self.lighting,
                ProbeUpdatePolicy::OnTransform | ProbeUpdatePolicy::TimeSliced => self.world || self.lighting,
                _ => false,
            }
    }
}

/// Faces to capture now. The probe is finished when they include the last.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::lighting) struct Capture {
    pub slot: usize,
    pub faces: Range<u32>,
}

/// Probes go by their slots. There is room for one unfinished capture, so they take turns.
#[derive(Default)]
pub(super) struct Schedule {
    at_once: BTreeSet<usize>,
    waiting: VecDeque<usize>,
    /// The probe that is being captured, and its next face.
    started: Option<(usize, u32)>,
}

impl Schedule {
    /// Asks for a probe's first capture, which is immediate unless all are time-sliced.
    pub fn add(&mut self, slot: usize, policy: ProbeUpdatePolicy) {
        self.remove(slot);
        if policy == ProbeUpdatePolicy::TimeSliced {
            self.waiting.push_back(slot);
        } else {
            self.at_once.insert(slot);
        }
    }

    /// Asks for another capture. One that has started is finished first, so that constant edits still show.
    pub fn renew(&mut self, slot: usize) {
        if !self.at_once.contains(&slot) && !self.waiting.contains(&slot) {
            self.waiting.push_back(slot);
        }
    }

    pub fn remove(&mut self, slot: usize) {
        self.at_once.remove(&slot);
        self.waiting.retain(|&waiting| waiting != slot);
        self.started.take_if(|(started, _)| *started == slot);
    }

    pub fn is_idle(&self) -> bool {
        self.at_once.is_empty() && self.waiting.is_empty() && self.started.is_none()
    }

    /// The captures of this frame.
    pub fn advance(&mut self) -> Vec<Capture> {
        if !self.at_once.is_empty() {
            if let Some((interrupted, _)) = self.started.take() {
                self.renew(interrupted);
            }
            return std::mem::take(&mut self.at_once)
                .into_iter()
                .map(|slot| Capture { slot, faces: 0..FACES })
                .collect();
        }
        let Some((slot, face)) = self.started.take().or_else(|| Some((self.waiting.pop_front()?, 0))) else {
            return Vec::new();
        };
        self.started = Some((slot, face + 1)).filter(|&(_, next)| next < FACES);
        vec![Capture { slot, faces: face..face + 1 }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn face_by_face(slots: &[usize]) -> Vec<Capture> {
        slots.iter().flat_map(|&slot| (0..FACES).map(move |face| Capture { slot, faces: face..face + 1 })).collect()
    }

    fn until_idle(schedule: &mut Schedule) -> Vec<Capture> {
        std::iter::from_fn(|| (!schedule.is_idle()).then(|| schedule.advance())).flatten().collect()
    }

    #[test]
    fn a_first_capture_is_immediate_unless_time_sliced() {
        let mut schedule = Schedule::default();
        schedule.add(3, ProbeUpdatePolicy::Static);
        schedule.renew(3);
        assert_eq!(until_idle(&mut schedule), [Capture { slot: 3, faces: 0..FACES }]);
        schedule.add(3, ProbeUpdatePolicy::TimeSliced);
        assert_eq!(until_idle(&mut schedule), face_by_face(&[3]));
    }

    #[test]
    fn under_constant_edits_probes_take_turns() {
        let mut schedule = Schedule::default();
        let frames = (0..3 * FACES).flat_map(|_| {
            (0..2).for_each(|slot| schedule.renew(slot));
            schedule.advance()
        });
        assert_eq!(frames.collect::<Vec<_>>(), face_by_face(&[0, 1, 0]));
    }

    #[test]
    fn an_interrupted_capture_starts_again_and_a_removed_one_does_not() {
        let mut schedule = Schedule::default();
        schedule.renew(0);
        schedule.advance();
        schedule.add(1, ProbeUpdatePolicy::OnTransform);
        assert_eq!(schedule.advance(), [Capture { slot: 1, faces: 0..FACES }]);
        assert_eq!(schedule.advance(), face_by_face(&[0])[..1]);
        schedule.remove(0);
        assert!(schedule.is_idle());
    }
}
