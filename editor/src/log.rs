//! The messages of the editor, the renderer and the game, collected for the Log panel.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard};

use jarvig_core::EntityUuid;
use jarvig_core::internal::task::lock;
use jarvig_core::internal::text::printable;
use tracing::Level;

const MAX_ENTRIES: usize = 5000;
/// The `tracing` target with which [`Log::add`] forwards an entry to the terminal. The layer skips these events,
/// because they are in the log already.
const ECHO_TARGET: &str = "jarvig_editor::echo";

#[derive(Clone, Debug)]
pub struct LogEntry {
    pub level: Level,
    pub text: String,
    pub entity: Option<EntityUuid>,
    /// How many times in a row this text was logged.
    pub repeats: usize,
}

impl LogEntry {
    pub fn new(level: Level, text: impl Into<String>) -> Self {
        Self { level, text: text.into(), entity: None, repeats: 1 }
    }
}

/// The most recent messages. Clones share them. It is also a `tracing` layer, which collects events from every thread.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<VecDeque<LogEntry>>>);

impl Log {
    /// Adds an entry, and also sends it to `tracing`.
    pub fn add(&self, entry: LogEntry) {
        let text = entry.text.lines().map(printable).collect::<Vec<_>>().join("\n");
        match entry.level {
            Level::ERROR => tracing::error!(target: ECHO_TARGET, "{text}"),
            Level::WARN => tracing::warn!(target: ECHO_TARGET, "{text}"),
            _ => tracing::info!(target: ECHO_TARGET, "{text}"),
        }
        self.push(entry);
    }

    fn push(&self, entry: LogEntry) {
        let mut entries = self.entries();
        match entries.back_mut() {
            Some(last) if last.text == entry.text => last.repeats += 1,
            _ => entries.push_back(entry),
        }
        if entries.len() > MAX_ENTRIES {
            entries.pop_front();
        }
    }

    pub fn entries(&self) -> MutexGuard<'_, VecDeque<LogEntry>> {
        lock(&self.0)
    }
}

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Log {
    fn on_event(&self, event: &tracing::Event, _: tracing_subscriber::layer::Context<S>) {
        if event.metadata().target() != ECHO_TARGET {
            let mut text = String::new();
            event.record(&mut |field: &tracing::field::Field, value: &dyn std::fmt::Debug| {
                match field.name() {
                    "message" => write!(text, "{value:?}").ok(),
                    name => write!(text, " {name}={value:?}").ok(),
                };
            });
            self.push(LogEntry::new(*event.metadata().level(), text));
        }
    }
}
