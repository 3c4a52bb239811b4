//! The headings and units of the inspector's rows.

use jarvig_core::component::ComponentKind;
use jarvig_core::internal::fields::{Field, Unit};

use crate::text::{field_label, title};

/// The heading to show before a field, which groups fields that the file has in one flat list.
pub fn heading_before(kind: ComponentKind, path: &str) -> Option<&'static str> {
    use ComponentKind::{DirectionalLight, Flyer, PointLight, SpotLight, Walker, WorldSettings};
    match (kind, path) {
        (DirectionalLight | PointLight | SpotLight, "cast_shadows") => Some("Shadows"),
        (WorldSettings, "probe_update_policy") => Some("Probes"),
        (WorldSettings, "startup_camera") => Some("Play"),
        (Walker | Flyer, "speed") => Some("Movement"),
        (Walker | Flyer, "wish_velocity") => Some("State"),
        _ => None,
    }
}

/// What a row calls the field `key`, which is at `path`.
pub fn row_label(kind: ComponentKind, path: &str, key: &str) -> String {
    let label = match path {
        _ if kind != ComponentKind::WorldSettings => return field_label(kind, key),
        "sky.kind" => "Kind of Sky",
        "sky.image_sun" => "Sun from Image",
        "sky.night_brightness" => "Night",
        "fog.enabled" => "Height Fog",
        "fog.color" => "Fog Colour",
        "bloom.enabled" => "Use Bloom",
        "exposure.compensation_ev" => "Compensation",
        "exposure.max_brighten_ev" => "Max Brighten",
        "exposure.max_darken_ev" => "Max Darken",
        "exposure.adaptation_s" => "Adaptation",
        _ => return field_label(kind, key),
    };
    label.to_owned()
}

/// A remark to show under a field.
pub fn note_after(kind: ComponentKind, field: &Field) -> Option<&'static str> {
    match (field.key, field.unit) {
        ("roughness", Unit::TimesMap) if kind != ComponentKind::Terrain => {
            Some("These two multiply the maps: 1 leaves a map as it is.")
        }
        ("image_sun", _) => Some("The level's own suns shine as well."),
        _ => None,
    }
}

/// What the inspector calls one of the names that the field `key` can have.
pub fn choice_label(key: &str, name: &str) -> String {
    match (key, name) {
        ("mapping", "stretch") => "Stretch to Fit".to_owned(),
        ("mapping", "world") => "By the Metre, World".to_owned(),
        ("mapping", "object") => "By the Metre, Object".to_owned(),
        _ => title(name),
    }
}

/// The unit's symbol, and the factor by which a stored number is multiplied for display.
pub fn unit(kind: ComponentKind, field: &Field) -> (&'static str, f64) {
    let moves = matches!(kind, ComponentKind::RigidBody | ComponentKind::Walker | ComponentKind::Flyer);
    match field.unit {
        Unit::None if moves => match field.key {
            "mass_kg" => ("kg", 1.0),
            "speed" | "sprint_speed" | "velocity" | "wish_velocity" => ("m/s", 1.0),
            "acceleration" | "gravity" => ("m/s²", 1.0),
            "angular_velocity" => ("°/s", 1_f64.to_degrees()),
            "push_force" => ("N", 1.0),
            _ => ("", 1.0),
        },
        Unit::None if field.key.ends_with("_ev") => ("stops", 1.0),
        Unit::None if field.key == "adaptation_s" => ("s", 1.0),
        Unit::None => ("", 1.0),
        Unit::Metres => ("m", 1.0),
        Unit::Radians => ("°", 1_f64.to_degrees()),
        Unit::Degrees => ("°", 1.0),
        Unit::Lux => ("lx", 1.0),
        Unit::Candela => ("cd", 1.0),
        Unit::Pixels => ("px", 1.0),
        Unit::Texels => ("texels", 1.0),
        Unit::TimesMap => ("× its map", 1.0),
    }
}
