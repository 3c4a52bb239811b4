//! What each event does to a player in each role.

/// What a player is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It has not joined, or has left.
    Absent,
    /// It has joined, and has no pawn.
    Spectating,
    /// It steers a pawn.
    Possessing,
    /// It has a pawn, which is left standing.
    Ejected,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 4] = [Self::Absent, Self::Spectating, Self::Possessing, Self::Ejected];

    /// Whether a player in this role has a pawn.
    pub fn has_pawn(self) -> bool {
        matches!(self, Self::Possessing | Self::Ejected)
    }
}

/// What can happen to a player. See [`Action`](super::Action).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is an action's, and is described there")]
pub enum Event {
    Join,
    Possess,
    Release,
    Eject,
    Return,
    PawnDestroyed,
    Respawn,
    Step,
    ViewWithPawnCamera,
    ViewWithoutPawnCamera,
    Leave,
}

impl Event {
    /// Every event.
    pub const ALL: [Self; 11] = [
        Self::Join,
        Self::Possess,
        Self::Release,
        Self::Eject,
        Self::Return,
        Self::PawnDestroyed,
        Self::Respawn,
        Self::Step,
        Self::ViewWithPawnCamera,
        Self::ViewWithoutPawnCamera,
        Self::Leave,
    ];
}

/// What the engine must then do. Several are done in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Tell the pawn to stand still.
    HaltPawn,
    /// Destroy the pawn, if it is the last that the engine spawned for this player.
    DestroyOwnPawn,
    /// Have no pawn.
    ForgetPawn,
    /// Have the entity that was given as the pawn.
    TakePawn,
    /// Put the pawn at its start.
    MoveToStart,
    /// Let this step see what the player holds.
    LatchInput,
    /// Let this step see no action held.
    LatchNothing,
    /// Give the pawn what this step sees.
    SteerPawn,
    /// Look through the pawn's Camera.
    ViewPawn,
    /// Let the startup camera's own rule decide.
    ViewLevel,
    /// Tell the game that the player joined.
    AnnounceJoin,
    /// Tell the game that the player respawned.
    AnnounceRespawn,
    /// Tell the game that the player left.
    AnnounceLeave,
}

/// Why nothing was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Refusal {
    NotJoined,
    AlreadyJoined,
    NoPawn,
    AlreadyEjected,
    NotEjected,
}

/// Mistakes that the invariants must notice. Each does what its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Fault {
    AbsentPlayerPossesses,
    JoinsTwice,
    SpectatorEjects,
    PossessStaysEjected,
    DestroyedPawnIsKept,
    EjectForgetsThePawn,
    NoHaltAtEject,
    NoHaltAtPossess,
    NoHaltAtLeave,
    StandingPawnIsHalted,
    AnyPawnIsDestroyed,
    ReleaseDestroys,
    OwnPawnOutlivesItsPlayer,
    SpectatorIsNotHeard,
    EjectedPlayerIsHeard,
    SteersBeforeLatching,
    EjectedPlayerSeesThroughPawn,
    RespawnReturns,
    SilentLeave,
}

/// The next role and its effects, or the refusal. With no `fault`, this is the specification.
pub fn decide(role: Role, event: Event, fault: Option<Fault>) -> Result<(Role, Vec<Effect>), Refusal> {
    if let Some(refusal) = refusal(role, event, fault) {
        return Err(refusal);
    }
    Ok((next_role(role, event, fault), effects(role, event, fault)))
}

fn refusal(role: Role, event: Event, fault: Option<Fault>) -> Option<Refusal> {
    use Event::*;
    match (role, event) {
        (Role::Absent, Possess) if fault == Some(Fault::AbsentPlayerPossesses) => None,
        (_, Join) if fault == Some(Fault::JoinsTwice) => None,
        (Role::Spectating, Eject) if fault == Some(Fault::SpectatorEjects) => None,

        (Role::Absent, Join) => None,
        (Role::Absent, _) => Some(Refusal::NotJoined),
        (_, Join) => Some(Refusal::AlreadyJoined),
        (Role::Spectating, Release | Eject | Return | PawnDestroyed | Respawn) => Some(Refusal::NoPawn),
        (Role::Ejected, Eject) => Some(Refusal::AlreadyEjected),
        (Role::Possessing, Return) => Some(Refusal::NotEjected),
        _ => None,
    }
}

