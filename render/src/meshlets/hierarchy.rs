//! Builds a mesh's LODs: split it into meshlets, group neighbours, halve each group's triangles, and split again.
//!
//! The vertices that a group shares with another never move, so a group can be swapped for its simpler version with no
//! crack. The next round groups differently, and so simplifies across the old borders.

use glam::{Vec3, Vec4, Vec4Swizzles};
use jarvig_core::internal::geometry::{MeshData, Meshlet, MeshletMesh};
use rayon::prelude::*;

use super::patch::{Patch, adapter};
use crate::packet::PACKET_TRIANGLES;

/// The leaves are made in slabs of at most this many triangles, in parallel.
const SLAB_TRIANGLES: usize = 1 << 16;
/// Larger groups lock fewer vertices; smaller ones follow the distance to the camera more closely.
const GROUP_MESHLETS: usize = 12;
/// The renderer draws triangles in packets of this size, so a level aims at whole packets and the last at one.
const PACKET: usize = PACKET_TRIANGLES as usize;
const _: () = assert!(Meshlet::MAX_TRIANGLES.is_multiple_of(PACKET));

/// A meshlet while the hierarchy is being built.
struct Node {
    meshlet: Meshlet,
    corners: Vec<u32>,
    /// Its distinct positions, each as the index of the welded vertex.
    points: Vec<u32>,
}

struct Builder<'a> {
    mesh: &'a MeshData,
    /// For each vertex, the first one at the same position.
    welded: Vec<u32>,
}

/// Packs the mesh. One that is larger than a single meshlet gets meshlets and their simplified parents.
///
/// `progress` is called with the fraction of the work that is done.
pub(crate) fn build(mesh: &MeshData, mut progress: impl FnMut(f32)) -> MeshletMesh {
    let mut packed = MeshletMesh::whole(mesh);
    if mesh.triangle_count() <= Meshlet::MAX_TRIANGLES {
        return packed;
    }
    let builder = Builder { mesh, welded: meshopt::generate_position_remap(&adapter(&mesh.positions)) };
    let mut nodes = builder.leaves(&mut std::mem::take(&mut packed.triangles));
    let mut roots: Vec<usize> = (0..nodes.len()).collect();
    for level in 1.. {
        // Each level takes about half as long as the one before.
        progress(1.0 - 0.7 * 0.5f32.powi(level as i32 - 1));
        let before = nodes.len();
        roots = builder.add_level(&mut nodes, &roots, level);
        if nodes.len() == before {
            break;
        }
    }
    let mut indices = Vec::with_capacity(nodes.iter().map(|node| node.corners.len()).sum());
    for node in nodes {
        packed.meshlets.push(Meshlet { first_triangle: (indices.len() / 3) as u32, ..node.meshlet });
        indices.extend(node.corners);
    }
    if !packed.second_uvs.is_empty() {
        // The new order depends on the indices alone, so it is the same as the vertices'.
        packed.second_uvs = meshopt::optimize_vertex_fetch(&mut indices.clone(), &packed.second_uvs);
    }
    packed.vertices = meshopt::optimize_vertex_fetch(&mut indices, &packed.vertices);
    packed.triangles = indices.as_chunks().0.to_vec();
    packed
}

