//! What a brush has painted on a terrain, and its compact text.
//!
//! The text is `256x128:` and then base64, or is empty if nothing is painted. The bytes are runs of samples, X varying
//! fastest. A run starts with a LEB128 number: twice its length, plus one if its samples are listed. The samples
//! follow, or else the one value that they all have. No compression library is used, whose output could change.

use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DVec2, UVec2, uvec2};

use crate::format::paged::Paged;
use crate::limits::TERRAIN_CELLS;

const PAGE: usize = 1024;
/// Fewer equal samples than this are shorter as part of a list.
const SHORTEST_RUN: usize = 4;

/// A grid of one signed byte for each sample, stretched over a terrain. It has its own number of cells, so it stays in
/// place when the terrain is resized.
///
/// 0 follows a [`Coverage`](crate::component::Coverage)'s rule, [`ON`](Self::ON) covers the ground whatever the rule
/// says, and [`OFF`](Self::OFF) keeps it clear. Clones share the pages that neither has changed. Paints with nothing
/// painted are equal, whatever their cells.
#[derive(Clone, Default)]
pub struct Paint(Option<Arc<Canvas>>);

struct Canvas {
    cells: UVec2,
    samples: Paged<i8, PAGE>,
    /// How many samples are not 0.
    painted: usize,
    /// Saving, measuring and hashing all ask for the text, and the copies of an entity share it.
    text: OnceLock<String>,
}

impl Clone for Canvas {
    /// A canvas is cloned only to be changed, so the text is left behind.
    fn clone(&self) -> Self {
        Self { samples: self.samples.clone(), text: OnceLock::new(), ..*self }
    }
}

fn sample_count(cells: UVec2) -> usize {
    (cells.x as usize + 1) * (cells.y as usize + 1)
}

impl Paint {
    /// A sample that is fully covered.
    pub const ON: i8 = 127;
    /// A sample that is fully clear.
    pub const OFF: i8 = -127;

    /// A grid of this many cells along X and Z, with nothing painted. Each count is clamped to between 1 and
    /// [`TERRAIN_CELLS`].
    pub fn new(cells: [u32; 2]) -> Self {
        let cells = UVec2::from(cells.map(|count| count.clamp(1, TERRAIN_CELLS)));
        Self::of(cells, Paged::filled(sample_count(cells), 0), 0)
    }

    /// As [`new`](Self::new), with each sample from `value_at`, which is given its column and row.
    pub fn from_fn(cells: [u32; 2], mut value_at: impl FnMut([u32; 2]) -> i8) -> Self {
        let mut paint = Self::new(cells);
        let [columns, rows] = paint.cells();
        for row in 0..=rows {
            for column in 0..=columns {
                paint.set([column, row], value_at([column, row]));
            }
        }
        paint
    }

    fn of(cells: UVec2, samples: Paged<i8, PAGE>, painted: usize) -> Self {
        Self(Some(Arc::new(Canvas { cells, samples, painted, text: OnceLock::new() })))
    }

    /// The number of cells along X and Z. There is one more sample than cells each way. The default has none.
    pub fn cells(&self) -> [u32; 2] {
        self.0.as_ref().map_or([0; 2], |canvas| canvas.cells.into())
    }

