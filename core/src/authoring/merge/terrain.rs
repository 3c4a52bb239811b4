//! Diff and merge of a terrain's heights and layers, sample by sample.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::conflict::Side;
use super::tree::Members;
use super::versions::ThreeWay;
use crate::format::json::Json;

/// The fields that must all come from one side, once a terrain's number of cells has changed.
pub(super) const GRID_FIELDS: &[&str] = &["width_m", "depth_m", "spacing_m", "chunk_m", "heights", "layers"];

/// The layout of a terrain's samples.
#[derive(Clone, Copy)]
pub(super) struct SampleGrid {
    /// Along x and along z.
    cells: [usize; 2],
    spacing_m: f64,
}

impl SampleGrid {
    pub fn of(terrain: &Members) -> Option<Self> {
        // Parsed as `f32`, as the component stores them. `f64` could give another number of cells.
        let number = |key| match terrain.get(key)? {
            Json::Number(text) => text.parse::<f32>().ok().map(f64::from),
            _ => None,
        };
        let spacing_m = number("spacing_m")?;
        let cells = [number("width_m")?, number("depth_m")?].map(|length| (length / spacing_m).round() as usize);
        Some(Self { cells, spacing_m })
    }

    /// The grid, if all these terrains have the same cells, so that their samples correspond.
    pub fn shared(terrains: &[&Members]) -> Option<Self> {
        let grids: Vec<Self> = terrains.iter().map(|terrain| Self::of(terrain)).collect::<Option<_>>()?;
        grids.last().copied().filter(|last| grids.iter().all(|grid| grid.cells == last.cells))
    }

    /// Describes how `after` differs from `before` at these indices: how many, where, and for heights by how much.
    pub fn summary(self, before: &RawSamples, after: &RawSamples, indices: &[usize]) -> String {
        let row_len = self.cells[0] + 1;
        let metres = |sample: usize, axis: usize| (sample as f64 - self.cells[axis] as f64 / 2.0) * self.spacing_m;
        let x = range_text(indices.iter().map(|index| metres(index % row_len, 0)));
        let z = range_text(indices.iter().map(|index| metres(index / row_len, 1)));
        let count = samples_text(indices.len());
        let rises = indices.iter().filter_map(|&index| Some(after.height(index)? - before.height(index)?));
        let by =
            if before.sample_size == size_of::<f32>() { format!(" by {} m", range_text(rises)) } else { String::new() };
        format!("{count} changed{by}, at x {x}, z {z}")
    }

    pub fn describe(self) -> String {
        format!("{} by {} cells", self.cells[0], self.cells[1])
    }
}

pub(super) fn samples_text(count: usize) -> String {
    if count == 1 { "1 sample".to_owned() } else { format!("{count} samples") }
}

/// The minimum and the maximum, rounded to the millimetre.
pub(super) fn range_text(values: impl Iterator<Item = f64>) -> String {
    let (least, greatest) = values.fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)));
    // Adding zero turns -0 into 0.
    let [least, greatest] = [least, greatest].map(|value| (value * 1000.0).round() / 1000.0 + 0.0);
    if least == greatest { least.to_string() } else { format!("{least} to {greatest}") }
}

/// Heights or layers, as the file's bytes.
pub(super) struct RawSamples {
    bytes: Vec<u8>,
    /// In bytes.
    sample_size: usize,
}

impl RawSamples {
    pub fn decode(value: &Json, sample_size: usize) -> Option<Self> {
        let Json::String(text) = value else { return None };
        Some(Self { bytes: BASE64_STANDARD.decode(text).ok()?, sample_size })
    }

    /// The indices of the samples that differ.
    pub fn differences(&self, other: &Self) -> Vec<usize> {
        let pairs = self.bytes.chunks(self.sample_size).zip(other.bytes.chunks(self.sample_size));
        pairs.enumerate().filter(|(_, (ours, theirs))| ours != theirs).map(|(index, _)| index).collect()
    }

    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.sample_size..][..self.sample_size]
    }

    fn height(&self, index: usize) -> Option<f64> {
        Some(f32::from_le_bytes(self.get(index).try_into().ok()?).into())
    }
}

/// Takes each sample from the side that changed it. The samples that the two sides changed in different ways are one
/// conflict, for which `resolve` is called.
pub(super) fn merge_samples(
    grid: SampleGrid,
    ThreeWay { bases, mut ours, theirs }: ThreeWay<RawSamples>,
    resolve: impl FnOnce(&dyn Fn(Side) -> String) -> Side,
) -> Json {
    let changed = |side: &RawSamples, index| bases.iter().any(|base| base.get(index) != side.get(index));
    let their_changes = ours.differences(&theirs).into_iter().filter(|&index| changed(&theirs, index));
    let (mut from_theirs, conflicting): (Vec<usize>, Vec<usize>) =
        their_changes.partition(|&index| !changed(&ours, index));
    let describe = |side: Side| grid.summary(&bases[0], side.pick(&ours, &theirs), &conflicting);
    if !conflicting.is_empty() && resolve(&describe) == Side::Theirs {
        from_theirs.extend(conflicting);
    }
    for index in from_theirs {
        ours.bytes[index * theirs.sample_size..][..theirs.sample_size].copy_from_slice(theirs.get(index));
    }
    Json::String(BASE64_STANDARD.encode(ours.bytes))
}
