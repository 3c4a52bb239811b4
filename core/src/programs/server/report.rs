//! What the server logs about its level and its phase.

use std::path::Path;

use crate::content::project::{Level, Project};
use crate::format::problem::Problem;
use crate::format::text::{printable, printable_path};
use crate::game::application::{Game, GameApplication};

/// Logs the level that has just been loaded, under the path that the operator gave, or else its file's.
pub fn log_level(application: &GameApplication<impl Game>, given_path: Option<&Path>) {
    if let Some(level) = application.level() {
        log_loaded_level(level, given_path);
    }
}

/// As [`log_level`], for a level that no application holds.
pub fn log_loaded_level(level: &Level, given_path: Option<&Path>) {
    // Only warnings are logged here. Errors stop the level from starting, and are reported then.
    let stale_types = level.project.as_ref().and_then(Project::stale_component_types);
    for warning in level.problems.iter().chain(&stale_types).filter(|problem| !problem.is_error()) {
        log_problem(warning);
    }
    let name = &*printable(level.document.name());
    let path = given_path.or(level.path.as_deref()).map(printable_path);
    tracing::info!(name, path, entities = level.document.entity_count(), "level loaded");
}

pub fn log_phase(application: &GameApplication<impl Game>) {
    let active_camera = application.active_camera().map(|camera| tracing::field::display(camera.uuid));
    tracing::info!(phase = %application.phase(), ticks = application.clock().steps(), active_camera, "phase changed");
}

/// Logs the player who has just joined.
pub fn log_join(application: &GameApplication<impl Game>) {
    let Some(player) = application.world().and_then(|world| world.players().last()) else { return };
    tracing::info!(id = player.id().0, pawn = player.pawn().map(tracing::field::display), "a player joined");
}

/// Logs a problem. Its fields are made printable first, because the JSON log does not escape every character that a
/// terminal might act on.
pub fn log_problem(problem: &Problem) {
    let message = printable(&problem.message);
    let file = problem.file.as_deref().map(printable_path);
    let [entity, help] = [&problem.entity_name, &problem.help].map(|text| text.as_deref().map(printable));
    let (line, column) = problem.place.as_ref().map(|place| (place.line(), place.column())).unzip();
    let file = file.as_deref();
    let entity = entity.as_deref();
    let help = help.as_deref();
    if problem.is_error() {
        tracing::error!(file, line, column, entity, help, "{message}");
    } else {
        tracing::warn!(file, line, column, entity, help, "{message}");
    }
}
