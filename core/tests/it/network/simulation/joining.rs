//! Coming, going, coming back, and being turned away.

use std::time::Duration;

use jarvig_core::glam::DVec3;
use jarvig_core::internal::network::{Channel, ClientEvent, ClientState, ClientTransport, Conditions, Levels, Token};
use jarvig_core::internal::replay::Action;
use jarvig_core::{PlayerEvent, PlayerId};

use super::levels::yard;
use super::rig::{POOR, Simulation};
use crate::physics::kit::*;

fn players(simulation: &Simulation) -> Vec<PlayerId> {
    simulation.world().players().iter().map(|it| it.id()).collect()
}

/// Cuts the client off until it dials again, and for so many seconds more.
fn interrupt(simulation: &mut Simulation, seat: usize, seconds: f64) {
    simulation.seats[seat].cut(true);
    simulation.wait_for(seat, ClientState::Reconnecting);
    simulation.run(seconds);
    simulation.seats[seat].cut(false);
}

#[test]
fn a_player_that_leaves_is_gone_for_everyone_with_its_pawn() {
    let mut simulation = Simulation::new(yard([]), 1);
    let [stays, goes] = [(); 2].map(|()| simulation.join());
    simulation.converge([stays, goes]);
    let pawn = simulation.pawn(goes);
    simulation.seats[goes].leave();
    assert!(simulation.run_until("it has left", |it| players(it).len() == 1) < 1.0);
    assert!(!simulation.seats[goes].client.ending().unwrap().is_failure());
    simulation.converge([stays]);
    assert!(simulation.seats[stays].world().entity(pawn).is_none());
    assert_eq!(simulation.server.counters().connections, 1);
}

#[test]
fn a_client_that_leaves_at_any_moment_of_joining_leaves_nothing_behind() {
    let mut simulation = Simulation::new(yard([]), 2);
    let entities = simulation.world().entity_count();
    for ticks in (0..70).step_by(5) {
        let seat = simulation.connect(|_| {});
        (0..ticks).for_each(|_| simulation.tick());
        simulation.seats[seat].leave();
    }
    simulation.run(1.0);
    simulation.run_until("all are gone", |it| it.server.counters().connections == 0);
    assert!(simulation.server.counters().joins > 0);
    assert_eq!((players(&simulation), simulation.world().entity_count()), (vec![], entities));
}

#[test]
fn a_silent_client_stops_walking_and_then_times_out_at_both_ends() {
    let mut simulation = Simulation::new(yard([]), 3);
    let seat = simulation.join();
    let pawn = simulation.pawn(seat);
    simulation.seats[seat].hold(forward());
    simulation.run(1.0);
    simulation.seats[seat].cut(true);
    simulation.run(2.0);
    let feet = |it: &Simulation| it.world().entity(pawn).unwrap().pose().position;
    let stopped = feet(&simulation);
    simulation.run(5.0);
    assert_eq!(feet(&simulation), stopped);
    assert!(!simulation.seats[seat].client.takes_input());
    assert!(simulation.run_until("it has timed out", |it| players(it).is_empty()) < 4.0);
    assert!(!simulation.ending(seat).is_empty());
    assert!(simulation.seats[seat].client.ending().unwrap().is_failure());
}

#[test]
fn a_client_comes_back_as_the_same_player_even_to_a_full_server() {
    let mut simulation = Simulation::stopped(yard([]), 4, |it| it.max_players = 2);
    simulation.perform(Action::Start);
    let [seat, other] = [(); 2].map(|()| simulation.join());
    let (player, pawn) = (simulation.player(seat), simulation.pawn(seat));
    simulation.run(0.5);
    simulation.each_step(|world| assert_eq!(world.player_events(), &[] as &[PlayerEvent]));
    for round in 1..=3 {
        interrupt(&mut simulation, seat, 0.5);
        simulation.wait_for(seat, ClientState::Playing);
        assert_eq!((simulation.player(seat), simulation.pawn(seat)), (player, pawn));
        assert_eq!(simulation.seats[seat].client.statistics().reconnections, round);
        let start = simulation.feet(seat);
        simulation.seats[seat].hold(forward());
        simulation.run(1.5);
        simulation.seats[seat].hold(idle());
        simulation.converge([seat, other]);
        assert!(simulation.feet(seat).z < start.z - 3.0);
    }
    assert_eq!(simulation.server.counters().connections, 2);
}

