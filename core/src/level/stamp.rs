//! Numbers that are unique in the process, for change detection and for handles.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names one version of something. Whoever saw an equal stamp saw the same version, in any scene or world.
///
/// Stamps are only compared for equality: undo brings an older one back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

impl Stamp {
    /// The default, which equals no fresh stamp.
    pub const NONE: Self = Self(0);

    /// A stamp that this process has never given before.
    #[inline]
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// An entity's generation: it tells the entity from the others that had, or will have, its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Birth(Stamp);

impl Birth {
    /// The birth of an entity that was created by the change with this stamp.
    pub fn at(stamp: Stamp) -> Self {
        Self(stamp)
    }
}
