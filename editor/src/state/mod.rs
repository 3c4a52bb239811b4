//! The state that all panels share: the open level, the running game, the selection and the queue of actions.
//!
//! [`EditorState`] holds up to two worlds. The *authored* world is the level, owned by core's `Session`, with undo and
//! a journal. The *runtime* world exists only during play, and Stop discards it. A read-only *preview* exists only
//! while git conflicts are settled. [`EditorState::scene`] returns the *active* world: the runtime one or the preview
//! if there is one, and otherwise the authored one.
//!
//! Panels change the active world with [`EditorState::apply`], and queue other requests with [`EditorState::request`].
//! Caches find out about changes from *stamps*, which are counters that change whenever the data may have.
//!
//! This module draws nothing, and does not use egui.

mod arranging;
mod brush;
mod component_types;
mod editing;
mod eyedropper;
mod folders;
mod game_values;
mod isolation;
mod locks;
mod multiplayer;
mod overrides;
mod painting;
mod play;
mod player;
mod prefab_edits;
mod prefab_library;
mod preview;
mod raycast;
mod scatters;
mod selection;
mod selection_edits;
mod set_aside;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use jarvig_core::component::{Material, Terrain};
use jarvig_core::internal::arrange::Duplication;
use jarvig_core::internal::asset::Watched;
use jarvig_core::internal::compose::topmost;
use jarvig_core::internal::session::{Session, SessionEvent};
use jarvig_core::terrain::HeightmapOptions;
use jarvig_core::{
    EntityRef, EntityUuid, Game, LevelDocument, Project, RenderSceneSnapshot, RuntimeWorld, Scene, SceneWorld,
};
use tracing::Level;

pub use self::brush::BrushSettings;
pub use self::component_types::{TypesFileWatch, types_problems};
use self::editing::{RuntimeDrag, SelectionHistory};
pub use self::eyedropper::Eyedropper;
pub use self::game_values::{GameField, NewValue, Step, ValuePlace};
use self::isolation::Isolation;
use self::overrides::InspectedOverrides;
use self::play::Play;
pub use self::player::PlayOptions;
use self::prefab_library::PrefabLibrary;
pub use self::prefab_library::{cause_of, prefab_title};
pub use self::preview::PREVIEW_REFUSAL;
pub use self::selection::Selection;
pub use self::selection_edits::fitted_to;
use self::set_aside::SetAside;
use crate::action::{Action, Tool};
use crate::clients::MultiplayerOptions;
use crate::log::{Log, LogEntry};

pub struct EditorState {
    pub selection: Selection,
    pub tool: Tool,
    pub brush: BrushSettings,
    /// How heightmaps are read and written. The format comes from each file's name.
    pub heightmap_options: HeightmapOptions,
    /// The material that was last applied, which new blocks and shapes get in place of the measuring grid.
    pub last_material: Option<Material>,
    /// Entities that are hidden in the editor, each with its descendants. This is never saved.
    pub hidden: Selection,
    pub log: Log,
    pub play_options: PlayOptions,
    pub multiplayer: MultiplayerOptions,
    /// The latest message for the status bar.
    pub status: Option<LogEntry>,
    /// A warning or an error that the user has not been shown yet.
    pub alert: Option<LogEntry>,
    /// On the start screen, this is a placeholder with an empty level.
    pub session: Session,
    /// The files that an asset path can name, as of the last listing of the project.
    pub asset_paths: Vec<String>,
    /// The models and textures that have changed on disk, until the viewport reads them again.
    pub stale_assets: Vec<Watched>,
    eyedropper: Option<Eyedropper>,
    has_level: bool,
    /// The folder's id, and the selection's stamp when it was selected.
    selected_folder: Option<(u32, u64)>,
    isolation: Isolation,
    locks: RefCell<locks::KnownLocks>,
    /// What Repeat can go on from, oldest first.
    duplications: Vec<Duplication>,
    /// Whether the open undo step is a [trial](Self::restart_trial).
    is_trial: bool,
    play: Play,
    preview: Option<SceneWorld>,
    prefabs: PrefabLibrary,
    overrides: InspectedOverrides,
    /// What the open undo step has created in a prefab.
    created_in_prefab: Vec<EntityUuid>,
    set_aside: Vec<SetAside>,
    runtime_drag: Option<RuntimeDrag>,
    selection_history: SelectionHistory,
    content_stamp: u64,
    requests: RefCell<Vec<Action>>,
}

