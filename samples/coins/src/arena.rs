//! The rules of a level that has no runner: the players race for its coins, and it begins again once all are gone.

use jarvig_core::glam::DVec3;
use jarvig_core::{EntityUuid, GameError, Player, RuntimeWorld, STEPS_PER_SECOND};

use crate::components::{Coin, Purse};
use crate::messages::{Collected, Mark, Marked};

/// How far a player can mark a place.
pub const MARK_RANGE_M: f64 = 30.0;
/// How near a coin must come to the middle of a pawn.
const REACH_M: f64 = 1.0;
const STEPS_BETWEEN_ROUNDS: u32 = 4 * STEPS_PER_SECOND;

#[derive(Default)]
pub struct Arena {
    steps_without_coins: u32,
}

impl Arena {
    pub fn step(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        let pawns: Vec<EntityUuid> = world.players().iter().filter_map(Player::pawn).collect();
        for pawn in pawns {
            collect(world, pawn)?;
        }
        pass_on_marks(world)?;

        let coins_left = world.with::<Coin>().count();
        world.set_status("coins_left", coins_left);
        self.steps_without_coins += u32::from(coins_left == 0);
        if self.steps_without_coins == STEPS_BETWEEN_ROUNDS {
            world.request_restart();
        }
        Ok(())
    }
}

fn collect(world: &mut RuntimeWorld, pawn: EntityUuid) -> Result<(), GameError> {
    let Some(entity) = world.entity(pawn) else { return Ok(()) };
    let middle = entity.pose().position + DVec3::Y;
    let score = entity.get::<Purse>().map_or(0, |purse| purse.score);
    let in_reach = world.with::<Coin>().find(|(coin, _)| coin.pose().position.distance(middle) < REACH_M);
    let Some((handle, at, coin)) = in_reach.map(|(it, coin)| (it.handle(), it.pose().position, coin.clone())) else {
        return Ok(());
    };
    let score = score + coin.worth(world.rng());
    world.insert(pawn, Purse { score })?;
    world.destroy(handle)?;
    Ok(world.broadcast(&Collected { at })?)
}

/// A player's message is only a wish, so the game checks it.
fn pass_on_marks(world: &mut RuntimeWorld) -> Result<(), GameError> {
    let mut marks: Vec<_> = world.messages::<Mark>().collect();
    marks.sort_by_key(|&(player, _)| player);
    marks.dedup_by_key(|&mut (player, _)| player);
    for (player, Mark { at }) in marks {
        if world.view(player).is_some_and(|view| view.pose.position.distance(at) <= MARK_RANGE_M) {
            world.broadcast(&Marked { by: player.0, at })?;
        }
    }
    Ok(())
}