fn next_role(role: Role, event: Event, fault: Option<Fault>) -> Role {
    use Event::*;
    match event {
        Possess if role == Role::Ejected && fault == Some(Fault::PossessStaysEjected) => role,
        PawnDestroyed if fault == Some(Fault::DestroyedPawnIsKept) => role,
        Respawn if fault == Some(Fault::RespawnReturns) => Role::Possessing,

        Join | Release | PawnDestroyed => Role::Spectating,
        Possess | Return => Role::Possessing,
        Eject => Role::Ejected,
        Leave => Role::Absent,
        Respawn | Step | ViewWithPawnCamera | ViewWithoutPawnCamera => role,
    }
}

fn effects(role: Role, event: Event, fault: Option<Fault>) -> Vec<Effect> {
    use {Effect::*, Event::*};
    let steers = role == Role::Possessing;
    let sees_pawn = event == ViewWithPawnCamera && steers;
    let due = [
        (HaltPawn, steers && matches!(event, Possess | Release | Eject | Leave)),
        (DestroyOwnPawn, role.has_pawn() && event == Leave),
        (ForgetPawn, role.has_pawn() && matches!(event, Possess | Release | PawnDestroyed | Leave)),
        (TakePawn, event == Possess),
        (MoveToStart, event == Respawn),
        (LatchInput, event == Step && role != Role::Ejected),
        (LatchNothing, event == Step && role == Role::Ejected),
        (SteerPawn, event == Step && steers),
        (ViewPawn, sees_pawn),
        (ViewLevel, matches!(event, ViewWithPawnCamera | ViewWithoutPawnCamera) && !sees_pawn),
        (AnnounceJoin, event == Join),
        (AnnounceRespawn, event == Respawn),
        (AnnounceLeave, event == Leave),
    ];
    let effects = due.into_iter().filter_map(|(effect, is_due)| is_due.then_some(effect)).collect();
    match fault {
        Some(fault) => with_fault(effects, role, event, fault),
        None => effects,
    }
}

fn with_fault(mut effects: Vec<Effect>, role: Role, event: Event, fault: Fault) -> Vec<Effect> {
    use {Effect::*, Event::*, Fault::*};
    match (fault, role, event) {
        (NoHaltAtEject, _, Eject) | (NoHaltAtPossess, _, Possess) | (NoHaltAtLeave, _, Leave) => {
            effects.retain(|&it| it != HaltPawn)
        }
        (StandingPawnIsHalted, Role::Ejected, Release) => effects.insert(0, HaltPawn),
        (DestroyedPawnIsKept, _, PawnDestroyed) | (SpectatorIsNotHeard, Role::Spectating, Step) => effects.clear(),
        (EjectForgetsThePawn, _, Eject) => effects.push(ForgetPawn),
        (ReleaseDestroys, _, Release) => effects.insert(0, DestroyOwnPawn),
        (OwnPawnOutlivesItsPlayer, Role::Ejected, Leave) => effects.retain(|&it| it != DestroyOwnPawn),
        (EjectedPlayerIsHeard, Role::Ejected, Step) => effects = vec![LatchInput],
        (SteersBeforeLatching, _, Step) => effects.reverse(),
        (EjectedPlayerSeesThroughPawn, Role::Ejected, ViewWithPawnCamera) => effects = vec![ViewPawn],
        (SilentLeave, _, Leave) => effects.retain(|&it| it != AnnounceLeave),
        _ => {}
    }
    effects
}
