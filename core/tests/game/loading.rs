//! A game that saves itself, and asks its host to go back to a saved game.

use std::fs;
use std::path::PathBuf;

use jarvig_core::*;

use crate::fixtures::{Coin, castle};

const CASTLE: &str = "Content/Levels/Castle.jarviglevel";

/// Takes a coin in each step.
#[derive(Default)]
struct Thief {
    restored_starts: Vec<bool>,
}

impl Game for Thief {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        self.restored_starts.push(world.is_restored());
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        let coin = world.with::<Coin>().next().map(|(entity, _)| entity.handle());
        if let Some(coin) = coin {
            world.destroy(coin).unwrap();
        }
    }
}

/// The game has run one step of the castle, and been saved as "one".
struct Saved {
    app: GameApplication<Thief>,
    castle_file: PathBuf,
    hash: u64,
    _scratch: tempfile::TempDir,
}

impl Saved {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let castle_file = Project::create(scratch.path().join("game")).unwrap().folder().join(CASTLE);
        fs::write(&castle_file, castle().to_bytes()).unwrap();
        let folder = SaveFolder::at(scratch.path().join("saves"));
        let mut app = GameApplication::new(Thief::default()).with_save_folder(folder);
        app.load_path(&castle_file).unwrap();
        app.start().unwrap();
        app.tick(FIXED_STEP);
        app.world().unwrap().save_game("one").unwrap();
        Self { hash: app.world().unwrap().state_hash(), app, castle_file, _scratch: scratch }
    }

    fn go_to(&mut self, level: &str) {
        self.app.world_mut().unwrap().request_level(level);
        self.app.tick(FIXED_STEP);
    }

    fn restore(&mut self, slot: &str) -> Result<(), Problems> {
        let requested = self.app.world_mut().unwrap().request_saved_game(slot);
        self.app.tick(FIXED_STEP);
        requested
    }

    fn assert_restored(&self) {
        let world = self.app.world().unwrap();
        assert_eq!((world.state_hash(), world.tick(), world.with::<Coin>().count()), (self.hash, 1, 2));
        assert_eq!(self.app.game().restored_starts.last(), Some(&true));
    }
}

#[test]
fn a_game_goes_back_to_its_save_and_a_restart_does_not() {
    let mut saved = Saved::new();
    saved.restore("one").unwrap();
    saved.assert_restored();

    saved.app.world_mut().unwrap().request_restart();
    saved.app.tick(FIXED_STEP);
    assert_eq!(saved.app.world().unwrap().with::<Coin>().count(), 3);
    assert_eq!(saved.app.game().restored_starts, [false, true, false]);
    assert!(fs::read(&saved.castle_file).unwrap() == castle().to_bytes());
}

#[test]
fn it_goes_back_from_another_level_even_a_copy() {
    let mut saved = Saved::new();
    fs::copy(&saved.castle_file, saved.castle_file.with_file_name("Copy.jarviglevel")).unwrap();
    for other in ["Content/Levels/Main.jarviglevel", "Content/Levels/Copy.jarviglevel"] {
        saved.go_to(other);
        saved.restore("one").unwrap();
        saved.assert_restored();
        assert!(saved.app.level().unwrap().path.as_ref().unwrap().ends_with(CASTLE));
    }
}

#[test]
fn its_level_may_have_been_renamed() {
    let mut saved = Saved::new();
    fs::rename(&saved.castle_file, saved.castle_file.with_file_name("Keep.jarviglevel")).unwrap();
    saved.go_to("Content/Levels/Keep.jarviglevel");
    saved.restore("one").unwrap();
    saved.assert_restored();
}

#[test]
fn a_refusal_gives_the_reason_and_the_game_goes_on() {
    let mut saved = Saved::new();
    saved.go_to("Content/Levels/Main.jarviglevel");
    assert!(saved.restore("two").unwrap_err()[0].message.contains("cannot read"));
    fs::write(&saved.castle_file, LevelDocument::lit("Ruin").to_bytes()).unwrap();
    let problems = saved.restore("one").unwrap_err();
    assert!(problems[0].message.contains("not in \"Ruin\""), "{problems}");
    assert!(problems[0].file.as_ref().unwrap().ends_with("slot-one.jarvigsave"));
    let unplayable = String::from_utf8(castle().to_bytes()).unwrap().replace(r#""value": 3"#, r#""value": 0"#);
    fs::write(&saved.castle_file, unplayable).unwrap();
    assert!(saved.restore("one").unwrap_err()[0].message.contains("must be from 1 to 100"));
    assert_eq!((saved.app.phase(), saved.app.world().unwrap().tick()), (Phase::Running, 3));

    assert!(castle().instantiate().save_game("one").unwrap_err()[0].message.contains("no folder"));
}
