//! The move, rotate and scale gizmos.
//!
//! The gizmo crate works in the pivot's local space. That keeps it precise far from the world's origin, and lets one
//! code path serve both local and world axes.

use egui::epaint::Vertex;
use egui::{Mesh, Modifiers, Painter, Pos2, Rgba, Vec2};
use glam::{DQuat, DVec3};
use jarvig_core::internal::compose::TransformDrag;
use jarvig_core::{EntityUuid, Pose};
use transform_gizmo_egui::math::Transform;
use transform_gizmo_egui::{GizmoConfig, GizmoInteraction, GizmoMode, GizmoResult, GizmoVisuals};

use super::snapping::{Snapping, snap};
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
        Some(GizmoDrag { gizmo: self, drag: None, originals, motion: None })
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
    /// The crate snaps in f32, which would leave 0.1 as 0.10000000149, so its result is snapped again.
    fn of(result: GizmoResult, steps: Snapping) -> Option<Self> {
        match result {
            GizmoResult::Translation { total, .. } => {
                Some(Self::Move(DVec3::from(total).map(|metres| snap(metres, steps.metres))))
            }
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
    /// What was selected, if the drag makes copies.
    originals: Option<Vec<EntityUuid>>,
    motion: Option<Motion>,
}

impl GizmoDrag {
    pub fn follow(&mut self, pointer: Pos2, modifiers: Modifiers, snapping: Snapping, state: &mut EditorState) {
        let Gizmo { handles, pivot, metres_per_point } = &mut self.gizmo;
        let steps = snapping.steps(modifiers, *metres_per_point);
        let pivot = *pivot;
        handles.update_config(GizmoConfig {
            snapping: steps.on && state.tool != Tool::Scale,
            snap_distance: steps.metres as f32,
            snap_angle: steps.degrees.to_radians() as f32,
            ..*handles.config()
        });
        let dragging = GizmoInteraction { cursor_pos: pointer.into(), dragging: true, ..GizmoInteraction::default() };
        let Some(motion) = self.gizmo.update(dragging).and_then(|result| Motion::of(result, steps)) else { return };
        if self.motion == Some(motion) || (self.drag.is_none() && motion.is_still()) {
            return;
        }
        self.motion = Some(motion);
        let drag = self.drag.get_or_insert_with(|| {
            if self.originals.is_some() {
                state.duplicate_selection();
            }
            TransformDrag::new(state.scene(), state.selection.iter())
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
            Motion::Move(offset) => by_axis(offset, 0.0, |metres| format!("{metres:+} m")),
            Motion::Rotate { degrees, .. } => format!("{degrees:+}°"),
            Motion::Scale(factors) => by_axis(factors, 1.0, |factor| format!("×{factor:.2}")),
        })
    }
}
