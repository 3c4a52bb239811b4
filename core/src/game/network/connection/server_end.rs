//! The transition table of the server's end of a connection.

use super::ConnectionRefusal;
use crate::machine::{Row, table};

/// Where a connection stands, as the server sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ServerState {
    /// Waiting for the client's hello.
    Greeting,
    /// Greeted, while the server has no world.
    Waiting,
    /// The client is loading the level, and has no player yet.
    Loading,
    /// Its player is in the world, and it is sent what changes.
    Playing,
    /// It has a player, and is loading the level.
    Changing,
    /// Waiting for the goodbye to arrive.
    Closing,
    /// Nothing is left of it.
    Closed,
}

/// What happens at the server's end. This is the table's event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ServerCause {
    /// A hello that fits, while there is a world.
    Hello,
    /// The same, with the ticket of a connection that has a player.
    HelloResuming,
    /// A hello that fits, while there is no world.
    HelloWithoutWorld,
    /// A hello for another protocol or game, with a withdrawn ticket, or to a full server.
    HelloUnfit,
    /// The client has the same level.
    Ready,
    /// It has another, or could not load it.
    ReadyUnfit,
    /// Input for this world.
    Input,
    /// A game's message for this world.
    Message,
    /// Anything for another world.
    Stale,
    /// The game has started, restarted or changed its level.
    NewWorld,
    /// The game has stopped, and its players have gone with it.
    WorldEnded,
    /// A kick, a broken rule, a failed join, or a player that the game has removed.
    Dismiss,
    /// The client has come back on another connection.
    Superseded,
    /// The time allowed for this state has passed, or the goodbye has arrived.
    Overdue,
    /// The transport has closed.
    Lost,
}

/// What the server does when a row names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ServerEffect {
    /// Gives the client a token with which it can come back.
    SendTicket,
    /// Names the level, and its world.
    SendLevel,
    /// Says that the game has stopped.
    SendNoWorld,
    /// Lets a player join the world.
    JoinPlayer,
    /// Takes over the player of the connection that this one supersedes.
    TakePlayer,
    /// Tells the client which player it is.
    SendJoined,
    /// Begins to send what differs from the level, and to take input.
    BeginReplication,
    /// Ends both.
    EndReplication,
    /// Keeps the input for the steps to come.
    QueueInput,
    /// Keeps the message for the game.
    DeliverMessage,
    /// Takes the player out of the world.
    RemovePlayer,
    /// It no longer has a player.
    ForgetPlayer,
    /// Says why the connection ends.
    SendGoodbye,
    /// Hangs up.
    CloseTransport,
}

/// One row of [`SERVER_END_TABLE`].
pub type ServerEndRow = Row<ServerState, ServerCause, ServerEffect, ConnectionRefusal>;

