//! Many tasks on a bounded number of threads.
//!
//! These are plain threads and not rayon's. A task may use rayon itself, and may wait for another task that loads the
//! same file. On a work-stealing thread it could end up waiting for itself.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use foldhash::HashMap;

use super::{TaskResult, core_count, job, lock, spawn_then};

type Job = Box<dyn FnOnce() + Send>;

/// A queue of jobs, served in order. A thread starts when there is work for it, and ends when there is none.
///
/// Clones share the queue and the limit.
#[derive(Clone)]
pub struct Pool {
    activity: &'static str,
    most_threads: usize,
    queue: Arc<Mutex<Queue>>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Job>,
    threads: usize,
}

impl Pool {
    /// A pool with a thread for each core, up to `most_threads`. `activity` names its work, as for a [`super::Task`].
    pub fn new(activity: &'static str, most_threads: usize) -> Self {
        Self { activity, most_threads: most_threads.clamp(1, core_count()), queue: Arc::default() }
    }

    fn push(&self, job: Job) {
        let mut queue = lock(&self.queue);
        queue.waiting.push_back(job);
        if queue.threads == self.most_threads {
            return;
        }
        queue.threads += 1;
        drop(queue);

        let serving = self.clone();
        let ending = self.clone();
        spawn_then(self.activity, move || serving.serve(), move |ended| ended.unwrap_or_else(|_| ending.lose_thread()));
    }

    fn serve(&self) {
        while let Some(job) = self.next_or_retire() {
            job();
        }
    }

    fn next_or_retire(&self) -> Option<Job> {
        let mut queue = lock(&self.queue);
        let next = queue.waiting.pop_front();
        if next.is_none() {
            queue.threads -= 1;
        }
        next
    }

    /// If that was the last thread, nothing would run the waiting jobs. Dropping them delivers their errors.
    fn lose_thread(&self) {
        let mut queue = lock(&self.queue);
        queue.threads -= 1;
        let stranded = if queue.threads == 0 { std::mem::take(&mut queue.waiting) } else { VecDeque::new() };
        drop(queue);
        drop(stranded);
    }
}

/// Tasks on a [`Pool`], each under a key. Results come in the order that they finish.
///
/// A cancelled task is skipped if it has not begun, and its result is dropped if it has. Dropping the set cancels all.
pub struct TaskSet<K, T> {
    pool: Pool,
    /// A job holds its token weakly, so removing the token cancels it.
    wanted: HashMap<K, Arc<()>>,
    sender: Sender<Finished<K, T>>,
    receiver: Receiver<Finished<K, T>>,
}

struct Finished<K, T> {
    key: K,
    token: Weak<()>,
    result: TaskResult<T>,
}

impl<K: Clone + Eq + Hash + Send + 'static, T: Send + 'static> TaskSet<K, T> {
    /// An empty set whose tasks run on `pool`.
    pub fn new(pool: Pool) -> Self {
        let (sender, receiver) = channel();
        Self { pool, wanted: HashMap::default(), sender, receiver }
    }

    /// Queues `work`, and cancels any earlier task with this key.
    pub fn spawn(&mut self, key: K, work: impl FnOnce() -> T + Send + 'static) {
        let wanted = Arc::new(());
        let token = Arc::downgrade(&wanted);
        self.wanted.insert(key.clone(), wanted);

        let sender = self.sender.clone();
        let reply_token = token.clone();
        let job = job(self.pool.activity, work, move |result| {
            if reply_token.strong_count() > 0 {
                // This fails only if the set has just been dropped.
                sender.send(Finished { key, token: reply_token, result }).ok();
            }
        });
        self.pool.push(Box::new(move || {
            if token.strong_count() > 0 {
                job();
            }
        }));
    }

    /// Cancels the task with this key, if there is one.
    pub fn cancel(&mut self, key: &K) {
        self.wanted.remove(key);
    }

    /// How many threads its pool is running.
    pub fn thread_count(&self) -> usize {
        lock(&self.pool.queue).threads
    }

    /// Whether no result is still to be taken.
    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty()
    }

    /// The next result that is ready. It never blocks.
    pub fn try_next(&mut self) -> Option<(K, TaskResult<T>)> {
        self.next_from(|receiver| receiver.try_recv().ok())
    }

    /// Blocks for the next result, until `deadline` if there is one. An empty set returns `None` at once.
    pub fn wait_next(&mut self, deadline: Option<Instant>) -> Option<(K, TaskResult<T>)> {
        if self.is_empty() {
            return self.try_next();
        }
        self.next_from(|receiver| match deadline {
            Some(deadline) => receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
            None => receiver.recv().ok(),
        })
    }

    fn next_from(
        &mut self,
        receive: impl Fn(&Receiver<Finished<K, T>>) -> Option<Finished<K, T>>,
    ) -> Option<(K, TaskResult<T>)> {
        loop {
            let Finished { key, token, result } = receive(&self.receiver)?;
            if token.strong_count() > 0 {
                self.wanted.remove(&key);
                return Some((key, result));
            }
        }
    }
}
