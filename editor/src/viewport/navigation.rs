//! Flying, orbiting, panning and zooming.

use egui::{CursorIcon, Key, Modifiers, PointerButton, Response, Ui, Vec2};
use glam::{DVec3, dvec2, dvec3};

use super::Viewport;
use super::camera::SPEED_RANGE_M_S;
use crate::state::EditorState;

const LOOK_RADIANS_PER_POINT: f64 = 0.0035;
const ORBIT_RADIANS_PER_POINT: f64 = 0.006;
/// A notch of the wheel is 40 points, and changes distance or speed by about a sixth.
const WHEEL_RATE: f64 = 0.004;
const SPRINT: f64 = 4.0;
/// After a stall the camera goes on from where it was, and does not leap.
const LONGEST_STEP_S: f32 = 0.25;

const FLIGHT_KEYS: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

/// What moving the pointer does to the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Navigation {
    Fly,
    Orbit,
    Pan,
}

impl Navigation {
    /// What a press starts. The left button with Alt serves where there is no middle one.
    pub fn of(button: PointerButton, modifiers: Modifiers) -> Option<Self> {
        match button {
            PointerButton::Secondary => Some(Self::Fly),
            PointerButton::Middle if modifiers.shift || modifiers.alt => Some(Self::Pan),
            PointerButton::Primary if modifiers.alt && modifiers.shift => Some(Self::Pan),
            PointerButton::Middle => Some(Self::Orbit),
            PointerButton::Primary if modifiers.alt => Some(Self::Orbit),
            _ => None,
        }
    }

    pub fn cursor(self) -> CursorIcon {
        match self {
            Self::Fly => CursorIcon::Crosshair,
            Self::Orbit => CursorIcon::AllScroll,
            Self::Pan => CursorIcon::Grabbing,
        }
    }
}

impl Viewport {
    /// Moves the camera for a motion of the pointer.
    pub(super) fn steer(&mut self, navigation: Navigation, motion: Vec2, state: &mut EditorState) {
        if motion == Vec2::ZERO || !self.take_own_view(state) {
            return;
        }
        let motion = dvec2(motion.x.into(), motion.y.into());
        match navigation {
            Navigation::Fly if !self.camera.is_orthographic() => self.camera.turn(-motion * LOOK_RADIANS_PER_POINT),
            Navigation::Orbit => {
                self.find_focus(state);
                self.camera.orbit(-motion * ORBIT_RADIANS_PER_POINT);
            }
            Navigation::Fly | Navigation::Pan => {
                self.find_focus(state);
                let sight = self.sight(state);
                let metres = dvec3(-motion.x, motion.y, 0.0) * sight.metres_per_point(self.camera.focus_m());
                self.camera.shift(sight.eye.rotation * metres);
            }
        }
    }

    /// The keys and the wheel.
    pub(super) fn navigate(&mut self, ui: &Ui, response: &Response, state: &mut EditorState) {
        let is_flying = self.held.as_ref().is_some_and(|held| held.navigation() == Some(Navigation::Fly));
        let (keys_down, wheel, pinch, stride_s) = ui.input(|input| {
            let down: Vec<DVec3> = FLIGHT_KEYS.iter().filter(|(key, _)| input.key_down(*key)).map(|it| it.1).collect();
            let stride_s =
                f64::from(input.stable_dt.min(LONGEST_STEP_S)) * if input.modifiers.shift { SPRINT } else { 1.0 };
            // Shift turns the wheel sideways.
            let wheel = f64::from(input.raw_scroll_delta.x + input.raw_scroll_delta.y);
            let pinches = input.events.iter().map(|event| if let egui::Event::Zoom(by) = event { *by } else { 1.0 });
            (down, (wheel * WHEEL_RATE).exp(), f64::from(pinches.product::<f32>()), stride_s)
        });
        self.flight_key_down = !keys_down.is_empty() && (is_flying || self.flight_key_down);

        if is_flying {
            self.camera.speed_m_s = (self.camera.speed_m_s * wheel).clamp(SPEED_RANGE_M_S.0, SPEED_RANGE_M_S.1);
            let direction = keys_down.into_iter().sum::<DVec3>().normalize_or_zero();
            if direction != DVec3::ZERO && self.take_own_view(state) {
                self.held.iter_mut().for_each(|held| held.has_moved = true);
                self.fly(direction, stride_s);
                ui.ctx().request_repaint();
            }
        } else if let Some(pointer) = response.hover_pos().filter(|_| wheel * pinch != 1.0 && self.held.is_none())
            && self.take_own_view(state)
        {
            self.find_focus(state);
            let towards = self.sight(state).point_at(pointer, self.camera.focus_m());
            self.camera.zoom(1.0 / (wheel * pinch), towards);
        }
    }

    fn fly(&mut self, direction: DVec3, stride_s: f64) {
        if self.camera.is_orthographic() {
            // Nothing would be seen to change by flying ahead, so W and S zoom.
            self.camera.zoom((direction.z * stride_s).exp(), self.camera.focus());
            self.camera.shift(self.camera.pose().rotation * direction.with_z(0.0) * self.camera.focus_m() * stride_s);
        } else {
            self.camera.fly(direction * self.camera.speed_m_s * stride_s);
        }
    }

    /// Goes on from where a Camera that is looked through stands. False if the view is the running game's.
    pub(super) fn take_own_view(&mut self, state: &mut EditorState) -> bool {
        if self.shows_game(state) {
            state.say("This is the game's camera. Press 0 to fly the editor's own.");
            return false;
        }
        if let Some((entity, _)) = self.viewer(state) {
            self.camera.take_pose(entity.pose());
            self.through = None;
        }
        true
    }

    /// After a flight, makes what is in the middle of the view the point to orbit.
    pub(super) fn find_focus(&mut self, state: &mut EditorState) {
        if !std::mem::replace(&mut self.camera.knows_focus, true)
            && let Some(surface) = self.surface_or_ground(self.panel.center(), state)
        {
            self.camera.set_focus_m(self.sight(state).depth_of(surface.position));
        }
    }
}
