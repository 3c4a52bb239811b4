//! Saving and recovering on network shares and virtual machines' folders, which can do less than a local disk.

use std::path::Path;

use jarvig_core::internal::session::{Recovery, SessionEvent};

use super::computer::FileSystem;
use super::edited_level::{LEVEL, SAVED, edited_level_on, first_value};
use super::levels::{self, paths_with_extension};

#[test]
fn a_save_is_whole_and_backed_up_on_each_kind_of_share() {
    for file_system in [FileSystem::SyncsNoFolder, FileSystem::RenamesNoOpenFile, FileSystem::HasNoLocks] {
        let (computer, _, mut session) = edited_level_on(file_system);
        assert!(session.wait().is_empty(), "the journal failed on {file_system:?}");
        session.save();
        let events = session.wait();
        assert!(matches!(&events[..], [SessionEvent::Saved { notes, .. }] if notes.is_empty()), "{events:?}");
        assert!(!session.is_dirty());

        let volume = computer.hardware().volume.clone();
        assert_eq!(first_value(&volume, LEVEL), Some(1));
        assert_eq!(first_value(&volume, "/share/Saved/Backup/Yard.jarviglevel"), None);
        assert_eq!(paths_with_extension(&volume, "tmp"), [] as [&Path; 0]);
    }
}

#[test]
fn on_a_share_that_syncs_nothing_the_save_fails_and_says_why() {
    let (computer, _, mut session) = edited_level_on(FileSystem::SyncsNothing);
    session.save();
    let events = session.wait();
    let [SessionEvent::SaveFailed(error), SessionEvent::Unsafe(_)] = &events[..] else { panic!("{events:?}") };
    assert!(error.to_string().contains("could not flush the new version to the disk: unsupported"), "{error}");
    assert_eq!(first_value(&computer.hardware().volume, LEVEL), None);
}

#[test]
fn a_lock_that_cannot_be_taken_never_makes_a_journal_abandoned() {
    let (computer, _, mut session) = edited_level_on(FileSystem::HasNoLocks);
    session.wait();
    // As a journal is in the instant after it has been created.
    levels::write(&mut computer.hardware().volume, "/share/Saved/Journal/new.journal".as_ref(), Vec::new());
    let before = paths_with_extension(&computer.hardware().volume, "journal");

    let [found] = &Recovery::find_on(computer.start_process(), SAVED.as_ref())[..] else {
        panic!("not one is offered")
    };
    assert!(found.may_be_in_use && session.owns_journal(&found.journal));
    let restored = found.restore().unwrap();
    assert!(!restored.owns_journal(&found.journal));
    assert_eq!(levels::values_of(restored.world())[0], Some(1));
    let after = paths_with_extension(&computer.hardware().volume, "journal");
    assert!(after.starts_with(&before), "{before:?} became {after:?}");
}
