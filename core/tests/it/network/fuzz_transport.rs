//! What the transport's fuzz targets check. `fuzz/` compiles this file too.

use std::time::Duration;

use jarvig_core::internal::network::{
    Access, Channel, ClientEvent, ClientTransport, Key, LATEST_BYTES, MemoryNetwork, ServerEvent, ServerTransport,
    Token,
};

use super::raw_peers::{RawClient, RawServer};

pub const START: Duration = Duration::from_secs(1_800_000_000);
const MOST_MOVES: usize = 64;

enum Move<'a> {
    /// `r`: a datagram as it is, from the peer's address.
    Raw(&'a [u8]),
    /// `s`: a payload, sealed with the connection's key.
    Sealed(&'a [u8]),
    /// `t`: a stranger's genuine request, with these bytes XORed over it.
    Tampered(&'a [u8]),
    /// `u`: the end under test sends a reliable message, so that there is something to acknowledge.
    Send(&'a [u8]),
    /// `v`: time passes, 16 ms for each unit of the first byte.
    Wait(Duration),
}

/// In the input, each move is a letter, a length of two bytes with the low one first, and that many bytes.
pub fn lettered(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let next = move || {
        let (&[letter, low, high], rest) = bytes.split_first_chunk()?;
        let content;
        (content, bytes) = rest.split_at(usize::from(u16::from_le_bytes([low, high])).min(rest.len()));
        Some((letter, content))
    };
    std::iter::from_fn(next).take(MOST_MOVES)
}

fn moves(bytes: &[u8]) -> impl Iterator<Item = Move<'_>> {
    lettered(bytes).map(|(letter, content)| match letter.wrapping_sub(b'r') % 5 {
        0 => Move::Raw(content),
        1 => Move::Sealed(content),
        2 => Move::Tampered(content),
        3 => Move::Send(&content[..content.len().min(LATEST_BYTES)]),
        _ => Move::Wait(Duration::from_millis(16) * content.first().copied().unwrap_or(1).into()),
    })
}

/// Plays the same moves against a server and against a client. They are valid if both connections last.
pub fn datagram(bytes: &[u8]) -> bool {
    against_a_server(bytes) & against_a_client(bytes)
}

/// Only a sealed payload gives a message or breaks the connection, and another client is served throughout.
fn against_a_server(bytes: &[u8]) -> bool {
    let network = MemoryNetwork::default();
    let (socket, address) = network.socket();
    let mut now = START;
    let mut server = ServerTransport::new(socket, Access::Open, address, 3, now);
    let mut peer = RawClient::knocking(network.socket().0, address, 10);
    let id = peer.connect(&mut server, now);
    let mut bystander = ClientTransport::new(network.socket().0, address, None, Duration::MAX, now).unwrap();
    for _ in 0..3 {
        bystander.receive(now);
        server.receive(now);
    }
    let (mut has_sealed, mut is_open) = (false, true);
    for next in moves(bytes) {
        match next {
            Move::Raw(datagram) => peer.socket.send(now, address, datagram),
            Move::Sealed(payload) => {
                has_sealed = true;
                peer.send_sealed(payload, now);
            }
            Move::Tampered(mask) => {
                let mut stranger = RawClient::knocking(network.socket().0, address, 10);
                let mut request = stranger.netcode.update(Duration::ZERO).unwrap().0.to_vec();
                request.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
                stranger.socket.send(now, address, &request);
            }
            Move::Send(message) => server.send(id, Channel::World, message.to_vec()),
            Move::Wait(time) => {
                now += time;
                peer.send_sealed(&[], now);
            }
        }
        bystander.receive(now);
        bystander.flush(now);
        for event in server.receive(now) {
            assert!(has_sealed && is_open, "{event:?}");
            match event {
                ServerEvent::Message(from, channel, message) => {
                    assert!(from == id && channel != Channel::World && message.len() <= LATEST_BYTES);
                }
                ServerEvent::Closed(closed, _) if closed == id => is_open = false,
                _ => panic!("{event:?}"),
            }
        }
        server.flush(id, now);
    }
    now += Duration::from_secs(1);
    bystander.send(Channel::Control, b"still here".to_vec());
    bystander.flush(now);
    let is_heard = |event: &ServerEvent| matches!(event, ServerEvent::Message(from, ..) if *from != id);
    assert!(server.receive(now).iter().any(is_heard));
    server.address(id).is_some()
}

fn against_a_client(bytes: &[u8]) -> bool {
    let mut now = START;
    let (mut server, mut client) = RawServer::with_client(now);
    // A client that is still connecting takes other kinds of datagram.
    for next in moves(bytes) {
        if let Move::Raw(datagram) = next {
            server.socket.send(now, server.client, datagram);
        }
    }
    server.accept(&mut client, now);
    let (mut has_sealed, mut is_open) = (false, true);
    for next in moves(bytes) {
        match next {
            Move::Raw(datagram) | Move::Tampered(datagram) => server.socket.send(now, server.client, datagram),
            Move::Sealed(payload) => {
                has_sealed = true;
                server.send_sealed(payload, now);
            }
            Move::Send(message) if client.can_send(message.len()) => client.send(Channel::Control, message.to_vec()),
            Move::Send(_) => {}
            Move::Wait(time) => now += time,
        }
        for event in client.receive(now) {
            assert!(has_sealed && is_open, "{event:?}");
            match event {
                ClientEvent::Message(_, message) => assert!(message.len() <= 32 << 10),
                ClientEvent::Closed(_) => is_open = false,
                ClientEvent::Connected => panic!("it connected twice"),
            }
        }
        client.flush(now);
    }
    is_open
}

/// A key file, a token file, or a token's bytes. What is read can be used, and a token comes back the same.
pub fn token(bytes: &[u8]) -> bool {
    let network = MemoryNetwork::default();
    let (socket, address) = network.socket();
    let key = Key::parse(bytes).inspect_err(|problems| assert!(problems.has_errors())).ok();
    let token = match (&key, Token::parse(bytes)) {
        (Some(key), _) => Token::issue(key, address, START, Duration::from_secs(60)),
        (None, Ok(token)) => token,
        (None, Err(_)) => match Token::from_bytes(bytes) {
            Ok(token) => token,
            Err(_) => return false,
        },
    };
    assert_eq!(Token::parse(token.to_text().as_bytes()).unwrap().to_bytes(), token.to_bytes());
    let access = Access::Key(key.clone().unwrap_or_else(Key::random));
    let mut server = ServerTransport::new(socket, access, address, 1, START);
    let patience = Duration::from_secs(1);
    let Ok(mut client) = ClientTransport::new(network.socket().0, address, Some(token), patience, START) else {
        return true;
    };
    let mut events = Vec::new();
    for now in (0..3).map(|seconds| START + Duration::from_millis(500) * seconds) {
        events.extend(client.receive(now));
        server.receive(now);
    }
    assert_eq!(events == [ClientEvent::Connected], key.is_some(), "{events:?}");
    true
}
