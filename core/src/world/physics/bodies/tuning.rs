//! Where rapier's settings differ from its defaults.

use rapier3d_f64::prelude::{IntegrationParameters, RigidBody, RigidBodyBuilder};

use crate::limits;
use crate::world::physics::STEP_S;

/// rapier's broad phase pads each box by 4 cm times its length unit, and visits every pair of padded boxes in each
/// step. Half that padding makes dense piles faster and loose ones no slower. Only the unit can change it, so every
/// other length is divided by the unit, and stays what it was.
const LENGTH_UNIT: f64 = 0.5;

pub fn parameters() -> IntegrationParameters {
    let default = IntegrationParameters::default();
    IntegrationParameters {
        dt: STEP_S,
        length_unit: LENGTH_UNIT,
        normalized_max_linear_velocity: limits::SPEED / LENGTH_UNIT,
        normalized_allowed_linear_error: default.normalized_allowed_linear_error / LENGTH_UNIT,
        normalized_max_corrective_velocity: default.normalized_max_corrective_velocity / LENGTH_UNIT,
        normalized_prediction_distance: default.normalized_prediction_distance / LENGTH_UNIT,
        normalized_contact_recycle_distance: default.normalized_contact_recycle_distance / LENGTH_UNIT,
        ..default
    }
}

/// The body, with its threshold for sleeping in the same unit.
pub fn build(builder: RigidBodyBuilder) -> RigidBody {
    let mut body = builder.build();
    body.activation_mut().normalized_linear_threshold /= LENGTH_UNIT;
    body
}
