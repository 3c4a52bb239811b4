//! Snapshots: the read-only copy of a world that a renderer draws, and the cursor that tells it what changed.

use std::sync::Arc;

use glam::DVec3;

use super::drawn::DrawnParts;
use super::{MeshId, MeshTable, Stand};
use crate::content::geometry::MeshSource;
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::format::paged::Paged;
use crate::level::component::{
    ComponentType, DirectionalLight, LevelSettings, Light, Material, Mesh, ParametricBlock, PointLight,
    ReflectionProbe, SpotLight, Terrain,
};
use crate::level::pose::Pose;
use crate::level::scene::{ChangeCursor, EarlierPoses, Scene, WorldId};
use crate::level::slot::{Slot, add_in_order, remove_in_order};
use crate::level::stamp::Stamp;

/// A read-only copy of a world at the moment of extraction, for a renderer. It cannot be changed or saved.
///
/// It shares the world's data copy-on-write, so making one copies nothing. Drop it once it is drawn: while it exists,
/// the world must copy each page of data that it changes. Dropping a snapshot, drawn or not, loses no changes and
/// releases nothing on the GPU.
pub struct RenderSceneSnapshot {
    pub(super) scene: Scene,
    pub(super) meshes: MeshTable,
    project: Option<Project>,
}

/// One mesh instance to draw, with its pose in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderInstance<'a> {
    pub mesh: MeshId,
    pub pose: Pose,
    pub scale: DVec3,
    pub material: &'a Material,
    /// The `MeshRenderer`'s mesh, if the instance is that.
    pub shape: Option<&'a Mesh>,
    /// The block, if the instance is that. Its faces may have other materials than `material`.
    pub block: Option<&'a ParametricBlock>,
    pub cast_shadows: bool,
    pub receive_shadows: bool,
}

/// Which component a light comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LightKind {
    /// A [`DirectionalLight`].
    Directional,
    /// A [`PointLight`].
    Point,
    /// A [`SpotLight`].
    Spot,
}

/// A component with its entity's slot and transform.
#[derive(Debug, PartialEq)]
pub struct Placed<'a, T> {
    /// The entity's slot.
    pub slot: Slot,
    /// The entity's pose in world space.
    pub pose: Pose,
    /// The entity's own scale. Scale is not inherited.
    pub scale: DVec3,
    /// The component.
    pub value: &'a T,
}

/// The state that a renderer last saw, for finding what changed since. To a new cursor, everything has changed.
#[derive(Clone, Default)]
pub struct SnapshotCursor {
    owner: Option<WorldId>,
    entities: ChangeCursor,
    appearances: ChangeCursor,
    meshes: Paged<[Option<MeshId>; 2]>,
}

/// The slots that may differ from what a cursor last saw. Each list is in ascending order, and no slot is in both.
#[derive(Debug, Default)]
pub struct SnapshotChanges {
    /// Those that may be drawn in another way. Some may be empty or past the end.
    pub changed: Vec<Slot>,
    /// Those whose entities are drawn as they were, but perhaps elsewhere.
    pub moved: Vec<Slot>,
}

impl SnapshotChanges {
    /// Counts these slots as changed too.
    pub fn add_changed(&mut self, slots: impl Iterator<Item = Slot>) {
        add_in_order(&mut self.changed, slots);
        remove_in_order(&mut self.moved, &self.changed);
    }

    /// Both lists as one, in ascending order.
    pub fn all(mut self) -> Vec<Slot> {
        add_in_order(&mut self.changed, self.moved.into_iter());
        self.changed
    }
}

/// Only JARVIG's own renderer reads a snapshot.
#[doc(hidden)]
impl RenderSceneSnapshot {
    pub(crate) fn new(scene: &Scene, meshes: MeshTable, project: Option<Project>) -> Self {
        Self { scene: scene.share(scene.world), meshes, project }
    }

    /// Puts all that has moved since `earlier` at this fraction of its way.
    pub(crate) fn interpolate(&mut self, earlier: &EarlierPoses, fraction: f64) {
        self.scene.interpolate(earlier, fraction);
    }

    /// Where an entity of the world is drawn, which may be between two of its steps.
    pub(crate) fn drawn_pose(&self, uuid: EntityUuid) -> Option<Pose> {
        self.scene.entity(uuid).map(|entity| entity.pose())
    }

    /// The world that owns the GPU resources for this snapshot. During Play, it is the authored world.
    pub fn owner(&self) -> WorldId {
        self.meshes.owner
    }

    /// During Play, the runtime world, which borrows the authored world's resources. Otherwise `None`.
    pub fn play(&self) -> Option<WorldId> {
        Some(self.scene.world).filter(|&world| world != self.owner())
    }

