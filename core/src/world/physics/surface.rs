//! Shapes made of triangles: meshes, their hulls, and terrain.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use rapier3d_f64::parry::math::Vector;
use rapier3d_f64::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags, SharedShape, TriMeshFlags};
use rapier3d_f64::parry::utils::Array2;

use super::convert::{to_pose, to_vector};
use crate::content::geometry::BuiltinShape;
use crate::content::terrain::grid::{Grid, SampleRect};
use crate::level::component::Terrain;
use crate::level::pose::Pose;
use crate::world::raycast::{SharedMesh, WorldBounds, local_terrain_bounds};

/// A cylinder or a cone with fewer segments has corners that one can see.
const ROUND_SEGMENTS: u32 = 16;

/// Triangles at one scale. Pawns read them where they are; a copy for rapier is made only when it needs one.
pub struct Surface {
    source: Source,
    /// No component is zero.
    scale: DVec3,
    bounds: OnceLock<WorldBounds>,
    for_rapier: OnceLock<Option<SharedShape>>,
}

#[derive(Clone)]
enum Source {
    Mesh { mesh: SharedMesh, inside: Inside },
    Terrain(Terrain),
}

/// What a mesh's triangles enclose.
#[derive(Clone, Copy)]
pub enum Inside {
    Nothing,
    Convex,
    /// Some other volume. If it is a builtin shape's, rapier is given a solid form of that shape.
    Closed(Option<BuiltinShape>),
}

impl Surface {
    pub fn of_mesh(mesh: SharedMesh, inside: Inside, scale: DVec3) -> Arc<Self> {
        Self::new(Source::Mesh { mesh, inside }, scale)
    }

    pub fn of_terrain(terrain: &Terrain, scale: DVec3) -> Arc<Self> {
        Self::new(Source::Terrain(terrain.clone()), scale)
    }

    pub fn scaled(&self, factor: f64) -> Arc<Self> {
        Self::new(self.source.clone(), self.scale * factor)
    }

    fn new(source: Source, scale: DVec3) -> Arc<Self> {
        Arc::new(Self { source, scale, bounds: OnceLock::new(), for_rapier: OnceLock::new() })
    }

    pub fn is_terrain(&self) -> bool {
        matches!(self.source, Source::Terrain(_))
    }

    fn inside(&self) -> Inside {
        match self.source {
            Source::Mesh { inside, .. } => inside,
            Source::Terrain(_) => Inside::Nothing,
        }
    }

    /// Whether it is only triangles to rapier, with no volume.
    pub fn is_hollow(&self) -> bool {
        matches!(self.inside(), Inside::Nothing | Inside::Closed(None))
    }

    pub fn bounds(&self) -> WorldBounds {
        *self.bounds.get_or_init(|| {
            let unscaled = match &self.source {
                Source::Mesh { mesh, .. } => mesh.bounds(),
                Source::Terrain(terrain) => WorldBounds::widened(local_terrain_bounds(terrain)),
            };
            unscaled.scaled(self.scale)
        })
    }

    /// Visits at least the triangles that touch `region`, which is in the same scaled space as they are.
    pub fn triangles_in(&self, region: WorldBounds, mut visit: impl FnMut([DVec3; 3])) {
        let unscaled = region.scaled(self.scale.recip());
        let mut visit_scaled = |corners: [DVec3; 3]| visit(corners.map(|corner| corner * self.scale));
        match &self.source {
            Source::Mesh { mesh, .. } => mesh.triangles_in(unscaled, visit_scaled),
            Source::Terrain(terrain) => {
                let grid = Grid::of(terrain);
                let cell_at = |point: DVec3| grid.to_grid(point.xz()).as_uvec2().min(grid.cells - 1);
                for cell in (SampleRect { min: cell_at(unscaled.min), max: cell_at(unscaled.max) }).iter() {
                    grid.triangles(cell).into_iter().for_each(&mut visit_scaled);
                }
            }
        }
    }

