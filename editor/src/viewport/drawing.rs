//! The Draw tool: drag a footprint, let go, pull its height and click.
//!
//! What is drawn is in the level from the first moment that it has a size, inside one open drag. So it is lit and cuts
//! as it will when it is done, and Esc takes it away again.

use egui::{Modifiers, Pos2};
use glam::DVec3;
use jarvig_core::component::ParametricBlock;
use jarvig_core::internal::blockout::{CutLayers, DrawPlane, Opening, Sketch, snap};
use jarvig_core::internal::numbered_name;
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, Ray};

use super::Viewport;
use super::block_handles::distance_along;
use super::snapping::{SnapKind, SnapMark, Snapping};
use crate::action::DrawKind;
use crate::state::EditorState;

/// A click within this many points of where the footprint was let go uses the last height.
const PULL_TOLERANCE: f32 = 6.0;
/// The height follows the pointer up the screen when its direction is within about 18° of the line of sight.
const MAX_PULL_COSINE: f64 = 0.95;

/// What the Draw tool and Hollow keep from one use to the next.
pub struct DrawSettings {
    pub kind: DrawKind,
    /// The last kind that was not a cutter.
    pub solid_kind: DrawKind,
    /// The last height that was pulled.
    pub height_m: f64,
    /// The thickness of a hollowed block's walls, and of a wall that is drawn as a line.
    pub wall_m: f64,
}

impl Default for DrawSettings {
    fn default() -> Self {
        Self { kind: DrawKind::Block, solid_kind: DrawKind::Block, height_m: 3.0, wall_m: 0.25 }
    }
}

/// Something that is being drawn.
pub struct Drawing {
    pub kind: DrawKind,
    pub sketch: Sketch,
    pub stage: Stage,
    pub mark: Option<SnapMark>,
    /// What a cutter goes through.
    layers: Option<CutLayers>,
    /// The pointer on the plane, in its local space and not snapped.
    pointer: DVec3,
    /// The entities that are in the level so far, and the sketch that they show.
    entities: Vec<Entity>,
    shown: Option<Sketch>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Footprint,
    /// A cutter is dragged along a cut wall in a plan. Only its width is drawn.
    Doorway,
    /// The button was let go here, and the pointer has not left that place yet.
    Released(Pos2),
    /// The height follows the pointer.
    Pulling(Pos2),
}

impl Drawing {
    fn new(kind: DrawKind, sketch: Sketch, stage: Stage, layers: Option<CutLayers>) -> Self {
        Self { kind, sketch, stage, mark: None, layers, pointer: sketch.start, entities: Vec::new(), shown: None }
    }

    /// Whether the button has been let go, and a click will finish.
    pub fn awaits_height(&self) -> bool {
        matches!(self.stage, Stage::Released(_) | Stage::Pulling(_))
    }

    /// Makes the level show the sketch.
    fn show(&mut self, state: &mut EditorState) {
        if self.shown.replace(self.sketch) == Some(self.sketch) {
            return;
        }
        let mut wanted = match (&self.layers, self.kind.creatable()) {
            _ if !self.sketch.has_area() => Vec::new(),
            (Some(layers), _) => layers.cutters(state.scene(), &self.sketch, "Cutter"),
            (None, Some(kind)) => {
                let mut entity = kind.entity_with(state.last_material.as_ref());
                self.sketch.fit(&mut entity);
                vec![entity]
            }
            (None, None) => Vec::new(),
        };
        if wanted.iter().map(|entity| entity.parent).eq(self.entities.iter().map(|entity| entity.parent)) {
            for (entity, wanted) in self.entities.iter().zip(wanted) {
                state.apply("Draw", wanted.components.into_iter().map(|it| Edit::SetComponent(entity.uuid, it)));
            }
            return;
        }
        state.apply("Draw", self.entities.drain(..).map(|entity| Edit::Delete(entity.uuid)));
        wanted.retain(|entity| create_numbered(entity.clone(), state).is_some());
        self.entities = wanted;
    }
}

/// Adds an entity to the open drag, under a name that no other has.
pub fn create_numbered(mut entity: Entity, state: &mut EditorState) -> Option<EntityUuid> {
    entity.name = numbered_name(state.scene(), &entity.name);
    state.apply("Create", [Edit::Create(entity)])?.pop()
}

