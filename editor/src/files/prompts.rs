//! The dialogs that ask a question about a file, or report a failure.

use std::path::PathBuf;
use std::time::SystemTime;

use egui::{Color32, Context, Frame, Label, RichText, ScrollArea, Ui};
use jarvig_core::Problems;
use jarvig_core::internal::session::{LeaveAnswer, Recovery};
use jarvig_core::internal::text::{printable, printable_path, quoted};

use super::loading::{LoadFailure, display_name, work_name};
use super::new_project::NewProject;
use super::{Destination, Files, Settling};
use crate::action::PathPurpose;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon, size};
use crate::widgets::Emphasis::{self, Destructive, Plain, Primary};
use crate::widgets::{dialog, dialog_buttons};

/// The most problems that a dialog lists. Nobody would read more, and a damaged level can have a million.
const MAX_PROBLEMS: usize = 20;

pub enum Prompt {
    /// It is never queued: it is shown for as long as the session is asking.
    Unsaved,
    Replace(PathBuf),
    Recover(Box<Recovery>),
    NewProject(NewProject),
    LoadFailed(LoadFailure),
    SaveFailed(String),
    SaveFoundNoFile {
        /// Whether the project's folder is still there. A save never makes that again.
        has_folder: bool,
    },
    DiskUnreadable(Problems),
    /// A merge has left conflict markers in the open level's file.
    DiskConflicted,
    /// The file has no conflict markers any longer.
    Settled {
        /// Relative to the project.
        file: PathBuf,
        /// Whether the user settled the last conflict here, and not in another program.
        was_chosen: bool,
    },
    /// A title, and the cause.
    ImportFailed(String, String),
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    /// Esc gives this answer too.
    Dismiss,
    Proceed,
    Discard,
    Restore,
    SaveAs,
    KeepForLater,
}

