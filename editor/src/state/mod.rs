//! What the panels share: the open level, the running game, the selection, and the one way to change a world.

mod rays;
mod selection;

use std::path::PathBuf;

use foldhash::HashSet;
use jarvig_core::{
    ActiveCamera, Edit, EntityRef, EntityUuid, Game, GameApplication, Phase, Project, RenderSceneSnapshot,
    RuntimeWorld, Scene, SceneWorld,
};
pub use selection::Selection;

use crate::actions::Action;

/// What a drag with the left button does in the viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Select,
    #[default]
    Move,
    Rotate,
    Scale,
    /// Pulls the faces of a block.
    Shape,
}

pub struct EditorState {
    pub selection: Selection,
    pub tool: Tool,
    /// Hidden in the editor alone, each with all below it. It is never saved.
    pub hidden: Selection,
    world: SceneWorld,
    app: GameApplication,
    requests: Vec<Action>,
}

impl EditorState {
    pub fn new(game: Box<dyn Game>) -> Self {
        let (selection, tool, hidden, requests) = Default::default();
        Self { selection, tool, hidden, world: SceneWorld::new_session(), app: GameApplication::new(game), requests }
    }

    /// The world on show: the runtime one during play, and otherwise the authored one.
    pub fn scene(&self) -> &Scene {
        self.app.world().map_or(&self.world, |runtime| runtime)
    }

    pub fn project(&self) -> Option<&Project> {
        self.world.project()
    }

    /// The selected entities that exist in the world on show.
    pub fn selected(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.selection.as_slice().iter().filter_map(|&uuid| self.scene().entity(uuid))
    }

    /// The hidden entities with all below them. Nothing is hidden during play.
    pub fn hidden_with_descendants(&self) -> HashSet<EntityUuid> {
        let tops = self.hidden.as_slice().iter().filter(|_| !self.is_playing());
        tops.filter_map(|&uuid| self.scene().entity(uuid)).flat_map(EntityRef::subtree).map(EntityRef::uuid).collect()
    }

    pub fn extract(&mut self) -> RenderSceneSnapshot {
        self.app.extract().unwrap_or_else(|| self.world.extract())
    }

    pub fn authored(&self) -> &SceneWorld {
        &self.world
    }

    /// The world of the game, during play.
    pub fn runtime(&self) -> Option<&RuntimeWorld> {
        self.app.world()
    }

    /// Where the level's backups and editor state go. An untitled level in no project has no such place.
    pub fn saved_folder(&self) -> Option<PathBuf> {
        self.project().map(Project::saved_folder)
    }

    /// Changes the world on show, as one step of undo or as part of the open drag. Returns what was created.
    ///
    /// A refusal is shown to the user, and gives `None`.
    pub fn apply(&mut self, label: &str, edits: impl IntoIterator<Item = Edit>) -> Option<Vec<EntityUuid>> {
        let outcome = match self.app.world_mut() {
            Some(runtime) => runtime.apply(edits),
            None => self.world.apply(label, edits),
        };
        outcome.inspect_err(|error| tracing::warn!("{error}")).ok()
    }

    /// All that is applied from here to [`commit_drag`](Self::commit_drag) is one step of undo.
    ///
    /// Esc cancels it, and so the owner of a drag must give up once [`in_drag`](Self::in_drag) is false.
    pub fn begin_drag(&mut self, label: &str) {
        self.world.begin(label);
    }

    pub fn in_drag(&self) -> bool {
        self.world.in_transaction()
    }

    pub fn commit_drag(&mut self) {
        self.world.commit();
    }

    pub fn cancel_drag(&mut self) {
        self.world.cancel();
    }

    /// Running or paused.
    pub fn is_playing(&self) -> bool {
        self.app.world().is_some()
    }

    pub fn phase(&self) -> Phase {
        self.app.phase()
    }

    /// During play, the camera that the game looks through.
    pub fn active_camera(&self) -> Option<ActiveCamera> {
        self.app.active_camera()
    }

    pub fn request(&mut self, action: Action) {
        self.requests.push(action);
    }

    /// Tells the user something in passing, in the status bar.
    pub fn say(&mut self, message: impl Into<String>) {
        tracing::info!("{}", message.into());
    }
}
