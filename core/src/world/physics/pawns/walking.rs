//! One step of a walker: along the ground, up and down steps, and through the air.
//!
//! Horizontal and vertical movement are separate sweeps. To the first, anything too steep to stand on is a vertical
//! wall, so walking never gains height on it. A walker on the ground has no gravity, so it stands still on a slope.

use glam::{DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::surroundings::{Surroundings, Touch};
use crate::level::component::Walker;
use crate::limits;
use crate::world::physics::STEP_S;
use crate::world::physics::solids::Role;

/// Lengths and cosines this near to a limit are within it, so that a step or a slope of exactly the limit is allowed.
const LEEWAY: f64 = 1e-4;
/// How far beyond an edge the face behind it is looked for. It is less than any rail is thick.
const BEHIND_EDGE_M: f64 = 0.004;
const TERMINAL_SPEED: f64 = 55.0;

/// The walls and bodies that a move ran into.
pub type Bumps = SmallVec<[Touch; 2]>;

/// Horizontal normals.
type Walls = SmallVec<[DVec3; 4]>;

/// Where a step ends, relative to the origin of the surroundings.
pub struct Stride {
    pub position: DVec3,
    pub velocity: DVec3,
    pub grounded: bool,
    pub bumps: Bumps,
}

pub struct Walking<'a> {
    walker: &'a Walker,
    around: &'a Surroundings,
    /// The least Y of the normal of ground.
    min_normal_y: f64,
}

/// The walker's velocity once it has been steered for one step.
pub fn steered_velocity(walker: &Walker) -> DVec3 {
    let limited = |it: DVec3| it.clamp(DVec3::splat(-limits::SPEED), DVec3::splat(limits::SPEED));
    let velocity = limited(walker.velocity);
    let wish = limited(walker.wish_velocity).with_y(velocity.y);
    velocity.move_towards(wish, walker.acceleration * STEP_S)
}

fn jump_speed(walker: &Walker) -> f64 {
    (2.0 * walker.gravity * walker.jump_height_m).sqrt()
}

/// How far a rounded or chamfered edge may reach back, and still be the edge of a step and not a slope.
fn widest_edge(walker: &Walker) -> f64 {
    walker.radius_m / 3.0
}

/// How far a walker may look for ground in a step in which it walks this far.
fn drop_within(walker: &Walker, length: f64) -> f64 {
    walker.step_height_m + length * walker.max_slope_deg.to_radians().tan() + LEEWAY
}

/// How far a step at this velocity can take the walker along each axis, its probes included.
pub fn reach(walker: &Walker, velocity: DVec3) -> DVec3 {
    let length = velocity.xz().length() * STEP_S;
    let vertical = (velocity.y.abs() + jump_speed(walker) + walker.gravity * STEP_S) * STEP_S;
    let sideways = 2.0 * length + vertical + widest_edge(walker) + BEHIND_EDGE_M;
    DVec3::new(sideways, drop_within(walker, length) + walker.radius_m + vertical, sideways)
}

fn flat(vector: DVec3) -> DVec3 {
    vector.with_y(0.0)
}

/// What is left of a horizontal move that must enter none of these walls. In a corner, that is nothing.
fn along_walls(by: DVec3, walls: &Walls) -> DVec3 {
    let slides = walls.iter().filter(|wall| by.dot(**wall) < 0.0).map(|&wall| by.reject_from_normalized(wall));
    let is_free = |slide: &DVec3| walls.iter().all(|wall| slide.dot(*wall) >= -1e-9 * by.length());
    [by].into_iter().chain(slides).find(is_free).unwrap_or(DVec3::ZERO)
}

impl<'a> Walking<'a> {
    pub fn new(walker: &'a Walker, around: &'a Surroundings) -> Self {
        Self { walker, around, min_normal_y: walker.max_slope_deg.to_radians().cos() - LEEWAY }
    }

