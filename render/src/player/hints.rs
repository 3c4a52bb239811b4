//! What the window's title says about the mouse. It names a control only if the project has left it bound.

use jarvig_core::internal::input::{Control, InputMap, Key, MouseButton};

pub(super) struct Hints {
    captured: Option<&'static str>,
    free: Option<&'static str>,
}

impl Hints {
    pub fn new(bindings: &InputMap, has_script: bool) -> Self {
        let is_bound = |action, control| bindings.get(action).is_some_and(|action| action.is_bound_to(control));
        let click = is_bound("Engage", Control::Mouse(MouseButton::Left)).then_some("click to play");
        Self {
            captured: is_bound("Pause", Control::Key(Key::Escape)).then_some("Escape frees the mouse"),
            free: if has_script { Some("following a script") } else { click },
        }
    }

    pub fn for_pointer(&self, is_captured: bool) -> Option<&'static str> {
        if is_captured { self.captured } else { self.free }
    }
}

#[cfg(test)]
mod tests {
    use jarvig_core::internal::input::{ActionKind, InputAction};

    use super::*;

    #[test]
    fn escape_is_not_promised_once_it_is_unbound() {
        let mut bindings = InputMap::default();
        assert_eq!(Hints::new(&bindings, false).for_pointer(true), Some("Escape frees the mouse"));
        bindings.insert(InputAction::new("Pause", ActionKind::Button));
        let hints = Hints::new(&bindings, false);
        assert_eq!([true, false].map(|captured| hints.for_pointer(captured)), [None, Some("click to play")]);
    }
}
