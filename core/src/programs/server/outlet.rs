//! Standard output and standard error, each written by a thread of its own, so that no reader can hold up a step.

use std::io::{self, ErrorKind, Write};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::task::{lock, spawn_then};

/// A pipe takes this much whole, so another writer's lines do not land inside ours.
const CHUNK_BYTES: usize = 4096;
/// How many times its patience an outlet spends on waiting in one second, however slow its reader is.
const WAITS_A_SECOND: u32 = 5;

/// Where the server's output goes.
pub struct Outlets {
    /// Standard output.
    pub answers: Arc<Outlet>,
    /// Standard error.
    pub log: Arc<Outlet>,
}

/// The process's outlets. The first call starts their threads.
pub fn outlets() -> &'static Outlets {
    static OUTLETS: LazyLock<Outlets> = LazyLock::new(|| {
        let answers = Outlet::open("writing answers", io::stdout());
        // On a terminal, or with `2>&1`, one queue keeps the lines whole and in order.
        let log = if streams_are_one_file() { answers.clone() } else { Outlet::open("writing the log", io::stderr()) };
        Outlets { answers, log }
    });
    &OUTLETS
}

#[cfg(unix)]
fn streams_are_one_file() -> bool {
    use nix::sys::stat::fstat;
    matches!((fstat(io::stdout()), fstat(io::stderr())), (Ok(a), Ok(b)) if (a.st_dev, a.st_ino) == (b.st_dev, b.st_ino))
}

#[cfg(not(unix))]
fn streams_are_one_file() -> bool {
    use std::io::IsTerminal;
    io::stdout().is_terminal() && io::stderr().is_terminal()
}

/// A queue of bytes in front of a stream. Those who add to it keep it bounded, each in its own way.
pub struct Outlet {
    queue: Mutex<Queue>,
    filled: Condvar,
    drained: Condvar,
}

struct Queue {
    waiting: Vec<u8>,
    /// What is waiting, and what the writer has taken and not yet written.
    backlog: usize,
    /// When the reader last took something, or had nothing to take.
    moved_at: Instant,
    has_writer: bool,
    /// How long those who added lines have waited for them, since `counted_from`.
    waited: Duration,
    counted_from: Instant,
}

impl Queue {
    fn new(has_writer: bool) -> Self {
        let now = Instant::now();
        Self { waiting: Vec::new(), backlog: 0, moved_at: now, has_writer, waited: Duration::ZERO, counted_from: now }
    }
}

impl Outlet {
    fn open(activity: &'static str, mut stream: impl Write + Send + 'static) -> Arc<Self> {
        let queue = Queue::new(true);
        let outlet = Arc::new(Self { queue: Mutex::new(queue), filled: Condvar::new(), drained: Condvar::new() });
        let [writer, orphan] = [outlet.clone(), outlet.clone()];
        spawn_then(activity, move || writer.write_forever(&mut stream), move |_| orphan.lose_writer());
        outlet
    }

    /// Queues whole lines. It never blocks.
    pub fn push(&self, lines: &[u8]) {
        let mut queue = lock(&self.queue);
        if !queue.has_writer {
            return;
        }
        if queue.backlog == 0 {
            queue.moved_at = Instant::now();
        }
        queue.waiting.extend_from_slice(lines);
        queue.backlog += lines.len();
        self.filled.notify_one();
    }

    /// As [`push`](Self::push). If the reader has kept up so far, it waits up to `patience` for them to be written.
    pub fn push_and_wait(&self, lines: &[u8], patience: Duration) {
        let has_kept_up = self.backlog() == 0;
        self.push(lines);
        let began = Instant::now();
        let mut queue = lock(&self.queue);
        if queue.counted_from.elapsed() >= Duration::from_secs(1) {
            (queue.waited, queue.counted_from) = (Duration::ZERO, began);
        }
        if has_kept_up && queue.waited < patience * WAITS_A_SECOND {
            let woken = self.drained.wait_timeout_while(queue, patience, |queue| queue.backlog > 0);
            woken.unwrap_or_else(PoisonError::into_inner).0.waited += began.elapsed();
        }
    }

    /// How many bytes have yet to be written.
    pub fn backlog(&self) -> usize {
        lock(&self.queue).backlog
    }

    /// Since when the reader has taken nothing, if there is something to take.
    pub fn stuck_since(&self) -> Option<Instant> {
        let queue = lock(&self.queue);
        (queue.backlog > 0).then_some(queue.moved_at)
    }

    /// Blocks until fewer than `bytes` have yet to be written.
    pub fn wait_for_room(&self, bytes: usize) {
        drop(self.drained.wait_while(lock(&self.queue), |queue| queue.backlog >= bytes));
    }

    fn write_forever(&self, stream: &mut impl Write) {
        loop {
            let queue = self.filled.wait_while(lock(&self.queue), |queue| queue.waiting.is_empty());
            let batch = std::mem::take(&mut queue.unwrap_or_else(PoisonError::into_inner).waiting);
            let mut rest = batch.as_slice();
            while !rest.is_empty() {
                let most = &rest[..rest.len().min(CHUNK_BYTES)];
                let chunk = memchr::memrchr(b'\n', most).map_or(most, |end| &most[..=end]);
                // A closed pipe or a full disk costs these lines, and nothing more.
                let written = patiently(|| stream.write(chunk)).filter(|&bytes| bytes > 0).unwrap_or(chunk.len());
                patiently(|| stream.flush());
                rest = &rest[written..];
                let mut queue = lock(&self.queue);
                queue.backlog -= written;
                queue.moved_at = Instant::now();
                self.drained.notify_all();
            }
        }
    }

    fn lose_writer(&self) {
        *lock(&self.queue) = Queue::new(false);
        self.drained.notify_all();
    }
}

/// Tries again while the stream is only busy: a parent process may have made it non-blocking.
fn patiently<T>(mut write: impl FnMut() -> io::Result<T>) -> Option<T> {
    loop {
        match write() {
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(5)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result.ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Is busy at every other call, and takes seven bytes at the others.
    struct Grudging(Arc<Mutex<Vec<u8>>>, bool);

    impl Write for Grudging {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1 = !self.1;
            if self.1 { Err(ErrorKind::WouldBlock.into()) } else { lock(&self.0).write(&bytes[..bytes.len().min(7)]) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_line_is_waited_for_only_while_the_reader_keeps_up() {
        let written = Arc::new(Mutex::new(Vec::new()));
        let outlet = Outlet::open("testing", Grudging(written.clone(), false));
        let patience = Duration::from_secs(60);
        outlet.push_and_wait(b"last words\n", patience);
        let held = lock(&written);
        assert_eq!(*held, b"last words\n");

        outlet.push_and_wait(b"stuck\n", Duration::from_millis(1));
        let began = Instant::now();
        outlet.push_and_wait(b"behind it\n", patience);
        assert!(began.elapsed() < patience);
    }

    #[test]
    fn a_stream_that_does_not_block_loses_nothing() {
        let written = Arc::new(Mutex::new(Vec::new()));
        let outlet = Outlet::open("testing", Grudging(written.clone(), false));
        let lines = ["first line\n", "\n", "a second line, which is longer\n"];
        for line in lines {
            outlet.push(line.as_bytes());
        }
        outlet.wait_for_room(1);
        assert_eq!((&**lock(&written), outlet.stuck_since()), (lines.concat().as_bytes(), None));
    }
}
