//! A world's reflection probes: which have a slot, when they are captured, and what shading is told of them.

mod bake;
mod schedule;

use std::f32::consts::FRAC_PI_2;

use glam::DVec3;
use jarvig_core::component::{ProbeUpdatePolicy, ReflectionProbe};
use jarvig_core::{EntityUuid, RenderSceneSnapshot};

use self::bake::{Baking, Store};
pub(super) use self::schedule::{Capture, Edits};
use self::schedule::{FACES, Schedule};
use super::Samplers;
use super::shadows::{Ball, facing};
use super::uniforms::{Probe, Sky};
use crate::error::Result;
use crate::gpu::{Gpu, Image, Recorder};
use crate::visibility::{Rect, View};

/// Also in frame.glsl. Of more than this, those nearest the camera are used.
pub(super) const MAX_PROBES: usize = 32;
const NEAR_M: f32 = 0.05;
/// The right, down and forward axes of the views whose mirror images are a cube map's faces.
const FACE_AXES: [[DVec3; 3]; FACES as usize] = [
    [DVec3::Z, DVec3::NEG_Y, DVec3::X],
    [DVec3::NEG_Z, DVec3::NEG_Y, DVec3::NEG_X],
    [DVec3::NEG_X, DVec3::Z, DVec3::Y],
    [DVec3::NEG_X, DVec3::NEG_Z, DVec3::NEG_Y],
    [DVec3::NEG_X, DVec3::NEG_Y, DVec3::Z],
    [DVec3::X, DVec3::NEG_Y, DVec3::NEG_Z],
];

#[derive(Clone, PartialEq)]
struct SceneProbe {
    uuid: EntityUuid,
    position: DVec3,
    fields: ReflectionProbe,
}

/// Where, and how finely, a probe was captured. It may since have changed.
#[derive(Clone, Copy)]
struct Taken {
    position: DVec3,
    resolution: u32,
}

struct Resident {
    probe: SceneProbe,
    finished: Option<Taken>,
    started: Option<Taken>,
    /// The level was still loading when it was first captured, so that capture will not count.
    provisional: bool,
}

pub(super) struct Probes {
    /// All that are enabled and could have an effect.
    probes: Vec<SceneProbe>,
    slots: [Option<Resident>; MAX_PROBES],
    schedule: Schedule,
    store: Store,
}

/// What the probes must know of a frame.
pub(super) struct Circumstances {
    pub edits: Edits,
    pub policy: ProbeUpdatePolicy,
    pub eye: DVec3,
    pub loading: bool,
}

