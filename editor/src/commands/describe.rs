//! Each action's name, icon and shortcut, and the list of all of them.

use egui::{Key, Modifiers};
use jarvig_core::internal::text::printable;
use jarvig_core::{PawnKind, Phase};

use crate::action::{
    Action, ArrangeAction, BrushAction, Creatable, DrawKind, LevelTemplate, PAWN_CHOICES, PathPurpose, PrefabAction,
    Tab, Tool, ViewportAction,
};
use crate::state::EditorState;
use crate::text::count;
use crate::theme::icon;
use crate::widgets::ActionInfo;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

impl Action {
    /// Every action that the command palette and the shortcuts can offer, grouped under the name of its menu. Actions
    /// that carry a path, an id or text are left out.
    pub fn listed() -> Vec<(&'static str, Vec<Self>)> {
        use Action::*;
        let new_levels = [NewLevel(LevelTemplate::Empty), NewLevel(LevelTemplate::Lit)];
        let files = [
            NewProject,
            ChoosePath(PathPurpose::Open),
            Save,
            ChoosePath(PathPurpose::SaveAs),
            Revert,
            ChoosePath(PathPurpose::Import),
            ChoosePath(PathPurpose::ImportSky),
        ];
        let edits =
            [Undo, Redo, Cut, Copy, Paste, Duplicate, Delete, Rename, Group, Unparent, NewFolder, Hide, ShowAll];
        let selections = [SelectAll, SelectNone, SelectParent, SelectChildren, Find, WorldSettings];
        let heightmaps = [ChoosePath(PathPurpose::ImportHeightmap), ChoosePath(PathPurpose::ExportHeightmap)];
        let game = [
            Play,
            PlayFromView,
            PlayTogether,
            Pause,
            Step,
            Eject,
            Stop,
            CapturePointer,
            MultiplayerSettings,
            InputBindings,
        ];
        vec![
            ("File", [&files[..], &[FindUnsavedWork, StartScreen, Quit]].concat()),
            ("New Level", new_levels.to_vec()),
            ("Edit", [&edits[..], &selections, &[ComponentTypes, QuickCreate]].concat()),
            ("Create", Creatable::GROUPS.concat().into_iter().map(Create).collect()),
            ("Arrange", ArrangeAction::all().into_iter().map(Arrange).collect()),
            ("Prefab", PrefabAction::all().map(Prefab).to_vec()),
            ("View", ViewportAction::all().into_iter().map(Viewport).collect()),
            ("Terrain", BrushAction::all().map(Terrain).chain(heightmaps).collect()),
            ("Game", [&game[..], &PAWN_CHOICES.map(UsePawn)].concat()),
            ("Window", Tab::ALL.map(Show).into_iter().chain([ResetLayout, ZoomIn, ZoomOut, ZoomReset]).collect()),
            ("Help", vec![Palette, Controls, RestartGraphics, About]),
        ]
    }

