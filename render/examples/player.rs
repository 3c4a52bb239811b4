//! A game with a window of its own: `Use`, which is F, throws a ball from wherever the player looks.
//!
//! `cargo run -p jarvig_render --example player -- samples/lighting-lab --pawn walk`

use std::process::ExitCode;

use jarvig_core::component::{Mesh, MeshRenderer, RigidBody, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::{EditError, Game, Pose, RuntimeWorld};
use jarvig_render::player::PlayerWindow;

const THROW_SPEED: f64 = 9.0;

struct Catch;

fn throw(world: &mut RuntimeWorld, eye: Pose) -> Result<(), EditError> {
    let ahead = eye.rotation * DVec3::NEG_Z;
    let mut body = RigidBody::default();
    body.velocity = ahead * THROW_SPEED;
    // A metre ahead is clear of the pawn.
    let ball = world.new_entity("Ball").with(Transform::at(eye.position + ahead));
    world.spawn(ball.with(MeshRenderer::new(Mesh::sphere(0.15))).with(body))?;
    Ok(())
}

impl Game for Catch {
    fn step(&mut self, world: &mut RuntimeWorld) {
        let throwers = world.players().iter().filter(|player| player.pressed("Use"));
        let views: Vec<_> = throwers.filter_map(|player| world.view(player.id())).collect();
        for view in views {
            if let Err(error) = throw(world, view.pose) {
                world.fail(error);
            }
        }
    }
}

fn main() -> ExitCode {
    PlayerWindow::new(Catch).name("catch").version("1.0.0").run()
}
