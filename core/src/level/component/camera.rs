//! A view that a game can look through.

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, FieldErrors, Rules, Unit};

record! {
    /// A view along the entity's -Z. A game looks through it only if it is the startup camera, or on a player's pawn.
    pub struct Camera {
        /// A disabled startup camera leaves the game with none.
        enabled: bool = true;
        /// Perspective or orthographic.
        projection: Projection = Projection::Perspective;
        /// The angle from the bottom of a perspective view to its top.
        vertical_fov_deg: f64 = 60.0, unit(Unit::Degrees), strictly_within(0.0, 180.0);
        /// The height of an orthographic view.
        ortho_height_m: f64 = 10.0, unit(Unit::Metres), positive();
        /// Nothing nearer is drawn.
        near_m: f32 = 0.1, unit(Unit::Metres), positive();
        /// An orthographic view draws nothing further. A perspective one has no far limit.
        far_m: f32 = 1000.0, unit(Unit::Metres), usually_not_negative();
        /// Stored for games to use. It never chooses the active camera.
        priority: i32 = 0;
        /// The part of the picture that it fills: x, y, width and height, from 0 to 1.
        viewport: [f32; 4] = [0.0, 0.0, 1.0, 1.0], usually(0.0, 1.0);
    }
}

impl Rules for Camera {
    fn check(&self, errors: &mut FieldErrors) {
        if self.projection == Projection::Orthographic && self.far_m <= self.near_m {
            errors.add("far_m", format!("must exceed `near_m` ({}) on an orthographic camera", self.near_m));
        }
        if self.viewport[2] <= 0.0 || self.viewport[3] <= 0.0 {
            errors.add("viewport", "must have a width and a height greater than 0");
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        match (field.key, self.projection) {
            ("vertical_fov_deg", Projection::Orthographic) | ("ortho_height_m", Projection::Perspective) => None,
            _ => Some(*field),
        }
    }
}

choice! {
    /// How a camera maps the world to a picture.
    pub enum Projection {
        /// Far things look smaller.
        Perspective = "Perspective",
        /// Parallel lines stay parallel.
        Orthographic = "Orthographic",
    }
}
