//! An open level keeps its work through a kill, a failed save and changes on disk.

mod damaged_journals;
mod long_lists;
mod moved_files;
mod paint;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jarvig_core::component::{ParametricBlock, Terrain};
use jarvig_core::internal::merge::{Choices, Side};
use jarvig_core::internal::prefab::{Library, Placement, place};
use jarvig_core::internal::session::{AUTOSAVE_INTERVAL, LeaveAnswer, LeaveState, Recovery, Session, SessionEvent};
use jarvig_core::{Edit, Entity, Level, LevelDocument, Project, SceneWorld};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::generate;

struct Desk {
    folder: TempDir,
    path: PathBuf,
    /// The sessions' clock, which the tests move.
    now: Instant,
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Yard.jarviglevel");
        fs::write(&path, LevelDocument::lit("Yard").to_bytes()).unwrap();
        Self { folder, path, now: Instant::now() }
    }

    fn open(&self) -> Session {
        Session::new(Level::open(&self.path).unwrap())
    }

    fn saved(&self) -> PathBuf {
        self.folder.path().join("Saved")
    }

    fn journal(&self) -> PathBuf {
        let mut files = fs::read_dir(self.saved().join("Journal")).unwrap().map(|entry| entry.unwrap().path());
        files.find(|file| file.extension().unwrap() == "journal").unwrap()
    }

    fn settle(&mut self, session: &mut Session) -> Vec<SessionEvent> {
        self.now += Duration::from_secs(2);
        session.poll(self.now).into_iter().chain(session.wait()).collect()
    }

    fn rename(&mut self, session: &mut Session, from: &str, to: &str) {
        rename(session.world_mut(), from, to);
        self.settle(session);
    }

    fn restore(&self) -> Session {
        let [recovery] = &Recovery::find(&self.saved())[..] else { panic!("not one journal") };
        recovery.restore().unwrap()
    }
}

fn rename(world: &mut SceneWorld, from: &str, to: &str) {
    let uuid = world.named(from).next().unwrap().uuid();
    world.apply("Rename", [Edit::Rename(uuid, to.into())]).unwrap();
}

/// As `git pull` would.
fn rename_on_disk(path: &Path, from: &str, to: &str) {
    let mut world = SceneWorld::from_document(&LevelDocument::open(path).unwrap());
    rename(&mut world, from, to);
    fs::write(path, world.to_document().to_bytes()).unwrap();
}

fn discard(session: &mut Session) {
    session.leave();
    assert_eq!(session.continue_leaving(), LeaveState::Asking);
    session.answer_leaving(LeaveAnswer::Discard).unwrap();
}

fn has(session: &Session, name: &str) -> bool {
    session.world().named(name).next().is_some()
}

proptest! {
    #![proptest_config(generate::config(24))]

    #[test]
    fn any_history_of_edits_undos_and_saves_is_recovered(steps in prop::collection::vec((generate::wish(), 0..12), 1..40)) {
        let mut desk = Desk::new();
        let mut session = desk.open();
        for (wish, action) in steps {
            let edit = wish.edit(session.world());
            match action {
                0 | 1 => drop(session.world_mut().undo()),
                2 => drop(session.world_mut().redo()),
                3 => drop(session.save()),
                _ => drop(session.world_mut().apply("", [edit])),
            }
            desk.settle(&mut session);
        }
        let (expected, was_dirty) = (session.world().to_document().to_bytes(), session.is_dirty());
        prop_assert!(Recovery::find(&desk.saved()).is_empty(), "a living editor's journal is not offered");
        drop(session);
        let reopened = if was_dirty { desk.restore() } else { desk.open() };
        prop_assert!(reopened.world().to_document().to_bytes() == expected);
        prop_assert_eq!(reopened.is_dirty(), was_dirty);
    }
}

#[test]
fn undoing_what_raised_the_version_is_recovered_at_the_old_version() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    let original = session.world().to_document().to_bytes();
    let tag = jarvig_core::component::GameData::new("design.Secret").unwrap();
    let settings = session.world().settings().entity;
    session.world_mut().apply("Add", [Edit::AddComponent(settings, tag.into())]).unwrap();
    assert!(session.save());
    desk.settle(&mut session);
    session.world_mut().undo();
    desk.settle(&mut session);
    drop(session);
    assert_eq!(LevelDocument::open(&desk.path).unwrap().format_version(), 101);
    assert!(desk.restore().world().to_document().to_bytes() == original);
}