struct Question<'a> {
    mark: (&'static str, Color32),
    title: String,
    text: String,
    problems: Option<&'a Problems>,
    buttons: Vec<(&'static str, Emphasis, Answer)>,
}

impl Files {
    /// Returns whether the prompt stays open.
    pub(super) fn ask(&mut self, ctx: &Context, state: &mut EditorState, prompt: &mut Prompt) -> bool {
        if let Prompt::NewProject(form) = prompt {
            return self.ask_for_project(ctx, state, form);
        }
        let Some(answer) = question(prompt, state, self.settling.as_ref()).map(|question| question.show(ctx)) else {
            return false;
        };
        let Some(answer) = answer else { return true };
        match (prompt, answer) {
            (Prompt::Unsaved, Answer::Proceed) => self.answer_leaving(ctx, state, LeaveAnswer::Save),
            (Prompt::Unsaved, Answer::Discard) => self.answer_leaving(ctx, state, LeaveAnswer::Discard),
            (Prompt::Unsaved, Answer::KeepForLater) => self.leave_keeping_journal(ctx, state),
            (Prompt::Unsaved, Answer::SaveAs) => {
                state.session.cancel_leaving();
                self.choose(state, PathPurpose::SaveAs);
            }
            (Prompt::DiskConflicted, Answer::Proceed) => self.settling.iter_mut().for_each(|it| it.begin(state)),
            (Prompt::Replace(path), Answer::Proceed) => self.save_as(state, path.clone()),
            (Prompt::Unsaved | Prompt::Replace(_), _) => state.session.cancel_leaving(),
            (
                Prompt::Recover(work) | Prompt::LoadFailed(LoadFailure { unsaved_work: Some(work), .. }),
                Answer::Restore,
            ) => {
                self.leave_for(ctx, state, Destination::Restore(work.clone()));
            }
            (Prompt::Recover(work), Answer::Discard) => work.discard(),
            (Prompt::LoadFailed(LoadFailure { backup: Some(backup), .. }), Answer::Proceed) => {
                self.leave_for(ctx, state, Destination::clone(backup));
            }
            (Prompt::SaveFailed(_), Answer::Proceed) => self.save_again(state),
            (Prompt::DiskUnreadable(_) | Prompt::SaveFoundNoFile { .. }, Answer::Proceed) => self.overwrite(state),
            (_, Answer::SaveAs) => self.choose(state, PathPurpose::SaveAs),
            _ => {}
        }
        ctx.request_repaint();
        false
    }
}

fn question<'a>(prompt: &'a Prompt, state: &EditorState, settling: Option<&Settling>) -> Option<Question<'a>> {
    use Answer::*;
    let warning = (icon::WARNING, color::WARNING);
    let error = (icon::X_CIRCLE, color::ERROR);
    let plain = |mark, title: &str, text: String, buttons| Question {
        mark,
        title: title.to_owned(),
        text,
        problems: None,
        buttons,
    };
    Some(match prompt {
        Prompt::NewProject(_) => return None,
        Prompt::Unsaved if settling.is_some() => {
            let (way_out, button) = if state.session.is_unsafe() {
                (
                    "The journal is failing too, so only another file can keep them.",
                    ("Save Elsewhere…", Primary, SaveAs),
                )
            } else {
                (
                    "They can be kept, and offered when you next open the level.",
                    ("Keep for Later", Primary, KeepForLater),
                )
            };
            let name = quoted(&state.level_title());
            plain(
                warning,
                "Keep your changes?",
                format!("{name} has changes that cannot be saved until its conflicts are settled. {way_out}"),
                vec![("Discard Changes", Destructive, Discard), ("Cancel", Plain, Dismiss), button],
            )
        }
        Prompt::DiskConflicted => {
            let name = display_name(state.session.path()?);
            let mut text =
                format!("Git could not finish merging {name}. The level cannot be saved until that is settled.");
            if state.session.is_dirty() {
                text += "\n\nYour unsaved work is set aside meanwhile, and merged back in afterwards.";
            }
            let buttons = vec![("Later", Plain, Dismiss), ("Settle the Conflicts", Primary, Proceed)];
            plain((icon::GIT_MERGE, color::WARNING), "A merge has left conflicts in this level", text, buttons)
        }
        Prompt::Settled { file, was_chosen } => {
            let (title, start) = if *was_chosen {
                ("The conflicts are settled", "The merged level is in its file. Now")
            } else {
                ("The file has no conflicts any longer", "Another program changed it. Unless the merge was aborted,")
            };
            let file = printable_path(file);
            let mut text = format!("{start} run `git add` on {file}, and carry on in git.");
            if state.session.is_dirty() {
                text += "\n\nYour unsaved work is back in the editor. It is not in the file until you save.";
            }
            plain((icon::CHECK_CIRCLE, color::PLAY), title, text, vec![("Close", Primary, Dismiss)])
        }
        Prompt::Unsaved => plain(
            warning,
            "Save your changes?",
            format!("{} has changes that are not saved.", quoted(&state.level_title())),
            vec![
                ("Discard Changes", Destructive, Discard),
                ("Cancel", Plain, Dismiss),
                ("Save Changes", Primary, Proceed),
            ],
        ),
        Prompt::Replace(path) => plain(
            warning,
            "Replace the level?",
            format!("{} exists already. What it holds now will be kept in Saved/Backup.", display_name(path)),
            vec![("Cancel", Plain, Dismiss), ("Replace", Destructive, Proceed)],
        ),
        Prompt::Recover(work) => recovery_question(work),
        Prompt::LoadFailed(failure) => load_failure_question(failure),
        Prompt::SaveFoundNoFile { has_folder: false } => plain(
            error,
            "The level was not saved",
            format!(
                "The folder {} is gone: it has been moved, renamed or deleted.\n\nYour work is still here. Save it \
                 where the folder is now, or put the folder back and save again.",
                printable_path(state.saved_folder()?.parent()?)
            ),
            vec![("Close", Plain, Dismiss), ("Save Elsewhere…", Primary, SaveAs)],
        ),
        Prompt::SaveFoundNoFile { has_folder: true } => plain(
            error,
            "The level was not saved",
            format!(
                "{} is gone. The file or its folder has been moved, renamed or deleted.\n\nYour work is still here.",
                printable_path(state.session.path()?)
            ),
            vec![
                ("Close", Plain, Dismiss),
                ("Save It There Again", Plain, Proceed),
                ("Save Elsewhere…", Primary, SaveAs),
            ],
        ),
        Prompt::SaveFailed(cause) => plain(
            error,
            "The level was not saved",
            format!("{cause}.\n\nYour work is still here."),
            vec![("Close", Plain, Dismiss), ("Save Elsewhere…", Plain, SaveAs), ("Try Again", Primary, Proceed)],
        ),
        Prompt::DiskUnreadable(problems) => Question {
            problems: Some(problems),
            ..plain(
                warning,
                "The level's file does not open",
                "The level in the editor is unharmed. You can write it over the file, which is first copied to \
                 Saved/Backup. Or mend the file, and the editor takes it in."
                    .to_owned(),
                vec![
                    ("Overwrite the File", Destructive, Proceed),
                    ("Save Elsewhere…", Plain, SaveAs),
                    ("Close", Primary, Dismiss),
                ],
            )
        },
        Prompt::ImportFailed(title, cause) => plain(error, title, cause.clone(), vec![("Close", Primary, Dismiss)]),
    })
}

