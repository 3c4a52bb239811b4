//! The outlines of colliders, triggers and pawns, and picking by them.

use egui::{Painter, Pos2};
use foldhash::HashSet;
use glam::{DMat3, DVec3};
use jarvig_core::component::{Collider, ColliderShape, Flyer, Mesh, MeshRenderer, Walker};
use jarvig_core::internal::collider::{collider_box, primitive_size};
use jarvig_core::internal::scene::Slot;
use jarvig_core::{EntityRef, EntityUuid, Pose, Project, WorldBounds};

use super::Viewport;
use super::collider_index::{has_outline, is_drawn, is_pawn, is_trigger};
use super::markers::Marker;
use super::view_transform::ViewTransform;
use super::wireframe::{Wireframe, capsule_lines, cube_edges, distance_to_line};
use crate::state::EditorState;
use crate::theme::{color, kinds, size};

/// More would hide the level. Those that look largest are drawn.
const MAX_OUTLINES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Box,
    Sphere,
    Capsule,
}

impl Form {
    pub fn shape(self) -> ColliderShape {
        match self {
            Self::Box => ColliderShape::Box,
            Self::Sphere => ColliderShape::Sphere,
            Self::Capsule => ColliderShape::Capsule,
        }
    }
}

/// What an entity collides as. A mesh, a hull or a terrain is shown as the box around it.
#[derive(Clone, Copy)]
pub struct Outline {
    pub entity: EntityUuid,
    pub form: Form,
    /// The shape's centre, and the entity's axes.
    pub pose: Pose,
    /// In the world, so with the entity's scale.
    pub size_m: DVec3,
}

impl Outline {
    pub fn of(entity: EntityRef, project: Option<&Project>) -> Option<Self> {
        if !has_outline(entity) {
            return None;
        }
        let pose = entity.pose();
        // A pawn is upright and keeps its size, whatever its Transform says.
        let pawn = |form, center_height_m: f64, radius_m: f64, height_m| Self {
            entity: entity.uuid(),
            form,
            pose: Pose { position: pose.position + DVec3::Y * center_height_m, ..Pose::IDENTITY },
            size_m: DVec3::splat(2.0 * radius_m).with_y(height_m),
        };
        if let Some(walker) = entity.get::<Walker>() {
            return Some(pawn(Form::Capsule, walker.height_m / 2.0, walker.radius_m, walker.height_m));
        }
        if let Some(flyer) = entity.get::<Flyer>() {
            return Some(pawn(Form::Sphere, flyer.eye_height_m, flyer.radius_m, 2.0 * flyer.radius_m));
        }
        let (center, size) = collider_box(entity, project);
        let form = form_of(entity);
        let size_m = primitive_size(form.shape(), (size * entity.scale()).abs());
        let pose = Pose { position: pose.transform_point(center * entity.scale()), ..pose };
        (size_m.is_finite() && pose.position.is_finite()).then_some(Self { entity: entity.uuid(), form, pose, size_m })
    }

    pub fn bounds(&self) -> WorldBounds {
        let half = DMat3::from_quat(self.pose.rotation).abs() * self.size_m / 2.0;
        WorldBounds::point(self.pose.position - half).union(WorldBounds::point(self.pose.position + half))
    }

    /// In the frame of `pose`.
    fn lines(&self) -> Vec<Vec<DVec3>> {
        match self.form {
            Form::Box => cube_edges().map(|edge| edge.map(|corner| corner * self.size_m / 2.0).into()).collect(),
            Form::Sphere | Form::Capsule => capsule_lines(DVec3::ZERO, self.size_m.x / 2.0, self.size_m.y),
        }
    }

    /// How far a point of the screen is from the nearest line.
    fn distance_to(&self, pointer: Pos2, view: &ViewTransform) -> f32 {
        let lines = self.lines();
        let segments = lines.iter().flat_map(|line| line.windows(2));
        let shown =
            segments.filter_map(|ends| view.project_line([0, 1].map(|end| self.pose.transform_point(ends[end]))));
        shown.map(|line| distance_to_line(pointer, line)).fold(f32::INFINITY, f32::min)
    }

    fn contains(&self, point: DVec3) -> bool {
        (self.pose.rotation.conjugate() * (point - self.pose.position)).abs().cmple(self.size_m / 2.0).all()
    }
}

fn form_of(entity: EntityRef) -> Form {
    let collider = entity.get::<Collider>();
    let fits = collider.is_none_or(|collider| collider.size_m == DVec3::ZERO);
    let scale = entity.scale().abs();
    let round_mesh = entity.get::<MeshRenderer>().filter(|_| fits && scale.min_element() == scale.max_element());
    match (collider.map_or(ColliderShape::Auto, |collider| collider.shape), round_mesh.map(|it| &it.mesh)) {
        (ColliderShape::Box, _) => Form::Box,
        (ColliderShape::Sphere, _) => Form::Sphere,
        (ColliderShape::Capsule, _) => Form::Capsule,
        (_, Some(Mesh::Sphere(_))) => Form::Sphere,
        (_, Some(Mesh::Capsule(_))) => Form::Capsule,
        _ => Form::Box,
    }
}

