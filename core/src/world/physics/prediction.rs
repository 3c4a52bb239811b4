//! The physics of a client's world, where only the player's own pawn moves by itself.

use super::pawns::{Pawn, Turn, carry};
use super::{Physics, STEP_S};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{BodyKind, RigidBody, Walker};
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::limits;
use crate::world::RuntimeWorld;

/// What a walker stands on, and where that was when the walker last moved.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub entity: EntityRef<'a>,
    pub pose: Pose,
    /// How fast it lifted the walker in that move.
    pub lift_speed: f64,
}

impl Ground<'_> {
    /// The pose of a walker that has stayed on this ground since. Ground that was teleported leaves it behind.
    pub fn carried(self, walker: Pose) -> Pose {
        let (by, rotation) = carry(walker, self.pose, self.entity.pose());
        let stays = self.pose == self.entity.pose() || by.length() > limits::SPEED * STEP_S;
        if stays { walker } else { Pose::new(walker.position + by, rotation) }
    }
}

impl RuntimeWorld {
    /// Builds the solids of a world that a server keeps up to date. Its bodies are never simulated.
    pub(crate) fn prepare_prediction(&mut self) {
        self.physics = Some(Box::new(Physics { is_replica: true, ..Physics::default() }));
        self.synced_physics();
    }

    /// Moves one pawn as a step would.
    pub(in crate::world) fn move_predicted_pawn(&mut self, pawn: EntityUuid) {
        let Some(slot) = self.entity(pawn).map(EntityRef::slot) else { return };
        let (physics, scene) = self.synced_physics();
        physics.move_pawns(scene, |other| (other == slot).then_some(Turn::Move));
        physics.follow_own_moves(scene);
        physics.contacts.take_events();
    }

    /// Takes a pawn that the server has corrected to have walked there, so that it is never freed through a wall.
    pub(crate) fn settle_predicted_pawn(&mut self, pawn: EntityUuid, lift_speed: f64) {
        let Some(slot) = self.entity(pawn).map(EntityRef::slot) else { return };
        let (physics, scene) = self.synced_physics();
        physics.find_footing(slot, scene);
        if let Some(pawn) = physics.pawns.get_mut(&slot) {
            pawn.was_placed = false;
            pawn.lift_speed = if lift_speed.abs() <= limits::SPEED { lift_speed } else { 0.0 };
        }
    }

    /// A dynamic body that a walker touched at the end of its last move, other than its ground.
    pub(crate) fn body_pushed_by(&self, pawn: EntityRef) -> Option<EntityRef<'_>> {
        let Pawn { touching, footing, .. } = self.physics.as_ref()?.pawns.get(&pawn.slot())?;
        let ground = footing.and_then(|footing| self.entity(footing.uuid));
        let is_underfoot =
            |body| ground.into_iter().flat_map(|it| [it].into_iter().chain(it.ancestors())).any(|it| it.uuid() == body);
        let mut touched = touching.iter().filter(|&&it| !is_underfoot(it)).filter_map(|&it| self.entity(it));
        touched.find(|it| it.get::<RigidBody>().is_some_and(|body| body.kind == BodyKind::Dynamic))
    }

    /// What a walker stands on, unless that is another walker, whose shape does not turn with it.
    pub(crate) fn ground_of(&self, pawn: EntityRef) -> Option<Ground<'_>> {
        let pawn = self.physics.as_ref()?.pawns.get(&pawn.slot())?;
        let footing = pawn.footing?;
        let entity = self.entity(footing.uuid).filter(|ground| ground.get::<Walker>().is_none())?;
        Some(Ground { entity, pose: footing.pose, lift_speed: pawn.lift_speed })
    }
}
