//! One action and its bindings, and the rules that they must keep.

use std::ops::RangeInclusive;

use super::control::{Control, Key};
use super::defaults::default_actions;
use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Choice, FieldErrors, Rules, UnknownKey};
use crate::format::text::quoted;
use crate::limits;

const DEFAULT_SCALE: [f64; 2] = [1.0, 1.0];
const DEFAULT_DEAD_ZONE: f64 = 0.15;
const MAX_SCALE: f64 = 1e6;
const MAX_DEAD_ZONE: f64 = 0.95;

choice! {
    /// What kind of value an action has.
    pub enum ActionKind {
        /// Held or not.
        Button = "button",
        /// One number.
        Axis = "axis",
        /// Two numbers, x and y.
        Vector = "vector",
    }
}

choice! {
    /// How a control's value becomes an axis's or a vector's.
    pub enum BindingMode {
        /// The scale is added in each step while the control is held.
        Held = "held",
        /// The scale is added once: for each pixel, notch or press.
        Delta = "delta",
        /// The scale is an amount for each second that the control is held.
        Rate = "rate",
    }
}

record! {
    /// Something that a player can do, by the name that a game asks for.
    pub struct InputAction {
        /// What games and input scripts call it.
        name: String = String::new();
        /// What kind of value it has.
        kind: ActionKind = ActionKind::Button;
        /// The controls that drive it. Their values add up.
        bindings: Vec<Binding> = Vec::new(), optional();
    }
    private {
        unknown: Vec<UnknownKey>,
    }
}

record! {
    /// What one control adds to an action.
    pub struct Binding {
        /// The key, button or stick.
        control: Control = Control::Key(Key::Space);
        /// What the control's value is multiplied by, for x and for y.
        scale: [f64; 2] = DEFAULT_SCALE, within(-MAX_SCALE, MAX_SCALE), optional();
        /// By default `delta` for the mouse's movement and wheel, and `held` for all else.
        mode: Option<BindingMode> = None, optional();
        /// How much of a stick's or a trigger's travel counts as rest.
        dead_zone: f64 = DEFAULT_DEAD_ZONE, within(0.0, MAX_DEAD_ZONE), optional();
    }
    private {
        unknown: Vec<UnknownKey>,
    }
}

impl InputAction {
    /// An action that nothing is bound to.
    pub fn new(name: impl Into<String>, kind: ActionKind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    /// The actions that every project has. An [`InputMap`](super::InputMap) lists them first, in this order.
    pub fn defaults() -> &'static [Self] {
        default_actions()
    }

    /// The rule that a name breaks, if any.
    pub fn check_name(name: &str) -> Result<(), String> {
        if name.is_empty() || name.len() > limits::GAME_NAME_BYTES {
            Err(format!("a name has at least 1 and at most {} bytes", limits::GAME_NAME_BYTES))
        } else if !name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-' | '.')) {
            Err("a name has only letters, digits, `_`, `-` and `.`".to_owned())
        } else if name == "tick" {
            Err("input scripts use that key for the time".to_owned())
        } else {
            Ok(())
        }
    }

    /// Changes the kind, and drops the bindings and modes that the new one cannot have.
    pub fn change_kind(&mut self, kind: ActionKind) {
        self.kind = kind;
        self.bindings.retain(|binding| kind.takes(binding.control));
        for binding in &mut self.bindings {
            binding.mode = binding.mode.filter(|mode| binding.possible_modes(kind).contains(mode));
        }
    }

    /// Whether one of its bindings has this control.
    pub fn is_bound_to(&self, control: Control) -> bool {
        self.bindings.iter().any(|binding| binding.control == control)
    }

    /// The default action that this one is, or replaces.
    pub fn built_in(&self) -> Option<&'static Self> {
        default_actions().iter().find(|action| action.name == self.name)
    }
}

impl ActionKind {
    /// Whether the control can be bound to an action of this kind.
    pub fn takes(self, control: Control) -> bool {
        (self, control) != (Self::Button, Control::MouseMove)
    }

    /// Its name in files.
    pub fn name(self) -> &'static str {
        self.names()[self as usize]
    }
}

impl Binding {
    /// The values that a scale may have.
    pub const SCALES: RangeInclusive<f64> = -MAX_SCALE..=MAX_SCALE;
    /// The values that a dead zone may have.
    pub const DEAD_ZONES: RangeInclusive<f64> = 0.0..=MAX_DEAD_ZONE;

    /// A binding with the default scale, mode and dead zone.
    pub fn new(control: Control) -> Self {
        Self { control, ..Self::default() }
    }

    /// Sets the scale.
    #[must_use]
    pub fn scaled(self, x: f64, y: f64) -> Self {
        Self { scale: [x, y], ..self }
    }

    /// Sets the mode.
    #[must_use]
    pub fn in_mode(self, mode: BindingMode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    /// The mode that is in effect.
    pub fn effective_mode(&self) -> BindingMode {
        self.mode.unwrap_or(if self.control.is_relative() { BindingMode::Delta } else { BindingMode::Held })
    }

    /// The modes that its control can have on an action of this kind. The first is the default.
    pub fn possible_modes(&self, kind: ActionKind) -> &'static [BindingMode] {
        match self.control {
            Control::MouseMove | Control::Wheel => &[BindingMode::Delta],
            _ if kind == ActionKind::Button => &[BindingMode::Held],
            Control::Stick(_) => &[BindingMode::Held, BindingMode::Rate],
            _ => &[BindingMode::Held, BindingMode::Delta, BindingMode::Rate],
        }
    }
}

impl Rules for InputAction {
    fn check(&self, errors: &mut FieldErrors) {
        if let Err(rule) = Self::check_name(&self.name) {
            errors.add("name", format!("cannot be {}: {rule}", quoted(&self.name)));
        }
        if let Some(built_in) = self.built_in().filter(|built_in| built_in.kind != self.kind) {
            errors.add("kind", format!("must be `{}`, as the default action {} is", built_in.kind.name(), self.name));
        }
        if self.bindings.len() > limits::BINDINGS_PER_ACTION {
            errors.add("bindings", format!("may list at most {} bindings", limits::BINDINGS_PER_ACTION));
        }
        for (index, binding) in self.bindings.iter().enumerate() {
            let (control, kind) = (binding.control.name(), self.kind.name());
            let possible = binding.possible_modes(self.kind);
            if !self.kind.takes(binding.control) {
                errors.add(&format!("bindings.{index}.control"), format!("cannot be `{control}` on a {kind} action"));
            } else if !possible.contains(&binding.effective_mode()) {
                let names: Vec<&str> = possible.iter().filter_map(Choice::chosen).collect();
                let message = format!("must be `{}` for `{control}` on this {kind} action", names.join("` or `"));
                errors.add(&format!("bindings.{index}.mode"), message);
            }
        }
    }
}

impl Rules for Binding {
    fn omits(&self, key: &str) -> bool {
        match key {
            "scale" => self.scale == DEFAULT_SCALE,
            "mode" => self.mode.is_none(),
            "dead_zone" => self.dead_zone == DEFAULT_DEAD_ZONE,
            _ => false,
        }
    }
}