    /// Whether every sample is 0.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.canvas().is_none()
    }

    #[inline]
    fn canvas(&self) -> Option<&Canvas> {
        self.0.as_deref().filter(|canvas| canvas.painted > 0)
    }

    /// The sample in this column and row, counted from the corner with the least X and Z. It is 0 outside the grid.
    #[inline]
    pub fn get(&self, sample: [u32; 2]) -> i8 {
        self.index(sample).map_or(0, |index| self.at_index(index))
    }

    /// Changes one sample. -128 counts as [`OFF`](Self::OFF). Outside the grid, it does nothing.
    #[inline]
    pub fn set(&mut self, sample: [u32; 2], value: i8) {
        if let Some(index) = self.index(sample) {
            self.set_index(index, value);
        }
    }

    #[inline]
    fn index(&self, [column, row]: [u32; 2]) -> Option<usize> {
        let cells = self.0.as_ref()?.cells;
        (column <= cells.x && row <= cells.y).then(|| row as usize * (cells.x as usize + 1) + column as usize)
    }

    pub(crate) fn sample_count(&self) -> usize {
        self.0.as_ref().map_or(0, |canvas| canvas.samples.len())
    }

    /// The column and row of the sample with this index.
    pub(crate) fn sample_of(&self, index: usize) -> UVec2 {
        let row_length = self.cells()[0] + 1;
        uvec2(index as u32 % row_length, index as u32 / row_length)
    }

    #[inline]
    pub(crate) fn at_index(&self, index: usize) -> i8 {
        self.0.as_ref().and_then(|canvas| canvas.samples.get(index).copied()).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn set_index(&mut self, index: usize, value: i8) {
        let value = value.max(Self::OFF);
        let old = self.at_index(index);
        let Some(canvas) = self.0.as_mut().filter(|_| old != value) else { return };
        let canvas = Arc::make_mut(canvas);
        canvas.painted = canvas.painted + usize::from(value != 0) - usize::from(old != 0);
        canvas.samples[index] = value;
        canvas.text.take();
    }

    /// The value between the samples. `position` is in the cells of another grid, of `cells`, over the same ground.
    #[inline]
    pub(crate) fn interpolated(&self, position: DVec2, cells: UVec2) -> f64 {
        let Some(canvas) = self.canvas() else { return 0.0 };
        let position = position * canvas.cells.as_dvec2() / cells.as_dvec2();
        let low = position.as_uvec2().min(canvas.cells - 1);
        let along = position - low.as_dvec2();
        let row = |row: u32| {
            let first = row as usize * (canvas.cells.x as usize + 1) + low.x as usize;
            let left = f64::from(canvas.samples[first]);
            left + (f64::from(canvas.samples[first + 1]) - left) * along.x
        };
        let near = row(low.y);
        near + (row(low.y + 1) - near) * along.y
    }

    /// The same picture on a grid of these cells.
    pub(crate) fn resampled(&self, cells: UVec2) -> Self {
        if UVec2::from(self.cells()) == cells {
            self.clone()
        } else if self.is_empty() {
            Self::new(cells.into())
        } else {
            Self::from_fn(cells.into(), |sample| self.interpolated(UVec2::from(sample).as_dvec2(), cells).round() as i8)
        }
    }

    /// The coarsest grid that is as fine as each of these that has anything painted.
    pub(crate) fn finest_cells<'a>(paints: impl IntoIterator<Item = &'a Self>) -> UVec2 {
        paints.into_iter().filter_map(Self::canvas).fold(UVec2::ONE, |finest, canvas| finest.max(canvas.cells))
    }

    /// The indices, in ascending order, at which two paints of the same cells differ. Shared pages are skipped.
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        debug_assert_eq!(self.cells(), other.cells(), "only grids of the same size can be compared");
        let canvases = self.0.as_ref().zip(other.0.as_ref());
        canvases.into_iter().flat_map(|(ours, theirs)| ours.samples.differences(&theirs.samples))
    }

    /// As a file spells it. Equal paints have the same text.
    pub(crate) fn text(&self) -> &str {
        let Some(canvas) = self.canvas() else { return "" };
        canvas.text.get_or_init(|| {
            format!("{}x{}:{}", canvas.cells.x, canvas.cells.y, BASE64_STANDARD.encode(encode_runs(&canvas.samples)))
        })
    }

    /// The inverse of [`text`](Self::text). An error is the rest of a sentence that starts with the field's name.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Ok(Self::default());
        }
        let parts = text.split_once(':').and_then(|(size, runs)| {
            let (columns, rows) = size.split_once('x')?;
            Some((uvec2(columns.parse().ok()?, rows.parse().ok()?), runs))
        });
        let (cells, runs) = parts.ok_or("must be empty, or start with its number of cells, such as `256x256:`")?;
        if cells.min_element() < 1 || cells.max_element() > TERRAIN_CELLS {
            return Err(format!("is {} by {} cells, and each must be from 1 to {TERRAIN_CELLS}", cells.x, cells.y));
        }
        let bytes = BASE64_STANDARD.decode(runs).map_err(|error| format!("is not valid base64: {error}"))?;
        let decoded = decode_runs(&bytes, sample_count(cells))
            .ok_or_else(|| format!("is damaged: it does not hold the samples of {} by {} cells", cells.x, cells.y))?;
        Ok(Self::of(cells, Paged::from_pages(decoded.pages), decoded.painted))
    }
}