/// The model's hardest case: the new connection takes the player, and is lost before its ticket arrives.
#[test]
fn a_client_that_is_cut_off_again_at_any_moment_of_coming_back_never_has_two_players() {
    for ticks in (6..54).step_by(6) {
        let mut simulation = Simulation::new(yard([]), 5);
        simulation.conditions = Conditions { loss: 0.0, ..POOR };
        let seat = simulation.join();
        simulation.each_step(|world| assert!(world.players().len() <= 1));
        interrupt(&mut simulation, seat, 0.0);
        (0..ticks).for_each(|_| simulation.tick());
        interrupt(&mut simulation, seat, 0.0);
        simulation.run_until("it plays or ends", |it| {
            matches!(it.seats[seat].client.state(), ClientState::Playing | ClientState::Ended)
        });
        println!("cut again after {ticks} ticks: {}", simulation.seats[seat].summary());
    }
}

#[test]
fn a_kicked_client_is_told_why_and_stays_out() {
    let mut simulation = Simulation::new(yard([]), 6);
    let [told, cut_off, stays] = [(); 3].map(|()| simulation.join());
    simulation.seats[cut_off].cut(true);
    for seat in [told, cut_off] {
        let player = simulation.player(seat);
        assert!(simulation.server.kick(&mut simulation.stage, player, "no camping", simulation.now));
        assert!(!simulation.server.kick(&mut simulation.stage, player, "again", simulation.now));
    }
    assert!(simulation.ending(told).contains("no camping"));
    let stayer = simulation.player(stays);
    simulation.each_step(move |world| assert!(world.players().iter().all(|it| it.id() == stayer)));
    interrupt(&mut simulation, cut_off, 0.0);
    assert_eq!(simulation.ending(cut_off), "your place on the server has ended");
    simulation.converge([stays]);
}

/// Dials with no `Client`, says `hello` if there is one, and gives the tickets that come back.
fn dial(simulation: &mut Simulation, token: Option<Token>, hello: Option<&[u8]>) -> Vec<Token> {
    let (socket, patience) = (simulation.network.socket().0, Duration::from_secs(10));
    let mut transport = ClientTransport::new(socket, simulation.address, token, patience, simulation.now).unwrap();
    let mut tickets = Vec::new();
    for _ in 0..20 {
        for event in transport.receive(simulation.now) {
            match (event, hello) {
                (ClientEvent::Connected, Some(hello)) => transport.send(Channel::Control, hello.to_vec()),
                // A ticket follows a byte for its kind, and two for its length.
                (ClientEvent::Message(_, bytes), _) => {
                    tickets.extend(bytes.get(3..).and_then(|it| Token::from_bytes(it).ok()))
                }
                _ => {}
            }
        }
        transport.flush(simulation.now);
        simulation.tick();
    }
    tickets
}

#[test]
fn a_stock_of_tickets_takes_only_one_place_at_the_door() {
    let mut simulation = Simulation::new(yard([]), 15);
    let (sender, requests) = std::sync::mpsc::channel();
    let seat = simulation.connect_rewriting(move |request| {
        sender.send(request.clone()).unwrap();
        vec![request]
    });
    simulation.wait_for(seat, ClientState::Playing);
    let hello = requests.try_recv().unwrap();
    let mut stock = Vec::new();
    for _ in 0..6 {
        let ticket = stock.pop();
        stock.extend(dial(&mut simulation, ticket, Some(&hello)));
    }
    assert_eq!((stock.len(), simulation.server.counters().connections), (7, 2));
    for ticket in stock {
        dial(&mut simulation, Some(ticket), None);
        assert_eq!(simulation.server.counters().connections, 3);
    }
}

#[test]
fn a_player_that_the_game_removes_is_told() {
    let mut simulation = Simulation::new(yard([]), 7);
    let seat = simulation.join();
    let player = simulation.player(seat);
    simulation.world_mut().leave(player).unwrap();
    assert!(simulation.ending(seat).contains("game"));
    assert_eq!(players(&simulation), []);
}

#[test]
fn a_full_server_says_so_and_has_room_once_one_leaves() {
    let mut simulation = Simulation::stopped(yard([]), 8, |it| it.max_players = 2);
    simulation.perform(Action::Start);
    simulation.each_step(|world| assert!(world.players().len() <= 2));
    let seats = [(); 4].map(|()| simulation.connect(|_| {}));
    let seats_in = |it: &Simulation, state| {
        seats.into_iter().filter(|&at| it.seats[at].client.state() == state).collect::<Vec<_>>()
    };
    simulation.run_until("two play and two are refused", |it| {
        seats_in(it, ClientState::Playing).len() == 2 && seats_in(it, ClientState::Ended).len() == 2
    });
    for seat in seats_in(&simulation, ClientState::Ended) {
        let reason = simulation.ending(seat);
        assert!(reason.contains("full"), "{reason}");
    }
    let goes = seats_in(&simulation, ClientState::Playing)[0];
    simulation.seats[goes].leave();
    simulation.run_until("it has left", |it| players(it).len() == 1);
    simulation.join();
}

