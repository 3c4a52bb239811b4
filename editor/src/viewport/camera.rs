//! The editor's own camera. It is not an entity, and never part of a level.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec2, DVec3, EulerRot, dvec2};
use jarvig_core::internal::arrange::framing_distance;
use jarvig_core::internal::project::{ViewProjection as Projection, ViewportPose};
use jarvig_core::{Pose, WorldBounds};

use super::view_transform::Lens;
use crate::action::ViewSide;

const FOCUS_RANGE_M: (f64, f64) = (0.05, 1e7);
pub const SPEED_RANGE_M_S: (f64, f64) = (0.1, 2000.0);
/// An entity with no size, such as a light, is framed as a box with this half extent.
const POINT_RADIUS_M: f64 = 1.5;
const FRAMING_MARGIN: f64 = 1.25;

#[derive(Clone, Debug, PartialEq)]
pub struct EditorCamera {
    position: DVec3,
    yaw: f64,
    pitch: f64,
    /// The distance to the focus, the point that the camera orbits. An orthographic view is as tall as the perspective
    /// view is at that distance.
    focus_m: f64,
    /// False after the camera has flown or turned, when the focus may no longer lie on a surface.
    pub knows_focus: bool,
    pub speed_m_s: f64,
    projection: Projection,
    /// The height above which a plan shows nothing.
    cut_m: Option<f64>,
}

impl Default for EditorCamera {
    /// Looks down at the origin from a few paces away.
    fn default() -> Self {
        let mut camera = Self::restored(&ViewportPose::default());
        camera.yaw = 30_f64.to_radians();
        camera.pitch = -22_f64.to_radians();
        camera.look_at(DVec3::ZERO, camera.focus_m);
        camera
    }
}

impl EditorCamera {
    pub fn restored(saved: &ViewportPose) -> Self {
        let mut camera = Self {
            position: saved.position,
            yaw: saved.yaw,
            pitch: saved.pitch.clamp(-FRAC_PI_2, FRAC_PI_2),
            focus_m: saved.focus_m.clamp(FOCUS_RANGE_M.0, FOCUS_RANGE_M.1),
            knows_focus: false,
            speed_m_s: saved.speed_m_s.clamp(SPEED_RANGE_M_S.0, SPEED_RANGE_M_S.1),
            projection: saved.projection,
            cut_m: None,
        };
        if saved.plan && camera.is_orthographic() && camera.side() == Some(ViewSide::Top) {
            camera.cut_m = Some(saved.cut_m);
        }
        camera
    }

    pub fn to_saved(&self) -> ViewportPose {
        let mut saved = ViewportPose::default();
        saved.position = self.position;
        saved.yaw = self.yaw;
        saved.pitch = self.pitch;
        saved.speed_m_s = self.speed_m_s;
        saved.projection = self.projection;
        saved.plan = self.cut_m.is_some();
        saved.cut_m = self.cut_m.unwrap_or_default();
        // In perspective, the focus is found again on the surface ahead.
        if self.is_orthographic() {
            saved.focus_m = self.focus_m;
        }
        saved
    }

    pub fn pose(&self) -> Pose {
        self.to_saved().pose()
    }

    pub fn lens(&self) -> Lens {
        if self.is_orthographic() {
            // It also shows what lies behind it, so that zooming in never cuts into the level.
            let depth_m = 500.0 + 4.0 * self.focus_m;
            Lens::Orthographic { height_m: 2.0 * self.focus_m * half_height(), near_m: -depth_m, far_m: depth_m }
        } else {
            Lens::Perspective { fov_deg: ViewportPose::VERTICAL_FOV_DEG, near_m: ViewportPose::NEAR_M.into() }
        }
    }

    pub fn is_orthographic(&self) -> bool {
        self.projection != Projection::Perspective
    }

    /// The height of the cut, while it shows a plan.
    pub fn cut_m(&self) -> Option<f64> {
        self.cut_m
    }

    /// Looks straight down, and cuts away what is above this height. Any other direction or projection ends the plan.
    pub fn view_plan(&mut self, cut_m: f64) {
        self.view_from(ViewSide::Top);
        self.cut_m = Some(cut_m);
    }

    pub fn leave_plan(&mut self) {
        self.cut_m = None;
    }

    pub fn toggle_orthographic(&mut self) {
        self.leave_plan();
        self.projection = if self.is_orthographic() { Projection::Perspective } else { Projection::Orthographic };
    }

