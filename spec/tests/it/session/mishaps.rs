//! What the session does about trouble, where the model's steps are too coarse to say.

use std::time::Duration;

use jarvig_core::internal::session::{JournalState, Recovery, SessionEvent};

use super::computer::{Computer, FileSystem, Hardware, Lane, Mishap};
use super::edited_level::{LEVEL, SAVED, edited_level_on, first_value};
use super::levels::{self, EPOCH, KEYS, paths_with_extension};
use crate::save::volume::Fate;

#[test]
fn a_save_that_panics_at_any_call_says_truly_whether_the_file_has_changed() {
    let mut outcomes = Vec::new();
    for calls in 0.. {
        let (computer, process, mut session) = edited_level_on(FileSystem::Local);
        session.wait();
        process.plan(Some((Mishap::Panic, calls)));
        session.save();
        let events = session.wait();
        let is_in_file = first_value(&computer.hardware().volume, LEVEL).is_some();
        match &events[..] {
            [SessionEvent::Saved { notes, .. }] if notes.is_empty() => break,
            [SessionEvent::Saved { notes, .. }] => assert!(is_in_file && notes[0].contains("a planted bug")),
            [SessionEvent::TaskFailed { was_save: true, .. }] => assert!(!is_in_file),
            _ => panic!("{events:?}"),
        }
        assert!(session.is_dirty() && session.journal_state() == JournalState::Durable);
        outcomes.push(is_in_file);
    }
    outcomes.dedup();
    assert_eq!(outcomes, [false, true]);
}

#[test]
fn a_failed_flush_is_told_at_once_and_tried_again_after_five_seconds() {
    let (_, process, mut session) = edited_level_on(FileSystem::Local);
    session.poll(*EPOCH);
    process.run_job(Lane::File);
    session.poll(*EPOCH);
    assert!(session.next_poll() < Duration::from_millis(100));
    process.plan(Some((Mishap::CallFails, 0)));
    assert!(matches!(session.wait()[..], [SessionEvent::Unsafe(_)]));

    for (seconds, state) in [(4, JournalState::Broken), (5, JournalState::Retrying)] {
        session.poll(*EPOCH + Duration::from_secs(seconds));
        assert_eq!(session.journal_state(), state);
    }
}

#[test]
fn a_flush_that_runs_late_does_not_make_a_renamed_project_again() {
    let (computer, process, mut session) = edited_level_on(FileSystem::Local);
    session.poll(*EPOCH);
    computer.hardware().volume.relocate("/share".as_ref(), Some("/renamed".as_ref()));
    assert!(process.run_job(Lane::Journal));
    assert!(computer.hardware().volume.node(SAVED.as_ref()).is_none());
}

#[test]
fn the_flushed_journal_outlasts_any_run_of_failed_ones() {
    let (computer, process, mut session) = edited_level_on(FileSystem::Local);
    session.wait();
    let flushed = paths_with_extension(&computer.hardware().volume, "journal").remove(0);
    computer.hardware().refuses_journals = true;
    for value in 2..7 {
        levels::set(session.world_mut(), 0, Some(value));
        session.poll(*EPOCH);
        computer.hardware().refuses_journals = false;
        process.plan(Some((Mishap::CallFails, 0)));
        process.run_job(Lane::Journal);
        process.plan(None);
        session.poll(*EPOCH);
    }
    let journals = paths_with_extension(&computer.hardware().volume, "journal");
    assert!(journals.len() == 2 && journals[0] == flushed, "{journals:?}");
}

#[test]
fn work_outlasts_a_power_cut_that_undoes_a_save_as() {
    const OTHER: &str = "/share/Content/Levels/Other.jarviglevel";
    let (computer, process, mut session) = edited_level_on(FileSystem::Local);
    levels::write(&mut computer.hardware().volume, OTHER.as_ref(), levels::document_of([None; KEYS]).to_bytes());
    process.plan(Some((Mishap::LevelsNotSynced, 0)));
    session.save_as(OTHER);
    session.wait();
    computer.hardware().volume.relocate(SAVED.as_ref(), None);
    drop(session);

    let volume = computer.hardware().volume.after_outage(|_, _| false, Fate::Vanishes);
    assert_eq!(first_value(&volume, OTHER), None);
    let next_editor = Computer::new(Hardware { volume, ..Hardware::default() }).start_process();
    assert_eq!(levels::restored(&Recovery::find_on(next_editor, SAVED.as_ref())[0]).unwrap()[0], Some(1));
}
