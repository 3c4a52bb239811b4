//! Reading and writing raw heightmaps. They have no header, so their layout is found from their length and content.

use glam::{UVec2, uvec2};

use super::{ByteOrder, HeightmapError, HeightmapFormat, HeightmapLayout, HeightmapOptions, WHITE};
use crate::limits::{HEIGHTMAP_METRES, HEIGHTMAP_SIDE};

/// How many rows and columns are looked at to find the byte order.
const PROBED: u32 = 96;
/// Floats that stay this near to 0 and 1 are shades. Filters overshoot a little.
const OVERSHOOT: f32 = 0.05;

pub fn sample_bytes(format: HeightmapFormat) -> usize {
    match format {
        HeightmapFormat::R8 => 1,
        HeightmapFormat::R32 => 4,
        _ => 2,
    }
}

/// `shades` are from 0 to 1.
pub fn encode(shades: impl Iterator<Item = f64>, format: HeightmapFormat, byte_order: ByteOrder) -> Vec<u8> {
    let mut file = Vec::new();
    for shade in shades {
        let start = file.len();
        match format {
            HeightmapFormat::R8 => file.push((shade * 255.0).round() as u8),
            HeightmapFormat::R32 => file.extend((shade as f32).to_le_bytes()),
            _ => file.extend(((shade * WHITE).round() as u16).to_le_bytes()),
        }
        if byte_order == ByteOrder::Big {
            file[start..].reverse();
        }
    }
    file
}

/// One way to read a file. Its length fits its size and its format.
#[derive(Clone, Copy)]
pub struct RawFile<'a> {
    bytes: &'a [u8],
    pub size: UVec2,
    format: HeightmapFormat,
    byte_order: ByteOrder,
}

impl<'a> RawFile<'a> {
    /// Finds what `options` leave open. `own_size` is the terrain's, in samples.
    pub fn open(bytes: &'a [u8], options: &HeightmapOptions, own_size: UVec2) -> Result<Self, HeightmapError> {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(HeightmapError::NotHeights("it is a Git LFS pointer; run `git lfs pull`".to_owned()));
        }
        let formats: &[HeightmapFormat] = match &options.format {
            HeightmapFormat::Raw => &[HeightmapFormat::R16, HeightmapFormat::R32, HeightmapFormat::R8],
            format => std::slice::from_ref(format),
        };
        for &format in formats {
            let Some(size) = find_size(bytes.len(), format, options.size, own_size)? else { continue };
            let file = Self { bytes, size, format, byte_order: options.byte_order.unwrap_or_default() };
            let file = if options.byte_order.is_some() { file } else { file.in_likelier_order() };
            // A square of floats is as long as a square of bytes with twice the side.
            let may_be_bytes = format == HeightmapFormat::R32 && formats.len() > 1;
            if !may_be_bytes || file.odd_floats() < 0.01 {
                return Ok(file);
            }
        }
        Err(HeightmapError::UnknownSize(misfit(bytes.len(), formats[0], options.size, own_size)))
    }

    pub fn layout(&self, is_in_metres: bool) -> HeightmapLayout {
        let byte_order = (self.format != HeightmapFormat::R8).then_some(self.byte_order);
        HeightmapLayout { format: self.format, size: self.size.into(), byte_order, is_in_metres }
    }

    /// The value of a sample that is at `height_max`.
    pub fn white(&self) -> f64 {
        match self.format {
            HeightmapFormat::R8 => 255.0,
            HeightmapFormat::R32 => 1.0,
            _ => WHITE,
        }
    }

    #[inline]
    pub fn sample(&self, index: usize) -> f64 {
        let length = sample_bytes(self.format);
        let bytes = self.bytes[index * length..][..length].iter();
        let append = |bits: u32, &byte: &u8| bits << 8 | u32::from(byte);
        let bits = if self.byte_order == ByteOrder::Big { bytes.fold(0, append) } else { bytes.rfold(0, append) };
        if self.format == HeightmapFormat::R32 { f32::from_bits(bits).into() } else { bits.into() }
    }

    /// The lowest and the highest sample, if they are metres. It fails if a sample is no height at all.
    pub fn metres(&self) -> Result<Option<[f32; 2]>, HeightmapError> {
        if self.format != HeightmapFormat::R32 {
            return Ok(None);
        }
        let mut lowest = f32::MAX;
        let mut highest = f32::MIN;
        for index in 0..self.size.element_product() {
            let sample = self.sample(index as usize) as f32;
            if !(-HEIGHTMAP_METRES..=HEIGHTMAP_METRES).contains(&sample) {
                let column = index % self.size.x;
                let row = index / self.size.x;
                return Err(HeightmapError::NotHeights(format!(
                    "read as {}, it has {sample:e} in column {column} of row {row}, which is no height; fill the \
                     gaps in its data, or check its format and byte order",
                    self.layout(false)
                )));
            }
            lowest = lowest.min(sample);
            highest = highest.max(sample);
        }
        Ok((lowest < -OVERSHOOT || highest > 1.0 + OVERSHOOT).then_some([lowest, highest]))
    }

    /// The wrong order makes noise of the ground. Where neither does, nearly every tool writes little-endian.
    fn in_likelier_order(self) -> Self {
        let [little, big] = [ByteOrder::Little, ByteOrder::Big].map(|byte_order| Self { byte_order, ..self });
        let is_big = match (little.odd_floats(), big.odd_floats()) {
            (in_little, in_big) if in_little != in_big => in_big < in_little,
            _ => 2.0 * big.roughness() < little.roughness(),
        };
        if is_big { big } else { little }
    }

    /// The indices of samples that are spread evenly over the file.
    fn probes(&self) -> impl Iterator<Item = usize> {
        let UVec2 { x: width, y: height } = self.size;
        let every = |count: u32| (0..count).step_by(count.div_ceil(PROBED) as usize);
        every(height).flat_map(move |row| every(width).map(move |column| (row * width + column) as usize))
    }

    /// The share of the samples that are floats of a size that no height has.
    fn odd_floats(&self) -> f64 {
        let is_odd = |sample: f64| sample != 0.0 && !(1e-12..=f64::from(HEIGHTMAP_METRES)).contains(&sample.abs());
        self.probes().filter(|&index| is_odd(self.sample(index))).count() as f64 / self.probes().count() as f64
    }

    /// How much the slope changes from one sample to the next, against the range of the samples.
    fn roughness(&self) -> f64 {
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let bend = |index, step| self.sample(index - step) - 2.0 * self.sample(index) + self.sample(index + step);
        let mut sum = 0.0;
        let mut lowest = f64::MAX;
        let mut highest = f64::MIN;
        for index in self.probes() {
            if (1..width - 1).contains(&(index % width)) {
                sum += bend(index, 1).abs();
            }
            if (1..height - 1).contains(&(index / width)) {
                sum += bend(index, width).abs();
            }
            lowest = lowest.min(self.sample(index));
            highest = highest.max(self.sample(index));
        }
        if highest > lowest { sum / (highest - lowest) } else { 0.0 }
    }
}

