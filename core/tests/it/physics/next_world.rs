//! Players who come along when a game restarts, changes level or loads a saved game.

use jarvig_core::component::Walker;
use jarvig_core::glam::DVec3;
use jarvig_core::{GameApplication, Join, Level, NoGame, PawnKind, PlayerEvent, PlayerId, SaveFolder};
use tempfile::TempDir;

use super::kit::*;

/// Two players at their starts, 10 m apart, and a saved game of that.
fn saved_pair(folder: &TempDir) -> Yard {
    let document = level(DVec3::ZERO, [floor(), start_at(DVec3::ZERO), start_at(DVec3::X * 10.0)]);
    let mut yard = Yard::of(DVec3::ZERO, document.clone());
    yard.app = GameApplication::new(NoGame).with_save_folder(SaveFolder::at(folder.path()));
    yard.app.load(document).unwrap();
    yard.app.start().unwrap();
    yard.app.pause().unwrap();
    yard.join(PawnKind::Walk);
    yard.join(PawnKind::Walk);
    yard.run(1);
    yard.world().save_game("pair").unwrap();
    yard
}

#[test]
fn a_player_keeps_its_start_and_its_saved_pawn_after_another_has_left() {
    let folder = TempDir::new().unwrap();
    let mut yard = saved_pair(&folder);
    yard.world_mut().leave(PLAYER).unwrap();
    yard.world_mut().request_restart();
    yard.run(1);
    assert_near!(yard.feet_of(PlayerId(2)).x, 10.0, GAP);
    yard.world_mut().request_saved_game("pair").unwrap();
    yard.run(1);
    assert_near!(yard.feet_of(PlayerId(2)).x, 10.0, GAP);
    assert_eq!(yard.world().player_events(), [PlayerEvent::Left(PLAYER)]);
}

#[test]
fn a_saved_player_who_gets_another_id_is_announced() {
    let folder = TempDir::new().unwrap();
    let mut yard = saved_pair(&folder);
    yard.world_mut().leave(PLAYER).unwrap();
    let newcomer = yard.join(PawnKind::Walk);
    yard.world_mut().request_saved_game("pair").unwrap();
    yard.run(1);
    assert_eq!(yard.world().player_events(), [PlayerEvent::Left(PLAYER), PlayerEvent::Joined(newcomer)]);
    assert_near!(yard.feet_of(newcomer).x, 0.0, GAP);
}

#[test]
fn a_pawn_that_the_settings_name_comes_along_to_levels_that_lack_it() {
    let hero = camera("Hero", DVec3::ZERO).with(made(|it: &mut Walker| it.speed = 2.5));
    let first = level(DVec3::ZERO, [floor(), hero]);
    let folder = TempDir::new().unwrap();
    let project = project(&folder, &first.named("Hero").next().unwrap().uuid().to_string(), "pawn");
    let second = level(DVec3::ZERO, [floor(), start_at(DVec3::X * 7.0)]);
    std::fs::write(project.folder().join("Second.jarviglevel"), second.to_bytes()).unwrap();
    let mut yard = Yard::of(DVec3::ZERO, Level::new(first, Some(project)));
    yard.world_mut().join(Join::default()).unwrap();
    for _ in 0..2 {
        yard.world_mut().request_level("Second.jarviglevel");
        yard.run(1);
        assert_near!(yard.feet(), DVec3::X * 7.0, GAP);
        assert_eq!(yard.world().entity(yard.pawn()).unwrap().get::<Walker>().unwrap().speed, 2.5);
    }
}
