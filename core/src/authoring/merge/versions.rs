//! Containers with one value for each version in a three-way merge, or for each of its two sides.

use std::ops::Index;

use super::conflict::Side;

/// One of the three inputs of a merge.
#[derive(Clone, Copy)]
pub enum Version {
    Base,
    Ours,
    Theirs,
}

/// One thing as it is in the base, on our side and on theirs.
#[derive(Clone, Copy, Default)]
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
    /// The three-way merge of an indivisible value. `None` is a conflict: the two sides changed it in different ways.
    pub fn merged(self) -> Option<T> {
        if self.ours == self.theirs || self.theirs == self.base {
            Some(self.ours)
        } else {
            (self.ours == self.base).then_some(self.theirs)
        }
    }
}

impl<T> Index<Version> for Versions<T> {
    type Output = T;

    fn index(&self, version: Version) -> &T {
        match version {
            Version::Base => &self.base,
            Version::Ours => &self.ours,
            Version::Theirs => &self.theirs,
        }
    }
}

/// One thing as it is on our side and on theirs.
#[derive(Clone, Copy)]
pub(super) struct Sides<T> {
    pub ours: T,
    pub theirs: T,
}

impl<T> Sides<T> {
    /// Calls `value_on` for our side, then for theirs.
    pub fn from_fn(mut value_on: impl FnMut(Side) -> T) -> Self {
        Self { ours: value_on(Side::Ours), theirs: value_on(Side::Theirs) }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Sides<U> {
        Sides { ours: convert(self.ours), theirs: convert(self.theirs) }
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        side.pick(&self.ours, &self.theirs)
    }
}
