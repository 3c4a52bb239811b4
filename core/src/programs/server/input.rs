//! Console lines and signals, in one inbox that the server can sleep on.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use super::console::{self, Command};
use super::outlet::outlets;
use super::stop::{QUIT, Stop};
use super::vitals::{Activity, Vitals};
use crate::limits::ANSWER_BACKLOG_BYTES;
use crate::programs::signals::on_stop_signal;
use crate::task::{lock, spawn_then};

/// A flood of lines waits in the pipe, not in our memory.
const QUEUE: usize = 16;
/// A `quit` that comes this long into a piece of work is meant to end it. One that a script sent with it is not.
const IMPATIENCE: Duration = Duration::from_millis(250);

pub(super) type Line = Result<Command, String>;

struct Mail {
    lines: VecDeque<Line>,
    /// Those of the server whose turn it is.
    vitals: Option<Arc<Vitals>>,
    /// A signal came while it was no server's turn.
    missed_signal: bool,
}

static MAIL: Mutex<Mail> = Mutex::new(Mail { lines: VecDeque::new(), vitals: None, missed_signal: false });
static CHANGED: Condvar = Condvar::new();

/// A process has one standard input and one set of signal handlers, so its servers take turns with them.
pub(super) struct Inbox {
    vitals: Arc<Vitals>,
    has_taken_quit: Cell<bool>,
    _turn: MutexGuard<'static, ()>,
}

impl Inbox {
    /// Waits for this server's turn. Call it before starting any thread.
    pub fn open(vitals: Arc<Vitals>) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        static LISTENING: Once = Once::new();
        let turn = lock(&TURN);
        vitals.enter(Activity::Loading);
        let mut mail = lock(&MAIL);
        mail.vitals = Some(vitals.clone());
        if std::mem::take(&mut mail.missed_signal) {
            vitals.alert(|state| state.stop.signal(Instant::now()));
        }
        vitals.lock().is_quit_waiting = mail.lines.contains(&Ok(Command::Quit));
        drop(mail);
        LISTENING.call_once(listen);
        Self { vitals, has_taken_quit: Cell::new(false), _turn: turn }
    }

    /// Sleeps until there is a line, the server is told to stop, or `wait` has passed.
    pub fn next_line(&self, wait: Option<Duration>) -> Option<Line> {
        let must_stop = || self.vitals.lock().stop.reason().is_some();
        let is_quiet = |mail: &mut Mail| mail.lines.is_empty() && !must_stop();
        let mut mail = match wait {
            Some(wait) => {
                CHANGED.wait_timeout_while(lock(&MAIL), wait, is_quiet).unwrap_or_else(PoisonError::into_inner).0
            }
            None => CHANGED.wait_while(lock(&MAIL), is_quiet).unwrap_or_else(PoisonError::into_inner),
        };
        let line = mail.lines.pop_front_if(|_| !must_stop())?;
        if line == Ok(Command::Quit) {
            self.has_taken_quit.set(true);
        }
        CHANGED.notify_all();
        Some(line)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        let mut mail = lock(&MAIL);
        mail.vitals = None;
        // A `quit` that was obeyed out of its turn, and the lines before it, are not for the next server.
        if self.vitals.lock().stop.reason() == Some(QUIT) && !self.has_taken_quit.get() {
            while mail.lines.pop_front().is_some_and(|line| line != Ok(Command::Quit)) {}
            CHANGED.notify_all();
        }
    }
}

/// Tells a server to stop, from any thread, and wakes it.
pub(super) fn request_stop(vitals: &Vitals, request: impl FnOnce(&mut Stop)) {
    // Held, so that the request cannot fall between the server's look and its sleep.
    let _mail = lock(&MAIL);
    vitals.alert(|state| request(&mut state.stop));
    CHANGED.notify_all();
}

fn listen() {
    on_stop_signal(deliver_signal);
    let read_console = || console::commands(std::io::stdin().lock()).for_each(deliver_line);
    spawn_then("reading the console", read_console, |ended| match ended {
        Ok(()) => tracing::debug!("the console's input has ended"),
        Err(error) => tracing::error!("{error}; the server runs on without its console"),
    });
}

fn deliver_signal() {
    let mut mail = lock(&MAIL);
    match &mail.vitals {
        Some(vitals) => vitals.alert(|state| state.stop.signal(Instant::now())),
        None => mail.missed_signal = true,
    }
    CHANGED.notify_all();
}

fn deliver_line(line: Line) {
    let is_quit = line == Ok(Command::Quit);
    if !is_quit {
        // While too many answers are unread, it is the console that waits, and not the game.
        outlets().answers.wait_for_room(ANSWER_BACKLOG_BYTES);
    }
    let mail = CHANGED.wait_while(lock(&MAIL), |mail| !is_quit && mail.lines.len() >= QUEUE);
    let mut mail = mail.unwrap_or_else(PoisonError::into_inner);
    if is_quit && mail.lines.len() >= QUEUE && mail.lines.back() == Some(&line) {
        return;
    }
    if let Some(vitals) = mail.vitals.as_ref().filter(|_| is_quit) {
        vitals.alert(|state| {
            let is_busy = !matches!(state.activity, Activity::Waiting | Activity::Ending | Activity::Lingering);
            if is_busy && state.since.elapsed() >= IMPATIENCE && mail.lines.is_empty() {
                state.stop.quit(Instant::now());
            } else {
                state.is_quit_waiting = true;
            }
        });
    }
    mail.lines.push_back(line);
    CHANGED.notify_all();
}
