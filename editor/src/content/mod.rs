//! The content browser.

use std::path::PathBuf;

use jarvig_core::uuid::Uuid;

/// Something in the project. It is also the payload of a drag out of the browser.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ContentItem {
    Level(PathBuf),
    /// By its id in the catalog.
    Model(Uuid),
    TextureSet(String),
}
