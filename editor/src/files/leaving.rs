//! Following the session as it leaves the open level: waiting, asking the user, and loading the destination.

use egui::Context;
use jarvig_core::internal::session::{LeaveAnswer, LeaveState};

use super::loading::Loading;
use super::{Destination, Files, Settling};
use crate::action::PathPurpose;
use crate::state::EditorState;

impl Files {
    /// Leaves the open level. It first waits for work that would be lost, and then asks about unsaved changes.
    pub fn leave_for(&mut self, ctx: &Context, state: &mut EditorState, destination: Destination) {
        self.destination = Some(destination.by_way_of_set_aside(state));
        self.loading = None;
        self.keeps_journal = false;
        state.session.leave();
        self.continue_leaving(ctx, state);
    }

    pub(super) fn answer_leaving(&mut self, ctx: &Context, state: &mut EditorState, answer: LeaveAnswer) {
        if state.session.answer_leaving(answer).is_err() {
            return;
        }
        self.keeps_journal = false;
        match answer {
            LeaveAnswer::Save if state.session.path().is_none() => self.choose(state, PathPurpose::SaveAs),
            LeaveAnswer::Save => self.saving_as = None,
            LeaveAnswer::Discard => self.continue_leaving(ctx, state),
        }
    }

    /// Leaves with the unsaved work still in its journal, to be offered when the level is next opened.
    pub(super) fn leave_keeping_journal(&mut self, ctx: &Context, state: &mut EditorState) {
        self.answer_leaving(ctx, state, LeaveAnswer::Discard);
        self.keeps_journal = true;
    }

    /// Returns the load once it has ended, if the level may still be left.
    pub(super) fn poll_leaving(&mut self, ctx: &Context, state: &mut EditorState) -> Option<Loading> {
        // An import that ends during the load makes an edit, about which the user has not been asked.
        let is_replacing = self.loading.as_ref().is_some_and(|loading| !loading.keeps_level);
        if is_replacing && state.session.continue_leaving() != LeaveState::Loading {
            self.loading = None;
        }
        if state.session.leave_state() == LeaveState::Staying {
            self.destination = None;
        }
        if !self.has_dialog_open(state) {
            self.continue_leaving(ctx, state);
        }
        self.loading.take_if(|loading| loading.task.is_finished())
    }

    fn continue_leaving(&mut self, ctx: &Context, state: &mut EditorState) {
        let Some(destination) = self.destination.clone() else { return };
        // An import can go on while another level is open, but it would end with the process.
        let would_end_import = matches!(destination, Destination::Exit) && self.imports.is_working();
        let is_choosing = self.settling.as_ref().is_some_and(Settling::is_writing);
        let is_importing = self.heightmaps.is_working() || self.sky_images.is_working();
        let must_wait = would_end_import || is_choosing || is_importing || state.in_drag();
        if !must_wait && state.session.continue_leaving() == LeaveState::Loading {
            self.start_loading(ctx, state, destination);
        }
    }
}
