//! Each action's name, icon and shortcut, and the list of all of them.

use egui::{Key, Modifiers};
use jarvig_core::Phase;

use super::{Action, ActionInfo};
use crate::create::Creatable;
use crate::files::{Purpose, Template};
use crate::shell::Tab;
use crate::state::EditorState;
use crate::terrain::BrushAction;
use crate::theme::icon;
use crate::viewport::ViewportAction;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

impl Action {
    /// Every action that needs no argument from elsewhere, under the name of its menu.
    pub fn listed() -> Vec<(&'static str, Vec<Self>)> {
        use Action::*;
        let new_levels = [NewLevel(Template::Empty), NewLevel(Template::Lit)];
        let files = [NewProject, Choose(Purpose::Open), Save, Choose(Purpose::SaveAs), Revert, Choose(Purpose::Import)];
        let edits = [Undo, Redo, Cut, Copy, Paste, Duplicate, Delete, Rename, Group, Unparent, Hide, ShowAll];
        let selections = [SelectAll, SelectNone, SelectParent, SelectChildren, Find, WorldSettings];
        let heightmaps = [Choose(Purpose::ImportHeightmap), Choose(Purpose::ExportHeightmap)];
        vec![
            ("File", [&files[..], &[FindUnsavedWork, StartScreen, Quit]].concat()),
            ("New Level", new_levels.to_vec()),
            ("Edit", [&edits[..], &selections, &[QuickCreate]].concat()),
            ("Create", Creatable::GROUPS.concat().into_iter().map(Create).collect()),
            ("View", ViewportAction::all().into_iter().map(Viewport).collect()),
            ("Terrain", BrushAction::all().map(Terrain).chain(heightmaps).collect()),
            ("Game", vec![Play, Pause, Step, Stop]),
            ("Window", Tab::ALL.map(Show).into_iter().chain([ResetLayout, ZoomIn, ZoomOut, ZoomReset]).collect()),
            ("Help", vec![Palette, Controls, RestartGraphics, About]),
        ]
    }

