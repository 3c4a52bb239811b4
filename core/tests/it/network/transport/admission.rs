//! Tokens, handshakes and room.

use std::sync::{Arc, Mutex};

use jarvig_core::internal::network::{CloseCause, WallClock, bind_udp, parse_address, udp_to};

use super::*;

/// A socket that several clients use in turn, as when a port is used again. It keeps what passes.
#[derive(Clone)]
struct Shared(Arc<Mutex<Tapped>>);

struct Tapped {
    socket: Box<dyn Socket>,
    received: Vec<Vec<u8>>,
    sent: Vec<Vec<u8>>,
}

impl Shared {
    fn new(rig: &Rig) -> (Self, SocketAddr) {
        let (socket, address) = rig.network.socket();
        (Self(Arc::new(Mutex::new(Tapped { socket, received: Vec::new(), sent: Vec::new() }))), address)
    }
}

impl Socket for Shared {
    fn receive(&mut self, now: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let Tapped { socket, received, .. } = &mut *self.0.lock().unwrap();
        socket.receive(now, buffer).inspect(|(length, _)| received.push(buffer[..*length].to_vec()))
    }

    fn send(&mut self, now: Duration, to: SocketAddr, datagram: &[u8]) {
        let Tapped { socket, sent, .. } = &mut *self.0.lock().unwrap();
        sent.push(datagram.to_vec());
        socket.send(now, to, datagram);
    }
}

#[track_caller]
fn assert_refused(rig: &mut Rig, token: Option<Token>, cause: &str, hint: &str) {
    let before = rig.connected();
    assert!(!rig.admits(token));
    assert_eq!(rig.connected(), before);
    assert_eq!(rig.causes(), [cause]);
    let reason = rig.peers.last().unwrap().reason().unwrap();
    assert!(reason.contains(hint), "{reason}");
}

#[test]
fn a_missing_token_is_refused() {
    let (mut rig, _) = Rig::keyed();
    assert_refused(&mut rig, None, "invalid_token", "may need a token");
    assert_eq!(rig.server.traffic().packets_out, 0);
}

#[test]
fn a_token_of_another_key_is_refused() {
    let (mut rig, _) = Rig::keyed();
    let token = rig.token(&Key::random());
    assert_refused(&mut rig, Some(token), "invalid_token", "of another key");
}

#[test]
fn a_token_for_another_address_is_refused() {
    let (mut rig, key) = Rig::keyed();
    let token = Token::issue(&key, "127.0.0.1:1".parse().unwrap(), rig.now, MINUTE);
    assert_refused(&mut rig, Some(token), "invalid_token", "it names 127.0.0.1:1");
}

#[test]
fn an_expired_token_is_refused_by_both_ends() {
    let (mut rig, key) = Rig::keyed();
    let token = rig.token(&key);
    rig.now += MINUTE + Duration::from_secs(3);
    let dial = |now| ClientTransport::new(rig.network.socket().0, rig.address, Some(token.clone()), PATIENCE, now);
    assert!(dial(rig.now).err().unwrap().contains("expired 3 s ago"));

    // A client whose clock is behind.
    let mut client = dial(START).unwrap();
    client.flush(START);
    assert_eq!(rig.server.receive(rig.now), []);
    assert_eq!(rig.causes(), ["expired_token"]);
    assert_eq!(rig.server.traffic().packets_out, 0);
}

#[test]
fn a_token_works_once_from_any_address() {
    let (mut rig, key) = Rig::keyed();
    let token = rig.token(&key);
    let (socket, address) = Shared::new(&rig);
    rig.dial_through(Box::new(socket.clone()), address, Some(token.clone()));
    rig.until(|rig| rig.peers[0].is_connected());
    assert_refused(&mut rig, Some(token.clone()), "reused_token", "used already");
    rig.assert_first_is_served();

    rig.peers[0].transport.close(rig.now);
    rig.until(|rig| !rig.closings().is_empty());
    let again = rig.dial_through(Box::new(socket), address, Some(token));
    rig.until(|rig| rig.peers[again].reason().is_some());
    assert_eq!(rig.connected().len(), 1);
}

