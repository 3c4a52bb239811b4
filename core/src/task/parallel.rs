//! Fork-join work within a step or a frame.
//!
//! It has threads of its own. On rayon's global pool, a frame would wait behind a model that is being prepared.

use std::sync::{LazyLock, Mutex, MutexGuard, TryLockError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{core_count, lock};

/// The work is bound by memory, and each further thread costs a wake-up.
const MOST_THREADS: usize = 12;

/// The threads that help the caller. `None` on one core, or if the system refuses them.
static HELPERS: LazyLock<Option<Mutex<ThreadPool>>> = LazyLock::new(|| {
    let count = core_count().min(MOST_THREADS) - 1;
    let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "parallel work".to_owned());
    (count > 0).then(|| builder.build().ok().map(Mutex::new))?
});

/// `None` while another job has them. To queue behind that job could be to wait for a game's closure, or for a lock.
fn idle_helpers() -> Option<MutexGuard<'static, ThreadPool>> {
    match HELPERS.as_ref()?.try_lock() {
        Ok(helpers) => Some(helpers),
        Err(TryLockError::Poisoned(after_a_panic)) => Some(after_a_panic.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// Calls `work` on each part, and returns the results in the parts' order. A single part starts no thread.
pub fn map_parts<P: Send, R: Send>(parts: impl IntoIterator<Item = P>, work: impl Fn(P) -> R + Sync) -> Vec<R> {
    let parts: Vec<P> = parts.into_iter().collect();
    let count = parts.len();
    let Some(helpers) = (count > 1).then(idle_helpers).flatten() else {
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

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::task::{Task, catch_panic};

    #[test]
    fn a_job_ends_while_another_is_stuck_and_after_one_has_panicked() {
        static STUCK: Mutex<()> = Mutex::new(());
        static BEGUN: Barrier = Barrier::new(2);
        let held = lock(&STUCK);
        let stuck = Task::spawn("waiting", || {
            map_parts(0..64, |part| {
                if part == 0 {
                    BEGUN.wait();
                }
                drop(lock(&STUCK));
            })
        });
        BEGUN.wait();
        assert_eq!(map_parts(0..5, |part| part * 2), [0, 2, 4, 6, 8]);
        drop(held);
        assert_eq!(stuck.wait().unwrap().len(), 64);

        assert_eq!(catch_panic(|| map_parts(0..5, |part| assert!(part != 3, "three"))), Err("three".to_owned()));
        assert_eq!(map_parts(0..5, |part| map_parts(0..part, |_| ()).len()), [0, 1, 2, 3, 4]);
    }
}
