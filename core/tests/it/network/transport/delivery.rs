//! Messages, silence and closing, between honest ends.

use jarvig_core::internal::network::{CloseCause, LATEST_BYTES};

use super::*;

fn numbered(index: usize, length: usize) -> Vec<u8> {
    (0..length).map(|at| (index * 31 + at) as u8).collect()
}

#[test]
fn reliable_messages_arrive_once_and_in_order_over_a_poor_network() {
    let mut rig = Rig::new(Access::Open, 4);
    let (latency, jitter) = (Duration::from_millis(100), Duration::from_millis(60));
    rig.conditions = Conditions { latency, jitter, loss: 0.2, duplication: 0.2 };
    assert!(rig.admits(None));
    let id = rig.connected()[0];
    let lengths = [0, 1, LATEST_BYTES, LATEST_BYTES + 1, 2 * LATEST_BYTES, 32 << 10, 7];
    let down: Vec<_> = (0..70).map(|index| numbered(index, lengths[index % 7])).collect();
    let up: Vec<_> = (0..70).map(|index| numbered(index, lengths[index % 3])).collect();
    for (down, up) in down.iter().zip(&up) {
        rig.server.send(id, Channel::World, down.clone());
        rig.peers[0].transport.send(Channel::Control, up.clone());
        rig.frame();
    }
    assert!(rig.server.unacknowledged_bytes(id, Channel::World) > 0);
    rig.until(|rig| rig.server.unacknowledged_bytes(id, Channel::World) == 0);
    rig.run(3);
    assert!(rig.peers[0].messages(Channel::World) == down);
    assert!(rig.messages(Channel::Control) == up);
    for round_trip in [rig.server.round_trip(id), rig.peers[0].transport.round_trip()] {
        assert!((200..400).contains(&round_trip.as_millis()), "{round_trip:?}");
    }
    assert_eq!(rig.causes(), [""; 0], "duplicates are not garbage");
}

#[test]
fn a_flush_shares_datagrams_between_channels() {
    let (mut rig, id) = Rig::pair();
    rig.run(1);
    let before = rig.server.traffic().clone();
    let latest = [numbered(1, LATEST_BYTES), numbered(2, 400)];
    rig.server.send(id, Channel::World, numbered(0, 200));
    rig.server.send(id, Channel::Control, numbered(0, 20));
    latest.iter().for_each(|message| rig.server.send(id, Channel::Latest, message.clone()));
    let bytes = rig.server.flush(id, rig.now);
    assert_eq!(rig.server.traffic().packets_out - before.packets_out, 2);
    assert_eq!(rig.server.traffic().bytes_out - before.bytes_out, bytes as u64);
    assert!((1770..1900).contains(&bytes), "{bytes}");
    rig.frame();
    assert_eq!(rig.peers[0].messages(Channel::Latest), latest);
}

#[test]
fn a_lost_message_is_resent_soon_and_a_slow_one_is_not() {
    let (mut rig, id) = Rig::pair();
    rig.run(1);
    rig.network.set_reachable(rig.peers[0].address, false);
    rig.server.send(id, Channel::Control, vec![1]);
    rig.frame();
    rig.network.set_reachable(rig.peers[0].address, true);
    assert!(rig.until(|rig| !rig.peers[0].messages(Channel::Control).is_empty()) < Duration::from_millis(130));

    let mut rig = Rig::new(Access::Open, 4);
    rig.conditions.latency = Duration::from_millis(80);
    assert!(rig.admits(None));
    // This measures the round trip.
    rig.assert_first_is_served();
    let before = rig.server.traffic().bytes_out;
    rig.server.send(id, Channel::World, vec![0; 30_000]);
    rig.run(1);
    let bytes = rig.server.traffic().bytes_out - before;
    assert!((30_000..35_000).contains(&bytes), "{bytes} bytes, with a round trip of {:?}", rig.server.round_trip(id));
}

