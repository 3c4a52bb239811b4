//! A game's hook: what it sees in each frame, what it can show, and that none of that touches the world.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use jarvig_core::component::{Mesh, MeshRenderer, PointLight, RigidBody, Transform, Walker};
use jarvig_core::glam::{DVec2, DVec3};
use jarvig_core::internal::input::{ConnectedPlayer, Control, DeviceEvent, InputMap, Key, LocalPlayer, Recorder};
use jarvig_core::internal::network::{
    Access, Client, ClientSettings, Levels, MemoryNetwork, NetServer, ServerSettings,
};
use jarvig_core::internal::presentation::{PlayServer, Presenter};
use jarvig_core::internal::replay::{Reader, Replay};
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::SnapshotCursor;
use jarvig_core::{
    EditErrorKind, Ending, Entity, EntityUuid, FIXED_STEP, Game, GameApplication, GameError, GameMessage, Input, Join,
    LevelDocument, MAX_STEPS_PER_TICK, PawnKind, PlayerFrame, PlayerId, RenderSceneSnapshot, RuntimeWorld, limits,
};

#[derive(Clone, Default, PartialEq, GameMessage)]
struct Number {
    value: u32,
}

/// Greets as it starts, and answers a number with its double and a new entity. To 0 it restarts.
struct Doubler;

impl Game for Doubler {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        Ok(world.broadcast(&Number { value: 1 })?)
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        for (sender, Number { value }) in world.messages().collect::<Vec<_>>() {
            for player in world.players().iter().map(|player| player.id()).collect::<Vec<_>>() {
                world.send(player, &Number { value: if player == sender { 2 * value } else { 999 } }).unwrap();
            }
            let answer = world.new_entity(format!("Answer {value}"));
            world.spawn(answer).unwrap();
            if value == 0 {
                world.request_restart();
            }
        }
    }
}

type Shared<T> = Rc<RefCell<T>>;

struct Window {
    app: GameApplication<Doubler>,
    player: LocalPlayer,
    presenter: Presenter,
}

fn loaded(level: &LevelDocument) -> GameApplication<Doubler> {
    let mut app = GameApplication::new(Doubler);
    app.load(level.clone()).unwrap();
    app
}

impl Window {
    fn new(hook: impl FnMut(&mut PlayerFrame) -> Result<(), GameError> + 'static) -> Self {
        Self::start(loaded(&LevelDocument::lit("Yard")), None, Presenter::new(hook))
    }

    fn start(mut app: GameApplication<Doubler>, recorder: Option<Recorder>, presenter: Presenter) -> Self {
        app.start().unwrap();
        let join = Join::default().pawn(PawnKind::Walk);
        let player = LocalPlayer::join_recorded(&mut app, join, InputMap::default(), recorder).unwrap();
        Self { app, player, presenter }
    }

    fn world(&mut self) -> &mut RuntimeWorld {
        self.app.world_mut().unwrap()
    }

    fn key(&mut self, key: Key, down: bool) {
        self.player.event(DeviceEvent::Button { control: Control::Key(key), down });
    }

    fn try_frame(&mut self, elapsed: Duration) -> Result<RenderSceneSnapshot, Ending> {
        self.player.tick(&mut self.app, elapsed);
        self.player.present(&mut self.app, &mut self.presenter, elapsed)?;
        let mut snapshot = self.player.extract(&mut self.app).unwrap();
        self.presenter.lay_over(self.app.world_mut().unwrap(), &mut snapshot, Some(self.player.id()));
        Ok(snapshot)
    }

    fn frame(&mut self, elapsed: Duration) -> RenderSceneSnapshot {
        self.try_frame(elapsed).unwrap()
    }

    fn add_player(&mut self, pawn: PawnKind) -> (PlayerId, EntityUuid) {
        let id = self.world().join(Join::default().pawn(pawn)).unwrap();
        (id, self.world().player(id).unwrap().pawn().unwrap())
    }

