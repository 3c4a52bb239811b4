//! Fork-join work within a step or a frame.
//!
//! It has threads of its own. On rayon's global pool, a frame would wait behind a model that is being prepared.

use std::sync::{LazyLock, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{core_count, lock};

/// The work is bound by memory, and each further thread costs a wake-up.
const MOST_THREADS: usize = 12;

/// The threads that help the caller. `None` on one core, or if the system refuses them.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let count = core_count().min(MOST_THREADS) - 1;
    let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "parallel work".to_owned());
    (count > 0).then(|| builder.build().ok())?
});

/// Calls `work` on each part, and returns the results in the parts' order. A single part starts no thread.
pub fn map_parts<P: Send, R: Send>(parts: impl IntoIterator<Item = P>, work: impl Fn(P) -> R + Sync) -> Vec<R> {
    let parts: Vec<P> = parts.into_iter().collect();
    let count = parts.len();
    let Some(helpers) = (count > 1).then(|| HELPERS.as_ref()).flatten() else {
        return parts.into_iter().map(work).collect();
    };
    let mut results: Vec<Option<R>> = parts.iter().map(|_| None).collect();
    {
        let waiting = Mutex::new(parts.into_iter().zip(&mut results));
        let next = || lock(&waiting).next();
        let serve = || {
            while let Some((part, result)) = next() {
                *result = Some(work(part));
            }
        };
        helpers.in_place_scope(|scope| {
            for _ in 0..helpers.current_num_threads().min(count - 1) {
                scope.spawn(|_| serve());
            }
            serve();
        });
    }
    results.into_iter().flatten().collect()
}

/// How long the parts of a job on `count` entities should be. A short job is one part, since it would be over before
/// another thread had woken.
pub fn part_length(count: usize) -> usize {
    const PART: usize = 1024;
    if count <= 2 * PART { 2 * PART } else { PART }
}
