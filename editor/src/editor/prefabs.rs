//! Performing the actions of prefabs, and swapping the panels' state as a prefab is opened and left.

use egui::Context;

use super::Editor;
use crate::action::PrefabAction;
use crate::files::WayBack;
use crate::outliner::Outliner;
use crate::prefabs::MakePrefab;
use crate::problems::ProblemList;
use crate::viewport::ViewSetAside;

/// What the panels knew of a level that is set aside.
pub struct PanelsSetAside {
    outliner: Outliner,
    problems: ProblemList,
    view: ViewSetAside,
}

impl Editor {
    pub(super) fn perform_prefab_action(&mut self, ctx: &Context, action: PrefabAction) {
        let state = &mut self.state;
        match action {
            PrefabAction::Make => self.make_prefab = MakePrefab::open(state),
            PrefabAction::Place(path) => self.viewport.place_prefab(&path, state),
            PrefabAction::Open => {
                if let Some((project, (_, instance))) = state.project().zip(state.selected_instance()) {
                    let file = project.resolve(&instance.prefab);
                    self.files.open(ctx, state, file);
                }
            }
            PrefabAction::Back => self.files.go_back(ctx, state),
            PrefabAction::SaveAndGoBack => {
                // Leaving waits for the save, and ends if that fails.
                self.files.save(state);
                self.files.go_back(ctx, state);
            }
            PrefabAction::ApplyAll => state.apply_all_overrides(),
            PrefabAction::RevertAll => state.revert_all_overrides(),
            PrefabAction::Apply(overrides) => state.apply_overrides(overrides),
            PrefabAction::Revert(overrides) => state.revert_overrides(overrides),
            PrefabAction::Unpack => state.unpack_instances(),
            PrefabAction::SelectInstances => state.select_instances(),
            PrefabAction::Sync => state.sync_prefabs(),
        }
    }

    pub(super) fn set_panels_aside(&mut self) {
        self.panels_set_aside.push(PanelsSetAside {
            outliner: std::mem::take(&mut self.outliner),
            problems: std::mem::take(&mut self.problems),
            view: self.viewport.set_view_aside(&self.state),
        });
    }

    /// Closes the open prefab, and goes on with the level that it was opened from.
    pub(super) fn resume_level(&mut self, ctx: &Context, way: WayBack) {
        let events = self.state.resume_session();
        if let Some(panels) = self.panels_set_aside.pop() {
            self.outliner = panels.outliner;
            self.problems = panels.problems;
            self.viewport.resume_view(panels.view, &self.state);
        }
        for event in events {
            self.files.handle_session_event(&mut self.state, event);
        }
        self.files.continue_back(ctx, &mut self.state, way);
    }
}
