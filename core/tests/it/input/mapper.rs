//! What devices' events become, step by step.

use jarvig_core::glam::DVec2;
use jarvig_core::internal::input::{DeviceEvent, InputMap, Key, Mapper, MouseButton, PadAxis, PadButton};
use jarvig_core::{Input, limits};

use super::{key, map_of, mouse, moved};

const FIRE: &str = r#"{"name": "Fire", "kind": "button", "bindings": [
    {"control": "MouseLeft"}, {"control": "MouseRight"}, {"control": "PadRightTrigger"}]}"#;

fn stick(pad: u32, axis: PadAxis, value: f64) -> DeviceEvent {
    DeviceEvent::PadAxis { pad, axis, value }
}

fn pad_button(pad: u32, button: PadButton, value: f64) -> DeviceEvent {
    DeviceEvent::PadButton { pad, button, value }
}

fn tap(tapped: Key) -> [DeviceEvent; 2] {
    [key(tapped, true), key(tapped, false)]
}

/// The input of the step after these events.
fn after(mapper: &mut Mapper, events: &[DeviceEvent]) -> Input {
    events.iter().for_each(|&event| mapper.event(event));
    mapper.latch()
}

/// A `#` for each of the next steps that has the action held, and a `.` for each other.
fn pattern(mapper: &mut Mapper, events: &[DeviceEvent], action: &str, steps: usize) -> String {
    events.iter().for_each(|&event| mapper.event(event));
    (0..steps).map(|_| if mapper.latch().held(action) { '#' } else { '.' }).collect()
}

#[track_caller]
fn assert_near(found: DVec2, x: f64, y: f64) {
    assert!(found.abs_diff_eq(DVec2::new(x, y), 1e-12), "{found} is not [{x}, {y}]");
}

#[test]
fn the_default_keys_are_the_originals_and_add_up() {
    use Key::*;
    let moves = |x, y| Input::default().with("Move", DVec2::new(x, y));
    let rises = |amount: f64| Input::default().with("MoveUp", amount);
    let holds = |action: &str| Input::default().with(action, true);
    for (keys, expected) in [
        (&[KeyW][..], moves(0.0, 1.0)),
        (&[KeyS, KeyA], moves(-1.0, -1.0)),
        (&[KeyW, KeyS, KeyD], moves(1.0, 0.0)),
        (&[KeyE], rises(1.0)),
        (&[KeyQ], rises(-1.0)),
        (&[ControlLeft], rises(-1.0)),
        (&[ControlRight], rises(-1.0)),
        (&[Space], rises(1.0).with("Jump", true)),
        (&[ShiftLeft], holds("Sprint")),
        (&[ShiftRight], holds("Sprint")),
        (&[KeyF], holds("Use")),
        (&[Escape], holds("Pause")),
        (&[KeyZ], Input::default()),
    ] {
        let mut mapper = Mapper::new(InputMap::default());
        let events: Vec<_> = keys.iter().map(|&held| key(held, true)).collect();
        assert_eq!([after(&mut mapper, &events), mapper.latch()], [expected.clone(), expected], "{keys:?}");
    }
}

#[test]
fn a_tap_lasts_one_step_and_quick_taps_stay_apart() {
    let mut mapper = Mapper::new(InputMap::default());
    assert_eq!(pattern(&mut mapper, &tap(Key::KeyF), "Use", 3), "#..");
    assert_eq!(pattern(&mut mapper, &tap(Key::KeyF).repeat(2), "Use", 5), "#.#..");
    assert_eq!(pattern(&mut mapper, &[key(Key::KeyF, true); 3], "Use", 4), "####", "auto-repeat is no press");
    assert_eq!(pattern(&mut mapper, &[key(Key::KeyF, false), key(Key::KeyF, true)], "Use", 3), ".##");
    assert_eq!(pattern(&mut mapper, &[key(Key::KeyF, false)], "Use", 1), ".");
    let flood = pattern(&mut mapper, &tap(Key::KeyF).repeat(1000), "Use", 100);
    assert_eq!(flood.matches('#').count(), limits::WAITING_PRESSES as usize);

    assert_near(after(&mut mapper, &tap(Key::KeyW)).vector("Move"), 0.0, 1.0);
    assert_eq!(mapper.latch(), Input::default());
}

#[test]
fn a_button_is_held_until_the_last_of_its_controls_is_released() {
    let mut mapper = Mapper::new(InputMap::default());
    let handed_over = [key(Key::ShiftLeft, true), key(Key::ShiftRight, true), key(Key::ShiftLeft, false)];
    assert_eq!(pattern(&mut mapper, &handed_over, "Sprint", 3), "###");
    assert_eq!(pattern(&mut mapper, &[key(Key::ShiftRight, false)], "Sprint", 2), "..");
}

#[test]
fn a_sticks_dead_zone_is_round_and_leaves_the_whole_range() {
    let mut mapper = Mapper::new(InputMap::default());
    let mut at = |x, y| after(&mut mapper, &[stick(0, PadAxis::LeftX, x), stick(0, PadAxis::LeftY, y)]).vector("Move");
    assert_near(at(0.1, -0.1), 0.0, 0.0);
    assert!((1e-4..0.03).contains(&at(0.12, 0.12).length()), "each axis is inside, but not the two together");
    assert_near(at(0.575 * 0.6, 0.575 * -0.8), 0.3, -0.4);
    assert_near(at(0.0, 1.0), 0.0, 1.0);
    assert_near(at(1.0, 1.0), 0.5_f64.sqrt(), 0.5_f64.sqrt());
    assert_near(at(f64::NAN, -7.0), 0.0, -1.0);
}