impl EditorState {
    pub fn new(game: Box<dyn Game>, log: Log) -> Self {
        Self {
            selection: Selection::default(),
            tool: Tool::default(),
            brush: BrushSettings::default(),
            heightmap_options: HeightmapOptions::default(),
            last_material: None,
            hidden: Selection::default(),
            log,
            play_options: PlayOptions::default(),
            multiplayer: MultiplayerOptions::default(),
            status: None,
            alert: None,
            session: placeholder_session(),
            asset_paths: Vec::new(),
            stale_assets: Vec::new(),
            eyedropper: None,
            has_level: false,
            selected_folder: None,
            isolation: Isolation::default(),
            locks: RefCell::default(),
            duplications: Vec::new(),
            is_trial: false,
            play: Play::new(game),
            preview: None,
            prefabs: PrefabLibrary::default(),
            overrides: InspectedOverrides::default(),
            created_in_prefab: Vec::new(),
            set_aside: Vec::new(),
            runtime_drag: None,
            selection_history: SelectionHistory::default(),
            content_stamp: 0,
            requests: RefCell::default(),
        }
    }

    /// Closes the open level, and discards its unsaved work if the user has agreed to that. With `None`, the editor
    /// goes to the start screen.
    pub fn replace_session(&mut self, session: Option<Session>) {
        let last_events = self.swap_session(session).close();
        for failure in last_events.iter().filter_map(SessionEvent::failure) {
            self.report_error(failure);
        }
    }

    /// Forgets all that was about the open session, and returns it.
    fn swap_session(&mut self, session: Option<Session>) -> Session {
        self.stop();
        self.preview = None;
        self.has_level = session.is_some();
        let previous = std::mem::replace(&mut self.session, session.unwrap_or_else(placeholder_session));
        self.prefabs = PrefabLibrary::default();
        self.selection.clear();
        self.show_all();
        self.duplications.clear();
        self.is_trial = false;
        self.asset_paths.clear();
        self.last_material = None;
        self.selection_history = SelectionHistory::default();
        self.status = None;
        self.content_may_have_changed();
        previous
    }

    /// False on the start screen.
    pub fn has_level(&self) -> bool {
        self.has_level
    }

    /// The name of the level's file or, if it has no file yet, the level's own name.
    pub fn level_title(&self) -> String {
        title_of(&self.session)
    }

    /// How many entities of the active world the user can see. A prefab's World Settings is not among them.
    pub fn entity_count(&self) -> usize {
        self.scene().entity_count() - usize::from(self.scene().is_prefab())
    }

    /// The active world: the runtime one during play, and otherwise the preview or the authored one.
    pub fn scene(&self) -> &Scene {
        self.runtime().map_or(self.shown_level(), |runtime| runtime)
    }

    pub fn authored(&self) -> &SceneWorld {
        self.session.world()
    }

    /// The world of the game, during play.
    pub fn runtime(&self) -> Option<&RuntimeWorld> {
        self.play.app.world()
    }

    pub fn project(&self) -> Option<&Project> {
        self.authored().project()
    }

    /// The `Saved` folder, which holds the level's backups and the editor's state.
    pub fn saved_folder(&self) -> Option<PathBuf> {
        self.session.saved_folder()
    }

    /// Changes whenever the project's files may have changed.
    pub fn content_stamp(&self) -> u64 {
        self.content_stamp
    }

    pub fn content_may_have_changed(&mut self) {
        self.content_stamp += 1;
    }

    /// Replaces the project with a newer version of it, such as one whose catalog has a new model.
    pub fn update_project(&mut self, project: Project) {
        if let Some(preview) = &mut self.preview {
            preview.set_project(Some(project.clone()));
        }
        self.session.world_mut().set_project(Some(project));
        self.content_may_have_changed();
    }

