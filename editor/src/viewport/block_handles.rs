//! The handles that set a block's size, insets and bevel.

use egui::{Modifiers, Painter, Pos2, Shape, Stroke, vec2};
use glam::DVec3;
use jarvig_core::internal::arrange::{BlockDrag, BlockHandle};
use jarvig_core::{EntityUuid, Ray};

use super::sight::Sight;
use super::snapping::{Snapping, snap};
use super::wires::Wires;
use crate::action::Side;
use crate::state::EditorState;
use crate::theme::{color, size};

/// On a block smaller than this on the screen, only the faces have handles.
const ROOM_FOR_CUTS: f32 = 90.0;
/// A track within about 10° of the line of sight cannot be followed.
const STEEPEST_TRACK: f64 = 0.985;

struct Knob {
    handle: BlockHandle,
    at: Pos2,
    is_behind: bool,
}

/// The handles of the primary selection.
pub struct BlockHandles {
    entity: EntityUuid,
    grip: BlockDrag,
    sight: Sight,
    knobs: Vec<Knob>,
}

impl BlockHandles {
    /// `None` unless it is a block.
    pub fn new(state: &EditorState, sight: &Sight) -> Option<Self> {
        let entity = state.scene().entity(state.selection.primary()?)?;
        let grip = BlockDrag::new(entity)?;
        let towards = |point: DVec3| Some(sight.ray(sight.project(point)?).direction);
        let faces_eye = |face: usize| {
            let track = grip.track(BlockHandle::Face(face));
            towards(track.origin).is_some_and(|sight_line| sight_line.dot(track.direction) < 1e-6)
        };
        let knob = |handle| {
            let track = grip.track(handle);
            let is_behind = matches!(handle, BlockHandle::Face(face) if !faces_eye(face));
            let can_follow = towards(track.origin)?.dot(track.direction).abs() < STEEPEST_TRACK;
            can_follow.then_some(Knob { handle, at: sight.project(track.origin)?, is_behind })
        };

        let mut knobs: Vec<Knob> = (0..6).filter_map(|face| knob(BlockHandle::Face(face))).collect();
        let span = knobs.iter().flat_map(|a| knobs.iter().map(|b| a.at.distance(b.at))).fold(0.0, f32::max);
        if span >= ROOM_FOR_CUTS {
            let eye = sight.eye.relative_to(entity.pose()).position * entity.scale();
            let bevel = BlockHandle::Bevel([eye.x >= 0.0, true, eye.z >= 0.0]);
            let cuts = (0..6).filter(|&face| faces_eye(face)).map(BlockHandle::Inset).chain([bevel]);
            let is_clear = |cut: &Knob| knobs.iter().all(|face| face.at.distance(cut.at) > size::HANDLE_REACH);
            let cuts: Vec<Knob> = cuts.filter_map(knob).filter(is_clear).collect();
            knobs.extend(cuts);
        }
        knobs.sort_by_key(|knob| !knob.is_behind);
        Some(Self { entity: entity.uuid(), grip, sight: *sight, knobs })
    }

    pub fn handle_at(&self, pointer: Pos2) -> Option<BlockHandle> {
        let distance = |knob: &&Knob| knob.at.distance(pointer);
        let near = self.knobs.iter().filter(|knob| distance(knob) <= size::HANDLE_REACH);
        near.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|knob| knob.handle)
    }

    /// A handle's name and value.
    pub fn describe(&self, handle: BlockHandle) -> String {
        let name = match handle {
            BlockHandle::Face(face) => ["Width", "Height", "Depth"][face / 2],
            BlockHandle::Inset(_) => "Inset",
            BlockHandle::Bevel(_) => "Bevel",
        };
        format!("{name} {} m", snap(self.grip.length_m(handle), 0.0001))
    }

    pub fn grab(self, at: Pos2, state: &mut EditorState) -> Option<HandleDrag> {
        let handle = self.handle_at(at)?;
        let start_m = distance_along(self.grip.track(handle), self.sight.ray(at))?;
        state.begin_drag(match handle {
            BlockHandle::Face(_) => "Resize Block",
            BlockHandle::Inset(_) => "Inset Face",
            BlockHandle::Bevel(_) => "Bevel Block",
        });
        Some(HandleDrag { block: self, handle, start_m, applied: (0.0, false) })
    }

    pub fn paint(&self, painter: &Painter, hot: Option<BlockHandle>) {
        Wires::new(painter, &self.sight, color::BLOCK_EDGE).cuboid(|corner| self.grip.point(corner));
        let rim = Stroke::new(size::WIRE, color::BACKDROP);
        for &Knob { handle, at, is_behind } in &self.knobs {
            let is_hot = hot == Some(handle);
            let radius = size::HANDLE * if is_hot { 1.25 } else { 1.0 };
            if let BlockHandle::Face(face) = handle {
                let fill = if is_hot { color::HANDLE_HOT } else { color::AXES[Side::ALL[face].axis()] };
                if is_behind && !is_hot {
                    painter.circle(at, radius - 1.0, color::OVERLAY, Stroke::new(size::WIRE, fill));
                } else {
                    painter.circle(at, radius, fill, rim);
                }
            } else {
                let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
                let fill = if is_hot { color::HANDLE_HOT } else { color::TEXT_STRONG };
                painter.add(Shape::convex_polygon(corners.map(|corner| at + corner * radius).into(), fill, rim));
            }
        }
    }
}

pub struct HandleDrag {
    block: BlockHandles,
    pub handle: BlockHandle,
    start_m: f64,
    /// The distance that was last applied, and whether to both faces.
    applied: (f64, bool),
}

impl HandleDrag {
    /// With Shift, the opposite face moves too.
    pub fn follow(&mut self, pointer: Pos2, modifiers: Modifiers, snapping: Snapping, state: &mut EditorState) {
        let BlockHandles { entity, grip, sight, .. } = &self.block;
        let track = grip.track(self.handle);
        let Some(now_m) = distance_along(track, sight.ray(pointer)) else { return };
        // A cut is far smaller than a step of the grid.
        let is_face = matches!(self.handle, BlockHandle::Face(_));
        let snapping = Snapping { metres: snapping.metres / if is_face { 1.0 } else { 10.0 }, ..snapping };
        let steps = snapping.steps(modifiers, sight.metres_per_point(sight.depth_of(track.origin)));
        let pull = (snap(now_m - self.start_m, steps.metres), modifiers.shift);
        if let Some(now) = state.scene().entity(*entity).filter(|_| pull != self.applied) {
            self.applied = pull;
            state.apply("Shape Block", grip.pull(now, self.handle, pull.0, pull.1));
        }
    }
}

/// How far along `track` it comes nearest to `ray`. `None` once the pointer has passed the track's vanishing point.
fn distance_along(track: Ray, ray: Ray) -> Option<f64> {
    let (offset, cosine) = (ray.origin - track.origin, track.direction.dot(ray.direction));
    let distance = (offset.dot(track.direction) - cosine * offset.dot(ray.direction)) / (1.0 - cosine * cosine);
    (distance.is_finite() && (track.at(distance) - ray.origin).dot(ray.direction) > 0.0).then_some(distance)
}
