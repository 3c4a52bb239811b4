//! Flattens a model's node tree into one mesh for each material.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::{DAffine3, DQuat, Mat4, Quat, Vec3};
use gltf::json::{Index, Mesh, Node};

use super::error::GltfError;
use super::primitive::Primitive;
use super::{ModelFile, ModelPart, material};
use crate::content::geometry::MeshData;

/// The most triangles in one model, counting a mesh once for each node that shows it.
const MAX_TRIANGLES: usize = 50_000_000;

// Vertex indices, and the counts in the catalog and the cache, are `u32`. Triangles may share no vertices.
const _: () = assert!(3 * MAX_TRIANGLES <= u32::MAX as usize);

/// Each mesh, with the transform of every node that shows it.
type MeshInstances = BTreeMap<Index<Mesh>, Vec<DAffine3>>;

/// Bakes the default scene's node transforms into its vertices, and merges the primitives that share a material.
pub(super) fn bake(file: &ModelFile) -> Result<Vec<ModelPart>, GltfError> {
    let instances = mesh_instances(file)?;
    // Triangles are counted before any are stored, because a small file can instance many primitives many times.
    let mut count = 0_usize;
    for_each_primitive(file, &instances, |_, primitive, transforms| {
        count = count.saturating_add(primitive.triangle_count().saturating_mul(transforms.len()));
        Ok(())
    })?;
    if count == 0 {
        return Err(GltfError::new("its scene has no triangles", "Export a scene with at least one mesh of faces"));
    }
    if count > MAX_TRIANGLES {
        let cause = format!("it has {count} triangles, and the limit is {MAX_TRIANGLES}");
        return Err(GltfError::new(cause, "Split it into several models, and repeat objects in the level instead"));
    }
    let mut meshes = BTreeMap::<usize, MeshData>::new();
    for_each_primitive(file, &instances, |material_index, primitive, transforms| {
        let two_sided = file.root.materials.get(material_index).is_some_and(|material| material.double_sided);
        let mesh = meshes.entry(material_index).or_insert_with(|| MeshData { two_sided, ..MeshData::default() });
        primitive.append_to(mesh, transforms)
    })?;
    Ok(meshes.into_iter().map(|(material, mesh)| ModelPart { mesh, material }).collect())
}

/// Calls `visit` for each primitive that has triangles, with its material's index and its instances' transforms.
fn for_each_primitive(
    file: &ModelFile,
    instances: &MeshInstances,
    mut visit: impl FnMut(usize, Primitive, &[DAffine3]) -> Result<(), GltfError>,
) -> Result<(), GltfError> {
    for (&index, transforms) in instances {
        for (number, primitive) in file.get(index, "mesh")?.primitives.iter().enumerate() {
            let visited = material::index_of(file, primitive.material).and_then(|material_index| {
                let read = Primitive::read(file, primitive, material::required_attributes(file, material_index))?;
                read.map_or(Ok(()), |primitive| visit(material_index, primitive, transforms))
            });
            visited.map_err(|error| error.within(format_args!("mesh {index}, primitive {number}")))?;
        }
    }
    Ok(())
}

/// The mesh instances of the default scene. In a file without nodes, each mesh appears once, at the origin.
fn mesh_instances(file: &ModelFile) -> Result<MeshInstances, GltfError> {
    let root = &file.root;
    if root.nodes.is_empty() {
        return Ok((0..root.meshes.len() as u32).map(|mesh| (Index::new(mesh), vec![DAffine3::IDENTITY])).collect());
    }
    let mut instances = MeshInstances::new();
    let mut visited = vec![false; root.nodes.len()];
    let mut pending: Vec<_> = root_nodes(file)?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = file.get(index, "node")?;
        if visited[index.value()] {
            return Err(GltfError::malformed(format!("node {index} has two parents, or is its own ancestor")));
        }
        visited[index.value()] = true;
        let transform = parent * local_transform(node);
        if let Some(mesh) = node.mesh {
            instances.entry(mesh).or_default().push(transform);
        }
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
    }
    Ok(instances)
}

/// The default scene's root nodes. In a file without scenes, these are the nodes that have no parent.
fn root_nodes(file: &ModelFile) -> Result<Vec<Index<Node>>, GltfError> {
    let root = &file.root;
    if root.scene.is_some() || !root.scenes.is_empty() {
        return Ok(file.get(root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children: HashSet<_> = root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
    Ok((0..root.nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node)).collect())
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)).as_dquat();
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        if rotation.length() > 0.0 { rotation.normalize() } else { DQuat::IDENTITY },
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}
