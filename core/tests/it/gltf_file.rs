//! Writes small glTF files for the tests.

use base64::Engine;
use serde_json::{Value, json};

/// A document and its one buffer.
#[derive(Clone)]
pub struct GltfFile {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl GltfFile {
    /// One node that shows a unit square at z = 0, facing +Z: accessor 0 has its positions and 1 its indices.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [], "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        file.indices(&[0, 1, 2, 0, 2, 3]);
        file
    }

    pub fn from_glb(bytes: &[u8]) -> Self {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self { json: serde_json::from_slice(&bytes[20..end]).unwrap(), buffer: bytes[end + 8..].to_vec() }
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds a buffer view and returns its index.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        push(&mut self.json["bufferViews"], view)
    }

    /// Adds an accessor and returns its index.
    pub fn accessor(&mut self, bytes: &[u8], mut description: Value) -> usize {
        description["bufferView"] = self.view(bytes).into();
        push(&mut self.json["accessors"], description)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let description = json!({"componentType": 5126, "count": elements.len(), "type": format!("VEC{N}")});
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), description)
    }

    pub fn indices(&mut self, indices: &[u16]) -> usize {
        self.accessor(
            bytemuck::cast_slice(indices),
            json!({"componentType": 5123, "count": indices.len(), "type": "SCALAR"}),
        )
    }

    /// Gives the primitive a material whose colour is the image at `uri`.
    pub fn textured(mut self, uri: &str) -> Self {
        self.json["images"] = json!([{"uri": uri}]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = 0.into();
        self
    }

    /// The document with its buffer at `uri`.
    pub fn text(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        let first = json!({"byteLength": self.buffer.len(), "uri": uri});
        let others = self.json["buffers"].as_array().into_iter().flatten().skip(1).cloned();
        json["buffers"] = [first].into_iter().chain(others).collect();
        serde_json::to_vec_pretty(&json).unwrap()
    }

    pub fn embedded(&self) -> Vec<u8> {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.text(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.text(None);
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |length: usize| (length as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }
}

fn push(array: &mut Value, value: Value) -> usize {
    let array = array.as_array_mut().unwrap();
    array.push(value);
    array.len() - 1
}

/// A one-pixel PNG file.
pub fn png(grey: u8) -> Vec<u8> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 1, 1).write_header().unwrap().write_image_data(&[grey]).unwrap();
    file
}
