//! The handles that set the size of a block, a shape or a collider, and a block's insets and bevel.

use egui::{Modifiers, Painter, Pos2, Shape, Stroke, vec2};
use glam::DVec3;
use jarvig_core::internal::arrange::{BlockDrag, BlockHandle};
use jarvig_core::internal::blockout::world_axis_of;
use jarvig_core::internal::compose::trim_rounding_error;
use jarvig_core::{Edit, EntityRef, EntityUuid, Ray};

use super::Viewport;
use super::collider_drag::ColliderDrag;
use super::drag_snapping::DragInput;
use super::snapping::{SnapKind, SnapMark, Snapping, snap};
use super::view_transform::ViewTransform;
use super::wireframe::Wireframe;
use crate::action::ViewSide;
use crate::state::EditorState;
use crate::theme::{color, size};

/// A block smaller than this many points on the screen gets no inset or bevel handles.
const MIN_SPAN_FOR_CUT_HANDLES: f32 = 90.0;
/// A handle's track is the line that it slides along. One within about 10° of the line of sight cannot be dragged.
const MAX_TRACK_COSINE: f64 = 0.985;

/// A handle as it appears on the screen.
struct Knob {
    handle: BlockHandle,
    at: Pos2,
    is_behind: bool,
}

/// What the handles change. A collider has only the handles of a block's faces.
pub enum ShapeDrag {
    Block(Box<BlockDrag>),
    Collider(Box<ColliderDrag>),
}

impl ShapeDrag {
    fn has(&self, handle: BlockHandle) -> bool {
        match self {
            Self::Block(block) => block.has(handle),
            Self::Collider(_) => matches!(handle, BlockHandle::Face(_)),
        }
    }

    fn track(&self, handle: BlockHandle) -> Ray {
        match self {
            Self::Block(block) => block.track(handle),
            Self::Collider(collider) => collider.track(face_of(handle)),
        }
    }

    fn length_m(&self, handle: BlockHandle) -> f64 {
        match self {
            Self::Block(block) => block.length_m(handle),
            Self::Collider(collider) => collider.length_m(face_of(handle)),
        }
    }

    fn pull(&self, current: EntityRef, handle: BlockHandle, pull: Pull) -> Vec<Edit> {
        match self {
            Self::Block(block) => block.pull(current, handle, pull.distance_m, pull.both_faces),
            Self::Collider(collider) => vec![collider.pull(face_of(handle), pull.distance_m, pull.both_faces)],
        }
    }
}

fn face_of(handle: BlockHandle) -> ViewSide {
    match handle {
        BlockHandle::Face(face) | BlockHandle::Inset(face) => ViewSide::ALL[face],
        BlockHandle::Bevel(_) => ViewSide::Top,
    }
}

/// The handles of the primary selection.
pub struct BlockHandles {
    entity: EntityUuid,
    drag: ShapeDrag,
    view: ViewTransform,
    knobs: Vec<Knob>,
}

impl BlockHandles {
    pub fn new(entity: EntityRef, drag: ShapeDrag, view: &ViewTransform) -> Self {
        let towards = |point: DVec3| Some(view.ray(view.project(point)?).direction);
        let faces_eye = |face: usize| {
            let track = drag.track(BlockHandle::Face(face));
            towards(track.origin).is_some_and(|view_direction| view_direction.dot(track.direction) < 1e-6)
        };
        let knob = |handle| {
            let track = drag.track(handle);
            let is_behind = matches!(handle, BlockHandle::Face(face) if !faces_eye(face));
            let can_follow = towards(track.origin)?.dot(track.direction).abs() < MAX_TRACK_COSINE;
            (can_follow && drag.has(handle)).then_some(Knob { handle, at: view.project(track.origin)?, is_behind })
        };

        let mut knobs: Vec<Knob> = (0..6).filter_map(|face| knob(BlockHandle::Face(face))).collect();
        let span = knobs.iter().flat_map(|a| knobs.iter().map(|b| a.at.distance(b.at))).fold(0.0, f32::max);
        if span >= MIN_SPAN_FOR_CUT_HANDLES {
            let eye_in_block = view.eye.relative_to(entity.pose()).position * entity.scale();
            let bevel = BlockHandle::Bevel([eye_in_block.x >= 0.0, true, eye_in_block.z >= 0.0]);
            let cuts = (0..6).filter(|&face| faces_eye(face)).map(BlockHandle::Inset).chain([bevel]);
            let is_clear = |cut: &Knob| knobs.iter().all(|face| face.at.distance(cut.at) > size::HANDLE_REACH);
            let cuts: Vec<Knob> = cuts.filter_map(knob).filter(is_clear).collect();
            knobs.extend(cuts);
        }
        knobs.sort_by_key(|knob| !knob.is_behind);
        Self { entity: entity.uuid(), drag, view: *view, knobs }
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
        format!("{name} {} m", snap(self.drag.length_m(handle), 0.0001))
    }

