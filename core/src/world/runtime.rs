//! The world that a game runs in.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::cuts::CutTable;
use super::physics::Physics;
use super::players::Players;
use super::raycast::{Ray, RayHit, UnreadModel, WorldBounds};
use super::snapshot::RenderSceneSnapshot;
use super::{MeshTable, Rng, SceneWorld, StateHasher};
use crate::content::project::Project;
use crate::format::entity_uuid::{EntityUuid, UuidSequence};
use crate::level::component::{Component, ComponentKind, ComponentType, Transform};
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, EditError, Transaction, pose_in_parent};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::prefab::Template;
use crate::level::scene::{EntityHandle, EntityKey, EntityRef, FrameId, Scene, WorldId};
use crate::level::slot::Slot;
use crate::level::startup_camera::{self, ActiveCamera, CAMERA_TABLE, CameraContext, CameraRow};
use crate::task::lock;

/// A running instance of a level. Changes to it do not affect the level document, and it never becomes one.
///
/// It dereferences to a [`Scene`] for reading. A change that is refused changes nothing.
///
/// ```
/// use jarvig_core::component::{Mesh, MeshRenderer, Transform};
/// use jarvig_core::{Entity, LevelDocument};
///
/// let level = LevelDocument::lit("Yard");
/// let mut world = level.instantiate();
/// let ball = world.spawn(Entity::new("Ball").with(MeshRenderer::new(Mesh::sphere(0.5))))?;
/// world.update(ball, |transform: &mut Transform| transform.translation.y += 2.0)?;
///
/// assert_eq!(world.entity(ball).map(|ball| ball.pose().position.y), Some(2.0));
/// assert!(level.named("Ball").next().is_none());
/// # Ok::<(), jarvig_core::EditError>(())
/// ```
pub struct RuntimeWorld {
    pub(super) world: SceneWorld,
    /// The level as this world began with it. A saved game is the difference from this.
    pub(super) origin: Scene,
    pub(super) restored: bool,
    pub(super) tick: u64,
    pub(super) rng: Rng,
    pub(super) uuids: UuidSequence,
    hasher: Mutex<StateHasher>,
    /// The slots of destroyed entities. They are reused, so that a long-running server's memory does not grow.
    free_slots: Vec<Slot>,
    camera_table: &'static [CameraRow],
    pub(super) host: super::host::HostLink,
    pub(super) players: Players,
    /// The prefabs that have been asked for, by path, or why one cannot be spawned.
    pub(super) prefabs: HashMap<String, Result<Arc<Template>, String>>,
    /// Made when a pawn, a body or a query first needs it.
    pub(super) physics: Option<Box<Physics>>,
}

impl LevelDocument {
    /// A new runtime world with this level's entities, under new handles. Changes to it do not affect this document.
    ///
    /// Its seed is 0. A game component whose fields do not fit its Rust type is not found as that type, whereas
    /// [`GameApplication::start`](crate::GameApplication::start) refuses such a level.
    pub fn instantiate(&self) -> RuntimeWorld {
        self.instantiate_with_seed(0)
    }

    /// Like [`instantiate`](Self::instantiate), with a seed for [`rng`](RuntimeWorld::rng) and
    /// [`new_entity`](RuntimeWorld::new_entity).
    pub fn instantiate_with_seed(&self, seed: u64) -> RuntimeWorld {
        RuntimeWorld::new(self, seed)
    }
}

impl RuntimeWorld {
    fn new(document: &LevelDocument, seed: u64) -> Self {
        let mut world = SceneWorld::from_document(document);
        world.scene.start_running();
        Self {
            origin: world.scene.share(WorldId::NONE),
            world,
            restored: false,
            tick: 0,
            rng: Rng::new(seed),
            uuids: UuidSequence { seed, drawn: 0 },
            hasher: Mutex::default(),
            free_slots: Vec::new(),
            camera_table: CAMERA_TABLE,
            host: Default::default(),
            players: Players::default(),
            prefabs: HashMap::default(),
            physics: None,
        }
    }

    /// Gives a new world its project, its camera table and, for Play, the authored world's mesh table.
    pub(crate) fn attach(
        &mut self,
        project: Option<Project>,
        meshes: Option<MeshTable>,
        camera_table: &'static [CameraRow],
    ) {
        self.world.project = project;
        self.camera_table = camera_table;
        if let Some(meshes) = meshes {
            if self.holds(ComponentKind::Cutter) {
                self.world.cut_table = CutTable::reusing(&meshes).into();
            }
            self.world.meshes = meshes;
        }
    }

