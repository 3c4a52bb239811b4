//! The sky and the fog of a level.

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, FieldErrors, Hint, Record, Rules, Unit};
use crate::format::relative_path;

record! {
    /// What surrounds the level, and lights it from every side.
    pub struct Sky {
        /// Where the sky comes from.
        kind: SkyKind = SkyKind::Gradient, optional();
        /// An equirectangular `.hdr` or `.exr` file, by its path from the project's folder.
        image: String = String::new(), may_be_empty(), optional();
        /// Multiplies a physical sky or an image.
        brightness: f32 = 1.0, within(0.0, 1e6), optional();
        /// Turns the image about the vertical, as it would turn an entity.
        rotation_deg: f32 = 0.0, unit(Unit::Degrees), usually(-360.0, 360.0), optional();
        /// Whether a sun in the image becomes a light that casts shadows. If not, its light is spread out.
        image_sun: bool = true, optional();
        /// The dust and mist in the air: 0 is a mountain top, 1 a clear day and 10 a milky one.
        haze: f32 = 1.0, within(0.0, 20.0), optional();
        /// The colour of the land below the horizon.
        ground_color: [f32; 3] = [0.16, 0.15, 0.13], hint(Hint::Color), within(0.0, 1.0), optional();
        /// How wide the sun's disc looks. The real one is 0.53 degrees, and 0 hides it.
        sun_size_deg: f32 = 1.0, unit(Unit::Degrees), within(0.0, 20.0), optional();
        /// Multiplies the stars and the glow of the night sky.
        night_brightness: f32 = 1.0, within(0.0, 1000.0), optional();
    }
}

impl Sky {
    /// The endings of the files that can be a sky.
    pub const IMAGE_EXTENSIONS: &[&str] = &["hdr", "exr"];

    /// A sky that follows the level's brightest sun.
    pub fn physical() -> Self {
        Self { kind: SkyKind::Physical, ..Self::default() }
    }

    /// The image at a path such as `Content/Skies/meadow.hdr`.
    pub fn image(path: impl Into<String>) -> Self {
        Self { kind: SkyKind::Image, image: path.into(), ..Self::default() }
    }

    fn uses(&self, key: &str) -> bool {
        match key {
            "kind" => true,
            "brightness" => self.kind != SkyKind::Gradient,
            "image" | "rotation_deg" | "image_sun" => self.kind == SkyKind::Image,
            _ => self.kind == SkyKind::Physical,
        }
    }
}

impl Rules for Sky {
    fn check(&self, errors: &mut FieldErrors) {
        relative_path::check_field("image", &self.image, errors);
    }

    fn omits(&self, key: &str) -> bool {
        !self.uses(key) && self.info().index_of(key).is_some_and(|index| self.holds_default(index))
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        self.uses(field.key).then_some(*field)
    }
}

choice! {
    /// Where a sky comes from.
    pub enum SkyKind {
        /// The two colours of the level's settings.
        Gradient = "gradient",
        /// The light of the brightest sun, scattered by the Earth's air.
        Physical = "physical",
        /// A photograph of high dynamic range.
        Image = "image",
    }
}

record! {
    /// Fog that is even below a height, and thins out above it.
    pub struct Fog {
        /// Whether there is fog.
        enabled: bool = false, optional();
        /// How far one can see in the thickest fog. At this distance it hides 95% of a thing.
        visibility_m: f32 = 300.0, unit(Unit::Metres), within(0.1, 1e9), optional();
        /// The height in the world up to which it is thickest.
        height_m: f64 = 0.0, unit(Unit::Metres), optional();
        /// Above that height, it is half as thick for each rise of this much. At 0 it fills all heights evenly.
        falloff_m: f32 = 15.0, unit(Unit::Metres), zero_means("None"), within(0.0, 1e9), optional();
        /// The air is clear up to this distance from the camera.
        start_m: f32 = 0.0, unit(Unit::Metres), within(0.0, 1e9), optional();
        /// The share of the sky's and the sun's light that it scatters. White is mist, and dark is smoke.
        color: [f32; 3] = [1.0; 3], hint(Hint::Color), within(0.0, 1.0), optional();
        /// How much it gathers the sun's light into a halo.
        sun_halo: f32 = 0.4, within(0.0, 0.95), optional();
        /// Its own radiance, for places that the sky does not light.
        glow: [f32; 3] = [0.0; 3], hint(Hint::Radiance), within(0.0, 1e9), optional();
    }
}

impl Rules for Fog {
    fn for_inspector(&self, field: &Field) -> Option<Field> {
        (self.enabled || field.key == "enabled").then_some(*field)
    }
}