    pub fn grab(self, at: Pos2, state: &mut EditorState) -> Option<HandleDrag> {
        let handle = self.handle_at(at)?;
        let start_m = distance_along(self.drag.track(handle), self.view.ray(at))?;
        state.begin_drag(match handle {
            _ if matches!(self.drag, ShapeDrag::Collider(_)) => "Resize Collider",
            BlockHandle::Face(_) => "Resize Block",
            BlockHandle::Inset(_) => "Inset Face",
            BlockHandle::Bevel(_) => "Bevel Block",
        });
        Some(HandleDrag {
            block: self,
            handle,
            mark: None,
            start_m,
            applied: Pull { distance_m: 0.0, both_faces: false },
        })
    }

    pub fn paint(&self, painter: &Painter, hot: Option<BlockHandle>) {
        if let ShapeDrag::Block(block) = &self.drag {
            Wireframe::new(painter, &self.view, color::BLOCK_EDGE).cuboid(|corner| block.point(corner));
        }
        let rim = Stroke::new(size::WIRE, color::BACKDROP);
        for &Knob { handle, at, is_behind } in &self.knobs {
            let is_hot = hot == Some(handle);
            let radius = size::HANDLE * if is_hot { 1.25 } else { 1.0 };
            if let BlockHandle::Face(face) = handle {
                let fill = if is_hot { color::HANDLE_HOT } else { color::AXES[ViewSide::ALL[face].axis()] };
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
    pub mark: Option<SnapMark>,
    start_m: f64,
    /// The pull that was last applied.
    applied: Pull,
}

#[derive(Clone, Copy, PartialEq)]
struct Pull {
    distance_m: f64,
    both_faces: bool,
}

impl HandleDrag {
    /// With Shift, the opposite face moves too.
    pub fn follow(&mut self, pointer: Pos2, modifiers: Modifiers, viewport: &Viewport, state: &mut EditorState) {
        let BlockHandles { entity, drag, view, .. } = &self.block;
        let track = drag.track(self.handle);
        let Some(now_m) = distance_along(track, view.ray(pointer)) else { return };
        // An inset or a bevel is far smaller than a grid step, so it snaps ten times as finely.
        let is_face = matches!(self.handle, BlockHandle::Face(_));
        let Some(block) = state.scene().entity(*entity) else { return };
        let snapping =
            Snapping { metres: viewport.snapping.metres / if is_face { 1.0 } else { 10.0 }, ..viewport.snapping };
        let metres_per_point = view.metres_per_point(view.depth_of(track.origin));
        let steps = snapping.steps(modifiers, metres_per_point);
        let wanted_m = now_m - self.start_m;
        let on_grid = || {
            // A face that is square to the world lands on a grid line. Any other makes the size a number of steps.
            let on_axis =
                world_axis_of(track.direction).map(|axis| track.origin[axis] * track.direction[axis].signum());
            let from_m = on_axis.unwrap_or(drag.length_m(self.handle));
            let distance_m = snap(from_m + wanted_m, steps.metres) - from_m;
            steps.on.then(|| (distance_m, SnapMark { at: track.at(distance_m), kind: SnapKind::Grid }))
        };
        let input = DragInput { pointer, steps, metres_per_point };
        let snapped = || viewport.snap_face_to_geometry(block, track, wanted_m, input, state).or_else(on_grid);
        let snapped = is_face.then(snapped).flatten();
        self.mark = snapped.map(|(_, mark)| mark);
        let distance_m =
            snapped.map_or(snap(wanted_m, steps.metres), |(distance_m, _)| trim_rounding_error(distance_m));
        let pull = Pull { distance_m, both_faces: modifiers.shift };
        if pull != self.applied {
            self.applied = pull;
            state.apply("Shape Block", drag.pull(block, self.handle, pull));
        }
    }
}

/// The distance along `track` of its closest point to `ray`. `None` once the pointer has passed the track's vanishing
/// point.
pub fn distance_along(track: Ray, ray: Ray) -> Option<f64> {
    let offset = ray.origin - track.origin;
    let cosine = track.direction.dot(ray.direction);
    let distance = (offset.dot(track.direction) - cosine * offset.dot(ray.direction)) / (1.0 - cosine * cosine);
    (distance.is_finite() && (track.at(distance) - ray.origin).dot(ray.direction) > 0.0).then_some(distance)
}
