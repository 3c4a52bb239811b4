//! Starts background work that wakes the window when it ends.
//!
//! The owner of a [`Task`] polls it once a frame. It must show an error to the user, and must not start the same work
//! again by itself.

pub use jarvig_core::internal::task::{Task, TaskResult};

/// `activity` names the work in errors, and reads after "while": "importing a model".
pub fn spawn<T: Send + 'static>(
    ctx: &egui::Context,
    activity: &'static str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Task<T> {
    let ctx = ctx.clone();
    Task::spawn_and_wake(activity, work, move || ctx.request_repaint())
}

/// A task that has already ended in a panic, with the message "a planted bug".
#[cfg(test)]
pub fn panicked<T: Send + 'static>() -> Task<T> {
    let task = Task::spawn("testing", || panic!("a planted bug"));
    while !task.is_finished() {
        std::thread::yield_now();
    }
    task
}
