//! Reading and changing a game's Rust value without knowing its type.

use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{EntityLink, FieldSpec, Leaf};
use crate::limits;

/// A type that a field of a [`GameComponent`](crate::GameComponent) can have.
///
/// | Kind | Types |
/// |---|---|
/// | Flag, text | `bool`, `String` |
/// | Number | `f32`, `f64`, `i8` to `i64`, `u8` to `u64` |
/// | Vector, colour | glam's `Vec2` to `Vec4` and `DVec2` to `DVec4`; arrays of 2 to 4 `f32` or `f64` |
/// | Rotation | `Quat`, `DQuat` |
/// | Reference | [`EntityLink`], [`AssetPath`](crate::AssetPath) |
/// | Container | `Option<T>`, `Vec<T>` |
/// | Your own | a struct with named fields, or an enum of names, with `#[derive(GameValue)]` |
///
/// Only the derive can implement it. A struct's fields take the same attributes as a component's, and a variant that
/// was renamed takes `#[jarvig(alias = "OldName")]`.
///
/// ```
/// use jarvig_core::GameValue;
///
/// #[derive(Clone, Default, PartialEq, GameValue)]
/// enum Metal {
///     #[default]
///     Copper,
///     /// Worth ten of copper.
///     Gold,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a game component",
    label = "a level cannot hold this",
    note = "for a struct or an enum of your own, add `#[derive(Clone, Default, PartialEq, GameValue)]`",
    note = "refer to an entity with `EntityLink` and to a file with `AssetPath`; use `u32` for `usize`, and a `Vec` of \
            structs for a map or a tuple"
)]
pub trait GameValue: Clone + Default + PartialEq + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    #[doc(hidden)]
    const LEAF: Leaf;
    /// How many structs, lists and options are nested here. A type that contains itself has none, and does not compile.
    #[doc(hidden)]
    const DEPTH: u32 = 0;
    #[doc(hidden)]
    const CAN_BE_NULL: bool = false;

    /// Adds the containers, choices or fields.
    #[doc(hidden)]
    fn describe(_spec: &mut FieldSpec) {}
    #[doc(hidden)]
    fn view(&self) -> ValueRef<'_>;
    #[doc(hidden)]
    fn view_mut(&mut self) -> ValueMut<'_>;
}

/// The depth of a struct, list or option around values of these depths.
pub const fn depth_around(depths: &[u32]) -> u32 {
    let mut deepest = 0;
    let mut index = 0;
    while index < depths.len() {
        if depths[index] > deepest {
            deepest = depths[index];
        }
        index += 1;
    }
    assert!(deepest < limits::TYPE_DEPTH, "this is nested deeper than `limits::TYPE_DEPTH`; split it into components");
    deepest + 1
}

/// A [`GameValue`] with its type erased.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum ValueRef<'a> {
    Flag(bool),
    Integer(i128),
    F32(f32),
    F64(f64),
    F32s(&'a [f32]),
    F64s(&'a [f64]),
    Text(&'a str),
    /// An index into the description's choices.
    Choice(usize),
    Entity(EntityLink),
    /// It has one part, or none.
    Option(&'a dyn Parts),
    List(&'a dyn Parts),
    Struct(&'a dyn Parts),
}

/// It looks at every part, which a game's own `PartialEq` need not do.
impl PartialEq for ValueRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Flag(ours), Self::Flag(theirs)) => ours == theirs,
            (Self::Integer(ours), Self::Integer(theirs)) => ours == theirs,
            (Self::F32(ours), Self::F32(theirs)) => ours == theirs,
            (Self::F64(ours), Self::F64(theirs)) => ours == theirs,
            (Self::F32s(ours), Self::F32s(theirs)) => ours == theirs,
            (Self::F64s(ours), Self::F64s(theirs)) => ours == theirs,
            (Self::Text(ours), Self::Text(theirs)) => ours == theirs,
            (Self::Choice(ours), Self::Choice(theirs)) => ours == theirs,
            (Self::Entity(ours), Self::Entity(theirs)) => ours == theirs,
            (Self::Option(ours), Self::Option(theirs))
            | (Self::List(ours), Self::List(theirs))
            | (Self::Struct(ours), Self::Struct(theirs)) => {
                ours.count() == theirs.count() && (0..ours.count()).all(|index| ours.part(index) == theirs.part(index))
            }
            _ => false,
        }
    }
}

/// A [`GameValue`] to change, with its type erased.
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum ValueMut<'a> {
    Flag(&'a mut bool),
    Integer(&'a mut dyn Integer),
    F32(&'a mut f32),
    F64(&'a mut f64),
    F32s(&'a mut [f32]),
    F64s(&'a mut [f64]),
    Text(&'a mut String),
    Choice(&'a mut dyn Choose),
    Entity(&'a mut EntityLink),
    Option(&'a mut dyn Resize),
    List(&'a mut dyn Resize),
    Struct(&'a mut dyn Parts),
}

/// A struct's fields, or the items of a list or an option.
pub trait Parts {
    /// How many there are.
    fn count(&self) -> usize;
    /// The one at an index below the count.
    fn part(&self, index: usize) -> ValueRef<'_>;
    /// The one at an index below the count, to change.
    fn part_mut(&mut self, index: usize) -> ValueMut<'_>;
}

/// A list or an option.
pub trait Resize: Parts {
    /// Drops the last items, or adds default ones.
    fn resize(&mut self, count: usize);
}

/// An enum of names.
pub trait Choose {
    /// Becomes the variant at this index.
    fn choose(&mut self, index: usize);
}

/// A whole number of any size.
pub trait Integer {
    /// The value must be within the type's bounds.
    fn set(&mut self, value: i128);
}
