use std::collections::BTreeMap;

use glam::Vec3A;
use jarvig_core::component::{Mesh, SphereMesh};
use jarvig_core::internal::geometry::{self, MeshletMesh};
use jarvig_core::internal::snapshot::MeshSource;

use super::mesh::Proxy;
use super::node::{Child, Node};
use super::{Aabb, InstanceBvh, MAX_DEPTH, MeshBvh};

/// The leaves below a node, each with the part of space that every packed box above it holds.
fn leaves(nodes: &[Node], number: usize, room: Aabb, depth: u32, found: &mut BTreeMap<u32, Aabb>) {
    assert!(depth <= MAX_DEPTH, "the shader's stack would overflow");
    let packed = nodes[number].packed(0, 0);
    for (slot, child) in nodes[number].children.into_iter().enumerate() {
        let Aabb { min, max } = packed.child_box(slot);
        let room = Aabb { min: min.max(room.min), max: max.min(room.max) };
        match child {
            Child::Empty => {}
            Child::Node(child) => leaves(nodes, child as usize, room, depth + 1, found),
            Child::Leaf(leaf) => assert!(found.insert(leaf, room).is_none(), "leaf {leaf} is there twice"),
        }
    }
}

fn all_leaves(nodes: &[Node], root: usize) -> BTreeMap<u32, Aabb> {
    let mut found = BTreeMap::new();
    leaves(nodes, root, Aabb { min: Vec3A::MIN, max: Vec3A::MAX }, 1, &mut found);
    found
}

fn scattered(index: u32) -> Aabb {
    let hash = xxhash_rust::xxh3::xxh3_64(&index.to_le_bytes()).to_le_bytes().map(f32::from);
    Aabb::around(Vec3A::from_slice(&hash) - 100.0, Vec3A::from_slice(&hash[3..]) / 100.0)
}

/// The BVH, what the GPU was sent of it, and what it should hold.
#[derive(Default)]
struct Followed {
    bvh: InstanceBvh,
    sent: Vec<Node>,
    expected: BTreeMap<u32, Aabb>,
}

fn apply(bvh: &mut InstanceBvh, changes: impl Iterator<Item = (u32, Option<Aabb>)>) {
    let changes: BTreeMap<_, _> = changes.collect();
    bvh.update(&Vec::from_iter(changes.keys().copied()), |instance| changes[&instance]);
}

impl Followed {
    fn update(&mut self, changes: impl Iterator<Item = (u32, Option<Aabb>)> + Clone) {
        for (instance, bounds) in changes.clone() {
            self.expected.remove(&instance);
            self.expected.extend(bounds.map(|bounds| (instance, bounds)));
        }
        apply(&mut self.bvh, changes);
        self.sent.resize(self.bvh.nodes.len(), Node::EMPTY);
        for node in self.bvh.take_dirty() {
            self.sent[node as usize] = self.bvh.nodes[node as usize];
        }
    }

    fn check(&self) {
        let found = all_leaves(&self.sent, 0);
        assert!(found.keys().eq(self.expected.keys()));
        assert!(found.values().zip(self.expected.values()).all(|(room, bounds)| room.contains(*bounds)));
    }
}

#[test]
fn rays_can_reach_every_instance_after_any_changes() {
    let mut followed = Followed::default();
    followed.update([].into_iter());
    followed.check();
    followed.update((0..3000).map(|instance| (instance, Some(scattered(instance)))));
    for round in 1..60 {
        let changed = (round..4000).step_by(37);
        followed.update(changed.map(|it| (it, (it % 5 != round % 5).then(|| scattered(it + 4000 * round)))));
        followed.check();
    }
    assert!(followed.bvh.node_count() < 3000, "nodes are not reused");
    followed.update((0..4000).map(|instance| (instance, None)));
    followed.check();
}

#[test]
fn rays_can_reach_a_crowd_that_drifts() {
    let mut followed = Followed::default();
    for round in 0..4 {
        let drifted = move |instance: u32| {
            let start = scattered(instance);
            Aabb::around(start.center() + Vec3A::X * (round * (instance % 3)) as f32, start.size() / 2.0)
        };
        followed.update((0..12_000).map(|instance| (instance, Some(drifted(instance)))));
        followed.check();
    }
}

