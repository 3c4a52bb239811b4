//! A connection: both its ends, the host above the server's, and the network between them.
//!
//! [`Connection`] follows one client. Each time that it dials it gets a new [`Link`], with a server's end of its own,
//! so several ends can be open at once. Each [`Action`] raises events for the rules in [`server`] and [`client`]. Their
//! effects then act on the world, the players and the messages on their way, and the invariants speak of those.
//!
//! Input, updates and a game's messages can arrive at any time after they were first sent, any number of times, or
//! never. Control messages arrive once and in order, unless the link is lost or a mishap befalls them.
//!
//! It does not model what an update holds, time, or a second client.

pub mod client;
mod fault;
mod healing;
mod invariants;
pub mod server;
mod state;
mod turn;

pub use fault::Fault;
pub use state::{Client, Epoch, Link, Notice, Pass, Player, Request, State};

use crate::machine::{Claim, Invariant, Machine};

/// The connection model, with its bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Connection {
    /// How many worlds the host makes.
    pub worlds: Epoch,
    /// How often the client connects.
    pub links: usize,
    /// How many control messages are repeated, come out of order or are forged.
    pub mishaps: u8,
}

impl Connection {
    /// Each crosses two concerns, since all at once would be too many states.
    pub const SCOPES: [Self; 4] = [
        Self { worlds: 3, links: 1, mishaps: 0 },
        Self { worlds: 2, links: 2, mishaps: 0 },
        Self { worlds: 1, links: 3, mishaps: 0 },
        Self { worlds: 2, links: 1, mishaps: 1 },
    ];

    /// For long sequences.
    pub const UNBOUNDED: Self = Self { worlds: Epoch::MAX, links: usize::MAX, mishaps: 2 };
}

/// Why an end does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    /// The other end has broken the protocol.
    OutOfTurn,
    /// It was meant for another world.
    Outdated,
    /// The event means nothing in this phase.
    NotApplicable,
    /// The connection has ended, or is ending.
    Over,
}

/// How a control message arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arrival {
    /// The oldest arrives, as the transport promises.
    InOrder,
    /// The oldest arrives, and a copy follows all that has been sent so far.
    Twice,
    /// The second overtakes the oldest.
    Early,
}

/// What the host, the network or the user does. A number is the index of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// The game starts, restarts or changes level.
    NewWorld,
    /// The game stops.
    Stop,
    /// The host kicks the client, and withdraws its ticket.
    Kick(usize),
    /// The time allowed for the server's phase passes.
    Overdue(usize),
    /// The server's transport closes.
    Lose(usize),
    /// A control message reaches the server.
    Request {
        /// On which link.
        link: usize,
        /// Which message.
        arrival: Arrival,
        /// Whether the server finds the game, or the level, to be its own.
        fits: bool,
    },
    /// A control message that the client's rules never sent reaches the server.
    Forge(usize, Request),
    /// Input or a game's message reaches the server.
    Input {
        /// On which link.
        link: usize,
        /// The world that it names.
        epoch: Epoch,
        /// Whether it is a game's message.
        is_message: bool,
        /// Whether the client's rules never sent it.
        is_forged: bool,
    },
    /// The client's attempt to connect succeeds.
    Connect,
    /// A control message reaches the client.
    Notice(Arrival),
    /// An update of this world reaches the client.
    Update(Epoch),
    /// The client's load ends.
    FinishLoad {
        /// Whether it has the level.
        works: bool,
    },
    /// The client gives up on its transport, which is silent or has closed.
    Silence,
    /// The client cannot go on: it has no socket, or was sent something that it cannot use.
    Fail,
    /// The user leaves.
    Leave,
}

/// An event that an end was given, and what its rules made of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Firing {
    /// At the server's end of the link with this index.
    Server(usize, server::Event, server::Decision),
    /// At the client's end.
    Client(client::Event, client::Decision),
}

impl Machine for Connection {
    type State = State;
    type Action = Action;
    type Answer = Vec<Firing>;
    type Fault = Fault;

    fn initial(&self) -> Vec<State> {
        let client = Client::new(client::Phase::Connecting);
        vec![State {
            world: None,
            worlds: 0,
            players: Vec::new(),
            kicked: false,
            links: Vec::new(),
            client,
            mishaps: 0,
        }]
    }

    fn actions(&self, state: &State) -> Vec<Action> {
        let mut actions = vec![Action::Silence, Action::Fail, Action::Leave];
        actions.extend((state.worlds < self.worlds).then_some(Action::NewWorld));
        actions.extend(state.world.map(|_| Action::Stop));
        actions.extend((state.client.phase.is_dialling() && state.links.len() < self.links).then_some(Action::Connect));
        if state.client.load.is_some() {
            actions.extend([true, false].map(|works| Action::FinishLoad { works }));
        }
        if let Some(link) = state.current_link() {
            actions.extend(self.arrivals(state, link.notices.len()).map(Action::Notice));
            actions.extend(link.updates.iter().copied().map(Action::Update));
        }
        for link in (0..state.links.len()).filter(|&link| state.links[link].phase != server::Phase::Closed) {
            self.add_actions_at_server(state, link, &mut actions);
        }
        actions
    }

    fn apply(state: &mut State, action: Action, fault: Option<Fault>) -> Vec<Firing> {
        turn::Turn::take(state, action, fault)
    }

    fn invariants() -> Vec<Invariant<Self>> {
        invariants::all()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        invariants::witnesses()
    }
}

impl Connection {
    fn add_actions_at_server(&self, state: &State, link: usize, actions: &mut Vec<Action>) {
        let Link { phase, requests, inputs, .. } = &state.links[link];
        let input =
            |epoch, is_forged| [false, true].map(|is_message| Action::Input { link, epoch, is_message, is_forged });
        actions.extend([Action::Overdue(link), Action::Lose(link)]);
        actions.extend(phase.is_greeted().then_some(Action::Kick(link)));
        for arrival in self.arrivals(state, requests.len()) {
            actions.extend([true, false].map(|fits| Action::Request { link, arrival, fits }));
        }
        actions.extend(inputs.iter().flat_map(|&epoch| input(epoch, false)));
        if state.mishaps < self.mishaps {
            let epoch = state.worlds.saturating_sub(1);
            let forged = [Request::Hello, Request::Ready(epoch), Request::Unfit(epoch)];
            actions.extend(forged.map(|request| Action::Forge(link, request)));
            actions.extend(input(epoch, true));
        }
    }

    /// The ways in which one of so many waiting messages can arrive.
    fn arrivals(&self, state: &State, waiting: usize) -> impl Iterator<Item = Arrival> {
        let can_go_wrong = state.mishaps < self.mishaps;
        let ways = [
            (waiting > 0).then_some(Arrival::InOrder),
            (waiting > 0 && can_go_wrong).then_some(Arrival::Twice),
            (waiting > 1 && can_go_wrong).then_some(Arrival::Early),
        ];
        ways.into_iter().flatten()
    }
}