    /// The slots that draw a mesh which is not the world's.
    fn local_slots(&self, snapshot: &RenderSceneSnapshot) -> Vec<Slot> {
        let is_local = |slot| snapshot.uuid(slot).is_some_and(|uuid| self.app.world().unwrap().entity(uuid).is_none());
        snapshot.slots().filter(|&slot| is_local(slot) && snapshot.instances(slot)[0].is_some()).collect()
    }
}

fn ball(at: DVec3) -> Entity {
    Entity::new("Ball").with(Transform::at(at)).with(MeshRenderer::new(Mesh::sphere(0.7)))
}

fn position(snapshot: &RenderSceneSnapshot, slot: Slot) -> DVec3 {
    snapshot.placed::<Transform>(slot).unwrap().pose.position
}

#[test]
fn each_press_shows_in_one_frame_however_many_steps_that_runs() {
    for frame_time in [FIXED_STEP / 5, FIXED_STEP, FIXED_STEP * 5] {
        let seen = Shared::<[u32; 2]>::default();
        let counts = seen.clone();
        let mut window = Window::new(move |frame| {
            counts.borrow_mut()[0] += u32::from(frame.pressed("Use"));
            counts.borrow_mut()[1] += u32::from(frame.released("Use"));
            Ok(())
        });
        for _ in 0..3 {
            window.key(Key::KeyF, true);
            window.key(Key::KeyF, false);
            (0..20).for_each(|_| drop(window.frame(frame_time)));
        }
        assert_eq!(*seen.borrow(), [3, 3], "at {frame_time:?} a frame");
    }
}

#[test]
fn messages_go_both_ways_once_and_the_recording_replays_with_no_hook() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jarvigreplay");
    let level = LevelDocument::lit("Yard");
    let heard = Shared::<Vec<u32>>::default();
    let log = heard.clone();
    let presenter = Presenter::new(move |frame| {
        for Number { value } in frame.messages() {
            log.borrow_mut().push(value);
            if value < 8 {
                frame.send(&Number { value })?;
            }
        }
        Ok(())
    });
    let mut app = loaded(&level);
    let recorder = Recorder::begin(&path, &mut app).unwrap();
    let mut window = Window::start(app, Some(recorder), presenter);
    (0..10).for_each(|_| drop(window.frame(FIXED_STEP * 3)));
    assert_eq!(*heard.borrow(), [1, 2, 4, 8]);

    let recording = std::fs::read(path).unwrap();
    let (reader, header) = Reader::new(recording.as_slice()).unwrap();
    let mut app = loaded(&level);
    let mut replay = Replay::new(reader, &header, app.level().unwrap()).unwrap();
    while let Some(replayed) = replay.advance(&mut app).unwrap() {
        assert_eq!(replayed.difference, None);
    }
    assert!(app.world().unwrap().named("Answer 4").next().is_some());
    assert_eq!(app.world().unwrap().state_hash(), window.world().state_hash());
}

#[test]
fn a_restart_is_a_new_world_once_and_another_players_messages_never_arrive() {
    let seen = Shared::<Vec<(bool, Vec<u32>)>>::default();
    let log = seen.clone();
    let mut window = Window::new(move |frame| {
        assert_eq!(frame.elapsed().is_zero(), frame.is_new_world());
        log.borrow_mut().push((frame.is_new_world(), frame.messages().map(|it: Number| it.value).collect()));
        match log.borrow().len() {
            1 => frame.send(&Number { value: 5 })?,
            2 => frame.send(&Number { value: 0 })?,
            _ => {}
        }
        Ok(())
    });
    window.add_player(PawnKind::Fly);
    (0..4).for_each(|_| drop(window.frame(FIXED_STEP)));
    assert_eq!(*seen.borrow(), [(true, vec![1]), (false, vec![10]), (true, vec![1]), (false, vec![])]);
}