#[test]
fn deltas_are_used_once_and_rates_are_per_second() {
    let snap = r#"{"name": "Snap", "kind": "axis", "bindings": [
        {"control": "KeyZ", "scale": [-0.5, 0], "mode": "delta"}, {"control": "MouseWheel", "scale": [2, 0]}]}"#;
    let mut mapper = Mapper::new(map_of(&[snap]));
    let events = [moved(100.0, 0.0), moved(f64::NAN, 1.0), moved(20.0, -40.0)];
    assert_near(after(&mut mapper, &events).vector("Look"), 0.6, -0.2);
    assert_eq!(mapper.latch(), Input::default());

    assert_eq!(after(&mut mapper, &[&tap(Key::KeyZ)[..], &[key(Key::KeyZ, true)]].concat()).axis("Snap"), -1.0);
    assert_eq!(after(&mut mapper, &[DeviceEvent::Wheel(1.5)]).axis("Snap"), 3.0);

    mapper.event(stick(0, PadAxis::RightY, 1.0));
    assert_near(mapper.unseen_look(0.5), 0.0, -1.5 / 120.0);
    assert_near((0..60).map(|_| mapper.latch().vector("Look")).sum(), 0.0, -1.5);
}

#[test]
fn a_wheel_or_a_stick_presses_a_button_in_the_direction_of_its_scale() {
    let mut mapper = Mapper::new(map_of(&[r#"{"name": "Back", "kind": "button", "bindings": [
        {"control": "MouseWheel", "scale": [-1, 0]}, {"control": "PadLeftStick", "scale": [0, -1]}]}"#]));
    assert_eq!(pattern(&mut mapper, &[DeviceEvent::Wheel(3.0)], "Back", 2), "..");
    assert_eq!(pattern(&mut mapper, &[DeviceEvent::Wheel(-0.75); 3], "Back", 6), "#.#...");
    assert_eq!(pattern(&mut mapper, &[stick(0, PadAxis::LeftY, 1.0)], "Back", 2), "..");
    assert_eq!(pattern(&mut mapper, &[stick(0, PadAxis::LeftY, -1.0)], "Back", 2), "##");
}

#[test]
fn a_trigger_that_jitters_at_its_threshold_is_one_press() {
    let mut mapper = Mapper::new(map_of(&[FIRE]));
    let pulls = [0.3, 0.6, 0.55, 0.6, 0.54, 0.62, 0.0].map(|value| pad_button(0, PadButton::RightTrigger, value));
    assert_eq!(pattern(&mut mapper, &pulls, "Fire", 4), "#...");
}

#[test]
fn of_several_pads_the_furthest_counts_and_unplugging_one_releases_only_it() {
    let mut mapper = Mapper::new(InputMap::default());
    let [first, second] = [3, 9];
    let both = after(
        &mut mapper,
        &[
            stick(first, PadAxis::LeftY, 1.0),
            pad_button(first, PadButton::South, 1.0),
            stick(second, PadAxis::LeftX, 0.575),
            pad_button(second, PadButton::West, 1.0),
            pad_button(second, PadButton::South, 0.0),
        ],
    );
    assert_near(both.vector("Move"), 0.0, 1.0);
    assert!(both.held("Jump") && both.held("Use"));
    let one = after(&mut mapper, &[DeviceEvent::PadRemoved { pad: first }]);
    assert_near(one.vector("Move"), 0.5, 0.0);
    assert!(!one.held("Jump") && one.held("Use"));
}

#[test]
fn losing_focus_releases_everything_and_frees_the_pointer() {
    let mut mapper = Mapper::new(InputMap::default());
    let held = [key(Key::KeyW, true), mouse(MouseButton::Left, true), stick(0, PadAxis::RightX, 1.0)];
    assert_eq!(after(&mut mapper, &held).iter().count(), 3);
    assert_eq!(after(&mut mapper, &[DeviceEvent::FocusLost, moved(50.0, 0.0)]), Input::default());
    assert!(!mapper.has_pointer());
}

#[test]
fn with_the_pointer_free_the_keys_work_and_the_mouse_only_captures_it() {
    let mut mapper = Mapper::new(map_of(&[FIRE]));
    assert!(after(&mut mapper, &[mouse(MouseButton::Right, true)]).held("Fire"));
    assert_eq!(after(&mut mapper, &tap(Key::Escape)), Input::default().with("Pause", true));
    assert!(!mapper.has_pointer());
    let events = [mouse(MouseButton::Right, true), moved(9.0, 9.0), key(Key::KeyF, true)];
    assert_eq!(after(&mut mapper, &events), Input::default().with("Use", true));

    let click = [key(Key::KeyF, false), mouse(MouseButton::Left, true)];
    assert_eq!(after(&mut mapper, &click), Input::default().with("Engage", true));
    assert!(mapper.has_pointer());
    assert_eq!(pattern(&mut mapper, &tap(Key::KeyW), "Fire", 3), "...", "nor while the click lasts");
    let next_click = [mouse(MouseButton::Left, false), mouse(MouseButton::Left, true)];
    assert_eq!(pattern(&mut mapper, &next_click, "Fire", 2), "##");
}

#[test]
fn one_key_can_both_free_and_capture_the_pointer() {
    let mut mapper =
        Mapper::new(map_of(&[r#"{"name": "Engage", "kind": "button", "bindings": [{"control": "Escape"}]}"#]));
    let states = [(); 3].map(|()| {
        after(&mut mapper, &tap(Key::Escape));
        mapper.has_pointer()
    });
    assert_eq!(states, [false, true, false]);
}
