//! Bounding volume hierarchies (BVHs) of four children to a node, in the form that `shaders/rays/trace.glsl` walks.
//!
//! A [`MeshBvh`] is built once, over a mesh's triangles. The [`InstanceBvh`] is over a world's instances, and follows
//! their changes one by one. Both come from one builder, which splits by the surface area heuristic and keeps within a
//! depth, since the shader's stack is of a fixed size.
//!
//! Nothing here touches the GPU: `scene` uploads the nodes.

mod aabb;
mod build;
mod instances;
mod mesh;
mod node;
#[cfg(test)]
mod tests;

pub(crate) use self::aabb::Aabb;
pub(crate) use self::instances::InstanceBvh;
pub(crate) use self::mesh::MeshBvh;
pub(crate) use self::node::{MAX_NODES, PackedNode};

/// The most levels of nodes in one BVH. The stack in trace.glsl holds two such depths.
const MAX_DEPTH: u32 = 18;
