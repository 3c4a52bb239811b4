//! Saving, and reacting to the session's events about the level's file.

use std::path::{Path, PathBuf};

use jarvig_core::internal::project::{LEVEL_EXTENSION, PREFAB_EXTENSION, has_extension};
use jarvig_core::internal::session::{SessionEvent, WatchState};
use jarvig_core::{Edit, SaveError};

use super::Files;
use super::loading::display_name;
use super::prompts::Prompt;
use crate::action::PathPurpose;
use crate::state::EditorState;

impl Files {
    /// Saves the authored level, also during play. A level that has no file yet opens Save As.
    pub fn save(&mut self, state: &mut EditorState) {
        self.saving_as = None;
        if self.settling.is_some() {
            self.prompts.push_front(Prompt::DiskConflicted);
        } else if !state.session.save() {
            self.choose(state, PathPurpose::SaveAs);
        }
    }

    pub(super) fn save_as_chosen(&mut self, state: &mut EditorState, mut path: PathBuf) {
        let extension = if state.is_in_prefab() { PREFAB_EXTENSION } else { LEVEL_EXTENSION };
        if !has_extension(&path, extension) {
            path.add_extension(extension);
            // The file dialog checked only the name without the extension, so it has not asked about this file.
            if path.exists() {
                return self.prompts.push_front(Prompt::Replace(path));
            }
        }
        self.save_as(state, path);
    }

    pub(super) fn save_as(&mut self, state: &mut EditorState, path: PathBuf) {
        let is_untitled = state.session.path().is_none() && state.authored().name() == "Untitled";
        if is_untitled && let Some(stem) = path.file_stem() {
            let edit = Edit::RenameLevel(stem.to_string_lossy().into_owned());
            state.session.world_mut().apply("Name Level", [edit]).ok();
        }
        self.saving_as = Some(path.clone());
        state.session.save_as(path);
    }

    /// Saves over the level's file, whatever that holds.
    pub(super) fn overwrite(&mut self, state: &mut EditorState) {
        self.saving_as = None;
        state.session.overwrite();
    }

    /// Retries the save that failed, to the same path.
    pub(super) fn save_again(&mut self, state: &mut EditorState) {
        match self.saving_as.take() {
            Some(path) => self.save_as(state, path),
            None => self.save(state),
        }
    }

    pub fn handle_session_event(&mut self, state: &mut EditorState, event: SessionEvent) {
        if self.follow_conflicted_file(state, &event) {
            return;
        }
        if state.session.file_state() != WatchState::Missing {
            // Its answer would overwrite a file that has come back.
            self.prompts.retain(|prompt| !matches!(prompt, Prompt::SaveFoundNoFile { .. }));
        }
        match event {
            SessionEvent::Saved { path, notes } => {
                state.report_status(format!("Saved {}", display_name(&path)));
                for note in notes {
                    state.warn(note);
                }
                state.content_may_have_changed();
                self.preferences.add_to_recent(&state.session);
                self.proposed_path = None;
                self.saving_as = None;
            }
            SessionEvent::SaveFailed(error) => {
                if let SaveError::ChangedOnDisk { .. } = error {
                    state.warn("Not saved, because the file has changed on disk. Save again once that is taken in");
                } else {
                    self.report_failed_save(&error);
                }
            }
            SessionEvent::SaveFoundNoFile => {
                let has_folder = state.saved_folder().as_deref().and_then(Path::parent).is_some_and(Path::is_dir);
                self.prompts.push_front(Prompt::SaveFoundNoFile { has_folder });
            }
            SessionEvent::FileMissing => {
                // This alert replaces the one about the journal, which usually has the same cause.
                let risk =
                    if state.session.is_unsafe() { ". Until you save, a crash would lose your edits" } else { "" };
                state.status = None;
                state.warn(format!(
                    "The level's file is gone: it or its folder has been moved, renamed or deleted{risk}"
                ));
            }
            SessionEvent::FileBack => state.report_status("The level's file is back as it was"),
            SessionEvent::Unsafe(message) => state.warn(message),
            SessionEvent::SafeAgain => tracing::info!("No unsaved work is in danger any longer"),
            SessionEvent::Autosaved => state.report_status("Autosaved to Saved/Autosaves"),
            SessionEvent::Reloaded => {
                state.report_status("Loaded the level again from its file. Undo takes that back");
                state.instances_may_be_stale();
                state.content_may_have_changed();
            }
            SessionEvent::Merged => {
                state.report_status("Merged the changes on disk with yours. Undo takes that back");
                state.instances_may_be_stale();
                state.content_may_have_changed();
            }
            SessionEvent::Conflicts(_) => self.conflict_choices = Default::default(),
            // The user is told once it is known whether conflicts are the cause.
            SessionEvent::DiskUnreadable(_) => {}
            SessionEvent::TaskFailed { error, was_save } => {
                if was_save {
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
