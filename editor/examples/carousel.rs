//! The editor with a game of its own. Press Play: every sphere hops, and all of them circle the level's origin.
//! The command palette then has the game's commands, `again` and `level PATH`.
//!
//! `cargo run -p jarvig_editor --example carousel -- samples/lighting-lab`

use std::process::ExitCode;

use jarvig_core::component::{Mesh, MeshRenderer};
use jarvig_core::glam::{DQuat, DVec3};
use jarvig_core::{EntityHandle, FIXED_STEP, Game, GameError, Pose, RuntimeWorld};

const RADIANS_PER_SECOND: f64 = 0.5;
const HOP_M: f64 = 0.6;

#[derive(Default)]
struct Carousel {
    riders: Vec<EntityHandle>,
}

impl Game for Carousel {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        let spheres = world.with::<MeshRenderer>().filter(|(_, renderer)| matches!(renderer.mesh, Mesh::Sphere(_)));
        self.riders = spheres.map(|(entity, _)| entity.handle()).collect();
        if self.riders.is_empty() {
            return Err("the carousel needs a sphere: Create > Sphere adds one".into());
        }
        tracing::info!("Spheres on the carousel: {}", self.riders.len());
        world.set_status("riders", self.riders.len());
        world.add_command("again", "starts this level again");
        world.add_command("level", "level PATH: changes to another level");
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        for command in world.take_commands() {
            match command.name.as_str() {
                "level" => world.request_level(command.arguments),
                _ => world.request_restart(),
            }
        }
        let step = FIXED_STEP.as_secs_f64();
        let now = world.tick() as f64 * step;
        let turn = DQuat::from_rotation_y(RADIANS_PER_SECOND * step);
        for (index, &rider) in self.riders.iter().enumerate() {
            // It moves on from wherever it is, so it can be dragged, or deleted, while the game runs.
            let Some(pose) = world.entity(rider).map(|entity| entity.pose()) else { continue };
            let height = |time: f64| HOP_M * (time * (2.0 + index as f64 % 5.0 * 0.2)).sin().abs();
            let position = turn * pose.position + DVec3::Y * (height(now + step) - height(now));
            if let Err(error) = world.set_pose(rider, Pose::new(position, turn * pose.rotation)) {
                tracing::warn!("{error}");
            }
        }
    }
}

fn main() -> ExitCode {
    jarvig_editor::Editor::new(Carousel::default()).name("carousel").version("1.0.0").run()
}
