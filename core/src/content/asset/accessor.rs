//! glTF accessors: typed arrays in a model's buffers, bounds-checked once so that reading an element cannot fail.
//!
//! The gltf crate's readers are not used. They unwrap on damaged files, where an import must report which accessor is
//! wrong and why, and they do not convert the quantised attributes of `KHR_mesh_quantization` to floats.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::{Checked, USize64};
use gltf::json::{Accessor, Index, buffer};

use super::ModelFile;
use super::budget::Budget;
use super::error::GltfError;
use super::model_file::slice;

/// An accessor's data: `count` elements of `width` components each, `stride` bytes apart.
pub(super) struct Elements<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component_type: ComponentType,
    normalized: bool,
    width: usize,
    pub count: usize,
}

impl<'a> Elements<'a> {
    /// The accessor's elements, each with a number of components within `widths`. There must be one for each of
    /// `needed` things, which `things` names.
    pub fn read_each(
        file: &'a ModelFile,
        index: Index<Accessor>,
        widths: RangeInclusive<usize>,
        needed: usize,
        things: &str,
    ) -> Result<Self, GltfError> {
        Self::of(file, index, file.get(index, "accessor")?, needed)
            .and_then(|elements| elements.checked(widths, needed, things))
            .map_err(|error| error.within(format_args!("accessor {index}")))
    }

    /// The accessor's elements, which must be unsigned integers.
    pub fn read_indices(file: &'a ModelFile, index: Index<Accessor>) -> Result<Self, GltfError> {
        Self::read_each(file, index, 1..=1, 0, "")?.require_unsigned()
    }

    /// Elements that a decoder has produced. `width` is not zero.
    pub fn packed(bytes: Vec<u8>, component_type: ComponentType, width: usize, normalized: bool) -> Self {
        let stride = width * component_type.size();
        Self { count: bytes.len() / stride, bytes: bytes.into(), stride, component_type, normalized, width }
    }

    /// The same elements, if they are as [`Self::read_each`] requires.
    pub fn checked(self, widths: RangeInclusive<usize>, needed: usize, things: &str) -> Result<Self, GltfError> {
        if !widths.contains(&self.width) {
            let (has, needs) = (self.width, widths.start());
            return Err(GltfError::malformed(format!("it has {has} components where {needs} are needed")));
        }
        if self.count < needed {
            return Err(GltfError::malformed(format!("it has fewer elements than there are {things}")));
        }
        Ok(self)
    }

    /// An element as floats. Missing components are 1, which gives an RGB colour its alpha.
    pub fn floats<const N: usize>(&self, element: usize) -> [f32; N] {
        std::array::from_fn(|component| if component < self.width { self.float(element, component) } else { 1.0 })
    }

    /// An element as an index. The elements must be unsigned integers, as those from [`Self::read_indices`] are.
    pub fn index(&self, element: usize) -> u32 {
        let at = element * self.stride;
        match self.component_type {
            ComponentType::U8 => self.bytes[at].into(),
            ComponentType::U16 => u16::from_le_bytes(self.bytes_at(at)).into(),
            _ => u32::from_le_bytes(self.bytes_at(at)),
        }
    }

    fn float(&self, element: usize, component: usize) -> f32 {
        let at = element * self.stride + component * self.component_type.size();
        let (value, largest) = match self.component_type {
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

    /// The size of one element in bytes.
    fn size(&self) -> usize {
        self.width * self.component_type.size()
    }

    fn element(&self, element: usize) -> &[u8] {
        &self.bytes[element * self.stride..][..self.size()]
    }

    fn require_unsigned(self) -> Result<Self, GltfError> {
        match self.component_type {
            ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => Ok(self),
            _ => Err(GltfError::malformed("indices must be unsigned integers")),
        }
    }

    fn of(file: &'a ModelFile, index: Index<Accessor>, accessor: &Accessor, needed: usize) -> Result<Self, GltfError> {
        let unknown_type = || GltfError::malformed("its type is unknown");
        let Checked::Valid(GenericComponentType(component_type)) = accessor.component_type else {
            return Err(unknown_type());
        };
        let Checked::Valid(shape) = accessor.type_ else { return Err(unknown_type()) };
        let layout = Self::layout(component_type, shape.multiplicity(), accessor.count);
        let layout = Self { normalized: accessor.normalized, ..layout };
        let elements = match accessor.buffer_view {
            Some(view) => layout.in_view(file, view, accessor.byte_offset.unwrap_or_default())?,
            None => layout.zeros(file, needed)?,
        };
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };
        let bytes = file.expansions.accessor(index, |budget| elements.with_sparse_values(file, sparse, budget))?;
        Ok(Self { bytes: bytes.into(), stride: elements.size(), ..elements })
    }

    /// A tightly packed layout with no bytes yet.
    fn layout(component_type: ComponentType, width: usize, count: USize64) -> Self {
        let count = usize::try_from(count.0).unwrap_or(usize::MAX);
        Self { count, ..Self::packed(Vec::new(), component_type, width, false) }
    }

    /// Fills the layout with zeros, as an accessor without a view asks. Nothing in the file backs its count, so that
    /// is held to what is `needed` or to the size of the buffers: a small file must not cause a huge allocation.
    fn zeros(self, file: &ModelFile, needed: usize) -> Result<Self, GltfError> {
        if self.count > needed && self.count > file.buffer_bytes() {
            return Err(GltfError::malformed(format!(
                "it has {} elements, more than the buffers can hold",
                self.count
            )));
        }
        Ok(Self { bytes: vec![0; self.size()].into(), stride: 0, ..self })
    }

    /// Binds the layout to the bytes at `offset` in a buffer view, and checks that the last element fits.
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

    /// A packed copy of the elements, with a sparse accessor's substitutions applied.
    fn with_sparse_values(&self, file: &'a ModelFile, sparse: &Sparse, budget: &Budget) -> Result<Vec<u8>, GltfError> {
        let Checked::Valid(IndexComponentType(component_type)) = sparse.indices.component_type else {
            return Err(GltfError::malformed("the type of its sparse indices is unknown"));
        };
        let indices = Self::layout(component_type, 1, sparse.count).require_unsigned()?;
        let indices = indices.in_view(file, sparse.indices.buffer_view, sparse.indices.byte_offset)?;
        let values = Self::layout(self.component_type, self.width, sparse.count);
        let values = values.in_view(file, sparse.values.buffer_view, sparse.values.byte_offset)?;
        let size = self.size();
        budget.spend((self.count as u64).saturating_mul(size as u64))?;
        let mut bytes: Vec<u8> = (0..self.count).flat_map(|element| self.element(element)).copied().collect();
        for replacement in 0..indices.count {
            let target = bytes.chunks_exact_mut(size).nth(indices.index(replacement) as usize);
            let target = target.ok_or_else(|| GltfError::malformed("a sparse index lies past its last element"))?;
            target.copy_from_slice(values.element(replacement));
        }
        Ok(bytes)
    }
}
