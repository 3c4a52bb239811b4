//! One bot: its visits to the server, one after another.

use std::net::SocketAddr;
use std::time::Duration;

use super::tally::Tally;
use super::wanderer::Wanderer;
use crate::game::network::transport::{Conditions, Key, Token};
use crate::game::network::{Client, ClientSettings, ClientState, Levels, udp_dial};

/// Enough for a server whose clock is somewhat ahead of ours.
const TOKEN_LIFETIME: Duration = Duration::from_secs(120);

/// What all the bots share.
pub struct Plan {
    pub levels: Levels,
    pub server: SocketAddr,
    pub public_address: SocketAddr,
    pub key: Option<Key>,
    pub conditions: Conditions,
    pub rejoin: Option<Duration>,
}

pub struct Bot {
    number: u64,
    random: fastrand::Rng,
    visit: Option<Visit>,
    /// When it next connects, if it has no visit, or else when it leaves.
    next_change: Option<Duration>,
    has_joined: bool,
    has_failed: bool,
    was_dropped: bool,
}

struct Visit {
    client: Client,
    wanderer: Wanderer,
    began: Duration,
    joined: Option<Duration>,
}

impl Bot {
    pub fn new(number: u64, random: fastrand::Rng, now: Duration) -> Self {
        let (has_joined, has_failed, was_dropped) = Default::default();
        Self { number, random, visit: None, next_change: Some(now), has_joined, has_failed, was_dropped }
    }

    pub fn has_given_up(&self) -> bool {
        self.visit.is_none() && self.next_change.is_none()
    }

    pub fn update(&mut self, plan: &Plan, now: Duration, tally: &mut Tally) {
        if self.next_change.take_if(|due| *due <= now).is_some() {
            self.leave(now, tally);
            match self.connect(plan, now) {
                Ok(visit) => self.visit = Some(visit),
                Err(reason) => self.fail(reason, plan, now, tally),
            }
        }
        let Some(Visit { client, wanderer, began, joined }) = &mut self.visit else { return };
        let pawn = client.world().and_then(|world| world.entity(world.player(client.player()?)?.pawn()?));
        let position = pawn.map(|pawn| pawn.pose().position);
        client.update(now, || wanderer.input(position));
        client.take_messages();
        if let Some(ending) = client.ending() {
            let reason = ending.to_string();
            self.fail(reason, plan, now, tally);
        } else if joined.is_none() && client.state() == ClientState::Playing {
            *joined = Some(now);
            tally.join_times.push(now - *began);
            self.has_joined = true;
            self.plan_next_change(plan, now);
        }
    }

    /// Leaves for good.
    pub fn finish(mut self, plan: &Plan, now: Duration, tally: &mut Tally) {
        let server = plan.server;
        let reason = match self.visit.as_ref().map(|visit| visit.client.state()) {
            Some(ClientState::Reconnecting) => Some(format!("the server at {server} had stopped answering")),
            _ if self.has_joined || self.has_failed => None,
            Some(ClientState::Connecting) => {
                let token = if plan.key.is_some() { "have another key or public address" } else { "need --key" };
                Some(format!("no answer yet from the server at {server}: it may be down or out of reach, or {token}"))
            }
            _ => Some("it had not yet joined when the run ended".to_owned()),
        };
        if let Some(reason) = reason {
            self.fail(reason, plan, now, tally);
        }
        self.leave(now, tally);
        tally.connected += u64::from(self.has_joined);
        tally.dropped += u64::from(self.was_dropped);
    }

    fn connect(&mut self, plan: &Plan, now: Duration) -> Result<Visit, String> {
        let mut settings = ClientSettings::new(plan.server);
        settings.token = plan.key.as_ref().map(|key| Token::issue(key, plan.public_address, now, TOKEN_LIFETIME));
        settings.name = format!("Bot {}", self.number);
        settings.is_bot = true;
        let dial = udp_dial(plan.server, plan.conditions, self.random.u64(..));
        let client = Client::connect(plan.levels.clone(), settings, dial, now)?;
        Ok(Visit { client, wanderer: Wanderer::new(self.random.fork()), began: now, joined: None })
    }

    fn fail(&mut self, reason: String, plan: &Plan, now: Duration, tally: &mut Tally) {
        tally.count_failure(reason);
        self.has_failed = true;
        self.was_dropped |= self.visit.as_ref().is_some_and(|visit| visit.joined.is_some());
        self.leave(now, tally);
        self.plan_next_change(plan, now);
    }

    /// The times vary, so that the bots do not come and go together.
    fn plan_next_change(&mut self, plan: &Plan, now: Duration) {
        self.next_change = plan.rejoin.map(|stay| now + stay.mul_f64(0.5 + self.random.f64()));
    }

    fn leave(&mut self, now: Duration, tally: &mut Tally) {
        let Some(mut visit) = self.visit.take() else { return };
        if let Some(joined) = visit.joined {
            let statistics = visit.client.statistics();
            tally.bytes_down.add(statistics.bytes_down, now - visit.began);
            tally.snapshots.add(statistics.snapshots, now - joined);
            tally.reconnections += statistics.reconnections;
        }
        visit.client.leave(now);
    }
}
