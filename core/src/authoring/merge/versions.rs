//! Containers with one value for each version in a three-way merge, or for each of its two sides.

use std::ops::Index;

use smallvec::SmallVec;

use super::conflict::Side;

/// One of the three inputs of a merge.
#[derive(Clone, Copy, PartialEq, Eq)]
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

    pub fn try_map<U, E>(self, mut convert: impl FnMut(T) -> Result<U, E>) -> Result<Versions<U>, E> {
        Ok(Versions { base: convert(self.base)?, ours: convert(self.ours)?, theirs: convert(self.theirs)? })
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

/// One thing as it is on the two sides, and in each base that they may have started from.
///
/// There is one base, unless the sides have several common ancestors that conflict. Where the bases differ, nobody can
/// tell which side made a change, so any difference between the sides is a conflict.
#[derive(Clone)]
pub(super) struct ThreeWay<T> {
    /// Never empty.
    pub bases: SmallVec<[T; 1]>,
    pub ours: T,
    pub theirs: T,
}

impl<T> ThreeWay<T> {
    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> ThreeWay<U> {
        let bases = self.bases.iter().map(&mut convert).collect();
        ThreeWay { bases, ours: convert(&self.ours), theirs: convert(&self.theirs) }
    }

    pub fn side(&self, side: Side) -> &T {
        side.pick(&self.ours, &self.theirs)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.bases.iter().chain([&self.ours, &self.theirs])
    }
}

impl<T: PartialEq + Copy> ThreeWay<T> {
    pub fn changed_on(&self, side: Side) -> bool {
        self.bases.iter().any(|base| base != self.side(side))
    }

    /// The three-way merge of an indivisible value. `None` is a conflict: the two sides changed it in different ways.
    pub fn merged(&self) -> Option<T> {
        if self.ours == self.theirs || !self.changed_on(Side::Theirs) {
            Some(self.ours)
        } else {
            (!self.changed_on(Side::Ours)).then_some(self.theirs)
        }
    }
}

impl<T> ThreeWay<Option<T>> {
    /// With no `bases`, both sides created the thing.
    pub fn new(bases: impl IntoIterator<Item = T>, ours: T, theirs: T) -> Self {
        let mut bases: SmallVec<_> = bases.into_iter().map(Some).collect();
        if bases.is_empty() {
            bases.push(None);
        }
        Self { bases, ours: Some(ours), theirs: Some(theirs) }
    }

    /// If both sides have a thing that only some bases have, both took it from those. The others are dropped.
    pub fn narrow_bases(&mut self) {
        if self.ours.is_some() && self.theirs.is_some() && self.bases.iter().any(Option::is_some) {
            self.bases.retain(|base| base.is_some());
        }
    }
}

/// One thing as it is on our side and on theirs.
#[derive(Clone, Copy, Default)]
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
