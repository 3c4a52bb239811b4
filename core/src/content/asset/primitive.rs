//! Turns one glTF primitive into a plain triangle list, in its resting shape.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use glam::{DAffine3, Vec2, Vec3, Vec4};
use gltf::json::mesh::{self, Mode, MorphTarget, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::accessor::Elements;
use super::budget::Budget;
use super::draco::DracoMesh;
use super::error::GltfError;
use super::material::RequiredAttributes;
use super::placing::{self, VertexTransform, WHITE};
use super::skin::{self, Influences};
use super::{ModelFile, tangents};
use crate::content::geometry::MeshData;
use crate::limits::MODEL_JOINTS_PER_VERTEX;

/// With this many vertices for each triangle, a hash map of the used ones costs less than an array of all.
const FEW_OF_MANY: usize = 256;

/// Whether the primitive is a surface, rather than points or lines.
pub(super) fn has_faces(primitive: &mesh::Primitive) -> bool {
    matches!(primitive.mode, Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

/// Whether a skin moves the primitive, if its node has one.
pub(super) fn has_joints(primitive: &mesh::Primitive) -> bool {
    [Semantic::Joints(0), Semantic::Weights(0)].into_iter().all(|semantic| accessor(primitive, semantic).is_some())
}

/// How many triangles the primitive's accessors say that it has. Nothing is read, and reading never gives more.
pub(super) fn declared_triangles(file: &ModelFile, primitive: &mesh::Primitive) -> Result<usize, GltfError> {
    let Checked::Valid(mode) = primitive.mode else { return Err(GltfError::malformed("its mode is unknown")) };
    let Some(positions) = accessor(primitive, Semantic::Positions).filter(|_| has_faces(primitive)) else {
        return Ok(0);
    };
    let corners = file.get(primitive.indices.unwrap_or(positions), "accessor")?.count.0;
    Ok(triangle_count(mode, usize::try_from(corners).unwrap_or(usize::MAX)))
}

fn triangle_count(mode: Mode, corners: usize) -> usize {
    if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
}

fn accessor(primitive: &mesh::Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// What gives a primitive its resting shape.
#[derive(Clone, Copy)]
pub(super) struct Deformation<'a> {
    /// The morph targets whose weight is not zero, by number.
    pub targets: &'a [(usize, f32)],
    /// The transforms of the skin's joints. With them, the result is in the scene's frame.
    pub joints: Option<&'a [DAffine3]>,
}

/// Reads a primitive that declares triangles. Without `required`, only positions and normals are read.
pub(super) fn read(
    file: &ModelFile,
    primitive: &mesh::Primitive,
    required: Option<RequiredAttributes>,
    deformation: Deformation,
    budget: &Budget,
) -> Result<MeshData, GltfError> {
    let draco = DracoMesh::of(file, primitive, declared_triangles(file, primitive)?, budget)?;
    let mut reader = Reader { file, primitive, draco, vertex_count: 0, vertices: Vec::new() };
    let mut mesh = reader.shape()?;
    if let Some(required) = required {
        reader.add_surface(&mut mesh, required)?;
    }
    reader.morph(&mut mesh, deformation.targets)?;
    normalize_directions(&mut mesh);
    if let Some(joints) = deformation.joints {
        reader.skin(&mut mesh, joints)?;
    }
    placing::check_positions(&mesh.positions)?;
    placing::fill_missing_normals(&mut mesh, 0, 0);
    if let Some(set) = required.and_then(|required| required.normal_map_set.map(|set| set != required.uv_set))
        && mesh.tangents.is_empty()
    {
        tangents::generate(&mut mesh, set);
    }
    Ok(mesh)
}

struct Reader<'a> {
    file: &'a ModelFile,
    primitive: &'a mesh::Primitive,
    draco: Option<DracoMesh>,
    /// How many vertices the primitive has in the file.
    vertex_count: usize,
    /// For each vertex of the result, its index in the file. Vertices that no triangle uses are left out.
    vertices: Vec<u32>,
}

impl<'a> Reader<'a> {
    fn attribute(&self, semantic: Semantic, widths: RangeInclusive<usize>) -> Result<Option<Elements<'a>>, GltfError> {
        let name = semantic.to_string();
        let Some(index) = accessor(self.primitive, semantic) else { return Ok(None) };
        let normalized = self.file.get(index, "accessor")?.normalized;
        let decoded = self.draco.as_ref().map_or(Ok(None), |draco| draco.attribute(&name, normalized))?;
        match decoded {
            Some(elements) => elements.checked(widths, self.vertex_count, "positions").map_err(|it| it.within(name)),
            None => Elements::read_each(self.file, index, widths, self.vertex_count, "positions"),
        }
        .map(Some)
    }

    fn gather<const N: usize>(&self, elements: &Elements) -> Vec<[f32; N]> {
        self.vertices.iter().map(|&vertex| elements.floats(vertex as usize)).collect()
    }

    /// The triangles, positions and normals. Missing normals are left zero.
    fn shape(&mut self) -> Result<MeshData, GltfError> {
        let Some(positions) = self.attribute(Semantic::Positions, 3..=3)? else { return Ok(MeshData::default()) };
        self.vertex_count = positions.count;
        let normals = self.attribute(Semantic::Normals, 3..=3)?;
        // Without normals glTF asks for flat shading, so no vertex is shared.
        let indices = self.triangles(normals.is_some())?;
        Ok(MeshData {
            positions: self.gather(&positions),
            normals: normals.map_or_else(|| vec![[0.0; 3]; self.vertices.len()], |normals| self.gather(&normals)),
            indices,
            ..MeshData::default()
        })
    }

    /// Lists the vertices that the triangles use, in order of first use. Returns the triangles' indices into that list.
    fn triangles(&mut self, share_vertices: bool) -> Result<Vec<u32>, GltfError> {
        let (mode, stream) = match (&self.draco, self.primitive.mode) {
            (None, Checked::Valid(mode)) => {
                (mode, self.primitive.indices.map(|index| Elements::read_indices(self.file, index)).transpose()?)
            }
            // Draco decodes to a list, even of what was a strip.
            (draco, _) => (Mode::Triangles, draco.as_ref().map(DracoMesh::indices)),
        };
        let count = self.vertex_count;
        let triangles = triangle_count(mode, stream.as_ref().map_or(count, |stream| stream.count));
        let mut indices = Vec::with_capacity(triangles * 3);
        // Each entry is one more than the vertex's index in the list, so that zeroed memory means unused.
        // Many small primitives may share one large array of vertices, and must not each pay for all of it.
        let uses_few = triangles < count / FEW_OF_MANY;
        let mut remap = vec![0u32; if uses_few { 0 } else { count }];
        let mut remap_of_few = HashMap::<u32, u32>::default();
        for corner in (0..triangles).flat_map(|triangle| corners(mode, triangle)) {
            let vertex = stream.as_ref().map_or(corner as u32, |stream| stream.index(corner));
            if vertex as usize >= count {
                let cause = format!("a triangle uses vertex {vertex}, but there are only {count}");
                return Err(GltfError::malformed(cause));
            }
            let remapped = if uses_few { remap_of_few.entry(vertex).or_default() } else { &mut remap[vertex as usize] };
            if *remapped == 0 || !share_vertices {
                self.vertices.push(vertex);
                *remapped = self.vertices.len() as u32;
            }
            indices.push(*remapped - 1);
        }
        Ok(indices)
    }

    /// Adds the UVs, colours and tangents.
    fn add_surface(&self, mesh: &mut MeshData, required: RequiredAttributes) -> Result<(), GltfError> {
        mesh.uvs = self.uvs(required.uv_set)?;
        if let Some(set) = required.second_uv_set {
            mesh.second_uvs = self.uvs(set)?;
        }
        if let Some(colors) = self.attribute(Semantic::Colors(0), 3..=4)? {
            let usable =
                |color: Vec4| if color.is_finite() { color.clamp(Vec4::ZERO, Vec4::ONE).into() } else { WHITE };
            mesh.colors = self.gather(&colors).into_iter().map(Vec4::from).map(usable).collect();
        }
        // glTF ignores tangents that come without normals.
        if required.normal_map_set.is_some()
            && accessor(self.primitive, Semantic::Normals).is_some()
            && let Some(tangents) = self.attribute(Semantic::Tangents, 4..=4)?
        {
            mesh.tangents = self.gather(&tangents);
        }
        Ok(())
    }

    /// A set that the primitive lacks is replaced by its first: exporters name a lightmap's set and then omit it.
    fn uvs(&self, set: u32) -> Result<Vec<[f32; 2]>, GltfError> {
        let set = if accessor(self.primitive, Semantic::TexCoords(set)).is_some() { set } else { 0 };
        let Some(uvs) = self.attribute(Semantic::TexCoords(set), 2..=2)? else {
            return Ok(vec![[0.0; 2]; self.vertices.len()]);
        };
        let usable = |uv| if Vec2::from(uv).is_finite() { uv } else { [0.0; 2] };
        Ok(self.gather(&uvs).into_iter().map(usable).collect())
    }

    fn morph(&self, mesh: &mut MeshData, weights: &[(usize, f32)]) -> Result<(), GltfError> {
        let has_normals = accessor(self.primitive, Semantic::Normals).is_some();
        for &(number, weight) in weights {
            let Some(target) = self.primitive.targets.as_ref().and_then(|all| all.get(number)) else { break };
            let MorphTarget { positions, normals, tangents } = *target;
            self.displace(&mut mesh.positions, positions, weight)
                .and_then(|()| self.displace(&mut mesh.normals, normals.filter(|_| has_normals), weight))
                .and_then(|()| self.displace(&mut mesh.tangents, tangents, weight))
                .map_err(|error| error.within(format_args!("morph target {number}")))?;
        }
        Ok(())
    }

    fn displace<const N: usize>(
        &self,
        values: &mut [[f32; N]],
        offsets: Option<Index<Accessor>>,
        weight: f32,
    ) -> Result<(), GltfError> {
        let Some(offsets) = offsets.filter(|_| !values.is_empty()) else { return Ok(()) };
        let offsets = Elements::read_each(self.file, offsets, 3..=4, self.vertex_count, "positions")?;
        for (value, &vertex) in values.iter_mut().zip(&self.vertices) {
            for (component, offset) in value.iter_mut().zip(offsets.floats::<3>(vertex as usize)) {
                *component += weight * offset;
            }
        }
        Ok(())
    }

    fn skin(&self, mesh: &mut MeshData, joints: &[DAffine3]) -> Result<(), GltfError> {
        let mut influences = Vec::new();
        for set in 0..MODEL_JOINTS_PER_VERTEX / 4 {
            match (self.attribute(Semantic::Joints(set), 4..=4)?, self.attribute(Semantic::Weights(set), 4..=4)?) {
                (Some(joints), Some(weights)) => influences.push(Influences { joints, weights }),
                _ => break,
            }
        }
        let mut is_mirrored = Vec::with_capacity(self.vertices.len());
        for (at, &vertex) in self.vertices.iter().enumerate() {
            let transform = VertexTransform::new(skin::blend(joints, &influences, vertex as usize)?);
            mesh.positions[at] = transform.position(mesh.positions[at]);
            mesh.normals[at] = transform.normal(mesh.normals[at]);
            if let Some(tangent) = mesh.tangents.get_mut(at) {
                *tangent = transform.tangent(*tangent);
            }
            is_mirrored.push(transform.mirrors);
        }
        for corners in mesh.indices.as_chunks_mut::<3>().0 {
            if is_mirrored[corners[0] as usize] {
                corners.swap(1, 2);
            }
        }
        Ok(())
    }
}

/// The positions of a triangle's corners in the index stream.
fn corners(mode: Mode, triangle: usize) -> [usize; 3] {
    match mode {
        Mode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
        Mode::TriangleFan => [triangle + 1, triangle + 2, 0],
        _ => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
    }
}

/// Scales normals and tangents to unit length. An unusable normal becomes zero, and an unusable tangent removes all.
fn normalize_directions(mesh: &mut MeshData) {
    let unit = |vector: Vec3| Some(vector.as_dvec3().try_normalize()?.as_vec3());
    for normal in &mut mesh.normals {
        *normal = unit(Vec3::from(*normal)).unwrap_or_default().into();
    }
    let tangent = |&[x, y, z, w]: &[f32; 4]| Some(unit(Vec3::new(x, y, z))?.extend(1f32.copysign(w)).to_array());
    mesh.tangents = mesh.tangents.iter().map(tangent).collect::<Option<_>>().unwrap_or_default();
}
