//! Three-way merge of one record, field by field.

use super::conflict::{ConflictKind, ConflictResolver, Subject};
use super::faces::{FACE_MATERIALS, SLOT_FIELDS, merge_faces};
use super::order::merged_order;
use super::paint::{self, ground_size, merge_paint};
use super::shaping::{MergedShape, SHAPE};
use super::terrain::{GRID_FIELDS, RawSamples, SampleGrid, merge_samples};
use super::tree::{Granularity, Members, member_path, value_for_message, value_with_names};
use super::versions::{Sides, ThreeWay};
use crate::format::json::Json;
use crate::level::scene::Scene;

/// The versions of a value, each of which may be absent.
pub type Values<'t> = ThreeWay<Option<&'t Json>>;

/// The fields of a record that only make sense together. A conflict in one takes them all from the same side.
fn linked_fields(record: &str) -> &'static [&'static str] {
    match record {
        "Material" => &["scheme", "name"],
        "AssetMesh" => &["id", "name"],
        "Scatter" => &["prefab", "revision"],
        "CatalogEntry" => {
            &["source", "source_fingerprint", "triangles", "submeshes", "bounds_min", "bounds_max", "scale", "pivot"]
        }
        _ => &[],
    }
}

/// Whether some record takes these two fields from the same side.
pub fn are_linked(one: &str, other: &str) -> bool {
    let groups = ["Material", "AssetMesh", "Scatter", "CatalogEntry"].map(linked_fields);
    groups.iter().chain([&GRID_FIELDS, &SLOT_FIELDS]).any(|group| group.contains(&one) && group.contains(&other))
}

/// Merges the fields of one entity, asset or header.
pub struct FieldMerger<'m, 'c> {
    pub resolver: &'m mut ConflictResolver<'c>,
    pub subject: Subject<'m>,
    /// For showing a link by its target's name. Only an entity has links.
    pub levels: Sides<Option<&'m Scene>>,
}

impl FieldMerger<'_, '_> {
    /// Merges the value at `path`. Returns `None` if the result does not have that key.
    pub fn value(&mut self, path: &str, granularity: Granularity, mut values: Values) -> Option<Json> {
        values.narrow_bases();
        if let Some(merged) = values.merged() {
            return merged.cloned();
        }
        let present: Vec<&Json> = values.iter().flatten().copied().collect();
        let on_both_sides = values.ours.is_some() && values.theirs.is_some();
        if on_both_sides && granularity.has_members(&present) {
            return Some(self.members(path, granularity, values));
        }
        if on_both_sides && let Granularity::Items(_, max_items) = granularity {
            return Some(self.items(path, granularity, max_items, &values));
        }
        if on_both_sides && matches!(granularity, Granularity::Paint) {
            let size = ground_size(self.levels.ours, self.subject.uuid);
            return Some(merge_paint(&values.map(|&value| paint::decode(value)), size, |describe| {
                self.resolver.resolve(ConflictKind::Field, self.subject, path, describe)
            }));
        }
        if matches!(granularity, Granularity::Axes)
            && let Some(merged) = merge_axes(&values)
        {
            return Some(merged);
        }
        let kind = if on_both_sides { ConflictKind::Field } else { ConflictKind::DeleteEdit };
        let side = self.resolver.resolve(kind, self.subject, path, |side| match *values.side(side) {
            value if on_both_sides => value_with_names(value, self.levels[side]),
            Some(_) => "edited".to_owned(),
            None => "deleted".to_owned(),
        });
        values.side(side).cloned()
    }

