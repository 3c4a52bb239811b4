//! Edits for what a designer does to a whole selection.

use foldhash::HashSet;
use glam::{DQuat, DVec3};

use super::Edit;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{ParametricBlock, Transform};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;

/// The selected entities that exist and have no selected ancestor, in file order. Acting on these acts on all.
pub fn topmost<'a>(scene: &'a Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<EntityRef<'a>> {
    let mut entities: Vec<EntityRef> = selection.into_iter().filter_map(|uuid| scene.entity(uuid)).collect();
    entities.sort_unstable_by_key(|entity| entity.slot());
    entities.dedup_by_key(|entity| entity.slot());
    let selected: HashSet<Slot> = entities.iter().map(|entity| entity.slot()).collect();
    entities.retain(|entity| !entity.ancestors().any(|above| selected.contains(&above.slot())));
    entities
}

/// Deletes the selection, except the World Settings and whatever holds it.
pub fn delete(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<Edit> {
    // Last first: taking the last of many siblings shifts none of the others.
    topmost_editable(scene, selection).into_iter().rev().map(|entity| Edit::Delete(entity.uuid())).collect()
}

/// Duplicates the selection, except the World Settings and whatever holds it.
pub fn duplicate(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<Edit> {
    topmost_editable(scene, selection).into_iter().map(|entity| Edit::Duplicate(entity.uuid())).collect()
}

/// Puts the selection under a new group at its centre, and moves nothing. The group is the one entity created.
pub fn group(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>, name: &str) -> Vec<Edit> {
    let members = topmost_editable(scene, selection);
    let Some(first) = members.first() else { return Vec::new() };
    let parent_of = |entity: &EntityRef| entity.parent().map(EntityRef::uuid);
    let shared_parent = members.iter().all(|member| parent_of(member) == parent_of(first));
    let frame = if shared_parent { first.parent_pose() } else { Pose::IDENTITY };
    let centre = members.iter().map(|member| member.pose().position / members.len() as f64).sum();

    let mut group =
        Entity::new(name).with(Transform::at(Pose::new(centre, frame.rotation).relative_to(frame).position));
    group.parent = parent_of(first).filter(|_| shared_parent);
    let uuid = group.uuid;
    [Edit::Create(group)]
        .into_iter()
        .chain(members.iter().map(|member| Edit::Reparent(member.uuid(), Some(uuid))))
        .collect()
}

pub(super) fn topmost_editable(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Vec<EntityRef<'_>> {
    let settings = scene.entity(scene.settings().entity);
    let needed: HashSet<EntityUuid> =
        settings.iter().flat_map(|it| it.ancestors().chain([*it])).map(EntityRef::uuid).collect();
    topmost(scene, selection.into_iter().filter(|uuid| !needed.contains(uuid)))
}

/// A selection as it stood when a drag began. Each call gives edits for the whole drag so far, so no error builds up,
/// and a drag that comes back to its start changes no digit.
pub struct TransformDrag {
    start: Scene,
    tops: Vec<EntityUuid>,
}

impl TransformDrag {
    pub fn new(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Self {
        let tops = topmost(scene, selection).into_iter().filter(|entity| entity.get::<Transform>().is_some());
        Self { tops: tops.map(EntityRef::uuid).collect(), start: scene.share(scene.world) }
    }

    /// Moves all by an offset in world space.
    pub fn translate(&self, offset: DVec3) -> Vec<Edit> {
        let moved = |(entity, held): (EntityRef, Transform)| {
            let translation = shifted(held.translation, entity.parent_pose().rotation.conjugate() * offset);
            set(entity, Transform { translation, ..held })
        };
        self.held().map(moved).collect()
    }

    /// Turns all about a point in world space.
    pub fn rotate(&self, pivot: DVec3, turn: DQuat) -> Vec<Edit> {
        let turned = |(entity, held): (EntityRef, Transform)| {
            if turn == DQuat::IDENTITY {
                return set(entity, held);
            }
            let (arm, frame) = (entity.pose().position - pivot, entity.parent_pose().rotation);
            let translation = shifted(held.translation, frame.conjugate() * (turn * arm - arm));
            let rotation = (frame.conjugate() * turn * entity.pose().rotation).normalize();
            let rotation =
                DQuat::from_array(rotation.to_array().map(|part| if part.abs() < 1e-14 { 0.0 } else { part }));
            set(entity, Transform { translation, rotation, ..held })
        };
        self.held().map(turned).collect()
    }

    /// Stretches all along the axes of `pivot`, about its position.
    ///
    /// Scale is not inherited, so this changes each descendant's offset and size. Nothing shears: an entity that is
    /// turned against those axes grows by how much the stretch lengthens each of its own. A block is resized, not
    /// scaled, so that its bevel keeps its width.
    pub fn scale(&self, pivot: Pose, factors: DVec3) -> Vec<Edit> {
        let growth = |along: DVec3| pivot.rotation * ((factors - DVec3::ONE) * (pivot.rotation.conjugate() * along));
        let mut edits = Vec::new();
        for (top, _) in self.held() {
            for entity in top.subtree() {
                let Some(mut held) = entity.get::<Transform>().cloned() else { continue };
                let (pose, parent) = (entity.pose(), entity.parent_pose());
                let anchor = if entity.slot() == top.slot() { pivot.position } else { parent.position };
                held.translation =
                    shifted(held.translation, parent.rotation.conjugate() * growth(pose.position - anchor));

                let own_factors = DVec3::from(DVec3::AXES.map(|axis| {
                    let (along, grown) = (pose.rotation * axis, growth(pose.rotation * axis));
                    if grown.length() < 1e-12 {
                        1.0
                    } else {
                        (along + grown).length().copysign((along + grown).dot(along))
                    }
                }));
                let is_only_block = entity.kinds().count() == 2;
                match entity.get::<ParametricBlock>().filter(|_| is_only_block).cloned() {
                    Some(mut block) => {
                        block.resize(shifted(block.size_m, block.size_m * (own_factors.abs() - 1.0)));
                        held.scale *= own_factors.signum();
                        edits.push(Edit::SetComponent(entity.uuid(), block.into()));
                    }
                    None if entity.object_id().is_some() => {
                        held.scale = shifted(held.scale, held.scale * (own_factors - 1.0))
                    }
                    None => {}
                }
                edits.push(set(entity, held));
            }
        }
        edits
    }

    fn held(&self) -> impl Iterator<Item = (EntityRef<'_>, Transform)> {
        let entities = self.tops.iter().filter_map(|&uuid| self.start.entity(uuid));
        entities.filter_map(|entity| Some((entity, entity.get::<Transform>()?.clone())))
    }
}

/// Rounds away what arithmetic leaves in the last digits, so that 0.1 + 0.2 is saved as 0.3.
pub fn trim_rounding_error(value: f64) -> f64 {
    let rounded = (value * 1e9).round() / 1e9;
    if (rounded - value).abs() < 1e-12 { rounded + 0.0 } else { value }
}

/// The tidy sum. A coordinate that is not moved keeps every digit.
pub(crate) fn shifted(start: DVec3, by: DVec3) -> DVec3 {
    DVec3::from([0, 1, 2].map(|axis| {
        if trim_rounding_error(by[axis]) == 0.0 { start[axis] } else { trim_rounding_error(start[axis] + by[axis]) }
    }))
}

fn set(entity: EntityRef, transform: Transform) -> Edit {
    Edit::SetComponent(entity.uuid(), transform.into())
}