impl Builder<'_> {
    fn position(&self, vertex: u32) -> Vec3 {
        self.mesh.positions[vertex as usize].into()
    }

    fn leaves(&self, triangles: &mut [[u32; 3]]) -> Vec<Node> {
        if triangles.len() <= SLAB_TRIANGLES {
            let patch = Patch::new(self.mesh, triangles.as_flattened().iter().copied());
            return patch.meshlets().into_iter().map(|corners| self.leaf(corners)).collect();
        }
        // A sample is enough to choose the axis.
        let sample = || triangles.iter().step_by(61).map(|corners| self.position(corners[0]));
        let axis = (sample().fold(Vec3::MIN, Vec3::max) - sample().fold(Vec3::MAX, Vec3::min)).max_position();
        let along =
            |corners: &[u32; 3]| corners.iter().map(|&vertex| self.mesh.positions[vertex as usize][axis]).sum::<f32>();
        let middle = triangles.len() / 2;
        triangles.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
        let (low, high) = triangles.split_at_mut(middle);
        let (mut nodes, more) = rayon::join(|| self.leaves(low), || self.leaves(high));
        nodes.extend(more);
        nodes
    }

    fn leaf(&self, corners: Vec<u32>) -> Node {
        let mut points: Vec<u32> = corners.iter().map(|&vertex| self.welded[vertex as usize]).collect();
        points.sort_unstable();
        points.dedup();
        points.shrink_to_fit();
        let bounds = enclosing(points.iter().map(|&vertex| self.position(vertex).extend(0.0)));
        let meshlet = Meshlet {
            bounds,
            lod_bounds: bounds,
            parent_bounds: bounds,
            parent_error: f32::INFINITY,
            triangle_count: (corners.len() / 3) as u32,
            ..Meshlet::default()
        };
        Node { meshlet, corners, points }
    }

    /// Builds parents for the roots, and returns the new roots. The meshlets of a group that cannot be simplified
    /// remain roots: their border must stay locked, and the next round may group them better.
    fn add_level(&self, nodes: &mut Vec<Node>, roots: &[usize], level: u32) -> Vec<usize> {
        let groups = self.group(nodes, roots);
        let shared = self.shared_points(nodes, &groups);
        let simplified: Vec<_> = groups.par_iter().map(|group| self.parents(nodes, group, &shared, level)).collect();
        let mut roots = Vec::new();
        for (group, parents) in groups.into_iter().zip(simplified) {
            let Some(parents) = parents else {
                roots.extend(group);
                continue;
            };
            for child in group {
                let child = &mut nodes[child];
                child.meshlet.parent_bounds = parents[0].meshlet.lod_bounds;
                child.meshlet.parent_error = parents[0].meshlet.error;
                child.points = Vec::new();
            }
            roots.extend(nodes.len()..nodes.len() + parents.len());
            nodes.extend(parents);
        }
        roots
    }

    fn group(&self, nodes: &[Node], roots: &[usize]) -> Vec<Vec<usize>> {
        if roots.len() <= GROUP_MESHLETS {
            return vec![roots.to_vec()];
        }
        let points: Vec<u32> = roots.iter().flat_map(|&root| &nodes[root].points).copied().collect();
        let counts: Vec<u32> = roots.iter().map(|&root| nodes[root].points.len() as u32).collect();
        let mut group_of = vec![0; roots.len()];
        let positions = adapter(&self.mesh.positions);
        let count =
            meshopt::partition_clusters_with_positions(&mut group_of, &points, &counts, &positions, GROUP_MESHLETS);
        let mut groups = vec![Vec::new(); count];
        for (&root, group) in roots.iter().zip(group_of) {
            groups[group as usize].push(root);
        }
        groups
    }

    /// For each welded vertex, whether more than one group uses it.
    fn shared_points(&self, nodes: &[Node], groups: &[Vec<usize>]) -> Vec<bool> {
        let mut shared = vec![false; self.welded.len()];
        let mut last_group = vec![0u32; self.welded.len()];
        for (group, number) in groups.iter().zip(1..) {
            for &point in group.iter().flat_map(|&node| &nodes[node].points) {
                let before = std::mem::replace(&mut last_group[point as usize], number);
                shared[point as usize] |= before != 0 && before != number;
            }
        }
        shared
    }

    fn parents(&self, nodes: &[Node], group: &[usize], shared: &[bool], level: u32) -> Option<Vec<Node>> {
        let children = || group.iter().map(|&child| &nodes[child]);
        let mut patch = Patch::new(self.mesh, children().flat_map(|child| &child.corners).copied());
        if patch.triangle_count() <= PACKET {
            return None;
        }
        let target = (patch.triangle_count() / 2 / PACKET).max(1) * PACKET;
        let is_locked = |vertex: u32| shared[self.welded[vertex as usize] as usize];
        let added = patch.simplify(self.mesh, &self.welded, is_locked, target)?;
        // The children's error and this round's are independent, so they add in quadrature.
        let error = children().map(|child| child.meshlet.error).fold(0.0, f32::max).hypot(added);
        let lod_bounds = enclosing(children().map(|child| child.meshlet.lod_bounds.into()));
        let parent = |corners| {
            let node = self.leaf(corners);
            Node { meshlet: Meshlet { lod_bounds, parent_bounds: lod_bounds, error, level, ..node.meshlet }, ..node }
        };
        Some(patch.meshlets().into_iter().map(parent).collect())
    }
}

/// A sphere that encloses these spheres, with a margin for rounding.
fn enclosing(spheres: impl Iterator<Item = Vec4> + Clone) -> [f32; 4] {
    let low = spheres.clone().map(|sphere| sphere.xyz() - sphere.w).fold(Vec3::MAX, Vec3::min);
    let high = spheres.clone().map(|sphere| sphere.xyz() + sphere.w).fold(Vec3::MIN, Vec3::max);
    let center = low.midpoint(high);
    let radius = spheres.map(|sphere| sphere.xyz().distance(center) + sphere.w).fold(0.0, f32::max);
    center.extend(radius * 1.00001).into()
}
