//! Pawns: entities that walk or fly where a player or the game steers them.

use glam::DVec3;

use crate::format::fields::declare::record;
use crate::format::fields::{FieldErrors, Rules, Unit};

record! {
    /// Walks, as an upright capsule whose feet are at the entity's origin. A player or the game steers it.
    pub struct Walker {
        /// Half its width.
        radius_m: f64 = 0.3, unit(Unit::Metres), within(0.01, 100.0), optional();
        /// From its feet to the top of its head.
        height_m: f64 = 1.8, unit(Unit::Metres), within(0.02, 200.0), optional();
        /// How far above its feet a player looks from.
        eye_height_m: f64 = 1.62, unit(Unit::Metres), within(0.0, 200.0), optional();
        /// How fast a player walks, in metres a second.
        speed: f64 = 4.0, within(0.0, 400.0), optional();
        /// How fast a player sprints, in metres a second.
        sprint_speed: f64 = 7.0, within(0.0, 400.0), optional();
        /// How quickly it speeds up, turns and stops, in metres a second each second.
        acceleration: f64 = 50.0, within(0.0, 1e6), optional();
        /// The highest ledge that it walks onto.
        step_height_m: f64 = 0.35, unit(Unit::Metres), within(0.0, 100.0), optional();
        /// The steepest ground that it stands on.
        max_slope_deg: f64 = 45.0, unit(Unit::Degrees), within(0.0, 85.0), optional();
        /// How high it jumps.
        jump_height_m: f64 = 1.0, unit(Unit::Metres), within(0.0, 1000.0), optional();
        /// How quickly it falls, in metres a second each second.
        gravity: f64 = 9.81, within(0.0, 1000.0), optional();
        /// How hard it pushes bodies, in newtons.
        push_force: f64 = 500.0, within(0.0, 1e9), optional();
        /// The velocity that it tries to walk at, in the world. Y is ignored.
        wish_velocity: DVec3 = DVec3::ZERO, optional(), sent_at_rest();
        /// Makes it jump in the next step, if it is on the ground. The step clears this.
        jump: bool = false, optional(), sent_at_rest();
        /// Its velocity, without that of a lift. Set Y to throw it into the air.
        velocity: DVec3 = DVec3::ZERO, optional(), streamed(0.125);
        /// Whether it stood on the ground at the end of the last step.
        grounded: bool = false, optional(), streamed(0.0);
        /// How far up a player looks.
        pitch_rad: f64 = 0.0, unit(Unit::Radians), optional(), streamed(1.0 / 256.0);
    }
}

impl Rules for Walker {
    fn check(&self, errors: &mut FieldErrors) {
        if self.height_m < 2.0 * self.radius_m {
            errors.add("height_m", format!("must be at least twice `radius_m` ({})", self.radius_m));
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "wish_velocity" => self.wish_velocity == DVec3::ZERO,
            "jump" => !self.jump,
            "velocity" => self.velocity == DVec3::ZERO,
            "grounded" => !self.grounded,
            "pitch_rad" => self.pitch_rad == 0.0,
            _ => false,
        }
    }
}

record! {
    /// Flies with no gravity, as a sphere that slides along what is solid. Nothing collides with it.
    pub struct Flyer {
        /// How near its eye comes to what is solid.
        radius_m: f64 = 0.3, unit(Unit::Metres), within(0.01, 100.0), optional();
        /// How far above the entity's origin the sphere is, and a player looks from.
        eye_height_m: f64 = 0.0, unit(Unit::Metres), within(0.0, 200.0), optional();
        /// How fast a player flies, in metres a second.
        speed: f64 = 5.0, within(0.0, 400.0), optional();
        /// How fast a player flies when sprinting, in metres a second.
        sprint_speed: f64 = 20.0, within(0.0, 400.0), optional();
        /// The velocity that it flies at, in the world.
        wish_velocity: DVec3 = DVec3::ZERO, optional(), sent_at_rest();
    }
}

impl Rules for Flyer {
    fn omits(&self, key: &str) -> bool {
        key == "wish_velocity" && self.wish_velocity == DVec3::ZERO
    }
}