#[test]
fn an_idle_connection_lasts_and_a_silent_one_times_out() {
    let (mut rig, id) = Rig::pair();
    rig.run(30);
    assert!(rig.peers[0].transport.silence(rig.now) < Duration::from_millis(300));
    rig.network.set_reachable(rig.peers[0].address, false);
    assert_eq!(rig.until(|rig| !rig.closings().is_empty()).as_secs_f64().round(), 10.0);
    assert_eq!(rig.closings(), [&ServerEvent::Closed(id, CloseCause::TimedOut)]);
    rig.run(20);
    assert!(rig.peers[0].is_connected(), "silence is the caller's to judge");
    assert_eq!(rig.peers[0].transport.silence(rig.now).as_secs_f64().round(), 30.0);
}

#[test]
fn a_stall_of_the_server_drops_nobody_and_nothing() {
    let (mut rig, _) = Rig::pair();
    assert!(rig.admits(None));
    rig.is_server_stalled = true;
    // What one sends meanwhile is lost, as in a full buffer. What the other sends arrives at once.
    rig.network.set_reachable(rig.peers[1].address, false);
    for _ in 0..15 * 60 {
        rig.peers[0].transport.send(Channel::Latest, vec![0; 300]);
        rig.frame();
    }
    rig.is_server_stalled = false;
    rig.run(1);
    rig.network.set_reachable(rig.peers[1].address, true);
    rig.run(12);
    assert!(rig.closings().is_empty());
    assert_eq!(rig.messages(Channel::Latest).len(), 15 * 60);
}

#[test]
fn a_client_that_flushes_without_pause_stays_within_the_limit() {
    let (mut rig, _) = Rig::pair();
    for _ in 0..5 * 60 {
        for _ in 0..30 {
            let client = &mut rig.peers[0].transport;
            client.send(Channel::Latest, vec![0; 100]);
            if client.can_send(LATEST_BYTES) {
                client.send(Channel::Control, vec![0; LATEST_BYTES]);
            }
            client.flush(rig.now);
        }
        rig.frame();
    }
    assert!(rig.closings().is_empty() && rig.causes().is_empty() && rig.peers[0].is_connected());
    assert!(!rig.messages(Channel::Latest).is_empty());
}

#[test]
fn either_end_can_close_although_datagrams_are_lost() {
    let mut rig = Rig::new(Access::Open, 64);
    rig.conditions = Conditions { latency: Duration::from_millis(30), loss: 0.15, ..Conditions::default() };
    (0..20).for_each(|_| assert!(rig.admits(None)));
    let ids = rig.connected();
    rig.peers.drain(10..).for_each(|mut peer| peer.transport.close(rig.now));
    ids[..10].iter().for_each(|&id| rig.server.close(id, rig.now));
    rig.run(1);
    assert!(rig.peers.iter().all(|peer| peer.reason() == Some("the server closed the connection")));
    let left: Vec<_> = ids[10..].iter().map(|&id| ServerEvent::Closed(id, CloseCause::Left)).collect();
    assert!(rig.closings().into_iter().eq(&left));
    assert_eq!(rig.causes(), [""; 0]);
    assert_eq!((rig.server.flush(ids[0], rig.now), rig.server.address(ids[0])), (0, None));
}

#[test]
fn a_backlog_ends_only_that_connection() {
    let (mut rig, _) = Rig::pair();
    assert!(rig.admits(None));
    let slow = rig.connected()[1];
    (0..40).for_each(|_| rig.server.send(slow, Channel::World, vec![0; 32 << 10]));
    rig.assert_first_is_served();
    let cause = CloseCause::Broke("too many messages were waiting to be acknowledged".to_owned());
    assert_eq!(rig.closings(), [&ServerEvent::Closed(slow, cause)]);
}

#[test]
fn between_flushes_a_server_sends_only_heartbeats() {
    let (mut rig, id) = Rig::pair();
    rig.run(1);
    rig.server.send(id, Channel::World, vec![0; 20_000]);
    assert!(rig.server.flush(id, rig.now) > 20_000);
    let before = rig.server.traffic().clone();
    for quarter in 1..=8 {
        rig.server.receive(rig.now + Duration::from_millis(250) * quarter);
    }
    assert_eq!(rig.server.traffic().packets_out - before.packets_out, 8);
    assert!(rig.server.traffic().bytes_out - before.bytes_out < 200);
}
