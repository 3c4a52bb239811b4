//! Background work. Every thread that JARVIG starts is started here.
//!
//! A [`Task`] is one piece of work on a thread of its own. A [`TaskSet`] is many, which share the threads of a
//! [`Pool`] and can be cancelled. Both are built on [`spawn_then`]. [`parallel`] shares one job between the cores, and
//! waits for it. So does [`InOrder`], for a job whose pieces are used one after another as they are made.
//!
//! Work always ends in a result. A panic, or a thread that the system refuses, becomes a [`TaskError`] for whoever
//! waits, and that owner tells the user. Nothing here logs, retries, or interrupts work that has begun.

mod ordered;
pub mod parallel;
mod pool;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub use ordered::InOrder;
pub use pool::{Pool, TaskSet};

use crate::format::text::printable;

/// Background work that gave no result. It displays as one printable line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TaskError {
    /// The work panicked.
    #[error("internal error while {activity}: {}", printable(message))]
    Panicked {
        /// What the work was: "saving the level".
        activity: &'static str,
        /// The panic's message.
        message: String,
    },
    /// The system would not start a thread for it.
    #[error("no thread could be started for {activity}")]
    NoThread {
        /// What the work was.
        activity: &'static str,
    },
}

/// How background work ends.
pub type TaskResult<T> = Result<T, TaskError>;

/// One piece of work on a thread of its own. Dropping the task abandons the result, and the work still runs to its end.
pub struct Task<T>(Arc<Mailbox<T>>);

struct Mailbox<T> {
    result: Mutex<Option<TaskResult<T>>>,
    filled: Condvar,
}

impl<T: Send + 'static> Task<T> {
    /// Starts `work`. `activity` names it in errors, and reads after "while": "saving the level".
    pub fn spawn(activity: &'static str, work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::spawn_and_wake(activity, work, || {})
    }

    /// As [`spawn`](Self::spawn), and calls `wake` once the result can be taken. A window repaints there.
    pub fn spawn_and_wake(
        activity: &'static str,
        work: impl FnOnce() -> T + Send + 'static,
        wake: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (task, deliver) = Self::unfinished();
        spawn_then(activity, work, move |result| {
            deliver(result);
            wake();
        });
        task
    }

    /// A task with no thread, and the job that finishes it. A simulation calls the job when it chooses to.
    pub fn deferred(
        activity: &'static str,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> (Self, Box<dyn FnOnce() + Send>) {
        let (task, deliver) = Self::unfinished();
        (task, Box::new(job(activity, work, deliver)))
    }

    fn unfinished() -> (Self, impl FnOnce(TaskResult<T>) + Send + 'static) {
        let mailbox = Arc::new(Mailbox { result: Mutex::new(None), filled: Condvar::new() });
        let task = Self(mailbox.clone());
        (task, move |result| {
            *lock(&mailbox.result) = Some(result);
            mailbox.filled.notify_one();
        })
    }
}

impl<T> Task<T> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_finished(&self) -> bool {
        lock(&self.0.result).is_some()
    }

    /// Blocks until the work has ended, and has dropped all that it captured.
    pub fn wait(self) -> TaskResult<T> {
        let mut result = lock(&self.0.result);
        loop {
            match result.take() {
                Some(result) => return result,
                None => result = self.0.filled.wait(result).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    /// If `task` has ended, takes it out and returns its result. It never blocks.
    pub fn take_finished(task: &mut Option<Self>) -> Option<TaskResult<T>> {
        task.take_if(|task| task.is_finished()).map(Self::wait)
    }
}

/// Runs `work` on a new thread, and hands its result to `deliver`, which is called exactly once.
#[expect(clippy::disallowed_methods, reason = "this is the one place that starts threads")]
pub fn spawn_then<T: 'static>(
    activity: &'static str,
    work: impl FnOnce() -> T + Send + 'static,
    deliver: impl FnOnce(TaskResult<T>) + Send + 'static,
) {
    let job = job(activity, work, deliver);
    // A failure drops the job, and that delivers the error.
    std::thread::Builder::new().name(activity.to_owned()).spawn(job).ok();
}

/// How many threads can run at once.
pub fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Calls `work` on this thread. If it panics, returns the panic's message.
#[expect(clippy::disallowed_methods, reason = "this is the one place that catches panics")]
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let literal = payload.downcast_ref::<&str>().copied();
        formatted.or(literal).unwrap_or("no message").to_owned()
    })
}

/// Joins work to its delivery. The job delivers a result whether it is called or dropped.
fn job<T: 'static>(
    activity: &'static str,
    work: impl FnOnce() -> T + Send + 'static,
    deliver: impl FnOnce(TaskResult<T>) + Send + 'static,
) -> impl FnOnce() + Send + 'static {
    let delivery = Delivery { activity, deliver: Some(Box::new(deliver)) };
    move || {
        let result = catch_panic(work).map_err(|message| TaskError::Panicked { activity, message });
        delivery.complete(result);
    }
}

struct Delivery<T> {
    activity: &'static str,
    deliver: Option<Box<dyn FnOnce(TaskResult<T>) + Send>>,
}

impl<T> Delivery<T> {
    fn complete(mut self, result: TaskResult<T>) {
        if let Some(deliver) = self.deliver.take() {
            deliver(result);
        }
    }
}

impl<T> Drop for Delivery<T> {
    fn drop(&mut self) {
        if let Some(deliver) = self.deliver.take() {
            deliver(Err(TaskError::NoThread { activity: self.activity }));
        }
    }
}

/// Locks a mutex even if a thread panicked while holding it. Use it where a panic cannot leave the data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