#[test]
fn local_entities_are_drawn_and_leave_the_run_as_it_is_without_them() {
    let level = LevelDocument::lit("Yard");
    let presenter = Presenter::new(|frame| {
        let ahead = frame.view().unwrap().pose.transform_point(DVec3::NEG_Z);
        frame.show("in the way", ball(ahead).with(RigidBody::default()).with(PointLight::default()))?;
        Ok(())
    });
    let mut windows = [presenter, Presenter::default()].map(|it| Window::start(loaded(&level), None, it));
    let outcomes = windows.each_mut().map(|window| {
        window.key(Key::KeyW, true);
        let snapshot = (0..30).map(|_| window.frame(FIXED_STEP)).last().unwrap();
        let drawn = [window.local_slots(&snapshot).len(), snapshot.lights().count()];
        (drawn, window.world().state_hash(), window.world().slot_count())
    });
    assert_eq!([outcomes[0].0, outcomes[1].0], [[1, 2], [0, 1]]);
    assert_eq!((outcomes[0].1, outcomes[0].2), (outcomes[1].1, outcomes[1].2));
}

#[test]
fn a_local_entity_keeps_its_slot_and_mesh_and_is_a_change_only_when_it_differs() {
    let wanted = Rc::new(RefCell::new(vec![("a", 1.0), ("b", 2.0)]));
    let list = wanted.clone();
    let mut window = Window::new(move |frame| {
        list.borrow().iter().try_for_each(|&(key, x)| frame.show(key, ball(DVec3::X * x)).map(drop))?;
        Ok(())
    });
    let mut cursor = SnapshotCursor::default();
    let first = window.frame(Duration::ZERO);
    first.changes(&mut cursor);
    let [a, b] = window.local_slots(&first)[..] else { panic!("two are shown") };
    let mesh = first.instances(b)[0].unwrap().mesh;
    assert!(first.meshes().any(|(id, _)| id == mesh));

    // Neither their order nor the world's growth matters.
    wanted.borrow_mut().reverse();
    window.world().spawn(Entity::new("Newcomer")).unwrap();
    let second = window.frame(Duration::ZERO);
    assert!(second.changes(&mut cursor).all().iter().all(|slot| ![a, b].contains(slot)));
    assert_eq!(second.meshes_stamp(), first.meshes_stamp());

    *wanted.borrow_mut() = vec![("b", 3.0)];
    let third = window.frame(Duration::ZERO);
    assert_eq!(third.changes(&mut cursor).all(), [a, b]);
    assert_eq!((window.local_slots(&third), position(&third, b).x), (vec![b], 3.0));
    assert_eq!(third.instances(b)[0].unwrap().mesh, mesh);

    // A world that grows into their slots moves them on.
    (0..1000).for_each(|_| _ = window.world().spawn(Entity::new("Crowd")).unwrap());
    let fourth = window.frame(Duration::ZERO);
    let [moved] = window.local_slots(&fourth)[..] else { panic!("one is shown") };
    assert!([b, moved].iter().all(|slot| fourth.changes(&mut cursor.clone()).all().contains(slot)));

    wanted.borrow_mut().clear();
    let last = window.frame(Duration::ZERO);
    assert!(window.local_slots(&last).is_empty() && last.meshes().all(|(id, _)| id != mesh));
}

#[test]
fn a_child_follows_its_parent_as_that_is_drawn_between_steps() {
    let mut window = Window::new(|frame| {
        let pawn = frame.world().players()[0].pawn().unwrap();
        let hat = frame.show("hat", ball(DVec3::Y * 2.0).child_of(pawn))?;
        frame.show("feather", ball(DVec3::Y).child_of(hat))?;
        Ok(())
    });
    window.key(Key::KeyW, true);
    window.frame(FIXED_STEP * 8);
    let snapshot = window.frame(FIXED_STEP / 2);
    let pawn = window.world().players()[0].pawn().unwrap();
    let drawn = position(&snapshot, snapshot.slot_of(pawn).unwrap());
    assert!(drawn.distance(window.world().entity(pawn).unwrap().pose().position) > 0.01);
    let [hat, feather] = window.local_slots(&snapshot)[..] else { panic!("two are shown") };
    assert!(position(&snapshot, hat).abs_diff_eq(drawn + DVec3::Y * 2.0, 1e-9));
    assert!(position(&snapshot, feather).abs_diff_eq(drawn + DVec3::Y * 3.0, 1e-9));
}

