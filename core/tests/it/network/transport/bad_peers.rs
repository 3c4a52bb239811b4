//! Garbage, floods, and peers that hold a valid token and break the rules.

use jarvig_core::internal::network::CloseCause;
use jarvig_core::limits;

use super::*;
use crate::network::raw_peers::{RawClient, RawServer};

fn raw_client(rig: &mut Rig, timeout_seconds: i32) -> (RawClient, ConnectionId) {
    let mut raw = RawClient::knocking(rig.network.socket().0, rig.address, timeout_seconds);
    let id = raw.connect(&mut rig.server, rig.now);
    (raw, id)
}

/// Every first byte, with lengths around each that matters, and the highest sequences.
fn garbage() -> impl Iterator<Item = Vec<u8>> {
    let lengths = [1, 2, 16, 17, 18, 19, 24, 25, 26, 33, 326, 1078, 1325, 1326, 4000];
    let of_length = move |length: usize| (0..=255).map(move |first| [vec![first], vec![0xff; length - 1]].concat());
    lengths.into_iter().flat_map(of_length).chain([Vec::new()])
}

/// A reliable packet of `renet` with one message, on Control.
fn reliable(sequence: u32, id: u32, piece: &[u8]) -> Vec<u8> {
    let number = |value: u32| (value | 2 << 30).to_be_bytes();
    [&[0], &number(sequence)[..], &[0, 0, 1], &number(id), &number(piece.len() as u32), piece].concat()
}

fn bad_payloads() -> Vec<(&'static str, Vec<Vec<u8>>)> {
    let endless = (0..40).map(|id| reliable(id, id, &[1; 1000])).collect();
    let scattered = (0..400).rev().map(|index| reliable(index * 100_000, 0, &[0])).collect::<Vec<_>>();
    vec![
        ("an unknown kind", vec![vec![9, 0]]),
        ("a cut packet", vec![reliable(0, 0, &[7, 0])[..13].to_vec()]),
        ("a slice past the last", vec![[&[2, 0, 0, 0, 9, 2, 0x44, 0xb0][..], &[0; 1200]].concat()]),
        ("an unreliable slice", vec![vec![3, 0, 2, 0, 0, 50, 1, 0]]),
        ("a range below zero", vec![vec![4, 0, 1, 5, 0]]),
        ("more ranges than bytes", vec![[&[4, 0, 1, 0][..], &[0xff; 8]].concat()]),
        ("an unknown channel", vec![vec![1, 0, 77, 0, 1, 1, 0]]),
        ("an empty piece", vec![reliable(0, 0, &[])]),
        ("an unknown mark", vec![reliable(0, 0, &[2])]),
        ("a message far ahead", vec![reliable(0, 1 << 29, &[0])]),
        ("a message with no end", endless),
        ("scattered sequences", scattered.chunks(50).map(<[_]>::concat).collect()),
    ]
}

#[test]
fn garbage_and_oversized_datagrams_change_nothing() {
    let (mut rig, _) = Rig::pair();
    let (mut connected, id) = raw_client(&mut rig, 10);
    connected.send_sealed(&[], rig.now);
    let mut pending = RawClient::knocking(rig.network.socket().0, rig.address, 10);
    pending.shake_hands(rig.now);
    rig.frame();
    let (mut stranger, _) = rig.network.socket();
    let (events, sent) = (rig.events.clone(), rig.server.traffic().packets_out);
    for datagram in garbage() {
        for socket in [&mut stranger, &mut connected.socket, &mut pending.socket] {
            socket.send(rig.now, rig.address, &datagram);
        }
        stranger.send(rig.now, rig.peers[0].address, &datagram);
        assert_eq!(rig.server.receive(rig.now), []);
        assert_eq!(rig.peers[0].transport.receive(rig.now), []);
    }
    assert_eq!((&rig.events, rig.server.traffic().packets_out), (&events, sent));
    assert_eq!(rig.causes(), ["garbage", "oversized"]);
    assert_eq!(rig.server.traffic().refused["oversized"], 3 * 2 * 256);
    rig.assert_first_is_served();
    connected.send_sealed(&reliable(0, 0, &[7, 0]), rig.now);
    assert_eq!(rig.server.receive(rig.now), [ServerEvent::Message(id, Channel::Control, vec![7])]);
}

#[test]
fn a_malformed_packet_drops_only_its_sender() {
    let (mut rig, _) = Rig::pair();
    for (what, payloads) in bad_payloads() {
        let (mut raw, id) = raw_client(&mut rig, 10);
        payloads.iter().for_each(|payload| raw.send_sealed(payload, rig.now));
        rig.frame();
        rig.server.flush(id, rig.now);
        rig.frame();
        let last = rig.events.last();
        assert!(matches!(last, Some(ServerEvent::Closed(it, CloseCause::Broke(_))) if *it == id), "{what}: {last:?}");
    }
    rig.assert_first_is_served();
}

#[test]
fn a_malformed_packet_from_the_server_ends_the_client_with_a_reason() {
    for (what, payloads) in bad_payloads() {
        let (mut server, mut client) = RawServer::with_client(START);
        server.accept(&mut client, START);
        payloads.iter().for_each(|payload| server.send_sealed(payload, START));
        let mut events = client.receive(START);
        client.flush(START);
        events.extend(client.receive(START));
        assert!(matches!(events.last(), Some(ClientEvent::Closed(it)) if it.contains("broke")), "{what}: {events:?}");
    }
}

