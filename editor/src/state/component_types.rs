//! The project's types file: keeping it up to date with this program, and noticing when it changes on disk.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use jarvig_core::internal::game_types::{ComponentTypes, component_types_of};
use jarvig_core::{Problem, Project};

use super::EditorState;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A file's size and modification time. `None` if it is missing.
type FileVersion = Option<(u64, Option<SystemTime>)>;

#[derive(Default)]
pub struct TypesFileWatch {
    /// The file that was last looked at, how it was, and when.
    seen: Option<(PathBuf, FileVersion, Instant)>,
}

impl TypesFileWatch {
    /// Returns whether a frame is needed, to list the project again. That reads the file.
    pub fn poll(&mut self, now: Instant, state: &mut EditorState) -> bool {
        let Some(path) = state.project().map(Project::component_types_path) else {
            self.seen = None;
            return false;
        };
        let seen = self.seen.as_ref().filter(|(seen_path, ..)| *seen_path == path);
        match seen {
            Some(&(.., at)) if now.saturating_duration_since(at) < CHECK_INTERVAL => return false,
            Some(_) => {}
            // Only on opening: the editors of two versions of a game would otherwise take turns for ever.
            None => state.write_stale_types(),
        }
        let version = path.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        let has_changed = seen.is_none_or(|(_, seen_version, _)| *seen_version != version);
        if has_changed {
            state.content_may_have_changed();
        }
        self.seen = Some((path, version, now));
        has_changed
    }
}

/// What is wrong with the types file, and with the types that are compiled into this program.
pub fn types_problems(project: Option<&Project>) -> impl Iterator<Item = Problem> {
    let of_file = project.into_iter().flat_map(|it| it.component_types_problems().iter().cloned());
    let stale = project.and_then(Project::stale_component_types);
    ComponentTypes::derive_errors().iter().cloned().chain(of_file).chain(stale)
}

impl EditorState {
    pub fn component_types(&self) -> &ComponentTypes {
        component_types_of(self.project())
    }

    /// Takes the project as it is on disk now, if its own files have changed outside the editor, as in a `git pull`.
    /// Returns whether they have.
    pub fn follow_project(&mut self, project: Project) -> bool {
        let Some(open) = self.project() else { return false };
        let types_changed = component_types_of(Some(&project)) != self.component_types()
            || types_problems(Some(&project)).ne(types_problems(Some(open)));
        if !types_changed && open.catalog() == project.catalog() && open.file() == project.file() {
            return false;
        }
        if types_changed && project.component_types_problems().has_errors() {
            self.warn("The component types on disk have changed, and cannot be read. See Problems");
        } else if types_changed {
            self.report_status("Read the component types again, since their file has changed");
        }
        self.update_project(project);
        true
    }

    /// The stock editor has no types of its own, so for it no file is stale.
    fn write_stale_types(&mut self) {
        let stale = self.project().filter(|project| project.stale_component_types().is_some());
        match stale.map(Project::write_component_types) {
            Some(Ok(project)) => {
                self.update_project(project);
                self.report_status("Wrote this game's component types into Config/Components.jarvigtypes");
            }
            Some(Err(problems)) => {
                let cause = problems.first().map_or("", |problem| &problem.message);
                self.warn(format!("Config/Components.jarvigtypes is out of date, and cannot be written: {cause}"));
            }
            None => {}
        }
    }
}
