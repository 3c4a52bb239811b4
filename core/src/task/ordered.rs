//! Making numbered pieces on several threads, and using them in order on one.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::lock;

/// With fewer, a thread that is delayed for a moment would stop the others.
const BUFFERS_PER_THREAD: usize = 3;

/// Work that comes in `pieces`, on `threads` threads, of which the caller's is one.
#[derive(Clone, Copy)]
pub struct InOrder {
    /// Names the other threads, as for a [`super::Task`].
    pub activity: &'static str,
    pub pieces: usize,
    pub threads: usize,
}

struct Progress<Buffer> {
    /// The first piece that no thread has begun.
    next: usize,
    made: BTreeMap<usize, Buffer>,
    spare: Vec<Buffer>,
    has_ended: bool,
}

struct Shared<Buffer> {
    progress: Mutex<Progress<Buffer>>,
    changed: Condvar,
}

impl InOrder {
    /// Calls `make` for each piece on any thread, and `take` for each in order on this one, until that breaks.
    ///
    /// The pieces share a few buffers, so memory does not grow with their number. `make` gets a buffer as `take` left
    /// it. This thread makes pieces too while it has none to take, and makes all if no other can be started.
    ///
    /// # Panics
    /// If `make` or `take` does, once every thread has stopped.
    #[expect(clippy::disallowed_methods, reason = "the threads borrow the caller's data, and a panic reaches it")]
    pub fn run<Buffer: Send, Stop>(
        self,
        new_buffer: impl FnMut() -> Buffer,
        make: impl Fn(usize, &mut Buffer) + Sync,
        mut take: impl FnMut(&mut Buffer) -> ControlFlow<Stop>,
    ) -> ControlFlow<Stop> {
        let threads = self.threads.min(self.pieces).max(1);
        let spare = std::iter::repeat_with(new_buffer).take(threads * BUFFERS_PER_THREAD).collect();
        let progress = Progress { next: 0, made: BTreeMap::new(), spare, has_ended: false };
        let shared = Shared { progress: Mutex::new(progress), changed: Condvar::new() };
        let help = || {
            let _ending = EndOnPanic(&shared);
            let mut progress = lock(&shared.progress);
            while !progress.has_ended && progress.next < self.pieces {
                progress = shared.make_or_wait(progress, self.pieces, &make);
            }
        };
        std::thread::scope(|scope| {
            let start = |_| std::thread::Builder::new().name(self.activity.to_owned()).spawn_scoped(scope, help).ok();
            let helpers: Vec<_> = (1..threads).filter_map(start).collect();
            let _ending = EndOnPanic(&shared);
            let outcome = shared.take_all(self.pieces, &make, &mut take);
            shared.end();
            for helper in helpers {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
            outcome
        })
    }
}

impl<Buffer> Shared<Buffer> {
    /// Also returns if a helper has panicked.
    fn take_all<Stop>(
        &self,
        pieces: usize,
        make: &dyn Fn(usize, &mut Buffer),
        take: &mut dyn FnMut(&mut Buffer) -> ControlFlow<Stop>,
    ) -> ControlFlow<Stop> {
        let mut wanted = 0;
        let mut progress = lock(&self.progress);
        while wanted < pieces && !progress.has_ended {
            let Some(mut buffer) = progress.made.remove(&wanted) else {
                progress = self.make_or_wait(progress, pieces, make);
                continue;
            };
            drop(progress);
            take(&mut buffer)?;
            wanted += 1;
            progress = lock(&self.progress);
            progress.spare.push(buffer);
            self.changed.notify_all();
        }
        ControlFlow::Continue(())
    }

    /// Makes the next piece if there is one and a buffer for it. Otherwise waits for a change.
    fn make_or_wait<'s>(
        &'s self,
        mut progress: MutexGuard<'s, Progress<Buffer>>,
        pieces: usize,
        make: &dyn Fn(usize, &mut Buffer),
    ) -> MutexGuard<'s, Progress<Buffer>> {
        let piece = progress.next;
        let Some(mut buffer) = progress.spare.pop_if(|_| piece < pieces) else {
            return self.changed.wait(progress).unwrap_or_else(PoisonError::into_inner);
        };
        progress.next += 1;
        drop(progress);
        make(piece, &mut buffer);
        let mut progress = lock(&self.progress);
        progress.made.insert(piece, buffer);
        self.changed.notify_all();
        progress
    }

    fn end(&self) {
        lock(&self.progress).has_ended = true;
        self.changed.notify_all();
    }
}

/// Without this, the others would wait for ever for a thread that has panicked.
struct EndOnPanic<'s, Buffer>(&'s Shared<Buffer>);

impl<Buffer> Drop for EndOnPanic<'_, Buffer> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.end();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::task::catch_panic;

    const PIECES: usize = 40;

    fn on(threads: usize) -> InOrder {
        InOrder { activity: "counting", pieces: PIECES, threads }
    }

    #[test]
    fn pieces_are_taken_in_order_and_few_are_made_ahead() {
        for threads in [0, 1, 2, 5, 2 * PIECES] {
            let made = AtomicUsize::new(0);
            let mut taken = Vec::new();
            let make = |piece, buffer: &mut usize| {
                made.fetch_add(1, Ordering::Relaxed);
                *buffer = piece;
            };
            let outcome = on(threads).run(usize::default, make, |&mut piece| {
                assert!(made.load(Ordering::Relaxed) <= piece + threads.max(1) * BUFFERS_PER_THREAD);
                taken.push(piece);
                if piece == 30 { ControlFlow::Break("enough") } else { ControlFlow::Continue(()) }
            });
            assert_eq!((outcome, taken), (ControlFlow::Break("enough"), (0..=30).collect()));
        }
    }

    #[test]
    fn a_panic_in_any_piece_reaches_the_caller_and_leaves_no_thread_waiting() {
        for (planted, in_make) in (0..PIECES).flat_map(|piece| [(piece, true), (piece, false)]) {
            let make = |piece, buffer: &mut usize| {
                assert!(!in_make || piece != planted, "planted");
                *buffer = piece;
            };
            let take = |&mut piece: &mut usize| {
                assert!(piece != planted, "planted");
                ControlFlow::<()>::Continue(())
            };
            assert_eq!(catch_panic(|| on(3).run(usize::default, make, take)), Err("planted".to_owned()));
        }
    }
}