fn recovery_question(work: &Recovery) -> Question<'_> {
    let mut buttons = vec![("Discard It", Destructive, Answer::Discard), ("Decide Later", Plain, Answer::Dismiss)];
    let (title, mut text) = if work.name.is_some() {
        buttons.push(("Restore", Primary, Answer::Restore));
        let name = work_name(work);
        let when = ago(work.last_edited);
        (
            "Restore unsaved work?",
            format!("The editor ended before your work on {name} was saved. The last edit was {when}."),
        )
    } else {
        (
            "Unsaved work cannot be restored",
            "An editor left a journal behind, which may hold work that was not saved.".into(),
        )
    };
    if work.may_be_in_use {
        text +=
            "\n\nThis disk cannot tell whether that editor is still running, so restoring leaves its journal in place.";
    }
    let mut mark = (icon::LIFEBUOY, color::ACCENT);
    if let Some(damage) = &work.damage {
        mark = (icon::WARNING, color::WARNING);
        let outcome = if work.name.is_some() { " Restoring brings back the other steps." } else { "" };
        text += &format!("\n\nBut {}.{outcome}", printable(&damage.message));
        text += &format!("\n\nThe journal is plain text, in {}", printable_path(&work.journal));
    }
    Question { mark, title: title.to_owned(), text, problems: None, buttons }
}

fn load_failure_question(failure: &LoadFailure) -> Question<'_> {
    let LoadFailure { title, problems, backup, unsaved_work } = failure;
    let emphasis = |is_best| if is_best { Primary } else { Plain };
    let has_way_out = backup.is_some() || unsaved_work.is_some();
    let mut text =
        if has_way_out { "The editor has left the file as it is." } else { "Nothing has been changed." }.to_owned();
    let mut buttons = vec![("Close", emphasis(!has_way_out), Answer::Dismiss)];
    if backup.is_some() {
        text += " An earlier save of this level still opens.";
        buttons.push(("Open Newest Good Backup", emphasis(unsaved_work.is_none()), Answer::Proceed));
    }
    if let Some(work) = unsaved_work {
        text += &format!(
            "\n\nA journal has the whole level with your unsaved work, last edited {}.",
            ago(work.last_edited)
        );
        if let Some(damage) = &work.damage {
            text += &format!(" But {}.", printable(&damage.message));
        }
        buttons.push(("Restore Unsaved Work", Primary, Answer::Restore));
    }
    Question { mark: (icon::X_CIRCLE, color::ERROR), title: title.clone(), text, problems: Some(problems), buttons }
}

impl Question<'_> {
    fn show(&self, ctx: &Context) -> Option<Answer> {
        let width = if self.problems.is_some() { size::DIALOG_WIDTH_LARGE } else { size::DIALOG_WIDTH };
        let mut answer = None;
        let escaped = dialog(ctx, self.mark, &self.title, width, |ui| {
            ui.add(Label::new(&self.text).wrap());
            if let Some(problems) = self.problems {
                list(ui, problems);
            }
            answer = dialog_buttons(ui, &self.buttons);
        });
        answer.or(escaped.then_some(Answer::Dismiss))
    }
}

fn list(ui: &mut Ui, problems: &Problems) {
    Frame::NONE.fill(color::FIELD).corner_radius(size::RADIUS).inner_margin(size::GAP).show(ui, |ui| {
        ScrollArea::both().max_height(size::DIALOG_LIST).auto_shrink([false, true]).show(ui, |ui| {
            for problem in problems.iter().take(MAX_PROBLEMS) {
                ui.add(Label::new(RichText::new(problem.to_string()).monospace()).extend().selectable(true));
            }
            if problems.len() > MAX_PROBLEMS {
                let more = problems.len() - MAX_PROBLEMS;
                ui.colored_label(color::TEXT_WEAK, format!("`jarvig validate` lists {}", count(more, "more", "more")));
            }
        });
    });
}

fn ago(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => "moments ago".to_owned(),
        minutes @ ..60 => format!("{} ago", count(minutes, "minute", "minutes")),
        minutes @ ..1440 => format!("{} ago", count(minutes / 60, "hour", "hours")),
        minutes => format!("{} ago", count(minutes / 1440, "day", "days")),
    }
}
