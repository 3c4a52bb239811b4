//! Sweeps and overlaps, against what is solid.

use glam::DVec3;
use rapier3d_f64::math;
use rapier3d_f64::parry::query::{ShapeCastOptions, cast_shapes, intersection_test};
use rapier3d_f64::parry::shape::SharedShape;

use super::convert::{from_pose, from_vector, to_pose, to_vector};
use super::shape::{Part, Shape};
use super::solids::Solid;
use super::{capped, in_reach};
use crate::format::entity_uuid::EntityUuid;
use crate::level::pose::Pose;
use crate::level::scene::{EntityHandle, Scene};
use crate::level::slot::Slot;
use crate::limits::PHYSICS_REACH_M;
use crate::world::RuntimeWorld;
use crate::world::raycast::{Ray, WorldBounds};

const PROBE_RADIUS_M: f64 = 0.001;
/// How far above or below a start the ground is looked for.
const PROBE_LENGTH_M: f64 = 1e5;

/// A shape to sweep, or to look for overlaps with. It is centred on its pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A sphere.
    Sphere {
        /// Half its width.
        radius: f64,
    },
    /// A capsule along the pose's Y axis.
    Capsule {
        /// Half its width.
        radius: f64,
        /// Its whole height, with the caps.
        height: f64,
    },
    /// A box.
    Box {
        /// The lengths of its sides.
        size: DVec3,
    },
}

impl Volume {
    /// Its shape and its bounds, unless it is beyond physics' reach or a number is not finite.
    fn at(self, pose: Pose) -> Option<(SharedShape, WorldBounds)> {
        let (size, shape) = match self {
            Self::Sphere { radius } => (DVec3::splat(radius), Shape::capsule(radius, 0.0)),
            Self::Capsule { radius, height } => (DVec3::splat(radius).with_y(height), Shape::capsule(radius, height)),
            Self::Box { size } => (size, Shape::cuboid(size)),
        };
        let part = Part { center: DVec3::ZERO, shape };
        part.shape
            .for_rapier()
            .zip(Some(part.bounds().posed(pose)))
            .filter(|_| in_reach(size) && in_reach(pose.position))
    }
}

/// What a sweep or an overlap can find. By default that is everything solid, and no trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    mask: u32,
    except: Option<EntityHandle>,
    triggers: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self { mask: u32::MAX, except: None, triggers: false }
    }
}

impl Filter {
    /// Finds only what is in one of these layers.
    #[must_use]
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Passes through this entity and, if it is a body, through all of its parts.
    #[must_use]
    pub fn except(self, entity: EntityHandle) -> Self {
        Self { except: Some(entity), ..self }
    }

    /// Finds triggers and flyers too, which stop nothing.
    #[must_use]
    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }

    fn accepts(self, scene: &Scene) -> impl Fn(&(Slot, &Solid)) -> bool {
        let except = self.except.and_then(|handle| Some(scene.entity(handle)?.slot()));
        move |&(slot, solid)| {
            let is_excepted = except == Some(slot) || except == Some(solid.owner.0);
            (self.triggers || solid.blocks()) && solid.layers.layer & self.mask != 0 && !is_excepted
        }
    }
}

/// Where a sweep was stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepHit {
    /// The entity that was hit.
    pub handle: EntityHandle,
    /// That entity's UUID.
    pub uuid: EntityUuid,
    /// How far the volume moved, in metres.
    pub distance: f64,
    /// Where they touch, in the world.
    pub point: DVec3,
    /// The normal of the entity's surface there.
    pub normal: DVec3,
}

/// A part's shape, with its pose relative to `origin` for precision. `frame` is the pose that the part is relative to.
fn shape_of(frame: Pose, part: &Part, origin: DVec3) -> Option<(math::Pose, SharedShape)> {
    let position = (frame.position - origin) + frame.rotation * part.center;
    Some((to_pose(Pose { position, ..frame }), part.shape.for_rapier()?))
}

/// At least those of a solid's shapes that touch `region`.
fn shapes_near(solid: &Solid, region: WorldBounds, origin: DVec3) -> impl Iterator<Item = (math::Pose, SharedShape)> {
    solid.parts_near(region).filter_map(move |(frame, part)| shape_of(frame, part, origin))
}

/// `region` holds the shape.
fn intersects(solid: &Solid, region: WorldBounds, origin: DVec3, pose: &math::Pose, shape: &SharedShape) -> bool {
    shapes_near(solid, region, origin)
        .any(|(at, own)| intersection_test(&at, &*own, pose, &**shape).is_ok_and(|it| it.intersecting))
}

pub(super) fn solids_intersect(first: &Solid, second: &Solid) -> bool {
    let origin = first.pose.position;
    let region = second.bounds();
    first.bounds().intersects(region)
        && shapes_near(first, region, origin).any(|(pose, shape)| intersects(second, region, origin, &pose, &shape))
}