    fn members(&mut self, path: &str, granularity: Granularity, objects: Values) -> Json {
        let members = objects.map(|&object| Members::of(object));
        let values = |key: &str| members.map(|members| members.get(key));

        let is_terrain = granularity.record_name() == "Terrain";
        let grid = SampleGrid::shared(&members.iter().collect::<Vec<_>>()).filter(|_| is_terrain);
        let grid_changed = is_terrain && grid.is_none();
        let linked = if grid_changed { GRID_FIELDS } else { linked_fields(granularity.record_name()) };
        let mut conflicting_key =
            linked.iter().copied().find(|key| *key != "revision" && values(key).merged().is_none());
        if conflicting_key.is_none() && grid_changed {
            conflicting_key = samples_edited_on_old_grid(&members);
        }
        let linked_side = conflicting_key.map(|key| {
            self.resolver.resolve(ConflictKind::Field, self.subject, &member_path(path, key), |side| {
                SampleGrid::of(members.side(side))
                    .map_or_else(|| value_for_message(*values(key).side(side)), SampleGrid::describe)
            })
        });

        let is_block = granularity.record_name() == "ParametricBlock";
        let shape = if is_block { self.shape(path, &members) } else { None };
        let merges_faces = is_block && !shape.as_ref().is_some_and(|shape| shape.has_paint);
        let faces = if merges_faces { self.faces(path, &members) } else { None };

        let keys = merged_order(&members.bases[0].keys, &members.ours.keys, &members.theirs.keys);
        let merged = keys.into_iter().filter_map(|key| {
            if let Some(shape) = shape.as_ref().filter(|shape| shape.decides(key)) {
                return Some((key.to_owned(), members.side(shape.side).get(key)?.clone()));
            }
            if let Some((faces, index)) = faces.as_ref().zip(SLOT_FIELDS.iter().position(|field| *field == key)) {
                return Some((key.to_owned(), faces[index].clone()?));
            }
            let path = member_path(path, key);
            let values = values(key);
            let value = match (linked_side, granularity.member(key), grid) {
                (Some(side), ..) if linked.contains(&key) => values.side(side).cloned(),
                _ if key == "revision" && linked.contains(&key) => scattered_revision(&members).cloned(),
                (_, Granularity::Samples(size), Some(grid)) if values.merged().is_none() => {
                    self.samples(&path, grid, size, values)
                }
                (_, granularity, _) => self.value(&path, granularity, values),
            };
            Some((key.to_owned(), value?))
        });
        Json::Object(merged.collect())
    }

    fn shape(&mut self, path: &str, blocks: &ThreeWay<Members>) -> Option<MergedShape> {
        let path = member_path(path, SHAPE);
        MergedShape::of(blocks, |describe| self.resolver.resolve(ConflictKind::Field, self.subject, &path, describe))
    }

    /// The merged values of a block's [`SLOT_FIELDS`], or `None` if they can all be taken from one side.
    fn faces(&mut self, path: &str, blocks: &ThreeWay<Members>) -> Option<Vec<Option<Json>>> {
        let slot_fields = blocks.map(|block| SLOT_FIELDS.iter().map(|key| block.get(key)).collect::<Vec<_>>());
        if slot_fields.map(Vec::as_slice).merged().is_some() {
            return None;
        }
        let path = member_path(path, FACE_MATERIALS);
        Some(merge_faces(blocks, |describe| self.resolver.resolve(ConflictKind::Field, self.subject, &path, describe)))
    }

    fn samples(&mut self, path: &str, grid: SampleGrid, size: usize, values: Values) -> Option<Json> {
        let decode = |value: Option<&Json>| RawSamples::decode(value?, size);
        let bases = values.bases.into_iter().map(decode).collect::<Option<_>>()?;
        let samples = ThreeWay { bases, ours: decode(values.ours)?, theirs: decode(values.theirs)? };
        Some(merge_samples(grid, samples, |describe| {
            self.resolver.resolve(ConflictKind::Field, self.subject, path, describe)
        }))
    }
}

/// The field, `heights` or `layers`, that one side edited while the other side changed the grid.
///
/// That is a conflict even if the number of samples still fits, as when width and depth were swapped, because the
/// edited samples would end up in other places.
fn samples_edited_on_old_grid(terrains: &ThreeWay<Members>) -> Option<&'static str> {
    terrains.bases.iter().find_map(|base| {
        let has_base_grid = |side: &&Members| SampleGrid::shared(&[base, side]).is_some();
        let on_old_grid = [&terrains.ours, &terrains.theirs].into_iter().find(has_base_grid)?;
        ["heights", "layers"].into_iter().find(|key| on_old_grid.get(key) != base.get(key))
    })
}

/// A scatter's revision goes with its prefab. If both sides synced one prefab, either will do: the next sync replaces it.
fn scattered_revision<'t>(scatters: &ThreeWay<Members<'t>>) -> Option<&'t Json> {
    let [prefabs, revisions] = ["prefab", "revision"].map(|key| scatters.map(|scatter| scatter.get(key)));
    if prefabs.ours == prefabs.theirs {
        revisions.merged().unwrap_or(revisions.ours)
    } else if prefabs.merged() == Some(prefabs.ours) {
        revisions.ours
    } else {
        revisions.theirs
    }
}

/// Takes each number from the side that changed it. If any one conflicts, it returns `None` and the whole value is a
/// conflict, because a mixture would be a position that nobody chose.
fn merge_axes(values: &Values) -> Option<Json> {
    let items = values.map(|value| if let Some(Json::Array(items)) = value { &items[..] } else { &[] });
    let merged = (0..items.ours.len()).map(|index| items.map(|items| items.get(index)).merged()?.cloned());
    merged.collect::<Option<_>>().map(Json::Array)
}
