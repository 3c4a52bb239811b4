//! Collecting the result of background work on a file.

use crate::state::EditorState;
use crate::task::Task;

/// What a finished task made. If it failed, the user is told instead. It waits for any drag to end, or the edit that
/// follows would join the drag's undo step.
pub fn take_outcome<T: Send + 'static>(
    task: &mut Option<Task<Result<T, String>>>,
    state: &mut EditorState,
) -> Option<T> {
    if state.in_drag() {
        return None;
    }
    match Task::take_finished(task)? {
        Ok(Ok(outcome)) => return Some(outcome),
        Ok(Err(message)) => state.warn(message),
        Err(error) => state.report_error(error.to_string()),
    }
    None
}
