//! A terrain's samples, compared one at a time.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::conflict::Side;
use super::tree::Members;
use crate::format::json::Json;

/// The fields that mean nothing apart once a terrain's number of cells has changed.
pub(super) const GRID_KEYS: &[&str] = &["width_m", "depth_m", "spacing_m", "chunk_m", "heights", "layers"];

/// Where a terrain's samples lie.
#[derive(Clone, Copy)]
pub(super) struct SampleGrid {
    cells: [usize; 2],
    spacing_m: f64,
}

impl SampleGrid {
    pub fn of(terrain: &Members) -> Option<Self> {
        // As the component holds them, or the two could count different cells.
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

    /// Says how `after` differs from `before` at these indices: how many, where, and for heights by how much.
    pub fn summary(self, before: &RawSamples, after: &RawSamples, indices: &[usize]) -> String {
        let row = self.cells[0] + 1;
        let metres = |sample: usize, axis: usize| (sample as f64 - self.cells[axis] as f64 / 2.0) * self.spacing_m;
        let x = span(indices.iter().map(|index| metres(index % row, 0)));
        let z = span(indices.iter().map(|index| metres(index / row, 1)));
        let count = if indices.len() == 1 { "1 sample".to_owned() } else { format!("{} samples", indices.len()) };
        let rises = indices.iter().filter_map(|&index| Some(after.height(index)? - before.height(index)?));
        let by = if before.size == size_of::<f32>() { format!(" by {} m", span(rises)) } else { String::new() };
        format!("{count} changed{by}, at x {x}, z {z}")
    }

    pub fn describe(self) -> String {
        format!("{} by {} cells", self.cells[0], self.cells[1])
    }
}

/// The least and the greatest, to the millimetre.
fn span(values: impl Iterator<Item = f64>) -> String {
    let (least, greatest) = values.fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)));
    let [least, greatest] = [least, greatest].map(|value| (value * 1000.0).round() / 1000.0 + 0.0);
    if least == greatest { least.to_string() } else { format!("{least} to {greatest}") }
}

/// Heights or layers, as the file's bytes.
pub(super) struct RawSamples {
    bytes: Vec<u8>,
    size: usize,
}

impl RawSamples {
    pub fn decode(value: &Json, size: usize) -> Option<Self> {
        let Json::String(text) = value else { return None };
        Some(Self { bytes: BASE64_STANDARD.decode(text).ok()?, size })
    }

    pub fn differences(&self, other: &Self) -> Vec<usize> {
        let pairs = self.bytes.chunks(self.size).zip(other.bytes.chunks(self.size));
        pairs.enumerate().filter(|(_, (ours, theirs))| ours != theirs).map(|(index, _)| index).collect()
    }

    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.size..][..self.size]
    }

    fn height(&self, index: usize) -> Option<f64> {
        Some(f32::from_le_bytes(self.get(index).try_into().ok()?).into())
    }
}

/// Takes each sample from the side that changed it. `settle` is asked once, about all that both sides changed.
pub(super) fn merge_samples(
    grid: SampleGrid,
    [base, mut ours, theirs]: [RawSamples; 3],
    settle: impl FnOnce(&dyn Fn(Side) -> String) -> Side,
) -> Json {
    let (mut taken, contested): (Vec<usize>, Vec<usize>) = (base.differences(&theirs).into_iter())
        .filter(|&index| ours.get(index) != theirs.get(index))
        .partition(|&index| ours.get(index) == base.get(index));
    let describe = |side: Side| grid.summary(&base, side.pick(&ours, &theirs), &contested);
    if !contested.is_empty() && settle(&describe) == Side::Theirs {
        taken.extend(contested);
    }
    for index in taken {
        ours.bytes[index * theirs.size..][..theirs.size].copy_from_slice(theirs.get(index));
    }
    Json::String(BASE64_STANDARD.encode(ours.bytes))
}
