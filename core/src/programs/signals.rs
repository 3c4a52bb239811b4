//! Ctrl+C and SIGTERM, for the programs that end cleanly on them.

/// Calls `handler` on each Ctrl+C or SIGTERM, in place of ending the process. Call it before starting any thread.
pub fn on_stop_signal(handler: impl FnMut() + Send + 'static) {
    platform::survive_in_background();
    if let Err(error) = ctrlc::set_handler(handler) {
        tracing::warn!(%error, "signals will not stop this program cleanly");
    }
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
