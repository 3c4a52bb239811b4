//! The components that games define.
//!
//! A programmer derives [`GameComponent`] for a struct. The derive registers the type, so every program knows the types
//! that were compiled into it. [`ComponentTypes`] holds their descriptions, and those of a project's types file.
//!
//! A [`GameData`] is one such component as a value. A level keeps it as JSON, and so needs no description. A runtime
//! world reads it once, into a dense column of the Rust type: see [`GameColumns`].

mod columns;
mod data;
mod derived;
mod type_spec;
mod types;

pub(crate) use columns::GameColumns;
pub use data::GameData;
pub use derived::{GameComponent, Registered, Registration};
pub use type_spec::TypeSpec;
pub use types::ComponentTypes;
pub(crate) use types::TypesFile;