#[test]
fn instances_that_arrive_in_a_row_or_in_one_place_keep_within_the_depth() {
    let in_a_row = |index: u32| Aabb::around(Vec3A::X * index as f32, Vec3A::splat(0.4));
    let ever_farther = |index: u32| Aabb::around(Vec3A::X * 1.01_f32.powi(index as i32), Vec3A::splat(0.4));
    for bounds_of in [in_a_row, ever_farther, |_| scattered(0)] {
        let mut followed = Followed::default();
        followed.update((0..2000).map(|instance| (instance, Some(scattered(instance)))));
        for index in 0..2000 {
            followed.update([(2000 + index, Some(bounds_of(index)))].into_iter());
        }
        followed.check();
    }
}

#[test]
fn a_small_move_changes_no_node_and_a_large_one_few() {
    let mut bvh = InstanceBvh::default();
    apply(&mut bvh, (0..20_000).map(|instance| (instance, Some(scattered(instance)))));
    bvh.take_dirty();
    let mut move_to = |x| {
        apply(&mut bvh, [(7, Some(Aabb::around(Vec3A::X * x, Vec3A::ONE)))].into_iter());
        bvh.take_dirty().len()
    };
    assert!((1..=2 * MAX_DEPTH as usize).contains(&move_to(0.0)));
    assert_eq!(move_to(0.05), 0);
}

fn whole(mesh: Mesh) -> MeshletMesh {
    MeshletMesh::whole(&geometry::build(&MeshSource::Mesh(mesh)).unwrap())
}

#[test]
fn every_triangle_is_in_one_leaf_that_holds_it() {
    // The finer one has enough leaves to be bundled.
    for segments in [8, 96] {
        let mut sphere = SphereMesh::default();
        (sphere.segments, sphere.rings) = (segments, segments);
        assert_each_triangle_is_held(&whole(Mesh::Sphere(sphere)));
    }
}

fn assert_each_triangle_is_held(mesh: &MeshletMesh) {
    let bvh = MeshBvh::of(mesh, &[]);
    let mut covered = Vec::new();
    for (leaf, room) in all_leaves(&bvh.nodes, bvh.nodes.len() - 1) {
        let first = leaf & 0xfff_ffff;
        for triangle in first..=first + (leaf >> 28) {
            let corners = mesh.triangles[triangle as usize].map(|corner| mesh.vertices[corner as usize].position);
            assert!(corners.iter().all(|&corner| room.contains(Aabb::point(corner.into()))));
            covered.push(triangle);
        }
    }
    covered.sort_unstable();
    assert!(covered.into_iter().eq(0..mesh.triangles.len() as u32));
}

#[test]
fn a_shape_with_a_hole_has_no_proxy() {
    let shapes =
        [(Mesh::cube(2.0), Proxy::Box), (Mesh::floor(3.0, 5.0), Proxy::Box), (Mesh::sphere(2.0), Proxy::Ellipsoid)];
    for (mesh, proxy) in shapes {
        let mut mesh = whole(mesh);
        assert_eq!(MeshBvh::of(&mesh, &[]).proxy, proxy);
        mesh.triangles.truncate(mesh.triangles.len() * 9 / 10);
        assert_eq!(MeshBvh::of(&mesh, &[]).proxy, Proxy::None);
    }
}

#[test]
fn a_box_that_is_coloured_by_a_palette_has_no_proxy() {
    for (uv, proxy) in [([0.3, 0.5], Proxy::None), ([0.0; 2], Proxy::Box)] {
        let mut mesh = whole(Mesh::cube(2.0));
        mesh.vertices.iter_mut().for_each(|vertex| vertex.uv = uv);
        assert_eq!(MeshBvh::of(&mesh, &[]).proxy, proxy);
    }
}

#[test]
fn a_triangle_with_a_front_and_a_back_is_no_rectangle() {
    let mut mesh = whole(Mesh::floor(2.0, 2.0));
    let half = &mesh.triangles[..mesh.triangles.len() / 2];
    mesh.triangles = half.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]).collect();
    assert_eq!(MeshBvh::of(&mesh, &[]).proxy, Proxy::None);
}
