//! What the server tells its operator: the status, and problems with a level.

use serde_json::{Value, json};

use crate::format::problem::Problem;
use crate::format::text::{printable, printable_path, quoted};
use crate::game::application::{Game, GameApplication};
use crate::programs::output::counted;

pub fn status_json(application: &GameApplication<impl Game>, skipped_ticks: u64) -> Value {
    let world = application.world();
    json!({
        "phase": application.phase().to_string(),
        "ticks": application.clock().steps(),
        "entities": world.map_or(0, |world| world.entity_count()),
        "active_camera": application.active_camera().map(|camera| camera.uuid.to_string()),
        "level": application.level().map(|level| level.document.name()),
        "world_ticks": world.map(|world| world.tick()),
        "skipped_ticks": skipped_ticks,
    })
}

pub fn status_line(application: &GameApplication<impl Game>) -> String {
    let level = quoted(application.level().map_or("", |level| level.document.name()));
    let world = application.world().map_or("no world".to_owned(), |world| {
        let camera = world.active_camera().and_then(|camera| world.entity(camera.uuid));
        let camera = camera.map_or("none".to_owned(), |camera| quoted(camera.name()));
        let entities = counted(world.entity_count(), "entity", "entities");
        format!("world tick {}, {entities}, camera {camera}", world.tick())
    });
    format!("{}: level {level}, {} ticks, {world}", application.phase(), application.clock().steps())
}

/// The first error and the number of others, on one line. Every reply is one line, so that a script can tell them
/// apart.
pub fn error_summary(problems: &[Problem]) -> String {
    let mut errors = problems.iter().filter(|problem| problem.is_error());
    let Some(first) = errors.next() else { return String::new() };
    let file = first.file.as_deref().map(|file| format!("{}:", printable_path(file))).unwrap_or_default();
    let line = first.place.as_ref().map(|place| format!("{}:", place.line())).unwrap_or_default();
    let more = match errors.count() {
        0 => String::new(),
        others => format!(" (and {others} more; `jarvig validate` shows them)"),
    };
    format!("{file}{line} {}{more}", printable(&first.message)).trim_start().to_owned()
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
