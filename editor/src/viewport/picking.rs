//! Finding what is under the pointer, or inside a box.

use egui::{Modifiers, Pos2, Rect};
use foldhash::HashSet;
use glam::DVec3;
use jarvig_core::internal::arrange::enclosed;
use jarvig_core::{EntityRef, EntityUuid};

use super::Viewport;
use super::markers::{self, Marker, Markers};
use crate::state::EditorState;

/// Towards the horizon, the ground plane counts only up to this many times the eye's height away.
const GROUND_REACH: f64 = 12.0;

/// A point that can be seen.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// `None` for the ground plane, y = 0, on which the grid lies.
    pub entity: Option<EntityUuid>,
    pub position: DVec3,
    pub normal: DVec3,
}

impl Viewport {
    /// The picture knows this to the pixel, at no cost that grows with the level. With no device, a ray finds it.
    pub(super) fn surface_at(&mut self, at: Pos2, state: &mut EditorState) -> Option<Surface> {
        self.catch_up(state);
        let sight = self.sight(state);
        if !sight.rect.contains(at) {
            return None;
        }
        let (frame, part) = (self.frame(state), (at - self.panel.min) / self.panel.size());
        if let Some(picture) = &mut self.picture
            && let Ok(picked) = picture.pick(part, frame, &self.derived, state)
        {
            return picked;
        }
        let hit = state.raycast(sight.ray(at), &|entity| self.is_shown(entity))?;
        Some(Surface { entity: Some(hit.entity), position: hit.position, normal: hit.normal })
    }

    pub(super) fn surface_or_ground(&mut self, at: Pos2, state: &mut EditorState) -> Option<Surface> {
        self.surface_at(at, state).or_else(|| {
            let ray = self.sight(state).ray(at);
            let distance = -ray.origin.y / ray.direction.y;
            let is_near = distance > 0.0 && distance <= GROUND_REACH * ray.origin.y.abs().max(1.0);
            is_near.then(|| Surface { entity: None, position: ray.at(distance).with_y(0.0), normal: DVec3::Y })
        })
    }

    pub(super) fn entity_at(&mut self, at: Pos2, state: &mut EditorState) -> Option<EntityUuid> {
        self.markers(state).at(at).or_else(|| self.surface_at(at, state)?.entity)
    }

    /// Shift or Ctrl adds an entity to the selection, or takes it out.
    pub(super) fn select_at(&mut self, at: Pos2, modifiers: Modifiers, state: &mut EditorState) {
        let entity = self.entity_at(at, state);
        if modifiers.shift || modifiers.command {
            entity.into_iter().for_each(|entity| state.selection.toggle(entity));
        } else {
            state.selection.set(entity);
        }
    }

    /// What lies wholly in the box, seen or behind something. Shift adds it to the selection, and Ctrl takes it out.
    pub(super) fn select_within(&mut self, swept: Rect, modifiers: Modifiers, state: &mut EditorState) {
        let region = self.sight(state).region_behind(swept);
        let solids = enclosed(state.scene(), state.project(), &region).filter(|&entity| self.is_shown(entity));
        let marked = self.markers_in_sight(state).into_iter().filter(|marker| swept.contains(marker.at));
        let inside: Vec<EntityUuid> = solids.map(EntityRef::uuid).chain(marked.map(|marker| marker.entity)).collect();
        if modifiers.command {
            let inside: HashSet<EntityUuid> = inside.into_iter().collect();
            state.selection.retain(|entity| !inside.contains(&entity));
        } else if modifiers.shift {
            state.selection.extend(inside);
        } else {
            state.selection.set(inside);
        }
    }

    pub(super) fn markers(&self, state: &EditorState) -> Markers {
        Markers::nearest_of(self.markers_in_sight(state))
    }

    pub(super) fn is_shown(&self, entity: EntityRef) -> bool {
        !self.derived.hidden.value.contains(&entity.uuid())
    }

    fn markers_in_sight(&self, state: &EditorState) -> Vec<Marker> {
        if !self.shows_aids(state) || !self.display.icons {
            return Vec::new();
        }
        markers::in_sight(state.scene(), &self.sight(state), |entity| self.is_shown(entity))
    }
}