    /// `lift_speed` is how fast its ground is rising, which adds to a jump.
    pub fn step(&self, mut velocity: DVec3, lift_speed: f64) -> Stride {
        let is_rising = velocity.y > 0.0;
        let ground = if is_rising { None } else { self.ground_at(DVec3::ZERO, self.walker.grounded) };
        let mut stands = ground.is_some() || (self.walker.grounded && !is_rising);
        if stands {
            stands = !self.walker.jump;
            velocity.y = if self.walker.jump { jump_speed(self.walker) + lift_speed.max(0.0) } else { 0.0 };
        }

        let by = flat(velocity) * STEP_S;
        let (mut position, mut bumps) = self.walk(DVec3::ZERO, by);
        let mut grounded = false;
        if stands {
            let level = ground.map_or(0.0, |ground| ground.point.y);
            if let Some(stepped) = self.step_up(by, level, position, &bumps) {
                (position, bumps) = stepped;
                grounded = true;
            } else if let Some(landing) = self.snap_down(position, level, by.length()) {
                position = landing;
                grounded = true;
            }
        }
        // A body gives way, so the walker keeps its speed to follow it.
        let walls = bumps.iter().filter(|bump| bump.role != Role::Dynamic);
        let walls: Walls = walls.map(|wall| flat(wall.normal).normalize_or_zero()).collect();
        velocity = along_walls(flat(velocity), &walls).with_y(velocity.y);
        let mut stride = Stride { position, velocity, grounded, bumps };
        if !grounded {
            self.fall(&mut stride);
        }
        stride
    }

    /// What the walker stands on at a position. One that was `on_ground` also stays on the edge of a step, where the
    /// capsule's contact is steep but the step is level.
    pub fn ground_at(&self, position: DVec3, on_ground: bool) -> Option<Touch> {
        let touches: SmallVec<[Touch; 8]> = self.around.touches(position).filter(|it| it.normal.y > -LEEWAY).collect();
        let most_level = |touches: &mut dyn Iterator<Item = &Touch>| {
            touches.max_by(|a, b| a.normal.y.total_cmp(&b.normal.y)).copied()
        };
        let best = most_level(&mut touches.iter())?;
        if best.normal.y >= self.min_normal_y {
            return Some(best);
        }
        let edge = most_level(&mut touches.iter().filter(|touch| on_ground && self.ground_behind(touch).is_some()));
        edge.or_else(|| touches.iter().any(|other| self.is_level_groove(best.normal, other.normal)).then_some(best))
    }

    /// If a steep touch is on the edge of ground, the height of that ground. The edge may be rounded or chamfered.
    fn ground_behind(&self, touch: &Touch) -> Option<f64> {
        if touch.normal.y <= 0.005 {
            return None;
        }
        let inward = -flat(touch.normal).normalize_or_zero();
        let widest = widest_edge(self.walker);
        [BEHIND_EDGE_M, widest / 4.0, widest / 2.0, widest].into_iter().find_map(|distance| {
            // A chamfer of 60 degrees rises less than twice its width.
            let reach = (2.0 * distance).max(self.walker.radius_m / 4.0);
            let behind = touch.point + inward * distance;
            let (height, normal) = self.around.top_at(behind, reach)?;
            // A floor that runs on under a slope, or the top of a brick within a leaning wall, is no ground.
            let way_in = [touch.point - inward * widest, behind].map(|it| it.with_y(height + 2.0 * BEHIND_EDGE_M));
            let is_exposed = || height >= touch.point.y - 2.0 * BEHIND_EDGE_M && self.around.is_clear(way_in);
            (normal.y >= self.min_normal_y && is_exposed()).then_some(height)
        })
    }

    /// Whether two steep faces together hold the walker up, in a groove that is not itself too steep.
    fn is_level_groove(&self, first: DVec3, second: DVec3) -> bool {
        let cosine = first.dot(second);
        let shares = [first.y - cosine * second.y, second.y - cosine * first.y];
        let support = (first * shares[0] + second * shares[1]).normalize_or_zero();
        cosine < 1.0 - LEEWAY && shares.iter().all(|&share| share > 0.0) && support.y >= self.min_normal_y
    }

    /// Moves horizontally, up any gentle slope and along any wall. Returns where it ends.
    fn walk(&self, mut position: DVec3, by: DVec3) -> (DVec3, Bumps) {
        let mut bumps = Bumps::new();
        let mut rest = by;
        let mut slope = DVec3::Y;
        let mut walls = Walls::new();
        let mut unwalked = 1.0;
        for _ in 0..8 {
            if rest.dot(by) <= 1e-9 * by.length_squared() {
                break;
            }
            let path = rest.with_y((-rest.dot(slope) / slope.y).max(0.0));
            let Some((fraction, touch)) = self.around.sweep(position, path) else { return (position + path, bumps) };
            position += path * fraction;
            rest *= 1.0 - fraction;
            unwalked *= 1.0 - fraction;
            if touch.normal.y >= self.min_normal_y {
                slope = touch.normal;
                continue;
            }
            bumps.push(touch);
            // Under a ceiling that only the climb ran into, the slope itself is the wall.
            let wall =
                if rest.dot(touch.normal) < -LEEWAY * rest.length() || path.y == 0.0 { touch.normal } else { slope };
            walls.push(flat(wall).normalize_or_zero());
            rest = along_walls(by * unwalked, &walls);
        }
        (position, bumps)
    }

