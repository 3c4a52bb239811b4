//! Which actions are enabled in the editor's current state.

use jarvig_core::internal::lifecycle::LifecycleEvent;

use crate::action::{Action, ArrangeAction, BrushAction, Creatable, PathPurpose, Tool, ViewportAction};
use crate::state::{EditorState, PREVIEW_REFUSAL};

impl Action {
    /// Whether the action can be performed now. A viewport action must also pass `Viewport::allows`.
    pub fn is_allowed(&self, state: &EditorState) -> bool {
        use Action::*;
        let editing = !state.is_playing();
        let selected = !state.selection.is_empty();
        match self {
            NewProject
            | NewLevel(_)
            | ChoosePath(PathPurpose::Open)
            | OpenPath(_)
            | ImportPath(_)
            | FindUnsavedWork
            | Quit => true,
            ZoomIn | ZoomOut | ZoomReset | Palette | Controls | RestartGraphics | About => true,
            _ if !state.has_level() || self.refusal(state).is_some() => false,
            Prefab(action) => action.is_allowed(state),
            ChoosePath(PathPurpose::Import | PathPurpose::ImportSky) => state.project().is_some(),
            MakeStartupLevel(level) => state.project().is_some_and(|project| project.startup_level() != *level),
            ChoosePath(PathPurpose::ImportHeightmap | PathPurpose::ExportHeightmap) => {
                state.selected_terrain().is_some()
            }
            Terrain(BrushAction::Smaller | BrushAction::Larger) => state.tool == Tool::Terrain,
            Revert => editing && state.session.path().is_some() && state.session.is_dirty(),
            Undo => editing && state.authored().undo_label().is_some(),
            Redo => editing && state.authored().redo_label().is_some(),
            Delete | Rename | MoveToFolder(_) if state.selected_folder().is_some() => editing,
            SelectNone | SelectChildren if state.selected_folder().is_some() => true,
            NewFolder => editing,
            MoveToFolder(_) => editing && selected,
            Cut | Copy | Duplicate | Delete | Rename | Group | CreateChild(_) | ApplyTextures(_) => selected,
            Create(kind) if kind.opening().is_some() => selected,
            SelectNone | SelectParent | SelectChildren | Unparent => selected,
            Hide => editing && selected,
            ShowAll => editing && (!state.hidden.is_empty() || state.is_isolating()),
            Arrange(action) => action.is_allowed(state),
            // Play first loads the level, and the lifecycle can always start a level that it has loaded.
            Play | PlayFromView | PlayTogether => state.lifecycle_allows(LifecycleEvent::Load),
            Pause => state.lifecycle_allows(LifecycleEvent::Pause) || state.lifecycle_allows(LifecycleEvent::Resume),
            Step => state.lifecycle_allows(LifecycleEvent::Step),
            Stop => state.lifecycle_allows(LifecycleEvent::Stop),
            Eject => state.has_pawn(),
            CapturePointer => state.can_give_pointer(),
            GameCommand(_) => state.is_playing(),
            _ => true,
        }
    }

    /// Why the action is disabled, where the user could not guess.
    pub fn refusal(&self, state: &EditorState) -> Option<&'static str> {
        let is_scatter = matches!(self, Self::Create(Creatable::Scatter) | Self::Scatter(_));
        if is_scatter && state.terrain_to_scatter_on().is_none() {
            return Some("Plants need ground to grow on. Create > Terrain adds some");
        }
        if self.is_stopped_by_preview(state) { Some(PREVIEW_REFUSAL) } else { self.refusal_in_prefab(state) }
    }

    /// Whether the action would edit, play or save the level while that is only a preview.
    fn is_stopped_by_preview(&self, state: &EditorState) -> bool {
        use Action::*;
        let needs_level = match self {
            Save | Revert | Undo | Redo | ImportHeightmap(_) | ImportSky(_) => true,
            Play | PlayFromView | PlayTogether => true,
            Cut | Paste | PasteText(_) | Duplicate | Delete | Rename | Group | Unparent => true,
            NewFolder | MoveToFolder(_) => true,
            Create(_) | CreateChild(_) | PlaceModel(_) | ApplyTextures(_) | QuickCreate | NewComponentType => true,
            Scatter(_) | SetScattered(_) => true,
            Arrange(action) => *action != ArrangeAction::Isolate,
            Prefab(action) => action.needs_level(),
            ChoosePath(purpose) => {
                matches!(purpose, PathPurpose::SaveAs | PathPurpose::ImportHeightmap | PathPurpose::ImportSky)
            }
            Viewport(action) => matches!(
                action,
                ViewportAction::DropToFloor
                    | ViewportAction::AlignWithView
                    | ViewportAction::Hollow
                    | ViewportAction::ToggleCutter
            ),
            _ => false,
        };
        needs_level && state.is_previewing()
    }
}
