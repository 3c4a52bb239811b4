//! Work on another thread, which wakes the window when it is done.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// Dropping it abandons the result. The work still runs to its end.
pub struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn start(ctx: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let wake = WakeOnDrop(ctx.clone());
        std::thread::spawn(move || {
            let (_wake, sender) = (wake, sender);
            sender.send(work()).ok();
        });
        Self(receiver)
    }

    /// Empties `slot` once its task has ended, and gives the result unless the work panicked.
    pub fn finished(slot: &mut Option<Self>) -> Option<T> {
        let outcome = slot.as_ref()?.0.try_recv();
        if !matches!(outcome, Err(TryRecvError::Empty)) {
            *slot = None;
        }
        outcome.ok()
    }
}

impl<T> Task<T> {
    /// Blocks until the work has ended.
    pub fn join(self) {
        self.0.recv().ok();
    }
}

struct WakeOnDrop(egui::Context);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        self.0.request_repaint();
    }
}