/// The outcome of every event in every state of the server's end.
pub const SERVER_END_TABLE: &[ServerEndRow] = {
    use {ConnectionRefusal::*, ServerCause::*, ServerEffect::*, ServerState::*};
    table! {
        Greeting, Hello             => Go(Loading, &[SendTicket, SendLevel]);
        Greeting, HelloResuming     => Go(Changing, &[SendTicket, TakePlayer, SendLevel]);
        Greeting, HelloWithoutWorld => Go(Waiting, &[SendTicket]);
        Greeting, HelloUnfit        => Go(Closing, &[SendGoodbye]);
        Greeting, Ready             => Refuse(OutOfTurn);
        Greeting, ReadyUnfit        => Refuse(OutOfTurn);
        Greeting, Input             => Refuse(OutOfTurn);
        Greeting, Message           => Refuse(OutOfTurn);
        Greeting, Stale             => Refuse(OutOfTurn);
        Greeting, NewWorld          => Refuse(NotApplicable);
        Greeting, WorldEnded        => Refuse(NotApplicable);
        Greeting, Dismiss           => Go(Closing, &[SendGoodbye]);
        Greeting, Superseded        => Refuse(NotApplicable);
        Greeting, Overdue           => Go(Closing, &[SendGoodbye]);
        Greeting, Lost              => Go(Closed, &[]);

        Waiting,  Hello             => Refuse(OutOfTurn);
        Waiting,  HelloResuming     => Refuse(OutOfTurn);
        Waiting,  HelloWithoutWorld => Refuse(OutOfTurn);
        Waiting,  HelloUnfit        => Refuse(OutOfTurn);
        Waiting,  Ready             => Refuse(OutOfTurn);
        Waiting,  ReadyUnfit        => Refuse(OutOfTurn);
        Waiting,  Input             => Refuse(OutOfTurn);
        Waiting,  Message           => Refuse(OutOfTurn);
        Waiting,  Stale             => Refuse(Outdated);
        Waiting,  NewWorld          => Go(Loading, &[SendLevel]);
        Waiting,  WorldEnded        => Refuse(NotApplicable);
        Waiting,  Dismiss           => Go(Closing, &[SendGoodbye]);
        Waiting,  Superseded        => Go(Closed, &[CloseTransport]);
        Waiting,  Overdue           => Refuse(NotApplicable);
        Waiting,  Lost              => Go(Closed, &[]);

        Loading,  Hello             => Refuse(OutOfTurn);
        Loading,  HelloResuming     => Refuse(OutOfTurn);
        Loading,  HelloWithoutWorld => Refuse(OutOfTurn);
        Loading,  HelloUnfit        => Refuse(OutOfTurn);
        Loading,  Ready             => Go(Playing, &[JoinPlayer, SendJoined, BeginReplication]);
        Loading,  ReadyUnfit        => Go(Closing, &[SendGoodbye]);
        Loading,  Input             => Refuse(OutOfTurn);
        Loading,  Message           => Refuse(OutOfTurn);
        Loading,  Stale             => Refuse(Outdated);
        Loading,  NewWorld          => Go(Loading, &[SendLevel]);
        Loading,  WorldEnded        => Go(Waiting, &[SendNoWorld]);
        Loading,  Dismiss           => Go(Closing, &[SendGoodbye]);
        Loading,  Superseded        => Go(Closed, &[CloseTransport]);
        Loading,  Overdue           => Go(Closing, &[SendGoodbye]);
        Loading,  Lost              => Go(Closed, &[]);

        Playing,  Hello             => Refuse(OutOfTurn);
        Playing,  HelloResuming     => Refuse(OutOfTurn);
        Playing,  HelloWithoutWorld => Refuse(OutOfTurn);
        Playing,  HelloUnfit        => Refuse(OutOfTurn);
        Playing,  Ready             => Refuse(OutOfTurn);
        Playing,  ReadyUnfit        => Refuse(OutOfTurn);
        Playing,  Input             => Go(Playing, &[QueueInput]);
        Playing,  Message           => Go(Playing, &[DeliverMessage]);
        Playing,  Stale             => Refuse(Outdated);
        Playing,  NewWorld          => Go(Changing, &[EndReplication, SendLevel]);
        Playing,  WorldEnded        => Go(Waiting, &[EndReplication, ForgetPlayer, SendNoWorld]);
        Playing,  Dismiss           => Go(Closing, &[EndReplication, RemovePlayer, SendGoodbye]);
        Playing,  Superseded        => Go(Closed, &[EndReplication, ForgetPlayer, CloseTransport]);
        Playing,  Overdue           => Refuse(NotApplicable);
        Playing,  Lost              => Go(Closed, &[EndReplication, RemovePlayer]);

        Changing, Hello             => Refuse(OutOfTurn);
        Changing, HelloResuming     => Refuse(OutOfTurn);
        Changing, HelloWithoutWorld => Refuse(OutOfTurn);
        Changing, HelloUnfit        => Refuse(OutOfTurn);
        Changing, Ready             => Go(Playing, &[SendJoined, BeginReplication]);
        Changing, ReadyUnfit        => Go(Closing, &[RemovePlayer, SendGoodbye]);
        Changing, Input             => Refuse(OutOfTurn);
        Changing, Message           => Refuse(OutOfTurn);
        Changing, Stale             => Refuse(Outdated);
        Changing, NewWorld          => Go(Changing, &[SendLevel]);
        Changing, WorldEnded        => Go(Waiting, &[ForgetPlayer, SendNoWorld]);
        Changing, Dismiss           => Go(Closing, &[RemovePlayer, SendGoodbye]);
        Changing, Superseded        => Go(Closed, &[ForgetPlayer, CloseTransport]);
        Changing, Overdue           => Go(Closing, &[RemovePlayer, SendGoodbye]);
        Changing, Lost              => Go(Closed, &[RemovePlayer]);

        Closing,  Hello             => Refuse(Over);
        Closing,  HelloResuming     => Refuse(Over);
        Closing,  HelloWithoutWorld => Refuse(Over);
        Closing,  HelloUnfit        => Refuse(Over);
        Closing,  Ready             => Refuse(Over);
        Closing,  ReadyUnfit        => Refuse(Over);
        Closing,  Input             => Refuse(Over);
        Closing,  Message           => Refuse(Over);
        Closing,  Stale             => Refuse(Over);
        Closing,  NewWorld          => Refuse(Over);
        Closing,  WorldEnded        => Refuse(Over);
        Closing,  Dismiss           => Refuse(Over);
        Closing,  Superseded        => Refuse(Over);
        Closing,  Overdue           => Go(Closed, &[CloseTransport]);
        Closing,  Lost              => Go(Closed, &[]);

        Closed,   Hello             => Refuse(Over);
        Closed,   HelloResuming     => Refuse(Over);
        Closed,   HelloWithoutWorld => Refuse(Over);
        Closed,   HelloUnfit        => Refuse(Over);
        Closed,   Ready             => Refuse(Over);
        Closed,   ReadyUnfit        => Refuse(Over);
        Closed,   Input             => Refuse(Over);
        Closed,   Message           => Refuse(Over);
        Closed,   Stale             => Refuse(Over);
        Closed,   NewWorld          => Refuse(Over);
        Closed,   WorldEnded        => Refuse(Over);
        Closed,   Dismiss           => Refuse(Over);
        Closed,   Superseded        => Refuse(Over);
        Closed,   Overdue           => Refuse(Over);
        Closed,   Lost              => Refuse(Over);
    }
};
