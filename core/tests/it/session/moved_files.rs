//! Files and folders that are deleted, renamed or blocked while a level is open.

use std::fs;
use std::path::PathBuf;

use jarvig_core::internal::save::write_in_project;
use jarvig_core::internal::session::{AUTOSAVE_INTERVAL, Recovery, Session, SessionEvent};
use jarvig_core::{Edit, Level, LevelFile, Project};

use super::{Desk, has};

fn rename_level(desk: &mut Desk, session: &mut Session, name: &str) -> Vec<SessionEvent> {
    session.world_mut().apply("", [Edit::RenameLevel(name.to_owned())]).unwrap();
    desk.settle(session)
}

/// The project's folder, a second name for it, and its level.
fn project(desk: &Desk) -> (PathBuf, PathBuf, PathBuf) {
    let [old, new] = ["old", "new"].map(|name| desk.folder.path().join(name));
    let level = Project::create(&old).unwrap().startup_level();
    (old, new, level)
}

#[test]
fn a_deleted_journal_is_written_again_with_or_without_another_edit() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    desk.rename(&mut session, "Sun", "Moon");
    fs::remove_dir_all(desk.saved()).unwrap();
    assert!(desk.settle(&mut session).is_empty() && desk.journal().exists());

    fs::remove_dir_all(desk.saved()).unwrap();
    super::rename(session.world_mut(), "Ground", "Sea");
    session.wait();
    assert!(desk.journal().exists());
    drop(session);
    let session = desk.restore();
    assert!(has(&session, "Moon") && has(&session, "Sea"));
}

#[test]
fn nothing_makes_a_renamed_project_again_and_its_old_journal_is_not_offered_after_save_as() {
    let mut desk = Desk::new();
    let (old, new, level) = project(&desk);
    let mut session = Session::new(Level::open(&level).unwrap());
    rename_level(&mut desk, &mut session, "First");
    fs::rename(&old, &new).unwrap();

    let events = rename_level(&mut desk, &mut session, "Second");
    let [SessionEvent::Unsafe(why), SessionEvent::FileMissing] = &events[..] else { panic!("{events:?}") };
    assert!(why.contains("old has been moved, renamed or deleted"), "{why}");
    session.save();
    session.overwrite();
    desk.now += AUTOSAVE_INTERVAL;
    let events = desk.settle(&mut session);
    assert!(
        matches!(events[..], [SessionEvent::SaveFoundNoFile, SessionEvent::SaveFailed(_), SessionEvent::Warning(_)]),
        "{events:?}"
    );
    session.save_as(level.with_file_name("Other.jarviglevel"));
    assert!(matches!(session.wait()[..], [SessionEvent::SaveFailed(_)]));
    assert!(!old.exists() && session.is_dirty());

    session.save_as(new.join(level.strip_prefix(&old).unwrap()));
    assert!(matches!(session.wait()[..], [SessionEvent::Saved { .. }, SessionEvent::SafeAgain]));
    assert_eq!(Level::open(&new).unwrap().document.name(), "Second");
    assert_eq!(session.world().project().unwrap().folder(), new.canonicalize().unwrap());
    drop(session);
    assert!(Recovery::find(&new.join("Saved")).is_empty());
}

#[test]
fn a_level_file_does_not_make_its_renamed_project_again() {
    let desk = Desk::new();
    let (old, new, level) = project(&desk);
    let (mut file, document) = LevelFile::open(&level).unwrap();
    fs::rename(&old, new).unwrap();

    for result in [file.save(&document), file.overwrite(&document), file.autosave(&document)] {
        assert!(result.unwrap_err().to_string().contains("has been moved, renamed or deleted"));
    }
    write_in_project(&old, &old.join("Intermediate/cache"), b"").unwrap_err();
    assert!(!old.exists());
}

#[test]
fn a_saved_folder_that_cannot_be_written_is_named_as_the_cause() {
    let mut desk = Desk::new();
    fs::write(desk.saved(), "in the way").unwrap();
    let mut session = desk.open();
    let saved = desk.saved().display().to_string();

    let events = rename_level(&mut desk, &mut session, "Garden");
    assert!(matches!(&events[..], [SessionEvent::Unsafe(why)] if why.contains(&saved)), "{events:?}");
    session.save();
    let events = session.wait();
    let [SessionEvent::SaveFailed(error)] = &events[..] else { panic!("{events:?}") };
    assert!(error.to_string().contains(&format!("cannot write to {saved}")), "{error}");
}

#[test]
fn a_file_that_a_save_found_gone_is_seen_to_come_back() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    desk.settle(&mut session);
    let aside = desk.path.with_extension("aside");
    fs::rename(&desk.path, &aside).unwrap();
    session.save();
    let failures: Vec<_> = session.wait().iter().map(SessionEvent::failure).collect();
    assert_eq!(failures, [Some("the level was not saved, because its file is gone".to_owned()), None]);

    fs::rename(&aside, &desk.path).unwrap();
    assert!(matches!(desk.settle(&mut session)[..], [SessionEvent::FileBack]));
}

#[test]
fn a_file_that_grows_past_the_limit_is_reported_and_not_read() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    fs::File::create(&desk.path).unwrap().set_len(jarvig_core::limits::FILE_BYTES + 1).unwrap();
    let events = desk.settle(&mut session);
    let [SessionEvent::DiskUnreadable(problems)] = &events[..] else { panic!("{events:?}") };
    assert!(problems.to_string().contains("larger than the limit"), "{problems}");
}
