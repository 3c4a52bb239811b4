//! Picking: finding what is under the pointer, or inside a selection box.

use egui::{Modifiers, Pos2, Rect};
use foldhash::HashSet;
use glam::DVec3;
use jarvig_core::internal::arrange::enclosed;
use jarvig_core::{EntityRef, EntityUuid};

use super::markers::{self, Marker, Markers};
use super::{Viewport, groups};
use crate::state::EditorState;

/// The ground plane is hit only within this many times the eye's height, so that nothing lands near the horizon.
const MAX_GROUND_DISTANCE: f64 = 12.0;

/// A visible point on an entity or on the ground plane, in world space.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceHit {
    /// `None` for the ground plane, y = 0, on which the grid lies.
    pub entity: Option<EntityUuid>,
    pub position: DVec3,
    pub normal: DVec3,
}

impl Viewport {
    /// Picks on the GPU, which is exact to the pixel and no slower in a large level. With no device, or one that is
    /// busy in the background, it casts a ray.
    pub(super) fn surface_at(&mut self, at: Pos2, state: &mut EditorState) -> Option<SurfaceHit> {
        self.sync(state);
        let view = self.view(state);
        if !view.rect.contains(at) {
            return None;
        }
        if let Some(wall) = self.section_at(at, state) {
            return Some(wall);
        }
        let frame = self.frame(state);
        let uv = (at - self.panel.min) / self.panel.size();
        if let Some(picture) = &mut self.picture
            && !picture.is_drawing()
            && let Ok(picked) = picture.pick(uv, frame, &self.cache, state)
        {
            return picked;
        }
        let hit = state.raycast(self.pointer_ray(at, state), &|entity| self.is_shown(entity))?;
        Some(SurfaceHit { entity: Some(hit.entity), position: hit.position, normal: hit.normal })
    }

    pub(super) fn surface_or_ground(&mut self, at: Pos2, state: &mut EditorState) -> Option<SurfaceHit> {
        self.surface_at(at, state).or_else(|| {
            let ray = self.view(state).ray(at);
            let distance = -ray.origin.y / ray.direction.y;
            let is_near = distance > 0.0 && distance <= MAX_GROUND_DISTANCE * ray.origin.y.abs().max(1.0);
            is_near.then(|| SurfaceHit { entity: None, position: ray.at(distance).with_y(0.0), normal: DVec3::Y })
        })
    }

    pub(super) fn entity_at(&mut self, at: Pos2, state: &mut EditorState) -> Option<EntityUuid> {
        let overlay = self.markers(state).at(at).or_else(|| self.collider_at(at, state));
        let overlay = overlay.or_else(|| self.cutter_at(at, state));
        overlay.or_else(|| self.surface_at(at, state)?.entity)
    }

    /// Like [`entity_at`](Self::entity_at), but it looks through what is locked.
    fn unlocked_entity_at(&mut self, at: Pos2, state: &mut EditorState) -> Option<EntityUuid> {
        let nearest = self.entity_at(at, state)?;
        let is_free = |uuid: &EntityUuid| state.scene().entity(*uuid).is_some_and(|it| self.can_select(it, state));
        Some(nearest).filter(is_free).or_else(|| {
            let ray = self.pointer_ray(at, state);
            Some(state.raycast(ray, &|entity| self.can_select(entity, state))?.entity)
        })
    }

    /// What a click here would select: see [`groups::click_target`].
    pub(super) fn click_target(&mut self, at: Pos2, going_inside: bool, state: &mut EditorState) -> Option<EntityUuid> {
        let hit = self.unlocked_entity_at(at, state)?;
        Some(groups::click_target(state.scene().entity(hit)?, going_inside, state))
    }

    fn can_select(&self, entity: EntityRef, state: &EditorState) -> bool {
        self.is_shown(entity) && !state.is_locked(entity)
    }

    /// Shift or Ctrl adds an entity to the selection, or takes it out. Alt takes the entity itself, and not its group.
    pub(super) fn select_at(&mut self, at: Pos2, modifiers: Modifiers, state: &mut EditorState) {
        let is_toggling = modifiers.shift || modifiers.command;
        let entity =
            if modifiers.alt { self.unlocked_entity_at(at, state) } else { self.click_target(at, !is_toggling, state) };
        if is_toggling {
            if let Some(entity) = entity {
                state.selection.toggle(entity);
            }
        } else {
            state.selection.set(entity);
        }
    }

    /// Selects what lies wholly inside the box, even if it is occluded. Shift adds to the selection, and Ctrl removes
    /// from it.
    pub(super) fn select_within(&mut self, selection_box: Rect, modifiers: Modifiers, state: &mut EditorState) {
        let region = self.view(state).frustum_through(selection_box);
        let solids = enclosed(state.scene(), state.project(), &region).filter(|&entity| self.is_shown(entity));
        let marked = self.markers_on_screen(state).into_iter().filter(|marker| selection_box.contains(marker.at));
        let mut boxed: Vec<EntityUuid> =
            solids.map(EntityRef::uuid).chain(marked.map(|marker| marker.entity)).collect();
        let can_be_boxed = |entity| !state.is_locked(entity) && self.is_in_plan(entity, state);
        boxed.retain(|&uuid| state.scene().entity(uuid).is_some_and(can_be_boxed));
        let counts = |it: EntityRef| self.is_shown(it) && self.is_in_plan(it, state) && groups::is_drawn(it);
        let inside = groups::with_whole_groups(&boxed, counts, state);
        if modifiers.command {
            let inside: HashSet<EntityUuid> = inside.into_iter().chain(boxed).collect();
            state.selection.retain(|entity| !inside.contains(&entity));
        } else if modifiers.shift {
            state.selection.extend(inside);
        } else {
            state.selection.set(inside);
        }
    }

    pub(super) fn markers(&self, state: &EditorState) -> Markers {
        let mut markers = Markers::nearest_of(self.markers_on_screen(state));
        markers.retain(|uuid| state.scene().entity(uuid).is_some_and(|entity| self.is_in_plan(entity, state)));
        markers
    }

    pub(super) fn is_shown(&self, entity: EntityRef) -> bool {
        !self.cache.hidden.value.contains(&entity.uuid())
    }

    fn markers_on_screen(&self, state: &EditorState) -> Vec<Marker> {
        if !self.shows_editor_overlays(state) || !self.display.icons {
            return Vec::new();
        }
        let view = self.cut_view(state);
        let mut found = markers::on_screen(state.scene(), &self.cache.game, &view, |entity| self.is_shown(entity));
        found.extend(self.collider_markers(&view, state));
        found
    }
}