impl RuntimeWorld {
    /// Moves a volume in a straight line, and finds the first solid in its way. It sees the changes already made in
    /// this step. A solid that it overlaps at the start stops it only if it moves further in.
    ///
    /// Unlike [`raycast`](Self::raycast), which hits what is drawn, this follows Colliders, and hits pawns.
    ///
    /// ```
    /// use jarvig_core::glam::{DQuat, DVec3};
    /// use jarvig_core::{Filter, LevelDocument, Pose, Volume};
    ///
    /// let mut world = LevelDocument::lit("Yard").instantiate();
    /// let above = Pose::new(DVec3::new(1.0, 5.0, 2.0), DQuat::IDENTITY);
    /// let hit = world.sweep(Volume::Sphere { radius: 0.5 }, above, DVec3::NEG_Y * 10.0, Filter::default()).unwrap();
    /// assert_eq!(world.entity(hit.handle).unwrap().name(), "Ground");
    /// assert!((hit.distance - 4.5).abs() < 1e-6);
    /// ```
    pub fn sweep(&mut self, volume: Volume, from: Pose, by: DVec3, filter: Filter) -> Option<SweepHit> {
        let from = Pose::try_new(from.position, from.rotation).filter(|_| by.is_finite())?;
        let by = capped(by, 2.0 * PHYSICS_REACH_M);
        let (shape, bounds) = volume.at(from)?;
        let start = to_pose(Pose { position: DVec3::ZERO, ..from });
        let length = by.length();
        let direction = to_vector(by.try_normalize()?);
        let (physics, scene) = self.synced_physics();
        let mut first: Option<SweepHit> = None;
        for (slot, solid) in physics.solids.along(bounds, by).filter(filter.accepts(scene)) {
            let path = Ray::new(from.position, by).within(first.map_or(length, |hit| hit.distance));
            let mut cast_at = |frame: Pose, part: &Part| {
                let (pose, own) = shape_of(frame, part, from.position)?;
                let max_time_of_impact = first.map_or(length, |hit| hit.distance);
                let options = ShapeCastOptions { max_time_of_impact, stop_at_penetration: false, ..Default::default() };
                let hit = cast_shapes(&pose, math::Vector::ZERO, &*own, &start, direction, &*shape, options).ok()??;
                if first.is_none_or(|first| hit.time_of_impact < first.distance) {
                    let pose = from_pose(&pose);
                    first = Some(SweepHit {
                        handle: scene.occupied_slot(slot).handle(),
                        uuid: solid.uuid,
                        distance: hit.time_of_impact,
                        point: from.position + pose.transform_point(from_vector(hit.witness1)),
                        normal: pose.rotation * from_vector(hit.normal1),
                    });
                }
                Some(hit.time_of_impact)
            };
            for part in &solid.parts {
                cast_at(solid.pose, part);
            }
            if let Some(plants) = &solid.plants {
                plants.cast(path, bounds.size().length() / 2.0, cast_at);
            }
        }
        first
    }

    /// The entities whose solids a volume overlaps. It sees the changes already made in this step.
    pub fn overlap(&mut self, volume: Volume, at: Pose, filter: Filter) -> Vec<EntityHandle> {
        let Some(at) = Pose::try_new(at.position, at.rotation) else { return Vec::new() };
        let Some((shape, bounds)) = volume.at(at) else { return Vec::new() };
        let pose = to_pose(Pose { position: DVec3::ZERO, ..at });
        let (physics, scene) = self.synced_physics();
        let candidates = physics.solids.near(bounds).filter(filter.accepts(scene));
        let found = candidates.filter(|(_, solid)| intersects(solid, bounds, at.position, &pose, &shape));
        found.map(|(slot, _)| scene.occupied_slot(slot).handle()).collect()
    }

    /// The first solid point straight below, other than on a pawn.
    pub(in crate::world) fn ground_below(&mut self, point: DVec3) -> Option<DVec3> {
        self.drop_probe(point, |_| true)
    }

    /// The highest point of terrain straight above.
    pub(in crate::world) fn terrain_above(&mut self, point: DVec3) -> Option<DVec3> {
        let is_terrain = |part: &Part| matches!(&part.shape, Shape::Surface(surface) if surface.is_terrain());
        self.drop_probe(point + DVec3::Y * PROBE_LENGTH_M, |solid| solid.parts.iter().any(is_terrain))
    }

    fn drop_probe(&mut self, from: DVec3, accept: impl Fn(&Solid) -> bool) -> Option<DVec3> {
        let by = DVec3::NEG_Y * PROBE_LENGTH_M;
        let fraction = self.synced_physics().0.probe(from, by, PROBE_RADIUS_M, accept)?;
        Some(from + by * fraction - DVec3::Y * PROBE_RADIUS_M)
    }

    /// Whether the box around any part of a solid plant touches a region.
    pub(in crate::world) fn has_plants_in(&mut self, region: WorldBounds) -> bool {
        let solids = &self.synced_physics().0.solids;
        let plants =
            solids.near(region).filter(|(_, solid)| solid.blocks()).filter_map(|(_, solid)| solid.plants.as_ref());
        plants.flat_map(|it| it.parts_near(region)).any(|(pose, part)| part.bounds().posed(pose).intersects(region))
    }

    /// Whether a sphere can go from one point to another, if pawns step aside.
    pub(in crate::world) fn is_way_clear(&mut self, from: DVec3, to: DVec3, radius: f64) -> bool {
        self.synced_physics().0.probe(from, to - from, radius, |_| true).is_none()
    }
}
