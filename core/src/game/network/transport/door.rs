//! The server's side of handshakes: from a request with a token, through a challenge, to a sealed connection.
//!
//! Each peer has a `NetcodeServer` of its own, whose clock stands still. Dropping it forgets the peer, no lookup grows
//! with the number of peers, and the timeout and expiry in a token have no say over how long anything is kept.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::allowance::Allowance;
use super::datagram::TokenId;
use super::spent_tokens::SpentTokens;
use super::token::{PROTOCOL_ID, pass_in};
use super::traffic::Refusal;
use super::{Access, Pass, Token};
use crate::limits;

/// A client whose handshake has been forgotten asks again.
const HANDSHAKE_TIME: Duration = Duration::from_secs(5);
/// Requests that piled up on the way get one answer.
const BETWEEN_CHALLENGES: Duration = Duration::from_millis(50);
/// The most tokens that are opened in one call of `receive`, and the most invalid ones from one host.
const TOKENS_PER_CALL: usize = 256;
const INVALID_TOKENS_PER_HOST: usize = 16;
/// `renetcode` makes a keep-alive only when it has sent nothing for this long.
const KEEP_ALIVE_WAIT: Duration = Duration::from_millis(250);

struct Handshake {
    netcode: Box<NetcodeServer>,
    token: TokenId,
    began: Duration,
    last_challenge: Duration,
    challenges: u32,
}

/// A peer that has proved that it holds a token, and that it receives at its address.
pub(super) struct Admitted {
    pub netcode: Box<NetcodeServer>,
    pub client_id: u64,
    pub token: TokenId,
    pub pass: Option<Pass>,
    /// The datagram that tells the client that it is connected.
    pub welcome: Vec<u8>,
}

pub(super) struct Door {
    access: Access,
    public_address: SocketAddr,
    /// Opens the next token. An invalid one leaves it as it was, and so costs no allocation.
    spare: Box<NetcodeServer>,
    handshakes: BTreeMap<SocketAddr, Handshake>,
    spent: SpentTokens,
    new_handshakes: Allowance,
    opened_in_call: usize,
    invalid_in_call: HashMap<IpAddr, usize>,
    uptime: Duration,
}

impl Door {
    pub fn new(access: Access, public_address: SocketAddr) -> Self {
        Self {
            spare: new_netcode(&access, public_address),
            handshakes: BTreeMap::new(),
            spent: SpentTokens::new(limits::USED_TOKENS),
            new_handshakes: Allowance::new(limits::HANDSHAKES, limits::HANDSHAKES / 2),
            opened_in_call: 0,
            invalid_in_call: HashMap::new(),
            uptime: Duration::ZERO,
            access,
            public_address,
        }
    }

    pub fn ticket(&self, pass: Pass, now: Duration, lifetime: Duration) -> Token {
        Token::sealing(Some(pass), self.access.key(), self.public_address, now, lifetime)
    }

    pub fn begin_call(&mut self, now: Duration, uptime: Duration) {
        self.new_handshakes.refill(uptime - self.uptime);
        self.uptime = uptime;
        self.opened_in_call = 0;
        self.invalid_in_call.clear();
        self.spent.expire(now.as_secs());
        self.handshakes.retain(|_, handshake| uptime - handshake.began < HANDSHAKE_TIME);
    }

    pub fn awaits(&self, from: SocketAddr) -> bool {
        self.handshakes.contains_key(&from)
    }

    /// The answer to a request, if one is due: a challenge, or a denial if there is no room.
    pub fn request(
        &mut self,
        from: SocketAddr,
        token: TokenId,
        datagram: &mut [u8],
        has_room: bool,
    ) -> Result<Option<Vec<u8>>, Refusal> {
        self.spent.check(token)?;
        let invalid = self.invalid_in_call.get(&from.ip()).copied().unwrap_or_default();
        if self.opened_in_call >= TOKENS_PER_CALL || invalid >= INVALID_TOKENS_PER_HOST {
            return Err(Refusal::Rate);
        }
        let answer = match self.handshakes.get_mut(&from).filter(|it| it.token == token && has_room) {
            Some(known) if self.uptime - known.last_challenge < BETWEEN_CHALLENGES => return Ok(None),
            Some(known) => {
                known.last_challenge = self.uptime;
                known.challenges += 1;
                answer(&mut known.netcode, from, datagram)
            }
            None => self.begin(from, token, datagram, has_room)?,
        };
        self.opened_in_call += 1;
        if answer.is_none() {
            self.invalid_in_call.insert(from.ip(), invalid + 1);
            return Err(Refusal::InvalidToken);
        }
        Ok(answer)
    }

