//! A game's own components and messages, between a real server and real clients on a simulated network.

#[allow(dead_code, unused_imports, reason = "the other simulations use the rest of it")]
#[path = "../it/network/simulation/rig/mod.rs"]
mod rig;

use std::cell::RefCell;
use std::rc::Rc;

use jarvig_core::glam::{DQuat, DVec3, Vec2};
use jarvig_core::internal::network::{ClientState, Message};
use jarvig_core::{EntityLink, EntityUuid, GameComponent, GameMessage, LevelDocument, PlayerId, Rng, RuntimeWorld};

use crate::fixtures::{Coin, Loot, Metal, Tag, castle};
use rig::Simulation;

#[derive(Clone, Debug, Default, PartialEq, GameComponent)]
#[jarvig(name = "test.Health", replicated)]
struct Health {
    #[jarvig(precision = 0.1)]
    points: f32,
}

#[derive(Clone, Debug, Default, PartialEq, GameComponent)]
#[jarvig(name = "test.Burning", replicated)]
struct Burning;

#[derive(Clone, Debug, Default, PartialEq, GameComponent)]
#[jarvig(name = "test.Satchel", replicated)]
struct Satchel {
    open: bool,
    label: String,
    serial: u64,
    debt: i64,
    weight: f64,
    offset: DVec3,
    size: Vec2,
    turn: DQuat,
    owner: EntityLink,
    best: Option<Loot>,
    pockets: Vec<Vec<Loot>>,
    timers: Vec<Option<f32>>,
}

#[derive(Clone, Debug, Default, PartialEq, GameMessage)]
struct Say {
    #[jarvig(max = 10_000)]
    number: u32,
    text: String,
}

fn say(number: u32) -> Say {
    Say { number, text: format!("庭 {{}} \"{number}\"") }
}

