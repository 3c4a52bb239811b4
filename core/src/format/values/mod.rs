//! The values in a game's components, whose types the engine learns of only at run time.
//!
//! A [`FieldSpec`] describes one field. It comes from a derive or from the project's types file, and a [`ValueType`]
//! walks down through it. A value has two forms. As [`Json`](super::json::Json) it is what a file holds, and needs no
//! description to be kept. As a Rust type it implements [`GameValue`], and is seen through [`ValueRef`] and
//! [`ValueMut`].
//!
//! `convert` turns one form into the other, `check` validates either, `defaults` fills in what a file leaves out, `size`
//! bounds that, `path` finds one part of the JSON, and `set` changes it. `link` is the reference to an entity, which
//! can be found in either form with no description.

mod asset_path;
mod check;
mod convert;
mod defaults;
mod leaf;
mod link;
mod path;
mod reflect;
mod set;
mod size;
mod spec;
mod standard;
mod value_type;

pub use asset_path::AssetPath;
pub use check::ValueReport;
pub use leaf::Leaf;
pub use link::{EntityLink, Remap, change_link_texts, for_each_link, remap_json_links, remap_links, respell_links};
pub use path::{json_at, set_json_at};
pub use reflect::{Choose, GameValue, Parts, ValueMut, ValueRef, depth_around};
pub use size::check_default_size;
pub use spec::{ChoiceSpec, Container, FieldSpec, report_repeat};
pub use value_type::{Shape, ValueType};
