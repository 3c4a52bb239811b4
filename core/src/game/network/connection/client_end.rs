//! The transition table of the client's end of a connection.

use super::ConnectionRefusal;
use crate::machine::{Row, table};

/// Where a connection stands, as the client sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClientState {
    /// Waiting for the transport.
    Connecting,
    /// It has said hello, and waits to be told a level.
    Greeting,
    /// Loading that level.
    Loading,
    /// It has said that it is ready.
    Joining,
    /// Its player is in the server's world.
    Playing,
    /// Waiting for a new transport, after losing the server.
    Reconnecting,
    /// For good.
    Ended,
}

/// What happens at the client's end. This is the table's event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClientCause {
    /// The transport is up.
    Connected,
    /// The server names a level.
    Level,
    /// The server says that the game has stopped.
    NoWorld,
    /// The level has been loaded, and is the same as the server's.
    Loaded,
    /// It could not be loaded, or is another.
    LoadFailed,
    /// The server names its player in this world.
    Joined,
    /// Changes or a snapshot of this world.
    Update,
    /// Anything for another world.
    Stale,
    /// The server says why the connection ends.
    Goodbye,
    /// The server is silent, or hung up with no goodbye, and the client holds a ticket.
    Interrupted,
    /// The same with no ticket, or a failed attempt to connect, or a server that has broken the protocol.
    Lost,
    /// The user wishes to.
    Leave,
}

/// What the client does when a row names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClientEffect {
    /// Names its protocol, game and player.
    SendHello,
    /// Begins to load the level, and abandons any load under way.
    LoadLevel,
    /// Drops the world, and abandons any load.
    DropWorld,
    /// Takes a new world of the loaded level.
    ReplaceWorld,
    /// Gives the level's fingerprint.
    SendReady,
    /// Says that it does not have the level.
    SendUnfit,
    /// Notes which player it is.
    TakePlayer,
    /// Gives the update to the world.
    ApplyUpdate,
    /// Abandons the transport and any load, and opens another with the ticket.
    Redial,
    /// Hangs up.
    CloseTransport,
}

/// One row of [`CLIENT_END_TABLE`].
pub type ClientEndRow = Row<ClientState, ClientCause, ClientEffect, ConnectionRefusal>;

