//! Saving, and what the session reports about the level's file.

use std::path::PathBuf;

use jarvig_core::internal::project::{LEVEL_EXTENSION, has_extension};
use jarvig_core::internal::session::SessionEvent;
use jarvig_core::{Edit, SaveError};

use super::Files;
use super::loading::name_of;
use super::prompts::Prompt;
use crate::action::Purpose;
use crate::state::EditorState;

impl Files {
    /// Always the authored level, also during play.
    pub fn save(&mut self, state: &mut EditorState) {
        self.saving_as = None;
        self.is_saving = state.session.save();
        if !self.is_saving {
            self.choose(state, Purpose::SaveAs);
        }
    }

    pub(super) fn save_as_chosen(&mut self, state: &mut EditorState, mut path: PathBuf) {
        if !has_extension(&path, LEVEL_EXTENSION) {
            path.add_extension(LEVEL_EXTENSION);
            // The file dialog asked about another name, if any.
            if path.exists() {
                return self.prompts.push_front(Prompt::Replace(path));
            }
        }
        self.save_as(state, path);
    }

    pub(super) fn save_as(&mut self, state: &mut EditorState, path: PathBuf) {
        if let (None, "Untitled", Some(stem)) = (state.session.path(), state.authored().name(), path.file_stem()) {
            let edit = Edit::RenameLevel(stem.to_string_lossy().into_owned());
            state.session.world_mut().apply("Name Level", [edit]).ok();
        }
        self.saving_as = Some(path.clone());
        state.session.save_as(path);
        self.is_saving = true;
    }

    /// Saves over the level's file, whatever that holds.
    pub(super) fn overwrite(&mut self, state: &mut EditorState) {
        self.saving_as = None;
        self.is_saving = state.session.overwrite();
    }

    /// To where the save that failed was going.
    pub(super) fn save_again(&mut self, state: &mut EditorState) {
        match self.saving_as.take() {
            Some(path) => self.save_as(state, path),
            None => self.save(state),
        }
    }

    pub fn session_event(&mut self, state: &mut EditorState, event: SessionEvent) {
        if !matches!(event, SessionEvent::Autosaved | SessionEvent::TaskFailed(_) | SessionEvent::Warning(_)) {
            // There is newer news of the file.
            self.prompts.retain(|prompt| !matches!(prompt, Prompt::DiskUnreadable(_)));
        }
        match event {
            SessionEvent::Saved { path, notes } => {
                state.say(format!("Saved {}", name_of(&path)));
                notes.into_iter().for_each(|note| state.warn(note));
                state.content_may_have_changed();
                self.preferences.note_opened(&state.session);
                self.proposed_path = None;
                self.saving_as = None;
                self.is_saving = false;
            }
            SessionEvent::SaveFailed(error) => {
                self.next_destination = None;
                self.is_saving = false;
                if let SaveError::ChangedOnDisk { .. } = error {
                    state.warn("Not saved, because the file has changed on disk. Save again once that is taken in");
                } else {
                    self.report_failed_save(&error);
                }
            }
            SessionEvent::Autosaved => state.say("Autosaved to Saved/Autosaves"),
            SessionEvent::Reloaded => {
                state.say("Loaded the level again from its file. Undo takes that back");
                state.content_may_have_changed();
            }
            SessionEvent::Merged => {
                state.say("Merged the changes on disk with yours. Undo takes that back");
                state.content_may_have_changed();
            }
            SessionEvent::Conflicts(_) => self.conflict_choices = Default::default(),
            SessionEvent::DiskUnreadable(problems) => self.prompts.push_back(Prompt::DiskUnreadable(problems)),
            SessionEvent::TaskFailed(error) => {
                self.next_destination = None;
                // The session runs one job at a time. If it is still busy, the save is yet to end, and the job that
                // failed was an autosave or a read before it.
                if self.is_saving && !state.session.is_busy() {
                    self.is_saving = false;
                    self.report_failed_save(&error);
                } else {
                    state.report_error(error.to_string());
                }
            }
            SessionEvent::Warning(text) => state.warn(text),
        }
    }

    fn report_failed_save(&mut self, error: &dyn std::error::Error) {
        tracing::error!("{error}");
        self.prompts.push_front(Prompt::SaveFailed(error.to_string()));
    }
}
