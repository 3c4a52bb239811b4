//! Merging three versions of one record, field by field.

use crate::authoring::merge::conflict::{ConflictKind, ConflictResolver, Side, Subject};
use crate::authoring::merge::order::merged_order;
use crate::authoring::merge::terrain::{GRID_KEYS, RawSamples, SampleGrid, merge_samples};
use crate::authoring::merge::tree::{Form, Members, member_path, shown};
use crate::format::json::Json;

/// One thing in the base, on our side and on theirs.
#[derive(Clone, Copy)]
pub struct Versions<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

impl<T> Versions<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versions<U> {
        Versions { base: convert(self.base), ours: convert(self.ours), theirs: convert(self.theirs) }
    }

    pub fn as_ref(&self) -> Versions<&T> {
        Versions { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }

    pub fn side(self, side: Side) -> T {
        side.pick(self.ours, self.theirs)
    }
}

impl<T: PartialEq> Versions<T> {
    /// The result, unless the two sides changed it in two ways.
    pub fn agreed(self) -> Option<T> {
        if self.ours == self.theirs || self.theirs == self.base {
            Some(self.ours)
        } else {
            (self.ours == self.base).then_some(self.theirs)
        }
    }
}

/// A value that may be absent.
pub type Values<'t> = Versions<Option<&'t Json>>;

/// Fields that describe one thing between them. A conflict in one takes them all from the same side.
fn bound_together(record: &str) -> &'static [&'static str] {
    match record {
        "Material" => &["scheme", "name"],
        "AssetMesh" => &["id", "name"],
        "CatalogEntry" => &["source", "source_fingerprint", "triangles", "submeshes", "bounds_min", "bounds_max"],
        _ => &[],
    }
}

pub struct FieldMerge<'m, 'c> {
    pub resolver: &'m mut ConflictResolver<'c>,
    pub subject: Subject<'m>,
}

impl FieldMerge<'_, '_> {
    /// `None` is a key that the result does not have.
    pub fn value(&mut self, path: &str, form: Form, values: Values) -> Option<Json> {
        if let Some(agreed) = values.agreed() {
            return agreed.cloned();
        }
        let present: Vec<&Json> = [values.base, values.ours, values.theirs].into_iter().flatten().collect();
        let on_both_sides = values.ours.is_some() && values.theirs.is_some();
        if on_both_sides && form.has_members(&present) {
            return Some(self.members(path, form, values));
        }
        if let (Form::Axes, Some(merged)) = (form, merge_axes(values)) {
            return Some(merged);
        }
        let kind = if on_both_sides { ConflictKind::Field } else { ConflictKind::DeleteEdit };
        let side = self.resolver.settle(kind, self.subject, path, |side| match values.side(side) {
            value if on_both_sides => shown(value),
            Some(_) => "edited".to_owned(),
            None => "deleted".to_owned(),
        });
        values.side(side).cloned()
    }

    fn members(&mut self, path: &str, form: Form, objects: Values) -> Json {
        let members = objects.map(Members::of);
        let members = members.as_ref();
        let values = |key: &str| members.map(|members| members.get(key));

        let is_terrain = form.name() == "Terrain";
        let grid = SampleGrid::shared(&[members.base, members.ours, members.theirs]).filter(|_| is_terrain);
        let regridded = is_terrain && grid.is_none();
        let bound = if regridded { GRID_KEYS } else { bound_together(form.name()) };
        let contested = bound.iter().copied().find(|key| values(key).agreed().is_none());
        let bound_side = contested.or_else(|| regridded.then(|| misplaced_samples(members))?).map(|key| {
            self.resolver.settle(ConflictKind::Field, self.subject, &member_path(path, key), |side| {
                SampleGrid::of(members.side(side)).map_or_else(|| shown(values(key).side(side)), SampleGrid::describe)
            })
        });

        let keys = merged_order(&members.base.keys, &members.ours.keys, &members.theirs.keys);
        let merged = keys.into_iter().filter_map(|key| {
            let (path, values) = (member_path(path, key), values(key));
            let value = match (bound_side, form.member(key), grid) {
                (Some(side), ..) if bound.contains(&key) => values.side(side).cloned(),
                (_, Form::Samples(size), Some(grid)) if values.agreed().is_none() => {
                    self.samples(&path, grid, size, values)
                }
                (_, form, _) => self.value(&path, form, values),
            };
            Some((key.to_owned(), value?))
        });
        Json::Object(merged.collect())
    }

    fn samples(&mut self, path: &str, grid: SampleGrid, size: usize, values: Values) -> Option<Json> {
        let samples = values.map(|value| RawSamples::decode(value?, size));
        Some(merge_samples(grid, [samples.base?, samples.ours?, samples.theirs?], |describe| {
            self.resolver.settle(ConflictKind::Field, self.subject, path, describe)
        }))
    }
}

/// The samples, if any, that one side changed on cells that the other replaced. They can fit by their number alone, as
/// when width and depth were swapped, and would then lie in other places.
fn misplaced_samples(terrains: Versions<&Members>) -> Option<&'static str> {
    let kept_cells = [terrains.ours, terrains.theirs]
        .into_iter()
        .find(|side| SampleGrid::shared(&[terrains.base, side]).is_some())?;
    ["heights", "layers"].into_iter().find(|key| kept_cells.get(key) != terrains.base.get(key))
}

/// Each number from the side that changed it. If both changed one, a mixture would be a place that nobody chose.
fn merge_axes(values: Values) -> Option<Json> {
    let items = values.map(|value| if let Some(Json::Array(items)) = value { &items[..] } else { &[] });
    let merged = (0..items.ours.len()).map(|index| items.map(|items| items.get(index)).agreed()?.cloned());
    merged.collect::<Option<_>>().map(Json::Array)
}
