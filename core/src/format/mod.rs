//! The building blocks of every file format. This layer knows nothing of levels, and does no I/O.
//!
//! - [`json`] parses and writes JSON text, one token at a time.
//! - [`fields`] is reflection. It describes a struct's fields once, and reads, writes and validates any such struct.
//! - [`values`] does the same for a game's own types, which the engine learns of only at run time.
//! - [`envelope`] handles what all documents share: the size limit, the encoding, the schema name and the version.
//! - [`problem`] holds errors and warnings with their source positions, and [`text`] makes users' text safe to show in
//!   them.
//! - [`entity_uuid`], [`samples`] and [`paint`] are value types that fields can have. [`paged`] is the copy-on-write
//!   array behind terrain samples and scenes. [`relative_path`] keeps the paths in files inside their project.

pub mod binary;
mod damage;
pub mod entity_uuid;
pub mod envelope;
pub mod fields;
pub mod json;
pub mod paged;
pub mod paint;
pub mod problem;
pub mod relative_path;
pub mod samples;
pub mod text;
pub mod values;
