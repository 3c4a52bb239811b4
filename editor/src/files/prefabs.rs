//! Opening a prefab without leaving the level, and going back.

use std::path::PathBuf;

use egui::Context;
use jarvig_core::internal::project::{PREFAB_EXTENSION, has_extension};

use super::{Destination, Files};
use crate::state::EditorState;

/// The way back from a prefab. Each prefab on it is left as a level is, with the question about unsaved work.
#[derive(Clone)]
pub struct WayBack {
    /// How many levels stay set aside.
    pub depth: usize,
    /// Where to go from there.
    pub then: Option<Box<Destination>>,
}

impl Files {
    /// Opens a project, a level or a prefab. For a prefab of the open project, the open level is only set aside.
    pub fn open(&mut self, ctx: &Context, state: &mut EditorState, path: PathBuf) {
        let path = std::path::absolute(&path).unwrap_or(path);
        let is_in_project = state.project().is_some_and(|project| path.starts_with(project.folder()));
        // Settling belongs to the open level's file, and could not wait.
        let can_wait = state.has_level() && self.settling.is_none() && self.inspection.is_none();
        if let Some(depth) = state.depth_of(&path) {
            self.leave_for(ctx, state, Destination::Back(WayBack { depth, then: None }));
        } else if !(has_extension(&path, PREFAB_EXTENSION) && is_in_project && can_wait) {
            self.leave_for(ctx, state, Destination::Open(path));
        } else if state.session.path() == Some(&path) {
            state.report_status("That prefab is open already");
        } else if self.heightmaps.is_working() {
            state.warn("A prefab can be opened once the heightmap is done");
        } else {
            state.session.cancel_leaving();
            self.start_loading(ctx, state, Destination::Prefab(path));
        }
    }

    /// Leaves the open prefab for what it was opened from.
    pub fn go_back(&mut self, ctx: &Context, state: &mut EditorState) {
        let depth = state.set_aside().len().saturating_sub(1);
        self.leave_for(ctx, state, Destination::Back(WayBack { depth, then: None }));
    }

    /// Call it once the editor has gone back by one step of the way.
    pub fn continue_back(&mut self, ctx: &Context, state: &mut EditorState, way: WayBack) {
        if state.set_aside().len() > way.depth {
            self.leave_for(ctx, state, Destination::Back(way));
        } else if let Some(destination) = way.then {
            self.leave_for(ctx, state, *destination);
        }
    }
}

impl Destination {
    /// The way to here leads back through every level that is set aside, because each may have unsaved work.
    pub(super) fn by_way_of_set_aside(self, state: &EditorState) -> Self {
        if state.set_aside().is_empty() || matches!(self, Self::Back(_)) {
            return self;
        }
        Self::Back(WayBack { depth: 0, then: Some(Box::new(self)) })
    }
}
