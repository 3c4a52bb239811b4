//! Trimming floating-point noise from edited values, so that the numbers in a level file stay short.

use glam::{DQuat, DVec3};

/// Rounds to nine decimal places if that changes the value by less than 1e-12, so that 0.1 + 0.2 is saved as 0.3.
pub fn trim_rounding_error(value: f64) -> f64 {
    let rounded = (value * 1e9).round() / 1e9;
    // Adding zero turns -0 into 0.
    if (rounded - value).abs() < 1e-12 { rounded + 0.0 } else { value }
}

/// `start + by`, with the rounding error trimmed. A coordinate that does not move keeps every digit.
pub(crate) fn shifted(start: DVec3, by: DVec3) -> DVec3 {
    DVec3::from([0, 1, 2].map(|axis| {
        if trim_rounding_error(by[axis]) == 0.0 { start[axis] } else { trim_rounding_error(start[axis] + by[axis]) }
    }))
}

/// The rotation with the parts that are only rounding errors set to zero.
pub(crate) fn without_noise(rotation: DQuat) -> DQuat {
    DQuat::from_array(rotation.to_array().map(|part| if part.abs() < 1e-14 { 0.0 } else { part }))
}
