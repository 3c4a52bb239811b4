//! Importing models, one after another, in the background.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use egui::Context;
use jarvig_core::internal::asset::{Originals, Watched, is_watched};
use jarvig_core::internal::text::{printable, quoted, size_in_metres};
use jarvig_core::uuid::Uuid;
use jarvig_core::{AssetError, ImportOptions, ImportProgress, Imported, Project};

use super::loading::display_name;
use super::prompts::Prompt;
use crate::action::{Action, Tab};
use crate::state::EditorState;
use crate::task::{self, Task};
use crate::text::count;

struct Job {
    model: PathBuf,
    /// The project that was open when it was queued.
    project: Project,
    options: ImportOptions,
    /// Whether the file has changed on disk, and nobody has asked for this import.
    is_reload: bool,
}

impl Job {
    /// `None` for a reload of what the project no longer has, as after a switch to another branch.
    fn run(self, progress: impl FnMut(ImportProgress)) -> Option<Result<Imported, AssetError>> {
        let is_gone = self.is_reload && self.project.open_again().is_ok_and(|now| !is_watched(&now, &self.model));
        (!is_gone).then(|| self.project.import_with(&self.model, &self.options, progress))
    }
}

#[derive(Default)]
pub struct Imports {
    queue: VecDeque<Job>,
    running: Option<Task<Option<Result<Imported, AssetError>>>>,
    /// The file name of the running import.
    name: String,
    is_reload: bool,
    /// Whether the running import copies an original into the project.
    copies: bool,
    reports: Option<Receiver<ImportProgress>>,
    latest: Option<ImportProgress>,
    /// What imports have written, which is no news to the watcher.
    written: Vec<Watched>,
}

impl Imports {
    pub fn add(&mut self, state: &mut EditorState, model: PathBuf, options: ImportOptions) {
        if let Some(project) = state.project() {
            self.queue.push_back(Job { model, project: project.clone(), options, is_reload: false });
        } else {
            state.warn("A model is imported into a project. Open or create one first");
        }
    }

    /// Imports a model of the project from its original.
    pub fn add_again(&mut self, state: &mut EditorState, id: Uuid) {
        let Some((project, model)) = state.project().and_then(|it| Some((it, it.catalog_entry(id)?))) else { return };
        match Originals::of(project).find(model) {
            Some(original) => self.add(state, original, ImportOptions::default()),
            None if model.external_source.is_empty() => {
                self.add(state, project.model_path(model), ImportOptions::default())
            }
            None => state.warn(format!("The original, {}, is not on this computer", quoted(&model.external_source))),
        }
    }

    /// Imports a model, or the original of one, that has changed on disk.
    pub(super) fn add_changed(&mut self, state: &EditorState, model: PathBuf) {
        let Some(project) = state.project().cloned() else { return };
        self.queue.push_back(Job { model, project, options: ImportOptions::default(), is_reload: true });
    }

    pub(super) fn take_written(&mut self) -> Vec<Watched> {
        std::mem::take(&mut self.written)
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
            Some(Ok(Some(Ok(imported)))) => self.finish(state, imported),
            // The file may still be being written. It is tried again when it next changes.
            Some(Ok(Some(Err(error)))) if self.is_reload => {
                state.warn(format!("{} has changed, but the last good version stays. {error}", self.name));
            }
            Some(Ok(Some(Err(error)))) => prompts.push_back(self.failure(&error)),
            Some(Err(error)) => prompts.push_back(self.failure(&error)),
            Some(Ok(None)) | None => {}
        }
        if self.running.is_none()
            && let Some(job) = self.queue.pop_front()
        {
            let (sender, reports) = channel();
            self.name = display_name(&job.model);
            self.is_reload = job.is_reload;
            self.copies = !job.model.starts_with(job.project.content_folder());
            self.reports = Some(reports);
            self.latest = None;
            let import = move || job.run(|progress| sender.send(progress).unwrap_or(()));
            self.running = Some(task::spawn(ctx, "importing a model", import));
        }
    }

    fn finish(&mut self, state: &mut EditorState, imported: Imported) {
        state.report_status(summary(&imported, self.is_reload));
        let Imported { entry, warnings, project, catalog_version_before, .. } = imported;
        let version = project.catalog().format_version;
        if version > catalog_version_before {
            tracing::info!("The catalog now needs format version {version}; it was {catalog_version_before}");
        }
        for warning in warnings {
            // Each export would raise the same alerts again.
            if self.is_reload { tracing::warn!("{}", printable(&warning)) } else { state.warn(warning) }
        }
        // Another project may have been opened meanwhile.
        if state.project().is_none_or(|open| open.path() != project.path()) {
            return;
        }
        let model = Watched::Model(project.model_path(&entry));
        // A file that was only read may have changed again since.
        if self.copies {
            self.written.push(model.clone());
        }
        state.stale_assets.push(model);
        state.update_project(project);
        if !self.is_reload {
            state.request(Action::Show(Tab::Content));
        }
    }

    /// Logs why the running import failed, and returns the prompt that tells the user.
    fn failure(&self, error: &dyn std::error::Error) -> Prompt {
        tracing::error!("{error}");
        Prompt::ImportFailed(format!("{} was not imported", self.name), error.to_string())
    }
}

fn summary(Imported { entry, renewed, .. }: &Imported, is_reload: bool) -> String {
    let triangles = count(entry.triangles as usize, "triangle", "triangles");
    let size = size_in_metres(entry.bounds_max - entry.bounds_min);
    let verb = if is_reload { "Reloaded" } else { "Imported" };
    let advice = match (renewed, entry.prefab.is_empty()) {
        (false, _) => ". Drag it from Content into the viewport, or right-click it for Import Settings",
        (true, false) if !is_reload => ". Its prefab is in Content",
        (true, _) => "",
    };
    format!("{verb} {} ({triangles}), {size}{advice}", entry.name)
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
