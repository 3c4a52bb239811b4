//! The headings and units of the inspector's rows.

use jarvig_core::component::ComponentKind;
use jarvig_core::internal::fields::Unit;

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