    /// How many fixed steps this world has finished.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The seed of [`rng`](Self::rng) and of the UUIDs that this world makes.
    pub fn seed(&self) -> u64 {
        self.uuids.seed
    }

    /// The world's random numbers. A game that takes all of its own from here runs the same way for the same seed.
    pub fn rng(&mut self) -> &mut Rng {
        &mut self.rng
    }

    /// Like [`Entity::new`], but the UUID comes from the seed, so that runs repeat. Give it to [`spawn`](Self::spawn).
    pub fn new_entity(&mut self, name: impl Into<String>) -> Entity {
        let uuid = self.uuids.next_unused(|uuid| self.world.entity(uuid).is_some());
        Entity::with_uuid(uuid, name.into())
    }

    /// A hash of the tick, the random numbers, the level's settings, every entity and every player. Two runs of the
    /// same build that have the same state have the same hash. It does not cover what a game keeps in its own struct.
    ///
    /// The first call visits every entity, and later ones only what has changed.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = lock(&self.hasher);
        hasher.update(self);
        hasher.hash()
    }

    /// The project that supplies the world's models and textures.
    pub fn project(&self) -> Option<&Project> {
        self.world.project()
    }

    /// The ids of the two view frames that every world has. They are not entities, and neither is the runtime camera.
    pub fn view_frames(&self) -> [FrameId; 2] {
        self.world.view_frames()
    }

    /// The level's startup camera, while it exists and is enabled. No other camera ever takes its place.
    pub fn active_camera(&self) -> Option<ActiveCamera> {
        startup_camera::resolve(self.camera_table, CameraContext::Runtime, self).ok().flatten()
    }

    /// The nearest point at which the ray hits a visible mesh, a block or a terrain, as [`SceneWorld::raycast`]
    /// finds it. It sees the moves already made in this step.
    pub fn raycast(&self, ray: Ray) -> Option<RayHit> {
        self.world.raycast(ray)
    }

    /// Like [`raycast`](Self::raycast), but the ray can hit only the entities that `accept` returns true for. It passes
    /// through all others.
    ///
    /// ```
    /// use jarvig_core::component::{Mesh, MeshRenderer};
    /// use jarvig_core::glam::DVec3;
    /// use jarvig_core::{Entity, LevelDocument, Ray};
    ///
    /// let mut world = LevelDocument::new("Yard").instantiate();
    /// let shield = world.spawn(Entity::new("Shield").with(MeshRenderer::new(Mesh::cube(4.0))))?;
    /// let target = world.spawn(Entity::new("Target").with(MeshRenderer::new(Mesh::cube(2.0))))?;
    ///
    /// let down = Ray::new(DVec3::new(0.0, 5.0, 0.0), DVec3::NEG_Y);
    /// assert_eq!(world.raycast(down).unwrap().handle, shield);
    /// assert_eq!(world.raycast_where(down, |entity| entity.handle() != shield).unwrap().handle, target);
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn raycast_where(&self, ray: Ray, accept: impl FnMut(EntityRef) -> bool) -> Option<RayHit> {
        self.world.raycast_where(ray, accept)
    }

    /// A bounding box around an entity's visible mesh, block and terrain, without its children. `None` if the entity
    /// has none of these, or does not exist.
    pub fn bounds_of(&self, entity: impl EntityKey) -> Option<WorldBounds> {
        self.world.bounds_of(entity)
    }

    /// A bounding box around every visible mesh, block and terrain. `None` if there are none.
    pub fn bounds(&self) -> Option<WorldBounds> {
        self.world.bounds()
    }

    /// Adds an entity, which keeps its UUID, and returns its handle.
    pub fn spawn(&mut self, entity: Entity) -> Result<EntityHandle, EditError> {
        let uuid = entity.uuid;
        self.apply([Edit::Create(entity)])?;
        Ok(self.find(uuid)?.handle())
    }

    /// Removes an entity and all its descendants.
    pub fn destroy(&mut self, entity: impl EntityKey) -> Result<(), EditError> {
        self.apply([Edit::Delete(self.find(entity)?.uuid())]).map(drop)
    }

    /// Sets an entity's pose in world space, by changing its `Transform` relative to its parent. It is refused
    /// unless all its numbers are finite.
    pub fn set_pose(&mut self, entity: impl EntityKey, pose: Pose) -> Result<(), EditError> {
        let local = pose_in_parent(self.find(entity)?, pose)?;
        self.update(entity, |transform: &mut Transform| *transform = transform.clone().posed(local))
    }

    /// Adds a component to an entity, or replaces the entity's component of the same type.
    pub fn insert(&mut self, entity: impl EntityKey, component: impl Into<Component>) -> Result<(), EditError> {
        self.apply([Edit::SetComponent(self.find(entity)?.uuid(), component.into())]).map(drop)
    }

    /// Removes a built-in component from an entity.
    pub fn remove(&mut self, entity: impl EntityKey, kind: ComponentKind) -> Result<(), EditError> {
        self.apply([Edit::RemoveComponent(self.find(entity)?.uuid(), kind)]).map(drop)
    }

    /// Removes an entity's component of type `T`, built in or a game's.
    pub fn remove_component<T: ComponentType>(&mut self, entity: impl EntityKey) -> Result<(), EditError> {
        match T::KIND {
            ComponentKind::Game => {
                self.apply([Edit::RemoveGameComponent(self.find(entity)?.uuid(), T::NAME.to_owned())]).map(drop)
            }
            kind => self.remove(entity, kind),
        }
    }

    /// Applies all the edits, or none if one is refused. It works like [`SceneWorld::apply`], but records no undo step.
    pub fn apply(&mut self, edits: impl IntoIterator<Item = Edit>) -> Result<Vec<EntityUuid>, EditError> {
        // A refused batch draws no UUIDs.
        let mut uuids = self.uuids;
        let mut deletes = false;
        let edits = edits.into_iter().inspect(|edit| deletes |= matches!(edit, Edit::Delete(_) | Edit::Replace(_)));
        let transaction = Transaction::at_run_time(&mut self.world.scene, &mut self.free_slots, &mut uuids);
        let (_, created) = transaction.apply_all(edits)?;
        self.uuids = uuids;
        self.world.scene.limit_pending_moves();
        if deletes {
            self.forget_destroyed_pawns();
        }
        self.read_solid_models(&created);
        Ok(created)
    }

    /// A snapshot of the world for a renderer. The cost is proportional to what changed since the last extraction.
    pub fn extract(&mut self) -> RenderSceneSnapshot {
        self.world.scene.update_poses();
        self.world.extract()
    }

    /// See [`SceneWorld::unread_model`].
    #[doc(hidden)]
    pub fn unread_model(&self, entity: EntityRef) -> Option<UnreadModel> {
        self.world.unread_model(entity)
    }

    /// Whether the mesh table has been filled: by an extraction, or from the authored world at the start of Play.
    #[doc(hidden)]
    pub fn was_extracted(&self) -> bool {
        self.world.meshes.by_slot.len() > 0
    }

    /// Ends a step: moves the pawns and the bodies, and counts it. A [`GameApplication`](crate::GameApplication) does
    /// this after each [`Game::step`](crate::Game::step), so call it only on a world of your own, as in a unit test.
    /// There it first latches the players' input.
    pub fn finish_step(&mut self) {
        self.begin_step();
        self.step_physics();
        self.end_players_step();
        self.world.scene.update_poses();
        self.tick = self.tick.wrapping_add(1);
    }

    #[inline]
    pub(super) fn find(&self, key: impl EntityKey) -> Result<EntityRef<'_>, EditError> {
        self.entity(key).ok_or_else(EditError::gone)
    }
}