    /// The side that it looks from, if it looks exactly along an axis.
    pub fn side(&self) -> Option<ViewSide> {
        ViewSide::ALL.into_iter().find(|&side| yaw_and_pitch_from(side) == (self.yaw, self.pitch))
    }

    pub fn focus(&self) -> DVec3 {
        self.position + self.pose().forward() * self.focus_m
    }

    pub fn focus_m(&self) -> f64 {
        self.focus_m
    }

    /// Moves the focus along the line of sight. The picture stays as it is.
    pub fn set_focus_m(&mut self, distance_m: f64) {
        if !self.is_orthographic() {
            self.focus_m = distance_m.clamp(FOCUS_RANGE_M.0, FOCUS_RANGE_M.1);
        }
    }

    /// Turns in place. `by` is the yaw to the left and the pitch upwards, in radians.
    pub fn turn(&mut self, by: DVec2) {
        if by == DVec2::ZERO {
            return;
        }
        self.yaw = (self.yaw + by.x + PI).rem_euclid(2.0 * PI) - PI;
        self.pitch = (self.pitch + by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.knows_focus = false;
        self.leave_plan();
        if self.projection == Projection::AxisOrthographic {
            self.projection = Projection::Perspective;
        }
    }

    /// Turns about the focus.
    pub fn orbit(&mut self, by: DVec2) {
        let focus = self.focus();
        self.turn(by);
        self.look_at(focus, self.focus_m);
    }

    /// Moves along the camera's own X and Z axes, and along the world's Y axis.
    pub fn fly(&mut self, metres: DVec3) {
        self.shift(self.pose().rotation * metres.with_y(0.0) + DVec3::Y * metres.y);
        self.knows_focus = false;
    }

    pub fn shift(&mut self, metres: DVec3) {
        self.position += metres;
    }

    /// Multiplies the camera's distance from `towards` by `factor`. That point stays where it is on the screen.
    pub fn zoom(&mut self, factor: f64, towards: DVec3) {
        let focus_m = (self.focus_m * factor).clamp(FOCUS_RANGE_M.0, FOCUS_RANGE_M.1);
        self.position = towards + (self.position - towards) * (focus_m / self.focus_m);
        self.focus_m = focus_m;
    }

    /// Moves the camera, without turning it, until `bounds` fills the view. `aspect` is width over height.
    pub fn frame(&mut self, bounds: WorldBounds, aspect: f64) {
        let size = if bounds.size().length() > 2e-6 { bounds.size() } else { DVec3::splat(2.0 * POINT_RADIUS_M) };
        let slope = dvec2(aspect, 1.0) * half_height() / FRAMING_MARGIN;
        self.look_at(bounds.center(), framing_distance(size, self.pose().rotation, slope, self.is_orthographic()));
    }

    pub fn view_from(&mut self, side: ViewSide) {
        self.leave_plan();
        let focus = self.focus();
        let (yaw, pitch) = yaw_and_pitch_from(side);
        self.yaw = yaw;
        self.pitch = pitch;
        self.look_at(focus, self.focus_m);
        if self.projection == Projection::Perspective {
            self.projection = Projection::AxisOrthographic;
        }
    }

    /// Copies another camera's position and direction, but not its roll.
    pub fn take_pose(&mut self, pose: Pose) {
        let (yaw, pitch, _) = DQuat::to_euler(pose.rotation, EulerRot::YXZ);
        *self = Self {
            position: pose.position,
            yaw,
            pitch,
            speed_m_s: self.speed_m_s,
            ..Self::restored(&ViewportPose::default())
        };
    }

    fn look_at(&mut self, focus: DVec3, distance_m: f64) {
        self.focus_m = distance_m.clamp(FOCUS_RANGE_M.0, FOCUS_RANGE_M.1);
        self.position = focus - self.pose().forward() * self.focus_m;
        self.knows_focus = true;
    }
}

/// The angles of a camera that looks at its focus from this side.
fn yaw_and_pitch_from(side: ViewSide) -> (f64, f64) {
    match side {
        ViewSide::Right => (FRAC_PI_2, 0.0),
        ViewSide::Left => (-FRAC_PI_2, 0.0),
        ViewSide::Top => (0.0, -FRAC_PI_2),
        ViewSide::Bottom => (0.0, FRAC_PI_2),
        ViewSide::Front => (0.0, 0.0),
        ViewSide::Back => (PI, 0.0),
    }
}

/// Half the height of the view, one metre ahead.
fn half_height() -> f64 {
    (ViewportPose::VERTICAL_FOV_DEG.to_radians() / 2.0).tan()
}
