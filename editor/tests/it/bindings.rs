//! The Input Bindings dialog.

use egui::{Event, MouseWheelUnit, PointerButton, vec2};
use jarvig_core::Project;
use jarvig_core::internal::input::{
    ActionKind, Binding, BindingMode, Control, DeviceEvent, InputAction, InputMap, Key, PadAxis, PadButton, Stick,
};

use crate::harness::{Driver, NONE, Workspace};

impl Workspace {
    fn bindings_path(&self) -> std::path::PathBuf {
        self.project().join("Config/Input.jarviginput")
    }

    fn bindings(&self) -> InputMap {
        InputMap::of(Some(&Project::open(self.project()).unwrap())).unwrap()
    }

    fn controls(&self, action: &str) -> Vec<&'static str> {
        self.bindings().get(action).unwrap().bindings.iter().map(|binding| binding.control.name()).collect()
    }

    /// As a colleague's commit would.
    fn bind_on_disk(&self, name: &str, key: Key) {
        let mut action = InputAction::new(name, ActionKind::Button);
        action.bindings.push(Binding::new(Control::Key(key)));
        let mut map = self.bindings();
        map.insert(action);
        std::fs::write(self.bindings_path(), map.to_bytes().unwrap()).unwrap();
    }

    fn open_bindings(&self) -> Driver {
        let mut editor = self.open();
        editor.choose(&["Game", "Input Bindings…"]);
        editor
    }
}

impl Driver {
    fn report(&mut self, event: DeviceEvent) {
        self.harness.state_mut().device_event(event);
        self.settle();
    }

    fn press_to_bind(&mut self, button: &str, key: Key) {
        self.click(button);
        self.report(DeviceEvent::Button { control: Control::Key(key), down: true });
    }
}

#[test]
fn a_new_action_is_bound_by_pressing_keys_buttons_the_wheel_and_a_stick() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    // A quick click, whose press and release fall in one frame.
    let (pos, button) = (editor.rect("New Action").center(), PointerButton::Primary);
    editor.move_to(pos);
    editor.send([true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers: NONE }));
    editor.type_text("Fire");
    editor.press_to_bind("Add Binding", Key::AltRight);
    editor.click("Add Binding");
    editor.right_click("Press Here");
    editor.click("Add Binding");
    editor.move_to(editor.rect("Press Here").center());
    editor.send([Event::MouseWheel { unit: MouseWheelUnit::Line, delta: vec2(0.0, -1.0), modifiers: NONE }]);
    editor.settle();
    editor.click("Add Binding");
    editor.report(DeviceEvent::PadButton { pad: 1, button: PadButton::LeftTrigger, value: 0.2 });
    editor.report(DeviceEvent::PadAxis { pad: 1, axis: PadAxis::LeftX, value: 0.3 });
    editor.report(DeviceEvent::PadAxis { pad: 1, axis: PadAxis::RightY, value: -0.9 });
    editor.enter("Pad Right Stick Dead Zone", "0.25");
    assert!(!workspace.bindings_path().exists(), "Enter ends the typing, and does not save");
    editor.click("Save Bindings");

    assert_eq!(workspace.controls("Fire"), ["AltRight", "MouseRight", "MouseWheel", "PadRightStick"]);
    let map = workspace.bindings();
    let [.., wheel, stick] = &map.get("Fire").unwrap().bindings[..] else { unreachable!() };
    assert_eq!((wheel.scale, stick.scale, stick.dead_zone), ([-1.0, 0.0], [0.0, -1.0], 0.25));
    assert!(!editor.shows("Save Bindings") && !editor.is_dirty());
}

#[test]
fn a_rebound_key_keeps_its_direction_and_a_stick_on_look_gets_a_rate() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    editor.press_to_bind("Rebind S", Key::ArrowDown);
    editor.enter("W Scale Y", "0.5");
    editor.choose(&["Remove A", "D Mode", "Per second", "Look", "Remove Pad Right Stick", "Add from List"]);
    editor.type_text("left stick");
    editor.choose(&["Pad Left Stick", "Save Bindings"]);

    let map = workspace.bindings();
    let key = |key| Binding::new(Control::Key(key));
    let right = key(Key::KeyD).scaled(1.0, 0.0).in_mode(BindingMode::Rate);
    let keys = [key(Key::KeyW).scaled(0.0, 0.5), key(Key::ArrowDown).scaled(0.0, -1.0), right];
    assert_eq!(map.get("Move").unwrap().bindings[..3], keys);
    let stick = Binding::new(Control::Stick(Stick::LeftStick)).scaled(1.5, -1.5).in_mode(BindingMode::Rate);
    assert_eq!(map.get("Look").unwrap().bindings[1], stick);
}