#[test]
fn what_cannot_be_shown_is_refused_with_its_name() {
    let mut window = Window::new(|frame| {
        let mut refusal = |key: usize, entity| frame.show(key, entity).err().map(|it| (it.kind(), it.to_string()));
        assert_eq!(refusal(0, ball(DVec3::ZERO)), None);
        for (key, entity, kind) in [
            (0, ball(DVec3::ZERO), EditErrorKind::AlreadyExists),
            (1, ball(DVec3::ZERO).child_of(EntityUuid::random()), EditErrorKind::NoSuchEntity),
            (1, ball(DVec3::NAN), EditErrorKind::Invalid),
        ] {
            let (found, message) = refusal(key, entity).unwrap();
            assert!(found == kind && message.contains("Ball"), "{message}");
        }
        assert!((1..limits::LOCAL_ENTITIES).all(|key| refusal(key, Entity::new("Filler")).is_none()));
        assert_eq!(refusal(usize::MAX, ball(DVec3::ZERO)).unwrap().0, EditErrorKind::Limit);
        Ok(())
    });
    let snapshot = window.frame(FIXED_STEP);
    assert_eq!(window.local_slots(&snapshot).len(), 1);
}

#[test]
fn a_number_as_a_key_does_not_give_the_uuid_of_something_that_the_world_has_spawned() {
    let mut window = Window::new(|frame| {
        let uuid = frame.show(0_u64, ball(DVec3::ZERO))?;
        assert!(frame.world().entity(uuid).is_none());
        Ok(())
    });
    window.frame(FIXED_STEP);
}

#[test]
fn an_error_or_a_panic_in_the_hook_is_an_ending() {
    let failed = Window::new(|_| Err("no paint".into())).try_frame(FIXED_STEP).unwrap_err();
    assert_eq!(failed, Ending::Failed("no paint".into()));
    let panicked = Window::new(|_| panic!("no paint")).try_frame(FIXED_STEP).unwrap_err();
    assert_eq!(panicked, Ending::Panicked("no paint".into()));
}

#[test]
fn each_other_player_with_nothing_to_see_gets_a_stand_in_that_shows_where_it_looks() {
    let hidden = Shared::<Option<PlayerId>>::default();
    let whom = hidden.clone();
    let mut window = Window::new(move |frame| {
        whom.borrow().iter().for_each(|&player| frame.hide_stand_in(player));
        Ok(())
    });
    let alone = window.frame(FIXED_STEP);
    assert!(window.local_slots(&alone).is_empty());

    let (walker, pawn) = window.add_player(PawnKind::Walk);
    window.world().update(pawn, |it: &mut Walker| it.height_m = 2.4).unwrap();
    window.world().set_input(walker, Input::default().with("Look", DVec2::new(1.0, -0.5))).unwrap();
    window.frame(FIXED_STEP);
    window.world().set_input(walker, Input::default()).unwrap();
    let snapshot = window.frame(FIXED_STEP * 3);
    let [body, _, head, visor] = window.local_slots(&snapshot)[..] else { panic!("a walker has four parts") };
    let feet = position(&snapshot, snapshot.slot_of(pawn).unwrap());
    let skull = snapshot.instances(head)[0].unwrap();
    let radius = jarvig_core::internal::geometry::bounds(snapshot.mesh_source(skull.mesh).unwrap()).unwrap().max.y;
    let top = position(&snapshot, head).y + f64::from(radius) * skull.scale.y;
    assert!((top - feet.y - 2.4).abs() < 1e-9, "{top}");
    let facing = (position(&snapshot, visor) - position(&snapshot, head)).normalize();
    assert!(facing.dot(window.world().view(walker).unwrap().pose.forward()) > 0.98, "{facing}");
    assert_eq!(Presenter::pawn_behind(window.world(), snapshot.uuid(visor).unwrap()), Some(pawn));

    window.add_player(PawnKind::Fly);
    let snapshot = window.frame(FIXED_STEP);
    let [.., flyers_head, _] = window.local_slots(&snapshot)[..] else { panic!("a flyer has parts") };
    assert_eq!(window.local_slots(&snapshot).len(), 6);
    let colour = |slot| snapshot.instances(slot)[0].unwrap().material.base_color;
    assert_ne!(colour(body), colour(flyers_head));

    window.world().spawn(ball(DVec3::Y).child_of(pawn)).unwrap();
    *hidden.borrow_mut() = Some(PlayerId(3));
    let snapshot = window.frame(FIXED_STEP);
    assert!(window.local_slots(&snapshot).is_empty());
}

