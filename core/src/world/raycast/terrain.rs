//! Raycasts against a terrain's height field, and its bounds.

use glam::{DVec2, Vec3Swizzles};

use super::bounds::WorldBounds;
use super::ray::{Ray, SurfaceHit};
use crate::content::geometry::Bounds;
use crate::content::terrain::grid::Grid;
use crate::level::component::Terrain;

/// The terrain's AABB in its local space. Computing it reads every sample.
pub(crate) fn bounds(terrain: &Terrain) -> Bounds {
    let grid = Grid::of(terrain);
    let (low, high) =
        terrain.heights.iter().fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
    Bounds {
        min: grid.to_local(DVec2::ZERO, low.into()).as_vec3(),
        max: grid.to_local(grid.cells.as_dvec2(), high.into()).as_vec3(),
    }
}

/// The nearest hit of a ray that is in the terrain's local space.
///
/// It walks the cells under the ray in order (a 2D DDA). There is no BVH for sculpting to invalidate.
pub(super) fn cast(terrain: &Terrain, ray_in_mesh: &Ray) -> Option<SurfaceHit> {
    let grid = Grid::of(terrain);
    let height = f64::from(f32::MAX);
    let column =
        WorldBounds { min: grid.to_local(DVec2::ZERO, -height), max: grid.to_local(grid.cells.as_dvec2(), height) };
    let (enter, leave) = ray_in_mesh.intersect_aabb(&column)?;
    // `start` is in cells, and `speed` is in cells per unit of distance along the ray.
    let start = grid.to_grid(ray_in_mesh.origin.xz());
    let speed = ray_in_mesh.direction.xz() / grid.spacing;
    let mut cell = (start + speed * enter).as_uvec2().min(grid.cells - 1);
    loop {
        let hits = grid.triangles(cell).into_iter().filter_map(|corners| ray_in_mesh.intersect_triangle(corners, true));
        if let Some(hit) = hits.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            return Some(hit);
        }
        // Step into the next cell along whichever axis the ray leaves this one first.
        let exit = |axis: usize| match speed[axis] {
            0.0 => f64::INFINITY,
            speed => (f64::from(cell[axis] + u32::from(speed > 0.0)) - start[axis]) / speed,
        };
        let axis = usize::from(exit(1) < exit(0));
        if exit(axis) >= leave {
            return None;
        }
        let next = cell[axis].checked_add_signed(if speed[axis] > 0.0 { 1 } else { -1 });
        cell[axis] = next.filter(|&next| next < grid.cells[axis])?;
    }
}
