//! A closed mesh whose triangles share their corners, in the cutting space.

use foldhash::HashMap;
use glam::{DAffine3, DVec3, Vec3};

use super::CutError;
use crate::content::geometry::{BuiltinShape, MeshData, MeshSource};
use crate::limits::CUT_TRIANGLES;

/// The insets of two neighbouring sides meet in a fin of no thickness, which is not a solid. A bevel parts them.
const FIN_BEVEL_M: f64 = 0.001;

/// The lowest and the highest corner of a box.
pub(super) type Aabb = [DVec3; 2];

#[derive(Default)]
pub(super) struct Solid {
    pub points: Vec<DVec3>,
    /// Counter-clockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// Builds a closed shape's mesh in the form in which it is cut.
pub(super) fn mesh_to_cut(source: &MeshSource) -> Result<MeshData, CutError> {
    if let MeshSource::Body(body) = source {
        return Some(body.build()).filter(|it| it.triangle_count() <= CUT_TRIANGLES).ok_or(CutError::TooManyTriangles);
    }
    match BuiltinShape::of(source).ok_or(CutError::NotSolid)? {
        BuiltinShape::Sphere { segments, rings, .. } if (segments * rings) as usize > CUT_TRIANGLES => {
            Err(CutError::TooManyTriangles)
        }
        BuiltinShape::Block { half, insets, bevel } if has_fins(insets) => {
            Ok(BuiltinShape::Block { half, insets, bevel: bevel.max(FIN_BEVEL_M) }.build())
        }
        shape => Ok(shape.build()),
    }
}

fn has_fins(insets: [f64; 6]) -> bool {
    let axes_with_insets = insets.chunks(2).filter(|opposite| opposite.iter().any(|&inset| inset > 0.0));
    axes_with_insets.count() > 1
}

impl Solid {
    /// Joins the vertices that are at one position. The triangles keep their order.
    pub fn weld(mesh: &MeshData, placement: DAffine3) -> Self {
        let mut solid = Self::default();
        let mut indices = HashMap::default();
        let is_mirrored = placement.matrix3.determinant() < 0.0;
        for corners in mesh.triangles() {
            let [a, b, c] = corners.map(|corner| {
                *indices.entry(position_key(corner)).or_insert_with(|| {
                    solid.points.push(placement.transform_point3(corner.as_dvec3()));
                    solid.points.len() as u32 - 1
                })
            });
            solid.triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] });
        }
        solid
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [DVec3; 3] {
        triangle.map(|index| self.points[index as usize])
    }

    pub fn bounds(&self) -> Aabb {
        around(&self.points)
    }

    /// The largest coordinate of any point.
    pub fn reach(&self) -> f64 {
        self.points.iter().map(|point| point.abs().max_element()).fold(0.0, f64::max)
    }

    pub fn volume(&self) -> f64 {
        let cone_from_origin = |[a, b, c]: [DVec3; 3]| a.dot((b - a).cross(c - a)) / 6.0;
        self.triangles.iter().map(|&triangle| cone_from_origin(self.corners(triangle))).sum()
    }
}

pub(super) fn around(points: &[DVec3]) -> Aabb {
    points.iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], &point| [min.min(point), max.max(point)])
}

/// Along the triangle's normal, and as long as its area.
pub(super) fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// A position as the key of a map.
pub(crate) fn position_key(position: Vec3) -> [u32; 3] {
    // Adding zero turns -0 into 0.
    (position + 0.0).to_array().map(f32::to_bits)
}

/// Whether each edge is met by one that runs the other way between the same positions.
pub(super) fn is_closed(mesh: &MeshData) -> bool {
    let mut balance = HashMap::<_, i32>::default();
    for corners in mesh.triangles() {
        let [a, b, c] = corners.map(position_key);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&count| count == 0)
}
