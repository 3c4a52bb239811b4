//! The transition table of a server's dealings with Agones.
//!
//! Events say how things stand, and are fired again in each round while they stay true. So a call that failed is made
//! again with no state of its own, and only the sidecar's acceptance moves the table on.

use crate::machine::{Row, table};

/// Where the server stands with Agones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AgonesState {
    /// Agones has not yet been told that it is ready.
    Starting,
    /// It can be allocated.
    Ready,
    /// It is allocated, and has no player.
    Empty,
    /// It is allocated, and has players.
    Occupied,
    /// It has ended, and Agones has not yet been told.
    Ending,
    /// Nothing is left to say.
    Ended,
}

/// What the server or the sidecar shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AgonesEvent {
    /// `/healthz` would answer 200.
    Healthy,
    /// It is healthy, its level runs, its socket listens, and the sidecar has said what state it is in.
    Serving,
    /// The sidecar has accepted `SendReady`.
    ReadyAccepted,
    /// The sidecar shows it as allocated, or has accepted `SendAllocate`.
    Allocated,
    /// It has a player.
    Players,
    /// It has none.
    NoPlayers,
    /// The number of players is not the one that the sidecar was last told.
    CountChanged,
    /// The operator's time has passed since `StartEmptyTimer`.
    EmptyTooLong,
    /// The sidecar shows it as shut down.
    Recalled,
    /// The server has ended, for any reason.
    ServerEnded,
    /// The sidecar has accepted `SendShutdown`.
    ShutdownAccepted,
}

/// What the server does when a row names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AgonesEffect {
    /// `POST /health`.
    SendHealth,
    /// `POST /ready`.
    SendReady,
    /// `POST /allocate`, so that a fleet that shrinks does not take a server with players.
    SendAllocate,
    /// `PATCH` the counter of players.
    SendCount,
    /// `POST /shutdown`.
    SendShutdown,
    /// Notes the time.
    StartEmptyTimer,
    /// Asks the server to end.
    StopServer,
}

/// Why an event changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AgonesRefusal {
    /// It calls for nothing in this state.
    Idle,
    /// The server has ended.
    Over,
}

/// One row of [`AGONES_TABLE`].
pub type AgonesRow = Row<AgonesState, AgonesEvent, AgonesEffect, AgonesRefusal>;