#[test]
fn of_two_that_present_one_token_at_once_only_one_gets_in() {
    let (mut rig, key) = Rig::keyed();
    let token = rig.token(&key);
    rig.dial(Some(token.clone()));
    rig.dial(Some(token));
    rig.run(6);
    assert_eq!(rig.connected().len(), 1);
    assert_eq!(rig.causes(), ["reused_token"]);
}

#[test]
fn a_used_token_is_remembered_after_thousands_of_others() {
    let (mut rig, key) = Rig::keyed();
    let first = Token::issue(&key, rig.address, rig.now, 60 * MINUTE);
    assert!(rig.admits(Some(first.clone())));
    for _ in 0..42 {
        rig.peers.drain(..).for_each(|mut peer| peer.transport.close(rig.now));
        rig.frame();
        rig.events.clear();
        rig.now += Duration::from_secs(1);
        (0..50).for_each(|_| _ = rig.dial(Some(rig.token(&key))));
        rig.until(|rig| rig.peers.iter().all(Peer::is_connected));
    }
    assert_refused(&mut rig, Some(first), "reused_token", "used already");
}

#[test]
fn a_ticket_carries_its_pass_once() {
    for access in [Access::Open, Access::Key(Key::random())] {
        let mut rig = Rig::new(access, 4);
        let ticket = Token::from_bytes(&rig.server.ticket(0xfeed << 100, rig.now, MINUTE).to_bytes()).unwrap();
        assert!(rig.admits(Some(ticket.clone())));
        assert_eq!(rig.events, [ServerEvent::Connected(ConnectionId(1), Some(0xfeed << 100))]);
        assert_eq!(format!("{:?}", rig.events), "[Connected(ConnectionId(1), Some(..))]");
        assert_refused(&mut rig, Some(ticket), "reused_token", "used already");
    }
}

#[test]
fn a_full_server_says_so_and_does_not_spend_the_token() {
    let key = Key::random();
    let mut rig = Rig::new(Access::Key(key.clone()), 1);
    let tokens = [rig.token(&key), rig.token(&key), rig.token(&key)];
    // Both are challenged while there is room.
    rig.dial(Some(tokens[0].clone()));
    assert!(!rig.admits(Some(tokens[1].clone())));
    assert!(rig.peers[0].is_connected() && rig.peers[1].reason().unwrap().ends_with("is full"));
    assert_refused(&mut rig, Some(tokens[2].clone()), "full", "is full");
    rig.peers[0].transport.close(rig.now);
    assert!(rig.admits(Some(tokens[2].clone())));
}

#[test]
fn sixty_four_connect_at_once_with_no_second_attempt() {
    let (mut rig, key) = Rig::keyed();
    (0..64).for_each(|_| _ = rig.dial(Some(rig.token(&key))));
    assert_eq!(rig.until(|rig| rig.peers.iter().all(Peer::is_connected)), 3 * FRAME);
    assert_eq!(rig.causes(), [""; 0]);
}

#[test]
fn a_handshake_outlasts_a_stall_of_either_end() {
    for stalls_server in [false, true] {
        let (mut rig, key) = Rig::keyed();
        rig.dial(Some(rig.token(&key)));
        rig.frame();
        rig.is_server_stalled = stalls_server;
        rig.peers[0].is_stalled = !stalls_server;
        // The client's stall is longer than its patience, and than the server keeps a handshake.
        rig.run(if stalls_server { 4 } else { 15 });
        (rig.is_server_stalled, rig.peers[0].is_stalled) = (false, false);
        rig.until(|rig| !rig.peers[0].events.is_empty());
        rig.assert_first_is_served();
    }
}

#[test]
fn a_new_client_at_a_connected_address_replaces_the_old_one() {
    let mut rig = Rig::new(Access::Open, 4);
    let (socket, address) = Shared::new(&rig);
    for _ in 0..2 {
        rig.peers.clear();
        rig.dial_through(Box::new(socket.clone()), address, None);
        rig.until(|rig| rig.peers[0].is_connected());
    }
    assert_eq!(rig.closings(), [&ServerEvent::Closed(ConnectionId(1), CloseCause::Left)]);
    assert_eq!(rig.server.address(ConnectionId(2)), Some(address));
}

