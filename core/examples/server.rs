//! A dedicated server with a game of its own: a ball drops each second, and is taken away where it lands.
//!
//! `cargo run --example server -- samples/lighting-lab`, and then type `help`.

use std::process::ExitCode;

use jarvig_core::component::{Mesh, MeshRenderer, Transform};
use jarvig_core::glam::dvec3;
use jarvig_core::server::Server;
use jarvig_core::{EditError, EntityHandle, FIXED_STEP, Game, GameCommand, GameError, RuntimeWorld, STEPS_PER_SECOND};

#[derive(Default)]
pub struct Hail {
    /// Each ball, with its speed.
    falling: Vec<(EntityHandle, f64)>,
    /// How many have landed, in all worlds.
    landed: u64,
}

impl Hail {
    fn drop_ball(&mut self, world: &mut RuntimeWorld) -> Result<(), EditError> {
        // The place and the UUID both come from the world's seed, so `--replay` works.
        let place = dvec3(world.rng().number(-3.0..3.0), 10.0, world.rng().number(-3.0..3.0));
        let ball = world.new_entity("Ball").with(Transform::at(place));
        self.falling.push((world.spawn(ball.with(MeshRenderer::new(Mesh::sphere(0.2))))?, 0.0));
        Ok(())
    }

    fn obey(&mut self, command: &GameCommand, world: &mut RuntimeWorld) -> Result<(), EditError> {
        match (command.name.as_str(), command.arguments.parse::<u8>()) {
            ("drop", Ok(count)) => (0..count).try_for_each(|_| self.drop_ball(world))?,
            ("finish", Ok(status)) => world.request_quit(status),
            ("level", _) => world.request_level(&command.arguments),
            ("again", _) => world.request_restart(),
            (name, _) => tracing::warn!("`{name}` needs a number from 0 to 255"),
        }
        Ok(())
    }

    fn advance(&mut self, world: &mut RuntimeWorld) -> Result<(), EditError> {
        for command in world.take_commands() {
            self.obey(&command, world)?;
        }
        if world.tick().is_multiple_of(STEPS_PER_SECOND.into()) {
            self.drop_ball(world)?;
        }
        let seconds = FIXED_STEP.as_secs_f64();
        for (ball, speed) in &mut self.falling {
            *speed += 9.81 * seconds;
            world.update(*ball, |it: &mut Transform| it.translation.y -= *speed * seconds)?;
            if world.entity(*ball).is_some_and(|it| it.pose().position.y <= 0.0) {
                tracing::info!(speed, "a ball landed");
                self.landed += 1;
                world.destroy(*ball)?;
            }
        }
        self.falling.retain(|&(ball, _)| world.entity(ball).is_some());
        world.set_status("falling", self.falling.len());
        world.set_status("landed", self.landed);
        Ok(())
    }
}

impl Game for Hail {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        self.falling.clear();
        world.add_command("drop", "drop N: drops N more balls");
        world.add_command("again", "starts this level again");
        world.add_command("level", "level PATH: changes to another level of the project");
        world.add_command("finish", "finish N: exits with status N");
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        if let Err(error) = self.advance(world) {
            world.fail(error);
        }
    }
}

pub fn server() -> Server<Hail> {
    Server::new(Hail::default()).name("hail-server").version("1.2.0")
}

fn main() -> ExitCode {
    server().run()
}
