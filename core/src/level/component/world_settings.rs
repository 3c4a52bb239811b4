//! The settings of a whole level, and the marker component of the entity that represents them in the editor.

use super::{Bloom, Exposure, Fog, Sky, SkyKind};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, Hint, Rules};

record! {
    /// Marks the one entity that stands for the level's sky, probe policy and startup camera.
    pub struct WorldSettings {}
}

impl Rules for WorldSettings {}

record! {
    /// The level's sky, fog, bloom, exposure, probe policy and startup camera: `world_settings` in the file.
    pub struct LevelSettings {
        /// The entity that has the WorldSettings component.
        entity: EntityUuid = EntityUuid::UNSET;
        /// Whether the sky gives light.
        enabled: bool = true;
        /// Multiplies both sky colours.
        intensity: f32 = 0.2, not_negative();
        /// The sky's radiance straight up.
        upper: [f32; 3] = [0.55, 0.68, 0.86], hint(Hint::Color);
        /// The sky's radiance straight down.
        lower: [f32; 3] = [0.22, 0.16, 0.11], hint(Hint::Color);
        /// When reflection probes are captured again.
        probe_update_policy: ProbeUpdatePolicy = ProbeUpdatePolicy::Static;
        /// The entity whose Camera a running game looks through. There is no fallback.
        startup_camera: Option<EntityUuid> = None, optional();
        /// A physical sky or an image, in place of the two colours.
        sky: Sky = Sky::default(), own();
        /// Height fog.
        fog: Fog = Fog::default(), own();
        /// The glow round bright things.
        bloom: Bloom = Bloom::default(), own();
        /// How bright the picture is.
        exposure: Exposure = Exposure::default(), own();
    }
}

impl Rules for LevelSettings {
    fn omits(&self, _: &str) -> bool {
        self.startup_camera.is_none()
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        match field.key {
            "entity" => None,
            "intensity" | "upper" | "lower" if self.sky.kind != SkyKind::Gradient => None,
            _ => Some(*field),
        }
    }
}

choice! {
    /// When reflection probes are captured again.
    pub enum ProbeUpdatePolicy {
        /// Once, and on command.
        Static = "static",
        /// On command.
        OnDemand = "on-demand",
        /// After any edit.
        OnTransform = "on-transform",
        /// After a change to lights, sky or emission.
        OnLighting = "on-lighting",
        /// After any edit, a face at a time from the start.
        TimeSliced = "time-sliced",
    }
}
