//! Importing models, one after another, in the background.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use egui::Context;
use jarvig_core::{AssetError, ImportProgress, Imported, Project};

use super::loading::display_name;
use super::prompts::Prompt;
use crate::action::{Action, Tab};
use crate::state::EditorState;
use crate::task::{self, Task};
use crate::text::count;

#[derive(Default)]
pub struct Imports {
    /// The queued model files, each with the project that was open when it was queued.
    queue: VecDeque<(PathBuf, Project)>,
    running: Option<Task<Result<Imported, AssetError>>>,
    /// The file name of the running import.
    name: String,
    reports: Option<Receiver<ImportProgress>>,
    latest: Option<ImportProgress>,
}

impl Imports {
    pub fn add(&mut self, state: &mut EditorState, model: PathBuf) {
        if let Some(project) = state.project() {
            self.queue.push_back((model, project.clone()));
        } else {
            state.warn("A model is imported into a project. Open or create one first");
        }
    }

    pub fn is_working(&self) -> bool {
        self.running.is_some() || !self.queue.is_empty()
    }

    /// A description of the running import, and the fraction of it that is done.
    pub fn progress(&self) -> Option<(String, Option<f32>)> {
        let stage = self.latest.as_ref().map_or("starting", |progress| progress.stage);
        let fraction = self.latest.as_ref().map(|progress| progress.fraction);
        self.running.as_ref().map(|_| (format!("Importing {}: {stage}", self.name), fraction))
    }

    pub(super) fn poll(&mut self, ctx: &Context, state: &mut EditorState, prompts: &mut VecDeque<Prompt>) {
        if let Some(reports) = &self.reports
            && let Some(progress) = reports.try_iter().last()
        {
            self.latest = Some(progress);
        }
        // A finished import queues an action, and performing any action would commit the drag.
        if state.in_drag() {
            return;
        }
        match Task::take_finished(&mut self.running) {
            Some(Ok(Ok(imported))) => finish_import(state, imported),
            Some(Ok(Err(error))) => prompts.push_back(self.failure(&error)),
            Some(Err(error)) => prompts.push_back(self.failure(&error)),
            None => {}
        }
        if self.running.is_none()
            && let Some((model, project)) = self.queue.pop_front()
        {
            let (sender, reports) = channel();
            self.name = display_name(&model);
            self.reports = Some(reports);
            self.latest = None;
            let import = move || project.import(&model, |progress| sender.send(progress).unwrap_or(()));
            self.running = Some(task::spawn(ctx, "importing a model", import));
        }
    }

    /// Logs why the running import failed, and returns the prompt that tells the user.
    fn failure(&self, error: &dyn std::error::Error) -> Prompt {
        tracing::error!("{error}");
        Prompt::ImportFailed(format!("{} was not imported", self.name), error.to_string())
    }
}

fn finish_import(state: &mut EditorState, imported: Imported) {
    let triangles = count(imported.entry.triangles as usize, "triangle", "triangles");
    state.report_status(format!(
        "Imported {} ({triangles}). Drag it from Content into the viewport",
        imported.entry.name
    ));
    for warning in imported.warnings {
        state.warn(warning);
    }
    // Another project may have been opened meanwhile.
    if state.project().is_some_and(|open| open.path() == imported.project.path()) {
        state.update_project(imported.project);
        state.request(Action::Show(Tab::Content));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_that_panics_fails_like_any_other() {
        let mut imports =
            Imports { running: Some(task::panicked()), name: "crate.glb".to_owned(), ..Imports::default() };
        let mut prompts = VecDeque::new();

        imports.poll(&Context::default(), &mut EditorState::with_empty_level(), &mut prompts);
        let Some(Prompt::ImportFailed(title, cause)) = prompts.front() else { panic!("the user was not told") };
        assert_eq!(title, "crate.glb was not imported");
        assert!(cause.contains("a planted bug"));
        assert!(!imports.is_working());
    }
}
