//! Which entities have an outline to show. It is kept up to date from the slots that changed, so a frame never scans
//! the level.

use foldhash::HashSet;
use jarvig_core::component::{Collider, ColliderShape, ComponentKind, Flyer, MeshRenderer, RigidBody, Walker};
use jarvig_core::internal::scatter::is_only_scatter;
use jarvig_core::internal::scene::Slot;
use jarvig_core::{EntityRef, Scene};

#[derive(Default)]
pub struct ColliderIndex {
    /// Triggers, pawns and invisible walls, which only their outlines show.
    pub unseen: HashSet<Slot>,
    /// The colliders and bodies that are drawn.
    pub drawn: HashSet<Slot>,
}

impl ColliderIndex {
    pub fn note_changes(&mut self, scene: &Scene, changed: &[Slot]) {
        let has_pawns = scene.with::<Walker>().next().is_some() || scene.with::<Flyer>().next().is_some();
        if !has_pawns && scene.with::<Collider>().next().is_none() && scene.with::<RigidBody>().next().is_none() {
            return *self = Self::default();
        }
        for &slot in changed {
            self.unseen.remove(&slot);
            self.drawn.remove(&slot);
            match scene.at_slot(slot).filter(|&entity| has_outline(entity)) {
                Some(entity) if is_drawn(entity) && !is_trigger(entity) && !is_pawn(entity) => self.drawn.insert(slot),
                Some(_) => self.unseen.insert(slot),
                None => false,
            };
        }
    }
}

pub fn has_outline(entity: EntityRef) -> bool {
    let is_solid = match entity.get::<Collider>() {
        Some(collider) => collider.shape != ColliderShape::None,
        None => entity.has(ComponentKind::RigidBody) && is_drawn(entity),
    };
    (is_solid || is_pawn(entity)) && entity.has(ComponentKind::Transform) && !is_only_scatter(entity)
}

pub fn is_drawn(entity: EntityRef) -> bool {
    entity.has(ComponentKind::ParametricBlock)
        || entity.has(ComponentKind::Terrain)
        || entity.get::<MeshRenderer>().is_some_and(|renderer| renderer.visible)
}

pub fn is_trigger(entity: EntityRef) -> bool {
    entity.get::<Collider>().is_some_and(|collider| collider.trigger)
}

pub fn is_pawn(entity: EntityRef) -> bool {
    entity.has(ComponentKind::Walker) || entity.has(ComponentKind::Flyer)
}