impl Probes {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            probes: Vec::new(),
            slots: Default::default(),
            schedule: Schedule::default(),
            store: Store::new(gpu, 0, 0)?,
        })
    }

    /// Returns whether any probe changed.
    pub fn read(&mut self, snapshot: &RenderSceneSnapshot) -> bool {
        let mut probes: Vec<_> = snapshot
            .probes()
            .filter(|found| found.value.enabled && found.value.radius_m > 0.0 && found.value.intensity > 0.0)
            .filter_map(|found| {
                Some(SceneProbe {
                    uuid: snapshot.uuid(found.slot)?,
                    position: found.pose.position,
                    fields: found.value.clone(),
                })
            })
            .collect();
        probes.sort_by_key(|probe| probe.uuid);
        if probes.len() > MAX_PROBES && self.probes.len() <= MAX_PROBES {
            let count = probes.len();
            tracing::warn!("the level has {count} reflection probes, and only the {MAX_PROBES} nearest are used");
        }
        std::mem::replace(&mut self.probes, probes) != self.probes
    }

    /// Gives out the slots, and schedules captures.
    pub fn plan(&mut self, rec: &mut Recorder, now: &Circumstances) -> Result<()> {
        let side = self.probes.iter().map(|probe| probe.fields.resolution).max();
        if side != self.has_any().then(|| self.store.side()) {
            self.store = Store::new(rec.gpu(), side.unwrap_or(0), side.is_some().into())?;
            self.store.clear(rec);
            (self.slots, self.schedule) = Default::default();
        }
        let mut chosen: Vec<_> = self.probes.iter().collect();
        if chosen.len() > MAX_PROBES {
            let gap = |probe: &SceneProbe| probe.position.distance(now.eye) - probe.fields.radius_m;
            chosen.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            chosen.truncate(MAX_PROBES);
        }

        for (index, slot) in self.slots.iter_mut().enumerate() {
            let Some(resident) = slot else { continue };
            let Some(probe) = chosen.extract_if(.., |probe| probe.uuid == resident.probe.uuid).next() else {
                *slot = None;
                self.schedule.remove(index);
                continue;
            };
            if resident.provisional && !now.loading {
                resident.provisional = false;
                self.schedule.add(index, now.policy);
            } else if now.edits.call_for_capture(now.policy)
                || probe.fields.resolution != resident.probe.fields.resolution
            {
                self.schedule.renew(index);
            }
            resident.probe.clone_from(probe);
        }
        let vacant = self.slots.iter_mut().enumerate().filter(|(_, slot)| slot.is_none());
        for ((index, slot), probe) in vacant.zip(chosen) {
            *slot = Some(Resident { probe: probe.clone(), finished: None, started: None, provisional: now.loading });
            self.schedule.add(index, now.policy);
        }
        self.store.grow(rec, self.slots.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1))
    }

    pub fn has_any(&self) -> bool {
        self.slots.iter().any(Option::is_some)
    }

    pub fn is_idle(&self) -> bool {
        self.schedule.is_idle()
    }

    pub fn captures(&mut self) -> Vec<Capture> {
        self.schedule.advance()
    }

    /// The probe's reach, and the views of a capture's faces. They are to be shaded into [`Self::capture_image`].
    pub fn begin(&mut self, capture: &Capture) -> (Ball, Vec<View>) {
        let Resident { probe, started, .. } = self.slots[capture.slot].as_mut().expect("only residents are scheduled");
        started.take_if(|_| capture.faces.start == 0);
        let Taken { position, resolution } =
            *started.get_or_insert(Taken { position: probe.position, resolution: probe.fields.resolution });
        let view = |face: u32| {
            let rect = Rect { x: face * resolution, y: 0, width: resolution, height: resolution };
            View::perspective(position, facing(FACE_AXES[face as usize]), FRAC_PI_2, NEAR_M, rect)
        };
        (Ball { center: position, radius: probe.fields.radius_m }, capture.faces.clone().map(view).collect())
    }

    pub fn capture_image(&self) -> &Image {
        &self.store.capture
    }

    /// After the last face, puts the capture to use. Returns whether it did.
    pub fn end(&mut self, rec: &mut Recorder, samplers: &Samplers, capture: &Capture, sky: Sky) -> Result<bool> {
        let resident = self.slots[capture.slot].as_mut().expect("only residents are scheduled");
        let Some(taken) = resident.started.take_if(|_| capture.faces.end == FACES) else { return Ok(false) };
        resident.finished = Some(taken);
        let radius = resident.probe.fields.radius_m.min(1e5) as f32;
        self.store.bake(
            rec,
            samplers,
            Baking { slot: capture.slot as u32, resolution: taken.resolution, radius, sky },
        )?;
        Ok(true)
    }

    /// The captured probes as a view at `eye` sees them, highest priority first.
    pub fn uniforms(&self, eye: DVec3) -> Vec<Probe> {
        let captured = self.slots.iter().enumerate().filter_map(|(slot, resident)| {
            resident.as_ref().and_then(|resident| Some((slot, &resident.probe, resident.finished?)))
        });
        let mut captured: Vec<_> = captured.collect();
        captured.sort_by_key(|(_, probe, _)| (std::cmp::Reverse(probe.fields.priority), probe.uuid));
        let uniform = |(slot, probe, taken): (usize, &SceneProbe, Taken)| {
            let [first_level, last_level] = self.store.levels(taken.resolution).map(|level| level as f32);
            Probe {
                center: (probe.position - eye).as_vec3(),
                radius: probe.fields.radius_m as f32,
                captured_at: (taken.position - eye).as_vec3(),
                intensity: probe.fields.intensity,
                slot: slot as u32,
                rank: probe.fields.priority.cast_unsigned(),
                first_level,
                last_level,
            }
        };
        captured.into_iter().map(uniform).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.store.bytes()
    }

    pub fn bind(&self, rec: &mut Recorder, samplers: &Samplers) {
        self.store.bind(rec, &samplers.linear);
    }
}
