//! Three players in one world. Each follows the model alone, and they share only the steps.

use jarvig_core::internal::player::{PLAYER_TABLE, PlayerRow};
use jarvig_spec::player::{Action, Answer, Fault, Player, State};
use jarvig_spec::{Claim, Invariant, Machine, Step};

use super::stage::Stage;
use crate::harness::sequences::Endless;
use crate::harness::{Subject, Verdict};

const PLAYERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Party;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    state: State,
    /// Whether it holds an action. That lasts through the others' steps, until it changes or the player leaves.
    held: bool,
}

impl Machine for Party {
    type State = [Member; PLAYERS];
    type Action = (usize, Action);
    type Answer = Answer;
    type Fault = Fault;

    fn initial(&self) -> Vec<Self::State> {
        Player.initial().into_iter().map(|state| [Member { state, held: false }; PLAYERS]).collect()
    }

    fn actions(&self, members: &Self::State) -> Vec<Self::Action> {
        let of = |seat: usize| Player.actions(&members[seat].state).into_iter().map(move |action| (seat, action));
        (0..PLAYERS).flat_map(of).collect()
    }

    fn apply(members: &mut Self::State, (seat, action): Self::Action, fault: Option<Fault>) -> Answer {
        let answer = Player::apply(&mut members[seat].state, action, fault);
        match action {
            Action::Leave => members[seat].held = false,
            Action::Step { held } => {
                members[seat].held = held && answer.is_ok();
                for (_, other) in members.iter_mut().enumerate().filter(|&(other, _)| other != seat) {
                    // An absent player refuses, and stays as it is.
                    Player::apply(&mut other.state, Action::Step { held: other.held }, fault).ok();
                }
            }
            _ => {}
        }
        answer
    }

    fn invariants() -> Vec<Invariant<Self>> {
        Vec::new()
    }

    fn witnesses() -> Vec<Claim<Self>> {
        Vec::new()
    }
}

pub struct Together(Stage);

impl Endless for Together {
    const MODEL: Party = Party;

    fn weight((_, action): (usize, Action)) -> usize {
        if matches!(action, Action::Join | Action::Step { held: true }) { 3 } else { 1 }
    }
}

impl Subject for Together {
    type Model = Party;
    type Table = &'static [PlayerRow];
    const TABLE: Self::Table = PLAYER_TABLE;

    fn new(_: &[Member; PLAYERS], table: Self::Table) -> Self {
        Self(Stage::new(PLAYERS, table))
    }

    fn follow(&mut self, step: &Step<Party>) -> Verdict {
        let (seat, action) = step.action;
        self.0.act(seat, &Step::take(&step.before[seat].state, action, None))?;
        self.0.compare(&step.after.map(|member| member.state))
    }
}
