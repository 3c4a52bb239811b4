//! An indexed triangle mesh in memory, and its bounding box.

use glam::{DVec3, Vec3};

/// An indexed triangle list. Counter-clockwise is front, and V runs down the image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    /// One for each vertex, in metres.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex, of unit length.
    pub normals: Vec<[f32; 3]>,
    /// One for each vertex.
    pub uvs: Vec<[f32; 2]>,
    /// One for each vertex, or empty unless a model's material lays its textures by two sets.
    pub second_uvs: Vec<[f32; 2]>,
    /// Direction and handedness for each vertex, or empty when shading is to derive them from the UVs.
    pub tangents: Vec<[f32; 4]>,
    /// A linear colour and alpha for each vertex, or empty for white.
    pub colors: Vec<[f32; 4]>,
    /// Three vertices for each triangle.
    pub indices: Vec<u32>,
    /// Whether back faces are drawn, as they are on open meshes.
    pub two_sided: bool,
}

impl MeshData {
    /// How many triangles there are.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// The corners of each triangle.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        let corners = self.indices.as_chunks::<3>().0.iter();
        corners.map(|corners| corners.map(|vertex| Vec3::from(self.positions[vertex as usize])))
    }

    /// The AABB of the vertices, or a point at the origin if there are none.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.positions.iter().map(|&position| position.into())).unwrap_or_default()
    }

    /// Adds a vertex and returns its index.
    pub(crate) fn push_vertex(&mut self, position: DVec3, normal: DVec3, uv: [f32; 2]) -> u32 {
        self.positions.push(position.as_vec3().into());
        self.normals.push(normal.as_vec3().into());
        self.uvs.push(uv);
        self.positions.len() as u32 - 1
    }

    /// Adds a copy of a vertex, with every attribute that the mesh has, and returns its index.
    pub(crate) fn copy_vertex(&mut self, vertex: usize) -> u32 {
        fn copy<T: Copy>(values: &mut Vec<T>, vertex: usize) {
            values.extend(values.get(vertex).copied());
        }
        copy(&mut self.positions, vertex);
        copy(&mut self.normals, vertex);
        copy(&mut self.uvs, vertex);
        copy(&mut self.second_uvs, vertex);
        copy(&mut self.tangents, vertex);
        copy(&mut self.colors, vertex);
        self.positions.len() as u32 - 1
    }

    /// Adds a flat polygon with vertices of its own, unless it has no area. It is a fan from the first corner, from
    /// which all the others must be in sight.
    pub(crate) fn push_polygon(&mut self, corners: &[DVec3], uv: impl Fn(usize) -> [f32; 2]) {
        debug_assert!(corners.len() >= 3, "a polygon has at least three corners");
        let Some(normal) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize() else { return };
        let first = self.positions.len() as u32;
        for (index, &corner) in corners.iter().enumerate() {
            self.push_vertex(corner, normal, uv(index));
        }
        self.push_fan(first);
    }

    /// Adds one flat polygon of a curved surface. Each corner is a position, a normal and a UV. The normals are used
    /// only if it is `smooth`.
    pub(crate) fn push_curved<const N: usize>(&mut self, corners: [(DVec3, DVec3, [f32; 2]); N], smooth: bool) {
        if !smooth {
            return self.push_polygon(&corners.map(|(position, ..)| position), |index| corners[index].2);
        }
        let first = self.positions.len() as u32;
        for (position, normal, uv) in corners {
            self.push_vertex(position, normal, uv);
        }
        self.push_fan(first);
    }

    /// Adds the triangles that join the vertex `first` to all the later ones.
    fn push_fan(&mut self, first: u32) {
        let end = self.positions.len() as u32;
        self.indices.extend((first + 2..end).flat_map(|last| [first, last - 1, last]));
    }

    /// Adds a flat-shaded triangle whose UVs cover half of the texture.
    pub(crate) fn push_facet(&mut self, corners: [DVec3; 3]) {
        self.push_polygon(&corners, |corner| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]][corner]);
    }
}

/// An axis-aligned bounding box (AABB) in a mesh's local space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box that holds the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The box with these half extents, centred on the origin.
    pub fn centered(half_size: Vec3) -> Self {
        Self { min: -half_size, max: half_size }
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle of the box.
    pub fn center(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The half extents: the distance from the centre to the sides.
    pub fn half_size(self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }
}
