//! What a player does in one step, as a plain value.

use std::collections::BTreeMap;

use glam::DVec2;
use serde::{Deserialize, Serialize};

/// The value of one action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ActionValue {
    /// Down or up, like `Jump`.
    Button(bool),
    /// One number, like `MoveUp`.
    Axis(f64),
    /// Two numbers, like `Move`.
    Vector(DVec2),
}

impl From<bool> for ActionValue {
    fn from(down: bool) -> Self {
        Self::Button(down)
    }
}

impl From<f64> for ActionValue {
    fn from(value: f64) -> Self {
        Self::Axis(value)
    }
}

impl From<DVec2> for ActionValue {
    fn from(value: DVec2) -> Self {
        Self::Vector(value)
    }
}

impl ActionValue {
    /// With finite numbers, and no sign on zero, so that equal values have equal bits.
    fn cleaned(self) -> Self {
        let clean = |number: f64| if number.is_finite() { number + 0.0 } else { 0.0 };
        match self {
            Self::Button(_) => self,
            Self::Axis(value) => Self::Axis(clean(value)),
            Self::Vector(value) => Self::Vector(value.map(clean)),
        }
    }

    pub(crate) fn as_vector(self) -> DVec2 {
        match self {
            Self::Button(down) => DVec2::new(f64::from(u8::from(down)), 0.0),
            Self::Axis(value) => DVec2::new(value, 0.0),
            Self::Vector(value) => value,
        }
    }
}

/// The named actions of one player in one step. An action that was never set is at rest: up, or zero.
///
/// ```
/// use jarvig_core::Input;
/// use jarvig_core::glam::DVec2;
///
/// let input = Input::default().with("Move", DVec2::Y).with("Sprint", true);
/// assert!(input.held("Sprint") && !input.held("Jump"));
/// assert_eq!(input.vector("Move"), DVec2::Y);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, Spelled>", into = "BTreeMap<String, Spelled>")]
pub struct Input {
    /// Only the actions that are not at rest.
    values: BTreeMap<String, ActionValue>,
}

// It holds no NaN.
impl Eq for Input {}

impl Input {
    /// Sets an action. A number that is not finite counts as 0.
    pub fn set(&mut self, action: impl Into<String>, value: impl Into<ActionValue>) {
        let value = value.into().cleaned();
        if value.as_vector() == DVec2::ZERO {
            self.values.remove(&action.into());
        } else {
            self.values.insert(action.into(), value);
        }
    }

    /// Returns the input with an action [set](Self::set).
    #[must_use]
    pub fn with(mut self, action: impl Into<String>, value: impl Into<ActionValue>) -> Self {
        self.set(action, value);
        self
    }

    /// Whether a button is down, or another action is not at rest.
    pub fn held(&self, action: &str) -> bool {
        self.values.contains_key(action)
    }

    /// The value of an axis. A button that is down gives 1, and a vector its x.
    pub fn axis(&self, action: &str) -> f64 {
        self.vector(action).x
    }

    /// The value of a vector. `Move` has x to the right and y forward. `Look` is in radians for this step, with x to
    /// the right and y down.
    pub fn vector(&self, action: &str) -> DVec2 {
        self.values.get(action).map_or(DVec2::ZERO, |value| value.as_vector())
    }

    /// The actions that are not at rest, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, ActionValue)> {
        self.values.iter().map(|(name, &value)| (name.as_str(), value))
    }
}

/// A value as JSON spells it.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "an action's value must be true, false, a number or two numbers")]
enum Spelled {
    Button(bool),
    Axis(f64),
    Vector([f64; 2]),
}

impl From<BTreeMap<String, Spelled>> for Input {
    fn from(values: BTreeMap<String, Spelled>) -> Self {
        values.into_iter().fold(Self::default(), |input, (name, value)| match value {
            Spelled::Button(down) => input.with(name, down),
            Spelled::Axis(value) => input.with(name, value),
            Spelled::Vector(value) => input.with(name, DVec2::from(value)),
        })
    }
}

impl From<Input> for BTreeMap<String, Spelled> {
    fn from(input: Input) -> Self {
        let spelled = |value| match value {
            ActionValue::Button(down) => Spelled::Button(down),
            ActionValue::Axis(value) => Spelled::Axis(value),
            ActionValue::Vector(value) => Spelled::Vector(value.into()),
        };
        input.values.into_iter().map(|(name, value)| (name, spelled(value))).collect()
    }
}
