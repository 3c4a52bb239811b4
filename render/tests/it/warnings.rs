//! Listening to the renderer's warnings.

use std::cell::RefCell;
use std::io::{self, Write};
use std::sync::Once;

thread_local!(static HEARD: RefCell<Vec<u8>> = RefCell::default());

struct Listener;

impl Write for Listener {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        HEARD.with_borrow_mut(|heard| heard.write(text))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The warnings that `action` gives on this thread, one to a line.
pub fn warnings_of(action: impl FnOnce()) -> Vec<String> {
    static LISTENING: Once = Once::new();
    LISTENING
        .call_once(|| tracing_subscriber::fmt().with_writer(|| Listener).with_max_level(tracing::Level::WARN).init());
    HEARD.take();
    action();
    String::from_utf8(HEARD.take()).unwrap().lines().map(str::to_owned).collect()
}
