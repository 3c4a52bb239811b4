//! The `tracing` targets of this crate.

/// The target of warnings about missing files. Opening a level reports those files too, so a host may filter it out.
pub(crate) const MISSING_FILE: &str = "jarvig_render::missing_file";