#[test]
fn the_editors_server_catches_up_half_a_second_of_a_slow_frame_a_few_steps_at_a_time() {
    let mut app = loaded(&LevelDocument::lit("Yard"));
    app.start().unwrap();
    let start = Duration::from_secs(1_000_000);
    let mut server = PlayServer::open(&app, Join::default(), None, start).unwrap();
    assert!(server.address().ip().is_loopback());
    server.tick(&mut app, start);
    let steps = [(); 6].map(|()| {
        server.tick(&mut app, start + Duration::from_secs(3));
        app.clock().steps()
    });
    assert!(steps[0] <= MAX_STEPS_PER_TICK.into() && (29..=30).contains(&steps[5]), "{steps:?}");
}

#[test]
fn through_a_server_the_hook_sees_the_same_and_the_mouse_turns_the_view_with_no_step() {
    let level = LevelDocument::lit("Yard");
    let mut app = loaded(&level);
    app.start().unwrap();
    let mut now = Duration::from_secs(1_000_000);
    let network = MemoryNetwork::default();
    let (socket, address) = network.socket();
    let join = Join::default().pawn(PawnKind::Walk);
    let mut server = NetServer::new(socket, ServerSettings { join, ..ServerSettings::new(Access::Open, address) }, now);
    let dial = Box::new(move || Ok(network.socket().0));
    let mut client =
        Client::connect(Levels::new(level.into(), false), ClientSettings::new(address), dial, now).unwrap();

    let heard = Shared::<Vec<u32>>::default();
    let log = heard.clone();
    let mut presenter = Presenter::new(move |frame| {
        log.borrow_mut().extend(frame.messages().map(|it: Number| it.value));
        if frame.is_new_world() || frame.pressed("Use") {
            frame.send(&Number { value: if frame.is_new_world() { 10 } else { 21 } })?;
        }
        Ok(())
    });
    let mut player = ConnectedPlayer::new(InputMap::default(), None);
    for step in 0..180 {
        now += FIXED_STEP;
        server.receive(&mut app, now);
        server.feed_input(&mut app);
        app.tick(FIXED_STEP);
        server.send(&mut app, now);
        // The first press comes before the player has joined, and is forgotten.
        if step == 0 || step == 90 {
            player.event(DeviceEvent::Button { control: Control::Key(Key::KeyF), down: true });
            player.event(DeviceEvent::Button { control: Control::Key(Key::KeyF), down: false });
        }
        player.tick(&mut client, now);
        player.present(&mut client, &mut presenter, FIXED_STEP).unwrap();
    }
    assert_eq!(*heard.borrow(), [20, 42]);

    let (_, before) = player.scene(&mut client, &mut presenter).unwrap();
    player.event(DeviceEvent::MouseMoved(DVec2::new(100.0, 0.0)));
    let (_, after) = player.scene(&mut client, &mut presenter).unwrap();
    assert!((after.pose.rotation.angle_between(before.pose.rotation) - 0.5).abs() < 1e-6);
}
