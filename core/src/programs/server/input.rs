//! Console lines and signals, on one channel that the server can sleep on.

use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{LazyLock, Mutex, MutexGuard};

use super::console::{self, Command};
use crate::task::{lock, spawn_then};

/// A flood of lines waits in the pipe, not in our memory, and a signal is never far down the queue.
const QUEUE: usize = 16;

pub(super) enum Input {
    Line(Result<Command, String>),
    Signal,
}

/// A process has one standard input and one set of signal handlers, so its servers take turns with them.
pub(super) fn inputs() -> MutexGuard<'static, Receiver<Input>> {
    static INPUTS: LazyLock<Mutex<Receiver<Input>>> = LazyLock::new(|| Mutex::new(listen()));
    lock(&INPUTS)
}

/// Calls `handler` on each Ctrl+C or SIGTERM, in place of ending the process. Call it before starting any thread.
pub fn on_stop_signal(handler: impl FnMut() + Send + 'static) {
    platform::survive_in_background();
    if let Err(error) = ctrlc::set_handler(handler) {
        tracing::warn!(%error, "signals will not stop this program cleanly");
    }
}

fn listen() -> Receiver<Input> {
    let (sender, receiver) = sync_channel(QUEUE);
    let signals = sender.clone();
    on_stop_signal(move || drop(signals.send(Input::Signal)));
    // The end of input must not close the channel: the server runs on, and sleeps on it.
    std::mem::forget(sender.clone());
    let read_console = move || {
        console::commands(std::io::stdin().lock()).try_for_each(|line| sender.send(Input::Line(line))).ok();
    };
    spawn_then("reading the console", read_console, |ended| match ended {
        Ok(()) => tracing::debug!("the console's input has ended"),
        Err(error) => tracing::error!("{error}; the server runs on without its console"),
    });
    receiver
}

#[cfg(unix)]
mod platform {
    use std::io::IsTerminal;

    use nix::sys::signal::{SigSet, Signal};

    /// Threads made afterwards inherit the mask.
    pub fn survive_in_background() {
        // Started with `&`, a read of the terminal would suspend the process. Now it only ends the console.
        let mut blocked = SigSet::from(Signal::SIGTTIN);
        // Our handler would undo what `nohup` asked for.
        if !std::io::stdout().is_terminal() {
            blocked.add(Signal::SIGHUP);
        }
        blocked.thread_block().ok();
    }
}

#[cfg(not(unix))]
mod platform {
    /// Windows has no job control that could suspend us.
    pub fn survive_in_background() {}
}
