//! The player's table, and players in a real world, against the player model.

mod party;
mod stage;

use jarvig_core::internal::machine::{Outcome, Row};
use jarvig_core::internal::player::{PLAYER_TABLE, PlayerCause, PlayerEffect, PlayerRefusal, PlayerRow, PlayerState};
use jarvig_spec::Step;
use jarvig_spec::player::{Event, Player, Role, State, decide};

use crate::harness::mutation::{Census, assert_every_row_matters};
use crate::harness::sequences::assert_long_sequences_conform;
use crate::harness::{Subject, Verdict, assert_conforms, every_edge, require};
use stage::Stage;

#[test]
fn the_table_is_what_the_rules_give() {
    let written = PLAYER_TABLE.iter().map(|row| {
        let outcome = match row.outcome {
            Outcome::Go(next, effects) => Ok((next, effects)),
            Outcome::Refuse(refusal) => Err(refusal),
        };
        format!("{:?}, {:?} => {outcome:?}", row.state, row.event)
    });
    let pairs = Role::ALL.into_iter().flat_map(|role| Event::ALL.map(|event| (role, event)));
    let specified = pairs.map(|(role, event)| format!("{role:?}, {event:?} => {:?}", decide(role, event, None)));
    assert_eq!(written.len(), Role::ALL.len() * Event::ALL.len());
    written.zip(specified).for_each(|(written, specified)| assert_eq!(written, specified));
}

#[test]
fn every_edge_conforms() {
    assert_conforms(&every_edge::<Solo>(Player), PLAYER_TABLE);
}

#[test]
fn long_sequences_of_three_players_conform() {
    assert_long_sequences_conform::<party::Together>();
}

#[test]
fn every_row_matters() {
    use {PlayerCause::*, PlayerEffect::*, PlayerState::*};
    let mut trials = every_edge::<Solo>(Player);
    // A view is read through a shared reference, so no caller can see its row's next state.
    trials.push(Box::new(|table| {
        let mut views = table.iter().filter(|row| matches!(row.event, ViewWithPawnCamera | ViewWithoutPawnCamera));
        let moves = |row: &PlayerRow| matches!(row.outcome, Outcome::Go(next, _) if next != row.state);
        require(!views.any(moves), "a view changes the state")
    }));
    let unreachable = |state, event| match (state, event) {
        // Each join makes a new player.
        (Spectating | Possessing | Ejected, Join) => Some(PlayerRefusal::AlreadyJoined),
        // The world raises these itself, and only for the players and pawns that it has.
        (Absent, PawnDestroyed | Step | ViewWithPawnCamera | ViewWithoutPawnCamera) => Some(PlayerRefusal::NotJoined),
        (Spectating, PawnDestroyed) => Some(PlayerRefusal::NoPawn),
        _ => None,
    };
    // Forgetting a pawn does not show when another takes its place, or when the player goes too.
    let harmless = [
        Row { state: Possessing, event: Possess, outcome: Outcome::Go(Possessing, &[HaltPawn, TakePawn][..]) },
        Row { state: Ejected, event: Possess, outcome: Outcome::Go(Possessing, &[TakePawn]) },
        Row {
            state: Possessing,
            event: Leave,
            outcome: Outcome::Go(Absent, &[HaltPawn, DestroyOwnPawn, AnnounceLeave]),
        },
        Row { state: Ejected, event: Leave, outcome: Outcome::Go(Absent, &[DestroyOwnPawn, AnnounceLeave]) },
    ];
    // A spectator has no pawn, and so no pawn's Camera. This row goes, so only the rules can vouch for it.
    trials.push(Box::new(|table| {
        let row =
            Row { state: Spectating, event: ViewWithPawnCamera, outcome: Outcome::Go(Spectating, &[ViewLevel][..]) };
        require(table.contains(&row), "a spectator does not see the level")
    }));
    let census = assert_every_row_matters(PLAYER_TABLE, unreachable, &harmless, trials);
    assert_eq!(census, Census { reached: 36, unreachable: 8, mutants: 139 });
}

/// One player, alone in a world.
struct Solo(Stage);

impl Subject for Solo {
    type Model = Player;
    type Table = &'static [PlayerRow];
    const TABLE: Self::Table = PLAYER_TABLE;

    fn new(_: &State, table: Self::Table) -> Self {
        Self(Stage::new(1, table))
    }

    fn follow(&mut self, step: &Step<Player>) -> Verdict {
        self.0.act(0, step)?;
        self.0.compare(&[step.after])
    }
}
