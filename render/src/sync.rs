//! Locking that ignores poisoning.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// None of this crate's locks guards an invariant that a panic could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
