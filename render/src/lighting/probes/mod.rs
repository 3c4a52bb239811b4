//! A world's reflection probes.
//!
//! [`Probes`] chooses at most [`MAX_PROBES`] of the level's probes, and gives each one a cube of a cube array. The
//! [`Schedule`] says which faces to capture in each frame, under the level's update policy. When a capture is complete,
//! [`ProbeStorage`] bakes it into prefiltered radiance and a grid of irradiance.
//!
//! This module does not draw or shade the faces: the caller does, between [`Probes::begin`] and [`Probes::end`].
//! Captures are never saved.

mod bake;
mod influence;
mod schedule;

use std::f32::consts::FRAC_PI_2;

use std::cmp::Reverse;

use glam::{DVec3, Vec3};
use jarvig_core::component::{ProbeUpdatePolicy, ReflectionProbe};
use jarvig_core::{EntityUuid, RenderSceneSnapshot};

use self::bake::{BakeInputs, ProbeStorage};
pub(super) use self::schedule::{Capture, SceneEdits};
use self::schedule::{FACES, Schedule};
use super::Samplers;
use super::shadows::{Sphere, rotation_from_axes};
use super::uniforms::Probe;
use crate::error::Result;
use crate::gpu::{Gpu, Image, Recorder};
use crate::scene::drawable_position;
use crate::sky::Gradient;
use crate::visibility::{Rect, View};

/// Also in frame.glsl. If a level has more probes, those nearest the camera are used.
pub(super) const MAX_PROBES: usize = 32;
// ambient.glsl has one bit of a `uint` for each probe.
const _: () = assert!(MAX_PROBES <= 32);
const NEAR_M: f32 = 0.05;
/// Keep the squares and products of a probe's numbers finite.
const FARTHEST_M: f64 = 1e15;
const RADIUS_RANGE_M: [f64; 2] = [1e-6, 1e14];
const LARGEST_INTENSITY: f32 = 1e12;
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

impl SceneProbe {
    fn radius(&self) -> f64 {
        self.fields.radius_m.clamp(RADIUS_RANGE_M[0], RADIUS_RANGE_M[1])
    }

    /// Shaders take probes in this order.
    fn order(&self) -> (Reverse<i32>, EntityUuid) {
        (Reverse(self.fields.priority), self.uuid)
    }

    /// Its uniform, but for what comes from a capture.
    fn uniform(&self, eye: DVec3) -> Probe {
        Probe {
            center: offset_from(eye, self.position),
            radius: self.radius() as f32,
            intensity: self.fields.intensity.min(LARGEST_INTENSITY),
            rank: self.fields.priority.cast_unsigned(),
            ..bytemuck::Zeroable::zeroed()
        }
    }
}

fn offset_from(eye: DVec3, position: DVec3) -> Vec3 {
    (position - eye).clamp_length_max(FARTHEST_M).as_vec3()
}

/// The probes that are used.
fn nearest(probes: &[SceneProbe], eye: DVec3) -> Vec<&SceneProbe> {
    let mut chosen: Vec<_> = probes.iter().collect();
    if chosen.len() > MAX_PROBES {
        let gap = |probe: &SceneProbe| probe.position.distance(eye) - probe.radius();
        chosen.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        chosen.truncate(MAX_PROBES);
    }
    chosen
}

/// The position and resolution of a capture. The probe may have changed since.
#[derive(Clone, Copy)]
struct CapturePose {
    position: DVec3,
    resolution: u32,
}

struct ActiveProbe {
    probe: SceneProbe,
    finished: Option<CapturePose>,
    started: Option<CapturePose>,
    /// The level was still loading at the first capture, so the probe is captured again once it has loaded.
    provisional: bool,
}

pub(super) struct Probes {
    /// Every probe that is enabled and could have an effect.
    probes: Vec<SceneProbe>,
    /// The probes in use, by the index of their cube.
    active_probes: [Option<ActiveProbe>; MAX_PROBES],
    schedule: Schedule,
    storage: ProbeStorage,
}

/// The facts about a frame that decide which probes are used and captured.
pub(super) struct ProbeInputs {
    pub edits: SceneEdits,
    pub policy: ProbeUpdatePolicy,
    pub eye: DVec3,
    pub loading: bool,
}