#[test]
fn a_torn_tail_loses_only_its_own_step() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    desk.rename(&mut session, "Sun", "Moon");
    let first_step_ends = fs::read(desk.journal()).unwrap().len();
    desk.rename(&mut session, "Ground", "Sea");
    drop(session);
    let whole = fs::read(desk.journal()).unwrap();

    for length in [first_step_ends, first_step_ends + 40, whole.len() - 1] {
        fs::write(desk.journal(), &whole[..length]).unwrap();
        let session = desk.restore();
        assert!(has(&session, "Moon") && has(&session, "Ground"));
    }
}

#[test]
fn a_journal_for_another_version_is_merged_or_refused_and_never_replayed_on_it() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    desk.rename(&mut session, "Sun", "Moon");
    drop(session);
    rename_on_disk(&desk.path, "Ground", "Sea");

    let (base, hidden) = (desk.journal().with_extension("base"), desk.saved().join("hidden"));
    fs::rename(&base, &hidden).unwrap();
    let refusal = Recovery::find(&desk.saved())[0].restore().err().unwrap();
    assert!(refusal.to_string().contains("another version"), "{refusal}");

    fs::rename(&hidden, &base).unwrap();
    let mut session = desk.restore();
    assert!(matches!(desk.settle(&mut session)[..], [SessionEvent::Merged]));
    assert!(has(&session, "Moon") && has(&session, "Sea") && session.is_dirty());
}

#[test]
fn an_untitled_level_is_recovered_and_a_closed_one_is_not() {
    let mut desk = Desk::new();
    let mut session = Session::new(LevelDocument::lit("New").into());
    session.set_untitled_folder(&desk.saved());
    desk.rename(&mut session, "Sun", "Moon");
    drop(session);
    let mut session = desk.restore();
    assert!(has(&session, "Moon") && session.is_dirty() && session.path().is_none());
    discard(&mut session);
    session.close();
    assert_eq!(fs::read_dir(desk.saved().join("Journal")).unwrap().count(), 0);
}

#[test]
fn a_brush_stroke_journals_only_what_it_touched() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    let mut terrain = Terrain::flat([256, 256], 1.0);
    let uuid = session.world_mut().apply("", [Edit::Create(Entity::new("Hills").with(terrain.clone()))]).unwrap()[0];
    session.save();
    desk.settle(&mut session);
    (500..520).chain([9000]).for_each(|index| terrain.heights.set(index, 3.0));
    session.world_mut().apply("", [Edit::SetComponent(uuid, terrain.clone().into())]).unwrap();
    drop(session);
    assert!(fs::metadata(desk.journal()).unwrap().len() < 2000);
    assert_eq!(desk.restore().world().entity(uuid).unwrap().get(), Some(&terrain));
}

#[test]
fn a_clean_level_reloads_and_an_edited_one_merges_with_a_choice_for_each_conflict() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    rename_on_disk(&desk.path, "Ground", "Sea");
    assert!(matches!(desk.settle(&mut session)[..], [SessionEvent::Reloaded]));
    assert!(has(&session, "Sea") && !session.is_dirty());

    desk.rename(&mut session, "Sun", "Moon");
    desk.rename(&mut session, "Sea", "Lake");
    rename_on_disk(&desk.path, "Sun", "Star");
    rename_on_disk(&desk.path, "Sea", "Ocean");
    session.save();
    assert!(matches!(desk.settle(&mut session)[..], [SessionEvent::SaveFailed(_), SessionEvent::Conflicts(_)]));
    assert!(has(&session, "Moon") && has(&session, "Lake"));

    let about_the_sun = session.conflicts().iter().find(|conflict| conflict.theirs.contains("Star")).unwrap().id;
    session
        .resolve_conflicts(&Choices { all: Some(Side::Ours), each: [(about_the_sun, Side::Theirs)].into() })
        .unwrap();
    session.save();
    assert!(matches!(desk.settle(&mut session)[..], [SessionEvent::Merged, SessionEvent::Saved { .. }]));
    let reopened = desk.open();
    assert!(has(&reopened, "Star") && has(&reopened, "Lake"));
}

#[test]
fn a_save_that_waited_for_a_merge_does_not_undo_it() {
    let desk = Desk::new();
    let mut session = desk.open();
    rename(session.world_mut(), "Sun", "Moon");
    rename_on_disk(&desk.path, "Ground", "Sea");
    // The poll starts to read the changed file, and the save waits behind it.
    session.poll(desk.now);
    session.save();
    assert!(matches!(session.wait()[..], [SessionEvent::Merged, SessionEvent::Saved { .. }]));
    let reopened = desk.open();
    assert!(has(&reopened, "Moon") && has(&reopened, "Sea") && !session.is_dirty());
}

