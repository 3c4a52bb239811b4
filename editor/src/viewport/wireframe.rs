//! Wireframes over the picture, which show the extent of a light, probe, camera or player start.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use egui::{Color32, Painter, Pos2, Stroke};
use glam::{DQuat, DVec3, EulerRot, dvec3};
use jarvig_core::component::{Camera, DirectionalLight, PlayerStart, PointLight, ReflectionProbe, SpotLight, Walker};
use jarvig_core::{EntityRef, Pose};

use super::playing::eye_of;
use super::view_transform::{Lens, ViewTransform};
use crate::theme::{color, size};

const SEGMENTS_PER_TURN: f64 = 72.0;
/// The length at which the cone of a spot light with unlimited range is drawn.
const UNLIMITED_CONE_M: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Wireframe<'a> {
    painter: &'a Painter,
    view: &'a ViewTransform,
    color: Color32,
    /// Whether a dark line lies under each, which keeps it visible on a bright surface.
    is_bold: bool,
    /// The local space of the points that are passed in.
    frame: Pose,
}

/// Draws the extent of each of the entity's components.
pub fn paint_ranges(painter: &Painter, view: &ViewTransform, entity: EntityRef) {
    let pose = entity.pose();
    let wireframe = |color| Wireframe { frame: pose, ..Wireframe::new(painter, view, color) };
    let unrotated = |color| Wireframe { frame: Pose { position: pose.position, ..Pose::IDENTITY }, ..wireframe(color) };
    // A shape with no size in the world is drawn at a constant size on the screen.
    let span_m = view.metres_per_point(view.depth_of(pose.position).abs()) * f64::from(size::GIZMO);
    if entity.get::<DirectionalLight>().is_some() {
        wireframe(color::LIGHT).parallel_rays(span_m);
    }
    if let Some(light) = entity.get::<PointLight>() {
        unrotated(color::LIGHT).sphere(light.range_m.into());
    }
    if let Some(light) = entity.get::<SpotLight>() {
        let length_m = if light.range_m > 0.0 { light.range_m.into() } else { UNLIMITED_CONE_M };
        wireframe(color::LIGHT).cone(light.outer_radians.into(), length_m);
        wireframe(color::LIGHT).fainter().cone(light.inner_radians.into(), length_m);
    }
    if let Some(probe) = entity.get::<ReflectionProbe>() {
        unrotated(color::PROBE).sphere(probe.radius_m);
    }
    if let Some(camera) = entity.get::<Camera>() {
        wireframe(color::CAMERA).placed(eye_of(entity)).frustum(Lens::of(camera), view.aspect(), span_m);
    }
    if entity.get::<PlayerStart>().is_some() {
        // A pawn stands upright, however its start is tilted.
        let (yaw, ..) = pose.rotation.to_euler(EulerRot::YXZ);
        wireframe(color::GAMEPLAY).bold().placed(Pose::new(pose.position, DQuat::from_rotation_y(yaw))).player();
    }
}

impl<'a> Wireframe<'a> {
    pub fn new(painter: &'a Painter, view: &'a ViewTransform, color: Color32) -> Self {
        Self { painter, view, color, is_bold: false, frame: Pose::IDENTITY }
    }