#[test]
fn neither_a_token_nor_its_replayed_request_decides_when_silence_ends() {
    for timeout_seconds in [-1, 1, i32::MAX] {
        let mut rig = Rig::new(Access::Open, 4);
        let mut raw = RawClient::knocking(rig.network.socket().0, rig.address, timeout_seconds);
        let request = raw.shake_hands(rig.now);
        raw.connect(&mut rig.server, rig.now);
        for second in 1..=11 {
            raw.socket.send(rig.now, rig.address, &request);
            rig.run(1);
            assert_eq!(rig.closings().len(), usize::from(second >= 10), "{timeout_seconds}, {second}");
        }
    }
}

#[test]
fn a_client_that_floods_is_dropped() {
    let empty_messages = [&[1, 0, 2, 4, 0][..], &[0; 1024]].concat();
    for payload in [Vec::new(), empty_messages] {
        let (mut rig, _) = Rig::pair();
        let (mut raw, id) = raw_client(&mut rig, 10);
        (0..3000).for_each(|_| raw.send_sealed(&payload, rig.now));
        rig.assert_first_is_served();
        let cause = CloseCause::Broke("the client sent too much, too fast".to_owned());
        assert_eq!(rig.closings(), [&ServerEvent::Closed(id, cause)]);
        assert_eq!(rig.causes(), ["rate"]);
        assert!(rig.messages(Channel::Latest).len() <= 2 * limits::UPLOAD_BYTES_PER_SECOND / 32);
    }
}

#[test]
fn one_call_reads_a_bounded_part_of_a_flood() {
    let (mut rig, _) = Rig::pair();
    let (mut stranger, _) = rig.network.socket();
    (0..8000).for_each(|_| stranger.send(rig.now, rig.address, b"noise"));
    rig.server.receive(rig.now);
    assert!((1000..2100).contains(&rig.server.traffic().refused["garbage"]));
    rig.assert_first_is_served();
}

#[test]
fn a_flood_of_invalid_tokens_keeps_nobody_out() {
    let (mut rig, key) = Rig::keyed();
    let mut stranger = RawClient::knocking(rig.network.socket().0, rig.address, 10);
    let request = stranger.shake_hands(rig.now);
    rig.dial(Some(rig.token(&key)));
    for _ in 0..3 {
        (0..1000).for_each(|_| stranger.socket.send(rig.now, rig.address, &request));
        rig.frame();
    }
    assert!(rig.peers[0].is_connected());
    assert!(rig.server.traffic().refused["invalid_token"] < 100);
}

/// Shows a server every sender but the first as a port of one host.
struct OneHost(Box<dyn Socket>, SocketAddr);

impl Socket for OneHost {
    fn receive(&mut self, now: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (length, from) = self.0.receive(now, buffer)?;
        let std::net::IpAddr::V4(ip) = from.ip() else { unreachable!() };
        Some((length, if from == self.1 { from } else { ([127, 9, 9, 9], ip.to_bits() as u16).into() }))
    }

    fn send(&mut self, now: Duration, to: SocketAddr, datagram: &[u8]) {
        self.0.send(now, to, datagram);
    }
}

#[test]
fn unfinished_handshakes_are_bounded_and_forgotten_and_keep_nobody_out() {
    let mut rig = Rig::new(Access::Open, 4);
    let (honest, honest_address) = rig.network.socket();
    let (socket, address) = rig.network.socket();
    rig.server = ServerTransport::new(Box::new(OneHost(socket, honest_address)), Access::Open, address, 4, START);
    rig.address = address;
    let challenges_of_a_flood = |rig: &mut Rig| {
        let before = rig.server.traffic().packets_out;
        for _ in 0..120 {
            (0..5).for_each(|_| _ = RawClient::knocking(rig.network.socket().0, address, -1).shake_hands(rig.now));
            rig.frame();
        }
        (rig.server.traffic().packets_out - before) as usize
    };
    assert_eq!(challenges_of_a_flood(&mut rig), limits::HANDSHAKES);
    rig.run(6);
    assert_eq!(challenges_of_a_flood(&mut rig), limits::HANDSHAKES);
    rig.dial_through(honest, honest_address, None);
    assert_eq!(rig.until(|rig| rig.peers[0].is_connected()), 3 * FRAME);
}

#[test]
fn damaged_seeds_pass_the_fuzzers_checks() {
    use crate::network::fuzz_transport::{datagram, token};

    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds");
    for (target, check) in [("datagram", datagram as fn(&[u8]) -> bool), ("token", token)] {
        for seed in std::fs::read_dir(seeds.join(target)).unwrap() {
            let seed = std::fs::read(seed.unwrap().path()).unwrap();
            let mut random = fastrand::Rng::with_seed(1);
            for _ in 0..300 {
                let mut bytes = seed.repeat(if target == "token" { 1 } else { random.usize(1..4) });
                for _ in 0..random.usize(1..4) {
                    let at = random.usize(..bytes.len());
                    bytes[at] = random.u8(..) >> random.u8(..8);
                }
                check(&bytes);
            }
        }
    }
}
