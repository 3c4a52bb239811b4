//! Finds where a player's pawn starts.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3Swizzles, dvec3};

use super::Player;
use super::steering::{self, Facing};
use crate::content::project::DefaultPawn;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Camera, ComponentKind, Flyer, PlayerStart, Walker};
use crate::level::pose::Pose;
use crate::world::RuntimeWorld;
use crate::world::raycast::WorldBounds;

/// Where a pawn starts in a level that gives no hint, as in the original engine.
const LAST_RESORT: DVec3 = dvec3(0.0, 1.6, 8.0);
/// Pawns that share a start stand on rings around it. These have room for more than the limit of players.
const RINGS: u32 = 24;
const ELBOW_ROOM_M: f64 = 0.2;

#[derive(Clone, Copy)]
pub(super) enum Start {
    /// The host chose where the eye is.
    Eye(Pose),
    /// The pose that the level gives to the entity that `default_pawn` names.
    Authored(Pose),
    /// A PlayerStart.
    Marked(Pose),
    /// The startup camera. The pawn stands on the ground below it.
    BelowCamera(Pose),
    LastResort,
}

impl Start {
    pub fn position(self) -> DVec3 {
        match self {
            Self::Eye(pose) | Self::Authored(pose) | Self::Marked(pose) | Self::BelowCamera(pose) => pose.position,
            Self::LastResort => LAST_RESORT,
        }
    }

    /// Whether it is a place to stand, from which a flyer's eye must be raised.
    pub fn is_for_feet(self) -> bool {
        matches!(self, Self::Marked(_) | Self::BelowCamera(_))
    }
}

/// How much room a pawn takes.
#[derive(Clone, Copy)]
struct Stature {
    radius: f64,
    height: f64,
    eye_height: f64,
}

impl RuntimeWorld {
    pub(super) fn start_of(&self, player: &Player) -> Start {
        if let Some(eye) = player.join.eye_pose() {
            return Start::Eye(eye);
        }
        if let DefaultPawn::Entity(uuid) = self.pawn_wanted_by(&player.join)
            && let Some(entity) = self.origin.entity(uuid)
        {
            return Start::Authored(entity.pose());
        }
        let mut marks: Vec<_> = self.with::<PlayerStart>().map(|(entity, _)| entity).collect();
        marks.sort_unstable_by_key(|entity| entity.creation_order());
        if !marks.is_empty() {
            return Start::Marked(marks[player.seat as usize % marks.len()].pose());
        }
        let camera = self.settings().startup_camera.and_then(|uuid| self.entity(uuid));
        camera.filter(|it| it.get::<Camera>().is_some()).map_or(Start::LastResort, |it| Start::BelowCamera(it.pose()))
    }

    pub(super) fn move_to_start(&mut self, player: &Player, pawn: EntityUuid) {
        let Some(entity) = self.entity(pawn) else { return };
        let walks = entity.get::<Walker>().is_some();
        let stature = match (entity.get::<Walker>(), entity.get::<Flyer>()) {
            (None, Some(it)) => {
                Stature { radius: it.radius_m, height: it.eye_height_m + it.radius_m, eye_height: it.eye_height_m }
            }
            (walker, _) => {
                let it = walker.cloned().unwrap_or_default();
                Stature { radius: it.radius_m, height: it.height_m, eye_height: it.eye_height_m }
            }
        };
        let level = |pose: Pose| Facing { pitch: 0.0, ..Facing::of(pose.rotation) };
        let last_resort = (LAST_RESORT, Facing::default());
        let start = self.start_of(player);
        let (mut feet, facing) = match start {
            Start::Eye(eye) => (eye.position - DVec3::Y * stature.eye_height, Facing::of(eye.rotation)),
            Start::Authored(pose) => (pose.position, Facing::of(pose.rotation)),
            Start::Marked(pose) => (pose.position, level(pose)),
            Start::BelowCamera(pose) => self.ground_below(pose.position).map_or(last_resort, |it| (it, level(pose))),
            Start::LastResort => last_resort,
        };
        // A start that terrain has since covered would drop the pawn out of the world, again and again.
        if walks && let Some(surface) = self.terrain_above(feet) {
            let head = feet + DVec3::Y * stature.height;
            let is_in_a_cave = surface.y > head.y && self.ground_below(head).is_some();
            feet = if is_in_a_cave { feet } else { surface };
        }
        if walks && feet == LAST_RESORT && !matches!(start, Start::Eye(_) | Start::Authored(_) | Start::Marked(_)) {
            feet = self.over_ground(feet);
        }
        if walks && self.holds(ComponentKind::Scatter) {
            feet = self.clear_of_plants(feet, stature);
        }
        let feet = self.free_place(feet, stature, pawn);
        steering::place(self, pawn, feet, facing);
    }

