//! The `tracing` targets of this crate, and a way for unit tests to read what is logged.

/// The target of warnings about missing files. Opening a level reports those files too, so a host may filter it out.
pub(crate) const MISSING_FILE: &str = "jarvig_render::missing_file";

/// The errors that `action` logs on this thread.
#[cfg(test)]
pub(crate) fn logged_errors(action: impl FnOnce()) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let log = tracing_subscriber::fmt().with_writer(file.reopen().unwrap()).with_max_level(tracing::Level::ERROR);
    tracing::subscriber::with_default(log.finish(), action);
    std::fs::read_to_string(file.path()).unwrap().lines().map(str::to_owned).collect()
}
