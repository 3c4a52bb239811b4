//! Fires events at a player's table, and carries out the effects that its rows name.

use super::table::{PlayerCause, PlayerEffect, PlayerState};
use super::{Join, Player, PlayerError, PlayerEvent, PlayerId, steering};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::Walker;
use crate::limits;
use crate::world::RuntimeWorld;

/// A pawn has left the world when it is this far below both its start and everything that it could land on.
const FALL_BEFORE_RESPAWN_M: f64 = 50.0;

impl RuntimeWorld {
    pub(super) fn free_seat(&self) -> u32 {
        let mut seats: Vec<u32> = self.players().iter().map(|player| player.seat).collect();
        seats.sort_unstable();
        (0..).find(|seat| seats.binary_search(seat).is_err()).unwrap_or_default()
    }

    pub(super) fn join_as(&mut self, id: PlayerId, seat: u32, join: Join) -> Result<(), PlayerError> {
        if self.players().len() >= limits::PLAYERS {
            return Err(PlayerError::Full);
        }
        let (state, effects) = self.player_row(id, PlayerCause::Join)?;
        let mut player = Player::new(id, seat, state, join);
        // The pawn comes first, so that nobody has joined if it cannot be made.
        let pawn = self.make_pawn(&mut player)?;
        let index = self.players().partition_point(|other| other.id < id);
        self.players.joined.insert(index, player);
        self.players.last_id = self.players.last_id.max(id.0);
        self.carry_out(index, state, effects, None);
        pawn.map_or(Ok(()), |pawn| self.possess(id, pawn))
    }

    /// `new_pawn` is the entity for `TakePawn`.
    pub(super) fn fire_at_player(
        &mut self,
        id: PlayerId,
        cause: PlayerCause,
        new_pawn: Option<EntityUuid>,
    ) -> Result<(), PlayerError> {
        let (state, effects) = self.player_row(id, cause)?;
        if let Some(index) = self.players.index_of(id) {
            self.carry_out(index, state, effects, new_pawn);
        }
        Ok(())
    }

    fn carry_out(&mut self, index: usize, state: PlayerState, effects: &[PlayerEffect], new_pawn: Option<EntityUuid>) {
        self.players.joined[index].state = state;
        for effect in effects {
            let player = &mut self.players.joined[index];
            let Player { id, pawn, own_pawn, .. } = *player;
            match (effect, pawn) {
                (PlayerEffect::ForgetPawn, _) => player.pawn = None,
                (PlayerEffect::TakePawn, _) => player.pawn = new_pawn,
                (PlayerEffect::LatchInput, _) => {
                    player.previous_input = std::mem::replace(&mut player.input, player.next_input.clone());
                }
                (PlayerEffect::LatchNothing, _) => player.previous_input = std::mem::take(&mut player.input),
                (PlayerEffect::AnnounceJoin, _) => self.announce(PlayerEvent::Joined(id)),
                (PlayerEffect::AnnounceRespawn, _) => self.announce(PlayerEvent::Respawned(id)),
                (PlayerEffect::AnnounceLeave, _) => self.announce(PlayerEvent::Left(id)),
                (PlayerEffect::HaltPawn, Some(pawn)) => steering::halt(self, pawn),
                (PlayerEffect::SteerPawn, Some(pawn)) => steering::steer(self, index, pawn),
                (PlayerEffect::MoveToStart, Some(pawn)) => self.move_to_start(&self.players()[index].clone(), pawn),
                (PlayerEffect::DestroyOwnPawn, Some(pawn)) if own_pawn == Some(pawn) => {
                    // Forgotten first, so that its end is not taken for the game's doing.
                    player.pawn = None;
                    self.destroy(pawn).ok();
                }
                _ => {}
            }
        }
        if state == PlayerState::Absent {
            self.players.joined.remove(index);
        }
    }

    pub(super) fn announce(&mut self, event: PlayerEvent) {
        self.players.next_events.as_mut().unwrap_or(&mut self.players.events).push(event);
    }

    /// Latches each player's input and steers its pawn, unless this step has done so already.
    #[inline]
    pub(crate) fn begin_step(&mut self) {
        if self.players.next_events.is_none() {
            self.players.next_events = Some(Vec::new());
            if !self.players().is_empty() {
                self.fire_at_players(PlayerCause::Step, |_, _| true);
            }
        }
    }

    #[inline]
    pub(in crate::world) fn end_players_step(&mut self) {
        if !self.players().is_empty() {
            self.fire_at_players(PlayerCause::Respawn, Self::has_fallen_out);
        }
        self.players.held.clear();
        self.players.events = self.players.next_events.take().unwrap_or_default();
    }

    pub(in crate::world) fn forget_destroyed_pawns(&mut self) {
        let is_gone = |world: &Self, player: &Player| player.pawn.is_some_and(|pawn| world.entity(pawn).is_none());
        self.fire_at_players(PlayerCause::PawnDestroyed, is_gone);
    }

    #[inline(never)]
    fn fire_at_players(&mut self, cause: PlayerCause, applies: impl Fn(&Self, &Player) -> bool) {
        let mut index = 0;
        while let Some(player) = self.players().get(index) {
            if applies(self, player) {
                self.fire_at_player(player.id, cause, None).ok();
            }
            index += 1;
        }
    }

    fn has_fallen_out(&self, player: &Player) -> bool {
        let Some(pawn) = player.pawn.and_then(|pawn| self.entity(pawn)) else { return false };
        let height = pawn.pose().position.y + FALL_BEFORE_RESPAWN_M;
        pawn.get::<Walker>().is_some() && !self.has_ground_below(height) && height < self.start_of(player).position().y
    }
}
