//! What a game says to its host, and what `GameApplication` does about it. `spec` checks the phases against a model.

use std::panic::{AssertUnwindSafe, catch_unwind};

use jarvig_core::component::{Mesh, MeshRenderer};
use jarvig_core::internal::snapshot::MeshId;
use jarvig_core::{
    CommandError, Edit, Ending, Entity, FIXED_STEP, Game, GameApplication, HostRequest, Level, LevelDocument, NoGame,
    Phase, Project, RuntimeWorld, SceneWorld, limits,
};

struct EachStep<F>(F);

impl<F: FnMut(&mut RuntimeWorld)> Game for EachStep<F> {
    fn step(&mut self, world: &mut RuntimeWorld) {
        self.0(world);
    }
}

fn started<G: Game>(game: G, level: impl Into<Level>) -> GameApplication<G> {
    let mut app = GameApplication::new(game);
    app.load(level).unwrap();
    app.start().unwrap();
    app
}

fn change_level(app: &mut GameApplication<NoGame>, path: &str) {
    app.world_mut().unwrap().request_level(path);
    assert_eq!(app.tick(FIXED_STEP * 3), 1);
}

#[test]
fn the_first_failure_beats_any_request_and_otherwise_the_last_request_wins() {
    let mut world = LevelDocument::new("Yard").instantiate();
    assert_eq!(world.pending_request(), None);
    world.request_quit(1);
    world.request_level("Cellar.jarviglevel");
    assert_eq!(world.pending_request(), Some(&HostRequest::Level("Cellar.jarviglevel".into())));
    world.fail("the cause");
    world.request_restart();
    world.fail("a consequence");
    assert_eq!(world.pending_request(), Some(&HostRequest::Fail("the cause".into())));
}

#[test]
fn a_panic_in_a_step_unwinds_unless_the_caller_opts_in() {
    let mut app = started(EachStep(|_: &mut RuntimeWorld| panic!("a bug")), LevelDocument::new("Yard"));
    catch_unwind(AssertUnwindSafe(|| app.tick(FIXED_STEP))).unwrap_err();
    assert_eq!((app.phase(), app.ending(), app.clock().steps()), (Phase::Running, None, 0));

    let mut app = app.catch_panics();
    assert_eq!(app.tick(FIXED_STEP), 0);
    assert_eq!((app.phase(), app.ending()), (Phase::Stopped, Some(&Ending::Panicked("a bug".into()))));
}

#[test]
fn status_keys_outlast_an_ending_but_not_a_stop_or_a_restart() {
    let mut app = started(NoGame, LevelDocument::new("Yard"));
    app.world_mut().unwrap().set_status("coins", 3);
    app.world_mut().unwrap().request_quit(0);
    app.tick(FIXED_STEP);
    assert_eq!(app.status().unwrap()["coins"], 3);

    app.start().unwrap();
    assert!(app.status().unwrap().is_empty());
    app.world_mut().unwrap().set_status("coins", 4);
    app.world_mut().unwrap().request_restart();
    app.tick(FIXED_STEP);
    assert!(app.status().unwrap().is_empty());
    app.stop().unwrap();
    assert_eq!(app.status(), None);
}

#[test]
fn a_command_reaches_one_step_only() {
    let mut seen = Vec::new();
    let game = EachStep(|world: &mut RuntimeWorld| {
        if world.tick() != 3 {
            seen.extend(world.take_commands().into_iter().map(|it| (world.tick(), it.name, it.arguments)));
        }
    });
    let mut app = started(game, LevelDocument::new("Yard"));
    let world = app.world_mut().unwrap();
    world.add_command("Say", "");
    world.send_command("  say\thello  there \r\n").unwrap();
    world.send_command("SAY").unwrap();
    assert_eq!(world.send_command("sing"), Err(CommandError::Unknown("sing".into())));
    app.tick(FIXED_STEP * 3);
    app.world_mut().unwrap().send_command("say to a step that does not listen").unwrap();
    app.tick(FIXED_STEP * 3);
    drop(app);
    assert_eq!(seen, [(0, "Say".into(), "hello  there".into()), (0, "Say".into(), String::new())]);
}

#[test]
fn keys_commands_and_messages_are_bounded() {
    let mut world = LevelDocument::new("Yard").instantiate();
    let long_name = "n".repeat(limits::GAME_NAME_BYTES + 1);
    let long_text = "é".repeat(limits::GAME_TEXT_BYTES);
    for name in ["", "two words", "bell\u{7}", "Quit", &long_name] {
        world.add_command(name, "");
    }
    world.set_status(&long_name, 1);
    world.set_status("text", "short");
    world.set_status("text", long_text.as_str());
    assert_eq!((world.added_commands().count(), world.status().len()), (0, 0));

    for index in 0..limits::GAME_NAMES + 5 {
        world.add_command(format!("c{index}"), "");
        world.set_status(format!("k{index}"), index);
    }
    world.set_status("k0", "still settable");
    assert_eq!((world.added_commands().count(), world.status().len()), (limits::GAME_NAMES, limits::GAME_NAMES));
    assert_eq!(world.status()["k0"], "still settable");

    assert_eq!(world.send_command(&format!("c0 {long_text}")), Err(CommandError::TooLong));
    (0..limits::WAITING_COMMANDS).for_each(|_| world.send_command("c0").unwrap());
    assert_eq!(world.send_command("c0"), Err(CommandError::TooMany));
    world.fail(format!("x{long_text}"));
    assert!(matches!(world.pending_request(), Some(HostRequest::Fail(it)) if it.len() == limits::GAME_TEXT_BYTES - 1));
}

