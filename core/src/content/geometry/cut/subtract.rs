//! Carries out a recipe with the boolean library, and checks the result.

use glam::{DAffine3, DVec3};
use manifold_rust::cancel::CancelToken;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error, MeshGLP, OpType};

use super::budget::Budget;
use super::faces::Faces;
use super::flush::Flush;
use super::solid::{Aabb, Solid, area_vector, is_closed, mesh_to_cut};
use super::{CutError, FLUSH_M, Recipe};
use crate::content::geometry::{MeshData, MeshSource};
use crate::limits::CUT_TRIANGLES;

/// The library's tolerance grows with the largest coordinate. Beyond this many times the target's, it would eat into
/// the target.
const MAX_REACH_RATIO: f64 = 1e7;

/// Solids that do not touch, as one operand. Subtracting twenty windows at once costs little more than one.
#[derive(Default)]
struct Operand {
    solid: Solid,
    face_of_triangle: Vec<u32>,
    /// The AABB of each solid in it.
    boxes: Vec<Aabb>,
}

impl Operand {
    fn has_room_for(&self, [min, max]: Aabb) -> bool {
        let is_apart = |[low, high]: &Aabb| (min - *high).max(*low - max).max_element() > FLUSH_M;
        self.boxes.iter().all(is_apart)
    }

    fn add(&mut self, solid: Solid, face_of_triangle: Vec<u32>) {
        let first = self.solid.points.len() as u32;
        self.boxes.push(solid.bounds());
        self.solid.points.extend(solid.points);
        self.solid.triangles.extend(solid.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.face_of_triangle.extend(face_of_triangle);
    }

    fn to_manifold(&self) -> Result<Manifold, CutError> {
        checked(Manifold::from_mesh_glp(&MeshGLP::<f64, u32> {
            num_prop: 3,
            vert_properties: self.solid.points.iter().flat_map(DVec3::to_array).collect(),
            tri_verts: self.solid.triangles.concat(),
            face_id: self.face_of_triangle.clone(),
            ..MeshGLP::default()
        }))
    }

    fn of_manifold(manifold: &Manifold) -> Self {
        let mesh = manifold.get_mesh_glp::<f64, u32>(-1);
        let points = mesh.vert_properties.as_chunks().0.iter().copied().map(DVec3::from_array).collect();
        let triangles = mesh.tri_verts.as_chunks().0.to_vec();
        Self { solid: Solid { points, triangles }, face_of_triangle: mesh.face_id, boxes: Vec::new() }
    }

    /// The area of the triangles whose faces are wanted.
    fn area_where(&self, wanted: impl Fn(u32) -> bool) -> f64 {
        let triangles = self.solid.triangles.iter().zip(&self.face_of_triangle).filter(|&(_, &face)| wanted(face));
        triangles.map(|(&triangle, _)| area_vector(self.solid.corners(triangle)).length()).sum()
    }
}

/// The mesh, with the slot of each triangle if the target is a body. `None` if the cutters take nothing away.
pub(super) fn subtract(recipe: &Recipe, cancel: &CancelToken) -> Result<Option<(MeshData, Vec<u32>)>, CutError> {
    let mesh = mesh_to_cut(&recipe.target)?;
    let mut faces = Faces::new(&mesh, recipe.stretch);
    let slots = if let MeshSource::Body(body) = &recipe.target { body.slots() } else { Vec::new() };
    let mut target = Operand::default();
    target.add(Solid::weld(&mesh, DAffine3::from_scale(recipe.stretch)), faces.add(&mesh, &slots));
    let mut flush = Flush::against(&target.solid);
    let cutters = gather_cutters(recipe, &target.solid, &mut flush, &mut faces)?;

    let mut manifold = target.to_manifold()?;
    let mut result = Operand::default();
    let mut budget = Budget::default();
    for (index, cutter) in cutters.iter().enumerate() {
        budget.spend_on(if index == 0 { &target.solid } else { &result.solid }, &cutter.solid)?;
        manifold = checked(manifold.boolean_with_token(&cutter.to_manifold()?, OpType::Subtract, Some(cancel)))?;
        result = Operand::of_manifold(&manifold);
    }

    let removed = target.solid.volume() - result.solid.volume();
    let most_removable: f64 = cutters.iter().map(|cutter| cutter.solid.volume()).sum();
    let slack = flush.push * target.area_where(|_| true);
    if !(-slack..=most_removable + slack).contains(&removed) {
        return Err(CutError::NotSolid);
    }
    // A cutter that only lies against a slanted face has dented it by as much as it was pushed.
    let cut_area = result.area_where(|face| faces.is_cutters(face));
    if !manifold.is_empty() && (cut_area == 0.0 || removed <= 2.0 * flush.push * cut_area) {
        return Ok(None);
    }
    let (mesh, slots) = faces.shade(&result.solid, &result.face_of_triangle);
    if is_closed(&mesh) { Ok(Some((mesh, slots))) } else { Err(CutError::NotSolid) }
}

/// Builds the cutters, makes them flush, and packs them into few operands.
fn gather_cutters(
    recipe: &Recipe,
    target: &Solid,
    flush: &mut Flush,
    faces: &mut Faces,
) -> Result<Vec<Operand>, CutError> {
    let max_reach = MAX_REACH_RATIO * target.reach();
    let mut triangles = target.triangles.len();
    let mut operands: Vec<Operand> = Vec::new();
    for (source, placement) in &recipe.cutters {
        let mesh = mesh_to_cut(source)?;
        triangles += mesh.triangle_count();
        if triangles > CUT_TRIANGLES {
            return Err(CutError::TooManyTriangles);
        }
        let mut solid = Solid::weld(&mesh, *placement);
        if solid.reach() > max_reach {
            return Err(CutError::OutOfScale);
        }
        flush.fit(&mut solid);
        let bounds = solid.bounds();
        let index = operands.iter().position(|operand| operand.has_room_for(bounds)).unwrap_or(operands.len());
        if index == operands.len() {
            operands.push(Operand::default());
        }
        operands[index].add(solid, faces.add_cutter(&mesh, *placement));
    }
    Ok(operands)
}

fn checked(manifold: Manifold) -> Result<Manifold, CutError> {
    match manifold.status() {
        Error::NoError if manifold.num_tri() > CUT_TRIANGLES => Err(CutError::TooManyTriangles),
        Error::NoError => Ok(manifold),
        _ => Err(CutError::NotSolid),
    }
}