impl std::ops::Deref for RuntimeWorld {
    type Target = Scene;

    #[inline]
    fn deref(&self) -> &Scene {
        &self.world.scene
    }
}

impl std::fmt::Debug for RuntimeWorld {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?} at tick {}", self.world, self.tick)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::level::component::{Mesh, MeshRenderer};
    use crate::level::scene::MoveCursor;

    #[test]
    fn a_world_that_is_never_stepped_does_not_grow_and_its_rays_stay_right() {
        let pending_moves = |world: &RuntimeWorld| world.pending_moves(&mut MoveCursor::default()).len();
        let cube = || Entity::new("Cube").with(MeshRenderer::new(Mesh::cube(1.0)));
        let hit_at = |world: &RuntimeWorld, x| world.raycast(Ray::new(DVec3::new(x, 5.0, 0.0), DVec3::NEG_Y));
        let mut world = LevelDocument::new("Yard").instantiate();
        for _ in 0..2000 {
            let shot = world.spawn(cube()).unwrap();
            assert_eq!(hit_at(&world, 0.0).unwrap().handle, shot);
            world.destroy(shot).unwrap();
            assert!(pending_moves(&world) < 300);
        }
        let walker = world.spawn(cube()).unwrap();
        for x in (0..2000).map(f64::from) {
            world.update(walker, |it: &mut Transform| it.translation.x = x).unwrap();
            assert_eq!(hit_at(&world, x).unwrap().handle, walker);
            assert!(pending_moves(&world) < 300);
        }
        assert_eq!(world.slot_count(), 2);
    }
}