    /// Whether a point is inside it.
    pub fn contains(&self, point: DVec3) -> bool {
        let bounds = self.bounds();
        if matches!(self.inside(), Inside::Nothing) || !bounds.contains(WorldBounds::point(point)) {
            return false;
        }
        // From inside, there is a face straight below, and the nearest one straight above faces up.
        let column = WorldBounds { min: point.with_y(bounds.min.y), max: point.with_y(bounds.max.y) };
        let mut has_face_below = false;
        let mut above: Option<(f64, [DVec3; 3])> = None;
        self.triangles_in(column, |corners| match height_on_triangle(corners, point.xz()) {
            Some(height) if height <= point.y => has_face_below = true,
            Some(height) if above.is_none_or(|(nearest, _)| height < nearest) => above = Some((height, corners)),
            _ => {}
        });
        let faces_up = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).y * self.scale.signum().element_product() > 0.0;
        let is_convex = matches!(self.inside(), Inside::Convex);
        has_face_below && above.is_some_and(|(_, corners)| is_convex || faces_up(corners))
    }

    /// The shape for rapier and parry. `None` if the triangles have no area.
    pub fn shape(&self) -> Option<SharedShape> {
        self.for_rapier.get_or_init(|| self.build_shape()).clone()
    }

    fn build_shape(&self) -> Option<SharedShape> {
        if let Source::Terrain(terrain) = &self.source {
            return Some(height_field(terrain, self.scale));
        }
        if let Inside::Closed(Some(shape)) = self.inside()
            && let Some(solid) = round_shape_of(shape, self.scale).or_else(|| compound_of(shape, self.scale))
        {
            return Some(solid);
        }
        let mut points = Vec::new();
        self.triangles_in(self.bounds().grown(1.0), |[a, b, c]| {
            if (b - a).cross(c - a).try_normalize().is_some() {
                points.extend([a, b, c].map(to_vector));
            }
        });
        if matches!(self.inside(), Inside::Convex)
            && let Some(hull) = hull_around(&points)
        {
            return Some(hull);
        }
        let indices = (0..points.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        SharedShape::trimesh_with_flags(points, indices, TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED).ok()
    }
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        match (&self.source, &other.source) {
            (Source::Terrain(ours), Source::Terrain(theirs)) => {
                let layout = |terrain: &Terrain| (terrain.cells(), terrain.spacing_m);
                self.scale == other.scale && layout(ours) == layout(theirs) && ours.heights == theirs.heights
            }
            // The cache has one surface for each mesh and scale.
            _ => std::ptr::eq(self, other),
        }
    }
}

/// `None` if the points enclose no volume.
fn hull_around(points: &[Vector]) -> Option<SharedShape> {
    if points.is_empty() {
        return None;
    }
    SharedShape::convex_hull(points).filter(|hull| hull.mass_properties(1.0).mass() > 0.0)
}

/// A true cylinder or cone, which rolls smoothly, if the shape looks like one.
fn round_shape_of(shape: BuiltinShape, scale: DVec3) -> Option<SharedShape> {
    let (half, segments, make): (_, _, fn(f64, f64) -> SharedShape) = match shape {
        BuiltinShape::Cylinder { half, segments, .. } => (half, segments, SharedShape::cylinder),
        BuiltinShape::Cone { half, segments, .. } if scale.y > 0.0 => (half, segments, SharedShape::cone),
        _ => return None,
    };
    let half = half * scale.abs();
    (segments >= ROUND_SEGMENTS && half.x == half.z).then(|| make(half.y, half.x))
}

/// `None` if none of the shape's pieces has a volume.
fn compound_of(shape: BuiltinShape, scale: DVec3) -> Option<SharedShape> {
    let hulls = shape.convex_pieces().into_iter().filter_map(|corners| {
        let points: Vec<Vector> = corners.into_iter().map(|corner| to_vector(corner * scale)).collect();
        Some((to_pose(Pose::IDENTITY), hull_around(&points)?))
    });
    let hulls: Vec<_> = hulls.collect();
    (!hulls.is_empty()).then(|| SharedShape::compound(hulls))
}

/// The height at which a vertical line meets the triangle.
pub fn height_on_triangle([a, b, c]: [DVec3; 3], line: DVec2) -> Option<f64> {
    const EDGE_TOLERANCE: f64 = 1e-9;
    let area = (b - a).xz().perp_dot((c - a).xz());
    let towards_b = (line - a.xz()).perp_dot((c - a).xz()) / area;
    let towards_c = (b - a).xz().perp_dot(line - a.xz()) / area;
    let weights = [towards_b, towards_c, 1.0 - towards_b - towards_c];
    let is_inside = weights.iter().all(|&weight| weight >= -EDGE_TOLERANCE);
    is_inside.then_some(a.y + towards_b * (b.y - a.y) + towards_c * (c.y - a.y))
}

/// parry's rows run along Z, its scale must be positive, and by default it splits a cell along the other diagonal.
fn height_field(terrain: &Terrain, scale: DVec3) -> SharedShape {
    let grid = Grid::of(terrain);
    let mirrored = scale.xz().cmplt(DVec2::ZERO);
    let heights = Array2::from_fn(grid.cells.y as usize + 1, grid.cells.x as usize + 1, |row, column| {
        let sample = UVec2::new(column as u32, row as u32);
        f64::from(grid.height(UVec2::select(mirrored, grid.cells - sample, sample))) * scale.y
    });
    let size = grid.cells.as_dvec2() * grid.spacing * scale.xz().abs();
    let size = to_vector(DVec3::new(size.x, 1.0, size.y));
    let mut field = HeightField::with_flags(heights, size, HeightFieldFlags::FIX_INTERNAL_EDGES);
    if mirrored.x == mirrored.y {
        field.cells_statuses_mut().data_mut().fill(HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    }
    SharedShape::new(field)
}