    /// The twelve edges between the corners that `corner` gives for (±1, ±1, ±1).
    pub fn cuboid(self, corner: impl Fn(DVec3) -> DVec3) {
        cube_edges().for_each(|edge| self.path(edge.map(&corner)));
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn placed(self, frame: Pose) -> Self {
        Self { frame, ..self }
    }

    pub fn fainter(self) -> Self {
        Self { color: self.color.gamma_multiply(0.45), ..self }
    }

    pub fn path(self, points: impl IntoIterator<Item = DVec3>) {
        let points: Vec<DVec3> = points.into_iter().map(|point| self.frame.transform_point(point)).collect();
        let mut runs: Vec<Vec<Pos2>> = Vec::new();
        for [from, to] in points.windows(2).filter_map(|ends| self.view.project_line([ends[0], ends[1]])) {
            match runs.last_mut().filter(|run| run.last().is_some_and(|end| end.distance(from) < 0.01)) {
                Some(run) => run.push(to),
                None => runs.push(vec![from, to]),
            }
        }
        for run in runs {
            if self.is_bold {
                self.painter.line(run.clone(), Stroke::new(3.0 * size::WIRE, color::SHADOW));
            }
            self.painter.line(run, Stroke::new(if self.is_bold { 1.5 } else { 1.0 } * size::WIRE, self.color));
        }
    }

    fn arc(self, center: DVec3, u: DVec3, v: DVec3, angle: f64) {
        self.path(arc(center, u, v, angle));
    }

    fn sphere(self, radius_m: f64) {
        if radius_m > 0.0 {
            let [x, y, z] = DVec3::AXES.map(|axis| axis * radius_m);
            self.arc(DVec3::ZERO, x, z, TAU);
            self.fainter().arc(DVec3::ZERO, x, y, TAU);
            self.fainter().arc(DVec3::ZERO, z, y, TAU);
        }
    }

    fn cone(self, half_angle: f64, length_m: f64) {
        let (sine, cosine) = half_angle.clamp(0.0, FRAC_PI_2).sin_cos();
        let center = DVec3::NEG_Z * length_m * cosine;
        let x = DVec3::X * length_m * sine;
        let y = DVec3::Y * length_m * sine;
        self.arc(center, x, y, TAU);
        for rim in [x, -x, y, -y] {
            self.path([DVec3::ZERO, center + rim]);
        }
    }

    fn parallel_rays(self, span_m: f64) {
        let x = DVec3::X * span_m * 0.25;
        let y = DVec3::Y * span_m * 0.25;
        self.arc(DVec3::ZERO, x, y, TAU);
        for rim in [x, -x, y, -y, (x + y) * 0.707, (x - y) * 0.707, (y - x) * 0.707, (x + y) * -0.707] {
            self.path([rim, rim + DVec3::NEG_Z * span_m * 1.4]);
        }
    }

    fn frustum(self, lens: Lens, aspect: f64, span_m: f64) {
        let (near_m, far_m) = match lens {
            Lens::Perspective { .. } => (0.0, span_m * 1.2 / lens.height_at(1.0).max(1.0)),
            Lens::Orthographic { near_m, far_m, .. } => (near_m, far_m),
        };
        let corner = |unit: DVec3| {
            let depth_m = if unit.z > 0.0 { near_m } else { far_m };
            (dvec3(unit.x * aspect, unit.y, 0.0) * lens.height_at(depth_m) / 2.0).with_z(-depth_m)
        };
        self.cuboid(corner);
        // A small triangle on top shows which way is up.
        self.path([dvec3(-0.3, 1.0, -1.0), dvec3(0.0, 1.4, -1.0), dvec3(0.3, 1.0, -1.0)].map(corner));
    }

    /// The default walking pawn, with an arrow that shows which way it faces.
    fn player(self) {
        let Walker { radius_m, height_m, .. } = Walker::default();
        for line in capsule_lines(DVec3::Y * height_m / 2.0, radius_m, height_m) {
            self.path(line);
        }
        let [x, _, z] = DVec3::AXES.map(|axis| axis * radius_m);
        self.path([DVec3::ZERO, -3.0 * z]);
        self.path([0.6 * x - 2.2 * z, -3.0 * z, -0.6 * x - 2.2 * z]);
    }
}

/// How far a point of the screen is from a line segment on it.
pub fn distance_to_line(point: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let along = (point - from).dot(to - from) / (to - from).length_sq().max(f32::EPSILON);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

/// The edges of the cube whose corners are (±1, ±1, ±1).
pub fn cube_edges() -> impl Iterator<Item = [DVec3; 2]> {
    (0..3).flat_map(|axis| {
        let [along, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        [u + v, u - v, -u + v, -u - v].map(|edge| [edge - along, edge + along])
    })
}

/// The lines of an upright capsule. One that is no taller than it is wide is a sphere.
pub fn capsule_lines(center: DVec3, radius_m: f64, height_m: f64) -> Vec<Vec<DVec3>> {
    let [x, y, z] = DVec3::AXES.map(|axis| axis * radius_m);
    let rise = DVec3::Y * (height_m / 2.0 - radius_m).max(0.0);
    let (top, bottom) = (center + rise, center - rise);
    let profile = |side: DVec3| arc(top, side, y, PI).chain(arc(bottom, -side, -y, PI)).chain([top + side]).collect();
    let mut lines = vec![profile(x), profile(z), arc(top, x, z, TAU).collect()];
    if rise != DVec3::ZERO {
        lines.push(arc(bottom, x, z, TAU).collect());
    }
    lines
}

/// An arc that starts at `center + u` and turns towards `center + v`.
fn arc(center: DVec3, u: DVec3, v: DVec3, angle: f64) -> impl Iterator<Item = DVec3> {
    let steps = (SEGMENTS_PER_TURN * angle / TAU).ceil();
    let angles = (0..=steps as u32).map(move |step| angle * f64::from(step) / steps);
    angles.map(move |angle| center + u * angle.cos() + v * angle.sin())
}
