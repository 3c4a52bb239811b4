//! Boxes: the cube, and the block with its bevel and insets.

use glam::DVec3;

use super::MeshData;

/// A bevel or inset no larger than this is not cut.
const SMALLEST_CUT: f64 = 0.00001;

/// One side of a box, defined by the directions in which its texture coordinates grow.
#[derive(Clone, Copy)]
pub(super) struct Side {
    u: DVec3,
    v: DVec3,
}

/// +X, -X, +Y, -Y, +Z, -Z: the order of a block's insets.
const SIDES: [Side; 6] = [
    Side { u: DVec3::Z, v: DVec3::Y },
    Side { u: DVec3::NEG_Z, v: DVec3::Y },
    Side::TOP,
    Side { u: DVec3::X, v: DVec3::NEG_Z },
    Side { u: DVec3::X, v: DVec3::NEG_Y },
    Side { u: DVec3::NEG_X, v: DVec3::NEG_Y },
];

impl Side {
    pub(super) const TOP: Self = Self { u: DVec3::X, v: DVec3::Z };

    /// The side that faces most nearly along `normal`.
    pub(super) fn nearest(normal: DVec3) -> Self {
        let axis = normal.abs().max_position();
        SIDES[2 * axis + usize::from(normal[axis] < 0.0)]
    }

    /// The UV of a point that is projected onto this side of a centred box with half extents `half`.
    pub(super) fn uv(self, point: DVec3, half: DVec3) -> [f32; 2] {
        [self.u, self.v].map(|axis| (0.5 + 0.5 * point.dot(axis) / half.dot(axis.abs())) as f32)
    }

    fn normal(self) -> DVec3 {
        self.v.cross(self.u)
    }

    /// The corners of this side of a centred box with half extents `half`, counter-clockwise seen from outside.
    fn outline(self, half: DVec3) -> [DVec3; 4] {
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(u, v)| (self.normal() + self.u * u + self.v * v) * half)
    }

    /// Adds a polygon whose UVs are its projection onto this side of the uncut box, so that a bevel or inset does not
    /// move a block's texture.
    fn push(self, mesh: &mut MeshData, corners: &[DVec3], half: DVec3) {
        mesh.push_polygon(corners, |index| self.uv(corners[index], half));
    }

    /// Adds this whole side of a centred box with half extents `half`.
    pub(super) fn push_whole(self, mesh: &mut MeshData, half: DVec3) {
        self.push(mesh, &self.outline(half), half);
    }
}

/// Adds a flat face of a shape that fills a centred box, with the UVs of the side of that box that it most nearly faces.
pub(super) fn push_face(mesh: &mut MeshData, corners: &[DVec3], half: DVec3) {
    Side::nearest((corners[1] - corners[0]).cross(corners[2] - corners[0])).push(mesh, corners, half);
}

/// A box of six quads.
pub(super) fn plain(half: DVec3) -> MeshData {
    cut(half, [0.0; 6], 0.0)
}

/// A box with every edge cut back by `bevel`, and each side sunk by its inset.
pub(super) fn cut(half: DVec3, insets: [f64; 6], bevel: f64) -> MeshData {
    let deepest = 0.9 * half.min_element();
    let clamped = |cut: f64| if cut > SMALLEST_CUT { cut.min(deepest) } else { 0.0 };
    let bevel = clamped(bevel);
    let mut mesh = MeshData::default();
    for (side, inset) in SIDES.into_iter().zip(insets) {
        push_side(&mut mesh, side, half, bevel, clamped(inset));
    }
    if bevel > 0.0 {
        push_edges(&mut mesh, half, bevel);
        push_corners(&mut mesh, half, bevel);
    }
    mesh
}

/// The half extents of the flat part that the bevel leaves of the side facing `normal`.
fn face_half_size(half: DVec3, bevel: f64, normal: DVec3) -> DVec3 {
    half - bevel * (DVec3::ONE - normal.abs())
}

fn push_side(mesh: &mut MeshData, side: Side, half: DVec3, bevel: f64, inset: f64) {
    let face_half = face_half_size(half, bevel, side.normal());
    let rim = side.outline(face_half);
    let sunk_half = face_half - inset;
    if inset == 0.0 || sunk_half.min_element() <= SMALLEST_CUT {
        return side.push(mesh, &rim, half);
    }
    let floor = side.outline(sunk_half);
    side.push(mesh, &floor, half);
    for (from, to) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        side.push(mesh, &[rim[from], rim[to], floor[to], floor[from]], half);
    }
}

/// Adds the twelve bevel strips between the sides.
fn push_edges(mesh: &mut MeshData, half: DVec3, bevel: f64) {
    for (index, side) in SIDES.into_iter().enumerate() {
        // Each side is paired with the sides of the later axes, which gives each edge once.
        for other in &SIDES[(index / 2 + 1) * 2..] {
            let a = side.normal();
            let b = other.normal();
            let along = a.cross(b);
            let corner = |face: DVec3, end: DVec3| (a + b + end) * face_half_size(half, bevel, face);
            side.push(mesh, &[corner(a, -along), corner(b, -along), corner(b, along), corner(a, along)], half);
        }
    }
}

/// Adds the eight triangles where three bevel strips meet.
fn push_corners(mesh: &mut MeshData, half: DVec3, bevel: f64) {
    for side in &SIDES[..2] {
        for signs in side.outline(DVec3::ONE) {
            let mut corners = DVec3::AXES.map(|face| signs * face_half_size(half, bevel, face));
            if signs.element_product() < 0.0 {
                corners.swap(1, 2);
            }
            side.push(mesh, &corners, half);
        }
    }
}
