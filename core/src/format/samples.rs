//! The copy-on-write arrays that hold a terrain's heights and layers.

use crate::format::paged::Paged;

const PAGE: usize = 1024;

/// A value that [`Samples`] can hold: `f32` or `u8`.
pub trait Sample: sealed::Bytes {}

impl Sample for f32 {}
impl Sample for u8 {}

mod sealed {
    pub trait Bytes: Copy + PartialEq {
        fn from_bytes(bytes: &[u8]) -> Self;
        fn append_to(self, bytes: &mut Vec<u8>);
        fn is_finite(self) -> bool;
    }

    impl Bytes for f32 {
        fn from_bytes(bytes: &[u8]) -> Self {
            f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
        }

        fn append_to(self, bytes: &mut Vec<u8>) {
            bytes.extend(self.to_le_bytes());
        }

        fn is_finite(self) -> bool {
            f32::is_finite(self)
        }
    }

    impl Bytes for u8 {
        fn from_bytes(bytes: &[u8]) -> Self {
            bytes[0]
        }

        fn append_to(self, bytes: &mut Vec<u8>) {
            bytes.push(self);
        }

        fn is_finite(self) -> bool {
            true
        }
    }
}

/// A large copy-on-write array. Clones share the pages that neither has changed, so an undo step stores only the pages
/// that a brush touched.
#[derive(Clone, PartialEq)]
pub struct Samples<T: Sample> {
    values: Paged<T, PAGE>,
    /// How many samples are NaN or infinite. Keeping count lets an edit be validated without reading every sample.
    non_finite: usize,
}

impl<T: Sample> Samples<T> {
    /// `count` copies of one value.
    pub fn filled(count: usize, value: T) -> Self {
        Self { values: Paged::filled(count, value), non_finite: if value.is_finite() { 0 } else { count } }
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One sample, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        self.values.get(index).copied()
    }

    /// Changes one sample.
    ///
    /// # Panics
    /// If `index` is past the end.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        let old = self.values[index];
        if old != value {
            self.non_finite = self.non_finite + usize::from(!value.is_finite()) - usize::from(!old.is_finite());
            self.values[index] = value;
        }
    }

    /// Every sample, in order.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.values.iter().copied()
    }

    /// The indices, in ascending order, at which the arrays differ or only one has a sample. Shared pages are skipped.
    #[doc(hidden)]
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        self.values.differences(&other.values)
    }

    pub(crate) fn first_non_finite(&self) -> Option<usize> {
        if self.non_finite == 0 { None } else { self.iter().position(|value| !value.is_finite()) }
    }

    /// Decodes little-endian bytes. `None` if they are not a whole number of samples.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let samples = bytes.chunks_exact(size_of::<T>());
        samples.remainder().is_empty().then(|| samples.map(T::from_bytes).collect())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len() * size_of::<T>());
        for value in self.iter() {
            value.append_to(&mut bytes);
        }
        bytes
    }
}

impl<T: Sample> std::ops::Index<usize> for Samples<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.values[index]
    }
}

impl<T: Sample> FromIterator<T> for Samples<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let values: Paged<T, PAGE> = values.into_iter().collect();
        let non_finite = values.iter().filter(|value| !value.is_finite()).count();
        Self { values, non_finite }
    }
}

impl<T: Sample> std::fmt::Debug for Samples<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "[{} samples]", self.len())
    }
}
