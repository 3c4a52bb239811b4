//! The Problems panel. It lists the problems found when the level was read, those of the types file and the game's
//! components, and what the level refers to but lacks.

use egui::{Color32, Context, RichText, ScrollArea, Sense, Ui};
use foldhash::HashSet;
use jarvig_core::internal::project::reference_problems;
use jarvig_core::internal::scatter::scatter_problems;
use jarvig_core::internal::scene::HistoryPoint;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{LevelDocument, Problem, Problems, Project};

use crate::action::{Action, ViewportAction};
use crate::state::{EditorState, types_problems};
use crate::task::{self, Task};
use crate::theme::{color, icon, size};
use crate::widgets::{empty_state, list_area, list_row, paint_icon_and_text, paint_text};

/// The icon and colour of a problem.
pub fn mark(problem: &Problem) -> (&'static str, Color32) {
    if problem.is_error() { (icon::X_CIRCLE, color::ERROR) } else { (icon::WARNING, color::WARNING) }
}

#[derive(Default)]
pub struct ProblemList {
    /// Found when the level's file was read. They do not change while the level is open.
    pub of_file: Vec<Problem>,
    /// Those of the types, the game's components and the references, which are checked again after each change.
    live: Problems,
    /// The world, its point in history, and the content stamp that the latest check was started for.
    checked: Option<(WorldId, HistoryPoint, u64)>,
    check: Option<Task<Problems>>,
}

impl ProblemList {
    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.live.iter().chain(&self.of_file)
    }

    pub fn is_checking(&self) -> bool {
        self.check.is_some()
    }

    /// Takes the result of the last check, and starts another if the level or the project's files have changed.
    pub fn poll(&mut self, ctx: &Context, state: &mut EditorState) {
        match Task::take_finished(&mut self.check) {
            Some(Ok(found)) if found != self.live => {
                self.live = found;
                ctx.request_repaint();
            }
            Some(Ok(_)) | None => {}
            Some(Err(error)) => state.report_error(error.to_string()),
        }
        let world = state.shown_level();
        let current = Some((world.world_id(), world.history_point(), state.content_stamp()));
        if self.check.is_none() && !state.in_drag() && self.checked != current {
            self.checked = current;
            let level = world.to_document();
            let project = state.project().cloned();
            let of_prefabs = state.prefab_warnings().clone();
            let check = move || check_level(&level, project.as_ref(), of_prefabs);
            self.check = Some(task::spawn(ctx, "checking the level for problems", check));
        }
    }

    pub fn ui(&self, ui: &mut Ui, state: &mut EditorState) {
        let total = self.live.len() + self.of_file.len();
        if total == 0 {
            return empty_state(
                ui,
                icon::CHECK_CIRCLE,
                "No problems",
                "Missing files, broken references and invalid values would be listed here.",
            );
        }
        ui.add_space(size::GAP_SMALL);
        list_area(ui, ScrollArea::vertical(), total, |ui, range| {
            for (index, problem) in self.iter().enumerate().skip(range.start).take(range.len()) {
                let entity = problem.entity.and_then(|uuid| state.scene().entity(uuid));
                let selected = problem.entity.is_some_and(|uuid| state.selection.contains(uuid));
                let row = list_row(ui, ui.id().with(index), size::ROW, &problem.message, selected, Sense::click());
                let subject = entity.map(|entity| entity.name().to_owned()).or_else(|| {
                    let file = problem.file.as_ref()?.file_name()?.to_string_lossy();
                    Some(problem.place.as_ref().map_or(file.to_string(), |place| format!("{file}:{}", place.line())))
                });
                let rest =
                    paint_icon_and_text(ui, row.rect, mark(problem), &subject.unwrap_or_default(), color::TEXT_STRONG);
                let rest = paint_text(ui, rest, &problem.message, color::TEXT);
                paint_text(ui, rest, problem.help.as_deref().unwrap_or_default(), color::TEXT_FAINT);

                let row = row.on_hover_ui(|ui| {
                    ui.set_max_width(size::DIALOG_WIDTH_LARGE);
                    ui.label(RichText::new(problem.to_string()).monospace());
                });
                if row.clicked()
                    && let Some(entity) = problem.entity
                {
                    state.select_if_present(entity);
                    if row.double_clicked() {
                        state.request(Action::Viewport(ViewportAction::FrameSelection));
                    }
                }
            }
        });
    }
}

/// `of_prefabs` are the warnings of the instances' last update.
fn check_level(level: &LevelDocument, project: Option<&Project>, of_prefabs: Problems) -> Problems {
    let mut found: Problems = types_problems(project).chain(reference_problems(level, project)).collect();
    found.extend(scatter_problems(level));
    let known: HashSet<String> = found.iter().map(|problem| problem.message.clone()).collect();
    let still_holds = |problem: &Problem| problem.entity.is_none_or(|uuid| level.entity(uuid).is_some());
    found.extend(of_prefabs.into_iter().filter(|problem| still_holds(problem) && !known.contains(&problem.message)));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_that_panics_is_reported_and_not_repeated() {
        let ctx = Context::default();
        let mut state = EditorState::with_empty_level();
        let mut list = ProblemList::default();
        list.poll(&ctx, &mut state);
        list.check = Some(task::panicked());

        list.poll(&ctx, &mut state);
        state.assert_reported_panic_once();
        assert!(!list.is_checking());
    }
}
