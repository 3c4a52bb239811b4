//! Everything that the user can ask the editor to do, as plain data.
//!
//! Menus, buttons, shortcuts and the command palette all produce an [`Action`], and queue it on the editor's state.
//! The other types here are the arguments that actions carry.
//!
//! This module imports nothing from the rest of the crate, so every panel can use it. It does not say how an action
//! is shown or when it is allowed (`commands` does), and it does not perform actions (`editor` does).

mod arguments;
mod arrange;
mod prefab;
mod viewport;

use std::path::PathBuf;

use jarvig_core::PawnKind;
use jarvig_core::component::Material;
use jarvig_core::uuid::Uuid;

pub use self::arguments::{BrushAction, BrushMode, Creatable, LevelTemplate, PathPurpose, Scattered, Tab};
pub use self::arrange::ArrangeAction;
pub use self::prefab::{InstanceOverrides, PrefabAction};
pub use self::viewport::{DrawKind, Tool, ViewSide, ViewportAction};

/// The choices of [`Action::UsePawn`].
pub const PAWN_CHOICES: [Option<PawnKind>; 4] = [None, Some(PawnKind::Walk), Some(PawnKind::Fly), Some(PawnKind::None)];

/// A request from the user. It is queued with `EditorState::request`, and performed after the panels are drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    NewProject,
    NewLevel(LevelTemplate),
    /// Opens the file dialog.
    ChoosePath(PathPurpose),
    /// Opens a level or a project, after asking about unsaved work. For a prefab, the open level is set aside.
    OpenPath(PathBuf),
    ImportPath(PathBuf),
    /// Imports the model that has this id from its original.
    ImportAgain(Uuid),
    /// Opens the dialog for the scale, pivot and nodes of the model that has this id.
    ImportSettings(Uuid),
    MakeStartupLevel(PathBuf),
    Save,
    Revert,
    /// Looks for journals that a crashed editor left behind, and offers to restore them.
    FindUnsavedWork,
    StartScreen,
    Quit,

    Undo,
    Redo,
    Cut,
    Copy,
    /// Asks the window for the clipboard, which comes back as [`Action::PasteText`].
    Paste,
    PasteText(String),
    Duplicate,
    Delete,
    Rename,
    Group,
    Unparent,
    /// Makes a folder in the selected one, or around the selected entities.
    NewFolder,
    /// Puts the selected entities, or the selected folder, in the folder with this id.
    MoveToFolder(u32),
    Hide,
    ShowAll,
    Arrange(ArrangeAction),
    SelectAll,
    SelectNone,
    SelectParent,
    SelectChildren,
    Find,
    WorldSettings,
    /// Opens the dialog in which a designer defines types of components.
    ComponentTypes,
    InputBindings,
    /// Opens that dialog at the type with this name, which need not be defined yet.
    EditComponentType(String),
    /// Opens that dialog for a new type, which the selection then gets.
    NewComponentType,

    Create(Creatable),
    /// Creates an entity as a child of the primary selected entity.
    CreateChild(Creatable),
    /// Places the model that has this id in the project's catalog.
    PlaceModel(Uuid),
    /// Adds a scatter to a terrain.
    Scatter(Scattered),
    /// Changes what the selected scatters copy.
    SetScattered(Scattered),
    /// Puts a texture set on the selection.
    ApplyTextures(Material),
    /// Opens the command palette with only the Create menu's actions.
    QuickCreate,

    Viewport(ViewportAction),
    Terrain(BrushAction),
    Prefab(PrefabAction),
    /// Replaces the heights of the selected terrain.
    ImportHeightmap(PathBuf),
    ExportHeightmap(PathBuf),
    ImportSky(PathBuf),

    Play,
    /// Plays with the pawn's eye where the viewport's is.
    PlayFromView,
    /// Plays as a server, with a window for each player.
    PlayTogether,
    /// Opens the dialog for the number of players, their latency and their loss.
    MultiplayerSettings,
    Pause,
    Step,
    /// Leaves the pawn for the editor's camera, or goes back to it.
    Eject,
    /// Gives the mouse and the keyboard to the game, even one with no pawn.
    CapturePointer,
    /// Overrides the project's pawn until the editor is closed. With `None`, the project chooses again.
    UsePawn(Option<PawnKind>),
    Stop,
    /// Sends the running game a line that starts with the name of one of its commands.
    GameCommand(String),

    Show(Tab),
    ResetLayout,
    ZoomIn,
    ZoomOut,
    ZoomReset,

    Palette,
    Controls,
    RestartGraphics,
    About,
}
