//! Moving, rotating and scaling a selection, as a gizmo does.

use foldhash::HashSet;
use glam::{DQuat, DVec3};

use super::{shifted, topmost, without_noise};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::set_field;
use crate::level::component::{Component, ComponentKind, MeshRenderer, ParametricBlock, Transform};
use crate::level::edit::Edit;
use crate::level::pose::Pose;
use crate::level::scene::{EntityRef, Scene};

/// A snapshot of a selection at the start of a drag.
///
/// Each method takes the whole drag so far, and computes its edits from the snapshot. So rounding errors do not build
/// up, and a drag that returns to its start changes no digit.
pub struct TransformDrag {
    start: Scene,
    /// The topmost selected entities that have a `Transform`.
    roots: Vec<EntityUuid>,
}

impl TransformDrag {
    /// Starts a drag. The snapshot is copy-on-write, so its cost does not depend on the size of the scene.
    pub fn new(scene: &Scene, selection: impl IntoIterator<Item = EntityUuid>) -> Self {
        let roots = topmost(scene, selection).into_iter().filter(|entity| entity.get::<Transform>().is_some());
        Self { roots: roots.map(EntityRef::uuid).collect(), start: scene.share(scene.world) }
    }

    /// Moves the selection by an offset in world space.
    pub fn translate(&self, offset: DVec3) -> Vec<Edit> {
        let moved = |(entity, start): (EntityRef, Transform)| {
            let offset_in_parent = entity.parent_pose().rotation.conjugate() * offset;
            let translation = shifted(start.translation, offset_in_parent);
            set_transform(entity, Transform { translation, ..start })
        };
        self.start_transforms().map(moved).collect()
    }

    /// Rotates the selection about a point. The point and the rotation are in world space.
    pub fn rotate(&self, pivot: DVec3, turn: DQuat) -> Vec<Edit> {
        let rotated = |(entity, start): (EntityRef, Transform)| {
            if turn == DQuat::IDENTITY {
                return set_transform(entity, start);
            }
            let arm_in_world = entity.pose().position - pivot;
            let parent_from_world = entity.parent_pose().rotation.conjugate();
            let translation = shifted(start.translation, parent_from_world * (turn * arm_in_world - arm_in_world));
            let rotation = (parent_from_world * turn * entity.pose().rotation).normalize();
            set_transform(entity, Transform { translation, rotation: without_noise(rotation), ..start })
        };
        self.start_transforms().map(rotated).collect()
    }

    /// Scales the selection along the axes of `pivot`, about its position. `pivot` is in world space.
    ///
    /// Scale is not inherited, so this changes each descendant's offset and size. Nothing shears: an entity that is
    /// rotated relative to the pivot is scaled along each of its own axes, by as much as that axis is lengthened. A
    /// block or a shape is resized, not scaled, so that a bevel keeps its width and stairs find their steps. A
    /// block of a fixed shape is scaled.
    pub fn scale(&self, pivot: Pose, factors: DVec3) -> Vec<Edit> {
        // What the scaling adds to a vector. Both are in world space.
        let growth = |vector: DVec3| pivot.rotation * ((factors - DVec3::ONE) * (pivot.rotation.conjugate() * vector));
        let mut edits = Vec::new();
        for (root, _) in self.start_transforms() {
            for entity in root.subtree() {
                let Some(mut transform) = entity.get::<Transform>().cloned() else { continue };
                let pose = entity.pose();
                let parent_pose = entity.parent_pose();
                let anchor = if entity.slot() == root.slot() { pivot.position } else { parent_pose.position };
                let offset_in_parent = parent_pose.rotation.conjugate() * growth(pose.position - anchor);
                transform.translation = shifted(transform.translation, offset_in_parent);

                let local_factors = DVec3::from(DVec3::AXES.map(|axis| {
                    let axis_in_world = pose.rotation * axis;
                    let added = growth(axis_in_world);
                    if added.length() < 1e-12 {
                        return 1.0;
                    }
                    let scaled_axis = axis_in_world + added;
                    scaled_axis.length().copysign(scaled_axis.dot(axis_in_world))
                }));
                // A block beside a mesh or a terrain is scaled with it, so that all the entity's geometry grows.
                let has_other_geometry = entity.has(ComponentKind::MeshRenderer) || entity.has(ComponentKind::Terrain);
                let block = entity.get::<ParametricBlock>().filter(|it| !has_other_geometry && !it.has_fixed_shape());
                if let Some(mut block) = block.cloned() {
                    block.resize(shifted(block.size_m, block.size_m * (local_factors.abs() - 1.0)));
                    transform.scale *= local_factors.signum();
                    edits.push(Edit::SetComponent(entity.uuid(), block.into()));
                } else if let Some((mut renderer, size_m)) = lone_shape(entity) {
                    renderer.mesh.resize(shifted(size_m, size_m * (local_factors.abs() - 1.0)));
                    transform.scale *= local_factors.signum();
                    edits.push(Edit::SetComponent(entity.uuid(), renderer.into()));
                } else if entity.object_id().is_some() {
                    transform.scale = shifted(transform.scale, transform.scale * (local_factors - 1.0));
                }
                edits.push(set_transform(entity, transform));
            }
        }
        edits
    }

