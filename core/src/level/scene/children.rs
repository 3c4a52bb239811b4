//! The list of one entity's children.

use std::iter::FlatMap;
use std::slice;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::level::slot::Slot;

/// A list that reaches twice this length is split in two.
const RUN: usize = 256;

type Run = Arc<Vec<Slot>>;

/// Slots in the order that the caller keeps. A long list is held in copy-on-write runs, so that adding or removing one
/// child shifts and copies only its own run.
#[derive(Clone)]
pub enum Children {
    Few(SmallVec<[Slot; 4]>),
    Many(Arc<Runs>),
}

#[derive(Clone)]
pub struct Runs {
    /// There is at least one, and none is empty.
    runs: Vec<Run>,
    len: usize,
}

impl Default for Children {
    fn default() -> Self {
        Self::Few(SmallVec::new())
    }
}

impl Children {
    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Few(slots) if slots.is_empty())
    }

    #[inline]
    pub fn iter(&self) -> Iter<'_> {
        let (few, runs, len): (&[Slot], &[Run], usize) = match self {
            Self::Few(slots) => (slots, &[], slots.len()),
            Self::Many(many) => (&[], &many.runs, many.len),
        };
        Iter { few: few.iter(), runs: runs.iter().flat_map(|run| run.iter()), len }
    }

    #[inline]
    pub fn push(&mut self, slot: Slot) {
        match self {
            Self::Few(slots) if slots.len() < RUN => slots.push(slot),
            _ => self.insert(slot, |_| true),
        }
    }

    /// `is_earlier` says whether a child that is in the list comes before this one.
    pub fn insert(&mut self, slot: Slot, is_earlier: impl Fn(Slot) -> bool) {
        match self {
            Self::Few(slots) => {
                slots.insert(slots.partition_point(|&other| is_earlier(other)), slot);
                if slots.len() >= 2 * RUN {
                    let runs = slots.chunks(RUN).map(|run| Arc::new(run.to_vec())).collect();
                    *self = Self::Many(Arc::new(Runs { runs, len: slots.len() }));
                }
            }
            Self::Many(many) => {
                let many = Arc::make_mut(many);
                let (index, position) = many.place(is_earlier);
                let run = Arc::make_mut(&mut many.runs[index]);
                run.insert(position, slot);
                many.len += 1;
                if run.len() >= 2 * RUN {
                    let second_half = run.split_off(RUN);
                    many.runs.insert(index + 1, Arc::new(second_half));
                }
            }
        }
    }

    /// Removes and returns the first child that is not earlier. There must be one.
    pub fn remove(&mut self, is_earlier: impl Fn(Slot) -> bool) -> Slot {
        let many = match self {
            Self::Few(slots) => return slots.remove(slots.partition_point(|&other| is_earlier(other))),
            Self::Many(many) => Arc::make_mut(many),
        };
        let (index, position) = many.place(is_earlier);
        let removed = Arc::make_mut(&mut many.runs[index]).remove(position);
        many.len -= 1;
        if many.len == 0 {
            *self = Self::default();
        } else if many.runs[index].is_empty() {
            many.runs.remove(index);
        }
        removed
    }
}

impl Runs {
    /// The run of the first child that is not earlier, and its position there. With no such child, the very end.
    fn place(&self, is_earlier: impl Fn(Slot) -> bool) -> (usize, usize) {
        let index = self.runs.partition_point(|run| is_earlier(run[run.len() - 1])).min(self.runs.len() - 1);
        (index, self.runs[index].partition_point(|&other| is_earlier(other)))
    }
}

type SlotsOf<'a> = fn(&'a Run) -> slice::Iter<'a, Slot>;

/// Only one of its two parts has any slots.
pub struct Iter<'a> {
    few: slice::Iter<'a, Slot>,
    runs: FlatMap<slice::Iter<'a, Run>, slice::Iter<'a, Slot>, SlotsOf<'a>>,
    len: usize,
}

impl<'a> Iterator for Iter<'a> {
    type Item = &'a Slot;

    #[inline]
    fn next(&mut self) -> Option<&'a Slot> {
        self.len = self.len.checked_sub(1)?;
        self.few.next().or_else(|| self.runs.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl DoubleEndedIterator for Iter<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        self.few.next_back().or_else(|| self.runs.next_back())
    }
}

impl ExactSizeIterator for Iter<'_> {}

impl<'a> IntoIterator for &'a Children {
    type Item = &'a Slot;
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn runs(children: &Children) -> &[Run] {
        if let Children::Many(many) = children { &many.runs } else { &[] }
    }

    #[test]
    fn children_stay_in_order_however_they_come_and_go() {
        const COUNT: u32 = 8 * RUN as u32;
        let mut children = Children::default();
        let mut expected = BTreeSet::new();
        // Each odd stride visits every slot once: the first adds them all, and the second removes them.
        for stride in [1, 1, COUNT - 1, 77, 601, COUNT - 1] {
            for step in 0..COUNT {
                let slot = Slot::new(step * stride % COUNT);
                if expected.insert(slot) {
                    children.insert(slot, |other| other < slot);
                } else {
                    assert_eq!(Some(children.remove(|other| other < slot)), expected.take(&slot));
                }
                assert_eq!((children.iter().len(), children.is_empty()), (expected.len(), expected.is_empty()));
                if step % 97 == 0 {
                    assert!(children.iter().eq(&expected) && children.iter().rev().eq(expected.iter().rev()));
                }
            }
        }
    }

    #[test]
    fn removing_the_first_of_many_children_copies_one_short_run() {
        let mut before = Children::default();
        Slot::first(20 * RUN as u32).for_each(|slot| before.push(slot));
        let mut after = before.clone();
        after.remove(|_| false);
        let copied = runs(&after).iter().zip(runs(&before)).filter(|(ours, theirs)| !Arc::ptr_eq(ours, theirs));
        assert_eq!(copied.map(|(run, _)| run.len()).collect::<Vec<_>>(), [RUN - 1]);
    }
}
