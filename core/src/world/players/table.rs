//! A player's transition table: joining, possession and the view.

use crate::machine::{Row, table};

/// Where a player stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlayerState {
    /// Not in the world.
    Absent,
    /// Joined, with no pawn.
    Spectating,
    /// Steering a pawn.
    Possessing,
    /// It has a pawn, which is left standing.
    Ejected,
}

impl PlayerState {
    /// The state of a player that a saved game or a server describes.
    pub(super) fn with_pawn(has_pawn: bool, is_ejected: bool) -> Self {
        match (has_pawn, is_ejected) {
            (false, _) => Self::Spectating,
            (true, true) => Self::Ejected,
            (true, false) => Self::Possessing,
        }
    }
}

/// What happens to a player. This is the table's event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlayerCause {
    /// The host lets it in.
    Join,
    /// It is given an entity as its pawn.
    Possess,
    /// Its pawn is taken away, and stays in the world.
    Release,
    /// The host takes it out of its pawn for a while.
    Eject,
    /// It goes back to the pawn that it was ejected from.
    Return,
    /// Its pawn's entity is gone.
    PawnDestroyed,
    /// Its pawn fell out of the world, or the game asked.
    Respawn,
    /// A step begins.
    Step,
    /// The host asks for the view. The pawn's view was chosen, and the pawn has an enabled Camera.
    ViewWithPawnCamera,
    /// The host asks for the view, in any other case.
    ViewWithoutPawnCamera,
    /// The host removes it.
    Leave,
}

/// What the world does when a row names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlayerEffect {
    /// Clears what the pawn was last told to do.
    HaltPawn,
    /// Destroys the pawn, if the engine spawned it for this player.
    DestroyOwnPawn,
    /// It no longer has a pawn.
    ForgetPawn,
    /// The entity that it was given is its pawn.
    TakePawn,
    /// Puts the pawn at its start, at rest.
    MoveToStart,
    /// The step sees the input that the host last set.
    LatchInput,
    /// The step sees no action held.
    LatchNothing,
    /// Turns the pawn, and tells it where to go.
    SteerPawn,
    /// The view is the pawn's Camera.
    ViewPawn,
    /// The startup camera's rule decides.
    ViewLevel,
    /// Tells the game that it joined.
    AnnounceJoin,
    /// Tells the game that it respawned.
    AnnounceRespawn,
    /// Tells the game that it left.
    AnnounceLeave,
}

/// Why something cannot happen to a player now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum PlayerRefusal {
    /// No such player is in the world.
    #[error("the player has not joined")]
    NotJoined,
    /// The player is in the world already.
    #[error("the player has already joined")]
    AlreadyJoined,
    /// The player is a spectator.
    #[error("the player has no pawn")]
    NoPawn,
    /// The player has been ejected.
    #[error("the player is already ejected")]
    AlreadyEjected,
    /// The player is steering its pawn.
    #[error("the player is not ejected")]
    NotEjected,
}

/// One row of [`PLAYER_TABLE`].
pub type PlayerRow = Row<PlayerState, PlayerCause, PlayerEffect, PlayerRefusal>;

/// The outcome of every event in every state of a player.
pub const PLAYER_TABLE: &[PlayerRow] = {
    use {PlayerCause::*, PlayerEffect::*, PlayerRefusal::*, PlayerState::*};
    table! {
        Absent,     Join                  => Go(Spectating, &[AnnounceJoin]);
        Absent,     Possess               => Refuse(NotJoined);
        Absent,     Release               => Refuse(NotJoined);
        Absent,     Eject                 => Refuse(NotJoined);
        Absent,     Return                => Refuse(NotJoined);
        Absent,     PawnDestroyed         => Refuse(NotJoined);
        Absent,     Respawn               => Refuse(NotJoined);
        Absent,     Step                  => Refuse(NotJoined);
        Absent,     ViewWithPawnCamera    => Refuse(NotJoined);
        Absent,     ViewWithoutPawnCamera => Refuse(NotJoined);
        Absent,     Leave                 => Refuse(NotJoined);

        Spectating, Join                  => Refuse(AlreadyJoined);
        Spectating, Possess               => Go(Possessing, &[TakePawn]);
        Spectating, Release               => Refuse(NoPawn);
        Spectating, Eject                 => Refuse(NoPawn);
        Spectating, Return                => Refuse(NoPawn);
        Spectating, PawnDestroyed         => Refuse(NoPawn);
        Spectating, Respawn               => Refuse(NoPawn);
        Spectating, Step                  => Go(Spectating, &[LatchInput]);
        Spectating, ViewWithPawnCamera    => Go(Spectating, &[ViewLevel]);
        Spectating, ViewWithoutPawnCamera => Go(Spectating, &[ViewLevel]);
        Spectating, Leave                 => Go(Absent, &[AnnounceLeave]);

        Possessing, Join                  => Refuse(AlreadyJoined);
        Possessing, Possess               => Go(Possessing, &[HaltPawn, ForgetPawn, TakePawn]);
        Possessing, Release               => Go(Spectating, &[HaltPawn, ForgetPawn]);
        Possessing, Eject                 => Go(Ejected, &[HaltPawn]);
        Possessing, Return                => Refuse(NotEjected);
        Possessing, PawnDestroyed         => Go(Spectating, &[ForgetPawn]);
        Possessing, Respawn               => Go(Possessing, &[MoveToStart, AnnounceRespawn]);
        Possessing, Step                  => Go(Possessing, &[LatchInput, SteerPawn]);
        Possessing, ViewWithPawnCamera    => Go(Possessing, &[ViewPawn]);
        Possessing, ViewWithoutPawnCamera => Go(Possessing, &[ViewLevel]);
        Possessing, Leave                 => Go(Absent, &[HaltPawn, DestroyOwnPawn, ForgetPawn, AnnounceLeave]);

        Ejected,    Join                  => Refuse(AlreadyJoined);
        Ejected,    Possess               => Go(Possessing, &[ForgetPawn, TakePawn]);
        Ejected,    Release               => Go(Spectating, &[ForgetPawn]);
        Ejected,    Eject                 => Refuse(AlreadyEjected);
        Ejected,    Return                => Go(Possessing, &[]);
        Ejected,    PawnDestroyed         => Go(Spectating, &[ForgetPawn]);
        Ejected,    Respawn               => Go(Ejected, &[MoveToStart, AnnounceRespawn]);
        Ejected,    Step                  => Go(Ejected, &[LatchNothing]);
        Ejected,    ViewWithPawnCamera    => Go(Ejected, &[ViewLevel]);
        Ejected,    ViewWithoutPawnCamera => Go(Ejected, &[ViewLevel]);
        Ejected,    Leave                 => Go(Absent, &[DestroyOwnPawn, ForgetPawn, AnnounceLeave]);
    }
};
