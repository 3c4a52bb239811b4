//! Performing the actions that were queued during a frame.

use egui::Context;
use jarvig_core::{Entity, EntityRef, ImportOptions};

use super::{Editor, WindowRequest};
use crate::action::{Action, ArrangeAction, Creatable, Tab};
use crate::array_panel::ArrayPanel;
use crate::commands::palette;
use crate::files::{self, Destination};
use crate::input_editor::InputEditor;
use crate::shell::HelpPage;
use crate::terrain;
use crate::type_editor::{Opening, TypeEditor};

const ZOOM_STEP: f32 = 0.125;

impl Editor {
    pub(super) fn allows(&self, action: &Action) -> bool {
        action.is_allowed(&self.state)
            && !matches!(action, Action::Viewport(action) if !self.viewport.allows(*action, &self.state))
    }

    pub(super) fn perform(&mut self, ctx: &Context, action: Action) {
        use Action::*;
        if let Some(refusal) = action.refusal(&self.state) {
            return self.state.warn(refusal);
        }
        if !self.allows(&action) {
            return;
        }
        let state = &mut self.state;
        let files = &mut self.files;
        state.commit_drag();
        // The user may look around for the entity to pick.
        if !matches!(action, Viewport(_) | Show(_) | Find) {
            state.put_eyedropper_away();
        }
        match action {
            NewProject => files.ask_for_new_project(),
            NewLevel(template) => files.leave_for(ctx, state, Destination::NewLevel(template)),
            ChoosePath(purpose) => files.choose(state, purpose),
            OpenPath(path) => files.open(ctx, state, path),
            ImportPath(path) => files.imports.add(state, path, ImportOptions::default()),
            ImportAgain(id) => files.imports.add_again(state, id),
            ImportSettings(id) => files.import_settings = files::ImportSettings::open(state, id),
            MakeStartupLevel(level) => state.make_startup_level(&level),
            Save => files.save(state),
            Revert => state.session.revert(),
            FindUnsavedWork => files.find_unsaved_work(ctx, state),
            StartScreen => files.leave_for(ctx, state, Destination::StartScreen),
            Quit => files.leave_for(ctx, state, Destination::Exit),

            Undo => state.undo(),
            Redo => state.redo(),
            Cut | Copy => {
                let Some(text) = state.copy_selection() else { return };
                ctx.copy_text(text);
                if action == Cut {
                    state.delete_selection();
                }
            }
            Paste => self.window_requests.push(WindowRequest::Paste),
            PasteText(text) => state.paste(&text),
            Duplicate => state.duplicate_selection(),
            Delete => match state.selected_folder() {
                Some(folder) => state.delete_folder(folder),
                None => state.delete_selection(),
            },
            Rename => {
                self.dock.activate_tab(Tab::Outliner);
                self.outliner.rename_selection(state);
            }
            Group => state.group_selection(),
            Unparent => state.unparent_selection(),
            NewFolder => {
                if state.create_folder().is_some() {
                    self.dock.activate_tab(Tab::Outliner);
                    self.outliner.rename_selection(state);
                }
            }
            MoveToFolder(folder) => {
                state.move_selection_to_folder(folder);
                self.outliner.reveal_selection(state);
            }
            Hide => state.toggle_hidden(state.selection.iter().collect()),
            ShowAll => state.show_all(),
            Arrange(action) => self.arrange(action),
            SelectAll => {
                let settings = state.scene().settings().entity;
                let unlocked = state.scene().entities().filter(|&it| !state.is_locked(it)).map(EntityRef::uuid);
                let all: Vec<_> = unlocked.filter(|&it| it != settings && !state.is_hidden_by_isolate(it)).collect();
                state.selection.set(all);
            }
            SelectNone => state.selection.clear(),
            SelectParent => state.select_related(|entity| entity.parent().map(EntityRef::uuid).into_iter().collect()),
            SelectChildren => match state.selected_folder() {
                Some(folder) => state.select_folder_contents(folder),
                None => state.select_related(|entity| entity.children().map(EntityRef::uuid).collect()),
            },
            Find => {
                self.dock.activate_tab(Tab::Outliner);
                self.outliner.focus_search();
            }
            WorldSettings => {
                self.dock.activate_tab(Tab::Inspector);
                state.select_if_present(state.scene().settings().entity);
            }
            ComponentTypes => self.type_editor = TypeEditor::open(state, Opening::List),
            EditComponentType(name) => self.type_editor = TypeEditor::open(state, Opening::Type(name)),
            InputBindings => self.input_editor = InputEditor::open(state),
            NewComponentType => self.type_editor = TypeEditor::open(state, Opening::NewForSelection),

            Create(kind @ Creatable::Terrain) => terrain::create(kind.entity(), state),
            Create(Creatable::Scatter) => state.create_scatter(None),
            Scatter(what) => state.create_scatter(Some(what)),
            SetScattered(what) => state.set_scattered(&what),
            Create(kind) | CreateChild(kind) if kind.opening().is_some() => self.viewport.cut_opening(kind, state),
            Create(kind) => {
                let entity = kind.entity_with(state.last_material.as_ref());
                self.create_in_view(entity);
            }
            CreateChild(kind) => {
                let mut entity = kind.entity_with(state.last_material.as_ref());
                entity.parent = state.selection.primary();
                state.create(entity);
            }
            PlaceModel(id) => {
                let model = state.project().and_then(|project| project.catalog().get(id)).map(|it| it.to_entity());
                if let Some(entity) = model {
                    self.create_in_view(entity);
                }
            }
            ApplyTextures(material) => terrain::apply_textures(&material, state),
            QuickCreate => self.palette = Some(palette::Palette::new(Some("Create"))),

            Viewport(action) => self.viewport.perform(action, state),
            Terrain(action) => terrain::perform(action, state),
            Prefab(action) => self.perform_prefab_action(ctx, action),
            ImportHeightmap(path) => files.heightmaps.import(ctx, state, path),
            ExportHeightmap(path) => files.heightmaps.export(ctx, state, path),
            ImportSky(path) => files.sky_images.import(ctx, state, path),

            Play => {
                self.dock.activate_tab(Tab::Viewport);
                state.play(None);
            }
            PlayFromView => {
                self.dock.activate_tab(Tab::Viewport);
                state.play(Some(self.viewport.eye(state)));
            }
            PlayTogether => {
                self.dock.activate_tab(Tab::Viewport);
                state.play_together(self.viewport.quality());
            }
            MultiplayerSettings => self.shows_multiplayer_dialog = true,
            Pause => state.toggle_pause(),
            Step => state.step(),
            Eject => self.viewport.toggle_eject(state),
            CapturePointer => state.give_pointer(),
            UsePawn(pawn) => state.use_pawn(pawn),
            Stop => state.stop(),
            GameCommand(line) => state.send_game_command(&line),

            Show(tab) => self.dock.activate_tab(tab),
            ResetLayout => self.dock.reset(ctx),
            ZoomIn => files.preferences.set_zoom(ctx, ctx.zoom_factor() + ZOOM_STEP),
            ZoomOut => files.preferences.set_zoom(ctx, ctx.zoom_factor() - ZOOM_STEP),
            ZoomReset => files.preferences.set_zoom(ctx, 1.0),

            Palette => self.palette = Some(palette::Palette::new(None)),
            Controls => self.help = Some(HelpPage::Controls),
            RestartGraphics => self.window_requests.push(WindowRequest::RestartGraphics),
            About => self.help = Some(HelpPage::About),
        }
        self.state.prune_selection();
    }

    fn arrange(&mut self, action: ArrangeAction) {
        let state = &mut self.state;
        match action {
            ArrangeAction::Repeat => state.repeat_duplicate(),
            ArrangeAction::Array => self.array_panel = Some(ArrayPanel::open(state)),
            ArrangeAction::Align(axis, alignment) => state.align_selection(axis, alignment),
            ArrangeAction::Mirror(axis) => state.mirror_selection(axis),
            ArrangeAction::MirrorCopy(axis) => state.mirror_copy_of_selection(axis),
            ArrangeAction::Lock => state.toggle_locks(state.selection.iter().collect()),
            ArrangeAction::UnlockAll => state.unlock_all(),
            ArrangeAction::Isolate => state.toggle_isolation(),
        }
    }

    fn create_in_view(&mut self, mut entity: Entity) {
        self.viewport.place(&mut entity, &mut self.state);
        self.state.create(entity);
    }
}
