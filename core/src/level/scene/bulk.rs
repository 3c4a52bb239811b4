//! Writing many elements of a paged array on every core.
//!
//! It takes two passes, so that no thread reads what another writes. [`Writes::gather`] works out the new values from
//! the scene as it is. [`Writes::apply`] then gives each thread a range of pages to write them into.

use std::ops::Range;
use std::sync::Arc;

use crate::format::paged::Paged;
use crate::task::parallel::{map_parts, part_length};

/// New values for some elements of an array, in the order that they were found.
pub(super) struct Writes<V>(Vec<Batch<V>>);

/// The writes that one part of a job found.
pub(super) struct Batch<V> {
    indices: Vec<u32>,
    values: Vec<V>,
    /// Holds every index.
    span: Range<usize>,
}

impl<V> Batch<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { indices: Vec::with_capacity(capacity), values: Vec::with_capacity(capacity), span: 0..0 }
    }

    #[inline]
    pub fn push(&mut self, index: usize, value: V) {
        let start = if self.indices.is_empty() { index } else { self.span.start.min(index) };
        self.span = start..self.span.end.max(index + 1);
        self.indices.push(index as u32);
        self.values.push(value);
    }
}

impl<V> FromIterator<Batch<V>> for Writes<V> {
    fn from_iter<I: IntoIterator<Item = Batch<V>>>(batches: I) -> Self {
        Self(batches.into_iter().filter(|batch| !batch.indices.is_empty()).collect())
    }
}

impl<V: Send + Sync> Writes<V> {
    /// `find` gives an item's index in the array and its new value, if it has one.
    pub fn gather<I: Sync>(items: &[I], find: impl Fn(&I) -> Option<(usize, V)> + Sync) -> Self {
        let batches = map_parts(items.chunks(part_length(items.len())), |items| {
            let mut batch = Batch::with_capacity(items.len());
            items.iter().filter_map(&find).for_each(|(index, value)| batch.push(index, value));
            batch
        });
        batches.into_iter().collect()
    }

    /// Of two writes to one element, the later is made last.
    pub fn apply<T: Clone + Send + Sync, const PAGE: usize>(
        &self,
        array: &mut Paged<T, PAGE>,
        write: impl Fn(&mut T, &V) + Sync,
    ) {
        let Some(first_page) = self.0.iter().map(|batch| batch.span.start / PAGE).min() else { return };
        let end_page = self.0.iter().map(|batch| batch.span.end.div_ceil(PAGE)).fold(first_page, usize::max);
        // Each part looks through the indices of every batch that reaches into it, so there are few.
        let pages_per_part = (end_page - first_page).div_ceil(self.0.len().min(MOST_PARTS));
        let parts = array.pages_mut()[first_page..end_page].chunks_mut(pages_per_part);
        map_parts(parts.zip((first_page..).step_by(pages_per_part)), |(pages, first_page)| {
            let own = first_page * PAGE..(first_page + pages.len()) * PAGE;
            for batch in self.0.iter().filter(|batch| batch.span.start < own.end && own.start < batch.span.end) {
                let mut done = 0;
                for run in batch.indices.chunk_by(|&a, &b| a as usize / PAGE == b as usize / PAGE) {
                    if own.contains(&(run[0] as usize)) {
                        let page = Arc::make_mut(&mut pages[run[0] as usize / PAGE - first_page]);
                        for (&index, value) in run.iter().zip(&batch.values[done..]) {
                            write(&mut page[index as usize % PAGE], value);
                        }
                    }
                    done += run.len();
                }
            }
        });
    }
}

const MOST_PARTS: usize = 24;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_in_any_order_give_what_a_loop_gives_and_spare_a_clone() {
        for (count, stride) in [(0, 1), (1, 1), (700, 13), (9_000, 1), (9_000, 7_919), (40_000, 3)] {
            let original: Paged<usize, 32> = (0..20_011).collect();
            let items: Vec<usize> = (0..count).collect();
            let find = |&item: &usize| (item % 5 != 4).then_some((item * stride % 20_011, 1_000_000 + item));
            let mut expected = original.clone();
            items.iter().filter_map(find).for_each(|(index, value)| expected[index] = value);

            let mut array = original.clone();
            Writes::gather(&items, find).apply(&mut array, |element, &value| *element = value);
            assert!(array.iter().eq(expected.iter()), "{count} writes, {stride} apart");
            assert!(original.iter().copied().eq(0..20_011));
        }
    }
}
