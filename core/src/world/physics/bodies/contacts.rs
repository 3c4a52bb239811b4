//! Turns rapier's collision events into contacts between entities.

use std::collections::BTreeMap;
use std::sync::Mutex;

use foldhash::HashMap;
use rapier3d_f64::dynamics::{RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use rapier3d_f64::prelude::{ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, PhysicsWorld};

use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::Scene;
use crate::level::slot::Slot;
use crate::task::lock;
use crate::world::physics::convert::from_vector;
use crate::world::physics::events::{Contacts, Impact};

/// rapier reports a pair that is merely near. It touches once it is this near, or has pushed.
const TOUCH_M: f64 = 0.002;

/// A pair of colliders, as indices and generations, which have an order.
type PairKey = [(u32, u32); 2];

#[derive(Default)]
pub struct EventQueue(Mutex<Vec<CollisionEvent>>);

impl EventHandler for EventQueue {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        lock(&self.0).push(event);
    }

    // No collider asks for these two.

    fn handle_contact_force_event(&self, _: f64, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f64) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

#[derive(Default)]
pub struct PairWatch {
    near: BTreeMap<PairKey, [ColliderHandle; 2]>,
    touching: HashMap<PairKey, [EntityUuid; 2]>,
}

impl PairWatch {
    pub fn report(&mut self, queue: &EventQueue, rapier: &PhysicsWorld, scene: &Scene, contacts: &mut Contacts) {
        // The events of one pair come in order, and nothing here depends on the order of different pairs.
        for event in lock(&queue.0).drain(..) {
            let handles = [event.collider1(), event.collider2()];
            let mut key = handles.map(ColliderHandle::into_raw_parts);
            key.sort_unstable();
            if event.started() {
                self.near.insert(key, handles);
            } else if self.near.remove(&key).is_none()
                && let Some(entities) = self.touching.remove(&key)
            {
                contacts.end(entities);
            }
        }
        self.near.retain(|&key, &mut [first, second]| {
            let Some(pair) = rapier.contact_pair(first, second) else { return false };
            let Some(impact) = impact_of(pair, rapier) else { return true };
            let owner = |it| Some(scene.at_slot(Slot::new(rapier.colliders.get(it)?.user_data as u32))?.uuid());
            if let (Some(first), Some(second)) = (owner(pair.collider1), owner(pair.collider2))
                && self.touching.insert(key, [first, second]).is_none()
            {
                contacts.begin([first, second], impact);
            }
            false
        });
    }
}

fn impact_of(pair: &ContactPair, rapier: &PhysicsWorld) -> Option<Impact> {
    let (manifold, deepest) = pair.find_deepest_contact()?;
    let impulse = pair.total_impulse_magnitude();
    let point = from_vector(*rapier.colliders.get(pair.collider1)?.position() * deepest.local_p1);
    (impulse > 0.0 || deepest.dist < TOUCH_M).then(|| Impact {
        point,
        normal: from_vector(manifold.data.normal),
        impulse,
    })
}