#[test]
fn another_game_or_level_is_refused_with_the_reason() {
    let mut simulation = Simulation::stopped(yard([]), 9, |it| it.game_id = "coins 1.2".to_owned());
    simulation.perform(Action::Start);
    simulation.each_step(|world| assert!(world.players().is_empty()));
    let seat = simulation.connect(|it| it.game_id = "coins 1.1".to_owned());
    let reason = simulation.ending(seat);
    assert!(reason.contains("another game") && reason.contains("coins 1.2"), "{reason}");

    simulation.levels = Levels::new(yard([block("Ladder", DVec3::X, DVec3::ONE)]).into(), false);
    let seat = simulation.connect(|it| it.game_id = "coins 1.2".to_owned());
    let reason = simulation.ending(seat);
    assert!(reason.contains("level"), "{reason}");
    assert!(simulation.seats.iter().all(|it| it.client.ending().unwrap().is_failure()));
    simulation.run_until("both are gone", |it| it.server.counters().connections == 0);
    let refusals = simulation.server.counters().refusals;
    assert_eq!((refusals.get("game"), refusals.get("level")), (Some(&1), Some(&1)));
}

#[test]
fn another_protocol_is_refused_with_the_reason() {
    let mut simulation = Simulation::new(yard([]), 12);
    // In every version, a hello begins with a zero and the version.
    let seat = simulation.connect_rewriting(|_| vec![vec![0, 99, 1, 2, 3]]);
    let reason = simulation.ending(seat);
    assert!(reason.contains("protocol") && reason.contains("99"), "{reason}");
    assert_eq!(simulation.server.counters().joins, 0);
}

#[test]
fn a_client_that_repeats_its_hello_or_its_ready_is_dismissed_and_leaves_no_player() {
    for repeated in [1, 2] {
        let mut simulation = Simulation::new(yard([]), 13);
        let mut count = 0;
        let seat = simulation.connect_rewriting(move |request| {
            count += 1;
            vec![request; if count == repeated { 2 } else { 1 }]
        });
        assert_eq!(simulation.ending(seat), "your client has broken the protocol");
        assert_eq!((simulation.server.counters().joins, players(&simulation)), (repeated - 1, vec![]));
    }
}

#[test]
fn a_client_that_never_greets_or_never_loads_is_sent_away() {
    for (passed_on, seconds) in [(0, 0.0), (1, 110.0)] {
        let mut simulation = Simulation::new(yard([]), 14);
        let mut left = 0..passed_on;
        let seat = simulation.connect_rewriting(move |request| left.next().map(|_| request).into_iter().collect());
        simulation.run(seconds);
        assert_ne!(simulation.seats[seat].client.state(), ClientState::Ended);
        assert_eq!(simulation.ending(seat), "your client took too long to join");
        simulation.run_until("it is gone", |it| it.server.counters().connections == 0);
    }
}

#[test]
fn a_server_that_shuts_down_tells_everyone() {
    let mut simulation = Simulation::new(yard([]), 10);
    let seats = [(); 24].map(|()| simulation.connect(|_| {}));
    simulation.run_until("all play", |it| it.seats.iter().all(|seat| seat.client.state() == ClientState::Playing));
    simulation.server.shut_down("closing time", simulation.now);
    for seat in seats {
        let reason = simulation.ending(seat);
        assert!(reason.contains("closing time"), "{reason}");
        assert!(!simulation.seats[seat].client.ending().unwrap().is_failure());
    }
}

#[test]
fn names_stay_text() {
    let plain = ["Zoë 庭", "{0} %s $(x) \"a\" \\", "../../x"];
    let hostile = ["a\nb\r\u{1b}[2J\u{7}\0", "\u{202e}gnp.exe\u{2028}", &"é".repeat(5000)].map(str::to_owned);
    let mut simulation = Simulation::new(yard([]), 11);
    for name in plain.map(str::to_owned).into_iter().chain(hostile) {
        let seat = simulation.connect(|it| it.name = name);
        simulation.wait_for(seat, ClientState::Playing);
    }
    simulation.converge(0..6);
    let listed: Vec<_> = simulation.server.players().into_iter().map(|it| it.name).collect();
    assert_eq!(listed, simulation.world().players().iter().map(|it| it.name()).collect::<Vec<_>>());
    assert_eq!(listed[..3], plain);
    let is_text = |text: &str| !text.chars().any(|it| it.is_control() || "\u{202e}\u{2028}".contains(it));
    assert!(listed.iter().all(|name| is_text(name) && name.len() <= 256), "{listed:?}");
    let player = simulation.player(0);
    simulation.server.kick(&mut simulation.stage, player, &"bye\u{1b}[2J\n".repeat(9000), simulation.now);
    let reason = simulation.ending(0);
    assert!(reason.contains("bye") && is_text(&reason), "{reason:?}");
}
