//! Formatting numbers and identifiers for display.

use jarvig_core::component::{ComponentKind, FaceId, ParametricBlock};
use jarvig_core::internal::text::printable;

/// A number with its noun: "1 entity", "12,000 entities".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number as u64), if number == 1 { one } else { many })
}

/// A number with commas between the thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Turns an identifier into a title: `ParametricBlock` becomes "Parametric Block", and `on-demand` "On Demand".
pub fn title(name: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for piece in name.split(['_', '-', ' ']) {
        for (index, letter) in piece.chars().enumerate() {
            match words.last_mut() {
                Some(word) if index > 0 && !(letter.is_uppercase() && word.ends_with(char::is_lowercase)) => {
                    word.push(letter)
                }
                _ => words.push(letter.to_uppercase().collect()),
            }
        }
    }
    let spelled = words.iter().map(|word| match word.as_str() {
        "Color" => "Colour",
        "Colors" => "Colours",
        "Uv" => "UV",
        "Fov" => "FOV",
        "Lod" => "LOD",
        "Directx" => "DirectX",
        "Opengl" => "OpenGL",
        other => other,
    });
    spelled.collect::<Vec<_>>().join(" ")
}

/// What the editor calls a game's type: `coins.PressurePlate` is "Pressure Plate".
pub fn type_title(type_name: &str) -> String {
    title(type_name.rsplit_once('.').map_or(type_name, |(_, last)| last))
}

/// What the inspector calls a key of the level file.
pub fn field_label(kind: ComponentKind, key: &str) -> String {
    let short = match (kind, key) {
        (ComponentKind::WorldSettings, "enabled") => "Sky Light",
        (ComponentKind::Collider, "center_m") => "Offset",
        (ComponentKind::Collider, "layer") => "Layers",
        (ComponentKind::Collider, "mask") => "Collides With",
        (ComponentKind::Collider, "restitution") => "Bounce",
        (ComponentKind::RigidBody, "angular_velocity") => "Spin",
        (ComponentKind::RigidBody, "linear_damping") => "Damping",
        (ComponentKind::RigidBody, "angular_damping") => "Spin Damping",
        (ComponentKind::Scatter, "prefab") => "Copies Of",
        (ComponentKind::Scatter, "scale") => "Size From",
        (ComponentKind::Scatter, "lean") => "Lean With Slope",
        (ComponentKind::Scatter, "tilt_deg") => "Random Tilt",
        (ComponentKind::Scatter, "layer") => "Grows On",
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
        (_, "tile_m") => "Tile Size",
        (_, "face_materials") => "Faces",
        (_, "einstein") => "Fine Bumps",
        (_, "material_layers") => "Layers",
        _ => {
            let key = key.strip_prefix("einstein_").unwrap_or(key);
            let units = ["_m", "_kg", "_px", "_deg", "_rad", "_radians"];
            return title(units.iter().find_map(|unit| key.strip_suffix(unit)).unwrap_or(key));
        }
    };
    short.to_owned()
}

/// A field's path in a diff or a conflict, in the inspector's words: "Point Light > Intensity".
pub fn path_label(path: &str) -> String {
    let keys: Vec<&str> = path.split('.').filter(|key| !key.is_empty()).collect();
    let labels: Vec<String> = match keys.first().and_then(|first| ComponentKind::from_name(first)) {
        // A layer goes by the name that the user gave it, and its own `name` is not that of its textures.
        Some(kind) if keys.len() > 2 && keys[1] == "material_layers" => {
            let rest = if keys[3..] == ["name"] { &["layer_name"] } else { &keys[3..] };
            [title(keys[0]), printable(keys[2]).into_owned()]
                .into_iter()
                .chain(rest.iter().map(|key| field_label(kind, key)))
                .collect()
        }
        Some(kind) => [title(keys[0])].into_iter().chain(keys[1..].iter().map(|key| field_label(kind, key))).collect(),
        None if path == "translation" => vec![field_label(ComponentKind::Transform, path)],
        None => keys.into_iter().map(title).collect(),
    };
    labels.join(" > ")
}

/// "Top Face" for a side of a box, and "Face 21" for a face of a body.
pub fn face_title(block: &ParametricBlock, face: FaceId) -> String {
    let side = face.on_box().filter(|_| block.body_faces().is_none());
    side.map_or(format!("Face {}", face.0), |side| format!("{} Face", title(side.name())))
}

/// A key for sorting names. It ignores case, and puts "Floor 2" before "Floor 10".
pub fn name_order(name: &str) -> (String, u64) {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    (stem.trim_end().to_lowercase(), name[stem.len()..].parse().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_are_grouped_in_thousands() {
        let spelled = [1, 999, 1000, 101_003, 1_234_567].map(|number| super::count(number, "cube", "cubes"));
        assert_eq!(spelled, ["1 cube", "999 cubes", "1,000 cubes", "101,003 cubes", "1,234,567 cubes"]);
    }

    #[test]
    fn names_in_any_spelling_become_titles() {
        let titles = ["ParametricBlock", "on-demand", "uv_scale", "Horizontal XZ"].map(super::title);
        assert_eq!(titles, ["Parametric Block", "On Demand", "UV Scale", "Horizontal XZ"]);
    }
}
