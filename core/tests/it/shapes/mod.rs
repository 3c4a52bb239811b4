//! The shapes that have a size, cutters, and hollowing. `physics/shapes.rs` walks on them.

mod cutting;
mod hollowing;
mod meshes;
mod tracking;
mod volumes;

use jarvig_core::component::{Cutter, Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::geometry::{MeshData, build};
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::{Edit, Entity, EntityUuid, RenderSceneSnapshot, SceneWorld};

use crate::geometry::{is_closed, volume};

/// 4 m wide, 3 m high and 0.2 m thick.
const WALL: DVec3 = dvec3(4.0, 3.0, 0.2);

fn block(name: &str, center: DVec3, size_m: DVec3) -> Entity {
    let mut block = ParametricBlock::default();
    block.size_m = size_m;
    Entity::new(name).with(Transform::at(center)).with(block)
}

fn shape(name: &str, transform: Transform, mesh: Mesh) -> Entity {
    Entity::new(name).with(transform).with(MeshRenderer::new(mesh))
}

fn cutting(entity: Entity, parent: EntityUuid) -> Entity {
    entity.with(Cutter::default()).child_of(parent)
}

fn add(world: &mut SceneWorld, entity: Entity) -> EntityUuid {
    world.apply("Create", [Edit::Create(entity)]).unwrap()[0]
}

/// The source of the first mesh that a renderer would draw for the entity.
fn source_in(snapshot: &RenderSceneSnapshot, entity: EntityUuid) -> Option<MeshSource> {
    let instance = snapshot.instances(snapshot.slot_of(entity)?).into_iter().flatten().next()?;
    Some(snapshot.mesh_source(instance.mesh).unwrap().clone())
}

/// Whether it is cut, in part or wholly.
fn is_cut(world: &mut SceneWorld, entity: EntityUuid) -> bool {
    matches!(source_in(&world.extract(), entity), Some(MeshSource::Cut(_)) | None)
}

/// The mesh that is drawn for the entity, in its local space. It must be closed, and is empty if none is drawn.
#[track_caller]
fn drawn(world: &mut SceneWorld, entity: EntityUuid) -> MeshData {
    let mesh = source_in(&world.extract(), entity).and_then(|source| build(&source)).unwrap_or_default();
    assert!(is_closed(&mesh));
    mesh
}

fn area(mesh: &MeshData) -> f64 {
    let corners = mesh.triangles().map(|corners| corners.map(|corner| corner.as_dvec3()));
    corners.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[track_caller]
fn assert_volume(mesh: &MeshData, expected: f64, tolerance: f64) {
    assert!((volume(mesh) - expected).abs() <= tolerance, "the volume is {}, not {expected}", volume(mesh));
}

/// Each normal has unit length, and is on the outer side of its triangle.
#[track_caller]
fn assert_normals_face_out(mesh: &MeshData) {
    for ([a, b, c], vertices) in mesh.triangles().zip(mesh.indices.chunks(3)) {
        let across = (b - a).as_dvec3().cross((c - a).as_dvec3());
        // A sliver that is narrower than `f32` resolves has no outer side.
        let width = across.length() / f64::from(a.distance(b).max(b.distance(c)).max(c.distance(a)));
        let is_sliver = width < f64::from(2.0 * f32::EPSILON * a.abs().max(b.abs()).max(c.abs()).max_element());
        for &vertex in vertices {
            let normal = DVec3::from(mesh.normals[vertex as usize].map(f64::from));
            assert!((normal.length() - 1.0).abs() < 1e-5);
            assert!(is_sliver || across.dot(normal) > 0.0, "{normal} faces into {a} {b} {c}");
        }
    }
}
