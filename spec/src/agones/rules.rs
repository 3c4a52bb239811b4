//! What a server tells Agones, and when.

/// Where the server believes that it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// It has not been heard to say that it is ready.
    Starting,
    /// It waits to be allocated.
    Ready,
    /// It is allocated, with no player.
    Empty,
    /// It is allocated, with players.
    Occupied,
    /// It has ended, and has not been heard to say so.
    Ending,
    /// It has been heard.
    Ended,
}

impl Phase {
    /// Every phase.
    pub const ALL: [Self; 6] = [Self::Starting, Self::Ready, Self::Empty, Self::Occupied, Self::Ending, Self::Ended];
}

/// Something that is true of the server or the sidecar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The server is healthy.
    Healthy,
    /// It is healthy, takes players, and has heard from the sidecar.
    Serving,
    /// The sidecar has taken its word that it is ready.
    ReadyAccepted,
    /// The sidecar has it as allocated.
    Allocated,
    /// It has a player.
    Players,
    /// It has none.
    NoPlayers,
    /// The sidecar has another number of players.
    CountChanged,
    /// The time that it may stay empty has passed.
    EmptyTooLong,
    /// The sidecar has it as shut down.
    Recalled,
    /// It has ended.
    ServerEnded,
    /// The sidecar has taken its word for that.
    ShutdownAccepted,
}

impl Event {
    /// Every event.
    pub const ALL: [Self; 11] = [
        Self::Healthy,
        Self::Serving,
        Self::ReadyAccepted,
        Self::Allocated,
        Self::Players,
        Self::NoPlayers,
        Self::CountChanged,
        Self::EmptyTooLong,
        Self::Recalled,
        Self::ServerEnded,
        Self::ShutdownAccepted,
    ];
}

/// What the server does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Say that it is healthy.
    SendHealth,
    /// Say that it is ready.
    SendReady,
    /// Allocate itself.
    SendAllocate,
    /// Give the number of players.
    SendCount,
    /// Say that it has ended.
    SendShutdown,
    /// Begin to count how long it is empty.
    StartEmptyTimer,
    /// End.
    StopServer,
}

/// Why nothing is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    /// Nothing is called for.
    Idle,
    /// The server has ended.
    Over,
}

/// A mistake that can be planted in the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// A container that restarts while allocated does not notice.
    AllocationIsMissedAtStart,
    /// Health is sent whether or not the server is healthy.
    HealthIsAssumed,
    /// A server with players stays merely ready.
    NoSelfAllocation,
    /// The number of players is never given.
    CountIsNotSent,
    /// The time before the first player does not count.
    NoTimerAtAllocation,
    /// The timer is not started again when the last player leaves.
    NoTimerAtLastLeave,
    /// A server that is only ready ends when the time has passed.
    UnallocatedServerEnds,
    /// A shutdown that failed is not tried again.
    ShutdownIsSaidOnce,
}

/// The next phase with its effect, or why nothing is done.
pub type Decision = Result<(Phase, Vec<Effect>), Refusal>;

/// What `event` does in `phase`.
pub fn decide(phase: Phase, event: Event, fault: Option<Fault>) -> Decision {
    use {Effect::*, Event::*, Phase::*};
    let unless = |planted, effect| if fault == Some(planted) { Vec::new() } else { vec![effect] };
    Ok(match (phase, event) {
        (Ending, ShutdownAccepted) => (Ended, Vec::new()),
        (Ending, ServerEnded) => (Ending, unless(Fault::ShutdownIsSaidOnce, SendShutdown)),
        (Ending | Ended, _) => return Err(Refusal::Over),
        (_, ServerEnded) => (Ending, vec![SendShutdown]),
        (_, Healthy) => (phase, vec![SendHealth]),
        (_, CountChanged) => (phase, unless(Fault::CountIsNotSent, SendCount)),
        (_, Recalled) | (Empty, EmptyTooLong) => (phase, vec![StopServer]),
        (Starting, Serving) => (phase, vec![SendReady]),
        (Starting, ReadyAccepted) => (Ready, Vec::new()),
        (Starting, Allocated) if fault == Some(Fault::AllocationIsMissedAtStart) => return Err(Refusal::Idle),
        (Starting | Ready, Allocated) => (Empty, unless(Fault::NoTimerAtAllocation, StartEmptyTimer)),
        (Ready, Players) => (phase, unless(Fault::NoSelfAllocation, SendAllocate)),
        (Ready, NoPlayers) if fault == Some(Fault::UnallocatedServerEnds) => (Empty, vec![StartEmptyTimer]),
        (Empty, Players) => (Occupied, Vec::new()),
        (Occupied, NoPlayers) => (Empty, unless(Fault::NoTimerAtLastLeave, StartEmptyTimer)),
        _ => return Err(Refusal::Idle),
    })
}