#[test]
fn no_nonce_seals_two_datagrams_and_no_message_shows() {
    let (mut rig, key) = Rig::keyed();
    rig.conditions.latency = Duration::from_millis(400);
    let (socket, address) = Shared::new(&rig);
    rig.dial_through(Box::new(socket.clone()), address, Some(rig.token(&key)));
    rig.until(|rig| rig.peers[0].is_connected());
    let secret = b"a secret message";
    rig.peers[0].transport.send(Channel::Control, secret.to_vec());
    rig.server.send(ConnectionId(1), Channel::Control, secret.to_vec());
    rig.run(3);
    assert_eq!(rig.peers[0].messages(Channel::Control), [secret]);
    let Tapped { received, sent, .. } = &*socket.0.lock().unwrap();
    assert!(received.iter().filter(|datagram| datagram[0] & 0xf == 2).count() > 1, "it was challenged only once");
    for datagrams in [received, sent] {
        let mut by_nonce = std::collections::HashMap::new();
        for datagram in datagrams.iter().filter(|datagram| datagram[0] != 0) {
            let nonce = &datagram[1..=usize::from(datagram[0] >> 4)];
            assert_eq!(*by_nonce.entry(nonce).or_insert(datagram), datagram);
            assert!(!datagram.windows(secret.len()).any(|window| window == secret));
        }
    }
}

#[test]
fn real_sockets_connect_on_loopback() {
    let clock = WallClock::new();
    let key = Key::random();
    let (socket, address) = bind_udp(parse_address("127.0.0.1:0").unwrap()).unwrap();
    assert!(bind_udp(address).is_err());
    let mut server = ServerTransport::new(socket, Access::Key(key.clone()), address, 4, clock.now());
    let token = Token::issue(&key, address, clock.now(), 10 * MINUTE);
    let mut client = ClientTransport::new(udp_to(address).unwrap(), address, Some(token), MINUTE, clock.now()).unwrap();
    udp_to(address).unwrap().send(clock.now(), address, &[5; 9000]);
    client.send(Channel::Control, b"hello".to_vec());
    let hello = ServerEvent::Message(ConnectionId(1), Channel::Control, b"hello".to_vec());
    let deadline = clock.now() + MINUTE;
    while !server.receive(clock.now()).contains(&hello) {
        assert!(clock.now() < deadline);
        client.receive(clock.now());
        client.flush(clock.now());
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(server.address(ConnectionId(1)).unwrap().ip().is_loopback());
    assert!(cfg!(windows) || server.traffic().refused["oversized"] == 1);
}

#[test]
fn an_address_needs_a_host_and_a_port() {
    assert_eq!(parse_address(" [::1]:7 ").unwrap().to_string(), "[::1]:7");
    assert!(parse_address("localhost:7").unwrap().ip().is_loopback());
    for text in ["", "7777", ":7777", "127.0.0.1", "localhost", "::1", "[::1]"] {
        assert!(parse_address(text).unwrap_err().contains("needs a host and a port"), "{text}");
    }
    assert!(parse_address("127.0.0.1:70000").unwrap_err().contains("up to 65535"));
    assert!(parse_address("udp://\x1b:7").unwrap_err().starts_with(r#""udp://\u{1b}" is not a host"#));
}

#[test]
fn the_frozen_token_opens_a_server_with_the_frozen_key() {
    use crate::network::secret_files::{FROZEN_KEY, FROZEN_TOKEN};

    let mut rig = Rig::new(Access::Key(Key::parse(FROZEN_KEY.as_bytes()).unwrap()), 4);
    assert!(rig.admits(Some(Token::parse(FROZEN_TOKEN.as_bytes()).unwrap())));
    assert_eq!(rig.events, [ServerEvent::Connected(ConnectionId(1), None)]);
}

#[test]
fn a_client_can_wait_for_room_while_its_patience_lasts() {
    let mut rig = Rig::new(Access::Open, 1);
    assert!(rig.admits(None));
    let wait = |rig: &mut Rig| {
        rig.dial(None);
        let peer = rig.peers.pop().unwrap();
        rig.peers.push(Peer { transport: peer.transport.waiting_for_room(), ..peer });
    };
    wait(&mut rig);
    assert!(rig.until(|rig| rig.peers[1].reason().is_some_and(|it| it.ends_with("is full"))) > PATIENCE - FRAME);
    wait(&mut rig);
    rig.run(3);
    rig.peers[0].transport.close(rig.now);
    rig.until(|rig| rig.peers[2].is_connected());
}