#[test]
fn listening_is_cancelled_by_escape_or_a_click_outside_and_enter_can_be_bound() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    editor.press_to_bind("Add Binding", Key::Escape);
    editor.key(NONE, egui::Key::Escape);
    editor.click("Add Binding");
    editor.click_at(editor.rect("Jump").center(), PointerButton::Primary, 1);
    editor.report(DeviceEvent::Button { control: Control::Key(Key::KeyP), down: true });
    assert!(!editor.is_enabled("Save Bindings") && editor.shows("Rebind W"));

    editor.press_to_bind("Add Binding", Key::Enter);
    editor.key(NONE, egui::Key::Enter);
    editor.key(NONE, egui::Key::Escape);
    editor.assert_shows("Your changes are not saved");
    editor.choose(&["Keep Editing", "Rebind Enter"]);
    editor.key(NONE, egui::Key::Escape);
    editor.choose(&["Cancel", "Discard Them"]);
    assert!(!editor.shows("Save Bindings") && !workspace.bindings_path().exists());
}

#[test]
fn a_control_that_is_bound_twice_is_shown_on_both_actions() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    assert!(!editor.shows("also bound"));
    editor.press_to_bind("Add Binding", Key::KeyF);
    editor.press_to_bind("Add Binding", Key::KeyW);
    editor.assert_shows("F is also bound to Use.");
    editor.assert_shows("W is also bound to this action.");
    editor.click("Use");
    editor.assert_shows("F is also bound to Move.");
}

#[test]
fn defaults_are_reset_one_by_one_or_together_and_only_own_actions_are_removed() {
    let workspace = Workspace::lit();
    for name in ["Jump", "Use", "Sprint", "Fire", "Reload"] {
        workspace.bind_on_disk(name, Key::KeyR);
    }
    let mut editor = workspace.open_bindings();
    assert!(!editor.shows("Remove Action") && !editor.is_enabled("Reset to Default"));
    editor.choose(&["Jump", "Reset to Default", "Reload", "Remove Action", "Save Bindings"]);
    assert_eq!([workspace.controls("Jump"), workspace.controls("Use")], [vec!["Space", "PadSouth"], vec!["KeyR"]]);

    editor.choose(&["Game", "Input Bindings…", "Reset Default Actions", "Save Bindings"]);
    let mut actions = workspace.bindings().actions;
    assert_eq!(actions.pop().unwrap().name, "Fire");
    assert_eq!(actions, InputMap::default().actions);
}

#[test]
fn a_name_that_is_taken_or_unusable_is_not_saved_and_a_new_kind_keeps_what_fits() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    editor.choose(&["New Action", "Action Kind", "Vector: X and Y", "Add from List", "Mouse Movement"]);
    editor.press_to_bind("Add Binding", Key::KeyZ);
    editor.choose(&["Z Mode", "Per press", "Action Kind", "Button: held or not"]);
    for (name, cause) in [("Jump", r#"called "Jump" already"#), ("use", r#"called "Use""#), ("a b", "only letters")] {
        editor.fill("Action Name", name);
        editor.click("Save Bindings");
        editor.assert_shows(cause);
        assert!(!workspace.bindings_path().exists());
    }
    editor.fill("Action Name", "Aim");
    editor.click("Save Bindings");
    assert_eq!(workspace.controls("Aim"), ["KeyZ"]);
}

#[test]
fn a_colleagues_change_is_kept_or_else_replaced_only_on_the_second_save() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    editor.click("Jump");
    editor.press_to_bind("Rebind Space", Key::KeyJ);
    workspace.bind_on_disk("Reload", Key::KeyR);
    workspace.bind_on_disk("Jump", Key::KeyK);
    editor.click("Save Bindings");
    editor.assert_shows(r#"Someone has changed "Jump" on disk"#);
    assert_eq!(workspace.controls("Jump"), ["KeyK"]);
    editor.click("Save Bindings");
    assert_eq!([workspace.controls("Jump"), workspace.controls("Reload")], [vec!["KeyJ", "PadSouth"], vec!["KeyR"]]);
}

#[test]
fn a_damaged_file_is_named_and_never_written_over() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_bindings();
    editor.click("Remove W");
    let damaged = "{\"schema\": \"jarvig.input\",\n<<<<<<< HEAD\n";
    std::fs::write(workspace.bindings_path(), damaged).unwrap();
    editor.click("Save Bindings");
    editor.assert_shows("Config/Input.jarviginput must be mended first: line 2");
    editor.choose(&["Cancel", "Discard Them", "Game", "Input Bindings…"]);
    assert!(editor.shows("must be mended first") && !editor.shows("Save Bindings"));
    assert_eq!(std::fs::read_to_string(workspace.bindings_path()).unwrap(), damaged);
}
