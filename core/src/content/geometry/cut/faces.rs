//! The flat faces that go into a cut. Each triangle that comes out is a piece of one, and takes its normals and UVs
//! from it.

use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec2, Vec3};

use super::solid::{Solid, area_vector, position_key};
use crate::content::geometry::MeshData;
use crate::content::geometry::block::Side;

/// How far a vertex's normal or UV may be from what its face predicts. The same share of the face's size applies to its
/// position.
const FACE_TOLERANCE: f64 = 1e-5;

/// Coplanar triangles over which normals and UVs change evenly, so that one triangle describes them all. It is in the
/// target's unscaled local space.
struct Face {
    corners: [DVec3; 3],
    normals: [DVec3; 3],
    uvs: [DVec2; 3],
    is_cutters: bool,
    /// Its material slot, if it is a body's.
    slot: Option<u32>,
}

impl Face {
    fn of_triangle(mesh: &MeshData, vertices: [u32; 3], slot: Option<u32>) -> Self {
        let vertices = vertices.map(|vertex| vertex as usize);
        Self {
            corners: vertices.map(|vertex| Vec3::from(mesh.positions[vertex]).as_dvec3()),
            normals: vertices.map(|vertex| Vec3::from(mesh.normals[vertex]).as_dvec3()),
            uvs: vertices.map(|vertex| Vec2::from(mesh.uvs[vertex]).as_dvec2()),
            is_cutters: false,
            slot,
        }
    }

    /// The position, normal and UV at the point of the face's plane that is nearest to `point`.
    fn at(&self, point: DVec3) -> (DVec3, DVec3, DVec2) {
        let [a, b, c] = self.corners;
        let across = (b - a).cross(c - a);
        let towards = DVec2::new((point - a).cross(c - a).dot(across), (b - a).cross(point - a).dot(across));
        let towards = Some(towards / across.length_squared()).filter(|it| it.is_finite()).unwrap_or_default();
        let blend = |[a, b, c]: [DVec3; 3]| a + (b - a) * towards.x + (c - a) * towards.y;
        (blend(self.corners), blend(self.normals), blend(self.uvs.map(|uv| uv.extend(0.0))).truncate())
    }

    fn includes(&self, triangle: &Self) -> bool {
        let size = area_vector(self.corners).length().sqrt();
        self.slot == triangle.slot
            && (0..3).all(|index| {
                let (position, normal, uv) = self.at(triangle.corners[index]);
                position.abs_diff_eq(triangle.corners[index], FACE_TOLERANCE * size)
                    && normal.abs_diff_eq(triangle.normals[index], FACE_TOLERANCE)
                    && uv.abs_diff_eq(triangle.uvs[index], FACE_TOLERANCE)
            })
    }
}

pub(super) struct Faces {
    faces: Vec<Face>,
    /// From the cutting space to the target's local space.
    unstretch: DVec3,
    target_half: DVec3,
}

impl Faces {
    pub fn new(target: &MeshData, stretch: DVec3) -> Self {
        Self { faces: Vec::new(), unstretch: stretch.recip(), target_half: target.bounds().half_size().as_dvec3() }
    }

    /// Adds a mesh's faces, and returns the face of each triangle. Builtin meshes list a face's triangles together.
    /// `slots` has the material slot of each triangle of a body, and is otherwise empty.
    pub fn add(&mut self, mesh: &MeshData, slots: &[u32]) -> Vec<u32> {
        let first = self.faces.len();
        let face_of = |(index, &vertices): (usize, &[u32; 3])| {
            let triangle = Face::of_triangle(mesh, vertices, slots.get(index).copied());
            if !self.faces[first..].last().is_some_and(|face| face.includes(&triangle)) {
                self.faces.push(triangle);
            }
            self.faces.len() as u32 - 1
        };
        mesh.indices.as_chunks().0.iter().enumerate().map(face_of).collect()
    }

    /// Like [`add`](Self::add). A cutter's faces are seen from inside it, and are textured as the sides of the target's
    /// box are, so that the texture has the same size in a hole as around it.
    pub fn add_cutter(&mut self, mesh: &MeshData, placement: DAffine3) -> Vec<u32> {
        let first = self.faces.len();
        let face_of_triangle = self.add(mesh, &[]);
        let to_target = DAffine3::from_scale(self.unstretch) * placement;
        let turn_normal: DMat3 = -to_target.matrix3.inverse().transpose();
        for face in &mut self.faces[first..] {
            let side = Side::nearest(turn_normal * area_vector(face.corners));
            face.corners = face.corners.map(|corner| to_target.transform_point3(corner));
            face.normals = face.normals.map(|normal| turn_normal * normal);
            face.uvs = face.corners.map(|corner| Vec2::from(side.uv(corner, self.target_half)).as_dvec2());
            face.is_cutters = true;
        }
        face_of_triangle
    }

    pub fn is_cutters(&self, face: u32) -> bool {
        self.faces[face as usize].is_cutters
    }

    /// The mesh of a result, in the target's local space, and the slot of each triangle if the target is a body.
    pub fn shade(&self, result: &Solid, face_of_triangle: &[u32]) -> (MeshData, Vec<u32>) {
        let is_body = self.faces.first().is_some_and(|face| face.slot.is_some());
        let mut slots = Vec::new();
        let mut mesh = MeshData::default();
        let mut vertices = HashMap::default();
        for (&triangle, &face) in result.triangles.iter().zip(face_of_triangle) {
            let corners = result.corners(triangle).map(|corner| corner * self.unstretch);
            let keys @ [a, b, c] = corners.map(|corner| position_key(corner.as_vec3()));
            // An edge that is too short for `f32` goes with both its triangles, so the mesh stays closed.
            if a == b || b == c || c == a {
                continue;
            }
            slots.extend(is_body.then(|| self.faces[face as usize].slot.unwrap_or(0)));
            for (corner, key) in corners.into_iter().zip(keys) {
                let vertex = *vertices.entry((key, face)).or_insert_with(|| {
                    let (_, normal, uv) = self.faces[face as usize].at(corner);
                    mesh.push_vertex(corner, normal.normalize_or(DVec3::Y), uv.as_vec2().into())
                });
                mesh.indices.push(vertex);
            }
        }
        (mesh, slots)
    }
}
