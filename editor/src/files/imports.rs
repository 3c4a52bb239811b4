//! Importing models, one after another, in the background.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use egui::Context;
use jarvig_core::{AssetError, ImportProgress, Imported, Project};

use super::loading::name_of;
use super::prompts::Prompt;
use crate::action::{Action, Tab};
use crate::state::EditorState;
use crate::task::Task;
use crate::text::count;

#[derive(Default)]
pub struct Imports {
    /// Each with the project that was open when it was asked for.
    waiting: VecDeque<(PathBuf, Project)>,
    running: Option<Task<Result<Imported, AssetError>>>,
    /// The running one's file name.
    name: String,
    reports: Option<Receiver<ImportProgress>>,
    latest: Option<ImportProgress>,
}

impl Imports {
    pub fn add(&mut self, state: &mut EditorState, model: PathBuf) {
        if let Some(project) = state.project() {
            self.waiting.push_back((model, project.clone()));
        } else {
            state.warn("A model is imported into a project. Open or create one first");
        }
    }

    pub fn is_working(&self) -> bool {
        self.running.is_some() || !self.waiting.is_empty()
    }

    /// What is going on, and how far it has come.
    pub fn progress(&self) -> Option<(String, Option<f32>)> {
        let stage = self.latest.as_ref().map_or("starting", |progress| progress.stage);
        let fraction = self.latest.as_ref().map(|progress| progress.fraction);
        self.running.as_ref().map(|_| (format!("Importing {}: {stage}", self.name), fraction))
    }

    pub(super) fn keep_up(&mut self, ctx: &Context, state: &mut EditorState, prompts: &mut VecDeque<Prompt>) {
        self.latest = self.reports.iter().flat_map(Receiver::try_iter).last().or(self.latest.take());
        // What follows an import would end the drag.
        if state.in_drag() {
            return;
        }
        match Task::finished(&mut self.running) {
            Some(Ok(imported)) => take_in(state, imported),
            Some(Err(error)) => {
                tracing::error!("{error}");
                prompts.push_back(Prompt::ImportFailed(format!("{} was not imported", self.name), error.to_string()));
            }
            None => {}
        }
        if self.running.is_none()
            && let Some((model, project)) = self.waiting.pop_front()
        {
            let (sender, reports) = channel();
            (self.name, self.reports, self.latest) = (name_of(&model), Some(reports), None);
            self.running =
                Some(Task::start(ctx, move || project.import(&model, |progress| sender.send(progress).unwrap_or(()))));
        }
    }
}

fn take_in(state: &mut EditorState, imported: Imported) {
    let triangles = count(imported.entry.triangles as usize, "triangle", "triangles");
    state.say(format!("Imported {} ({triangles}). Drag it from Content into the viewport", imported.entry.name));
    imported.warnings.into_iter().for_each(|warning| state.warn(warning));
    // Another project may have been opened meanwhile.
    if state.project().is_some_and(|open| open.path() == imported.project.path()) {
        state.update_project(imported.project);
        state.request(Action::Show(Tab::Content));
    }
}