    pub fn info(&self, state: &EditorState) -> ActionInfo {
        use Action::*;
        let new = |icon, label: &'static str| ActionInfo::new(icon, label);
        let of_step =
            |verb: &str, label: Option<&str>| label.map_or(verb.to_owned(), |label| format!("{verb} {label}"));
        match self {
            NewProject => new(icon::FOLDER_PLUS, "New Project…"),
            NewLevel(Template::Empty) => new(icon::FILE, "Empty").key(CTRL_SHIFT, Key::N),
            NewLevel(Template::Lit) => new(icon::SUN_HORIZON, "Lit").key(CTRL, Key::N),
            Choose(Purpose::Open) | OpenPath(_) => new(icon::FOLDER_OPEN, "Open…").key(CTRL, Key::O),
            Choose(Purpose::SaveAs) => new(icon::FLOPPY_DISK_BACK, "Save As…").key(CTRL_SHIFT, Key::S),
            Choose(Purpose::Import) | ImportPath(_) => new(icon::DOWNLOAD_SIMPLE, "Import Model…").key(CTRL, Key::I),
            Choose(Purpose::ProjectLocation) => new(icon::FOLDER_OPEN, "Browse…"),
            MakeStartupLevel(_) => new(icon::FLAG_CHECKERED, "Make Startup Level"),
            Save => new(icon::FLOPPY_DISK, "Save").key(CTRL, Key::S),
            Revert => new(icon::CLOCK_COUNTER_CLOCKWISE, "Revert"),
            FindUnsavedWork => new(icon::LIFEBUOY, "Recover Unsaved Work…"),
            StartScreen => new(icon::HOUSE, "Start Screen"),
            Quit => new(icon::SIGN_OUT, "Quit").key(CTRL, Key::Q),

            Undo => {
                ActionInfo::new(icon::ARROW_U_UP_LEFT, of_step("Undo", state.authored().undo_label())).key(CTRL, Key::Z)
            }
            Redo => ActionInfo::new(icon::ARROW_U_UP_RIGHT, of_step("Redo", state.authored().redo_label()))
                .key(CTRL_SHIFT, Key::Z)
                .key(CTRL, Key::Y),
            Cut => new(icon::SCISSORS, "Cut").key(CTRL, Key::X),
            Copy => new(icon::COPY, "Copy").key(CTRL, Key::C),
            Paste | PasteText(_) => new(icon::CLIPBOARD_TEXT, "Paste").key(CTRL, Key::V),
            Duplicate => new(icon::COPY_SIMPLE, "Duplicate").key(CTRL, Key::D),
            Delete => new(icon::TRASH, "Delete").key(NONE, Key::Delete).key(CTRL, Key::Backspace),
            Rename => new(icon::TEXTBOX, "Rename").key(NONE, Key::F2),
            Group => new(icon::FOLDER_SIMPLE_PLUS, "Group Selection").key(CTRL, Key::G),
            Unparent => new(icon::ARROW_ELBOW_LEFT_UP, "Unparent").key(CTRL_SHIFT, Key::G),
            Hide => new(icon::EYE_SLASH, "Hide or Show").key(NONE, Key::H),
            ShowAll => new(icon::EYE, "Show All").key(Modifiers::ALT, Key::H),
            SelectAll => new(icon::SELECTION_ALL, "Select All").key(CTRL, Key::A),
            SelectNone => new(icon::SELECTION_SLASH, "Select None").key(NONE, Key::Escape),
            SelectParent => new(icon::ARROW_LINE_UP, "Select Parent").key(NONE, Key::OpenBracket),
            SelectChildren => new(icon::TREE_VIEW, "Select Children").key(NONE, Key::CloseBracket),
            Find => new(icon::MAGNIFYING_GLASS, "Find Entity").key(CTRL, Key::F),
            WorldSettings => new(icon::GLOBE_HEMISPHERE_WEST, "Edit World Settings"),

            Create(kind) | CreateChild(kind) => ActionInfo::new(kind.icon(), kind.name()),
            PlaceModel(_) => new(icon::PLUS, "Place in Level"),
            ApplyTextures(_) => new(icon::PAINT_BUCKET, "Apply to Selection"),
            QuickCreate => new(icon::PLUS, "Quick Create…").key(Modifiers::SHIFT, Key::A),

            Viewport(action) => action.info(),
            Terrain(action) => action.info(),
            Choose(Purpose::ImportHeightmap) | ImportHeightmap(_) => new(icon::DOWNLOAD_SIMPLE, "Import Heightmap…"),
            Choose(Purpose::ExportHeightmap) | ExportHeightmap(_) => new(icon::UPLOAD_SIMPLE, "Export Heightmap…"),

            Play => new(icon::PLAY, "Play").key(NONE, Key::F5),
            Pause => {
                new(icon::PAUSE, if state.phase() == Phase::Paused { "Resume" } else { "Pause" }).key(NONE, Key::F6)
            }
            Step => new(icon::SKIP_FORWARD, "Step").key(NONE, Key::F7),
            Stop => new(icon::STOP, "Stop").key(NONE, Key::F8),

            Show(tab) => ActionInfo::new(tab.icon(), format!("Show {tab:?}")),
            ResetLayout => new(icon::LAYOUT, "Reset Layout"),
            ZoomIn => new(icon::MAGNIFYING_GLASS_PLUS, "Larger Interface").key(CTRL, Key::Equals).key(CTRL, Key::Plus),
            ZoomOut => new(icon::MAGNIFYING_GLASS_MINUS, "Smaller Interface").key(CTRL, Key::Minus),
            ZoomReset => new(icon::TEXT_AA, "Normal Interface Size").key(CTRL, Key::Num0),

            Palette => new(icon::COMMAND, "Command Palette…").key(CTRL, Key::P).key(CTRL_SHIFT, Key::P),
            Controls => new(icon::MOUSE, "Mouse Controls").key(NONE, Key::F1),
            RestartGraphics => new(icon::ARROWS_CLOCKWISE, "Restart Graphics"),
            About => new(icon::INFO, "About JARVIG"),
        }
    }
}
