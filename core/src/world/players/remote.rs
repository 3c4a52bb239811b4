//! Players across a network: holding a pawn whose input is late, and a client's copy of the server's players.

use serde::{Deserialize, Serialize};

use super::table::{PlayerRefusal, PlayerState};
use super::{Join, Player, PlayerError, PlayerId, steering};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Flyer, Walker};
use crate::level::scene::EntityRef;
use crate::world::RuntimeWorld;
use crate::world::input::Input;

/// What every client knows of a player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerSummary {
    name: String,
    pawn: Option<EntityUuid>,
    is_ejected: bool,
    views_pawn: bool,
}

impl RuntimeWorld {
    /// Keeps a player's pawn where it is for the next step. Its client has predicted one move for each input, so a
    /// move without one would have to be corrected.
    pub(crate) fn hold_pawn(&mut self, player: PlayerId) -> Result<(), PlayerError> {
        self.player(player).ok_or(PlayerRefusal::NotJoined)?;
        let slot = self.steered_pawn(player).map(EntityRef::slot);
        self.players.held.extend(slot);
        Ok(())
    }

    /// The pawn that the engine moves by this player's input, which is the one that its client can predict.
    pub(crate) fn steered_pawn(&self, player: PlayerId) -> Option<EntityRef<'_>> {
        let player = self.player(player).filter(|player| player.state == PlayerState::Possessing)?;
        self.entity(player.pawn?).filter(|pawn| pawn.get::<Walker>().is_some() || pawn.get::<Flyer>().is_some())
    }

    pub(crate) fn summary_of(&self, player: &Player) -> PlayerSummary {
        PlayerSummary {
            name: player.join.name.clone(),
            pawn: player.pawn,
            is_ejected: player.is_ejected(),
            views_pawn: self.wants_pawn_view(&player.join),
        }
    }

    /// Makes these the players of a client's world, in the order of their ids. A pawn that has not arrived is left out.
    pub(crate) fn set_remote_players<'a>(&mut self, players: impl Iterator<Item = (PlayerId, &'a PlayerSummary)>) {
        let remote = |(id, summary): (PlayerId, &PlayerSummary)| {
            let pawn = summary.pawn.filter(|&pawn| self.entity(pawn).is_some());
            let join = Join { pawn_view: Some(summary.views_pawn), ..Join::default().name(&summary.name) };
            let fresh = Player::new(id, 0, PlayerState::with_pawn(pawn.is_some(), summary.is_ejected), join);
            let input = self.player(id).map(|known| known.input.clone()).unwrap_or_default();
            Player { pawn, previous_input: input.clone(), input, ..fresh }
        };
        self.players.joined = players.map(remote).collect();
    }

    /// In a client's world, steers and moves one pawn as the server's step will.
    pub(crate) fn predict(&mut self, player: PlayerId, pawn: EntityUuid, previous_input: &Input, input: &Input) {
        let Some(index) = self.players.index_of(player) else { return };
        self.players.joined[index].previous_input.clone_from(previous_input);
        self.players.joined[index].input.clone_from(input);
        steering::steer(self, index, pawn);
        self.move_predicted_pawn(pawn);
    }
}
