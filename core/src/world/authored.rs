//! The world that the editor changes and saves.

use std::sync::Mutex;

use super::MeshTable;
use super::cuts::CutTable;
use super::plants::Stands;
use super::raycast::RayCache;
use super::snapshot::RenderSceneSnapshot;
use crate::content::project::{Level, Project};
use crate::format::entity_uuid::EntityUuid;
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, EditError, History, HistoryPoint, Transaction};
use crate::level::scene::{FrameId, Scene, WorldId};

/// An authored level being edited. It is always valid, and it keeps everything in the document that it came from.
///
/// It dereferences to a [`Scene`] for reading, and changes only through [`Edit`]s, which can be undone without limit.
///
/// ```
/// use jarvig_core::component::ParametricBlock;
/// use jarvig_core::{Edit, Entity, SceneWorld};
///
/// let mut world = SceneWorld::new_session();
/// let before = world.to_document();
/// world.apply("Create Block", [Edit::Create(Entity::new("Block").with(ParametricBlock::default()))])?;
/// assert_eq!(world.entity_count(), 2);
///
/// world.undo();
/// assert_eq!(world.to_document(), before);
/// # Ok::<(), jarvig_core::EditError>(())
/// ```
pub struct SceneWorld {
    pub(super) scene: Scene,
    pub(super) meshes: MeshTable,
    pub(super) project: Option<Project>,
    history: History,
    pub(super) rays: RayCache,
    pub(super) cut_table: Mutex<CutTable>,
    pub(super) stands: Mutex<Stands>,
}

impl SceneWorld {
    /// An untitled level whose only entity is the one that holds the level's settings.
    pub fn new_session() -> Self {
        Self::from_document(&LevelDocument::new("Untitled"))
    }

    /// A world of this document's entities, in no project. The data is shared, so this takes constant time.
    pub fn from_document(document: &LevelDocument) -> Self {
        let id = WorldId::fresh();
        Self {
            scene: document.share(id),
            meshes: MeshTable::new(id),
            project: None,
            history: History::default(),
            rays: RayCache::default(),
            cut_table: Mutex::default(),
            stands: Mutex::default(),
        }
    }

    /// A world of this level's entities, in its project.
    pub fn from_level(level: &Level) -> Self {
        Self { project: level.project.clone(), ..Self::from_document(&level.document) }
    }

    /// The level in its current state. This takes constant time, and later edits do not affect the document.
    pub fn to_document(&self) -> LevelDocument {
        LevelDocument::of(&self.scene)
    }

    /// The project that supplies the world's models and textures.
    pub fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }

    /// Replaces the project, for example with the updated one that an import returns.
    pub fn set_project(&mut self, project: Option<Project>) {
        self.project = project;
        self.rays = RayCache::default();
        self.stands = Mutex::default();
    }

    /// The ids of the two view frames that every world has. They are not entities, and neither is the runtime camera.
    pub fn view_frames(&self) -> [FrameId; 2] {
        FrameId::views_of(self.scene.world)
    }

    /// Applies the edits in order as one undo step, or as part of the [open](Self::begin) step. If any edit is refused,
    /// none is applied.
    ///
    /// Returns the entities that were created, and the top entity of each duplicate.
    pub fn apply(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) -> Result<Vec<EntityUuid>, EditError> {
        let (changes, created) = Transaction::new(&mut self.scene).apply_all(edits)?;
        self.history.record(label, changes, &mut self.scene);
        Ok(created)
    }

    /// Opens an undo step, for example for a drag: everything [applied](Self::apply) until [`commit`](Self::commit) is
    /// undone together. Steps do not nest, so a step that is already open is committed first.
    pub fn begin(&mut self, label: &str) {
        self.history.begin(label, &self.scene);
    }

    /// Opens the last step again, so that what is applied until [`commit`](Self::commit) joins it.
    #[doc(hidden)]
    pub fn reopen(&mut self) {
        self.history.reopen(&self.scene);
    }

    /// Closes the open step. A step that has no net effect is not added to the history.
    pub fn commit(&mut self) {
        self.history.commit(&self.scene);
    }

    /// Reverts the open step's changes, and closes it.
    pub fn cancel(&mut self) {
        self.history.cancel(&mut self.scene);
    }

    /// Whether a step is open.
    pub fn in_transaction(&self) -> bool {
        self.history.is_open()
    }

    /// Commits any open step, and then undoes the last step. Returns false if there is nothing to undo.
    pub fn undo(&mut self) -> bool {
        self.history.undo(&mut self.scene)
    }

    /// Commits any open step, and then redoes the last undone step. Returns false if there is nothing to redo.
    pub fn redo(&mut self) -> bool {
        self.history.redo(&mut self.scene)
    }

    /// The label of the last committed step, which [`undo`](Self::undo) reverts unless a step is open.
    pub fn undo_label(&self) -> Option<&str> {
        self.history.undo_label()
    }

    /// The label of the step that [`redo`](Self::redo) would apply again.
    pub fn redo_label(&self) -> Option<&str> {
        self.history.redo_label()
    }

    /// A snapshot of the world for a renderer. The cost is proportional to what changed since the last extraction.
    pub fn extract(&mut self) -> RenderSceneSnapshot {
        self.meshes.sync(&self.scene, self.cuts(), self.stands());
        RenderSceneSnapshot::new(&self.scene, self.meshes.clone(), self.project.clone())
    }

    /// Identifies the current state in the history. Returning to this state by undo or redo gives an equal point.
    #[doc(hidden)]
    pub fn history_point(&self) -> HistoryPoint {
        self.history.point()
    }

    /// Calls `start` with the mesh table for a runtime world that plays this one. It has the same ids, so resident
    /// meshes are reused. If `start` fails, this world has given out no ids.
    pub(crate) fn lend_meshes<E>(&mut self, start: impl FnOnce(MeshTable) -> Result<(), E>) -> Result<(), E> {
        let mut meshes = self.meshes.clone();
        meshes.sync(&self.scene, self.cuts(), self.stands());
        start(meshes.copy_for_play())?;
        self.meshes = meshes;
        Ok(())
    }
}

impl std::ops::Deref for SceneWorld {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl std::fmt::Debug for SceneWorld {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.scene.fmt(out)
    }
}
