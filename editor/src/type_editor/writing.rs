//! Writing the dialog's changes to the types file, without losing anyone else's.

use jarvig_core::internal::game_types::{ComponentTypes, TypeSpec};
use jarvig_core::internal::text::quoted;

use super::draft::TypeDraft;
use crate::state::EditorState;

/// Returns the type that was written. If the file's own has changed since the draft was made, it refuses once.
pub fn save(state: &mut EditorState, draft: &mut TypeDraft) -> Result<TypeSpec, String> {
    let spec = draft.to_spec()?;
    let name = quoted(spec.name());
    let taken = format!("There is a type called {name} already. Choose another name.");
    if draft.saved.is_none() && state.component_types().get(spec.name()).is_some() {
        return Err(taken);
    }
    change(state, |types| match (types.get(spec.name()), &mut draft.saved) {
        (Some(_), None) => Err(taken),
        (Some(theirs), Some(saved)) if theirs != saved => {
            refuse_a_games(theirs)?;
            saved.clone_from(theirs);
            Err(format!("Someone has changed {name} on disk meanwhile. Save again to replace their version."))
        }
        _ => types.insert(spec.clone()),
    })?;
    state.report_status(format!("Saved the type {name}"));
    Ok(spec)
}

pub fn delete(state: &mut EditorState, name: &str) -> Result<(), String> {
    change(state, |types| {
        types.get(name).map_or(Ok(()), refuse_a_games)?;
        types.remove(name);
        Ok(())
    })?;
    state.report_status(format!("Deleted the type {}. Levels keep their values", quoted(name)));
    Ok(())
}

fn refuse_a_games(spec: &TypeSpec) -> Result<(), String> {
    if spec.package.is_empty() { Ok(()) } else { Err(format!("The game's code now defines {}.", quoted(spec.name()))) }
}

fn change(
    state: &mut EditorState,
    change: impl FnOnce(&mut ComponentTypes) -> Result<(), String>,
) -> Result<(), String> {
    let project = state.project().ok_or(super::NO_PROJECT)?;
    let project = project.change_component_types(change).map_err(|problems| {
        match problems.iter().find(|problem| problem.is_error()) {
            Some(problem) if problem.file.is_none() => problem.message.clone(),
            Some(problem) => format!("Config/Components.jarvigtypes must be mended first: {}", problem.message),
            None => problems.to_string(),
        }
    })?;
    state.update_project(project);
    Ok(())
}