impl PartialEq for Paint {
    fn eq(&self, other: &Self) -> bool {
        match (self.canvas(), other.canvas()) {
            (Some(ours), Some(theirs)) => {
                ours.cells == theirs.cells && ours.painted == theirs.painted && ours.samples == theirs.samples
            }
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}

impl std::fmt::Debug for Paint {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.canvas() {
            Some(canvas) => write!(out, "[{} of {} samples painted]", canvas.painted, canvas.samples.len()),
            None => out.write_str("[nothing painted]"),
        }
    }
}

/// Gathers equal samples into runs, and the others into lists.
#[derive(Default)]
struct Encoder {
    bytes: Vec<u8>,
    listed: Vec<u8>,
    value: i8,
    repeats: usize,
}

impl Encoder {
    #[inline]
    fn push(&mut self, value: i8, count: usize) {
        if value != self.value {
            self.end_run();
            self.value = value;
        }
        self.repeats += count;
    }

    fn end_run(&mut self) {
        let repeats = std::mem::take(&mut self.repeats);
        if repeats < SHORTEST_RUN {
            self.listed.extend(std::iter::repeat_n(self.value as u8, repeats));
        } else {
            self.end_list();
            self.number(2 * repeats);
            self.bytes.push(self.value as u8);
        }
    }

    fn end_list(&mut self) {
        if !self.listed.is_empty() {
            self.number(2 * self.listed.len() + 1);
            self.bytes.append(&mut self.listed);
        }
    }

    fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

fn encode_runs(samples: &Paged<i8, PAGE>) -> Vec<u8> {
    let mut encoder = Encoder::default();
    for page in samples.pages() {
        if page[1..] == page[..page.len() - 1] {
            encoder.push(page[0], page.len());
        } else {
            page.iter().for_each(|&value| encoder.push(value, 1));
        }
    }
    encoder.end_run();
    encoder.end_list();
    encoder.bytes
}

/// Fills pages in order. The pages inside one run share their memory, so even ground costs next to nothing.
#[derive(Default)]
struct Decoded {
    pages: Vec<Arc<Vec<i8>>>,
    open_page: Vec<i8>,
    painted: usize,
}

impl Decoded {
    fn push(&mut self, byte: u8, mut count: usize) {
        let value = (byte as i8).max(Paint::OFF);
        self.painted += if value == 0 { 0 } else { count };
        while count > 0 {
            if self.open_page.is_empty() && count >= PAGE {
                self.pages.extend(std::iter::repeat_n(Arc::new(vec![value; PAGE]), count / PAGE));
                count %= PAGE;
            }
            let taken = count.min(PAGE - self.open_page.len());
            self.open_page.resize(self.open_page.len() + taken, value);
            count -= taken;
            if self.open_page.len() == PAGE {
                self.close_page();
            }
        }
    }

    fn close_page(&mut self) {
        if !self.open_page.is_empty() {
            self.pages.push(Arc::new(self.open_page.clone()));
            self.open_page.clear();
        }
    }
}

/// `None` unless the bytes hold exactly `count` samples.
fn decode_runs(mut bytes: &[u8], mut count: usize) -> Option<Decoded> {
    let mut decoded = Decoded::default();
    while !bytes.is_empty() {
        // Four bytes hold 28 bits, which is more than twice the samples of the largest grid.
        let digits = bytes.split_off(..=bytes.iter().take(4).position(|&byte| byte < 0x80)?)?;
        let number = digits.iter().rev().fold(0, |number, &digit| number << 7 | usize::from(digit & 0x7f));
        let length = number / 2;
        count = count.checked_sub(length)?;
        if number % 2 == 1 {
            bytes.split_off(..length)?.iter().for_each(|&byte| decoded.push(byte, 1));
        } else {
            decoded.push(*bytes.split_off_first()?, length);
        }
    }
    decoded.close_page();
    (count == 0).then_some(decoded)
}

const _: () = assert!(2 * (TERRAIN_CELLS as usize + 1).pow(2) < 1 << 28, "a run's length needs more than four bytes");