    /// The point itself if there is ground below it. Or else the first such point on the way to the origin, or the top
    /// of the middle of the level, so that a small level with no start can be walked too.
    fn over_ground(&mut self, point: DVec3) -> DVec3 {
        if self.ground_below(point).is_some() {
            return point;
        }
        let mut way = (0..point.z as u32).rev().map(|z| point.with_z(z.into()));
        // A metre of ground behind it too, so that it does not stand on the very edge.
        let inland = way.find(|&place| [place, place + DVec3::Z].iter().all(|&it| self.ground_below(it).is_some()));
        let summit = || self.bounds().and_then(|all| self.ground_below(all.center().with_y(all.max.y + 1.0)));
        inland.or_else(summit).unwrap_or(point)
    }

    /// The start itself, or else the nearest ground with no solid plant. Nobody chooses where each of those grows.
    fn clear_of_plants(&mut self, start: DVec3, stature: Stature) -> DVec3 {
        let body = |feet: DVec3| WorldBounds { min: feet, max: feet + DVec3::Y * stature.height }.grown(stature.radius);
        if !self.has_plants_in(body(start)) {
            return start;
        }
        let clear = places_around(start, stature).find_map(|place| {
            let feet = self.terrain_above(place).or_else(|| self.ground_below(place + DVec3::Y * stature.height))?;
            (!self.has_plants_in(body(feet))).then_some(feet)
        });
        clear.unwrap_or(start)
    }

    /// The start itself, or else the nearest place around it that no other player's pawn has.
    fn free_place(&mut self, start: DVec3, stature: Stature, pawn: EntityUuid) -> DVec3 {
        let others = self.players().iter().filter_map(|player| player.pawn.filter(|&other| other != pawn));
        let others: Vec<DVec3> = others.filter_map(|other| Some(self.entity(other)?.pose().position)).collect();
        let is_taken = |feet: DVec3| {
            let overlaps =
                |offset: DVec3| offset.xz().length() < 2.0 * stature.radius && offset.y.abs() < stature.height;
            others.iter().any(|&other| overlaps(other - feet))
        };
        if !is_taken(start) {
            return start;
        }
        let up = DVec3::Y * (stature.height / 2.0);
        let ground = self.ground_below(start + up).map(|ground| ground.y);
        for place in places_around(start, stature).filter(|&place| !is_taken(place)) {
            let rise = match (ground, self.ground_below(place + up)) {
                (None, _) => 0.0,
                (Some(ground), Some(beside)) if ground - beside.y < stature.height => beside.y - ground,
                _ => continue,
            };
            if self.is_way_clear(start + up, place + up, stature.radius * 0.9) {
                return place + DVec3::Y * rise;
            }
        }
        start
    }
}

/// Rings of places that are far enough apart for one pawn each, the nearest first.
fn places_around(start: DVec3, stature: Stature) -> impl Iterator<Item = DVec3> {
    (1..=RINGS).flat_map(move |ring| {
        let distance = f64::from(ring) * (2.0 * stature.radius + ELBOW_ROOM_M);
        let angles = (0..6 * ring).map(move |place| TAU * f64::from(place) / f64::from(6 * ring));
        angles.map(move |angle| start + dvec3(angle.cos(), 0.0, angle.sin()) * distance)
    })
}
