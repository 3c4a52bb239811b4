//! Which faces of which probes are captured in a frame, under the level's policy.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use jarvig_core::component::ProbeUpdatePolicy;

pub(super) const FACES: u32 = 6;

/// What has happened since the last frame.
#[derive(Clone, Copy, Default)]
pub(in crate::lighting) struct SceneEdits {
    /// Something that a probe could see has changed. Moving a camera does not count.
    pub world: bool,
    /// A light, the sky or an emission has changed.
    pub lighting: bool,
    /// The user asked for new captures.
    pub command: bool,
}

impl SceneEdits {
    pub(super) fn need_capture(self, policy: ProbeUpdatePolicy) -> bool {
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
    pub cube: usize,
    pub faces: Range<u32>,
}

/// The queue of captures, by cube index. There is one image for an unfinished capture, so probes take turns.
#[derive(Default)]
pub(super) struct Schedule {
    at_once: BTreeSet<usize>,
    waiting: VecDeque<usize>,
    /// The probe that is being captured, and its next face.
    started: Option<(usize, u32)>,
}

impl Schedule {
    /// Asks for a probe's first capture, which is immediate unless all are time-sliced.
    pub fn add(&mut self, cube: usize, policy: ProbeUpdatePolicy) {
        self.remove(cube);
        if policy == ProbeUpdatePolicy::TimeSliced {
            self.waiting.push_back(cube);
        } else {
            self.at_once.insert(cube);
        }
    }

    /// Asks for another capture. One that has started is finished first, so that constant edits still show.
    pub fn recapture(&mut self, cube: usize) {
        if !self.at_once.contains(&cube) && !self.waiting.contains(&cube) {
            self.waiting.push_back(cube);
        }
    }

    pub fn remove(&mut self, cube: usize) {
        self.at_once.remove(&cube);
        self.waiting.retain(|&waiting| waiting != cube);
        if self.started.is_some_and(|(started, _)| started == cube) {
            self.started = None;
        }
    }

    pub fn is_idle(&self) -> bool {
        self.at_once.is_empty() && self.waiting.is_empty() && self.started.is_none()
    }

    /// The captures of this frame.
    pub fn advance(&mut self) -> Vec<Capture> {
        if !self.at_once.is_empty() {
            if let Some((interrupted, _)) = self.started.take() {
                self.recapture(interrupted);
            }
            return std::mem::take(&mut self.at_once)
                .into_iter()
                .map(|cube| Capture { cube, faces: 0..FACES })
                .collect();
        }
        let Some((cube, face)) = self.started.take().or_else(|| Some((self.waiting.pop_front()?, 0))) else {
            return Vec::new();
        };
        if face + 1 < FACES {
            self.started = Some((cube, face + 1));
        }
        vec![Capture { cube, faces: face..face + 1 }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn face_by_face(cubes: &[usize]) -> Vec<Capture> {
        cubes.iter().flat_map(|&cube| (0..FACES).map(move |face| Capture { cube, faces: face..face + 1 })).collect()
    }

    fn until_idle(schedule: &mut Schedule) -> Vec<Capture> {
        std::iter::from_fn(|| (!schedule.is_idle()).then(|| schedule.advance())).flatten().collect()
    }

    #[test]
    fn a_first_capture_is_immediate_unless_time_sliced() {
        let mut schedule = Schedule::default();
        schedule.add(3, ProbeUpdatePolicy::Static);
        schedule.recapture(3);
        assert_eq!(until_idle(&mut schedule), [Capture { cube: 3, faces: 0..FACES }]);
        schedule.add(3, ProbeUpdatePolicy::TimeSliced);
        assert_eq!(until_idle(&mut schedule), face_by_face(&[3]));
    }

    #[test]
    fn under_constant_edits_probes_take_turns() {
        let mut schedule = Schedule::default();
        let frames = (0..3 * FACES).flat_map(|_| {
            (0..2).for_each(|cube| schedule.recapture(cube));
            schedule.advance()
        });
        assert_eq!(frames.collect::<Vec<_>>(), face_by_face(&[0, 1, 0]));
    }

    #[test]
    fn an_interrupted_capture_starts_again_and_a_removed_one_does_not() {
        let mut schedule = Schedule::default();
        schedule.recapture(0);
        schedule.advance();
        schedule.add(1, ProbeUpdatePolicy::OnTransform);
        assert_eq!(schedule.advance(), [Capture { cube: 1, faces: 0..FACES }]);
        assert_eq!(schedule.advance(), face_by_face(&[0])[..1]);
        schedule.remove(0);
        assert!(schedule.is_idle());
    }
}
