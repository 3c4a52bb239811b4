//! All that the model remembers: the host, the client, and the links between them.

use super::{client, server};

/// The number of a world. The first is 0.
pub type Epoch = u8;

/// A player, which is told only from the others that are in the world with it.
pub type Player = u8;

/// What a ticket proves: that its holder is the client of the link with this index.
pub type Pass = usize;

/// A control message to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Request {
    /// A greeting.
    Hello,
    /// The client has this world's level.
    Ready(Epoch),
    /// It has not.
    Unfit(Epoch),
}

/// A control message to the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notice {
    /// What lets it come back.
    Ticket(Pass),
    /// The level of this world.
    Level(Epoch),
    /// There is no world.
    NoWorld,
    /// Its player in this world.
    Joined(Epoch, Option<Player>),
    /// The end.
    Goodbye,
}

/// One transport, with the server's end of it and all that is on its way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// The phase of the server's end.
    pub phase: server::Phase,
    /// The pass that the client dialled with, or else the one that it was given.
    pub pass: Option<Pass>,
    /// The world that the server last named.
    pub epoch: Option<Epoch>,
    /// The player that this end holds.
    pub player: Option<Player>,
    /// Whether it sends the world.
    pub replicates: bool,
    /// Control messages on their way to the server, oldest first.
    pub requests: Vec<Request>,
    /// Those on their way to the client.
    pub notices: Vec<Notice>,
    /// The worlds for which the client has sent input and messages. These arrive at any time, often or never.
    pub inputs: Vec<Epoch>,
    /// The worlds for which the server has sent updates, which arrive likewise.
    pub updates: Vec<Epoch>,
}

impl Link {
    /// A link that has just connected.
    pub(super) fn new(pass: Option<Pass>) -> Self {
        Self {
            phase: server::Phase::Greeting,
            pass,
            epoch: None,
            player: None,
            replicates: false,
            requests: Vec::new(),
            notices: Vec::new(),
            inputs: Vec::new(),
            updates: Vec::new(),
        }
    }
}

/// The client's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Client {
    /// Its phase.
    pub phase: client::Phase,
    /// The index of the link that it listens to.
    pub link: Option<usize>,
    /// The last ticket that it was given.
    pub ticket: Option<Pass>,
    /// The world that it was last told of.
    pub epoch: Option<Epoch>,
    /// The world whose level it is loading.
    pub load: Option<Epoch>,
    /// The world that it holds.
    pub world: Option<Epoch>,
    /// The player that it steers there.
    pub player: Option<Player>,
}

impl Client {
    /// A client that holds nothing.
    pub(super) fn new(phase: client::Phase) -> Self {
        Self { phase, link: None, ticket: None, epoch: None, load: None, world: None, player: None }
    }
}

/// A host, one client, and every link that the client has had.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The host's world, while the game runs.
    pub world: Option<Epoch>,
    /// How many worlds there have been.
    pub worlds: Epoch,
    /// The players in the world, in order. All are the one client's.
    pub players: Vec<Player>,
    /// Whether the host has kicked the client.
    pub kicked: bool,
    /// The links, oldest first.
    pub links: Vec<Link>,
    /// The client.
    pub client: Client,
    /// How often a control message was repeated, came out of order or was forged.
    pub mishaps: u8,
}

impl State {
    /// The link that the client listens to.
    pub fn current_link(&self) -> Option<&Link> {
        self.client.link.map(|at| &self.links[at])
    }

    /// Forgets what can no longer matter, so that states which behave alike are equal.
    pub(super) fn tidy(&mut self) {
        if self.client.phase == client::Phase::Ended {
            self.client = Client { link: self.client.link, ..Client::new(client::Phase::Ended) };
        }
        for (at, link) in self.links.iter_mut().enumerate() {
            if self.client.link != Some(at) {
                link.notices.clear();
                link.updates.clear();
            }
            if !link.phase.is_open() {
                link.pass = None;
            }
            if link.phase == server::Phase::Closed {
                link.epoch = None;
                link.requests.clear();
                link.inputs.clear();
            }
        }
    }
}