#[test]
fn a_save_holds_the_level_as_it_was_asked_for_and_says_when_the_version_rose() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    session.world_mut().apply("", [Edit::Create(Entity::new("Block").with(ParametricBlock::default()))]).unwrap();
    session.save();
    rename(session.world_mut(), "Sun", "Moon");
    let events = desk.settle(&mut session);
    assert!(
        matches!(&events[..], [SessionEvent::Saved { notes, .. }] if notes[0].contains("from 2 to 6")),
        "{events:?}"
    );
    assert!(session.is_dirty() && has(&desk.open(), "Block") && has(&desk.open(), "Sun"));
    session.world_mut().undo();
    assert!(!session.is_dirty());
}

#[test]
fn autosave_comes_once_for_unsaved_work_and_leaves_the_level_alone() {
    let mut desk = Desk::new();
    let (mut session, before) = (desk.open(), fs::read(&desk.path).unwrap());
    desk.rename(&mut session, "Sun", "Moon");
    for expected in [1, 0] {
        desk.now += AUTOSAVE_INTERVAL;
        assert_eq!(desk.settle(&mut session).len(), expected);
    }
    let autosave = LevelDocument::open(desk.saved().join("Autosaves/Yard.autosave.jarviglevel")).unwrap();
    assert_eq!(autosave, session.world().to_document());
    assert!(fs::read(&desk.path).unwrap() == before && session.is_dirty());
}

#[test]
fn a_journal_that_cannot_be_written_warns_once_and_catches_up() {
    let mut desk = Desk::new();
    fs::write(desk.saved(), "in the way").unwrap();
    let mut session = desk.open();
    for (from, to, warnings) in [("Sun", "Moon", 1), ("Ground", "Sea", 0)] {
        rename(session.world_mut(), from, to);
        assert_eq!(desk.settle(&mut session).len(), warnings);
    }
    fs::remove_file(desk.saved()).unwrap();
    desk.rename(&mut session, "Moon", "Star");
    drop(session);
    assert!(has(&desk.restore(), "Sea"));
}

#[test]
fn closing_behind_a_save_that_fails_keeps_the_work() {
    let desk = Desk::new();
    let mut session = desk.open();
    rename(session.world_mut(), "Sun", "Moon");
    discard(&mut session);
    session.save_as(desk.path.join("below a file.jarviglevel"));
    session.close();
    assert!(has(&desk.restore(), "Moon"));
}

/// The journal stands for one that a user's killed editor left. It is never regenerated.
#[test]
fn the_frozen_journal_is_recovered() {
    let (desk, frozen) = (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen"));
    fs::copy(frozen.join("Content/Levels/Version6.jarviglevel"), &desk.path).unwrap();
    let mut session = desk.open();
    let world = session.world_mut();
    let uuid = |world: &SceneWorld, name| world.named(name).next().unwrap().uuid();
    let mut terrain = world.entity(uuid(world, "Ground")).unwrap().get::<Terrain>().unwrap().clone();
    terrain.heights.set(3, 7.5);
    terrain.layers.set(4, 200);
    let edits = [
        Edit::RenameLevel("Recovered".into()),
        Edit::Delete(uuid(world, "Bare")),
        Edit::Rename(uuid(world, "Block"), "Crate".into()),
        Edit::SetComponent(uuid(world, "Ground"), terrain.into()),
    ];
    world.apply("", edits).unwrap();
    let expected = world.to_document();
    drop(session);

    fs::copy(frozen.join("version1.journal"), desk.journal()).unwrap();
    assert_eq!(desk.restore().world().to_document(), expected);
}

#[test]
fn a_prefab_and_the_revisions_nested_in_it_are_recovered() {
    let mut desk = Desk::new();
    let frozen = Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen")).unwrap();
    desk.path.set_extension("jarvigprefab");
    fs::copy(frozen.resolve("Content/Prefabs/Version1.jarvigprefab"), &desk.path).unwrap();
    let other = fs::read_to_string(&desk.path).unwrap();
    let uuid = LevelDocument::parse(other.as_bytes()).unwrap().level_uuid().to_string();
    fs::write(&desk.path, other.replace(&uuid, "00000000-0000-4000-8000-000000000001")).unwrap();

    let mut session = desk.open();
    let nested = Library::new(&frozen).load("Content/Prefabs/Version101.jarvigprefab").unwrap();
    let (edits, _) = place(session.world(), &nested, Placement::default()).unwrap();
    session.world_mut().apply("Place", edits).unwrap();
    desk.settle(&mut session);
    let unsaved = session.world().to_document().to_bytes();
    drop(session);

    let restored = desk.restore().world().to_document();
    assert!(restored.is_prefab() && restored.to_bytes() == unsaved);
}
