//! The BVH of one mesh, and the simple shape that can stand in for it.

use std::f32::consts::PI;

use glam::{DVec3, Vec3A, Vec3Swizzles};
use jarvig_core::internal::geometry::{Meshlet, MeshletMesh};

use super::build::{Item, build};
use super::node::{Child, Node, WIDTH};
use super::{Aabb, MAX_DEPTH, PackedNode};

/// Rays meet a larger mesh at the finest LOD that has at most this many triangles.
const MAX_TRIANGLES: u32 = 1 << 17;
/// A leaf is a run of up to this many triangles. Their count, less one, lies above the first one's address.
const LEAF_TRIANGLES: u32 = 4;
const ADDRESS_BITS: u32 = 28;
/// Of more leaves than this, neighbours are bundled before the build, which makes it several times as quick.
const MANY_LEAVES: usize = 256;
/// Marks an item that stands for the node of a bundle.
const BUNDLE: u32 = 1 << 31;

/// A shape that is quicker to meet than the triangles are. The numbers are also in trace.glsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proxy {
    None = 0,
    /// The mesh's bounds, which may be flat.
    Box = 1,
    /// The ellipsoid inside its bounds.
    Ellipsoid = 2,
}

pub(crate) struct MeshBvh {
    /// The root is the last.
    pub(super) nodes: Vec<Node>,
    pub proxy: Proxy,
    /// How far what rays meet may lie from the mesh in full detail, in its own units.
    pub error: f32,
}

impl MeshBvh {
    /// `stored_at` says where each meshlet's triangles are stored, counted from the mesh's first.
    pub fn of(mesh: &MeshletMesh, stored_at: &[u32]) -> Self {
        let error = finest_error(&mesh.meshlets);
        let cut = mesh.meshlets.iter().zip(stored_at).filter(|(meshlet, _)| is_in_cut(meshlet, error));
        let mut runs: Vec<_> = cut.map(|(meshlet, &first)| (first, &mesh.triangles[meshlet.triangles()])).collect();
        if mesh.meshlets.is_empty() {
            runs.push((0, &mesh.triangles));
        }
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| Vec3A::from(mesh.vertices[corner as usize].position));
        let mut items = Vec::new();
        for &(first, triangles) in &runs {
            add_leaves(&mut items, first, triangles.iter().map(corners));
        }
        let mut nodes = Vec::with_capacity(items.len() / 2);
        if items.len() > MANY_LEAVES {
            items = bundled(&items, &mut nodes);
        }
        let root = build(&mut items, MAX_DEPTH - 1, &mut |node| {
            nodes.push(node);
            nodes.len() as u32 - 1
        });
        nodes.push(root);
        for child in nodes.iter_mut().flat_map(|node| &mut node.children) {
            if let Child::Leaf(leaf @ BUNDLE..) = *child {
                *child = Child::Node(leaf - BUNDLE);
            }
        }
        let triangles = runs.iter().flat_map(|(_, triangles)| triangles.iter().map(corners));
        let (proxy, proxy_error) = proxy_of(mesh, triangles);
        Self { nodes, proxy, error: error.max(proxy_error) }
    }

    pub fn node_count(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// The nodes as they are stored from the number `first_node` on, for triangles from `first_triangle` on.
    pub fn packed(&self, first_node: u32, first_triangle: u32) -> Vec<PackedNode> {
        self.nodes.iter().map(|node| node.packed(first_node, first_triangle)).collect()
    }
}

fn is_in_cut(meshlet: &Meshlet, error: f32) -> bool {
    if error == 0.0 { meshlet.level == 0 } else { meshlet.error <= error && error < meshlet.parent_error }
}

/// The least error whose cut is small enough.
fn finest_error(meshlets: &[Meshlet]) -> f32 {
    let mut errors: Vec<f32> = meshlets.iter().map(|meshlet| meshlet.error).collect();
    errors.sort_unstable_by(f32::total_cmp);
    let triangles = |error| meshlets.iter().filter(|it| is_in_cut(it, error)).map(|it| it.triangle_count).sum::<u32>();
    let first_small = errors.partition_point(|&error| triangles(error) > MAX_TRIANGLES);
    errors.get(first_small).or(errors.last()).copied().unwrap_or(0.0)
}

/// Triangles that follow each other share a leaf where that makes no box much larger, so none has to be moved.
fn add_leaves(items: &mut Vec<Item>, first: u32, triangles: impl Iterator<Item = [Vec3A; 3]>) {
    let mut count = LEAF_TRIANGLES;
    for (address, corners) in (first..).zip(triangles) {
        let bounds = corners.map(Aabb::point).into_iter().fold(Aabb::EMPTY, Aabb::union);
        let is_snug = |last: &Item| last.bounds.union(bounds).area() <= 1.1 * (last.bounds.area() + bounds.area());
        match items.last_mut() {
            Some(last) if count < LEAF_TRIANGLES && is_snug(last) => {
                last.bounds = last.bounds.union(bounds);
                last.leaf += 1 << ADDRESS_BITS;
                count += 1;
            }
            _ => {
                items.push(Item { bounds, leaf: address });
                count = 1;
            }
        }
    }
}