    /// Adds to `edits` what scales the descendants of each dragged entity whose `scale` they set, as
    /// [`scale`](Self::scale) would. A scale that is or was zero is not passed on, because nothing could reverse it.
    pub fn with_descendants_scaled(&self, edits: Vec<Edit>) -> Vec<Edit> {
        let roots: HashSet<EntityUuid> = self.roots.iter().copied().collect();
        let mut all = Vec::new();
        for (entity, scale) in edits.iter().filter_map(|edit| self.scale_set_by(edit)) {
            if entity.children().len() > 0 && roots.contains(&entity.uuid()) {
                let factors = (scale / entity.scale()).map(|factor| if factor.is_normal() { factor } else { 1.0 });
                let scaled = Self::new(&self.start, [entity.uuid()]).scale(entity.pose(), factors);
                all.extend(
                    scaled.into_iter().filter(|it| !matches!(it, Edit::SetComponent(own, _) if *own == entity.uuid())),
                );
            }
        }
        all.extend(edits);
        all
    }

    fn scale_set_by(&self, edit: &Edit) -> Option<(EntityRef<'_>, DVec3)> {
        match edit {
            Edit::SetComponent(uuid, Component::Transform(transform)) => {
                Some((self.start.entity(*uuid)?, transform.scale))
            }
            Edit::SetField { entity, component: ComponentKind::Transform, field, value }
                if field.starts_with("scale") =>
            {
                let entity = self.start.entity(*entity)?;
                let mut transform = entity.get::<Transform>()?.clone();
                set_field(&mut transform, field, value).ok()?;
                Some((entity, transform.scale))
            }
            _ => None,
        }
    }

    /// Each dragged entity, with the `Transform` that it had at the start.
    fn start_transforms(&self) -> impl Iterator<Item = (EntityRef<'_>, Transform)> {
        let entities = self.roots.iter().filter_map(|&uuid| self.start.entity(uuid));
        entities.filter_map(|entity| Some((entity, entity.get::<Transform>()?.clone())))
    }
}

/// A mesh that is sized in metres, with that size, if it is all the geometry that the entity has.
fn lone_shape(entity: EntityRef) -> Option<(MeshRenderer, DVec3)> {
    let is_alone = !entity.has(ComponentKind::ParametricBlock) && !entity.has(ComponentKind::Terrain);
    let renderer = entity.get::<MeshRenderer>().filter(|_| is_alone)?;
    Some((renderer.clone(), renderer.mesh.size_m()?))
}

fn set_transform(entity: EntityRef, transform: Transform) -> Edit {
    Edit::SetComponent(entity.uuid(), transform.into())
}