impl Probes {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            probes: Vec::new(),
            active_probes: Default::default(),
            schedule: Schedule::default(),
            storage: ProbeStorage::new(gpu, 0, 0)?,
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
                    position: drawable_position(found.pose.position),
                    fields: found.value.clone(),
                })
            })
            .collect();
        probes.sort_by_key(|probe| probe.uuid);
        if probes.len() > MAX_PROBES && self.probes.len() <= MAX_PROBES {
            let count = probes.len();
            tracing::warn!("the level has {count} reflection probes, and only the {MAX_PROBES} nearest are used");
        }
        let changed = probes != self.probes;
        self.probes = probes;
        changed
    }

    /// Assigns the cubes, and schedules captures.
    pub fn plan(&mut self, rec: &mut Recorder, inputs: &ProbeInputs) -> Result<()> {
        let side = self.probes.iter().map(|probe| probe.fields.resolution).max();
        if side != self.has_any().then(|| self.storage.side()) {
            self.storage = ProbeStorage::new(rec.gpu(), side.unwrap_or(0), side.is_some().into())?;
            self.storage.clear(rec);
            self.active_probes = Default::default();
            self.schedule = Schedule::default();
        }
        let mut chosen = nearest(&self.probes, inputs.eye);

        for (index, entry) in self.active_probes.iter_mut().enumerate() {
            let Some(active) = entry else { continue };
            let Some(probe) = chosen.extract_if(.., |probe| probe.uuid == active.probe.uuid).next() else {
                *entry = None;
                self.schedule.remove(index);
                continue;
            };
            if active.provisional && !inputs.loading {
                active.provisional = false;
                self.schedule.add(index, inputs.policy);
            } else if inputs.edits.need_capture(inputs.policy)
                || probe.fields.resolution != active.probe.fields.resolution
            {
                self.schedule.recapture(index);
            }
            active.probe.clone_from(probe);
        }
        let vacant = self.active_probes.iter_mut().enumerate().filter(|(_, entry)| entry.is_none());
        for ((index, entry), probe) in vacant.zip(chosen) {
            *entry =
                Some(ActiveProbe { probe: probe.clone(), finished: None, started: None, provisional: inputs.loading });
            self.schedule.add(index, inputs.policy);
        }
        self.storage.grow(rec, self.active_probes.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1))
    }

    pub fn has_any(&self) -> bool {
        self.active_probes.iter().any(Option::is_some)
    }

    pub fn is_idle(&self) -> bool {
        self.schedule.is_idle()
    }

    pub fn captures(&mut self) -> Vec<Capture> {
        self.schedule.advance()
    }

    /// Returns the probe's sphere of influence, and the views of the faces to shade into [`Self::capture_image`].
    pub fn begin(&mut self, capture: &Capture) -> (Sphere, Vec<View>) {
        let ActiveProbe { probe, started, .. } =
            self.active_probes[capture.cube].as_mut().expect("only active probes are scheduled");
        if capture.faces.start == 0 {
            *started = None;
        }
        let CapturePose { position, resolution } =
            *started.get_or_insert(CapturePose { position: probe.position, resolution: probe.fields.resolution });
        let view = |face: u32| {
            let rect = Rect { x: face * resolution, y: 0, width: resolution, height: resolution };
            View::perspective(position, rotation_from_axes(FACE_AXES[face as usize]), FRAC_PI_2, NEAR_M, rect)
        };
        (Sphere { center: position, radius: probe.radius() }, capture.faces.clone().map(view).collect())
    }

    pub fn capture_image(&self) -> &Image {
        &self.storage.capture
    }

    /// Bakes the capture if this was its last face. Returns whether it did.
    pub fn end(&mut self, rec: &mut Recorder, samplers: &Samplers, capture: &Capture, sky: Gradient) -> Result<bool> {
        let active = self.active_probes[capture.cube].as_mut().expect("only active probes are scheduled");
        let Some(pose) = active.started.take_if(|_| capture.faces.end == FACES) else { return Ok(false) };
        active.finished = Some(pose);
        let radius = active.probe.radius().min(1e5) as f32;
        self.storage.bake(
            rec,
            samplers,
            BakeInputs { cube: capture.cube as u32, resolution: pose.resolution, radius, sky },
        )?;
        Ok(true)
    }

    /// The captured probes as a view at `eye` sees them, highest priority first.
    pub fn uniforms(&self, eye: DVec3) -> Vec<Probe> {
        let captured = self.active_probes.iter().enumerate().filter_map(|(cube, active)| {
            active.as_ref().and_then(|active| Some((cube, &active.probe, active.finished?)))
        });
        let mut captured: Vec<_> = captured.collect();
        captured.sort_by_key(|(_, probe, _)| probe.order());
        let uniform = |(cube, probe, pose): (usize, &SceneProbe, CapturePose)| {
            let [first_level, last_level] = self.storage.levels(pose.resolution).map(|level| level as f32);
            let captured_at = offset_from(eye, pose.position);
            Probe { captured_at, cube: cube as u32, first_level, last_level, ..probe.uniform(eye) }
        };
        captured.into_iter().map(uniform).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.storage.bytes()
    }

    pub fn bind(&self, rec: &mut Recorder, samplers: &Samplers) {
        self.storage.bind(rec, &samplers.linear);
    }
}
