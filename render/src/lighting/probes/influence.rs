//! Probes for traced light, which needs no capture: only where each one is, and its intensity.

use glam::DVec3;

use super::{Probes, nearest};
use crate::lighting::uniforms::Probe;

impl Probes {
    /// Whether any probe makes traced light brighter or dimmer.
    pub fn has_gains(&self) -> bool {
        self.probes.iter().any(|probe| probe.fields.intensity != 1.0)
    }

    /// The nearest probes, highest priority first.
    pub fn influences(&self, eye: DVec3) -> Vec<Probe> {
        let mut chosen = nearest(&self.probes, eye);
        chosen.sort_by_key(|probe| probe.order());
        chosen.into_iter().map(|probe| probe.uniform(eye)).collect()
    }
}
