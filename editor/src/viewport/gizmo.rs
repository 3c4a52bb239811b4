//! The move, rotate and scale gizmos.
//!
//! The gizmo crate works in the pivot's local space. That keeps it precise far from the world's origin, and lets one
//! code path serve both local and world axes.

use egui::epaint::Vertex;
use egui::{Mesh, Modifiers, Painter, Pos2, Rgba, Vec2};
use glam::{BVec3, DQuat, DVec3};
use jarvig_core::internal::blockout::{FreeAxes, MoveSnap};
use jarvig_core::internal::compose::{self, TransformDrag};
use jarvig_core::{EntityUuid, Pose};
use transform_gizmo_egui::math::Transform;
use transform_gizmo_egui::{GizmoConfig, GizmoInteraction, GizmoMode, GizmoResult, GizmoVisuals};

use super::Viewport;
use super::drag_snapping::DragInput;
use super::snapping::{SnapMark, Snapping, snap};
use super::view_transform::ViewTransform;
use crate::action::Tool;
use crate::state::EditorState;
use crate::theme::{color, size};

const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];

pub struct Gizmo {
    handles: transform_gizmo_egui::Gizmo,
    pivot: Pose,
    metres_per_point: f64,
}

impl Gizmo {
    /// `None` if the tool has no gizmo, or the pivot is behind the eye.
    pub fn new(tool: Tool, pivot: Pose, view: &ViewTransform, pixels_per_point: f32) -> Option<Self> {
        let modes = match tool {
            Tool::Move => GizmoMode::all_translate(),
            Tool::Rotate => GizmoMode::all_rotate(),
            Tool::Scale => GizmoMode::all_scale(),
            _ => return None,
        };
        view.project(pivot.position)?;
        let (view_matrix, projection_matrix) = view.matrices_around(pivot);
        let [x_color, y_color, z_color] = color::AXES;
        let visuals = GizmoVisuals {
            x_color,
            y_color,
            z_color,
            s_color: color::GIZMO_RING,
            inactive_alpha: 1.0,
            highlight_alpha: 1.0,
            highlight_color: Some(color::HANDLE_HOT),
            stroke_width: size::GIZMO_STROKE,
            gizmo_size: size::GIZMO,
        };
        let handles = transform_gizmo_egui::Gizmo::new(GizmoConfig {
            view_matrix: view_matrix.into(),
            projection_matrix: projection_matrix.into(),
            viewport: view.rect,
            modes,
            visuals,
            pixels_per_point,
            ..GizmoConfig::default()
        });
        let mut gizmo = Self { handles, pivot, metres_per_point: view.metres_per_point(view.depth_of(pivot.position)) };
        gizmo.hover(None);
        Some(gizmo)
    }

    /// Highlights the handle under the pointer, and returns whether there is one.
    pub fn hover(&mut self, pointer: Option<Pos2>) -> bool {
        let cursor_pos = pointer.unwrap_or_default().into();
        self.update(GizmoInteraction { cursor_pos, hovered: pointer.is_some(), ..GizmoInteraction::default() });
        self.handles.is_focused()
    }

    /// Starts to drag the selection, if there is a handle at `at`. With `copying`, the drag moves a duplicate.
    pub fn grab(mut self, at: Pos2, copying: bool, state: &mut EditorState) -> Option<GizmoDrag> {
        let pressed = GizmoInteraction { cursor_pos: at.into(), hovered: true, drag_started: true, dragging: true };
        let grabbed = self.update(pressed)?;
        state.begin_drag(match grabbed {
            _ if copying => "Duplicate",
            GizmoResult::Translation { .. } => "Move",
            GizmoResult::Scale { .. } => "Scale",
            _ => "Rotate",
        });
        let originals = copying.then(|| state.selection.as_slice().to_vec());
        let is_move = matches!(grabbed, GizmoResult::Translation { .. });
        let free =
            FreeAxes { rotation: self.pivot.rotation, mask: if is_move { self.free_axes(at) } else { BVec3::FALSE } };
        Some(GizmoDrag { gizmo: self, drag: None, free, selection: None, mark: None, originals, motion: None })
    }

