//! The driver of [`AUTOSAVE_TABLE`](super::tables::AUTOSAVE_TABLE).
//!
//! An autosave is a whole copy of the level under `Saved/Autosaves`, for the user to open by hand. The session never
//! reads it, and it does not count as a save. An untitled level has none.

use std::time::Duration;

use super::jobs::Request;
use super::tables::{AutosaveEffect, AutosaveEvent, AutosaveState, Rules, SessionMachine};
use super::{Session, System, fire};
use crate::machine::Machine;

pub struct Autosave {
    machine: SessionMachine<AutosaveState, AutosaveEvent, AutosaveEffect>,
    interval: Duration,
    /// On the session's clock.
    due: Option<Duration>,
}

impl Autosave {
    pub fn new(rules: &Rules) -> Self {
        let machine = Machine::new(rules.autosave, AutosaveState::Resting);
        Self { machine, interval: rules.autosave_interval, due: None }
    }
}

impl<S: System> Session<S> {
    pub(super) fn update_autosave(&mut self, is_unsaved: bool, has_changed: bool) {
        if !is_unsaved {
            self.tell_autosave(AutosaveEvent::Settled);
        } else if has_changed {
            self.tell_autosave(AutosaveEvent::Edited);
        }
    }

    pub(super) fn autosave_if_due(&mut self) {
        if self.autosave.due.take_if(|due| *due <= self.clock).is_some() {
            self.tell_autosave(AutosaveEvent::Elapsed);
        }
    }

    fn tell_autosave(&mut self, event: AutosaveEvent) {
        for effect in fire(&mut self.autosave.machine, event, &mut self.events) {
            match effect {
                AutosaveEffect::StartTimer => self.autosave.due = Some(self.clock + self.autosave.interval),
                AutosaveEffect::StopTimer => self.autosave.due = None,
                AutosaveEffect::Request => _ = self.request_on_file(Request::Autosave),
            }
        }
    }
}
