//! The sharp edges of a block or a shape, which outline it where it is not drawn.

use foldhash::HashMap;
use glam::{DVec3, Vec3};

use super::solid::{OrientedBox, Solid};
use crate::content::geometry::{self, MeshSource, position_key};
use crate::level::component::Mesh;
use crate::level::scene::EntityRef;

/// Faces that meet at more than about 25° form a crease.
const MAX_SMOOTH_COSINE: f32 = 0.9;
/// A mesh with more triangles than this is outlined as its box.
const MAX_TRIANGLES: usize = 1024;

/// The creases of the entity's uncut block or shape, in world space. One with none, such as a sphere, gives the edges
/// of its box.
pub fn crease_edges(entity: EntityRef) -> Vec<[DVec3; 2]> {
    let source = match Solid::of(entity) {
        Some(Solid::Block(block)) if block.bevel_m > 0.0 || block.has_insets() || block.body().is_some() => {
            MeshSource::of_block(&block)
        }
        Some(Solid::Shape(renderer)) if !matches!(renderer.mesh, Mesh::Sphere(_) | Mesh::Capsule(_)) => {
            MeshSource::Mesh(renderer.mesh)
        }
        _ => return box_edges(entity),
    };
    let Some(mesh) = geometry::build(&source).filter(|mesh| mesh.triangle_count() <= MAX_TRIANGLES) else {
        return box_edges(entity);
    };
    let mut normals: HashMap<[[u32; 3]; 2], Vec3> = HashMap::default();
    let mut creases = Vec::new();
    for [a, b, c] in mesh.triangles() {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        for [from, to] in [[a, b], [b, c], [c, a]] {
            // The neighbour runs along the same edge in the other direction.
            match normals.get(&[to, from].map(position_key)) {
                Some(other) if other.dot(normal) < MAX_SMOOTH_COSINE => creases.push([from, to]),
                Some(_) => {}
                None => drop(normals.insert([from, to].map(position_key), normal)),
            }
        }
    }
    let to_world = |corner: Vec3| entity.pose().transform_point(corner.as_dvec3() * entity.scale());
    if creases.is_empty() { box_edges(entity) } else { creases.into_iter().map(|ends| ends.map(to_world)).collect() }
}

fn box_edges(entity: EntityRef) -> Vec<[DVec3; 2]> {
    let Some(corners) = OrientedBox::of(entity).map(|it| it.corners()) else { return Vec::new() };
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corner, corner | bit)));
    pairs.filter(|(from, to)| from != to).map(|(from, to)| [corners[from], corners[to]]).collect()
}