    /// The axes along which the grabbed handle moves. The crate does not say which handle that is, so it is tried.
    fn free_axes(&mut self, at: Pos2) -> BVec3 {
        let mut free = BVec3::FALSE;
        for nudge in [Vec2::X, Vec2::Y] {
            let cursor_pos = (at + nudge * size::HANDLE).into();
            let nudged = self.update(GizmoInteraction { cursor_pos, dragging: true, ..GizmoInteraction::default() });
            if let Some(GizmoResult::Translation { total, .. }) = nudged {
                free |= DVec3::from(total).abs().cmpgt(DVec3::splat(0.01 * self.metres_per_point));
            }
        }
        free
    }

    pub fn paint(&self, painter: &Painter) {
        let drawn = self.handles.draw();
        let vertex = |(pos, [r, g, b, a]): ([f32; 2], [f32; 4])| Vertex {
            pos: pos.into(),
            uv: egui::epaint::WHITE_UV,
            color: Rgba::from_rgba_premultiplied(r, g, b, a).into(),
        };
        let vertices = drawn.vertices.into_iter().zip(drawn.colors).map(vertex).collect();
        let handles = Mesh { indices: drawn.indices, vertices, ..Mesh::default() };

        // A dark outline keeps the handles visible on any background.
        let mut shadow = handles.clone();
        for vertex in &mut shadow.vertices {
            vertex.color = color::SHADOW.gamma_multiply_u8(vertex.color.a());
        }
        for offset in [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN] {
            let mut rim = shadow.clone();
            rim.translate(offset * size::WIRE);
            painter.add(rim);
        }
        painter.add(handles);
    }

    fn update(&mut self, interaction: GizmoInteraction) -> Option<GizmoResult> {
        self.handles.update(interaction, &[Transform::default()]).map(|(result, _)| result)
    }
}

/// The total motion of a drag so far, in the pivot's local space.
#[derive(Clone, Copy, PartialEq)]
enum Motion {
    Move(DVec3),
    Rotate { axis: DVec3, degrees: f64 },
    Scale(DVec3),
}

impl Motion {
    /// The crate snaps in f32, which would leave 0.1 as 0.10000000149, so its result is snapped again. A move is not
    /// snapped yet.
    fn of(result: GizmoResult, steps: Snapping) -> Option<Self> {
        match result {
            GizmoResult::Translation { total, .. } => Some(Self::Move(total.into())),
            GizmoResult::Rotation { axis, total, .. } => {
                Some(Self::Rotate { axis: axis.into(), degrees: snap(-total.to_degrees(), steps.degrees) })
            }
            GizmoResult::Scale { total } => {
                let least = steps.factor.min(0.5);
                Some(Self::Scale(DVec3::from(total).map(|it| (1.0 + snap(it - 1.0, steps.factor)).max(least))))
            }
            GizmoResult::Arcball { .. } => None,
        }
    }

    fn is_still(self) -> bool {
        match self {
            Self::Move(offset) => offset == DVec3::ZERO,
            Self::Rotate { degrees, .. } => degrees == 0.0,
            Self::Scale(factors) => factors == DVec3::ONE,
        }
    }
}

pub struct GizmoDrag {
    pub gizmo: Gizmo,
    /// The dragged entities' starting poses. It is made at the first motion, so that a plain click copies and changes
    /// nothing.
    drag: Option<TransformDrag>,
    free: FreeAxes,
    /// What a move snaps by. It is made at the first motion too.
    selection: Option<MoveSnap>,
    pub mark: Option<SnapMark>,
    /// What was selected, if the drag makes copies.
    originals: Option<Vec<EntityUuid>>,
    motion: Option<Motion>,
}

