//! Where the input of a window's player comes from: its devices, or a script.

use glam::DVec2;

use super::{DeviceEvent, InputScript, Mapper};
use crate::content::input::{InputMap, LOOK};
use crate::world::input::Input;

pub(super) struct InputSource {
    /// With a script, the devices still capture and free the pointer.
    pub mapper: Mapper,
    pub script: Option<InputScript>,
    /// Whether no step takes input for now. Presses and movements then do not build up.
    is_idle: bool,
}

impl InputSource {
    pub fn new(map: InputMap) -> Self {
        Self { mapper: Mapper::new(map), script: None, is_idle: false }
    }

    pub fn event(&mut self, event: DeviceEvent) {
        self.mapper.event(event);
        self.set_idle(self.is_idle);
    }

    pub fn set_idle(&mut self, is_idle: bool) {
        self.is_idle = is_idle;
        if is_idle {
            self.mapper.forget_unseen();
        }
    }

    /// The input of the next step. Call it once for each step.
    pub fn latch(&mut self) -> Input {
        let from_devices = self.mapper.latch();
        self.script.as_mut().map_or(from_devices, InputScript::latch)
    }

    /// The `Look` that has built up once this fraction of the next step has passed.
    pub fn unseen_look(&self, fraction: f64) -> DVec2 {
        match &self.script {
            _ if self.is_idle => DVec2::ZERO,
            Some(script) => script.peek().vector(LOOK) * fraction,
            None => self.mapper.unseen_look(fraction),
        }
    }
}
