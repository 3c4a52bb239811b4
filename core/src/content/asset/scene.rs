//! Flattens a model's node tree into one mesh for each material.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, Mat4, Quat, Vec3};
use gltf::json::{Index, Mesh, Node};

use super::error::GltfError;
use super::primitive::Primitive;
use super::{ModelFile, ModelPart, material};
use crate::content::geometry::MeshData;

/// The most triangles in one model, counting a mesh once for each node that shows it.
const MAX_TRIANGLES: usize = 50_000_000;

type PlacedMeshes = BTreeMap<Index<Mesh>, Vec<DAffine3>>;

pub(super) fn bake(file: &ModelFile) -> Result<Vec<ModelPart>, GltfError> {
    let placed = placed_meshes(file)?;
    // Counted before anything is kept: a small file can show many primitives many times.
    let mut count = 0_usize;
    for_each_primitive(file, &placed, |_, primitive, transforms| {
        count = count.saturating_add(primitive.triangle_count().saturating_mul(transforms.len()));
        Ok(())
    })?;
    if count == 0 {
        return Err(GltfError::new("its scene has no triangles", "Export a scene with at least one mesh of faces"));
    } else if count > MAX_TRIANGLES {
        let cause = format!("it has {count} triangles, and the limit is {MAX_TRIANGLES}");
        return Err(GltfError::new(cause, "Split it into several models, and repeat objects in the level instead"));
    }
    let mut meshes = BTreeMap::<usize, MeshData>::new();
    for_each_primitive(file, &placed, |slot, primitive, transforms| {
        let two_sided = file.root.materials.get(slot).is_some_and(|material| material.double_sided);
        primitive
            .append_to(meshes.entry(slot).or_insert_with(|| MeshData { two_sided, ..MeshData::default() }), transforms)
    })?;
    Ok(meshes.into_iter().map(|(material, mesh)| ModelPart { mesh, material }).collect())
}

/// Gives `visit` each primitive that has triangles, with its material's slot and the transforms that it is shown at.
fn for_each_primitive(
    file: &ModelFile,
    placed: &PlacedMeshes,
    mut visit: impl FnMut(usize, Primitive, &[DAffine3]) -> Result<(), GltfError>,
) -> Result<(), GltfError> {
    for (&index, transforms) in placed {
        for (number, primitive) in file.get(index, "mesh")?.primitives.iter().enumerate() {
            let visited = material::slot(file, primitive.material).and_then(|slot| {
                let read = Primitive::read(file, primitive, material::needs(file, slot))?;
                read.map_or(Ok(()), |primitive| visit(slot, primitive, transforms))
            });
            visited.map_err(|fault| fault.within(format_args!("mesh {index}, primitive {number}")))?;
        }
    }
    Ok(())
}

/// Each mesh of the default scene, with the transform of every node that shows it.
fn placed_meshes(file: &ModelFile) -> Result<PlacedMeshes, GltfError> {
    let root = &file.root;
    if root.nodes.is_empty() {
        return Ok((0..root.meshes.len() as u32).map(|mesh| (Index::new(mesh), vec![DAffine3::IDENTITY])).collect());
    }
    let mut placed = PlacedMeshes::new();
    let mut visited = vec![false; root.nodes.len()];
    let mut pending: Vec<_> = top_nodes(file)?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = file.get(index, "node")?;
        if std::mem::replace(&mut visited[index.value()], true) {
            return Err(GltfError::malformed(format!("node {index} has two parents, or is its own ancestor")));
        }
        let transform = parent * local_transform(node);
        if let Some(mesh) = node.mesh {
            placed.entry(mesh).or_default().push(transform);
        }
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}

/// The default scene's nodes; in a file without scenes, those that are nobody's child.
fn top_nodes(file: &ModelFile) -> Result<Vec<Index<Node>>, GltfError> {
    let root = &file.root;
    if root.scene.is_some() || !root.scenes.is_empty() {
        return Ok(file.get(root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children: foldhash::HashSet<_> = root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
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