    pub fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }

    pub fn settings(&self) -> &LevelSettings {
        self.scene.settings()
    }

    pub fn slot_count(&self) -> u32 {
        self.scene.slot_count()
    }

    /// Every slot, empty or not, in order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.scene.slots()
    }

    pub fn uuid(&self, slot: Slot) -> Option<EntityUuid> {
        self.scene.at_slot(slot).map(|entity| entity.uuid())
    }

    pub fn slot_of(&self, uuid: EntityUuid) -> Option<Slot> {
        self.scene.entity(uuid).map(|entity| entity.slot())
    }

    /// What differs from what `cursor` last saw. The cursor advances to this snapshot.
    pub fn changes(&self, cursor: &mut SnapshotCursor) -> SnapshotChanges {
        if cursor.owner != Some(self.owner()) {
            *cursor = SnapshotCursor { owner: Some(self.owner()), ..SnapshotCursor::default() };
        }
        let changed = self.scene.appearance_changes(&mut cursor.appearances);
        let mut changes = SnapshotChanges { changed, moved: self.scene.changes(&mut cursor.entities) };
        // Undo can restore an entity unchanged after its mesh was released. The mesh then has a new id.
        changes.add_changed(self.meshes.by_slot.differences(&cursor.meshes).map(Slot::from_index));
        cursor.meshes = self.meshes.by_slot.clone();
        changes
    }

    /// The world pose of the entity in a slot that is not past the end.
    #[inline]
    pub fn pose_at(&self, slot: Slot) -> Pose {
        self.scene.cached_pose(slot)
    }

    /// The instances of the slot's `MeshRenderer`, if it is visible, and of its block.
    pub fn instances(&self, slot: Slot) -> [Option<RenderInstance<'_>>; 2] {
        let Some(entity) = self.scene.at_slot(slot) else { return [None; 2] };
        let Some(&[renderer_mesh, block_mesh]) = self.meshes.by_slot.get(slot.index()) else { return [None; 2] };
        let DrawnParts { renderer, block } = DrawnParts::of(entity);
        let pose = entity.pose();
        let scale = entity.scale();
        let instance = |mesh, material, cast_shadows, receive_shadows| RenderInstance {
            mesh,
            pose,
            scale,
            material,
            shape: None,
            block: None,
            cast_shadows,
            receive_shadows,
        };
        [
            renderer_mesh.zip(renderer).map(|(id, it)| RenderInstance {
                scale: scale * self.meshes.scale_of(id, &it.mesh),
                shape: Some(&it.mesh),
                ..instance(id, &it.material, it.cast_shadows, it.receive_shadows)
            }),
            block_mesh
                .zip(block)
                .map(|(id, it)| RenderInstance { block: Some(it), ..instance(id, &it.material, true, true) }),
        ]
    }

    /// Every light, enabled or not, in no particular order.
    pub fn lights(&self) -> impl Iterator<Item = (LightKind, Placed<'_, Light>)> {
        let directional = self.all::<DirectionalLight>().map(|it| as_light(LightKind::Directional, it));
        let point = self.all::<PointLight>().map(|it| as_light(LightKind::Point, it));
        let spot = self.all::<SpotLight>().map(|it| as_light(LightKind::Spot, it));
        directional.chain(point).chain(spot)
    }

    /// The lights of the entity in this slot, enabled or not.
    pub fn lights_of(&self, slot: Slot) -> impl Iterator<Item = (LightKind, Placed<'_, Light>)> {
        [
            self.placed::<DirectionalLight>(slot).map(|it| as_light(LightKind::Directional, it)),
            self.placed::<PointLight>(slot).map(|it| as_light(LightKind::Point, it)),
            self.placed::<SpotLight>(slot).map(|it| as_light(LightKind::Spot, it)),
        ]
        .into_iter()
        .flatten()
    }

    pub fn probes(&self) -> impl Iterator<Item = Placed<'_, ReflectionProbe>> {
        self.all()
    }

    pub fn terrains(&self) -> impl Iterator<Item = Placed<'_, Terrain>> {
        self.all()
    }

    /// The plants of each scatter. A stand is replaced whenever it changes.
    pub fn stands(&self) -> impl Iterator<Item = (Slot, &Arc<Stand>)> {
        self.meshes.stands.iter()
    }

    pub fn stand(&self, slot: Slot) -> Option<&Arc<Stand>> {
        self.meshes.stands.get(slot)
    }

    /// One plant of the scatter in this slot, at the origin. Its meshes have this snapshot's ids.
    pub fn specimen(&self, slot: Slot) -> Option<Self> {
        let specimen = &self.meshes.stands.get(slot)?.specimen.world;
        Some(Self::new(specimen, self.meshes.of_stand(slot), self.project.clone()))
    }

    /// The component of type `T` of the entity in this slot.
    pub fn placed<T: ComponentType>(&self, slot: Slot) -> Option<Placed<'_, T>> {
        let entity = self.scene.at_slot(slot)?;
        entity.get().map(|value| Placed { slot, pose: entity.pose(), scale: entity.scale(), value })
    }

    /// Every mesh that should be resident.
    pub fn meshes(&self) -> impl Iterator<Item = (MeshId, &MeshSource)> {
        self.meshes.iter()
    }

    pub fn mesh_source(&self, id: MeshId) -> Option<&MeshSource> {
        self.meshes.source(id)
    }

    /// Two snapshots with the same stamp have the same [`meshes`](Self::meshes).
    pub fn meshes_stamp(&self) -> Stamp {
        self.meshes.stamp
    }

    fn all<T: ComponentType>(&self) -> impl Iterator<Item = Placed<'_, T>> {
        self.scene.column::<T>().filter_map(|(slot, _)| self.placed(slot))
    }
}

fn as_light<T: std::ops::Deref<Target = Light>>(kind: LightKind, it: Placed<'_, T>) -> (LightKind, Placed<'_, Light>) {
    (kind, Placed { slot: it.slot, pose: it.pose, scale: it.scale, value: it.value })
}

impl Clone for RenderSceneSnapshot {
    fn clone(&self) -> Self {
        Self::new(&self.scene, self.meshes.clone(), self.project.clone())
    }
}

impl std::fmt::Debug for RenderSceneSnapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "snapshot of {:?}", self.scene)
    }
}
