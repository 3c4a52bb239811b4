//! Typed arrays inside a model's buffers, checked once so that reading them cannot fail.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Accessor, Index, buffer};

use super::ModelFile;
use super::error::GltfError;
use super::model_file::slice;

/// `count` elements of `width` numbers each.
pub(super) struct Elements<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    number: ComponentType,
    normalized: bool,
    width: usize,
    pub count: usize,
}

impl<'a> Elements<'a> {
    /// The accessor's elements, which must each have a number of components within `widths`.
    pub fn read(file: &'a ModelFile, index: Index<Accessor>, widths: RangeInclusive<usize>) -> Result<Self, GltfError> {
        Self::of(file, file.get(index, "accessor")?, widths)
            .map_err(|fault| fault.within(format_args!("accessor {index}")))
    }

    /// The accessor's elements, which must be unsigned integers.
    pub fn read_indices(file: &'a ModelFile, index: Index<Accessor>) -> Result<Self, GltfError> {
        Self::read(file, index, 1..=1)?.unsigned()
    }

    /// An element as floats. Components that it lacks are 1, as a colour's alpha is.
    pub fn floats<const N: usize>(&self, element: usize) -> [f32; N] {
        std::array::from_fn(|component| if component < self.width { self.float(element, component) } else { 1.0 })
    }

    /// An element of [`Self::read_indices`].
    pub fn index(&self, element: usize) -> u32 {
        let at = element * self.stride;
        match self.number {
            ComponentType::U8 => self.bytes[at].into(),
            ComponentType::U16 => u16::from_le_bytes(self.bytes_at(at)).into(),
            _ => u32::from_le_bytes(self.bytes_at(at)),
        }
    }

    fn float(&self, element: usize, component: usize) -> f32 {
        let at = element * self.stride + component * self.number.size();
        let (value, largest) = match self.number {
            ComponentType::F32 => return f32::from_le_bytes(self.bytes_at(at)),
            ComponentType::I8 => (f32::from(self.bytes[at].cast_signed()), f32::from(i8::MAX)),
            ComponentType::U8 => (f32::from(self.bytes[at]), f32::from(u8::MAX)),
            ComponentType::I16 => (f32::from(i16::from_le_bytes(self.bytes_at(at))), f32::from(i16::MAX)),
            ComponentType::U16 => (f32::from(u16::from_le_bytes(self.bytes_at(at))), f32::from(u16::MAX)),
            ComponentType::U32 => (u32::from_le_bytes(self.bytes_at(at)) as f32, u32::MAX as f32),
        };
        if self.normalized { (value / largest).max(-1.0) } else { value }
    }

    fn bytes_at<const N: usize>(&self, at: usize) -> [u8; N] {
        *self.bytes[at..].first_chunk().expect("the accessor's length was checked")
    }

    fn size(&self) -> usize {
        self.width * self.number.size()
    }

    fn element(&self, element: usize) -> &[u8] {
        &self.bytes[element * self.stride..][..self.size()]
    }

    fn unsigned(self) -> Result<Self, GltfError> {
        match self.number {
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => Ok(self),
            _ => Err(GltfError::malformed("indices must be unsigned integers")),
        }
    }

    fn of(file: &'a ModelFile, accessor: &Accessor, widths: RangeInclusive<usize>) -> Result<Self, GltfError> {
        let (Checked::Valid(GenericComponentType(number)), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(GltfError::malformed("its type is unknown"));
        };
        let width = shape.multiplicity();
        if !widths.contains(&width) {
            return Err(GltfError::malformed(format!("it has {width} components where {} are needed", widths.start())));
        }
        let mut elements = Self::blank(file, number, width, accessor.count)?;
        elements.normalized = accessor.normalized;
        match accessor.buffer_view {
            Some(view) => elements = elements.in_view(file, view, accessor.byte_offset.unwrap_or_default())?,
            None => elements.bytes = vec![0; elements.count * elements.stride].into(),
        }
        match &accessor.sparse {
            Some(sparse) => elements.with_replacements(file, sparse),
            None => Ok(elements),
        }
    }

    /// A layout without its bytes. The count is held to the file's size, so that a small file cannot claim all memory.
    fn blank(file: &ModelFile, number: ComponentType, width: usize, count: USize64) -> Result<Self, GltfError> {
        if count.0 > file.buffer_bytes() as u64 {
            return Err(GltfError::malformed(format!("it has {} elements, more than the buffers can hold", count.0)));
        }
        let stride = width * number.size();
        Ok(Self { bytes: Cow::Borrowed(&[]), stride, number, normalized: false, width, count: count.0 as usize })
    }

    fn in_view(self, file: &'a ModelFile, view: Index<buffer::View>, offset: USize64) -> Result<Self, GltfError> {
        let (bytes, stride) = file.view(view)?;
        let stride = stride.unwrap_or(self.size());
        if stride < self.size() {
            return Err(GltfError::malformed(format!("the stride of buffer view {view} is shorter than an element")));
        }
        let length =
            self.count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(self.size()));
        let bytes = slice(bytes, offset.0, length as u64)
            .ok_or_else(|| GltfError::malformed(format!("it reaches past the end of buffer view {view}")))?;
        Ok(Self { bytes: bytes.into(), stride, ..self })
    }

    fn with_replacements(self, file: &'a ModelFile, sparse: &Sparse) -> Result<Self, GltfError> {
        let Checked::Valid(IndexComponentType(number)) = sparse.indices.component_type else {
            return Err(GltfError::malformed("the type of its sparse indices is unknown"));
        };
        let places = Self::blank(file, number, 1, sparse.count)?.unsigned()?;
        let places = places.in_view(file, sparse.indices.buffer_view, sparse.indices.byte_offset)?;
        let values = Self::blank(file, self.number, self.width, sparse.count)?;
        let values = values.in_view(file, sparse.values.buffer_view, sparse.values.byte_offset)?;
        let size = self.size();
        let mut bytes: Vec<u8> = (0..self.count).flat_map(|element| self.element(element)).copied().collect();
        for replacement in 0..places.count {
            let place = bytes.chunks_exact_mut(size).nth(places.index(replacement) as usize);
            let place = place.ok_or_else(|| GltfError::malformed("a sparse index lies past its last element"))?;
            place.copy_from_slice(values.element(replacement));
        }
        Ok(Self { bytes: bytes.into(), stride: size, ..self })
    }
}
