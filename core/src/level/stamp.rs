//! Numbers that are unique in the process, for change detection and for handles.

use std::sync::atomic::{AtomicU64, Ordering};

/// A version id that is unique in the process. Equal stamps mean the same version, even across scenes and worlds.
///
/// Stamps have no order, because undo can bring an older one back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    /// The default, which equals no fresh stamp.
    pub const NONE: Self = Self(0);

    /// A stamp that differs from every earlier one in this process.
    #[inline]
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The generation in a generational handle. It distinguishes an entity from earlier and later ones in the same slot.
///
/// Later births are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Birth(u64);

impl Birth {
    /// The birth of an entity that was created by the change with this stamp.
    pub fn at(stamp: Stamp) -> Self {
        Self(stamp.0)
    }
}
