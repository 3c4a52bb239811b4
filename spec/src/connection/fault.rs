//! Mistakes that can be planted in a connection.

use super::server::{Effect, Event};

/// A mistake in the rules, or in the code that raises their events and carries out their effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// A hello that does not fit is taken for one that does.
    UnfitHelloIsWelcome,
    /// A client with another level is let in.
    UnfitReadyIsWelcome,
    /// A client that has a player gets another when it is ready.
    EveryReadyJoins,
    /// A client that comes back ends its old connection only if that has a player.
    OnlyPlayersAreSuperseded,
    /// Each connection has a ticket of its own, which no other honours.
    TicketChanges,
    /// A client that comes back is taken for a stranger.
    TicketIsIgnored,
    /// A kicked client's ticket stays good.
    KickLeavesTheTicket,
    /// A lost connection leaves its player in the world.
    LostLeavesThePlayer,
    /// A dismissed one does.
    DismissalLeavesThePlayer,
    /// A connection keeps a player whose world has ended.
    PlayerOutlivesItsWorld,
    /// The server does not look at the epoch that input names.
    ServerIgnoresEpochs,
    /// The client does not look at the epoch that an update names.
    ClientIgnoresEpochs,
    /// Saying that there is no world leaves the last epoch current.
    NoWorldKeepsTheEpoch,
    /// What was meant for an earlier world counts as a broken rule.
    StaleIsOutOfTurn,
    /// An update that overtakes `Joined` is refused.
    UpdateWaitsForJoined,
    /// A client that breaks a rule stays.
    BrokenRuleIsForgiven,
    /// The new world is sent before the client is ready for it.
    ReplicationSurvivesNewWorld,
    /// The world is never sent.
    ReplicationNeverBegins,
    /// A client says that it is ready, but keeps the world that it had.
    OldWorldIsKept,
    /// A new world is offered to a client that was told goodbye.
    NewWorldReopens,
    /// A client that is told goodbye dials again.
    GoodbyeIsAnInterruption,
    /// A dismissed client is not told.
    SilentDismissal,
    /// A client may take for ever to greet or to load.
    NoDeadline,
    /// Clients are not told of a new world.
    NewWorldIsNotAnnounced,
    /// A client is not told that it has joined.
    JoinedIsNotSent,
}

impl Fault {
    /// Whether this mistake is to leave `effect` out of the server's answer to `event`.
    pub(super) fn omits(self, event: Event, effect: Effect) -> bool {
        matches!(
            (self, event, effect),
            (Self::LostLeavesThePlayer, Event::Lost, Effect::RemovePlayer)
                | (Self::DismissalLeavesThePlayer, Event::Dismiss, Effect::RemovePlayer)
                | (Self::PlayerOutlivesItsWorld, Event::WorldEnded, Effect::ForgetPlayer)
                | (Self::ReplicationSurvivesNewWorld, Event::NewWorld, Effect::EndReplication)
                | (Self::ReplicationNeverBegins, _, Effect::BeginReplication)
                | (Self::SilentDismissal, Event::Dismiss, Effect::SendGoodbye)
                | (Self::NewWorldIsNotAnnounced, Event::NewWorld, Effect::SendLevel)
                | (Self::JoinedIsNotSent, _, Effect::SendJoined)
        )
    }
}
