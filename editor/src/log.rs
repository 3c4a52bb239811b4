//! The messages of the editor, the renderer and the game, collected for the Log panel.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jarvig_core::EntityUuid;
use jarvig_core::internal::text::printable;
use tracing::Level;

const MOST_ENTRIES: usize = 5000;
/// Marks the events that [`Log::add`] passes on to the terminal, which are in the log already.
const ECHO: &str = "jarvig_editor::echo";

#[derive(Clone, Debug)]
pub struct Entry {
    pub level: Level,
    pub text: String,
    pub entity: Option<EntityUuid>,
    /// How many times in a row this text was logged.
    pub repeats: usize,
}

impl Entry {
    pub fn new(level: Level, text: impl Into<String>) -> Self {
        Self { level, text: text.into(), entity: None, repeats: 1 }
    }
}

/// Clones share the entries. As a `tracing` layer it collects from every thread.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<VecDeque<Entry>>>);

impl Log {
    pub fn add(&self, entry: Entry) {
        let text = entry.text.lines().map(printable).collect::<Vec<_>>().join("\n");
        match entry.level {
            Level::ERROR => tracing::error!(target: ECHO, "{text}"),
            Level::WARN => tracing::warn!(target: ECHO, "{text}"),
            _ => tracing::info!(target: ECHO, "{text}"),
        }
        self.keep(entry);
    }

    fn keep(&self, entry: Entry) {
        let mut entries = self.entries();
        match entries.back_mut() {
            Some(last) if last.text == entry.text => last.repeats += 1,
            _ => entries.push_back(entry),
        }
        if entries.len() > MOST_ENTRIES {
            entries.pop_front();
        }
    }

    pub fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Log {
    fn on_event(&self, event: &tracing::Event, _: tracing_subscriber::layer::Context<S>) {
        if event.metadata().target() != ECHO {
            let mut text = String::new();
            event.record(&mut |field: &tracing::field::Field, value: &dyn std::fmt::Debug| {
                match field.name() {
                    "message" => write!(text, "{value:?}").ok(),
                    name => write!(text, " {name}={value:?}").ok(),
                };
            });
            self.keep(Entry::new(*event.metadata().level(), text));
        }
    }
}