impl GizmoDrag {
    pub fn follow(&mut self, pointer: Pos2, modifiers: Modifiers, viewport: &Viewport, state: &mut EditorState) {
        let Gizmo { handles, pivot, metres_per_point } = &mut self.gizmo;
        let steps = viewport.snapping.steps(modifiers, *metres_per_point);
        let input = DragInput { pointer, steps, metres_per_point: *metres_per_point };
        let pivot = *pivot;
        handles.update_config(GizmoConfig {
            snapping: steps.on && state.tool == Tool::Rotate,
            snap_angle: steps.degrees.to_radians() as f32,
            ..*handles.config()
        });
        let dragging = GizmoInteraction { cursor_pos: pointer.into(), dragging: true, ..GizmoInteraction::default() };
        let Some(motion) = self.gizmo.update(dragging).and_then(|result| Motion::of(result, steps)) else { return };
        let motion = match motion {
            Motion::Move(offset) => Motion::Move(self.snapped(offset, input, viewport, state)),
            other => other,
        };
        if self.motion == Some(motion) || (self.drag.is_none() && motion.is_still()) {
            return;
        }
        self.motion = Some(motion);
        let drag = self.drag.get_or_insert_with(|| {
            if self.originals.is_some() {
                state.duplicate_selection();
                // From now on it is the copies that must not snap to themselves.
                self.selection = MoveSnap::new(state.scene(), state.project(), unlocked(state));
            }
            TransformDrag::new(state.scene(), unlocked(state))
        });
        let edits = match motion {
            Motion::Move(offset) => drag.translate(pivot.rotation * offset),
            Motion::Rotate { axis, degrees } => {
                drag.rotate(pivot.position, DQuat::from_axis_angle(pivot.rotation * axis, degrees.to_radians()))
            }
            Motion::Scale(factors) => drag.scale(pivot, factors),
        };
        state.apply("Transform", edits);
    }

    /// Snaps a move. Both offsets are in the pivot's local space.
    fn snapped(&mut self, offset: DVec3, input: DragInput, viewport: &Viewport, state: &EditorState) -> DVec3 {
        if self.selection.is_none() {
            self.selection = MoveSnap::new(state.scene(), state.project(), unlocked(state));
        }
        let Some(selection) = &self.selection else { return DVec3::ZERO };
        let wanted = self.free.rotation * DVec3::select(self.free.mask, offset, DVec3::ZERO);
        let (snapped, mark) = viewport.snap_move(selection, wanted, self.free, input, state);
        self.mark = mark;
        (self.free.rotation.conjugate() * snapped).map(compose::trim_rounding_error)
    }

    /// Selects the originals again after a cancelled drag has removed their copies.
    pub fn restore_selection(&self, state: &mut EditorState) {
        if let Some(originals) = &self.originals {
            state.selection.set(originals.iter().copied());
        }
    }

    /// The motion so far, as text for the tooltip.
    pub fn readout(&self) -> Option<String> {
        let by_axis = |values: DVec3, still: f64, format_value: fn(f64) -> String| {
            let changed = AXIS_NAMES.iter().zip(values.to_array()).filter(|&(_, value)| value != still);
            changed.map(|(axis, value)| format!("{axis} {}", format_value(value))).collect::<Vec<_>>().join("   ")
        };
        Some(match self.motion.filter(|motion| !motion.is_still())? {
            Motion::Move(offset) => by_axis(offset, 0.0, |metres| format!("{:+} m", snap(metres, 0.0001))),
            Motion::Rotate { degrees, .. } => format!("{degrees:+}°"),
            Motion::Scale(factors) => by_axis(factors, 1.0, |factor| format!("×{factor:.2}")),
        })
    }
}

fn unlocked(state: &EditorState) -> impl Iterator<Item = EntityUuid> {
    state.selected().filter(|&entity| !state.is_locked(entity)).map(|entity| entity.uuid())
}
