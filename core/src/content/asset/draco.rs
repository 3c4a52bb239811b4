//! `KHR_draco_mesh_compression`: a primitive whose indices and attributes are one compressed stream.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex};
use gltf::json::accessor::ComponentType;
use gltf::json::{Index, buffer, mesh};
use serde::Deserialize;

use super::ModelFile;
use super::accessor::Elements;
use super::budget::Budget;
use super::error::GltfError;
use super::extensions::{self, DRACO};
use crate::task::catch_panic;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    buffer_view: Index<buffer::View>,
    /// The id in the stream of each attribute that it holds, by its name in glTF.
    attributes: BTreeMap<String, u32>,
}

/// A decoded stream.
pub(super) struct DracoMesh {
    mesh: Mesh,
    attribute_ids: BTreeMap<String, u32>,
}

impl DracoMesh {
    /// Decodes the primitive, if it is compressed. It may have at most `triangles`, which its accessors declare.
    pub fn of(
        file: &ModelFile,
        primitive: &mesh::Primitive,
        triangles: usize,
        budget: &Budget,
    ) -> Result<Option<Self>, GltfError> {
        let others = primitive.extensions.as_ref().map(|all| &all.others);
        let Some(extension) = extensions::read::<Extension>(others, DRACO)? else { return Ok(None) };
        let mesh = decode(file.view(extension.buffer_view)?.0, triangles, budget)?;
        Ok(Some(Self { mesh, attribute_ids: extension.attributes }))
    }

    pub fn indices(&self) -> Elements<'static> {
        let bytes = self.mesh.faces().as_flattened().iter().flat_map(|point| point.0.to_le_bytes());
        Elements::packed(bytes.collect(), ComponentType::U32, 1, false)
    }

    /// The attribute with this name in glTF, if the stream holds it. `normalized` is what its accessor says.
    pub fn attribute(&self, name: &str, normalized: bool) -> Result<Option<Elements<'static>>, GltfError> {
        let Some(&id) = self.attribute_ids.get(name) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(id);
        let attribute = attribute.ok_or_else(|| GltfError::malformed(format!("its Draco data has no {name}")))?;
        elements(attribute, self.mesh.num_points(), normalized).map(Some)
    }
}

/// Decodes a stream and reads all its attributes, as the fuzzer does. Returns the number of triangles.
pub fn check_draco(stream: &[u8], most_triangles: usize, most_bytes: u64) -> Result<usize, String> {
    let mesh = decode(stream, most_triangles, &Budget::new(most_bytes)).map_err(|error| error.cause)?;
    for id in 0..mesh.num_attributes() {
        elements(mesh.attribute(id), mesh.num_points(), false).map_err(|error| error.cause)?;
    }
    Ok(mesh.num_faces())
}

fn decode(stream: &[u8], most_triangles: usize, budget: &Budget) -> Result<Mesh, GltfError> {
    // The decoder checks these as it reads each count, before it allocates.
    let limits = DecodeLimits::default().with_max_faces(most_triangles as u64).with_max_decoded_bytes(budget.left());
    let mut mesh = Mesh::new();
    catch_panic(|| MeshDecoder::new().decode(&mut DecoderBuffer::new(stream).with_limits(limits), &mut mesh))
        .map_err(damaged)?
        .map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => GltfError::malformed(format!(
                "its Draco data is larger than its accessors say, or than the limit ({})",
                error.message()
            )),
            _ => damaged(error.message()),
        })?;
    // Points may share a value in the stream, but each gets its own here.
    let point_bytes: u64 = (0..mesh.num_attributes()).map(|id| value_size(mesh.attribute(id)) as u64).sum();
    budget.spend(point_bytes.saturating_mul(mesh.num_points() as u64))?;
    Ok(mesh)
}

fn damaged(cause: impl std::fmt::Display) -> GltfError {
    GltfError::damaged(format!("its Draco data is damaged ({cause})"))
}

fn value_size(attribute: &PointAttribute) -> usize {
    usize::from(attribute.num_components()) * attribute.data_type().byte_length()
}

/// One value for each point.
fn elements(attribute: &PointAttribute, points: usize, normalized: bool) -> Result<Elements<'static>, GltfError> {
    let component_type = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        // Only joints are stored as these, and they are never negative.
        DataType::Int32 | DataType::Uint32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        other => return Err(GltfError::malformed(format!("its Draco data holds {other:?}, which glTF does not have"))),
    };
    let size = value_size(attribute);
    let stride = usize::try_from(attribute.byte_stride()).unwrap_or(0);
    if size == 0 || stride < size {
        return Err(damaged("an attribute has no values"));
    }
    let mut bytes = Vec::with_capacity(points * size);
    for point in 0..points as u32 {
        let at = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
        let value = attribute.buffer().data().get(at..).and_then(|rest| rest.get(..size));
        bytes.extend_from_slice(value.ok_or_else(|| damaged("a point has no value"))?);
    }
    let width = attribute.num_components().into();
    Ok(Elements::packed(bytes, component_type, width, normalized || attribute.normalized()))
}
