//! The rules of the client's end.

use super::{Fault, Refusal};

/// How far the client has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// It waits for its first transport.
    Connecting,
    /// It has said hello, and waits to be told a level.
    Greeting,
    /// It loads the level.
    Loading,
    /// It has said that it is ready.
    Joining,
    /// It has a player.
    Playing,
    /// It waits for another transport.
    Reconnecting,
    /// Nothing more happens.
    Ended,
}

impl Phase {
    /// Every phase.
    pub const ALL: [Self; 7] = [
        Self::Connecting,
        Self::Greeting,
        Self::Loading,
        Self::Joining,
        Self::Playing,
        Self::Reconnecting,
        Self::Ended,
    ];

    /// Whether it waits for a transport.
    pub fn is_dialling(self) -> bool {
        matches!(self, Self::Connecting | Self::Reconnecting)
    }

    /// Whether it has one.
    pub fn is_linked(self) -> bool {
        !self.is_dialling() && self != Self::Ended
    }
}

/// What the client's end hears of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The transport is up.
    Connected,
    /// The server names a level.
    Level,
    /// The server has no world.
    NoWorld,
    /// The level has loaded.
    Loaded,
    /// It could not be loaded.
    LoadFailed,
    /// The server names the client's player.
    Joined,
    /// Changes, a snapshot or a game's message.
    Update,
    /// Something that was meant for another world.
    Stale,
    /// The server ends the connection.
    Goodbye,
    /// The server is gone, and the client holds a ticket.
    Interrupted,
    /// The server is gone and it holds none, or an attempt to connect has failed.
    Lost,
    /// The user wants to go.
    Leave,
}

impl Event {
    /// Every event.
    pub const ALL: [Self; 12] = [
        Self::Connected,
        Self::Level,
        Self::NoWorld,
        Self::Loaded,
        Self::LoadFailed,
        Self::Joined,
        Self::Update,
        Self::Stale,
        Self::Goodbye,
        Self::Interrupted,
        Self::Lost,
        Self::Leave,
    ];
}

/// What the client does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Greet the server.
    SendHello,
    /// Begin to load the level, and abandon any other load.
    LoadLevel,
    /// Drop the world, and abandon any load.
    DropWorld,
    /// Make a world of the level that has loaded.
    ReplaceWorld,
    /// Say that the level has loaded.
    SendReady,
    /// Say that it has not.
    SendUnfit,
    /// Steer the player that the server has named.
    TakePlayer,
    /// Change the world as the server says.
    ApplyUpdate,
    /// Abandon the transport and any load, and ask for another transport.
    Redial,
    /// Close the transport.
    CloseTransport,
}

/// The next phase with the effects in order, or why nothing is done.
pub type Decision = Result<(Phase, Vec<Effect>), Refusal>;

/// What `event` does in `phase`.
pub fn decide(phase: Phase, event: Event, fault: Option<Fault>) -> Decision {
    use {Effect::*, Event::*};
    let planted = |it| fault == Some(it);
    let takes_updates = phase == Phase::Playing || (phase == Phase::Joining && !planted(Fault::UpdateWaitsForJoined));
    Ok(match event {
        _ if phase == Phase::Ended => return Err(Refusal::Over),
        Lost | Leave => (Phase::Ended, vec![CloseTransport]),
        Connected if phase.is_dialling() => (Phase::Greeting, vec![SendHello]),
        _ if !phase.is_linked() => return Err(Refusal::NotApplicable),
        Level => (Phase::Loading, vec![LoadLevel]),
        NoWorld => (Phase::Greeting, vec![DropWorld]),
        Loaded if phase == Phase::Loading && planted(Fault::OldWorldIsKept) => (Phase::Joining, vec![SendReady]),
        Loaded if phase == Phase::Loading => (Phase::Joining, vec![ReplaceWorld, SendReady]),
        LoadFailed if phase == Phase::Loading => (Phase::Ended, vec![SendUnfit, CloseTransport]),
        Joined if phase == Phase::Joining => (Phase::Playing, vec![TakePlayer]),
        Update if takes_updates => (phase, vec![ApplyUpdate]),
        Goodbye if !planted(Fault::GoodbyeIsAnInterruption) => (Phase::Ended, vec![CloseTransport]),
        Interrupted | Goodbye => (Phase::Reconnecting, vec![Redial]),
        Stale => return Err(Refusal::Outdated),
        Joined | Update => return Err(Refusal::OutOfTurn),
        Connected | Loaded | LoadFailed => return Err(Refusal::NotApplicable),
    })
}