#[test]
fn a_requested_level_is_looked_for_in_the_project_or_beside_the_file_and_nowhere_else() {
    let scratch = tempfile::tempdir().unwrap();
    let project = Project::create(scratch.path().join("game")).unwrap();
    let outside = scratch.path().join("Outside.jarviglevel");
    for path in [&outside, &scratch.path().join("Next.jarviglevel"), &project.folder().join("Next.jarviglevel")] {
        std::fs::write(path, LevelDocument::new("Next").to_bytes()).unwrap();
    }
    for (first, folder) in [(project.folder(), project.folder()), (&outside, scratch.path())] {
        let mut app = started(NoGame, Level::open(first).unwrap());
        change_level(&mut app, "./Next.jarviglevel");
        assert_eq!(app.level().unwrap().path, Some(folder.join("Next.jarviglevel")));
        assert_eq!(app.world().unwrap().project().is_some(), first != outside);
    }

    let in_project = || Level::open(project.folder()).unwrap();
    for (level, path, cause) in [
        (in_project(), "../Outside.jarviglevel", "must stay inside"),
        (in_project(), "Content\\..\\..\\Outside.jarviglevel", "must stay inside"),
        (in_project(), outside.to_str().unwrap(), "must be relative"),
        (in_project(), "Absent.jarviglevel", "Absent.jarviglevel: cannot read"),
        (in_project(), "", "cannot read"),
        (LevelDocument::new("Loose").into(), "Next.jarviglevel", "no file or project"),
    ] {
        let mut app = started(NoGame, level);
        change_level(&mut app, path);
        assert!(matches!(app.ending(), Some(Ending::Failed(it)) if it.contains(cause)), "{path}: {:?}", app.ending());
    }
}

#[test]
fn in_play_the_open_level_keeps_its_unsaved_edits_and_meshes_and_another_level_owns_its_own() {
    let scratch = tempfile::tempdir().unwrap();
    let project = Project::create(scratch.path()).unwrap();
    std::fs::write(scratch.path().join("Next.jarviglevel"), LevelDocument::lit("Next").to_bytes()).unwrap();
    let mut level = Level::open(project.folder()).unwrap();
    let mut authored = SceneWorld::from_level(&level);
    authored.apply("", [Edit::Create(Entity::new("Unsaved").with(MeshRenderer::new(Mesh::cube(0.123))))]).unwrap();
    level.document = authored.to_document();
    let mut app = GameApplication::new(NoGame);
    app.load(level).unwrap();
    app.start_play(&mut authored).unwrap();

    let authored = authored.extract();
    let authored_ids: Vec<MeshId> = authored.meshes().map(|(id, _)| id).collect();
    let assert_plays_authored = |app: &mut GameApplication<NoGame>| {
        let snapshot = app.extract().unwrap();
        assert_eq!((snapshot.owner(), snapshot.play()), (authored.owner(), Some(app.world().unwrap().world_id())));
        assert_eq!(snapshot.meshes().map(|(id, _)| id).collect::<Vec<_>>(), authored_ids);
        assert!(app.world().unwrap().named("Unsaved").next().is_some());
    };
    let world = app.world_mut().unwrap();
    world.spawn(Entity::new("Shot").with(MeshRenderer::new(Mesh::sphere(0.321)))).unwrap();
    world.extract();
    world.request_restart();
    app.tick(FIXED_STEP);
    assert_plays_authored(&mut app);

    change_level(&mut app, "Next.jarviglevel");
    assert_eq!(app.extract().unwrap().owner(), app.world().unwrap().world_id());
    change_level(&mut app, "Content/./Levels//Main.jarviglevel");
    assert_plays_authored(&mut app);

    // Play is over, so the file counts again.
    app.stop().unwrap();
    app.start().unwrap();
    change_level(&mut app, "Content/Levels/Main.jarviglevel");
    assert!(app.world().unwrap().named("Unsaved").next().is_none());
}

#[test]
fn the_first_world_has_the_seed_and_later_ones_differ_but_repeat() {
    let seeds = |seed| {
        let mut app = GameApplication::new(NoGame).with_seed(seed);
        app.load(LevelDocument::new("Yard")).unwrap();
        app.start().unwrap();
        [(); 3].map(|()| {
            let world = app.world_mut().unwrap();
            let seed = world.seed();
            world.request_restart();
            app.tick(FIXED_STEP);
            seed
        })
    };
    let [first, second, third] = seeds(7);
    assert!(first == 7 && second != first && third != second && third != first);
    assert_eq!(seeds(7), [first, second, third]);
    assert!(!seeds(8).contains(&second));
}
