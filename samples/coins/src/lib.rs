//! A runner follows a route that a designer laid out. It collects coins, throws a switch, waits for the door, and
//! leaves for the next level. In a level with no runner, the players collect the coins.

mod arena;
pub mod components;
pub mod effects;
pub mod messages;

use arena::Arena;
use components::{Coin, Door, Exit, Runner, Switch};
use jarvig_core::component::Transform;
use jarvig_core::{EntityHandle, EntityRef, FIXED_STEP, Game, GameError, Pose, RuntimeWorld};

/// A server and its players must agree on this.
pub const GAME_ID: &str = concat!("coins ", env!("CARGO_PKG_VERSION"));

const STEP_SECONDS: f64 = FIXED_STEP.as_secs_f64();

#[derive(Default)]
pub struct Coins {
    /// The score that the runner left the last level with.
    carried: u32,
    /// Set in a level that has no runner.
    arena: Option<Arena>,
}

impl Game for Coins {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        world.add_command("save", "saves the game under a name");
        world.add_command("restore", "goes back to a saved game");
        let carried = std::mem::take(&mut self.carried);
        let runner = world.with::<Runner>().next().map(|(entity, _)| entity.handle());
        self.arena = runner.is_none().then(Arena::default);
        if let Some(runner) = runner {
            world.update(runner, |runner: &mut Runner| runner.score += carried)?;
        }
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        let stepped = raise_doors(world).and_then(|()| match &mut self.arena {
            Some(arena) => arena.step(world),
            None => self.run(world),
        });
        if let Err(error) = stepped {
            world.fail(error);
        }
        for command in world.take_commands() {
            let slot = &command.arguments;
            let done = if command.name == "save" { world.save_game(slot) } else { world.request_saved_game(slot) };
            world.set_status("last_command", done.map_or_else(|problems| problems.to_string(), |()| "done".into()));
        }
    }
}

impl Coins {
    fn run(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        let (entity, runner) = world.with::<Runner>().next().ok_or("the runner is gone")?;
        let handle = entity.handle();
        let pose = entity.pose();
        let score = runner.score;
        let &next = runner.route.first().ok_or("the runner's route ends before an exit")?;
        let target = world.entity(next).ok_or("the runner's route leads to an entity that is gone")?;
        let goal = target.pose().position.with_y(pose.position.y);
        let is_blocked = target.get::<Door>().is_some_and(|door| door.rise > 0.0);
        let target = target.handle();
        let position = pose.position.move_towards(goal, runner.speed * STEP_SECONDS);

        world.set_status("score", score);
        if is_blocked && position.distance(goal) < 1.0 {
            return Ok(());
        }
        world.set_pose(handle, Pose { position, ..pose })?;
        if position == goal {
            world.update(handle, |runner: &mut Runner| _ = runner.route.remove(0))?;
            self.touch(world, handle, target)?;
        }
        Ok(())
    }

    fn touch(&mut self, world: &mut RuntimeWorld, runner: EntityHandle, target: EntityHandle) -> Result<(), GameError> {
        let Some(entity) = world.entity(target) else { return Ok(()) };
        if let Some(coin) = entity.get::<Coin>().cloned() {
            let value = coin.worth(world.rng());
            world.update(runner, |runner: &mut Runner| runner.score += value)?;
            world.destroy(target)?;
        } else if let Some(&Switch { door }) = entity.get() {
            world.update(door, |door: &mut Door| door.open = true)?;
        } else if let Some(Exit { next_level }) = entity.get().cloned() {
            if next_level.is_empty() {
                world.request_quit(0);
            } else {
                self.carried = world.with::<Runner>().map(|(_, runner)| runner.score).sum();
                world.request_level(next_level);
            }
        }
        Ok(())
    }
}

fn raise_doors(world: &mut RuntimeWorld) -> Result<(), GameError> {
    let raise = |_: EntityRef, door: &mut Door, transform: &mut Transform| {
        let lift = if door.open { door.rise.min(door.speed * STEP_SECONDS) } else { 0.0 };
        door.rise -= lift;
        transform.translation.y += lift;
    };
    Ok(world.update_each_pair(raise)?)
}
