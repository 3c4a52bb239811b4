//! A joint: limits on how an entity may move relative to its parent.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, FieldErrors, Hint, Rules, Unit};

record! {
    /// Limits how a dynamic body moves against its parent. On any other entity it does nothing.
    pub struct Joint {
        /// Which movements are free.
        kind: JointKind = JointKind::Fixed;
        /// The position at rest.
        rest_translation: DVec3 = DVec3::ZERO, unit(Unit::Metres);
        /// The rotation at rest.
        rest_rotation: DQuat = DQuat::IDENTITY, hint(Hint::Rotation);
        /// The axis to turn about or slide along.
        axis: DVec3 = DVec3::Y;
        /// A universal joint's second axis.
        secondary_axis: DVec3 = DVec3::X;
        /// A hinge's least angle.
        hinge_min_rad: f64 = -PI, unit(Unit::Radians);
        /// A hinge's greatest angle.
        hinge_max_rad: f64 = PI, unit(Unit::Radians);
        /// How far a ball joint's axis may lean.
        swing_rad: f64 = PI, unit(Unit::Radians), not_negative();
        /// A ball joint's least twist.
        twist_min_rad: f64 = -PI, unit(Unit::Radians);
        /// A ball joint's greatest twist.
        twist_max_rad: f64 = PI, unit(Unit::Radians);
        /// A universal joint's least angle about the first axis.
        primary_min_rad: f64 = -PI, unit(Unit::Radians);
        /// A universal joint's greatest angle about the first axis.
        primary_max_rad: f64 = PI, unit(Unit::Radians);
        /// A universal joint's least angle about the second axis.
        secondary_min_rad: f64 = -PI, unit(Unit::Radians);
        /// A universal joint's greatest angle about the second axis.
        secondary_max_rad: f64 = PI, unit(Unit::Radians);
        /// A prismatic joint's least offset.
        linear_min_m: f64 = -1.0, unit(Unit::Metres);
        /// A prismatic joint's greatest offset.
        linear_max_m: f64 = 1.0, unit(Unit::Metres);
        /// How hard it returns to rest.
        stiffness: f64 = 0.0, not_negative();
        /// How much it resists motion.
        damping: f64 = 0.0, not_negative();
    }
}

const MIN_AXIS_LENGTH: f64 = 1e-8;

impl Rules for Joint {
    fn check(&self, errors: &mut FieldErrors) {
        for (key, min, max) in [
            ("hinge_min_rad", self.hinge_min_rad, self.hinge_max_rad),
            ("twist_min_rad", self.twist_min_rad, self.twist_max_rad),
            ("primary_min_rad", self.primary_min_rad, self.primary_max_rad),
            ("secondary_min_rad", self.secondary_min_rad, self.secondary_max_rad),
            ("linear_min_m", self.linear_min_m, self.linear_max_m),
        ] {
            if min > max {
                errors.add(key, format!("must not exceed `{}` ({max})", key.replace("_min_", "_max_")));
            }
        }
        if self.kind != JointKind::Fixed && self.axis.length() < MIN_AXIS_LENGTH {
            errors.add("axis", "must not be zero, unless the joint is Fixed");
        }
        if self.kind == JointKind::Universal && self.secondary_axis.length() < MIN_AXIS_LENGTH {
            errors.add("secondary_axis", "must not be zero on a Universal joint");
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        let only_for = match field.key.split('_').next() {
            Some("hinge") => JointKind::Hinge,
            Some("swing" | "twist") => JointKind::Ball,
            Some("primary" | "secondary") => JointKind::Universal,
            Some("linear") => JointKind::Prismatic,
            _ => self.kind,
        };
        (only_for == self.kind).then_some(*field)
    }
}

choice! {
    /// Which movements a joint leaves free.
    pub enum JointKind {
        /// None.
        Fixed = "Fixed",
        /// Turning about one axis.
        Hinge = "Hinge",
        /// Leaning and twisting.
        Ball = "Ball",
        /// Turning about two axes.
        Universal = "Universal",
        /// Sliding along one axis.
        Prismatic = "Prismatic",
    }
}
