//! A model to import.

use std::fs;
use std::path::{Path, PathBuf};

use jarvig_core::serde_json::json;

/// Writes a dome, 2 m wide, of `cells` by `cells` pairs of triangles.
pub fn write_dome(folder: &Path, cells: u32) -> PathBuf {
    let side = cells + 1;
    let position = |index: u32| {
        let [x, z] = [index % side, index / side].map(|step| 2.0 * step as f32 / cells as f32 - 1.0);
        [x, 1.0 - (x * x + z * z) / 2.0, z]
    };
    let positions: Vec<_> = (0..side * side).map(position).collect();
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let indices: Vec<_> = corners.flat_map(|at| [at, at + side, at + 1, at + 1, at + side, at + side + 1]).collect();
    let bytes: [&[u8]; 2] = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&indices)];
    fs::write(folder.join("dome.bin"), bytes.concat()).unwrap();

    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": positions.len(), "type": "VEC3", "min": [-1, 0, -1], "max": [1, 1, 1]},
            {"bufferView": 1, "componentType": 5125, "count": indices.len(), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": bytes[0].len()},
            {"buffer": 0, "byteOffset": bytes[0].len(), "byteLength": bytes[1].len()},
        ],
        "buffers": [{"uri": "dome.bin", "byteLength": bytes[0].len() + bytes[1].len()}],
    });
    let path = folder.join("dome.gltf");
    fs::write(&path, gltf.to_string()).unwrap();
    path
}
