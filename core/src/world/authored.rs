//! The world that the editor changes and saves.

use super::MeshTable;
use super::raycast::RayCache;
use super::snapshot::RenderSceneSnapshot;
use crate::content::project::{Level, Project};
use crate::format::entity_uuid::EntityUuid;
use crate::level::document::LevelDocument;
use crate::level::edit::HistoryPoint;
use crate::level::edit::{Edit, EditError, History, Transaction};
use crate::level::scene::{FrameId, Scene, WorldId};

/// An authored level being edited. It is always valid, and it loses nothing of the document it came from.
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
    pub(crate) rays: RayCache,
}

impl SceneWorld {
    /// An empty, untitled level.
    pub fn new_session() -> Self {
        Self::from_document(&LevelDocument::new("Untitled"))
    }

    /// A world of this document's entities, in no project. It costs the same at any size.
    pub fn from_document(document: &LevelDocument) -> Self {
        let id = WorldId::fresh();
        Self {
            scene: document.share(id),
            meshes: MeshTable::new(id),
            project: None,
            history: History::default(),
            rays: RayCache::default(),
        }
    }

    /// A world of this level's entities, in its project.
    pub fn from_level(level: &Level) -> Self {
        Self { project: level.project.clone(), ..Self::from_document(&level.document) }
    }

    /// The level as it stands now. It costs the same at any size, and later edits do not reach it.
    pub fn to_document(&self) -> LevelDocument {
        LevelDocument::of(&self.scene)
    }

    /// The project that gives it models and textures.
    pub fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }

    /// Changes the project, or brings it up to date after an import.
    pub fn set_project(&mut self, project: Option<Project>) {
        self.project = project;
        self.rays = RayCache::default();
    }

    /// The two frames that every world has for views. They are not entities, and not the runtime camera.
    pub fn view_frames(&self) -> [FrameId; 2] {
        FrameId::views_of(self.scene.world)
    }

    /// Makes all these edits, in order, as one step of undo, or none of them if one is refused.
    ///
    /// Returns the entities that were created, and the top entity of each duplicate.
    pub fn apply(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) -> Result<Vec<EntityUuid>, EditError> {
        let (changes, created) = Transaction::new(&mut self.scene).apply_all(edits)?;
        self.history.record(label, changes, &mut self.scene);
        Ok(created)
    }

    /// Opens a step: all that is [applied](Self::apply) until [`commit`](Self::commit) is undone as one, as a drag is.
    pub fn begin(&mut self, label: &str) {
        self.history.begin(label, &self.scene);
    }

    /// Closes the open step. One that changed nothing in the end leaves no trace.
    pub fn commit(&mut self) {
        self.history.commit(&self.scene);
    }

    /// Takes back all that the open step changed.
    pub fn cancel(&mut self) {
        self.history.cancel(&mut self.scene);
    }

    /// Whether a step is open.
    pub fn in_transaction(&self) -> bool {
        self.history.is_open()
    }

    /// Takes back the last step. False if there is none.
    pub fn undo(&mut self) -> bool {
        self.history.undo(&mut self.scene)
    }

    /// Makes the last undone step again. False if there is none.
    pub fn redo(&mut self) -> bool {
        self.history.redo(&mut self.scene)
    }

    /// The label of the step that [`undo`](Self::undo) would take back.
    pub fn undo_label(&self) -> Option<&str> {
        self.history.undo_label()
    }

    /// The label of the step that [`redo`](Self::redo) would make again.
    pub fn redo_label(&self) -> Option<&str> {
        self.history.redo_label()
    }

    /// What a renderer needs, as it stands now. It costs what changed since the last extraction.
    pub fn extract(&mut self) -> RenderSceneSnapshot {
        self.meshes.catch_up(&self.scene);
        RenderSceneSnapshot::new(&self.scene, self.meshes.clone(), self.project.clone())
    }

    /// Names the current point in the history: undo and redo come back to an equal one.
    #[doc(hidden)]
    pub fn history_point(&self) -> HistoryPoint {
        self.history.point()
    }

    /// The table that Play aliases.
    pub(crate) fn meshes_for_play(&mut self) -> MeshTable {
        self.meshes.catch_up(&self.scene);
        self.meshes.aliased_for_play()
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
