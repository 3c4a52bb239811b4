//! A dedicated server with a game of its own: a ball drops each second, and is taken away where it lands.
//!
//! `cargo run --example server -- samples/lighting-lab`

use std::process::ExitCode;

use jarvig_core::component::{Mesh, MeshRenderer, Transform};
use jarvig_core::glam::dvec3;
use jarvig_core::{EditError, Entity, EntityHandle, FIXED_STEP, Game, GameError, RuntimeWorld, STEPS_PER_SECOND};

#[derive(Default)]
struct Hail {
    /// Each ball, with its speed.
    falling: Vec<(EntityHandle, f64)>,
}

impl Hail {
    fn advance(&mut self, world: &mut RuntimeWorld) -> Result<(), EditError> {
        if world.tick().is_multiple_of(STEPS_PER_SECOND.into()) {
            let ball = Entity::new("Ball").with(Transform::at(dvec3(0.0, 10.0, 0.0)));
            self.falling.push((world.spawn(ball.with(MeshRenderer::new(Mesh::sphere(0.2))))?, 0.0));
        }
        let seconds = FIXED_STEP.as_secs_f64();
        for (ball, speed) in &mut self.falling {
            *speed += 9.81 * seconds;
            world.update(*ball, |it: &mut Transform| it.translation.y -= *speed * seconds)?;
            if world.entity(*ball).is_some_and(|it| it.pose().position.y <= 0.0) {
                tracing::info!(speed, "a ball landed");
                world.destroy(*ball)?;
            }
        }
        self.falling.retain(|&(ball, _)| world.entity(ball).is_some());
        Ok(())
    }
}

impl Game for Hail {
    fn start(&mut self, _: &mut RuntimeWorld) -> Result<(), GameError> {
        self.falling.clear();
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        if let Err(error) = self.advance(world) {
            tracing::error!(%error, "the step was cut short");
        }
    }
}

fn main() -> ExitCode {
    jarvig_core::server::main(Hail::default())
}
