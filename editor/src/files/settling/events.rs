//! When settling begins and ends: following the session's news of the level's file.

use egui::Context;
use jarvig_core::Problems;
use jarvig_core::internal::save::SavedPaths;
use jarvig_core::internal::session::{SessionEvent, WatchState};

use super::{Listing, Settling};
use crate::files::Files;
use crate::files::loading::{OpenedLevel, with_more};
use crate::files::prompts::Prompt;
use crate::state::EditorState;
use crate::task::{self, Task};

/// Finding out whether conflicts are why the open level's file does not open.
pub struct Inspection {
    /// What the session said.
    problems: Problems,
    task: Option<Task<Result<Option<Listing>, Problems>>>,
}

impl Files {
    /// Returns whether the event needs no other handling.
    pub(in crate::files) fn follow_conflicted_file(&mut self, state: &mut EditorState, event: &SessionEvent) -> bool {
        use SessionEvent::*;
        if !matches!(
            event,
            Saved { .. } | Reloaded | Merged | Conflicts(_) | DiskUnreadable(_) | FileMissing | FileBack
        ) {
            return false;
        }
        self.inspection = None;
        // Save As has given the level another file.
        let has_left_file = matches!(event, Saved { .. });
        if let Some(settling) = self.settling.as_mut().filter(|_| state.is_previewing() && !has_left_file) {
            settling.must_read = true;
            return settling.is_stand_in || matches!(event, DiskUnreadable(_));
        }
        self.settling = None;
        state.end_preview();
        self.prompts.retain(|prompt| !matches!(prompt, Prompt::DiskUnreadable(_) | Prompt::DiskConflicted));
        if let DiskUnreadable(problems) = event {
            self.inspection = Some(Inspection { problems: problems.clone(), task: None });
        }
        false
    }

    /// Returns the settled level once it is to replace a stand-in.
    pub(in crate::files) fn poll_settling(
        &mut self,
        ctx: &Context,
        state: &mut EditorState,
    ) -> Option<Box<OpenedLevel>> {
        self.poll_inspection(ctx, state);
        let settling = self.settling.as_mut()?;
        settling.poll(ctx, state);
        let can_end = if settling.is_stand_in {
            // Another session would know nothing of the user's wish to leave.
            self.destination.is_none()
        } else {
            state.session.file_state() != WatchState::Unreadable
        };
        let end = settling.end.take_if(|_| can_end && settling.updating.is_none())?;
        let file = SavedPaths::of(&settling.path).level().to_owned();
        self.settling = None;
        state.end_preview();
        let prompt = Prompt::Settled { file, was_chosen: end.was_chosen };
        let Some(mut level) = end.level else {
            self.prompts.push_back(prompt);
            return None;
        };
        level.keeps_view = true;
        level.prompt = Some(prompt);
        Some(level)
    }

    fn poll_inspection(&mut self, ctx: &Context, state: &EditorState) {
        let Some((inspection, path)) = self.inspection.as_mut().zip(state.session.path()) else { return };
        let path = path.to_owned();
        if inspection.task.is_none() {
            let path = path.clone();
            inspection.task = Some(task::spawn(ctx, "looking for conflicts", move || Listing::read(&path)));
        }
        let Some(result) = Task::take_finished(&mut inspection.task) else { return };
        let mut problems = std::mem::take(&mut inspection.problems);
        self.inspection = None;
        match result {
            Ok(Ok(Some(listing))) => {
                self.settling = Some(Settling::new(path, listing, false));
                return self.prompts.push_back(Prompt::DiskConflicted);
            }
            Ok(Ok(None)) => {}
            Ok(Err(more)) => problems = with_more(problems, more),
            Err(error) => tracing::error!("{error}"),
        }
        self.prompts.push_back(Prompt::DiskUnreadable(problems));
    }
}
