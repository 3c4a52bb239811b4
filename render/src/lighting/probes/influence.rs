//! Probes for traced light, which needs no capture: only where each one is, and its intensity.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use glam::DVec3;

use super::{FARTHEST_M, LARGEST_INTENSITY, MAX_PROBES, Probes, SceneProbe};
use crate::lighting::uniforms::Probe;

impl Probes {
    /// Whether any probe makes traced light brighter or dimmer.
    pub fn has_gains(&self) -> bool {
        self.probes.iter().any(|probe| probe.fields.intensity != 1.0)
    }

    /// The nearest probes, highest priority first.
    pub fn influences(&self, eye: DVec3) -> Vec<Probe> {
        let gap = |probe: &SceneProbe| probe.position.distance(eye) - probe.fields.radius_m;
        let mut nearest: Vec<_> = self.probes.iter().collect();
        nearest.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        nearest.truncate(MAX_PROBES);
        nearest.sort_by_key(|probe| (Reverse(probe.fields.priority), probe.uuid));
        let uniform = |probe: &SceneProbe| Probe {
            center: (probe.position - eye).clamp_length_max(FARTHEST_M).as_vec3(),
            radius: probe.radius() as f32,
            intensity: probe.fields.intensity.min(LARGEST_INTENSITY),
            rank: probe.fields.priority.cast_unsigned(),
            ..Probe::zeroed()
        };
        nearest.into_iter().map(uniform).collect()
    }
}