/// Makes a node of each run of leaves that lie together, and returns items for those nodes and for the other leaves.
fn bundled(mut leaves: &[Item], nodes: &mut Vec<Node>) -> Vec<Item> {
    let mut items = Vec::with_capacity(leaves.len() / 2);
    while let Some(&first) = leaves.first() {
        let bundle = leaves
            .first_chunk::<WIDTH>()
            .map(|run| Node { boxes: run.map(|item| item.bounds), children: run.map(|item| Child::Leaf(item.leaf)) });
        let is_snug = |node: &Node| node.bounds().area() <= 1.5 * node.boxes.map(Aabb::area).iter().sum::<f32>();
        if let Some(node) = bundle.filter(is_snug) {
            items.push(Item { bounds: node.bounds(), leaf: BUNDLE + nodes.len() as u32 });
            nodes.push(node);
            leaves = &leaves[WIDTH..];
        } else {
            items.push(first);
            leaves = &leaves[1..];
        }
    }
    items
}

/// Whether each triangle takes its colour from one spot of a texture. A proxy would have the texture's mean.
fn uses_palette(mesh: &MeshletMesh) -> bool {
    const SPOT: f32 = 1.0 / 32.0;
    let is_spot = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| glam::Vec2::from(mesh.vertices[corner as usize].uv));
        a.abs_diff_eq(b, SPOT) && a.abs_diff_eq(c, SPOT)
    };
    mesh.vertices.iter().any(|vertex| vertex.uv != [0.0; 2]) && mesh.triangles.iter().all(is_spot)
}

/// The proxy, and how far it lies from the mesh.
fn proxy_of(mesh: &MeshletMesh, triangles: impl Iterator<Item = [Vec3A; 3]> + Clone) -> (Proxy, f32) {
    // A proxy has no vertex colours.
    if mesh.vertices.iter().any(|vertex| vertex.color != u32::MAX) {
        return (Proxy::None, 0.0);
    }
    let bounds = Aabb { min: mesh.bounds_min.into(), max: mesh.bounds_max.into() };
    let half = bounds.size() / 2.0;
    let area = |[a, b, c]: [Vec3A; 3]| f64::from((b - a).cross(c - a).length() / 2.0);

    if is_box(bounds, triangles.clone()) {
        return (if uses_palette(mesh) { Proxy::None } else { Proxy::Box }, 0.0);
    }

    let on_unit_sphere = triangles.map(|corners| corners.map(|corner| (corner - bounds.center()) / half));
    if !on_unit_sphere.clone().flatten().all(|corner| (corner.length() - 1.0).abs() < 0.02) {
        return (Proxy::None, 0.0);
    }
    let sag = on_unit_sphere.clone().map(|[a, b, c]| 1.0 - ((a + b + c) / 3.0).length()).fold(0.0, f32::max);
    let covered = on_unit_sphere.map(area).sum::<f64>() as f32 / (4.0 * PI);
    // Flat facets lack some of the sphere's area. A mesh that lacks more has a hole.
    let is_whole = (1.0 - 2.0 * sag - 1e-4..1.05).contains(&covered);
    if sag < 0.04 && is_whole { (Proxy::Ellipsoid, 1.5 * sag * half.max_element()) } else { (Proxy::None, 0.0) }
}

/// Whether the triangles lie on the faces of their bounds, and cover each once. A flat box has one face.
fn is_box(bounds: Aabb, triangles: impl Iterator<Item = [Vec3A; 3]>) -> bool {
    // The signed area on the low faces, and on the high ones. A sheet's back cancels its front.
    let mut areas = [DVec3::ZERO; 2];
    for [a, b, c] in triangles {
        let lies_on = |side: Vec3A| (a.cmpeq(side) & b.cmpeq(side) & c.cmpeq(side)).any();
        let Some(side) = [bounds.min, bounds.max].into_iter().position(lies_on) else { return false };
        areas[side] += (b - a).cross(c - a).as_dvec3() / 2.0;
    }
    let size = bounds.size().as_dvec3();
    let faces = size.yzx() * size.zxy();
    let sides = if size.min_element() == 0.0 { 1 } else { 2 };
    faces != DVec3::ZERO && areas[..sides].iter().all(|area| (area.abs() - faces).abs().cmple(faces * 1e-6).all())
}
