//! The Problems panel: what was found when the level was read, and what it names that its project lacks now.

use egui::{Color32, Context, RichText, ScrollArea, Sense, Ui};
use jarvig_core::internal::project::reference_problems;
use jarvig_core::internal::scene::HistoryPoint;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::{Problem, Problems};

use crate::action::{Action, ViewportAction};
use crate::state::EditorState;
use crate::task::Task;
use crate::theme::{color, icon, size};
use crate::widgets::{empty_state, list_area, list_row, paint_marked_text, paint_text};

pub fn mark(problem: &Problem) -> (&'static str, Color32) {
    if problem.is_error() { (icon::X_CIRCLE, color::ERROR) } else { (icon::WARNING, color::WARNING) }
}

#[derive(Default)]
pub struct ProblemList {
    pub of_file: Vec<Problem>,
    live: Problems,
    /// The world, its point in history, and the content's stamp.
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

    pub fn keep_up(&mut self, ctx: &Context, state: &EditorState) {
        if let Some(found) = Task::finished(&mut self.check) {
            if self.live != found {
                ctx.request_repaint();
            }
            self.live = found;
        }
        let world = state.authored();
        let now = Some((world.world_id(), world.history_point(), state.content_stamp()));
        if self.check.is_none() && !state.in_drag() && std::mem::replace(&mut self.checked, now) != now {
            let (level, project) = (world.to_document(), state.project().cloned());
            self.check = Some(Task::start(ctx, move || reference_problems(&level, project.as_ref())));
        }
    }

    pub fn ui(&self, ui: &mut Ui, state: &mut EditorState) {
        let total = self.live.len() + self.of_file.len();
        if total == 0 {
            return empty_state(
                ui,
                icon::CHECK_CIRCLE,
                "No problems",
                "Missing models and textures would be listed here.",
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
                    paint_marked_text(ui, row.rect, mark(problem), &subject.unwrap_or_default(), color::TEXT_STRONG);
                let rest = paint_text(ui, rest, &problem.message, color::TEXT);
                paint_text(ui, rest, problem.help.as_deref().unwrap_or_default(), color::TEXT_FAINT);

                let row = row.on_hover_ui(|ui| {
                    ui.set_max_width(size::DIALOG_WIDTH_LARGE);
                    ui.label(RichText::new(problem.to_string()).monospace());
                });
                if let (true, Some(entity)) = (row.clicked(), problem.entity) {
                    state.select_if_present(entity);
                    if row.double_clicked() {
                        state.request(Action::Viewport(ViewportAction::FrameSelection));
                    }
                }
            }
        });
    }
}