/// The size that gives this length: the one that is given, or else the terrain's own or a square.
fn find_size(
    length: usize,
    format: HeightmapFormat,
    given: Option<[u32; 2]>,
    own_size: UVec2,
) -> Result<Option<UVec2>, HeightmapError> {
    let fits = |size: &UVec2| {
        size.as_u64vec2().element_product().checked_mul(sample_bytes(format) as u64) == Some(length as u64)
    };
    let square = Some(UVec2::splat((length / sample_bytes(format)).isqrt() as u32)).filter(fits);
    let size = match (given, square) {
        (Some(given), _) => Some(UVec2::from(given)).filter(fits),
        (None, Some(square)) if square != own_size && fits(&own_size) => {
            return Err(HeightmapError::UnknownSize(format!(
                "it could be {} by {} samples, or {} by {} as the terrain is",
                square.x, square.y, own_size.x, own_size.y
            )));
        }
        (None, _) => square.or(Some(own_size).filter(fits)),
    };
    match size {
        Some(size) if size.min_element() < 2 || size.max_element() > HEIGHTMAP_SIDE => {
            Err(HeightmapError::Size { width: size.x, height: size.y })
        }
        size => Ok(size),
    }
}

/// Says why no size fits, and which of the sizes that terrain tools use would.
fn misfit(length: usize, format: HeightmapFormat, given: Option<[u32; 2]>, own_size: UVec2) -> String {
    let bytes = sample_bytes(format);
    let bits = 8 * bytes;
    let cause = match given {
        _ if !length.is_multiple_of(bytes) => format!("its {length} bytes are no whole number of {bits}-bit samples"),
        Some([width, height]) => format!("its {} samples of {bits} bits are not {width} by {height}", length / bytes),
        // A terrain that is about to be made has no shape of its own yet.
        None if own_size == UVec2::splat(2) => {
            format!("its {} samples of {bits} bits are not a square", length / bytes)
        }
        None => format!(
            "its {} samples of {bits} bits are neither a square nor {} by {}, as the terrain is",
            length / bytes,
            own_size.x,
            own_size.y
        ),
    };
    let sides = || (4..=HEIGHTMAP_SIDE.ilog2()).flat_map(|power| [1 << power, (1 << power) + 1]);
    let sizes = sides().flat_map(|width| sides().map(move |height| uvec2(width, height)));
    let fitting = sizes.filter(|size| size.x >= size.y && size.element_product() as usize * bytes == length);
    match fitting.min_by_key(|size| size.x) {
        Some(UVec2 { x, y }) if x == y => format!("{cause}; it may be {x} by {y}"),
        Some(UVec2 { x, y }) => format!("{cause}; it may be {x} by {y}, or {y} by {x}"),
        None => cause,
    }
}