/// The outlines that are in view. They are found again only when the level or the view has changed.
#[derive(Default)]
pub struct OutlinesInView {
    key: Option<(u64, ViewTransform, bool)>,
    outlines: Vec<Outline>,
}

impl Viewport {
    /// The outlines that are drawn, in no particular order.
    pub fn outlined_colliders(&self) -> impl Iterator<Item = EntityUuid> {
        self.outlines.outlines.iter().map(|outline| outline.entity)
    }

    pub(super) fn find_outlines(&mut self, state: &EditorState) {
        // Over the game's own view they show only on request.
        let shows_all = self.display.all_colliders;
        if !(self.shows_editor_overlays(state) || self.display.overlays && shows_all) {
            return self.outlines = OutlinesInView::default();
        }
        let view = self.cut_view(state);
        let key = Some((self.cache.revision, view, shows_all));
        if self.outlines.key == key {
            return;
        }
        let index = &self.cache.colliders;
        let selected: HashSet<Slot> = state.selected().rev().take(MAX_OUTLINES).map(EntityRef::slot).collect();
        let drawn: Box<dyn Iterator<Item = &Slot>> =
            if shows_all { Box::new(index.drawn.iter()) } else { Box::new(selected.intersection(&index.drawn)) };
        let frustum = view.frustum_through(view.rect);
        let with_priority = |entity: EntityRef| {
            let outline = Outline::of(entity, state.project())?;
            let (center, radius_m) = (outline.pose.position, outline.size_m.length() / 2.0);
            let is_in_view = frustum.iter().all(|side| side.depth_inside(center) >= -radius_m);
            // From inside a pawn, its lines would be a cage across the picture.
            let is_own = is_pawn(entity) && outline.contains(view.eye.position);
            if !is_in_view || is_own || !self.is_shown(entity) {
                return None;
            }
            let span = radius_m / view.metres_per_point(view.depth_of(center).max(radius_m));
            Some((if selected.contains(&entity.slot()) { f64::INFINITY } else { span }, outline))
        };
        let entities = index.unseen.iter().chain(drawn).filter_map(|&slot| state.scene().at_slot(slot));
        let mut found: Vec<(f64, Outline)> = entities.filter_map(with_priority).collect();
        if found.len() > MAX_OUTLINES {
            found.select_nth_unstable_by(MAX_OUTLINES, |a, b| b.0.total_cmp(&a.0));
            found.truncate(MAX_OUTLINES);
        }
        self.outlines = OutlinesInView { key, outlines: found.into_iter().map(|(_, outline)| outline).collect() };
    }

    pub(super) fn paint_colliders(&self, painter: &Painter, state: &EditorState) {
        let view = self.view(state);
        for (entity, outline) in self.outlines_with_entities(state) {
            let is_selected = state.selection.contains(outline.entity) && !state.game_has_pointer();
            let tint = match (is_pawn(entity), is_trigger(entity)) {
                (_, true) if !state.visitors_of(outline.entity).is_empty() => color::TRIGGER_VISITED,
                _ if is_selected && !is_drawn(entity) => color::SELECTION,
                (true, _) => color::GAMEPLAY,
                (false, true) => color::TRIGGER,
                (false, false) => color::COLLIDER,
            };
            let wireframe = Wireframe::new(painter, &view, tint).bold().placed(outline.pose);
            outline.lines().into_iter().for_each(|line| wireframe.path(line));
        }
    }

    /// An icon in the middle of each outline that has nothing else to show.
    pub(super) fn collider_markers(&self, view: &ViewTransform, state: &EditorState) -> Vec<Marker> {
        let unseen = self.outlines_with_entities(state).filter(|&(entity, _)| !is_drawn(entity));
        let marker =
            |(entity, it): (_, &Outline)| Marker::new(it.entity, it.pose.position, kinds::of_contents(entity), view);
        unseen.filter_map(marker).collect()
    }

    /// Only an outline's lines count, so that what stands in or behind a trigger can still be clicked.
    pub(super) fn collider_at(&self, pointer: Pos2, state: &EditorState) -> Option<EntityUuid> {
        let view = self.view(state);
        let unseen = self.outlines_with_entities(state).filter(|&(entity, _)| !is_drawn(entity));
        let distances = unseen.map(|(_, outline)| (outline.distance_to(pointer, &view), outline.entity));
        distances.filter(|it| it.0 <= size::LINE_REACH).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, entity)| entity)
    }

    fn outlines_with_entities<'a>(
        &'a self,
        state: &'a EditorState,
    ) -> impl Iterator<Item = (EntityRef<'a>, &'a Outline)> {
        self.outlines.outlines.iter().filter_map(|outline| Some((state.scene().entity(outline.entity)?, outline)))
    }
}
