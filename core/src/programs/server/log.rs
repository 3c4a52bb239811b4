//! The server's log. While a server runs, a line that standard error has no room for is dropped, and counted.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use super::options::Options;
use super::outlet::outlets;
use crate::limits::LOG_BACKLOG_BYTES;
use crate::programs::output::log_has_colors;

/// How long the report of a panic waits for a reader who takes nothing.
const PANIC_PATIENCE: Duration = Duration::from_millis(500);
/// How long a line is waited for, since a game may call `process::exit` right after it.
const LINE_PATIENCE: Duration = Duration::from_millis(10);

static IS_QUEUED: AtomicBool = AtomicBool::new(false);
static DROPPED: AtomicU64 = AtomicU64::new(0);
static REPORTED: AtomicU64 = AtomicU64::new(0);

pub fn start(options: &Options) {
    let logger = tracing_subscriber::fmt()
        .with_writer(|| LogWriter)
        .with_max_level(options.log_level)
        .with_target(false)
        // Reporting a closed standard error to standard error would panic.
        .log_internal_errors(false);
    // This fails only if the game has set a subscriber, which is then the one to use.
    let _ = if options.log_json {
        logger.with_ansi(false).json().flatten_event(true).try_init()
    } else {
        logger.with_ansi(log_has_colors()).try_init()
    };
}

/// While this lasts, the log is queued. Afterwards nobody would wait for the queue, so lines are written at once.
pub struct Queueing(());

impl Queueing {
    pub fn begin() -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(guard_panic_reports);
        IS_QUEUED.store(true, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for Queueing {
    fn drop(&mut self) {
        IS_QUEUED.store(false, Ordering::Relaxed);
    }
}

/// How many lines this process has dropped.
pub fn dropped_lines() -> u64 {
    DROPPED.load(Ordering::Relaxed)
}

/// Logs how many lines have been dropped since it last did, once the reader has caught up.
pub fn report_dropped_lines() {
    let dropped = dropped_lines();
    if dropped > REPORTED.load(Ordering::Relaxed) && outlets().log.backlog() < LOG_BACKLOG_BYTES / 2 {
        let lines = dropped.saturating_sub(REPORTED.swap(dropped, Ordering::Relaxed));
        tracing::warn!(lines, "log lines were dropped, because standard error was not read");
    }
}

/// The subscriber gives it each line in one call.
struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if IS_QUEUED.load(Ordering::Relaxed) {
            queue(line);
        } else {
            io::stderr().write_all(line)?;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn queue(line: &[u8]) {
    let log = &outlets().log;
    if log.backlog() < LOG_BACKLOG_BYTES {
        log.push_and_wait(line, LINE_PATIENCE);
    } else {
        DROPPED.fetch_add(1, Ordering::Relaxed);
    }
}

/// Rust reports a panic straight to standard error, and would block there for good if nobody reads it.
fn guard_panic_reports() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if IS_QUEUED.load(Ordering::Relaxed) && !log_drains() {
            queue(format!("{panic}\n").as_bytes());
        } else {
            report(panic);
        }
    }));
}

fn log_drains() -> bool {
    let began = std::time::Instant::now();
    while let Some(since) = outlets().log.stuck_since() {
        if since.min(began).elapsed() >= PANIC_PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}