    pub fn make_startup_level(&mut self, level: &Path) {
        match self.project().map(|project| project.with_startup_level(level)) {
            Some(Ok(project)) => {
                self.report_status(format!("The project now starts with {}", project.file().startup_level));
                self.update_project(project);
            }
            Some(Err(problems)) => {
                for problem in problems {
                    self.warn(problem.message);
                }
            }
            None => {}
        }
    }

    /// The selected entities that exist in the active world.
    pub fn selected(&self) -> impl DoubleEndedIterator<Item = EntityRef<'_>> {
        let scene = self.scene();
        self.selection.iter().filter_map(|uuid| scene.entity(uuid))
    }

    /// The primary selected entity and its terrain, if it has one.
    pub fn selected_terrain(&self) -> Option<(EntityRef<'_>, &Terrain)> {
        let entity = self.scene().entity(self.selection.primary()?)?;
        Some((entity, entity.get()?))
    }

    pub fn select_if_present(&mut self, entity: EntityUuid) {
        if self.scene().entity(entity).is_some() {
            self.selection.set([entity]);
        }
    }

    /// The hidden entities and their descendants, and all that Isolate hides. Nothing is hidden during play.
    pub fn hidden_with_descendants(&self) -> HashSet<EntityUuid> {
        let roots = topmost(self.scene(), self.hidden.iter().filter(|_| !self.is_playing())).into_iter();
        roots.flat_map(EntityRef::subtree).map(EntityRef::uuid).chain(self.hidden_by_isolate()).collect()
    }

    pub fn extract(&mut self) -> RenderSceneSnapshot {
        self.play.extract().unwrap_or_else(|| self.preview.as_mut().unwrap_or(self.session.world_mut()).extract())
    }

    /// Queues an action, which is performed after the panels are drawn.
    pub fn request(&self, action: Action) {
        self.requests.borrow_mut().push(action);
    }

    pub fn take_requests(&self) -> Vec<Action> {
        self.requests.take()
    }

    /// Shows a message in the status bar, and logs it.
    pub fn report_status(&mut self, message: impl Into<String>) {
        self.report(LogEntry::new(Level::INFO, message));
    }

    /// Shows a warning as an alert over the panels, and logs it.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.report(LogEntry::new(Level::WARN, message));
    }

    /// Shows an alert for a failure of the editor itself, and logs it as an error.
    pub fn report_error(&mut self, message: impl Into<String>) {
        self.report(LogEntry::new(Level::ERROR, message));
    }

    fn report(&mut self, mut entry: LogEntry) {
        // Core's messages start in lower case, because they are written to follow "error: ".
        if let Some(first) = entry.text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        self.log.add(entry.clone());
        if entry.level == Level::INFO {
            self.status = Some(entry);
        } else {
            self.alert = Some(entry);
        }
    }
}

fn title_of(session: &Session) -> String {
    let stem = session.path().and_then(|path| path.file_stem());
    stem.map_or(session.world().name().to_owned(), |stem| stem.to_string_lossy().into_owned())
}

fn placeholder_session() -> Session {
    Session::new(LevelDocument::new("").into())
}

#[cfg(test)]
impl EditorState {
    /// A state with an empty level open, which has no file.
    pub fn with_empty_level() -> Self {
        let mut state = Self::new(Box::new(jarvig_core::NoGame), Log::default());
        state.replace_session(Some(placeholder_session()));
        state
    }

    /// Asserts that the log and the alert show the error of `task::panicked`, once.
    #[track_caller]
    pub fn assert_reported_panic_once(&self) {
        let expected = "Internal error while testing: a planted bug";
        let entries = self.log.entries();
        let logged: Vec<_> = entries.iter().map(|entry| (entry.level, entry.text.as_str(), entry.repeats)).collect();
        assert_eq!(logged, [(Level::ERROR, expected, 1)]);
        assert_eq!(self.alert.as_ref().map(|alert| alert.text.as_str()), Some(expected));
    }
}
