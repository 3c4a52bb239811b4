//! What a click, a drop or an arrow key in the outliner does.

use egui::{Key, Modifiers, Ui};
use jarvig_core::{Edit, EntityUuid, Scene};

use super::row::RowEvent;
use super::rows::Node;
use super::{Outliner, primary};
use crate::action::{Action, ViewportAction};
use crate::content::ContentItem;
use crate::state::EditorState;

impl Outliner {
    pub(super) fn respond(&mut self, ui: &Ui, state: &mut EditorState, node: Node, event: RowEvent) {
        ui.ctx().request_repaint();
        let modifiers = ui.input(|input| input.modifiers);
        match (node, event) {
            (_, RowEvent::Fold) => self.fold(state.scene(), node, modifiers.alt || modifiers.shift),
            (Node::Folder(folder), event) => self.respond_on_folder(state, folder, event),
            (Node::Entity(entity), RowEvent::Click | RowEvent::DoubleClick) if state.eyedropper().is_some() => {
                state.pick_with_eyedropper(entity)
            }
            (Node::Entity(entity), event) => self.respond_on_entity(state, entity, event, modifiers),
        }
    }

    fn respond_on_entity(&mut self, state: &mut EditorState, entity: EntityUuid, event: RowEvent, keys: Modifiers) {
        match event {
            RowEvent::Click => self.select(state, entity, keys),
            RowEvent::Grab if !state.selection.contains(entity) => self.select(state, entity, Modifiers::NONE),
            RowEvent::DoubleClick => state.request(Action::Viewport(ViewportAction::FrameSelection)),
            RowEvent::ToggleHidden => state.hidden.toggle(entity),
            RowEvent::ToggleLock => state.toggle_locks(vec![entity]),
            RowEvent::Renamed(name) => {
                self.renaming = None;
                state.apply("Rename", name.map(|name| Edit::Rename(entity, name)));
            }
            RowEvent::DropEntities => {
                state.reparent_selection(entity);
                self.reveal_selection(state);
            }
            RowEvent::DropFolder(dragged) => {
                if let Some(place) = state.scene().entity(entity).map(|entity| entity.enclosing_folder()) {
                    state.move_folder(dragged, place);
                    self.reveal_selection(state);
                }
            }
            RowEvent::DropBeside { sibling, after } => state.place_selection_beside(sibling, after),
            RowEvent::DropContent(ContentItem::Material(swatch)) => {
                state.apply_material(vec![entity], &swatch.material())
            }
            RowEvent::DropContent(item) => state.request(item.default_action()),
            RowEvent::Grab | RowEvent::Fold => {}
        }
    }

    fn respond_on_folder(&mut self, state: &mut EditorState, folder: u32, event: RowEvent) {
        match event {
            // The selection is what the eyedropper is for.
            RowEvent::Click | RowEvent::DoubleClick if state.eyedropper().is_some() => {}
            RowEvent::Click | RowEvent::Grab => {
                state.select_folder(folder);
                self.anchor = Some(Node::Folder(folder));
                self.selection_seen = state.selection.stamp();
            }
            RowEvent::DoubleClick => state.select_folder_contents(folder),
            RowEvent::ToggleHidden => state.toggle_hidden(state.folder_contents(&[folder])),
            RowEvent::ToggleLock => state.toggle_locks(state.folder_contents(&[folder])),
            RowEvent::Renamed(name) => {
                self.renaming = None;
                if let Some(name) = name {
                    state.rename_folder(folder, &name);
                    // Folders are in the order of their names, so its row may have moved.
                    self.scroll_to = Some(Node::Folder(folder));
                }
            }
            RowEvent::DropEntities => state.move_selection_to_folder(folder),
            RowEvent::DropFolder(dragged) => {
                state.move_folder(dragged, folder);
                self.reveal_selection(state);
            }
            RowEvent::Fold | RowEvent::DropBeside { .. } | RowEvent::DropContent(_) => {}
        }
    }

    fn select(&mut self, state: &mut EditorState, entity: EntityUuid, modifiers: Modifiers) {
        let index = |node| self.index_of(node, state.scene());
        match (self.anchor.and_then(index), index(Node::Entity(entity))) {
            (Some(from), Some(to)) if modifiers.shift => {
                let mut run = self.uuids(state.scene(), from.min(to)..from.max(to) + 1);
                if to < from {
                    run.reverse();
                }
                if modifiers.command { state.selection.extend(run) } else { state.selection.set(run) }
            }
            _ => {
                if modifiers.command {
                    state.selection.toggle(entity)
                } else {
                    state.selection.set([entity])
                }
                self.anchor = Some(Node::Entity(entity));
            }
        }
        self.selection_seen = state.selection.stamp();
    }

    fn fold(&mut self, scene: &Scene, node: Node, all_below: bool) {
        let unfold = !self.folding.is_unfolded(node);
        let nodes: Vec<Node> = match node {
            _ if !all_below => vec![node],
            Node::Folder(id) => self.folders.inside(id).into_iter().map(Node::Folder).collect(),
            Node::Entity(uuid) => {
                scene.entity(uuid).into_iter().flat_map(|it| it.subtree()).map(|it| Node::Entity(it.uuid())).collect()
            }
        };
        nodes.into_iter().for_each(|node| self.folding.set(node, unfold));
    }

    pub(super) fn follow_arrow_keys(&mut self, ui: &Ui, state: &mut EditorState) {
        let arrows = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight];
        let Some(key) = arrows.into_iter().find(|&key| ui.input(|input| input.key_pressed(key))) else { return };
        let scene = state.scene();
        let current = primary(state);
        let step = |by: isize| {
            let index = current.and_then(|it| self.index_of(it, scene)).map_or(Some(0), |at| at.checked_add_signed(by));
            self.rows.get(index?)?.item.node(scene)
        };
        let foldable = current.filter(|&node| self.has_contents(node, scene));
        let next = match (key, foldable.map(|node| (node, self.folding.is_unfolded(node)))) {
            (Key::ArrowLeft, Some((node, true))) | (Key::ArrowRight, Some((node, false))) => {
                return self.respond(ui, state, node, RowEvent::Fold);
            }
            (Key::ArrowLeft, _) => current.and_then(|node| self.way_above(node, scene).first().copied()),
            (Key::ArrowUp, _) => step(-1),
            _ => step(1),
        };
        if let Some(next) = next {
            self.respond(ui, state, next, RowEvent::Click);
            self.scroll_to = Some(next);
        }
    }
}