    /// Tries a blocked move again from higher up. `level` is the height of the ground that the walker stands on.
    fn step_up(&self, by: DVec3, level: f64, blocked_at: DVec3, bumps: &Bumps) -> Option<(DVec3, Bumps)> {
        let highest = level + self.walker.step_height_m + LEEWAY;
        let obstacle = bumps.iter().find(|bump| bump.point.y <= highest && bump.normal.y > -LEEWAY)?;
        let attempt = |height: f64| {
            let up = DVec3::Y * height;
            let raised = up * self.around.sweep(DVec3::ZERO, up).map_or(1.0, |(fraction, _)| fraction);
            let (ahead, bumps) = self.walk(raised, by);
            if (ahead - blocked_at).dot(by) <= LEEWAY * by.length_squared() {
                return None;
            }
            let (landing, ground) = self.land(ahead, ahead.y + self.walker.radius_m, 0.0)?;
            let is_edge = ground.normal.y < self.min_normal_y;
            let top = is_edge.then(|| self.ground_behind(&ground)).flatten().unwrap_or(ground.point.y);
            (top <= highest).then_some((landing, bumps))
        };
        // Only as high as the edge, if the full height would put its head into a lintel.
        attempt(highest.max(0.0))
            .or_else(|| (obstacle.normal.y > LEEWAY).then(|| attempt(obstacle.point.y.max(0.0)))?)
    }

    /// Keeps a walker on ground that falls away by no more than a step, or a slope of the length that it has walked.
    fn snap_down(&self, position: DVec3, level: f64, length: f64) -> Option<DVec3> {
        let lowest = level - drop_within(self.walker, length);
        let (landing, ground) = self.land(position, position.y - lowest + self.walker.radius_m, length + 0.01)?;
        (ground.point.y >= lowest).then_some(landing)
    }

    /// Drops onto ground at most `depth` below. It may slip `sideways` off something steep on the way.
    fn land(&self, from: DVec3, depth: f64, sideways: f64) -> Option<(DVec3, Touch)> {
        let mut position = from;
        let mut rest = DVec3::NEG_Y * depth.max(0.0);
        for _ in 0..3 {
            let (fraction, touch) = self.around.sweep(position, rest)?;
            position += rest * fraction;
            if flat(position - from).length() > sideways {
                break;
            }
            if let Some(ground) = self.ground_at(position, true) {
                return Some((position, ground));
            }
            rest = (rest * (1.0 - fraction)).reject_from_normalized(touch.normal);
        }
        None
    }

    fn fall(&self, stride: &mut Stride) {
        let before = stride.velocity.y;
        stride.velocity.y = (before - self.walker.gravity * STEP_S).max(before.min(-TERMINAL_SPEED));
        // The mean of the two speeds gives the exact parabola, and so the exact height of a jump.
        let by = DVec3::Y * (before.midpoint(stride.velocity.y) * STEP_S);
        let Some((fraction, touch)) = self.around.sweep(stride.position, by) else {
            stride.position += by;
            return;
        };
        let from = stride.position;
        stride.position += by * fraction;
        let is_falling = by.y < 0.0;
        let has_landed = |position| is_falling && self.ground_at(position, false).is_some();
        if !has_landed(stride.position) {
            stride.position = self.around.slide(stride.position, by * (1.0 - fraction), |_| ());
        }
        // A walker that is wedged counts as standing, so that it can jump out.
        let is_stopped = (stride.position.y - from.y).abs() < 1e-3 * by.y.abs();
        stride.grounded = has_landed(stride.position) || (is_falling && is_stopped);
        let bumped_head = !is_falling && (is_stopped || touch.normal.y < -0.5);
        if stride.grounded || bumped_head {
            stride.velocity.y = 0.0;
        }
    }
}
