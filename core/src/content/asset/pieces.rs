//! The catalog's entries for the pieces of a model that is imported with its nodes.

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DVec3, Vec3};
use uuid::Uuid;

use super::hierarchy::{Hierarchy, PosedNode};
use super::loader::bounds_of;
use super::{AssetError, ModelFile, ModelPart};
use crate::content::geometry::Bounds;
use crate::content::project::{Catalog, CatalogEntry};
use crate::limits;

/// After this many vertices, a node's bounds are those of its mesh's box. A small file can show a large mesh often.
const MEASURED_VERTICES: usize = 100_000_000;

/// The measures of a model's pieces.
pub(super) struct Pieces {
    /// One for each of the hierarchy's pieces.
    pub entries: Vec<CatalogEntry>,
    /// Where the file's origin is, from the model's pivot.
    pub offset: DVec3,
}

impl Pieces {
    /// Reads each piece once. The counts and bounds of `whole` follow from them, so the scene is never flattened.
    pub fn measure(file: &ModelFile, hierarchy: &Hierarchy, whole: &mut CatalogEntry) -> Result<Self, AssetError> {
        let mut users: Vec<Vec<&PosedNode>> = vec![Vec::new(); hierarchy.pieces.len()];
        for node in hierarchy.nodes.iter().filter(|it| it.node.visible) {
            if let Some(piece) = node.piece {
                users[piece].push(node);
            }
        }
        let mut entries = Vec::new();
        let mut boxes = Vec::new();
        let mut materials = HashSet::default();
        let mut vertices_left = MEASURED_VERTICES;
        let mut distinct_triangles = 0;
        whole.triangles = 0;
        for (piece, users) in hierarchy.pieces.iter().zip(users) {
            let parts = file.shapes_of(Some(piece.node), piece.transform(whole.scale))?;
            let mut entry = CatalogEntry {
                id: Uuid::new_v5(&whole.id, piece.key.as_bytes()),
                name: format!("{}/{}", whole.name, piece.key),
                source: whole.source.clone(),
                scale: whole.scale,
                piece_of: whole.id,
                piece: piece.key.clone(),
                ..CatalogEntry::default()
            };
            describe(&mut entry, &parts);
            distinct_triangles += entry.triangles as usize;
            if distinct_triangles > limits::MODEL_TRIANGLES {
                let cause = format!("its meshes have more than the limit of {} triangles", limits::MODEL_TRIANGLES);
                return Err(AssetError::new(file.path(), cause, "Split it into several models"));
            }
            for node in users {
                whole.triangles = whole.triangles.saturating_add(entry.triangles);
                materials.extend(parts.iter().map(|part| part.material));
                let position = node.pose.position * whole.scale;
                let transform = DAffine3::from_scale_rotation_translation(node.scale, node.pose.rotation, position);
                boxes.extend(bounds_under(transform, &parts, &entry, &mut vertices_left));
            }
            entries.push(entry);
        }
        let Bounds { min, max } = boxes.into_iter().reduce(Bounds::union).unwrap_or_default();
        let offset = -whole.pivot.within(min.as_dvec3(), max.as_dvec3());
        whole.submeshes = materials.len() as u32;
        whole.bounds_min = min.as_dvec3() + offset;
        whole.bounds_max = max.as_dvec3() + offset;
        Ok(Self { entries, offset })
    }

    /// Adds or updates each piece. One that the file has lost stays listed, since levels may still name it.
    pub fn list_in(&self, catalog: &mut Catalog, whole: &CatalogEntry) {
        let mut unlisted: HashMap<Uuid, &CatalogEntry> = self.entries.iter().map(|entry| (entry.id, entry)).collect();
        for listed in &mut catalog.assets {
            if let Some(entry) = unlisted.remove(&listed.id) {
                *listed = entry.clone();
            } else if listed.is_piece() && listed.piece_of == whole.id {
                listed.source = whole.source.clone();
                listed.triangles = 0;
            }
        }
        catalog.assets.extend(self.entries.iter().filter(|entry| unlisted.contains_key(&entry.id)).cloned());
    }
}

/// Sets the entry's counts and bounds.
pub(super) fn describe(entry: &mut CatalogEntry, parts: &[ModelPart]) {
    let bounds = bounds_of(parts);
    entry.triangles = parts.iter().map(|part| part.mesh.triangle_count() as u32).sum();
    entry.submeshes = parts.len() as u32;
    entry.bounds_min = bounds.min.as_dvec3();
    entry.bounds_max = bounds.max.as_dvec3();
}

fn bounds_under(
    transform: DAffine3,
    parts: &[ModelPart],
    piece: &CatalogEntry,
    vertices_left: &mut usize,
) -> Option<Bounds> {
    let moved = |point: DVec3| transform.transform_point3(point).as_vec3();
    let vertices = parts.iter().map(|part| part.mesh.positions.len()).sum();
    if let Some(left) = vertices_left.checked_sub(vertices) {
        *vertices_left = left;
        let positions = parts.iter().flat_map(|part| &part.mesh.positions);
        return Bounds::around(positions.map(|&position| moved(Vec3::from(position).as_dvec3())));
    }
    let ends = [piece.bounds_min, piece.bounds_max];
    let corner = |bits: usize| DVec3::new(ends[bits & 1].x, ends[bits >> 1 & 1].y, ends[bits >> 2].z);
    Bounds::around((0..8).map(corner).map(moved))
}