    pub fn info(&self, state: &EditorState) -> ActionInfo {
        use Action::*;
        let new = |icon, label: &'static str| ActionInfo::new(icon, label);
        let with_step_name =
            |verb: &str, label: Option<&str>| label.map_or(verb.to_owned(), |label| format!("{verb} {label}"));
        match self {
            NewProject => new(icon::FOLDER_PLUS, "New Project…"),
            NewLevel(LevelTemplate::Empty) => new(icon::FILE, "Empty").key(CTRL_SHIFT, Key::N),
            NewLevel(LevelTemplate::Lit) => new(icon::SUN_HORIZON, "Lit").key(CTRL, Key::N),
            ChoosePath(PathPurpose::Open) | OpenPath(_) => new(icon::FOLDER_OPEN, "Open…").key(CTRL, Key::O),
            ChoosePath(PathPurpose::SaveAs) => new(icon::FLOPPY_DISK_BACK, "Save As…").key(CTRL_SHIFT, Key::S),
            ChoosePath(PathPurpose::Import) | ImportPath(_) => {
                new(icon::DOWNLOAD_SIMPLE, "Import Model…").key(CTRL, Key::I)
            }
            ChoosePath(PathPurpose::ProjectLocation) => new(icon::FOLDER_OPEN, "Browse…"),
            ImportAgain(_) => new(icon::ARROW_CLOCKWISE, "Import Again"),
            ImportSettings(_) => new(icon::SLIDERS_HORIZONTAL, "Import Settings…"),
            MakeStartupLevel(_) => new(icon::FLAG_CHECKERED, "Make Startup Level"),
            Save => new(icon::FLOPPY_DISK, "Save").key(CTRL, Key::S),
            Revert => new(icon::CLOCK_COUNTER_CLOCKWISE, "Revert"),
            FindUnsavedWork => new(icon::LIFEBUOY, "Recover Unsaved Work…"),
            StartScreen => new(icon::HOUSE, "Start Screen"),
            Quit => new(icon::SIGN_OUT, "Quit").key(CTRL, Key::Q),

            Undo => ActionInfo::new(icon::ARROW_U_UP_LEFT, with_step_name("Undo", state.authored().undo_label()))
                .key(CTRL, Key::Z),
            Redo => ActionInfo::new(icon::ARROW_U_UP_RIGHT, with_step_name("Redo", state.authored().redo_label()))
                .key(CTRL_SHIFT, Key::Z)
                .key(CTRL, Key::Y),
            Cut => new(icon::SCISSORS, "Cut").key(CTRL, Key::X),
            Copy => new(icon::COPY, "Copy").key(CTRL, Key::C),
            Paste | PasteText(_) => new(icon::CLIPBOARD_TEXT, "Paste").key(CTRL, Key::V),
            Duplicate => new(icon::COPY_SIMPLE, "Duplicate").key(CTRL, Key::D),
            Delete => new(icon::TRASH, "Delete").key(NONE, Key::Delete).key(CTRL, Key::Backspace),
            Rename => new(icon::TEXTBOX, "Rename").key(NONE, Key::F2),
            Group => new(icon::SHAPES, "Group Selection").key(CTRL, Key::G),
            Unparent => new(icon::ARROW_ELBOW_LEFT_UP, "Unparent").key(CTRL_SHIFT, Key::G),
            NewFolder => new(icon::FOLDER_PLUS, "New Folder").key(CTRL.plus(Modifiers::ALT), Key::G),
            MoveToFolder(id) => match state.organization().folder(*id) {
                Some(folder) => ActionInfo::new(icon::FOLDER, format!("Move to {}", printable(&folder.name))),
                None => new(icon::ARROW_LINE_UP, "Top Level"),
            },
            Hide => new(icon::EYE_SLASH, "Hide or Show").key(NONE, Key::H),
            ShowAll => new(icon::EYE, "Show All").key(Modifiers::ALT, Key::H),
            Arrange(action) => action.info(state),
            SelectAll => new(icon::SELECTION_ALL, "Select All").key(CTRL, Key::A),
            SelectNone => new(icon::SELECTION_SLASH, "Select None").key(NONE, Key::Escape),
            SelectParent => new(icon::ARROW_LINE_UP, "Select Parent").key(NONE, Key::OpenBracket),
            SelectChildren if state.selected_folder().is_some() => {
                new(icon::TREE_VIEW, "Select Contents").key(NONE, Key::CloseBracket)
            }
            SelectChildren => new(icon::TREE_VIEW, "Select Children").key(NONE, Key::CloseBracket),
            Find => new(icon::MAGNIFYING_GLASS, "Find Entity").key(CTRL, Key::F),
            WorldSettings => new(icon::GLOBE_HEMISPHERE_WEST, "Edit World Settings"),
            ComponentTypes => new(icon::PUZZLE_PIECE, "Component Types…"),
            InputBindings => new(icon::GAME_CONTROLLER, "Input Bindings…"),
            EditComponentType(name) => match state.component_types().get(name) {
                Some(spec) if spec.package.is_empty() => new(icon::PENCIL_SIMPLE, "Edit Type…"),
                Some(_) => new(icon::EYE, "View Type…"),
                None => new(icon::PENCIL_SIMPLE, "Define Type…"),
            },
            NewComponentType => new(icon::PLUS, "New Type…"),

            Create(kind) | CreateChild(kind) => ActionInfo::new(kind.icon(), kind.name()),
            Scatter(_) => new(icon::TREE_EVERGREEN, "Scatter on Terrain"),
            SetScattered(_) => new(icon::TREE_EVERGREEN, "Change What Is Scattered"),
            PlaceModel(_) => new(icon::PLUS, "Place in Level"),
            ApplyTextures(_) => new(icon::PAINT_BUCKET, "Apply to Selection"),
            QuickCreate => new(icon::PLUS, "Quick Create…").key(Modifiers::SHIFT, Key::A),

            Viewport(action) => action.info(),
            Terrain(action) => action.info(),
            Prefab(action) => action.info(state),
            ChoosePath(PathPurpose::ImportHeightmap) | ImportHeightmap(_) => {
                new(icon::DOWNLOAD_SIMPLE, "Import Heightmap…")
            }
            ChoosePath(PathPurpose::ImportSky) | ImportSky(_) => new(icon::DOWNLOAD_SIMPLE, "Import Sky…"),
            ChoosePath(PathPurpose::ExportHeightmap) | ExportHeightmap(_) => {
                new(icon::UPLOAD_SIMPLE, "Export Heightmap…")
            }

            Play => new(icon::PLAY, "Play").key(NONE, Key::F5),
            PlayFromView => new(icon::PLAY_CIRCLE, "Play from View").key(Modifiers::SHIFT, Key::F5),
            PlayTogether => {
                let players = count(state.multiplayer.players as usize, "Player", "Players");
                ActionInfo::new(icon::USERS, format!("Play with {players}")).key(Modifiers::COMMAND, Key::F5)
            }
            MultiplayerSettings => new(icon::NETWORK, "Multiplayer Settings…"),
            Pause => {
                new(icon::PAUSE, if state.phase() == Phase::Paused { "Resume" } else { "Pause" }).key(NONE, Key::F6)
            }
            Step => new(icon::SKIP_FORWARD, "Step").key(NONE, Key::F7),
            Eject if state.is_ejected() && state.has_pawn() => new(icon::GAME_CONTROLLER, "Possess").key(NONE, Key::F9),
            Eject => new(icon::EJECT, "Eject").key(NONE, Key::F9),
            Stop => new(icon::STOP, "Stop").key(NONE, Key::F8),
            CapturePointer => new(icon::MOUSE, "Give the Game the Mouse"),
            UsePawn(None) => new(icon::FOLDER_SIMPLE, "The Project's Pawn"),
            UsePawn(Some(PawnKind::Walk)) => new(icon::PERSON_SIMPLE_WALK, "Walking Pawn"),
            UsePawn(Some(PawnKind::Fly)) => new(icon::BIRD, "Flying Pawn"),
            UsePawn(Some(_)) => new(icon::PROHIBIT, "No Pawn"),
            GameCommand(line) => ActionInfo::new(icon::TERMINAL, printable(line).into_owned()),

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

impl ViewportAction {
    pub fn info(self) -> ActionInfo {
        let keyed = |icon, label, key| ActionInfo::new(icon, label).key(Modifiers::NONE, key);
        match self {
            Self::UseTool(Tool::Select) => keyed(icon::CURSOR, "Select Tool", Key::Q),
            Self::UseTool(Tool::Move) => keyed(icon::ARROWS_OUT_CARDINAL, "Move Tool", Key::W),
            Self::UseTool(Tool::Rotate) => keyed(icon::ARROWS_CLOCKWISE, "Rotate Tool", Key::E),
            Self::UseTool(Tool::Scale) => keyed(icon::RESIZE, "Scale Tool", Key::R),
            Self::UseTool(Tool::Shape) => keyed(icon::BOUNDING_BOX, "Block Shape Tool", Key::T),
            Self::UseTool(Tool::Terrain) => keyed(icon::PAINT_BRUSH, "Terrain Brush", Key::B),
            Self::UseTool(Tool::Draw) => keyed(icon::PENCIL_SIMPLE, "Draw Tool", Key::D),
            Self::UseTool(Tool::Ruler) => keyed(icon::RULER, "Ruler Tool", Key::M),
            Self::Draw(kind @ DrawKind::Cutter) => ActionInfo::new(icon::KNIFE, kind.label()).key(NONE, Key::K),
            Self::Draw(kind) => ActionInfo::new(kind.creatable().map_or(icon::CUBE, Creatable::icon), kind.label()),
            Self::Hollow => keyed(icon::HOUSE_SIMPLE, "Hollow", Key::O),
            Self::ToggleCutter => ActionInfo::new(icon::SUBTRACT_SQUARE, "Use as Cutter").key(Modifiers::SHIFT, Key::K),
            Self::PlanView => keyed(icon::BLUEPRINT, "Plan View", Key::P),
            Self::RaiseCut => keyed(icon::CARET_LINE_UP, "Raise the Cut", Key::PageUp),
            Self::LowerCut => keyed(icon::CARET_LINE_DOWN, "Lower the Cut", Key::PageDown),
            Self::ClearRuler => ActionInfo::new(icon::X, "Dismiss Ruler"),
            Self::SnapToFaces => {
                ActionInfo::new(icon::ALIGN_BOTTOM_SIMPLE, "Snap to Faces").key(Modifiers::SHIFT, Key::Y)
            }
            Self::SnapToVertices => keyed(icon::POLYGON, "Snap to Vertices", Key::V),
            Self::LocalAxes => keyed(icon::VECTOR_THREE, "Local Axes", Key::X),
            Self::Snapping => keyed(icon::MAGNET, "Snapping", Key::Y),
            Self::DropToFloor => keyed(icon::ARROW_LINE_DOWN, "Drop to Floor", Key::End),
            Self::AlignWithView => {
                ActionInfo::new(icon::CROSSHAIR, "Align Selection with View").key(Modifiers::ALT, Key::Num0)
            }
            Self::FrameSelection => keyed(icon::CORNERS_OUT, "Frame Selection", Key::F),
            Self::FrameAll => keyed(icon::FRAME_CORNERS, "Frame All", Key::Home),
            Self::ViewFrom(side) => {
                let modifiers = if side.is_positive() { Modifiers::NONE } else { Modifiers::ALT };
                let glyph = [
                    icon::ARROW_LEFT,
                    icon::ARROW_RIGHT,
                    icon::ARROW_DOWN,
                    icon::ARROW_UP,
                    icon::ARROW_UP_RIGHT,
                    icon::ARROW_DOWN_LEFT,
                ];
                ActionInfo::new(glyph[side as usize], format!("{} View", side.name()))
                    .key(modifiers, [Key::Num3, Key::Num7, Key::Num1][side.axis()])
            }
            Self::Orthographic => keyed(icon::PERSPECTIVE, "Orthographic", Key::Num5),
            Self::LookThrough => keyed(icon::VIDEO_CAMERA, "Look Through Camera", Key::Num0),
            Self::Mode(mode) => ActionInfo::new(icon::CIRCLE_HALF, format!("Shading: {}", mode.label())),
            Self::Lighting(quality) => ActionInfo::new(icon::SPARKLE, format!("Lighting Quality: {}", quality.label())),
            Self::FreezeCulling => ActionInfo::new(icon::SNOWFLAKE, "Freeze Culling and Detail"),
            Self::Overlays => keyed(icon::STACK, "Show Overlays", Key::G),
            Self::Grid => ActionInfo::new(icon::GRID_FOUR, "Show Grid"),
            Self::Icons => ActionInfo::new(icon::LIGHTBULB, "Show Icons"),
            Self::Colliders => keyed(icon::SELECTION, "Show All Colliders", Key::C),
            Self::PreviewSun => ActionInfo::new(icon::SUN_DIM, "Preview Sun"),
            Self::Statistics => keyed(icon::GAUGE, "Show Statistics", Key::F3),
            Self::RecaptureProbes => ActionInfo::new(icon::DISCO_BALL, "Recapture Probes"),
            Self::ReloadAssets => ActionInfo::new(icon::ARROW_COUNTER_CLOCKWISE, "Reload Models and Textures"),
        }
    }
}

impl BrushAction {
    pub fn info(self) -> ActionInfo {
        match self {
            Self::Use(mode) => {
                let icons = [
                    icon::ARROW_FAT_LINE_UP,
                    icon::ARROW_FAT_LINE_DOWN,
                    icon::WAVES,
                    icon::EQUALS,
                    icon::PAINT_BRUSH,
                    icon::ERASER,
                    icon::MAGIC_WAND,
                ];
                ActionInfo::new(icons[mode as usize], mode.label())
            }
            Self::Smaller => ActionInfo::new(icon::MINUS_CIRCLE, "Smaller Brush").key(Modifiers::NONE, Key::Comma),
            Self::Larger => ActionInfo::new(icon::PLUS_CIRCLE, "Larger Brush").key(Modifiers::NONE, Key::Period),
            Self::Radius(_) | Self::Strength(_) | Self::Layer(_) | Self::HeightmapOptions(_) => {
                ActionInfo::new(icon::SLIDERS_HORIZONTAL, "Set the Terrain Tools")
            }
        }
    }
}

impl Tab {
    pub fn icon(self) -> &'static str {
        match self {
            Self::Viewport => icon::CUBE_FOCUS,
            Self::Outliner => icon::TREE_VIEW,
            Self::Inspector => icon::SLIDERS_HORIZONTAL,
            Self::Content => icon::SQUARES_FOUR,
            Self::Problems => icon::WARNING,
            Self::Log => icon::LIST_BULLETS,
        }
    }
}