impl Viewport {
    /// The drawing that a press here would begin. `None` if there is nothing here to draw on, or to cut.
    pub(super) fn drawing_at(&self, at: Pos2, modifiers: Modifiers, state: &EditorState) -> Option<Drawing> {
        let kind = self.draw.kind;
        if kind == DrawKind::Cutter && self.section_at(at, state).is_some() {
            return self.doorway_at(at, modifiers, state);
        }
        let aimed = self.aim(at, state);
        let catches_corners = kind != DrawKind::Cutter && !modifiers.command && !self.view(state).is_orthographic();
        let surface = catches_corners.then(|| self.top_corner_near(at, aimed, state)).flatten().or(aimed)?;
        let mut plane = surface.plane(state);
        let (mut start, mut mark) = self.snap_on(&plane, plane.project(surface.position), at, modifiers, state);
        let layers = if kind == DrawKind::Cutter {
            let target = state.scene().entity(surface.entity?).filter(|&target| !state.is_locked(target))?;
            Some(self.query(state, |query| CutLayers::behind(query, target, surface.position, plane.normal()))?)
        } else {
            None
        };
        if layers.is_none()
            && let Some(floor) = self.higher_floor_at(plane.to_world(start), state)
        {
            plane = floor.plane(state);
            (start, mark) = self.snap_on(&plane, plane.project(surface.position), at, modifiers, state);
        }
        let sketch = Sketch { plane, start, end: start, height_m: self.draw.height_m, is_wide: false };
        Some(Drawing { mark, ..Drawing::new(kind, sketch, Stage::Footprint, layers) })
    }

    fn doorway_at(&self, at: Pos2, modifiers: Modifiers, state: &EditorState) -> Option<Drawing> {
        let wall = self.section_at(at, state)?;
        let (plane, layers) = self.face_to_cut(wall, state)?;
        let near = plane.project(wall.position);
        let mut sketch = self.query(state, |query| Opening::DOOR.sketch(query, plane, near, self.snapping.metres));
        let (start, mark) = self.snap_on(&plane, near, at, modifiers, state);
        sketch.start = start.with_y(sketch.start.y);
        sketch.end = start.with_y(sketch.end.y);
        Some(Drawing { mark, ..Drawing::new(DrawKind::Cutter, sketch, Stage::Doorway, Some(layers)) })
    }

    pub(super) fn begin_drawing(&mut self, at: Pos2, modifiers: Modifiers, state: &mut EditorState) -> bool {
        self.drawing = self.drawing_at(at, modifiers, state);
        if let Some(drawing) = &self.drawing {
            state.begin_drag(&drawing.kind.label());
        }
        self.drawing.is_some()
    }

    /// Moves the footprint's far corner to the pointer.
    pub(super) fn drag_footprint(&mut self, to: Pos2, modifiers: Modifiers, state: &mut EditorState) {
        let Some(Drawing { kind, sketch: Sketch { plane, .. }, stage, .. }) = self.drawing else { return };
        let ray = self.view(state).ray(to);
        let is_doorway = stage == Stage::Doorway;
        let Some(pointer) = (if is_doorway { Some(plane.project(ray.origin)) } else { plane.intersect(ray) }) else {
            return;
        };
        let (end, mark) = self.snap_on(&plane, pointer, to, modifiers, state);
        let pulls_height = self.pulls_height(kind, state);
        let Some(mut drawing) = self.drawing.take() else { return };
        drawing.pointer = pointer;
        drawing.sketch.is_wide = modifiers.shift;
        drawing.mark = mark.filter(|_| !is_doorway);
        drawing.sketch.stretch_to(if is_doorway { end.with_y(drawing.sketch.end.y) } else { end });
        match kind {
            DrawKind::Block | DrawKind::Arch => drawing.sketch.thicken(self.draw.wall_m, pointer),
            DrawKind::Plane => drawing.sketch.height_m = ParametricBlock::MIN_SIZE_M,
            _ => {}
        }
        if let Some(layers) = &mut drawing.layers
            && let Some(thinner) = self.query(state, |query| layers.thinner_at_end(query, &drawing.sketch))
        {
            *layers = thinner;
        }
        if !pulls_height {
            drawing.show(state);
        }
        self.drawing = Some(drawing);
    }

    /// A cutter and a plane have no height to pull, and in an orthographic view a height may not show.
    fn pulls_height(&self, kind: DrawKind, state: &EditorState) -> bool {
        !matches!(kind, DrawKind::Cutter | DrawKind::Plane) && !self.view(state).is_orthographic()
    }

    pub(super) fn release_footprint(&mut self, at: Pos2, state: &mut EditorState) {
        let Some(mut drawing) = self.drawing.take() else { return };
        if !drawing.sketch.has_area() {
            return state.cancel_drag();
        }
        let pulls_height = self.pulls_height(drawing.kind, state);
        drawing.stage = Stage::Released(at);
        self.drawing = Some(drawing);
        if !pulls_height {
            self.finish_drawing(state);
        }
    }

