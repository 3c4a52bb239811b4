//! The triangles of builtin meshes and blocks, made from their parameters.

mod block;
mod mesh_data;
mod mesh_source;
mod meshlet_mesh;
mod round;

use glam::{DVec3, dvec3};

pub use mesh_data::{Bounds, MeshData};
pub use mesh_source::MeshSource;
pub use meshlet_mesh::{Meshlet, MeshletMesh, Vertex};

use crate::level::component::{Mesh, Shading};
use crate::limits::SPHERE_DIVISIONS;

/// Lengths are held to this, so that their squares still fit in an f32.
pub const LONGEST_M: f64 = 1e15;
/// Shorter lengths count as none: the normals of such triangles would underflow.
const SHORTEST_M: f64 = 1e-15;

const NEAR_TRIANGLE: [DVec3; 3] = [dvec3(-0.6, -0.5, 0.0), dvec3(0.6, -0.5, 0.0), dvec3(0.0, 0.6, 0.0)];
const FAR_TRIANGLE: [DVec3; 3] = [dvec3(-2.4, -1.8, 0.0), dvec3(2.4, -1.8, 0.0), dvec3(0.0, 2.2, 0.0)];

/// Builds the mesh. An imported model is not made from parameters, and gives `None`.
///
/// A floor, panel or flat sphere of no size has no triangles.
pub fn build(source: &MeshSource) -> Option<MeshData> {
    BuiltinShape::of(source).map(BuiltinShape::build)
}

/// A box that holds the mesh, found without building it. An imported model gives `None`.
pub fn bounds(source: &MeshSource) -> Option<Bounds> {
    BuiltinShape::of(source).map(BuiltinShape::bounds)
}

/// The box that is drawn in place of a model that cannot be read.
pub fn stand_in(bounds: Bounds) -> MeshData {
    let bounds = stand_in_bounds(bounds);
    let mut mesh = block::plain(bounds.half_size().as_dvec3());
    for position in &mut mesh.positions {
        *position = (glam::Vec3::from(*position) + bounds.center()).into();
    }
    mesh
}

/// The size of [`stand_in`]: a catalog need not list bounds, and the box must still be seen.
pub fn stand_in_bounds(bounds: Bounds) -> Bounds {
    let half = bounds.half_size().as_dvec3().abs().min(DVec3::splat(LONGEST_M));
    let half =
        if half.max_element() > 0.0 { half.max(DVec3::splat(half.max_element() * 0.001)) } else { DVec3::splat(0.5) };
    Bounds { min: bounds.center() - half.as_vec3(), max: bounds.center() + half.as_vec3() }
}

/// A mesh's parameters, with the values that make no shape replaced.
#[derive(Clone, Copy)]
enum BuiltinShape {
    Triangle([DVec3; 3]),
    Floor { half: DVec3 },
    Panel { half: DVec3 },
    Block { half: DVec3, insets: [f64; 6], bevel: f64 },
    Sphere { radius: f64, segments: u32, rings: u32, smooth: bool },
    Capsule { radius: f64, height: f64 },
}

/// A negative length would turn a closed mesh inside out.
fn length(value: f64) -> f64 {
    if value.abs() < SHORTEST_M { 0.0 } else { value.abs().min(LONGEST_M) }
}

/// The format gives a cube or capsule of no size a small one.
fn solid_length(value: f64) -> f64 {
    if value > 0.0001 { length(value) } else { 0.05 }
}

impl BuiltinShape {
    fn of(source: &MeshSource) -> Option<Self> {
        match source {
            MeshSource::Mesh(mesh) => Self::of_mesh(mesh),
            MeshSource::Block { size_m, inset_m, bevel_m } => {
                Some(Self::Block { half: size_m.map(solid_length) / 2.0, insets: *inset_m, bevel: *bevel_m })
            }
        }
    }

    fn of_mesh(mesh: &Mesh) -> Option<Self> {
        Some(match mesh {
            Mesh::NearTriangle(_) => Self::Triangle(NEAR_TRIANGLE),
            Mesh::FarTriangle(_) => Self::Triangle(FAR_TRIANGLE),
            Mesh::Floor(floor) => Self::Floor { half: dvec3(length(floor.width_m), 0.0, length(floor.depth_m)) / 2.0 },
            // The format lays a panel's width along Y and its height along Z.
            Mesh::EmissivePanel(panel) => {
                Self::Panel { half: dvec3(0.0, length(panel.width_m), length(panel.height_m)) / 2.0 }
            }
            Mesh::Cube(cube) => {
                Self::Block { half: DVec3::splat(solid_length(cube.size_m) / 2.0), insets: [0.0; 6], bevel: 0.0 }
            }
            Mesh::Sphere(sphere) => Self::Sphere {
                radius: length(sphere.radius_m),
                segments: sphere.segments.clamp(3, SPHERE_DIVISIONS),
                rings: sphere.rings.clamp(2, SPHERE_DIVISIONS),
                smooth: sphere.shading == Shading::Smooth,
            },
            Mesh::Capsule(capsule) => Self::Capsule {
                radius: solid_length(capsule.radius_m),
                height: if capsule.height_m < 0.0 { 0.2 } else { length(capsule.height_m) },
            },
            Mesh::Asset(_) => return None,
        })
    }

    fn build(self) -> MeshData {
        let mut open = MeshData { two_sided: true, ..MeshData::default() };
        match self {
            Self::Triangle(corners) => {
                open.push_polygon(&corners, |corner| [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]][corner])
            }
            Self::Floor { half } => block::Side::TOP.push_whole(&mut open, half),
            Self::Panel { half } => {
                let [a, b, c, d] =
                    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(y, z)| dvec3(0.0, y, z) * half);
                open.push_facet([a, b, c]);
                open.push_facet([a, c, d]);
            }
            Self::Block { half, insets, bevel } => return block::cut(half, insets, bevel),
            Self::Sphere { radius, segments, rings, smooth: true } => {
                return round::smooth_sphere(radius, segments, rings);
            }
            Self::Sphere { radius, segments, rings, smooth: false } => {
                return round::flat_sphere(radius, segments, rings);
            }
            Self::Capsule { radius, height } => return round::capsule(radius, height),
        }
        open
    }

    fn bounds(self) -> Bounds {
        let half = match self {
            Self::Triangle(corners) => {
                return Bounds::around(corners.map(|corner| corner.as_vec3())).unwrap_or_default();
            }
            Self::Floor { half } | Self::Panel { half } | Self::Block { half, .. } => half,
            Self::Sphere { radius, .. } => DVec3::splat(radius),
            Self::Capsule { radius, height } => dvec3(radius, radius + height / 2.0, radius),
        };
        Bounds::centered(half.as_vec3())
    }
}
