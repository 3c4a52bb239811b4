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
/// Limits the time step, so that the camera does not jump after a slow frame.
const MAX_STEP_S: f32 = 0.25;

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
    /// The navigation that a press starts. Alt with the left button stands in for a missing middle button.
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
        if motion == Vec2::ZERO || !self.switch_to_editor_camera(state) {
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
                let view = self.view(state);
                let metres = dvec3(-motion.x, motion.y, 0.0) * view.metres_per_point(self.camera.focus_m());
                self.camera.shift(view.eye.rotation * metres);
            }
        }
    }

    /// Moves the camera for the flight keys, the wheel and pinch gestures.
    pub(super) fn navigate(&mut self, ui: &Ui, response: &Response, state: &mut EditorState) {
        let is_flying = self.press.as_ref().is_some_and(|press| press.navigation() == Some(Navigation::Fly));
        let keys_down: Vec<DVec3> = ui.input(|input| {
            FLIGHT_KEYS.iter().filter(|(key, _)| input.key_down(*key)).map(|&(_, direction)| direction).collect()
        });
        let sprint = if ui.input(|input| input.modifiers.shift) { SPRINT } else { 1.0 };
        let step_s = f64::from(ui.input(|input| input.stable_dt).min(MAX_STEP_S)) * sprint;
        // With Shift down, egui reports the wheel as horizontal scrolling.
        let scrolled = ui.input(|input| input.raw_scroll_delta.x + input.raw_scroll_delta.y);
        let wheel = (f64::from(scrolled) * WHEEL_RATE).exp();
        let pinch = ui.input(|input| {
            let pinches = input.events.iter().map(|event| if let egui::Event::Zoom(by) = event { *by } else { 1.0 });
            f64::from(pinches.product::<f32>())
        });
        self.flight_key_down = !keys_down.is_empty() && (is_flying || self.flight_key_down);

        if is_flying {
            self.camera.speed_m_s = (self.camera.speed_m_s * wheel).clamp(SPEED_RANGE_M_S.0, SPEED_RANGE_M_S.1);
            let direction = keys_down.into_iter().sum::<DVec3>().normalize_or_zero();
            if direction != DVec3::ZERO && self.switch_to_editor_camera(state) {
                if let Some(press) = &mut self.press {
                    press.has_moved = true;
                }
                self.fly(direction, step_s);
                ui.ctx().request_repaint();
            }
        } else if let Some(pointer) = response.hover_pos().filter(|_| wheel * pinch != 1.0 && self.press.is_none())
            && self.switch_to_editor_camera(state)
        {
            self.find_focus(state);
            let towards = self.view(state).point_at(pointer, self.camera.focus_m());
            self.camera.zoom(1.0 / (wheel * pinch), towards);
        }
    }

    fn fly(&mut self, direction: DVec3, step_s: f64) {
        if self.camera.is_orthographic() {
            // Moving forwards changes nothing in an orthographic view, so W and S zoom.
            self.camera.zoom((direction.z * step_s).exp(), self.camera.focus());
            self.camera.shift(self.camera.pose().rotation * direction.with_z(0.0) * self.camera.focus_m() * step_s);
        } else {
            self.camera.fly(direction * self.camera.speed_m_s * step_s);
        }
    }

    /// If the viewport looks through a Camera entity, moves the editor's camera there and switches to it. Returns
    /// false, and tells the user, if the view is the running game's.
    pub(super) fn switch_to_editor_camera(&mut self, state: &mut EditorState) -> bool {
        if self.shows_game(state) {
            let key = if state.has_pawn() { "F9" } else { "0" };
            state.report_status(format!("This is the game's camera. Press {key} to fly the editor's own."));
            return false;
        }
        if let Some(viewed) = self.viewed_camera(state) {
            self.camera.take_pose(viewed.pose);
            self.looking_through = None;
        }
        true
    }

    /// If the focus is not known, puts it on the surface in the middle of the view.
    pub(super) fn find_focus(&mut self, state: &mut EditorState) {
        if self.camera.knows_focus {
            return;
        }
        self.camera.knows_focus = true;
        if let Some(surface) = self.surface_or_ground(self.panel.center(), state) {
            self.camera.set_focus_m(self.view(state).depth_of(surface.position));
        }
    }
}
