//! Which glTF extensions are read, which are ignored with a warning, and which make a model unreadable.

use foldhash::HashSet;
use gltf::json::Root;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::error::GltfError;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";
/// Each gives a texture an image in another format. The first that a texture has is preferred.
pub(super) const IMAGE_SOURCES: [&str; 2] = ["EXT_texture_webp", "KHR_texture_basisu"];

/// The extensions that give no warning of their own.
const UNDERSTOOD: [&str; 16] = [
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
    INSTANCING,
    VISIBILITY,
    IMAGE_SOURCES[0],
    IMAGE_SOURCES[1],
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// An extension with one of these words in its name leaves the triangles as they are.
const NOT_GEOMETRY: [&str; 18] = [
    "animation",
    "audio",
    "environment",
    "features",
    "image",
    "interactivity",
    "light",
    "lights",
    "manifold",
    "material",
    "materials",
    "metadata",
    "outline",
    "physics",
    "technique",
    "techniques",
    "texture",
    "visibility",
];

/// Reads one of an object's extensions, if it has it.
pub(super) fn read<'a, T: Deserialize<'a>>(
    extensions: Option<&'a Map<String, Value>>,
    name: &str,
) -> Result<Option<T>, GltfError> {
    let Some(value) = extensions.and_then(|all| all.get(name)) else { return Ok(None) };
    T::deserialize(value).map(Some).map_err(|error| GltfError::malformed(format!("its {name} is not valid: {error}")))
}

/// Refuses a document that requires an extension without which its triangles cannot be read.
///
/// One that we do not know is judged by its name, and then by the objects that carry it. If none does, it changes what
/// plain glTF means, and nothing can be trusted.
pub(super) fn check_required(document: &Value) -> Result<(), GltfError> {
    let is_harmless = |name: &&str| UNDERSTOOD.contains(name) || name.split('_').any(|it| NOT_GEOMETRY.contains(&it));
    let required = items(document, "extensionsRequired").filter_map(Value::as_str);
    let doubtful: Vec<_> = required.filter(|name| !is_harmless(name)).collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    let primitives = items(document, "meshes").flat_map(|mesh| items(mesh, "primitives"));
    let data = ["buffers", "bufferViews", "accessors"].into_iter().flat_map(|key| items(document, key));
    let on_geometry: HashSet<_> = primitives.chain(data).flat_map(carried_by).collect();
    let mut anywhere = HashSet::default();
    collect_carried(document, &mut anywhere);
    match doubtful.into_iter().find(|name| on_geometry.contains(name) || !anywhere.contains(name)) {
        Some(name) => Err(GltfError::new(
            format!("its geometry requires the extension {name}, which is not supported"),
            "Export it without that extension",
        )),
        None => Ok(()),
    }
}

/// One warning for each extension that is not drawn as the file asks.
pub(super) fn warnings(root: &Root) -> impl Iterator<Item = String> {
    let required: HashSet<_> = root.extensions_required.iter().collect();
    let mut seen: HashSet<&str> = UNDERSTOOD.into_iter().collect();
    let names = root.extensions_used.iter().chain(&root.extensions_required);
    names.filter(move |name| seen.insert(name)).map(move |name| match name.as_str() {
        "KHR_materials_transmission" => format!("{name} is drawn as plain transparency"),
        "KHR_materials_variants" => format!("{name} is ignored: the model has its default materials"),
        _ if required.contains(name) => format!("the required extension {name} is ignored, so the look may differ"),
        _ => format!("the optional extension {name} is ignored"),
    })
}

fn items<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object[key].as_array().into_iter().flatten()
}

fn carried_by(object: &Value) -> impl Iterator<Item = &str> {
    object["extensions"].as_object().into_iter().flat_map(Map::keys).map(String::as_str)
}

/// The recursion is bounded, because the JSON parser limits the depth of nesting.
fn collect_carried<'a>(value: &'a Value, names: &mut HashSet<&'a str>) {
    names.extend(carried_by(value));
    let members = value.as_object().into_iter().flat_map(Map::values);
    for inner in members.chain(value.as_array().into_iter().flatten()) {
        collect_carried(inner, names);
    }
}
