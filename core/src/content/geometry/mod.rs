//! Mesh types, and the triangles of builtin meshes and blocks.
//!
//! A [`MeshSource`] holds the parameters that determine a mesh, and is the key of every mesh cache. [`build`] turns one
//! into a [`MeshData`], a plain indexed triangle list, and [`bounds`] gives its AABB without building it. The renderer
//! packs a `MeshData` into a [`MeshletMesh`]. [`cut`] subtracts cutters from a shape, which gives a source of its own.
//!
//! This module reads no files: imported models are read by [`asset`](super::asset), and one that cannot be read is
//! replaced by the box from [`stand_in`]. It does not build meshlets or LODs, and caches nothing.

mod arch;
mod block;
mod body;
mod builtin;
mod cut;
mod cylinder;
mod mesh_data;
mod mesh_source;
mod meshlet_mesh;
mod round;
mod stairs;

use glam::{DVec3, Vec3};

pub use body::BodyMesh;
pub(crate) use builtin::BuiltinShape;
pub(crate) use cut::{CutError, Recipe, closed_sources, idle_cutters, is_group, position_key};
pub use cut::{CutMesh, can_be_cut, has_volume, idle_cutter};
pub use mesh_data::{Bounds, MeshData};
pub use mesh_source::MeshSource;
pub use meshlet_mesh::{Meshlet, MeshletMesh, Vertex};

/// Lengths are clamped to this, so that their squares still fit in an `f32`.
pub const LONGEST_M: f64 = 1e15;

const _: () = assert!(LONGEST_M * LONGEST_M < f32::MAX as f64);

/// Builds a builtin mesh or a block, cut or not. Returns `None` for an imported model.
///
/// A floor, panel or flat-shaded sphere of zero size has no triangles, and nor has a shape that is wholly cut away.
pub fn build(source: &MeshSource) -> Option<MeshData> {
    match source {
        MeshSource::Cut(cut) => Some(cut.mesh.clone()),
        MeshSource::Body(body) => Some(body.build()),
        _ => BuiltinShape::of(source).map(BuiltinShape::build),
    }
}

/// Builds a block's body, cut or not, as one mesh for each material slot that it uses. What a cutter lays bare has slot
/// 0. Returns `None` for any other source.
pub fn build_by_slot(source: &MeshSource) -> Option<Vec<(usize, MeshData)>> {
    let MeshSource::Body(body) = source.uncut() else { return None };
    Some(match source {
        MeshSource::Cut(cut) => body::split_by_slot(&cut.mesh, &cut.slots),
        _ => body::split_by_slot(&body.build(), &body.slots()),
    })
}

/// An AABB around the mesh, computed without building it. Returns `None` for an imported model.
pub fn bounds(source: &MeshSource) -> Option<Bounds> {
    match source {
        MeshSource::Cut(cut) => Some(cut.bounds),
        MeshSource::Body(body) => Some(body.bounds()),
        _ => BuiltinShape::of(source).map(BuiltinShape::bounds),
    }
}

/// The placeholder box that is drawn in place of a model that cannot be read.
pub fn stand_in(bounds: Bounds) -> MeshData {
    let bounds = stand_in_bounds(bounds);
    let mut mesh = block::plain(bounds.half_size().as_dvec3());
    for position in &mut mesh.positions {
        *position = (Vec3::from(*position) + bounds.center()).into();
    }
    mesh
}

/// The bounds of [`stand_in`]. A catalog's bounds may be flat or empty, and the box must still be visible: so flat
/// bounds are thickened, and a point becomes a one-metre cube.
pub fn stand_in_bounds(bounds: Bounds) -> Bounds {
    let half = bounds.half_size().as_dvec3().abs().min(DVec3::splat(LONGEST_M));
    let longest = half.max_element();
    let half = if longest > 0.0 { half.max(DVec3::splat(longest * 0.001)) } else { DVec3::splat(0.5) };
    Bounds { min: bounds.center() - half.as_vec3(), max: bounds.center() + half.as_vec3() }
}
