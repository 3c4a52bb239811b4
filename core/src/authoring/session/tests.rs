//! Failures that cannot be caused through the session's public methods and a real disk.

use super::*;
use crate::level::edit::Edit;

#[test]
fn work_survives_a_power_loss_after_a_save_that_was_not_flushed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, old) = (folder.path().join("Yard.jarviglevel"), LevelDocument::lit("Yard"));
    let mut file = LevelFile::new(&path);
    file.save(&old).unwrap();
    let mut session = Session::new(Level::open(&path).unwrap());
    session.world.apply("Rename", [Edit::RenameLevel("Garden".to_owned())]).unwrap();
    session.wait();

    let document = session.world.to_document();
    file.save(&document).unwrap();
    let outcome = SaveOutcome::Unsynced { cause: std::io::ErrorKind::Other.into() };
    session.note_saved(OnDisk { file, document }, session.world.history_point(), &outcome);
    assert!(session.is_dirty());
    drop(session);
    std::fs::write(&path, old.to_bytes()).unwrap();

    let mut restored = Recovery::find(&folder.path().join("Saved"))[0].restore().unwrap();
    restored.poll(Instant::now());
    restored.wait();
    assert_eq!(restored.world.name(), "Garden");
}

#[test]
fn a_job_that_panics_is_reported_and_the_next_job_still_runs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Yard.jarviglevel");
    LevelFile::new(&path).save(&LevelDocument::lit("Yard")).unwrap();
    let mut session = Session::new(Level::open(&path).unwrap());
    session.world.apply("Rename", [Edit::RenameLevel("Garden".to_owned())]).unwrap();

    let task = Task::spawn("saving the level", || panic!("a bug"));
    session.running = Some(RunningJob { task, is_user_requested: true, is_save: true });
    session.enqueue(Job::Autosave(session.world.to_document()));
    assert_eq!(session.queued.len(), 1);

    let events = session.wait();
    let [SessionEvent::TaskFailed { error, was_save: true }, SessionEvent::Autosaved] = &events[..] else {
        panic!("{events:?}")
    };
    assert_eq!(error.to_string(), "internal error while saving the level: a bug");
    assert!(session.is_dirty());
    assert!(!session.is_busy());
}