/// The outcome of every event in every state.
pub const AGONES_TABLE: &[AgonesRow] = {
    use {AgonesEffect::*, AgonesEvent::*, AgonesRefusal::*, AgonesState::*};
    table! {
        Starting, Healthy          => Go(Starting, &[SendHealth]);
        Starting, Serving          => Go(Starting, &[SendReady]);
        Starting, ReadyAccepted    => Go(Ready, &[]);
        Starting, Allocated        => Go(Empty, &[StartEmptyTimer]);
        Starting, Players          => Refuse(Idle);
        Starting, NoPlayers        => Refuse(Idle);
        Starting, CountChanged     => Go(Starting, &[SendCount]);
        Starting, EmptyTooLong     => Refuse(Idle);
        Starting, Recalled         => Go(Starting, &[StopServer]);
        Starting, ServerEnded      => Go(Ending, &[SendShutdown]);
        Starting, ShutdownAccepted => Refuse(Idle);

        Ready,    Healthy          => Go(Ready, &[SendHealth]);
        Ready,    Serving          => Refuse(Idle);
        Ready,    ReadyAccepted    => Refuse(Idle);
        Ready,    Allocated        => Go(Empty, &[StartEmptyTimer]);
        Ready,    Players          => Go(Ready, &[SendAllocate]);
        Ready,    NoPlayers        => Refuse(Idle);
        Ready,    CountChanged     => Go(Ready, &[SendCount]);
        Ready,    EmptyTooLong     => Refuse(Idle);
        Ready,    Recalled         => Go(Ready, &[StopServer]);
        Ready,    ServerEnded      => Go(Ending, &[SendShutdown]);
        Ready,    ShutdownAccepted => Refuse(Idle);

        Empty,    Healthy          => Go(Empty, &[SendHealth]);
        Empty,    Serving          => Refuse(Idle);
        Empty,    ReadyAccepted    => Refuse(Idle);
        Empty,    Allocated        => Refuse(Idle);
        Empty,    Players          => Go(Occupied, &[]);
        Empty,    NoPlayers        => Refuse(Idle);
        Empty,    CountChanged     => Go(Empty, &[SendCount]);
        Empty,    EmptyTooLong     => Go(Empty, &[StopServer]);
        Empty,    Recalled         => Go(Empty, &[StopServer]);
        Empty,    ServerEnded      => Go(Ending, &[SendShutdown]);
        Empty,    ShutdownAccepted => Refuse(Idle);

        Occupied, Healthy          => Go(Occupied, &[SendHealth]);
        Occupied, Serving          => Refuse(Idle);
        Occupied, ReadyAccepted    => Refuse(Idle);
        Occupied, Allocated        => Refuse(Idle);
        Occupied, Players          => Refuse(Idle);
        Occupied, NoPlayers        => Go(Empty, &[StartEmptyTimer]);
        Occupied, CountChanged     => Go(Occupied, &[SendCount]);
        Occupied, EmptyTooLong     => Refuse(Idle);
        Occupied, Recalled         => Go(Occupied, &[StopServer]);
        Occupied, ServerEnded      => Go(Ending, &[SendShutdown]);
        Occupied, ShutdownAccepted => Refuse(Idle);

        Ending,   Healthy          => Refuse(Over);
        Ending,   Serving          => Refuse(Over);
        Ending,   ReadyAccepted    => Refuse(Over);
        Ending,   Allocated        => Refuse(Over);
        Ending,   Players          => Refuse(Over);
        Ending,   NoPlayers        => Refuse(Over);
        Ending,   CountChanged     => Refuse(Over);
        Ending,   EmptyTooLong     => Refuse(Over);
        Ending,   Recalled         => Refuse(Over);
        Ending,   ServerEnded      => Go(Ending, &[SendShutdown]);
        Ending,   ShutdownAccepted => Go(Ended, &[]);

        Ended,    Healthy          => Refuse(Over);
        Ended,    Serving          => Refuse(Over);
        Ended,    ReadyAccepted    => Refuse(Over);
        Ended,    Allocated        => Refuse(Over);
        Ended,    Players          => Refuse(Over);
        Ended,    NoPlayers        => Refuse(Over);
        Ended,    CountChanged     => Refuse(Over);
        Ended,    EmptyTooLong     => Refuse(Over);
        Ended,    Recalled         => Refuse(Over);
        Ended,    ServerEnded      => Refuse(Over);
        Ended,    ShutdownAccepted => Refuse(Over);
    }
};

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::AgonesEffect::*;
    use super::AgonesEvent::*;
    use super::*;
    use crate::machine::Machine;

    /// What has been seen on the way to a state, as someone who has not read the table would note it.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    struct History {
        is_allocated: bool,
        /// The timer has been started, and no player has been seen since.
        is_timing: bool,
        has_ended: bool,
        is_released: bool,
    }

    #[test]
    fn no_order_of_events_breaks_a_promise_to_agones_or_to_players() {
        let events: HashSet<_> = AGONES_TABLE.iter().map(|row| row.event).collect();
        let mut seen = HashSet::from([(AgonesState::Starting, History::default())]);
        let mut pending: Vec<_> = seen.iter().copied().collect();
        while let Some((state, before)) = pending.pop() {
            for &event in &events {
                let mut machine = Machine::new(AGONES_TABLE, state);
                let effects = machine.fire(event).unwrap_or_default();
                let does = |effect| effects.contains(&effect);
                let place = format!("{state:?}, {event:?}");
                assert!(!does(SendReady) || event == Serving && !before.is_allocated, "{place}");
                assert!(!does(SendAllocate) || event == Players && !before.is_allocated, "{place}");
                assert_eq!(does(SendHealth), event == Healthy && !before.has_ended, "{place}");
                assert_eq!(does(SendShutdown), event == ServerEnded && !before.is_released, "{place}");
                let is_unwanted = event == Recalled || event == EmptyTooLong && before.is_allocated && before.is_timing;
                assert_eq!(does(StopServer), is_unwanted && !before.has_ended, "{place}");
                assert!(!does(StartEmptyTimer) || !before.is_timing, "{place}");
                let after = History {
                    is_allocated: before.is_allocated || event == Allocated,
                    is_timing: does(StartEmptyTimer) || before.is_timing && event != Players,
                    has_ended: before.has_ended || event == ServerEnded,
                    is_released: before.is_released || before.has_ended && event == ShutdownAccepted,
                };
                assert!(event != NoPlayers || !after.is_allocated || after.has_ended || after.is_timing, "{place}");
                if seen.insert((machine.state(), after)) {
                    pending.push((machine.state(), after));
                }
            }
        }
        let states: HashSet<_> = seen.iter().map(|(state, _)| state).collect();
        assert_eq!(states.len() * events.len(), AGONES_TABLE.len(), "every row is reached");
    }
}
