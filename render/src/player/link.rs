//! A client with a thread that keeps its connection alive while the window's thread is busy.

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use jarvig_core::internal::network::{Client, WallClock};
use jarvig_core::internal::task::{Task, TaskError, lock};

/// The thread steps in once a frame has taken this long.
const LONG_FRAME: Duration = Duration::from_millis(50);
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_millis(25);

pub(super) struct Link {
    shared: Arc<Shared>,
    /// It ends once the link is dropped.
    keeper: Option<Task<()>>,
}

struct Shared {
    client: Mutex<Client>,
    clock: WallClock,
    last_used: Mutex<Instant>,
}

impl Link {
    pub fn new(client: Client, clock: WallClock) -> Self {
        let shared = Arc::new(Shared { client: Mutex::new(client), clock, last_used: Mutex::new(Instant::now()) });
        let weak = Arc::downgrade(&shared);
        Self { shared, keeper: Some(Task::spawn("keeping the connection alive", move || keep_alive(&weak))) }
    }

    pub fn client(&self) -> MutexGuard<'_, Client> {
        *lock(&self.shared.last_used) = Instant::now();
        lock(&self.shared.client)
    }

    /// Call it while holding the [`client`](Self::client), so that the time never goes back between the two threads.
    pub fn now(&self) -> Duration {
        self.shared.clock.now()
    }

    /// Why the thread has ended, once.
    pub fn take_error(&mut self) -> Option<TaskError> {
        Task::take_finished(&mut self.keeper)?.err()
    }
}

fn keep_alive(shared: &Weak<Shared>) {
    while let Some(shared) = shared.upgrade() {
        if lock(&shared.last_used).elapsed() >= LONG_FRAME {
            let mut client = lock(&shared.client);
            client.keep_alive(shared.clock.now());
        }
        drop(shared);
        std::thread::sleep(KEEP_ALIVE_INTERVAL);
    }
}
