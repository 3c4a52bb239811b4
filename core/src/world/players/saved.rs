//! Players in a saved game and in the state hash, and carrying them into the next world.

use super::table::PlayerState;
use super::{Join, Player, PlayerError, PlayerEvent, PlayerId};
use crate::content::project::DefaultPawn;
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules};
use crate::format::json::Json;
use crate::limits;
use crate::world::RuntimeWorld;
use crate::world::input::Input;

record! {
    /// A player in a saved game.
    pub struct SavedPlayer {
        /// Its number.
        id: u32 = 1;
        /// Which PlayerStart is its own.
        seat: u32 = 0;
        /// How it joined.
        join: Json = Json::Object(Vec::new());
        /// Its pawn.
        pawn: Option<EntityUuid> = None, key("pawn_uuid");
        /// The last pawn that the engine spawned for it.
        own_pawn: Option<EntityUuid> = None, key("own_pawn_uuid");
        /// Whether it has been ejected from its pawn.
        ejected: bool = false;
        /// Its actions in the last step.
        input: Json = Json::Object(Vec::new());
        /// Its actions in the next step.
        next_input: Json = Json::Object(Vec::new());
    }
}

impl Rules for SavedPlayer {
    fn check(&self, errors: &mut FieldErrors) {
        for (key, error) in [
            ("join", parsed::<Join>(&self.join).err()),
            ("input", parsed::<Input>(&self.input).err()),
            ("next_input", parsed::<Input>(&self.next_input).err()),
        ] {
            if let Some(error) = error {
                errors.add(key, format!("is not valid: {error}"));
            }
        }
    }
}

fn parsed<T: serde::de::DeserializeOwned>(json: &Json) -> serde_json::Result<T> {
    serde_json::from_value(json.to_value())
}

fn json_of(value: &impl serde::Serialize) -> Json {
    Json::from_value(&serde_json::to_value(value).unwrap_or_default()).unwrap_or(Json::Null)
}

impl Player {
    pub(in crate::world) fn to_saved(&self) -> SavedPlayer {
        SavedPlayer {
            id: self.id.0,
            seat: self.seat,
            join: json_of(&self.join),
            pawn: self.pawn,
            own_pawn: self.own_pawn,
            ejected: self.is_ejected(),
            input: json_of(&self.input),
            next_input: json_of(&self.next_input),
        }
    }

    /// Feeds all that a saved game keeps of it.
    pub(in crate::world) fn hash(&self, out: &mut impl std::hash::Hasher) {
        use std::hash::Hash;
        (self.id, self.seat, self.state, self.pawn, self.own_pawn, self.join.pawn, self.join.entity).hash(out);
        if let Some((position, rotation)) = self.join.eye {
            position.into_iter().chain(rotation).for_each(|number| (number + 0.0).to_bits().hash(out));
        }
        for input in [&self.input, &self.next_input] {
            input.iter().count().hash(out);
            input.iter().for_each(|(name, value)| (name, value.as_vector().to_array().map(f64::to_bits)).hash(out));
        }
    }
}

impl RuntimeWorld {
    /// The error is the reason why they do not fit. The entities must have been restored.
    pub(in crate::world) fn restore_players(&mut self, saved: &[SavedPlayer], last_id: u32) -> Result<(), String> {
        let ids = || saved.iter().map(|player| player.id);
        if saved.len() > limits::PLAYERS || !ids().is_sorted_by(|a, b| a < b) || ids().any(|id| id > last_id) {
            let rule = format!("at most {} players, in the order of their ids", limits::PLAYERS);
            return Err(format!("a saved game has {rule}, and none above `last_player_id`"));
        }
        self.players.last_id = last_id;
        for player in saved {
            // The level may have lost the pawn since.
            let pawn = player.pawn.filter(|&pawn| self.entity(pawn).is_some());
            let state = PlayerState::with_pawn(pawn.is_some(), player.ejected);
            let input: Input = parsed(&player.input).unwrap_or_default();
            self.players.joined.push(Player {
                id: PlayerId(player.id),
                seat: player.seat,
                state,
                join: parsed(&player.join).unwrap_or_default(),
                pawn,
                own_pawn: player.own_pawn,
                next_input: parsed(&player.next_input).unwrap_or_default(),
                previous_input: input.clone(),
                input,
            });
        }
        Ok(())
    }

    /// Makes the players of `old`, which this world replaces, the players of this one. Those of a saved game keep
    /// their pawns, by seat, since ids differ from one run to the next.
    pub(crate) fn take_players_of(&mut self, old: &Self) -> Result<(), PlayerError> {
        let heir = |saved: &Player| old.players().iter().find(|player| player.seat == saved.seat);
        let absent: Vec<PlayerId> = self.players().iter().filter(|it| heir(it).is_none()).map(Player::id).collect();
        absent.into_iter().try_for_each(|id| self.leave(id))?;
        let mut renumbered = Vec::new();
        for saved in &mut self.players.joined {
            let id = heir(saved).map_or(saved.id, Player::id);
            renumbered.extend((id != saved.id).then_some((saved.id, id)));
            saved.id = id;
            saved.join.name = heir(saved).map(|heir| heir.join.name.clone()).unwrap_or_default();
        }
        renumbered.iter().for_each(|&(saved, _)| self.announce(PlayerEvent::Left(saved)));
        renumbered.iter().for_each(|&(_, id)| self.announce(PlayerEvent::Joined(id)));
        self.players.joined.sort_unstable_by_key(Player::id);
        self.players.last_id = self.players.last_id.max(old.players.last_id);

        for player in old.players() {
            if let DefaultPawn::Entity(uuid) = old.pawn_wanted_by(&player.join) {
                self.players.earlier_pawn = old.authored_pawn(uuid).map(Box::new);
            }
            if self.player(player.id).is_none() {
                let eye = player.join.eye.filter(|_| self.level_uuid() == old.level_uuid());
                self.join_as(player.id, player.seat, Join { eye, ..player.join.clone() })?;
            }
            // Ejecting is the host's doing, so it is as the host left it. A spectator refuses both.
            if player.is_ejected() { self.eject(player.id) } else { self.return_to_pawn(player.id) }.ok();
            // What is held stays held, and is not pressed anew.
            if let Some(index) = self.players.index_of(player.id) {
                self.players.joined[index].input.clone_from(&player.input);
                self.players.joined[index].next_input.clone_from(&player.next_input);
            }
        }
        Ok(())
    }
}
