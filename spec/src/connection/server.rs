//! The rules of the server's end.

use super::{Fault, Refusal};

/// How far the server has come with one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// It waits for a hello.
    Greeting,
    /// It was greeted, but has no world to offer.
    Waiting,
    /// It has named a level, and the client has no player.
    Loading,
    /// The client has a player, and is sent the world.
    Playing,
    /// It has named a level, and keeps the client's player meanwhile.
    Changing,
    /// It has said goodbye, and waits for that to arrive.
    Closing,
    /// Nothing more happens.
    Closed,
}

impl Phase {
    /// Every phase.
    pub const ALL: [Self; 7] =
        [Self::Greeting, Self::Waiting, Self::Loading, Self::Playing, Self::Changing, Self::Closing, Self::Closed];

    /// Whether the connection has not begun to end.
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Closing | Self::Closed)
    }

    /// Whether it is open, and has had a hello that fits.
    pub fn is_greeted(self) -> bool {
        self.is_open() && self != Self::Greeting
    }

    /// Whether it has a player.
    pub fn has_player(self) -> bool {
        matches!(self, Self::Playing | Self::Changing)
    }

    /// Whether it has named a level, and has had no answer.
    pub fn awaits_ready(self) -> bool {
        matches!(self, Self::Loading | Self::Changing)
    }
}

/// What the server's end hears of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// A hello that fits, while there is a world.
    Hello,
    /// A hello that fits, while there is none.
    HelloWithoutWorld,
    /// A hello with the ticket of a connection that has a player.
    HelloResuming,
    /// A hello of another protocol or game, with a withdrawn ticket, or for which there is no room.
    HelloUnfit,
    /// The client has the level.
    Ready,
    /// The client has another level, or none.
    ReadyUnfit,
    /// The client's input.
    Input,
    /// A game's message.
    Message,
    /// Something that was meant for another world.
    Stale,
    /// The game has started, restarted or changed level.
    NewWorld,
    /// The game has stopped.
    WorldEnded,
    /// The client is sent away.
    Dismiss,
    /// The client has come back on another connection.
    Superseded,
    /// The time allowed for this phase has passed.
    Overdue,
    /// The transport has closed.
    Lost,
}

impl Event {
    /// Every event.
    pub const ALL: [Self; 15] = [
        Self::Hello,
        Self::HelloWithoutWorld,
        Self::HelloResuming,
        Self::HelloUnfit,
        Self::Ready,
        Self::ReadyUnfit,
        Self::Input,
        Self::Message,
        Self::Stale,
        Self::NewWorld,
        Self::WorldEnded,
        Self::Dismiss,
        Self::Superseded,
        Self::Overdue,
        Self::Lost,
    ];

    fn is_hello(self) -> bool {
        matches!(self, Self::Hello | Self::HelloWithoutWorld | Self::HelloResuming | Self::HelloUnfit)
    }

    fn is_the_clients(self) -> bool {
        self.is_hello() || matches!(self, Self::Ready | Self::ReadyUnfit | Self::Input | Self::Message | Self::Stale)
    }
}

/// What the server does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Give the client what lets it come back.
    SendTicket,
    /// Name the level and the epoch.
    SendLevel,
    /// Say that there is no world.
    SendNoWorld,
    /// Name the client's player.
    SendJoined,
    /// Say why the connection ends.
    SendGoodbye,
    /// Let a new player join the world.
    JoinPlayer,
    /// Take over the player of the superseded connection.
    TakePlayer,
    /// Let go of the player, and leave the world alone.
    ForgetPlayer,
    /// Take the player out of the world.
    RemovePlayer,
    /// Start to send the world.
    BeginReplication,
    /// Stop sending it.
    EndReplication,
    /// Keep the input for a step.
    QueueInput,
    /// Give the message to the game.
    DeliverMessage,
    /// Close the transport.
    CloseTransport,
}

/// The next phase with the effects in order, or why nothing is done.
pub type Decision = Result<(Phase, Vec<Effect>), Refusal>;

/// What `event` does in `phase`.
pub fn decide(phase: Phase, event: Event, fault: Option<Fault>) -> Decision {
    let (next, mut effects) = outcome(phase, event, fault).ok_or_else(|| refusal(phase, event, fault))?;
    effects.retain(|&effect| !fault.is_some_and(|fault| fault.omits(event, effect)));
    Ok((next, effects))
}

fn outcome(phase: Phase, event: Event, fault: Option<Fault>) -> Option<(Phase, Vec<Effect>)> {
    use {Effect::*, Event::*};
    let planted = |it| fault == Some(it);
    let has_deadline = phase == Phase::Greeting || phase.awaits_ready();
    let dismissal = (Phase::Closing, wind_down(phase, Some(RemovePlayer), Some(SendGoodbye)));
    let told_a_level = if phase.has_player() { Phase::Changing } else { Phase::Loading };
    Some(match event {
        _ if event.is_hello() && phase != Phase::Greeting => return None,
        HelloUnfit if !planted(Fault::UnfitHelloIsWelcome) => dismissal,
        Hello | HelloUnfit => (Phase::Loading, vec![SendTicket, SendLevel]),
        HelloWithoutWorld => (Phase::Waiting, vec![SendTicket]),
        HelloResuming => (Phase::Changing, vec![SendTicket, TakePlayer, SendLevel]),
        ReadyUnfit if phase.awaits_ready() && !planted(Fault::UnfitReadyIsWelcome) => dismissal,
        Ready | ReadyUnfit if phase.awaits_ready() => {
            let join = (!phase.has_player() || planted(Fault::EveryReadyJoins)).then_some(JoinPlayer);
            (Phase::Playing, join.into_iter().chain([SendJoined, BeginReplication]).collect())
        }
        Input if phase == Phase::Playing => (phase, vec![QueueInput]),
        Message if phase == Phase::Playing => (phase, vec![DeliverMessage]),
        NewWorld if phase.is_greeted() || (phase == Phase::Closing && planted(Fault::NewWorldReopens)) => {
            (told_a_level, wind_down(phase, None, Some(SendLevel)))
        }
        WorldEnded if phase.is_greeted() && phase != Phase::Waiting => {
            (Phase::Waiting, wind_down(phase, Some(ForgetPlayer), Some(SendNoWorld)))
        }
        Dismiss if phase.is_open() => dismissal,
        Superseded if phase.is_greeted() => (Phase::Closed, wind_down(phase, Some(ForgetPlayer), Some(CloseTransport))),
        Overdue if has_deadline && !planted(Fault::NoDeadline) => dismissal,
        Overdue if phase == Phase::Closing => (Phase::Closed, vec![CloseTransport]),
        Lost if phase != Phase::Closed => (Phase::Closed, wind_down(phase, Some(RemovePlayer), None)),
        _ => return None,
    })
}

/// Ends replication if it has begun, deals with the player if there is one, and then does the `last` thing.
fn wind_down(phase: Phase, with_player: Option<Effect>, last: Option<Effect>) -> Vec<Effect> {
    let replication = (phase == Phase::Playing).then_some(Effect::EndReplication);
    [replication, with_player.filter(|_| phase.has_player()), last].into_iter().flatten().collect()
}

fn refusal(phase: Phase, event: Event, fault: Option<Fault>) -> Refusal {
    if !phase.is_open() {
        Refusal::Over
    } else if event == Event::Stale && phase.is_greeted() && fault != Some(Fault::StaleIsOutOfTurn) {
        Refusal::Outdated
    } else if event.is_the_clients() {
        Refusal::OutOfTurn
    } else {
        Refusal::NotApplicable
    }
}
