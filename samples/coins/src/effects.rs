//! What each player's window adds to the world: scores, sparks and markers. None of it is the server's business.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use jarvig_core::component::{Material, Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Entity, GameError, PlayerFrame, Ray};

use crate::arena::MARK_RANGE_M;
use crate::components::Purse;
use crate::messages::{Collected, Mark, Marked};

const BURST_SECONDS: f64 = 0.8;
const MARKER_SECONDS: f64 = 6.0;
const SPARKS: u32 = 10;
const GOLD: [f32; 3] = [1.0, 0.62, 0.12];
const MINT: [f32; 3] = [0.1, 0.9, 0.5];

#[derive(Default)]
pub struct Effects {
    seconds: f64,
    /// Where each began and when, by a number that serves as its key.
    bursts: BTreeMap<u32, (DVec3, f64)>,
    bursts_begun: u32,
    /// The same for each player's latest mark.
    markers: BTreeMap<u32, (DVec3, f64)>,
}

impl Effects {
    /// The game's hook.
    pub fn present(&mut self, frame: &mut PlayerFrame) -> Result<(), GameError> {
        if frame.is_new_world() {
            *self = Self::default();
        }
        self.seconds += frame.elapsed().as_secs_f64();
        if frame.pressed("Use") {
            mark(frame)?;
        }
        for Collected { at } in frame.messages() {
            self.bursts_begun += 1;
            self.bursts.insert(self.bursts_begun, (at, self.seconds));
        }
        self.markers.extend(frame.messages().map(|Marked { by, at }| (by, (at, self.seconds))));
        self.bursts.retain(|_, (_, began)| self.seconds - *began < BURST_SECONDS);
        self.markers.retain(|_, (_, began)| self.seconds - *began < MARKER_SECONDS);

        self.show_bursts(frame)?;
        self.show_markers(frame)?;
        show_scores(frame)
    }

    fn show_bursts(&self, frame: &mut PlayerFrame) -> Result<(), GameError> {
        for (&burst, &(at, began)) in &self.bursts {
            let age = self.seconds - began;
            for spark in 0..SPARKS {
                let velocity =
                    DQuat::from_rotation_y(TAU * f64::from(spark) / f64::from(SPARKS)) * dvec3(1.2, 3.5, 0.0);
                let position = at + velocity * age - DVec3::Y * 4.9 * age * age;
                let size = DVec3::splat(1.05 - age / BURST_SECONDS);
                let transform = Transform::at(position).scaled(size);
                frame.show(("spark", burst, spark), glowing(Mesh::sphere(0.05), GOLD).with(transform))?;
            }
        }
        Ok(())
    }

    fn show_markers(&self, frame: &mut PlayerFrame) -> Result<(), GameError> {
        for (&player, &(at, began)) in &self.markers {
            let height = 0.5 + 0.12 * (5.0 * (self.seconds - began)).sin();
            let transform = Transform::at(at + DVec3::Y * height).rotated(DQuat::from_rotation_x(PI));
            frame.show(("marker", player), glowing(Mesh::cone(dvec3(0.3, 0.6, 0.3)), MINT).with(transform))?;
        }
        Ok(())
    }
}

/// Asks the game to mark what the player is looking at.
fn mark(frame: &mut PlayerFrame) -> Result<(), GameError> {
    let sight = frame.view().map(|view| Ray::new(view.pose.position, view.pose.forward()).within(MARK_RANGE_M));
    match sight.and_then(|sight| frame.world().raycast(sight)) {
        Some(hit) => Ok(frame.send(&Mark { at: hit.position })?),
        None => Ok(()),
    }
}

/// A stack of coins over each other player, and a row of one's own along the bottom of the view.
fn show_scores(frame: &mut PlayerFrame) -> Result<(), GameError> {
    let world = frame.world();
    let eye = frame.view().map(|view| view.pose);
    for player in world.players() {
        let Some(pawn) = player.pawn().and_then(|pawn| world.entity(pawn)) else { continue };
        let score = pawn.get::<Purse>().map_or(0, |purse| purse.score);
        for index in 0..score {
            let coin = match eye.filter(|_| player.id() == frame.player()) {
                Some(eye) => {
                    let across = 0.022 * (f64::from(index) - f64::from(score - 1) / 2.0);
                    let position = eye.transform_point(dvec3(across, -0.1, -0.2));
                    let transform = Transform::at(position).rotated(eye.rotation * DQuat::from_rotation_x(PI / 2.0));
                    glowing(Mesh::cylinder(dvec3(0.2, 0.04, 0.2)), GOLD).with(transform.scaled(DVec3::splat(0.08)))
                }
                None => {
                    let transform = Transform::at(DVec3::Y * (1.95 + 0.07 * f64::from(index)));
                    glowing(Mesh::cylinder(dvec3(0.2, 0.04, 0.2)), GOLD).with(transform).child_of(pawn.uuid())
                }
            };
            frame.show(("score", player.id(), index), coin)?;
        }
    }
    Ok(())
}

fn glowing(mesh: Mesh, [red, green, blue]: [f32; 3]) -> Entity {
    let mut material = Material::default();
    material.base_color = [red, green, blue, 1.0];
    material.emissive = [0.5 * red, 0.5 * green, 0.5 * blue, 1.0];
    let mut renderer = MeshRenderer::new(mesh);
    renderer.material = material;
    renderer.cast_shadows = false;
    Entity::new("Effect").with(renderer)
}
