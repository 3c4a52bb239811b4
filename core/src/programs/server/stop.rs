//! Who has told the server to stop, and how much time that leaves it. It reads no clock.

use std::time::{Duration, Instant};

/// How long the main thread has to end by itself, after a signal or `quit`.
const GRACE: Duration = Duration::from_millis(600);
/// How long after a signal the server waits for its readers and for Agones.
const LAST_CALL: Duration = Duration::from_millis(800);
/// The least time that they get, however late the server comes to them.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// The same, after a second signal.
const HURRIED_WORDS: Duration = Duration::from_millis(50);
/// `timeout` and other wrappers pass a signal on that the whole process group also gets. That is still one signal.
const ECHO: Duration = Duration::from_millis(50);

/// The reason that the console's `quit` gives.
pub const QUIT: &str = "quit";

#[derive(Clone, Copy, Debug, Default)]
pub struct Stop {
    reason: Option<&'static str>,
    quit: Option<Instant>,
    signal: Option<Instant>,
    second_signal: Option<Instant>,
}

impl Stop {
    /// Asks the server to end in its own time.
    pub fn ask(&mut self, reason: &'static str) {
        self.reason.get_or_insert(reason);
    }

    pub fn quit(&mut self, now: Instant) {
        self.ask(QUIT);
        self.quit.get_or_insert(now);
    }

    /// The work that `quit` would have cut short is over, so the ending can take its time.
    pub fn lift_quit_deadline(&mut self) {
        self.quit = None;
    }

    pub fn is_signalled(&self) -> bool {
        self.signal.is_some()
    }

    pub fn signal(&mut self, now: Instant) {
        self.ask("signal");
        if now >= *self.signal.get_or_insert(now) + ECHO {
            self.second_signal.get_or_insert(now);
        }
    }

    /// The first reason that was given.
    pub fn reason(&self) -> Option<&'static str> {
        self.reason
    }

    /// When the process ends without its main thread.
    pub fn deadline(&self) -> Option<Instant> {
        [self.quit, self.signal].into_iter().flatten().map(|asked| asked + GRACE).chain(self.second_signal).min()
    }

    /// When a wait for others that began at `began` must end. Only a signal cuts a reader off who is reading.
    pub fn last_call(&self, began: Instant) -> Option<Instant> {
        let first = self.signal.map(|signal| (signal + LAST_CALL).max(began + LAST_WORDS));
        first.into_iter().chain(self.second_signal.map(|signal| signal.max(began) + HURRIED_WORDS)).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_leaves_under_a_second_and_a_second_one_leaves_no_grace() {
        let origin = Instant::now();
        let at = |ms| origin + Duration::from_millis(ms);
        let mut stop = Stop::default();
        stop.ask("empty");
        assert_eq!((stop.deadline(), stop.last_call(at(0))), (None, None));
        stop.signal(at(0));
        stop.signal(at(1));
        assert_eq!((stop.deadline(), stop.last_call(at(600))), (Some(at(600)), Some(at(800))));
        stop.signal(at(200));
        assert_eq!((stop.deadline(), stop.last_call(at(200))), (Some(at(200)), Some(at(250))));
        assert_eq!(stop.reason(), Some("empty"));
    }

    #[test]
    fn quit_hurries_the_game_and_not_the_reader() {
        let now = Instant::now();
        let mut stop = Stop::default();
        stop.quit(now);
        assert_eq!((stop.deadline(), stop.last_call(now)), (Some(now + GRACE), None));
        stop.lift_quit_deadline();
        assert_eq!((stop.deadline(), stop.reason()), (None, Some(QUIT)));
    }
}
