//! A body that physics moves, or that moves others.

use glam::DVec3;

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, Rules};

record! {
    /// Makes an entity a body. Its solid descendants are part of it, unless they are bodies themselves.
    pub struct RigidBody {
        /// Whether physics moves it, or the game does.
        kind: BodyKind = BodyKind::Dynamic, optional();
        /// The mass of the whole body, in kilograms.
        mass_kg: f64 = 1.0, within(1e-6, 1e12), optional();
        /// Multiplies gravity. At 0 it floats.
        gravity_scale: f64 = 1.0, within(-1000.0, 1000.0), optional();
        /// How quickly it slows down by itself. At 1 it loses two thirds of its speed in a second.
        linear_damping: f64 = 0.0, within(0.0, 1e6), optional();
        /// How quickly it stops turning by itself.
        angular_damping: f64 = 0.0, within(0.0, 1e6), optional();
        /// Its velocity in the world, in metres a second.
        velocity: DVec3 = DVec3::ZERO, optional(), sent_at_rest();
        /// How fast it turns about the world's axes, in radians a second.
        angular_velocity: DVec3 = DVec3::ZERO, optional(), sent_at_rest();
    }
}

impl RigidBody {
    /// A dynamic body of this mass.
    pub fn dynamic(mass_kg: f64) -> Self {
        Self { mass_kg, ..Self::default() }
    }

    /// A kinematic body, such as a lift or a sliding door.
    pub fn kinematic() -> Self {
        Self { kind: BodyKind::Kinematic, ..Self::default() }
    }
}

impl Rules for RigidBody {
    fn omits(&self, key: &str) -> bool {
        match key {
            "gravity_scale" => self.gravity_scale == 1.0,
            "linear_damping" => self.linear_damping == 0.0,
            "angular_damping" => self.angular_damping == 0.0,
            "velocity" => self.velocity == DVec3::ZERO,
            "angular_velocity" => self.angular_velocity == DVec3::ZERO,
            _ => false,
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        let is_about_forces = matches!(field.key, "mass_kg" | "gravity_scale" | "linear_damping" | "angular_damping");
        (self.kind == BodyKind::Dynamic || !is_about_forces).then_some(*field)
    }
}

choice! {
    /// What moves a body.
    pub enum BodyKind {
        /// Gravity, forces and collisions.
        Dynamic = "dynamic" | "Dynamic",
        /// Its Transform and its velocities alone. It pushes and carries others, and nothing stops it.
        Kinematic = "kinematic" | "Kinematic",
    }
}
