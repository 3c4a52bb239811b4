//! Flattens a model's node tree into one mesh for each material.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, Mat4, Quat, Vec3};
use gltf::json::{Index, Mesh, Node};

use super::error::Fault;
use super::primitive::Primitive;
use super::{ModelFile, ModelPart, material};
use crate::geometry::MeshData;

/// The most triangles in one model, counting a mesh once for each node that shows it.
const MOST_TRIANGLES: usize = 50_000_000;

pub(super) fn bake(file: &ModelFile) -> Result<Vec<ModelPart>, Fault> {
    let mut primitives = Vec::new();
    for (index, transforms) in placed_meshes(file)? {
        for (number, primitive) in file.get(index, "mesh")?.primitives.iter().enumerate() {
            let place = format!("mesh {index}, primitive {number}");
            let slot = material::slot(file, primitive.material).map_err(|fault| fault.within(&place))?;
            let read =
                Primitive::read(file, primitive, material::needs(file, slot)).map_err(|fault| fault.within(&place))?;
            primitives.extend(read.map(|primitive| (place, slot, primitive, transforms.clone())));
        }
    }
    let counts = primitives
        .iter()
        .map(|(_, _, primitive, transforms)| primitive.triangle_count().saturating_mul(transforms.len()));
    match counts.fold(0, usize::saturating_add) {
        0 => return Err(Fault::new("its scene has no triangles", "Export a scene with at least one mesh of faces")),
        count if count > MOST_TRIANGLES => {
            let cause = format!("it has {count} triangles, and the limit is {MOST_TRIANGLES}");
            return Err(Fault::new(cause, "Split it into several models, and repeat objects in the level instead"));
        }
        _ => {}
    }
    let mut meshes = BTreeMap::<usize, MeshData>::new();
    for (place, slot, primitive, transforms) in primitives {
        let two_sided = file.root.materials.get(slot).is_some_and(|material| material.double_sided);
        let mesh = meshes.entry(slot).or_insert_with(|| MeshData { two_sided, ..MeshData::default() });
        primitive.append_to(mesh, &transforms).map_err(|fault| fault.within(place))?;
    }
    Ok(meshes.into_iter().map(|(material, mesh)| ModelPart { mesh, material }).collect())
}

/// Each mesh of the default scene, with the transform of every node that shows it.
fn placed_meshes(file: &ModelFile) -> Result<BTreeMap<Index<Mesh>, Vec<DAffine3>>, Fault> {
    let root = &file.root;
    if root.nodes.is_empty() {
        return Ok((0..root.meshes.len() as u32).map(|mesh| (Index::new(mesh), vec![DAffine3::IDENTITY])).collect());
    }
    let mut placed = BTreeMap::<_, Vec<_>>::new();
    let mut visited = vec![false; root.nodes.len()];
    let mut pending: Vec<_> = top_nodes(file)?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = file.get(index, "node")?;
        if std::mem::replace(&mut visited[index.value()], true) {
            return Err(Fault::malformed(format!("node {index} has two parents, or is its own ancestor")));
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
fn top_nodes(file: &ModelFile) -> Result<Vec<Index<Node>>, Fault> {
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