/// The outcome of every event in every state of the client's end.
pub const CLIENT_END_TABLE: &[ClientEndRow] = {
    use {ClientCause::*, ClientEffect::*, ClientState::*, ConnectionRefusal::*};
    table! {
        Connecting,   Connected   => Go(Greeting, &[SendHello]);
        Connecting,   Level       => Refuse(NotApplicable);
        Connecting,   NoWorld     => Refuse(NotApplicable);
        Connecting,   Loaded      => Refuse(NotApplicable);
        Connecting,   LoadFailed  => Refuse(NotApplicable);
        Connecting,   Joined      => Refuse(NotApplicable);
        Connecting,   Update      => Refuse(NotApplicable);
        Connecting,   Stale       => Refuse(NotApplicable);
        Connecting,   Goodbye     => Refuse(NotApplicable);
        Connecting,   Interrupted => Refuse(NotApplicable);
        Connecting,   Lost        => Go(Ended, &[CloseTransport]);
        Connecting,   Leave       => Go(Ended, &[CloseTransport]);

        Greeting,     Connected   => Refuse(NotApplicable);
        Greeting,     Level       => Go(Loading, &[LoadLevel]);
        Greeting,     NoWorld     => Go(Greeting, &[DropWorld]);
        Greeting,     Loaded      => Refuse(NotApplicable);
        Greeting,     LoadFailed  => Refuse(NotApplicable);
        Greeting,     Joined      => Refuse(OutOfTurn);
        Greeting,     Update      => Refuse(OutOfTurn);
        Greeting,     Stale       => Refuse(Outdated);
        Greeting,     Goodbye     => Go(Ended, &[CloseTransport]);
        Greeting,     Interrupted => Go(Reconnecting, &[Redial]);
        Greeting,     Lost        => Go(Ended, &[CloseTransport]);
        Greeting,     Leave       => Go(Ended, &[CloseTransport]);

        Loading,      Connected   => Refuse(NotApplicable);
        Loading,      Level       => Go(Loading, &[LoadLevel]);
        Loading,      NoWorld     => Go(Greeting, &[DropWorld]);
        Loading,      Loaded      => Go(Joining, &[ReplaceWorld, SendReady]);
        Loading,      LoadFailed  => Go(Ended, &[SendUnfit, CloseTransport]);
        Loading,      Joined      => Refuse(OutOfTurn);
        Loading,      Update      => Refuse(OutOfTurn);
        Loading,      Stale       => Refuse(Outdated);
        Loading,      Goodbye     => Go(Ended, &[CloseTransport]);
        Loading,      Interrupted => Go(Reconnecting, &[Redial]);
        Loading,      Lost        => Go(Ended, &[CloseTransport]);
        Loading,      Leave       => Go(Ended, &[CloseTransport]);

        Joining,      Connected   => Refuse(NotApplicable);
        Joining,      Level       => Go(Loading, &[LoadLevel]);
        Joining,      NoWorld     => Go(Greeting, &[DropWorld]);
        Joining,      Loaded      => Refuse(NotApplicable);
        Joining,      LoadFailed  => Refuse(NotApplicable);
        Joining,      Joined      => Go(Playing, &[TakePlayer]);
        Joining,      Update      => Go(Joining, &[ApplyUpdate]);
        Joining,      Stale       => Refuse(Outdated);
        Joining,      Goodbye     => Go(Ended, &[CloseTransport]);
        Joining,      Interrupted => Go(Reconnecting, &[Redial]);
        Joining,      Lost        => Go(Ended, &[CloseTransport]);
        Joining,      Leave       => Go(Ended, &[CloseTransport]);

        Playing,      Connected   => Refuse(NotApplicable);
        Playing,      Level       => Go(Loading, &[LoadLevel]);
        Playing,      NoWorld     => Go(Greeting, &[DropWorld]);
        Playing,      Loaded      => Refuse(NotApplicable);
        Playing,      LoadFailed  => Refuse(NotApplicable);
        Playing,      Joined      => Refuse(OutOfTurn);
        Playing,      Update      => Go(Playing, &[ApplyUpdate]);
        Playing,      Stale       => Refuse(Outdated);
        Playing,      Goodbye     => Go(Ended, &[CloseTransport]);
        Playing,      Interrupted => Go(Reconnecting, &[Redial]);
        Playing,      Lost        => Go(Ended, &[CloseTransport]);
        Playing,      Leave       => Go(Ended, &[CloseTransport]);

        Reconnecting, Connected   => Go(Greeting, &[SendHello]);
        Reconnecting, Level       => Refuse(NotApplicable);
        Reconnecting, NoWorld     => Refuse(NotApplicable);
        Reconnecting, Loaded      => Refuse(NotApplicable);
        Reconnecting, LoadFailed  => Refuse(NotApplicable);
        Reconnecting, Joined      => Refuse(NotApplicable);
        Reconnecting, Update      => Refuse(NotApplicable);
        Reconnecting, Stale       => Refuse(NotApplicable);
        Reconnecting, Goodbye     => Refuse(NotApplicable);
        Reconnecting, Interrupted => Refuse(NotApplicable);
        Reconnecting, Lost        => Go(Ended, &[CloseTransport]);
        Reconnecting, Leave       => Go(Ended, &[CloseTransport]);

        Ended,        Connected   => Refuse(Over);
        Ended,        Level       => Refuse(Over);
        Ended,        NoWorld     => Refuse(Over);
        Ended,        Loaded      => Refuse(Over);
        Ended,        LoadFailed  => Refuse(Over);
        Ended,        Joined      => Refuse(Over);
        Ended,        Update      => Refuse(Over);
        Ended,        Stale       => Refuse(Over);
        Ended,        Goodbye     => Refuse(Over);
        Ended,        Interrupted => Refuse(Over);
        Ended,        Lost        => Refuse(Over);
        Ended,        Leave       => Refuse(Over);
    }
};
