//! Sanitising the parameters of builtin meshes and blocks, and building the shape that they describe.

use glam::{DVec3, dvec3};

use super::arch::Arch;
use super::{Bounds, LONGEST_M, MeshData, MeshSource, block, cylinder, round, stairs};
use crate::level::component::{Mesh, Shading};
use crate::limits::{SHAPE_SEGMENTS, SPHERE_DIVISIONS};

/// Shorter lengths count as zero, because the normals of such small triangles would underflow.
const SHORTEST_M: f64 = 1e-15;

const NEAR_TRIANGLE: [DVec3; 3] = [dvec3(-0.6, -0.5, 0.0), dvec3(0.6, -0.5, 0.0), dvec3(0.0, 0.6, 0.0)];
const FAR_TRIANGLE: [DVec3; 3] = [dvec3(-2.4, -1.8, 0.0), dvec3(2.4, -1.8, 0.0), dvec3(0.0, 2.2, 0.0)];

// A sphere needs three segments. A flat-shaded one has up to six vertices for each quad, indexed by `u32`.
const _: () = assert!(SPHERE_DIVISIONS >= 3 && 6 * (SPHERE_DIVISIONS as u64).pow(2) <= u32::MAX as u64);

/// A mesh's parameters, with degenerate values replaced by usable ones. `half` is the half extents.
#[derive(Clone, Copy)]
pub(crate) enum BuiltinShape {
    Triangle([DVec3; 3]),
    Floor { half: DVec3 },
    Panel { half: DVec3 },
    Block { half: DVec3, insets: [f64; 6], bevel: f64 },
    Sphere { radius: f64, segments: u32, rings: u32, smooth: bool },
    Capsule { radius: f64, height: f64 },
    Ramp { half: DVec3 },
    Cylinder { half: DVec3, segments: u32, smooth: bool },
    Cone { half: DVec3, segments: u32, smooth: bool },
    Stairs { half: DVec3, steps: u32 },
    Arch(Arch),
}

/// Clamps a length, and drops its sign: a negative length would turn a closed mesh inside out.
fn length(value: f64) -> f64 {
    if value.abs() < SHORTEST_M { 0.0 } else { value.abs().min(LONGEST_M) }
}

/// A length of a cube, block or capsule. The level format replaces a negative or nearly zero one with 5 cm.
fn solid_length(value: f64) -> f64 {
    if value > 0.0001 { length(value) } else { 0.05 }
}

/// The half extents of a shape that has a `size_m`, which is within its limits in any valid level.
fn half_of(size: DVec3) -> DVec3 {
    size.max(DVec3::splat(Mesh::MIN_SIZE_M)).min(DVec3::splat(Mesh::MAX_SIZE_M)) / 2.0
}

/// An open mesh, which is drawn from both sides, with the triangles that `fill` adds.
fn two_sided(fill: impl FnOnce(&mut MeshData)) -> MeshData {
    let mut mesh = MeshData { two_sided: true, ..MeshData::default() };
    fill(&mut mesh);
    mesh
}

impl BuiltinShape {
    /// Returns `None` for an imported model, a body and a cut mesh.
    pub fn of(source: &MeshSource) -> Option<Self> {
        match source {
            MeshSource::Mesh(mesh) => Self::of_mesh(mesh),
            MeshSource::Block { size_m, inset_m, bevel_m } => {
                Some(Self::Block { half: size_m.map(solid_length) / 2.0, insets: *inset_m, bevel: *bevel_m })
            }
            MeshSource::Body(_) | MeshSource::Cut(_) => None,
        }
    }

    /// Whether it is a surface around a volume.
    pub fn is_closed(self) -> bool {
        !matches!(self, Self::Triangle(_) | Self::Floor { .. } | Self::Panel { .. })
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
            Mesh::Ramp(ramp) => Self::Ramp { half: half_of(ramp.size_m) },
            Mesh::Cylinder(cylinder) => Self::Cylinder {
                half: half_of(cylinder.size_m),
                segments: cylinder.segments.clamp(3, SHAPE_SEGMENTS),
                smooth: cylinder.shading == Shading::Smooth,
            },
            Mesh::Cone(cone) => Self::Cone {
                half: half_of(cone.size_m),
                segments: cone.segments.clamp(3, SHAPE_SEGMENTS),
                smooth: cone.shading == Shading::Smooth,
            },
            Mesh::Stairs(stairs) => Self::Stairs { half: half_of(stairs.size_m), steps: stairs.step_count() },
            Mesh::Arch(arch) => {
                Self::Arch(Arch::new(half_of(arch.size_m), arch.thickness_m, arch.segments.clamp(2, SHAPE_SEGMENTS)))
            }
            Mesh::Asset(_) => return None,
        })
    }

    pub fn build(self) -> MeshData {
        match self {
            Self::Triangle(corners) => {
                two_sided(|mesh| mesh.push_polygon(&corners, |corner| [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]][corner]))
            }
            Self::Floor { half } => two_sided(|mesh| block::Side::TOP.push_whole(mesh, half)),
            Self::Panel { half } => two_sided(|mesh| {
                let [a, b, c, d] =
                    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(y, z)| dvec3(0.0, y, z) * half);
                mesh.push_facet([a, b, c]);
                mesh.push_facet([a, c, d]);
            }),
            Self::Block { half, insets, bevel } => block::cut(half, insets, bevel),
            Self::Sphere { radius, segments, rings, smooth: true } => round::smooth_sphere(radius, segments, rings),
            Self::Sphere { radius, segments, rings, smooth: false } => round::flat_sphere(radius, segments, rings),
            Self::Capsule { radius, height } => round::capsule(radius, height),
            Self::Ramp { half } => stairs::ramp(half),
            Self::Cylinder { half, segments, smooth } => cylinder::cylinder(half, segments, smooth),
            Self::Cone { half, segments, smooth } => cylinder::cone(half, segments, smooth),
            Self::Stairs { half, steps } => stairs::stairs(half, steps),
            Self::Arch(arch) => arch.build(),
        }
    }

    /// The corners of the convex pieces that stairs, an arch, a cylinder or a cone are made of. Empty for any other
    /// shape.
    pub fn convex_pieces(self) -> Vec<Vec<DVec3>> {
        match self {
            Self::Stairs { half, steps } => stairs::pieces(half, steps),
            Self::Arch(arch) => arch.pieces(),
            Self::Cylinder { half, segments, .. } => cylinder::pieces(half, segments, false),
            Self::Cone { half, segments, .. } => cylinder::pieces(half, segments, true),
            _ => Vec::new(),
        }
    }

    pub fn bounds(self) -> Bounds {
        let half = match self {
            Self::Triangle(corners) => {
                return Bounds::around(corners.map(|corner| corner.as_vec3())).unwrap_or_default();
            }
            Self::Floor { half } | Self::Panel { half } | Self::Block { half, .. } | Self::Ramp { half } => half,
            Self::Cylinder { half, .. } | Self::Cone { half, .. } | Self::Stairs { half, .. } => half,
            Self::Arch(arch) => arch.half,
            Self::Sphere { radius, .. } => DVec3::splat(radius),
            Self::Capsule { radius, height } => dvec3(radius, radius + height / 2.0, radius),
        };
        Bounds::centered(half.as_vec3())
    }
}
