//! Turning the keys of the level file into labels.

use jarvig_core::component::ComponentKind;
use jarvig_core::internal::fields::Unit;

use crate::text::title;

pub fn field_label(kind: ComponentKind, key: &str) -> String {
    let short = match (kind, key) {
        (ComponentKind::WorldSettings, "enabled") => "Sky Light",
        (_, "name") => "Textures",
        (_, "translation") => "Position",
        (_, "rest_translation") => "Rest Position",
        (_, "upper") => "Sky Colour",
        (_, "lower") => "Ground Colour",
        (_, "inner_radians") => "Inner Angle",
        (_, "outer_radians") => "Outer Angle",
        (_, "probe_update_policy") => "Probe Updates",
        (_, "receive_shadows") => "Take Shadows",
        (_, "shadow_resolution") => "Resolution",
        (_, "shadow_distance_m") => "Distance",
        (_, "filter_radius") => "Softness",
        (_, "cascade_count") => "Cascades",
        (_, "cascade_distribution") => "Distribution",
        (_, "normal_convention") => "Normal Map",
        (_, "einstein") => "Detail",
        _ => {
            let key = key.strip_prefix("einstein_").unwrap_or(key);
            let units = ["_m", "_px", "_deg", "_rad", "_radians"];
            return title(units.iter().find_map(|unit| key.strip_suffix(unit)).unwrap_or(key));
        }
    };
    short.to_owned()
}

/// The heading to show before a field, which groups fields that the file has in one flat list.
pub fn heading_before(kind: ComponentKind, path: &str) -> Option<&'static str> {
    use ComponentKind::{DirectionalLight, PointLight, SpotLight, Terrain, WorldSettings};
    match (kind, path) {
        (DirectionalLight | PointLight | SpotLight, "cast_shadows") => Some("Shadows"),
        (Terrain, "einstein") => Some("Einstein Detail"),
        (WorldSettings, "startup_camera") => Some("Play"),
        _ => None,
    }
}

/// The unit's symbol, and the factor by which a stored number is multiplied for display.
pub fn unit(unit: Unit) -> (&'static str, f64) {
    match unit {
        Unit::None => ("", 1.0),
        Unit::Metres => ("m", 1.0),
        Unit::Radians => ("°", 1_f64.to_degrees()),
        Unit::Degrees => ("°", 1.0),
        Unit::Lux => ("lx", 1.0),
        Unit::Candela => ("cd", 1.0),
        Unit::Pixels => ("px", 1.0),
        Unit::Texels => ("texels", 1.0),
    }
}