    /// There is no answer to an invalid token.
    fn begin(
        &mut self,
        from: SocketAddr,
        token: TokenId,
        datagram: &mut [u8],
        has_room: bool,
    ) -> Result<Option<Vec<u8>>, Refusal> {
        if self.new_handshakes.is_spent() {
            return Err(Refusal::Rate);
        }
        if self.handshakes.iter().any(|(&address, it)| it.token == token && address != from) {
            return Err(Refusal::ReusedToken);
        }
        let displaced = self.displaced_by(from.ip())?;
        self.spare.set_max_clients(has_room.into());
        let Some(mut reply) = answer(&mut self.spare, from, datagram) else { return Ok(None) };
        if !has_room {
            // The first denial has a sequence of no bytes, and a client finds that datagram too short.
            reply = answer(&mut self.spare, from, datagram).unwrap_or(reply);
        }
        self.new_handshakes.spend(1);
        let netcode = std::mem::replace(&mut self.spare, new_netcode(&self.access, self.public_address));
        if has_room {
            if let Some(displaced) = displaced {
                self.handshakes.remove(&displaced);
            }
            let (began, last_challenge) = (self.uptime, self.uptime);
            self.handshakes.insert(from, Handshake { netcode, token, began, last_challenge, challenges: 1 });
        }
        Ok(Some(reply))
    }

    /// At the limit, the host with the most handshakes gives up its oldest. So one host cannot keep others out.
    fn displaced_by(&mut self, newcomer: IpAddr) -> Result<Option<SocketAddr>, Refusal> {
        if self.handshakes.len() < limits::HANDSHAKES {
            return Ok(None);
        }
        // They are in the order of their addresses, so each host's are together.
        let all: Vec<_> = self.handshakes.iter().map(|(&address, it)| (it.began, address)).collect();
        let hosts = all.chunk_by(|a, b| a.1.ip() == b.1.ip());
        let oldest =
            hosts.min_by_key(|its| (usize::MAX - its.len(), its.iter().min())).and_then(|its| its.iter().min());
        let displaced = oldest.map(|&(_, address)| address).filter(|address| address.ip() != newcomer);
        if displaced.is_none() {
            // Spares the search for the rest of this host's flood.
            self.invalid_in_call.insert(newcomer, INVALID_TOKENS_PER_HOST);
            return Err(Refusal::Rate);
        }
        Ok(displaced)
    }

    /// Admits the peer if this is the response to its challenge. That spends its token.
    pub fn respond(&mut self, from: SocketAddr, datagram: &mut [u8]) -> Result<Admitted, Refusal> {
        let handshake = self.handshakes.get_mut(&from).ok_or(Refusal::Garbage)?;
        let ServerResult::ClientConnected { client_id, user_data, .. } =
            handshake.netcode.process_packet(from, datagram)
        else {
            return Err(Refusal::Garbage);
        };
        let Handshake { mut netcode, token, challenges, .. } = self.handshakes.remove(&from).ok_or(Refusal::Garbage)?;
        let pass = pass_in(&*user_data);
        match (pass, &self.access) {
            (Some(_), _) => self.spent.spend_ticket(token),
            (None, Access::Key(_)) => self.spent.spend(token),
            // Anyone can make another.
            (None, Access::Open) => {}
        }
        // `renetcode` numbers challenges and later datagrams separately, under one key. No nonce may be used twice.
        for _ in 0..challenges {
            let _ = netcode.generate_payload_packet(client_id, &[]);
        }
        netcode.update(KEEP_ALIVE_WAIT);
        let ServerResult::PacketToSend { payload, .. } = netcode.update_client(client_id) else {
            return Err(Refusal::InvalidToken);
        };
        let welcome = payload.to_vec();
        Ok(Admitted { netcode, client_id, token, pass, welcome })
    }
}

fn answer(netcode: &mut NetcodeServer, from: SocketAddr, request: &mut [u8]) -> Option<Vec<u8>> {
    match netcode.process_packet(from, request) {
        ServerResult::PacketToSend { payload, .. } => Some(payload.to_vec()),
        _ => None,
    }
}

fn new_netcode(access: &Access, public_address: SocketAddr) -> Box<NetcodeServer> {
    let authentication = match access {
        Access::Open => ServerAuthentication::Unsecure,
        Access::Key(key) => ServerAuthentication::Secure { private_key: key.0 },
    };
    Box::new(NetcodeServer::new(ServerConfig {
        current_time: Duration::ZERO,
        max_clients: 1,
        protocol_id: PROTOCOL_ID,
        // A token has no room for the scope of an IPv6 address.
        public_addresses: vec![SocketAddr::new(public_address.ip(), public_address.port())],
        authentication,
    }))
}
