//! The actions of the Arrange menu.

use jarvig_core::internal::arrange::Alignment;

/// An axis is 0 to 2, for the world's X, Y and Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArrangeAction {
    /// Duplicates the last copies again, with the move and the turn that they have had.
    Repeat,
    /// Opens the Array panel.
    Array,
    Align(usize, Alignment),
    Mirror(usize),
    MirrorCopy(usize),
    Lock,
    UnlockAll,
    Isolate,
}

impl ArrangeAction {
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Repeat, Self::Array];
        all.extend(Self::alignments().concat());
        all.extend(Self::mirrors().concat());
        all.extend([Self::Lock, Self::UnlockAll, Self::Isolate]);
        all
    }

    /// Grouped as in the menu.
    pub fn alignments() -> [[Self; 4]; 3] {
        use Alignment::*;
        [0, 1, 2].map(|axis| [Min, Center, Max, Distribute].map(|alignment| Self::Align(axis, alignment)))
    }

    pub fn mirrors() -> [[Self; 3]; 2] {
        [[0, 1, 2].map(Self::Mirror), [0, 1, 2].map(Self::MirrorCopy)]
    }
}
