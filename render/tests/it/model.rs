//! Models to import.

use std::fs;
use std::path::{Path, PathBuf};

use jarvig_core::serde_json::{Value, json};

/// Writes a dome, 2 m wide, of `cells` by `cells` pairs of triangles.
pub fn write_dome(folder: &Path, cells: u32) -> PathBuf {
    write_sheets(folder, cells, &[|x, z| [x, 1.0 - (x * x + z * z) / 2.0, z]], None)
}

/// Writes a closed cube, 2 m wide, of six sheets that are drawn from both sides.
pub fn write_sheet_room(folder: &Path, cells: u32) -> PathBuf {
    let sheets: [Sheet; 6] = [
        |u, v| [u, v, 1.0],
        |u, v| [u, v, -1.0],
        |u, v| [u, 1.0, v],
        |u, v| [u, -1.0, v],
        |u, v| [1.0, u, v],
        |u, v| [-1.0, u, v],
    ];
    write_sheets(
        folder,
        cells,
        &sheets,
        Some(json!({"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}})),
    )
}

/// From two coordinates between -1 and 1 to a point.
type Sheet = fn(f32, f32) -> [f32; 3];

fn write_sheets(folder: &Path, cells: u32, sheets: &[Sheet], material: Option<Value>) -> PathBuf {
    let side = cells + 1;
    let position = |index: u32| {
        let [u, v] = [index % side, index / side % side].map(|step| 2.0 * step as f32 / cells as f32 - 1.0);
        sheets[(index / (side * side)) as usize](u, v)
    };
    let positions: Vec<_> = (0..side * side * sheets.len() as u32).map(position).collect();
    let lowest = positions.iter().map(|position| position[1]).fold(0.0, f32::min);
    let corners_from = |first: u32| (0..cells * cells).map(move |cell| first + cell + cell / cells);
    let corners = (0..sheets.len() as u32).flat_map(|sheet| corners_from(sheet * side * side));
    let indices: Vec<_> = corners.flat_map(|at| [at, at + side, at + 1, at + 1, at + side, at + side + 1]).collect();
    let bytes: [&[u8]; 2] = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&indices)];
    fs::write(folder.join("dome.bin"), bytes.concat()).unwrap();

    let mut gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": positions.len(), "type": "VEC3", "min": [-1, lowest, -1], "max": [1, 1, 1]},
            {"bufferView": 1, "componentType": 5125, "count": indices.len(), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": bytes[0].len()},
            {"buffer": 0, "byteOffset": bytes[0].len(), "byteLength": bytes[1].len()},
        ],
        "buffers": [{"uri": "dome.bin", "byteLength": bytes[0].len() + bytes[1].len()}],
    });
    if let Some(material) = material {
        gltf["materials"] = json!([material]);
        gltf["meshes"][0]["primitives"][0]["material"] = json!(0);
    }
    let path = folder.join("dome.gltf");
    fs::write(&path, gltf.to_string()).unwrap();
    path
}
