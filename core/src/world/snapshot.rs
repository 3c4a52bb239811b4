//! What a renderer is given.

use glam::DVec3;

use super::{MeshId, MeshTable};
use crate::content::geometry::MeshSource;
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::format::paged::Paged;
use crate::level::component::{
    ComponentType, DirectionalLight, LevelSettings, Light, Material, MeshRenderer, ParametricBlock, PointLight,
    ReflectionProbe, SpotLight, Terrain,
};
use crate::level::pose::Pose;
use crate::level::scene::{ChangeCursor, Scene, WorldId};
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// A world as it stood at one extraction, for a renderer. It is not a world: it cannot be changed or saved.
///
/// It shares its data with the world, so making one copies nothing. Drop it once it is drawn: while it lives, the
/// world copies each page that it changes. Dropping one, drawn or not, loses nothing and releases nothing on the GPU.
pub struct RenderSceneSnapshot {
    scene: Scene,
    meshes: MeshTable,
    project: Option<Project>,
}

/// One thing to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderInstance<'a> {
    pub mesh: MeshId,
    pub pose: Pose,
    pub scale: DVec3,
    pub material: &'a Material,
    pub cast_shadows: bool,
    pub receive_shadows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LightKind {
    Directional,
    Point,
    Spot,
}

/// A component with its entity's slot and place.
#[derive(Debug, PartialEq)]
pub struct Placed<'a, T> {
    pub slot: Slot,
    pub pose: Pose,
    pub scale: DVec3,
    pub value: &'a T,
}

/// What a renderer has seen. A new one has seen nothing.
#[derive(Clone, Default)]
pub struct SnapshotCursor {
    owner: Option<WorldId>,
    entities: ChangeCursor,
    meshes: Paged<[Option<MeshId>; 2]>,
}

/// Only our own renderer reads a snapshot.
#[doc(hidden)]
impl RenderSceneSnapshot {
    pub(crate) fn new(scene: &Scene, meshes: MeshTable, project: Option<Project>) -> Self {
        Self { scene: scene.share(scene.world), meshes, project }
    }

    /// The world whose residency it uses: during Play, the authored one.
    pub fn owner(&self) -> WorldId {
        self.meshes.owner
    }

    /// The runtime world, if it borrows an authored world's residency.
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

    /// The slots, rising, that may differ from what `cursor` last saw. Some may be empty now, or past the end.
    pub fn changes(&self, cursor: &mut SnapshotCursor) -> Vec<Slot> {
        if cursor.owner != Some(self.owner()) {
            *cursor = SnapshotCursor { owner: Some(self.owner()), ..SnapshotCursor::default() };
        }
        let mut slots = self.scene.changes(&mut cursor.entities);
        // An entity can come back unchanged, by undo, after its mesh was retired and so under another id.
        slots.extend(self.meshes.by_slot.differences(&cursor.meshes).map(Slot::from_index));
        cursor.meshes = self.meshes.by_slot.clone();
        slots.sort();
        slots.dedup();
        slots
    }

    /// The slot's MeshRenderer, unless invisible, and its block.
    pub fn instances(&self, slot: Slot) -> [Option<RenderInstance<'_>>; 2] {
        let (Some(entity), Some(&[mesh, block])) = (self.scene.at_slot(slot), self.meshes.by_slot.get(slot.index()))
        else {
            return [None; 2];
        };
        let (pose, scale) = (entity.pose(), entity.scale());
        let instance = |mesh, material, cast_shadows, receive_shadows| RenderInstance {
            mesh,
            pose,
            scale,
            material,
            cast_shadows,
            receive_shadows,
        };
        [
            (mesh.zip(entity.get::<MeshRenderer>()).filter(|(_, it)| it.visible))
                .map(|(mesh, it)| instance(mesh, &it.material, it.cast_shadows, it.receive_shadows)),
            block.zip(entity.get::<ParametricBlock>()).map(|(mesh, it)| instance(mesh, &it.material, true, true)),
        ]
    }

    /// Every light, enabled or not, in no promised order.
    pub fn lights(&self) -> impl Iterator<Item = (LightKind, Placed<'_, Light>)> {
        let directional = self.all::<DirectionalLight>().map(|it| as_light(LightKind::Directional, it));
        let point = self.all::<PointLight>().map(|it| as_light(LightKind::Point, it));
        directional.chain(point).chain(self.all::<SpotLight>().map(|it| as_light(LightKind::Spot, it)))
    }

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

    /// Equal for two snapshots only if their [`meshes`](Self::meshes) are.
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