fn change_a_field(satchel: &mut Satchel, rng: &mut Rng, someone: EntityUuid) {
    let loot = Loot { r#type: Metal::Gold, count: rng.u64() as i16, owner: someone.into() };
    match rng.integer(0..12) {
        0 => satchel.open ^= true,
        1 => satchel.label = "é".repeat(rng.integer(0..900) as usize),
        2 => satchel.serial = rng.u64(),
        3 => satchel.debt = rng.u64() as i64,
        4 => satchel.weight = rng.number(-1e300..1e300),
        5 => satchel.offset.y = rng.f64(),
        6 => satchel.size.x = rng.f64() as f32,
        7 => satchel.turn = DQuat::from_rotation_x(rng.f64()),
        8 => satchel.owner = someone.into(),
        9 => satchel.best = rng.chance(0.5).then_some(loot),
        10 => satchel.pockets.resize(rng.integer(0..4) as usize, vec![loot; 2]),
        _ => satchel.timers.push(rng.chance(0.5).then(|| rng.f64() as f32)),
    }
}

fn meddle(world: &mut RuntimeWorld, rng: &mut Rng) {
    let entities: Vec<_> = world.entities().map(|it| it.uuid()).filter(|&it| it != world.settings().entity).collect();
    let [entity, someone] = [(); 2].map(|()| *rng.choose(&entities).unwrap());
    match rng.integer(0..10) {
        0 => world.insert(entity, Burning).unwrap(),
        1 => drop(world.remove_component::<Burning>(entity)),
        2 => drop(world.remove_component::<Satchel>(entity)),
        3 | 4 => world.insert(entity, Health { points: rng.number(-500.0..500.0) as f32 }).unwrap(),
        _ => {
            let mut satchel = world.entity(entity).unwrap().get::<Satchel>().cloned().unwrap_or_default();
            change_a_field(&mut satchel, rng, someone);
            world.insert(entity, satchel).unwrap();
        }
    }
}

#[test]
fn marked_components_converge_exactly_or_within_their_precision() {
    let mut simulation = Simulation::new(castle(), 1);
    let early = simulation.join();
    let mut rng = Rng::new(1);
    simulation.sample(5.0, |it| meddle(it.world_mut(), &mut rng));
    let late = simulation.join();
    simulation.run(3.0);
    simulation.converge([early, late]);
    assert!(simulation.world().with::<Satchel>().count() > 3 && simulation.world().with::<Health>().count() > 3);
    for seat in &simulation.seats {
        for original in simulation.world().entities() {
            let copy = seat.world().entity(original.uuid()).unwrap();
            assert_eq!(copy.get::<Satchel>(), original.get::<Satchel>());
            assert_eq!(copy.get::<Burning>(), original.get::<Burning>());
            let [copy, original] = [copy, original].map(|it| it.get::<Health>().map_or(1e6, |it| it.points));
            assert!((copy - original).abs() <= 0.1, "{copy} points, and {original} on the server");
        }
    }
}

#[test]
fn changes_below_the_precision_add_up() {
    let mut simulation = Simulation::new(castle(), 2);
    let seat = simulation.join();
    let door = simulation.id("Door");
    simulation.world_mut().insert(door, Health::default()).unwrap();
    simulation.sample(3.0, |it| it.world_mut().update(door, |it: &mut Health| it.points += 0.01).unwrap());
    simulation.run(2.0);
    let points = simulation.seats[seat].world().entity(door).unwrap().get::<Health>().unwrap().points;
    assert!((points - 1.8).abs() <= 0.1, "{points}");
}

#[test]
fn unmarked_components_never_reach_a_client() {
    let mut simulation = Simulation::new(castle(), 3);
    let early = simulation.join();
    let (coin, tower) = (simulation.id("Coin"), simulation.id("Tower"));
    let world = simulation.world_mut();
    world.update(coin, |it: &mut Coin| it.value = 77).unwrap();
    world.insert(coin, Burning).unwrap();
    world.insert(tower, Tag).unwrap();
    let hoard = world.new_entity("Hoard").with(Coin { value: 78, spin: 0.0 }).with(Burning);
    world.spawn(hoard).unwrap();
    let late = simulation.join();
    simulation.converge([early, late]);
    for world in simulation.seats.iter().map(rig::Seat::world) {
        assert_eq!(world.with::<Burning>().count(), 2);
        assert_eq!(world.entities().filter_map(|it| Some(it.get::<Coin>()?.value)).collect::<Vec<_>>(), [1, 2, 3]);
        assert_eq!(world.entity(tower).unwrap().get::<Tag>(), None);
    }
}

/// Makes the game keep all that it is told.
fn listen(simulation: &mut Simulation) -> Rc<RefCell<Vec<(PlayerId, Say)>>> {
    let heard = Rc::<RefCell<Vec<_>>>::default();
    let log = heard.clone();
    simulation.each_step(move |world| log.borrow_mut().extend(world.messages::<Say>()));
    heard
}

fn inbox(simulation: &Simulation, seat: usize) -> Vec<Say> {
    simulation.seats[seat].inbox.iter().map(|message| message.get().unwrap()).collect()
}

#[test]
fn messages_reach_the_game_once_and_in_order_even_across_a_pause() {
    let mut simulation = Simulation::new(LevelDocument::lit("Hall"), 4);
    let seats = [(); 2].map(|()| simulation.join());
    let heard = listen(&mut simulation);
    for number in 0..100 {
        match number {
            40 => simulation.stage.app.pause().unwrap(),
            60 => simulation.stage.app.resume().unwrap(),
            _ => {}
        }
        for seat in seats {
            simulation.seats[seat].client.send(Message::of(&say(number)).unwrap()).unwrap();
        }
        simulation.run(0.05);
    }
    simulation.run(3.0);
    for player in seats.map(|seat| simulation.player(seat)) {
        let said: Vec<_> = heard.borrow().iter().filter(|it| it.0 == player).map(|it| it.1.clone()).collect();
        assert_eq!(said, (0..100).map(say).collect::<Vec<_>>());
    }
}

#[test]
fn messages_reach_those_that_they_are_for_once_and_in_order() {
    let mut simulation = Simulation::new(LevelDocument::lit("Hall"), 5);
    let [first, second] = [(); 2].map(|()| simulation.join());
    let favourite = simulation.player(first);
    let mut numbers = 0..200;
    simulation.each_step(move |world| match numbers.next() {
        Some(number) if number % 2 == 0 => world.broadcast(&say(number)).unwrap(),
        Some(number) => world.send(favourite, &say(number)).unwrap(),
        None => {}
    });
    simulation.run(7.0);
    assert_eq!(inbox(&simulation, first), (0..200).map(say).collect::<Vec<_>>());
    assert_eq!(inbox(&simulation, second), (0..200).step_by(2).map(say).collect::<Vec<_>>());
}

#[test]
fn a_welcome_that_is_sent_as_a_player_joins_arrives_in_each_world() {
    let mut simulation = Simulation::new(LevelDocument::lit("Hall"), 6);
    simulation.each_step(|world| {
        for event in world.player_events().to_vec() {
            if let jarvig_core::PlayerEvent::Joined(player) = event {
                world.send(player, &say(player.0)).unwrap();
            }
        }
    });
    let seat = simulation.join();
    simulation.run(2.0);
    assert_eq!(inbox(&simulation, seat), [say(1)]);
    simulation.world_mut().request_restart();
    simulation.run(3.0);
    assert_eq!(inbox(&simulation, seat), [say(1), say(1)]);
}

#[test]
fn a_message_that_is_out_of_range_or_too_long_is_refused_where_it_is_sent() {
    let mut simulation = Simulation::new(LevelDocument::lit("Hall"), 7);
    let seat = simulation.join();
    let heard = listen(&mut simulation);
    let error = simulation.world_mut().broadcast(&say(10_001)).unwrap_err().to_string();
    assert!(error.contains("number") && error.contains("10001"), "{error}");
    assert!(Message::of(&say(10_001)).is_err());
    let long = Message::of(&Say { number: 0, text: "a".repeat(5000) });
    assert!(long.and_then(|message| simulation.seats[seat].client.send(message)).is_err());
    simulation.run(1.0);
    assert_eq!((heard.borrow().len(), inbox(&simulation, seat)), (0, vec![]));
    assert_eq!(simulation.seats[seat].client.state(), ClientState::Playing);
}

#[test]
fn a_message_that_arrives_out_of_range_never_reaches_the_game() {
    let mut simulation = Simulation::new(LevelDocument::lit("Hall"), 9);
    let heard = listen(&mut simulation);
    // These bytes are 10,000 and an empty text. They become 10,001.
    let seat = simulation.connect_rewriting(|request| match request.strip_suffix(&[0xa0, 0x9c, 1, 0]) {
        Some(start) => vec![[start, &[0xa2, 0x9c, 1, 0]].concat()],
        None => vec![request],
    });
    simulation.wait_for(seat, ClientState::Playing);
    for number in [9_999, 10_000] {
        simulation.seats[seat].client.send(Message::of(&Say { number, text: String::new() }).unwrap()).unwrap();
        simulation.run(1.0);
    }
    assert_eq!(simulation.ending(seat), "your client has broken the protocol");
    assert_eq!(heard.borrow().iter().map(|it| it.1.number).collect::<Vec<_>>(), [9_999]);
}

/// `send` may refuse, but a game that heeds it must not cost its player the connection.
#[test]
fn a_client_that_sends_all_that_it_may_stays_connected_and_loses_nothing() {
    let mut simulation = Simulation::new(LevelDocument::lit("Hall"), 8);
    let seat = simulation.join();
    let heard = listen(&mut simulation);
    let mut sent = 0;
    simulation.sample(3.0, |it| {
        for _ in 0..20 {
            sent += u32::from(it.seats[seat].client.send(Message::of(&say(sent)).unwrap()).is_ok());
        }
    });
    simulation.run_until("all have arrived", |_| heard.borrow().len() >= sent as usize);
    assert!(sent >= 60 && heard.borrow().iter().map(|it| it.1.number).eq(0..sent));
    assert_eq!(simulation.seats[seat].client.state(), ClientState::Playing);
}
