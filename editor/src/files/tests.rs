//! What the user sees when background work on files panics.

use jarvig_core::Edit;
use jarvig_core::internal::session::SessionEvent;

use super::*;

fn task_failed(was_save: bool) -> SessionEvent {
    SessionEvent::TaskFailed { error: task::panicked::<()>().wait().unwrap_err(), was_save }
}

#[test]
fn a_load_that_panics_fails_like_any_other() {
    let ctx = Context::default();
    let mut state = EditorState::with_empty_level();
    let mut files = Files::new(None);
    files.leave_for(&ctx, &mut state, Destination::Open("Yard.jarviglevel".into()));
    files.loading.as_mut().unwrap().task = task::panicked();

    assert!(files.poll(&ctx, &mut state).is_none());
    let Some(Prompt::LoadFailed(failure)) = files.prompts.front() else { panic!("the user was not told") };
    assert_eq!(failure.title, "Yard.jarviglevel does not open");
    assert!(failure.problems[0].message.contains("a planted bug"));
    assert!(!files.is_working());
}

#[test]
fn a_search_that_panics_does_not_claim_to_have_found_nothing() {
    let mut state = EditorState::with_empty_level();
    let mut files = Files { recovery_search: Some(task::panicked()), ..Files::new(None) };

    files.poll(&Context::default(), &mut state);
    state.assert_reported_panic_once();
    assert!(!files.is_working());
}

#[test]
fn a_save_that_panics_fails_like_any_other() {
    let mut state = EditorState::with_empty_level();
    let mut files = Files::new(None);

    files.handle_session_event(&mut state, task_failed(true));
    assert!(files.poll(&Context::default(), &mut state).is_none());
    assert!(matches!(files.prompts.front(), Some(Prompt::SaveFailed(cause)) if cause.contains("a planted bug")));
}

#[test]
fn an_autosave_or_a_read_that_panics_is_reported() {
    let mut state = EditorState::with_empty_level();
    let mut files = Files::new(None);

    files.handle_session_event(&mut state, task_failed(false));
    files.poll(&Context::default(), &mut state);
    state.assert_reported_panic_once();
    assert!(files.prompts.is_empty() && !files.is_loading());
}

#[test]
fn an_edit_that_lands_during_a_load_is_asked_about() {
    let ctx = Context::default();
    let mut state = EditorState::with_empty_level();
    let mut files = Files::new(None);
    files.leave_for(&ctx, &mut state, Destination::Exit);
    assert!(files.is_loading());

    state.apply("Rename", [Edit::RenameLevel("Yard".to_owned())]);
    assert!(files.poll(&ctx, &mut state).is_none() && !files.is_loading());
    assert_eq!(state.session.leave_state(), LeaveState::Asking);
}

#[test]
fn a_load_is_abandoned_when_the_session_stays() {
    let ctx = Context::default();
    let mut state = EditorState::with_empty_level();
    let mut files = Files::new(None);
    files.leave_for(&ctx, &mut state, Destination::Exit);

    // As a save that fails or panics does.
    state.session.cancel_leaving();
    assert!(files.poll(&ctx, &mut state).is_none());
    assert!(files.destination.is_none() && !files.is_loading());
}