    /// Makes the height follow the pointer, once the footprint has been let go.
    pub(super) fn pull_height(&mut self, to: Pos2, modifiers: Modifiers, state: &mut EditorState) {
        let released_at = match self.drawing.as_ref().map(|drawing| drawing.stage) {
            Some(Stage::Released(at)) if at.distance(to) > PULL_TOLERANCE => at,
            Some(Stage::Pulling(at)) => at,
            _ => return,
        };
        let Some(mut drawing) = self.drawing.take() else { return };
        drawing.stage = Stage::Pulling(released_at);
        let plane = drawing.sketch.plane;
        let view = self.view(state);
        let track = Ray::new(plane.to_world(drawing.pointer), plane.normal());
        let metres_per_point = view.metres_per_point(view.depth_of(track.origin).abs());
        let pulled_m = if view.ray(released_at).direction.dot(track.direction).abs() > MAX_PULL_COSINE {
            Some(f64::from(released_at.y - to.y) * metres_per_point)
        } else {
            distance_along(track, view.ray(to))
        };
        if let Some(pulled_m) = pulled_m {
            let steps = self.drawing_steps(modifiers, metres_per_point);
            let is_other = |entity: EntityRef| drawing.entities.iter().all(|it| it.uuid != entity.uuid());
            let vertex = if steps.vertices { self.vertex_near(to, is_other, state) } else { None };
            let on_grid_m = snap(plane.level_m + plane.facing * pulled_m, steps.metres);
            let top_m = vertex.map_or(on_grid_m, |vertex| plane.to_local(vertex)[plane.axis]);
            let height_m = (top_m - plane.level_m) * plane.facing;
            let least_m = steps.metres.max(ParametricBlock::MIN_SIZE_M).copysign(pulled_m);
            drawing.sketch.height_m = if height_m.abs() < ParametricBlock::MIN_SIZE_M { least_m } else { height_m };
            drawing.mark = vertex.map(|at| SnapMark { at, kind: SnapKind::Vertex });
        }
        drawing.show(state);
        self.drawing = Some(drawing);
    }

    /// Keeps what has been drawn, and selects it.
    pub(super) fn finish_drawing(&mut self, state: &mut EditorState) {
        let Some(mut drawing) = self.drawing.take() else { return };
        drawing.show(state);
        state.commit_drag();
        if matches!(drawing.stage, Stage::Pulling(_)) {
            self.draw.height_m = drawing.sketch.volume().size_m[drawing.sketch.plane.axis];
        }
        if !drawing.entities.is_empty() {
            state.selection.set(drawing.entities.iter().map(|entity| entity.uuid));
        }
    }

    /// Drawing and measuring snap to the grid whether or not moving does, until Ctrl is held.
    pub(super) fn drawing_steps(&self, modifiers: Modifiers, metres_per_point: f64) -> Snapping {
        Snapping { on: true, ..self.snapping }.steps(modifiers, metres_per_point)
    }

    /// Snaps a point of the plane, which the pointer is over. Both it and the result are in the plane's local space.
    pub(super) fn snap_on(
        &self,
        plane: &DrawPlane,
        local: DVec3,
        pointer: Pos2,
        modifiers: Modifiers,
        state: &EditorState,
    ) -> (DVec3, Option<SnapMark>) {
        let view = self.view(state);
        let steps = self.drawing_steps(modifiers, view.metres_per_point(view.depth_of(plane.to_world(local)).abs()));
        // What is being drawn or cut has vertices that follow the pointer.
        let drawn: &[Entity] = self.drawing.as_ref().map_or(&[], |drawing| &drawing.entities);
        let is_still = |entity: EntityRef| {
            let parent = entity.parent().map(|parent| parent.uuid());
            let changes = |it: &Entity| it.parent.is_some() && [Some(entity.uuid()), parent].contains(&it.parent);
            !drawn.iter().any(|it| it.uuid == entity.uuid() || changes(it))
        };
        if steps.vertices
            && let Some(at) = self.vertex_near(pointer, is_still, state)
        {
            return (plane.project(at), Some(SnapMark { at, kind: SnapKind::Vertex }));
        }
        let snapped = plane.snap(local, steps.metres);
        (snapped, steps.on.then(|| SnapMark { at: plane.to_world(snapped), kind: SnapKind::Grid }))
    }
}
