//! The 3D view.

use egui::{Key, Modifiers, Ui};

use crate::actions::ActionInfo;
use crate::state::EditorState;
use crate::theme::icon;

/// What the viewport can be asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ViewportAction {
    FrameSelection,
}

impl ViewportAction {
    /// For the shortcuts and the command palette.
    pub fn all() -> Vec<Self> {
        vec![Self::FrameSelection]
    }

    pub fn info(self) -> ActionInfo {
        match self {
            Self::FrameSelection => ActionInfo::new(icon::CORNERS_OUT, "Frame Selection").key(Modifiers::NONE, Key::F),
        }
    }
}

#[derive(Default)]
pub struct Viewport {}

impl Viewport {
    /// Fills the Viewport tab, its own strip of tools included.
    pub fn ui(&mut self, ui: &mut Ui, _state: &mut EditorState) {
        ui.allocate_space(ui.available_size());
    }

    /// The contents of the menu bar's View menu.
    pub fn menu(&mut self, _ui: &mut Ui, _state: &mut EditorState) {}

    pub fn allows(&self, _action: ViewportAction, state: &EditorState) -> bool {
        !state.selection.is_empty()
    }

    pub fn perform(&mut self, _action: ViewportAction, _state: &mut EditorState) {}

    /// Takes a device: at the start, and again after one is lost.
    pub fn attach(&mut self, _gpu: &jarvig_render::internal::Gpu) -> Result<(), jarvig_render::RenderError> {
        Ok(())
    }

    /// Draws the picture that the last `ui` asked for, before egui is drawn.
    pub fn present(
        &mut self,
        _state: &mut EditorState,
        _gui: &mut egui_winit_vulkano::Gui,
    ) -> Result<(), jarvig_render::RenderError> {
        Ok(())
    }

    /// Writes the view to `Saved/Editor`, before the level is left.
    pub fn remember(&mut self, _state: &EditorState) {}

    /// Puts a new entity in the middle of the view.
    pub fn place(&self, _entity: &mut jarvig_core::Entity, _state: &EditorState) {}

    /// While this is true, as it is in flight, no shortcut fires.
    pub fn is_busy(&self) -> bool {
        false
    }
}
