//! The rows that show and edit a game's values, in one or several components of one type.
//!
//! The rows follow the type's description. Where there is none, as for an unknown key, they follow the JSON itself.
//! `structure` walks down through structs and options, `lists` through lists, and `leaves` and `references` hold the
//! controls. `line` draws what every row has: its label, tooltip, menu and error.
//!
//! The form changes nothing. It hands each [`Request`] to its owner: the inspector, or the dialog that sets a default.

mod leaves;
mod line;
mod lists;
mod override_mark;
mod references;
mod structure;

use egui::{Id, Ui};
use jarvig_core::EntityUuid;
use jarvig_core::internal::game_types::{TypeSpec, ValueType};
use jarvig_core::internal::json::Json;

pub use self::line::reset_to;
pub use self::override_mark::{mark_override, override_items};
use crate::state::{EditorState, NewValue, Step, ValuePlace};

pub enum Request<'a> {
    Change {
        label: String,
        place: &'a ValuePlace,
        dragged: bool,
        new: NewValue<'a>,
    },
    /// Takes the eyedropper for this field, or puts it away.
    Eyedropper {
        label: &'a str,
        place: &'a ValuePlace,
    },
    GoTo(EntityUuid),
}

pub struct ValueForm<'a> {
    pub state: &'a EditorState,
    pub type_name: &'a str,
    pub spec: Option<&'a TypeSpec>,
    /// Whether the values are all that a change will reach. If not, they show as mixed.
    pub complete: bool,
    /// A type's default belongs to no level, so it cannot refer to an entity.
    pub is_in_level: bool,
    pub send: &'a mut dyn FnMut(Request),
}

#[derive(Clone)]
struct Row<'a> {
    label: String,
    /// The label after those of the rows above it, such as "Loot 0 Count". It names the controls and the undo step.
    name: String,
    place: ValuePlace,
    /// The row above, and the way from there. The whole component has none.
    parent: Option<(&'a Row<'a>, Step)>,
    /// `None` where nothing describes the value.
    value_type: Option<ValueType<'a>>,
    /// The value in each component, starting with the primary one. It is never empty.
    values: Vec<&'a Json>,
}

impl<'a> Row<'a> {
    fn child(&'a self, step: Step, label: String, value_type: Option<ValueType<'a>>, values: Vec<&'a Json>) -> Self {
        let name = if self.name.is_empty() { label.clone() } else { format!("{} {label}", self.name) };
        let place = self.place.inside(step.clone(), value_type.is_some());
        Self { label, name, place, parent: Some((self, step)), value_type, values }
    }
}

impl ValueForm<'_> {
    /// `values` are the components' objects, the primary one first. If there is a type, it must have completed them.
    pub fn show(&mut self, ui: &mut Ui, values: &[&Json]) {
        let value_type = self.spec.map(TypeSpec::value_type);
        let place = ValuePlace::default();
        let whole =
            Row { label: String::new(), name: String::new(), place, parent: None, value_type, values: values.to_vec() };
        self.members(ui, &whole);
    }

    fn change(&mut self, row: &Row, dragged: bool, new: NewValue) {
        (self.send)(Request::Change { label: format!("Set {}", row.name), place: &row.place, dragged, new });
    }

    fn set(&mut self, row: &Row, value: Json) {
        self.change(row, false, &|_| Some(value.clone()));
    }

    /// Whether the components differ in what `part` takes from their values.
    fn differs<'j, T: PartialEq>(&self, row: &Row<'j>, part: impl Fn(&'j Json) -> T) -> bool {
        let first = part(row.values[0]);
        !self.complete || row.values[1..].iter().any(|value| part(value) != first)
    }

    /// The id of what a row remembers, such as being folded. It is the same for every entity.
    fn memory_id(&self, row: &Row, what: &str) -> Id {
        Id::new((self.type_name, row.place.path(), what))
    }
}
